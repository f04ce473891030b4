#!/bin/bash
# run.sh TEST...: runs GLib test programs and .bats files under prove, and ends with their total.
# Most of them mostly wait, so TEST_JOBS files run side by side, in the order given. Each
# file may take TEST_SECONDS. FILTER picks bats tests by name.
set -uo pipefail

# shellcheck source=test-environment.bash
. "$(dirname "$0")/test-environment.bash"

# A test may expect a program to fail, or not look at its stderr. So the sanitizers report to files,
# and any such file fails the test file. A crash is left to be the signal that tests expect.
start() {
    local limit=(timeout --foreground --kill-after=20 "${TEST_SECONDS:-600}") reports=$TALLY.$$.report status
    export ASAN_OPTIONS=log_path=$reports:handle_segv=0:allocator_may_return_null=1:verify_asan_link_order=0
    export UBSAN_OPTIONS=log_path=$reports:print_stacktrace=1
    if [[ $1 == *.bats ]]; then
        "${limit[@]}" bats --tap --print-output-on-failure ${FILTER:+--filter "$FILTER"} "$1"
    else
        "${limit[@]}" "$1" --tap
    fi
    status=$?
    grep -qsE 'ERROR: |runtime error' "$reports".* || return $status
    cat "$reports".* | head -n 60 | sed 's/^/# /'
    return 1
}

# Passes one file's TAP on to prove, and notes its counts. A file that ends badly is a failure even
# if no test says so. GLib bails out at a failed assertion, which would stop the other files too.
run_one() {
    { start "$1" </dev/null; printf '\nexit %d\n' $?; } | awk -v tally="$TALLY" '
        /^exit [0-9]+$/ { status = $2; next }
        /^1\.\.[0-9]+/ { planned = substr($1, 4) + 0; has_plan = 1 }
        /^ok / { if (tolower($0) ~ /# skip/) { skipped++; print >>(tally ".skips") } else passed++ }
        /^not ok / { failed++ }
        /^Bail out!/ { $0 = "# " $0 }
        /^# (random seed|Start of|End of|GLib.*DEBUG)/ || !NF { next }
        { print; fflush() }
        END {
            if (!failed && (status || !has_plan || planned != passed + skipped))
                failed = 1
            print passed + 0, failed + 0, skipped + 0 >>tally
            exit status
        }'
}

if [[ ${1-} == --one ]]; then
    run_one "$2"
    exit
fi

if (($# == 0)); then
    echo "$0: no test was chosen" >&2
    exit 2
fi

folder=$(mktemp -d) || exit
trap 'rm -rf "$folder"' EXIT
export TALLY=$folder/tally
touch "$TALLY" "$TALLY.skips"

prove --norc --timer --failures --comments --formatter TAP::Formatter::File --exec "$0 --one" \
    --jobs "${TEST_JOBS:-6}" "$@"
status=$?
sed 's/^ok [0-9]* /skipped: /' "$TALLY.skips"
awk '{ passed += $1; failed += $2; skipped += $3 }
    END {
        printf "%d passed, %d failed%s\n", passed, failed, skipped ? ", " skipped " skipped" : ""
        exit failed > 0
    }' "$TALLY" && exit "$status"
