# shoal report and compare on files that Shoal did not write, and on its own timings.csv.

load ../support/common

SAMPLES=$BATS_TEST_DIRNAME/../fuzz/csv

# report FILE [FLAG...], without gnuplot, since drawing is what takes the time.
report() {
    PATH=$BIN shoal report "$@" -o out
}

# table TEXT [FLAG...]
table() {
    printf '%b\n' "$1" >t.csv
    run -0 report t.csv "${@:2}"
}

summary() {
    cells out/summary.csv "$@" | xargs
}

needs_json() {
    run report "$SAMPLES/hyperfine.json"
    [[ $output != *"built without JSON-GLib"* ]] || skip "needs JSON-GLib"
}

@test "the usual names, units and layouts need no flag" {
    local text
    for text in 'Threads,Time\n1,64\n2,32' 'nThreads;Elapsed (ms)\n1;64000\n2;32000' \
        'threads,seconds\n1,1m4.000s\n2,0:32' 'threads,result\n1,64 s\n2,32000 ms' \
        'threads,real_time,time_unit\n1,64,s\n2,32000,ms' '# Run time\n# procs  wall (s)\n 1  64\n 2  32' \
        'Num threads   Wall time\n1   64\n2   32' '| cpus | sim_time |\n|--:|--:|\n| 1 | 64 |\n| 2 | 32 |' \
        'workers,epoch,wall_sec\n1,1,64\n# 1,2,5\n2,1,32' 'size,1 thread (s),2 threads (s)\n9,64,32' \
        'command,mean,stddev,median\nthreads=1,60.5,1.5,64\nthreads=2,30.5,1.25,32'; do
        table "$text"
        assert_equal "$text: $(summary median) $(summary speedup)" "$text: 64 32 1 2"
    done
    table 'Threads,Time\n1,8\n2,4'
    assert_output 'read "Time" as the time. It names no unit, so seconds are assumed'
    table 'Threads,Time\n1,8\n2,4' --column ms=Time
    assert_equal "$(summary median)" '0.008 0.004'
}

@test "a rate is better higher, and is never read as seconds" {
    table 'threads,GFLOP/s\n1,10\n4,34'
    assert_equal "$(summary speedup)/$(summary median)" '1 3.4/'
    run -2 report t.csv --column seconds=GFLOP/s
    assert_output 'write rate= in place of seconds='
    printf 'threads,GFLOP/s\n1,10\n1,10.1\n1,10.2\n1,10.3\n1,10.4\n1,10.5\n' >old.csv
    sed 's/,10/,5/' old.csv >new.csv
    run -1 shoal compare old.csv new.csv
    run -0 shoal compare new.csv old.csv
}

@test "ranks and threads together are the processors" {
    table 'version,procs,threads,time\nserial,1,1,8\nmix,1,1,10\nmix,2,2,4'
    assert_equal "$(summary efficiency cores=4)" 0.5
    table 'cores,threads_per_core,time\n1,1,12\n3,4,2'
    assert_equal "$(summary efficiency cores=12)" 0.5
}

@test "level times get a doubt, and --weak and --strong settle it" {
    table 'nodes,seconds\n1,10\n8,12.5'
    assert_output 'looks like weak scaling'
    assert_output 'add --weak'
    run -0 report t.csv --weak
    assert_equal "$(summary efficiency)" '1 0.8'
    table 'n_procs,n_threads,time,problem_size\n1,1,1,100\n2,2,2,400'
    assert_equal "$(summary efficiency)" '1 0.5'
    run -0 report t.csv --strong
    refute_output weak
    run -2 report t.csv --strong --weak
}

@test "where it is in doubt it asks, and its flags work when pasted" {
    printf 'Device,Open MP,CUDA\nA,8.5,X\nB,4.5,1.5\n' >wide.csv
    run -2 report wide.csv
    eval "report wide.csv ${output##*, add }"
    assert_equal "$(summary median)" '8.5 4.5 1.5'
    run -2 report "$SAMPLES/blocks.dat"
    eval "report \"\$SAMPLES/blocks.dat\" ${output##*, add }"
    assert_equal "$(summary speedup cores=2 grid=200)" 1.6
    printf 'n,io_time,solve_time\n1,0.5,3\n' >two.csv
    run -2 report two.csv
    assert_output 'seconds=solve_time'
}

@test "a wide table has a series for each column, in its own unit" {
    run -0 report "$SAMPLES/wide.md"
    assert_equal "$(summary median variant=list)/$(summary median variant=heap)" '0.5/0.02 0.041'
}

@test "aggregates are never samples" {
    table 'name,seconds\ns/8,1\ns/8,3\ns/8_mean,2\ns/8_stddev,1.4'
    assert_equal "$(summary samples)" 2
    printf 'name,seconds\ns/8_stddev,1.4\n' >t.csv
    run -2 report t.csv
    assert_output 'holds no timings'
}

@test "hyperfine's JSON" {
    needs_json
    assert_equal "$(summary samples)/$(summary speedup threads=2)" '3 1 3 2/2 4'
    run -0 shoal compare "$SAMPLES/hyperfine.json" "$SAMPLES/hyperfine.json"
    head -c 100 "$SAMPLES/hyperfine.json" >cut.json
    run -2 report cut.json
    assert_output cut.json:2
    printf '{"a": %s' "$(printf '[%.0s' {1..500})" >deep.json
    run -2 report deep.json
    assert_output limits
}

@test "Google Benchmark's JSON" {
    needs_json
    run -0 report "$SAMPLES/benchmark.json"
    assert_equal "$(summary samples)/$(summary median)/$(summary size threads=2)" '2 1/3e-07 1.2e-05/64 4096'
    assert_equal "$(cells out/metrics.csv better metric=items_per_second)" higher
}

@test "Extra-P's text" {
    run -0 report "$SAMPLES/extrap.txt" --column cores=p
    assert_equal "$(summary samples)/$(summary speedup)/$(summary visits)" '3 3/1 2/5 7'
    sed '$d' "$SAMPLES/extrap.txt" >short.txt
    run -2 report short.txt
    assert_output '2 POINTS need as many lines of DATA'
}

@test "a copy of timings.csv gives the folder's metrics, tables and charts" {
    cat >s.ini <<'INI'
[a]
workload = command
command = echo 8 bytes {round}.5 us, 64 bytes {size}{round} us, size 7
size = 1, 2
rounds = 3
extract.latency = (?<bytes>\d+) bytes (\S+) us
extract.timer_resolution = size (\d+)
unit.latency = us
derive.Rate = bytes / latency
unit.Rate = MB/s
objective = latency
INI
    shoal run s.ini -o in --no-report
    PATH=$BIN shoal report in
    cp in/timings.csv copy.csv
    run -0 report copy.csv
    refute_output copy.csv:
    assert_equal "$(cells out/metrics.csv median metric=latency size=2 bytes=64)" 22
    local file
    for file in in/{summary.csv,metrics.csv,charts/*.dat,charts/*.gp}; do
        diff <(sort "$file") <(sort "out/${file#in/}")
    done
    sed 2d in/timings.csv >cut.csv
    run -0 report cut.csv
    assert_output 'lack their first row'
}

@test "input that memory cannot hold is refused, with the limit" {
    (ulimit -v 1000000 && shoal --version) || skip "a sanitizer needs more address space"
    truncate -s 5G large.csv
    ulimit -v 1000000
    run -2 report large.csv
    assert_output 'larger than the limit of'
    run -2 report - < <(yes 1,2)
    assert_output 'larger than the limit of'
}
