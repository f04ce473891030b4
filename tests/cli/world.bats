#!/usr/bin/env bats
# Copies of a user's program must form one MPI run.
# shellcheck disable=SC2016 # dollars in single quotes are for the programs under test

load ../support/common
load ../support/sweep

RANKS=(parallel=mpi ranks=2 oversubscribe=yes)

# ./together runs its words. ./alone hides the launcher from them.
setup() {
    enter_scratch
    printf '#!/bin/sh\nexport ASAN_OPTIONS=detect_leaks=0\necho "$LD_PRELOAD" >>preloaded\n"$@" | cat\n' >together
    cat >alone <<'SH'
#!/bin/bash
unset "${!OMPI_COMM@}" "${!OMPI_MCA_ess@}" "${!OMPI_MCA_orte@}" "${!PMI@}" "${!PRTE@}"
TMPDIR=$(mktemp -dp "$PWD") "$@"
SH
    chmod +x together alone
    echo '#include <mpi.h>
        int main(void) { int level; MPI_Init_thread(0, 0, 0, &level); return MPI_Finalize(); }' >program.c
}

assert_is_checked() {
    run -0 own "command=./together $*" "${RANKS[@]}"
    refute_output 'did not see'
    run -1 own "command=./alone $*" "${RANKS[@]}" rounds=3 -o alone-results
    assert_line '2 copies ... its MPI saw 1'
    assert_equal "$(cells alone-results/timings.csv status | sort -u)" failed
}

@test "a C program behind a script, also with AddressSanitizer" {
    mpicc program.c -o plain
    assert_is_checked ./plain
    mpicc -fsanitize=address program.c -o sanitized
    run -0 own 'command=./together ./sanitized' "${RANKS[@]}" -o sanitized-results
    refute_output 'did not see'
}

@test "a Fortran program" {
    needs gfortran
    printf '%s\n' 'use mpi_f08' 'call MPI_Init()' 'call MPI_Finalize()' end >program.f90
    mpifort program.f90 -o program
    assert_is_checked ./program
}

@test "a plug-in that brings its own MPI, as in Python" {
    mpicc -shared -fPIC -Dmain=work program.c -o plugin.so
    echo '#include <dlfcn.h>
        int main(void) { return ((int (*)(void))dlsym(dlopen("./plugin.so", RTLD_NOW), "work"))(); }' |
        cc -xc - -ldl -o host
    assert_is_checked ./host
}

@test "a script cannot hide that MPI_Init failed" {
    echo '#include <stdlib.h>
        int MPI_Init(void) { exit(1); }' | cc -shared -fPIC -xc - -o libbroken.so
    echo 'int MPI_Init(void); int main(void) { return MPI_Init(); }' | cc -xc - -xnone ./libbroken.so -o program
    run -1 own 'command=sh -c "./program | cat"' "${RANKS[@]}"
    assert_line 'did not form one run ... mpirun: MPI_Init failed'
}

@test "a lone tool before the program is fine, and only a point's first launch is checked" {
    mpicc program.c -o program
    run -0 own 'command=sh -c "./alone ./program && ./together ./program"' "${RANKS[@]}" rounds=3
    assert_equal "$(grep -c libshoal preloaded) of $(wc -l <preloaded)" '2 of 6'
}

@test "a program that starts no MPI is warned of once" {
    run -0 own 'command=true {size}' size=1,2 "${RANKS[@]}"
    assert_equal "$(grep -c 'did not see true start MPI' <<<"$output")" 1
}
