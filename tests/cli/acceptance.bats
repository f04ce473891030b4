#!/usr/bin/env bats
# References, suites, and reports on many hosts. Launches on several hosts are in tests/slurm/hosts.bats.
# shellcheck disable=SC2016,SC2154 # the dollars are for the programs, and bats sets stderr

load ../support/common
load ../support/sweep

# A table of two rates, which notes each launch.
rates() {
    own "command=sh -c 'echo >>launched; echo copy 150; echo add 190; echo check PASSED'" rounds=3 \
        'extract.rate=(?<kernel>copy|add) (\d+)' 'extract.check=check (\w+)' param.peak=200 "$@"
}

@test "a miss keeps its samples and is listed with its value and bound, and a new reference launches nothing" {
    run -1 rates 'expect=rate >= 0.9 * peak and seconds < 100'
    assert_line 'at kernel=copy, rate is 150, and should be at least 180'
    refute_output kernel=add
    run -1 shoal status results/command
    assert_line '0 failed, 1 unexpected'
    assert_equal "$(status_cells results/command samples state=unexpected)" 3

    run -1 rates 'expect=abs(rate - peak) <= 2% * peak'
    assert_equal "$(grep -c 'should be at most 4' <<<"$output")" 2
    run -1 rates 'expect=check = FAILED'
    assert_line 'check is PASSED, and should be FAILED'
    run -0 rates 'expect=100 < rate and check = PASSED'
    run -0 shoal status results/command
    run -0 rates
    assert_equal "$(wc -l <launched)" 3
}

@test "the report marks the row that misses, and tabulates the miss" {
    run -1 rates 'expect=rate >= 0.9 * peak' objective=rate
    run -0 shoal report results/command
    assert_line '1 median misses ... kernel=copy'
    assert_line '| kernel=copy | rate | 150 | at least 180 |' "$(<results/command/report.md)"
    assert_equal "$(grep -c '^| .*unexpected' results/command/report.md)" 1
    cp results/command/timings.csv copy.csv
    run -0 shoal report copy.csv -o copy
    assert_line '1 median misses ... kernel=copy'
}

@test "expect judges the median, not a launch" {
    run -0 own "command=sh -c 'echo >>n; echo \$(wc -l <n)'" 'extract.count=(\d+)' rounds=3 'expect=count = 2'
}

@test "a reference that was never measured is a miss, and one that cannot be is refused" {
    run -1 rates 'extract.other=other (\d+)' 'expect=other > 1'
    assert_line 'is missing, and should be measured'
    refuses '"rat" in expect ... rate' rates 'expect=rat > 1'
    refuses 'expect' rates 'expect=rate >'
}

@test "each machine has its own reference" {
    printf '%s\n' '[old]' 'param.peak = 150' '[new]' 'param.peak = 200' >machines.ini
    printf '%s\n' 'workload = command' 'command = echo 160' 'extract.rate = (\d+)' 'rounds = 1' \
        'expect = rate >= 0.9 * peak' >rate.ini
    run -0 shoal run rate.ini machine=old -o old --no-report
    run -1 shoal run rate.ini machine=new -o new --no-report
    assert_line 'rate is 160, and should be at least 180'
}

# sweep FILE LINE...
sweep() {
    mkdir -p "$(dirname "$1")"
    printf '%s\n' 'workload = command' 'rounds = 1' "${@:2}" >"$1"
}

@test "a suite goes on after a failure, keeps results apart, and ends with the worst code" {
    sweep suite/a.ini 'command = false'
    sweep suite/b.ini 'include = shared.ini'
    echo 'command = true' >suite/shared.ini
    : >suite/machines.ini
    run -1 --separate-stderr shoal run suite rounds=2 --no-report -o out
    assert_line 'suite/a.ini ... failed ... out/a ... 1 failed'
    assert_line 'suite/b.ini ... fine ... out/b ... 1 done'
    assert_equal "$(echo out/*)" 'out/a out/b'
    assert_equal "$(status_cells out/b samples)" 2

    run -1 shoal status out
    assert_line 'In 2 folders, 2 points: 1 done ... 1 failed'
    assert_equal "$(status_cells out results state=failed)" out/a
    run -2 shoal status out/b nowhere

    sweep typo.ini 'comand = true'
    run -2 shoal run typo.ini suite/a.ini suite/b.ini --no-report
    assert_line 'typo.ini ... refused'
    run -0 shoal status suite/b.ini
    run -1 shoal status suite
    run -0 shoal plan suite
    assert_line 'suite/b.ini ... fine'
}

