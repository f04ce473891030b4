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
        family_member(FAMILY_REDUCE, key) || family_member(FAMILY_FROM, key);
    return g_strv_contains(always, key) ||
           (says_how_to_read && point_defines(other, strchr(key, '.') + 1));
}

static bool is_added(const struct point *point, const char *key) {
    static const char *const keys[] = {"profile", "watch", "keep", NULL};
    return point_is_on_demand(point, key) || g_strv_contains(keys, key) ||
           family_member(FAMILY_DERIVE, key) || family_member(FAMILY_UNIT, key);
}

/* One name for a metric that is extracted in one and derived in the other. */
static bool is_defined_otherwise(const char *key, const struct point *other) {
    const char *metric = family_member(FAMILY_DERIVE, key);
    return metric && point_defines(other, metric);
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
    const uint64_t rounds = kept->keys.rounds;
    const uint64_t asked = twin->keys.rounds;
    if ((asked ? asked : SAMPLING_FEWEST + 1) > (rounds ? rounds : SAMPLING_FEWEST + 1))
        kept->keys.rounds = asked;
    for (size_t i = 0; i < record_size(twin->request); i++) {
        const char *key = record_name_at(twin->request, i);
        if (is_added(twin, key))
            point_ask(kept, key, record_value_at(twin->request, i));
    }
    return true;
}
