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

@test "fill fills the board within its default steps, and obeys any that are given" {
    assert_equal "$(result full_boards strategy=fill games=2)" 2
    assert_equal "$(cells result.csv mean_length) $(cells result.csv steps)" '784 4050000'
    assert_equal "$(result full_boards strategy=fill games=1 steps=100000)" 0
    assert_equal "$(result full_boards games=2) $(cells result.csv steps)" '0 100000'
}

# These ids and this checksum are in folders that users have stored.
@test "nearest keeps its points and its checksums, also where it fills a tiny board" {
    printf '%s\n' '[game]' 'workload = game' 'games = 1' 'cores = 1' 'rounds = 1' >game.ini
    shoal run game.ini -o stored
    assert_contains "$(cat stored/catalogue.csv)" "point,bcd3745e972ecbc0,"
    assert_equal "$(result checksum size=8 games=30000 inspect=no)" 0x8e9fded50c3afe18
    assert_equal "$(cells result.csv full_boards)" 5
}
