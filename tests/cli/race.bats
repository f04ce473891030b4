# shoal race.

load ../support/common
load ../support/pairing

took='extract.seconds=took (\S+) s'

@test "a race stops when the answer is known, says it in a sentence, and leaves nothing behind" {
    mkdir tmp
    TMPDIR=$PWD/tmp run -0 shoal race 'echo took 1 s' 'echo took 1.03 s' 'echo took 0.5 s' 'echo took 1 s' "$took"
    assert_output "'echo took 1.03 s' is slower than 'echo took 1 s': it takes 1.030 times as long (95% interval 1.030 to 1.030)"
    assert_output "'echo took 0.5 s' is faster"
    assert_output "'echo took 1 s [label=4]' is as fast as"
    assert_output 'after 11 rounds'
    assert_equal "$(find . | paste -sd ' ')" '. ./tmp'
}

@test "--csv has the columns of compare, and --threshold makes a race a check" {
    local commands=("$REPLAY drifting 1 1" "$REPLAY drifting 1 1.2" "$took")
    shoal race --csv "${commands[@]}" >race.csv
    printf 'size,seconds\n1,1\n' >t.csv
    assert_equal "$(head -n 1 race.csv)" "$(shoal compare t.csv t.csv --csv | head -n 1)"
    assert_equal "$(cells race.csv verdict)" slower
    run -1 shoal race --threshold 10% "${commands[@]}"
    run -0 shoal race --threshold 30% "${commands[@]}"
}

@test "a race goes by its objective, in the current folder, for each value of a list" {
    printf '%s\n' '#!/bin/sh' "echo rate \$1" >rate
    chmod +x rate
    local race=('./rate {n}' './rate 2{n}' 'param.n=1,5' 'extract.rate=rate (\S+)' unit.rate=GB/s objective=rate)
    assert_equal "$(shoal race --csv "${race[@]}" | cells - metric,ratio,verdict | xargs)" 'rate:21:faster rate:5:faster'
    run -0 shoal race "${race[@]}"
    assert_output "'./rate 2{n} [n=5]' is better than './rate {n} [n=5]': its rate is 5.000 times as high"
}

@test "a race tells of a spent budget, a command that fails, and bad input" {
    run -0 shoal race 'sleep 0.1' 'sleep 0.2' --budget 0.5s
    assert_output 'cannot yet be told from'
    assert_output 'raise --budget'
    assert_output 'about ten rounds'
    run -0 shoal race true true rounds=3
    assert_output 'rounds`.'
    run -1 shoal race true false
    assert_output "'false' is out of the race: exit code 1"
    run -2 shoal race true
    run -2 shoal race true true --budget soon
    run -2 shoal race true true treads=2
    assert_output 'did you mean "threads"'
}

@test "one command with two settings is named by them" {
    run -0 shoal race 'echo took {size} s' 'echo took {size} s' size=1 2.size=2 "$took"
    assert_output "'echo took {size} s [label=2] [size=2]' is slower than 'echo took {size} s [size=1]'"
}

@test "a check that could not decide exits 3" {
    run -3 shoal race 'sleep 0.1' 'sleep 0.5' --budget 0.5s --threshold 5%
    assert_line 'Undecided ... raise --budget'
    run -3 shoal race true true --budget 1us --threshold 5%
    # Surely slower, but by 4% in some rounds and by 6% in others.
    # shellcheck disable=SC2016 # the dollar is for the command
    run -3 shoal race 'echo took 100 s' 'sh -c "echo took $((104 + {round} % 2 * 2)) s"' "$took" rounds=20 --threshold 5%
    assert_output 'is slower than'
    run -1 shoal race true true false rounds=3 --threshold 5%
}
