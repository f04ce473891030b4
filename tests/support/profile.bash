# What the tests of `profile` share.

SOURCES=$ROOT/tests/programs/profiled
export OMP_WAIT_POLICY=passive

# profile COMMAND [key=value...], with $PROFILES launches.
profile() {
    run -0 shoal run workload=command "command=$1" "${@:2}" rounds=1 \
        "profile=${PROFILES-yes}" oversubscribe=yes -o results
}

figure() {
    cells results/summary.csv "$@"
}

# assert_near ACTUAL EXPECTED TOLERANCE
assert_near() {
    awk -v a="$1" -v b="$2" -v most="$3" 'BEGIN { exit a == "" || b == "" || (a - b) ^ 2 > most ^ 2 }' ||
        fail "expected $2 ± $3, got: $1"
}

# assert_finding PARTS: as assert_line. Findings exist only as sentences in the report.
assert_finding() {
    assert_line "$1" "$(<results/report.md)"
}

line_of() {
    grep -n -m 1 "$2" "$SOURCES/$1" | cut -d : -f 1
}
