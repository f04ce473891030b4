/* What can be told of an MPI from its files. Paths and names are interned. */
#pragma once

#include <stdbool.h>

bool mpi_is_library(const char *path);

/* The MPI library that a program links in this environment, which may be NULL for ours. NULL if it
 * links none, as a script does. */
const char *mpi_library_of(const char *program, const char *const *environment);

/* The same for Shoal's own drivers. */
const char *mpi_library_of_shoal(const char *const *environment);
bool mpi_is_shoals(const char *library, const char *const *environment);

/* The path of the mpiexec that was installed with a library, or NULL. */
const char *mpi_launcher_of(const char *library);

/* "MPICH 4.3.0", from what MPI_Get_library_version says. */
const char *mpi_name(const char *version);

/* The same for the MPI that Shoal's drivers load in this environment. */
const char *mpi_name_of_shoal(const char *const *environment);
