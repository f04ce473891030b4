# Ranks that srun starts on several nodes. Each node is shown the same pretend machine, since the
# test cluster's CPUs are really the host's few.

load ../support/slurm

NULL=$BIN/../tests/programs/null

on_nodes() {
    HWLOC_SYNTHETIC='pack:2 core:2 pu:1' in_cluster timeout 60 srun --cpu-bind=none "$@"
}

@test "a driver's ranks divide each node, and the row names the nodes" {
    run -0 --separate-stderr on_nodes --mpi=pmix -N2 -n4 -c2 "$NULL" variant=hybrid nodes=2 repeat=1
    assert_equal "$(cells - placement nodes=2 ranks=4 cores=8 <<<"$output")" 'n1,n2: 0-3 (simulated)'
    run -0 --separate-stderr on_nodes --mpi=pmix -N3 -n4 shoal-probe ranks=4
    assert_equal "$output" 'shoal-probe ranks=4 hosts=3'
}

@test "copies of a serial variant are refused once" {
    run -2 on_nodes -N2 -n4 "$NULL" variant=serial
    assert_equal "$(grep -c 'uses no ranks, but srun started 4 copies' <<<"$output")" 1
}

@test "shoal-place finds its neighbours on nodes with unequal numbers of ranks" {
    run -0 on_nodes -N3 -n5 -c2 shoal-place ranks=5 bind=spread record=a -- true
    run -0 shoal-place --collect ranks=5 nodes=3 record=a
    assert_output 'placement=n1,n2: 0,2; n3: 0 (simulated)'
}

@test "64 ranks on three nodes are verified, and leave one file for each node" {
    export OMPI_MCA_mpi_yield_when_idle=1
    run -0 on_nodes -N3 -n64 --overcommit shoal-place ranks=64 oversubscribe=yes record=a -- true
    assert_equal "$(echo a/*)" 'a/n1.node a/n2.node a/n3.node'
    run -0 shoal-place --collect ranks=64 nodes=3 oversubscribe=yes record=a
    assert_line 'placement= ... n1 ... n3: ... oversubscribed=yes ... program_seconds='
    local placement=${output#*placement=}
    run -0 --separate-stderr on_nodes --mpi=pmix -N3 -n64 --overcommit shoal-ocean variant=mpi size=128 steps=2 \
        repeat=1 warmup=0 oversubscribe=yes
    assert_equal "$(cells - placement nodes=3 ranks=64 oversubscribed=yes <<<"$output")" "${placement%%\"*}"
    holds "$(cells - compute_seconds <<<"$output") > 0"
}

@test "doctor asks sbatch without submitting, and tries srun inside a job" {
    draw_charts
    # LIKWID's programs sleep for seconds, and are not what this is about.
    mkdir quick && ln -s "$(type -P false)" quick/likwid-bench && cp -P quick/likwid-{bench,perfctr}
    PATH=$PWD/quick:$PATH
    run -0 in_cluster shoal doctor
    assert_output 'sbatch would accept a job (partitions: main*, short)'
    queue_is_empty
    run -0 in_cluster shoal doctor partition=absent
    assert_output 'invalid partition'
    in_cluster sbatch --wait -N2 --exclusive -o said --wrap 'shoal doctor'
    assert_contains "$(<said)" 'srun --mpi=pmix'
    assert_contains "$(<said)" 'two ranks ran on n1: '
}

@test "ranks on other nodes notice other work on their cores, and not their own" {
    local cpu hog keys=(nodes=2 ranks=2 rounds=2 slurm.max_nodes=2)
    cpu=$(taskset -cp $$ | sed 's/.*: //; s/[-,].*//')
    timeout 60 taskset -c "$cpu" sh -c 'while :; do :; done' 3>&- &
    hog=$!
    in_cluster shoal submit --wait workload=command parallel=mpi 'command=sleep 1' "${keys[@]}" -o command
    kill "$hog"
    assert_contains "$(cells command/summary.csv caveats)" disturbed
    assert_equal "$(grep -c other_work command/timings.csv)" 0

    # One rank that spins can blame on others only the time that it did not get.
    echo '#include <time.h>
        int main(void) { while (clock() < CLOCKS_PER_SEC / 2) {} }' >spin.c && cc spin.c -o spin
    in_cluster srun -n1 shoal-place record=alone -- ./spin
    shoal-place --collect record=alone | tr , '\n' | awk -F = '{ value[$1] = $2 }
        END { exit !("shoal.other_work" in value) || value["shoal.other_work"] > value["program_seconds"] - 0.4 }'
    run -0 --separate-stderr in_cluster srun --mpi=pmix -N2 -n2 "$NULL" variant=mpi nodes=2 repeat=1
    assert_output shoal.other_work
}

@test "under srun, work left running and copies that form no MPI run fail their points" {
    echo '#include <mpi.h>
        int main(void) { MPI_Init(0, 0); return MPI_Finalize(); }' | mpicc -xc - -o program
    cat >start <<'SH'
#!/bin/bash
case $1 in
daemon) setsid tail -f /dev/null & ;;
alone) unset "${!SLURM@}" "${!PMI@}" ;;
esac
TMPDIR=$(mktemp -dp "$PWD") ./program
SH
    chmod +x start
    run -1 in_cluster shoal submit --wait workload=command parallel=mpi 'command=./start {how}' \
        param.how=honest,daemon,alone nodes=2 ranks=2 bind=none oversubscribe=yes rounds=1 -o out
    assert_equal "$(cells out/timings.csv status | xargs)" 'ok failed failed'
    run in_cluster shoal status out
    assert_output 'left "tail -f /dev/null" running'
    assert_output 'its MPI saw 1'
}
