# Follows a page of the manual as its reader would, in a terminal. docs/testing.md
# says how to write a page for it.
# shellcheck disable=SC2016 # the backticks are Markdown's

# pages local|cluster: those with commands to run. PAGE=WORD picks some by their path.
pages() {
    local page place
    while read -r page; do
        place=local
        ! grep -qE '^\$ (sbatch|shoal submit|shoal plan --slurm) ' "$page" || place=cluster
        [[ $place != "$1" || $page != *"${PAGE-}"* ]] || echo "$page"
    done < <(grep -l '^```console$' "$ROOT/README.md" "$ROOT"/docs/*.md)
}

# split_page PAGE FOLDER: the steps in order, each as NNN.command with NNN.shown, or as NNN.save
# with NNN.text.
split_page() {
    mkdir -p "$2"
    awk -v folder="$2" '
        function step(kind, text, rest) {
            steps++
            print text >sprintf("%s/%03d.%s", folder, steps, kind)
            out = sprintf("%s/%03d.%s", folder, steps, rest)
            printf "" >out
        }
        /^```/ {
            fence = fence ? "" : $0
            out = ""
            if (fence && match(prose, /[Ss]ave [^`]*as `[^`]+`/)) {
                split(substr(prose, RSTART), parts, "`")
                step("save", parts[2], "text")
            }
            prose = ""
            next
        }
        fence == "```console" && sub(/^\$ /, "") { step("command", $0, "shown"); next }
        fence { if (out) print >out; next }
        NF { prose = (was_blank ? "" : prose " ") $0 }
        { was_blank = !NF }' "$1"
}

# What differs between two runs even where nothing is timed: job ids, folders, and warnings of a
# busy machine.
exact_form() {
    awk '/^[^ ]/ { is_warning = /^(Other work is using|Another Shoal run)/ } !is_warning' |
        sed -E 's/job [0-9]+/job N/; s/ +$//; s/(^| )\/[^ ]*/\1PATH/g'
}

# Also the figures with their units, the spacing, and all that Shoal concludes from the figures.
loose_form() {
    exact_form | awk '/^- / { if (!is_finding) print "FINDINGS"; is_finding = 1; next }
        is_finding && /^  / { next }
        { is_finding = 0; print }' |
        sed -E 's/0x[0-9a-f]+/N/g; s/[-+]?[0-9][0-9.,]*(e[-+][0-9]+)?[kMGT]?/N/g
            s/N ?([nµm]?s|min|[kKMGT]i?B)\b/N/g; s/N ?– ?N/N/g; s/N (point|sample|round)s/N \1/g
            s/\((one repetition|median of N repetitions, N to N)\)/(REPETITIONS)/
            s/\b(faster|slower|same|inconclusive)\b/VERDICT/g
            s/ +(imprecise|disturbed|drifting)\b,?//g; s/ +note$//; s/(: N ok\.).*/\1/
            s/ +/ /g; s/^ //'
}

# varies SHOWN: it holds a time, or is given only in part.
varies() {
    [[ ! -s $1 ]] || grep -qE '[0-9] [nµm]?s\b|^\.\.\.$' "$1"
}

# has_shape SHOWN PRINTED: output that varies must hold the lines shown, in their order and wherever
# they wrap. Any other must be equal.
has_shape() {
    if ! varies "$1"; then
        diff <(exact_form <"$1") <(exact_form <"$2")
        return
    fi
    local line rest
    rest=" $(loose_form <"$2" | tr -s '\n' ' ')"
    while IFS= read -r line; do
        [[ $rest == *" $line "* ]] || fail "not printed: $line" || return
        rest=" ${rest#*" $line "}"
    done < <(loose_form <"$1" | grep -vxF -e ... -e '')
}

# follow PAGE: in the current folder, which is as empty as that of an installed Shoal's user.
# $SETTLE runs after each command.
follow() {
    local steps step command code=0 printed columns
    steps=$(mktemp -d -p "$BATS_TEST_TMPDIR")
    split_page "$1" "$steps"
    for step in "$steps"/*; do
        case $step in
        *.save) install -D -m 644 "${step%.*}.text" "$(<"$step")" ;;
        *.command)
            command=$(<"$step") printed=$steps/printed
            [[ $code == 0 || $command == 'echo $?' ]] || break
            # A narrow table would fold differently with each set of figures and notes.
            if varies "${step%.*}.shown"; then columns=200; else columns=80; fi
            in_terminal $columns "(exit $code); $command" >"$printed" && code=0 || code=$?
            has_shape "${step%.*}.shown" "$printed" ||
                fail "${1#"$ROOT"/}: \$ $command" "$(<"$printed")" || return
            ${SETTLE-}
            ;;
        esac
    done
    ((code == 0)) || fail "${1#"$ROOT"/}: exit code $code after" "$(<"$printed")"
}

# follow_all local|cluster: each page in a folder of its name.
follow_all() {
    local page chosen failed=0
    needs script
    mapfile -t chosen < <(pages "$1")
    for page in "${chosen[@]}"; do
        mkdir "$(basename "$page" .md)"
        (cd "$(basename "$page" .md)" && follow "$page") || failed=1
    done
    ((${#chosen[@]} > 0 && failed == 0))
}
