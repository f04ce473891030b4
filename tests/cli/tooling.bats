# The tools that judge the rest: the test runner, the include check and the benchmark library.

load ../support/common

# program NAME STATUS LINE...: a test program that prints the lines.
program() {
    printf '%s\n' '#!/bin/sh' 'cat <<END' "${@:3}" END "exit $2" >"$1"
    chmod +x "$1"
}

@test "the runner totals passes and skips" {
    program one 0 1..2 'ok 1 a' 'ok 2 b # SKIP no such CPU'
    program two 0 1..1 'ok 1 c'
    run -0 "$ROOT/tests/support/run.sh" ./one ./two
    assert_equal "${lines[-1]}" '2 passed, 0 failed, 1 skipped'
    assert_output 'no such CPU'
}

@test "the runner counts every way to fail, and goes on after each" {
    program bails 134 1..2 'not ok 1 a' 'Bail out!'
    program leaks 1 1..1 'ok 1 a'
    program stops 0 1..2 'ok 1 a'
    program silent 0
    program fine 0 1..1 'ok 1 a'
    run -1 "$ROOT/tests/support/run.sh" ./bails ./leaks ./stops ./silent ./fine
    assert_equal "${lines[-1]}" '3 passed, 4 failed'
}

@test "a sanitizer's report fails a test file, even from a program that was expected to fail" {
    echo '#include <stdlib.h>
int main(void) { char *volatile p = malloc(1); return p[1] + 1; }' | cc -fsanitize=address -xc - -o overflows
    printf '%s\n' '@test x { ./overflows || true; }' >x.bats
    run -1 "$ROOT/tests/support/run.sh" x.bats
    assert_output heap-buffer-overflow
    assert_equal "${lines[-1]}" '1 passed, 1 failed'
}

@test "what a machine cannot run is a skip, but in CI a failure" {
    printf '%s\n' "load '$ROOT/tests/support/common'" '@test x { needs no-such-program; }' >x.bats
    CI='' run -0 "$ROOT/tests/support/run.sh" x.bats
    assert_equal "${lines[-1]}" '0 passed, 0 failed, 1 skipped'
    CI=true run -1 "$ROOT/tests/support/run.sh" x.bats
    assert_equal "${lines[-1]}" '0 passed, 1 failed'
}

@test "includes may point only the allowed way" {
    local folder header expected
    while read -r folder header expected; do
        mkdir -p "$folder"
        echo "#include $header" >"$folder/x.c"
        run "-$expected" awk -f "$ROOT/mk/includes.awk" "$folder/x.c"
    done <<'END'
kernels <mpi.h> 0
kernels <stdio.h> 0
kernels <glib.h> 1
kernels <hwloc.h> 1
kernels "common/csv.h" 1
kernels "kernels/../common/csv.h" 1
common <gsl/gsl_cdf.h> 0
common "jobs/plan.h" 1
jobs "common/csv.h" 0
jobs "analysis/report.h" 1
jobs <mpi.h> 1
analysis <kernels/mix.h> 1
drivers "kernels/mix.h" 0
drivers "tests/support/x.h" 1
drivers "shoal.h" 1
drivers "jobs/plan/plan.h" 1
cli "jobs/plan/plan.h" 0
END
}

@test "includes may not go in a circle, between folders or between modules" {
    mkdir -p jobs/a jobs/b jobs/c
    echo '#include "jobs/b/x.h"' >jobs/a/x.c
    echo '#include "jobs/c/x.h"' >jobs/b/y.c
    echo '#include "jobs/c/y.h"' >jobs/c/x.c
    run -0 awk -f "$ROOT/mk/includes.awk" jobs/*/*
    echo '#include "jobs/a/z.h"' >jobs/c/z.c
    run -1 awk -f "$ROOT/mk/includes.awk" jobs/*/*
    assert_output 'jobs/c/z.c:1: this include closes a circle: jobs/a/ jobs/b/ jobs/c/ jobs/a/'
    echo '#include "jobs/c/x.h"' >jobs/c/y.h
    run -1 awk -f "$ROOT/mk/includes.awk" jobs/c/[xy].*
    assert_output 'circle: jobs/c/x jobs/c/y jobs/c/x'
}

@test "cells reads quoted CSV by column names" {
    printf 'a,b,c\r\n"x,""1""","two\nlines",3\r\ny,,4\r\n' >table.csv
    assert_equal "$(cells table.csv c 'a=x,"1"')" 3
    assert_equal "$(cells table.csv a b=)" y
    assert_equal "$(cells - c <table.csv)" $'3\n4'
    assert_equal "$(cells table.csv c,b,a a=y)" 4::y
    run -2 cells table.csv c d=1
    run -2 cells table.csv c,d
}

@test "assert_line wants every part, in order, on one line, and no assertion takes an empty part" {
    local text=$'a.ini:3: no key "x*"\nsee y'
    assert_line 'a.ini:3: ... "x*"' "$text"
    assert_line 'see y' "$text"
    run -1 assert_line '"x*" ... a.ini:3:' "$text"
    run -1 assert_line 'a.ini:3: ... see' "$text"
    run -1 assert_line 'a.ini:3: ... k*' "$text"
    run -1 assert_line '' "$text"
    run -1 assert_contains "$text" ''
}

@test "a benchmark tells met from missed, and fails without a figure" {
    cat >demo.sh <<'END'
. "$ROOT/tests/support/bench.bash"
mkdir s
printf 'variant,median\nslow,9\nfast,1e-1\n' >s/summary.csv
gain=$(ratio "$(cell s median variant=slow)" "$(cell s median variant=fast)")
figure first "$gain" at-least 100
figure second "$gain" at-most 100
figure third "$(ratio "$(cell s median variant=none)" 1)" at-most 100
END
    BIN=$PWD/bin run -1 bash demo.sh
    [[ ${lines[0]} =~ first\ +90\ +at\ least\ 100\ +MISSED$ ]]
    [[ ${lines[1]} =~ second\ +90\ +at\ most\ 100\ +met$ ]]
    refute_output third
}
