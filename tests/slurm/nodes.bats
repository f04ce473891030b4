#!/usr/bin/env bats
# Nodes of 6 cores and 12 hardware threads, of which jobs cannot always have all. n1 keeps two cores
# and some memory for the system, n2 counts cores as its CPUs, and a bare task gets a whole core.
# shellcheck disable=SC2016 # the dollars are for the jobs

load ../support/slurm

setup_file() {
    local node='Sockets=2 CoresPerSocket=3 ThreadsPerCore=2 RealMemory=4000'
    start_cluster "NodeName=n1 $node CoreSpecCount=2 MemSpecLimit=500" "NodeName=n2 CPUs=6 $node" \
        "NodeName=n3 $node" SelectTypeParameters=CR_Core_Memory,CR_ONE_TASK_PER_CORE DefMemPerCPU=10 \
        'PartitionName=kept Nodes=n1 MaxMemPerNode=9000' 'PartitionName=plain Nodes=n3' \
        'PartitionName=capped Nodes=n3 MaxCPUsPerNode=8'
}

# A program that tells how many CPUs its job has.
job_cpus=(workload=command "command=sh -c 'echo \$SLURM_JOB_CPUS_PER_NODE'" 'extract.checksum=(\d+)'
    rounds=1 oversubscribe=yes --no-report)

# What max stands for, without and with smt.
max_of() {
    in_cluster "$@" workload=ocean variant=mpi cores=max smt=no,yes --csv | cells - cores | xargs
}

@test "a job that uses one thread of each core has all its cores" {
    assert_equal "$(max_of salloc -Q -p plain --exclusive shoal plan)" '6 12'
    assert_equal "$(max_of salloc -Q -p plain --exclusive --threads-per-core=1 shoal plan)" '6 6'
    assert_equal "$(max_of shoal plan --slurm slurm.partition=plain slurm.options=--hint=nomultithread)" '6 6'
    run -0 in_cluster sbatch --wait -p plain --hint=nomultithread "$ROOT/jobs/sweep.sbatch" workload=ocean \
        variant=mpi size=32 steps=1 cores=max rounds=1 repeat=1 oversubscribe=yes --no-report
    assert_equal "$(cells results/ocean/timings.csv ranks status=ok)" 6
}

@test "cores and memory that are kept for the system are not planned for, whatever MaxMemPerNode says" {
    assert_equal "$(max_of shoal plan --slurm slurm.partition=kept)" '4 8'
    assert_equal "$(max_of salloc -Q -p kept --exclusive shoal plan)" '4 8'
    run -0 in_cluster shoal submit "${job_cpus[@]}" slurm.partition=kept --wait
    grep -x '#SBATCH --mem=3500' results/command/jobs/001-1.sbatch
}

@test "a partition that gives no whole nodes gets jobs of as many cores as it allows" {
    assert_equal "$(max_of shoal plan --slurm slurm.partition=capped)" '4 8'
    run -0 in_cluster shoal submit "${job_cpus[@]}" slurm.partition=capped --wait
    assert_output 'gives no whole nodes'
    assert_equal "$(cells results/command/timings.csv checksum)" 8
}

@test "without exclusive, a job gets the cores that it needs and no more, in any shape" {
    local options n=0
    for options in --nice=0 -c4 --ntasks-per-node=2 -n1; do
        run -0 in_cluster shoal submit "${job_cpus[@]}" parallel=openmp threads=2 slurm.partition=plain \
            slurm.exclusive=no slurm.options=$options -o $((++n)) --wait
        assert_equal "$options $(cells $n/timings.csv checksum)" "$options 4"
    done
}

@test "with smt, a step holds a hardware thread for each of its threads" {
    run -0 in_cluster sbatch --wait -w n2 "$ROOT/jobs/sweep.sbatch" workload=command parallel=hybrid ranks=4 \
        threads=3 smt=yes "command=sh -c 'echo \$SLURM_CPUS_ON_NODE'" 'extract.checksum=(\d+)' rounds=1 \
        oversubscribe=yes --no-report
    assert_equal "$(cells results/command/timings.csv checksum)" 6
}
