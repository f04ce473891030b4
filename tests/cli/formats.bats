#!/usr/bin/env bats
# tests/data/results-1 is a results folder of format 1, which every later version must open whole.

load ../support/common
load ../support/sweep

setup() {
    enter_scratch
    cp -r "$ROOT/tests/data/results-1" stored
    chmod -R u+w stored
}

@test "every column of every stored row reads as it did" {
    draw_charts
    rm stored/timings.csv
    run -0 shoal report stored
    local column
    for column in $(head -n 1 "$ROOT/tests/data/results-1/timings.csv" | tr , ' '); do
        assert_equal "$(cells stored/timings.csv "$column")" "$(cells "$ROOT/tests/data/results-1/timings.csv" "$column")"
    done
    assert_equal "$(cells stored/summary.csv status | sort | uniq -c | xargs)" '1 failed 2 mismatch 8 ok 1 skipped'
    compgen -G 'stored/charts/*census*.svg' || compgen -G 'stored/charts/*population*.svg'
}

@test "its sweep still comes to the same points" {
    assert_equal "$(shoal plan stored/sweeps/*.ini -o stored --csv | cells - workload | wc -l)" 12
    run -0 shoal plan stored/sweeps/*.ini -o stored
    assert_line '1 to run ... 11 done'
}

@test "a newer format is refused by name, and left alone" {
    echo 'shoal results 4' >stored/format
    local command
    for command in 'status stored' 'report stored' 'compare stored stored' 'run workload=ocean -o stored'; do
        # shellcheck disable=SC2086
        run -2 shoal $command
        assert_line 'stored ... "shoal results 4" ... up to 3'
    done
    diff -r -x format "$ROOT/tests/data/results-1" stored
}

@test "damage is named, and costs only what it hit" {
    sed -i '2s/,ok,/,ko,/' stored/launches/*.csv
    run -3 shoal status stored
    assert_line '.csv:2: ... damaged'
    assert_equal "$(status_cells stored state state=pending)" pending
    sed -i '$d' stored/catalogue.csv
    run -2 shoal status stored
    assert_output 'catalogue.csv:'
}

# Release 0.1.0 wrote these: a driver, and a command that was interrupted in its fourth round. Only
# the row for the kind of CPU is taken out, since the tests run on any.
use_released() {
    cp -r "$ROOT/tests/data/results-released/." .
    chmod -R u+w .
    sed -i '/^,kind of CPU,/d' command/pins.csv driver/pins.csv
}

words_sorted() {
    awk '{ for (i = 1; i <= NF; i++) print NR, $i }' | sort
}

# figures FILE COLUMN: its cells, but for intervals from two to five samples. The stored files have none.
figures() {
    if [[ $2 =~ ^(ci|speedup)_(low|high)$ ]]; then
        cells "$1" "samples,$2" | sed 's/^[2-5]:.*//'
    else
        cells "$@"
    fi
}

# assert_same_columns FILE STORED: FILE has each column of STORED, with the same cells.
# The resolution of the timer is a note on a launch, and no figure. The items of shoal.declares may
# come in any order.
assert_same_columns() {
    local column order
    for column in $(head -n 1 "$2" | tr , '\n' | grep -vx timer_resolution); do
        [[ $column == shoal.declares ]] && order=words_sorted || order='cat'
        assert_equal "$column: $(figures "$1" "$column" | $order)" "$column: $(figures "$2" "$column" | $order)"
    done
}

@test "folders of the released version report the same figures" {
    use_released
    local folder table
    for folder in command driver; do
        rm $folder/{timings,summary}.csv
        run -0 shoal report $folder
        for table in timings summary; do
            assert_same_columns $folder/$table.csv "$ROOT/tests/data/results-released/$folder/$table.csv"
        done
    done
}

@test "an interrupted folder of the released version is finished without repeating a launch" {
    use_released
    run -3 shoal status command
    run -0 shoal run solver.ini -o command --no-report
    assert_equal "$(sort started | xargs)" '1-5 1-6 2-4 2-5 2-6 3-4 3-5 3-6'
    assert_equal "$(cells command/timings.csv seconds size=2 | xargs)" '2.1 2.2 2.3 2.4 2.5 2.6'
    assert_equal "$(cells command/timings.csv residual size=2 | xargs)" '0.01 0.01 0.01 0.01 0.01 0.01'
    assert_equal "$(<command/format)" 'shoal results 3'
}

@test "the pins of format 1 still bind their label" {
    use_released
    run -2 shoal run solver.ini -o command 'extract.seconds=took (\d)'
    assert_line 'extract.seconds ... ./solver.sh {size} {round} ... changed'
    echo '# edited' >>solver.sh
    run -2 shoal run solver.ini -o command
    assert_line 'program ./solver.sh ... changed'
    [[ ! -e started ]]
}

@test "a driver's folder of the released version is topped up, but only by the build that began it" {
    use_released
    run -2 shoal run queue.ini -o driver rounds=3
    assert_line 'program shoal-queue ... changed'
    sed -i "s/^,program shoal-queue,.*/,program shoal-queue,$(md5sum <"$BIN/shoal-queue" | cut -c -32)/" driver/pins.csv
    run -0 shoal run queue.ini -o driver rounds=3 --no-report
    assert_equal "$(cat driver/launches/* | grep -c ,launch,)" 6
    assert_equal "$(cells driver/timings.csv seconds size=100 | head -n 4)" \
        "$(cells "$ROOT/tests/data/results-released/driver/timings.csv" seconds size=100)"
}

