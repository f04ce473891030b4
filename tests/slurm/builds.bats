#!/usr/bin/env bats
# Builds, templates and files, in an allocation and in submitted jobs.

load ../support/slurm
load ../support/sweep

# Two builds of a program that multiplies its build's factor, a staged file and a template. Builds
# note their host in `built`, and launches their folder in `launched`.
write_study() {
    cat >make-it <<'SCRIPT'
#!/bin/sh
hostname >>built
while [ -e hold-build ]; do sleep 0.1; done
[ ! -e "fail-$2" ] || { echo "factor $2 does not compile" >&2; exit 1; }
sed "s/FACTOR/$2/" source >"$1/program" && chmod +x "$1/program"
SCRIPT
    cat >source <<SCRIPT
#!/bin/sh
pwd >>"$PWD/launched"
echo "product \$((FACTOR * \$(cat data) * \$(cat input)))"
SCRIPT
    chmod +x make-it
    echo 10 >data
    echo '{size}' >input.in
    cat >study.ini <<'INI'
[study]
workload = command
build    = ./make-it {build_dir} {factor}
command  = {build_dir}/program
param.factor = 2, 3
size     = 1, 5
files    = data
template.input  = input.in
extract.product = product (\d+)
rounds   = 1
INI
}

assert_all_measured() {
    assert_equal "$(column_of results/study/timings.csv product status=ok)" '20 30 100 150'
}

@test "in an allocation" {
    write_study
    in_cluster sbatch --wait -w n2 "$ROOT/jobs/sweep.sbatch" study.ini --no-report
    assert_equal "$(xargs <built)" 'n2 n2'
    assert_all_measured
}

@test "submit builds first, and sends no job for a build that failed" {
    write_study
    touch fail-3
    run -1 in_cluster shoal submit study.ini --no-report
    assert_equal "$(xargs <built)" 'login login'
    assert_equal "$(grep -c factor=2 results/study/jobs/001-1-0.points) $(wc -l <results/study/jobs/001-1-0.points)" '2 2'
    wait_until 30 queue_is_empty
    run -1 in_cluster shoal status results/study --csv
    assert_equal "$(cells - state <<<"$output" | sorted)" 'done done failed failed'
    assert_contains "$(cells - cause state=failed <<<"$output")" 'factor 3 does not compile'
    rm fail-3
    run -1 in_cluster shoal submit study.ini --no-report --no-build --wait
    assert_equal "$(wc -l <built)" 2
    run -0 in_cluster shoal submit study.ini --no-report --wait
    assert_all_measured
}

@test "with build = job, the measuring jobs of this and a later submit wait for one build" {
    write_study
    touch hold-build
    run -0 in_cluster shoal submit study.ini slurm.build=job size=1 --no-report
    wait_until 30 test -e built
    run -0 in_cluster shoal submit study.ini slurm.build=job --no-report
    run -3 in_cluster shoal status results/study
    assert_output 'the build: RUNNING'
    assert_equal "$(in_cluster squeue -h -t pending -o %r | xargs)" 'Dependency Dependency'
    rm hold-build
    run -0 in_cluster shoal submit study.ini slurm.build=job --no-report --wait
    assert_equal "$(xargs <built)" 'n1 n1'
    assert_all_measured
}

@test "a build job that is cut short takes its jobs along, and one that fails only its points" {
    write_study
    touch hold-build fail-3
    in_cluster shoal submit study.ini slurm.build=job --no-report
    wait_until 30 test -e built
    in_cluster scancel "$(in_cluster squeue -h -t running -o %i)"
    wait_until 30 queue_is_empty
    [[ ! -e launched ]]
    rm hold-build
    run -1 in_cluster shoal submit study.ini slurm.build=job --no-report --wait
    assert_output 'factor 3 does not compile'
    assert_equal "$(column_of results/study/timings.csv product status=ok)" '20 100'
}

@test "points whose build job found a changed program name that job's log" {
    write_study
    run -0 in_cluster shoal submit study.ini slurm.build=job --no-report --wait
    echo '# edited' >>source
    run -3 in_cluster shoal submit study.ini slurm.build=job rounds=2 --no-report --wait
    assert_output logs/job-002-build-0.log
    grep -q 'has changed in its build' results/study/logs/job-002-build-0.log
}

@test "jobs that run side by side never share a launch's folder" {
    write_study
    # Each launch waits until two have started, and then checks that its input is still its own.
    cat >>source <<SCRIPT
mine=\$(cat input)
until [ "\$(wc -l <"$PWD/launched")" -ge 2 ]; do sleep 0.1; done
[ "\$(cat input)" = "\$mine" ] && mkdir only-mine
SCRIPT
    in_cluster shoal submit study.ini size=1 rounds=3 --no-report
    run -0 in_cluster shoal submit study.ini rounds=3 --no-report --wait
    assert_equal "$(wc -l <launched) $(sort -u launched | wc -l)" '12 12'
    assert_equal "$(column_of results/study/timings.csv product size=5 param.factor=3)" '150 150 150'
}
