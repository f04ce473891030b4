#!/usr/bin/env bats
# Follows docs/extending.md in a copy of the tree.

load ../support/common

# follow HEADING: saves each C block of that section as the file named last before it, and runs its
# shell blocks.
follow() {
    awk -v heading="## $1" '
        /^## / { inside = $0 == heading }
        !inside { next }
        /^```$/ { file = ""; next }
        file { print >file; next }
        match($0, /`[a-z\/]+\.[ch]`/) { named = substr($0, RSTART + 1, RLENGTH - 2) }
        /^```c$/ { file = named; system("mkdir -p $(dirname " file ")") }
        /^```sh$/ { file = "commands.sh" }' "$ROOT/docs/extending.md"
    run -0 env -u MAKEFLAGS -u BUILD bash -e commands.sh
}

# The objects come along, with their times, so that only what is new gets compiled.
setup() {
    enter_scratch
    cp -a "$ROOT"/{Makefile,mk,analysis,common,configs,drivers,examples,jobs,kernels,tests} .
    mkdir build
    cp -a "$BIN"/../{obj,gen} build
}

@test "a new variant is one file" {
    follow "A variant"
    assert_output "sorted array"
    build/tests/queue -l | grep -qx /queue/array/random-operations
    assert_equal "$(cells results/queue/timings.csv status variant=array | sort -u)" ok
}

