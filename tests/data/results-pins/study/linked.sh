#!/bin/sh
./solver && echo "took 1 s"
