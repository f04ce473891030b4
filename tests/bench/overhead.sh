#!/bin/bash
# What Shoal adds to the launches of a sweep, as wall time of whole commands.
# shellcheck source=../support/bench.bash
. "$(dirname "$0")/../support/bench.bash"

program=$(type -P true)

# best_of_three COMMAND...: its least seconds. Each try starts without results.
best_of_three() {
    local start
    for _ in 1 2 3; do
        [[ ${2-} != run ]] || rm -rf results
        start=$EPOCHREALTIME
        "$@" >/dev/null 2>&1 || return
        echo "${start/,/.} ${EPOCHREALTIME/,/.}"
    done | LC_ALL=C awk '{ t = $2 - $1; if (NR == 1 || t < best) best = t } END { if (NR == 3) print best }'
}

shell_loop() {
    local i
    for ((i = 0; i < $1; i++)); do "$program" "$i"; done
}

keys=(workload=command "command=$program {size}" rounds=1 -o results)
loop=$(best_of_three shell_loop 1000)
reported=$(best_of_three shoal run "${keys[@]}" size=1..1000)
thousand=$(best_of_three shoal run "${keys[@]}" size=1..1000 --no-report)
ten_thousand=$(best_of_three shoal run "${keys[@]}" size=1..10000 --no-report)

figure '1,000 trivial points over a shell loop' "$(ratio "$thousand" "$loop")" at-most 1.5
figure 'the same with the report' "$(ratio "$reported" "$loop")" at-most 5
figure '10,000 points over 1,000' "$(ratio "$ten_thousand" "$thousand")" at-most 12
figure 'seconds to plan 10,000 points' "$(best_of_three shoal plan workload=ocean size=3..10002)" at-most 1
figure 'seconds for the status of 10,000 points' "$(best_of_three shoal status results)" at-most 1

# growth KEY=VALUE...: the cost with N in those at 3,000, over that at 300.
growth() {
    local few many
    few=$(best_of_three shoal run workload=command "command=$program" "${@//N/300}" -o results --no-report)
    many=$(best_of_three shoal run workload=command "command=$program" "${@//N/3000}" -o results --no-report)
    figure "ten times N in $*" "$(ratio "$many" "$few")" at-most 12
}

growth rounds=N
growth label=1..N rounds=1
growth size=1..N stop_above=10s rounds=1

seq 10000 | sed 's/.*/& bytes in 1.& us/' >long
head -n 1 long >short
table=(workload=command 'extract.latency=(?<bytes>\d+) bytes in (\S+)' rounds=5 -o results --no-report)
long=$(best_of_three shoal run "${table[@]}" 'command=cat long')
short=$(best_of_three shoal run "${table[@]}" 'command=cat short')
figure 'seconds more for a launch that prints 10,000 rows' \
    "$(LC_ALL=C awk -v long="$long" -v short="$short" 'BEGIN { print (long - short) / 5 }')" at-most 0.1

# A point's first round is traced, to learn what it starts, and its second is not.
# traced_and_plain COMMAND POINTS: the median seconds of each.
traced_and_plain() {
    local round
    rm -rf results
    shoal run workload=command "command=$1" "size=1..$2" rounds=2 -o results --no-report 2>/dev/null
    for round in 1 2; do
        cells results/timings.csv seconds round=$round | sort -g | sed -n "$(($2 / 2))p"
    done | xargs
}

read -r traced plain < <(traced_and_plain "$program" 400)
figure 'microseconds that tracing adds to the start of a process' \
    "$(LC_ALL=C awk -v a="$traced" -v b="$plain" 'BEGIN { print (a - b) * 1e6 }')"
head -c 3M /dev/urandom >noise
read -r traced plain < <(traced_and_plain 'sh -c "gzip -c noise >/dev/null"' 20)
figure 'a traced launch of gzip behind a shell, over a plain one' "$(ratio "$traced" "$plain")" at-most 1.02

# Each try has a rule that no launch has been read by.
read_again() {
    shoal run "${logged[@]}" "extract.seconds=Loop time of (\S+) (?#$RANDOM)" "$@"
}

awk 'BEGIN { for (i = 0; i < 2000; i++) printf "step %6d energy %.8f pressure %.8f\n", i, rand(), rand()
    print "Loop time of 1.5 on 1 procs" }' >log
logged=(workload=command 'command=sh -c "cat log" {size}' size=1..1000 rounds=1 -o results --no-report)
rm -rf results
shoal run "${logged[@]}" 2>/dev/null
figure 'seconds to read 1,000 launches of 100 kB again' "$(best_of_three read_again)" at-most 2
