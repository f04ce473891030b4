/* Bases, speed-ups and the sentences about them, on small tables with known answers. */
#include "analysis/study/axes.h"
#include "tests/support/machine.h"
#include "tests/support/studies.h"

#include <math.h>

static void assert_scaling(const struct study *study, const char *point, double base_seconds,
                           double speedup, double efficiency) {
    const struct entry *entry = point_of(study, point);
    g_assert_nonnull(entry->base);
    g_assert_cmpfloat(entry->base->value.median, ==, base_seconds);
    g_assert_cmpfloat_with_epsilon(entry->speedup.median, speedup, 1e-12);
    g_assert_cmpfloat_with_epsilon(entry->efficiency.median, efficiency, 1e-12);
}

static void assert_says(const struct study *study, const char *words) {
    g_autofree char *report = report_of(study);
    if (!strstr(report, words))
        g_test_fail_printf("no \"%s\" in:\n%s", words, report);
}

static void the_base_is_the_best_serial_of_the_same_kind(void) {
    g_autoptr(Study) study = study_of("experiment,variant,stencil,halo,size,cores,seconds\n"
                                      "a,naive,bits,,10,1,12\n"
                                      "a,tuned,bits,,10,1,8\n"
                                      "a,tuned,plain,,10,1,80\n"
                                      "a,tuned,bits,,20,1,32\n"
                                      "b,ranks,bits,1,10,1,7\n"
                                      "b,ranks,bits,1,10,4,2.5\n"
                                      "b,ranks,plain,1,10,4,20\n"
                                      "b,ranks,bits,1,20,4,10\n");
    const char *point = "stencil = bits and size = 10 and cores = 4";
    assert_scaling(study, point, 8, 3.2, 0.8);
    assert_scaling(study, "stencil = plain and cores = 4", 80, 4, 1);
    assert_scaling(study, "size = 20 and cores = 4", 32, 3.2, 0.8);
    g_assert_cmpfloat_with_epsilon(point_of(study, point)->serial_fraction, 1.0 / 12, 1e-12);
    assert_says(study, "fastest serial run");
    assert_says(study, "tuned, 8.00 s");
}

static void without_a_serial_run_it_is_the_fewest_cores(void) {
    g_autoptr(Study) study = study_of("variant,cores,seconds\nx,8,3\nx,2,9\ny,4,5\ny,8,4\n");
    assert_scaling(study, "variant = x and cores = 8", 9, 3, 0.75);
    assert_scaling(study, "variant = y and cores = 8", 5, 1.25, 0.625);
    assert_says(study, "fewest cores");
}

static void another_label_is_no_base(void) {
    g_autoptr(Study) study = study_of("label,variant,cores,seconds\nlaptop,serial,1,50\n"
                                      "cluster,mpi,2,6\ncluster,mpi,4,4\n");
    assert_scaling(study, "cores = 4", 6, 1.5, 0.75);
}

static struct study *study_against(const char *csv, const char *baseline) {
    struct study *study = study_create();
    study_add(study,
              import_text("t.csv", g_strdup(csv), &(struct import_options){0}, study->notes, NULL));
    study->command = g_strdup("");
    g_assert_true(study_analyse(study, NULL, baseline, NULL));
    return study;
}

static void a_baseline_picks_the_base(void) {
    const char *csv = "variant,size,seconds\nlist,1,4\nheap,1,2\nlist,2,16\nheap,2,4\nheap,3,7\n";
    g_autoptr(Study) chosen = study_against(csv, "variant = list");
    g_assert_cmpfloat(point_of(chosen, "variant = heap and size = 2")->speedup.median, ==, 4);
    g_assert_null(point_of(chosen, "size = 3")->base);
    assert_says(chosen, "the baseline \"variant = list\" picks");
    assert_says(chosen, "picks no point of the same problem for 1 of 5 series");
}

