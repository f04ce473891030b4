# shoal report, on a folder made from formulas and on CSV files.

load ../support/common
draw_charts

setup_file() {
    export MADE=$BATS_FILE_TMPDIR/made
    "$BIN/../tests/programs/made-results" "$MADE"
    shoal report "$MADE" >"$MADE.out" 2>"$MADE.err"
}

# Drawing is what takes the time.
without_gnuplot() {
    PATH=$BIN shoal "$@"
}

# near ACTUAL EXPECTED
near() {
    LC_ALL=C awk -v a="$1" -v b="$2" 'BEGIN { exit !(a != "" && (a - b) ^ 2 <= 1e-12 * b ^ 2) }' ||
        fail "expected about $2, got $1"
}

made() {
    cells "$MADE/summary.csv" "$@"
}

two_sizes() {
    printf 'variant,size,seconds\na,1,1\na,2,2\nb,1,%s\nb,2,6\n' "${1:-3}" >t.csv
}

@test "the summary has each point once, with the formulas' answers" {
    assert_equal "$(made status | wc -l)" 100
    local point=(experiment=strong variant=openmp size=10000 cores=16)
    assert_equal "$(made samples "${point[@]}")" 7
    near "$(made median "${point[@]}")" 0.0109375
    near "$(made ci_low "${point[@]}")" 0.0107734375
    near "$(made ci_high "${point[@]}")" 0.01159375
    near "$(made rate "${point[@]}")" 9142857143
    near "$(made speedup "${point[@]}")" 9.142857
    near "$(made efficiency "${point[@]}")" 0.5714286
    near "$(made serial_fraction "${point[@]}")" 0.05
    near "$(made efficiency experiment=weak variant=openmp cores=64)" 0.7604563
    near "$(made base_seconds experiment=hybrid ranks=4 threads=16)" 0.1
    assert_equal "$(made status experiment=troubled | xargs)" "ok ok failed pending mismatch mismatch"
    assert_equal "$(made caveats experiment=troubled cores=4 size=700 variant=openmp)" unfinished
    assert_equal "$(made caveats size=64 variant=serial)" "imprecise, too short"
}

@test "the report finds the models, and says what is wrong" {
    run cat "$MADE/report.md"
    assert_output "For openmp, size=10000, Amdahl's law fits, with a serial fraction of 5.0%"
    assert_output "More cores stop paying at about 64 cores ("
    assert_output "cores make it slower: with 64 it is"
    assert_output "is about n² (exponent"
    assert_output "| failed | rank 3 ended with &lt;signal 9&gt; |"
    assert_output "Imaginary 96-core processor"
    assert_contains "$(cat "$MADE.out")" "speed-up  efficiency"
    assert_contains "$(cat "$MADE.err")" "1 unfinished, 1 pending, 1 failed and 2 with answers that disagree"
    assert_contains "$(cat "$MADE.err")" "The report is $MADE/report.html"
}

