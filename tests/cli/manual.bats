#!/usr/bin/env bats
# The manual against the program. Its pages for SLURM are followed in tests/slurm/manual.bats.
# shellcheck disable=SC2016 # the backticks are Markdown's

load ../support/common
load ../support/manual
draw_charts

@test "the key reference is that of the option tables; make docs renews it" {
    diff "$ROOT/docs/keys.md" <(shoal list --markdown)
}

@test "each page's commands print what it shows" {
    # As on the machine that the pages show, where max is 2.
    local cpus
    cpus=$(lscpu -p=CORE,CPU | awk -F , '!/^#/ && !seen[$1]++ && found++ < 2 { print $2 }' | paste -sd ,)
    [[ $cpus == *,* ]] || skip_or_fail 'the pages show two cores'
    WHERE="taskset -c $cpus" follow_all local
    [[ -z ${PAGE-} ]] || return 0
    [[ -s README/results/heat/report.html ]]
    assert_contains "$(<"$ROOT/README.md")" "$(<README/heat.ini)"
    assert_equal "$(cells first-study/results/study/summary.csv size variant=serial | sort -n | xargs)" \
        '512 1024 2048'
}

# follows LINE...: a page with these lines in a console block.
follows() {
    printf '%s\n' 'Save this as `a/b`:' '' '```' saved '```' '' '```console' "$@" '```' >page.md
    (cd "$(mktemp -d -p .)" && follow ../page.md)
}

@test "following a page notices a wrong exit code, other words and another order" {
    needs script
    follows '$ cat a/b' saved '$ false' '$ echo $?' 1
    follows '$ echo took 900 us; echo more; echo end' 'took 1.5 us' ... end
    follows '$ echo took 900 ms' 'took 1.5 s'
    run -1 follows '$ false'
    run -1 follows '$ false' '$ true'
    run -1 follows '$ echo 2 points' '3 points'
    run -1 follows '$ echo one; echo two' one
    run -1 follows '$ echo lasted 2 s' 'took 1 s'
    run -1 follows '$ echo a 1 s; echo b' b 'a 1 s'
}

@test "no command of Shoal in the text or in a shipped sweep needs the source" {
    run -1 grep -rE '(shoal [a-z]+|sbatch|mpirun|mpicc) ([^`]* )?(configs|examples|jobs|build)/' \
        "$ROOT"/{README.md,docs,configs} --exclude={testing,extending}.md
}

@test "the README's make commands" {
    # `make setup test` is what runs this test, and `make setup demo` comes down to this line.
    assert_equal "$(grep '^make ' "$ROOT/README.md" | cut -d ' ' -f 1-3 | xargs)" 'make setup demo make setup test'
    assert_contains "$(grep -A 1 ^demo: "$ROOT/Makefile")" 'bin/shoal run configs/quick.ini'
    run -0 shoal run "$ROOT/configs/quick.ini" rounds=1 repeat=1 warmup=0 steps=2 oversubscribe=yes
    assert_output results/quick/report.html
}

# anchors PAGE: its headings, as links name them.
anchors() {
    sed -nE '/^#+ /{ s/^#+ //; s/[^[:alnum:] _-]//g; s/ /-/g; s/.*/\L&/p }' "$1"
}

@test "every link leads to a file and a heading, and the README lists every page" {
    local page link heading target
    for page in "$ROOT/README.md" "$ROOT"/docs/*.md; do
        while IFS='#' read -r link heading; do
            target=$(dirname "$page")/${link:-${page##*/}}
            [[ -e $target ]] || fail "$page links to $link, which is not there"
            [[ -z $heading ]] || anchors "$target" | grep -qx "$heading" ||
                fail "$page links to $link#$heading, which is no heading"
        done < <(grep -o ']([^)]*' "$page" | cut -c 3- | grep -v '^https\?:')
        [[ $page == */README.md ]] || assert_contains "$(<"$ROOT/README.md")" "(docs/${page##*/})"
    done
}
