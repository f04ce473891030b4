#!/usr/bin/env bats
# From source to a launch: builds, templates, files, standard input and result files.
# shellcheck disable=SC2016 # dollars in single quotes are for the programs under test

load ../support/common
load ../support/sweep

timings=results/command/timings.csv

write_study() {
    echo 'int printf(const char *, ...); int main(void) { printf("t=%d;", A + B); }' >solver.c
    cat >study.ini <<'INI'
workload    = command
build       = cc {flags} solver.c -o {build_dir}/solver
param.flags = -DA=1 -DB=1, -DA=2 -DB=1
words       = flags
methods     = flags
size        = 1, 2
rounds      = 1
command     = {build_dir}/solver {size}
extract.seconds = t=(\d+)
INI
}

@test "points share a build, and plan shows the builds and a command" {
    write_study
    run -0 shoal plan study.ini
    assert_equal "$(grep -c '^build  .*cc -DA=. -DB=1 solver.c' <<<"$output")" 2
    assert_output "{build_dir}/solver' 1"
    [[ ! -e results ]]
    run -0 shoal run study.ini --no-report
    assert_equal "$(grep -c '^building' <<<"$output")" 2
    assert_equal "$(cells results/study/timings.csv seconds | xargs)" '2 2 3 3'
    run -0 shoal run study.ini --no-report rounds=2 --no-build
    refute_output building
}

@test "a changed source stops the run, and a label gets a build of its own" {
    write_study
    run -0 shoal run study.ini --no-report
    sed -i 's/A + B/A * 7/' solver.c
    run -2 shoal run study.ini --no-report rounds=2
    assert_line '/solver ... changed'
    run -0 shoal run study.ini --no-report label=new
    assert_equal "$(cells results/study/timings.csv seconds label=new | xargs)" '7 7 14 14'
}

@test "a failed build fails its own points, with its log" {
    write_study
    run -1 shoal run study.ini --no-report 'param.flags=-DA=1 -DB=1, -DA=1'
    assert_equal "$(cells results/study/timings.csv size status=failed | xargs)" '1 2'
    assert_equal "$(states results/study)" '1:done 1:failed 2:done 2:failed'
    assert_line 'build failed ... solver.c:1:69: error'
    assert_contains "$(cat results/study/logs/*)" undeclared
}

@test "an interrupted build is never taken for a finished one" {
    printf '#!/bin/sh\n[ ! -e "$1/half" ] || exit 9\ntouch "$1/half" began\nwhile [ -e hold ]; do sleep 0.1; done\n' >compile
    chmod +x compile && touch hold
    local keys=(workload=command rounds=1 --no-report 'build=./compile {build_dir}' 'command=ls {build_dir}/half')
    shoal run "${keys[@]}" 3>&- &
    wait_until 20 test -e began
    kill $!
    assert_ends_with 3 $!
    run -1 shoal run "${keys[@]}" --no-build
    assert_line 'build ... never finished' "$(status_cells results/command cause)"
    rm hold
    run -0 shoal run "${keys[@]}"
}

@test "builds that would overwrite each other are refused" {
    run -2 own 'build=make CC={cc}' param.cc=gcc,clang command=./solver
    assert_line 'build ... overwrite ... {build_dir}'
    run -2 own 'command={build_dir}/solver'
    assert_line '{build_dir} needs ... build'
    run -2 own 'build=make {round}' command=true
    assert_line '{round} ... not known'
}

@test "templates, files and standard input reach the launch as text, and leave no folder" {
    mkdir -p data/deep && echo small >data/deep/a && echo 'one' >x1.dat && echo 'two' >x2.dat
    echo 'n={size} ${size} {{size}} {text}' >deck.in
    run -0 own template.Sub/INPUT=deck.in 'files=data, x{size}.*' stdin=Sub/INPUT size=1,2 \
        'param.text="$(touch pwned) {size} &"' 'extract.checksum=(?s)(.+)' \
        'command=sh -c "cat - data/deep/a *.dat | tr \"\n\" /; echo spoilt >data/deep/a"'
    assert_equal "$(cells $timings checksum size=2)" 'n=2 ${size} {size} $(touch pwned) {size} &/small/two/'
    assert_equal "$(cat data/deep/a)" small
    assert_equal "$(find . -name pwned -o -path '*/output/*')" ''
}

