#!/usr/bin/env bats
# shoal import: launches from logs that exist.

load ../support/common

timings=results/study/timings.csv

setup() {
    enter_scratch
    mkdir logs
    local nodes round
    for nodes in 1 02 16; do
        for round in 1 2 3; do
            printf 'setup 5 s\nsolve %s.%s s\nnorm 7\n' $((160 / 10#$nodes)) $round >logs/n$nodes-$round.out
        done
    done
    cat >study.ini <<'INI'
workload = command
command  = echo solve 1 s norm 7
parallel = mpi
nodes    = 1, 2, 4
ranks_per_node = 2
oversubscribe  = yes
extract.seconds  = solve (\S+)
extract.checksum = norm (\S+)
INI
}

import() {
    shoal import study.ini "$@"
}

@test "placeholders give the keys, and the logs give a marked study" {
    run -0 shoal import study.ini 'logs/n{nodes}-{round}.out'
    assert_output '9 logs of 3 points: 9 new'
    assert_equal "$(cells results/study/summary.csv nodes,ranks,samples,median | xargs)" '1:2:3:160.2 2:4:3:80.2 16:32:3:10.2'
    assert_equal "$(cells $timings imported,imported_log nodes=2 round=3)" yes:logs/n02-3.out
    grep -q imported results/study/report.md
    run -0 shoal status results/study
}

@test "a log counts once, also when it is moved, renamed, or has grown" {
    local all='logs/n{nodes}-*.out'
    echo 'solve 1 s norm 7' >logs/n16-4.out
    run -0 import "$all" --no-report
    echo 'solve 10.4 s' >>logs/n16-4.out
    run -0 import "$all" --no-report
    assert_output '1 new, 9 imported before'
    mv logs old && mv old/n1-1.out old/n1-9.out
    run -0 import "$PWD/old/n{nodes}-{round}.out" --no-report
    assert_output '0 new, 10 imported before'
    assert_equal "$(cells $timings seconds nodes=16 | xargs)" '10.1 10.2 10.3 10.4'
}

@test "logs that are alike are as many launches as they are files or rounds" {
    cp logs/n1-1.out logs/n1-2.out
    run -0 import 'logs/n{nodes}-{round}.out' --no-report
    cp logs/n1-1.out logs/n1-4.out
    run -0 import 'logs/n{nodes}-{round}.out' --no-report
    run -0 import 'logs/n{nodes}-*.out' --no-report
    assert_equal "$(cells $timings seconds nodes=1 | xargs)" '160.1 160.1 160.3 160.1'
}

@test "they are never pooled or paired with Shoal's own launches" {
    run -0 import 'logs/n1-*.out' nodes=1 --no-report
    run -0 shoal run study.ini nodes=1 rounds=3
    assert_line 'imported=no'
    assert_equal "$(cells results/study/summary.csv imported,samples,median | xargs)" 'yes:3:160.2 :3:1'
    assert_equal "$(cells $timings shoal.pass imported=yes | xargs)" ''
    run -2 shoal run study.ini nodes=1 imported=yes
    assert_line 'imported = yes marks ... shoal import'
}

@test "an edited rule reads them again, even when the logs are gone" {
    run -1 import 'logs/n{nodes}-*.out' 'extract.seconds=slove (\S+)' --no-report
    assert_line 'failed ... n1-1.out: extract.seconds did not match'
    run -0 import 'logs/n{nodes}-*.out' --no-report
    assert_equal "$(cells $timings status | uniq -c | xargs)" '9 ok'
    rm -r logs
    run -0 import 'logs/n{nodes}-*.out' 'extract.seconds=setup (\S+)' from=some.log --no-report
    assert_equal "$(cells $timings seconds | uniq -c | xargs)" '9 5'
}

@test "the log of a job that was cut short fails, and takes nothing from the others" {
    echo 'slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2026-01-01T10:00:00 DUE TO TIME LIMIT ***' >>logs/n1-3.out
    : >logs/n1-4.out
    run -1 import 'logs/n{nodes}-*.out'
    assert_line 'n1-3.out: its job did not end well ... TIME LIMIT'
    assert_equal "$(cells results/study/summary.csv samples,status nodes=1)" 2:ok
    run -0 import 'logs/n{nodes}-[12].out' --no-report
}

@test "a log is no launch of two points, and a compressed one is named" {
    run -0 import 'logs/n1-*.out' nodes=1 --no-report
    run -0 import 'logs/n16-*.out' nodes=16 --no-report
    run -2 import 'logs/n1-*.out' nodes=2
    assert_line 'n1-1.out was imported as ... nodes=1 ... again ... nodes=2'
    run -0 shoal drop results/study 'nodes = 1'
    run -0 import 'logs/n1-*.out' nodes=2 --no-report
    gzip logs/n16-1.out
    run -2 import 'logs/n16-*' nodes=16
    assert_output 'n16-1.out.gz is compressed'
}

@test "a run's edited rule for the time applies to the imported launches too" {
    run -0 import 'logs/n1-*.out' nodes=1 --no-report
    run -0 shoal run study.ini nodes=1 rounds=1 'extract.seconds=norm (\S+)' --no-report
    assert_equal "$(cells $timings seconds | xargs)" '7 7 7 7'
}

@test "a sweep for logs alone needs no command, and a value in a name stays text" {
    mkdir 'gcc, -O2' 'x..y#1'
    cp logs/n1-1.out 'gcc, -O2/t=4.log' && cp logs/n1-2.out 'x..y#1/t=8.log'
    run -0 shoal import workload=command 'extract.seconds=solve (\S+)' '{param.cc}/t={threads}.log' --no-report -o out
    assert_equal "$(cells out/timings.csv threads,seconds 'param.cc=gcc, -O2') $(cells out/timings.csv param.cc threads=8)" '4:160.1 x..y#1'
}

@test "zip gives the keys that a name leaves out" {
    run -0 import 'logs/n{nodes}-*.out' nodes=1,2,16 size=10,20,160 zip=nodes,size scaling=weak --no-report
    assert_equal "$(cells $timings nodes,size | uniq | xargs)" '1:10 2:20 16:160'
}

@test "what is in doubt is refused, and nothing is stored" {
    run -2 import 'logs/*.out'
    assert_line 'n1-1.out may be a log of ... nodes=1 ... nodes=2'
    run -2 import 'logs/n{nodes}-{job}.out'
    assert_line '{job} ... no key ... {param.job}'
    run -2 import 'logs/n{nodes}-*.out' parallel=serial
    assert_line 'n02-1.out is a log of no point'
    run -2 import 'log/n{nodes}-*.out'
    assert_output 'no file matches'
    run -2 shoal import study.ini logs/n1-*.out
    assert_output 'one pattern, in quotes'
    run -2 shoal import workload=command command=true 'logs/*'
    assert_output 'needs workload = command and extract.seconds'
    [[ ! -e results ]]
}

@test "a median of hours lies inside the interval that is shown" {
    for seconds in 7200 7201 7202; do echo "solve $seconds" >long-$seconds.out; done
    run -0 shoal import workload=command 'extract.seconds=solve (\S+)' 'long-*.out' -o out
    assert_line '7201 s ... 7195–7207 s'
}
