# What the report's charts, captions and tables say, and what they leave out.

load ../support/common
draw_charts

# Drawing is what takes the time.
without_gnuplot() {
    PATH=$BIN shoal "$@"
}

# Times that grow like n and n², with samples that spread by 1%.
laws() {
    echo variant,size,steps,seconds
    local size sample
    for size in 64 256 1024 4096 16384 65536; do
        for sample in 995 997 999 1001 1003 1005; do
            echo "fast,$size,100,$((size * sample))e-9"
            echo "slow,$size,100,$((size * size * sample))e-9"
        done
    done
}

@test "a report opens with its findings and their chart, whose caption says what to see" {
    needs gnuplot
    laws >t.csv
    shoal report t.csv -o out
    run sed '/^## timings/,$d' out/report.md
    assert_output "the fastest is fast"
    assert_output '![Figure 1](charts/timings-time-size.svg)'
    assert_output "At size=65536, the time ranges from 65.5 ms (fast) to 4290 s (slow)."
    assert_equal "$(grep -c timings-time-size.svg out/report.md)" 1
}

@test "a size chart has guides for its laws, and its axis says what was timed" {
    laws >t.csv
    without_gnuplot report t.csv -o out
    run cat out/charts/timings-time-size.gp
    assert_output '"like n",'
    assert_output '"like n²"]'
    assert_output 'y_label = "time for 100 steps"'
    # The guide ends at half of the series' time, and covers the upper half of its sizes.
    assert_contains "$(<out/charts/timings-time-size.dat)" $'\n65536\t2147.48365\tNaN'
    assert_contains "$(<out/charts/timings-time-size.dat)" $'\n1024\t0.524288\tNaN'
}

@test "lines are moved apart only where their error bars would hide each other" {
    local sample
    {
        echo variant,size,seconds
        for sample in 1 2 3 4 5 6; do
            printf '%s\n' {a,b},{1,2},1"$sample" far,{1,2},4"$sample"
        done
    } >t.csv
    without_gnuplot report t.csv -o out
    assert_contains "$(<out/charts/timings-time-size.gp)" 'curve_shift[3] = [0, 2.5, -2.5]'
}

@test "counts are exact" {
    printf '%s\n' variant,seconds,misses a,1,65536 b,2,123456789 >t.csv
    without_gnuplot report t.csv --metric misses -o out
    assert_contains "$(<out/report.md)" '| a | 65536 |'
    assert_contains "$(<out/report.md)" '| b | 123456789 |'
    assert_contains "$(<out/charts/timings-misses.gp)" '"65536"'
}

@test "skipped points take one line, and keys that nobody set take none" {
    shoal run workload=queue variant=list size='8..4096 x2' steps=1 rounds=1 stop_above=1ns \
        --no-report -o out
    run -0 --separate-stderr without_gnuplot report out
    assert_output "Not shown: 9 skipped."
    run grep '| skipped |' out/report.md
    assert_equal "${#lines[@]}" 1
    assert_output "size=16 and 8 more, up to size=4096"
    run -1 grep -E 'bind=|smt=|\| variant \|' out/report.md
}

@test "a mismatch is explained" {
    printf '%s\n' variant,checksum,seconds a,17,1 b,18,2 >t.csv
    without_gnuplot report t.csv -o out
    assert_equal "$(cells out/summary.csv status,checksum | xargs)" 'mismatch:17 mismatch:18'
    assert_contains "$(grep 'timings: a | mismatch' out/report.md)" "its checksum is 17, but that of"
    grep -q 'cause & checksum' out/tables/*missing.tex
    grep -q ' | 17 |$' out/report.md
}

@test "each variant has a row of pictures, which are compared" {
    needs gnuplot
    shoal run workload=ocean variant=serial,openmp threads=1 size=16 steps=4 snapshots=0,4 rounds=1 -o out
    assert_contains "$(<out/report.md)" "All 2 points drew identical pictures"
    assert_contains "$(cat out/charts/*-pictures.gp)" 'panels = 4; panel_columns = 2'
    assert_contains "$(<out/report.md)" "| set-up time | checksum time |"

    local pictures=(out/output/*/*-*4.ppm)
    printf x | dd of="${pictures[0]}" bs=1 seek=100 conv=notrunc
    shoal report out
    assert_contains "$(<out/report.md)" "The pictures of openmp differ from those of serial."
}

@test "the seeds of a setting share a panel, and get no chart of their times" {
    shoal run workload=ocean size=16 steps=300 census=1 seed=1..3 fish=0.2,0.4 rounds=1 repeat=1 \
        --no-report -o out
    without_gnuplot report out
    assert_equal "$(cd out/charts && echo *.gp)" "ocean-census-start.gp ocean-census.gp"
    assert_contains "$(<out/charts/ocean-census.gp)" 'first_curve[3] = [0, 6, 12]'
    assert_contains "$(<out/charts/ocean-census-start.gp)" 'x_log = 1'
}

@test "a label that no font has is numbered in the PNG, and stays in the SVG" {
    needs gnuplot fc-list
    local unassigned=$'\xf4\x8f\xbf\xb0\xf4\x8f\xbf\xb1\xf4\x8f\xbf\xb2' # for private use
    printf '%s\n' variant,size,seconds "$unassigned",{1,2},3 >odd.csv
    sed "s/$unassigned/[1]/" odd.csv >plain.csv
    printf '%s\n' b,1,1 b,2,2 | tee -a odd.csv >>plain.csv
    run -0 shoal report odd.csv -o odd
    assert_output "No installed font has"
    assert_contains "$(<odd/report.md)" "\\[1\\] is $unassigned."
    grep -qF "$unassigned" odd/charts/timings-time-size.svg
    run -0 shoal report plain.csv -o plain
    refute_output "No installed font has"
    cmp odd/charts/timings-time-size.png plain/charts/timings-time-size.png
}

@test "the shares of a stack are the medians of each launch's own" {
    printf '%s\n' experiment,workload,variant,label,size,steps,nodes,cores,ranks,threads,round,rep,seconds,work,checksum,status,parallel,compute_seconds,wait_seconds >t.csv
    local row
    for row in 1:6,4 2:9,1 3:12,8; do echo "e,w,v,,,,1,2,1,2,${row%:*},1,1,,,ok,openmp,${row#*:}"; done >>t.csv
    shoal report t.csv -o out
    assert_contains "$(<out/report.md)" '40% of the time goes to waiting'
}

@test "a latency that is level and then linear, with a jump, is not called a square root" {
    awk 'BEGIN { print "size,seconds"
        for (n = 1; n <= 2 ^ 20; n *= 2)
            for (i = 0; i < 6; i++) print n "," (0.4 + n / 3500 + 3 * (n > 3000)) * (1 + i / 100) * (n > 1e5 ? 1.6 : 1) }' >t.csv
    run -0 without_gnuplot report t.csv -o out
    assert_output 'Findings'
    refute_output 'n^0.5'
}

@test "time that trails work of n² is not said to grow as n" {
    local row sample
    for row in 64:26 128:56 256:91 512:270; do
        for sample in 90 95 100 100 105 110; do echo "${row%:*},$((${row#*:} * sample))e-8,$((${row%:*} ** 2))"; done
    done | sed '1i size,seconds,work' >t.csv
    cut -d , -f 1,2 t.csv >bare.csv
    without_gnuplot report bare.csv -o bare
    assert_contains "$(<bare/report.md)" 'is about n (exponent'
    without_gnuplot report t.csv -o out
    output=$(<out/report.md)
    refute_output 'is about n'
    assert_output 'The work grows faster (exponent 2.00)'
}
