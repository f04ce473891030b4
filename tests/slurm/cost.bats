#!/usr/bin/env bats
# Jobs for launches that take hours: their time limits, chains of them, and those that are refused.

load ../support/slurm
load ../support/sweep

export IN=in_cluster

setup_file() {
    start_cluster 'PartitionName=long Nodes=ALL MaxTime=12:00:00'
}

# limits ARGUMENTS...: the time limits of the jobs for sweep.ini.
limits() {
    in_cluster shoal plan --slurm sweep.ini slurm.partition=long rounds=auto "$@" |
        sed -n '/^jobs/,$p' | awk '$5 ~ /:/ { while ($1--) print $5 }' | xargs
}

@test "a job's time follows its points, within time and the partition's limit" {
    write_job
    assert_equal "$(limits size=1)" 01:00:00
    assert_equal "$(limits size=1 slurm.time=5h)" 05:00:00
    assert_equal "$(limits size=1 estimate=2h)" 08:00:00
    assert_equal "$(limits size=1 estimate=2h profile=yes)" 10:40:00
    assert_equal "$(limits size=1 timeout=30m)" 02:00:00
    assert_equal "$(limits size=1 estimate=10s slurm.time=5h)" 00:06:00
    assert_equal "$(limits size=1,2 'estimate=3600 * size')" '08:00:00 04:00:00'
    assert_equal "$(limits size=1 estimate=2h slurm.time=5h)" '05:00:00 02:40:00'
    assert_equal "$(limits size=1 estimate=5h)" '12:00:00 06:40:00'
    assert_equal "$(limits size=1 estimate=1h variant=a,b)" 08:00:00
    assert_equal "$(limits size=1 estimate=2h variant=a,b)" '08:00:00 08:00:00'

    run -0 in_cluster shoal submit sweep.ini --dry-run size=1 estimate=2h slurm.partition=short,main,long
    assert_line '1 job ... 2.7 node-hours'
    grep -x '#SBATCH --partition=long' results/sweep/jobs/001-1.sbatch
}

@test "a guess is told in the first line, ahead of any notice" {
    write_job
    run -0 in_cluster shoal submit sweep.ini --dry-run nodes=1 slurm.max_nodes=9
    assert_line 'guess ... estimate' "${lines[0]}"
    assert_output 'at most 3 nodes'
    run -0 in_cluster shoal submit sweep.ini --dry-run estimate=5m
    refute_output guess
}

@test "a point that no job can finish is refused, and the others run" {
    write_job
    run -2 in_cluster shoal submit sweep.ini estimate=2h
    assert_line 'size=1 ... 2.00 h ... partition main is 01:00:00 ... another partition'
    run -2 in_cluster shoal plan --slurm sweep.ini estimate=30m slurm.time=30m
    assert_line 'size=1 ... time is 00:30:00 ... slurm.time=00:40:00'
    [[ ! -e results/sweep/jobs ]]
    run -2 in_cluster shoal submit sweep.ini 'estimate=size ^ 6' --wait
    assert_line 'size=4 ... partition main'
    assert_equal "$(sorted started)" '1 2 3'
}

@test "a chain of jobs ends with the one that finishes the work" {
    write_job
    run -0 in_cluster shoal submit sweep.ini size=1 rounds=3 estimate=40m --wait
    assert_output '3 jobs and one for the report'
    assert_equal "$(xargs <finished)" '1 1 1'
    assert_equal "$(cd results/sweep/logs && echo job-*)" 'job-001-1-0.log job-001-report.log'
}

@test "the next job of a chain takes over what is left, but no point that failed" {
    write_job
    touch fail-1 hold-2
    run -0 in_cluster shoal submit sweep.ini size=1,2 stop_above=1h estimate=40m
    wait_until 30 has_started 2
    assert_equal "$(states results/sweep)" '1:failed 2:running'
    in_cluster scancel "$(status_cells results/sweep job size=2)"
    wait_until 30 test -e results/sweep/logs/job-001-2-more-0.log
    rm hold-2
    wait_until 60 queue_is_empty
    assert_equal "$(states results/sweep)" '1:failed 2:done'
    assert_equal "$(grep -cx 1 started)" 1
}

@test "a job starts no launch that would not fit, and says what time it needs" {
    write_job
    run -3 in_cluster sbatch --wait -t 10 -o log --wrap 'shoal run sweep.ini size=1,2 "estimate=size ^ 10" --fresh'
    assert_equal "$(xargs <started)" 1
    assert_line 'needs 17.1 min ... 00:23:00' "$(<log)"
    grep -x "  shoal run sweep.ini size=1,2 'estimate=size ^ 10'" log
    run -3 in_cluster shoal status results/sweep
    assert_line 'needs 17.1 min ... 00:23:00'
}
