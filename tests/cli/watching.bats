#!/usr/bin/env bats
# The files that a launch reads are watched, those that it writes are not, and watching harms no launch.
# shellcheck disable=SC2016 # dollars in single quotes are for the programs under test

load ../support/common
load ../support/sweep
load ../support/measure

timings=results/command/timings.csv

# edited FILE COMMAND [KEY=VALUE...]: FILE has a 1 that ends up as the time, and is to be watched.
edited() {
    rm -rf results
    run -0 measure "$2" 2 "${@:3}"
    touch "$1"
    run -0 measure "$2" 3 "${@:3}"
    sed -i 's/1/ 9/' "$1"
    run measure "$2" 4 "${@:3}"
    assert_refused "input ... ${1##*/} has changed"
    sed -i 's/ 9/1/' "$1"
}

@test "sourced scripts, awk programs, data and the sources of a compiler are watched" {
    mkdir -p sub ../tools
    echo 'T=1' >sub/settings
    script launch.sh '. ./sub/settings; echo took $T s'
    edited sub/settings ./launch.sh
    edited sub/settings ./launch.sh parallel=mpi ranks=2 oversubscribe=yes
    edited sub/settings 'sh -c ". ./sub/settings; exec echo took $T s"'
    echo 'BEGIN { print "took", 1, "s" }' >../tools/took.awk
    script ../tools/launch.sh 'awk -f "$(dirname "$0")/took.awk"'
    edited ../tools/took.awk "$(realpath ../tools/launch.sh)"
    echo 'took 1 s' >answer
    edited answer 'sed "s/  / /" answer'
    echo '#define T 1' >t.h
    printf '#include <stdio.h>\n#include "t.h"\nint main(void) { printf("took %%d s", T); }\n' >t.c
    edited t.h ./t 'prepare=cc t.c -o t'
}

@test "so are a file that is opened for writing but only read, as by Fortran, and files in workdir" {
    echo 'took 1 s' >deck
    edited deck 'sh -c "sed s/\ \ /\ / <>deck"'
    mkdir ../case && mv deck ../case
    edited ../case/deck 'sed "s/  / /" deck' "workdir=$(realpath ../case)"
}

@test "an optional script may neither come nor go" {
    script launch.sh 'T=1; [ ! -e local.sh ] || . ./local.sh; echo took $T s'
    run -0 measure ./launch.sh 1
    echo T=9 >local.sh
    run measure ./launch.sh 2
    assert_refused 'input local.sh has come into use'
    echo T=1 >local.sh
    run -0 measure ./launch.sh 1 --fresh
    rm local.sh
    run measure ./launch.sh 2
    assert_refused 'input local.sh has gone'
}

@test "what git looks at is not watched, and a file that a build has rewritten goes back" {
    git init -q . && echo a >README && git add README
    script launch.sh 'git status >/dev/null; cat stamp; echo took 1 s'
    local build='build=sh -c "echo $$ >stamp"'
    touch -d tomorrow README
    run -0 measure ./launch.sh 1 "$build"
    echo b >README
    run measure ./launch.sh 2 "$build"
    assert_refused 'input stamp has changed in its build'
    run -0 measure ./launch.sh 2 "$build" --no-build
}

@test "data that prepare had always found up to date may not change with its source" {
    echo 'took 1 s' >seed
    printf 'data: seed\n\tcp seed data\n' >Makefile
    make && touch -d yesterday seed data
    run -0 measure 'cat data' 1 prepare=make
    echo 'took 9 s' >seed
    run measure 'cat data' 2 prepare=make
    assert_refused 'input data has changed'
    run measure 'cat data' 2 prepare=make
    assert_refused 'input data has changed'
}

@test "a Python module is watched, also where Python reads only its compiled form" {
    needs python3
    mkdir ../tools
    echo 'T = 1' >../tools/module.py
    echo 'import module; print("took", module.T, "s")' >../tools/main.py
    python3 -m compileall -q ../tools/module.py
    script launch.sh "python3 $(realpath ../tools/main.py)"
    edited ../tools/module.py ./launch.sh
}

# The user edits $1 during the launch of round $2.
edit_during() {
    rm -rf results
    echo 'T=1' >"$1"
    script launch.sh ". ./$1; [ \$1 != $2 ] || [ -e edited ] || { touch waiting; until [ -e edited ]; do sleep 0.02; done; }; echo took \$T s"
    rm -f waiting edited
    (wait_until 20 test -e waiting && echo 'T=9' >"$1" && touch edited) 3>&- &
    run measure './launch.sh {round}' 4
}

@test "a module that is edited while it is being measured stops the run" {
    edit_during settings.sh 3
    assert_refused 'input settings.sh has changed'
    edit_during settings.sh 1
    assert_status 2
    assert_line 'settings.sh changed while a launch'
    run -0 measure './launch.sh {round}' 2
    assert_equal "$(cells $timings seconds | xargs)" '9 9'
}

@test "a run is not stopped for what its own launches write" {
    local line
    for line in '. ./state.sh; echo "N=$((N + 1))" >state.sh' \
        'sed -i "s/.*/N=$1$2/" state.sh; . ./state.sh' \
        'echo "N=$1$2" >new; mv new state.sh; . ./state.sh' \
        'ln -sf size$1.sh link.sh; . ./link.sh' \
        'cat data; [ $1 = 1 ] || echo $2 >>data' \
        'if [ $1 = 1 ]; then cat data; else echo $2 >data; fi' \
        'cat data; [ $2 != 3 ] || echo $1 >>data' \
        'cat .git/HEAD'; do
        rm -rf results .git
        mkdir .git
        echo N=0 | tee state.sh size1.sh data .git/HEAD >size2.sh
        script launch.sh "$line; echo took 1 s"
        run -0 measure './launch.sh {size} {round}' 4 size=1,2
        echo other >.git/HEAD
        run -0 measure './launch.sh {size} {round}' 6 size=1,2
    done
}

