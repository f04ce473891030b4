/* Intervals from two to five launches, which borrow the noise of the other points of a series. */
#include "common/statistics/pooled.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>

/* Student's interval gets less than the whole 5%. The rest is for noise that is not normal. A
 * lone point gets less again, since all its launches may have fallen on one of two humps. With two
 * launches its interval is wide enough for that. */
static const double RISK = 0.03, LONE_RISK = 0.012;

/* A point is wild if chance makes any point of the series stand out so far this rarely. */
static const double WILD_RISK = 0.01;

/* With one degree of freedom, an interval is four times as wide as with two. Only a point that has
 * nothing to borrow pays that. */
static const double LEAST_BORROWED_FREEDOM = 2;

/* The factor by which an interval may reach beyond the samples. From one stalled launch in two,
 * Student's would reach to a thousandth of the other. */
static const double FURTHEST = 3;

/* ---- One point ---- */

/* The runs of its samples, each once; none if a sample is of no known round. */
static GPtrArray *runs_of(const struct measurement *measurement) {
    GPtrArray *runs = g_ptr_array_new();
    for (guint i = 0; i < measurement->samples->len; i++) {
        const struct sample *sample = measurement_sample(measurement, i);
        if (!sample->pass) {
            g_ptr_array_set_size(runs, 0);
            break;
        }
        if (!g_ptr_array_find(runs, GUINT_TO_POINTER(sample->run), NULL))
            g_ptr_array_add(runs, GUINT_TO_POINTER(sample->run));
    }
    return runs;
}

struct scatter {
    bool is_log, spans_runs;
    double mean, variance, count;
};

/* The launches of a run, such as a job, share its nodes and its hour. So where there are several
 * runs, each gives one value, and is added to `seen`. */
static struct scatter scatter_of(const struct measurement *measurement, GHashTable *seen) {
    g_autoptr(GPtrArray) runs = runs_of(measurement);
    const bool is_log = measurement_is_positive(measurement), spans_runs = runs->len > 1;
    const guint count = spans_runs ? runs->len : measurement->samples->len;
    g_autofree double *means = g_new0(double, count), *launches = g_new0(double, count);
    for (guint i = 0; i < measurement->samples->len; i++) {
        const struct sample *sample = measurement_sample(measurement, i);
        const double value = is_log ? log(sample->value) : sample->value;
        guint place = i;
        if (spans_runs && g_ptr_array_find(runs, GUINT_TO_POINTER(sample->run), &place))
            g_hash_table_add(seen, runs->pdata[place]);
        means[place] += (value - means[place]) / ++launches[place];
    }
    return (struct scatter){is_log, spans_runs, gsl_stats_mean(means, 1, count),
                            gsl_stats_variance(means, 1, count), count};
}

/* ---- Its series ---- */

struct pool {
    double squares, freedom;
    double unevenness; /* the denominator of Satterthwaite's formula */
};

/* Only logarithms compare between points. A point of many launches weighs no more than one of six,
 * since its noise may be another. */
static void pool_add(struct pool *pool, const struct scatter *scatter) {
    const double freedom = scatter->is_log ? fmin(scatter->count, SAMPLING_FEWEST) - 1 : 0;
    pool->squares += freedom * scatter->variance;
    pool->freedom += freedom;
    pool->unevenness += pow(freedom * scatter->variance, 2) / (freedom + 2);
}

/* Of the points from `first` up to `end`, but for one. */
static struct pool pool_of(const struct scatter *scatters, size_t first, size_t end, size_t but) {
    struct pool pool = {0};
    for (size_t i = first; i < end; i++)
        if (i != but)
            pool_add(&pool, &scatters[i]);
    return pool;
}

static double pool_variance(struct pool pool) {
    return pool.freedom > 0 ? pool.squares / pool.freedom : 0;
}

/* A pool whose noise comes mostly from a few of its points is worth only those. */
static double pool_freedom(struct pool pool) {
    const double even = pool.squares > 0 ? pow(pool.squares, 2) / pool.unevenness - 2 : INFINITY;
    return fmin(pool.freedom, fmax(even, LEAST_BORROWED_FREEDOM));
}

/* Cochran's test for a point whose noise is not that of the others. `count` if there is none, or if
 * the others are too few to show that such noise is rare. */
static size_t find_wild(const struct scatter *scatters, size_t count) {
    enum { LEAST_FREEDOM = 4 };
    size_t worst = count;
    for (size_t i = 0; i < count; i++)
        if (scatters[i].is_log &&
            (worst == count || scatters[i].variance > scatters[worst].variance))
            worst = i;
    const struct pool others = pool_of(scatters, 0, count, worst);
    if (others.freedom < LEAST_FREEDOM || others.squares == 0)
        return count;
    const double chance = gsl_cdf_fdist_Q(scatters[worst].variance / pool_variance(others),
                                          scatters[worst].count - 1, others.freedom);
    return chance * (double)count < WILD_RISK ? worst : count;
}

