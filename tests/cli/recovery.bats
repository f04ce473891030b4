#!/usr/bin/env bats
# However a run ends, nothing is lost, nothing lives on, and the same command finishes the rest.
# shellcheck disable=SC2016 # dollars in single quotes are for the programs under test

load ../support/common
load ../support/sweep

# Starts the sweep in a process group of its own, and returns once it hangs in its third point.
start_and_hang() {
    write_job
    touch hold-3
    setsid env --default-signal=INT shoal run sweep.ini 2>first.log >&2 3>&- &
    RUN=$!
    wait_until 20 has_started 3
}

finish_and_check() {
    wait_until 10 nothing_is_alive
    wait_until 10 states_are results/sweep '1:done 2:done 3:pending 4:pending'
    rm hold-3
    run -0 shoal run sweep.ini --no-report
    assert_each_ran_once
}

teardown() {
    rm -f hold-*
    check_reports
}

@test "Ctrl-C" {
    start_and_hang
    kill -INT -- -"$RUN"
    assert_ends_with 3 "$RUN"
    assert_equal "$(column_of results/sweep/timings.csv status)" 'ok ok pending pending'
    finish_and_check
}

@test "kill -9 of the command and its group" {
    start_and_hang
    kill -KILL -- -"$RUN"
    finish_and_check
}

@test "kill -9 of the half that works" {
    start_and_hang
    kill -KILL "$(pgrep -P "$RUN")"
    assert_ends_with 3 "$RUN"
    finish_and_check
}

@test "kill -9 of both halves ends the program and its children, even those that left its session" {
    write_job
    sed -i '4i [ "$1" != 3 ] || [ ! -e hold-3 ] || { trap "" TERM; (setsid sleep 100 &); }' job
    touch hold-3
    shoal run sweep.ini 2>first.log >&2 3>&- &
    wait_until 20 has_started 3
    local worker
    worker=$(pgrep -P $!)
    kill -STOP "$worker" $!
    kill -KILL "$worker" $!
    finish_and_check
}

@test "a results folder that is deleted or replaced, or loses its journal, stops the run" {
    local loss
    for loss in 'rm -r results' 'mv results old; cp -r old results' 'rm -r results/sweep/launches'; do
        rm -rf results started
        start_and_hang
        eval "$loss"
        rm hold-3
        assert_ends_with 3 "$RUN"
        assert_contains "$(<first.log)" 'replaced during the run'
        assert_equal "$(sorted started)" '1 2 3'
        run -0 shoal run sweep.ini --no-report
        assert_equal "$(column_of results/sweep/timings.csv seconds)" '0.1 0.2 0.3 0.4'
    done
}

