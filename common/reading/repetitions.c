/* A program's steps as the repetitions of its launch. */
#include "common/reading/repetitions.h"

#include "common/error.h"
#include "common/number.h"
#include "common/statistics/steady.h"
#include "common/text.h"

#include <gsl/gsl_sort_double.h>
#include <inttypes.h>

bool repetitions_are_printed(const struct keys *keys) {
    return g_strcmp0(keys_member(keys, FAMILY_REDUCE, METRIC_TIME), "each") == 0;
}

const char *repetitions_rule(const struct keys *keys) {
    g_autofree char *rule =
        g_strconcat(KEY_NAME(stop_after), "=", keys_get(keys, KEY_NAME(stop_after)), NULL);
    return g_intern_string(rule);
}

size_t repetitions_needed(const struct keys *keys, const GArray *steps, size_t *tried) {
    if (!keys_has(keys, &keys->stop_after) || steps->len <= keys->warmup)
        return 0;
    const size_t timed = steps->len - keys->warmup;
    const size_t needed = keys->stop_after ? keys->stop_after
                                           : steady_length(doubles_of(steps) + keys->warmup, timed,
                                                           keys->precision, tried);
    return needed && needed <= timed ? keys->warmup + needed : 0;
}

/* Of more steps than a launch stores, it keeps those at even distances in the order of their times,
 * from both ends to the middle. They have the same median and extremes, and stay in their order. */
static void keep_spread(const double *steps, size_t count, struct launch *launch) {
    enum { HALF = 500 };
    g_autofree size_t *order = g_new(size_t, count);
    g_autofree bool *is_kept = g_new0(bool, count);
    gsl_sort_index(order, steps, 1, count);
    for (size_t i = 0; i < HALF; i++) {
        const size_t rank = i * ((count - 1) / 2) / (HALF - 1);
        is_kept[order[rank]] = is_kept[order[count - 1 - rank]] = true;
    }
    struct repetition repetition = g_array_index(launch->repetitions, struct repetition, 0);
    g_array_set_size(launch->repetitions, 0);
    for (size_t i = 0; i < count; i++) {
        repetition.seconds = steps[i];
        if (is_kept[i])
            g_array_append_val(launch->repetitions, repetition);
    }
}

/* A metric of the user's outranks one of ours. */
static bool is_ours(const struct keys *keys, const char *metric) {
    return !keys_member(keys, FAMILY_EXTRACT, metric) && !keys_member(keys, FAMILY_DERIVE, metric);
}

static void describe(const struct keys *keys, const double *steps, size_t count, double median,
                     struct launch *launch) {
    double total = 0, beyond = 0;
    for (size_t i = 0; i < count; i++) {
        total += steps[i];
        beyond += steps[i] - median;
    }
    if (is_ours(keys, METRIC_TIMED_STEPS))
        launch_observe(launch, METRIC_TIMED_STEPS, NULL, (double)count);
    if (is_ours(keys, METRIC_SLOW_SHARE))
        launch_observe(launch, METRIC_SLOW_SHARE, NULL, round(fmax(beyond, 0) / total * 1e4) / 1e4);
}

void repetitions_forget(const struct keys *keys, struct launch *launch) {
    static const char *const metrics[] = {METRIC_TIMED_STEPS, METRIC_SLOW_SHARE};
    for (size_t i = 0; i < G_N_ELEMENTS(metrics); i++)
        if (is_ours(keys, metrics[i]))
            launch_forget(launch, metrics[i]);
    record_unset(launch->notes, UNSTEADY_NOTE);
    launch->spare = 0;
}

/* The wall time that a cut would have saved. The printed times need not add up to that. */
static double spare_seconds(const GArray *steps, size_t end, double elapsed) {
    double printed = 0;
    for (size_t i = end; i < steps->len; i++)
        printed += doubles_of(steps)[i];
    return fmin(printed, elapsed * (double)(steps->len - end) / steps->len);
}

enum extraction_result repetitions_take(const struct keys *keys, const GArray *steps,
                                        struct launch *launch, GError **error) {
    const size_t needed = repetitions_needed(keys, steps, &(size_t){0});
    const size_t end = needed ? needed : steps->len;
    /* An edited regex, warm-up or precision is no reason to launch again, while half of the steps
     * that are asked for remain. Another stop_after is. */
    const bool is_same_rule = record_is(launch->notes, CUT_NOTE, repetitions_rule(keys)) &&
                              end > keys->warmup && end - keys->warmup >= keys->stop_after / 2;
    if (launch_was_cut(launch) && !needed && !is_same_rule) {
        failure(error, "it was cut after %u steps, which are too few now", steps->len);
        return EXTRACTION_UNKEPT;
    }
    if (end <= keys->warmup) {
        failure(error,
                "extract.seconds found %u step%s, and warmup = %" PRIu64
                " leaves none to time; lower it, or run more steps",
                steps->len, text_plural(steps->len), keys->warmup);
        return EXTRACTION_MISSED;
    }
    const double *timed = doubles_of(steps) + keys->warmup;
    keep_spread(timed, end - keys->warmup, launch);
    const double median = launch_value(launch, METRIC_TIME);
    if (median <= 0) {
        failure(error,
                "extract.seconds found steps whose median is %s, but a time is above 0; have the "
                "program print more digits",
                number_real(median).text);
        return EXTRACTION_MISSED;
    }
    describe(keys, timed, end - keys->warmup, median, launch);
    launch->spare = spare_seconds(steps, end, launch->elapsed);
    if (!needed && keys_has(keys, &keys->stop_after) && !keys->stop_after)
        record_set(launch->notes, UNSTEADY_NOTE, "its steps were never steady");
    return EXTRACTION_FOUND;
}