/* The place of the last digit that any sample has: 0.01 for 1.5 and 2.25, and at most 1. */
static double last_digit(const GPtrArray *measurements) {
    double scale = 1;
    for (guint m = 0; m < measurements->len; m++) {
        const struct measurement *each = measurements->pdata[m];
        for (guint i = 0; i < each->samples->len; i++) {
            const double value = fabs(measurement_sample(each, i)->value);
            while (fabs(remainder(value * scale, 1)) > 1e-12 * value * scale)
                scale *= 10;
        }
    }
    return 1 / scale;
}

static struct estimate extremes_of(const struct measurement *measurement, double margin) {
    g_autoptr(GArray) values = measurement_values(measurement);
    double *sorted = doubles_of(values);
    const double median = sampling_median(sorted, values->len);
    return (struct estimate){median, sorted[0] - margin, sorted[values->len - 1] + margin};
}

struct series {
    const struct scatter *scatters;
    size_t count, wild;
    struct pool whole, tame; /* with the wild point, and without */
    struct pool spanning;    /* of the points that span runs */
    double runs;             /* that those span */
};

struct noise {
    double variance, freedom;
};

/* The variance is the largest of the point's own, its series' and that around it, since noise often
 * grows along a series. Where it does, the distant points add no freedom. A point that spans runs
 * has at least the variance of all that do, and knows it only as well as there are runs. */
static struct noise noise_at(const struct series *series, size_t index) {
    static const double grown = 1.4;
    const struct scatter *own = &series->scatters[index];
    if (!own->is_log)
        return (struct noise){own->variance, own->count - 1};
    const struct pool near = pool_of(series->scatters, index ? index - 1 : 0,
                                     MIN(index + 2, series->count), series->wild);
    const double usual = pool_variance(series->tame);
    double variance = fmax(own->variance, fmax(usual, pool_variance(near)));
    double freedom = pool_freedom(index == series->wild ? series->whole : series->tame);
    if (pool_variance(near) > grown * usual)
        freedom = fmin(freedom, pool_freedom(near));
    if (own->spans_runs) {
        variance = fmax(variance, pool_variance(series->spanning));
        freedom = fmin(freedom, fmax(fmin(series->spanning.freedom, series->runs - 1),
                                     LEAST_BORROWED_FREEDOM));
    }
    return (struct noise){variance, fmax(freedom, own->count - 1)};
}

GArray *pooled_series(const GPtrArray *measurements, bool is_rounded) {
    const size_t count = measurements->len;
    g_autoptr(GHashTable) runs = g_hash_table_new(NULL, NULL);
    g_autofree struct scatter *scatters = g_new(struct scatter, count);
    struct series series = {.scatters = scatters, .count = count};
    for (size_t i = 0; i < count; i++) {
        scatters[i] = scatter_of(measurements->pdata[i], runs);
        pool_add(&series.whole, &scatters[i]);
        if (scatters[i].spans_runs)
            pool_add(&series.spanning, &scatters[i]);
    }
    series.runs = g_hash_table_size(runs);
    series.wild = find_wild(scatters, count);
    series.tame = pool_of(scatters, 0, count, series.wild);
    const double margin = is_rounded ? last_digit(measurements) / 2 : 0;
    GArray *all = g_array_sized_new(false, false, sizeof(struct pooled), (guint)count);
    for (size_t i = 0; i < count; i++) {
        const struct scatter *own = &scatters[i];
        const struct noise noise = noise_at(&series, i);
        struct pooled pooled = {.is_log = own->is_log,
                                .mean = own->mean,
                                .error = sqrt(noise.variance / own->count),
                                .freedom = noise.freedom,
                                .risk = count == 1 && own->count > 2 ? LONE_RISK : RISK,
                                .extremes =
                                    extremes_of(measurements->pdata[i], own->is_log ? margin : 0)};
        pooled.estimate = pooled_among(&pooled, 1);
        g_array_append_val(all, pooled);
    }
    return all;
}

/* Student's interval is for the mean. Where the noise is skewed the median lies apart from that, so
 * the interval holds all samples too, as that of six does. */
struct estimate pooled_among(const struct pooled *pooled, size_t comparisons) {
    const struct estimate extremes = pooled->extremes;
    if (pooled->error < 1e-12 * (pooled->is_log ? 1 : fabs(pooled->mean)))
        return extremes;
    const double reach =
        gsl_cdf_tdist_Qinv(pooled->risk / 2 / (double)comparisons, pooled->freedom) * pooled->error;
    double low = pooled->mean - reach, high = pooled->mean + reach;
    if (pooled->is_log) {
        low = fmax(exp(low), extremes.low / FURTHEST);
        high = fmin(exp(high), extremes.high * FURTHEST);
    } else if (extremes.low == 0) {
        low = 0;
    }
    return (struct estimate){extremes.median, fmin(low, extremes.low), fmax(high, extremes.high)};
}
