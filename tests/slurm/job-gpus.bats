#!/usr/bin/env bats
# `shoal run` in a job that has asked for GPUs in a way of its own.
# shellcheck disable=SC2016 # the dollars are for the ranks

load ../support/slurm

setup_file() {
    start_gpu_cluster
}

# assert_steps_see LIST COMMAND...: each rank sees these GPUs, on one node and on two.
assert_steps_see() {
    printf '#!/bin/sh\necho "$CUDA_VISIBLE_DEVICES" >>seen\n' >look && chmod +x look
    rm -rf seen results
    run -0 in_cluster "${@:2}" workload=command command=./look parallel=mpi nodes=1,2 ranks=2 rounds=1 \
        oversubscribe=yes --no-report
    assert_equal "$(uniq -c seen | xargs)" "4 $1"
}

@test "steps see the job's GPUs of their nodes, however it asked for them" {
    local batch=(sbatch --wait -p gpu -N2) script=$ROOT/jobs/sweep.sbatch
    assert_steps_see 0,1 "${batch[@]}" --gpus=4 --ntasks-per-gpu=2 "$script"
    assert_steps_see 0,1 "${batch[@]}" -n4 --gpus-per-task=1 "$script"
    assert_steps_see 0,1 salloc -p gpu -N2 --exclusive shoal run
    assert_steps_see 0 salloc -p gpu -N2 --gpus=3 shoal run
}
