/* The record folder of one launch, in which each rank leaves a report, as there is no MPI. */
#include "drivers/rank/place/reports.h"

#include "common/csv.h"
#include "common/error.h"
#include "common/files.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

enum { PATIENCE_SECONDS = 120 };

/* By host and local rank, which is how neighbours can find it. */
static char *path_of(const char *folder, uint32_t local_rank) {
    g_autofree char *host = g_strdelimit(g_strdup(g_get_host_name()), "/", '_');
    return g_strdup_printf("%s/%s.%u.rank", folder, host, local_rank);
}

bool reports_exist(const char *folder, uint32_t local_rank) {
    g_autofree char *path = path_of(folder, local_rank);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* The file need not outlive a crash, and waiting for the disk would count as the program's time. */
bool reports_write(const char *folder, uint32_t local_rank, const struct record *report,
                   GError **error) {
    g_autofree char *path = path_of(folder, local_rank);
    g_autofree char *draft = g_strconcat(path, ".new", NULL);
    g_autoptr(GString) line = g_string_new(NULL);
    csv_add_record(line, report);
    csv_end_row(line);
    return (g_file_set_contents_full(draft, line->str, (gssize)line->len, G_FILE_SET_CONTENTS_NONE,
                                     0666, NULL) &&
            rename(draft, path) == 0) ||
           failure(error, "cannot write %s: %s", path, g_strerror(errno));
}

/* NULL if there is no such file, or no report in it. */
static struct record *read_report(const char *path) {
    g_autofree char *text = NULL;
    gsize length = 0;
    if (!g_file_get_contents(path, &text, &length, NULL))
        return NULL;
    g_autoptr(CsvReader) reader = csv_reader_create(path, text, length, ',');
    struct csv_row row;
    g_autoptr(Record) report = csv_read(reader, &row, NULL) ? csv_row_record(&row, 0) : NULL;
    if (!report || !record_get(report, "rank") || !record_get(report, "host") ||
        !record_get(report, "given"))
        return NULL;
    return g_steal_pointer(&report);
}

GPtrArray *reports_await(const char *folder, uint32_t local_size, const char *key, GError **error) {
    const gint64 start = g_get_monotonic_time();
    g_autoptr(GPtrArray) reports = g_ptr_array_new_with_free_func((GDestroyNotify)record_destroy);
    while (reports->len < local_size) {
        g_autofree char *path = path_of(folder, reports->len);
        g_autoptr(Record) report = read_report(path);
        const gint64 waited = g_get_monotonic_time() - start;
        if (report && record_get(report, key)) {
            g_ptr_array_add(reports, g_steal_pointer(&report));
        } else if (waited < PATIENCE_SECONDS * G_TIME_SPAN_SECOND) {
            g_usleep((gulong)CLAMP(waited / 16, 200, 50000));
        } else {
            failure(error, "only %u of the %u ranks on %s had started after %d s", reports->len,
                    local_size, g_get_host_name(), PATIENCE_SECONDS);
            return NULL;
        }
    }
    return g_steal_pointer(&reports);
}

static bool enter_report(GPtrArray *reports, const char *path, GError **error) {
    g_autoptr(Record) report = read_report(path);
    if (!report)
        return failure(error, "%s is damaged", path);
    const uint64_t rank = record_count(report, "rank");
    if (rank >= reports->len)
        return failure(error, "rank %" PRIu64 " reported, but ranks=%u", rank, reports->len);
    if (reports->pdata[rank])
        return failure(
            error, "rank %" PRIu64 " reported twice: the launcher started copies, not ranks", rank);
    reports->pdata[rank] = g_steal_pointer(&report);
    return true;
}

GPtrArray *reports_collect(const char *folder, uint64_t ranks, GError **error) {
    g_autoptr(GPtrArray) paths = files_list(folder, ".rank", error);
    if (!paths)
        return NULL;
    g_autoptr(GPtrArray) reports = g_ptr_array_new_with_free_func((GDestroyNotify)record_destroy);
    g_ptr_array_set_size(reports, (gint)ranks);
    for (guint i = 0; i < paths->len; i++)
        if (!enter_report(reports, paths->pdata[i], error))
            return NULL;
    for (guint rank = 0; rank < reports->len; rank++) {
        const struct record *report = reports->pdata[rank];
        if (report && record_get(report, "cpus") && record_get(report, "cores"))
            continue;
        failure(error,
                "rank %u of %u did not report where it ran; it did not start, or its node does not "
                "share %s",
                rank, reports->len, folder);
        return NULL;
    }
    return g_steal_pointer(&reports);
}
