#!/usr/bin/env bats
# Time limits, which take real time to come about.

load ../support/slurm
load ../support/sweep

export IN=in_cluster

@test "one job stops by itself ahead of its limit, and another is killed at its limit" {
    mkdir careful surprised
    local place job
    for place in careful surprised; do
        (cd $place && write_job && touch hold-3)
    done
    (cd careful && in_cluster shoal submit sweep.ini slurm.time=1m --fresh)
    (cd surprised && in_cluster shoal submit sweep.ini && wait_until 30 has_started 3)
    job=$(in_cluster shoal status surprised/results/sweep --csv | cells - job size=3)
    in_cluster scontrol update job="$job" EndTime=now+1
    wait_until 120 queue_is_empty

    assert_contains "$(cat careful/results/sweep/logs/job-001-1-0.log)" "Stopped ahead of the job's time limit"
    run -1 grep 'DUE TO TIME LIMIT' careful/results/sweep/logs/job-001-1-0.log
    grep 'DUE TO TIME LIMIT' surprised/results/sweep/logs/job-001-1-0.log
    run -3 in_cluster shoal status careful/results/sweep
    assert_output 'it may need a longer time limit'
    # The log and the status give the same command, with a longer time and without --fresh.
    local advice='shoal submit sweep.ini slurm.time=00:07:00'
    assert_line "cd ... careful && $advice"
    assert_line "cd ... careful && $advice" "$(<careful/results/sweep/logs/job-001-1-0.log)"
    run -3 in_cluster shoal status surprised/results/sweep
    assert_line 'cd ... surprised && shoal submit sweep.ini'
    run -2 in_cluster shoal submit careful/sweep.ini size=3 slurm.time=1m -o careful/results/sweep
    assert_line 'size=3 ... cut short ... slurm.time=00:07:00'
    queue_is_empty
    for place in careful surprised; do
        cd "$BATS_TEST_TMPDIR/work/$place"
        assert_equal "$(column_of results/sweep/summary.csv status)" 'ok ok pending pending'
        rm hold-3
        run -0 in_cluster shoal submit sweep.ini --wait
        assert_each_ran_once
    done
    # The point that outlasted its job went last, so it could not have held up the other again.
    assert_equal "$(xargs <../careful/finished)" '1 2 4 3'
}
