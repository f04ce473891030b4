# For every tests/bench/NAME.sh: runs sweeps with Shoal, and prints figures beside their targets.
# The script works in an empty folder, build/bench/NAME, where its results stay to be looked at.

set -euo pipefail
shopt -s inherit_errexit

# shellcheck source=environment.bash
. "$(dirname "${BASH_SOURCE[0]}")/environment.bash"
PATH=$BIN:$PATH

BENCH=$(dirname "$BIN")/bench/$(basename "$0" .sh)
rm -rf "$BENCH"
mkdir -p "$BENCH"
cd "$BENCH"

# sweep NAME [key=value...] <INI: runs the sweep file on standard input into the folder NAME.
sweep() {
    local name=$1
    shift
    cat >"$name.ini"
    shoal run "$name.ini" "$@" -o "$name" >"$name.log" 2>&1 || {
        tail -n 20 "$name.log" >&2
        return 1
    }
}

# cell NAME COLUMN KEY=VALUE...: from the one row of that sweep's summary.csv that matches.
cell() {
    local found
    found=$(cells "$1/summary.csv" "${@:2}")
    if [[ -z $found || $found == *$'\n'* ]]; then
        echo "$1/summary.csv: expected one $2 where ${*:3}, found: ${found:-none}" >&2
        return 1
    fi
    echo "$found"
}

is_number() {
    [[ $1 =~ ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$ ]] || {
        echo "not a number: \"$1\"" >&2
        return 1
    }
}

# ratio A B
ratio() {
    is_number "$1" && is_number "$2" && LC_ALL=C awk -v a="$1" -v b="$2" 'BEGIN { print a / b }'
}

calculate() {
    LC_ALL=C awk "BEGIN { print $1 }"
}

distance() {
    is_number "$1" && calculate "sqrt(($1 - ($2)) ^ 2)"
}

median() {
    LC_ALL=C sort -g |
        LC_ALL=C awk '{ value[NR] = $1 } END { print (value[int((NR + 1) / 2)] + value[int(NR / 2) + 1]) / 2 }'
}

# figure TEXT VALUE [at-least|at-most TARGET]: after a miss the script goes on, and make fails at its end.
figure() {
    is_number "$2"
    [[ $# == 2 || ($# == 4 && $3 =~ ^at-(least|most)$) ]] || {
        echo "usage: figure TEXT VALUE [at-least|at-most TARGET]" >&2
        return 2
    }
    LC_ALL=C awk -v text="$(basename "$BENCH"): $1" -v value="$2" -v bound="${3-}" -v target="${4-}" '
        BEGIN {
            printf "%-72s %9" (value >= 100 ? ".0f" : ".3g"), text, value
            met = bound == "at-least" ? value >= target : value <= target
            if (sub(/-/, " ", bound))
                printf "  %-14s %s", bound " " target, met ? "met" : "MISSED"
            print ""
        }' | tee -a "$BENCH/figures.txt"
}
