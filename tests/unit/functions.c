/* Functions: their names, their counts in bounded memory, and what is said of made-up profiles. */
#include "analysis/compare/compare.h"
#include "common/files.h"
#include "common/hits.h"
#include "jobs/profile/demangle.h"
#include "tests/support/claims.h"
#include "tests/support/studies.h"

#include <string.h>

static void names_are_those_of_the_source(void) {
    static const char *const names[][2] = {
        {"solve", "solve"},
        {"solve._omp_fn.3", "solve"},
        {"solve.omp_outlined_debug__", "solve"},
        {"solve.constprop.0.isra.0", "solve"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {".omp_outlined..2", ""},
        {"dgemm_", "dgemm"},
        {"x_solve_._omp_fn.0", "x_solve"},
        {"MAIN__", "MAIN"},
        {"__halo_MOD_exchange", "halo::exchange"},
        {"halo_mp_exchange_", "halo::exchange"},
        {"_QMhaloPexchange", "halo::exchange"},
        {"_ZNK6Solver4stepEid._omp_fn.1", "Solver::step"},
        {"_ZN12_GLOBAL__N_15sweepEv", "sweep"},
        {"_Z5relaxIdESt6vectorIT_SaIS1_EEi", "relax<>"},
        {"_ZN4GridIdLi3EEclEii", "Grid<>::operator()"},
        {"_ZltRK4CellS1_", "operator<"},
        {"_Znwm", "operator new"},
        {"_ZZ4mainENKUliE_clEi", "main::{lambda#1}::operator()"},
        {"_Zbroken", "_Zbroken"},
        {"__phys.impl_MOD_helper1", "phys::helper1"},
        {"_ZN1r5plain17hb83ef540e2cc2d14E", "r::plain"},
        {"main.partition", "main.partition"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *name = demangled(names[i][0]);
        g_assert_cmpstr(name, ==, names[i][1]);
    }
}

static void runtimes_are_told_from_programs(void) {
    g_assert_cmpint(owner_of_object("/opt/cray/lib/libmpi_gnu_123.so.12"), ==, OWNER_MPI);
    g_assert_cmpint(owner_of_object("/lib/openmpi3/mca_btl_vader.so"), ==, OWNER_MPI);
    g_assert_cmpint(owner_of_object("/numpy.libs/libgomp-a34b3233.so.1"), ==, OWNER_OPENMP);
    g_assert_cmpint(owner_of_object("/lib/libc-2.28.so"), ==, OWNER_SYSTEM);
    g_assert_cmpint(owner_of_object("/libmpi.so/libmpfr.so.6"), ==, OWNER_PROGRAM);
    g_assert_cmpint(owner_of_object("/lib/libcblas.so"), ==, OWNER_PROGRAM);
    g_assert_cmpint(owner_of_object("/app/libmpi_helpers.so"), ==, OWNER_PROGRAM);
    g_assert_cmpint(owner_of_object("/app/libpsmile.so"), ==, OWNER_PROGRAM);
    const char *proof = NULL;
    g_assert_cmpint(owner_of_symbol("gomp_team_barrier_wait_end", &proof), ==, OWNER_OPENMP);
    g_assert_cmpint(owner_of_symbol("MPIDI_CH3I_Progress", &proof), ==, OWNER_MPI);
    g_assert_cmpint(owner_of_symbol("mpi_halo_swap", &proof), ==, OWNER_PROGRAM);
}

/* Three ranks on two nodes, each with one hot address and many cold ones of its own. */
static void nodes_add_up_within_bounds(void) {
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    const GQuark object = g_quark_from_static_string("/a.out");
    for (uint64_t rank = 0; rank < 3; rank++) {
        g_autoptr(HitTable) own = hit_table_create();
        own->ranks = 1;
        own->memory = rank < 2 ? 100 : 150;
        hit_table_add(own, (struct hit){object, 1, .count = 1000});
        for (uint64_t cold = 0; cold < MOST_HITS; cold++)
            hit_table_add(own, (struct hit){object, 2 + rank + 3 * cold, .count = 1});
        g_assert_true(hit_table_save(own, folder, rank < 2 ? "n1" : "n2", NULL));
    }
    g_autoptr(GPtrArray) files = files_list(folder, "", NULL);
    g_autoptr(HitTable) all = hit_table_load(folder, NULL);
    files_remove_tree(folder);
    struct hit sum = {0};
    for (guint i = 0; i < all->hits->len; i++)
        hit_add(&sum, &g_array_index(all->hits, struct hit, i));
    g_assert_cmpuint(files->len, ==, 2);
    g_assert_cmpuint(all->ranks, ==, 3);
    g_assert_cmpfloat(all->memory, ==, 200);
    g_assert_cmpuint(all->hits->len, <=, MOST_HITS + 1);
    g_assert_cmpuint(sum.count, ==, 3 * (1000 + (uint64_t)MOST_HITS));
    g_assert_cmpuint(g_array_index(all->hits, struct hit, 1).count, ==, 3000);
}

struct made_profile {
    double assemble, read_mesh, waiting, samples;
};

static void add_profile(struct point *point, struct made_profile made, const char *file) {
    struct launch *launch = launch_create(1, STATUS_OK);
    launch->kind = LAUNCH_PROFILE;
    g_autofree char *assemble = g_strconcat("file=", file, "\tfunction=assemble", NULL);
    const char *read_mesh = g_intern_string("file=io.c\tfunction=read_mesh");
    launch_observe(launch, METRIC_FUNCTIONS, g_intern_string(assemble), made.assemble);
    launch_observe(launch, METRIC_FUNCTIONS, read_mesh, made.read_mesh);
    launch_observe(launch, METRIC_SERIAL_FUNCTIONS, read_mesh, made.read_mesh);
    launch_observe(launch, METRIC_FUNCTIONS, g_intern_string("function=(waiting in MPI)"),
                   made.waiting);
    launch_observe(launch, METRIC_FUNCTION_SAMPLES, NULL, made.samples);
    point_add_launch(point, launch);
}

/* A profile for each point of the table. */
static struct study *profiled(const char *csv, const struct made_profile *profiles,
                              const char *file, bool is_weak) {
    struct study *study = study_create();
    study->command = g_strdup("shoal report t.csv");
    struct results *results = import_text(
        "t.csv", g_strdup(csv), &(struct import_options){.is_weak = is_weak}, study->notes, NULL);
    for (guint i = 0; i < results->points->len; i++)
        add_profile(results->points->pdata[i], profiles[i], file);
    study_add(study, results);
    g_assert_true(study_analyse(study, NULL, NULL, NULL));
    return study;
}

static void assert_said(struct made_profile wide, bool is_weak, const char *sentence) {
    const struct made_profile profiles[] = {{12, 2, 0, wide.samples}, wide};
    g_autoptr(Study) study = profiled("ranks,seconds\n1,14\n64,16\n", profiles, "fem.c", is_weak);
    g_autofree char *report = report_of(study), *fault = claims_check(report);
    g_assert_cmpstr(fault, ==, NULL);
    if (!strstr(report, sentence))
        g_test_fail_printf("no \"%s\" in %s", sentence, report);
}

static void the_loss_is_blamed_as_far_as_samples_allow(void) {
    assert_said(
        (struct made_profile){610, 2, 433, 1e5}, false,
        "From 1 to 64 ranks, assemble (fem.c) grows from 12.0 to 610 core-seconds, which is "
        "58% of the loss.");
    assert_said(
        (struct made_profile){12, 2, 126, 1e5}, false,
        "the time waiting in MPI grows from 0 to 126 core-seconds, which is all of the loss. "
        "The costliest function that only one rank runs is read");
    assert_said((struct made_profile){15, 2, 0, 20}, false, "or the samples are too few");
    assert_said((struct made_profile){968, 128, 0, 1e5}, true,
                "assemble (fem.c) takes 200 core-seconds more than the larger problem explains");
    assert_said((struct made_profile){12, 2, 0, 1e5}, false,
                "the costliest function is assemble (fem.c), with 86% of the samples");
}

static void a_regression_is_blamed_across_program_names(void) {
    g_autoptr(Study) old = profiled("ranks,seconds\n1,14\n1,14.1\n1,13.9\n",
                                    &(struct made_profile){12, 2, 0, 1e4}, "old", false);
    g_autoptr(Study) new = profiled("ranks,seconds\n1,22\n1,22.1\n1,21.9\n",
                                    &(struct made_profile){18, 4, 0, 1e4}, "new", false);
    g_autoptr(Changes) changes =
        changes_find(&(struct comparison){{old, NULL}, {new, NULL}, .threshold = 0.05}, NULL);
    g_assert_nonnull(
        strstr(changes->notes->pdata[changes->notes->len - 1],
               "assemble (new) from 12.0 to 18.0 (75% of the difference) and read_mesh "
               "(io.c) from 2.00 to 4.00 (25% of the difference)."));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/functions/names", names_are_those_of_the_source);
    g_test_add_func("/functions/owners", runtimes_are_told_from_programs);
    g_test_add_func("/functions/merge", nodes_add_up_within_bounds);
    g_test_add_func("/functions/findings", the_loss_is_blamed_as_far_as_samples_allow);
    g_test_add_func("/functions/compare", a_regression_is_blamed_across_program_names);
    return g_test_run();
}
