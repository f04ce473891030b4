#!/bin/bash
# How well real series are forecast, if SERIES names a file of them, and how well known laws are.
# The file has the columns repository,path,series,kind,x_name,x,seconds, where `kind` is strong, weak
# or size. The laws are forecast four times beyond seven doublings, from simulated launches that are
# each off by 2%: six launches a point, and a single one.
SERIES=${SERIES:+$(realpath -e "$SERIES")} || exit
# shellcheck source=../support/bench.bash
. "$(dirname "$0")/../support/bench.bash"

TRIALS=400

# judge LAUNCHES
judge() {
    local law class target error coverage declined
    "$BIN/../tests/programs/forecast-trials" "$TRIALS" "$1" 2026 >"$1.csv"
    while IFS=, read -r law class target error coverage declined; do
        law="$law, $1 a point"
        if [[ $class == searched ]]; then
            figure "$law: median error, %" "$error" at-most "$target"
            figure "$law: coverage, %" "$coverage" at-least 90
        else
            figure "$law: declined, %" "$declined"
            [[ $error != *nan ]] || continue
            figure "$law: median error, %" "$error"
            figure "$law: coverage, %" "$coverage"
        fi
    done < <(tail -n +2 "$1.csv")
}

# limits MARKDOWN: the intervals of the best speed-up, of half efficiency and of the fastest count,
# as six numbers. An end that is open or not stated is 0.
limits() {
    awk -F ' *[|] *' '
        function ends(text) { sub(/over .*/, 0, text); sub(/–| to /, " ", text); return text ? text : "0 0" }
        found { for (i = 2; i < NF; i++) cell[heading[i - 1]] = $i }
        found && found++ == 2 { exit }
        /[|] best speed-up [|]/ { found = split($0, heading, / *[|] */) > 0 }
        END { print ends(cell["best speed-up"]), ends(cell["50% efficient at"]), ends(cell["fastest at"]) }' "$1"
}

# hold_back NAME KIND: NAME.points has x,seconds. Adds rows to `forecasts` (1 for the nearer point,
# the measured value, the forecast and its ends) and to `claims` (which one, and 1 if it broke).
hold_back() {
    local key=cores flags=("--$2") held
    [[ $2 != size ]] || { key=size && flags=(); }
    awk -F , '{ values[$1] = values[$1] " " $2 } END { for (x in values) print x values[x] }' \
        "$1.points" | sort -g | while read -r x values; do
        echo "$x $(tr ' ' '\n' <<<"$values" | median)"
    done >"$1.medians"
    held=$(tail -n 2 "$1.medians" | cut -d ' ' -f 1 | paste -sd ,)
    awk -F , -v key="$key" -v first="${held%,*}" 'NR == 1 { print key ",seconds" } $1 < first + 0' "$1.points" >"$1.csv"
    PATH=$BIN shoal report "$1.csv" "${flags[@]}" --forecast "$key=$held" -o "$1" >"$1.log" 2>&1
    paste -d ' ' <(tail -n 2 "$1.medians" | awk '{ print NR == 1, $2 }') \
        <(cells "$1/forecast.csv" median) <(cells "$1/forecast.csv" low) <(cells "$1/forecast.csv" high) >>forecasts
    awk -v limits="$(limits "$1/report.md")" '
        { x[NR] = $1; t[NR] = $2 }
        END {
            split(limits, end, " ")
            for (i = best = 1; i <= NR && x[i] <= 4 * x[NR - 2]; i++) {
                if (t[i] < t[best]) best = i
                efficient = t[1] * x[1] / (t[i] * x[i]) >= 0.5
                if (i > NR - 2 && (efficient ? end[4] && x[i] > end[4] : x[i] < end[3])) half = 1
            }
            if (end[2]) print "best speed-up", (t[1] / t[best] > end[2] || (x[i - 1] == 4 * x[NR - 2] && t[1] / t[best] < 0.995 * end[1]))
            if (end[3]) print "half efficiency", half + 0
            if (end[5]) print "fastest count", (x[best] < end[5] || (end[6] && x[best] > end[6]))
        }' "$1.medians" >>claims
}

# judge_series FILE: holds back the two largest points of each series.
judge_series() {
    local -x LC_ALL=C
    local points claim
    awk -F , 'NR > 1 { name = $0; sub(/,[^,]*,[^,]*$/, "", name); if (!(name in id)) id[name] = ++count
        print $(NF - 1) "," $NF > id[name] "-" $(NF - 3) ".points" }' "$1"
    for points in *.points; do
        points=${points%.points}
        hold_back "$points" "${points#*-}"
    done
    figure 'real series: held-back points' "$(wc -l <forecasts)"
    figure 'real series: declined, %' "$(awk '{ n += NF < 5 } END { print 100 * n / NR }' forecasts)" at-most 20
    awk 'NF == 5' forecasts >made
    figure 'real series: coverage, %' "$(awk '{ n += $4 <= $2 && $2 <= $5 } END { print 100 * n / NR }' made)" at-least 90
    figure 'real series: median error, %' "$(awk '{ print 100 * sqrt(($3 / $2 - 1) ^ 2) }' made | median)" at-most 10
    figure 'real series: top over bottom at the nearer point' "$(awk '$1 { print $5 / $4 }' made | median)" at-most 2.3
    for claim in 'best speed-up' 'half efficiency' 'fastest count'; do
        figure "real series: $claim, stated" "$(grep -c "^$claim" claims || true)"
        figure "real series: $claim, broken" "$(grep -c "^$claim 1" claims || true)"
    done
}

[[ -z $SERIES ]] || judge_series "$SERIES"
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
