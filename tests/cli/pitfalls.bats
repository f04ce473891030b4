#!/usr/bin/env bats
# Ordinary sweeps, and edits of them, that could give a wrong number without a word.
# shellcheck disable=SC2016 # dollars in single quotes are for the programs under test

load ../support/common
load ../support/sweep

timings=results/command/timings.csv

write_program() {
    echo 'int printf(const char *, ...); int main(void) { printf("t=%d", N); }' >a.c
}

@test "a build that a later one overwrites fails its points, also with --no-build" {
    write_program
    local sweep=('build=cc -DN={size} a.c -o a' 'command=./a {size}' 'extract.seconds=t=(\d+)' 'size=1,2')
    run -1 own "${sweep[@]}"
    assert_output "overwrote $PWD/a;"
    run -1 own "${sweep[@]}" --no-build
    assert_equal "$(cells $timings size status=ok)" 2
    assert_equal "$(cells $timings seconds status=ok)" 2
}

@test "several builds outside {build_dir} get a warning, since a script may hide their program" {
    local sweep=(workload=command 'command=sh run.sh {size}' 'size=1,2')
    run -0 shoal plan "${sweep[@]}" 'build=make N={size}'
    assert_output 'each must write'
    for build in make 'make N={size} OUT={build_dir}'; do
        run -0 shoal plan "${sweep[@]}" "build=$build"
        refute_output 'each must write'
    done
}

@test "builds may each make one program anew, but not one input" {
    write_program
    run -0 own 'build=cc -DN=1 a.c -o a && touch mesh-{size}' 'command=./a mesh-{size}' size=1,2
    run -1 own 'build=sh -c "echo {size} >mesh"' files=mesh 'command=echo {size}' size=1,2
    assert_output "overwrote $PWD/mesh;"
}

@test "builds that give one program get a warning, unless only their labels differ" {
    write_program
    local sweep=('build=make a CFLAGS=-DN={size} && cp a {build_dir}' 'command={build_dir}/a')
    run -0 own "${sweep[@]}" size=1 label=x,y
    refute_output 'same program'
    run -0 own "${sweep[@]}" size=1,2
    assert_output 'same program'
    run -0 own "${sweep[@]/make/make -B}" size=1,2
    refute_output 'same program'
    run -0 own "${sweep[@]}" size=1 -o 'my results'
    assert_line '{build_dir} ... space'
}

plan_jobs() {
    env PATH=/none "$BIN/shoal" plan --slurm slurm.max_nodes=2 slurm.cores_per_node=4 workload=command "$@"
}

@test "plan shows no build, and no job for it, with --no-build" {
    local sweep=('build=touch {build_dir}/x' command=true slurm.build=job)
    run -0 plan_jobs "${sweep[@]}"
    assert_line 'build ... touch'
    assert_line '2 jobs ... report'
    run -0 plan_jobs "${sweep[@]}" --no-build
    refute_output 'build  '
    assert_line '1 job ... report'
}

@test "jobs that would read one result file get a warning" {
    local sweep=('command=/bin/true {size}' 'size=1,2' 'extract.v=(\d+)')
    run -0 plan_jobs "${sweep[@]}" from=log
    assert_line 'several points ... log'
    run -0 plan_jobs "${sweep[@]}" 'from=log-{size}'
    refute_output 'several points'
    run -0 plan_jobs "${sweep[@]}" from=log 'workdir={launch_dir}'
    refute_output 'several points'
}

@test "an added or edited from is never pooled with the old reading" {
    local sweep=('command=sh -c "echo t=1; echo t=5 >a; echo t=7 >b"' 'extract.v=t=(\d+)')
    run -0 own "${sweep[@]}"
    run -0 own "${sweep[@]}" from=a
    assert_equal "$(cells $timings v | xargs)" 5
    run -0 own "${sweep[@]}" from=b
    assert_equal "$(cells $timings v | xargs)" 7
    run -0 own "${sweep[@]/.v=/.seconds=}" --fresh
    run -2 own "${sweep[@]/.v=/.seconds=}" from=a rounds=2
    assert_line 'rule for the time has changed ... a was not kept'
}

