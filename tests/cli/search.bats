#!/usr/bin/env bats
# A search's verdicts follow from the samples and today's sweep.

load ../support/common

setup() {
    enter_scratch
    cat >solver <<'SH'
#!/bin/sh
case $1 in a) t=2 e=9 ;; b) t=3 e=5 ;; c) t=4 e=1 ;; d) t=1 e=7 ;; esac
echo "time $t.0$2 joules $e.0$2"
SH
    chmod +x solver
}

search() {
    shoal run workload=command 'command=./solver {variant} {round}' 'extract.seconds=time (\S+)' \
        'extract.joules=joules (\S+)' search=best precision=5% -o out "$@"
}

outrun() {
    cells out/summary.csv variant,caveats | sed -n 's/:.*outrun.*//p' | xargs
}

@test "another objective, or another direction, has its own winner" {
    run -0 search variant=a,b,c
    assert_equal "$(outrun)" 'b c'
    run -0 search variant=a,b,c objective=joules
    assert_output 'lowest joules is c'
    assert_equal "$(outrun) $(cells out/summary.csv samples | xargs)" 'b 6 2 6'
    run -0 search variant=a,b,c objective=joules better.joules=higher
    assert_output 'highest joules is a'
}

@test "a search goes on when its winner is dropped, or meets a better rival" {
    run -0 search variant=a,b,c
    run -0 shoal drop out 'variant = a'
    run -3 shoal status out
    run -0 search variant=b,c
    assert_equal "$(outrun) $(cells out/summary.csv samples | xargs)" 'c 6 2'
    run -0 search variant=b,c,d
    assert_equal "$(outrun)" 'b c'
    run -0 shoal status out
}
