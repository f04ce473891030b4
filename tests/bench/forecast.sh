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

# 100 variants on 7 core counts and 5 sizes: 1,200 series in one key, and 100 in two. No gnuplot.
LC_ALL=C awk 'BEGIN {
    print "variant,cores,size,seconds"
    for (row = 0; row < 100 * 35 * 6; row++) {
        variant = int(row / 210)
        cores = 2 ^ (row % 7)
        size = 100 * 2 ^ (row % 5)
        seconds = size * size / cores / 1e4 + size * (30 + variant) / 15e3
        print "v" variant "," cores "," size "," seconds * (1 + rand() / 15)
    }
}' >many.csv
sweep many <<INI
[many]
workload = command
command  = env PATH=$BIN shoal report many.csv -o {launch_dir} --forecast cores=256 --forecast size=1e4
bind     = none
rounds   = 3
INI
figure 'seconds for a report with 1,300 series' "$(cell many median experiment=many)" at-most 5
