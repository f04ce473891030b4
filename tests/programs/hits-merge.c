/* hits-merge RANKS FOLDER: prints the seconds that it takes to merge that many ranks' samples, 100
 * on each node, and to make the functions of them. */
#include "common/files.h"
#include "common/number.h"
#include "jobs/profile/functions.h"

#include <stdio.h>

int main(int argc, char **argv) {
    enum { ADDRESSES = 2000, ON_NODE = 100 };
    const uint64_t ranks = argc == 3 ? g_ascii_strtoull(argv[1], NULL, 10) : 0;
    if (!ranks || !files_make_folder(argv[2], NULL))
        return 2;
    g_autofree char *program = g_canonicalize_filename(argv[0], NULL);
    g_autoptr(HitTable) own = hit_table_create();
    own->ranks = 1;
    for (uint64_t i = 1; i <= ADDRESSES; i++)
        hit_table_add(own, (struct hit){g_quark_from_string(program), 50 * i, .count = 1});

    const gint64 start = g_get_monotonic_time();
    for (uint64_t rank = 0; rank < ranks; rank++)
        hit_table_save(own, argv[2], number_count(rank / ON_NODE).text, NULL);
    g_autoptr(HitTable) all = hit_table_load(argv[2], NULL);
    g_autoptr(Symbols) symbols = symbols_create();
    g_autoptr(Launch) launch = launch_create(1, STATUS_OK);
    functions_observe(all, NULL, &(struct keys){.ranks = ranks}, symbols, launch);
    printf("%g\n", (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC);
    files_remove_tree(argv[2]);
    return launch_value(launch, METRIC_FUNCTION_SAMPLES) != (double)(ranks * ADDRESSES);
}
