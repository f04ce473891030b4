/* A forecast starts at the nearest measured point, and follows the trend of the last few. Real
 * programs meet a new limit every few doublings, so early points say little about later ones.
 * tests/bench/forecast.sh measures the result on published series and on known laws. */
#include "common/statistics/forecast.h"

#include "common/statistics/ratio.h"

#include <gsl/gsl_fit.h>
#include <math.h>

/* The least that `slower` and `faster` can be, as published series show. More misses are slow. */
static const double DRIFT_SLOWER = 0.22, DRIFT_FASTER = 0.18;

/* Taken for a point whose error is smaller, or not known. */
static const double LEAST_ERROR = 0.01;

/* The scatter of a law that may replace the trend, and of one that describes nothing. */
static const double CLOSE_SCATTER = 0.03, POOR_SCATTER = 0.15;

static const double Z_95 = 1.96;

static const struct datum *costs_of(const struct forecast *forecast) {
    return (const struct datum *)forecast->costs->data;
}

static double doublings_between(const double a[LAW_KEYS], const double b[LAW_KEYS], size_t keys) {
    return hypot(log2(a[0] / b[0]), keys > 1 ? log2(a[1] / b[1]) : 0);
}

/* How the error grows with the distance, which makes it 1 at one doubling. Half of it is a random
 * walk, and half is a slope that is wrong from the start. */
static double error_growth(double doublings) {
    return sqrt((doublings + doublings * doublings) / 2);
}

/* The logarithm of the factor by which the law's cost changes from one place to another. */
static double law_change(const struct law *law, const double from[LAW_KEYS],
                         const double to[LAW_KEYS]) {
    return log(law_value(law, to) / law_value(law, from));
}

/* ---- The trend. Only the shape of these laws matters: forecast_law scales them. ---- */

static struct law power_through(const struct datum *from, const struct datum *to) {
    const double power = log(to->value / from->value) / log(to->keys[0] / from->keys[0]);
    return (struct law){1, {{{{power, 0}}}}, {1}};
}

/* By least squares of the relative errors. A weight that would be negative is left out. */
static struct law amdahl_through(const struct datum *points, size_t count) {
    g_autofree double *shares = g_new(double, count), *costs = g_new(double, count),
                      *weights = g_new(double, count);
    for (size_t i = 0; i < count; i++) {
        shares[i] = 1 / points[i].keys[0];
        costs[i] = points[i].value;
        weights[i] = 1 / (costs[i] * costs[i]);
    }
    double serial = 0, shared = 0, unused[4];
    gsl_fit_wlinear(shares, 1, weights, 1, costs, 1, count, &serial, &shared, &unused[0],
                    &unused[1], &unused[2], &unused[3]);
    if (serial > 1e-9 * costs[0] && shared > 0)
        return (struct law){2, {{{{-1, 0}}}, {{{0, 0}}}}, {shared, serial}};
    return (struct law){1, {{{{shared > 0 ? -1 : 0, 0}}}}, {1}};
}

/* Of the first `count` points, which are two or more. Under strong scaling it is Amdahl's law over
 * the last two doublings, unless the cost rises all along them. Otherwise it is a power over the
 * last doubling. */
static struct law trend_of(enum key_kind kind, const struct datum *points, size_t count) {
    const struct datum *last = &points[count - 1], *first = last - 1;
    const bool strong = kind == KIND_STRONG;
    const double span = strong ? 4 : 2;
    bool rises = first->value < last->value;
    for (; first > points; first--) {
        /* Points that lie close together give a slope that is mostly noise. */
        const bool suffices = last - first > strong && last->keys[0] >= sqrt(span) * first->keys[0];
        if (suffices && last->keys[0] > span * first[-1].keys[0])
            break;
        rises &= first[-1].value < first->value;
    }
    return strong && !rises ? amdahl_through(first, (size_t)(last - first) + 1)
                            : power_through(first, last);
}

/* By how much the trend would have missed the last point, from so many points before it. */
static double trend_miss(enum key_kind kind, const struct datum *points, size_t count,
                         size_t back) {
    const struct law trend = trend_of(kind, points, count - back);
    const struct datum *to = &points[count - 1], *from = to - back;
    const double miss = log(to->value / from->value) - law_change(&trend, from->keys, to->keys);
    return isnan(miss) ? INFINITY : fabs(miss);
}

