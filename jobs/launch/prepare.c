/* The user's command that runs before each launch, untimed. */
#include "jobs/launch/stage.h"
#include "jobs/workloads/command_line.h"

static bool prepare(struct attempt *attempt, GError **error) {
    const struct keys *keys = &attempt->point->keys;
    if (!keys->prepare)
        return true;
    g_autoptr(GPtrArray) steps =
        command_line_steps(keys->prepare, keys, attempt->invocation.places, error);
    bool fine = steps;
    for (guint i = 0; fine && i < steps->len; i++)
        fine = attempt_execute(attempt, g_strdupv(steps->pdata[i]), (struct process_request){0},
                               error);
    if (!fine)
        g_prefix_error(error, "prepare: ");
    return fine;
}

const struct stage prepare_stage = {.before = prepare};
