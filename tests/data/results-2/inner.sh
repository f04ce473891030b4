#!/bin/sh
echo "8 bytes in $1.$2 us"
echo "64 bytes in 1$1.$2 us"
echo "took $1.$2 s, sum $1"
