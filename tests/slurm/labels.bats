#!/usr/bin/env bats
# A label's launches share their partition and constraint, and a job measures what was submitted.
# shellcheck disable=SC2016 # dollars in single quotes are for the programs under test

load ../support/slurm
load ../support/measure

timings=results/command/timings.csv

setup_file() {
    local node='Sockets=1 CoresPerSocket=4 ThreadsPerCore=1 RealMemory=4000'
    start_cluster "NodeName=n[1-2] $node Features=old" "NodeName=n3 $node Features=new"
}

keys=(workload=command command=./launch.sh 'extract.seconds=took (\S+) s' slurm.time=2m --no-report)

submit() {
    in_cluster shoal submit "${keys[@]}" "$@"
}

release() {
    in_cluster sh -c 'for job in $(squeue -h -o %i); do scontrol release $job; done'
    wait_until 60 queue_is_empty
}

@test "another partition or constraint is refused, also when nothing is left to run" {
    script launch.sh 'echo took 1 s'
    run -0 submit rounds=1 slurm.constraint=old --wait
    run submit rounds=1 slurm.constraint=old slurm.partition=short
    assert_refused 'partition has changed ... (it was main, and is short)'
    run submit rounds=1 slurm.options=-Cnew
    assert_refused 'constraint has changed ... (it was old, and is new)'
    run in_cluster shoal run "${keys[@]}" rounds=1
    assert_refused 'partition has changed ... (it was main, and is none)'
    run -2 in_cluster sbatch --wait -C new "$ROOT/jobs/sweep.sbatch" "${keys[@]}" rounds=2
    run -0 in_cluster sbatch --wait -C old "$ROOT/jobs/sweep.sbatch" "${keys[@]}" rounds=2
    run -0 submit rounds=1 slurm.partition=short label=short --wait
    assert_equal "$(cells $timings partition | xargs)" 'main main short'
}

@test "partitions of one list count as one" {
    script launch.sh 'echo took 1 s'
    run -0 submit rounds=1 slurm.partition=main,short --wait
    run -0 submit rounds=2 slurm.partition=short --wait
    run -0 submit rounds=3 slurm.partition=main --wait
    assert_equal "$(cells $timings partition | tail -n 2 | xargs)" 'short main'
}

@test "queued points bind their label until they are cancelled" {
    script launch.sh 'echo took 1 s'
    run -0 submit rounds=1 size=1 slurm.options=--hold
    run -2 submit rounds=1 size=2 slurm.partition=short
    assert_line 'partition has changed ... still queued'
    script launch.sh 'echo took 2 s'
    run -2 submit rounds=1 size=1
    assert_line 'program ./launch.sh has changed ... still queued'
    run -0 in_cluster shoal cancel results/command
    run -0 submit rounds=1 size=1 slurm.partition=short --wait
}

@test "a job stops if its program, or one behind it, has changed while it waited" {
    local file
    for file in launch.sh solver settings; do
        rm -rf results
        script launch.sh '. ./settings; ./solver'
        script solver 'echo took 1 s'
        echo >settings
        run -0 submit rounds=1 label=old slurm.options=--hold
        echo '# edited' >>$file
        run -0 submit rounds=1 label=new slurm.options=--hold
        touch launch.sh
        release
        assert_line "$file has changed since this job was submitted" "$(cat results/command/logs/job-001-*)"
        assert_equal "$(in_cluster shoal status results/command --csv | cells - state | xargs)" 'pending done'
    done
}

@test "a job that builds stops if a source has changed while it waited" {
    compile 1 unused
    script launch.sh 'echo took 1 s'
    local build=('build=cc solver.c -o {build_dir}/solver' 'command={build_dir}/solver' slurm.build=job)
    run -0 in_cluster shoal submit workload=command "${build[@]}" rounds=1 slurm.options=--hold --no-report
    compile 9 unused
    release
    assert_line 'input solver.c has changed since this job' "$(cat results/command/logs/job-001-build-0.log)"
    [[ ! -e results/command/launches ]]
}

@test "a job stops if a folder was swapped or a branch has moved, but not for another job's cache" {
    mkdir case other && echo 'took 1 s' >case/deck && echo 'took 9 s' >other/deck
    script launch.sh '[ -e cache ] || echo >cache; cat cache case/deck'
    run -0 submit rounds=1 label=a slurm.options=--hold
    run -0 submit rounds=1 label=b slurm.options=--hold
    in_cluster sh -c 'scontrol release $(squeue -h -o %i | sort -n | head -n 1)'
    wait_until 30 grep -qs ,launch, -r results/command/launches
    release
    run -0 in_cluster shoal status results/command
    run -0 submit rounds=1 --fresh slurm.options=--hold
    mv case old && mv other case
    release
    assert_line 'case/deck has changed since this job' "$(cat results/command/logs/job-001-*)"

    git init -q . && git add launch.sh && git -c user.name=a -c user.email=a@b commit -qm one
    run -0 submit rounds=1 --fresh slurm.options=--hold slurm.build=job 'build=git archive -o {build_dir}/source.tar HEAD'
    git -c user.name=a -c user.email=a@b commit -q --allow-empty -m two
    release
    assert_line '.git/refs/heads/ ... has changed since this job' "$(cat results/command/logs/job-001-build-0.log)"
}

@test "launches from before manifests are bound to the partition in their script" {
    cp -r "$ROOT/tests/data/results-output/." .
    chmod -R u+w .
    mkdir old/jobs old/logs
    printf '#!/bin/sh\n#SBATCH --partition=main\n' >old/jobs/001-1.sbatch
    cut -d , -f 2 old/catalogue.csv | head -n 1 | tee old/jobs/001-1-0.points >old/logs/job-001-1-0.log
    run -2 in_cluster shoal submit workload=command 'command=echo setup 40 solve 7' 'extract.seconds=solve (\d+)' \
        slurm.partition=short -o old
    assert_line 'partition has changed ... (it was main, and is short)'
}
