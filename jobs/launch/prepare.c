/* The user's command that runs before each launch, untimed. */
#include "jobs/launch/stage.h"
#include "jobs/workloads/placeholders.h"

static bool prepare(struct attempt *attempt, GError **error) {
    const struct record *values = attempt->point->values;
    if (!record_get(values, "prepare"))
        return true;
    char **words = placeholders_words("prepare", values, attempt->invocation.places, error);
    if (words && attempt_execute(attempt, words, (struct process_request){0}, error))
        return true;
    g_prefix_error(error, "prepare: ");
    return false;
}

const struct stage prepare_stage = {.before = prepare};
