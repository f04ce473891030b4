#!/bin/bash
# manual.sh PROGRAM VERSION <TEMPLATE: the man page, with commands and keys from the program's help.
set -euo pipefail

# In help text a heading is a line at the margin that ends in a colon, an entry is a name with two
# spaces before it and two after, and a line set further in goes on with the entry.
to_roff() {
    sed 's/\\/\\e/g; s/-/\\-/g' | awk '
        /^Help Options:/, !NF { next }
        /^Example:$/ { print ".PP\nExample:"; is_example = 1; next }
        is_example && sub(/^ +/, "") { print ".IP\n.EX\n\\&" $0 "\n.EE"; next }
        { is_example = 0 }
        !NF || /^Usage:$|^Application Options:/ { next }
        sub(/^(Usage:|  ) ?shoal /, "shoal ") { print ".SS " $0; next }
        /^[a-z]+: |^Keys of|^What Shoal.*:$/ { sub(/:$/, ""); print ".SS " $0; next }
        /^[A-Z][a-z]+:$/ { print ".TP\n.I " $0; next }
        match($0, /^  [^ ]+( [^ ]+)*/) {
            print ".TP\n.B " substr($0, 3, RLENGTH - 2)
            $0 = substr($0, RLENGTH + 1)
        }
        { sub(/^ +/, ""); print "\\&" $0 }'
}

commands() {
    local command
    for command in $("$1" --help | awk '/^Commands:/, !NF { if (/^ /) print $1 }'); do
        # Those that this build lacks have no help.
        "$1" "$command" --help 2>/dev/null || (($? == 2))
    done
}

while IFS= read -r line; do
    case $line in
    @COMMANDS@) commands "$1" | to_roff ;;
    @KEYS@) "$1" list | to_roff ;;
    *) printf '%s\n' "${line//@VERSION@/$2}" ;;
    esac
done
