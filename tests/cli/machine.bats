# Machines that give less than their CPU set shows.
# shellcheck disable=SC2016 # the dollars are for the inner shell

load ../support/common

# Sets `cores` to what max stands for without a quota.
prepare_cgroups() {
    unshare -rm true || skip_or_fail 'this machine forbids private mounts'
    cores=$(max_cores shoal)
    ((cores >= 2)) || skip 'this needs two cores'
    mkdir -p cgroup/{ci/job,cpu/ci/job}
}

max_cores() {
    "$@" plan workload=ocean variant=openmp threads=max --csv | cells - threads
}

# Runs shoal where the folder `cgroup` stands for /sys/fs/cgroup, and `groups` for /proc/self/cgroup.
confined() {
    unshare -rm sh -c 'mount --bind cgroup /sys/fs/cgroup && mount --bind groups /proc/$$/cgroup &&
        exec shoal "$@"' - "$@"
}

@test "max follows the tightest CPU quota of a cgroup and its parents, in both versions" {
    prepare_cgroups
    echo 0::/ci/job >groups
    echo max 100000 | tee cgroup/ci/{,job/}cpu.max
    assert_equal "$(max_cores confined)" "$cores"
    echo 100000 50000 >cgroup/ci/job/cpu.max
    assert_equal "$(max_cores confined)" 2
    local quota
    for quota in 150000 20000; do
        echo $quota 100000 >cgroup/ci/cpu.max
        assert_equal "$(max_cores confined)" 1
    done
    run -0 confined plan workload=ocean variant=openmp threads=1,2
    assert_line 'needs 2 cores ... CPU quota has 1'

    printf '%s\n' 4:cpuset:/ 3:cpu,cpuacct:/ci/job >groups
    echo 100000 | tee cgroup/cpu/ci/{,job/}cpu.cfs_period_us
    echo -1 | tee cgroup/cpu/ci/{,job/}cpu.cfs_quota_us
    assert_equal "$(max_cores confined)" "$cores"
    echo 100000 >cgroup/cpu/ci/cpu.cfs_quota_us
    assert_equal "$(max_cores confined)" 1
}

@test "workers beyond a CPU quota are refused, or marked oversubscribed" {
    prepare_cgroups
    echo 0::/ >groups
    echo 100000 100000 >cgroup/cpu.max
    local ocean=(ocean variant=openmp size=32 steps=1 repeat=1)
    run -1 confined "${ocean[@]}" threads=2
    assert_line '2 workers ... time of 1 CPU.'
    assert_equal "$(confined "${ocean[@]}" threads=max | cells - threads,oversubscribed)" 1:no
    assert_equal "$(confined "${ocean[@]}" threads=2 oversubscribe=yes | cells - oversubscribed)" yes
}

@test "a serial program and the base of a series run on the fast core" {
    local sets='nodeset="0x1" complete_nodeset="0x1"'
    cat >machine.xml <<END
<?xml version="1.0" encoding="UTF-8"?>
<topology version="2.0">
<object type="Machine" os_index="0" cpuset="0x3" complete_cpuset="0x3" $sets>
<object type="NUMANode" os_index="0" cpuset="0x3" complete_cpuset="0x3" $sets/>
<object type="PU" os_index="0" cpuset="0x1" complete_cpuset="0x1" $sets/>
<object type="PU" os_index="1" cpuset="0x2" complete_cpuset="0x2" $sets/>
</object>
<cpukind cpuset="0x1" forced_efficiency="0"/>
<cpukind cpuset="0x2" forced_efficiency="1"/>
</topology>
END
    export HWLOC_XMLFILE=$PWD/machine.xml
    local sweep=(workload=command command=true rounds=1 --no-report)
    shoal run "${sweep[@]}" -o serial
    assert_line ': 1 (simulated)' "$(cells serial/timings.csv placement)"
    shoal run "${sweep[@]}" parallel=openmp threads=1,2 -o series
    assert_line ': 1 (simulated)' "$(cells series/timings.csv placement threads=1)"
    assert_line '(mixed cores)' "$(cells series/timings.csv placement threads=2)"
}
