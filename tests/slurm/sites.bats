#!/usr/bin/env bats
# What real clusters set: future nodes, forced sharing, private data and limits of accounting.
# shellcheck disable=SC2016 # the dollars are for the stand-ins

load ../support/slurm

setup_file() {
    local node='Sockets=1 CoresPerSocket=4 ThreadsPerCore=1 RealMemory=4000'
    start_cluster "NodeName=n[1-3] $node" "NodeName=n4 $node State=FUTURE" SelectTypeParameters=CR_Core_Memory \
        'PartitionName=main Nodes=n[1-3] MaxTime=60 Default=YES' 'PartitionName=grow Nodes=n[2-4]' \
        'PartitionName=soon Nodes=n4' 'PartitionName=forced Nodes=n1 OverSubscribe=FORCE' \
        'PartitionName=alone Nodes=n1 OverSubscribe=FORCE:1'
}

teardown() {
    rm -rf bin
    reset_cluster
}

plan=(shoal plan --slurm workload=ocean variant=mpi cores=max)

max_of() {
    in_cluster "${plan[@]}" --csv "$@" | cells - nodes,cores
}

@test "future nodes are left out" {
    assert_equal "$(max_of slurm.partition=grow)" 2:8
    run -2 in_cluster "${plan[@]}" slurm.partition=soon
    assert_output 'partition soon has no node'
}

@test "where a partition forces sharing, a job keeps others out by its memory" {
    run -0 in_cluster shoal submit workload=command 'command=sleep 100' rounds=1 slurm.partition=forced --no-report
    assert_line 'OverSubscribe=FORCE ... keeps other jobs out'
    wait_until 30 job_is "$(in_cluster squeue -h -o %i)" RUNNING
    run -1 in_cluster srun --immediate=2 -p forced --mem=1 true
    in_cluster shoal cancel results/command

    run -0 in_cluster "${plan[@]}" slurm.partition=forced slurm.mem=1G
    assert_line 'OverSubscribe=FORCE ... may disturb'
    run -0 in_cluster "${plan[@]}" slurm.partition=alone
    refute_output OverSubscribe
}

# PrivateData hides nothing from the cluster's only user, who is its administrator.
hide() {
    in_front scontrol <<END
case "\$*" in
*'show $1'*) echo 'slurm_load_$1 error: Access/permission denied' >&2; exit 1 ;;
*) real "\$@" ;;
esac
END
}

@test "stand-in: sweeps are planned and run on private nodes" {
    hide node
    assert_equal "$(max_of)" 3:12
    assert_equal "$(max_of slurm.max_nodes=2 slurm.cores_per_node=3)" 2:6
    local sweep=(workload=ocean variant=mpi size=32 steps=1 nodes=2 ranks=2 rounds=1 repeat=1 oversubscribe=yes --no-report)
    run -0 in_cluster shoal submit "${sweep[@]}" --wait
    assert_line 'hides its nodes ... cores_per_node'
    run -0 in_cluster salloc -N2 shoal run "${sweep[@]}" --fresh

    hide partition
    run -2 in_cluster "${plan[@]}"
    assert_line 'hides its partitions ... max_nodes and cores_per_node'
    run -0 in_cluster shoal submit "${sweep[@]}" slurm.max_nodes=2 slurm.cores_per_node=4 --fresh --wait
}

# The rows are in the form that sacctmgr 22.05 prints. The partition `grow` gets the QOS `one`.
keep_accounts() {
    in_front scontrol <<'END'
real "$@" | sed '/^AccountingStorageEnforce/s/none/associations,limits,qos/; /^PartitionName=grow/s|QoS=N/A|QoS=one|'
END
    in_front sacctmgr <<'END'
case $4 in
user) echo 'me|lab' ;;
association) printf '%s\n' 'lab||small|big,normal,small|00:30:00|||' 'other|||normal||||' 'other|main||normal||node=1||' ;;
qos) printf '%s\n' 'normal||||||||' 'small||00:10:00|node=2|||||' 'one|||node=1|||||' 'cpus||||cpu=9,mem=1T||||' \
    'tiny||||cpu=2||||' 'big|OverPartQOS,PartitionTimeLimit|2-00:00:00|node=64|||||' ;;
esac
END
}

@test "stand-in: max and the time limit follow the QOS and the account" {
    keep_accounts
    local expected settings
    while read -r -a settings; do
        expected=${settings[0]}
        assert_equal "${settings[*]} $(max_of "${settings[@]:1}" </dev/null)" "${settings[*]} $expected"
    done <<'END'
2:8
3:12 slurm.qos=normal
2:8 slurm.qos=cpus
1:2 slurm.qos=tiny
1:4 slurm.account=other
1:4 slurm.partition=grow
2:8 slurm.partition=grow slurm.qos=big
END
    run -0 in_cluster "${plan[@]}"
    assert_line 'your QOS and account set MaxTime=00:10:00 and MaxNodes=2'
    assert_line '2 ... 4 ... 00:10:00'
    run -2 in_cluster "${plan[@]}" slurm.time=11m
    run -2 in_cluster "${plan[@]}" slurm.time=31m slurm.qos=normal
    run -0 in_cluster "${plan[@]}" slurm.time=24h slurm.qos=big

    in_front sacctmgr <<<'echo Connection refused >&2; exit 1'
    run -0 in_cluster "${plan[@]}"
    assert_line 'limits ... are unknown ... Connection refused'
}
