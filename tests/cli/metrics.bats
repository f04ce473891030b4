#!/usr/bin/env bats
# Metrics of the user's own program: tables, units, formulas, requirements and objectives.
# shellcheck disable=SC2016 # dollars in single quotes are for the programs under test

load ../support/common
load ../support/sweep

metrics=results/command/metrics.csv
timings=results/command/timings.csv

@test "a table gives each coordinate its samples, interval, unit and derived metrics" {
    draw_charts
    cat >table.ini <<'INI'
workload = command
command  = printf '%s\n' '8 bytes in 2.{round} usec' '1024 bytes in 4 usec'
rounds   = 7
extract.latency  = (?<bytes>\d+) bytes in (\S+) usec
unit.latency     = us
derive.bandwidth = bytes / latency
unit.bandwidth   = MB/s
objective = latency
INI
    run -0 shoal run table.ini
    local file=results/table/metrics.csv
    assert_equal "$(cells $file unit,better,samples,median,ci_low,ci_high metric=latency bytes=8)" us:lower:7:2.4:2.1:2.7
    assert_equal "$(cells $file median,better metric=bandwidth bytes=1024)" 256:higher
    assert_contains "$(cat results/table/charts/*bandwidth*.svg)" B/s
}

@test "reduce makes one value of several matches" {
    local how expected=(last=2 first=4 min=1 max=9 sum=16 mean=4 median=3) keys=()
    for how in "${expected[@]}"; do
        keys+=("extract.${how%=*}=t=(\S+)" "reduce.${how%=*}=${how%=*}")
    done
    run -0 own_with_report 'command=echo t=4 t=9 t=1 t=2' "${keys[@]}"
    for how in "${expected[@]}"; do
        assert_equal "$(cells $metrics median "metric=${how%=*}")" "${how#*=}"
    done
}

@test "a time may carry its own unit, and unit.seconds gives that of a bare number" {
    run -0 own 'command=echo took {text}' 'param.text=22.5 us, 840 ms, 1m2.5s, 1:02.5, 1:00:01, 250' \
        'extract.seconds=took (.+)' unit.seconds=ms 'extract.wait=took (.+)' unit.wait=ms
    assert_equal "$(cells $timings seconds | xargs)" '2.25e-05 0.84 62.5 62.5 3601 0.25'
    assert_equal "$(cells $timings wait 'param.text=1m2.5s')" 62500
}

@test "a group that cuts a number in two fails the point" {
    local example
    for example in '1.5e-05 s|([0-9.]+) s' '12.5 s|.*([0-9.]+) s' '12.5 s|(\d+) s' 't=1.5e3|t=([0-9.]+)' \
        't=12.5|t=(\d+)' 't = -3 s|(\d+) s'; do
        run -1 own "command=echo ${example%|*}" "extract.t=${example#*|}" --fresh
        assert_output 'cut a number in two'
    done
    for example in 'took 5.|took (\d+)' 'time.....5 s|(\d+) s' 'steps 1-5 done|(\d+) done' 'v 5.2|v (\d+)\.\d' \
        'v 5.0.3|v (\d+\.\d+)'; do
        run -0 own "command=echo ${example%|*}" "extract.t=${example#*|}" --fresh
        assert_equal "$(cells $timings t)" 5
    done
}

@test "a regex that gives up fails the point, and a long line does not hang" {
    run -1 own "command=echo ab 1 $(printf 'a%.0s' {1..40})-b 2" 'extract.t=(?:a+)+b (\d)?'
    assert_line 'extract.t ... (?:a+)+b (\d)? ... gave up'
    printf '#!/bin/sh\nhead -c 200000 /dev/zero | tr "\\0" .\nprintf "\\n0.5 s\\n"\n' >dots && chmod +x dots
    run timeout 60 shoal run workload=command rounds=1 command=./dots 'extract.seconds=(\S+) s' --no-report --fresh
    [[ $status == 0 && $(cells $timings seconds) == 0.5 ]] || assert_line '(\S+) s ... gave up'
}

@test "a launch that misses a requirement fails, with the values" {
    local keys=('command=echo residual 1e-{size} rate 13' 'size=3,9' 'extract.residual=residual (\S+)' 'extract.gflops=rate (\S+)')
    run -1 own "${keys[@]}" 'require=residual < 1e-6 and gflops > 12'
    assert_output 'residual = 0.001, gflops = 13'
    assert_equal "$(cells $timings status | xargs)" 'failed ok'
    run -1 own 'command=echo 1:5 2:50' 'extract.t=(?<rank>\d):(\d+)' 'require=t < 10'
    assert_line 'rank=2 ... t = 50'
}

