/* The laws that describe a series of measurements, with the knees between them. */
#include "common/statistics/law_fit.h"

#include "common/statistics/ratio.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* ---- Knees: another law may take over within a series, as where a cache ends ---- */

enum { MOST_TAILS = 25 };

/* The points from one value of a key onwards, and the chance that the last law begins there. */
struct tail {
    size_t key;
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

static void tails_find(struct tails *tails, const enum key_kind kinds[LAW_KEYS],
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

static void tails_clear(struct tails *tails) {
    for (size_t t = 0; t < tails->count; t++)
        law_search_destroy(tails->tails[t].search);
}

/* ---- Forecasts ---- */

/* A closer fit than this is no evidence: no timing is that good. */
static const double LEAST_NOISE = 0.003;

/* Taken for a point whose error is not known. */
static const double USUAL_NOISE = 0.01;

/* No machine follows a law for ever, so even a perfect fit may be off by this much more with each
 * doubling beyond the data. */
static const double LEAST_DRIFT = 0.01;

/* The scatter of a poor fit, and the miss of a failed check, unless noise explains them. */
static const double POOR_SCATTER = 0.15, FAILED_MISS = 0.25;

/* A knee near the end that is this likely leaves nothing to go on. */
static const double LATE_KNEE_CHANCE = 0.25;

static const double Z_95 = 1.96;

struct estimate law_fit_interval(double figures[FIT_DRAWS]) {
    gsl_sort(figures, 1, FIT_DRAWS);
    const size_t outside = FIT_DRAWS / 40;
    return (struct estimate){figures[FIT_DRAWS / 2], figures[outside - 1],
                             figures[FIT_DRAWS - outside]};
}

static double doublings_beyond(const struct law_fit *laws, const double keys[LAW_KEYS]) {
    double doublings = 0;
    for (size_t k = 0; k < laws->keys; k++)
        doublings =
            hypot(doublings,
                  fmax(0, fmax(log2(keys[k] / laws->most[k]), log2(laws->least[k] / keys[k]))));
    return doublings;
}

static void log_costs(const struct law_fit *laws, const double keys[LAW_KEYS],
                      double logs[FIT_DRAWS]) {
    for (size_t d = 0; d < FIT_DRAWS; d++)
        logs[d] = log(law_value(&laws->draws[d], keys));
}

/* The draws' interval, widened by the drift and by a further relative error. */
static struct estimate cost_at(const struct law_fit *laws, const double keys[LAW_KEYS],
                               double error) {
    double logs[FIT_DRAWS];
    log_costs(laws, keys, logs);
    const struct estimate drawn = law_fit_interval(logs);
    const double reach = Z_95 * hypot(error, laws->drift * doublings_beyond(laws, keys));
    return (struct estimate){exp(drawn.median),
                             exp(drawn.median - hypot(drawn.median - drawn.low, reach)),
                             exp(drawn.median + hypot(drawn.high - drawn.median, reach))};
}

struct estimate law_fit_at(const struct law_fit *laws, const double keys[LAW_KEYS]) {
    const struct estimate cost = cost_at(laws, keys, laws->scatter / 2);
    return laws->rate ? ratio_inverse(cost) : cost;
}

enum law_verdict law_fit_judge(const struct law_fit *laws, const double keys[LAW_KEYS]) {
    if (laws->verdict != FIT_SOUND)
        return laws->verdict;
    if (keys[laws->knee.key] < laws->knee.after)
        return FIT_BEFORE_KNEE;
    const struct estimate estimate = law_fit_at(laws, keys);
    return estimate.high / estimate.low <= FIT_WIDEST ? FIT_SOUND : FIT_TOO_WIDE;
}

static bool is_long(const struct tail *tail) {
    return tail->from == 0 || tail->values >= FIT_FEWEST_AFTER_KNEE;
}

static void draw_laws(struct law_fit *laws, const struct tails *tails, const struct tail *own) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    laws->draws = g_new(struct law, FIT_DRAWS);
    double passed = 0;
    for (size_t t = 0, drawn = 0; t < tails->count; t++) {
        passed += tails->tails[t].chance;
        const size_t until = (size_t)lround(FIT_DRAWS * passed);
        if (until > drawn)
            law_search_draw(tails->tails[t].search, random, laws->draws + drawn, until - drawn);
        if (&tails->tails[t] == own && until > drawn) {
            laws->first_own = drawn;
            laws->own = until - drawn;
        }
        drawn = until;
    }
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

static double miss_of(const struct law_fit_check *check) {
    return fabs(log(check->point.value / check->expected.median));
}

static void describe_tail(struct law_fit *laws, const struct tail *tail, const struct datum *points,
                          size_t count) {
    laws->best = law_search_best(tail->search);
    laws->scatter = law_search_scatter(tail->search);
    laws->drift = hypot(LEAST_DRIFT, laws->scatter / 3);
    for (size_t k = 0; k < laws->keys; k++)
        laws->least[k] = INFINITY;
    for (size_t i = 0; i < count; i++) {
        if (points[i].keys[tail->key] < tail->from)
            continue;
        for (size_t k = 0; k < laws->keys; k++) {
            laws->least[k] = fmin(laws->least[k], points[i].keys[k]);
            laws->most[k] = fmax(laws->most[k], points[i].keys[k]);
        }
        const struct law_fit_check check = {points[i],
                                            {law_value(&laws->best, points[i].keys), NAN, NAN}};
        if (!(miss_of(&check) <= miss_of(&laws->worst)))
            laws->worst = check;
    }
}

static double typical_noise(const struct datum *costs, size_t count) {
    g_autofree double *errors = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        errors[i] = costs[i].error > 0 ? fmax(costs[i].error, LEAST_NOISE) : USUAL_NOISE;
    return sampling_median(errors, count);
}

static struct law_fit *fit(const enum key_kind kinds[LAW_KEYS], const struct datum *costs,
                           size_t count, size_t fewest) {
    struct law_fit *laws = g_new0(struct law_fit, 1);
    laws->keys = kinds[1] == KIND_NONE ? 1 : 2;
    laws->worst.expected = laws->held_back.expected = NO_ESTIMATE;
    for (size_t i = 0; i < count; i++)
        if (!(costs[i].value > 1e-60 && costs[i].value < 1e60))
            laws->verdict = FIT_NOT_POSITIVE;
    for (size_t k = 0; k < laws->keys; k++) {
        g_autoptr(GArray) values = data_values(costs, count, k);
        if (values->len < fewest || count < laws->keys * fewest)
            laws->verdict = FIT_TOO_FEW;
    }
    if (laws->verdict != FIT_SOUND)
        return laws;

    const double noise = typical_noise(costs, count);
    struct tails tails;
    tails_find(&tails, kinds, costs, count, noise);
    double chance = 0;
    const struct tail *tail = likeliest(&tails, true, &chance);
    const struct tail *late = likeliest(&tails, false, &chance);
    draw_laws(laws, &tails, tail);
    describe_tail(laws, tail, costs, count);
    if (chance > LATE_KNEE_CHANCE) {
        laws->verdict = FIT_LATE_KNEE;
        tail = late;
    } else if (laws->scatter > fmax(POOR_SCATTER, 2 * noise)) {
        laws->verdict = FIT_POOR_FIT;
    }
    laws->knee.key = tail->key;
    laws->knee.before = tail->before;
    laws->knee.after = tail->from;
    tails_clear(&tails);
    return laws;
}

/* Fits again without the last point, and without any knee that the whole has shown. What that
 * misses the point by, beyond its own interval, counts as drift. */
static void hold_back(struct law_fit *laws, const enum key_kind kinds[LAW_KEYS],
                      const struct datum *costs, size_t count) {
    g_autofree struct datum *rest = g_new0(struct datum, count);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (costs[i].keys[laws->knee.key] >= laws->knee.after)
            rest[kept++] = costs[i];
    const struct datum *last = &rest[--kept];
    g_autoptr(LawFit) blind = fit(kinds, rest, kept, 2);
    if (!blind->draws)
        return;
    const struct estimate expected = cost_at(blind, last->keys, fmax(blind->scatter, last->error));
    laws->held_back = (struct law_fit_check){*last, expected};
    if (last->value >= expected.low && last->value <= expected.high)
        return;
    const double miss = miss_of(&laws->held_back);
    laws->drift = hypot(laws->drift, miss / Z_95);
    if (miss > log1p(FAILED_MISS))
        laws->verdict = FIT_FAILED_CHECK;
}

static gint smaller_first(gconstpointer a, gconstpointer b) {
    const double *left = ((const struct datum *)a)->keys, *right = ((const struct datum *)b)->keys;
    const size_t k = left[0] == right[0];
    return (left[k] > right[k]) - (left[k] < right[k]);
}

static void invert_check(struct law_fit_check *check) {
    check->point.value = 1 / check->point.value;
    check->expected = ratio_inverse(check->expected);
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
    const bool two = data->kinds[1] != KIND_NONE;
    g_autoptr(GArray) sorted = law_fit_costs(data);
    const struct datum *costs = (const struct datum *)sorted->data;
    struct law_fit *laws =
        fit(data->kinds, costs, sorted->len, two ? FIT_FEWEST_OF_TWO : FIT_FEWEST);
    if (laws->verdict == FIT_SOUND)
        hold_back(laws, data->kinds, costs, sorted->len);
    if ((laws->rate = data->rate)) {
        invert_check(&laws->worst);
        invert_check(&laws->held_back);
    }
    return laws;
}

void law_fit_destroy(struct law_fit *laws) {
    if (laws)
        g_free(laws->draws);
    g_free(laws);
}

/* The variance of the target's logarithm that a measurement at `keys` would leave. */
static double variance_left(const struct law_fit *laws, const double target[LAW_KEYS],
                            const double at_target[FIT_DRAWS], const double keys[LAW_KEYS]) {
    double logs[FIT_DRAWS];
    log_costs(laws, keys, logs);
    struct law_fit wider = *laws;
    for (size_t k = 0; k < LAW_KEYS; k++)
        wider.most[k] = fmax(wider.most[k], keys[k]);
    const double shared = gsl_stats_covariance(logs, 1, at_target, 1, FIT_DRAWS);
    const double own = gsl_stats_variance(logs, 1, FIT_DRAWS) + pow(laws->scatter, 2);
    return gsl_stats_variance(at_target, 1, FIT_DRAWS) - shared * shared / own +
           pow(laws->drift * doublings_beyond(&wider, target), 2);
}

double law_fit_next_point(const struct law_fit *laws, const double target[LAW_KEYS],
                          double next[LAW_KEYS]) {
    double at_target[FIT_DRAWS], choices[LAW_KEYS][3], least = INFINITY;
    log_costs(laws, target, at_target);
    for (size_t k = 0; k < LAW_KEYS; k++) {
        choices[k][0] = CLAMP(target[k], laws->least[k], 2 * laws->most[k]);
        choices[k][1] = laws->most[k];
        choices[k][2] = laws->least[k];
    }
    for (size_t a = 0; a < 3; a++)
        for (size_t b = 0; b < (laws->keys > 1 ? 3 : 1); b++) {
            const double keys[LAW_KEYS] = {choices[0][a], choices[1][b]};
            const double left = variance_left(laws, target, at_target, keys);
            if (left < least || (a == 0 && b == 0)) {
                least = left;
                memcpy(next, keys, sizeof keys);
            }
        }
    return sqrt(least / (gsl_stats_variance(at_target, 1, FIT_DRAWS) +
                         pow(laws->drift * doublings_beyond(laws, target), 2)));
}
