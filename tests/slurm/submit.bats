#!/usr/bin/env bats
# shoal submit, plan --slurm, status and cancel, when nothing goes wrong.

load ../support/slurm
load ../support/sweep

export IN=in_cluster

setup_file() {
    start_cluster MaxArraySize=3
}

# queued FORMAT: the jobs that are not a report, each array task by itself.
queued() {
    in_cluster squeue -h -r -o "$1 %j" | grep -v 'report$' | cut -d ' ' -f 1 | sorted
}

@test "points get jobs of the size that they need, and a last job reports" {
    run -0 in_cluster shoal submit workload=ocean variant=serial,mpi size=32 steps=4 cores=2,8,max \
        rounds=1 repeat=1 oversubscribe=yes --wait
    assert_output '3 jobs and one for the report: at most 24.2 core-hours'
    assert_equal "$(sed -n 's/^#SBATCH --nodes=//p' results/ocean/jobs/001-[0-9].sbatch | sorted)" '1 2 3'
    assert_equal "$(grep -lx '#SBATCH --exclusive' results/ocean/jobs/*.sbatch | wc -l)" 3
    assert_equal "$(column_of results/ocean/summary.csv cores status=ok)" '1 2 8 12'
    [[ -s results/ocean/report.html ]]

    run -0 in_cluster shoal submit workload=ocean variant=serial,mpi size=32 steps=4 cores=2,8,max \
        rounds=1 repeat=1 oversubscribe=yes
    assert_output 'Nothing to submit'
    queue_is_empty
}

@test "500 short points are one job" {
    run -0 in_cluster shoal submit workload=command 'command=true {size}' size=1..500 rounds=1 --wait
    assert_equal "$(echo results/command/jobs/*.points | wc -w)" 1
    assert_equal "$(cells results/command/summary.csv status | uniq -c | xargs)" '500 ok'
}

@test "long work is split into arrays within MaxArraySize and max_jobs, and no round runs twice" {
    write_job
    touch hold-{1..9}
    run -0 in_cluster shoal submit sweep.ini size=1..9 rounds=auto budget=1h slurm.max_jobs=7
    assert_equal "$(queued task%K)" 'task0 task0 task1 task1 task2 task2 taskN/A'
    run -3 in_cluster shoal submit sweep.ini size=10 slurm.max_jobs=7
    assert_output 'max_jobs are queued already'
    rm hold-*
    wait_until 60 queue_is_empty
    assert_equal "$(sorted finished)" "$(for _ in 1 2 3 4 5 6; do seq 9; done | sorted)"
}

@test "status shows done, running and pending; submitting again adds nothing; cancel spares others" {
    write_job
    touch hold-2
    run -0 in_cluster shoal submit sweep.ini
    wait_until 30 has_started 2
    assert_equal "$(states results/sweep)" '1:done 2:running 3:pending 4:pending'
    run -3 in_cluster shoal status results/sweep
    assert_output 'the report: PENDING, Dependency'
    run -0 in_cluster shoal submit sweep.ini
    assert_output '1 done, 3 queued'
    assert_equal "$(queued %D)" 1
    run -2 in_cluster shoal submit sweep.ini --fresh
    assert_output 'still has jobs in the queue'

    cp -r results/sweep copy
    run -0 in_cluster shoal cancel copy
    assert_output 'has no job in the queue'
    local other
    other=$(in_cluster sbatch --parsable -J shoal-sweep --wrap 'sleep 100')
    run -0 in_cluster shoal cancel results/sweep
    assert_output 'Cancelled 2 jobs'
    wait_until 30 nothing_is_alive
    wait_until 30 job_is "$other" RUNNING

    rm hold-2
    run -0 in_cluster shoal submit sweep.ini --wait
    assert_each_ran_once
}

@test "a failed point shows its cause and log, and only it is submitted again" {
    write_job
    touch fail-3
    run -1 in_cluster shoal submit sweep.ini --wait
    assert_equal "$(cells results/sweep/summary.csv status size=3)" failed
    run -1 in_cluster shoal status results/sweep
    assert_output 'exit code 7: size 3 is out of luck'
    assert_contains "$(cat "$(in_cluster shoal status results/sweep --csv | cells - log size=3)")" 'out of luck'
    rm fail-3
    run -0 in_cluster shoal submit sweep.ini --wait
    assert_equal "$(sorted started)" '1 2 3 3 4'
    assert_each_ran_once
}

