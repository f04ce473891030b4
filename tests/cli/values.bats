#!/usr/bin/env bats
# A value means what the program printed: its unit, its words, and which match is the last.
# shellcheck disable=SC2016 # dollars in single quotes are for the programs under test
# shellcheck disable=SC2030,SC2031 # each test sets its own `sweep`

load ../support/common
load ../support/sweep

timings=results/command/timings.csv

# prints LINE... writes ./prints, which prints the line whose number it is given.
prints() {
    printf '%s\n' "$@" >lines
    printf '#!/bin/sh\nsed -n "$1p" lines\n' >prints && chmod +x prints
    sweep=('command=./prints {size}' "size=1..$#")
}

@test "a time's unit is followed after the group" {
    prints 'took 850 ms.' 'took 2.1 min, then' 'took 2 min 30 s' 'took 1.5 [s]' 'took 12 us/op' 'took 250'
    run -0 own "${sweep[@]}" 'extract.seconds=took (\S+)' unit.seconds=ms
    assert_equal "$(cells $timings seconds | xargs)" '0.85 126 150 1.5 1.2e-05 0.25'
}

@test "a word after the group that is no unit there changes nothing" {
    prints 't 5 apples' 't 5 min 3 max 9' 't 5 min, 9 max' 't 5 h=0.1' 't 5 m 100' 't 5 MB/s' 't 5 T' 't 5 min: 3'
    run -0 own "${sweep[@]}" 'extract.seconds=t (\d+)' 'extract.heap=t (\d+)' unit.heap=kB
    assert_equal "$(cells $timings seconds,heap | sort -u)" 5:5
}

@test "rates and bytes are converted inside the group and after it, and follow a new unit" {
    prints 'bw=512KiB/s, 4k' 'bw=1.5 GiB/s, 2 MiB' 'bw=8388.608 Mbit/s, 100'
    sweep+=('extract.inside=bw=([^,]+)' 'extract.after=bw=([0-9.]+)' 'extract.work=, (\d+)')
    run -0 own "${sweep[@]}" unit.inside=MiB/s unit.after=MiB/s unit.work=B
    assert_equal "$(cells $timings inside,after,work | xargs)" '0.5:0.5:4096 1536:1536:2097152 1000:1000:100'
    rm lines
    run -0 own "${sweep[@]}" unit.inside=KiB/s unit.after=MiB/s unit.work=KiB
    assert_equal "$(cells $timings inside,work size=2)" 1572864:2048
    prints 'bw=5 apples'
    run -1 own "${sweep[@]}" 'extract.bw=bw=(.+)' unit.bw=MB/s --fresh
    assert_line '"5 apples" ... in MB/s'
}

@test "coordinates and sums are converted too" {
    run -0 own 'command=echo 1 KiB: 500 us, 1 MiB: 2 ms,' 'extract.t=(?<block>\d+) \w+: (\d+)' unit.block=B unit.t=ms \
        'extract.seconds=: (\d+)' reduce.seconds=sum
    assert_equal "$(cells $timings at.block,t,seconds | xargs)" '::0.0025 1024:0.5: 1048576:2:'
}

@test "without a unit, numbers in different units fail until one is set" {
    prints 'bw 900 KiB/s' 'bw 2 MiB/s'
    sweep+=('extract.bw=bw (\S+)')
    run -1 own "${sweep[@]}"
    assert_line 'extract.bw found ... elsewhere; set unit.bw'
    run -0 own "${sweep[@]}" unit.bw=KiB/s
    assert_equal "$(cells $timings bw status=ok | xargs)" '900 2048'
    run -1 own 'command=echo 1 ms 1 s' 'extract.t=(\d)' reduce.t=sum --fresh
    assert_line 'set unit.t'
}

@test "a word is stored, and judged by a requirement that comes then or later" {
    prints 'check: PASSED' 'check: NOT SURE, a=b'
    sweep+=('extract.check=check: (.+)')
    run -1 own "${sweep[@]}" 'require=check = PASSED' -o first
    assert_line 'size=2 ... not met (check = NOT SURE, a=b)'
    assert_equal "$(cells first/timings.csv status | xargs)" 'ok failed'
    run -0 own_with_report "${sweep[@]}"
    assert_line 'extract.check finds a word'
    assert_equal "$(cells $timings word.check size=1)" PASSED
    run -1 own "${sweep[@]}" 'require=check != PASSED'
    assert_equal "$(cells $timings status,word.check size=1)" failed:PASSED
    run -0 own "${sweep[@]}" 'require=check = PASSED or check = "NOT SURE, a=b"'
}

