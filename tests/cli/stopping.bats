#!/usr/bin/env bats
# A program's steps as repetitions, and launches that are cut. A program that must be cut prints a
# few steps and then waits for ever, so a launch that is not cut runs into its timeout.

# shellcheck disable=SC2016 # the programs expand their own variables
load ../support/common

sweep() {
    shoal run workload=command 'extract.seconds=took (\S+)' reduce.seconds=each rounds=1 timeout=30 \
        oversubscribe=yes -o out "$@"
}

# program: saves the script on standard input as ./steps, which counts its launches.
program() {
    printf '#!/bin/bash\necho >>"%s/launches"\n%s\n' "$PWD" "$(cat)" >steps
    chmod +x steps
}

timings() {
    cells out/timings.csv "$@" | xargs
}

summary() {
    cells out/summary.csv "$@" | xargs
}

@test "each step after the warm-up is a repetition, with the work of one step" {
    program <<<'for t in 9s 8s 100ms 0.3 0.2 2.2; do echo "took $t"; echo "cells $((++n == 6 ? 9 : 50))"; done'
    run -0 sweep command=./steps warmup=2 'extract.work=cells (\d+)' 'derive.rate=work / seconds'
    assert_equal "$(timings seconds)" '0.1 0.3 0.2 2.2'
    assert_equal "$(timings work)" '50 50 50 50'
    assert_equal "$(summary median) $(summary rate) $(summary timed_steps) $(summary slow_share)" \
        '0.25 200 4 0.6429'
    assert_contains "$(<out/report.md)" 'that it hides is 64%'
    run -0 sweep command=./steps 'extract.work=cells (\d+)'
    assert_equal "$(timings seconds)" '8 0.1 0.3 0.2 2.2'
    assert_equal "$(wc -l <launches)" 1
}

@test "of many steps, a launch stores a thousand with the same median and extremes" {
    run -0 sweep "command=seq -f 'took %.0f' 0 {steps}" steps=100000,100001 --no-report
    run -0 shoal report out
    assert_equal "$(summary median)" '50000.5 50001'
    assert_equal "$(summary timed_steps)" '100000 100001'
    assert_equal "$(cells out/timings.csv seconds steps=100000 | sed -n '1p;$p;$=' | xargs)" '1 100000 1000'
}

@test "steps that give no time fail their launch" {
    run -1 sweep 'command=echo took 1'
    assert_output 'found 1 step, and warmup = 1 leaves none'
    run -1 sweep "command=printf 'took %s\n' 1 0.0 0.0 0.1"
    assert_output 'print more digits'
}

@test "each and stop_after are refused where they mean nothing" {
    local plan=(shoal plan workload=command command=true) step='extract.seconds=(\d)'
    refuses 'reduce.rate ... only seconds' "${plan[@]}" 'extract.rate=(\d)' reduce.rate=each
    refuses 'reduce.seconds ... coordinates' "${plan[@]}" "$step (?<step>\d)" reduce.seconds=each
    refuses 'stop_after ... reduce.seconds = each' "${plan[@]}" "$step" stop_after=5
    refuses 'stop_after ... extract.seconds' "${plan[@]}" reduce.seconds=each stop_after=steady
    plan+=("$step" reduce.seconds=each)
    refuses 'reduce.work ... one step' "${plan[@]}" 'extract.work=(\d)' reduce.work=sum
    refuses 'stop_after ... counters' "${plan[@]}" stop_after=5 counters=MEM
}

@test "a launch is cut after its steps, and nothing later counts" {
    program <<'SH'
trap 'echo "took 50"; echo "total 7"; touch asked; exit 3' TERM
printf 'took %s\n' 9 1 2 3 40 >&"$1"
sleep 600 & wait
SH
    run -0 sweep 'command=./steps {stream}' param.stream=1,2 stop_after=3 'extract.total=total (\d+)' \
        'derive.twice=2 * total'
    assert_equal "$(timings seconds)" '1 2 3 1 2 3'
    assert_equal "$(timings status)" 'ok ok ok ok ok ok'
    assert_output 'extract.total found nothing before the launch was cut'
    assert_contains "$(<out/report.md)" '2 launches were cut after 3 timed steps'
    assert_contains "$(summary caveats)" cut
    [[ -e asked && $(head -n 1 out/timings.csv) != *cpu_seconds* ]]
}

@test "a line that is half written is no step" {
    program <<<'printf "took 1\ntook 2\ntook 3" >>"$1"; sleep 0.5; printf "0\n" >>"$1"; sleep 600'
    echo 'took 99' >log
    for from in /dev/stdout log; do
        run -0 sweep "command=./steps $from" from=$from warmup=0 stop_after=3
        assert_equal "$(timings seconds)" '1 2 30'
        rm -r out
    done
}

@test "a program that ignores the signal is killed, with all that it started" {
    program <<<'trap "" TERM; sleep 600 & echo $! >>started; printf "took %s\n" 1 2 3; wait'
    run -0 sweep command=./steps stop_after=2 parallel=serial,mpi ranks=1
    assert_equal "$(summary median)" '2.5 2.5'
    while read -r id; do run ! kill -0 "$id"; done <started
}

