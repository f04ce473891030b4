/* Sends what is missing of a sweep to SLURM. */
#include "jobs/submit/campaign.h"

#include <string.h>

#include "common/error.h"
#include "common/text.h"
#include "jobs/launch/build.h"
#include "jobs/run/schedule.h"
#include "jobs/slurm/commands.h"
#include "jobs/slurm/queue.h"
#include "jobs/slurm/submission.h"
#include "jobs/submit/script.h"

static uint64_t count_queued(const GArray *queue, bool reports) {
    uint64_t count = 0;
    for (guint i = 0; i < queue->len; i++) {
        const struct queued *queued = &g_array_index(queue, struct queued, i);
        count += queued->is_report == reports && !queued->is_build && !queued->is_ending;
    }
    return count;
}

GPtrArray *campaign_builds(const GArray *queue, const struct results *results,
                           const GPtrArray *points) {
    /* With the held points first, each of their builds is named by one of them. */
    g_autoptr(GHashTable) holders = queue_holders(queue, results);
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (guint i = 0; i < results->points->len; i++)
        if (g_hash_table_contains(holders, results->points->pdata[i]))
            g_ptr_array_add(all, results->points->pdata[i]);
    g_autoptr(GPtrArray) held = builds_of(all, results->folder);
    g_ptr_array_extend(all, (GPtrArray *)points, NULL, NULL);
    GPtrArray *builds = builds_of(all, results->folder);
    if (held->len) {
        g_ptr_array_remove_range(builds, 0, held->len);
        message("Builds that queued jobs need are not run again.");
    }
    return builds;
}

struct campaign *campaign_plan(const struct results *results, const GPtrArray *points,
                               const struct partition *partition, GError **error) {
    g_autoptr(Campaign) campaign = g_new0(struct campaign, 1);
    if (!(campaign->queue = queue_read(results, error)))
        return NULL;
    g_autofree char *cluster = submission_read_cluster(results->folder);
    if (campaign->queue->len && g_strcmp0(cluster, partition->settings.clusters)) {
        bad_input(
            error,
            "%s has jobs on %s; let them end or `shoal cancel` them before you change the cluster",
            results->folder, cluster ? cluster : "this cluster");
        return NULL;
    }
    g_autoptr(GHashTable) holders = queue_holders(campaign->queue, results);
    g_autoptr(Schedule) schedule = schedule_create(results->points);
    g_autoptr(GPtrArray) missing = g_ptr_array_new();
    for (guint i = 0; i < points->len; i++) {
        if (!schedule_is_open(schedule, points->pdata[i]))
            campaign->done++;
        else if (g_hash_table_contains(holders, points->pdata[i]))
            campaign->queued++;
        else
            g_ptr_array_add(missing, points->pdata[i]);
    }
    const uint64_t most = partition->settings.max_jobs;
    const uint64_t slots = most - MIN(most, count_queued(campaign->queue, false));
    if (slots == 0) {
        campaign->without_a_slot = missing->len;
        g_ptr_array_set_size(missing, 0);
    }
    campaign->jobs = pack_jobs(missing, partition, slots);
    g_autoptr(GPtrArray) builds = missing->len && partition->settings.build == BUILD_IN_JOB
                                      ? campaign_builds(campaign->queue, results, missing)
                                      : NULL;
    if (builds && builds->len)
        pack_add_build(campaign->jobs, g_steal_pointer(&builds), partition);
    return g_steal_pointer(&campaign);
}

void campaign_destroy(struct campaign *campaign) {
    if (!campaign)
        return;
    g_clear_pointer(&campaign->queue, g_array_unref);
    g_clear_pointer(&campaign->jobs, g_array_unref);
    g_free(campaign);
}

void campaign_print(const struct campaign *campaign, const struct partition *partition) {
    if (campaign->done || campaign->queued)
        printf("Points that need no new job: %zu done, %zu queued.\n", campaign->done,
               campaign->queued);
    if (campaign->jobs->len)
        pack_print(campaign->jobs, partition);
}

/* Takes the text. */
static bool write_script(GPtrArray *scripts, const char *folder, const char *name, char *text,
                         GError **error) {
    char *path = submission_path(folder, name, ".sbatch");
    g_ptr_array_add(scripts, path);
    const bool written = text_write_file(path, text, strlen(text), error);
    g_free(text);
    return written;
}

