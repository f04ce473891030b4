/* Rounds, pairs, races and searches on simulated machines. `-m slow` runs more trials. */
#include "common/results/results.h"
#include "common/statistics/ratio.h"
#include "jobs/run/race.h"
#include "tests/support/machine.h"

#include <math.h>

static int trials(int few) {
    return g_test_slow() ? 2000 : few;
}

/* Points of one problem, with a budget of 100 launches. In a race each has its own experiment. */
static struct results *make_points(guint count, const char *rounds, int seed, bool is_race) {
    struct results *results = results_create("");
    for (guint i = 0; i < count; i++) {
        if (i == 0 || is_race)
            g_ptr_array_add(results->experiments, experiment_create("x", "command", NULL));
        struct point *point = point_create(results->experiments->pdata[is_race ? i : 0]);
        g_snprintf(point->id, sizeof point->id, "%d-%u", seed, i);
        point->slot = i;
        keys_set(&point->keys, "rounds", rounds);
        keys_set(&point->keys, "precision", "0.02");
        keys_set(&point->keys, "budget", "100");
        results_add_point(results, point);
    }
    return results;
}

/* The last point takes `factor` times as long as the others. Returns the number of launches. */
static guint simulate(const struct results *results, struct machine *machine, double factor,
                      const struct race *race) {
    g_autoptr(Schedule) schedule = schedule_create(results->points);
    g_autoptr(Rounds) rounds = rounds_create(schedule, results->points);
    guint launches = 0;
    const GArray *turns = NULL;
    for (uint32_t pass = 1; (turns = rounds_next(rounds))->len; pass++) {
        for (guint i = 0; i < turns->len; i++, launches++) {
            struct point *point = g_array_index(turns, struct turn, i).point;
            struct launch *launch = launch_create(point->rounds + 1, STATUS_OK);
            const double seconds =
                machine_next(machine) * (point->slot + 1 == results->points->len ? factor : 1);
            g_array_append_vals(launch->repetitions, &(struct repetition){seconds, NAN}, 1);
            launch->pass = pass;
            launch->elapsed = 1;
            point_add_launch(point, launch);
        }
        if (race)
            race_review(race, rounds);
    }
    return launches;
}

static const struct measurement *times_of(const struct results *results, guint index) {
    return point_measurement(results->points->pdata[index], METRIC_TIME, NULL);
}

struct rates {
    double slower, faster, covered;
};

static struct rates compare_many(const char *kind, const char *rounds, double factor) {
    struct rates rates = {0};
    const int count = trials(100);
    for (int seed = 0; seed < count; seed++) {
        g_autoptr(Results) results = make_points(2, rounds, seed, false);
        g_autoptr(Machine) machine = machine_create(kind, (guint32)seed);
        simulate(results, machine, factor, NULL);
        const struct ratio ratio = ratio_of(times_of(results, 0), times_of(results, 1), 1);
        g_assert_true(ratio.is_paired);
        rates.slower += (ratio_verdict(ratio.value, 0, 0) == VERDICT_SLOWER) / (double)count;
        rates.faster += (ratio_verdict(ratio.value, 0, 0) == VERDICT_FASTER) / (double)count;
        rates.covered += (ratio.value.low <= factor && factor <= ratio.value.high) / (double)count;
    }
    return rates;
}

static const char *const kinds[] = {"steady", "drifting", "alternating", "humped"};

/* With no threshold, so that any interval which misses 1 is a false verdict. */
static void equal_programs_are_not_told_apart(void) {
    for (size_t k = 0; k < G_N_ELEMENTS(kinds); k++) {
        const struct rates rates = compare_many(kinds[k], "auto", 1);
        g_test_message("%s: false verdicts %.1f%%, coverage %.1f%%", kinds[k],
                       100 * (rates.slower + rates.faster), 100 * rates.covered);
        g_assert_cmpfloat(rates.slower + rates.faster, <=, 0.05 + 1e-9);
        g_assert_cmpfloat(rates.covered, >=, 0.93);
    }
}

