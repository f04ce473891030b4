/* The profiler's table of call sites, and the figures that follow from its file. */
#include "drivers/rank/profile/sites.h"
#include "jobs/profile/figures.h"

#include <glib/gstdio.h>
#include <math.h>
#include <string.h>

/* In seconds: span, MPI outside and inside regions, regions, teams, useful; then the threads. */
static void add_rank(GString *file, const double times[6], int threads, int repetitions) {
    static const char *const names[] = {"span",    "mpi_outside", "mpi_inside",
                                        "regions", "teams",       "useful"};
    g_string_append(file, "event=rank");
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        g_string_append_printf(file, ",%s=%.0f", names[i], times[i] * 1e9);
    g_string_append_printf(file, ",threads=%d,repetitions=%d,obscure=0\n", threads, repetitions);
}

static GString *begin_run(bool has_mpi, int ranks) {
    GString *file = g_string_new(NULL);
    g_string_printf(file, "event=program,name=a.out,model=%s,ranks=%d\n", has_mpi ? "mpi" : "none",
                    ranks);
    return file;
}

/* A file that cannot be read leaves its error as the note. */
static struct launch *observe(const char *text, int ranks, int threads) {
    g_autofree char *path = NULL;
    g_close(g_file_open_tmp(NULL, &path, NULL), NULL);
    g_assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    g_autoptr(GError) error = NULL;
    g_autoptr(ProfiledProgram) program = profile_file_read(path, &error);
    g_unlink(path);
    const struct keys keys = {.ranks = ranks,
                              .threads = threads,
                              .parallel = ranks > 1     ? PARALLEL_HYBRID
                                          : threads > 1 ? PARALLEL_THREADS
                                                        : PARALLEL_SERIAL};
    struct launch *launch = launch_create(1, STATUS_OK);
    launch->elapsed = 11;
    g_autoptr(Symbols) symbols = symbols_create();
    if (program)
        profile_observe(program, &keys, symbols, launch);
    else
        record_set(launch->notes, PROFILE_NOTE, error->message);
    return launch;
}

static double value_at(const struct launch *launch, const char *metric, const char *title) {
    for (guint i = 0; i < launch->observations->len; i++) {
        const struct observation *each =
            &g_array_index(launch->observations, struct observation, i);
        g_autofree char *own = each->at ? coordinates_title(each->at) : NULL;
        if (g_str_equal(each->metric, metric) && g_strcmp0(own, title) == 0)
            return each->value;
    }
    return NAN;
}

#define assert_figure(launch, metric, expected)                                                    \
    g_assert_cmpfloat_with_epsilon(launch_value(launch, metric), expected, 1e-9)

static void test_hybrid(void) {
    g_autoptr(GString) file = begin_run(true, 2);
    add_rank(file, (double[]){10, 2, 0, 6, 12, 10}, 2, 0);
    add_rank(file, (double[]){9, 4, 1, 4, 8, 5}, 2, 0);
    g_string_append(
        file,
        "event=site,function=MPI_Finalize,calls=2,nanoseconds=0,bytes=0,address=0\nevent=end\n");
    g_autoptr(Launch) launch = observe(file->str, 2, 2);
    assert_figure(launch, "parallel_efficiency", 18.0 / 40);
    assert_figure(launch, "load_balance", 6.0 / 8);
    assert_figure(launch, "communication_efficiency", 8.0 / 10);
    assert_figure(launch, "openmp_efficiency", 18.0 / 24);
    assert_figure(launch, "openmp_serialisation", 18.0 / 21);
    assert_figure(launch, "openmp_balance", 21.0 / 24);
    assert_figure(launch, "useful_core_seconds", 18);
    assert_figure(launch, "imbalance_core_seconds", 8);
    assert_figure(launch, "communication_core_seconds", 8);
    assert_figure(launch, "serial_core_seconds", 3);
    assert_figure(launch, "idle_core_seconds", 3);
    g_assert_cmpfloat_with_epsilon(
        value_at(launch, "site_seconds", "function=MPI_Finalize site=elsewhere"), 0.5, 1e-9);
    g_assert_null(record_get(launch->notes, PROFILE_NOTE));
}

/* Of four threads, the program uses two, and the totals are those of five repetitions. */
static void test_unused_threads(void) {
    g_autoptr(GString) file = begin_run(false, 1);
    add_rank(file, (double[]){10, 0, 0, 10, 20, 20}, 2, 5);
    g_autoptr(Launch) launch = observe(g_string_append(file, "event=end\n")->str, 1, 4);
    assert_figure(launch, "parallel_efficiency", 0.5);
    assert_figure(launch, "openmp_serialisation", 0.5);
    assert_figure(launch, "useful_core_seconds", 4);
    g_assert_true(isnan(launch_value(launch, "load_balance")));
}

