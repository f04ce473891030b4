#!/usr/bin/env bats
# Jobs that are ended from outside: afterwards the same command finishes exactly what is missing.

load ../support/slurm
load ../support/sweep

export IN=in_cluster

# Submits the sweep, and returns once its job, $JOB, has measured two points and hangs in the third.
submit_and_hang() {
    write_job
    touch hold-3
    in_cluster shoal submit sweep.ini
    wait_until 30 has_started 3
    JOB=$(in_cluster squeue -h -t running -o %i)
}

finish_and_check() {
    wait_until 60 queue_is_empty
    nothing_is_alive
    assert_equal "$(column_of results/sweep/summary.csv status)" 'ok ok pending pending'
    run -3 in_cluster shoal status results/sweep --csv
    assert_contains "$(cells - cause size=3 <<<"$output")" 'its job ended'
    assert_equal "$(cells - log size=3 <<<"$output")" results/sweep/logs/job-001-1-0.log
    rm hold-3
    run -0 in_cluster shoal submit sweep.ini --wait
    assert_each_ran_once
}

@test "scancel" {
    submit_and_hang
    in_cluster scancel "$JOB"
    finish_and_check
}

@test "a warning signal stops the job cleanly" {
    submit_and_hang
    in_cluster scancel -b -s USR1 "$JOB"
    finish_and_check
    assert_contains "$(<results/sweep/logs/job-001-1-0.log)" 'Stopped on request'
}

@test "kill -9 of all the job's processes" {
    submit_and_hang
    in_cluster scancel -f -s KILL "$JOB"
    finish_and_check
}

@test "a requeued job goes on where it was" {
    submit_and_hang
    in_cluster scontrol requeue "$JOB"
    wait_until 30 nothing_is_alive
    rm hold-3
    wait_until 90 queue_is_empty
    assert_each_ran_once
}

@test "a program rebuilt while its job waits is not mixed with the old one" {
    write_job
    run -0 in_cluster shoal submit sweep.ini size=1,2 --wait
    run -0 in_cluster shoal submit sweep.ini slurm.options=--hold
    echo '# rebuilt' >>job
    in_cluster scontrol release "$(in_cluster squeue -h -o %i | paste -sd ,)"
    wait_until 30 queue_is_empty
    assert_equal "$(sorted started)" '1 2'
    assert_contains "$(<results/sweep/logs/job-002-1-0.log)" 'The program ./job has changed'
}
