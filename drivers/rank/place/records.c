#include "drivers/rank/place/records.h"

#include "common/error.h"
#include "common/files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#define SUFFIX ".node"

/* One write to a file that only this node writes, so lines do not mix on a network file system
 * either. It need not outlive a crash, and waiting for the disk would count as the program's time.
 */
static bool append(const char *folder, const GString *lines, int flags, GError **error) {
    g_autofree char *host = g_strdelimit(g_strdup(g_get_host_name()), "/", '_'),
                    *path = g_strconcat(folder, "/", host, SUFFIX, NULL);
    const int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | flags, 0666);
    if (file < 0 && errno == EEXIST)
        return failure(error, "%s holds this node's record already: each launch needs a new folder",
                       folder);
    const bool is_written = file >= 0 && files_append(file, lines);
    return (file >= 0 && close(file) == 0 && is_written) ||
           failure(error, "cannot write %s: %s", path, g_strerror(errno));
}

bool records_begin(const char *folder, const GPtrArray *node, GError **error) {
    g_autoptr(GString) lines = g_string_new(NULL);
    for (guint i = 0; i < node->len; i++) {
        g_autofree char *line = rank_report_to_text(node->pdata[i]);
        g_string_append(lines, line);
    }
    return files_make_folder(folder, error) && append(folder, lines, O_CREAT | O_EXCL, error);
}

bool records_finish(const char *folder, const struct rank_report *own, GError **error) {
    g_autofree char *line = rank_report_to_text(own);
    g_autoptr(GString) lines = g_string_new(line);
    return append(folder, lines, 0, error);
}

/* Each rank's last line. A rank that was killed may have left half of one. */
static GPtrArray *read_node(const char *path, GError **error) {
    g_autofree char *text = NULL;
    char *end = g_file_get_contents(path, &text, NULL, NULL) ? strrchr(text, '\n') : NULL;
    if (end)
        end[1] = '\0';
    GPtrArray *reports = end ? rank_reports_from_text(text) : NULL;
    for (guint i = reports ? reports->len - 1 : 0; i-- > 0;)
        if (rank_report_at(reports, i)->rank == rank_report_at(reports, i + 1)->rank &&
            rank_report_at(reports, i)->state < rank_report_at(reports, i + 1)->state)
            g_ptr_array_remove_index(reports, i);
    if (!reports || !rank_report_at(reports, 0)->cpus) {
        failure(error, "%s is damaged", path);
        g_clear_pointer(&reports, g_ptr_array_unref);
    }
    return reports;
}

/* Sets `homes` to the file of each rank. */
static bool find_homes(const GPtrArray *paths, const char **homes, uint64_t ranks, GError **error) {
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(GPtrArray) node = read_node(paths->pdata[i], error);
        if (!node)
            return false;
        for (guint r = 0; r < node->len; r++) {
            const uint64_t rank = rank_report_at(node, r)->rank;
            if (rank >= ranks)
                return failure(error, "rank %" PRIu64 " reported, but ranks=%" PRIu64, rank, ranks);
            if (homes[rank])
                return failure(error,
                               "rank %" PRIu64
                               " reported twice: the launcher started copies, not ranks",
                               rank);
            homes[rank] = paths->pdata[i];
        }
    }
    return true;
}

bool records_read(const char *folder, uint64_t ranks,
                  void (*take)(const GPtrArray *node, void *context), void *context,
                  GError **error) {
    g_autoptr(GPtrArray) paths = files_list(folder, SUFFIX, error);
    g_autofree const char **homes = g_new0(const char *, ranks);
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    if (!paths || !find_homes(paths, homes, ranks, error))
        return false;
    for (uint64_t rank = 0; rank < ranks; rank++) {
        if (!homes[rank])
            return failure(error,
                           "rank %" PRIu64 " of %" PRIu64
                           " did not report where it ran; it did not "
                           "start, or its node does not share %s",
                           rank, ranks, folder);
        if (!g_hash_table_add(taken, (char *)homes[rank]))
            continue;
        g_autoptr(GPtrArray) node = read_node(homes[rank], error);
        if (!node)
            return false;
        take(node, context);
    }
    return true;
}
