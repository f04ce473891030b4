#!/usr/bin/env bats
# The manual against the program.

load ../support/common

@test "the key reference is that of the option tables; make docs renews it" {
    diff "$ROOT/docs/keys.md" <(shoal list --markdown)
}

@test "the sweeps that the manual shows are valid" {
    local page file
    for page in sweeps own-program; do
        awk -v page=$page '/^```/ { file = /^```ini/ ? sprintf("%s%d.ini", page, ++count) : ""; next } file { print >file }' \
            "$ROOT/docs/$page.md"
    done
    assert_equal "$(echo ./*.ini)" './own-program1.ini ./own-program2.ini ./sweeps1.ini'
    for file in *.ini; do
        run -0 env PATH=/none "$BIN/shoal" plan --slurm "$file" slurm.max_nodes=64 slurm.cores_per_node=16
        assert_output '; 0 dropped'
    done
}

@test "every link leads to a file, and the README lists every page" {
    local page link
    for page in "$ROOT/README.md" "$ROOT"/docs/*.md; do
        while read -r link; do
            [[ -e $(dirname "$page")/$link ]] || fail "$page links to $link, which is not there"
        done < <(grep -o ']([^)#]*' "$page" | cut -c 3- | grep -v '^https\?:')
        [[ $page == */README.md ]] || assert_contains "$(<"$ROOT/README.md")" "(docs/${page##*/})"
    done
}