@test "sweeps that would share their results are refused before any runs" {
    sweep one/a.ini 'command = true'
    sweep two/a.ini 'command = true'
    mkdir empty
    refuses 'one/a.ini and two/a.ini ... results/a' shoal run one two
    refuses 'empty holds no sweep' shoal run empty
    refuses 'no file "nosuch.ini"' shoal run one/a.ini nosuch.ini
    [[ ! -e results ]]
}

@test "a stop ends the whole suite" {
    write_job
    sweep then.ini 'command = touch late'
    touch hold-1
    shoal run sweep.ini then.ini --no-report >out 2>&1 3>&- &
    wait_until 20 has_started 1
    kill -TERM $!
    wait $! || assert_equal $? 3
    wait_until 20 nothing_is_alive
    assert_line 'then.ini ... not finished' "$(<out)"
    [[ ! -e late ]]
}

@test "a shipped workload takes hosts and expect, and the report's last words tell of a miss" {
    run -1 shoal run workload=ocean size=64 steps=2 rounds=1 repeat=1 hosts=each 'expect=seconds > 100'
    assert_line "at host=$(hostname), seconds is"
    assert_line '1 ok. 1 missed what is expected'
    run -0 shoal run workload=ocean size=64 steps=2 rounds=1 repeat=1 hosts=each --no-report \
        "expect=host = $(hostname) or seconds > 100"
}

@test "a host that measures 0 stands out, and hides no other" {
    printf '%s\n' 'host,rate (GB/s)' a,100 b,101 c,99 d,100 e,100 f,100 g,70 h,0 >rates.csv
    run -0 shoal report rates.csv -o out
    assert_line 'h (0 ... g (0.7 ... --exclude=g,h '
}

@test "keys that cannot go with hosts are refused" {
    refuses 'hosts = pairs needs ... parallel = mpi' own command=true hosts=pairs
    refuses 'hosts and profile' own command=true hosts=each profile=yes
    refuses 'coordinate host' own 'command=echo {host}' hosts=each param.host=a
    refuses 'at once ... {launch_dir}' own command=true hosts=each 'extract.x=(\d+)' from.x=out.txt
}

@test "of many hosts, the report names the slow nodes and the slow link, also from a copy of timings.csv" {
    draw_charts
    "$BIN/../tests/programs/made-results" made 1000
    run -0 shoal report made
    assert_line 'each: ... n7 (1.1 ... n42 (1.0 ... --exclude=n7,n42 to'
    assert_line 'pairs: ... blame for n1+n334 ... --exclude=n7,n42 to'
    assert_equal "$(cells made/outliers.csv host experiment=each | xargs)" 'n7 n42'
    assert_equal "$(grep -v '^#' made/charts/each-time_by_host.dat | grep -c '^[0-9]')" 1000
    assert_equal "$(grep -oE '>n[0-9]+<' made/charts/each-time_by_host.svg | xargs)" '>n7< >n42<'
    cp made/timings.csv copy.csv
    run -0 shoal report copy.csv -o copy
    assert_equal "$(cells copy/outliers.csv ratio)" "$(cells made/outliers.csv ratio)"
}

@test "compare and history name the hosts that have gone" {
    local nodes
    for nodes in a:10 b:10 c:8; do "$BIN/../tests/programs/made-results" "${nodes%:*}" "${nodes#*:}"; done
    run -0 --separate-stderr shoal compare a c --csv
    assert_equal "$(cells - point experiment=each <<<"$output" | grep -c host=)" 8
    assert_line 'Gone from each: n9 and n10.' "$stderr"
    assert_line 'Gone from pairs: n9 and n10.' "$stderr"
    run -1 shoal compare a c --strict
    run -0 shoal history a b c
    assert_line 'last run ... host=n9 ... host=n10'
}