@test "folders stay on request or after a failure, and no later launch replaces one" {
    truncate -s 2M large
    run -0 own files=large 'command=test -s large' keep=yes
    assert_equal "$(readlink results/command/output/*/round-1/large)" "$PWD/large"
    run -1 own files=large command=false -o failed
    assert_line "folder ... $PWD/failed/output/" "$(cat failed/logs/*)"
    run -1 own files=large command=false -o failed
    assert_equal "$(basename -a failed/output/*/* | xargs)" 'round-1 round-1.2'

    local keys=('command=sh -c "cat answer | tee {launch_dir}/out"' 'extract.res=(\d)' -o strict)
    echo 5 >answer
    run -0 own "${keys[@]}"
    run -1 own "${keys[@]}" 'require=res < 1'
    assert_equal "$(cat strict/output/*/round-1/out)" 5
    assert_equal "$(basename -a strict/output/*/* | xargs)" 'round-1 round-1.2'
}

@test "a program that writes to its inputs finds them pristine each time, and the originals stay" {
    mkdir -p study/case
    local i
    for i in {1..9}; do truncate -s 1M "study/case/mesh$i"; done
    echo 7 >study/case/zz.cfg
    ln -s ../large study/case/link
    truncate -s 2M study/large study/moved
    cp -a study before
    cat >solver <<'SH'
echo "bytes $(cat large moved case/link case/zz.cfg | wc -c)"
mv moved elsewhere
for file in large elsewhere case/link case/zz.cfg; do echo "$1" >>$file; done
SH
    run -0 own 'files=study/*' "command=sh $PWD/solver {round}" 'extract.bytes=bytes (\d+)' rounds=3 keep=yes
    assert_equal "$(cells $timings bytes | uniq)" $((6 * 2 ** 20 + 2))
    diff -r before study
    assert_equal "$(tail -qc 2 results/command/output/*/round-?/{large,elsewhere} | xargs)" '1 2 3 1 2 3'
    [[ ! -e results/command/.shoal-copies ]]
}

@test "a large input is copied once for all launches that only read it" {
    truncate -s 2M large
    local keys=(files=large 'command=stat -L -c "%i %w" large' 'size=1,2' methods=size rounds=3)
    run -0 own "${keys[@]}" 'extract.checksum=(.+)'
    assert_equal "$(cells $timings checksum | uniq -c | awk '{ print $1 }')" 6
    mkdir -p results/command/.shoal-copies/of-a-killed-run
    run -0 own "${keys[@]}" 'extract.checksum=(.+)'
    [[ ! -e results/command/.shoal-copies ]]
}

@test "a large program finds the libraries beside it" {
    echo 'int answer(void) { return 0; }' | cc -x c -shared -fPIC - -o libanswer.so
    echo 'char pad[2000000] = {1}; int answer(void); int main(void) { return answer(); }' |
        cc -x c - -L. -lanswer -Wl,-rpath,'$ORIGIN' -o solver
    run -0 own files=solver,libanswer.so command=./solver rounds=2
}

@test "links that lead in circles are staged and watched, and results are not" {
    local i j
    for i in {1..12}; do
        mkdir -p "data/case$i"
        ln -s .. "data/case$i/common"
        for j in {1..12}; do ln -s "../case$j" "data/case$i/to$j"; done
    done
    echo 1 >data/mesh
    local keys=('files=*' 'command=sh -c "echo 2 >data/case3/to7/to2/common/mesh; grep 2 data/mesh"')
    run -0 own "${keys[@]}"
    assert_equal "$(<data/mesh)" 1
    echo 3 >data/mesh
    run -2 own "${keys[@]}"
    assert_line 'input data/ ... mesh has changed'
}