/* ---- The choice between the trend and a law of the whole series ---- */

static void widen(struct forecast *forecast, double faster, double slower) {
    forecast->faster = fmax(forecast->faster, faster);
    forecast->slower = fmax(forecast->slower, slower);
}

/* Sets the likeliest law, and returns the scatter of the points about it. */
static double fit_whole(struct forecast *forecast, const enum key_kind kinds[LAW_KEYS]) {
    const struct datum *points = costs_of(forecast);
    const size_t count = forecast->costs->len;
    struct law_search *search = law_search_create(kinds, points, count, LEAST_ERROR);
    if (isfinite(law_search_evidence(search)))
        forecast->law = law_search_best(search);
    law_search_destroy(search);
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += pow(log(points[i].value / law_value(&forecast->law, points[i].keys)), 2);
    return sqrt(squares / (double)(count - forecast->law.count));
}

/* The trend may be right where a law is followed, so the interval leans towards it. */
static void lean_towards(struct forecast *forecast, const struct law *trend) {
    const double *last = costs_of(forecast)[forecast->costs->len - 1].keys;
    const double twice[LAW_KEYS] = {2 * last[0], 2 * last[1]};
    const double gap = law_change(trend, last, twice) - law_change(&forecast->law, last, twice);
    widen(forecast, -gap, gap);
}

/* A series that has just surprised its trend may do so again. */
static void allow_for_miss(struct forecast *forecast, enum key_kind kind,
                           const struct datum *points, size_t count) {
    const double step = doublings_between(points[count - 1].keys, points[count - 2].keys, 1);
    const double miss = trend_miss(kind, points, count, 1) / fmax(1, error_growth(step));
    widen(forecast, miss, miss);
}

/* The law stays only if it fits closely and the trend has done clearly worse. With fewer than three
 * points to spare, some law fits by chance, so it must fit better still. */
static void choose_in_one_key(struct forecast *forecast, enum key_kind kind, double scatter) {
    const size_t count = forecast->costs->len;
    const struct datum *points = costs_of(forecast);
    const struct law trend = trend_of(kind, points, count);
    const double spare = fmin(1, (double)(count - forecast->law.count) / 3);
    if (scatter < CLOSE_SCATTER * spare * spare &&
        trend_miss(kind, points, count, 2) > 2 * scatter) {
        lean_towards(forecast, &trend);
    } else {
        forecast->law = trend;
        allow_for_miss(forecast, kind, points, count);
    }
}

/* The points that differ from the last one only in this key, which becomes their first. */
static GArray *last_line(const struct forecast *forecast, size_t key) {
    const struct datum *last = &costs_of(forecast)[forecast->costs->len - 1];
    GArray *line = g_array_new(false, false, sizeof(struct datum));
    for (const struct datum *point = costs_of(forecast); point <= last; point++)
        if (point->keys[1 - key] == last->keys[1 - key])
            g_array_append_val(line, ((struct datum){{point->keys[key]}, .value = point->value}));
    return line;
}

/* The trend is the product of those along each key. Points that lie on no grid have only the law.
 */
static void choose_in_two_keys(struct forecast *forecast, const enum key_kind kinds[LAW_KEYS],
                               double scatter) {
    struct law along[LAW_KEYS], trend = {0};
    for (size_t k = 0; k < LAW_KEYS; k++) {
        g_autoptr(GArray) line = last_line(forecast, k);
        if (line->len < FIT_FEWEST_OF_TWO) {
            forecast->verdict = scatter <= POOR_SCATTER ? FORECAST_SOUND : FORECAST_POOR_FIT;
            return;
        }
        along[k] = trend_of(kinds[k], (const struct datum *)line->data, line->len);
        allow_for_miss(forecast, kinds[k], (const struct datum *)line->data, line->len);
    }
    for (; trend.count < along[0].count * along[1].count; trend.count++) {
        const size_t a = trend.count % along[0].count, b = trend.count / along[0].count;
        trend.terms[trend.count] =
            (struct term){{along[0].terms[a].factors[0], along[1].terms[b].factors[0]}};
        trend.weights[trend.count] = along[0].weights[a] * along[1].weights[b];
    }
    if (scatter < CLOSE_SCATTER)
        lean_towards(forecast, &trend);
    else
        forecast->law = trend;
}

