/* A results folder's jobs in SLURM's queue. */
#include "jobs/slurm/queue.h"

#include <stdlib.h>
#include <string.h>

#include "common/error.h"
#include "jobs/slurm/commands.h"
#include "jobs/slurm/submission.h"

enum { ID, OWN_ID, INDEX, STATE, REASON, NAME };

char *queue_name_prefix(const char *folder) {
    g_autofree char *real = realpath(folder, NULL);
    g_autofree char *name = g_path_get_basename(real ? real : folder);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_MD5, real ? real : folder, -1);
    g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-.", '_');
    return g_strdup_printf("shoal-%.24s-%.8s-", name, hash);
}

/* The jobs in which `shoal run` has worked on this very folder, and not on the one that it was
 * copied from. */
static GHashTable *jobs_of_runs(const struct results *results, const char *prefix) {
    GHashTable *jobs = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < results->runs->len; i++) {
        const struct run *run = results->runs->pdata[i];
        if (run->job && g_strcmp0(run->batch_of, prefix) == 0)
            g_hash_table_add(jobs, (char *)run->job);
    }
    return jobs;
}

static void queued_clear(struct queued *queued) {
    g_free(queued->id);
    g_free(queued->task);
    g_free(queued->state);
    g_free(queued->reason);
}

GArray *queue_read(const struct results *results, GError **error) {
    g_autoptr(GArray) queue = g_array_new(false, false, sizeof(struct queued));
    g_array_set_clear_func(queue, (GDestroyNotify)queued_clear);
    g_autofree char *prefix = queue_name_prefix(results->folder);
    g_autoptr(GHashTable) runs = jobs_of_runs(results, prefix);
    if (!(submission_exists(results->folder) || g_hash_table_size(runs)) || !slurm_is_installed())
        return g_steal_pointer(&queue);

    g_autofree char *cluster = submission_read_cluster(results->folder);
    g_autoptr(GPtrArray) jobs = slurm_list_jobs(cluster, "iAKTrj", error);
    for (guint i = 0; jobs && i < jobs->len; i++) {
        char *const *fields = jobs->pdata[i];
        const char *script =
            g_str_has_prefix(fields[NAME], prefix) ? fields[NAME] + strlen(prefix) : NULL;
        if (!script && !g_hash_table_contains(runs, fields[OWN_ID]))
            continue;
        struct queued queued = {g_strdup(fields[ID]),
                                NULL,
                                g_strdup(fields[STATE]),
                                g_strdup(fields[REASON]),
                                script && g_str_has_suffix(script, "build"),
                                script && g_str_has_suffix(script, "report"),
                                strcmp(fields[STATE], "COMPLETING") == 0};
        if (script && !queued.is_build && !queued.is_report)
            queued.task = g_strconcat(script, "-",
                                      g_ascii_isdigit(*fields[INDEX]) ? fields[INDEX] : "0", NULL);
        g_array_append_val(queue, queued);
    }
    return jobs ? g_steal_pointer(&queue) : NULL;
}

GHashTable *queue_holders(const GArray *queue, const struct results *results) {
    GHashTable *holders = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < queue->len; i++) {
        struct queued *queued = &g_array_index(queue, struct queued, i);
        g_autoptr(GPtrArray) points = queued->task && !queued->is_ending
                                          ? submission_read_points(results, queued->task, NULL)
                                          : NULL;
        for (guint j = 0; points && j < points->len; j++)
            g_hash_table_insert(holders, points->pdata[j], queued);
    }
    return holders;
}

/* scancel exits with 0 even for a job that it was not allowed to end. */
static bool check_ended(const char *cluster, const char *const *ids, GError **error) {
    enum { LOOKS = 5 };
    for (int look = 1;; look++) {
        g_autoptr(GPtrArray) jobs = slurm_list_jobs(cluster, "iT", error);
        char *const *left = NULL;
        for (guint i = 0; jobs && i < jobs->len && !left; i++) {
            char *const *job = jobs->pdata[i];
            if (g_strv_contains(ids, job[0]) && !g_str_equal(job[1], "COMPLETING"))
                left = job;
        }
        if (!left)
            return jobs;
        if (look == LOOKS)
            return unfinished(error, "job %s is still %s after scancel; try again", left[0],
                              left[1]);
        g_usleep(G_USEC_PER_SEC / 2);
    }
}

/* Reports first, or the end of the others would start them. */
bool queue_cancel(const GArray *queue, const char *folder, bool only_reports, GError **error) {
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    for (guint i = 0; i < queue->len; i++) {
        const struct queued *queued = &g_array_index(queue, struct queued, i);
        if (queued->is_report || !only_reports)
            g_ptr_array_insert(arguments, queued->is_report ? 0 : -1, queued->id);
    }
    if (arguments->len == 0)
        return true;
    g_ptr_array_insert(arguments, 0, (char *)"--quiet");
    g_ptr_array_insert(arguments, 0, (char *)"scancel");
    g_ptr_array_add(arguments, NULL);
    g_autofree char *cluster = submission_read_cluster(folder);
    g_auto(GStrv) lines = slurm_call(cluster, (const char *const *)arguments->pdata, error);
    return lines && check_ended(cluster, (const char *const *)arguments->pdata, error);
}
