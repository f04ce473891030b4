#!/usr/bin/env bats
# Never two builds in one median: what a launch really starts is recorded, and may not change.
# shellcheck disable=SC2016 # dollars in single quotes are for the programs under test

load ../support/common
load ../support/sweep
load ../support/measure

timings=results/command/timings.csv

@test "a program that is rebuilt behind a script, sh -c or a wrapper stops the run, unless its bytes are the same" {
    script launch.sh 'nohup ./solver'
    local command
    for command in ./launch.sh 'sh -c ./solver' 'nohup ./solver' 'sh -c "env -i ./solver"'; do
        rm -rf results
        compile 1 solver
        run -0 measure "$command" 1
        compile 1 solver
        run -0 measure "$command" 2
        compile 9 solver
        run measure "$command" 2
        assert_refused 'program solver ... changed'
        run measure "$command" 1 size=2
        assert_refused 'program solver ... changed'
        run -0 measure "$command" 1 label=new
        assert_equal "$(cells $timings seconds | xargs)" '1 1 9'
    done
}

@test "so do a static program, an interpreter's script, and a link that leads elsewhere" {
    compile 1 static -static
    compile 1 one -O1 && compile 9 nine && ln -s one current
    echo 'echo took 1 s' >inner.sh
    script launch.sh './static; bash -e inner.sh; ./current'
    run -0 measure ./launch.sh 1
    ln -sf nine current
    run measure ./launch.sh 2
    assert_refused 'program current ... changed'
    ln -sf one current
    echo 'echo took 9 s' >inner.sh
    run measure ./launch.sh 2
    assert_refused 'program inner.sh ... changed'
    compile 9 static -static
    run measure ./launch.sh 2
    assert_refused 'program static ... changed'
}

@test "so does a library that has changed, or that is now found elsewhere" {
    library 1 one && library 9 nine
    printf '#include <stdio.h>\nint took(void);\nint main(void) { printf("took %%d s\\n", took()); }\n' |
        cc -x c - -Lone -ltook -o solver
    LD_LIBRARY_PATH=one run -0 measure ./solver 1
    LD_LIBRARY_PATH=nine run measure ./solver 2
    assert_refused 'library nine/libtook.so ... place of one/libtook.so'
    cp -r one copy
    LD_LIBRARY_PATH=copy run -0 measure ./solver 2
    library 9 copy
    LD_LIBRARY_PATH=copy run measure ./solver 2
    assert_refused 'library copy/libtook.so ... changed'
}

@test "so does a library that is opened and closed while the program runs" {
    library 1 .
    cc -x c - -ldl -o solver <<'C'
#include <dlfcn.h>
#include <stdio.h>
int main(void) {
    void *library = dlopen("./libtook.so", RTLD_NOW);
    printf("took %d s\n", ((int (*)(void))dlsym(library, "took"))());
    return dlclose(library);
}
C
    run -0 measure ./solver 1
    library 9 .
    run measure ./solver 2
    assert_refused 'plug-in libtook.so ... changed'
}

@test "so does a program that only the second rank starts" {
    compile 1 solver
    script launch.sh '[ "${OMPI_COMM_WORLD_RANK-$PMI_RANK}" = 0 ] || ./solver'
    local keys=(parallel=mpi ranks=2 oversubscribe=yes)
    run -0 measure ./launch.sh 1 "${keys[@]}"
    assert_equal "$(grep -cE ',(program|library),.*(mpirun|orte|shoal-place)' results/command/manifests.csv)" 0
    compile 9 solver
    run measure ./launch.sh 2 "${keys[@]}"
    assert_refused 'program solver ... changed'
}

