/* shoal-probe: says how many ranks and hosts MPI really has when a launcher starts it. */
#include "common/error.h"
#include "common/number.h"
#include "drivers/harness/world.h"

#include <inttypes.h>
#include <mpi.h>
#include <stdio.h>

static const char usage[] =
    "Usage: LAUNCHER shoal-probe ranks=R\n\n"
    "Checks a launcher for `shoal`: prints the ranks and hosts that MPI has, and exits 1 if the\n"
    "ranks are not R. With --version, it prints which MPI it loads.\n";

/* Only rank 0 learns it. */
static guint count_hosts(const struct world *world) {
    g_autoptr(RankReport) own = rank_report_create(world->rank);
    g_autoptr(GPtrArray) reports = world_share(world, own);
    g_autoptr(GPtrArray) hosts = rank_reports_by_host(reports);
    g_autoptr(Sums) sums = sums_create();
    sums_add(sums, "hosts", hosts->len);
    world_reduce(world, sums);
    return (guint)sums_number(sums, "hosts");
}

int main(int argc, char **argv) {
    if (argc == 2 && g_str_equal(argv[1], "--help"))
        return fputs(usage, stdout) < 0 ? EXIT_FAILED : EXIT_FINE;
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    if (argc == 2 && g_str_equal(argv[1], "--version"))
        return MPI_Get_library_version(version, &(int){0}) || puts(version) < 0;
    uint64_t ranks = 0;
    if (argc != 2 || !g_str_has_prefix(argv[1], "ranks=") ||
        !number_parse_count(argv[1] + strlen("ranks="), &ranks) || ranks == 0) {
        message("shoal-probe: expected one argument, ranks=R, with R at least 1");
        return EXIT_BAD_INPUT;
    }

    const struct world world = world_start(true);
    const guint hosts = count_hosts(&world);
    int code = EXIT_FINE;
    if (world.rank == 0) {
        printf("shoal-probe ranks=%u hosts=%u\n", world.size, hosts);
        if (fflush(stdout) != 0 || world.size != ranks)
            code = EXIT_FAILED;
        if (world.size != ranks)
            message("shoal-probe: %" PRIu64 " ranks were asked for, but MPI has %u", ranks,
                    world.size);
    }
    world_finish(&world);
    return code;
}
