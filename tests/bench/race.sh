#!/bin/bash
# shoal race beside hyperfine, on real programs of 10 ms; and that a quiet run is not marked.
# shellcheck source=../support/bench.bash
. "$(dirname "$0")/../support/bench.bash"

TRIALS=${TRIALS:-40}
spin=$BIN/../tests/programs/spin

# The steps that take 10 ms, and those that make a whole launch 3% longer.
sweep gauge "command=$spin {size}" <<<$'workload = command\nsize = 0, 10000000\nrounds = 20'
read -r steps more < <(LC_ALL=C awk -v start="$(cell gauge median size=0)" -v long="$(cell gauge median size=10000000)" \
    'BEGIN { each = (long - start) / 1e7; printf "%d %d\n", (0.01 - start) / each, (0.0103 - start) / each }')

# race STEPS: the verdict, and the seconds that it took.
race() {
    local start=$EPOCHREALTIME verdict
    verdict=$(shoal race --csv --budget 3s "$spin $steps" "$spin $1" 2>>race.log | cells - verdict)
    echo "$verdict ${start/,/.} ${EPOCHREALTIME/,/.}" | LC_ALL=C awk '{ print $1, $3 - $2 }'
}

# by_means STEPS: hyperfine gives no verdict, so this is a 95% test on its means of 30 runs.
by_means() {
    hyperfine -N -w 2 -r 30 --export-csv means.csv "$spin $steps" "$spin $1" >/dev/null 2>&1
    { cells means.csv mean && cells means.csv stddev; } | xargs | LC_ALL=C awk '{
        t = ($2 - $1) / sqrt(($3 ^ 2 + $4 ^ 2) / 30)
        print (t > 2 ? "slower" : t < -2 ? "faster" : "same") }'
}

for ((trial = 0; trial < TRIALS; trial++)); do
    race "$more" >>real.txt
    race "$steps" >>equal.txt
    by_means "$steps" >>means.txt
done
count() {
    grep -cE "$2" "$1" || true
}
wrong=$(count means.txt 'faster|slower')
figure "races of $TRIALS that find a real 3%" "$(count real.txt slower)" at-least $((TRIALS * 9 / 10))
figure 'their median seconds' "$(cut -d ' ' -f 2 real.txt | LC_ALL=C sort -n | sed -n "$((TRIALS / 2 + 1))p")" at-most 3
figure "false verdicts of $TRIALS by hyperfine's means" "$wrong"
figure "false verdicts of $TRIALS by shoal race" "$(count equal.txt 'faster|slower')" at-most $((wrong > 0 ? wrong - 1 : 0))

sweep quiet "command=$spin {size}" <<<$'workload = command\nsize = 0, 1e5, 1e6, 1e7, 1e8\nbind = compact, none\nrounds = 6'
figure 'points of a quiet run that are marked disturbed' "$(count quiet/summary.csv disturbed)" at-most 0
