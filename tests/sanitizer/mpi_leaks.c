/* Linked into each program of a sanitized build. MPI never frees what it allocates at its start,
 * so leaks are looked for only in a process that has not started it. */
#include <mpi.h>

#pragma weak PMPI_Initialized

int leaks_are_ignored(void) __asm__("__lsan_is_turned_off");

int leaks_are_ignored(void) {
    int has_started = 0;
    if (PMPI_Initialized)
        PMPI_Initialized(&has_started);
    return has_started;
}
