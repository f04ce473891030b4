#!/bin/bash
# The queues beside std::priority_queue.

# shellcheck source=../support/bench.bash
. "$(dirname "$0")/../support/bench.bash"

"${CXX:-c++}" -std=c++17 -O3 -I"$ROOT" "$ROOT/tests/bench/priority_queue.cpp" -o priority_queue

# race NAME SIZE STEPS MAX_PERIOD
race() {
    sweep "$1" <<INI
[defaults]
size   = $2
steps  = $3
warmup = 0
rounds = 6

[ours]
workload   = queue
variant    = heap, dary, wheel
max_period = $4

[rival]
workload         = command
command          = ./priority_queue {size} {steps} $4 1
extract.seconds  = seconds (\S+)
extract.work     = work (\S+)
extract.checksum = checksum (\S+)
INI
    if [[ $(cells "$1/timings.csv" checksum | sort -u | wc -l) != 1 ]]; then
        echo "$1: the rival and the queues disagree on the checksum" >&2
        return 1
    fi
    figure "$1: std::priority_queue, nanoseconds an update" \
        "$(ratio 1e9 "$(cell "$1" rate workload=command)")"
}

# lead NAME VARIANT [at-least TARGET]
lead() {
    figure "$1: $2 over std::priority_queue" \
        "$(ratio "$(cell "$1" rate variant="$2")" "$(cell "$1" rate workload=command)")" "${@:3}"
}

race 100k 1e5 100 10
lead 100k heap at-least 1
lead 100k dary
lead 100k wheel at-least 15

race 1M 1e6 100 10
lead 1M heap at-least 1
lead 1M dary at-least 1.5
lead 1M wheel at-least 15

race 1M-long-periods 1e6 5e5 1000000
lead 1M-long-periods heap at-least 1
lead 1M-long-periods dary
lead 1M-long-periods wheel at-least 10

peak_kib() {
    command time -f %M -o peak shoal-queue "$@" stretches=1 steps=1 >/dev/null
    cat peak
}

# Just past a power of two, an array that doubles is at its emptiest.
for point in list:20000 heap:1048580 dary:1048580 wheel:1048580; do
    variant=${point%:*} size=${point#*:}
    bytes=$((1024 * ($(peak_kib "$variant" "$size") - $(peak_kib "$variant" 0))))
    figure "$variant, peak bytes an entity" "$(ratio "$bytes" "$size")" at-most 64
done
