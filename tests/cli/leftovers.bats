#!/usr/bin/env bats
# What a launch leaves running, and input that never comes.
# shellcheck disable=SC2016 # dollars in single quotes are for the programs under test

load ../support/common
load ../support/sweep

timings=results/command/timings.csv
ALL_KINDS=('parallel=serial,openmp,mpi' ranks=2 oversubscribe=yes)

# script NAME TEXT: while it or any child of its lives, nothing_is_alive fails.
script() {
    printf '#!/bin/bash\nexec 9>>alive\nflock -s 9\n%s\n' "$2" >"$1"
    chmod +x "$1"
}

@test "work that outlives its command fails the launch, is named, and is ended" {
    script start 'case $1 in job) sleep 100 & ;; daemon) (setsid sleep 100 >/dev/null 2>&1 &) ;; esac
        until pgrep -xf "sleep 100" >/dev/null; do :; done'
    run -1 own 'command=./start {how}' param.how=job,daemon "${ALL_KINDS[@]}"
    assert_equal "$(cells $timings status | uniq -c | xargs)" '6 failed'
    assert_line 'left "sleep 100" running'
    nothing_is_alive
}

# On a busy machine the work may need more than its moment, and then the launch fails.
@test "short work in the background is never left out of the time" {
    run own 'command=sh -c "sleep 0.1 >/dev/null &"' "${ALL_KINDS[@]}"
    local seconds
    for seconds in $(cells $timings seconds status=ok); do holds "$seconds >= 0.1"; done
    ((status == 0)) || assert_line 'left ... running'
    assert_equal "$(cells $timings status | wc -l)" 3
}

@test "a program that crashes in the background fails the launch" {
    run -1 own 'command=sh -c "(sleep 0.15; exit 3) &"'
    assert_line 'left ... running'
}

@test "a helper may finish, and its time is not the program's" {
    # This tee can go on only a second after the command has ended.
    mkfifo slow
    (sleep 1 && cat slow >copy) 3>&- &
    script print 'exec > >(exec tee slow)
        until [[ $(</proc/$!/comm) == tee ]]; do :; done
        echo all of it'
    run -0 own command=./print 'extract.checksum=all of (\S+)'
    wait $!
    assert_equal "$(<copy)" 'all of it'
}

@test "the helpers of a lone MPI program and of Python's pools fail no launch" {
    run -0 own 'command=shoal-example 4 4 1 plain' parallel=serial,openmp
    command -v python3 >/dev/null || skip 'no Python'
    printf '%s\n' 'import multiprocessing, sys' 'if __name__ == "__main__":' \
        '    with multiprocessing.get_context(sys.argv[1]).Pool(1) as pool: pool.map(abs, [1])' >pool.py
    run -0 own 'command=python3 pool.py {start}' param.start=spawn,forkserver parallel=serial,threads
}

@test "a server that prepare starts serves its launch, may print, and then ends" {
    mkfifo asked answer
    script serve '(read -r word <asked; head -c 200000 /dev/zero; echo "$word" >answer; sleep 100) &'
    run -0 own prepare=./serve 'command=sh -c "echo hello >asked; cat answer"' rounds=2 timeout=30s \
        'extract.checksum=(\S+)' parallel=serial,openmp
    assert_equal "$(cells $timings checksum | xargs)" 'hello hello hello hello'
    nothing_is_alive
}

@test "a named pipe is read once it has a writer, and without one the timeout holds" {
    mkfifo pipe
    run -1 own command=cat stdin=pipe timeout=0.2s
    assert_line 'pipe: No data available'
    echo 42 >pipe 3>&- &
    run -0 own command=cat stdin=pipe 'extract.checksum=(\S+)' -o written
    assert_equal "$(cells written/timings.csv checksum)" 42
}

has_pipe_open() {
    local worker
    worker=$(pgrep -P "$1") && find "/proc/$worker/fd" -lname "$PWD/pipe" | grep -q .
}

has_ended() {
    [[ ! -e /proc/$1 ]] || grep -qs '^State:.Z' "/proc/$1/status"
}

@test "a sweep that waits for a named pipe can be stopped and killed" {
    mkfifo pipe
    local signal worker
    for signal in INT TERM KILL; do
        env --default-signal=INT shoal run workload=command command=cat stdin=pipe --no-report \
            -o "$signal" >log 2>&1 3>&- &
        wait_until 20 has_pipe_open $!
        worker=$(pgrep -P $!)
        kill "-$signal" $!
        wait_until 20 has_ended "$worker"
    done
}

@test "a sweep that hangs in its own work does not outlive kill -9" {
    # A file of the results becomes a named pipe that nobody writes.
    script block 'rm -f out/manifests.csv; mkfifo out/manifests.csv; touch blocked'
    shoal run workload=command command=./block --no-report -o out >log 2>&1 3>&- &
    wait_until 20 test -e blocked
    wait_until 20 nothing_is_alive
    local worker
    worker=$(pgrep -P $!)
    kill -KILL $!
    wait_until 30 has_ended "$worker"
}

@test "the sleep of a monitor that was killed is no work" {
    run -0 shoal run workload=command rounds=1 --no-report -o out \
        'command=sh -c "(while :; do sleep 30; done) & sleep 1.1; kill $!; wait"'
    (($(cells out/timings.csv seconds | cut -d . -f 1) < 10))
}
