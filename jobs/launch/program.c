/* The workload's two turns: to give its command line, and to read its result. */
#include "common/error.h"
#include "common/model/derive.h"
#include "jobs/launch/stage.h"

static bool add_program(struct attempt *attempt, GError **error) {
    return attempt->workload->stage(attempt->point, &attempt->invocation, error);
}

static bool collect(struct attempt *attempt, GError **error) {
    const struct point *point = attempt->point;
    if (attempt->kind == LAUNCH_PROFILE)
        return true;
    if (!attempt->workload->read(point, &attempt->invocation, attempt->process, attempt->seconds,
                                 attempt->launch, error))
        return false;
    /* For the stages that follow. A formula without a value shows when the launch is judged. */
    derive_observations(point->experiment, &point->keys, attempt->launch, NULL);
    return true;
}

const struct stage program_stage = {.before = add_program};
const struct stage collect_stage = {.after = collect};