@test "what a launch writes itself may change; but not what it used to find in place" {
    script launch.sh 'printf "#!/bin/sh\necho took $1 s\n" >made; chmod +x made; ./made'
    run -0 measure './launch.sh {size}.{round}' 3 size=1,2
    run -0 measure './launch.sh {size}.{round}' 4 size=1,2
    rm -r results
    run -0 measure './made' 2 size=1,2 'prepare=./launch.sh {size}'
    assert_equal "$(cells $timings seconds | xargs)" '1 1 2 2'
    rm -r results made
    script source 'echo took 1 s'
    script launch.sh 'sleep 0.02; cmp -s source made || cp source made; ./made; sleep 0.02'
    run -0 measure ./launch.sh 2
    script source 'echo took 9 s'
    run measure ./launch.sh 3
    assert_refused 'input source ... changed'
    script source 'echo took 1 s'
    script launch.sh '[ -e made ] || cp source made; ./made'
    rm -r results made
    run -0 measure ./launch.sh 2
    script made 'echo took 9 s'
    run measure ./launch.sh 3
    assert_refused 'file made ... changed'
}

@test "two sweeps of one name do not get each other's numbers; a moved or copied study goes on" {
    mkdir -p study/a study/b
    cd study
    echo 'took 1 s' >a/answer
    echo 'took 9 s' >b/answer
    printf '%s\n' 'workload = command' 'command = cat answer' 'rounds = 1' 'extract.seconds = took (\S+) s' |
        tee a/sweep.ini >b/sweep.ini
    run -0 shoal run a/sweep.ini --no-report
    run -2 shoal run b/sweep.ini
    assert_line 'folder a, ... in b,'
    cp -r ../study ../copy
    cd ../copy
    run -0 shoal run a/sweep.ini rounds=2 --no-report
    mv a moved
    run -0 shoal run moved/sweep.ini rounds=3 --no-report
    assert_equal "$(cells results/sweep/timings.csv seconds | xargs)" '1 1 1'
}

@test "the same holds for a chosen results folder, where their programs differ" {
    mkdir a b
    script a/solver.sh 'echo took 1 s'
    script b/solver.sh 'echo took 9 s'
    printf '%s\n' 'workload = command' 'command = sh -c ./solver.sh' 'rounds = 1' | tee a/sweep.ini >b/sweep.ini
    run -0 shoal run a/sweep.ini -o both --no-report
    run -2 shoal run b/sweep.ini -o both
    assert_line 'program solver.sh ... changed'
}

@test "an edited regex gives its own value" {
    local keys=(workload=command 'command=echo setup 40 solve 7' rounds=2)
    run -0 shoal run "${keys[@]}" 'extract.steps_taken=setup (\d+)' --no-report
    run -0 shoal run "${keys[@]}" 'extract.steps_taken=solve (\d+)'
    assert_equal "$(cells results/command/summary.csv steps_taken)" 7
}

@test "a large input is read once, and not again by the next run" {
    truncate -s 40M mesh
    script launch.sh 'grep rchar "/proc/$(cut -d " " -f 4 /proc/$PPID/stat)/io"'
    local keys=(workload=command command=./launch.sh watch=mesh 'extract.read=rchar: (\d+)' --no-report)
    run -0 shoal run "${keys[@]}" rounds=3
    run -0 shoal run "${keys[@]}" rounds=4
    assert_equal "$(cells $timings read | awk '{ print int($1 / 40 / 2^20) }' | xargs)" '1 1 1 0'
    echo more >>mesh
    run -2 shoal run "${keys[@]}" rounds=4
    assert_line 'input mesh ... changed'
}

