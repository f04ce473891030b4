#!/usr/bin/env bats
# Measure once, read for ever: edited rules read the stored output, and launch nothing.
# shellcheck disable=SC2016 # dollars in single quotes are for the programs under test

load ../support/common

timings=out/timings.csv

setup() {
    enter_scratch
    cat >solver <<'SH'
#!/bin/sh
echo >>launched
echo "setup $1$2 ms, solve $1 s, norm 7"
printf 'step %s\n' 1 2 "$2"
echo "memory $1 MiB" >&2
echo "energy $2 J" >log.txt
SH
    chmod +x solver
}

sweep() {
    shoal "${verb:-run}" workload=command 'command=./solver {size} {round}' "size=${size:-1,2}" rounds=2 --no-report -o out "$@"
}

# assert_read COLUMN VALUES
assert_read() {
    assert_equal "$(cells $timings "$1" status=ok | xargs)" "$2"
    assert_equal "$(wc -l <launched)" 4
}

@test "the time can be edited, given a unit, and taken back to the wall time" {
    run -0 sweep
    local wall
    wall=$(cells $timings seconds | xargs)
    run -0 sweep 'extract.seconds=solve (\S+)'
    assert_output 'Read the stored output of 4 launches again'
    assert_read seconds '1 1 2 2'
    run -0 sweep 'extract.seconds=setup (\d+)'
    assert_read seconds '0.011 0.012 0.021 0.022'
    run -0 sweep 'extract.seconds=step (\d+)' reduce.seconds=sum unit.seconds=min
    assert_read seconds '240 300 240 300'
    run -0 sweep
    assert_read seconds "$wall"
}

@test "metrics can be added and removed, from either stream and from a file" {
    run -0 sweep from=log.txt
    run -0 sweep from=log.txt 'extract.energy=energy (\d+)' 'extract.memory=memory (\d+)' from.memory=/dev/stderr
    assert_read energy,memory '1:1 2:1 1:2 2:2'
    run -0 sweep 'extract.memory=memory (\d+)' unit.memory=KiB
    assert_read memory '1024 1024 2048 2048'
    run -1 grep -w energy <(head -n 1 $timings)
    assert_contains "$(zcat out/evidence/*)" 'energy 2 J'
    assert_equal "$(find out/evidence -type f | wc -l)" 1
}

@test "launches that failed for a regex come to count, and a second typo costs no launch" {
    run -1 sweep 'extract.seconds=slove (\S+)'
    run -1 sweep 'extract.seconds=slove (\S+)'
    run -1 sweep 'extract.seconds=solv (\S+)'
    assert_line 'extract.seconds did not match ... solv '
    assert_output 'output is kept'
    verb=plan run -0 sweep 'extract.seconds=solve (\S+)'
    assert_output '0 to run, 2 done'
    run -0 sweep 'extract.seconds=solve (\S+)'
    assert_read round,seconds '1:1 2:1 1:2 2:2'
    run -1 sweep 'extract.seconds=solv (\S+)'
    run -0 sweep 'extract.seconds=solve (\S+)'
    assert_read seconds '1 1 2 2'
}

@test "if the program is mended too, its point is launched anew" {
    size=1 run -1 sweep 'extract.seconds=slove (\S+)'
    echo 'echo took 5 s' >>solver
    size=1 run -0 sweep 'extract.seconds=took (\S+)'
    assert_equal "$(cells $timings seconds status=ok | xargs)" '5 5'
}

@test "a side metric that does not match costs nothing, unless require or the objective needs it" {
    local keys=('extract.seconds=solve (\S+)' 'extract.norm=nrom (\S+)' 'derive.twice=2 * norm' 'extract.memory=memory (\d+)')
    run -0 sweep "${keys[@]}"
    assert_line 'extract.norm did not match ... counts without it'
    assert_read seconds,memory '1:1 1:1 2:2 2:2'
    run -0 sweep "${keys[@]}"
    assert_line 'In 4 of the stored launches, extract.norm did not match'
    run -0 sweep "${keys[@]/nrom/norm}" objective=twice
    assert_read twice '14 14 14 14'
    run -1 sweep "${keys[@]}" objective=twice --fresh
    run -1 sweep "${keys[@]}" 'require=twice > 0' --fresh
}

@test "points that a sweep leaves out follow its rule for the time" {
    run -0 sweep 'extract.seconds=setup (\d+)'
    size=2 run -0 sweep 'extract.seconds=solve (\S+)'
    assert_read seconds '1 1 2 2'
}

@test "a reading does not depend on readings.csv, and dropped points take their evidence along" {
    run -0 sweep
    run -0 sweep 'extract.seconds=solve (\S+)'
    echo damaged >out/readings.csv
    run -0 shoal drop out 'size = 2'
    assert_read seconds '1 1'
    run -0 shoal report out/dropped/1
    assert_equal "$(cells out/dropped/1/summary.csv median)" 2
}

