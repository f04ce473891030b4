/* Tukey's median polish: the logarithm of a sample is its point's level plus its round's offset. */
#include "common/statistics/polish.h"

#include <gsl/gsl_statistics_double.h>

struct round {
    double offset; /* how slow the machine was; NaN until known */
    GArray *rests; /* double: its samples less their points' levels */
};

static void round_destroy(struct round *round) {
    g_array_unref(round->rests);
    g_free(round);
}

/* NULL for a sample of no known round. */
static struct round *round_of(GHashTable *rounds, const struct sample *sample) {
    struct round *round = sample->pass ? g_hash_table_lookup(rounds, sample) : NULL;
    if (sample->pass && !round) {
        round = g_new(struct round, 1);
        *round = (struct round){NAN, g_array_new(false, false, sizeof(double))};
        g_hash_table_insert(rounds, (gpointer)sample, round);
    }
    return round;
}

/* Sets the level from the rounds that have an offset, and gives one to those that lack it. */
static void place(const struct measurement *measurement, GHashTable *rounds, bool is_first,
                  double *level) {
    const guint count = measurement->samples->len;
    g_autofree double *rests = g_new(double, count);
    size_t known = 0;
    for (guint i = 0; i < count; i++) {
        const struct round *round = round_of(rounds, measurement_sample(measurement, i));
        if (round && !isnan(round->offset))
            rests[known++] = log(measurement_sample(measurement, i)->value) - round->offset;
    }
    if (known >= SAMPLING_FEWEST)
        *level = gsl_stats_median(rests, 1, fold_reversed_rounds(rests, known));
    for (guint i = 0; i < count; i++) {
        struct round *round = round_of(rounds, measurement_sample(measurement, i));
        if (!round)
            continue;
        const double rest = log(measurement_sample(measurement, i)->value) - *level;
        g_array_append_val(round->rests, rest);
        if (is_first && isnan(round->offset))
            round->offset = rest;
    }
}

/* A round of one point cannot tell the machine from that point. */
static void settle(G_GNUC_UNUSED gpointer sample, gpointer value, G_GNUC_UNUSED gpointer data) {
    struct round *round = value;
    const guint count = round->rests->len;
    round->offset = count > 1 ? gsl_stats_median(doubles_of(round->rests), 1, count) : NAN;
    g_array_set_size(round->rests, 0);
}

/* The first sweep starts from the first measurement's median, and lays each next one beside those
 * before it. That links points which share rounds only through a third, and finds the median ratio
 * of two at once. Further sweeps give all points an equal say in the offsets. */
GArray *polish_medians(const GPtrArray *measurements) {
    enum { SWEEPS = 4 };
    g_autoptr(GHashTable) rounds = g_hash_table_new_full(sample_hash_round, sample_is_same_round,
                                                         NULL, (GDestroyNotify)round_destroy);
    GArray *medians = g_array_new(false, false, sizeof(double));
    g_autofree double *levels = g_new0(double, measurements->len);
    for (guint m = 0; m < measurements->len; m++) {
        const double median = measurement_median(measurements->pdata[m]);
        g_array_append_val(medians, median);
        levels[m] = log(median);
    }
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        for (guint m = 0; m < measurements->len; m++)
            place(measurements->pdata[m], rounds, sweep == 0, &levels[m]);
        g_hash_table_foreach(rounds, settle, NULL);
    }
    /* What logarithms round away is no drift. */
    for (guint m = 0; m < measurements->len; m++)
        if (fabs(levels[m] - log(doubles_of(medians)[m])) > 1e-9)
            doubles_of(medians)[m] = exp(levels[m]);
    return medians;
}
