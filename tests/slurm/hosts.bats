#!/usr/bin/env bats
# `hosts`: every node at once, and pairs of nodes.
# shellcheck disable=SC2016 # the dollars are for the jobs

load ../support/slurm
load ../support/sweep

# ./probe gives a rate of 100, or what the file rate-HOST holds. It first runs do-HOST, if there is one.
setup() {
    enter_cluster || return
    cat >probe <<'END'
#!/bin/sh
host=$(hostname)
echo "$host" >>started
[ ! -e "do-$host" ] || . "./do-$host"
echo "rate $(cat "rate-$host" 2>/dev/null || echo 100) answer ${answer:-1}"
END
    chmod +x probe
    touch started
    printf '%s\n' 'workload = command' 'command = ./probe' 'hosts = each' 'rounds = 2' 'oversubscribe = yes' \
        'extract.rate = rate (\S+)' 'unit.rate = GB/s' 'objective = rate' 'extract.checksum = answer (\S+)' >nodes.ini
}

on_all() {
    in_cluster salloc -Q -N 3 --exclusive shoal run "$@"
}

rates() {
    paste -d = <(cells results/nodes/metrics.csv host metric=rate) <(cells results/nodes/metrics.csv median metric=rate) |
        grep '^n' | sort | xargs
}

@test "all nodes run at the same time in one job, and the slow one is named and misses its reference" {
    # Each waits until all three have started, which one after the other they never would.
    echo 'until [ $(($(wc -l <started) % 3)) = 0 ]; do sleep 0.05; done' | tee do-n{1,2,3} >/dev/null
    echo 70 >rate-n2
    run -1 in_cluster shoal submit nodes.ini rounds=1 timeout=20 'expect=rate > 90' --wait
    assert_line 'at host=n2, rate is 70, and should be above 90'
    assert_equal "$(rates)" 'n1=100 n2=70 n3=100'
    assert_equal "$(cells results/nodes/outliers.csv ratio host=n2)" 0.7
    assert_line 'n2 (0.700) ... --exclude=n2 ' "$(<results/nodes/report.md)"
    assert_equal "$(echo results/nodes/jobs/*.sbatch | wc -w)" 2
}

@test "a drained node is untested, and holds up no job" {
    in_cluster scontrol update NodeName=n3 State=DRAIN Reason=test
    run in_cluster shoal submit nodes.ini --wait
    in_cluster scontrol update NodeName=n3 State=RESUME
    assert_status 0
    assert_line 'untested: n3 ... DRAIN'
    assert_equal "$(rates)" 'n1=100 n2=100'
    assert_line 'Untested: n3' "$(<results/nodes/report.md)"

    : >started
    run -0 in_cluster shoal submit nodes.ini --wait
    assert_equal "$(sorted started)" 'n3 n3'
    refute_output untested
    run -0 in_cluster shoal submit nodes.ini
    assert_output 'Nothing to submit'
    run -0 in_cluster shoal plan --slurm nodes.ini slurm.partition=short -o short
    assert_output 'may have 1 of the 3 nodes'
}

@test "a run on more nodes than before launches the new ones" {
    run -0 in_cluster salloc -Q -w n1,n3 --exclusive shoal run nodes.ini --no-report
    run -0 on_all nodes.ini
    assert_equal "$(sorted started)" 'n1 n1 n2 n2 n3 n3'
}

