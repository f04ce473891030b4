/* A point that two experiments ask for. */
#include "jobs/plan/shared_point.h"

#include "common/error.h"
#include "common/model/derive.h"
#include "common/statistics/sampling.h"

#include <string.h>

/* Whether leaving this key unset asks for something too, so that the other may not set it. */
static bool must_agree(const char *key, const struct point *other) {
    static const char *const always[] = {"extract.seconds", "unit.seconds", "objective", "require",
                                         NULL};
    const bool says_how_to_read =
        g_str_has_prefix(key, "reduce.") || g_str_has_prefix(key, "from.");
    return g_strv_contains(always, key) ||
           (says_how_to_read && point_defines(other, strchr(key, '.') + 1));
}

static bool is_added(const struct point *point, const char *key) {
    static const char *const keys[] = {"profile", "watch", "keep", NULL};
    return point_is_on_demand(point, key) || g_strv_contains(keys, key) ||
           g_str_has_prefix(key, DERIVE_PREFIX) || g_str_has_prefix(key, "unit.");
}

/* One name for a metric that is extracted in one and derived in the other. */
static bool is_defined_otherwise(const char *key, const struct point *other) {
    return g_str_has_prefix(key, DERIVE_PREFIX) &&
           point_defines(other, key + strlen(DERIVE_PREFIX));
}

/* A key of `point` that `other` cannot live with, or NULL. */
static const char *find_clash(const struct point *point, const struct point *other) {
    for (size_t i = 0; i < record_size(point->request); i++) {
        const char *key = record_name_at(point->request, i),
                   *theirs = record_get(other->request, key);
        if (!record_is(point->request, key, theirs) &&
            (must_agree(key, other) || is_defined_otherwise(key, other) ||
             (theirs && is_added(point, key))))
            return key;
    }
    return NULL;
}

bool shared_point_join(const struct sweep_experiment *source, struct point *kept,
                       const struct point *twin, GError **error) {
    const char *clash = find_clash(twin, kept);
    if (clash || (clash = find_clash(kept, twin)))
        return bad_input(
            error,
            "%s: [%s] shares a point with [%s], but has another %s; give one of them a label",
            sweep_place(source, clash), twin->experiment->name, kept->experiment->name, clash);
    const uint64_t rounds = record_count(kept->values, "rounds");
    const uint64_t asked = record_count(twin->values, "rounds");
    if ((asked ? asked : SAMPLING_FEWEST + 1) > (rounds ? rounds : SAMPLING_FEWEST + 1))
        record_set(kept->values, "rounds", record_get(twin->values, "rounds"));
    for (size_t i = 0; i < record_size(twin->request); i++) {
        const char *key = record_name_at(twin->request, i);
        if (!is_added(twin, key))
            continue;
        record_set(kept->request, key, record_value_at(twin->request, i));
        record_set(kept->values, key, record_value_at(twin->request, i));
    }
    return true;
}
