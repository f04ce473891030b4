#!/usr/bin/env bats
# Energy, on FAKE counters in a private mount namespace. Mostly the measured program moves them.
# shellcheck disable=SC2016,SC2030,SC2031 # the programs expand their own variables; each test sets its own

load ../support/common
load ../support/gpus

setup() {
    enter_scratch
    unshare -rm true || skip_or_fail 'this machine forbids private mounts'
    mkdir -p sys/{class/powercap,devices}
    : >stat # with no accounts, other work does not show
}

# Runs a command with our own /sys and /proc/stat.
faked() {
    unshare -rm sh -c 'mount --rbind /sys/devices sys/devices && mount --rbind sys /sys &&
        mount --bind stat /proc/stat && exec "$@"' sh "$@"
}

# zone FOLDER NAME [MICROJOULES]: of RAPL, which wraps at 100 J.
zone() {
    local folder=sys/class/powercap/$1
    mkdir "$folder"
    echo "$2" >"$folder/name"
    echo 100000000 >"$folder/max_energy_range_uj"
    echo "${3-0}" >"$folder/energy_uj"
}

# measure SCRIPT [KEY...]: one launch into ./out. The script may call `put FILE TEXT` and `rapl ZONE JOULES`.
measure() {
    printf '%s\n' 'put() { echo "$2" >"$1.new" && mv "$1.new" "$1"; }' \
        'rapl() { put "/sys/class/powercap/intel-rapl$1/energy_uj" "${2}000000"; }' "$1" >script
    rm -rf out
    faked shoal run workload=command 'command=sh script' energy=yes rounds=1 "${@:2}" --no-report -o out
    NOTE=$(cells out/timings.csv energy_note)
}

# is_about COLUMN VALUE: reading the counters takes a moment, which is taken off.
is_about() {
    local found
    found=$(cells out/timings.csv "$1" | head -n 1)
    holds "$found > 0.8 * $2 && $found < 1.1 * $2"
}

has_none() {
    assert_contains "$NOTE" "no energy figure: $1"
    assert_equal "$(cells out/timings.csv status)" ok
    run -1 grep -E 'energy_joules|power_watts' <(head -n 1 out/timings.csv)
}

@test "RAPL: packages and DRAM count once, through several wraps" {
    zone intel-rapl:0 package-0 90000000 && zone intel-rapl:0:0 core && zone intel-rapl:0:1 dram
    zone intel-rapl:1 package-1 && zone intel-rapl:2 psys && zone intel-rapl-mmio:0 package-0
    measure 'for j in 50 10 70; do rapl :0 $j; sleep 0.5; done
        for z in :0:0 :0:1 :1 :2 -mmio:0; do rapl $z 90; done'
    assert_equal "$NOTE" 'RAPL (CPU packages) + RAPL (DRAM)'
    is_about energy_joules $((3 * 60 + 2 * 90))
    is_about power_watts "360 / $(cells out/timings.csv seconds)"
}

@test "Cray's counter is the whole node, until its last rank ends" {
    zone intel-rapl:0 package-0 && pretend_nvml
    mkdir -p sys/cray/pm_counters
    echo '5000 J 1700000000000000 us' >sys/cray/pm_counters/energy
    measure '[ $OMPI_COMM_WORLD_RANK = 0 ] || sleep 0.3; sleep 1; rapl :0 90
        put /sys/cray/pm_counters/energy "$((5100 + OMPI_COMM_WORLD_RANK * 200)) J 1700000001000000 us"' \
        parallel=mpi ranks=2 oversubscribe=yes
    assert_equal "$NOTE" 'Cray pm_counters (the whole node)'
    is_about energy_joules 300
    measure 'put /sys/cray/pm_counters/energy "7 J 1 us"'
    has_none 'the counter of Cray'
}

@test "NVML: a driver's figure is one repetition on the point's GPUs" {
    pretend_nvml
    zone intel-rapl:0 package-0 unreadable
    CUDA_VISIBLE_DEVICES=GPU-100-a,1 faked "$BIN/../tests/programs/null" gpus=1 energy=yes sleep=0.1s >rows
    mkdir out && mv rows out/timings.csv
    assert_equal "$(cells out/timings.csv energy_note rep=1)" 'NVML (GPUs), without the CPUs'
    is_about power_watts 100
    is_about energy_joules "$(cells out/timings.csv seconds | awk '{ sum += $1 } END { print 100 * sum / NR }')"
}

@test "a note stands in for a figure that would be wrong" {
    measure true derive.product=power_watts*seconds
    has_none 'the machine has no counter'
    zone intel-rapl:0 package-0
    measure 'sleep 0.1'
    has_none 'the counter of RAPL (CPU packages) did not move'
    printf 'cpu%d 1 1 1 1 1 1 1 1\n' 0 1 >stat # neither is ever idle
    measure 'sleep 0.1; rapl :0 5'
    has_none 'the machine was shared'
    : >stat
    pretend_nvml
    measure 'rapl :0 9'
    has_none 'the launch is too short'
    zone intel-rapl:1 package-1 unreadable
    measure true
    has_none 'cannot read /sys/class/powercap/intel-rapl:1/energy_uj'
}

@test "energy costs a finished sweep one more launch, and can be its objective" {
    draw_charts
    zone intel-rapl:0 package-0
    echo 'sleep 0.1; f=/sys/class/powercap/intel-rapl:0/energy_uj
        echo $(($(cat $f) + $1 * 1000000)) >$f.new; mv $f.new $f' >script
    local sweep=(faked shoal run workload=command 'command=sh script {variant}' 'variant=9,3' rounds=2 -o out)
    "${sweep[@]}" --no-report
    "${sweep[@]}" --no-report energy=yes
    "${sweep[@]}" --no-report energy=yes
    assert_equal "$(cells out/timings.csv energy_note variant=3 | paste -sd /)" '//RAPL (CPU packages)'
    "${sweep[@]}" energy=yes objective=energy_joules
    assert_equal "$(cells out/timings.csv energy_note variant=3 | grep -c RAPL)" 2
    [[ -n $(find out -name '*energy*.svg' -size +0) ]]
}

@test "an objective of energy turns it on, and fails at once without a figure" {
    run -1 faked shoal run workload=command command=true objective=energy_joules --no-report
    assert_output 'the objective is energy_joules, and there is no energy figure'
    assert_equal "$(cells results/command/timings.csv status)" failed
}
