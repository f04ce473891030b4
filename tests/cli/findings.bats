# What a report concludes from a user's own CSV file. tests/unit/findings.c has each rule's figures.

load ../support/common

# report [FLAGS]: of standard input and without pictures, into $output and report.md.
report() {
    cat >t.csv
    PATH=$BIN shoal report t.csv -o . "$@" >/dev/null
    check_reports
    run cat report.md
}

@test "the table of limits is against the base that the speed-ups have" {
    report < <(LC_ALL=C awk 'BEGIN { print "variant,threads,seconds\nserial,1,8"
        for (p = 1; p <= 64; p *= 2) print "omp," p "," 0.5 + 9.5 / p }')
    assert_output "| omp | 256 | 14.9 |"
}

@test "sizes in step with the cores are weak scaling" {
    report <<<$'cores,size,seconds\n1,100,2\n2,200,2.1\n4,400,2.2\n8,800,2.5'
    assert_output "size grows in step with cores"
    assert_equal "$(cells summary.csv efficiency cores=8)" 0.8
    report <<<$'ranks,N,seconds\n1,100,2\n2,141,2.1\n4,200,4'
    assert_equal "$(cells summary.csv efficiency ranks=4)" 0.5
    report <<<$'cores,size,seconds,scaling\n1,100,2,strong\n2,200,2.1,strong'
    assert_equal "$(cells summary.csv base_cores cores=2)" 2
    report <<<$'cores,size,seconds\n1,100,2\n2,200,2.1\n2,100,1'
    assert_equal "$(cells summary.csv base_cores cores=2 size=200)" 2
}

@test "nodes give speed-ups beside a fixed count of threads" {
    report <<<$'nodes,threads,seconds\n1,8,10\n2,8,5\n4,8,4'
    assert_equal "$(cells summary.csv efficiency nodes=4)" 0.625
}

@test "a column that --column would put to use is pointed out" {
    report <<<$'procs,seconds\n1,10\n2,5'
    assert_equal "$(cells summary.csv speedup cores=2)" 2
    report <<<$'p,seconds\n1,10\n2,5'
    assert_output "cores=p"
    report <<<$'ranks,cells,seconds\n1,100,2\n2,200,2.1'
    assert_output "size=cells"
    local rows=$'impl,threads,seconds\nSerial,1,8\nomp,1,10\nomp,2,5'
    report <<<"$rows"
    assert_equal "$(cells summary.csv speedup threads=2)" 1.6
    report --column variant=impl <<<"$rows"
    assert_equal "$(cells summary.csv speedup threads=2)" 1.6
    printf 'size,median,base_seconds\n1,2,3\n' >t.csv
    run -2 shoal report t.csv
    assert_output "--column seconds=HEADING"
}

@test "a run that timed nothing but compute has no breakdown" {
    local header=threads,seconds,compute_seconds,wait_seconds
    report <<<"$header"$'\n1,10,10,0\n2,9,9,0'
    [[ ! -e charts/timings-phases.gp ]]
    report <<<"$header"$'\n1,10,10,0\n2,8,6,2'
    [[ -e charts/timings-phases.gp ]]
}

@test "a sweep of threads is charted against threads" {
    shoal run "$ROOT/configs/snakes.ini" --only threads --no-report -o out \
        threads=1,2 oversubscribe=yes variant=atomic size=256 steps=10 rounds=1 repeat=1
    PATH=$BIN shoal report out
    assert_contains "$(cat out/charts/threads-rate-threads.gp)" "moves attempted/s"
}

@test "series that start from different cores are not passed off as comparable" {
    local rows=$'ranks,threads,seconds\n2,1,4\n4,1,2\n2,2,2.5\n4,2,1.25'
    report <<<"$rows"
    assert_output "do not compare"
    report --baseline 'cores = 2' <<<"$rows"
    refute_output "do not compare"
    assert_equal "$(cells summary.csv speedup cores=8)" 3.2
}

@test "a slower run has no serial fraction, and a halo exchange no coherence" {
    report <<<$'threads,seconds\n1,1\n2,4.61\n4,6.415\n8,7.3175\n16,7.769'
    refute_output "822%"
    report <<<$'ranks,seconds\n1,80\n4,24\n16,8\n64,3\n256,1.25'
    assert_output "| 64/ranks + 16/ranks^0.5 |"
    refute_output "USL"
}

