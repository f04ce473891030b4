# shoal report and compare on files that Shoal did not write, and on its own timings.csv.

load ../support/common

SAMPLES=$BATS_TEST_DIRNAME/../fuzz/csv

# report FILE [FLAG...]
report() {
    shoal report "$@" -o out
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
        'threads,real,user\n1,1m4s,1m3s\n2,0m32s,1m1s' 'CPU cores,timing\n1,64\n2,32' \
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
    table 'PEs,seconds\n1,8\n2,4'
    assert_output '--column cores=PEs'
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
    assert_contains "$(<out/report.md)" 'only if all runs solved the same problem'
    assert_line '- The data look like weak scaling'
    refute_output 'scaling efficiency'
    assert_equal "$(summary efficiency)" '1 0.1'
    run -0 report t.csv --weak
    assert_equal "$(summary efficiency)" '1 0.8'
    table 'n_procs,n_threads,time,problem_size\n1,1,1,100\n2,2,2,400'
    assert_equal "$(summary efficiency)" '1 0.5'
    run -0 report t.csv --strong
    refute_output weak
    run -2 report t.csv --strong --weak
}

@test "where it is in doubt it lists the choices, and favours no column" {
    local text
    for text in 'Device,Open MP,CUDA\nA,8.5,X\nB,4.5,1.5' 'n,io_time,solve_time\n1,0.5,3' \
        'threads,serial_time,parallel_time\n2,8,4.5' '1 8.5\n2 4.5'; do
        printf '%b\n' "$text" >t.csv
        run -2 report t.csv
        assert_equal "$(grep -o -e '--column [^ ]*' <<<"$output" | cut -d= -f2 | tr -d , | xargs)" \
            'HEADING HEADING HEADING'
    done
    table 'Device,Open MP,CUDA\nA,8.5,X\nB,4.5,1.5' --column 'seconds=Open MP' --column seconds=CUDA
    assert_equal "$(summary median)" '8.5 4.5 1.5'
    run -0 report "$SAMPLES/blocks.dat" --column cores=1 --column seconds=2
    assert_equal "$(summary speedup cores=2 grid=200)" 1.6
}

@test "nodes and the ranks on each multiply" {
    table 'nodes,tasks_per_node,runtime\n1,1,96\n1,2,48\n2,1,64\n2,2,32'
    assert_equal "$(summary ranks)/$(summary speedup)" '1 2 2 4/1 2 1.5 3'
    table 'Nodes,Cores per node,time\n1,8,8\n2,8,5'
    assert_equal "$(summary cores)" '8 16'
    table 'nnodes,ntasks,total,timing\n1,1,1,8\n1,2,2,4\n2,2,4,2'
    assert_equal "$(summary ranks)/$(summary speedup)" '1 2 4/1 2 4'
}

@test "the base may have no threads, no count, or only its name" {
    table 'threads,seconds\n0,8\n1,10\n4,4'
    assert_equal "$(summary speedup)" '1 0.8 2'
    table 'threads,seconds\n,8\n1,10\n4,4'
    assert_equal "$(summary speedup threads=4)" 2.5
    table 'Method,Function,Time\nSerial,f,8\nMPI,f,2\nSerial,g,6\nMPI,g,3'
    assert_equal "$(summary speedup)/$(summary efficiency)" '1 4 1 2/'
}

@test "a column of units tells rates from times" {
    local side
    for side in 'old 10 50' 'new 5 25'; do
        read -r side rate time <<<"$side"
        { echo name,value,unit && for i in {1..6}; do
            printf 'parse,%s.0%s,MB/s\nwrite,%s.0%s,us/op\n' "$rate" "$i" "$time" "$i"
        done; } >"$side.csv"
    done
    run -1 --separate-stderr shoal compare old.csv new.csv --csv
    assert_equal "$(cells - metric,verdict <<<"$output" | xargs)" 'MB/s:slower seconds:faster'
}

