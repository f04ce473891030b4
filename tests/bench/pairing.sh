#!/bin/bash
# How often compare, history and search are right, through the real commands. The times are those of
# simulated machines, or were recorded on a real one (tests/data/traces) and are replayed.
# shellcheck source=../support/bench.bash
. "$(dirname "$0")/../support/bench.bash"
# shellcheck source=../support/pairing.bash
. "$ROOT/tests/support/pairing.bash"

TRIALS=${TRIALS:-100}

# share FILE REGEX: the percentage of its lines that match.
share() {
    LC_ALL=C awk -v wanted="$2" '$0 ~ wanted { count++ } END { print 100 * count / NR }' "$1"
}

# duels KIND FACTOR [key=value...]
duels() {
    local seed
    for ((seed = 1; seed <= TRIALS; seed++)); do duel "$1" "$seed" "${@:2}"; done >duels.txt
}

for kind in drifting alternating humped "$ROOT"/tests/data/traces/*.txt; do
    name=${kind##*/}
    duels "$kind" 1 budget=0.15s
    figure "$name: equal programs called faster or slower, %" "$(share duels.txt '^(faster|slower)')" at-most 5
    figure "$name: coverage under the stopping rule, %" "$(share duels.txt covered)" at-least 93
    duels "$kind" 1.05 rounds=40
    target=()
    [[ $kind != drifting ]] || target=(at-least 90)
    figure "$name: 5% caught in 40 rounds, %" "$(share duels.txt ^slower)" "${target[@]}"
    for ((seed = 1; seed <= TRIALS; seed++)); do
        rm -rf speedup
        replayed "$kind" "$seed" speedup 1,0.9,0.7,0.5 rounds=20 'baseline=t = 1' --no-report 2>speedup.log
        PATH=$BIN shoal report speedup >>speedup.log 2>&1
        cells speedup/summary.csv speedup,speedup_low,speedup_high param.t=0.5 |
            LC_ALL=C awk -F : '{ print 100 * log($1 / 2), ($2 <= 2 && 2 <= $3 ? "covered" : "missed") }'
    done >speedups.txt
    figure "$name: bias of a speed-up among four points, %" \
        "$(LC_ALL=C awk '{ sum += $1 } END { print (sum < 0 ? -sum : sum) / NR }' speedups.txt)" at-most 1
    figure "$name: its coverage, %" "$(share speedups.txt covered)" at-least 90
done

for ((seed = 1; seed <= TRIALS; seed++)); do
    step=$((3 + seed % 27))
    nights "$seed" 30 99 >flat.csv
    nights "$seed" 30 "$step" >stepped.csv
    flat=$(shoal history flat.csv --csv 2>/dev/null | cells - label | xargs) || true
    found=$(shoal history stepped.csv --csv 2>/dev/null | cells - label | xargs) || true
    [[ $found != n$((step - 1)) && $found != "n$step" && $found != n$((step + 1)) ]] || found=placed
    echo "${flat:+alarm} $found"
done >history.txt
figure 'flat series of 30 runs with a step, %' "$(share history.txt alarm)" at-most 5
figure '10% steps placed within one run, %' "$(share history.txt placed)" at-least 95

for ((seed = 1; seed <= TRIALS; seed++)); do
    suite "$seed" 1 | shoal history - >/dev/null 2>&1 || printf 'alarm '
    suite "$seed" 1.1 >suite.csv
    shoal history suite.csv 2>&1 | grep -c '^Regression: timings, name=b1 ' || true
done >suites.txt
figure 'flat suites of 20 with odd nights that fail, %' "$(share suites.txt alarm)" at-most 5
figure '10% steps in such a suite confirmed after four nights, %' "$(share suites.txt '1$')" at-least 90

field=1$(printf ',1.08%04d' {1..63})
for ((seed = 1; seed <= TRIALS; seed++)); do
    rm -rf search
    replayed steady "$seed" search "$field" search=best rounds=6 --no-report 2>search.log
    echo "$(wc -c <launches) $(cells search/timings.csv round param.t=1 | wc -l)"
done >search.txt
figure 'searches of 64 in which the best survives, %' "$(share search.txt ' 6$')" at-least 99
figure 'their launches, in the mean' "$(LC_ALL=C awk '{ sum += $1 } END { print sum / NR }' search.txt)" at-most 180
figure 'their launches, at most' "$(sort -n search.txt | tail -n 1 | cut -d ' ' -f 1)"