@test "a folder of format 2 reports the same figures, is bound by its pins, and is topped up" {
    cp -r "$ROOT/tests/data/results-2/." .
    chmod -R u+w .
    sed -i '/^,kind of CPU,/d; /^,program \/usr/d' results/table/pins.csv
    rm results/table/{timings,summary,metrics}.csv
    run -0 shoal report results/table
    local table
    # The stored file has only the rows of repetitions, and none for the launches' tables.
    awk -F, '$12 != ""' results/table/timings.csv >repetitions.csv
    assert_same_columns repetitions.csv "$ROOT/tests/data/results-2/results/table/timings.csv"
    for table in summary metrics; do
        assert_same_columns results/table/$table.csv "$ROOT/tests/data/results-2/results/table/$table.csv"
    done
    run -0 shoal run table.ini rounds=3 --no-report
    assert_equal "$(xargs <started)" '1-3 2-3'
    echo '# edited' >>inner.sh
    run -2 shoal run table.ini
    assert_line 'program inner.sh ... changed'
}

# use_stored NAME: the folder NAME, with its sweep and program. `clock` is of format 1 and `endings`
# of format 2. The kind of CPU and the system's shell are not held, since the tests run on any.
use_stored() {
    cp -r "$ROOT/tests/data/results-$1/." .
    chmod -R u+w .
    sed -i '/,kind of CPU,/d; /,program \/usr/d' "$1/pins.csv"
}

@test "every way in which a launch of format 2 could end reads as it did" {
    use_stored endings
    run -1 --separate-stderr shoal status endings --csv
    assert_equal "$output" "$(<status.csv)"
    run -0 shoal report endings
    local table
    for table in timings summary; do
        assert_same_columns endings/$table.csv "$ROOT/tests/data/results-endings/endings/$table.csv"
    done
    assert_equal "$(<endings/format)" 'shoal results 2'
}

@test "a run that is refused changes nothing in an older folder" {
    use_stored endings
    use_stored clock
    mkdir before && cp -r clock endings before
    run -2 shoal run endings.ini -o endings rounds=3 'extract.seconds=took (\d)'
    run -2 shoal run clock.ini -o clock rounds=3
    echo '# edited' | tee -a ends.sh >>nap.sh
    run -2 shoal run endings.ini -o endings rounds=3 param.new=1
    run -2 shoal run clock.ini -o clock --only serial rounds=3
    run -2 shoal drop clock 'sighs = 1'
    diff -r before/clock clock
    diff -r before/endings endings
}

@test "a run that adds nothing leaves an older folder its format, which queued jobs may need" {
    use_stored endings
    local moved sweep=(endings.ini -o endings --only faults param.how=well --no-report)
    moved=$(grep -om 1 'sweep_dir=[^,]*' endings/catalogue.csv)
    sed -i "s|$moved|sweep_dir=$PWD|" endings/catalogue.csv
    run -0 shoal run "${sweep[@]}"
    assert_equal "$(<endings/format)" 'shoal results 2'
    run -0 shoal run "${sweep[@]}" rounds=9
    assert_equal "$(<endings/format)" 'shoal results 3'
}

@test "a label that was timed with its launcher is never topped up, and says why" {
    use_stored clock
    local more
    for more in rounds=3 size=3 parallel=serial; do
        run -2 shoal run clock.ini -o clock --only threaded "threaded.$more"
        assert_output "timed its label with the launcher's start included"
    done
    run -0 shoal run clock.ini -o clock --no-report
    run -0 shoal run clock.ini -o clock --no-report rounds=3 threaded.label=new
    assert_equal "$(cells clock/timings.csv label | sort | uniq -c | xargs)" '6 new 6 serial 4 threaded'
    assert_equal "$(cells clock/timings.csv seconds label=threaded)" \
        "$(cells "$ROOT/tests/data/results-clock/clock/timings.csv" seconds label=threaded)"
    run -2 shoal run clock.ini -o clock rounds=3
}

@test "a journal says how a launch ended, and keeps what a rejected one measured" {
    cp "$ROOT"/tests/data/results-endings/{endings.ini,ends.sh} .
    run -1 shoal run endings.ini -o out --only faults --no-report rounds=1
    assert_equal "$(grep ,launch, out/launches/* | cut -d, -f6 | sort | xargs)" \
        'exit exit exit exit signal timeout'
    assert_equal "$(grep -o '@code=[0-9]*' out/launches/* | sort | xargs)" '@code=11 @code=7'
    assert_equal "$(cells out/timings.csv status param.how=astray)" failed

    run -0 shoal run endings.ini -o out --only faults --no-report rounds=1 param.how=astray \
        'require=residual < 9'
    assert_equal "$(cells out/timings.csv residual param.how=astray)" 5
    assert_equal "$(cat out/launches/* | grep -c ,launch,)" 6
}

@test "a launch that a mistyped formula rejected counts once the formula is mended" {
    local keys=(workload=command 'command=echo 4' 'extract.n=(\d)' rounds=1 -o out --no-report)
    run -1 shoal run "${keys[@]}" 'derive.x=1 / (n - 4)'
    run -0 shoal run "${keys[@]}" 'derive.x=1 / (n + 4)'
    assert_equal "$(cells out/timings.csv x)" 0.125
    assert_equal "$(cat out/launches/* | grep -c ,launch,)" 1
}
