#!/bin/sh
# Notes each launch, and waits while the file hold-SIZE-ROUND exists.
echo "$1-$2" >>started
while [ -e "hold-$1-$2" ]; do sleep 0.1; done
echo "took $1.$2 s, $(($1 * 100 + $2)) cells, residual 1e-$1, sum $(($1 * 7))"