# manifests_of_launches: the id that each launch names, oldest first.
manifests_of_launches() {
    cat results/command/launches/* | grep -o '@manifest=[0-9a-f]*' | cut -d = -f 2
}

# entries ID KIND: that manifest's entries of a kind, as NAME:VALUE.
entries() {
    { echo id,kind,name,value,traced && cat results/command/manifests.csv; } |
        cells - name,value "id=$1" "kind=$2" | grep -v '^/' | sorted
}

md5() {
    md5sum <"$1" | cut -c -32
}

@test "each launch names its manifest, which is stored once, and a failed launch binds no label" {
    echo 1 >mesh
    script launch.sh 'exit 1'
    run -1 measure ./launch.sh 3 watch=mesh
    local broken ids
    broken=$(md5 launch.sh)
    compile 1 solver
    script launch.sh ./solver
    run -0 measure ./launch.sh 2 watch=mesh
    cp results/command/manifests.csv before.csv
    run -0 measure ./launch.sh 3 watch=mesh
    cmp before.csv results/command/manifests.csv

    mapfile -t ids < <(manifests_of_launches)
    assert_equal "${ids[*]:1}" "${ids[1]} ${ids[1]} ${ids[1]}"
    assert_equal "$(entries "${ids[0]}" program)" "./launch.sh:$broken"
    assert_equal "$(entries "${ids[1]}" program)" "./launch.sh:$(md5 launch.sh) solver:$(md5 solver)"
    assert_equal "$(entries "${ids[1]}" input)" "mesh:$(md5 mesh)"
}

@test "a dropped point no longer binds its label, and the others still do" {
    script solver-1 'echo took 1 s'
    script solver-2 'echo took 2 s'
    run -0 measure './solver-{size}' 1 size=1,2
    run -0 shoal drop results/command 'size = 2'
    script solver-2 'echo took 3 s'
    run -2 measure './solver-{size}' 2 size=2 -o results/command/dropped/1
    assert_line 'program ./solver-2 ... changed'
    run -0 measure './solver-{size}' 1 size=1,2
    script solver-1 'echo took 9 s'
    run measure './solver-{size}' 2 size=1,2
    assert_refused 'program ./solver-1 ... changed'
}

@test "a row of manifests.csv that was cut short is replaced, and one that is unknown is refused" {
    local file=results/command/manifests.csv
    run -0 measure 'echo took 1 s' 1
    printf '0123,prog' >>$file
    run -0 measure 'echo took 1 s' 1 label=new
    run -1 grep '^0123,prog' $file
    echo '0123,weather,,fine,' >>$file
    run -2 measure 'echo took 1 s' 2
    assert_line "manifests.csv:$(wc -l <$file): ... damaged"
}

# Shoal wrote this study in format 2. Its compiled files are left out, and so are, here, the rows for
# the CPU and the system's shell, since the tests run on any.
use_pins() {
    rm -rf study other results
    cp -r "$ROOT/tests/data/results-pins/." .
    chmod -R u+w .
    sed -i '/^,kind of CPU,/d; /^,program \/usr/d' results/pins/pins.csv
}

@test "each kind of row in an older folder's pins.csv stops a change, and the folder stays as it was" {
    local example
    for example in 'echo >>study/took.sh|program ./took.sh' 'echo >study/solver|program solver' \
        'echo >study/libtook.so|library libtook.so' 'echo >study/plug.so|plug-in plug.so' \
        'echo >>study/data/mesh|input data/mesh' 'touch study/data/more|watch = data' \
        'sed -i "s/size \* 2/size * 3/" study/pins.ini|derive.side' \
        'sed -i "s/= took/= ook/" study/pins.ini|extract.seconds'; do
        use_pins
        cp -r results before
        eval "${example%|*}"
        run -2 shoal run study/pins.ini script.rounds=2
        assert_line "${example#*|} ... changed"
        diff -r before results
        rm -r before
    done
    use_pins
    cp -r study other
    run -2 shoal run other/pins.ini
    assert_line 'folder study ... in other'
}

@test "an older folder's pins.csv still binds its label after a top-up and a drop" {
    use_pins
    run -0 shoal run study/pins.ini script.size=1,2 script.rounds=2 --no-report
    assert_equal "$(cells results/pins/timings.csv seconds experiment=script | xargs)" '2 2 4 4'
    run -0 shoal drop results/pins 'size = 2'
    echo >study/libtook.so
    run -2 shoal run study/pins.ini
    assert_line 'library libtook.so ... changed'
}

@test "the report names the compiler and flags of the user's program, and not Shoal's" {
    pkg-config libdw || skip_or_fail 'libdw is not installed'
    CC=gcc compile 1 solver -g -O1 -fno-tree-dce
    local keys=(workload=command rounds=1 'extract.seconds=took (\S+) s')
    run -0 shoal run "${keys[@]}" 'command=sh -c ./solver' -o debug
    run -0 grep -E '^\| (compiler|flags)' debug/report.md
    assert_output 'solver: GNU C'
    assert_output '-O1 -fno-tree-dce'
    refute_output kernels
    run -0 shoal run "${keys[@]}" 'command={build_dir}/solver' 'build=gcc {flags} solver.c -o {build_dir}/solver' param.flags=-Os -o built
    run -0 grep -E '^\| (compiler|flags)' built/report.md
    assert_output 'solver: GCC:'
    assert_output 'gcc -Os solver.c'
    run -0 shoal run "${keys[@]}" 'command=echo took 1 s' -o unknown
    run -1 grep -E '^\| (compiler|flags)' unknown/report.md
}

@test "all this works where Shoal's path holds a space, and a missing library is said" {
    mkdir -p 'my prefix/bin'
    cp "$BIN"/shoal{,-supervisor} 'my prefix/bin'
    PATH="$PWD/my prefix/bin:$PATH"
    compile 1 solver
    run -0 measure 'sh -c ./solver' 1 label=blind
    assert_output 'cannot see which programs'
    mkdir 'my prefix/lib'
    cp -r "$BIN/../lib/shoal" 'my prefix/lib'
    run -0 measure 'sh -c ./solver' 1
    compile 9 solver
    run measure 'sh -c ./solver' 2
    assert_refused 'program solver ... changed'
}

@test "a program's peak memory is its own, however large the sweep" {
    local keys=(workload=command 'command=true {size}' stop_above=1us rounds=1 --no-report)
    run -0 shoal run "${keys[@]}" size=1 -o small
    run -0 shoal run "${keys[@]}" size=1..3000 -o large
    (($(cells large/timings.csv peak_memory size=1) < $(cells small/timings.csv peak_memory) + 3000000))
}

@test "a build that changes a measured program is refused, and leaves that program in place" {
    local place
    for place in '{build_dir}' .; do
        rm -rf results
        compile 1 solver
        local keys=("build=cc solver.c -o $place/solver")
        run -0 measure "$place/solver" 1 "${keys[@]}"
        find results solver -type f -exec md5sum {} + | sort >before
        sed -i 's/took 1/took 9/' solver.c
        run measure "$place/solver" 2 "${keys[@]}"
        assert_refused 'program ... solver has changed ... --no-build'
        assert_equal "$(find results solver -type f -exec md5sum {} + | sort)" "$(<before)"
        run -0 measure "$place/solver" 2 "${keys[@]}" --no-build
        assert_equal "$(cells $timings seconds | xargs)" '1 1'
    done
}

@test "all else that the measured build made goes back with its program" {
    script show.sh 'cat "$(dirname "$0")/data"'
    script make.sh 'cp show.sh "$1"; mkdir -p "$1/sub"; cp data "$1/sub"; ln -sf sub/data "$1/data"'
    echo 'took 1 s' >data
    run -0 measure '{build_dir}/show.sh' 1 'build=./make.sh {build_dir}'
    echo '# edited' >>show.sh
    echo 'took 9 s' >data
    run measure '{build_dir}/show.sh' 2 'build=./make.sh {build_dir}'
    assert_refused 'program ... show.sh has changed ... --no-build'
    test -L results/*/builds/*/data
    run -0 measure '{build_dir}/show.sh' 2 'build=./make.sh {build_dir}' --no-build
    assert_equal "$(cells $timings seconds | xargs)" '1 1'
}

@test "a rebuild that fails, fails its points, and the measured program is not lost" {
    local build='build=cc solver.c -o {build_dir}/solver'
    compile 1 solver
    run -0 measure '{build_dir}/solver' 1 "$build"
    echo 'int absent(void); int main(void) { return absent(); }' >solver.c
    run -1 measure '{build_dir}/solver' 2 "$build"
    assert_line 'the build failed ... undefined reference'
    compile 9 solver
    run measure '{build_dir}/solver' 2 "$build"
    assert_refused 'program ... solver has changed ... --no-build'
    run -0 measure '{build_dir}/solver' 2 "$build" --no-build
    assert_equal "$(cells $timings seconds status=ok | xargs)" '1 1'
}

@test "a program whose launches were all rejected may be mended, and those never count" {
    script solver 'echo took 1 s'
    run -1 measure ./solver 1 'require=seconds > 5'
    script solver 'echo took 9 s'
    run -0 measure ./solver 1 'require=seconds > 5'
    run -0 measure ./solver 2
    assert_equal "$(cells $timings seconds status=ok | xargs)" '9 9'
}

@test "a rejected launch that has come to count binds its label" {
    script solver 'echo took 1 s'
    run -1 measure ./solver 1 'require=seconds > 5'
    run -0 measure ./solver 1
    script solver 'echo took 9 s'
    run measure ./solver 2
    assert_refused 'program ... solver has changed'
}

@test "a rejected launch does not come to count beside those of another program" {
    script solver 'echo took 1 s'
    run -1 measure ./solver 1 size=1 'require=seconds > 5'
    script solver 'echo took 9 s'
    run -0 measure ./solver 1 size=2 'require=seconds > 5'
    run -0 measure ./solver 1 size=1,2
    assert_equal "$(cells $timings seconds status=ok | xargs)" '9 9'
}

@test "a rejected launch is repeated if its program changed with the requirement, behind a script too" {
    script launch.sh ./solver
    local command
    for command in ./solver ./launch.sh; do
        rm -rf results
        compile 1 solver
        run -1 measure $command 1 'require=seconds > 5'
        compile 9 solver
        run -0 measure $command 1
        assert_equal "$(cells $timings seconds status=ok | xargs)" 9
    done
}

@test "a rejected launch is repeated if an extract changed with the requirement" {
    script solver 'echo took 1 s err 7 res 0'
    run -1 measure ./solver 1 'extract.r=err (\S+)' 'require=r < 1'
    run -0 measure ./solver 1 'extract.r=res (\S+)' 'require=r < 10'
    assert_equal "$(cells $timings r status=ok | xargs -d '\n')" 0
}

@test "an accepted launch still counts after a stricter requirement has come and gone" {
    script solver 'echo took 1 s'
    run -1 measure ./solver 1 'require=seconds > 5'
    run -0 measure ./solver 2
    run -1 measure ./solver 2 'require=seconds > 5'
    run -0 measure ./solver 2
    assert_equal "$(cells $timings round status=ok | head -n 2 | xargs)" '1 2'
}

@test "the build of another label leaves the copy of a measured one alone" {
    local build='build=cc solver.c -o {build_dir}/solver'
    compile 1 solver
    run -0 measure '{build_dir}/solver' 1 "$build"
    echo broken >solver.c
    run -1 measure '{build_dir}/solver' 2 "$build"
    compile 8 solver
    run -0 measure '{build_dir}/solver' 1 "$build" label=other
    run -2 measure '{build_dir}/solver' 2 "$build"
    run -0 measure '{build_dir}/solver' 2 "$build" --no-build
    assert_equal "$(cells $timings seconds status=ok label= | xargs)" '1 1'
    [[ ! -e results/command/builds/measured ]]
}

@test "a measured program survives a build that was killed after it had replaced that" {
    compile 1 solver
    script make.sh 'cc solver.c -o "$1/solver"; [ ! -e hang ] || { touch hanging; sleep 60; }'
    run -0 measure '{build_dir}/solver' 1 'build=./make.sh {build_dir}'
    sed -i 's/took 1/took 9/' solver.c
    touch hang
    "$BIN/shoal" run workload=command 'command={build_dir}/solver' 'build=./make.sh {build_dir}' &
    wait_until 20 test -e hanging
    kill -9 $!
    rm hang
    run measure '{build_dir}/solver' 2 'build=./make.sh {build_dir}'
    assert_refused 'program ... solver has changed ... --no-build'
    run -0 measure '{build_dir}/solver' 2 'build=./make.sh {build_dir}' --no-build
    assert_equal "$(cells $timings seconds | xargs)" '1 1'
}
