# The test cluster itself, on which the other files here rely.

load ../support/slurm

@test "a job spans three nodes with names of their own" {
    in_cluster sbatch --wait -N3 -o out --wrap 'srun hostname'
    assert_equal "$(sort out | xargs)" 'n1 n2 n3'
}

@test "a frozen controller does not answer until it is thawed" {
    cluster freeze
    run -124 in_cluster timeout 1 squeue
    cluster thaw
    queue_is_empty
}

@test "a dead node takes its job's processes along, and can come back" {
    local job
    job=$(in_cluster sbatch --parsable --no-requeue -w n2 --wrap 'flock held sh -c "touch up; sleep 99"')
    wait_until 20 test -e up
    run -1 flock --nonblock held true
    cluster kill-node n2
    flock --nonblock held true
    wait_until 60 job_is "$job" NODE_FAIL
    cluster revive-node n2
    assert_equal "$(in_cluster timeout 30 srun -w n2 hostname)" n2
}

@test "stopping a cluster ends its jobs" {
    local other=$BATS_TEST_TMPDIR/other
    CLUSTER=$other start_cluster MaxArraySize=3
    CLUSTER=$other run -1 in_cluster sbatch --array=0-3 --wrap true
    CLUSTER=$other in_cluster sbatch --wrap 'flock held sh -c "touch up; sleep 99"'
    wait_until 20 test -e up
    CLUSTER=$other cluster stop
    flock --nonblock held true
}
