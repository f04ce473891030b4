# shoal compare, as CI would use it.

load ../support/common

# timings FACTOR: three sizes with eight samples each; the last takes FACTOR times as long.
timings() {
    LC_ALL=C awk -v factor="$1" 'BEGIN {
        print "size,seconds"
        for (size = 1; size <= 3; size++)
            for (i = 0; i < 8; i++)
                print size "," size * (size == 3 ? factor : 1) * (1 + i / 500)
    }'
}

@test "a slowdown fails only when it clears the threshold" {
    timings 1 >old.csv
    timings 1.2 >new.csv
    run -1 --separate-stderr shoal compare old.csv new.csv --csv
    assert_equal "$(cells - verdict,regression <<<"$output" | xargs)" 'same:no same:no slower:yes'
    run -1 shoal compare old.csv new.csv --threshold 0.1
    run -0 shoal compare old.csv new.csv --threshold 25%
    run -0 --separate-stderr shoal compare new.csv old.csv --csv
    assert_equal "$(cells - verdict,regression point=size=3 <<<"$output")" faster:no
}

@test "people get a table, and on stderr what it comes to" {
    timings 1 >old.csv
    timings 1.2 >new.csv
    run -1 --separate-stderr shoal compare old.csv new.csv
    assert_line 'size=3 ... 3.02 s ... 3.63 s ... 1.200 ... slower ... regression'
    assert_stderr "3 points: 0 faster, 1 slower, 2 same, 0 inconclusive."
}

@test "--csv gives the numbers" {
    timings 1 >old.csv
    timings 0.5 >new.csv
    shoal compare old.csv new.csv --csv >changes.csv
    assert_equal "$(cells changes.csv ratio | xargs)" "1 1 0.5"
    assert_equal "$(cells changes.csv verdict | xargs)" "same same faster"
}

@test "a folder compares with its own timings.csv" {
    "$BIN/../tests/programs/made-results" made
    PATH=$BIN shoal report made
    run -0 --separate-stderr shoal compare made made/timings.csv --threshold 20% --csv
    assert_equal "$(cells - ratio metric=seconds <<<"$output" | uniq -c | xargs)" '96 1'
    run -1 grep -E 'faster|slower' <<<"$(cells - verdict <<<"$output")"
}

@test "points that lack a time on one side are counted" {
    printf '%s\n' size,seconds,status 1,1,ok 2,2,ok 3,,failed >old.csv
    printf '%s\n' size,seconds,status 1,1,ok 2,,timeout 3,3,ok >new.csv
    run -0 --separate-stderr shoal compare old.csv new.csv --csv
    assert_equal "$(cells - point <<<"$output")" size=1
    # shellcheck disable=SC2154 # bats sets stderr
    assert_line '(2 points) ... size=2 (timeout) ... size=3 (failed)' "$stderr"
}

@test "experiments tell points apart only where their keys do not" {
    printf '%s\n' experiment,size,seconds x,1,1 y,1,2 >old.csv
    printf '%s\n' experiment,size,seconds y,1,8 x,1,3 >new.csv
    assert_equal "$(shoal compare old.csv new.csv --csv | cells - experiment,ratio | xargs)" 'y:4 x:3'
}

@test "bad input exits 2" {
    timings 1 >old.csv
    printf 'size,seconds\n7,1\n8,1\n' >other.csv
    run -2 shoal compare old.csv
    run -2 shoal compare old.csv missing
    run -2 shoal compare old.csv old.csv --threshold=-1%
    run -2 shoal compare old.csv old.csv --threshold 5
    assert_output "such as 5%"
    run -2 shoal compare old.csv other.csv
    assert_output "no point with a time in common"
}

@test "too few samples do not pass for a clean result" {
    printf 'experiment,size,seconds\nsort,1,1\nsort,2,2\n' >old.csv
    printf 'experiment,size,seconds\nsort,1,5\nsort,2,9\n' >new.csv
    run -0 shoal compare old.csv new.csv
    assert_output "Nothing was tested"
    assert_output "sort: size=1; sort: size=2"
    refute_output "No slowdown clears"
}

@test "--strict exits 3 unless a regression is shown or ruled out" {
    printf '%s\n' size,seconds 1,1{,,} >old.csv
    local code times
    while read -r code times; do
        xargs -n 1 <<<"size,seconds $times" >new.csv
        run "-$code" shoal compare old.csv new.csv --strict
    done <<'END'
1 1,1.10 1,1.11 1,1.12
0 1,0.90 1,0.92 1,0.95
3 1,1.045 1,1.05 1,1.055
3 1,0.5 1,1 1,2
3 1,100 1,100
3 1,1
END
    assert_line '--strict: for 1 point ... neither shown nor ruled out'
    run -0 shoal compare old.csv new.csv

    printf '%s\n' size,seconds,status 1,1,ok{,,} 2,2,ok{,,} >new.csv
    printf '%s\n' size,seconds,status 1,1,ok{,,} 2,,failed >old.csv
    run -3 shoal compare old.csv new.csv --strict
    sed -i s/failed/skipped/ old.csv
    run -0 shoal compare old.csv new.csv --strict
}

@test "a reference of one value a point is taken as exact" {
    printf '%s\n' size,seconds 1,1 2,2 3,3 >reference.csv
    timings 1 >same.csv
    timings 1.2 >slow.csv
    run -0 shoal compare reference.csv same.csv --strict
    assert_output '3 have one old value, which is taken as exact'
    run -1 --separate-stderr shoal compare reference.csv slow.csv --csv
    assert_equal "$(cells - verdict,regression <<<"$output" | xargs)" 'same:no same:no slower:yes'
    run -3 shoal compare slow.csv reference.csv --strict
}
