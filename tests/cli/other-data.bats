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
        'threads,time_ms_avg,time_ms_std\n1,64000,3\n2,32000,4' 'threads,ms/step\n1,64000\n2,32000' \
        '# of threads,ms_per_iter\n1,64000\n2,32000' 'threads,Mean [s]\n1,64 ± 0.5\n2,32 ± 0.25' \
        '# threads time\n1 64 # cold start\n2 32' 'JobID|NCPUS|Elapsed\n71|1|1:04\n75|2|0:32' \
        'num\xc2\xa0threads,Mean\xc2\xa0[s],Max\xc2\xa0[s]\n1,64,70\n2,32,40' \
        'threads,real,user\n1,1m4s,1m3s\n2,0m32s,1m1s' \
        'command,mean,stddev,median\nthreads=1,60.5,1.5,64\nthreads=2,30.5,1.25,32'; do
        table "$text"
        assert_equal "$text: $(summary median) $(summary speedup)" "$text: 64 32 1 2"
    done
    table 'Threads,Time\n1,8\n2,4'
    assert_line 't.csv: ... "Time" ... --column ms='
    table 'Threads,Time\n1,8\n2,4' --column ms=Time
    assert_equal "$(summary median)" '0.008 0.004'
}

@test "a rate is better higher, and is never read as seconds" {
    table 'threads,GFLOP/s\n1,10\n4,34'
    assert_equal "$(summary speedup)/$(summary median)" '1 3.4/'
    run -2 report t.csv --column seconds=GFLOP/s
    assert_line 't.csv: ... "GFLOP/s" ... rate='
    table 'threads,comm_time,ops/ms\n1,0.1,10\n4,0.5,34'
    assert_equal "$(summary speedup)" '1 3.4'
    printf 'threads,value,unit\n1,900,MB/s\n2,1.7,GB/s\n' >t.csv
    run -2 report t.csv
    assert_output 'add --column rate=value'
    run -2 report t.csv --column rate=value
    assert_line 't.csv:3: ... GB/s ... MB/s'
    printf 'threads,GFLOP/s\n1,10\n1,10.1\n1,10.2\n1,10.3\n1,10.4\n1,10.5\n' >old.csv
    sed 's/,10/,5/' old.csv >new.csv
    run -1 shoal compare old.csv new.csv
    run -0 shoal compare new.csv old.csv
}

@test "ranks and threads together are the processors" {
    table 'version,procs,threads,time\nserial,1,1,8\nmix,1,1,10\nmix,2,2,4'
    assert_equal "$(summary efficiency cores=4)" 0.5
    table 'cores,threads_per_core,total_threads,time\n1,1,1,12\n3,4,12,2'
    assert_equal "$(summary efficiency cores=12)" 0.5
    refute_output --weak
    table 'np,num_threads,time\n1,4,8\n2,4,5'
    assert_equal "$(summary cores)/$(summary efficiency)" '4 8/1 0.8'
    table 'np,num_threads,time\n4,1,8\n4,2,5'
    assert_equal "$(summary cores)" '4 8'
}

@test "a column that gets one of Shoal's names keeps its own" {
    table 'np,algo,seconds\n1,serial,8\n2,mpi,5\n4,mpi,2.5'
    assert_equal "$(summary np)/$(summary cores)/$(summary algo)" '1 2 4/1 2 4/serial mpi mpi'
    assert_equal "$(summary speedup np=4)" 3.2
    run -0 report t.csv --baseline np=2
    assert_equal "$(summary speedup np=4)" 2
}

@test "a count that describes the machine does not hide the one that was varied" {
    table 'threads,cpus,seconds\n1,8,8\n2,8,4\n1,16,6\n2,16,4'
    assert_equal "$(summary speedup)" '1 2 1 1.5'
    table 'nodes,cpus,seconds\n1,8,8\n2,8,4'
    assert_equal "$(summary speedup)" '1 2'
    table 'cores,threads_per_core,seconds\n1,1,8\n2,1,4\n1,2,6\n2,2,4'
    assert_equal "$(summary cores)/$(summary speedup)" '1 2 1 2/1 2 1 1.5'
}