@test "each row of a table must have the word that is required" {
    run -1 own 'command=echo fft: ok, lu: bad, qr: ok' 'extract.verdict=(?<test>\w+): (\w+)' 'require=verdict = ok'
    assert_line 'not met at test=lu (verdict = bad)'
}

@test "a word fails where a number is expected" {
    prints 'bw N/A' 'bw 5'
    run -1 own "${sweep[@]}" 'extract.bw=bw (\S+)' unit.bw=MB/s -o with-unit
    assert_equal "$(cells with-unit/timings.csv status | xargs)" 'failed ok'
    run own "${sweep[@]}" 'extract.bw=bw (\S+)'
    run -1 shoal status results/command
    assert_output '"N/A", which is no finite number'
    local damaged
    for damaged in '*****' NaN 1,234 1.5x; do
        run -1 own "command=echo $damaged" 'extract.t=(\S+)' --fresh
    done
}

@test "a percentage is a share, and is refused beside a number of percent" {
    run -0 own 'command=echo 96% 1.02' 'extract.hits=(\S+%)' 'extract.norm=(\S+)$' 'require=hits > 95% and abs(norm - 1) < 3%'
    run -2 own 'command=echo 6%' 'extract.hits=(\d+)%' 'require=hits > 95%' --fresh
    assert_line '95% means 0.95'
}

@test "numbered files are read in the order of their numbers" {
    run -0 own 'command=sh -c "for i in $(seq 2 12); do echo $i >out.$i.log; done"' 'from=out.*' \
        'extract.last=(\d+)' 'extract.first=(\d+)' reduce.first=first
    assert_equal "$(cells $timings first,last)" 2:12
    run -0 own 'command=sh -c "for t in 0 0.25 0.5; do echo $t >o.$t.log; done"' 'from=o.*.log' 'extract.last=(.+)' --fresh
    assert_equal "$(cells $timings last)" 0.5
}

@test "units may be spelled out" {
    local example
    for example in '2 minutes, 30 seconds|s|150' '1.5 millisec|s|0.0015' '150 ps|ns|0.15' '2 GB / s|MB/s|2000' \
        '2 gigabytes per second|MB/s|2000' '2 ms / step|s|0.002'; do
        IFS='|' read -r printed unit value <<<"$example"
        run -0 own "command=echo x $printed" 'extract.x=x ([0-9.]+)' "unit.x=$unit" --fresh
        assert_equal "$printed: $(cells $timings x)" "$printed: $value"
    done
}

@test "values that differ between stdout and stderr are told of, and from chooses" {
    local keys=('command=sh -c "echo t=1; echo t=50 >&2"' 'extract.seconds=t=(\S+)')
    run -0 own "${keys[@]}"
    assert_line 'other values in stderr ... from.seconds'
    run -0 own "${keys[@]}" from=/dev/stderr --fresh
    assert_equal "$(cells $timings seconds)" 50
    refute_output 'other values'
}

@test "a log that is written anew counts whole, and one that is appended to counts its new part" {
    local way
    for way in '>log' '>new; mv new log' '>new; rm log; cat new >log' '>>log'; do
        yes 1 | head -n 2 >log
        run -0 own "command=sh -c 'yes 1 | head -n {steps} $way'" steps=2,3,5000,9000 rounds=2 from=log \
            'extract.lines=1' reduce.lines=sum --fresh
        assert_equal "$(cells $timings lines | xargs)" '2 2 3 3 5000 5000 9000 9000'
    done
}

@test "a launch is not failed for what an extract found before it was mended" {
    local keys=('command=echo step 40 residual 0.5' rounds=2)
    run -0 own "${keys[@]}" 'extract.r=step (\d+)' 'extract.t=^(\w+)'
    run -0 own "${keys[@]}" 'extract.r=residual (\S+)' 'extract.t=step (\w+)' 'require=r < 1'
    run -0 shoal status results/command
    assert_equal "$(cells $timings status,r,t | xargs)" 'ok:0.5:40 ok:0.5:40'
}

@test "long output is searched whole, and no value comes from output that is too long for that" {
    local keys=('command=sh -c "echo t=1; head -c {size} /dev/zero; echo t=50; head -c {size} /dev/zero; echo u=7"')
    run -1 own "${keys[@]}" size=15M,150M 'extract.seconds=t=(\d+)'
    assert_line 'size=150000000 ... too long to keep'
    assert_equal "$(cells $timings seconds,status | xargs)" '50:ok :failed'
    run -0 own "${keys[@]}" size=150M 'extract.t=t=(\d+)' reduce.t=first 'extract.u=u=(\d+)' --fresh
    assert_equal "$(cells $timings t,u)" 1:7
}
