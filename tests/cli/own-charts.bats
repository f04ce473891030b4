# [chart NAME] sections, and what the charts of a report keep.

load ../support/common
draw_charts

# Reports without gnuplot, which is quicker. The scripts and their data are still written.
undrawn() { PATH=$BIN shoal "$@"; }

# blocks CHART: the names of its curves.
blocks() { awk '/^# / && !/\t/ { print substr($0, 3) }' "$1.dat" | paste -sd'|'; }

sweep() {
    cat >s.ini <<'EOF'
workload = command
command  = /bin/echo time {n} solve {n} halo 1
rounds   = 1
extract.seconds = time (\S+)
extract.part    = (?<name>solve|halo) (\S+)
[small]
param.n = 1, 2, 4
[large]
param.n = 8, 16
EOF
    cat >>s.ini
}

@test "a chart outlives runs and reports, launches nothing, and goes with its section" {
    sweep <<<$'[chart Mine]\ny = seconds\nx = n\nwhere = experiment = small\nlog = y\nguides = n log n, n²'
    run -0 undrawn run s.ini
    local chart=results/s/charts/Mine before
    before=$(cat results/s/launches/*)
    assert_equal "$(awk '/^[0-9]/ { print $1 ":" $2 }' $chart.dat | tail -3 | xargs)" '1:1 2:2 4:4'
    assert_contains "$(<$chart.gp)" 'x_log = 0'
    assert_contains "$(<$chart.gp)" 'set logscale y'
    assert_contains "$(<$chart.gp)" '"like n²"'
    echo 'title = Edited' >>s.ini
    run -0 undrawn run s.ini
    rm -r results/s/charts
    run -0 undrawn report results/s
    assert_contains "$(<$chart.gp)" 'heading = "Edited"'
    assert_equal "$(cat results/s/launches/*)" "$before"
    sweep </dev/null
    run -0 undrawn run s.ini
    [[ ! -e $chart.gp ]]
}

@test "a chart joins experiments, and one that has no points costs nothing" {
    sweep <<<$'[chart all]\ny = part\nx = n\nlines = name\n[chart none]\ny = seconds\nwhere = n > 99'
    run -0 undrawn run s.ini
    assert_line '[chart none] is not drawn: no point with n > 99 has measured seconds.'
    assert_equal "$(blocks results/s/charts/all | tr '|' '\n' | sort | xargs)" \
        'large: name=halo large: name=solve small: name=halo small: name=solve'
}

@test "mistakes in a chart are refused before a launch, with their place" {
    refused() {
        sweep <<<$'[chart c]\n'"$1"
        run -2 shoal run s.ini
        assert_line "$2"
        [[ ! -e results ]]
    }
    refused 'y = secnds' 's.ini:11: y: no point has the metric "secnds"; did you mean "seconds"?'
    refused $'y = part\nlines = nme' 's.ini:12: lines: ... did you mean "name"?'
    refused $'y = part\ntitel = a' 's.ini:12: unknown key "titel" in [chart c]; did you mean "title"?'
    refused $'y = part\nguides = 2^n' 's.ini:12: guides: "2^n" is no law'
    refused 'y = part, seconds' 'add stack = yes'
    refused $'y = time\nlog = none, x' 's.ini:12: log: write either none or the axes'
    refused $'y = part\nx = n\nlines = n' 's.ini:13: n is x, so it cannot make lines too'
    refused $'y = speedup\nstack = yes' 'no parts of the time'
    refused 'x = n' 's.ini:10: [chart c] does not say what to draw'
    sweep <<<$'[chart speed]\nparam.n = 32'
    run -0 shoal plan s.ini
    assert_output 'chart speed'
}

@test "--sweep draws for a file, opens the report, and keeps the user's text as text" {
    needs gnuplot
    printf '%s\n' machine,nodes,cores,seconds cpu,1,128,10 cpu,2,256,8 gpu,1,64,2 gpu,2,128,1 >t.csv
    # shellcheck disable=SC2016
    printf '%s\n' '[chart ../My plot]' 'y = speedup' 'x = cores' 'title = `touch ran` <b> x_1' >c.ini
    run -0 shoal report t.csv --sweep c.ini -o r
    assert_equal "$(blocks r/charts/my_plot)" 'machine=gpu|machine=cpu'
    assert_equal "$(grep -m1 -o 'charts/[a-z_.-]*' r/report.md)" charts/my_plot.svg
    # shellcheck disable=SC2016
    assert_contains "$(<r/charts/my_plot.svg)" '`touch ran` &lt;b'
    [[ ! -e r/charts/ran && $(<r/report.html) != *'` <b>'* ]]
    echo 'lines = mashine' >>c.ini
    run -2 shoal report t.csv --sweep c.ini -o r
    assert_line 'c.ini:5: ... did you mean "machine"?'
}

@test "timers stack, as a list or as they are found, and the one that grows is named" {
    printf '%s\n' ranks,seconds,solve_time,halo_time,residual 1,10,9,1,0.5 4,4,1,3,0.25 >t.csv
    run -0 undrawn report t.csv -o r
    assert_line 'The timer whose share grows most is halo_time: from 10% on 1 rank to 75% on 4 ranks'
    assert_equal "$(tail -1 r/charts/timings-timers.dat | xargs)" '2 0.25 0.75'
    printf '%s\n' '[chart parts]' 'y = halo_time, residual' 'stack = yes' >c.ini
    run -0 undrawn report t.csv -o r --sweep c.ini
    assert_equal "$(tail -1 r/charts/parts.dat | cut -c1-7 | xargs)" '2 0.923'
    # Times that do not add up to the whole are no timers.
    printf '%s\n' ranks,seconds,user_time,system_time 1,10,9,1 4,4,9,6 >t.csv
    run -0 undrawn report t.csv -o r
    [[ $output != *timers* && ! -e r/charts/timings-timers.dat ]]
}

@test "a guide goes to the series of its law, and what a chart cannot draw is said" {
    # b is n log n, but for a jump; the end of a, which is n with a jump, rises more like n log n.
    LC_ALL=C awk 'BEGIN { print "variant,size,seconds,solve_time"; for (n = 16; n <= 65536; n *= 2)
        print "a," n "," n * (n > 9000 ? 1.6 : 1) "," n "\nb," n "," 9 * n * log(n) * (n > 9000 ? 3 : 1) "," 2 * n }' >t.csv
    printf '%s\n' '[chart law]' 'y = time' 'log = none' 'guides = n log n' '[chart bars]' 'y = time' \
        'x = variant' 'guides = n' '[chart whole]' 'y = seconds, solve_time' 'stack = yes' >c.ini
    run -0 undrawn report t.csv -o r --sweep c.ini
    assert_line '[chart bars] is drawn as bars, without guides'
    assert_line '[chart whole] is not drawn ... a total, such as seconds, is no part'
    assert_equal "$(awk '$1 == 65536 { printf "%.2e", $2; exit }' r/charts/law.dat)" 9.81e+06
}

@test "a hint is in one caption only, and a run far above its ceiling gets no share" {
    needs gnuplot
    printf '%s\n' experiment,variant,cores,seconds,bytes,ceiling_bandwidth {a,b},x,{1\,8,2\,4},, \
        c,near,1,2,1e9,1e9 c,far,1,1,3.09e9,1e9 >t.csv
    run -0 shoal report t.csv -o r
    assert_equal "$(grep -c 'The nearer a line stays' r/report.md)" 1
    assert_contains "$(<r/report.md)" 'share of the ceiling is 50%'
}

@test "shares add up to 100% as they are shown" {
    printf '%s\n' ranks,seconds,a_time,b_time,c_time 1,100,33.55,33.7,32.75 2,50,20,20,10 >t.csv
    run -0 undrawn report t.csv -o r
    assert_contains "$(<r/report.md)" '| 33% | 34% | 33% |'
}

@test "slow hosts are not thinned out of bars, panels or tables" {
    LC_ALL=C awk 'BEGIN { print "host,size,seconds"; for (h = 1; h <= 300; h++) for (n = 1; n <= 4; n *= 2)
        printf "c%03d,%d,%g\n", h, 100 * n, n * (1 + h % 7 / 1000) * (h == 120 || h == 131 || h == 257 ? 1.4 : 1) }' >t.csv
    printf '%s\n' '[chart bars]' 'y = seconds' 'x = host' 'where = size = 200' >c.ini
    run -0 undrawn report t.csv -o r --sweep c.ini
    local host
    for host in c120 c131 c257; do
        grep -q $host r/charts/bars.gp
        grep -q $host r/charts/timings-time-size*.gp
        grep -q "| $host |" r/report.md
    done
}
