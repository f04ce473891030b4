/* profile-merge RANKS FILE: prints the seconds that it takes, without the network, to merge that
 * many ranks' call sites and to make the figures of their totals, which it writes to FILE. */
#include "drivers/rank/profile/sites.h"
#include "jobs/profile/figures.h"

#include <stdio.h>

int main(int argc, char **argv) {
    enum { SITES = 300 };
    static struct sites own, all;
    const unsigned ranks = argc == 3 ? g_ascii_strtoull(argv[1], NULL, 10) : 0;
    g_autoptr(GString) file = g_string_new(NULL);
    g_string_printf(file, "event=program,name=made,model=mpi,ranks=%u\n", ranks);
    for (unsigned rank = 0; rank < ranks; rank++)
        g_string_append_printf(
            file,
            "event=rank,span=1000000,mpi_outside=%u,mpi_inside=0,regions=0,teams=0,useful=0\n",
            rank);
    if (!ranks ||
        !g_file_set_contents(argv[2], g_string_append(file, "event=end\n")->str, -1, NULL))
        return 2;
    for (uint64_t site = 1; site <= SITES; site++)
        sites_at(&own, (struct code_place){1, site % 2 ? "/bin/made" : "/lib/made.so", 5 * site})
            ->calls = 1;

    const gint64 start = g_get_monotonic_time();
    for (unsigned rank = 0; rank < ranks; rank++)
        sites_merge(&all, &own);
    g_autoptr(ProfiledProgram) program = profile_file_read(argv[2], NULL);
    g_autoptr(Launch) launch = launch_create(1, STATUS_OK);
    g_autoptr(Symbols) symbols = symbols_create();
    if (program)
        profile_observe(program, &(struct keys){0}, symbols, launch);
    printf("%g\n", (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC);
    return !program || sites_at(&all, (struct code_place){1, "/bin/made", 5})->calls != ranks;
}
