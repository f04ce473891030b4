/* Starts the program within its wrappers, and times it. */
#include "jobs/launch/stage.h"
#include "jobs/workloads/placeholders.h"

static bool execute(struct attempt *attempt, GError **error) {
    g_autofree char *input = NULL;
    const struct keys *keys = &attempt->point->keys;
    if (keys->stdin_file && !(input = placeholders_stdin(keys, attempt->invocation.places, error)))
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
    attempt->has_run = true;
    attempt->seconds = attempt->process->seconds;
    return ended_well;
}

const struct stage execute_stage = {.before = execute};
