#!/usr/bin/env bats
# shoal run: what is launched, what is stored, and what a second run does.

load ../support/common
load ../support/sweep

timings=results/sweep/timings.csv

@test "all variants of the ocean give the known answer, in the promised columns, with a report" {
    run -0 shoal run workload=ocean variant=all size=64 cores=2 oversubscribe=yes rounds=1 repeat=2
    assert_contains "$(head -n 1 results/ocean/timings.csv)" \
        experiment,workload,variant,label,size,steps,nodes,cores,ranks,threads,round,rep,seconds,work,checksum,status,
    assert_equal "$(cells results/ocean/timings.csv checksum status=ok | uniq -c | xargs)" '8 0xce4eda16f44bd214'
    assert_equal "$(cells results/ocean/summary.csv speedup variant=serial)" 1
    [[ -s results/ocean/report.html ]]
}

@test "rounds are interleaved, and auto stops once the interval is narrow" {
    write_job
    run -0 shoal run sweep.ini size=1,2 rounds=2 --no-report
    assert_equal "$(xargs <started)" '1 2 2 1'
    run -0 shoal run sweep.ini size=3 rounds=auto --no-report
    local rounds
    rounds=$(grep -c 3 started)
    ((rounds >= 6 && rounds <= 12))
}

@test "an edited sweep runs only what is new, and more rounds top a point up" {
    write_job
    run -0 shoal run sweep.ini size=1,2 --no-report
    sed -i 's/\[jobs\]/[renamed]/' sweep.ini
    run -0 shoal run sweep.ini timeout=1m --no-report
    assert_each_ran_once
    assert_equal "$(cells $timings experiment | sort -u)" renamed
    run -0 shoal run sweep.ini size=2 rounds=3 --no-report
    assert_equal "$(sorted finished)" '1 2 2 2 3 4'
    assert_equal "$(column_of $timings round size=2)" '1 2 3'
    assert_equal "$(cells $timings size | wc -l)" 6
}

@test "one failed point stops no other, and only it is run again" {
    write_job
    touch fail-2
    run -1 shoal run sweep.ini
    assert_line 'size=2 ... code 7 ... size 2 is out of luck'
    assert_equal "$(cells $timings status,seconds size=2)" failed:
    assert_equal "$(states results/sweep)" '1:done 2:failed 3:done 4:done'
    rm fail-2
    run -0 shoal run sweep.ini
    assert_equal "$(sorted started)" '1 2 2 3 4'
    assert_each_ran_once
}

@test "stop_above skips the larger sizes of a series, in any order, and that is no failure" {
    write_job
    run -0 shoal run sweep.ini size=4,2,1,3 stop_above=0.15 seed=1,2 --no-report
    assert_equal "$(xargs <started)" '1 1 2 2'
    assert_equal "$(column_of $timings size status=skipped)" '3 3 4 4'
    run -0 shoal run sweep.ini stop_above=0.15 seed=1,2 --no-report
    run -0 shoal status results/sweep
    run -0 shoal run sweep.ini stop_above=0.25 seed=1 --no-report
    assert_equal "$(xargs <started)" '1 1 2 2 3'
}

@test "stop_above follows another problem key where the size does not vary" {
    write_job
    run -0 shoal run sweep.ini 'command=./job {n}' size=7 param.n=4,2,1,3 seed=1..5 stop_above=0.15 --no-report
    assert_equal "$(xargs <started)" '1 1 1 1 1 2 2 2 2 2'
    assert_equal "$(status_cells results/sweep param.n status=skipped | sorted)" '3 3 3 3 3 4 4 4 4 4'
    assert_line 'n 2 ... 200 ms ... stop_above' "$(status_cells results/sweep cause param.n=3 seed=1)"
}

@test "a changed program stops the sweep; a label or --fresh goes on, and nothing is deleted" {
    write_job
    run -0 shoal run sweep.ini size=1 --no-report
    echo '# rebuilt' >>job
    run -2 shoal run sweep.ini
    assert_line 'program ./job ... changed'
    assert_output 'label=NAME'
    assert_equal "$(states results/sweep)" 1:done
    run -0 shoal run sweep.ini size=1 label=new --no-report
    assert_equal "$(cells $timings label | sorted)" ' new'
    run -0 shoal run sweep.ini size=2 --fresh --no-report
    assert_equal "$(states results/sweep)" 2:done
    assert_equal "$(states results/sweep.old-1)" '1:done 1:done'
}

@test "so do a rebuild in mid-sweep, and another kind of CPU" {
    write_job
    touch hold-2
    shoal run sweep.ini --no-report 2>log 3>&- &
    wait_until 20 has_started 2
    cp job new && echo '# rebuilt' >>new && mv job old && mv new job && rm hold-2
    assert_ends_with 2 $!
    assert_equal "$(states results/sweep)" '1:done 2:done 3:pending 4:pending'
    mv old job
    sed -i 's/,cpu,.*/,cpu,,Z80,/' results/sweep/manifests.csv
    run -2 shoal run sweep.ini
    assert_line 'CPU ... Z80'
}

@test "a program that has only ever failed may be mended" {
    write_job
    touch fail-1
    run -1 shoal run sweep.ini size=1 --no-report
    sed -i /fail-/d job
    run -0 shoal run sweep.ini size=1 --no-report
}

@test "pictures that are asked for later cost one more launch" {
    local keys=(workload=ocean size=16 rounds=1 repeat=1 --no-report)
    shoal run "${keys[@]}"
    shoal run "${keys[@]}" snapshots=0,5
    shoal run "${keys[@]}" snapshots=0,5
    assert_equal "$(column_of results/ocean/timings.csv round)" '1 2'
    assert_equal "$(find results -name 'snapshot-*.ppm' | wc -l)" 2
}

@test "a folder of other people's files is not overwritten" {
    mkdir mine && echo precious >mine/summary.csv
    run -2 shoal run workload=ocean -o mine
    assert_equal "$(ls mine)" summary.csv
}

@test "a thousand launches and their failures leave few files" {
    run -1 shoal run workload=command 'command=test {size} -gt 300' size=1..1000 rounds=1 --no-report
    assert_equal "$(status_cells results/command state | sort | uniq -c | xargs)" '700 done 300 failed'
    assert_line '700 done ... 300 failed'
    (($(find results -type f | wc -l) < 120))
}
