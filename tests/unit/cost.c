/* The time of a launch, and how many a point gets when they are long. */
#include "jobs/run/rounds.h"
#include "tests/support/points.h"

static struct point *add_point(struct results *source, const char *keys) {
    struct point *point = source_add(source, keys);
    keys_fill_defaults(&point->keys, (const struct option_spec *const[]){sweep_keys, NULL});
    return point;
}

static void add_launch(struct point *point, enum launch_kind kind, enum status status,
                       double seconds) {
    struct launch *launch = launch_create(point->rounds + 1, status);
    launch->kind = kind;
    launch->elapsed = seconds;
    if (kind == LAUNCH_ROUND)
        g_array_append_vals(launch->repetitions, &(struct repetition){seconds, NAN}, 1);
    point_add_launch(point, launch);
}

static void assert_time(const struct point *point, double forecast, enum cost_source source,
                        double each) {
    const struct cost cost = cost_of(point, true, forecast);
    g_assert_cmpint(cost.source, ==, source);
    g_assert_cmpfloat(cost.each, ==, each);
}

static void the_best_source_gives_the_time(void) {
    g_autoptr(Results) source = source_create("e");
    struct point *point = add_point(source, "size=1");
    assert_time(point, NAN, COST_GUESS, 1);
    point->keys.timeout = 9000;
    assert_time(point, NAN, COST_TIMEOUT, 9000);
    g_assert_cmpfloat(cost_of(point, true, NAN).needed, ==, 0);
    point->keys.estimate = 7200;
    assert_time(point, NAN, COST_ESTIMATE, 7200);
    assert_time(point, 5000, COST_FORECAST, 5000);
    assert_time(point, 50000, COST_FORECAST, 9000);
    add_launch(point, LAUNCH_ROUND, STATUS_OK, 4000);
    assert_time(point, 5000, COST_MEASURED, 4000);
}

static void a_launch_that_was_cut_is_a_lower_bound(void) {
    g_autoptr(Results) source = source_create("e");
    struct point *point = add_point(source, "size=1");
    point->keys.estimate = 600;
    add_launch(point, LAUNCH_ROUND, STATUS_PENDING, 3535);
    add_launch(point, LAUNCH_ROUND, STATUS_PENDING, 100);
    add_launch(point, LAUNCH_ROUND, STATUS_FAILED, 9000);
    assert_time(point, NAN, COST_LOWER_BOUND, 3535);
    g_assert_cmpfloat(cost_of(point, true, NAN).needed, >, job_usable_seconds(3600));
    point->keys.estimate = 7200;
    assert_time(point, NAN, COST_ESTIMATE, 7200);

    point->keys.timeout = 8000;
    add_launch(point, LAUNCH_ROUND, STATUS_TIMEOUT, 8000.5);
    g_assert_true(cost_would_time_out(point));
    point->keys.timeout = NAN;
    g_assert_false(cost_would_time_out(point));
    assert_time(point, NAN, COST_LOWER_BOUND, 8000.5);

    add_launch(point, LAUNCH_ROUND, STATUS_OK, 50);
    assert_time(point, NAN, COST_MEASURED, 50);
}

static void a_profile_is_not_priced_by_rounds_that_were_cut(void) {
    g_autoptr(Results) source = source_create("e");
    struct point *point = add_point(source, "size=1;stop_after=20;profile=yes;rounds=1");
    add_launch(point, LAUNCH_ROUND, STATUS_OK, 100);
    record_set(((struct launch *)point->launches->pdata[0])->notes, CUT_NOTE, "stop_after = 20");
    g_assert_cmpint(cost_of(point, false, NAN).source, ==, COST_GUESS);
    point->keys.estimate = 7200;
    g_assert_cmpfloat(cost_of(point, false, NAN).needed, ==, 7200);
}

/* A launch takes `seconds`, and as much again for each point before its own. */
static void run_all(const struct results *source, double seconds) {
    g_autoptr(Schedule) schedule = schedule_create(source->points);
    g_autoptr(Rounds) rounds = rounds_create(schedule, source->points);
    for (const GArray *turns = NULL; (turns = rounds_next(rounds))->len;)
        for (guint i = 0; i < turns->len; i++) {
            const struct turn turn = g_array_index(turns, struct turn, i);
            add_launch(turn.point, turn.kind, STATUS_OK, seconds * (turn.point->slot + 1));
        }
}

static void long_launches_are_few_and_as_planned(void) {
    static const struct {
        const char *keys;
        double seconds;
        uint32_t rounds, profiles;
    } cases[] = {
        {"profile=yes", 60, 6, 3},      {"profile=yes", 61, 3, 1},
        {"profile=2", 7200, 3, 2},      {"profile=no", 7200, 3, 0},
        {"budget=28000", 7200, 3, 0},   {"budget=28800", 7200, 4, 0},
        {"budget=1000000", 7200, 6, 0}, {"rounds=5;profile=yes", 7200, 5, 3},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Results) source = source_create("e");
        struct point *point = add_point(source, cases[i].keys);
        point->keys.estimate = cases[i].seconds;
        g_assert_cmpuint(cost_of(point, true, NAN).launches, ==,
                         cases[i].rounds + cases[i].profiles);
        run_all(source, cases[i].seconds);
        g_assert_cmpuint(point->rounds, ==, cases[i].rounds);
        g_assert_cmpuint(point->profiles, ==, cases[i].profiles);
        g_assert_false(schedule_needs_launch(point));
    }
}

static void a_long_point_does_not_follow_its_short_peer(void) {
    g_autoptr(Results) source = source_create("e");
    const struct point *quick = add_point(source, "variant=a"),
                       *slow = add_point(source, "variant=b");
    run_all(source, 40);
    g_assert_cmpuint(quick->rounds, ==, 6);
    g_assert_cmpuint(slow->rounds, ==, 3);
}

static void a_search_of_long_launches_ends_after_three(void) {
    g_autoptr(Results) source = source_create("e");
    const struct point *best = add_point(source, "variant=a;search=best"),
                       *other = add_point(source, "variant=b;search=best");
    run_all(source, 7200);
    g_assert_cmpuint(best->rounds, ==, 3);
    g_assert_cmpuint(other->rounds, ==, 2);
}

static void no_launch_starts_that_would_not_fit(void) {
    g_autoptr(Results) source = source_create("e");
    struct point *point = add_point(source, "size=1");
    g_autoptr(Schedule) schedule = schedule_create(source->points);
    g_assert_true(schedule_has_time(schedule, point, 0.5));
    g_assert_false(schedule_has_time(schedule, point, -1));
    point->keys.estimate = 7200;
    g_assert_true(schedule_has_time(schedule, point, 7300));
    g_assert_false(schedule_has_time(schedule, point, 7100));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/cost/sources", the_best_source_gives_the_time);
    g_test_add_func("/cost/lower-bound", a_launch_that_was_cut_is_a_lower_bound);
    g_test_add_func("/cost/profile", a_profile_is_not_priced_by_rounds_that_were_cut);
    g_test_add_func("/cost/long", long_launches_are_few_and_as_planned);
    g_test_add_func("/cost/peers", a_long_point_does_not_follow_its_short_peer);
    g_test_add_func("/cost/search", a_search_of_long_launches_ends_after_three);
    g_test_add_func("/cost/fit", no_launch_starts_that_would_not_fit);
    return g_test_run();
}