GPtrArray *campaign_write(const struct campaign *campaign, const struct partition *partition,
                          const char *folder, const char *submission, GError **error) {
    if (!submission_write_cluster(folder, partition->settings.clusters, error))
        return NULL;
    g_autoptr(GPtrArray) scripts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0, number = 0; i < campaign->jobs->len; i++) {
        const struct job *job = &g_array_index(campaign->jobs, struct job, i);
        g_autofree char *name = job->is_build ? g_strconcat(submission, "-build", NULL)
                                              : g_strdup_printf("%s-%u", submission, ++number);
        for (guint j = 0; j < job->tasks->len; j++) {
            g_autofree char *task = g_strdup_printf("%s-%u", name, j);
            if (!submission_write_points(folder, task, job->tasks->pdata[j], error))
                return NULL;
        }
        if (!write_script(scripts, folder, name, script_for_job(folder, name, job, partition),
                          error))
            return NULL;
    }
    g_autofree char *name = g_strconcat(submission, "-report", NULL);
    return write_script(scripts, folder, name, script_for_report(folder, name, partition), error)
               ? g_steal_pointer(&scripts)
               : NULL;
}

/* sbatch may time out, or bury the id in notices, although the controller took the job. */
static char *find_in_queue(const char *cluster, const char *folder, const char *script) {
    g_autofree char *prefix = queue_name_prefix(folder);
    g_autofree char *file = g_path_get_basename(script);
    g_autofree char *name = g_strdup_printf("%s%.*s", prefix, (int)strcspn(file, "."), file);
    g_autoptr(GPtrArray) jobs = slurm_list_jobs(cluster, "ijT", NULL);
    for (guint i = 0; jobs && i < jobs->len; i++) {
        char *const *job = jobs->pdata[i];
        if (g_str_equal(job[1], name) && !g_str_equal(job[2], "COMPLETING"))
            return g_strndup(job[0], strcspn(job[0], "_"));
    }
    return NULL;
}

/* `after` is a dependency, or NULL. A job whose dependency has failed would wait for ever. */
static char *submit_script(const char *folder, const char *script, const char *after,
                           GError **error) {
    const char *const plain[] = {"sbatch", "--parsable", script, NULL};
    const char *const waiting[] = {
        "sbatch", "--parsable", "--kill-on-invalid-dep=yes", "--dependency", after, script, NULL};
    g_autofree char *cluster = submission_read_cluster(folder);
    g_autoptr(GError) refusal = NULL;
    g_auto(GStrv) lines = slurm_call(cluster, after ? waiting : plain, &refusal);
    char *id = lines ? slurm_find_job_id(lines) : NULL;
    if (id || (id = find_in_queue(cluster, folder, script)))
        message("Submitted job %s: jobs%s", id, strrchr(script, '/'));
    else if (lines)
        slurm_unclear("sbatch", lines, error);
    else
        g_propagate_error(error, g_steal_pointer(&refusal));
    return id;
}

bool campaign_lacks_report(const struct campaign *campaign) {
    return count_queued(campaign->queue, false) && !count_queued(campaign->queue, true);
}

/* NULL for no builds. It takes the place of a dependency in `options`, so it includes that. */
static char *after_builds(const GString *ids, const struct partition *partition) {
    const char *own = partition->settings.dependency;
    return ids->len
               ? g_strconcat("afterok", ids->str, own && !strchr(own, '?') ? "," : NULL, own, NULL)
               : NULL;
}

bool campaign_submit(const struct campaign *campaign, const struct partition *partition,
                     const char *folder, const GPtrArray *scripts, bool with_report,
                     GError **error) {
    g_autoptr(GString) jobs = g_string_new(NULL);
    g_autoptr(GString) builds = g_string_new(NULL);
    for (guint i = 0; i < campaign->queue->len; i++) {
        const struct queued *queued = &g_array_index(campaign->queue, struct queued, i);
        if (!queued->is_report)
            g_string_append_printf(jobs, ":%s", queued->id);
        if (queued->is_build && !queued->is_ending)
            g_string_append_printf(builds, ":%s", queued->id);
    }
    /* A report that is waiting would come too early now, and it takes up the user's quota. */
    if (with_report && !queue_cancel(campaign->queue, folder, true, error))
        return false;
    g_autoptr(GError) refusal = NULL;
    for (guint i = 0; i < campaign->jobs->len && !refusal; i++) {
        g_autofree char *after = after_builds(builds, partition);
        g_autofree char *id = submit_script(folder, scripts->pdata[i], after, &refusal);
        if (id)
            g_string_append_printf(jobs, ":%s", id);
        if (id && g_array_index(campaign->jobs, struct job, i).is_build)
            g_string_append_printf(builds, ":%s", id);
    }
    g_autofree char *after = jobs->len ? g_strconcat("afterany", jobs->str, NULL) : NULL;
    if (with_report && after)
        g_free(submit_script(folder, scripts->pdata[scripts->len - 1], after,
                             refusal ? NULL : &refusal));
    return !refusal || unfinished(error, "%s\n%s The same command submits what is still missing.",
                                  refusal->message,
                                  after ? "The jobs before that are queued."
                                        : "No job was queued, as far as SLURM says.");
}
