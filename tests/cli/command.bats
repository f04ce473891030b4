#!/usr/bin/env bats
# The user's own program as a workload.
# shellcheck disable=SC2016 # dollars in single quotes are for the programs under test

load ../support/common
load ../support/sweep

timings=results/command/timings.csv

@test "the shipped example agrees with itself across schemes and ranks" {
    run -0 shoal run "$ROOT/configs/own-program.ini" rounds=1 size=8 steps=3 cores=1,2 oversubscribe=yes
    assert_equal "$(cells results/own-program/summary.csv status | uniq -c | xargs)" '6 ok'
    assert_equal "$(column_of results/own-program/timings.csv work experiment=weak)" '192 384'
}

@test "regexes take the last match, stdout before stderr, and other names are metrics" {
    run -0 own 'command=sh -c "echo t=9 r=1.5D-3; echo t=2; echo t=5 w=70 >&2"' \
        'extract.seconds=t=(\S+)' 'extract.work=w=(\S+)' 'extract.Residual=r=(\S+)'
    assert_equal "$(cells $timings seconds,work,residual)" 2:70:0.0015
}

@test "no match, a NaN, a zero time, a crash and a missing program fail, and give no number" {
    local example
    for example in 'echo nothing|did not match' 'echo t=nan|no finite number' 'echo t=1 c=-NaN|no finite number' \
        'echo t=1,5 c=1|no finite number' 'echo t=0.000 c=1|more digits' 'sh -c "echo t=1 c=1; exit 3"|exit code 3' \
        'sh -c "kill -SEGV $$"|Segmentation fault' './absent|cannot start ./absent'; do
        run -1 own "command=${example%|*}" 'extract.seconds=t=(\S+)' 'extract.checksum=c=(\S+)'
        assert_output "${example#*|}"
    done
    assert_equal "$(cells $timings status,seconds | uniq -c | xargs)" '8 failed:'
}

@test "methods must agree on the checksum, within the tolerance; other params need not" {
    local keys=('command=echo {answer}' 'param.answer=1.0,1.001' 'extract.checksum=(\S+)')
    run -0 own "${keys[@]}"
    run -0 own "${keys[@]}" methods=answer tolerance=0.01
    run -1 own "${keys[@]}" methods=answer tolerance=1e-6
    assert_output 'mismatch'
    assert_equal "$(column_of $timings status)" 'mismatch mismatch'
    run -1 shoal status results/command
    run -1 shoal run workload=command --no-report 'command=echo {round}' rounds=2 'extract.checksum=(\S+)' -o drifting
    assert_equal "$(status_cells drifting status)" mismatch
    assert_line 'checksum ... launches ... 1 ... 2' "$(status_cells drifting cause)"
}

@test "gcc against clang is one chart" {
    draw_charts
    needs gcc clang
    echo 'int puts(const char *); int main(void) { puts("sum 42"); }' >solver.c
    gcc solver.c -o solver-gcc && clang solver.c -o solver-clang
    cat >compilers.ini <<'INI'
workload = command
command  = ./solver-{cc} {size}
param.cc = gcc, clang
methods  = cc
size     = 1..4 x2
extract.checksum = sum (\d+)
INI
    run -0 shoal run compilers.ini rounds=1
    local chart
    chart=$(cat results/compilers/charts/*time-size.svg)
    assert_contains "$chart" gcc
    assert_contains "$chart" clang
}

@test "env keys are swept, and values arrive as single words that no shell has seen" {
    mkdir 'my folder'
    cat >'my folder/s.ini' <<'INI'
workload = command
command  = sh -c 'printf "<%s|%s|%s|%s>" "$0" "$Mode" "${PWD##*/}" "$(ls "$1")"; touch "$1/file"' {text} {launch_dir}
param.text = "a b; $(touch pwned) *"
env.Mode = x, y
extract.checksum = <(.*)>
INI
    run -0 shoal run 'my folder/s.ini' rounds=2 --no-report
    assert_equal "$(cells results/s/timings.csv checksum env.Mode=y | uniq)" 'a b; $(touch pwned) *|y|my folder|'
    assert_equal "$(find . -name file | wc -l) $(find . -name pwned | wc -l)" '4 0'
}

@test "serial and threaded programs are bound, and told their threads" {
    local report='command=sh -c "echo $OMP_NUM_THREADS/$(env -u OMP_NUM_THREADS nproc)"'
    run -0 own "$report" 'extract.checksum=(\S+)'
    assert_equal "$(cells $timings checksum)" 1/1
    assert_contains "$(cells $timings placement)" "$(hostname)"
    run -0 own "$report" 'extract.checksum=(\S+)' parallel=openmp cores=3 oversubscribe=yes -o threads
    assert_contains "$(cells threads/timings.csv checksum)" 3/
}

