# shoal history.

load ../support/common
load ../support/pairing

took='extract.seconds=took (\S+) s'

@test "history names the first label after a step, and fails while the point stands worse" {
    nights 1 30 18 >nights.csv
    run -1 --separate-stderr shoal history nights.csv --csv
    assert_equal "${lines[0]}" experiment,point,metric,label,before,after,ratio,verdict
    assert_equal "$(cells - label,verdict <<<"$output")" n18:slower
    assert_stderr 'since n18'
    run -0 shoal history nights.csv --threshold 20%
    nights 1 30 99 >flat.csv
    run -0 --separate-stderr shoal history flat.csv --csv
    assert_equal "${#lines[@]}" 1
    assert_stderr '1 point over 30 runs'
}

@test "history follows its sources, passes a slowdown that was mended or lasted one night, and charts" {
    draw_charts
    needs gnuplot
    local night=0 seconds
    echo 'took 3 s' >2.txt
    for seconds in 1 1 1 1.3 1.3 1.3 1 1 1 2 1 1; do
        echo "took $seconds s" >1.txt
        shoal run workload=command "command=sh -c 'cat {size}.txt'" size=1,2 rounds=1 "$took" --no-report -o "night$((++night))"
    done
    run -0 --separate-stderr shoal history night{1..12} --csv -o pages
    assert_equal "$(cells - label point=size=1 <<<"$output" | xargs)" 'night4 night7'
    assert_equal "$(cells - verdict <<<"$output" | xargs)" 'slower faster'
    assert_contains "$(cat pages/charts/command-size_1.svg)" '1.30 s from night4'
    assert_contains "$(cat pages/history.html)" '2 points over 12 runs: 2 steps'
    run -1 shoal history night{1..5}
    run -0 shoal history night{5..1}
    run -0 shoal history night1 night4
    assert_output 'Nothing was tested'
    run -2 shoal history night{1..3} -o night1
}

@test "a rate that steps down is slower" {
    shoal run workload=command 'command=echo {r}' param.r=10,10,10,8,8 label=a,b,c,d,e zip=r,label methods=r \
        'extract.rate=(.+)' unit.rate=GB/s rounds=1 --no-report -o out
    run -1 --separate-stderr shoal history out --objective rate --csv
    assert_equal "$(cells - metric,label,before,after,ratio,verdict <<<"$output")" rate:d:10:8:0.8:slower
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
    assert_output 'Not confirmed yet'
    grep -q 'missing in the last run (1 point): .*size=2' <<<"$output"
}

# series VALUE...: a history with a run for each.
series() { printf '%s\n' "$@" | awk 'BEGIN { print "label,seconds" } { print "n" NR "," $1 }' >t.csv; }

@test "a step that rests on one run, or on nights like earlier odd ones, fails only with --strict" {
    local calm=(1 1 1 1 1 1)
    series "${calm[@]}" 1.25
    run -0 --separate-stderr shoal history t.csv --csv
    assert_equal "$(cells - label,verdict <<<"$output")" n7:unconfirmed
    assert_stderr 'Not confirmed yet'
    run -1 shoal history t.csv --strict
    series "${calm[@]}" 1.25 1.25
    run -1 shoal history t.csv
    series "${calm[@]}" 1.25 1.25 1.25 2
    run -1 shoal history t.csv
    assert_output 'since n7'
    series 0.8 "${calm[@]}"
    run -0 shoal history t.csv
    series "${calm[@]}" 0.8 0.8 0.8 "${calm[@]}"
    run -0 shoal history t.csv
    series 1 1 1.25 1 1 1.25 1 1 1.25 1 1 1.25 1 1 1.25 1.25
    run -0 shoal history t.csv
    series "${calm[@]}" 1.25 "${calm[@]}" 1.25 1.25
    run -1 shoal history t.csv
    awk -F , 'NR == 1 { print "size," $0; next } { for (size = 1; size <= 20; size++) print size "," $1 "," (size > 1 ? 1 : $2) }' t.csv >many.csv
    run -0 shoal history many.csv
    run -1 shoal history many.csv --strict
    series "${calm[@]}"
    run -0 shoal history t.csv --strict
}

@test "flat suites with odd nights seldom fail, and a step in one of their points does" {
    local seed alarms=0
    for seed in {1..20}; do
        suite "$seed" 1 | shoal history - >/dev/null 2>&1 || ((++alarms))
    done
    ((alarms <= 1))
    suite 1 1.2 >t.csv
    run -1 shoal history t.csv
    assert_output 'Regression: timings, name=b1 has been'
}

@test "a changed checksum is named, and the point is still followed" {
    printf '%s\n' label,seconds,checksum a,1,x b,1,x c,1,x d,2,y e,2,y >t.csv
    run -1 shoal history t.csv
    assert_output 'changed at d.'
    assert_output 'since d'
}

@test "a step of exactly the threshold is no regression, as in compare" {
    printf '%s\n' label,seconds {a,b,c},1 {d,e,f},1.05 >t.csv
    run -0 --separate-stderr shoal history t.csv --csv
    assert_equal "$(cells - label,ratio,verdict <<<"$output")" d:1.05:slower
    run -1 shoal history t.csv --threshold 4.9%
}

@test "a step is the same size in both directions" {
    printf '%s\n' label,seconds {a,b,c},1 {d,e,f},1.0203 {g,h,i},1 >t.csv
    assert_equal "$(shoal history t.csv --csv | cells - label,verdict | xargs)" 'd:slower g:faster'
}

@test "history puts versions that a pattern or a sorted file gave in their own order" {
    local minor
    for minor in {6..13}; do
        printf 'name,seconds\nsolve,%s\n' $((minor > 9 ? 2 : 1)) >"v1.$minor.csv"
        echo "1.$minor,$((minor > 9 ? 2 : 1))" >>rows
    done
    run -1 shoal history v1.*.csv
    assert_output 'since v1.10'
    { echo label,seconds && sort rows; } >labels.csv
    run -1 shoal history labels.csv
    assert_output 'since 1.10'
    run -0 shoal history v1.{13..6}.csv
}

@test "a regression's sentence names the runs that its table does" {
    write() { printf '%s\n' "$@" | awk 'BEGIN { print "label,seconds" } { print "n" NR "," $1 }'; }
    write 1 1 1 1 1 0.5 0.5 0.5 0.5 0.5 1 1 1 1 1 1 1 1 1 1 >back.csv
    run -1 shoal history back.csv
    assert_line 'Regression ... since n11 ... from n6.'
    write 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1.5 3 >late.csv
    run -1 --separate-stderr shoal history late.csv --csv
    assert_equal "$(cells - label,after verdict=slower <<<"$output")" n19:2.25
    assert_stderr 'since n19'
}

@test "labels that share their rounds show each step, also of one run, and a gap before a step is told" {
    local sweep=(workload=command 'command=cat {label}.txt' 'extract.seconds=(\S+)' rounds=6 --no-report)
    local label=0 seconds
    for seconds in 1 1 2 2 - 4 4 9 19 1 3; do
        ((++label))
        echo "$seconds" >"c$label.txt"
    done
    run -1 shoal run "${sweep[@]}" "label=$(seq -s , -f c%g 10)" -o ten
    run -0 --separate-stderr shoal history ten --csv
    assert_equal "$(cells - label verdict=slower <<<"$output" | xargs)" 'c3 c6 c8 c9'
    assert_stderr 'The step at c6 may have come as early as c5'
    run -0 shoal run "${sweep[@]}" label=c1,c2,c11 -o last
    run -1 shoal history last
    assert_line 'Regression ... 3.00 s since c11'
}