@test "a bad expression, an unknown name and a division by zero name their line or their point" {
    local example
    for example in 'derive.x = 2 * (size|s.ini:5: expected ")"' 'derive.x = szie / 2|s.ini:5: ... name "szie"' \
        'derive.x = cube(size)|s.ini:5: ... function "cube"' 'require = t <|s.ini:5: expected a number' \
        'objective = tt|s.ini:5: ... metric "tt"' 'unit.u = us|s.ini:5: ... metric "u"' \
        'derive.x = 8 / (size - 2)|division by zero ... size = 2 ... command: size=2' \
        'exclude = 1 / (size - 2) > 5|s.ini:5: division by zero' 'derive.t = 1|extracted ... derived' \
        'extract.u = (?<size>.)(.)|<size> ... key'; do
        printf 'workload = command\ncommand = echo {size}\nsize = 1, 2\nextract.t = (.+)\n%s\n' "${example%|*}" >s.ini
        run -2 shoal plan s.ini
        assert_line "${example#*|}"
    done
    run -1 own 'command=echo {size}' size=0,1 'extract.t=(.+)' 'derive.x=1 / t'
    assert_line 'size=0: ... derive.x ... division by zero ... t = 0'
    run -1 own command=true derive.a=b derive.b=a
    assert_line 'derive.a ... no value'
}

@test "what is derived from keys is a placeholder, and a later formula needs no launch" {
    local keys=('command=sh -c "echo {side}; echo >>launches"' 'size=27,1000' 'derive.side=round(cbrt(size / ranks))'
        'extract.checksum=(\S+)' rounds=2)
    run -0 shoal run workload=command "${keys[@]}" --no-report
    assert_equal "$(cells $timings checksum | uniq | xargs)" '3 10'
    run -0 shoal run workload=command "${keys[@]}" 'derive.area=side^2'
    assert_equal "$(cells $metrics median,samples metric=area | xargs)" '9:2 100:2'
    assert_equal "$(wc -l <launches)" 4
    keys[2]=derive.side=size
    run -2 shoal run workload=command "${keys[@]}"
    assert_output 'derive.side'
}

@test "an edited regex is applied to all launches, and never pooled with the old one" {
    local keys=(workload=command 'command=echo setup 40 solve 7' rounds=3)
    run -0 shoal run "${keys[@]}" 'extract.n=setup (\d+)' --no-report
    run -0 shoal run "${keys[@]}" 'extract.n=solve (\d+)'
    assert_equal "$(cells $metrics median,samples metric=n)" 7:3
    run -0 shoal run "${keys[@]}" 'extract.n=(\d+)' reduce.n=sum objective=n
    assert_equal "$(cells $metrics median,samples metric=n)" 47:3
    run -0 shoal run "${keys[@]}" 'extract.n=(\d+)'
    assert_equal "$(cells $metrics median metric=n)" 7
}

@test "a metric may have the name of a key, a column or a note" {
    local name keys=()
    for name in timer_resolution size median placement compute_seconds status; do keys+=("extract.$name=x=(\S+)"); done
    run -0 own_with_report 'command=echo x=500 {size}' size=3 "${keys[@]}" 'derive.both=metric.size + size'
    for name in timer_resolution size median placement compute_seconds status; do
        assert_equal "$(cells $metrics median metric=$name)" 500
    done
    assert_equal "$(cells $metrics median metric=both)" 503
    assert_equal "$(cells results/command/summary.csv size,status)" 3:ok
    run -0 cells results/command/summary.csv caveats
    refute_output 'too short'
}

@test "the objective stops the rounds and gives the speed-up" {
    run -0 shoal run workload=command parallel=openmp threads=1,2 oversubscribe=yes budget=1h \
        'command=sh -c "echo t=$((1 + {round} * {round})) $((10 + 5 * {threads})) steps/s"' \
        'extract.seconds=t=(\S+)' 'extract.rate=(\S+) steps/s' unit.rate=steps/s objective=rate
    assert_equal "$(cells results/command/summary.csv samples | xargs)" '6 6'
    assert_contains "$(cells results/command/summary.csv speedup threads=2)" 1.333
}

@test "a formula applies to a shipped workload too" {
    run -0 shoal run workload=queue variant=heap size=100 steps=2 rounds=1 repeat=1 'derive.each=work / size'
    assert_equal "$(cells results/queue/metrics.csv median metric=each)" \
        "$(awk -v work="$(cells results/queue/summary.csv work)" 'BEGIN { print work / 100 }')"
}

@test "Shoal's own time for a long table counts against the budget, also in a copy of timings.csv" {
    run -0 shoal run workload=command "command=sh -c 'shuf -n 10000 -r -i 1000-1300 | cat -n'" budget=0.2s \
        'extract.latency=(?<row>\d+)\t(\d+)' objective=latency -o results --no-report
    # What all but the last launch took, which must have left some of the budget.
    local took rounds
    read -r rounds took < <(awk -F , '$2 == "launch" { sum += last; n++; last = $7
        if (match($0, /@own_cpu=[0-9.]+/)) last += substr($0, RSTART + 9, RLENGTH - 9) }
        END { print n, sum }' results/launches/*)
    grep -q @own_cpu= results/launches/*
    holds "$rounds == 6 || $took < 0.2"
    run -0 shoal report results/timings.csv -o copy
    refute_output unfinished
}
