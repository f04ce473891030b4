/* The laws that describe a series of measurements, with the knees between them. */
#include "common/statistics/law_fit.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

/* ---- Knees: another law may take over within a series, as where a cache ends ---- */

enum { MOST_TAILS = 25 };

/* The points from one value of the key onwards, and the chance that the last law begins there. */
struct tail {
    double before, from; /* the values on both sides of the knee; 0 for the whole series */
    size_t values;       /* how many the key takes in the tail */
    double chance;
    struct law_search *search;
};

struct tails {
    size_t count;
    struct tail tails[MOST_TAILS]; /* the first is the whole series */
};

/* That a series has a knee, before its points are seen. */
static const double KNEE_ODDS = 0.1;

/* Real series bend a little everywhere. At a knee, each law misses the other side by this much. */
static const double LEAST_BEND = 0.1;

/* One law that comes this close is not questioned. */
static const double CLOSE_FIT = 0.005;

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
        sides[points[i].keys[0] < tail->from ? before++ : --after] = points[i];
    struct law_search *head = law_search_create(kinds, sides, before, noise);
    tail->search = law_search_create(kinds, sides + before, count - before, noise);
    const double evidence = law_search_evidence(head) + law_search_evidence(tail->search);
    const bool slight = !isfinite(evidence) || explains(head, sides + before, count - before) ||
                        explains(tail->search, sides, before);
    law_search_destroy(head);
    return slight ? -INFINITY : evidence;
}

static void tails_find(struct tails *tails, const enum key_kind kinds[LAW_KEYS],
                       const struct datum *points, size_t count, double noise) {
    struct law_search *whole = law_search_create(kinds, points, count, noise);
    double evidence[MOST_TAILS] = {law_search_evidence(whole)}, top = evidence[0], total = 0;
    *tails = (struct tails){1, {{.values = count, .search = whole}}};
    if (isfinite(top) && law_search_scatter(whole) > CLOSE_FIT) {
        g_autoptr(GArray) distinct = data_values(points, count, 0);
        const double *values = (const double *)distinct->data;
        const size_t gaps = distinct->len - 1, tries = MIN(gaps, MOST_TAILS - 1);
        for (size_t try = 1; try <= tries; try++) {
            const size_t first = try * gaps / tries;
            struct tail *tail = &tails->tails[tails->count];
            *tail =
                (struct tail){values[first - 1], values[first], .values = distinct->len - first};
            evidence[tails->count] =
                split(tail, kinds, points, count, noise) + log(KNEE_ODDS / (double)tries);
            top = fmax(top, evidence[tails->count++]);
        }
    }
    for (size_t t = 0; t < tails->count; t++)
        total += exp(evidence[t] - top);
    for (size_t t = 0; t < tails->count; t++)
        tails->tails[t].chance = exp(evidence[t] - top) / total;
}

static void tails_clear(struct tails *tails) {
    for (size_t t = 0; t < tails->count; t++)
        law_search_destroy(tails->tails[t].search);
}

/* ---- The fit ---- */

/* A closer fit than this is no evidence: no timing is that good. */
static const double LEAST_NOISE = 0.003;

/* Taken for a point whose error is not known. */
static const double USUAL_NOISE = 0.01;

/* A law that misses a point by this share would contradict the table, however noisy that point is.
 */
static const double POOR_MISS = 0.1;

/* A knee near the end that is this likely leaves nothing to go on. */
static const double LATE_KNEE_CHANCE = 0.25;

struct estimate law_fit_interval(double figures[FIT_DRAWS]) {
    gsl_sort(figures, 1, FIT_DRAWS);
    const size_t outside = FIT_DRAWS / 40;
    return (struct estimate){figures[FIT_DRAWS / 2], figures[outside - 1],
                             figures[FIT_DRAWS - outside]};
}

static bool is_long(const struct tail *tail) {
    return tail->from == 0 || tail->values >= FIT_FEWEST_AFTER_KNEE;
}

static void draw_laws(struct law_fit *laws, const struct tail *tail) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    laws->draws = g_new(struct law, FIT_DRAWS);
    law_search_draw(tail->search, random, laws->draws, FIT_DRAWS);
}

/* The likeliest of the long tails or of the short ones, and their chance together. */
static const struct tail *likeliest(const struct tails *tails, bool long_ones, double *chance) {
    const struct tail *best = NULL;
    *chance = 0;
    for (const struct tail *tail = tails->tails; tail < tails->tails + tails->count; tail++)
        if (is_long(tail) == long_ones) {
            *chance += tail->chance;
            best = !best || tail->chance > best->chance ? tail : best;
        }
    return best;
}

