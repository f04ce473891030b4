/* Steps in a series of runs that wander. `-m slow` runs more trials. */
#include "common/statistics/steps.h"
#include "tests/support/machine.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

enum { LONGEST = 100 };

/* The runs from `up` to before `down` take 10% longer. */
static GArray *steps_in(guint runs, guint up, guint down, int seed) {
    g_autoptr(Machine) machine = machine_create("nightly", (guint32)seed);
    double values[LONGEST];
    for (guint i = 0; i < runs; i++)
        values[i] = log(machine_next(machine) * (i >= up && i < down ? 1.1 : 1));
    return steps_find(values, runs, 0.001);
}

static bool is_near(const GArray *steps, guint index, guint place) {
    return abs((int)g_array_index(steps, guint, index) - (int)place) <= 1;
}

static void flat_courses_stay_flat_and_steps_are_placed(void) {
    static const guint lengths[] = {6, 12, 20, 30, 60, LONGEST};
    const int trials = g_test_slow() ? 2000 : 100;
    for (size_t l = 0; l < G_N_ELEMENTS(lengths); l++) {
        const guint runs = lengths[l];
        int alarms = 0, placed = 0, both = 0;
        for (int seed = 0; seed < trials; seed++) {
            const guint up = 2 + (guint)seed % (runs - 3);
            g_autoptr(GArray) flat = steps_in(runs, 0, 0, seed),
                              one = steps_in(runs, up, runs, seed);
            g_autoptr(GArray) two = steps_in(runs, runs / 3, 2 * runs / 3, seed);
            alarms += flat->len > 0;
            placed += one->len == 1 && is_near(one, 0, up);
            both += two->len == 2 && is_near(two, 0, runs / 3) && is_near(two, 1, 2 * runs / 3);
        }
        g_test_message("%u runs, of %d: %d false alarms, %d steps placed, %d up and down again",
                       runs, trials, alarms, placed, both);
        g_assert_cmpint(alarms, <=, trials * 5 / 100);
        if (runs >= 30) {
            g_assert_cmpint(placed, >=, trials * 95 / 100);
            g_assert_cmpint(both, >=, trials * 90 / 100);
        }
    }
}

static void a_long_series_has_each_step_once_wherever_it_lies(void) {
    enum { RUNS = 700 };
    for (guint period = 48; period <= 52; period++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(period);
        double values[RUNS];
        for (guint i = 0; i < RUNS; i++)
            values[i] = (i / period % 2 ? 0.1 : 0) + g_rand_double_range(random, 0, 0.02);
        g_autoptr(GArray) steps = steps_find(values, RUNS, 0.001);
        g_assert_cmpuint(steps->len, ==, (RUNS - 1) / period);
        for (guint i = 0; i < steps->len; i++)
            g_assert_true(is_near(steps, i, (i + 1) * period));
    }
}

static void two_bad_runs_at_the_seam_of_two_windows_end(void) {
    enum { RUNS = 700 };
    double values[RUNS];
    for (guint i = 0; i < RUNS; i++)
        values[i] =
            (i == 149 || i == 150 || (i >= 300 && i / 25 % 2) ? 0.5 : 0) + 0.002 * sin(i * i);
    g_autoptr(GArray) steps = steps_find(values, RUNS, 0.001);
    g_assert_cmpmem(steps->data, 3 * sizeof(guint), ((guint[]){149, 151, 325}), 3 * sizeof(guint));
}

static void clean_steps_show_in_few_runs(void) {
    g_autoptr(GArray) last = steps_find((double[]){0, 0, 0, 0.2}, 4, 0.001);
    g_autoptr(GArray) none = steps_find((double[]){3, 3, 3, 3, 3}, 5, 0.001);
    g_autoptr(GArray) back = steps_find((double[]){0, 0, 0.2, 0.2, 0, 0}, 6, 0.001);
    g_assert_cmpmem(last->data, last->len * sizeof(guint), (guint[]){3}, sizeof(guint));
    g_assert_cmpuint(none->len, ==, 0);
    g_assert_cmpuint(back->len, ==, 2);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/steps/rates", flat_courses_stay_flat_and_steps_are_placed);
    g_test_add_func("/steps/clean", clean_steps_show_in_few_runs);
    g_test_add_func("/steps/long", a_long_series_has_each_step_once_wherever_it_lies);
    g_test_add_func("/steps/seam", two_bad_runs_at_the_seam_of_two_windows_end);
    return g_test_run();
}
