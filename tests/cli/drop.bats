#!/usr/bin/env bats
# `shoal drop`, and which points a wrong answer spoils.
# shellcheck disable=SC2016 # dollars in single quotes are for the programs under test

load ../support/common
load ../support/sweep

timings=results/sweep/timings.csv

@test "dropped points leave the folder, keep their measurements, and can be measured anew" {
    write_job
    shoal run sweep.ini
    run -0 shoal drop results/sweep 'size > 2' --dry-run
    assert_equal "$output" $'jobs: size=3\njobs: size=4'
    assert_equal "$(states results/sweep)" '1:done 2:done 3:done 4:done'
    run -0 shoal drop results/sweep 'size > 2'
    assert_output '2 of 4'
    assert_equal "$(column_of $timings seconds)" '0.1 0.2'
    assert_equal "$(column_of results/sweep/summary.csv size)" '1 2'
    run -0 shoal report results/sweep/dropped/1
    assert_equal "$(column_of results/sweep/dropped/1/timings.csv seconds)" '0.3 0.4'
    run -0 shoal run sweep.ini size=1..3 --no-report
    assert_equal "$(xargs <started)" '1 2 3 4 3'
    assert_equal "$(column_of $timings seconds)" '0.1 0.2 0.3'
}

@test "dropping a failed point mends the verdict, and a dropped label is free for another build" {
    write_job
    touch fail-2
    run -1 shoal run sweep.ini size=1,2 label=a,b --no-report
    run -0 shoal drop results/sweep 'status = failed or label = a'
    run -0 shoal status results/sweep
    echo '# rebuilt' >>job
    run -0 shoal run sweep.ini size=1 label=a --no-report
    run -2 shoal run sweep.ini size=1 label=b --no-report
}

@test "a doubtful drop changes nothing" {
    write_job
    shoal run sweep.ini --no-report
    cp -r results before
    run -2 shoal drop results/sweep 'sise != 1'
    assert_line '"sise" ... "size"'
    run -2 shoal drop results/sweep 'size = 9'
    assert_output 'no point'
    run -2 shoal drop results/sweep 'size > 0'
    assert_output '--fresh'
    run -2 shoal drop results/sweep size = 1
    assert_output 'in quotes'
    run -2 shoal drop nowhere 'size = 1'
    [[ ! -e nowhere ]]
    diff -r before results
    touch hold-5
    shoal run sweep.ini size=5 --no-report 2>/dev/null 3>&- &
    wait_until 20 has_started 5
    run shoal drop results/sweep 'size = 1'
    rm hold-5
    assert_ends_with 0 $!
    assert_status 2
    assert_output 'in use'
}

# answer LABEL PROGRAM [KEY=VALUE...]: measures two variants of a program that prints a checksum.
answer() {
    shoal run workload=command "command=$2 {variant}" variant=x,y "label=$1" rounds=1 \
        'extract.checksum=sum (\S+)' -o results/sweep --no-report "${@:3}"
}

# solver PATH TEXT
solver() {
    mkdir -p "$(dirname "$1")"
    printf '#!/bin/sh\necho sum %s\n' "$2" >"$1"
    chmod +x "$1"
}

@test "a label that disagrees with itself does not spoil a later one" {
    solver solver '$1'
    run -1 answer broken ./solver
    solver solver x
    run -0 answer mended ./solver
    assert_equal "$(cells $timings status | xargs)" 'mismatch mismatch ok ok'
}

@test "labels that disagree are all in doubt, until most of them agree" {
    solver solver 1
    run -0 answer first ./solver
    solver solver 2
    run -1 answer broken ./solver
    assert_equal "$(cells $timings status | xargs)" 'mismatch mismatch mismatch mismatch'
    solver solver 1
    run -0 answer mended ./solver
    assert_equal "$(cells $timings label status=mismatch | xargs)" 'broken broken'
}

@test "checksums are compared when the program lies at another path under another label" {
    solver here/solver 1
    solver there/bin/solver 2
    run -0 answer laptop here/solver
    run -1 answer cluster "$PWD/there/bin/solver"
    assert_equal "$(cells $timings status | xargs)" 'mismatch mismatch mismatch mismatch'
}

@test "within one label, folders tell problems apart" {
    solver one/solver 1
    solver two/solver 2
    run -0 answer a,b ./solver "workdir=$PWD/one,$PWD/two"
}

@test "checksums are compared between results folders whose program lies at another path" {
    solver here/solver '1 took 1'
    solver there/solver '2 took 1'
    local keys=(workload=command size=1..2 rounds=6 'extract.checksum=sum (\S+)' 'extract.seconds=took (\S+)'
        --no-report)
    shoal run "${keys[@]}" 'command=here/solver {size}' -o laptop
    shoal run "${keys[@]}" "command=$PWD/there/solver {size}" -o cluster
    # Both points are matched and take the same time, so only their checksums can fail --strict.
    shoal compare laptop cluster --csv >compared.csv
    assert_equal "$(cells compared.csv ratio metric=seconds | xargs)" '1 1'
    run -1 shoal compare laptop cluster --strict
    assert_line 'checksum ... 2 points'
    run -0 shoal report laptop cluster -o both
    assert_equal "$(cells both/summary.csv status | xargs)" 'mismatch mismatch mismatch mismatch'
}
