/* Measures how long other work kept a launch's CPUs busy. */
#include "common/load.h"
#include "jobs/launch/stage.h"

#include <math.h>
#include <string.h>

/* What starting and reaping a program costs on its own CPU, outside its own accounts. */
static const double START_SECONDS = 1e-3;

/* What srun starts is not our child, and other nodes are out of sight. There the ranks
 * measure for themselves: see drivers/rank/other_work.c. */
static bool is_in_sight(const struct attempt *attempt) {
    const char *launcher = attempt->launch->launcher;
    return attempt->kind == LAUNCH_ROUND && attempt->point->keys.nodes <= 1 &&
           (!attempt->allocation->job || attempt->allocation->is_on_node) &&
           !(launcher && strstr(launcher, "srun"));
}

static bool start_watch(struct attempt *attempt, G_GNUC_UNUSED GError **error) {
    attempt->load = is_in_sight(attempt) ? load_start() : NULL;
    return true;
}

static bool stop_watch(struct attempt *attempt, G_GNUC_UNUSED GError **error) {
    if (attempt->load)
        load_stop(attempt->load);
    return true;
}

static bool note_other_work(struct attempt *attempt, G_GNUC_UNUSED GError **error) {
    const char *placement = record_get(attempt->launch->notes, "placement");
    if (!attempt->load || (placement && g_str_has_suffix(placement, "(simulated)")))
        return true;
    const char *layout = placement ? strstr(placement, ": ") : NULL;
    const double other = load_other_work(attempt->load, layout ? layout + 2 : NULL,
                                         (double)attempt->point->keys.cores,
                                         attempt->process->cpu_seconds + START_SECONDS);
    if (!isnan(other))
        attempt->launch->other_work = other;
    return true;
}

static void end_watch(const struct attempt *attempt) {
    load_destroy(attempt->load);
}

const struct stage idle_stage = {.before = start_watch, .tidy = end_watch};
const struct stage neighbours_stage = {.before = stop_watch, .after = note_other_work};
