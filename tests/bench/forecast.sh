#!/bin/bash
# How well known laws are forecast four times beyond seven doublings, from simulated launches that
# are each off by 2%: six launches a point, which is the least that Shoal makes, and a single one.
# shellcheck source=../support/bench.bash
. "$(dirname "$0")/../support/bench.bash"

TRIALS=400

# judge LAUNCHES
judge() {
    local law class target error coverage width declined knees
    "$BIN/../tests/programs/forecast-trials" "$TRIALS" "$1" 2026 >"$1.csv"
    while IFS=, read -r law class target error coverage width declined knees; do
        law="$law, $1 a point"
        [[ $class != knee ]] || figure "$law: knee named, %" "$knees"
        [[ $class == searched ]] || figure "$law: declined, %" "$declined"
        [[ $error != *nan ]] || continue
        if [[ $class == searched ]]; then
            figure "$law: median error, %" "$error" at-most "$target"
            figure "$law: coverage, %" "$coverage" at-least 90
        else
            figure "$law: median error, %" "$error"
            figure "$law: coverage, %" "$coverage"
        fi
        figure "$law: top over bottom" "$width"
    done < <(tail -n +2 "$1.csv")
    width=$(grep ,searched, "$1.csv" | cut -d, -f6 | LC_ALL=C sort -n |
        awk '{ widths[NR] = $1 } END { print widths[int(NR / 2) + 1] }')
    figure "median law, $1 a point: top over bottom" "$width" at-most 1.4
}

judge 6
judge 1
