#!/bin/bash
# The snakes' locks with two threads. Only attempts that moved count.

# shellcheck source=../support/bench.bash
. "$(dirname "$0")/../support/bench.bash"

sweep locks <<INI
[locks]
workload = snakes
variant  = all
size     = 4096, 256
snakes   = 16
length   = 4
steps    = 100000
threads  = 2
budget   = 4s
INI

# least_share SIZE VARIANT
least_share() {
    cells locks/timings.csv moved_share size="$1" variant="$2" | LC_ALL=C sort -g | sed -n 1p
}

# nanoseconds SIZE VARIANT: for each move made
nanoseconds() {
    ratio "$(ratio 1e9 "$(cell locks rate size="$1" variant="$2")")" "$(least_share "$@")"
}

# compare SIZE [at-least TARGET]
compare() {
    local variant best
    for variant in $(cells locks/summary.csv variant size="$1"); do
        echo "$(nanoseconds "$1" "$variant") $variant"
    done | LC_ALL=C sort -g >"$1.txt"
    while read -r time variant; do
        figure "size $1: $variant, nanoseconds a move" "$time"
    done <"$1.txt"
    read -r best variant <"$1.txt"
    figure "size $1: share of attempts that moved" "$(least_share "$1" "$variant")" at-least 0.8
    figure "size $1: $variant over global" "$(ratio "$(nanoseconds "$1" global)" "$best")" "${@:2}"
}

compare 4096 at-least 5
compare 256
