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
    run -1 --separate-stderr shoal compare old.csv new.csv
    assert_output "slower   regression"
    assert_stderr "3 points: 0 faster, 1 slower, 2 same, 0 inconclusive."
    run -1 shoal compare old.csv new.csv --threshold 0.1
    run -0 shoal compare old.csv new.csv --threshold 25%
    run -0 shoal compare new.csv old.csv
    assert_output "1 faster"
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
    run -0 shoal compare made made/timings.csv --threshold 20%
    assert_output "96 points: 0 faster, 0 slower"
    assert_output "for want of a time on one side (4 points)"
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
