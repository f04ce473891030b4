/* How a race ended, in sentences or as a table. */
#include "analysis/compare/race.h"

#include "analysis/compare/compare.h"
#include "common/format.h"
#include "common/text.h"
#include "common/wrap.h"

#include <math.h>

/* Whether another point of the race has the same command, and another value of this key. */
static bool tells_apart(const struct race *race, const struct point *point, const char *key) {
    for (guint e = 0; e < race->experiments->len; e++) {
        const GPtrArray *points = ((const struct experiment *)race->experiments->pdata[e])->points;
        for (guint i = 0; i < points->len; i++) {
            const struct point *other = points->pdata[i];
            if (g_strcmp0(other->keys.command, point->keys.command) == 0 &&
                !record_is(other->request, key, record_get(point->request, key)))
                return true;
        }
    }
    return false;
}

/* Its command, and the keys in which the points of that differ. */
static char *name_of(const struct race *race, const struct point *point) {
    GString *name = g_string_new(point->keys.command);
    for (size_t k = 0; k < record_size(point->request); k++) {
        const char *key = record_name_at(point->request, k);
        if (tells_apart(race, point, key))
            g_string_append_printf(name, " [%s=%s]", key_short_name(key),
                                   record_value_at(point->request, k));
    }
    return g_string_free(name, false);
}

static struct change change_of(const struct race *race, const struct point *point,
                               const struct race_result *result) {
    return (struct change){.metric = experiment_metric(point->experiment, result->other->metric),
                           .before = result->first,
                           .after = result->other,
                           .ratio = result->ratio,
                           .verdict = result->verdict,
                           .is_paired = true,
                           .regression = ratio_is_regression(result->worse, race->threshold),
                           .is_undecided = ratio_is_undecided(result->worse, race->threshold)};
}

static char *sentence_of(const struct change *change, const char *name, const char *first) {
    const bool is_time = g_str_equal(change->metric->name, METRIC_TIME);
    const char *const relations[VERDICTS] = {
        [VERDICT_FASTER] = is_time ? "is faster than" : "is better than",
        [VERDICT_SLOWER] = is_time ? "is slower than" : "is worse than",
        [VERDICT_SAME] = is_time ? "is as fast as" : "is as good as",
        [VERDICT_INCONCLUSIVE] = "cannot yet be told from"};
    const char *unit = change->metric->unit;
    const guint rounds = change->after->samples->len;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "'%s' %s '%s': ", name, relations[change->verdict], first);
    if (is_time)
        g_string_append_printf(text, "it takes %.3f times as long", change->ratio.median);
    else
        g_string_append_printf(text, "its %s is %.3f times as high", change->metric->name,
                               change->ratio.median);
    if (!isnan(change->ratio.low))
        g_string_append_printf(text, " (95%% interval %.3f to %.3f)", change->ratio.low,
                               change->ratio.high);
    g_string_append_printf(text, ". That is %s against %s, after %u round%s.",
                           format_value(change_adjusted(change), unit).text,
                           format_value(measurement_median(change->before), unit).text, rounds,
                           text_plural(rounds));
    return g_string_free(text, false);
}

/* Returns whether it has something to compare. If not, that is a test's result. */
static bool check_point(struct gate *gate, const struct race *race, const struct point *point) {
    g_autofree char *name = name_of(race, point);
    const enum status status = point_status(point);
    if (status == STATUS_OK && point_measurement(point, point_objective(point), NULL))
        return true;
    if (status == STATUS_OK)
        text_note(gate->notes, "'%s' gives no single value of %s, which a race needs.", name,
                  point_objective(point));
    else if (status != STATUS_PENDING)
        text_note(gate->notes, "'%s' is out of the race: %s.", name,
                  status == STATUS_MISMATCH ? "its checksums disagree"
                                            : point_deciding_launch(point)->cause);
    gate_add_test(gate, "race", name, RESULT_FAILED,
                  status == STATUS_PENDING ? "it was not launched"
                                           : gate->notes->pdata[gate->notes->len - 1]);
    return false;
}

struct race_tally {
    size_t failed, open, undecided, regressions, disturbed;
    bool lacks_interval, was_capped; /* by the key `rounds` */
    double round_seconds;
};

/* As text, the results are sentences and no table. */
static void add_results(struct gate *gate, bool is_text, const struct race *race, guint index,
                        struct race_tally *tally) {
    const struct point *first = race_point(race, 0, index);
    g_autofree char *first_name = name_of(race, first);
    const bool has_first = check_point(gate, race, first);
    tally->failed += !has_first;
    tally->disturbed += point_is_disturbed(first);
    tally->round_seconds += first->spent / MAX(first->rounds, 1);
    for (guint c = 1; c < race->experiments->len; c++) {
        const struct point *point = race_point(race, c, index);
        const struct race_result result = race_result(race, c, index);
        if (!check_point(gate, race, point) || !has_first || !result.other) {
            tally->failed++;
            continue;
        }
        const struct change change = change_of(race, point, &result);
        g_autofree char *name = name_of(race, point),
                        *sentence = sentence_of(&change, name, first_name);
        g_autofree char *line = text_one_line(sentence);
        gate_add_test(gate, "race", name,
                      !race->is_gate        ? RESULT_PASSED
                      : change.regression   ? RESULT_FAILED
                      : change.is_undecided ? RESULT_UNDECIDED
                                            : RESULT_PASSED,
                      sentence);
        if (!is_text)
            change_table_add(gate->rows, &change, "race", name, true);
        else
            wrap_print(stdout, "", line, 0, wrap_width_of(stdout));
        tally->open += change.verdict == VERDICT_INCONCLUSIVE;
        tally->undecided += change.is_undecided;
        tally->lacks_interval |= isnan(change.ratio.low);
        tally->was_capped |= point_is_finished(point);
        tally->round_seconds += point->spent / point->rounds;
        tally->regressions += change.regression;
        tally->disturbed += point_is_disturbed(point);
    }
}

enum exit_code race_print(const struct race *race, enum gate_format format) {
    g_auto(Gate) gate = gate_create("race", change_table_create());
    struct race_tally tally = {0};
    for (guint p = 0; p < race_points(race); p++)
        add_results(&gate, format == GATE_TEXT, race, p, &tally);
    if (tally.disturbed)
        text_note(gate.notes, "The race was disturbed by other work on its cores.");
    const bool is_undecided = race->is_gate && tally.undecided;
    const char *limit = tally.was_capped ? "`rounds`" : "--budget";
    if (is_undecided)
        text_note(gate.notes,
                  "Undecided: a slowdown of over %g%% is neither shown nor ruled out. To go on for "
                  "longer, raise %s.",
                  100 * race->threshold, limit);
    else if (tally.open && !race->is_gate)
        text_note(gate.notes, "The race ended undecided. To go on for longer, raise %s.", limit);
    if (tally.lacks_interval)
        text_note(gate.notes,
                  "Even a large difference takes about ten rounds to be sure, which is %s here.",
                  number_duration(10 * tally.round_seconds).text);
    const bool has_regressed = race->is_gate && tally.regressions;
    if (has_regressed)
        text_note(gate.notes, "Regression: slower by more than %g%%.", 100 * race->threshold);
    return gate_print(&gate, format,
                      tally.failed || has_regressed ? EXIT_FAILED
                      : is_undecided                ? EXIT_UNFINISHED
                                                    : EXIT_FINE);
}