@test "if the evidence is lost, no sample is" {
    run -0 sweep 'extract.seconds=solve (\S+)'
    mv out/evidence .
    run -2 sweep 'extract.seconds=setup (\d+)'
    assert_line 'rule for the time has changed ... the output was not kept'
    run -0 sweep 'extract.seconds=solve (\S+)'
    assert_read seconds '1 1 2 2'
    mv evidence out
    run -0 sweep 'extract.seconds=setup (\d+)'
}

# Shoal wrote this folder in format 2. The rows for the CPU and for `echo` are left out of its pins.
@test "launches from before output was kept say so, and get their values back when an edit is undone" {
    cp -r "$ROOT/tests/data/results-output/." .
    chmod -R u+w .
    local keys=(workload=command 'command=echo setup 40 solve 7' rounds=2 --no-report -o old)
    run -2 shoal run "${keys[@]}" 'extract.seconds=setup (\d+)'
    assert_line 'extract.seconds ... has changed ... output was not kept'
    run -0 shoal run "${keys[@]}" 'extract.seconds=solve (\d+)' 'extract.n=solve (\d+)'
    assert_line 'In 2 of the stored launches, extract.n cannot be read, since the output was not kept'
    assert_equal "$(cells old/timings.csv seconds,n | xargs)" '7: 7: 7:7'
    run -0 shoal run "${keys[@]}" 'extract.seconds=solve (\d+)' 'extract.n=setup (\d+)'
    assert_equal "$(cells old/timings.csv seconds,n | xargs)" '7:40 7:40 7:40'
}

@test "older values that were stored without their unit get no converted ones beside them" {
    cp -r "$ROOT/tests/data/results-output/." .
    chmod -R u+w .
    mkdir bin && printf '#!/bin/sh\necho setup 40 solve 7 ms\n' >bin/echo && chmod +x bin/echo
    PATH=$PWD/bin:$PATH run -2 shoal run workload=command 'command=echo setup 40 solve 7' rounds=3 --no-report -o old \
        'extract.seconds=solve (\d+)' 'extract.n=setup (\d+)'
    assert_line 'extract.seconds is printed with a unit that an older Shoal overlooked'
}

@test "a launch that ran out of time counts once stop_after asks for no more steps than it has" {
    printf '%s\n' 'echo >>launched; printf "step %s\n" 9 1 2 3 4; printf "step 5"; sleep 30' >steps.sh
    local keys=(workload=command 'command=sh steps.sh' 'extract.seconds=step (\d+)' reduce.seconds=each
        timeout=0.5 rounds=1 --no-report -o out)
    run -1 shoal run "${keys[@]}"
    run -0 shoal plan "${keys[@]}" stop_after=5
    assert_output '1 to run'
    run -0 shoal run "${keys[@]}" stop_after=3
    assert_equal "$(cells $timings seconds,cut_by | xargs -d '\n') $(wc -l <launched)" '1:a time limit 2:a time limit 3:a time limit 1'
}

@test "no value comes from the part of a long output that was not kept" {
    local keys=(workload=command rounds=1 --no-report -o out
        'command=sh -c "echo a=1; head -c 35M /dev/zero; echo b=2 a=3; head -c 35M /dev/zero; echo c=4"')
    run -0 shoal run "${keys[@]}" 'extract.seconds=b=(\d)'
    run -2 shoal run "${keys[@]}" 'extract.seconds=a=(\d)'
    assert_line 'rule for the time has changed ... too long to keep'
    run -0 shoal run "${keys[@]}" 'extract.seconds=b=(\d)' 'extract.c=c=(\d)'
    assert_equal "$(cells $timings seconds,c | xargs)" 2:4
}

@test "an edited regex that takes too long is refused at once, and changes nothing" {
    local keys=(workload=command 'command=sh -c "printf %0400000d\\ x 0"' rounds=20 --no-report -o out)
    run -0 shoal run "${keys[@]}"
    cp out/catalogue.csv before
    run -2 shoal run "${keys[@]}" 'extract.n=(\d)(?=\d*x)'
    assert_line 'cannot read the stored output ... extract.n ... gave up'
    cmp before out/catalogue.csv
}

@test "the folder keeps the scripts, templates and small inputs that ran" {
    echo 'n = {size}' >deck.in
    echo 'A=1' | tee settings.sh >.secret
    truncate -s 2M mesh
    printf '. "%s/settings.sh"; . "%s/.secret"\n' "$PWD" "$PWD" >run.sh
    run -0 shoal run workload=command 'command=sh {sweep_dir}/run.sh' size=1,2 template.input=deck.in files=mesh rounds=2 --no-report -o out
    assert_equal "$(basename -a out/kept-inputs/* | cut -c 10- | sort | xargs)" 'deck.in run.sh settings.sh'
    cmp deck.in "out/kept-inputs/$(md5sum deck.in | cut -c -8)-deck.in"
}
