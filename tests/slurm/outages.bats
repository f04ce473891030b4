#!/usr/bin/env bats
# A cluster that lets us down: a dead node, a silent controller, an sbatch that refuses.

load ../support/slurm
load ../support/sweep

export IN=in_cluster

@test "a dead node's job goes on elsewhere with all that it had measured" {
    write_job
    touch hold-3
    in_cluster shoal submit sweep.ini
    wait_until 30 has_started 3
    cluster kill-node "$(in_cluster squeue -h -t running -o %N)"
    rm hold-3
    wait_until 120 queue_is_empty
    assert_each_ran_once
}

@test "without the controller, status still tells and submit queues nothing twice" {
    write_job
    touch hold-3
    in_cluster shoal submit sweep.ini
    wait_until 30 has_started 3
    cluster freeze
    start_in_cluster shoal submit sweep.ini >submit.log 2>&1
    local submit=$!
    run -3 in_cluster sh -c 'shoal status results/sweep --csv >states.csv'
    assert_output 'squeue failed'
    assert_equal "$(cells states.csv state | xargs)" 'done done running pending'
    assert_ends_with 3 $submit
    cluster thaw
    rm hold-3
    run -0 in_cluster shoal submit sweep.ini --wait
    assert_each_ran_once
    [[ ! -e results/sweep/jobs/002.request ]]
}

# A stand-in in front of the real sbatch, for what this cluster cannot be made to say. Its second
# call runs the given commands first.
wrap_sbatch() {
    mkdir bin
    cat >bin/sbatch <<WRAP
#!/bin/sh
echo call >>"$PWD/calls"
real() { $(command -v sbatch) "\$@"; }
if [ "\$(wc -l <"$PWD/calls")" = 2 ]; then $1; fi
echo 'Notice: maintenance on day 12'
echo "\$(real "\$@");cluster"
echo 'You have 300 hours left'
WRAP
    chmod +x bin/sbatch
    PATH=$PWD/bin:$PATH
}

three_jobs=(workload=ocean variant=mpi size=16 steps=1 nodes=1..3 ranks_per_node=1 rounds=1 repeat=1 oversubscribe=yes)

@test "an sbatch that refuses midway leaves the rest for the same command" {
    wrap_sbatch 'echo "sbatch: error: QOSMaxSubmitJobPerUserLimit" >&2; exit 1'
    run -3 in_cluster shoal submit "${three_jobs[@]}"
    assert_output 'QOSMaxSubmitJobPerUserLimit'
    wait_until 30 queue_is_empty
    assert_equal "$(column_of results/ocean/summary.csv status)" 'ok pending pending'
    run -0 in_cluster shoal submit "${three_jobs[@]}" --wait
    assert_equal "$(echo results/ocean/jobs/002-*.sbatch | wc -w)" 3
    assert_equal "$(column_of results/ocean/timings.csv nodes status=ok)" '1 2 3'
}

@test "a job whose id never came back is still known, and not submitted twice" {
    # shellcheck disable=SC2016 # for the stand-in to expand
    wrap_sbatch 'real "$@" >/dev/null; kill -9 $PPID; exit'
    run -137 in_cluster shoal submit "${three_jobs[@]}" slurm.options=--hold
    run -0 in_cluster shoal submit "${three_jobs[@]}" slurm.options=--hold
    assert_output '0 done, 2 queued'
    assert_equal "$(in_cluster squeue -h -o %D | sorted)" '1 1 2 3'
    run -0 in_cluster shoal cancel results/ocean
    wait_until 30 queue_is_empty
}

@test "the real sbatch's refusal is passed on" {
    run -3 in_cluster shoal submit workload=ocean slurm.options=--licenses=none-such
    assert_output 'Invalid license specification'
    assert_output 'No job was queued'
}