static void describe_tail(struct law_fit *laws, const struct tail *tail, const struct datum *points,
                          size_t count) {
    laws->best = law_search_best(tail->search);
    laws->scatter = law_search_scatter(tail->search);
    laws->least = fmax(points[0].keys[0], tail->from);
    laws->most = points[count - 1].keys[0];
    double furthest = -1;
    for (const struct datum *point = points; point < points + count; point++) {
        const double expected = law_value(&laws->best, point->keys);
        const double miss = fabs(log(point->value / expected));
        if (point->keys[0] < tail->from || miss <= furthest)
            continue;
        furthest = miss;
        laws->worst.key = point->keys[0];
        laws->worst.measured = laws->rate ? 1 / point->value : point->value;
        laws->worst.expected = laws->rate ? 1 / expected : expected;
    }
}

static double typical_noise(const struct datum *costs, size_t count) {
    g_autofree double *errors = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        errors[i] = costs[i].error > 0 ? fmax(costs[i].error, LEAST_NOISE) : USUAL_NOISE;
    return sampling_median(errors, count);
}

static gint smaller_first(gconstpointer a, gconstpointer b) {
    const double *left = ((const struct datum *)a)->keys, *right = ((const struct datum *)b)->keys;
    const size_t k = left[0] == right[0];
    return (left[k] > right[k]) - (left[k] < right[k]);
}

static bool is_in_range(double key) {
    return key > 1e-20 && key < 1e20;
}

GArray *law_fit_costs(const struct law_fit_data *data) {
    const bool two = data->kinds[1] != KIND_NONE;
    GArray *sorted = g_array_new(false, false, sizeof(struct datum));
    for (size_t i = 0; i < data->count; i++) {
        struct datum point = data->points[i];
        point.value = data->rate ? 1 / point.value : point.value;
        if (is_in_range(point.keys[0]) && (!two || is_in_range(point.keys[1])))
            g_array_append_val(sorted, point);
    }
    g_array_sort(sorted, smaller_first);
    return sorted;
}

enum law_verdict law_fit_check(const enum key_kind kinds[LAW_KEYS], const GArray *costs) {
    const struct datum *points = (const struct datum *)costs->data;
    const size_t keys = kinds[1] == KIND_NONE ? 1 : 2;
    const size_t fewest = keys == 1 ? FIT_FEWEST : FIT_FEWEST_OF_TWO;
    for (size_t k = 0; k < keys; k++) {
        g_autoptr(GArray) values = data_values(points, costs->len, k);
        if (values->len < fewest || costs->len < keys * fewest)
            return FIT_TOO_FEW;
    }
    for (size_t i = 0; i < costs->len; i++)
        if (!(points[i].value > 1e-60 && points[i].value < 1e60))
            return FIT_NOT_POSITIVE;
    return FIT_SOUND;
}

struct law_fit *law_fit_create(const struct law_fit_data *data) {
    g_autoptr(GArray) sorted = law_fit_costs(data);
    struct law_fit *laws = g_new(struct law_fit, 1);
    *laws = (struct law_fit){law_fit_check(data->kinds, sorted), .rate = data->rate};
    if (laws->verdict != FIT_SOUND)
        return laws;

    const struct datum *costs = (const struct datum *)sorted->data;
    const double noise = typical_noise(costs, sorted->len);
    struct tails tails;
    tails_find(&tails, data->kinds, costs, sorted->len, noise);
    double chance = 0;
    const struct tail *tail = likeliest(&tails, true, &chance);
    const struct tail *late = likeliest(&tails, false, &chance);
    draw_laws(laws, tail);
    describe_tail(laws, tail, costs, sorted->len);
    if (chance > LATE_KNEE_CHANCE) {
        laws->verdict = FIT_LATE_KNEE;
        tail = late;
    } else if (fabs(laws->worst.expected / laws->worst.measured - 1) > POOR_MISS) {
        laws->verdict = FIT_POOR_FIT;
    }
    laws->knee.before = tail->before;
    laws->knee.after = tail->from;
    tails_clear(&tails);
    return laws;
}

void law_fit_destroy(struct law_fit *laws) {
    if (laws)
        g_free(laws->draws);
    g_free(laws);
}
