# Rounds, paired comparisons, neighbours and searches, through the real command.

load ../support/common
load ../support/pairing

@test "each round has its own order, peers run side by side, and the order can be repeated" {
    local keys=(workload=command "command=sh -c 'echo {size}-{label} >>started'" 'size=1,2,3' 'label=a,b' rounds=8 --no-report)
    shoal run "${keys[@]}" -o first
    mv started once
    shoal run "${keys[@]}" -o second
    cmp started once
    (($(xargs -n 6 <started | sort -u | wc -l) >= 6))
    assert_equal "$(xargs -n 2 <started | grep -cE '^(.)-. \1-.$')" 24
}

@test "a steady point keeps a noisy peer company, and not the point of another problem" {
    cat >job <<'JOB'
#!/bin/sh
if [ "$1 $2" = '1 noisy' ] && [ "$3" -le 3 ]; then echo "took 1.$3 s"; else echo 'took 1 s'; fi
JOB
    chmod +x job
    shoal run workload=command 'command=./job {size} {variant} {round}' size=1,2 variant=calm,noisy 'extract.seconds=took (\S+)' budget=60 -o out
    assert_equal "$(cells out/summary.csv samples size=2 | xargs)" '6 6'
    assert_equal "$(cells out/summary.csv samples size=1 variant=calm)" "$(cells out/summary.csv samples size=1 variant=noisy)"
    (($(cells out/summary.csv samples size=1 variant=calm) > 12))
}

@test "5% shows through drift when paired, and the points are marked as drifting" {
    run -0 duel drifting 1 1.05 rounds=40
    assert_equal "$output" 'slower covered'
    assert_contains "$(cat duel.log)" '1 is paired'
    shoal report duel --baseline 'label = old'
    assert_contains "$(cells duel/summary.csv caveats label=new)" drifting
    run ! grep -e 'points marked.*drifting' -e 'not paired' duel/report.md
    LC_ALL=C awk -v low="$(cells duel/summary.csv speedup_low label=new)" -v high="$(cells duel/summary.csv speedup_high label=new)" \
        'BEGIN { exit !(0.92 < low && low < 1 / 1.05 && 1 / 1.05 < high && high < 0.985) }'
}

@test "equal programs are the same where every other launch is slower, and on recorded times" {
    run -0 duel alternating 1 1 rounds=40
    assert_equal "$output" 'same covered'
    run -0 duel "$ROOT/tests/data/traces/quiet.txt" 1 1 rounds=200
    assert_equal "$output" 'same covered'
}

@test "labels of two runs are not paired, and compare says so" {
    replayed steady 1 out 1 label=a rounds=6 --no-report
    replayed steady 1 out 2 label=b rounds=6 --no-report
    run -1 --separate-stderr shoal compare out --old 'label = a' --new 'label = b' --csv
    assert_stderr 'not paired'
    assert_equal "$(cells - regression metric=seconds <<<"$output")" yes
    run -0 shoal report out --baseline 'label = a'
    assert_equal "$(grep -c 'not paired' out/report.md)" 1
}

@test "the points without a label can be picked" {
    local keys=(workload=command 'command=echo 2' 'extract.seconds=(.+)' rounds=3 --no-report -o out)
    shoal run "${keys[@]}"
    shoal run "${keys[@]}" label=new
    assert_equal "$(shoal compare out --old 'label = ""' --new 'label = new' --csv | cells - ratio)" 1
}

@test "--old and --new match the keys that were chosen, and refuse what picks nothing or both" {
    printf '%s\n' variant,cores,threads,seconds omp,1,1,4 omp,2,2,2 mpi,1,1,8 mpi,2,1,6 hybrid,2,2,1 >t.csv
    shoal compare t.csv --old 'variant = omp' --new 'variant != omp' --csv >out.csv
    assert_equal "$(cells out.csv ratio | xargs)" '2 3 0.5'
    run -2 shoal compare t.csv --old 'variant = omp'
    run -2 shoal compare t.csv --old 'varient = omp' --new 'variant = mpi'
    assert_line '"varient" ... "variant"'
    run -2 shoal compare t.csv --old 'variant = omp' --new 'variant = cuda'
    assert_line '--new: ... no point'
    run -2 shoal compare t.csv --old 'variant = omp' --new 'cores = 2'
    assert_output 'meets both'
}

