#!/usr/bin/env bats
# What drivers show to a person: the table, bare words, the usage and the help.

load ../support/common

on_terminal() {
    needs script
    run -0 in_terminal 80 "$*"
}

@test "a driver prints a table on a terminal, and CSV in a pipe or for a sweep" {
    on_terminal shoal queue size=10 repeat=3
    assert_line 'median ... 3 repetitions'
    assert_line 'checksum ... 0xda5cdc5039a4b053'
    refute_output experiment,
    on_terminal 'shoal queue size=10 repeat=1 | cat'
    assert_output experiment,workload,
    on_terminal shoal queue size=10 repeat=1 round=1
    assert_output experiment,workload,
    timeout 60 mpirun -n 1 shoal-ocean variant=mpi size=16 repeat=1 >ranks.csv
    assert_equal "$(cells ranks.csv status)" ok
}

@test "a bare number is the size and a bare word the variant, unless a file has that name" {
    assert_equal "$(shoal ocean 100 repeat=1 | cells - width height=100)" 100
    assert_equal "$(shoal ocean openmp 32 repeat=1 | cells - variant size=32)" openmp
    printf '[a]\nsize = 24\n' >./100
    assert_equal "$(shoal ocean 100 repeat=1 | cells - size)" 24
}

@test "bare snakes show their usage on a terminal, and are timed in a pipe" {
    on_terminal shoal snakes
    assert_output 'Usage: shoal snakes gSize nSnakes snakeSize nSteps'
    assert_equal "$(shoal snakes | cells - status rep=1)" ok
}

@test "on a terminal the snakes pick a seed that repeats the start; in a pipe it is 1" {
    start=(shoal snakes 30 8 1 0 print_ms=1)
    on_terminal "${start[@]}"
    [[ $output =~ seed=([0-9]+) ]]
    seed=${BASH_REMATCH[1]}
    assert_output "$("${start[@]}" seed="$seed" | sed -n 2p)"
    on_terminal "${start[@]}" seed=1
    refute_output seed=
    assert_output "$("${start[@]}" 2>said | sed -n 2p)"
    [[ ! -s said ]]
}

@test "each driver's help fits 80 columns, and ends with an example that runs" {
    for workload in game ocean queue snakes; do
        run -0 shoal "$workload" --help
        assert_equal "$(awk 'length > 80' <<<"$output")" ''
        read -ra example <<<"${lines[-1]}"
        assert_equal "${example[*]:0:2}" "shoal $workload"
        "${example[@]}" repeat=1 warmup=0 inspect=no oversubscribe=yes >/dev/null
    done
}
