#!/usr/bin/env bats
# shoal watch, in a real terminal.

load ../support/common
load ../support/terminal

@test "it helps, refuses bad input, and is no workload" {
    run -0 shoal-watch --help
    assert_output shark_lifespan
    run -2 shoal-watch --describe
    run -2 shoal-watch variant=mpi
    run -2 shoal-watch </dev/null
    assert_line 'shoal-watch: ... terminal'

    open_terminal 80 24 shoal-watch fish=0.9 sharks=0.9
    ends_with 2
    see 'add up to more than 1'
    open_terminal 80 24 shoal-watch threads=2
    ends_with 2
    see 'variant=serial has one thread'
    open_terminal 80 24 shoal-watch size=1e8
    ends_with 2
    see 'more memory than is at hand'
}

@test "it fails if OpenMP withholds threads, and leaves the terminal as it was" {
    for limit in OMP_THREAD_LIMIT=1 OMP_MAX_ACTIVE_LEVELS=0; do
        open_terminal 80 24 "$limit" shoal-watch variant=openmp threads=2
        ends_with 1
        see 'shoal-watch: OpenMP gave 1 of the 2 threads'
    done
    open_terminal 80 24 OMP_STACKSIZE=1000000G shoal-watch variant=openmp threads=2
    ends_with 1
}

@test "OMP_DYNAMIC takes none of its threads away" {
    open_terminal 80 24 OMP_DYNAMIC=true shoal-watch variant=openmp threads=$(($(nproc) + 1)) steps=3
    see 'generation 3 '
    press q
    ends_with 0
}

@test "in ASCII it fills the window with the ocean that the benchmark computes" {
    shoal-ocean width=80 height=22 steps=25 seed=7 repeat=1 >ocean.csv
    local fish sharks
    fish=$(cells ocean.csv fish_count) sharks=$(cells ocean.csv shark_count)
    open_terminal 80 24 LC_ALL=C TERM=vt100 shoal-watch steps=25 seed=7 speed=1000
    see 'generation 25 ' paused "fish $fish " "sharks $sharks "
    assert_equal "$(screen | sed -n 2,23p | tr -cd '.:' | wc -c)" "$fish"
    assert_equal "$(screen | sed -n 2,23p | tr -cd xX | wc -c)" "$sharks"
    press q
    ends_with 0
}

@test "keys step, change the speed, run, pause and restart" {
    open_terminal 80 24 shoal-watch steps=0 variant=openmp threads=2
    see 'generation 0 ' 'paused 10/s' ▄
    press n n n + + -
    see 'generation 3 ' 'paused 20/s'
    press Space
    see 'speed 20/s' 'generation 1'
    press Space r
    see paused 'generation 0 '
    press C-c
    ends_with 130
}

@test "a large ocean can be panned and zoomed out, in a window of any size" {
    open_terminal 80 24 shoal-watch size=300 steps=0 ascii=yes
    see 'Z zoom'
    local row
    row=$(screen | sed -n 10p | cut -c 9-40)
    press Right Down +
    see 'paused 20/s'
    assert_equal "$(screen | sed -n 2p | cut -c 1-32)" "$row"
    press z z
    see 1:4
    pane resize-window -t main -x 20 -y 4
    see 'Window too small'
    pane resize-window -t main -x 100 -y 30
    see 'generation 0 '
    press q
    ends_with 0
}

@test "the help of watch and of play fits 80 columns and ends with an example" {
    for command in watch play; do
        "shoal-$command" --help >help.txt
        assert_equal "$(awk 'length > 80' help.txt)" ''
        assert_contains "$(tail -n 1 help.txt)" "shoal $command "
    done
}