@test "a node that fails or gives another answer costs the others nothing, and only it is tried again" {
    echo 'echo no memory >&2; exit 7' >do-n3
    run -1 on_all nodes.ini
    assert_line 'failed ... on n3 ... no memory'
    assert_equal "$(sorted started)" 'n1 n1 n2 n2 n3'
    assert_equal "$(rates)" 'n1=100 n2=100'
    assert_line 'Failed: n3 ... --exclude=n3 ' "$(<results/nodes/report.md)"
    assert_equal "$(cells results/nodes/timings.csv host status=failed)" n3
    run -0 shoal report - -o copy <results/nodes/timings.csv
    assert_line 'None of the 2 hosts ... Failed: n3 ... no memory ... --exclude=n3 '

    rm do-n3
    : >started
    run -0 on_all nodes.ini
    assert_equal "$(sorted started)" 'n3 n3'
    assert_equal "$(rates)" 'n1=100 n2=100 n3=100'

    echo answer=2 >do-n1
    run -1 on_all nodes.ini --fresh
    assert_line 'failed ... on n1 ... checksum is 2, and that of most hosts 1'
    assert_equal "$(rates)" 'n2=100 n3=100'
    echo answer=3 >do-n2
    run -1 on_all nodes.ini --fresh --no-report
    assert_line 'on n2 ... checksum is 3, and no majority'
    rm do-n[12]
    run -0 on_all nodes.ini --no-report
}

@test "a build that fails is no node's fault, and counts no longer once it is mended" {
    run -1 in_cluster shoal submit nodes.ini 'build=ls mended' --wait --no-report
    touch mended
    run -0 in_cluster shoal submit nodes.ini 'build=ls mended' --wait
    assert_equal "$(rates)" 'n1=100 n2=100 n3=100'
}

@test "where all nodes fail alike, the cause is told once" {
    run -1 on_all nodes.ini 'command=sh -c "echo no fan on $(hostname) >&2; exit 1"' --no-report
    run -1 shoal status results/nodes
    assert_line 'n1, n2 and n3: ... no fan'
}

@test "a node that hangs is ended without a timeout" {
    echo 'exec 9>>alive; flock -s 9; sleep 600' >do-n2
    run -1 on_all nodes.ini
    assert_line 'timeout ... on n2 ... hung'
    assert_equal "$(rates)" 'n1=100 n3=100'
    wait_until 20 nothing_is_alive
}

@test "a node that dies does not end the job" {
    echo 'sleep 600' >do-n3
    run -0 in_cluster shoal submit nodes.ini
    wait_until 30 has_started n3
    cluster kill-node n3
    wait_until 90 queue_is_empty
    run -1 in_cluster shoal status results/nodes
    assert_line '   n3: '
    assert_equal "$(rates)" 'n1=100 n2=100'
}

@test "pairs tell a bad node from its partners, under srun and mpirun" {
    cat >pair.c <<'END'
#include <mpi.h>
#include <stdio.h>
#include <string.h>
int main(void) {
    char names[2][MPI_MAX_PROCESSOR_NAME], own[MPI_MAX_PROCESSOR_NAME];
    int length, rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Get_processor_name(own, &length);
    MPI_Gather(own, sizeof own, MPI_CHAR, names, sizeof own, MPI_CHAR, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("rate %d answer 1 on %c%c\n", strcmp(names[0], "n2") && strcmp(names[1], "n2") ? 100 : 50,
               names[0][1], names[1][1]);
    return MPI_Finalize();
}
END
    mpicc pair.c -o probe
    local launcher
    for launcher in auto mpirun; do
        run -0 on_all nodes.ini hosts=pairs parallel=mpi rounds=1 'extract.ends=on (\d+)' \
            "slurm.launcher=$launcher" --fresh
        assert_equal "$(rates)" 'n1+n2=50 n1+n3=100 n2+n3=50'
        assert_equal "$(cells results/nodes/metrics.csv median metric=ends host=n1+n3)" 13
        assert_line '--exclude=n2 '
    done
}

@test "a suite is submitted whole before it is waited for" {
    mkdir suite
    printf '%s\n' 'workload = command' 'rounds = 1' 'command = false' >suite/a.ini
    printf '%s\n' 'workload = command' 'rounds = 1' 'command = true' >suite/b.ini
    run -1 in_cluster shoal submit suite --wait --no-report
    assert_equal "$(grep -oE '^(Submitted|Waiting)' <<<"$output" | uniq | xargs)" 'Submitted Waiting'
    assert_line 'suite/a.ini ... failed ... 1 failed'
    assert_line 'suite/b.ini ... fine ... 1 done'
}