static void five_percent_show_through_drift(void) {
    int caught = 0, false_unpaired = 0;
    const int count = trials(100);
    for (int seed = 0; seed < count; seed++) {
        g_autoptr(Machine) machine = machine_create("drifting", (guint32)seed);
        g_autoptr(Results) both = make_points(2, "40", seed, false);
        simulate(both, machine, 1.05, NULL);
        caught += ratio_verdict(ratio_of(times_of(both, 0), times_of(both, 1), 1).value,
                                RATIO_NEGLIGIBLE, 0.05) == VERDICT_SLOWER;

        /* Two runs, one after the other. */
        g_autoptr(Results) old = make_points(1, "40", seed, false),
                           new = make_points(1, "40", seed, false);
        simulate(old, machine, 1, NULL);
        simulate(new, machine, 1, NULL);
        for (guint i = 0; i < 40; i++)
            g_array_index(times_of(new, 0)->samples, struct sample, i).run =
                g_quark_from_string("later");
        const struct ratio ratio = ratio_of(times_of(old, 0), times_of(new, 0), 1);
        g_assert_false(ratio.is_paired);
        false_unpaired += ratio_verdict(ratio.value, RATIO_NEGLIGIBLE, 0.05) <= VERDICT_SLOWER;
    }
    g_test_message("caught %d of %d; equal programs in two runs told apart %d times", caught, count,
                   false_unpaired);
    g_assert_cmpint(caught, >=, count * 90 / 100);
    g_assert_cmpint(false_unpaired, <=, count * 5 / 100);
}

static void drift_is_marked_and_widens_the_interval(void) {
    for (size_t k = 0; k < 2; k++) {
        int marked = 0, covered = 0;
        const int count = trials(100);
        for (int seed = 0; seed < count; seed++) {
            g_autoptr(Machine) machine = machine_create(kinds[k], (guint32)seed);
            g_autoptr(Results) results = make_points(1, "40", seed, false);
            simulate(results, machine, 1, NULL);
            const struct estimate estimate = measurement_estimate(times_of(results, 0));
            marked += measurement_drifts(times_of(results, 0));
            covered += estimate.low <= 1 && 1 <= estimate.high;
        }
        g_test_message("%s: %d of %d marked, %d covered", kinds[k], marked, count, covered);
        g_assert_true(k == 0 ? marked <= count * 3 / 100 : marked >= count * 90 / 100);
        g_assert_cmpint(covered, >=, count * (k == 0 ? 93 : 75) / 100);
    }
}

/* The sign test takes the extremes of six pairs, and leaves out one at each end of ten. Six are too
 * few for ten comparisons, which take Student's t of 4.7733. */
static void paired_intervals_are_those_of_the_tables(void) {
    g_autoptr(GArray) before = g_array_new(false, false, sizeof(struct sample)),
                      after = g_array_copy(before);
    const struct measurement old = {.samples = before}, new = {.samples = after};
    static const double steps[] = {3, 6, 1, 5, 2, 4, 10, 7, 9, 8};
    struct ratio ratio = {0};
    for (uint32_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        const double level = i % 2 ? 7 : 1;
        g_array_append_vals(before, &(struct sample){level, 0, i + 1}, 1);
        g_array_append_vals(after, &(struct sample){level * exp(steps[i] / 100), 0, i + 1}, 1);
        ratio = ratio_of(&old, &new, 1);
        g_assert_cmpint(ratio.is_paired, ==, i >= 5);
        if (i == 5) {
            g_assert_cmpfloat_with_epsilon(100 * log(ratio.value.high), 6, 1e-6);
            g_assert_cmpfloat_with_epsilon(100 * log(ratio_of(&old, &new, 10).value.high),
                                           3.5 + 4.7733 * sqrt(3.5 / 6), 1e-3);
        }
        g_assert_cmpint(isnan(ratio_so_far(&old, &new, 1).low) != 0, ==, i < 8);
    }
    g_assert_cmpfloat_with_epsilon(100 * log(ratio.value.median), 5.5, 1e-6);
    g_assert_cmpfloat_with_epsilon(100 * log(ratio.value.low), 2, 1e-6);
    g_assert_cmpfloat_with_epsilon(100 * log(ratio.value.high), 9, 1e-6);
}