struct forecast *forecast_create(const struct law_fit_data *data) {
    struct forecast *forecast = g_rc_box_new0(struct forecast);
    forecast->keys = data->kinds[1] == KIND_NONE ? 1 : 2;
    forecast->rate = data->rate;
    forecast->faster = DRIFT_FASTER;
    forecast->slower = DRIFT_SLOWER;
    forecast->costs = law_fit_costs(data);
    const enum law_verdict verdict = law_fit_check(data->kinds, forecast->costs);
    if (verdict != FIT_SOUND) {
        forecast->verdict = verdict == FIT_TOO_FEW ? FORECAST_TOO_FEW : FORECAST_NOT_POSITIVE;
        return forecast;
    }
    const double scatter = fit_whole(forecast, data->kinds);
    if (forecast->keys == 1)
        choose_in_one_key(forecast, data->kinds[0], scatter);
    else
        choose_in_two_keys(forecast, data->kinds, scatter);
    return forecast;
}

struct forecast *forecast_ref(struct forecast *forecast) {
    return g_rc_box_acquire(forecast);
}

static void forecast_clear(void *forecast) {
    g_array_unref(((struct forecast *)forecast)->costs);
}

void forecast_unref(struct forecast *forecast) {
    if (forecast)
        g_rc_box_release_full(forecast, forecast_clear);
}

/* ---- The forecast for one target ---- */

const struct datum *forecast_origin(const struct forecast *forecast, const double keys[LAW_KEYS]) {
    const struct datum *points = costs_of(forecast), *nearest = points;
    for (const struct datum *point = points + 1; point < points + forecast->costs->len; point++)
        if (doublings_between(point->keys, keys, forecast->keys) <
            doublings_between(nearest->keys, keys, forecast->keys))
            nearest = point;
    return nearest;
}

/* Short of the last point of one key, it is the power through the target's two neighbours. */
struct law forecast_law(const struct forecast *forecast, const double keys[LAW_KEYS]) {
    const struct datum *points = costs_of(forecast), *origin = forecast_origin(forecast, keys);
    size_t above = 1;
    while (above < forecast->costs->len && points[above].keys[0] <= keys[0])
        above++;
    struct law law = forecast->keys == 1 && above < forecast->costs->len
                         ? power_through(&points[above - 1], &points[above])
                         : forecast->law;
    const double scale = origin->value / law_value(&law, origin->keys);
    for (size_t t = 0; t < law.count; t++)
        law.weights[t] *= scale;
    return law;
}

struct estimate forecast_cost(const struct forecast *forecast, const double keys[LAW_KEYS]) {
    const struct datum *origin = forecast_origin(forecast, keys);
    const struct law law = forecast_law(forecast, keys);
    const double cost = law_value(&law, keys), error = fmax(origin->error, LEAST_ERROR);
    const double growth = error_growth(doublings_between(origin->keys, keys, forecast->keys));
    const double faster = hypot(error, growth * forecast->faster);
    const double slower = hypot(error, growth * forecast->slower);
    return (struct estimate){cost, cost / exp(Z_95 * faster), cost * exp(Z_95 * slower)};
}

struct estimate forecast_at(const struct forecast *forecast, const double keys[LAW_KEYS]) {
    const struct estimate cost = forecast_cost(forecast, keys);
    return forecast->rate ? ratio_inverse(cost) : cost;
}

static bool is_too_wide(const struct forecast *forecast, const double keys[LAW_KEYS]) {
    const struct estimate cost = forecast_cost(forecast, keys);
    return !(cost.high / cost.low <= FORECAST_WIDEST);
}

enum forecast_verdict forecast_judge(const struct forecast *forecast, const double keys[LAW_KEYS]) {
    if (forecast->verdict != FORECAST_SOUND || !is_too_wide(forecast, keys))
        return forecast->verdict;
    struct forecast steady = *forecast;
    steady.faster = DRIFT_FASTER;
    steady.slower = DRIFT_SLOWER;
    return is_too_wide(&steady, keys) ? FORECAST_TOO_WIDE : FORECAST_UNSTEADY;
}
