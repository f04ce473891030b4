# Another MPI than Shoal's own: conda-forge's MPICH, which `make setup test` installs.

MPICH=${TEST_TOOLS-}/mpich

# Makes ./ours and ./mpich, which add their number of ranks to `worked` once they are past MPI_Init,
# and ./script, which runs its words, counts its starts, and hides how they ended.
make_programs() {
    needs "$MPICH/bin/mpicc" || return
    cat >program.c <<'END'
#include <mpi.h>
#include <stdio.h>
int main(void) {
    int size;
    MPI_Init(0, 0);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    FILE *file = fopen("worked", "a");
    fprintf(file, "%d\n", size);
    return fclose(file) || MPI_Finalize();
}
END
    mpicc program.c -o ours
    MPICH_CC=cc "$MPICH/bin/mpicc" program.c "-Wl,-rpath,$MPICH/lib" -o mpich
    printf '#!/bin/sh\necho >>starts\n"$@" | cat\n' >script && chmod +x script
}

# assert_worked COUNT SIZE: so many ranks got past MPI_Init, all in worlds of that size.
assert_worked() {
    assert_equal "$(sort worked | uniq -c | xargs)" "$*"
}
