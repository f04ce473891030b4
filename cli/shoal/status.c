/* `shoal status` and `shoal cancel`. */
#include "cli/shoal/commands.h"

#include "cli/shoal/flags.h"
#include "cli/shoal/listing.h"
#include "common/csv.h"
#include "common/results/timings.h"
#include "common/text.h"
#include "common/wrap.h"
#include "jobs/slurm/batch.h"

static void print_csv(const struct results *results, const GArray *entries) {
    g_autoptr(GPtrArray) keys = timings_key_columns(results->points);
    g_autoptr(GString) out = g_string_new(NULL);
    listing_add_header(out, keys);
    g_string_append(out, "state,status,samples,job,cause,log\n");
    for (guint i = 0; i < entries->len; i++) {
        const struct status_entry *entry = &g_array_index(entries, struct status_entry, i);
        listing_add_point(out, keys, entry->point);
        csv_add(out, state_name(entry->state));
        const enum status status = point_status(entry->point);
        const bool is_open = entry->state == STATE_RUNNING || entry->state == STATE_PENDING;
        csv_add(out, status_name(is_open ? STATUS_PENDING : status));
        csv_add_count(out, entry->point->rounds);
        csv_add(out, entry->job);
        csv_add_guarded(out, entry->cause);
        csv_add_guarded(out, entry->log);
        csv_end_row(out);
    }
    fputs(out->str, stdout);
}

static void print_text(const GArray *entries, const GArray *queue) {
    for (guint i = 0; queue && i < queue->len; i++) {
        const struct queued *queued = &g_array_index(queue, struct queued, i);
        const bool has_reason = !g_str_equal(queued->reason, "None");
        g_autofree char *text = g_strdup_printf("%s%s: %s%s%s", queued->id,
                                                queued->is_report  ? ", the report"
                                                : queued->is_build ? ", the build"
                                                                   : "",
                                                queued->state, has_reason ? ", " : "",
                                                has_reason ? queued->reason : "");
        wrap_print(stdout, "job      ", text, 11, wrap_width_of(stdout));
    }
    for (enum state state = STATE_RUNNING; state < STATES; state++)
        listing_print(entries, state, stdout);
    g_autofree char *tally = status_tally(entries);
    printf("%s.\n", tally);
}

int command_status(int argc, char **argv) {
    gboolean is_csv = false;
    const GOptionEntry flags[] = {
        {"csv", 0, 0, G_OPTION_ARG_NONE, &is_csv, "Print a row for each point", NULL},
        {0},
    };
    const struct usage usage = {
        "DIR",
        "Shows which points are done, running, pending or failed, and why.\n"
        "Exits 0 if all are done, 3 if some are not finished, else 1.",
        {flags},
        "shoal status results/quick"};
    g_autoptr(GError) error = NULL;
    const char *folder = flags_parse_folder(&usage, argc, argv, &error);
    g_autoptr(Results) results = folder ? results_load(folder, &error) : NULL;
    if (!results)
        return error_report(error);
    g_autoptr(GArray) queue = queue_read(results, &error);
    if (!queue)
        message("This is what the folder alone shows, since %s", error->message);
    g_autoptr(GArray) entries = status_of_points(results, results->points, queue);
    if (is_csv)
        print_csv(results, entries);
    else
        print_text(entries, queue);
    return (int)status_exit_code(entries);
}

int command_cancel(int argc, char **argv) {
    const struct usage usage = {
        "DIR",
        "Ends the jobs of this results folder, and no others. What is measured stays.",
        {0},
        "shoal cancel results/quick"};
    g_autoptr(GError) error = NULL;
    const char *folder = flags_parse_folder(&usage, argc, argv, &error);
    if (!folder)
        return error_report(error);
    /* A job of jobs/sweep.sbatch makes its folder only when it starts. */
    g_autoptr(GError) absent = NULL;
    g_autoptr(Results) results = results_load(folder, &absent);
    if (!results)
        results = results_create(folder);
    g_autoptr(GArray) queue = queue_read(results, &error);
    const bool is_known = queue && batch_add_jobs(queue, folder, &error);
    if (absent && !(is_known && queue->len))
        return error_report(absent);
    if (!is_known || !queue_cancel(queue, folder, false, &error))
        return error_report(error);
    if (queue->len)
        message("Cancelled %u job%s. Submitting the sweep again finishes it.", queue->len,
                text_plural(queue->len));
    else
        message("%s has no job in the queue.", folder);
    return EXIT_FINE;
}
