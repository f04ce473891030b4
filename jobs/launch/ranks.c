/* Puts the launcher before a program that has ranks, or that must get to a compute node. */
#include "jobs/launch/stage.h"
#include "jobs/system/spawn.h"

static bool add_launcher(struct attempt *attempt, GError **error) {
    const struct point *point = attempt->point;
    if (!(point->keys.parallel & PARALLEL_RANKS)) {
        launcher_add_lone_words(attempt->allocation, attempt->wrappers);
        return true;
    }
    const struct launcher *launcher = environments_launcher(attempt->environments, point, error);
    if (!launcher)
        return false;
    const struct rank_layout layout = {point->keys.nodes, point->keys.ranks,
                                       point->keys.ranks_per_node, point->keys.threads};
    launcher_add_words(launcher, &layout, attempt->wrappers);
    attempt->launch->launcher = g_intern_string(launcher_name(launcher));

    /* The harness counts its ranks itself. */
    const char *const *environment = (const char *const *)attempt->environment;
    g_autofree char *program = attempt->workload->has_harness
                                   ? NULL
                                   : spawn_find_program(attempt->invocation.words->pdata[0],
                                                        environment, attempt->invocation.workdir);
    return !program ||
           environments_check_mpi(attempt->environments, point, program, environment, error);
}

const struct stage launcher_stage = {.before = add_launcher};
