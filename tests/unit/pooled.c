/* Intervals from two to five launches: how often they cover, and how wide they are. */
#include "common/statistics/pooled.h"
#include "common/statistics/ratio.h"
#include "tests/support/studies.h"

enum { MOST_POINTS = 7 };

static GPtrArray *no_measurements(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)measurement_destroy);
}

static GArray *add_point(GPtrArray *series) {
    struct measurement *measurement = g_new0(struct measurement, 1);
    measurement->samples = g_array_new(false, false, sizeof(struct sample));
    g_ptr_array_add(series, measurement);
    return measurement->samples;
}

static void estimate_series(const GPtrArray *series, bool is_rounded, struct estimate *estimates) {
    g_autoptr(GArray) all = pooled_series(series, is_rounded);
    for (guint i = 0; i < all->len; i++)
        estimates[i] = g_array_index(all, struct pooled, i).estimate;
}

/* ---- Simulations ---- */

/* Each gives the logarithm of a launch, with its median at 0. `place` goes from 0 to 1 along the
 * series. */
static double steady(GRand *random, G_GNUC_UNUSED double place) {
    return 0.02 * normal(random);
}

/* One launch in five is 15% slower. The median is then at 0.319 sigma of the others. */
static double humped(GRand *random, G_GNUC_UNUSED double place) {
    return 0.02 * (normal(random) - 0.319) + (g_rand_double(random) < 0.2 ? log(1.15) : 0);
}

static double equal_humps(GRand *random, G_GNUC_UNUSED double place) {
    return (g_rand_boolean(random) ? 0.05 : -0.05) + 0.02 * normal(random);
}

/* From 1% to 8%. */
static double growing(GRand *random, double place) {
    return 0.01 * pow(8, place) * normal(random);
}

static double one_wild(GRand *random, double place) {
    return (place == 0.5 ? 0.2 : 0.02) * normal(random);
}

struct setting {
    double (*noise)(GRand *random, double place);
    guint points, launches;
    guint launches_in_job; /* 0 if there are no jobs; else each has a normal offset of 5% */
};

struct outcome {
    double times, speedups; /* the shares that are covered */
    double last;            /* that of the last point's time */
    double reach;           /* the median of how far the first point's interval reaches */
};

static GPtrArray *simulate_series(struct setting setting, GRand *random) {
    GPtrArray *series = no_measurements();
    GQuark job = 0;
    for (guint p = 0; p < setting.points; p++) {
        GArray *samples = add_point(series);
        const double place = setting.points > 1 ? p / (setting.points - 1.0) : 1;
        double offset = 0;
        for (guint i = 0; i < setting.launches; i++) {
            if (setting.launches_in_job && i % setting.launches_in_job == 0) {
                job++;
                offset = 0.05 * normal(random);
            }
            const struct sample sample = {exp(offset + setting.noise(random, place)), job, i + 1};
            g_array_append_val(samples, sample);
        }
    }
    return series;
}

static bool covers_one(struct estimate estimate) {
    return estimate.low <= 1 && 1 <= estimate.high;
}

static int trial_count(void) {
    return g_test_slow() ? 20000 : 500;
}

/* A lone point's base is the lone point of the trial before. */
static struct outcome simulate(struct setting setting) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const int trials = trial_count();
    g_autofree double *reaches = g_new(double, trials);
    struct outcome outcome = {0};
    struct estimate estimates[MOST_POINTS] = {{1, 1, 1}};
    for (int trial = 0; trial < trials; trial++) {
        g_autoptr(GPtrArray) series = simulate_series(setting, random);
        const struct estimate before = estimates[0];
        estimate_series(series, false, estimates);
        for (guint p = 0; p < setting.points; p++)
            outcome.times += covers_one(estimates[p]) / (double)setting.points / trials;
        for (guint p = 1; p < setting.points; p++)
            outcome.speedups += covers_one(ratio_of_estimates(estimates[p], estimates[0])) /
                                (setting.points - 1.0) / trials;
        if (setting.points == 1)
            outcome.speedups +=
                covers_one(ratio_of_estimates(estimates[0], before)) / (double)trials;
        outcome.last += covers_one(estimates[setting.points - 1]) / (double)trials;
        reaches[trial] = log(estimates[0].high / estimates[0].low) / 2;
    }
    outcome.reach = sampling_median(reaches, (size_t)trials);
    g_test_message("%u points of %u: times %.1f%%, the last %.1f%%, speed-ups %.1f%%, reach %.1f%%",
                   setting.points, setting.launches, 100 * outcome.times, 100 * outcome.last,
                   100 * outcome.speedups, 100 * outcome.reach);
    return outcome;
}

static void assert_about_at_least(double found, double claim) {
    g_assert_cmpfloat(found, >, claim - 3 * sqrt(claim * (1 - claim) / trial_count()));
}

