/* Starts the program within its wrappers, and times it. */
#include "jobs/launch/stage.h"
#include "jobs/workloads/placeholders.h"

/* A file that was staged or prepared comes before one in the sweep's folder. */
static char *find_input(const struct attempt *attempt, GError **error) {
    const struct record *values = attempt->point->values, *places = attempt->invocation.places;
    const char *name = record_get(values, "stdin");
    g_autofree char *near =
        placeholders_path(name, attempt->invocation.workdir, values, places, error);
    return !near || g_file_test(near, G_FILE_TEST_EXISTS)
               ? g_steal_pointer(&near)
               : placeholders_path(name, placeholders_sweep_dir(values), values, places, error);
}

static bool execute(struct attempt *attempt, GError **error) {
    g_autofree char *input = NULL;
    if (record_get(attempt->point->values, "stdin") && !(input = find_input(attempt, error)))
        return false;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (guint i = 0; i < attempt->wrappers->len; i++)
        g_strv_builder_add(words, attempt->wrappers->pdata[i]);
    for (guint i = 0; i < attempt->invocation.words->len; i++)
        g_strv_builder_add(words, attempt->invocation.words->pdata[i]);
    const struct process_request request = {.input_path = input,
                                            .keeps_all = attempt->workload->has_harness,
                                            .is_measured = true,
                                            .is_pinned = attempt->is_pinned};
    const bool ended_well = attempt_execute(attempt, g_strv_builder_end(words), request, error);
    attempt->seconds = attempt->process->seconds;
    return ended_well;
}

const struct stage execute_stage = {.before = execute};
