#!/usr/bin/env bats
# A cluster set up as many real ones are: two threads to a core, and memory handed out by the CPU.

load ../support/slurm

setup_file() {
    start_cluster 'NodeName=n[1-3] Sockets=2 CoresPerSocket=3 ThreadsPerCore=2 RealMemory=4000' \
        SelectTypeParameters=CR_Core_Memory DefMemPerCPU=10
}

@test "max counts physical cores, ranks that do not divide them start, and jobs get all the memory" {
    run -0 in_cluster shoal plan --slurm workload=ocean variant=mpi cores=max smt=no,yes --csv
    assert_equal "$(cells - cores <<<"$output" | xargs)" '18 36'
    run -0 in_cluster shoal submit workload=ocean variant=mpi size=64 cores=7 rounds=1 repeat=1 \
        oversubscribe=yes timeout=60s --wait --no-report
    assert_equal "$(cells results/ocean/timings.csv nodes status=ok)" 2
    grep -x '#SBATCH --mem=0' results/ocean/jobs/001-1.sbatch
}

@test "nodes that are out of service are pointed out" {
    in_cluster scontrol update node=n3 state=drain reason=test
    run -0 in_cluster shoal plan --slurm workload=ocean
    in_cluster scontrol update node=n3 state=resume
    assert_output 'Partition main has 2 nodes in service'
}
