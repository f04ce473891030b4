/* Learns whether the copies of a user's program form one MPI run, through the preloaded trace: see
 * common/world.h. */
#include "drivers/rank/place/world.h"

#include "common/error.h"
#include "common/files.h"
#include "common/world.h"

#include <inttypes.h>

#define SUFFIX ".world"

void world_watch(const char *stem) {
    g_autofree char *path = g_strconcat(stem, SUFFIX, NULL);
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_setenv(WORLD_VARIABLE, absolute, true);
}

/* A script may also run a tool that starts MPI alone, so one right size is enough. */
static bool check_rank(const char *path, uint64_t ranks, bool *is_seen, GError **error) {
    g_autofree char *bytes = NULL;
    gsize length = 0;
    g_file_get_contents(path, &bytes, &length, NULL);
    const int *sizes = (const int *)(void *)bytes;
    int largest = WORLD_STARTING;
    for (size_t i = 0; i < length / sizeof *sizes; i++) {
        const bool is_right = sizes[i] > 0 && (uint64_t)sizes[i] == ranks;
        *is_seen |= is_right;
        if (is_right || sizes[i] == WORLD_UNKNOWN)
            return true;
        largest = MAX(largest, sizes[i]);
    }
    g_autofree char *what = largest == WORLD_STARTING ? g_strdup("MPI_Init failed")
                                                      : g_strdup_printf("its MPI saw %d", largest);
    return length == 0 ||
           failure(error,
                   "%" PRIu64 " copies of the program were started, but %s, so they were not one "
                   "run. The launcher may belong to another MPI; load the program's MPI, or set "
                   "launcher in [slurm]",
                   ranks, what);
}

bool world_check(const char *folder, uint64_t ranks, bool *is_seen, GError **error) {
    g_autoptr(GPtrArray) paths = files_list(folder, SUFFIX, error);
    for (guint i = 0; paths && i < paths->len; i++)
        if (!check_rank(paths->pdata[i], ranks, is_seen, error))
            return false;
    return paths;
}
