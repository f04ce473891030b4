#!/bin/bash
# Costs that must not grow faster than the study, as Shoal's CPU time.
# shellcheck source=../support/bench.bash
. "$(dirname "$0")/../support/bench.bash"

# cpu COMMAND...: the least seconds of three tries, with those of its children. Each starts without results.
cpu() {
    local TIMEFORMAT='%U %S' LC_ALL=C
    for _ in 1 2 3; do
        rm -rf results log
        { time "$@" >/dev/null 2>&1 || (($? == 1)); } 2>&1
    done | awk '{ t = $1 + $2; if (NR == 1 || t < best) best = t } END { print best }'
}

appending() {
    shoal run workload=command 'command=sh -c "head -c 200000 /dev/zero >>log; echo t 1 >>log"' from=log \
        'extract.seconds=t (\S+)' 'extract.other=t (\S+)' "rounds=$1" -o results --no-report
}
figure '400 launches that append to one log, over 40' "$(ratio "$(cpu appending 400)" "$(cpu appending 40)")" at-most 12

# A table that never becomes precise.
noisy() {
    shoal run workload=command "command=sh -c 'shuf -n $1 -r -i 1000-1300 | cat -n'" \
        'extract.latency=(?<row>\d+)\t(\d+)' objective=latency "budget=$2" -o results --no-report
}
figure 'a noisy table of 100,000 rows over one of 10,000, in six rounds' \
    "$(ratio "$(cpu noisy 100000 1ms)" "$(cpu noisy 10000 1ms)")" at-most 12
figure 'seconds for 100,000 rows under a budget of 10 s' "$(cpu noisy 100000 10s)" at-most 15
figure 'megabytes of its results' "$(du -sm results | cut -f 1)"

for runs in 1000 10000; do
    LC_ALL=C awk -v runs=$runs 'BEGIN {
        print "label,seconds"
        for (run = level = 1; run <= runs; run++) {
            if (run % 20 == 0) level *= rand() < 0.5 ? 1.1 : 0.9
            for (i = 0; i < 3; i++) printf "n%d,%g\n", run, level * (1 + rand() / 100)
        }
    }' >$runs.csv
done
figure 'a history of 10,000 runs with a step every 20, over 1,000' \
    "$(ratio "$(cpu shoal history 10000.csv)" "$(cpu shoal history 1000.csv)")" at-most 12

shoal run workload=ocean variant=serial,openmp size=64,128 cores=1,2 steps=5 rounds=6 repeat=1 -o small \
    --no-report 2>/dev/null
first_report() {
    rm -rf small/charts && shoal report small
}
first=$(cpu first_report)
figure 'a second report of an unchanged folder over the first' "$(ratio "$(cpu shoal report small)" "$first")" at-most 0.25
