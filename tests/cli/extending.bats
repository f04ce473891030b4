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