@test "versions keep their spelling and their order, and get no axis" {
    table 'gcc,seconds\n9.10,3\n9.11,4\n9.8,1\n9.9,2'
    assert_equal "$(awk '/^ *9\./ { print $1 }' <<<"$output" | xargs)" '9.8 9.9 9.10 9.11'
    [[ -z $(compgen -G 'out/charts/*-gcc.gp') ]]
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

@test "Google Benchmark's threads scale alike before and since 1.9" {
    needs_json
    local entry='{"name": "BM_x/threads:%s", "threads": %s, "real_time": %s, "time_unit": "s"}' case
    for case in 'v1.8.5 2' 'v1.9.0 8' 'v1.10.1 8'; do
        # shellcheck disable=SC2059
        printf "{\"context\": {\"library_version\": \"%s\"}, \"benchmarks\": [$entry, $entry]}" \
            "${case% *}" 1 1 8 4 4 "${case#* }" >b.json
        run -0 report b.json
        assert_equal "$case: $(summary efficiency)" "$case: 1 1"
    done
}

@test "hyperfine 2" {
    table 'command,time_wall_clock_unit,time_wall_clock_mean,time_wall_clock_median\na,ms,9,8\nb,ms,5,4'
    assert_equal "$(summary median)" '0.008 0.004'
    needs_json
    run -0 report "$SAMPLES/hyperfine-2.json"
    assert_equal "$(summary median command=reference)/$(summary cpu_cycles)" '9/7 7 7'
    assert_equal "$(summary speedup 'command=./a -t {threads}')" '1 1.6'
}

@test "sacct's jobs, in columns of fixed width or parted by bars" {
    run -0 report "$SAMPLES/sacct.txt"
    assert_equal "$(summary status)/$(summary samples status=ok)" 'ok ok failed failed/1 2'
    assert_equal "$(summary speedup status=ok)" '1 2'
    table 'JobName|NCPUS|ElapsedRaw|CPUTimeRAW|\nwave|1|8|8|\nbatch|1|8|8|\nocean|2|1|2|'
    assert_equal "$(summary median)/$(summary speedup)" '8 1/1 1'
}

@test "JMH's rates and times, of which each thread does its own" {
    run -0 report "$SAMPLES/jmh.csv"
    assert_equal "$(summary ops/s)/$(summary median)" '800.5 1601/5e-05 0.0001'
    assert_equal "$(summary size)/$(summary efficiency)" '64 64 64 64/1 1 1 0.5'
    needs_json
    run -0 report "$SAMPLES/jmh.json"
    assert_equal "$(summary ops/ms size=64)/$(summary median)" 2.5/5e-05
}

@test "pytest-benchmark's JSON" {
    needs_json
    run -0 report "$SAMPLES/pytest.json"
    assert_equal "$(summary median)/$(summary samples n=8 variant=test_sort)" '2 4 6/3'
}

@test "ReFrame's perflog" {
    run -0 report "$SAMPLES/reframe.log"
    assert_equal "$(summary copy)/$(summary speedup)/$(summary n)" '10.5 21 8 12/1 2 1 1.5/100 100 200 200'
}

@test "MDBenchmark's time is only a limit" {
    table ',module,nodes,ns/day,run time [min]\n0,md,1,10,15\n1,md,2,15,15'
    assert_equal "$(summary speedup)" '1 1.5'
}

@test "the Intel MPI Benchmarks are an experiment each" {
    run -0 report "$SAMPLES/imb.txt"
    assert_equal "$(summary median,status experiment=PingPong)" '2e-06:ok :failed'
    assert_equal "$(summary processes,speedup experiment=Biband)" '2:1 4:1.5'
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
    shoal report in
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

# The folder `in` and a copy of its timings.csv give the same summary, findings and caveats.
assert_copy_is_like_folder() {
    shoal report in
    cp in/timings.csv copy.csv
    run -0 report copy.csv
    diff in/summary.csv out/summary.csv
    diff <(grep '^- ' in/report.md) <(grep '^- ' out/report.md)
}

@test "a copy of timings.csv keeps what other work did to its points" {
    local cpu hog
    cpu=$(taskset -cp $$ | sed 's/.*: //; s/[-,].*//')
    timeout 20 taskset -c "$cpu" sh -c 'while :; do :; done' 3>&- &
    hog=$!
    run -0 shoal run workload=command 'command=sleep 0.1' rounds=3 -o in --no-report
    kill "$hog"
    assert_copy_is_like_folder
    assert_contains "$(summary caveats)" disturbed
}

@test "a copy of timings.csv keeps what a search decided" {
    shoal run workload=command 'command=echo {param.t}.0{round}' 'extract.seconds=(\S+)' \
        param.t=1,5,9 methods=t search=best -o in --no-report
    assert_copy_is_like_folder
    assert_equal "$(summary caveats | grep -o outrun | xargs)" 'outrun outrun'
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
