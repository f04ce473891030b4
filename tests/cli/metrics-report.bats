# Metrics other than time, from a program's output to the report and to compare.

load ../support/common

# measure FOLDER SPEED [KEY=VALUE...]: a solver whose rate is SPEED times its threads.
measure() {
    cat >solver.sh <<'SH'
#!/bin/sh
set -- "$(cat speed)" "$1"
echo "rate $(($1 * $2)) offset $(($2 - 2))"
for bytes in 1 10 100; do echo "$bytes bytes in $((1200 * bytes / $1)) us"; done
echo "Copy: $1"
echo "Triad: $((2 * $1))"
SH
    chmod +x solver.sh
    echo "$2" >speed
    cat >sweep.ini <<'INI'
[solver]
workload = command
command = ./solver.sh {threads}
parallel = openmp
threads = 1, 2
oversubscribe = yes
rounds = 6
extract.rate = rate (\S+)
unit.rate = GFLOP/s
extract.min = offset (\S+)
better.min = lower
extract.latency = (?<bytes>\d+) bytes in (\S+) us
unit.latency = us
extract.stream = (?<kernel>\w+): (\S+)
unit.stream = MB/s
objective = rate
INI
    shoal run sweep.ini --no-report -o "$1" "${@:3}"
    PATH=$BIN shoal report "$1" >"$1.out"
}

@test "every metric has its rows and its chart, and speed-up follows the objective" {
    measure out 100
    assert_contains "$(head -1 out/metrics.csv)" ",bytes,kernel,metric,unit,better,samples,median,ci_low,ci_high"
    assert_equal "$(cells out/metrics.csv ci_high metric=latency threads=1 | xargs)" "12 120 1200"
    assert_equal "$(cells out/metrics.csv better metric=stream kernel=Copy threads=2)" higher
    assert_equal "$(cells out/summary.csv speedup | xargs)" "1 2"
    assert_equal "$(cells out/summary.csv metric.rate | xargs)" "100 200"
    assert_equal "$(cells out/summary.csv metric.min | xargs)" "-1 0"
    assert_equal "$(cells out/summary.csv median)" "$(cells out/metrics.csv median metric=seconds)"
    assert_contains "$(cat out/charts/solver-latency-bytes.gp)" 'y_label = "latency (us)"'
    assert_contains "$(cat out/charts/solver-stream.gp)" 'kernel=Triad'
    assert_contains "$(cat out/report.md)" "with 200 GFLOP/s: a speed-up of 2.00"

    PATH=$BIN shoal report out --objective min
    assert_equal "$(cells out/summary.csv speedup | xargs)" ""
    run -2 shoal report out --objective speed
    assert_output "--objective speed: no point of out has that metric"
}

@test "a halved rate is a regression, and other metrics get verdicts" {
    measure old 100
    measure new 50
    run -1 --separate-stderr shoal compare old new --csv
    echo "$output" >changes.csv
    assert_equal "$(cells changes.csv ratio metric=rate | xargs)" "0.5 0.5"
    assert_equal "$(cells changes.csv regression metric=rate | xargs)" "yes yes"
    assert_equal "$(cells changes.csv verdict metric=latency | sort -u)" slower
    assert_equal "$(cells changes.csv regression metric=latency | sort -u)" no
    assert_equal "$(cells changes.csv verdict metric=min | xargs)" "same same"
    run -0 --separate-stderr shoal compare new old --csv
    assert_equal "$(cells - verdict metric=rate <<<"$output" | xargs)" "faster faster"
    run -0 shoal compare old new --objective min
    run -1 --separate-stderr shoal compare old new --objective latency --csv
    assert_equal "$(cells - metric,verdict regression=yes <<<"$output" | uniq -c | xargs)" "6 latency:slower"
    measure stalled -100
    run -1 --separate-stderr shoal compare old stalled --csv
    assert_equal "$(cells - verdict metric=rate <<<"$output" | xargs)" "slower slower"
}

@test "with a size for each rank, threads share the work" {
    cat >solver.sh <<'SH'
#!/bin/sh
echo "took $((8 / $1)) s"
SH
    chmod +x solver.sh
    printf '%s\n' 'workload = command' 'command = ./solver.sh {threads}' 'parallel = hybrid' \
        'scaling = weak' 'size = 30' 'ranks = 1, 2' 'threads = 1, 2' 'oversubscribe = yes' \
        'rounds = 1' 'extract.seconds = took (\S+) s' >sweep.ini
    shoal run sweep.ini --no-report -o out
    PATH=$BIN shoal report out
    assert_equal "$(cells out/summary.csv efficiency | xargs)" "1 1 1 1"
    assert_equal "$(cells out/summary.csv speedup cores=4)" 4
}

@test "a run of one rank and one thread is the base of every mix" {
    printf '%s\n' ranks,threads,seconds 1,1,40 4,1,11 1,4,12 4,4,4 >t.csv
    PATH=$BIN shoal report t.csv -o out
    assert_equal "$(cells out/summary.csv speedup cores=16)" 10
}
