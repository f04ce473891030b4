#!/usr/bin/env bats
# Follows docs/extending.md in a copy of the tree.
# shellcheck disable=SC2016 # the backticks are Markdown's

load ../support/common

# The objects come along, with their times, so that only what is new gets compiled.
setup() {
    enter_scratch
    cp -a "$ROOT"/{Makefile,mk,analysis,cli,common,configs,drivers,examples,jobs,kernels,tests} .
    mkdir build
    cp -a "$BIN"/../{obj,gen} build
}

@test "a new variant is one file" {
    sed -n '/^```sh$/,/^```$/ { /^```/!p }' "$ROOT/docs/extending.md" >commands.sh
    run -0 env -u MAKEFLAGS -u BUILD bash -e commands.sh
    build/tests/queue -l | grep -qx /queue/mine/random-operations
    assert_equal "$(cells results/queue/timings.csv status variant=mine | sort -u)" ok
}

@test "a new workload is one folder and one driver" {
    mkdir kernels/line
    for file in "$ROOT"/kernels/queue/{queue.h,simulation.h,list.c} "$ROOT"/kernels/queue/model/*; do
        copy=${file#"$ROOT"/}
        mkdir -p kernels/line/model
        sed 's/queue/line/g' "$file" >"${copy//queue/line}"
    done
    sed 's/queue/line/g; s/"wheel"/"list"/' drivers/queue.c >drivers/line.c
    env -u MAKEFLAGS -u BUILD make -s
    run -0 build/bin/shoal list
    assert_output 'priority line'
    build/bin/shoal run workload=line size=10,20 rounds=1
    assert_equal "$(cells results/line/timings.csv checksum size=10 | sort -u)" 0xda5cdc5039a4b053
    [[ -s results/line/report.html ]]
}

# All but tally.c are the examples from the manual of commit 86e955f, unchanged.
@test "a variant and drivers that were written for harness.h work as they are" {
    cp -r tests/data/fork/* .
    sed 's/"tally"/"clash"/; s/"text"/"search"/' drivers/tally.c >drivers/clash.c
    env -u MAKEFLAGS -u BUILD make -s
    PATH=$PWD/build/bin:$PATH
    shoal run workload=queue variant=array,list size=10 rounds=1 --no-report
    assert_equal "$(cells results/queue/timings.csv checksum | sort -u)" 0xda5cdc5039a4b053
    shoal run workload=sum size=1000 cores=1,2 oversubscribe=yes rounds=2
    assert_equal "$(cells results/sum/timings.csv checksum | sort -u)" 0x849160ff2b4e9406
    assert_equal "$(cells results/sum/summary.csv status | sort -u)" ok

    shoal tally skip=2,3 repeat=1 >rows.csv
    assert_equal "$(for name in work skipped bytes working_set; do cells rows.csv $name; done | xargs)" \
        '8 2 800 80'
    assert_equal "$(<seen-1)" 10
    run -2 shoal tally size=13
    assert_output 'shoal-tally: not 13'
    run -2 shoal tally size=14
    assert_output 'shoal-tally: not 14 here'
    run -1 shoal tally size=15
    assert_output 'shoal-tally: 15 went wrong'
    run -2 shoal tally output=rows.csv
    assert_output 'Not a directory'
    run -0 shoal tally 7
    assert_equal "$output" '7 sheep'

    run -0 shoal run workload=tally text=x,y rounds=3 --no-report
    assert_output '1 point: 1 done'
    assert_equal "$(find results/tally/output -type f -printf '%f')" seen-1
    shoal clash search=x repeat=1
    run -2 shoal run workload=clash
    assert_output 'the key "search" of workload clash is also a key of sweeps'
}
