#!/bin/sh
# Prints one of the C files that the build generates.
set -eu

# Standard input as a C string, every byte escaped.
literal() {
    echo '""'
    od -An -v -to1 | sed 's/ /\\/g; s/.*/"&"/'
}

# registry WORKLOAD VARIANT...
registry() {
    workload=$1
    shift
    echo "#include \"kernels/$workload/$workload.h\""
    for variant; do echo "extern const struct ${workload}_variant ${workload}_$variant;"; done
    echo "const struct ${workload}_variant *const ${workload}_variants[] = {"
    for variant; do echo "    &${workload}_$variant,"; done
    echo '    0};'
}

# embedded FILE...
embedded() {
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
        }' | tr -d '"')
    echo '#include "common/embedded.h"'
    echo 'const struct build_info build_info = {'
    for item in "$1" "$(commit)" "$($2 --version | head -n 1)" "$3" "$mpi"; do
        printf %s "$item" | literal
        echo ,
    done
    echo '};'
}

"$@"