static void each_machine_has_its_own_base(void) {
    g_autoptr(Study) cpus =
        study_of("variant,machine,cores,seconds\nserial,old,1,80\nmpi,old,4,25\n"
                 "mpi,new,8,6\nmpi,new,16,4\n");
    assert_scaling(cpus, "cores = 4", 80, 3.2, 0.8);
    assert_scaling(cpus, "cores = 16", 6, 1.5, 0.75);
    assert_says(cpus, "base (mpi, machine=new, cores=8, 6.00 s)");
    const char *csv = "machine,gpus,seconds\na100,1,8\na100,4,2.5\nv100,2,10\nv100,4,8\n";
    g_autoptr(Study) silent = study_against(csv, "gpus = 1");
    assert_scaling(silent, "machine = v100 and gpus = 4", 10, 1.25, 0.625);
    g_autoptr(Study) asked = study_against(csv, "machine = v100");
    assert_scaling(asked, "machine = a100 and gpus = 4", 10, 4, 2);
}

static void weak_scaling_compares_shares(void) {
    g_autoptr(Study) study = study_of("scaling,variant,size,cores,seconds\nweak,serial,100,1,2\n"
                                      "weak,mpi,100,1,2.2\nweak,mpi,400,4,2.5\nweak,mpi,800,8,4\n");
    assert_scaling(study, "cores = 4", 2, 3.2, 0.8);
    assert_scaling(study, "cores = 8", 2, 4, 0.5);
    g_assert_true(isnan(point_of(study, "cores = 8")->serial_fraction));
}

static void a_wrong_answer_is_no_base(void) {
    g_autoptr(Study) study = study_of("variant,size,cores,seconds,checksum\nserial,1,1,8,0xa\n"
                                      "mpi,1,2,4,0xb\nserial,2,1,8,0xc\nmpi,2,2,5,0xc\n");
    const struct entry *wrong = point_of(study, "size = 1 and cores = 2");
    g_assert_cmpint(entry_status(wrong), ==, STATUS_MISMATCH);
    g_assert_null(wrong->base);
    g_assert_cmpuint(wrong->view->measured->len, ==, 2);
    g_assert_true(point_of(study, "size = 2 and cores = 2")->derived->check.is_confirmed);
}

/* Weak scaling, a baseline and a second source each add to what is known of a point. */
static void analysis_changes_no_point(void) {
    g_autoptr(Study) study = study_create();
    for (int source = 0; source < 2; source++) {
        char *csv = g_strdup_printf("scaling,size,cores,seconds,checksum\n"
                                    "weak,10,1,2,%d\nweak,30,1,4,7\nweak,20,2,2,8\n",
                                    source);
        struct results *results =
            import_text("t.csv", csv, &(struct import_options){0}, study->notes, NULL);
        experiment_set_column(results->experiments->pdata[0], "size", ROLE_PROBLEM, NULL)->grows =
            true;
        study_add(study, results);
    }
    const struct entry *first = study->points->pdata[0];
    g_autoptr(Record) before = keys_to_record(&first->point->keys);
    g_assert_true(study_analyse(study, NULL, "cores = 1", NULL));
    g_autoptr(Record) after = keys_to_record(&first->point->keys);
    g_assert_cmpint(entry_status(first), ==, STATUS_MISMATCH);
    g_assert_cmpint(point_status(first->point), ==, STATUS_OK);
    g_assert_cmpstr(entry_key(first, "size per core"), ==, "10");
    g_assert_cmpuint(record_size(after), ==, record_size(before));
}

static void an_unpaired_speedup_has_one_interval(void) {
    g_autoptr(GString) csv = g_string_new("threads,seconds\n");
    for (int i = 0; i < 6; i++)
        g_string_append_printf(csv, "1,%d\n2,%d\n", 100 + 4 * i, 50 + 2 * i);
    g_autoptr(Study) study = study_of(csv->str);
    const struct entry *entry = point_of(study, "threads = 2");
    const struct estimate in_findings = entry_cost_ratio(entry->base, entry, 1).value;
    const struct estimate in_compare =
        ratio_to_reference(entry_measurement(entry, METRIC_TIME),
                           entry_measurement(entry->base, METRIC_TIME), 1)
            .value;
    g_assert_cmpfloat(entry->speedup.median, ==, 2);
    /* Welch's, with a t of 2.6338 and logarithms whose deviation is 0.06820. */
    g_assert_cmpfloat_with_epsilon(log(entry->speedup.high / 2), 2.6338 * 0.06820 / sqrt(3), 1e-4);
    g_assert_cmpmem(&entry->speedup, sizeof in_findings, &in_findings, sizeof in_findings);
    g_assert_cmpmem(&entry->speedup, sizeof in_compare, &in_compare, sizeof in_compare);
}

