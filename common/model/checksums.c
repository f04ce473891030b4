/* Whether the points of each problem gave one answer. */
#include "common/model/checksums.h"

#include "common/model/relocation.h"
#include "common/number.h"

#include <math.h>
#include <string.h>

struct answer {
    const struct point *point;
    const char *text;
    double number; /* NaN if it is none */
};

/* Some answers, by the two that lie furthest apart. */
struct spread {
    struct answer low, high;
};

/* The answers of one label to one problem, or of all labels that agree on it. */
struct side {
    struct spread spread;
    guint labels;
    guint faction; /* of a label that agrees with itself: its place among the problem's */
};

struct problem {
    double tolerance;   /* the loosest that any of its points allows; NaN if none does */
    GHashTable *labels; /* -> struct side */
    GPtrArray *sides;   /* the same, in their order */
    GArray *factions;   /* struct side */
};

static void widen(struct spread *spread, struct answer answer) {
    if (!spread->low.text)
        spread->low = spread->high = answer;
    const bool is_other = strcmp(answer.text, spread->low.text) != 0;
    const bool is_first_other = is_other && strcmp(spread->low.text, spread->high.text) == 0;
    if (answer.number < spread->low.number)
        spread->low = answer;
    else if (answer.number > spread->high.number || is_first_other ||
             (is_other && isnan(answer.number)))
        spread->high = answer;
}

/* The tolerance is relative to the largest answer. */
static bool is_too_wide(const struct spread *spread, double tolerance) {
    const double low = spread->low.number, high = spread->high.number;
    return strcmp(spread->low.text, spread->high.text) != 0 &&
           !(high - low <= tolerance * fmax(fabs(low), fabs(high)));
}

static void widen_by_point(struct spread *spread, const struct point *point) {
    for (guint i = 0; i < point->launches->len; i++) {
        const struct launch *launch = point->launches->pdata[i];
        struct answer answer = {point, launch->checksum, NAN};
        if (launch->status != STATUS_OK || !answer.text)
            continue;
        if (!number_parse_real(answer.text, &answer.number))
            answer.number = NAN;
        widen(spread, answer);
    }
}

static const char *label_of(const struct point *point) {
    const char *label = point->keys.label;
    return label ? label : "";
}

static void problem_destroy(struct problem *problem) {
    g_hash_table_unref(problem->labels);
    g_ptr_array_unref(problem->sides);
    g_array_unref(problem->factions);
    g_free(problem);
}

static void add_point(GHashTable *problems, const struct point *point) {
    struct spread own = {0};
    widen_by_point(&own, point);
    struct problem *problem = g_hash_table_lookup(problems, point->problem);
    if (!problem) {
        problem = g_new(struct problem, 1);
        *problem = (struct problem){NAN, g_hash_table_new(g_str_hash, g_str_equal),
                                    g_ptr_array_new_with_free_func(g_free),
                                    g_array_new(false, false, sizeof(struct side))};
        g_hash_table_insert(problems, (gpointer)point->problem, problem);
    }
    problem->tolerance = fmax(problem->tolerance, point->keys.tolerance);
    if (!own.low.text)
        return;
    struct side *side = g_hash_table_lookup(problem->labels, label_of(point));
    if (!side) {
        g_ptr_array_add(problem->sides, side = g_new0(struct side, 1));
        g_hash_table_insert(problem->labels, (gpointer)label_of(point), side);
    }
    widen(&side->spread, own.low);
    widen(&side->spread, own.high);
}

static void join_a_faction(struct problem *problem, struct side *side) {
    for (side->faction = 0; side->faction < problem->factions->len; side->faction++) {
        struct side *faction = &g_array_index(problem->factions, struct side, side->faction);
        struct side joined = {faction->spread, .labels = faction->labels + 1};
        widen(&joined.spread, side->spread.low);
        widen(&joined.spread, side->spread.high);
        if (!is_too_wide(&joined.spread, problem->tolerance)) {
            *faction = joined;
            return;
        }
    }
    const struct side faction = {side->spread, .labels = 1};
    g_array_append_val(problem->factions, faction);
}

static GHashTable *gather_problems(const GPtrArray *points) {
    GHashTable *problems =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)problem_destroy);
    for (guint i = 0; i < points->len; i++)
        add_point(problems, points->pdata[i]);
    GHashTableIter all;
    g_hash_table_iter_init(&all, problems);
    for (gpointer each = NULL; g_hash_table_iter_next(&all, NULL, &each);) {
        struct problem *problem = each;
        for (guint i = 0; i < problem->sides->len; i++) {
            struct side *side = problem->sides->pdata[i];
            if (!is_too_wide(&side->spread, problem->tolerance))
                join_a_faction(problem, side);
        }
    }
    return problems;
}

/* The answers that speak against a point; NULL if none do. */
static const struct spread *objection(const struct problem *problem, const struct point *point) {
    const struct side *side = g_hash_table_lookup(problem->labels, label_of(point));
    if (!side || !point->rounds)
        return NULL;
    if (is_too_wide(&side->spread, problem->tolerance))
        return &side->spread;
    const struct side *factions = &g_array_index(problem->factions, struct side, 0);
    for (guint i = 0; i < problem->factions->len; i++)
        if (i != side->faction && factions[i].labels >= factions[side->faction].labels)
            return &factions[i].spread;
    return NULL;
}

void points_verify(GPtrArray *points) {
    points_join_relocated(points);
    g_autoptr(GHashTable) problems = gather_problems(points);
    for (guint i = 0; i < points->len; i++) {
        struct point *point = points->pdata[i];
        point->mismatch = objection(g_hash_table_lookup(problems, point->problem), point);
    }
}

static char *explain(const struct point *point, const struct spread *against, double tolerance) {
    struct spread own = {0};
    widen_by_point(&own, point);
    if (own.low.text && is_too_wide(&own, tolerance))
        return g_strdup_printf("its checksum changes between launches, from %s to %s; if it reads "
                               "a file that has changed, name that in watch",
                               own.low.text, own.high.text);
    const char *text = own.low.text ? own.low.text : "missing";
    const bool low_is_further =
        fabs(own.low.number - against->low.number) > fabs(own.low.number - against->high.number) ||
        strcmp(text, against->high.text) == 0;
    const struct answer *other = low_is_further ? &against->low : &against->high;
    g_autofree char *title = point_title(other->point);
    return g_strdup_printf(
        "the points of its problem disagree; its checksum is %s, but that of %s is %s", text, title,
        other->text);
}

GHashTable *points_explain_mismatches(const GPtrArray *points) {
    g_autoptr(GHashTable) problems = gather_problems(points);
    GHashTable *reasons = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < points->len; i++) {
        struct point *point = points->pdata[i];
        const struct problem *problem = g_hash_table_lookup(problems, point->problem);
        const struct spread *against = objection(problem, point);
        if (against)
            g_hash_table_insert(reasons, point, explain(point, against, problem->tolerance));
    }
    return reasons;
}