@test "a bad template or input names its place" {
    printf 'a\nb {szie}\n' >deck.in
    run -2 own command=true size=1 template.in=deck.in
    assert_line 'deck.in:2: {szie} ... key'
    run -2 own command=true template.in=absent.in
    assert_output absent.in
    run -2 own command=true template.../out=deck.in
    assert_line "\"../out\" ... launch's folder"
    run -1 own command=true files=absent.dat
    assert_output 'no absent.dat'
    run -1 own command=true stdin=absent.dat
    assert_output absent.dat
}

@test "a changed template, input or watched file stops the run with its name" {
    local key
    for key in template.in=input files=input stdin=input 'watch=inp*'; do
        echo a >input
        run -0 own command=true "$key" --fresh
        touch input
        run -0 own command=true "$key"
        echo b >input
        run -2 own command=true "$key"
        assert_line 'input input ... changed'
    done
}

@test "prepare runs before each launch, and its failure fails the point" {
    run -0 shoal run workload=command rounds=2 --no-report 'prepare=sh -c "echo {round} >{launch_dir}/n"' \
        'workdir={launch_dir}' 'env.Where={launch_dir}/n' 'command=sh -c "cat n $Where"' \
        'extract.seconds=(\d)' reduce.seconds=sum
    assert_equal "$(cells $timings seconds | xargs)" '2 4'
    run -1 own 'prepare=sh -c "echo no mesh >&2; exit 4"' command=true
    assert_line 'prepare ... code 4 ... no mesh'
}

@test "&& parts the steps of a build and of prepare, but not within a value" {
    run -0 own 'build=echo {text} touch no && touch {build_dir}/a' 'param.text=&&' 'prepare=touch b && touch c' \
        'command=ls {build_dir}/a b c'
    refute_output 'no shell'
    [[ ! -e no ]]
    run -1 own 'build=false && touch no' command=true
    [[ ! -e no ]]
}

@test "from reads only what the launch wrote" {
    echo 't=9 old=1' >log.txt
    local keys=(from=log.txt 'extract.seconds=t=(\d)' reduce.seconds=sum)
    run -1 own command=true "${keys[@]}"
    assert_line 'from = log.txt ... not write to'
    run -0 shoal run workload=command rounds=3 --no-report 'command=sh -c "echo t={round} >>log.txt"' "${keys[@]}" -o added
    assert_equal "$(cells added/timings.csv seconds | xargs)" '1 2 3'
    run -0 shoal run workload=command rounds=3 --no-report 'command=sh -c "echo t=4 >log.txt"' "${keys[@]}" -o same
    assert_equal "$(cells same/timings.csv seconds | xargs)" '4 4 4'
    run -0 shoal run workload=command rounds=2 --no-report 'command=sh -c "echo t=5; echo r={round} >out-$$.txt"' \
        'extract.seconds=t=(\d)' 'extract.r=r=(\d)' 'from.r=out-*.txt' -o pattern
    assert_equal "$(cells pattern/timings.csv r | xargs)" '1 2'
}

@test "a tilde is the home folder, and shell operators and unused keys get a warning" {
    mkdir home && printf '#!/bin/sh\necho "$1"\n' >home/solver && chmod +x home/solver
    HOME=$PWD/home run -0 own 'command=~/solver ~/data' 'extract.checksum=(.+)'
    assert_equal "$(cells $timings checksum)" "$PWD/home/data"
    run -0 shoal plan workload=command 'command=echo a | sort' param.block=16,32
    assert_line 'no shell ... command ... "|"'
    assert_output 'nothing uses param.block'
    run -0 shoal plan workload=command 'command=sh -c "echo {block} | sort"' param.block=16,32
    refute_output 'no shell'
    refute_output 'nothing uses'
}

@test "a long value in many points is refused at once" {
    { printf 'workload = command\nsize = 1..20000\ncommand = echo '; head -c 900000 /dev/zero | tr '\0' x; } >long.ini
    run -2 shoal plan long.ini
    assert_line 'long.ini:3: ... command ... 20000 points ... 256 MiB'
}