@test "sections that share a point must read a metric alike, and each keeps its own file" {
    cat >s.ini <<'INI'
workload = command
command  = sh -c 'echo v=3 w=2; echo v=1; echo v=8 w=9 >log'
rounds   = 1
[a]
extract.v = v=(\d+)
[b]
extract.w = w=(\d+)
INI
    run -0 shoal run s.ini --no-report a.from=log
    assert_equal "$(cells results/s/timings.csv v | sort -u) $(cells results/s/timings.csv w | sort -u)" '8 2'
    for edit in a.reduce.v=max b.reduce.v=max a.from=log b.from.v=log; do
        run -2 shoal plan s.ini 'b.extract.v=v=(\d+)' "$edit"
        assert_line '[b] ... point ... [a]'
    done
    run -2 shoal plan s.ini b.derive.v=w
    echo 1 >table
    run -0 shoal run s.ini --no-report b.watch=table --fresh
    echo 2 >table
    run -2 shoal run s.ini --no-report b.watch=table rounds=2
    assert_output 'table has changed'
}

@test "a time that was converted follows an edited unit, and a bare number does not" {
    local sweep=('command=echo 2 ms' 'extract.told=(.+)' 'extract.bare=(\d+)')
    run -0 own "${sweep[@]}" unit.told=us unit.bare=us
    assert_equal "$(cells $timings told)" 2000
    run -0 own "${sweep[@]}" unit.told=ms unit.bare=ms rounds=2
    assert_equal "$(cells $timings told | xargs) $(cells $timings bare | xargs)" '2 2 2 2'
}

@test "a number with commas or minutes is read whole or not at all" {
    for text in 1,234.5 1,234,567 0,5 1m2.5s 1:02.5; do
        for regex in '([\d.]+)s? end' 'took ([\d.]+)'; do
            run -1 own "command=echo took $text end" "extract.seconds=$regex"
            assert_output 'cut a number in two'
        done
    done
    run -1 own 'command=echo took 1,234' 'extract.seconds=took (\S+)'
    assert_output env.LC_ALL
    run -0 own --fresh 'command=printf "took 0m2.5s 1,234,567 cycles\n4,125\n"' \
        'extract.seconds=([\d.]+)s' 'extract.cycles=(\S+) cycles' 'extract.field=(\d+)$'
    assert_equal "$(cells $timings seconds,cycles,field)" 2.5:1234567:125
}

@test "standard input is watched where it is found, unless prepare writes it" {
    mkdir case
    echo 1 >'case/in[1]'
    run -0 own command=cat workdir=case 'stdin=in[1]'
    echo 2 >'case/in[1]'
    run -2 own command=cat workdir=case 'stdin=in[1]' rounds=2
    assert_line 'input case/in[1] ... changed'
    run -0 own --fresh 'prepare=sh -c "echo {size} >in"' stdin=in command=cat size=1,2 rounds=3 \
        'extract.seconds=(\d+)'
    assert_equal "$(cells $timings seconds | xargs)" '1 1 1 2 2 2'
}

@test "quotes keep a tilde and &&, word by word" {
    HOME=/home/me run -0 own "prepare=sh -c 'echo \"\$@\" >seen' sh ~/a '~/b' \\~/c '&&' {workdir}" command=true
    assert_equal "$(cat seen)" "/home/me/a ~/b ~/c && $PWD"
}

@test "what only a shell understands gets a warning, unless it is quoted" {
    for line in 'cd src && make' 'true && CC=gcc make' 'make -j$(nproc)' 'cc src/*.c' 'make&&true'; do
        run -0 shoal plan workload=command command=true "build=$line"
        assert_line 'no shell ... build'
    done
    run -0 shoal plan workload=command command=true "build=make CC=gcc && sh -c 'cd a && cc *.c \$X'"
    refute_output 'no shell'
}

