/* Whether one law holds for a whole series, or another takes over, as where a cache ends. */
#include "common/forecast/knee.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

/* That a series has a knee, before its points are seen. */
static const double KNEE_ODDS = 0.1;

/* Real series bend a little everywhere. At a knee, each law misses the other side by this much. */
static const double LEAST_BEND = 0.1;

/* One law that comes this close is not questioned. In two keys each try costs much more. */
static const double CLOSE_FIT[LAW_KEYS] = {0.005, 0.03};

GArray *data_values(const struct datum *points, size_t count, size_t key) {
    GArray *values = g_array_sized_new(false, false, sizeof(double), (guint)count);
    for (size_t i = 0; i < count; i++)
        g_array_append_val(values, points[i].keys[key]);
    double *all = (double *)values->data;
    gsl_sort(all, 1, count);
    guint distinct = 0;
    for (size_t i = 0; i < count; i++)
        if (!distinct || all[i] != all[distinct - 1])
            all[distinct++] = all[i];
    return g_array_set_size(values, distinct);
}

static bool explains(const struct law_search *search, const struct datum *points, size_t count) {
    const struct law law = law_search_best(search);
    for (size_t i = 0; i < count; i++)
        if (!(fabs(log(law_value(&law, points[i].keys) / points[i].value)) < LEAST_BEND))
            return false;
    return true;
}

/* Returns the evidence for one law before the knee and another after it. */
static double split(struct tail *tail, const enum key_kind kinds[LAW_KEYS],
                    const struct datum *points, size_t count, double noise) {
    g_autofree struct datum *sides = g_new(struct datum, count);
    size_t before = 0, after = count;
    for (size_t i = 0; i < count; i++)
        sides[points[i].keys[tail->key] < tail->from ? before++ : --after] = points[i];
    struct law_search *head = law_search_create(kinds, sides, before, noise);
    tail->search = law_search_create(kinds, sides + before, count - before, noise);
    const double evidence = law_search_evidence(head) + law_search_evidence(tail->search);
    const bool slight = !isfinite(evidence) || explains(head, sides + before, count - before) ||
                        explains(tail->search, sides, before);
    law_search_destroy(head);
    return slight ? -INFINITY : evidence;
}

void tails_find(struct tails *tails, const enum key_kind kinds[LAW_KEYS],
                const struct datum *points, size_t count, double noise) {
    const size_t keys = kinds[1] == KIND_NONE ? 1 : 2;
    struct law_search *whole = law_search_create(kinds, points, count, noise);
    double evidence[MOST_TAILS] = {law_search_evidence(whole)}, top = evidence[0], total = 0;
    *tails = (struct tails){1, {{.values = count, .search = whole}}};
    const bool doubted = isfinite(top) && law_search_scatter(whole) > CLOSE_FIT[keys - 1];
    for (size_t key = 0; key < keys && doubted; key++) {
        g_autoptr(GArray) distinct = data_values(points, count, key);
        const double *values = (const double *)distinct->data;
        const size_t gaps = distinct->len - 1, tries = MIN(gaps, (MOST_TAILS - 1) / keys);
        for (size_t try = 1; try <= tries; try++) {
            const size_t first = try * gaps / tries;
            struct tail *tail = &tails->tails[tails->count];
            *tail = (struct tail){key, values[first - 1], values[first],
                                  .values = distinct->len - first};
            evidence[tails->count] =
                split(tail, kinds, points, count, noise) + log(KNEE_ODDS / (double)(keys * tries));
            top = fmax(top, evidence[tails->count++]);
        }
    }
    for (size_t t = 0; t < tails->count; t++)
        total += exp(evidence[t] - top);
    for (size_t t = 0; t < tails->count; t++)
        tails->tails[t].chance = exp(evidence[t] - top) / total;
}

void tails_clear(struct tails *tails) {
    for (size_t t = 0; t < tails->count; t++)
        law_search_destroy(tails->tails[t].search);
}