@test "copies of a one-rank run do not pass as ranks" {
    local keys=(parallel=mpi ranks=2 oversubscribe=yes)
    run -1 own 'command=echo 1 ranks' 'extract.ranks=(\d+) ranks' "${keys[@]}"
    assert_line ' 1 of ... 2 ranks'

    # A stand-in for another MPI's launcher.
    printf '#!/bin/sh\n[ "$1" = -n ] || exit 0\nshift 2\n"$@"\n"$@"\nexit 0\n' >foreign && chmod +x foreign
    run -1 shoal run workload=ocean variant=mpi ranks=2 oversubscribe=yes slurm.launcher=./foreign --no-report
    assert_line 'separate runs ... one rank'
}

@test "modules are loaded, and one that is not there fails its points" {
    [[ -r /etc/profile.d/modules.sh || -r /etc/profile.d/lmod.sh ]] || skip_or_fail 'no environment modules'
    mkdir -p modules/tool
    printf '#%%Module\nsetenv TOOL two\n' >modules/tool/2
    export MODULEPATH=$PWD/modules
    run -0 own 'command=printenv TOOL' modules=tool/2 'extract.checksum=(\S+)'
    assert_equal "$(cells $timings checksum)" two
    run -1 own command=true 'modules=$(touch pwned)'
    assert_line 'cannot load ... modules'
    [[ ! -e pwned ]]
}

@test "a flood of output is searched to its end, and its log is capped" {
    run -1 own 'command=sh -c "yes | head -c 60000000; echo t={size}; exit $(({size} - 1))"' size=1,2 \
        'extract.seconds=t=(\d+)'
    assert_equal "$(cells $timings seconds size=1)" 1
    (($(cat results/command/logs/* | wc -c) < 100000))
}

@test "one command in two folders is two points, and one point cannot be timed in two ways" {
    mkdir a b
    echo 'echo t=1' >a/s && echo 'echo t=2' >b/s
    run -0 own 'command=sh s' workdir=a,b 'extract.seconds=t=(\S+)'
    assert_equal "$(cells $timings seconds | xargs)" '1 2'
    printf 'workload = command\ncommand = true\n[x]\nextract.seconds = x(.)\n[y]\n' >two.ini
    run -2 shoal plan two.ini
    assert_line 'two.ini:5: [y] ... [x] ... extract.seconds'
}

@test "a checksum that is asked for later is read from the stored output, and compared" {
    local keys=('command=echo norm {cc}' 'param.cc=1,2' methods=cc)
    run -0 own "${keys[@]}"
    run -1 own "${keys[@]}" 'extract.checksum=norm (\S+)'
    assert_equal "$(status_cells results/command status | xargs)" 'mismatch mismatch'
    run -0 own "${keys[@]}" 'extract.checksum=(norm)'
    assert_equal "$(cells results/command/timings.csv checksum | xargs)" 'norm norm'
}

@test "a rebuild is seen behind a wrapper and behind an interpreter's flags" {
    local command
    for command in 'env A=1 nice -n 1 ./w' 'sh -e w'; do
        printf '#!/bin/sh\n' >w && chmod +x w
        run -0 own "command=$command" --fresh
        echo : >>w
        run -2 own "command=$command"
        assert_output 'w has changed'
    done
}

@test "OpenMP's own binding variables reach the program, or the point is refused" {
    local keys=('command=printenv OMP_PROC_BIND' parallel=openmp 'extract.checksum=(\S+)')
    run -0 own "${keys[@]}" env.OMP_PROC_BIND=spread,false
    assert_equal "$(cells $timings checksum bind=none | xargs)" 'spread false'
    run -2 own "${keys[@]}" env.OMP_PROC_BIND=spread bind=compact
    assert_line 'bind=compact ... env.OMP_PROC_BIND'
    run -2 own "${keys[@]}" env.OMP_NUM_THREADS=1,2
}

@test "plan tells of a missing program and of counts that do nothing" {
    run -0 shoal plan workload=command command=./missing threads=1,2
    assert_output 'no program ./missing'
    assert_line 'threads ... no effect'
    run -0 shoal plan workload=command command=true parallel=openmp threads=1,2
    refute_output 'no program'
    refute_output 'no effect'
}