@test "a key that hides a metric, a file that is not there to watch and an unset key are named" {
    local sweep=(workload=command command=true 'extract.precision=(\d+)')
    run -0 shoal plan "${sweep[@]}" 'require=precision < 1' watch=tabel.dat
    assert_output 'write metric.precision'
    assert_line 'tabel.dat ... watch'
    run -0 shoal plan "${sweep[@]}" 'require=metric.precision < precision'
    refute_output 'write metric.precision'
    run -2 shoal plan workload=command 'command=echo {side}' 'derive.side=cbrt(size / ranks)'
    assert_output '(size = unknown, ranks = 1)'
}

@test "a result file in the launch's folder leaves no folder, and only 100 failures do" {
    run -0 own 'command=cp /proc/uptime {launch_dir}/log' 'from={launch_dir}/log' 'extract.v=^(\S+)'
    assert_equal "$(find results -name 'round-*' | wc -l)" 0
    touch input
    run -1 own 'command=false {size}' files=input size=1..103
    assert_equal "$(find results -name 'round-*' | wc -l)" 100
}

@test "the report has a column for build, prepare and the like only where a sweep sets them" {
    run -0 own command=true prepare=true
    run -0 shoal report results/command
    for table in summary metrics; do
        assert_equal "$(head -1 results/command/$table.csv | grep -ow 'seed\|modules\|build\|words\|files\|stdin\|prepare' | sort | xargs)" 'modules prepare seed'
    done
}

@test "a requirement may compare a plain metric with those of a table" {
    local sweep=('command=echo 2 n=1 2' 'extract.a=^(\d)' 'extract.b=n=(?<n>\d) (\d)')
    run -1 own "${sweep[@]}" 'require=a != b'
    assert_output 'not met at n=1'
    run -0 own "${sweep[@]}" 'require=a = b and a > -b'
}

@test "what prepare copies or compiles is watched" {
    write_program
    local sweep=('prepare=cc -DN=1 {sweep_dir}/a.c -o a' 'workdir={launch_dir}' command=./a)
    run -0 own "${sweep[@]}"
    echo '/* edited */' >>a.c
    run -2 own "${sweep[@]}" rounds=2
    assert_line 'input a.c ... changed'
    run -0 own --fresh 'prepare=rm -f out' 'command=sh -c "echo {round} >out"' rounds=3
}

@test "watch leaves out the results, and sees a file go" {
    echo 1 >data
    run -0 own command=true 'watch=*, data' rounds=2
    run -0 own command=true watch=data rounds=3
    rm data
    run -2 own command=true watch=data rounds=4
    assert_line 'data ... empty'
}

@test "a folder or a pipe is no template, and from passes over them" {
    mkdir out.d
    mkfifo out.pipe
    for name in out.d out.pipe; do
        run -2 own command=true template.deck=$name
        assert_line "$name ... text"
    done
    run -0 own 'command=sh -c "touch out.d/x; echo 4 >out.log"' 'from=out.*' 'extract.v=(\d)'
    assert_equal "$(cells $timings v)" 4
}

@test "a requirement that is added later fails the point of a launch that misses it" {
    local sweep=('command=echo {round}' 'extract.seconds=(\d+)' 'derive.twice=2 * seconds' rounds=3)
    run -0 own "${sweep[@]}"
    run -1 own "${sweep[@]}" 'require=twice != 4'
    assert_output 'not met (twice = 4)'
    run -1 own_with_report "${sweep[@]}" 'require=twice != 4'
    assert_equal "$(cells $timings round,seconds,status | xargs)" '1:1:ok 3:3:ok 2::failed'
    assert_contains "$(cat results/command/report.md)" 'not met'
    run -1 shoal status results/command
    assert_output 'not met (twice = 4)'
    run shoal report $timings -o copy
    assert_equal "$(cells copy/summary.csv status)" failed
    run -0 own "${sweep[@]}"
    assert_equal "$(cells $timings round,seconds,status | xargs)" '1:1:ok 2:2:ok 3:3:ok'
}
