#!/bin/sh
echo "$1-$2" >>started
./inner.sh "$@"