/* The second run is twice as slow, and the third three times. No round has both 1 and 4 threads. */
static void drift_cancels_through_rounds_that_some_points_share(void) {
    static const struct {
        int threads, first, last;
    } points[] = {{1, 1, 7}, {2, 1, 20}, {4, 8, 13}, {8, 14, 16}};
    for (int is_rate = 0; is_rate < 2; is_rate++) {
        g_autoptr(GString) csv =
            g_string_new(is_rate ? "threads,round,GB/s\n" : "threads,round,seconds\n");
        for (size_t p = 0; p < G_N_ELEMENTS(points); p++)
            for (int round = points[p].first; round <= points[p].last; round++) {
                const double time = 8.0 / points[p].threads * (round > 13 ? 3 : round > 7 ? 2 : 1);
                g_string_append_printf(csv, "%d,%d,%.12f\n", points[p].threads, round,
                                       is_rate ? 24 / time : time);
            }
        g_autoptr(Study) study = study_of(csv->str);
        for (int threads = 2; threads <= 8; threads *= 2) {
            g_autofree char *name = g_strdup_printf("threads = %d", threads);
            const struct entry *entry = point_of(study, name);
            g_assert_cmpfloat_with_epsilon(entry->speedup.median,
                                           entry_cost(entry->base) / entry_cost(entry), 1e-9);
            g_assert_cmpint(entry->is_paired, ==, threads == 2);
            /* Three launches are too few to adjust. */
            g_assert_cmpfloat_with_epsilon(entry->speedup.median, threads < 8 ? threads : 16 / 3.0,
                                           1e-9);
        }
        /* The point with the most samples keeps its median. */
        g_assert_cmpfloat_with_epsilon(point_of(study, "threads = 2")->value.median,
                                       is_rate ? 3 : 8, 1e-9);
    }
}

/* On so many threads the true speed-up is as many. The last point is the one to judge. On the
 * machine "lopsided", only that has a second hump: 40% of its launches take half as long again. */
static struct study *simulate(const char *kind, int points, int rounds, bool is_paired,
                              guint32 seed) {
    const bool is_lopsided = g_str_equal(kind, "lopsided");
    g_autoptr(Machine) machine = machine_create(is_lopsided ? "steady" : kind, seed);
    g_autoptr(GRand) random = g_rand_new_with_seed(~seed);
    g_autoptr(GString) csv =
        g_string_new(is_paired ? "threads,seconds,round\n" : "threads,seconds\n");
    for (int round = 1; round <= rounds; round++)
        for (int turn = 1; turn <= points; turn++) {
            const int threads = round % 2 ? turn : points + 1 - turn;
            /* That hump moves the median up by 0.967 deviations of 3%. */
            const double hump = !is_lopsided || threads < points
                                    ? 1
                                    : (g_rand_double(random) < 0.4 ? 1.5 : 1) / exp(0.029);
            g_string_append_printf(csv, "%d,%.6f", threads, hump * machine_next(machine) / threads);
            g_string_append_printf(csv, is_paired ? ",%d\n" : "\n", round);
        }
    return study_of(csv->str);
}

