#!/usr/bin/env bats
# shoal game: Delamain as a benchmark.

load ../support/common

result() {
    shoal-game repeat=1 warmup=0 oversubscribe=yes "${@:2}" >result.csv
    cells result.csv "$1"
}

@test "every variant, thread count and schedule gives one checksum" {
    for way in variant=bfs variant=bitbfs 'threads=3 schedule=static' 'threads=3 schedule=dynamic'; do
        # shellcheck disable=SC2086 # a way is a list of keys
        assert_equal "$(result checksum players=2 $way)" 0x690e8d63cebb4e54
    done
}

@test "work is the number of moves" {
    assert_equal "$(result work games=5 players=2 steps=5)" 10
}

@test "a static schedule leaves the threads with uneven shares" {
    assert_equal "$(result busiest_thread games=3 steps=3 threads=2 schedule=static | cut -c 1-4)" 1.33
}

@test "weak scaling multiplies the games" {
    assert_equal "$(result work games=5 steps=3 threads=2 scaling=weak)" 10
}

@test "a board that is too small or too large is refused" {
    run -2 shoal-game size=7
    run -2 shoal-game size=257
    assert_output 256
}
