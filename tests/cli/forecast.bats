# What `shoal report --forecast` writes, on files made from known laws.

load ../support/common

# law HEADER AWK: t.csv, with the rows that the program prints.
law() {
    LC_ALL=C awk "BEGIN { print \"$1\"; $2 }" >t.csv
}

# forecast FLAGS: without pictures.
forecast() {
    run -0 env PATH="$BIN" shoal report t.csv -o . "$@"
}

# assert_near TRUTH KEY=VALUE...: within 2%, and inside the interval.
assert_near() {
    local truth=$1 found
    shift
    found=$(for column in low median high; do cells forecast.csv "$column" "$@"; done | xargs)
    LC_ALL=C awk -v t="$truth" '{ exit !(NF == 3 && $1 < t && t < $3 && ($2 / t - 1) ^ 2 < 4e-4) }' \
        <<<"$found" || fail "expected $truth at $*, found: $found"
}

@test "each series gets a row for each target, and the report says what it would cost" {
    law variant,cores,seconds 'for (p = 1; p <= 64; p *= 2) {
        print "amdahl," p "," 3600 * (0.05 + 0.95 / p); print "halo," p "," 64 / p + 16 / sqrt(p) }
        print "serial,1,3000"'
    forecast --forecast cores=256,1Ki
    assert_output "cores=1024"
    assert_contains "$(head -n 1 forecast.csv)" "variant,cores"
    assert_contains "$(head -n 1 forecast.csv)" ",metric,median,low,high,model,note"
    assert_near 193.4 variant=amdahl cores=256
    assert_near 0.5625 variant=halo cores=1024
    assert_equal "$(cells forecast.csv model variant=halo cores=256)" "64/cores + 16/cores^0.5"
    assert_equal "$(cells forecast.csv median variant=serial cores=256)" ""
    assert_equal "$(cells forecast.csv note variant=serial cores=256)" "only cores=1 was measured"
    assert_contains "$(grep -m1 amdahl forecast.csv)" "it starts from cores=64"
    assert_contains "$(grep '^| amdahl | cores=1024' report.md)" "| 52.2 | 17.1–204 | cores=128 |"
}

@test "cores and size are forecast together, and along a measured line where they cannot be" {
    law threads,n,seconds 'for (p = 1; p <= 16; p *= 2) for (n = 100; n <= 1600; n *= 2)
        print p "," n "," n * n / p / 1000 + n / 100'
    forecast --forecast n=1e4 --forecast cores=64
    assert_near 1662.5 threads=64 n=10000
    law threads,n,seconds 'for (p = 1; p <= 16; p *= 2) for (n = 100; n <= 1600; n *= 2)
        print p "," n "," n * (1 / p + 0.1) * (n < 800 && p > 2 ? 1.5 : 1)'
    forecast --forecast n=3200 --forecast cores=32
    assert_near 420 threads=32 n=3200
    law cores,size,seconds 'for (p = 1; p <= 16; p *= 2) for (n = 100; n <= 200; n *= 2)
        print p "," n "," n / p + 1'
    forecast --forecast cores=50 --forecast size=200,800
    assert_near 5 size=200
    assert_contains "$(grep 800 forecast.csv)" "it takes 3 values each of cores and size"
}

@test "weak scaling and rates are forecast" {
    law cores,size,seconds 'for (p = 1; p <= 64; p *= 2) print p "," 100 * p "," 10 + log(p) / log(2)'
    forecast --forecast cores=1024
    assert_near 20 cores=1024
    cat >s.ini <<'INI'
[link]
workload     = command
command      = awk 'BEGIN { print "rate", 800 * {param.n} / (20 + {param.n}) }'
param.n      = 1..64 x2
extract.rate = rate (\S+)
unit.rate    = MB/s
objective    = rate
rounds       = 1
INI
    LC_ALL=C shoal run s.ini --no-report -o out
    PATH=$BIN shoal report out --forecast n=380
    cp out/forecast.csv .
    assert_near 760 metric=rate
}

