#!/usr/bin/env bats
# The ranks' GPUs and their energy under srun, on FAKE GPUs.
# shellcheck disable=SC2016 # the dollars are for the ranks

load ../support/slurm
load ../support/gpus

setup_file() {
    start_gpu_cluster
}

@test "ranks get their own GPUs, from the sweep's pool if it sets one" {
    printf '#!/bin/sh\necho "$1 $SLURM_PROCID $CUDA_VISIBLE_DEVICES$ROCR_VISIBLE_DEVICES" >>seen\n' >look
    chmod +x look
    cat >gpu.ini <<END
rounds = 1
oversubscribe = yes
[slurm]
partition = gpu
[all]
workload = command
command = ./look all
parallel = mpi
gpus = 3
[own]
workload = command
command = ./look own
parallel = mpi
gpus = 1
env.CUDA_VISIBLE_DEVICES = 1
[kernel]
workload = $BIN/../tests/programs/null
variant = mpi
gpus = 4
ranks = 8
END
    in_cluster shoal submit gpu.ini --wait --no-report -o out
    assert_equal "$(sort seen | paste -sd ,)" 'all 0 0,all 1 1,all 2 0,own 0 1'
    assert_equal "$(cells out/timings.csv partition,gpu_placement gpus=3)" 'gpu:n2: 0-1; n3: 0'
    assert_equal "$(cells out/timings.csv gpu_placement gpus=4 rep=1)" 'n2,n3: 0*2,1*2'
}

@test "energy is summed over the nodes, unless they may be shared" {
    pretend_nvml
    local sweep=(shoal submit --wait --no-report workload=command 'command=sleep 1' parallel=mpi
        energy=yes rounds=1 oversubscribe=yes slurm.partition=gpu)
    in_cluster "${sweep[@]}" gpus=4 -o whole
    holds "($(cells whole/timings.csv power_watts) - 2 * 1100) ^ 2 < 500 ^ 2"
    in_cluster "${sweep[@]}" gpus=1 slurm.exclusive=no -o shared
    assert_contains "$(cells shared/timings.csv energy_note)" 'no energy figure: the nodes may be shared'
    run -1 grep power_watts shared/timings.csv
}
