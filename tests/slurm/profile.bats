# A profile of ranks on several nodes. PROFILE_RANKS=64 tries more, and takes a minute or two.

load ../support/slurm

RANKS=${PROFILE_RANKS:-7}

# assert_profile LAUNCHER
assert_profile() {
    mpicc -g -O2 -fopenmp "$ROOT/tests/programs/profiled/known.c" -o known
    cat >sweep.ini <<INI
[slurm]
launcher = $1
[known]
workload = command
command  = ./known mpi none 0 1 0 $((50 + 4 * RANKS)) 0
parallel = mpi
ranks    = $RANKS
nodes    = 3
oversubscribe = yes
rounds   = 1
profile  = yes
INI
    in_cluster sbatch --wait -N3 --exclusive -o said --wrap 'shoal run sweep.ini -o results' ||
        fail "$(<said)"
    assert_contains "$(cells results/summary.csv placement)" n3
    assert_equal "$(cells results/summary.csv busiest_rank)" 0
    assert_equal "$(cells results/metrics.csv rank metric=rank_seconds | paste -sd ' ')" \
        "$(seq -s ' ' 0 $((RANKS - 1)))"
    assert_equal "$(cells results/calls.csv calls function=MPI_Allreduce)" $((4 * RANKS))
    assert_equal "$(cells results/summary.csv profile_note 2>/dev/null)" ''
    holds "$(cells results/functions.csv share 'function=(waiting in MPI)') > 0.8"
}

@test "ranks that srun starts on three nodes are all in the profile" {
    assert_profile srun
}

@test "so are those that mpirun starts" {
    assert_profile mpirun
}
