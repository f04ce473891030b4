/* A results folder, read whole. */
#include "common/results/results.h"

#include <string.h>

#include "common/error.h"
#include "common/model/checksums.h"
#include "common/results/catalogue.h"
#include "common/results/journal.h"
#include "common/text.h"

#define FORMAT_FILE "format"
#define FORMAT_PREFIX "shoal results "

bool results_exist(const char *folder) {
    g_autofree char *path = g_build_filename(folder, FORMAT_FILE, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

bool results_mark(const char *folder, GError **error) {
    g_autofree char *path = g_build_filename(folder, FORMAT_FILE, NULL);
    g_autofree char *text = g_strdup_printf(FORMAT_PREFIX "%d\n", RESULTS_FORMAT);
    g_autofree char *old = text_read_file(path, 1024, NULL);
    return g_strcmp0(old, text) == 0 || text_write_file(path, text, strlen(text), error);
}

bool results_check_format(const char *folder, GError **error) {
    if (!results_exist(folder))
        return bad_input(error, "%s: %s", folder,
                         g_file_test(folder, G_FILE_TEST_EXISTS)
                             ? "this is no results folder of Shoal's"
                             : "no such folder");
    g_autofree char *path = g_build_filename(folder, FORMAT_FILE, NULL);
    g_autofree char *text = text_read_file(path, 1024, error);
    guint64 format = 0;
    if (!text)
        return false;
    if (!g_str_has_prefix(g_strstrip(text), FORMAT_PREFIX) ||
        !g_ascii_string_to_unsigned(text + strlen(FORMAT_PREFIX), 10, 1, G_MAXUINT64, &format,
                                    NULL))
        return bad_input(error, "%s:1: expected \"" FORMAT_PREFIX "%d\"", path, RESULTS_FORMAT);
    return format <= RESULTS_FORMAT ||
           bad_input(error,
                     "%s is in the format \"%s\", and this Shoal reads up to %d; use a newer one",
                     folder, text, RESULTS_FORMAT);
}

static gint by_attempt(gconstpointer left, gconstpointer right) {
    const struct launch *a = *(const struct launch *const *)left,
                        *b = *(const struct launch *const *)right;
    return (a->attempt > b->attempt) - (a->attempt < b->attempt);
}

/* Attempts order the launches of several journals, since the nodes' clocks may disagree. Journals
 * that were written apart, in two copies of a folder, may have given out one round twice. */
static void take_in_order(struct point *point) {
    gsize count = 0;
    g_ptr_array_sort(point->launches, by_attempt);
    g_autofree gpointer *launches = g_ptr_array_steal(point->launches, &count);
    for (gsize i = 0; i < count; i++) {
        struct launch *launch = launches[i];
        if (launch->kind == LAUNCH_ROUND)
            launch->round = MAX(launch->round, results_next_round(point));
        point_add_launch(point, launch);
    }
}

bool results_read_launches(struct results *results, GError **error) {
    g_ptr_array_set_size(results->runs, 0);
    for (guint i = 0; i < results->points->len; i++)
        point_clear_launches(results->points->pdata[i]);
    g_autofree char *folder = g_build_filename(results->folder, RESULTS_JOURNALS, NULL);
    if (!journals_read(results, folder, error))
        return false;
    for (guint i = 0; i < results->points->len; i++)
        take_in_order(results->points->pdata[i]);
    points_verify(results->points);
    return true;
}

struct results *results_load(const char *folder, GError **error) {
    g_autoptr(Results) results = results_create(folder);
    return results_check_format(folder, error) && catalogue_read(results, error) &&
                   results_read_launches(results, error)
               ? g_steal_pointer(&results)
               : NULL;
}

char *results_output_folder(const struct results *results, const struct point *point) {
    return g_build_filename(results->folder, "output", point->id, NULL);
}