@test "a forecast goes on from a knee, and one at the end leaves the figures empty" {
    law variant,size,seconds 'for (n = 1; n <= 128; n *= 2) {
        print "early," n "," n * (n > 8 ? 3 : 1); print "late," n "," n * (n > 32 ? 3 : 1) }'
    forecast --forecast size=512
    assert_near 1536 variant=early
    assert_contains "$(grep late forecast.csv)" "seconds,,,,,the last points follow no steady trend"
    assert_contains "$(cat report.md)" "There is no forecast for late at size=512: the last"
    forecast --forecast size=1M
    assert_contains "$(grep early forecast.csv)" "it lies too far from the measured points"
}

@test "the chart draws the forecast dashed, in its band" {
    draw_charts
    needs gnuplot
    law cores,seconds 'for (p = 1; p <= 64; p *= 2) print p "," 1 + 64 / p'
    shoal report t.csv -o . --forecast cores=256
    grep -q stroke-dasharray charts/*-forecast.svg
    grep -q 'fill-opacity' charts/*-forecast.svg
    assert_contains "$(grep 'is forecast as' report.md)" "Figure 1"
}

@test "a bad target is refused before anything is written" {
    law variant,cores,seconds 'print "a,1,2\na,2,1"'
    refused() {
        run -2 shoal report t.csv -o out "${@:2}"
        assert_output "$1"
    }
    refused "expected KEY=VALUES" --forecast 256
    refused "these results vary cores" --forecast nodse=4
    refused 'no point has a number for "variant"' --forecast variant=4
    refused "must be above 0" --forecast cores=0
    refused "cores must be a whole number, not 1.5" --forecast cores=4,1.5
    refused "many" --forecast cores=many
    refused "give 1 to 64 values" --forecast cores=
    refused "give 1 to 64 values" --forecast cores=1..1000
    refused "at most two keys" --forecast a=1 --forecast b=1 --forecast c=1
    [[ ! -e out ]]
}

@test "nodes and ranks are forecast as the cores that they hold, and priced in the unit of the study" {
    law nodes,ranks,seconds 'for (p = 4; p <= 512; p *= 2) print (p < 32 ? 1 : p / 32) "," p "," 32000 / p + 100'
    forecast --forecast nodes=64
    assert_near 115.6 nodes=64 ranks=2048
    assert_output "on up to 2048 ranks is forecast as 70.1× ("
    law nodes,ranks,seconds 'for (n = 1; n <= 8; n *= 2) print n "," 32 * n "," 7200 / n + 225'
    forecast --forecast nodes=32
    assert_output "would cost 4.00 node-hours ("
    forecast --forecast ranks=128,1000
    assert_equal "$(cells forecast.csv nodes | xargs)" "4 32"
    assert_equal "$(cells forecast.csv median nodes=4)/$(cells forecast.csv low nodes=4)" 2025/
    law cores,seconds 'for (n = 1; n <= 8; n *= 2) print 32 * n "," 7200 / n + 225'
    forecast --forecast nodes=32 --cores-per-node 32
    assert_output "would cost 4.00 node-hours ("
    law gpus,seconds 'for (n = 1; n <= 8; n *= 2) print n "," 7200 / n + 225'
    forecast --forecast gpus=32
    assert_output "would cost 4.00 GPU-hours ("
    law ranks,threads,seconds 'for (r = 1; r <= 32; r *= 2) for (t = 1; t <= 4; t *= 4)
        print r "," t "," 1024 / (r * t) + 8 * t'
    forecast --forecast ranks=64
    assert_near 24 ranks=64 threads=1 cores=64
    assert_near 36 ranks=64 threads=4 cores=256
    forecast --forecast ranks=64 --forecast threads=1
    assert_contains "$(cat forecast.csv)" "do not grow in step here; ask for cores"
}

@test "a report without forecasts removes an earlier one's, but no file of the user's" {
    law cores,seconds 'for (p = 1; p <= 16; p *= 2) print p "," 16 / p'
    forecast --forecast cores=64
    forecast
    [ ! -e forecast.csv ]
    cp t.csv forecast.csv
    forecast
    cmp t.csv forecast.csv
}
