#!/bin/bash
# Looks for what packages.txt lists, and installs nothing. The settings come from dependencies.mk.
# shellcheck disable=SC2086 # the compiler and the flags are lists of words
set -uo pipefail

PACKAGES=${BASH_SOURCE[0]%/*}/packages.txt
PATH=$PATH:$CONDA_FOLDER/bin:/usr/sbin:/sbin

has() {
    type -P "$1" >/dev/null
}

# PKG_CONFIG_PATH would put conda-forge's libraries before the system's, so they are asked second.
ask_pkg_config() {
    pkg-config "$@" 2>/dev/null ||
        PKG_CONFIG_PATH=$CONDA_FOLDER/lib/pkgconfig:$CONDA_FOLDER/share/pkgconfig pkg-config "$@"
}

has_library() {
    ask_pkg_config --atleast-version="${2-0}" "$1"
}

has_header() {
    $CC $CPPFLAGS "${@:2}" -E -include "$1" -x c /dev/null
}

links_openmp() {
    echo 'int main(void) { return omp_get_thread_num(); }' |
        $CC $CPPFLAGS $LDFLAGS -fopenmp -include omp.h -x c - -o /dev/null
}

mpi_command() {
    $MPICC -show 2>/dev/null | tr -d '"'
}

# The wrapper may be there without its headers, or before the compiler that it wraps.
has_mpi() {
    local flag
    for flag in $MPI_CFLAGS $(mpi_command); do
        [[ $flag == -I* && -e ${flag#-I}/mpi.h ]] && return
    done
    has_header mpi.h
}

# A site's own SLURM must not get Debian's beside it.
has_slurm() {
    has sbatch || return
    [[ $(type -P sbatch) != @(/usr|)/bin/sbatch ]] || { has slurmctld && has slurmd; }
}

has_modules() {
    [[ -n ${MODULESHOME-} || -r /etc/profile.d/modules.sh || -r /etc/profile.d/lmod.sh ]]
}

# Grid Engine is only unpacked, so nothing else brings its libraries.
has_grid_engine_libraries() {
    (($(ldconfig -p | grep -cE 'lib(jemalloc\.so\.2|db-5\.3\.so|tirpc\.so\.3) ') >= 3))
}

has_arm_compiler() {
    CC=aarch64-linux-gnu-gcc CPPFLAGS='' has_header stdio.h
}

clang_has() {
    CC=clang has_header "$1"
}

has_fuzzer() {
    echo 'int LLVMFuzzerTestOneInput(void) { return 0; }' |
        clang -fopenmp -fsanitize=fuzzer,address -x c - -o /dev/null
}

# rows GOAL...: the rows of those goals, less what the user switched off.
rows() {
    sed '/^#/d; s/ *| */|/g' "$PACKAGES" | while IFS='|' read -r name goal rest; do
        switch=WITH_${name^^}
        [[ $switch == WITH_@(LIKWID|NCURSES) ]] || switch=NO_SWITCH
        [[ ${!switch-} != yes ]] || goal=${goal%\?}
        [[ ${!switch-} == no || " $* " != *" ${goal%\?} "* ]] || echo "$name|$goal|$rest"
    done
}

# Passes on the rows that this machine lacks.
missing() {
    local name goal test rest
    while IFS='|' read -r name goal test rest; do
        $test </dev/null >/dev/null 2>&1 || echo "$name|$goal|$test|$rest"
    done
}

# uses NAME: prints yes if the build uses this optional library.
uses() {
    local row
    row=$(rows build | grep "^$1|") && [[ -z $(missing <<<"$row") ]] && echo yes
}

# flags OPTION LIBRARY...
flags() {
    local library
    for library in "${@:2}"; do ask_pkg_config "$1" "$library" 2>/dev/null; done
}

# check GOAL...: names what is missing, and fails if the goals cannot run without it.
check() {
    local name goal conda debian status=0
    while IFS='|' read -r name goal _ conda debian; do
        if [[ $goal == *\? ]]; then
            echo "note: going on without $name (Debian: $debian)"
        else
            echo "missing: $name (Debian: $debian${conda:+; conda-forge: $conda})"
            status=1
        fi
    done < <(rows "$@" | missing) >&2
    ((status == 0)) ||
        echo "Install these, or load their modules. ${ADVICE-Or run: make setup ${1#build}}" >&2
    return $status
}

[[ ${BASH_SOURCE[0]} != "$0" ]] || "$@"
