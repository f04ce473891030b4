/* The binary interfaces of MPI, for libraries that enter a program and are linked with no MPI. */
#pragma once

#include <stdint.h>

/* A handle is a variable's address in Open MPI, and else a number. */
struct mpi_handle {
    const char *variable;
    uintptr_t number;
};

static const struct mpi_kind {
    const char *mark; /* a symbol that only this kind has */
    struct mpi_handle world, byte;
    int no_process; /* MPI_PROC_NULL */
    int thread_multiple;
    const char *type_from_fortran, *comm_from_fortran; /* NULL where the numbers are the same */
} mpi_kinds[] = {
    {"ompi_mpi_comm_world",
     {.variable = "ompi_mpi_comm_world"},
     {.variable = "ompi_mpi_byte"},
     -2,
     3,
     "PMPI_Type_f2c",
     "PMPI_Comm_f2c"},
    /* MPICH, and those made from it: Intel's, Cray's and MVAPICH. */
    {"MPIR_Dup_fn", {.number = 0x44000000}, {.number = 0x4c00010d}, -1, .thread_multiple = 3},
    /* The standard's own, from MPI 5 on. */
    {"PMPI_Abi_get_version",
     {.number = 0x101},
     {.number = 0x247},
     -3,
     4096,
     "PMPI_Type_fromint",
     "PMPI_Comm_fromint"},
    {0},
};
