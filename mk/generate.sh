#!/bin/bash
# generate.sh FUNCTION ARGUMENT...: prints one of the C files that the build generates, or the man page.
set -euo pipefail

# Standard input as a C string, every byte escaped.
literal() {
    echo '""'
    od -An -v -to1 | sed 's/ /\\/g; s/.*/"&"/'
}

# registry WORKLOAD VARIANT...
registry() {
    local workload=$1 variant
    shift
    echo "#include \"kernels/$workload/$workload.h\""
    for variant; do echo "extern const struct ${workload}_variant ${workload}_$variant;"; done
    echo "const struct ${workload}_variant *const ${workload}_variants[] = {"
    for variant; do echo "    &${workload}_$variant,"; done
    echo '    0};'
}

# embedded FILE...
embedded() {
    local file
    echo '#include "common/embedded.h"'
    echo 'const struct embedded_file embedded_files[] = {'
    for file; do
        echo "{\"$file\","
        literal <"$file"
        echo '},'
    done
    echo '{0}};'
}

commit() {
    if [ -e .git ]; then git describe --always --dirty --abbrev=12; else cat COMMIT; fi 2>/dev/null ||
        echo unknown
}

# build_info VERSION CC FLAGS MPI_CFLAGS
build_info() {
    local mpi item
    # shellcheck disable=SC2086 # CC and the flags are lists of words
    mpi=$(echo '#include <mpi.h>' | $2 $4 -E -dM - 2>/dev/null | awk '
        { value[$2] = $3 }
        END {
            if ("OMPI_MAJOR_VERSION" in value)
                print "Open MPI " value["OMPI_MAJOR_VERSION"] "." value["OMPI_MINOR_VERSION"] "." \
                    value["OMPI_RELEASE_VERSION"]
            else if ("MPICH_VERSION" in value)
                print "MPICH " value["MPICH_VERSION"]
            else
                print "MPI " value["MPI_VERSION"] "." value["MPI_SUBVERSION"]
        }' | tr -d '"') || true
    echo '#include "common/embedded.h"'
    echo 'const struct build_info build_info = {'
    for item in "$1" "$(commit)" "$($2 --version | head -n 1)" "$3" "$mpi"; do
        printf %s "$item" | literal
        echo ,
    done
    echo '};'
}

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

# man_page PROGRAM VERSION <TEMPLATE: with commands and keys from the program's help.
man_page() {
    local line
    while IFS= read -r line; do
        case $line in
        @COMMANDS@) commands "$1" | to_roff ;;
        @KEYS@) "$1" list | to_roff ;;
        *) printf '%s\n' "${line//@VERSION@/$2}" ;;
        esac
    done
}

"$@"