@test "every kind of chart is drawn, and is inside the HTML" {
    needs gnuplot
    local chart format
    for chart in strong-{{time,speedup,efficiency,serial_fraction}-cores,phases,census,pictures} \
        weak-efficiency-cores hybrid-ranks_threads sizes-{time,rate,bandwidth,counter_cpi}-size \
        troubled-time; do
        for format in gp dat svg pdf png; do
            [[ -s $MADE/charts/$chart.$format ]] || fail "no $chart.$format"
        done
    done
    local scripts=("$MADE"/charts/*.gp)
    assert_equal "$(grep -c 'src="data:image/' "$MADE/report.html")" "${#scripts[@]}"
    run -1 grep -E '(src|href)="[^d#]' "$MADE/report.html"
    run -1 grep size=800 "$MADE/charts/troubled-time.svg"
}

@test "a variant has one colour in all charts" {
    assert_contains "$(cat "$MADE/charts/strong-time-cores.gp")" 'style line 4 linecolor rgb "#009E73"'
    assert_contains "$(cat "$MADE/charts/strong-serial_fraction-cores.gp")" 'style line 3 linecolor rgb "#009E73"'
}

@test "large sizes are labelled as a sweep writes them" {
    printf '%s\n' size,seconds 4096,1 64000,2 1048576,3 >t.csv
    run -0 without_gnuplot report t.csv -o out
    local label
    for label in 4Ki 64k 1Mi; do
        assert_contains "$(grep xtics out/charts/timings-time-size.gp)" "\"$label\""
    done
}

@test "timings.csv gives the folder's numbers" {
    run -0 without_gnuplot report "$MADE/timings.csv" -o out
    local column
    for column in samples median ci_high speedup efficiency base_seconds status counter.CPI; do
        assert_equal "$(cells out/summary.csv "$column")" "$(made "$column")"
    done
    assert_output "gnuplot was not found"
    [[ -s out/report.html && -s out/tables/strong-points.tex && -s out/charts/hybrid-ranks_threads.gp ]]
}

@test "drivers' output, joined, makes a study" {
    local round
    for round in 1 2; do
        shoal ocean size=64 steps=2 repeat=3
        shoal ocean size=64 steps=2 repeat=3 variant=openmp threads=2 oversubscribe=yes
    done >joined.csv
    run -0 without_gnuplot report - -o out <joined.csv
    assert_equal "$(cells out/summary.csv samples | xargs)" "$round $round"
    assert_equal "$(cells out/summary.csv base_seconds variant=openmp)" \
        "$(cells out/summary.csv median variant=serial)"
    assert_contains "$(cat out/report.md)" "2 points solve 1 problem"
}

@test "the compiler's flags are shown as they were recorded" {
    cp -r "$ROOT/tests/data/results-1" out
    run -0 without_gnuplot report out
    assert_contains "$(<out/report.md)" '| flags | -O2 -g; kernels -O3 |'
}

@test "several sources share the charts" {
    two_sizes 3 && mv t.csv before.csv
    two_sizes 4 && iconv -t UTF-16 t.csv >after.csv
    run -0 without_gnuplot report before.csv after.csv
    assert_equal "$(cells results/combined-report/summary.csv median variant=b size=1 source=after)" 4
    assert_contains "$(cat results/combined-report/charts/timings-time-size.gp)" '"b, before"'
}

@test "plain gnuplot redraws an edited script, and the next report keeps the edit" {
    needs gnuplot
    two_sizes
    shoal report t.csv -o out
    sed -i 's/^heading = .*/heading = "Mine"/' out/charts/timings-time-size.gp
    run -0 gnuplot out/charts/timings-time-size.gp
    assert_equal "$output" ""
    grep -q Mine out/charts/timings-time-size.svg

    run -0 shoal report t.csv -o out
    assert_output "that version is now out/charts/edited/timings-time-size.gp"
    run -1 grep -q Mine out/charts/timings-time-size.svg
    cd out/charts/edited && rm ./*.svg && gnuplot timings-time-size.gp
    grep -q Mine timings-time-size.svg
}

@test "stale charts and tables go, and a user's own files stay" {
    needs gnuplot
    two_sizes
    shoal report t.csv -o out
    cp out/charts/timings-time-size.gp out/charts/mine.gp
    two_sizes 5
    run -0 without_gnuplot report t.csv -o out
    [[ ! -e out/charts/timings-time-size.svg ]]
    printf 'experiment,variant,seconds\nother,a,1\nother,b,2\n' >t.csv
    shoal report t.csv -o out
    assert_equal "$(cd out && echo charts/* tables/*)" \
        "charts/mine.gp $(echo charts/other-time.{column.pdf,column.svg,dat,gp,pdf,png,svg}) tables/other-points.tex"
}

@test "users' text stays text" {
    needs gnuplot
    cat >t.csv <<'CSV'
experiment,variant,a`touch pwned`,seconds
../<b>'x,"`touch pwned`""; system ""touch pwned",1,1
../<b>'x,"two
lines\",2,2
../<b>'x,=cmd|' /C calc'!A0,3,3
../<b>'x,<script>a_b^c @d {e} &amp; 5%s $1,4,4
CSV
    run -0 shoal report t.csv -o out
    refute_output "Charts are missing"
    assert_equal "$(find . -name pwned)" ""
    run -1 grep -E '<script|<b>.x' out/report.html out/report.md out/charts/*.svg
    assert_contains "$(cat out/charts/*.svg)" "a_b^c @d {e} &amp;amp; 5%s \$1"
    assert_contains "$(cat out/summary.csv)" ",'=cmd|"
    assert_contains "$(cat out/report.md)" '| =cmd\|'
    assert_contains "$(cat out/tables/*points.tex)" 'a\_b\textasciicircum{}c @d \{e\} \&amp; 5\%s \$'
}

@test "two reports at once leave whole files" {
    needs gnuplot
    two_sizes
    shoal report t.csv -o alone
    shoal report t.csv -o out &
    shoal report t.csv -o out
    wait $!
    cmp alone/summary.csv out/summary.csv
    cmp alone/charts/timings-time-size.png out/charts/timings-time-size.png
    assert_equal "$(ls -A out/charts)" "$(ls -A alone/charts)"
}

@test "a gnuplot that fails is named, and the tables still come" {
    mkdir broken
    printf '#!/bin/sh\necho "no such terminal" >&2\nexit 1\n' >broken/gnuplot
    chmod +x broken/gnuplot
    two_sizes
    PATH=$PWD/broken:$PATH run -0 shoal report t.csv -o out
    assert_contains "$(cat out/report.md)" "gnuplot failed on charts/timings-time-size.gp: no such terminal"
}

@test "bad input exits 2 and writes nothing" {
    two_sizes
    mkdir empty kept && cp t.csv kept/summary.csv
    run -2 shoal report
    run -2 shoal report missing.csv
    run -2 shoal report empty
    run -2 shoal report t.csv --column seconds
    run -2 shoal report t.csv --column size=n
    run -2 shoal report t.csv --ignore colour
    run -2 shoal report t.csv --baseline 'variant = c'
    run -2 shoal report t.csv -o t.csv/out
    run -2 shoal report t.csv -o "$MADE"
    run -2 shoal report kept/summary.csv -o kept
    cmp t.csv kept/summary.csv
    two_sizes 3s3
    run -2 --separate-stderr shoal report t.csv
    assert_stderr 't.csv:4: seconds is "3s3"'
    [[ ! -e results ]]
}

# The names, sizes and contents of all in a folder.
fingerprint() {
    find "$1" -printf '%p %y %l\n' -type f -exec cksum {} + | sort
}

@test "a report replaces no file that Shoal did not write, and then writes nothing" {
    printf '%s\n' size,seconds 1,1 2,2 4,4 8,8 >t.csv
    local file before
    for file in report.{md,html} {summary,metrics,forecast}.csv tables/timings-points.tex tables \
        charts/timings-time-size.{gp,dat,svg,pdf,png}; do
        rm -rf out && mkdir -p "$(dirname "out/$file")" && echo experiment,mine >"out/$file"
        before=$(fingerprint out)
        run -2 shoal report t.csv -o out --forecast size=16
        assert_line "out/$file ... move it away"
        assert_equal "$(fingerprint out)" "$before"
    done
    mkdir linked && ln -s nowhere linked/report.md
    run -2 shoal report t.csv -o linked

    mkdir -p paper/{charts,tables}
    echo mine | tee paper/{calls.csv,forecast.csv,timings.csv,charts/a.gp,charts/a.svg,tables/a.tex}
    run -0 shoal report t.csv -o paper
    rm paper/charts/timings-time-size.{gp,dat}
    run -0 shoal report t.csv -o paper
    assert_equal "$(grep -rlx mine paper | wc -l)" 6
}

@test "a run that would replace a user's file launches nothing" {
    local sweep=(workload=command "command=touch $PWD/launched" 'size=1,2' rounds=1 -o out) file before
    for file in {timings,metrics,catalogue,manifests}.csv report.md tables/a.tex launches/a.csv; do
        rm -rf out && mkdir -p "$(dirname "out/$file")" && echo mine >"out/$file"
        before=$(fingerprint out)
        run -2 shoal run "${sweep[@]}"
        assert_equal "$(fingerprint out)" "$before"
    done
    [[ ! -e launched ]]

    rm -r out
    run -0 shoal run "${sweep[@]}" --no-report
    echo mine >out/report.md
    run -0 shoal run "${sweep[@]}" --no-report
    for file in report.md timings.csv; do
        rm -f launched out/report.md && echo mine >out/$file
        before=$(fingerprint out)
        run -2 shoal run "${sweep[@]}" size=3
        run -2 shoal report out
        run -2 shoal drop out 'size = 1'
        assert_equal "$(fingerprint out)" "$before"
    done
    [[ ! -e launched ]]
    run -0 shoal run "${sweep[@]}" --fresh --no-report
    assert_equal "$(<out.old-1/timings.csv)" mine
}

@test "history replaces its own page, and no other" {
    printf '%s\n' label,seconds a,1 b,1 c,1 >t.csv
    shoal history t.csv -o out
    run -0 shoal history t.csv -o out
    echo '<title>History</title>' >out/history.html
    run -2 shoal history t.csv -o out
    assert_equal "$(<out/history.html)" '<title>History</title>'
}

@test "a point on fast and slow cores has a caveat" {
    printf '%s\n' cores,seconds,placement '1,4,n: 4' '2,3,"n: 0,4 (mixed cores)"' >t.csv
    run -0 shoal report t.csv -o out
    assert_line '2 ... 3.00 s ... mixed cores'
    assert_contains "$(<out/report.md)" 'On both fast and slow cores'
}
