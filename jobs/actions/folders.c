/* The commands that take a results folder: `status`, `cancel` and `drop`. */
#include "common/expression/expression.h"
#include "common/results/timings.h"
#include "common/text.h"
#include "common/wrap.h"
#include "jobs/actions/actions.h"
#include "jobs/actions/suite.h"
#include "jobs/slurm/queue.h"
#include "jobs/status/advice.h"
#include "jobs/store/drop.h"

/* What `status` has found in its folders. */
struct survey {
    GPtrArray *results, *states; /* of each folder that could be read */
    GPtrArray *faults;           /* why the others could not */
    int code;
};

static void survey_folder(struct survey *survey, const char *folder, bool prints) {
    g_autoptr(GError) error = NULL;
    struct results *results = results_load(folder, &error);
    if (!results) {
        text_note(survey->faults, "%s", error->message);
        survey->code = exit_code_worse(survey->code, error_report(error));
        return;
    }
    g_autoptr(GPtrArray) queue = queue_read(results, &error);
    if (!queue)
        message("This is what the folder alone shows, since %s", error->message);
    GArray *entries = status_of_points(results, results->points, queue);
    if (prints) {
        status_print(entries, queue);
        advice_print(results, entries, stdout);
    }
    g_ptr_array_add(survey->results, results);
    g_ptr_array_add(survey->states, entries);
    survey->code = exit_code_worse(survey->code, (int)status_exit_code(entries));
}

int action_status(const GPtrArray *folders, enum gate_format format) {
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func((GDestroyNotify)results_destroy),
                         states = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                         faults = g_ptr_array_new_with_free_func(g_free);
    struct survey survey = {results, states, faults, EXIT_FINE};
    const bool are_several = folders->len > 1;
    for (guint i = 0; i < folders->len; i++) {
        if (are_several && format == GATE_TEXT)
            printf("%s== %s\n", i ? "\n" : "", (const char *)folders->pdata[i]);
        fflush(stdout);
        survey_folder(&survey, folders->pdata[i], format == GATE_TEXT);
    }
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(struct status_entry));
    for (guint i = 0; i < states->len; i++)
        g_array_append_vals(all, ((GArray *)states->pdata[i])->data,
                            ((GArray *)states->pdata[i])->len);
    g_autofree char *tally = status_tally(all);
    if (format == GATE_TEXT && are_several)
        printf("\nIn %u folder%s, %s.\n", results->len, text_plural(results->len), tally);
    if (format == GATE_TEXT || !(results->len || are_several))
        return survey.code;
    g_auto(Gate) gate = status_gate(all, are_several);
    for (guint i = 0; i < faults->len; i++)
        gate_add_test(&gate, "results", "unreadable", RESULT_FAILED, faults->pdata[i]);
    return (int)gate_print(&gate, format, (enum exit_code)survey.code);
}

int action_cancel(const char *folder) {
    g_autoptr(GError) error = NULL;
    /* A job of jobs/sweep.sbatch makes its folder only when it starts. */
    g_autoptr(GError) absent = NULL;
    g_autoptr(Results) results = results_load(folder, &absent);
    if (!results)
        results = results_create(folder);
    g_autoptr(GPtrArray) queue = queue_read(results, &error);
    const bool is_known = queue && queue_add_waiting_sweeps(queue, folder, &error);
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

/* ---- shoal drop ---- */

static struct record *keys_of(const struct point *point) {
    struct record *keys = keys_to_record(&point->keys);
    record_set(keys, KEY_NAME(experiment), point->experiment->name);
    record_set(keys, "status", status_name(point_status(point)));
    return keys;
}

/* A mistyped name would match nothing, and so hide half of an `or`. */
static bool check_names(const struct expression *condition, const GPtrArray *points,
                        GError **error) {
    g_autoptr(Record) known = record_create();
    for (guint i = 0; i < points->len; i++) {
        g_autoptr(Record) keys = keys_of(points->pdata[i]);
        record_merge(known, keys);
    }
    g_auto(Keys) all = keys_of_record(known);
    const struct scope scope = {.keys = &all};
    g_autoptr(GArray) mentions = expression_mentions(condition, &scope);
    for (guint i = 0; i < mentions->len; i++) {
        const char *name = g_array_index(mentions, struct mention, i).name;
        if (scope_knows(&scope, name))
            continue;
        g_autofree const char **names = g_new0(const char *, record_size(known) + 1);
        for (size_t j = 0; j < record_size(known); j++)
            names[j] = record_name_at(known, j);
        g_autofree char *hint = text_suggest(name, names);
        return bad_input(error, "no point has the key \"%s\"%s", name, hint);
    }
    return true;
}

/* The set of their ids. */
static GHashTable *choose_points(const GPtrArray *points, const char *text, GError **error) {
    g_autoptr(Expression) condition = expression_parse_condition(text, error);
    if (!condition || !check_names(condition, points, error))
        return NULL;
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < points->len; i++) {
        struct point *point = points->pdata[i];
        g_autoptr(Record) values = keys_of(point);
        g_auto(Keys) keys = keys_of_record(values);
        g_autoptr(GError) fault = NULL;
        if (expression_holds(condition, &(struct scope){.keys = &keys}, &fault))
            g_hash_table_add(ids, point->id);
        if (fault) {
            g_propagate_error(error, g_steal_pointer(&fault));
            return NULL;
        }
    }
    if (g_hash_table_size(ids) == 0)
        bad_input(error, "no point meets it; `shoal status DIR --csv` lists the points");
    else if (g_hash_table_size(ids) == points->len)
        bad_input(error, "every point meets it; to start anew, run the sweep with --fresh");
    else
        return g_steal_pointer(&ids);
    return NULL;
}

static void print_points(const GPtrArray *points, GHashTable *ids) {
    for (guint i = 0; i < points->len; i++) {
        const struct point *point = points->pdata[i];
        g_autofree char *title = g_hash_table_contains(ids, point->id) ? point_title(point) : NULL;
        if (title)
            wrap_print(stdout, "", title, 2, wrap_width_of(stdout));
    }
    fflush(stdout);
}

/* The tables and the report would go on showing the points. */
static bool refresh(struct folder *folder, const char *path, report_writer *write_report,
                    GError **error) {
    g_autofree char *summary = g_build_filename(path, "summary.csv", NULL);
    if (g_file_test(summary, G_FILE_TEST_EXISTS))
        return write_report(path, error);
    return folder_load(folder, error) && timings_save(folder->results, error);
}

bool action_drop(const char *path, const char *condition, bool is_dry, report_writer *write_report,
                 GError **error) {
    g_autoptr(Folder) folder =
        !is_dry && results_check_format(path, error) ? folder_open(path, error) : NULL;
    if (!is_dry && !folder)
        return false;
    if (folder && !locks_try(folder->locks, LOCK_IN_USE))
        return bad_input(error, "%s is in use by another command or job; end that first", path);
    g_autoptr(Results) results = results_load(path, error);
    if (!results)
        return false;
    g_autoptr(GHashTable) ids = choose_points(results->points, condition, error);
    if (!ids) {
        g_prefix_error(error, "shoal drop: \"%s\": ", condition);
        return false;
    }
    print_points(results->points, ids);
    if (is_dry)
        return true;
    g_autofree char *aside = drop_points(folder, ids, error);
    if (aside)
        message("Dropped %u of %u points. Their measurements are now in %s.",
                g_hash_table_size(ids), results->points->len, aside);
    return aside && refresh(folder, path, write_report, error);
}
