#!/usr/bin/env bats
# --format of status, compare, history and race. xmllint and jq read what they print.
# shellcheck disable=SC2016 # the dollars and backticks are users' text

load ../support/common
load ../support/sweep

setup() {
    enter_scratch
    needs xmllint jq
}

# xml XPATH: in the last output.
xml() {
    xmllint --xpath "$1" - <<<"$output"
}

json() {
    jq -r "$1" <<<"$output"
}

# runs FILE NAME=SECONDS...: five samples of each variant.
runs() {
    local each factor
    echo variant,seconds >"$1"
    for each in "${@:2}"; do
        for factor in 000 001 002 003 004; do echo "\"${each%=*}\",${each##*=}.$factor"; done
    done >>"$1"
}

@test "status has a test for each point" {
    write_job
    touch fail-2
    run -1 shoal run sweep.ini 'expect=seconds < 0.35' --no-report
    run -1 --separate-stderr shoal status results/sweep --format junit
    assert_equal "$(xml 'concat(count(//testcase), " ", //testsuite/@tests, " ", //testsuite/@failures)')" '4 4 2'
    assert_contains "$(xml 'string(//testcase[@classname="jobs" and @name="size=2"]/failure/@message)')" 'out of luck'
    assert_contains "$(xml 'string(//testcase[@name="size=4"]/failure)')" 'seconds is 0.4, and should be below 0.35'

    run -1 --separate-stderr shoal status results/sweep --format=JSON
    assert_equal "$(json '[.command, .exit_code, .tests[].result] | join(" ")')" 'status 1 passed failed passed failed'
    assert_equal "$(json '.rows[3] | [.size, .state, .samples, .job] | tojson')" '["4","unexpected",1,null]'
    assert_equal "$(json '.rows[0] | keys_unsorted | join(",")')" "$(shoal status results/sweep --csv | head -n 1)"

    run -1 --separate-stderr shoal status results/sweep --format markdown
    assert_line 'shoal status failed ... 2 passed, 2 failed'
    assert_equal "$(grep -c '^| jobs' <<<"$output")" 2
    refuses '--format yaml ... junit' shoal status results/sweep --format yaml
    refuses '--csv or --format' shoal status results/sweep --format json --csv
}

@test "compare fails the test that regressed, and with --strict the one that is gone" {
    runs old.csv same=1 slow=1 gone=1
    runs new.csv same=1 slow=2
    run -1 --separate-stderr shoal compare old.csv new.csv --format junit
    assert_equal "$(xml 'concat(count(//testcase), " ", count(//failure), " ", count(//skipped))')" '3 1 1'
    assert_line 'slower ... 1.00 s to 2.00 s' "$(xml 'string(//testcase[contains(@name, "slow")]/failure)')"
    run -1 --separate-stderr shoal compare old.csv new.csv --format json --strict
    assert_equal "$(json '[.tests[].result] | sort | join(" ")')" 'failed failed passed'
    holds "$(json '.rows[] | select(.regression) | "\(.ci_low) < \(.ratio) && \(.ratio) > 1.99 && \(.ratio) < \(.ci_high)"')"
    assert_contains "$(json '.notes[]')" 'Regression: 1 point'
}

@test "history fails the timeline with a step" {
    local night
    for night in 1 2 3 4 5 6; do runs "night$night.csv" flat=1 step=$((night < 4 ? 1 : 2)); done
    run -1 --separate-stderr shoal history night*.csv --format junit
    assert_equal "$(xml 'concat(count(//testcase), " ", count(//failure))')" '2 1'
    assert_line 'Regression ... since night4' "$(xml 'string(//testcase[contains(@name, "step")]/failure)')"
    run -1 --separate-stderr shoal history night*.csv --format json
    assert_equal "$(json '.rows[] | "\(.verdict) \(.ratio | round)"')" 'slower 2'
}

@test "a race has a test for each command after the first" {
    run -1 --separate-stderr shoal race 'echo 1' 'echo 1.0' 'echo 2' 'extract.seconds=(\S+)' --threshold 5% \
        --format junit
    assert_equal "$(xml 'concat(count(//testcase), " ", //testcase[failure]/@name)')" '2 echo 2'
    run -1 --separate-stderr shoal race true false --format json
    assert_equal "$(json '.tests[] | "\(.point) \(.result)"')" 'false failed'
}

@test "users' text stays text in every format" {
    local name='a<b>&amp;]]>|*x*_`$(y)`\n[z](w)é'
    runs old.csv "$name=1" other=1
    runs new.csv "$name=2" other=1
    run -1 --separate-stderr shoal compare old.csv new.csv --format junit
    assert_contains "$(xml 'string(//testcase[failure]/@name)')" "$name"
    run -1 --separate-stderr shoal compare old.csv new.csv --format json
    assert_contains "$(json '.tests[] | select(.result == "failed") | .point')" "$name"
    run -1 --separate-stderr shoal compare old.csv new.csv --format markdown
    refute_output '<b>'
    assert_output '\|\*x\*'

    printf '#!/bin/sh\nprintf "\\033[1m\\"bad\\" \\001 \\377 \\357\\277\\277 <\\n" >&2; exit 1\n' >job
    chmod +x job
    run -1 own command=./job
    run -1 --separate-stderr shoal status results/command --format junit
    assert_line '"bad" ... <' "$(xml 'string(//failure/@message)')"
    run -1 --separate-stderr shoal status results/command --format json
    assert_line '"bad" ... <' "$(json '.tests[0].message')"
}

@test "Markdown stays short however many points fail" {
    local names
    mapfile -t names < <(seq -f 'v%g' 300)
    runs old.csv "${names[@]/%/=1}"
    runs new.csv "${names[@]/%/=2}"
    run -1 --separate-stderr shoal compare old.csv new.csv --format markdown
    assert_line '0 passed, 300 failed'
    assert_line '285 more'
    holds "${#output} < 4000"
}
