# shoal race and shoal history.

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
    run -0 shoal race './rate {n}' './rate 2{n}' param.n=1,5 'extract.rate=rate (\S+)' unit.rate=GB/s objective=rate
    assert_output "'./rate 2{n} [n=5]' is better than './rate {n} [n=5]': its rate is 5.000 times as high"
    assert_output '21.000 times'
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

@test "history names the first label after a step, and fails while the point stands worse" {
    nights 1 30 18 >nights.csv
    run -1 --separate-stderr shoal history nights.csv --csv
    assert_equal "${lines[0]}" experiment,point,metric,label,before,after,ratio,verdict
    assert_equal "$(cells - label <<<"$output") $(cells - verdict <<<"$output")" 'n18 slower'
    assert_stderr 'since n18'
    run -0 shoal history nights.csv --threshold 20%
    nights 1 30 99 >flat.csv
    run -0 shoal history flat.csv
    assert_output '1 point over 30 runs: 0 steps'
}

@test "history follows its sources, passes a slowdown that was mended or lasted one night, and charts" {
    needs gnuplot
    local night=0 seconds
    echo 'took 3 s' >2.txt
    for seconds in 1 1 1 1.3 1.3 1.3 1 1 1 2 1 1; do
        echo "took $seconds s" >1.txt
        shoal run workload=command "command=sh -c 'cat {size}.txt'" size=1,2 rounds=1 "$took" --no-report -o "night$((++night))"
    done
    run -0 --separate-stderr shoal history night{1..12} --csv -o course
    assert_equal "$(cells - label point=size=1 <<<"$output" | xargs)" 'night4 night7'
    assert_equal "$(cells - verdict <<<"$output" | xargs)" 'slower faster'
    assert_contains "$(cat course/charts/command-size_1.svg)" '1.30 s from night4'
    assert_contains "$(cat course/history.html)" '2 points over 12 runs: 2 steps'
    run -1 shoal history night{1..5}
    run -0 shoal history night{5..1}
    run -0 shoal history night1 night4
    assert_output 'Nothing was tested'
    run -2 shoal history night{1..3} -o night1
}

@test "a rate that steps down is slower" {
    shoal run workload=command 'command=echo {r}' param.r=10,10,10,8,8 label=a,b,c,d,e zip=r,label methods=r \
        'extract.rate=(.+)' unit.rate=GB/s rounds=1 --no-report -o out
    run -1 shoal history out --objective rate --csv
    assert_output 'rate,d,10,8,0.8,slower'
    shoal run workload=command 'command=echo 8000' 'extract.rate=(.+)' unit.rate=MB/s rounds=1 --no-report -o later
    run -2 shoal history out later --objective rate
    assert_output 'give all runs one unit'
}

@test "a creep with no step is a regression, and a last run that is worse is named" {
    nights 2 25 99 | LC_ALL=C awk -F , -v OFS=, 'NR > 1 { $3 *= 1.02 ^ NR } 1' >creep.csv
    run -1 shoal history creep.csv
    assert_output 'since n23'
    printf '%s\n' label,size,seconds a,1,1 b,1,1.02 c,1,1.3 a,2,1 b,2,1 >short.csv
    run -0 shoal history short.csv
    assert_output 'to tell that from noise (1 point)'
    grep -q 'missing in the last run (1 point): .*size=2' <<<"$output"
}

@test "a changed checksum is named, and the point keeps its course" {
    printf '%s\n' label,seconds,checksum a,1,x b,1,x c,1,x d,2,y e,2,y >t.csv
    run -1 shoal history t.csv
    assert_output 'changed at d.'
    assert_output 'since d'
}

@test "one command with two settings is named by them" {
    run -0 shoal race 'echo took {size} s' 'echo took {size} s' size=1 2.size=2 "$took"
    assert_output "'echo took {size} s [label=2] [size=2]' is slower than 'echo took {size} s [size=1]'"
}