/* `-m slow` runs more trials, and `--verbose` shows the figures. */
static void speedups_are_unbiased_and_covered(void) {
    static const struct {
        const char *kind;
        int points, rounds;
        bool is_paired;
        double typical_error;
    } cases[] = {{"steady", 2, 6, true, 0.02},        {"steady", 6, 20, true, 0.012},
                 {"drifting", 2, 20, true, 0.01},     {"drifting", 6, 20, true, 0.015},
                 {"humped", 2, 20, true, 0.015},      {"humped", 6, 20, true, 0.04},
                 {"alternating", 2, 21, true, 0.003}, {"lopsided", 2, 40, true, 0.025},
                 {"lopsided", 6, 40, true, 0.025},    {"steady", 2, 6, false, 0.02},
                 {"humped", 2, 20, false, 0.07},      {"lopsided", 2, 40, false, 0.025}};
    const int trials = g_test_slow() ? 2000 : 100;
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        g_autofree double *errors = g_new(double, trials), *sizes = g_new(double, trials);
        int covered = 0;
        for (int seed = 0; seed < trials; seed++) {
            g_autoptr(Study) study = simulate(cases[c].kind, cases[c].points, cases[c].rounds,
                                              cases[c].is_paired, (guint32)seed);
            const struct entry *last = entries_last(
                ((const struct section *)study->sections->pdata[0])->objective->measured);
            g_assert_cmpfloat(last->speedup.median, ==,
                              last->base->value.median / last->value.median);
            errors[seed] = log(last->efficiency.median);
            sizes[seed] = fabs(errors[seed]);
            covered += last->efficiency.low <= 1 && 1 <= last->efficiency.high;
        }
        const double bias = sampling_median(errors, (size_t)trials),
                     error = sampling_median(sizes, (size_t)trials);
        g_test_message("%s, %d points, %d %s rounds: bias %.2f%%, error %.2f%%, %.1f%% covered",
                       cases[c].kind, cases[c].points, cases[c].rounds,
                       cases[c].is_paired ? "paired" : "unpaired", 100 * bias, 100 * error,
                       100.0 * covered / trials);
        g_assert_cmpfloat(fabs(bias), <, 0.6 * cases[c].typical_error);
        g_assert_cmpfloat(error, <, cases[c].typical_error);
        g_assert_cmpint(covered, >=, trials * (g_test_slow() ? 90 : 87) / 100);
    }
}

static void keys_that_follow_others_make_no_axis(void) {
    g_autoptr(Study) study = study_of("variant,size,width,ranks,threads,seconds\n"
                                      "openmp,1,10,1,1,8\nopenmp,1,10,1,2,4\nmpi,1,10,2,1,4\n"
                                      "openmp,2,20,1,2,16\n");
    g_autofree char *title = entry_title_but(point_of(study, "variant = mpi"), NULL);
    g_assert_cmpstr(title, ==, "mpi, size=1, cores=2");
}

static void a_report_says_what_could_not_be_measured(void) {
    g_autoptr(Study) untimed = study_of("variant,seconds\na,0\nb,5\n");
    assert_says(untimed, "Too short for the timer");
    g_autoptr(Study) uncounted = study_of("cores,seconds,counter.MEM,counters_note\n"
                                          "1,4,unavailable,no MSRs\n2,3,unavailable,no MSRs\n");
    assert_says(uncounted, "The counters are unavailable: no MSRs");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/speedup/serial", the_base_is_the_best_serial_of_the_same_kind);
    g_test_add_func("/speedup/fewest-cores", without_a_serial_run_it_is_the_fewest_cores);
    g_test_add_func("/speedup/label", another_label_is_no_base);
    g_test_add_func("/speedup/baseline", a_baseline_picks_the_base);
    g_test_add_func("/speedup/machines", each_machine_has_its_own_base);
    g_test_add_func("/speedup/weak", weak_scaling_compares_shares);
    g_test_add_func("/speedup/mismatch", a_wrong_answer_is_no_base);
    g_test_add_func("/speedup/const", analysis_changes_no_point);
    g_test_add_func("/speedup/intervals", an_unpaired_speedup_has_one_interval);
    g_test_add_func("/speedup/drift", drift_cancels_through_rounds_that_some_points_share);
    g_test_add_func("/speedup/coverage", speedups_are_unbiased_and_covered);
    g_test_add_func("/speedup/axes", keys_that_follow_others_make_no_axis);
    g_test_add_func("/speedup/gaps", a_report_says_what_could_not_be_measured);
    return g_test_run();
}
