# For the tests of the harness: the null driver, and two real CPUs, $FIRST and $SECOND, as all there is.
# shellcheck disable=SC2034,SC2154 # the tests use these variables, and bats sets output and stderr

NULL=$BIN/../tests/programs/null

# Or mpirun waits two seconds whenever a rank fails.
export OMPI_MCA_odls_base_sigkill_timeout=0

setup() {
    enter_scratch
    needs taskset
    local cpu cpus=()
    for ((cpu = 0; cpu < 4096 && ${#cpus[@]} < 2; cpu++)); do
        if taskset -c "$cpu" true 2>/dev/null; then cpus+=("$cpu"); fi
    done
    ((${#cpus[@]} == 2)) || skip_or_fail 'this needs two CPUs'
    FIRST=${cpus[0]} SECOND=${cpus[1]} BOTH=$FIRST,$SECOND
    ((SECOND > FIRST + 1)) || BOTH=$FIRST-$SECOND
    taskset -pc "$BOTH" "$BASHPID" >/dev/null
}

# ranks N COMMAND...: unbound, and never hanging the tests.
ranks() {
    timeout 60 mpirun --bind-to none -n "$@"
}

# A column of the first row that the last `run` printed.
first() {
    cells - "$1" rep=1 <<<"$output"
}

is_gone() {
    [[ ! -e /proc/$1 ]] || grep -qs '^State:.Z' "/proc/$1/status"
}

assert_said_once() {
    assert_stderr "$1"
    assert_equal "$(grep -c '^shoal-null: ' <<<"$stderr")" 1
    assert_equal "$output" ''
}