@test "a count that may be the processors gets a flag" {
    table 'GPUs,seconds\n1,8\n2,4'
    assert_output '--column cores=GPUs'
    table 'n,1 (s),2 (s)\n9,8,4'
    assert_output '--column cores=variant'
    run -0 report t.csv --column cores=variant
    assert_equal "$(summary speedup)" '1 2'
}

@test "runs that failed are no samples, whatever their column is called" {
    local text
    for text in 'exit_code\n1,8,0\n1,0.1,139' 'State\n1,8,COMPLETED\n1,0.1,OUT_OF_MEMORY' \
        'success\n1,8,True\n1,0.1,False' 'error_occurred\n1,8,\n1,,true'; do
        table "n,seconds,$text"
        assert_equal "$text: $(summary samples) $(summary median)" "$text: 1 8"
    done
    table 'state,seconds\nsolid,8\nliquid,4'
    assert_equal "$(summary median)" '8 4'
}

@test "compare pairs points although their spreads and rates differ" {
    printf 'command,mean,stddev,median,user,jobs/s\na,2,0.1,2,1.9,5\n' >old.csv
    printf 'command,mean,stddev,median,user,jobs/s\na,1,0.2,1,0.9,10\n' >new.csv
    shoal compare old.csv new.csv --csv >changes.csv
    assert_equal "$(cells changes.csv ratio metric=seconds)" 0.5
}

@test "level times get a doubt, and --weak and --strong settle it" {
    table 'nodes,seconds\n1,10\n8,12.5'
    assert_line 't.csv: ... --weak'
    assert_equal "$(summary efficiency)" '1 0.1'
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
    printf 'threads,serial_time,parallel_time\n2,8,4.5\n' >two.csv
    run -2 report two.csv
    assert_output 'add --column seconds=parallel_time'
}

@test "a wide table has a series for each column, in its own unit" {
    run -0 report "$SAMPLES/wide.md"
    assert_equal "$(summary median variant=list)/$(summary median variant=heap)" '0.5/0.02 0.041'
    table 'n,2 THREADS (s),1 THREAD (s)\n1,4,\n2,8,16'
    assert_equal "$(summary speedup n=2 threads=2)" 2
}

