/* What a law of strong scaling says about the use of more cores. */
#include "analysis/forecast/limits.h"

#include <math.h>

/* Counts are sought up to so many times the largest that was measured. */
enum { HORIZON = 1 << 12, BISECTIONS = 14 };

static double cost_on(const struct law *law, double cores) {
    return law_value(law, (double[LAW_KEYS]){cores});
}

static bool rises(const struct law *law, double cores, G_GNUC_UNUSED double budget) {
    return cost_on(law, cores * 1.001) > cost_on(law, cores / 1.001);
}

static bool overspends(const struct law *law, double cores, double budget) {
    return cores * cost_on(law, cores) > budget;
}

/* Both conditions hold for good once they hold. */
static struct estimate first_count(const struct forecast *forecast,
                                   bool (*holds)(const struct law *, double, double), double budget,
                                   double at_once) {
    double counts[FORECAST_DRAWS];
    for (size_t d = 0; d < FORECAST_DRAWS; d++) {
        const struct law *law = forecast_law(forecast, d);
        double low = forecast->least[0], high = HORIZON * forecast->most[0];
        if (holds(law, low, budget) || !holds(law, high, budget)) {
            counts[d] = holds(law, low, budget) ? at_once : INFINITY;
            continue;
        }
        for (int i = 0; i < BISECTIONS; i++) {
            const double middle = sqrt(low * high);
            *(holds(law, middle, budget) ? &high : &low) = middle;
        }
        counts[d] = sqrt(low * high);
    }
    return forecast_interval(counts);
}

static enum scaling_law name_law(const struct forecast *forecast) {
    const struct law *law = &forecast->best;
    const bool shared = law_weight(law, (struct factor){-1, 0}) > 0,
               serial = law_weight(law, (struct factor){0, 0}) > 0,
               coherence = law_weight(law, (struct factor){1, 0}) > 0;
    if (!shared || law->count != 1U + serial + coherence || forecast->knee.after > 0)
        return LAW_OTHER;
    return coherence ? LAW_USL : serial ? LAW_AMDAHL : LAW_PERFECT;
}

/* The fraction for which Amdahl's law agrees with this one on one core and on `cores`. */
static double serial_fraction(const struct law *law, double cores) {
    return karp_flatt(cost_on(law, 1) / cost_on(law, cores), cores, 1);
}

struct limits fit_limits(const struct fit *fit) {
    const struct forecast *forecast = fit->forecast;
    const struct entry *base = fit->last->base ? fit->last->base : fit->first;
    double fractions[FORECAST_DRAWS];
    for (size_t d = 0; d < FORECAST_DRAWS; d++)
        fractions[d] = fmax(0, serial_fraction(forecast_law(forecast, d), forecast->most[0]));
    const double single = cost_on(&forecast->best, 1);
    struct limits limits = {
        .law = name_law(forecast),
        .serial_fraction = forecast_interval(fractions),
        .contention = 1 - law_weight(&forecast->best, (struct factor){-1, 0}) / single,
        .coherence = law_weight(&forecast->best, (struct factor){1, 0}) / single,
        .most_speedup = entry_cost(base) / law_weight(&forecast->best, (struct factor){0, 0}),
        .best_at = first_count(forecast, rises, 0, forecast->least[0]),
        .half_at = first_count(forecast, overspends, 2 * entry_cost(base) * base->cores, 0)};
    limits.serial_fraction.median = serial_fraction(&forecast->best, forecast->most[0]);
    return limits;
}