/* `-m slow` runs more trials. */
static void intervals_cover_times_and_speedups(void) {
    static const struct {
        const char *name;
        double (*noise)(GRand *, double);
        guint launches_in_job;
        double claim;
    } shapes[] = {{"steady", steady, 0, 0.96},           {"humped", humped, 0, 0.95},
                  {"equal humps", equal_humps, 0, 0.93}, {"growing", growing, 0, 0.95},
                  {"one wild", one_wild, 0, 0.95},       {"a job each", steady, 1, 0.96},
                  {"two in a job", steady, 2, 0.96}};
    static const guint lengths[] = {1, 3, 7};
    for (size_t s = 0; s < G_N_ELEMENTS(shapes); s++) {
        g_test_message("%s", shapes[s].name);
        for (size_t l = 0; l < G_N_ELEMENTS(lengths); l++)
            for (guint launches = MAX(shapes[s].launches_in_job + 1, 2); launches < SAMPLING_FEWEST;
                 launches++) {
                const struct outcome outcome = simulate((struct setting){
                    shapes[s].noise, lengths[l], launches, shapes[s].launches_in_job});
                assert_about_at_least(outcome.times, shapes[s].claim);
                assert_about_at_least(outcome.speedups, shapes[s].claim);
                assert_about_at_least(outcome.last, 0.92);
            }
    }
}

static void a_series_narrows_the_interval(void) {
    g_assert_cmpfloat_with_epsilon(simulate((struct setting){steady, 1, 2, 0}).reach, 0.2, 0.03);
    g_assert_cmpfloat(simulate((struct setting){steady, 7, 2, 0}).reach, <, 0.05);
    g_assert_cmpfloat(simulate((struct setting){steady, 7, 3, 0}).reach, <, 0.035);
    g_assert_cmpfloat(simulate((struct setting){one_wild, 7, 3, 0}).reach, <, 0.037);
}

/* This is why such points have a caveat. */
static void one_job_hides_its_offset(void) {
    g_assert_cmpfloat(simulate((struct setting){steady, 7, 3, 3}).times, <, 0.6);
}

/* ---- Known answers ---- */

static void assert_interval(struct estimate estimate, double low, double high) {
    g_assert_cmpfloat_with_epsilon(estimate.low, low, 1e-3 * fabs(low) + 1e-12);
    g_assert_cmpfloat_with_epsilon(estimate.high, high, 1e-3 * fabs(high) + 1e-12);
}

static struct estimate lone(const double *values, size_t count, bool is_rounded) {
    g_autoptr(GPtrArray) series = no_measurements();
    GArray *samples = add_point(series);
    for (size_t i = 0; i < count; i++)
        g_array_append_vals(samples, &(struct sample){.value = values[i]}, 1);
    struct estimate estimate = NO_ESTIMATE;
    estimate_series(series, is_rounded, &estimate);
    return estimate;
}

/* Student's t with one degree of freedom leaves 1.5% above 21.205. */
static void odd_samples_get_sane_intervals(void) {
    assert_interval(lone((double[]){100, 102}, 2, false), 81.87, 124.59);
    assert_interval(lone((double[]){12, 12, 12}, 3, true), 11.5, 12.5);
    assert_interval(lone((double[]){0.07, 0.07}, 2, true), 0.065, 0.075);
    assert_interval(lone((double[]){4096, 4096, 4096}, 3, false), 4096, 4096);
    assert_interval(lone((double[]){0, 0}, 2, true), 0, 0);
    assert_interval(lone((double[]){0, 2}, 2, true), 0, 22.205);
    assert_interval(lone((double[]){-5, -3}, 2, true), -25.205, 17.205);
    assert_interval(lone((double[]){3, 30}, 2, false), 1, 90);
}

/* ---- In a study ---- */

/* All four points have the same noise, so the error of each is ln(1.02) / 2 with four degrees of
 * freedom, for which t is 3.298. */
static void speedups_and_findings_have_intervals(void) {
    g_autoptr(Study) study = study_of("variant,cores,seconds\n"
                                      "serial,1,800\nserial,1,816\n"
                                      "mpi,2,400\nmpi,2,408\nmpi,4,200\nmpi,4,204\n"
                                      "mpi,8,100\nmpi,8,102\nmpi,16,50\nmpi,16,51\nmpi,32,70\n");
    const struct entry *entry = point_of(study, "cores = 8");
    assert_interval(entry->value, 97.75, 104.35);
    /* The serial run borrows from all five points, so its t is 3.003. */
    assert_interval(entry->base->value, 784.29, 832.35);
    assert_interval(entry->speedup, 7.654, 8.361);
    assert_interval(entry->efficiency, 0.9568, 1.0452);
    g_assert_true(isnan(point_of(study, "cores = 32")->value.low));
    g_assert_true(isnan(point_of(study, "cores = 32")->speedup.low));
    g_autofree char *report = report_of(study);
    g_assert_nonnull(strstr(report, "Without an interval, which takes two samples"));
    const struct estimate gain = entry_cost_ratio(entry, point_of(study, "cores = 16"), 1).value;
    assert_interval(gain, 1.9098, 2.0945);
}