@test "what a launch wrote before it failed may change too" {
    echo 0 >data
    script launch.sh 'if [ $1 = 1 ]; then cat data; else echo $$ >data; exit 1; fi; echo took 1 s'
    run -1 measure './launch.sh {size}' 3 size=1,2
    assert_equal "$(cells $timings size status=ok | xargs)" '1 1 1'
}

write_makefile() {
    printf '#include <stdio.h>\nint main(void) { printf("took %%d s %%s", N, "STAMP"); }\n' >kernel.c
    cat >Makefile <<'MAKE'
kernel: kernel.c flags
	sed "s/STAMP/$(STAMP)/" kernel.c | cc -x c -DN=$(N) - -o kernel
flags: FORCE
	@echo $(N) | cmp -s - flags || { sleep 0.02; echo $(N) >flags; }
FORCE:
MAKE
}

@test "prepare may skip what is up to date, and its sources are watched" {
    write_makefile
    local keys=('prepare=make N={size} STAMP={round}' 'size=1,2')
    script launch.sh ./kernel
    local command
    for command in ./kernel ./launch.sh; do
        rm -rf results kernel
        run -0 measure $command 4 "${keys[@]}"
        run -0 measure $command 6 "${keys[@]}"
        assert_equal "$(cells $timings seconds | uniq -c | xargs)" '6 1 6 2'
    done
    echo '/* edited */' >>kernel.c
    run measure ./launch.sh 7 "${keys[@]}"
    assert_refused 'input kernel.c has changed'
}

@test "a program that prepare had always found up to date may not change with its source" {
    write_makefile
    make N=1
    run -0 measure ./kernel 2 'prepare=make N=1'
    sed -i 's/, N,/, 9,/' kernel.c
    run measure ./kernel 3 'prepare=make N=1'
    assert_refused 'program ./kernel has changed'
}

@test "a watched file that the program changes stops the run, unless prepare restores it" {
    local command='sh -c "echo took $(wc -l <mesh) s; echo >>mesh"'
    echo | tee pristine >mesh
    run -2 measure "$command" 4 watch=mesh prepare=true
    assert_line 'input mesh has changed'
    local prepare
    for prepare in 'cp pristine mesh' 'sh -c "cmp pristine mesh || cp pristine mesh"'; do
        rm -r results
        cp pristine mesh
        run -0 measure "$command" 2 watch=mesh "prepare=$prepare"
        run -0 measure "$command" 4 watch=mesh "prepare=$prepare"
        assert_equal "$(cells $timings seconds | xargs)" '1 1 1 1'
    done
}

@test "only a point's first launch is traced, also if it starts a script that it has written" {
    script launch.sh 'echo true >job.sh; sh job.sh; echo "took 1 s"; echo "$LD_PRELOAD" >>preloads'
    run -0 measure ./launch.sh 4
    assert_equal "$(grep -n trace preloads | cut -d : -f 1)" 1
}

@test "a program with AddressSanitizer starts whoever sets its options, and the user's own LD_PRELOAD stays" {
    compile 1 plain -fsanitize=address
    echo 'const char *__asan_default_options(void) { return "detect_leaks=0"; }' >options.c
    compile 1 own -fsanitize=address options.c
    local command
    for command in ./own 'env ASAN_OPTIONS=detect_leaks=0 ./plain'; do
        run -0 measure "$command" 1 --fresh
        refute_output refuses
    done
    run -0 measure 'env ASAN_OPTIONS=detect_leaks=0 ./own' 2 --fresh
    assert_line 'AddressSanitizer refuses ... repeated'
    assert_equal "$(cells $timings status | xargs)" 'ok ok'
    library 1 .
    script launch.sh 'grep -q libtook /proc/self/maps && echo took 1 s'
    run -0 measure ./launch.sh 1 "env.LD_PRELOAD=$PWD/libtook.so"
}

@test "the trace asks for no library and no version, so that it loads in any container" {
    for name in trace lines; do
        run -0 readelf --dynamic --version-info "$BIN/../lib/shoal/libshoal-$name.so"
        assert_output 'No version information'
        refute_output NEEDED
    done
}

@test "a label keeps its launcher and its MPI, also when nothing is left to run" {
    local keys=(parallel=mpi ranks=2 oversubscribe=yes) mpi
    run -0 measure 'echo took 1 s' 1 "${keys[@]}"
    run -0 measure 'echo took 1 s' 1 "${keys[@]}" slurm.launcher=mpirun
    run measure 'echo took 1 s' 1 "${keys[@]}" 'slurm.launcher=mpirun -x HOME'
    assert_refused 'launcher has changed ... (it was auto, and is mpirun -x HOME)'
    mkdir other
    ln -s "$(dirname "$(command -v mpirun)")" alias
    PATH=$PWD/alias:$PATH run -0 measure 'echo took 1 s' 1 "${keys[@]}"
    mpi=$(ldd "$BIN/shoal-probe" | awk '/libmpi(ch)?\.so/ { print $3 }')
    cp "$mpi" other
    LD_LIBRARY_PATH=$PWD/other run measure 'echo took 1 s' 1 "${keys[@]}"
    assert_refused "MPI's library for echo has changed ... $PWD/other/libmpi"
    script other/mpirun "exec $(command -v mpirun) \"\$@\""
    PATH=$PWD/other:$PATH run measure 'echo took 1 s' 1 "${keys[@]}"
    assert_refused "MPI's mpirun has changed ... $PWD/other/mpirun"
    run -0 measure 'echo took 1 s' 1 "${keys[@]}" "env.LD_LIBRARY_PATH=$PWD/other,/nowhere"
}