/* With no threshold a race of equals goes on to its budget, looking all the way. */
static void a_race_stays_valid_however_often_it_looks(void) {
    for (size_t k = 0; k < G_N_ELEMENTS(kinds); k++) {
        int wrong = 0;
        const int count = trials(40);
        for (int seed = 0; seed < count; seed++) {
            g_autoptr(Machine) machine = machine_create(kinds[k], (guint32)seed);
            g_autoptr(Results) results = make_points(2, "1000000", seed, true);
            const struct race race = {.experiments = results->experiments, .budget = 200};
            simulate(results, machine, 1, &race);
            wrong += race_result(&race, 1, 0).verdict != VERDICT_INCONCLUSIVE;
        }
        g_test_message("%s: %d of %d races wrong", kinds[k], wrong, count);
        g_assert_cmpint(wrong, <=, count * 5 / 100);
    }
}

/* The hardest field: all 63 others are only 8% behind. */
static void a_search_keeps_the_best_and_saves_launches(void) {
    static const char *const rounds[] = {"6", "auto"};
    for (size_t r = 0; r < G_N_ELEMENTS(rounds); r++) {
        const int count = trials(100);
        int survived = 0, over = 0;
        guint total = 0, most = 0;
        for (int seed = 0; seed < count; seed++) {
            g_autoptr(Machine) machine = machine_create("steady", (guint32)seed);
            g_autoptr(Results) results = make_points(64, rounds[r], seed, false);
            for (guint i = 0; i < 64; i++)
                keys_set(&((struct point *)results->points->pdata[i])->keys, "search", "best");
            const guint launches = simulate(results, machine, 1 / 1.08, NULL);
            survived += times_of(results, 63)->samples->len >= SAMPLING_FEWEST;
            total += launches;
            most = MAX(most, launches);
            over += launches > 180;
        }
        g_test_message(
            "rounds = %s: the best survived %d of %d; %.1f launches, at most %u, %d over 180",
            rounds[r], survived, count, (double)total / count, most, over);
        g_assert_cmpint(survived, >=, count * 99 / 100);
        g_assert_cmpuint(total, <=, 180 * (guint)count);
        if (r == 0) /* with auto, rivals that are near go on past six rounds */
            g_assert_cmpint(over, <=, count / 100);
    }
}

/* The longer two equals run, the more often the search looks at them. */
static void a_search_seldom_parts_equals(void) {
    const int count = trials(60);
    int parted = 0;
    for (int seed = 0; seed < count; seed++) {
        g_autoptr(Machine) machine = machine_create("steady", (guint32)seed);
        g_autoptr(Results) results = make_points(2, "40", seed, false);
        for (guint i = 0; i < 2; i++)
            keys_set(&((struct point *)results->points->pdata[i])->keys, "search", "best");
        parted += simulate(results, machine, 1, NULL) < 80;
    }
    g_test_message("%d of %d pairs of equals were parted", parted, count);
    g_assert_cmpint(parted, <=, count / 10);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/rounds/equal", equal_programs_are_not_told_apart);
    g_test_add_func("/rounds/caught", five_percent_show_through_drift);
    g_test_add_func("/rounds/drift", drift_is_marked_and_widens_the_interval);
    g_test_add_func("/rounds/tables", paired_intervals_are_those_of_the_tables);
    g_test_add_func("/rounds/race", a_race_stays_valid_however_often_it_looks);
    g_test_add_func("/rounds/search", a_search_keeps_the_best_and_saves_launches);
    g_test_add_func("/rounds/search-equals", a_search_seldom_parts_equals);
    return g_test_run();
}
