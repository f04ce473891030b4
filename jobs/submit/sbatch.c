/* Hands a script to SLURM. */
#include "jobs/submit/sbatch.h"

#include <string.h>

#include "common/error.h"
#include "jobs/slurm/commands.h"
#include "jobs/slurm/queue.h"
#include "jobs/slurm/submission.h"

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

/* A job whose dependency has failed would wait for ever. */
char *sbatch_submit(const char *folder, const char *script, const char *after, GError **error) {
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
