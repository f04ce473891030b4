/* `ceiling = yes` for a program without Shoal's harness, once it has said what bytes it moves. */
#include "common/error.h"
#include "jobs/launch/binding.h"
#include "jobs/system/guard.h"

#include <math.h>

#define CEILING "ceiling_bandwidth"
#define NOTE "ceiling_note"

static bool is_in_bytes(const struct point *point, const char *name, GError **error) {
    static const char *const units[] = {"", "B", "byte", "bytes", NULL};
    const struct metric *metric = experiment_metric(point->experiment, name);
    return !metric || g_strv_contains(units, metric->unit) ||
           failure(error, "%s is in %s; use derive.%s to give it in bytes", name, metric->unit,
                   name);
}

/* Unless it is stated, it is no more than the program held, and no more than it moved. */
static bool find_working_set(const struct attempt *attempt, double *working_set, GError **error) {
    const struct point *point = attempt->point;
    const double bytes = launch_value(attempt->launch, "bytes");
    if (!(bytes > 0))
        return failure(error, "the command states no bytes; give the memory traffic of a whole "
                              "launch with extract.bytes or derive.bytes");
    if (!is_in_bytes(point, "bytes", error) || !is_in_bytes(point, "working_set", error))
        return false;
    const double held =
        point_defines(point, "peak_memory")
            ? NAN
            : launch_value(attempt->launch, "peak_memory") * (double)point->keys.ranks;
    *working_set = point_defines(point, "working_set")
                       ? launch_value(attempt->launch, "working_set")
                       : fmin(bytes, held);
    return *working_set >= 1 || failure(error, "working_set must be one positive number");
}

static bool measure(struct attempt *attempt, GError **error) {
    const struct point *point = attempt->point;
    double working_set = 0;
    if (!find_working_set(attempt, &working_set, error))
        return false;
    if (point_measurement(point, CEILING, NULL) && !point_has_demands(point))
        return true;
    g_autofree char *key = g_strdup_printf("working_set=%.0f", working_set);
    g_autoptr(Record) answer = binding_ask(attempt, key, error);
    if (!answer)
        return false;
    if (record_get(answer, NOTE))
        return failure(error, "%s", record_get(answer, NOTE));
    launch_observe(attempt->launch, CEILING, NULL, record_real(answer, CEILING));
    return true;
}

/* Trouble with the ceiling never costs the launch its time, but a stop leaves it for later. */
static bool add_ceiling(struct attempt *attempt, GError **error) {
    const struct point *point = attempt->point;
    g_autoptr(GError) trouble = NULL;
    if (attempt->workload->has_harness || attempt->kind == LAUNCH_PROFILE || !point->keys.ceiling ||
        point_defines(point, CEILING) || measure(attempt, &trouble))
        return true;
    record_set(attempt->launch->notes, NOTE, trouble->message);
    return !guard_stop_is_asked() || failure(error, "%s", trouble->message);
}

const struct stage ceiling_stage = {.after = add_ceiling};
