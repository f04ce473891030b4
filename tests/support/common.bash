# For every .bats file, by `load ../support/common`: $ROOT, $BIN (also on the PATH), an empty
# working folder for each test, and assertions about the last `run`.
# shellcheck disable=SC2154 # bats sets status, output and stderr

bats_require_minimum_version 1.5.0

# shellcheck source=test-environment.bash
. "$(dirname "${BASH_SOURCE[0]}")/test-environment.bash"
UNDRAWN=$ROOT/tests/support/undrawn
PATH=$BIN:$UNDRAWN:${PATH//"$UNDRAWN:"/}

# Drawing is most of a report's time, so only a test or a file that calls this gets the real gnuplot.
draw_charts() {
    PATH=${PATH//"$UNDRAWN:"/}
}

# A file with a setup of its own calls this first.
enter_scratch() {
    mkdir -p "$BATS_TEST_TMPDIR/work" && cd "$BATS_TEST_TMPDIR/work" || return
}

setup() {
    enter_scratch
}

# The findings of every report that a test has made must agree with the tables that they cite. A
# file with a teardown of its own calls this last, as does a helper that writes over its reports.
check_reports() {
    local reports
    # A test may have changed the PATH, or left a folder that cannot be read.
    mapfile -d '' reports < <(command -p find "$BATS_TEST_TMPDIR" -name report.md -type f -print0 2>/dev/null)
    ((${#reports[@]} == 0)) || "$BIN/../tests/programs/check-claims" "${reports[@]}"
}

teardown() {
    check_reports
}

fail() {
    printf '%s\n' "$@" >&2
    return 1
}

# Skips a test that this machine cannot run. CI must be able to run them all.
skip_or_fail() {
    [[ -z ${CI-} ]] || fail "cannot run here, which CI does not allow: $1" || return
    skip "$1"
}

# limit_memory KIB: of address space, for the rest of the test.
limit_memory() {
    [[ -z ${SANITIZED-} ]] || skip 'AddressSanitizer needs terabytes of address space'
    ulimit -v "$1"
}

needs() {
    local program
    for program; do
        command -v "$program" >/dev/null || skip_or_fail "$program is not installed" || return
    done
}

assert_status() {
    [[ $status == "$1" ]] || fail "expected exit status $1, got $status"
}

# assert_equal ACTUAL EXPECTED
assert_equal() {
    [[ $1 == "$2" ]] || fail "expected: $2" "     got: $1"
}

# assert_contains TEXT PART: an empty part fails, since every text would contain it.
assert_contains() {
    [[ $2 && $1 == *"$2"* ]] || fail "expected to find: $2" "in: $1"
}

# holds CONDITION: on numbers, as awk writes it.
holds() {
    awk "BEGIN { exit !($1) }" || fail "does not hold: $1"
}

# The next four take literal text. Those on stderr need `run --separate-stderr`.
assert_output() {
    assert_contains "$output" "$1"
}

refute_output() {
    [[ $output != *"$1"* ]] || fail "expected not to find: $1"
}

assert_stderr() {
    assert_contains "$stderr" "$1"
}

refute_stderr() {
    [[ $stderr != *"$1"* ]] || fail "expected not to find on stderr: $1"
}

# assert_line PARTS [TEXT]: one line of the output, or of the text, has these parts in this order.
# They are joined by " ... ", as in 'a.ini:3: ... "thread"'. So a test can pin the place and the
# cause in a message, and leave its wording free.
assert_line() {
    local line part
    while IFS= read -r line; do
        while IFS= read -r part; do
            [[ $part && $line == *"$part"* ]] || continue 2
            line=${line#*"$part"}
        done <<<"${1// ... /$'\n'}"
        return 0
    done <<<"${2-$output}"
    fail "expected a line with: $1" "in: ${2-$output}"
}

# refuses PARTS COMMAND...: it exits with 2, prints nothing, and has such a line on stderr.
refuses() {
    run -2 --separate-stderr "${@:2}"
    assert_line "$1" "$stderr"
    assert_equal "$output" ''
}

# in_terminal COLUMNS COMMAND: what it leaves on a terminal, and its exit code. $WHERE starts it
# elsewhere.
in_terminal() {
    ${WHERE-} env TERM=xterm NO_COLOR=1 SHELL=/bin/bash \
        script -qec "set -o pipefail; stty cols $1 rows 24; $2" /dev/null </dev/null |
        sed 's/\r$//; s/.*\r//; s/\x1b\[K//'
    return "${PIPESTATUS[0]}"
}

# wait_until SECONDS COMMAND...: tries the command until it succeeds, less often after a second.
wait_until() {
    local seconds=$1 deadline=$((SECONDS + $1)) tries=0
    shift
    until "$@"; do
        ((SECONDS <= deadline)) || fail "still false after $seconds s: $*" || return
        if ((tries++ < 10)); then sleep 0.1; else sleep 0.5; fi
    done
}