@test "--strict fails on a point that failed, is missing or has another checksum" {
    local header=size,seconds,status,checksum rows
    printf '%s\n' $header 1,1,ok,11 2,2,ok,22 >old.csv
    for rows in '1,1,ok,11 2,,failed,' '1,1,ok,11' '1,1,ok,11 2,2,ok,23'; do
        xargs -n 1 <<<"$header $rows" >new.csv
        run -0 shoal compare old.csv new.csv
        run -1 shoal compare old.csv new.csv --strict
        assert_line '--strict: ... 1 point'
    done
    printf '%s\n' $header 1,1,ok,11{,,} 2,2,ok,22{,,} 3,3,ok,33 >new.csv
    run -0 shoal compare old.csv new.csv --strict
    printf '%s\n' $header 1,,failed, 2,,timeout, >new.csv
    run -1 shoal compare old.csv new.csv --strict
}

@test "work on a point's core marks it disturbed, in the terminal and the report's first lines" {
    local cpu hog
    cpu=$(taskset -cp $$ | sed 's/.*: //; s/[-,].*//')
    timeout 20 taskset -c "$cpu" sh -c 'while :; do :; done' 3>&- &
    hog=$!
    run -0 shoal run workload=command 'command=sleep 0.1' rounds=3 -o out
    kill "$hog"
    assert_output 'Other work is using'
    assert_contains "$(cells out/summary.csv caveats)" disturbed
    assert_contains "$(head -n 9 out/report.md)" 'Other work took'
    assert_equal "$(cells out/summary.csv samples)" 3
}

@test "a run warns of another on its CPUs, and does not wait for it" {
    run -0 shoal run workload=command rounds=1 --no-report -o outer \
        "command=sh -c 'shoal run workload=command command=true rounds=1 --no-report -o inner 2>inner.log'"
    assert_contains "$(cat inner.log)" 'Another Shoal run'
}

@test "a search drops what is clearly behind, names the winner, and stays finished" {
    local field=1.0,1.5,1.6,1.7,1.8,1.9,2.0,2.1
    run -0 replayed steady 1 out "$field" search=best rounds=10
    assert_equal "$(cells out/summary.csv caveats | grep -c outrun)" 7
    assert_equal "$(cells out/summary.csv samples param.t=1.0)" 10
    assert_contains "$(cells out/summary.csv caveats param.t=2.1)" outrun
    (($(wc -c <launches) <= 28))
    assert_contains "$(cat out/report.md)" 'fastest is t=1.0'
    run -0 shoal status out
    run -0 replayed steady 1 out "$field" search=best rounds=10 --no-report
    [[ ! -e launches ]]
    run -0 replayed steady 1 out "$field" search=off rounds=10
    assert_equal "$(cells out/summary.csv samples | sort -u)" 10
}

@test "a search resumes, keeps ties, and follows an objective that is better higher" {
    local keys=(search=best 'derive.rate=1 / seconds' unit.rate=1/s objective=rate)
    replayed steady 2 out 1.0,1.001,1.5,1.6,1.7,1.8 "${keys[@]}" rounds=1 --no-report
    replayed steady 2 out 1.0,1.001,1.5,1.6,1.7,1.8 "${keys[@]}" rounds=8
    assert_equal "$(cells out/summary.csv samples | xargs)" '8 8 2 2 2 2'
    grep -Eq 'cannot be told from t=1.0(01)?\.' out/report.md
    run -0 shoal run workload=command 'command=true {n}' param.n=1,2 search=best rounds=1 --no-report -o idle
    assert_line 'search ... nothing to choose'
}

@test "the progress line shows the time left" {
    needs script
    script -qec 'TERM=xterm shoal run workload=command "command=sleep 0.3" rounds=6 --no-report' screen >/dev/null
    grep -Eq 'round 2, point 1 of 1, about [0-9]+ s left' screen
}