@test "output that would wait in a buffer is seen" {
    needs g++ gfortran perl
    cat >steps.c <<'C'
#include <stdio.h>
#include <unistd.h>
int main(int count, char **words) {
    if (count > 1)
        setvbuf(stdout, NULL, _IOFBF, 1 << 16);
    for (int i = 0; i < 3; i++)
        printf("took %d\n", i);
    pause();
}
C
    cat >steps.cpp <<'C'
#include <iostream>
#include <unistd.h>
int main() {
    std::ios::sync_with_stdio(false);
    for (int i = 0; i < 3; i++)
        std::cout << "took " << i << '\n';
    pause();
}
C
    printf '%s\n' 'do i = 0, 2' "print '(a,i1)', 'took ', i" 'end do' 'call sleep(600)' end >steps.f90
    cc steps.c -o c && g++ steps.cpp -o cpp && gfortran steps.f90 -o fortran
    printf '%s\n' 'print "took $_\n" for 0..2; sleep' >steps.pl
    run -0 sweep "command=sh -c '{line}'" stop_after=2 parallel=serial,mpi ranks=1 \
        'param.line=./c, ./c own, ./c | cat, ./cpp, ./fortran, perl steps.pl'
    assert_equal "$(cells out/summary.csv median | uniq -c | xargs)" '12 1.5'
    run -0 sweep "command=sh -c './{name} >log'" param.name=c,fortran from=log stop_after=2 -o files
    assert_equal "$(cells files/summary.csv median | xargs)" '1.5 1.5'
}

@test "a program that ends first is an ordinary launch, or an ordinary failure" {
    program <<<'printf "took %s\n" 1 2 3; echo "sum 42"; exit "$1"'
    run -1 sweep 'command=./steps {code}' param.code=0,5 stop_after=9 'extract.checksum=sum (\d+)'
    assert_output 'exit code 5'
    assert_equal "$(timings checksum status=ok)" '42 42'
    [[ $(<out/report.md) != *'cut after'* ]]
}

@test "steady cuts a level, and lets a trend run to its end" {
    program <<<'awk "BEGIN { for (i = 0; i < 500; i++) print \"took\", (i % 10 ? 1 : 3) + i * $1 }"; sleep "$2"'
    run -0 sweep 'command=./steps {slope} {pause}' param.slope=0,0.001 param.pause=600,1 \
        zip=param.slope,param.pause stop_after=steady
    assert_equal "$(summary timed_steps)" '60 499'
    assert_contains "$(<out/report.md)" '1 launch was cut after 60 timed steps'
    assert_contains "$(<out/report.md)" 'never steady'
}

@test "a cut launch claims no checksum, but for one from its start" {
    program <<<'for i in $(seq 200); do echo "sum $((i * $2))"; echo "took $((i < $1 ? 2 : 1))"; done; sleep 600'
    set -- 'command=./steps {slow} {factor}' param.slow=0,10 param.factor=1,2 methods=slow,factor \
        stop_after=steady 'extract.checksum=sum (\d+)' 'extract.ranks=ranks (\d+)'
    run -0 sweep "$@"
    assert_equal "$(timings checksum)" ''
    run -1 sweep "$@" reduce.checksum=first
    assert_output mismatch
    assert_equal "$(wc -l <launches)" 4
}

@test "require says that a cut launch never got to what it names" {
    program <<<'printf "took %s\n" 1 2 3; sleep 600; echo "check PASSED"'
    run -1 sweep command=./steps stop_after=2 'extract.check=check (\w+)' 'require=check = PASSED'
    assert_output 'extract.check found nothing before the launch was cut'
    assert_output 'require'
}

@test "a cut launch counts only while it has the steps that are asked for" {
    program <<<'printf "took %s\n" 9 1 2 3 4; sleep 2; echo "took 5"'
    local launches=(1 1 2 3 3) medians=(2 1.5 2.5 3 2) stops=(3 2 4 '' 3)
    for turn in "${!stops[@]}"; do
        run -0 sweep command=./steps stop_after="${stops[turn]}"
        assert_equal "$(wc -l <launches) $(summary median)" "${launches[turn]} ${medians[turn]}"
    done
}

@test "what a program read before it was cut is watched" {
    program <<<'read -r time <settings; printf "took %s\n" "$time" "$time"; read -r <>pipe'
    mkfifo pipe
    echo 1 >settings
    run -0 sweep command=./steps stop_after=1
    echo 2 >settings
    run -2 sweep command=./steps stop_after=1
    assert_output 'input settings has changed'
}

@test "experiments that share a point must agree on its steps" {
    printf '%s\n' '[defaults]' 'workload = command' 'command = true' 'extract.seconds = (\d)' \
        'reduce.seconds = each' '[a]' '[b]' >shared.ini
    for key in stop_after warmup; do
        refuses "shares a point ... $key" shoal plan <(cat shared.ini && echo "$key = 5")
    done
}

@test "the plan says that profiles are not cut" {
    run -0 shoal plan workload=command command=true 'extract.seconds=(\d)' reduce.seconds=each \
        stop_after=5 profile=yes rounds=2 --csv
    assert_equal "$(grep -v 'run to their end' <<<"$output" | cells - launches)" 3
    assert_output 'run to their end'
}
