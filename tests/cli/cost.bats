#!/usr/bin/env bats
# `estimate`, and the launches and time that `shoal plan` expects.

load ../support/common
load ../support/sweep

# costs ARGUMENTS...: each point's launches and their seconds, on one line.
costs() {
    shoal plan --csv "$@" | cells - launches,launch_seconds | paste -sd ' '
}

@test "the plan counts rounds and profiles by the time of a launch" {
    local keys=(workload=command 'command=true {size}' 'size=1,4')
    assert_equal "$(costs "${keys[@]}" profile=on)" '9:1 9:1'
    assert_equal "$(costs "${keys[@]}" profile=yes 'estimate=30 * size')" '9:30 4:120'
    assert_equal "$(costs "${keys[@]}" profile=2 estimate=2h timeout=3h budget=9h)" '6:7200 6:7200'
    assert_equal "$(costs "${keys[@]}" timeout=10m rounds=2)" '2:600 2:600'
    run -0 shoal plan "${keys[@]}" estimate=2h
    assert_line '6 launches ... estimate'
    assert_line '12.0 h ... 12.00 node-hours'
}

@test "a measurement outranks the estimate, and a launch that timed out is a lower bound" {
    write_job
    touch hold-2
    run -1 shoal run sweep.ini size=1,2 timeout=1s estimate=2h --no-report
    assert_equal "$(shoal plan --csv sweep.ini size=1..3 estimate=0.5 rounds=2 |
        cells - launches,launch_seconds | awk -F : '{ print $1, ($2 > 0.5) - ($2 < 0.5) }' | xargs)" '1 -1 2 1 2 0'
    assert_equal "$(shoal plan --csv sweep.ini size=1 | cells - launches)" 0
}

@test "an estimate that gives no time is refused" {
    local keys=(shoal plan workload=command 'command=true {size}' 'size=1,2')
    refuses 'command line: estimate ... size=1 ... sise = unknown' "${keys[@]}" 'estimate=60 * sise'
    refuses 'estimate ... size=2 ... division by zero' "${keys[@]}" 'estimate=60 / (2 - size)'
    refuses 'estimate ... 0 seconds' "${keys[@]}" estimate=0
    refuses 'estimate ... expected' "${keys[@]}" 'estimate=60 *'
}

@test "a param or a metric of the user's keeps the name estimate" {
    own 'command=echo {estimate}' param.estimate=7,8 'exclude=estimate > 7' 'extract.x=(\d+)' estimate=1h -o param
    assert_equal "$(cells param/timings.csv x)" 7
    own 'command=echo 5' 'extract.estimate=(\d+)' 'require=estimate < 6' estimate=1h -o extract
    assert_equal "$(cells extract/timings.csv estimate,status)" 5:ok
    own 'command=echo {estimate}' size=2 'derive.estimate=3 * size' 'extract.x=(\d+)' estimate=1h -o derive
    assert_equal "$(cells derive/timings.csv x,estimate)" 6:6
}