@test "the partition's limits bound max and time" {
    run -0 in_cluster shoal plan --slurm workload=ocean variant=mpi nodes=1..max,2 slurm.partition=short
    assert_output 'it needs 2 nodes, and the partition has 1'
    assert_output '00:02:00'
    run -2 in_cluster shoal submit workload=ocean slurm.partition=short slurm.time=10m
    assert_output 'above the limit of partition short, which is 00:02:00'
    run -2 in_cluster shoal submit workload=ocean slurm.partition=shrot
    assert_output 'did you mean "short"?'
    run -2 in_cluster shoal submit workload=ocean size=1e6
    assert_output 'of memory on one node, and the partition has 3.91 GiB'
    [[ ! -e results ]]
}

@test "a remark stands below the row of its job" {
    run -0 in_cluster shoal plan --slurm workload=ocean variant=mpi nodes=1..3 slurm.max_jobs=2
    assert_equal "$(sed -n '/^jobs/,$p' <<<"$output" | awk '{ print $2 }' | xargs)" 'nodes 2 smaller 3 jobs'
}

@test "a dry run submits nothing, and its scripts work by hand" {
    write_job
    run -0 in_cluster shoal submit sweep.ini --dry-run
    assert_output 'core-hours'
    queue_is_empty
    assert_equal "$(states results/sweep)" ''
    shellcheck results/sweep/jobs/*.sbatch
    (cd / && in_cluster sbatch --wait "$OLDPWD/results/sweep/jobs/001-1.sbatch")
    in_cluster sbatch --wait results/sweep/jobs/001-report.sbatch
    assert_each_ran_once
}

@test "without exclusive, a job asks only for its cores, and its ranks start" {
    run -0 in_cluster shoal submit workload=ocean variant=serial,mpi size=32 cores=2 rounds=1 repeat=1 \
        oversubscribe=yes slurm.exclusive=no --wait --no-report
    assert_equal "$(sed -n 's/^#SBATCH --ntasks-per-node=//p' results/ocean/jobs/*.sbatch | sorted)" '1 2'
    assert_equal "$(column_of results/ocean/timings.csv status)" 'ok ok'
}

# shellcheck disable=SC2016 # the dollars are meant to stay as they are
@test "users' text reaches jobs as text" {
    local folder='my "res" $(touch pwned) `touch pwned` it'\''s 100%j #1 ü'
    cat >odd.ini <<'INI'
[a "b" $(touch pwned); #SBATCH --nodes=3]
workload = command
command  = printf '<%s>' {text}
param.text = "$(touch pwned) #SBATCH --nodes=3"
extract.checksum = <(.*)>
rounds = 1
[slurm]
options = --comment 'two "words" #SBATCH --nodes=3' --hold
INI
    run -0 in_cluster shoal submit odd.ini -o "$folder"
    assert_equal "$(queued %D)" 1
    assert_equal "$(in_cluster squeue -h -o %k | sort -u)" 'two "words" #SBATCH --nodes=3'
    in_cluster scontrol release "$(in_cluster squeue -h -o %i | paste -sd ,)"
    wait_until 30 queue_is_empty
    assert_equal "$(cells "$folder/timings.csv" checksum)" '$(touch pwned) #SBATCH --nodes=3'
    assert_equal "$(find . -name pwned)" ''

    run -2 in_cluster shoal submit odd.ini -o $'two\n#SBATCH --nodes=3'
    run -2 in_cluster shoal submit odd.ini -o 'back\slash'
    run -2 in_cluster shoal submit odd.ini $'slurm.account=a\n#SBATCH --nodes=3'
    queue_is_empty
}

@test "a job's own settings do not leak into those that it submits" {
    write_job
    run -0 in_cluster sbatch --wait -N2 --ntasks-per-node=3 --wrap \
        'SBATCH_JOB_NAME=other SQUEUE_STATES=failed shoal submit sweep.ini --wait'
    assert_each_ran_once
}
