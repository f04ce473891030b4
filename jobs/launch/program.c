/* The workload's two turns: to give its command line, and to read its result. */
#include "common/error.h"
#include "common/model/derive.h"
#include "jobs/launch/stage.h"

static bool add_program(struct attempt *attempt, GError **error) {
    return attempt->workload->stage(attempt->point, &attempt->invocation, error);
}

static bool collect(struct attempt *attempt, GError **error) {
    const struct point *point = attempt->point;
    if (attempt->is_profile)
        return true;
    return attempt->workload->read(point, &attempt->invocation, attempt->process, attempt->seconds,
                                   attempt->launch, error) &&
           derive_observations(point->experiment, &point->keys, attempt->launch, error) &&
           derive_check(&point->keys, attempt->launch, error);
}

const struct stage program_stage = {.before = add_program};
const struct stage collect_stage = {.after = collect};