static void each_series_keeps_its_own_noise(void) {
    g_autoptr(Study) study = study_of("variant,cores,seconds\n"
                                      "calm,1,400\ncalm,1,408\ncalm,2,200\ncalm,2,204\n"
                                      "calm,4,100\ncalm,4,102\nloud,1,400\nloud,1,600\n"
                                      "loud,2,200\nloud,2,300\nloud,4,100\nloud,4,150\n");
    /* With three degrees of freedom t is 3.896. */
    assert_interval(point_of(study, "variant = calm and cores = 4")->value, 97.17, 104.97);
    assert_interval(point_of(study, "variant = loud and cores = 4")->value, 55.59, 269.8);
}

static void add_run(struct results *results, const char *id, const char *job) {
    const struct run run = {.id = g_intern_string(id), .job = g_intern_string(job)};
    g_ptr_array_add(results->runs, g_memdup2(&run, sizeof run));
}

/* A launch for each letter of `runs`, which names its run. They differ by `step`. */
static struct point *add_launches(struct results *results, const char *size, const char *runs,
                                  double step) {
    struct point *point = point_create(results->experiments->pdata[0]);
    g_snprintf(point->id, sizeof point->id, "%u", results->points->len);
    g_strlcpy(point->problem, size, sizeof point->problem);
    point_ask(point, "size", size);
    results_add_point(results, point);
    for (guint i = 0; runs[i]; i++) {
        struct launch *launch = launch_create(i + 1, STATUS_OK);
        launch->run = g_intern_string((char[]){runs[i], '\0'});
        launch->pass = i + 1;
        g_array_append_vals(launch->repetitions, &(struct repetition){100 + i * step, NAN}, 1);
        if (i > 0)
            record_set(launch->notes, EXTRACT_NOTE, "extract.flops matched nothing.");
        point_add_launch(point, launch);
    }
    return point;
}

static void assert_caveats(const struct study *study, const char *point, const char *expected) {
    g_autofree char *caveats = entry_caveats(point_of(study, point));
    g_assert_cmpstr(caveats, ==, expected);
}

static void a_report_says_where_launches_come_from(void) {
    struct results *results = results_create("made");
    g_ptr_array_add(results->experiments, experiment_create("solve", "command", NULL));
    experiment_set_column(results->experiments->pdata[0], "size", ROLE_PROBLEM, NULL);
    add_run(results, "a", "71");
    add_run(results, "b", "71");
    add_run(results, "c", "72");
    add_run(results, "d", NULL);
    add_launches(results, "1", "aaa", 1);
    add_launches(results, "2", "aab", 1);
    add_launches(results, "3", "aac", 1);
    add_launches(results, "4", "ddd", 1);
    point_ask(add_launches(results, "5", "ddd", 1), "precision", "0.01");
    point_ask(add_launches(results, "6", "aa", 0.01), "imported", "yes");
    g_autoptr(Study) study = study_create();
    study_add(study, results);
    study->command = g_strdup("shoal report made");
    g_assert_true(study_analyse(study, NULL, NULL, NULL));
    assert_caveats(study, "size = 1", "one job");
    assert_caveats(study, "size = 2", "one job");
    assert_caveats(study, "size = 3", "");
    assert_caveats(study, "size = 4", "");
    assert_caveats(study, "size = 5", "imprecise");
    assert_caveats(study, "size = 6", "imported");
    g_assert_cmpfloat(point_of(study, "size = 3")->value.high, >,
                      point_of(study, "size = 4")->value.high + 2);
    assert_interval(point_of(study, "size = 6")->value, 99.9, 100.11);
    g_autofree char *report = report_of(study);
    static const char *const sentences[] = {
        "2 ran in one job each, so their intervals leave out the variation between allocations.",
        "Shoal did not see how they ran", "In 11 launches: extract.flops matched nothing."};
    for (size_t i = 0; i < G_N_ELEMENTS(sentences); i++)
        if (!strstr(report, sentences[i]))
            g_test_fail_printf("no \"%s\" in:\n%s", sentences[i], report);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/pooled/coverage", intervals_cover_times_and_speedups);
    g_test_add_func("/pooled/width", a_series_narrows_the_interval);
    g_test_add_func("/pooled/one-job", one_job_hides_its_offset);
    g_test_add_func("/pooled/odd", odd_samples_get_sane_intervals);
    g_test_add_func("/pooled/study", speedups_and_findings_have_intervals);
    g_test_add_func("/pooled/series", each_series_keeps_its_own_noise);
    g_test_add_func("/pooled/origins", a_report_says_where_launches_come_from);
    return g_test_run();
}