@test "time series are described for each setting, over its seeds" {
    printf '[seas]\nworkload = ocean\nsize = 128\nsteps = 4000\ncensus = 10\nseed = 1..3\n' >s.ini
    shoal run s.ini --no-report -o out rounds=1 repeat=1 warmup=0 \
        zip=fish,sharks fish=0.5,0.25 sharks=0.25,0.5
    PATH=$BIN shoal report out
    run cat out/report.md
    assert_output "Over 3 seeds (median and range) with fish=0.5, sharks=0.25, the count of fish settles at 11300"
    assert_output "with fish=0.25, sharks=0.5, the count of fish dies out at generation"
    refute_output "the count of sharks settles"
    assert_output "In every setting, the count of sharks dies out at generation"
}

@test "a speed-up is the ratio of the times shown, and the CSV files keep the plain median too" {
    local header=threads,round,seconds
    report < <(echo $header && printf '1,%s\n' 1,2 2,2 3,2 4,4 5,4 6,4 7,4 &&
        printf '2,%s\n' 1,1 2,1 3,1 4,1 5,2 6,2 7,2)
    assert_output "with 2.00 s: a speed-up of 2.00 over the base (threads=1, 4.00 s)"
    assert_equal "$(cells summary.csv median,adjusted,base_seconds,speedup threads=2)" 1:2:4:2
    assert_equal "$(cells metrics.csv median,adjusted threads=2)" 1:2
    assert_output "may differ from the plain median"
    report < <(echo $header && printf '1,%s,2\n' {1..7} && printf '2,%s,1\n' {1..7})
    refute_output "plain median"
}

@test "the sentence, the table and the chart give one serial fraction" {
    # The widest point is slow and uncertain, so a fit that ignored its interval would differ.
    report < <(LC_ALL=C awk 'BEGIN { print "threads,seconds"
        for (p = 1; p <= 64; p *= 2) for (i = -3; i <= 3; i++)
            print p "," (0.5 + 9.5 / p) * (p < 64 ? 1 + i / 1000 : 1.04 + i / 20) }')
    local sentence table chart
    sentence=$(sed -n 's/.*with a serial fraction of \([0-9.]*%\).*/\1/p' report.md)
    table=$(grep -A2 '^| Amdahl serial fraction' report.md | awk 'END { print $2 }')
    chart=$(LC_ALL=C awk '/^# fitted/ { on = 1 } on && $1 == 64 {
        printf "%.1f%%", 100 * (64 / $2 - 1) / 63; exit }' charts/timings-speedup-threads.dat)
    assert_equal "$sentence $table $chart" "5.0% 5.0% 5.0%"
}

@test "weak scaling whose work a core is not level says so, and claims no efficiency" {
    local keys=(workload=command parallel=openmp 'threads=1,2' oversubscribe=yes scaling=weak rounds=1
        'extract.seconds=t=(\d+)' 'extract.work=w=(\d+)')
    run -0 shoal run "${keys[@]}" 'derive.area=threads^2' 'command=echo t={threads} w={area}' -o uneven
    assert_line 'work of a core is not level ... 2.00× ... 100% of its rate'
    refute_output 'weak-scaling efficiency'
    assert_contains "$(cells uneven/summary.csv caveats threads=2)" 'uneven work'
    run -0 shoal run "${keys[@]}" 'command=echo t={threads} w={threads}' -o level
    assert_line 'weak-scaling efficiency ... 50%'
    refute_output 'not level'
}

@test "points of separate runs are said not to be paired" {
    local keys=(workload=command 'command=echo t 1{round}' 'extract.seconds=t (\S+)' rounds=6)
    run -0 shoal run "${keys[@]}" variant=old,new -o together
    refute_output 'not paired'
    shoal run "${keys[@]}" variant=old -o apart --no-report
    run -0 shoal run "${keys[@]}" variant=old,new -o apart
    assert_line 'Note ... separate runs ... not paired'
}

@test "a key that weak scaling multiplies has a column only under weak scaling" {
    local sweep=(workload=ocean variant=openmp steps=2 rounds=1 repeat=1 oversubscribe=yes --no-report)
    shoal run "${sweep[@]}" size=32,64 -o strong
    run -0 shoal report strong
    assert_line 'size ... median'
    refute_output height
    shoal run "${sweep[@]}" size=32 threads=1,2 scaling=weak -o weak
    run -0 shoal report weak
    assert_line 'height ... median'
}