@test "copies of a journal count once" {
    write_job
    shoal run sweep.ini --no-report
    local journal=(results/sweep/launches/*)
    cp "${journal[0]}" "${journal[0]%.csv} (copy).csv"
    head -n 3 "${journal[0]}" >results/sweep/launches/partial.csv
    echo 'resource fork' >results/sweep/launches/._partial.csv
    run -0 shoal run sweep.ini --no-report
    refute_output damaged
    assert_each_ran_once
}

@test "no round is given out twice, after a lost launch or when two copies of a folder are joined" {
    local keys=(workload=command 'command=echo took {round}' 'extract.seconds=took (\d+)' --no-report)
    shoal run "${keys[@]}" rounds=3 -o one
    sed -i 3d one/launches/*
    shoal run "${keys[@]}" rounds=3 -o one
    assert_equal "$(cells one/timings.csv round | xargs)" '1 3 4'
    assert_equal "$(cells one/timings.csv seconds | xargs)" '1 3 4'
    cp -r one two
    shoal run "${keys[@]}" rounds=4 -o one
    shoal run "${keys[@]}" rounds=4 -o two
    cp two/launches/* one/launches
    shoal run "${keys[@]}" rounds=6 -o one
    assert_equal "$(cells one/timings.csv round | xargs)" '1 3 4 5 6 7'
}

@test "kill -9 of both halves at any moment" {
    local keys=(workload=command 'command=sh -c "echo took $0" {size}' 'extract.seconds=took (\d+)'
        size=1..400 rounds=2 --no-report) pause stored=0 now
    for pause in 0.01 0.03 0.05 0.08 0.11 0.15 0.2; do
        shoal run "${keys[@]}" 2>/dev/null 3>&- &
        sleep $pause
        # shellcheck disable=SC2046 # there may be no second half yet
        kill -KILL $(pgrep -P $!) $! || true
        wait $! || true
        now=$(cat results/command/launches/* 2>/dev/null | grep -c ,launch, || true)
        ((now >= stored))
        stored=$now
    done
    run -0 shoal run "${keys[@]}"
    assert_equal "$(column_of results/command/timings.csv seconds)" "$({ seq 400 && seq 400; } | sorted)"
    assert_equal "$(cat results/command/launches/* | grep -c ',launch,.*@run=.*,@value.peak_memory=[0-9]*$')" 800
}

@test "a launch during which the run was suspended is made again, not kept" {
    start_and_hang
    kill -TSTP "$RUN"
    wait_until 10 grep -q '^State:.T' "/proc/$RUN/status"
    kill -CONT "$RUN"
    wait_until 10 grep -q '^State:.S' "/proc/$(pgrep -P "$RUN")/status"
    rm hold-3
    assert_ends_with 0 "$RUN"
    assert_equal "$(sorted finished)" '1 2 3 3 4'
    assert_equal "$(column_of results/sweep/timings.csv size)" '1 2 3 4'
}

@test "two commands on one folder run no point twice, and --fresh will not pull it from under them" {
    start_and_hang
    shoal run sweep.ini --no-report 2>second.log 3>&- &
    wait_until 20 grep -q 'Waiting for another command' second.log
    run -2 shoal run sweep.ini --fresh
    assert_output 'is in use'
    rm hold-3
    assert_ends_with 0 $!
    assert_ends_with 0 "$RUN"
    assert_each_ran_once
}

@test "a timeout ends the whole tree, even what ignores SIGTERM or has left the session" {
    cat >tree <<'TREE'
#!/bin/sh
exec 9>>alive
flock -s 9
[ "$1" = 1 ] || exit 0
trap '' TERM
(setsid sleep 100 &)
sleep 100
TREE
    chmod +x tree
    run -1 shoal run workload=command 'command=./tree {size}' size=1,2 timeout=1s rounds=1 --no-report
    assert_equal "$(cells results/command/timings.csv status | xargs)" 'timeout ok'
    nothing_is_alive
}

@test "a rank that crashes or hangs fails its point alone" {
    cat >rank <<'RANK'
#!/bin/sh
exec 9>>alive
flock -s 9
case $1-${OMPI_COMM_WORLD_RANK-$PMI_RANK} in
crash-1) kill -SEGV $$ ;;
hang-1) exec sleep 100 ;;
esac
exec shoal-example 4 4 1 plain
RANK
    chmod +x rank
    run -1 shoal run workload=command 'command=./rank {fate}' param.fate=crash,hang,live parallel=mpi \
        ranks=2 oversubscribe=yes timeout=6s rounds=1 'extract.ranks=(\d+) ranks' --no-report
    assert_equal "$(cells results/command/timings.csv status | xargs)" 'failed timeout ok'
    assert_output 'Segmentation fault'
    nothing_is_alive
}

@test "a full disk" {
    unshare -rm true || skip_or_fail 'this machine forbids private mounts'
    write_job
    mkdir results
    # The disk fills up when the third point starts.
    sed -i '3i [ "$1" != 3 ] || [ -e filled ] || { touch filled; cat /dev/zero >results/filler; }' job
    cat >inside <<'INSIDE'
mount -t tmpfs -o size=300k none results
shoal run sweep.ini size=1..60 --no-report 2>full.log
echo $? >full.code
shoal status results/sweep --csv >full.csv
rm results/filler
: >finished
shoal run sweep.ini size=1..60 --no-report && cp results/sweep/timings.csv .
INSIDE
    unshare -rm sh inside
    assert_equal "$(<full.code)" 3
    assert_contains "$(<full.log)" 'No space left on device'
    (($(cells full.csv size state=done | wc -l) >= 2))
    assert_equal "$(sorted finished)" "$(column_of full.csv size state=pending)"
    assert_equal "$(column_of timings.csv size status=ok)" "$(seq 60 | sorted)"
}

@test "a disk that is full from the start, or too small for the catalogue, keeps no temporary file" {
    unshare -rm true || skip_or_fail 'this machine forbids private mounts'
    mkdir results
    cat >inside <<'INSIDE'
mount -t tmpfs -o size=64k,nr_inodes=12 none results
shoal run workload=command 'command=true {size}' size=1..2000 --no-report
echo "exit $?: $(ls -A results/command | xargs)."
for name in 1 2 3 4 5 6 7 8 9; do touch results/$name; done
shoal run workload=command command=true -o results/other
echo "exit $? without inodes"
INSIDE
    run unshare -rm sh inside
    assert_output 'catalogue.csv: No space left on device'
    assert_output 'exit 3: format locks.'
    assert_output 'exit 3 without inodes'
}
