/* The guess of a launch's time, from points whose launches follow a known law. */
#include "jobs/run/guess.h"
#include "jobs/run/schedule.h"

#include <math.h>

static struct point *add(GPtrArray *points, struct experiment *experiment, const char *variant,
                         int cores, int size) {
    struct point *point = point_create(experiment);
    record_set(point->request, "variant", variant);
    record_set_count(point->request, "cores", cores);
    record_set_count(point->request, "size", size);
    keys_merge(&point->keys, point->request);
    g_ptr_array_add(points, point);
    g_ptr_array_add(experiment->points, point);
    return point;
}

static double truth(int cores, int size) {
    return 0.5 + 0.01 * size * size / cores;
}

static void unseen_points_follow_their_series(void) {
    struct experiment *experiment = experiment_create("e", "w", "");
    experiment_set_column(experiment, "variant", ROLE_METHOD, NULL);
    experiment_set_column(experiment, "cores", ROLE_RESOURCE, NULL);
    experiment_set_column(experiment, "size", ROLE_PROBLEM, NULL);
    g_autoptr(GPtrArray) points = g_ptr_array_new_with_free_func((GDestroyNotify)point_destroy);
    for (int cores = 1; cores <= 8; cores *= 2)
        for (int size = 10; size <= 160; size *= 2) {
            struct launch *launch = launch_create(1, STATUS_OK);
            launch->elapsed = truth(cores, size);
            g_array_append_val(launch->repetitions, ((struct repetition){1, NAN}));
            point_add_launch(add(points, experiment, "a", cores, size), launch);
        }
    struct guesses *guesses = guesses_create(points);
    static const int targets[][2] = {{4, 640}, {16, 40}, {16, 320}};
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        const int cores = targets[i][0], size = targets[i][1];
        const double guess =
            guesses_launch_seconds(guesses, add(points, experiment, "a", cores, size));
        g_assert_cmpfloat_with_epsilon(guess / truth(cores, size), 1, 0.02);
    }
    g_assert_true(isnan(guesses_launch_seconds(guesses, add(points, experiment, "b", 4, 640))));
    guesses_destroy(guesses);

    struct point *large = add(points, experiment, "a", 2, 1000);
    large->keys.rounds = 3;
    g_autoptr(Schedule) schedule = schedule_create(points);
    g_assert_cmpfloat_with_epsilon(schedule_cost(schedule, large).seconds, 3 * truth(2, 1000), 300);
    experiment_destroy(experiment);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/guess/series", unseen_points_follow_their_series);
    return g_test_run();
}