/* One thread of four is in MPI throughout, while the others work. */
static void test_overlap(void) {
    g_autoptr(GString) file = begin_run(true, 1);
    add_rank(file, (double[]){10, 0, 10, 10, 40, 30}, 4, 0);
    g_autoptr(Launch) launch = observe(g_string_append(file, "event=end\n")->str, 1, 4);
    assert_figure(launch, "communication_efficiency", 0.75);
    assert_figure(launch, "openmp_efficiency", 1);
}

static void assert_blind(const char *text, int ranks, int threads, const char *cause) {
    g_autoptr(Launch) launch = observe(text, ranks, threads);
    g_assert_true(isnan(launch_value(launch, "parallel_efficiency")));
    g_assert_nonnull(strstr(record_get(launch->notes, PROFILE_NOTE), cause));
}

static void test_blind(void) {
    assert_blind("", 1, 1, "linked statically");
    assert_blind("event=start,model=mpi\n", 2, 1, "without calling MPI_Finalize");
    assert_blind("event=blind,cause=other-mpi\n", 2, 1, "neither Open MPI");
    g_autoptr(GString) file = begin_run(false, 1);
    add_rank(file, (double[]){10, 0, 0, 0, 0, 0}, 0, 0);
    g_string_append(file, "event=end\n");
    assert_blind(file->str, 1, 8, "no OpenMP region");
    assert_blind(file->str, 4, 1, "with 1 ranks, not 4");
    for (size_t length = 1; length < file->len - 1; length++) {
        g_autofree char *cut = g_strndup(file->str, length);
        assert_blind(cut, 1, 1, "cut short");
    }
    assert_blind(g_string_prepend(file, "event=start,model=openmp\n")->str, 1, 1, "ended early");
    g_autoptr(GString) brief = begin_run(false, 1);
    add_rank(brief, (double[]){0.1, 0, 0, 0, 0, 0}, 0, 0);
    assert_blind(g_string_append(brief, "event=end\n")->str, 1, 1, "saw only a.out");
}

static void test_many_ranks(void) {
    enum { RANKS = 10000, SITES = 1000 };
    g_autoptr(GString) file = begin_run(true, RANKS);
    for (int rank = 0; rank < RANKS; rank++)
        add_rank(file, (double[]){10, rank == 9999 ? 1 : 5, 0, 0, 0, 0}, 0, 0);
    for (int site = 1; site <= SITES; site++)
        g_string_append_printf(
            file,
            "event=site,function=MPI_Send,calls=1,nanoseconds=%d,bytes=8,address=%d,object=/gone\n",
            site, site);
    g_autoptr(Launch) launch = observe(g_string_append(file, "event=end\n")->str, RANKS, 1);
    assert_figure(launch, "busiest_rank", 9999);
    assert_figure(launch, "load_balance", 5.0004 / 9);
    g_assert_cmpfloat_with_epsilon(value_at(launch, "rank_seconds_max", "rank=9891"), 9, 1e-9);
    g_assert_cmpfloat(value_at(launch, "site_calls", "function=MPI_Send site=gone+0x3e7"), ==, 1);
    g_assert_cmpfloat(value_at(launch, "site_calls", "function=MPI_Send site=elsewhere"), ==,
                      SITES - PROFILE_SITES);
    g_assert_cmpuint(launch->observations->len, <, 3 * (PROFILE_RANK_GROUPS + PROFILE_SITES) + 20);
}

/* The two tables number their objects differently, and together have more sites than fit. */
static void test_merge(void) {
    g_autofree struct sites *one = g_new0(struct sites, 1);
    g_autofree struct sites *other = g_new0(struct sites, 1);
    sites_at(one, (struct code_place){3, "/a", 16})->calls = 1;
    sites_at(other, (struct code_place){3, "/b", 16})->calls = 10;
    sites_at(other, (struct code_place){3, "/a", 16})->calls = 100;
    sites_merge(one, other);
    g_assert_cmpint(sites_at(one, (struct code_place){3, "/a", 16})->calls, ==, 101);
    g_assert_cmpint(sites_at(one, (struct code_place){3, "/b", 16})->calls, ==, 10);
    for (uint64_t address = 1; address <= 2 * SITE_SLOTS; address++)
        sites_at(address % 2 ? one : other, (struct code_place){7, "/c", address})->calls++;
    sites_merge(one, other);
    int64_t calls = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(one->slots); i++)
        calls += sites_place(one, &one->slots[i]).function == 7 ? one->slots[i].calls : 0;
    g_assert_cmpint(calls, ==, 2 * SITE_SLOTS);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/profile/hybrid", test_hybrid);
    g_test_add_func("/profile/unused-threads", test_unused_threads);
    g_test_add_func("/profile/overlap", test_overlap);
    g_test_add_func("/profile/blind", test_blind);
    g_test_add_func("/profile/many-ranks", test_many_ranks);
    g_test_add_func("/profile/merge", test_merge);
    return g_test_run();
}
