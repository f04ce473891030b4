/* What finishes a study that its jobs have left unfinished. */
#include "jobs/status/advice.h"

#include <math.h>
#include <string.h>

#include "common/number.h"
#include "jobs/run/schedule.h"
#include "jobs/slurm/commands.h"
#include "jobs/slurm/submission.h"
#include "jobs/system/spawn.h"

/* The points that one command has left. */
struct leftover_work {
    struct run request;
    double needed;  /* by the longest launch */
    double seconds; /* by the point that has that launch, for all that it lacks */
};

static void add_point(struct leftover_work *work, const struct schedule *schedule,
                      const struct point *point) {
    const struct cost cost = schedule_cost(schedule, point);
    if (cost.needed > work->needed) {
        work->needed = cost.needed;
        work->seconds = cost.seconds;
    }
}

/* Without what would undo the work or skip it. `time` takes the place of a typed one. */
static char *command_again(const struct run *request, const char *time) {
    g_auto(GStrv) typed = spawn_split_words(request->command, NULL);
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    g_autofree char *setting = g_strconcat("slurm.time=", time, NULL);
    for (char **word = typed; word && *word; word++)
        if (!g_str_equal(*word, "--fresh") && !g_str_equal(*word, "--dry-run") &&
            !(time && g_ascii_strncasecmp(*word, setting, strlen("slurm.time=")) == 0))
            g_ptr_array_add(words, *word);
    if (time)
        g_ptr_array_add(words, setting);
    g_ptr_array_add(words, NULL);
    return spawn_join_words((const char *const *)words->pdata);
}

/* The command is not wrapped, so that it can be copied. */
static void print_work(const struct leftover_work *work, FILE *out) {
    const struct run *request = &work->request;
    /* A job that the user has started tells nothing of the partition. */
    const bool is_submitted = request->time_allowed;
    double allowed = INFINITY, asked = INFINITY;
    if (is_submitted)
        number_parse_real(request->time_allowed, &allowed);
    if (request->time_setting)
        number_parse_real(request->time_setting, &asked);
    g_autofree char *time = slurm_format_time(fmin(job_limit_for(work->seconds), allowed));
    const bool has_no_room = work->needed > job_usable_seconds(allowed);
    const bool needs_longer = work->needed > job_usable_seconds(asked);
    if (has_no_room)
        fprintf(out,
                "A launch needs %s or more, which the partition does not allow. Shorten it,\n"
                "or name another slurm.partition or slurm.qos in:\n",
                number_duration(work->needed).text);
    else if (needs_longer)
        fprintf(out, "A launch needs %s or more. With a longer time, this finishes the study:\n",
                number_duration(work->needed).text);
    else if (!is_submitted && work->needed > SAMPLING_LONG_LAUNCH / 2.0)
        fprintf(out, "A launch needs %s or more. In jobs of %s, this finishes the study:\n",
                number_duration(work->needed).text, time);
    else
        fputs("This finishes the study:\n", out);

    g_autofree char *wished = slurm_format_time(job_limit_for(work->seconds));
    g_autofree char *command = command_again(request, !needs_longer ? NULL
                                                      : has_no_room ? wished
                                                                    : time);
    g_autofree char *cd = spawn_join_words((const char *const[]){"cd", request->directory, NULL});
    g_autofree char *here = g_get_current_dir();
    if (request->directory && !g_str_equal(request->directory, here))
        fprintf(out, "  %s && %s\n", cd, command);
    else
        fprintf(out, "  %s\n", command);
}

void advice_print_in_job(const struct results *results, const GArray *entries,
                         const struct run *request, FILE *out) {
    g_autoptr(Schedule) schedule = schedule_create(results->points);
    struct leftover_work work = {.request = *request};
    for (guint i = 0; i < entries->len; i++) {
        const struct status_entry *entry = &g_array_index(entries, struct status_entry, i);
        if (entry->state == STATE_PENDING)
            add_point(&work, schedule, entry->point);
    }
    print_work(&work, out);
}

/* Takes those of the points that are in `left` out of it. Works that have one command are joined.
 */
static void add_request(GArray *works, const struct run *request, const GPtrArray *points,
                        GHashTable *left, const struct schedule *schedule) {
    guint at = 0;
    while (at < works->len &&
           g_array_index(works, struct leftover_work, at).request.command != request->command)
        at++;
    for (guint i = 0; request->command && i < points->len; i++) {
        if (!g_hash_table_remove(left, points->pdata[i]))
            continue;
        if (at == works->len)
            g_array_append_vals(works, &(struct leftover_work){.request = *request}, 1);
        add_point(&g_array_index(works, struct leftover_work, at), schedule, points->pdata[i]);
    }
}

void advice_print(const struct results *results, const GArray *entries, FILE *out) {
    g_autoptr(GHashTable) left = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < entries->len; i++) {
        const struct status_entry *entry = &g_array_index(entries, struct status_entry, i);
        if (entry->is_left)
            g_hash_table_add(left, (gpointer)entry->point);
    }
    g_autoptr(Schedule) schedule = schedule_create(results->points);
    g_autoptr(GArray) works = g_array_new(false, false, sizeof(struct leftover_work));
    g_autoptr(GPtrArray) tasks = submission_list_tasks(results->folder);
    for (guint i = tasks->len; g_hash_table_size(left) && i-- > 0;) {
        struct run request = {0};
        g_autoptr(GPtrArray) points = submission_read_points(results, tasks->pdata[i], NULL);
        if (points && submission_read_request(results->folder, tasks->pdata[i], &request, NULL))
            add_request(works, &request, points, left, schedule);
    }
    /* `shoal run` in a job keeps no list of its points. */
    const struct run *last =
        results->runs->len ? results->runs->pdata[results->runs->len - 1] : NULL;
    if (last && last->job && tasks->len == 0)
        add_request(works, last, results->points, left, schedule);
    for (guint i = 0; i < works->len; i++)
        print_work(&g_array_index(works, struct leftover_work, i), out);
}
