#!/usr/bin/env bats
# Every command's help, and the everyday output, in a window of 80 columns and the C locale.

load ../support/common

# in_window COMMAND: sets $output and $status, and fails if a line is too long.
in_window() {
    needs script
    run in_terminal 80 "LC_ALL=C $1"
    # A path cannot be broken.
    ! grep -E '^.{81}' <<<"$output" | grep -v "$PWD" || fail "too wide: $1"
}

# The commands and workloads that this build has.
commands() {
    local name
    for name in $(shoal --help | awk '/^  [a-z]/ { print $1 }'); do
        [[ $(shoal "$name" --help 2>&1) == *'is not built'* ]] || echo "$name"
    done
}

@test "every help fits, is plain text, and ends with an example of its command" {
    local name
    assert_contains "$(commands | xargs)" 'run submit status'
    for name in '' $(commands); do
        in_window "shoal $name --help"
        assert_status 0
        refute_output '?]'
        assert_output $'\nExample:\n'
        assert_equal "$(sed '1,/^Example:$/d' <<<"$output" | grep -v "^ \+shoal $name")" ''
    done
}

@test "the man page and completion know every command and flag" {
    local name flag
    "$ROOT/mk/generate.sh" man_page "$BIN/shoal" 1 <"$ROOT/share/shoal.1.in" | sed 's/\\-/-/g' >page
    # shellcheck source=../../share/completion.bash
    . "$ROOT/share/completion.bash"
    for name in $(commands); do
        _shoal_words shoal '' '' | grep -qx "$name"
        assert_equal "$name $(grep -cE "^\.SS (shoal $name |$name: )" page)" "$name 1"
        for flag in $(shoal "$name" --help | grep -oP '^  (-., )?\K--[a-z-]+'); do
            _shoal_words shoal "$name" - | grep -qxe "$flag=\?"
            [[ $flag =~ --(help|describe|resolve) ]] ||
                sed -n "/^\.SS shoal $name /,/^\.S/p" page | grep -qe "^\.B .*$flag"
        done
    done
}

@test "list, plan, run, status and drop fit, and a failure is told once" {
    cat >wide.ini <<'END'
[an-experiment-with-a-long-name]
workload = command
build    = true with a build command that has more words in it than one line of a window holds
command  = sh -c 'echo the solver did not converge in all of its iterations >&2; exit $2' sh {preconditioner} {size}
param.preconditioner = incomplete-cholesky, algebraic-multigrid
size     = 0, 3
rounds   = 1
END
    in_window 'shoal list'
    assert_status 0
    in_window "shoal plan '$ROOT/configs/ocean-study.ini'"
    assert_status 0
    in_window 'shoal plan wide.ini'
    assert_output '4 to run'
    in_window 'shoal run wide.ini'
    assert_status 1
    assert_equal "$(grep -c '^failed' <<<"$output")" 2
    assert_output 'exit code 3'
    in_window 'shoal status results/wide'
    assert_equal "$(grep -c '^failed' <<<"$output")" 2
    in_window "shoal drop results/wide 'size = 3'"
    assert_output '2 of 4'
}

@test "a run ends with the failures that no single launch shows" {
    run -1 shoal run workload=command 'command=echo sum {way}' param.way=1,2 methods=way \
        'extract.checksum=sum (.)' rounds=1 --no-report
    assert_output 'mismatch: '
}

@test "completion offers race its keys, and takes no metric or example for a key" {
    draw_charts
    . "$ROOT/share/completion.bash"
    _shoal_words shoal race '' | grep -qx objective=
    assert_equal "$(_shoal_words shoal run '' | grep _seconds)" ''
    assert_equal "$(_shoal_words shoal doctor '' | grep shoal)" ''
}
