#!/usr/bin/env bats
# tests/data/results-1 is a results folder of format 1, which every later version must open whole.

load ../support/common

setup() {
    enter_scratch
    cp -r "$ROOT/tests/data/results-1" stored
    chmod -R u+w stored
}

@test "every column of every stored row reads as it did" {
    run -0 shoal report stored
    local column
    for column in $(head -n 1 "$ROOT/tests/data/results-1/timings.csv" | tr , ' '); do
        assert_equal "$(cells stored/timings.csv "$column")" "$(cells "$ROOT/tests/data/results-1/timings.csv" "$column")"
    done
    assert_equal "$(cells stored/summary.csv status | sort | uniq -c | xargs)" '1 failed 2 mismatch 8 ok 1 skipped'
    compgen -G 'stored/charts/*census*.svg' || compgen -G 'stored/charts/*population*.svg'
}

@test "its sweep still comes to the same points" {
    run -0 shoal plan stored/sweeps/*.ini -o stored
    assert_output '12 points for this machine'
    assert_output '1 to run, 11 done'
}

@test "a newer format is refused by name, and left alone" {
    echo 'shoal results 3' >stored/format
    local command
    for command in 'status stored' 'report stored' 'compare stored stored' 'run workload=ocean -o stored'; do
        # shellcheck disable=SC2086
        run -2 shoal $command
        assert_output 'is in the format "shoal results 3", and this Shoal reads up to 2'
    done
    diff -r -x format "$ROOT/tests/data/results-1" stored
}

@test "damage is named, and costs only what it hit" {
    sed -i '2s/,ok,/,ko,/' stored/launches/*.csv
    run -3 shoal status stored
    assert_output '.csv:2: this line is damaged; its launch counts as missing'
    assert_output '1 pending'
    sed -i '$d' stored/catalogue.csv
    run -2 shoal status stored
    assert_output 'catalogue.csv:'
}
