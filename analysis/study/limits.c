/* How far more processors will take a series of strong scaling. All is read off the forecast and
 * the two edges of its interval. These pass through each measured point, and so cannot deny one. */
#include "analysis/study/limits.h"

#include "analysis/study/axes.h"

/* From one measured count to the next, and from the last to the reach. */
enum { STEPS = 32 };

struct step {
    double count;
    struct estimate speedup;
};

static GArray *speedup_curve(const GPtrArray *series, const struct forecast *forecast,
                             double base_cost, double reach) {
    GArray *curve = g_array_new(false, false, sizeof(struct step));
    for (guint i = 0; i < series->len; i++) {
        const bool is_last = i + 1 == series->len;
        const double from = ((const struct entry *)series->pdata[i])->cores;
        const double to = is_last ? reach : ((const struct entry *)series->pdata[i + 1])->cores;
        for (int s = 0; s < STEPS + is_last; s++) {
            const double count = round(from * pow(to / from, (double)s / STEPS));
            const struct estimate cost = forecast_cost(forecast, (double[LAW_KEYS]){count});
            const struct step step = {count, estimate_times(ratio_inverse(cost), base_cost)};
            g_array_append_val(curve, step);
        }
    }
    return curve;
}

static double within(double count, double reach) {
    return count < reach ? count : INFINITY;
}

/* The best count may be any whose speed-up can be as high as another's surely is. */
static void find_best(struct scaling_limits *limits, const GArray *curve) {
    const struct step *steps = (const struct step *)curve->data, *best = steps;
    double low = 0, high = 0, fewest = INFINITY, most = 0;
    for (const struct step *step = steps; step < steps + curve->len; step++) {
        best = step->speedup.median > best->speedup.median * (1 + 1e-9) ? step : best;
        low = fmax(low, step->speedup.low);
        high = fmax(high, step->speedup.high);
    }
    for (const struct step *step = steps; step < steps + curve->len; step++)
        if (step->speedup.high >= low) {
            fewest = fmin(fewest, step->count);
            most = step->count;
        }
    limits->speedup = (struct estimate){best->speedup.median, low, high};
    limits->best_at =
        (struct estimate){within(best->count, limits->reach), fewest, within(most, limits->reach)};
}

static void find_half(struct scaling_limits *limits, const GArray *curve, double base_count) {
    struct estimate *half_at = &limits->half_at;
    for (guint i = 0; i < curve->len; i++) {
        const struct step *step = &g_array_index(curve, struct step, i);
        const double half = step->count / base_count / 2;
        const double count = within(step->count, limits->reach);
        half_at->median = step->speedup.median >= half ? count : half_at->median;
        half_at->low = step->speedup.low >= half ? count : half_at->low;
        half_at->high = step->speedup.high >= half ? count : half_at->high;
    }
}

/* No forecast may go against the points. Efficiency falls to a half between the last that has as
 * much and the next. In a series that is past its fastest point, the best count lies around that.
 */
static void heed_points(struct scaling_limits *limits, const GPtrArray *series) {
    const struct entry *last = entries_last(series), *fastest = last;
    double from = 0, to = 0;
    for (guint i = 0; i < series->len; i++) {
        const struct entry *entry = series->pdata[i];
        limits->speedup.low = fmax(limits->speedup.low, entry->speedup.median);
        fastest = entry_beats(entry, fastest) ? entry : fastest;
        if (entry->efficiency.median >= 0.5) {
            from = entry->cores;
            to = entry == last ? INFINITY : ((const struct entry *)series->pdata[i + 1])->cores;
        }
    }
    const struct estimate best = limits->best_at;
    if (fastest != last &&
        !(best.low <= fastest->cores && fastest->cores <= best.high && best.median < last->cores))
        limits->best_at = NO_ESTIMATE;
    const struct estimate half = limits->half_at;
    limits->half_at = (struct estimate){CLAMP(half.median, from, to), CLAMP(half.low, from, to),
                                        CLAMP(half.high, from, to)};
}

bool series_limits(const GPtrArray *series, struct scaling_limits *limits) {
    const struct entry *last = entries_last(series);
    *limits = (struct scaling_limits){.reach = LIMITS_REACH * last->cores};
    if (last->section->weak || !(last->speedup.median > 0 && last->base_cores > 0))
        return false;
    g_autoptr(Forecast) forecast =
        series_forecast(series, last->view->metric, last->section->processors, NULL);
    if (forecast_judge(forecast, (double[LAW_KEYS]){limits->reach}) != FORECAST_SOUND) {
        limits->is_withheld = forecast->verdict == FORECAST_SOUND;
        return false;
    }
    g_autoptr(GArray) curve =
        speedup_curve(series, forecast, last->speedup.median * entry_cost(last), limits->reach);
    find_best(limits, curve);
    find_half(limits, curve, last->base_cores);
    heed_points(limits, series);
    return true;
}

char *limit_interval_text(const struct scaling_limits *limits, struct estimate count) {
    return g_strdup_printf("%.0f to %s%.0f", count.low, isinf(count.high) ? "over " : "",
                           fmin(count.high, limits->reach));
}
