/* Linked into each program of a sanitized build. MPI never frees what it allocates at its start,
 * and GLib abandons its first table of interned texts when that is full. So leaks are looked for
 * only in a process where neither has happened. */
#include <glib.h>
#include <mpi.h>

#pragma weak PMPI_Initialized
#pragma weak g_quark_to_string

int leaks_are_ignored(void) __asm__("__lsan_is_turned_off");

int leaks_are_ignored(void) {
    enum { FIRST_TABLE = 2048 };
    int has_started = 0;
    if (PMPI_Initialized)
        PMPI_Initialized(&has_started);
    return has_started || (g_quark_to_string && g_quark_to_string(FIRST_TABLE));
}