@test "aggregates are never samples" {
    table 'name,seconds\ns/8,1\ns/8,3\ns/8_mean,2\ns/8_stddev,1.4'
    assert_equal "$(summary samples)" 2
    table 'n,run,seconds\n1,1,1\n1,2,3\n1,avg,2'
    assert_equal "$(summary samples)" 2
    table 'name,seconds\nrolling_mean,1\nrolling_stddev,3'
    assert_equal "$(summary median)" '1 3'
    table 'name,iterations,real_time,time_unit,items\na,9,1,s,7\na,9,3,s,8\nb,9,2,s,\nb,9,2,s,\na_BigO,,5,N,'
    assert_equal "$(summary samples)" '2 2'
    printf 'name,seconds\ns/8_stddev,1.4\n' >t.csv
    run -2 report t.csv
    assert_line 't.csv: ... 1 aggregate'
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

@test "a command of a scan is one series, also where a value occurs in it by chance" {
    table 'command,mean,stddev,median,parameter_n\nf -O2 1,1,0,1,1\ng 1,2,0,2,1\nf -O2 2,3,0,3,2\ng 2,4,0,4,2'
    assert_equal "$(summary median 'command=f -O2 {n}')/$(summary median 'command=g {n}')" '1 3/2 4'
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
    assert_line 'short.txt: ... 2 POINTS ... DATA'
}

@test "a copy of timings.csv gives the folder's metrics, tables and charts" {
    cat >s.ini <<'INI'
[a]
workload = command
command = echo 8 bytes {round}.5 us, 64 bytes {size}{round} us, size 7
size = 1, 2, 3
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
    # The middle point alone, without its first round; then a header in capitals.
    awk 'NR == 1 { print toupper($0) }' copy.csv >capitals.csv
    { head -1 copy.csv && grep -E ',2,,1,1,1,1,[23],' copy.csv; } >cut.csv
    run -0 report cut.csv
    assert_equal "$(cells out/metrics.csv better metric=rate bytes=64)" higher
    assert_equal "$(cells out/metrics.csv median metric=latency bytes=64)" 22.5
    sed 1d copy.csv >>capitals.csv
    run -0 report capitals.csv
    assert_equal "$(cells out/metrics.csv median metric=latency size=2 bytes=64)" 22
    sed '1!s/[^,]*$//' copy.csv >cut.csv
    run -0 report cut.csv
    assert_line 'cut.csv: 3 of 3 ... shoal.declares'
}

# answers FIRST SECOND: a timings.csv of format 1, whose two launches gave these checksums.
answers() {
    head -n 1 "$ROOT/tests/data/results-released/command/timings.csv"
    printf 'e,command,,,1,,1,1,1,1,%s,1,1,,%s,ok,./a,serial,1,compact,no,no,strong,n: 0,\n' 1 "$1" 2 "$2"
}

@test "checksums of two files agree only as loosely as those within one" {
    answers 1.5 1.51 >old.csv
    answers 1.505 1.505 >near.csv
    answers 999.5 999.6 >far.csv
    run -0 report old.csv near.csv
    assert_equal "$(summary status)" 'ok ok'
    run report old.csv far.csv
    assert_equal "$(summary status)" 'mismatch mismatch'
    run -3 shoal compare old.csv near.csv --strict
    run -1 shoal compare old.csv far.csv --strict
    run -3 shoal compare old.csv far.csv --strict --ignore checksum
}

@test "a copy of timings.csv keeps the sweep's tolerance, and its first checksum" {
    printf '%s\n' '[a]' 'workload = command' 'command = echo 1.{param.digit}{round}' 'rounds = 3' \
        'extract.checksum = (\S+)' 'tolerance = 0.2' 'methods = digit' >s.ini
    local digit
    for digit in 0 1 9; do
        shoal run s.ini param.digit=$digit -o $digit --no-report
        cp $digit/timings.csv $digit.csv
    done
    run -0 report 0.csv 1.csv
    assert_equal "$(summary status)/$(summary checksum)" 'ok ok/1.01 1.11'
    run report 0.csv 9.csv
    assert_equal "$(summary status)" 'mismatch mismatch'
}

@test "a copy of timings.csv whose seconds were renamed asks for them, and is then the same" {
    shoal run workload=command 'command=echo t {size} m 1{round}' size=1,2 rounds=3 param.Big=1 \
        'extract.seconds=t (\S+)' 'extract.iters=m (\S+)' -o folder --no-report
    cp folder/timings.csv stored.csv
    { shoal ocean size=16 repeat=3 && shoal ocean size=32 repeat=3; } >driver.csv
    local file expected
    for file in stored.csv driver.csv; do
        run -0 report $file
        expected=$(summary size)/$(summary param.Big)/$(summary median)
        sed 's/,seconds,/,Sekunden,/' $file >renamed.csv
        run -0 report renamed.csv --column seconds=Sekunden
        assert_equal "$(summary size)/$(summary param.Big)/$(summary median)" "$expected"
    done
    sed 's/,seconds,/,Sekunden,/' stored.csv >renamed.csv
    run -2 report renamed.csv
    assert_output '--column seconds='
}

@test "input that memory cannot hold is refused, with the limit" {
    truncate -s 5G large.csv
    limit_memory 1000000
    run -2 report large.csv
    assert_output 'larger than the limit of'
    run -2 report - < <(yes 1,2)
    assert_output 'larger than the limit of'
}
