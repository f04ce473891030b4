/* Reading LIKWID's output, and combining the counters of several workers. */
#include "drivers/rank/instruments.h"
#include "drivers/rank/likwid_output.h"

static GString *sample(const char *name) {
    g_autofree char *path = g_strdup_printf("tests/data/likwid/%s.txt", name);
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return g_string_new(text);
}

static struct record *add_rank(GPtrArray *reports, const char *name, const char *host,
                               const char *sockets) {
    g_autoptr(GString) output = sample(name);
    struct rank_report *report = rank_report_create(reports->len);
    report->host = host;
    report->sockets = sockets;
    g_assert_true(likwid_read_metrics(output->str, g_str_has_suffix(name, "2") ? 2 : 1,
                                      report->readings, NULL));
    g_ptr_array_add(reports, report);
    return report->readings;
}

static void assert_fact(const GPtrArray *reports, const char *name, const char *expected) {
    g_autoptr(Record) columns = record_create();
    g_assert_true(instrument_judge(&counters_instrument, reports,
                                   &(struct keys){.counters = "GROUP"}, columns, NULL));
    g_assert_cmpstr(record_get(columns, name), ==, expected);
    if (g_strcmp0(expected, "unavailable") == 0)
        g_assert_nonnull(record_get(columns, "counters_note"));
}

static const char bandwidth[] = "counter.Memory bandwidth [MBytes/s]";
static const char flops[] = "counter.DP [MFLOP/s]";

static void test_one_cpu(void) {
    g_autoptr(GPtrArray) reports = rank_reports_create();
    add_rank(reports, "marked-1", "a", "0");
    assert_fact(reports, flops, "1000.2338");
    assert_fact(reports, "counter.Operational intensity", "0.125");
    assert_fact(reports, "counters_note", NULL);
}

/* The expected values are those of LIKWID's own STAT table, which the reader passes over. */
static void test_threads(void) {
    g_autoptr(GPtrArray) reports = rank_reports_create();
    add_rank(reports, "whole-2", "a", "0");
    assert_fact(reports, flops, "2000.3885");
    assert_fact(reports, bandwidth, "8001.5879");
    assert_fact(reports, "counter.Clock [MHz]", "1996.177");
    assert_fact(reports, "counter.CPI", "0.5");
    assert_fact(reports, "counter.CPI STAT", NULL);
    assert_fact(reports, "counter.Operational intensity", "unavailable");
}

static void test_ranks(void) {
    g_autoptr(GPtrArray) reports = rank_reports_create();
    add_rank(reports, "marked-1", "a", "0");
    add_rank(reports, "marked-1", "a", "0");
    assert_fact(reports, flops, "2000.4676");
    assert_fact(reports, bandwidth, "8001.8813");
    add_rank(reports, "marked-1", "a", "4");
    assert_fact(reports, bandwidth, "16003.7626");
    add_rank(reports, "marked-1", "b", "0");
    assert_fact(reports, bandwidth, "24005.6439");
    add_rank(reports, "marked-2", "b", "0,4");
    assert_fact(reports, bandwidth, "unavailable");

    record_set(rank_report_at(reports, 3)->readings, "counters_note", "denied on b");
    assert_fact(reports, flops, NULL);
    assert_fact(reports, "counter.GROUP", "unavailable");
    assert_fact(reports, "counters_note", "denied on b");
}

/* The names are those of LIKWID's groups. */
static void test_sums_and_means(void) {
    static const char *const cases[][2] = {{"Operational intensity [FLOP/Byte]", "3"},
                                           {"Operational intensity (FP) [FLOP/Byte]", "3"},
                                           {"L2 miss ratio", "3"},
                                           {"LLC misses per instruction", "3"},
                                           {"Avg stall duration [cycles]", "3"},
                                           {"QPI Speed Link 0 [GT/s]", "3"},
                                           {"Used cycles ratio [%]", "3"},
                                           {"L2 data volume [GBytes]", "6"},
                                           {"L1 DTLB load misses", "6"},
                                           {"Number of divide ops", "6"},
                                           {"Total execution stalls", "6"},
                                           {"MFLOP/s", "6"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = g_strconcat(COUNTER_PREFIX, cases[i][0], NULL);
        g_autoptr(GPtrArray) reports = rank_reports_create();
        record_set(add_rank(reports, "marked-flops-1", "a", "0"), name, "2");
        record_set(add_rank(reports, "marked-flops-1", "b", "0"), name, "4");
        assert_fact(reports, name, cases[i][1]);
    }
    /* Each of two cores divides its own operations by the bytes of the whole socket. */
    static const char intensity[] = "counter.Operational intensity [FLOP/Byte]";
    g_autoptr(GPtrArray) reports = rank_reports_create();
    record_set(add_rank(reports, "marked-2", "a", "0"), intensity, "2 2");
    assert_fact(reports, intensity, "unavailable");
}

static void test_core_counters_and_gaps(void) {
    g_autoptr(GPtrArray) reports = rank_reports_create();
    for (int rank = 0; rank < 2; rank++) {
        struct record *report = add_rank(reports, "marked-flops-1", "a", "0");
        record_set(report, "counter.L2 bandwidth [MBytes/s]", "10");
        record_set(report, "counter.Miss ratio", rank == 0 ? "-" : "0.25");
        record_set(report, "counter.Nothing", "-");
    }
    assert_fact(reports, "counter.L2 bandwidth [MBytes/s]", "20");
    assert_fact(reports, "counter.Miss ratio", "0.25");
    assert_fact(reports, "counter.Nothing", "unavailable");
}

static void test_odd_rows(void) {
    g_autoptr(GString) output = sample("marked-2");
    g_string_replace(output, "CPI,0.5000,0.5000", "Loads, stores=all,inf,1.5e+09", 1);
    g_autoptr(Record) report = record_create();
    g_assert_true(likwid_read_metrics(output->str, 2, report, NULL));
    g_assert_cmpstr(record_get(report, "counter.Loads, stores all"), ==, "- 1.5e+09");
    g_assert_false(likwid_read_metrics(output->str, 3, report, NULL));
}

static void test_zeros_are_no_counts(void) {
    g_autoptr(GString) output = sample("marked-1");
    g_autoptr(GRegex) counts = g_regex_new("(C[0-9]),[0-9]+", 0, 0, NULL);
    g_autofree char *zeros = g_regex_replace(counts, output->str, -1, 0, "\\1,0", 0, NULL);
    g_autoptr(Record) report = record_create();
    g_autoptr(GError) error = NULL;
    g_assert_false(likwid_read_metrics(zeros, 1, report, &error));
    g_assert_true(g_str_has_prefix(error->message, "every counter read 0"));
    g_assert_cmpuint(record_size(report), ==, 0);
}

static void test_cut_or_damaged(void) {
    g_autoptr(GString) output = sample("marked-1");
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    for (size_t length = 0; length < output->len; length++) {
        g_autoptr(Record) report = record_create();
        g_autofree char *cut = g_strndup(output->str, length);
        g_assert_false(likwid_read_metrics(cut, 1, report, NULL));

        g_autofree char *damaged = g_strdup(output->str);
        damaged[length] = ",\n-=9\xff"[g_rand_int_range(random, 0, 6)];
        g_autoptr(GError) error = NULL;
        const bool fine = likwid_read_metrics(damaged, 1, report, &error);
        g_assert_cmpint(fine, ==, error == NULL);
        g_assert_cmpint(fine, ==, record_size(report) > 0);
    }
}

static void test_bandwidth(void) {
    g_autoptr(GString) output = sample("bench-2");
    g_autoptr(CpuSet) cpus = hwloc_bitmap_alloc();
    double rate = 0;
    g_assert_true(likwid_read_bandwidth(output->str, &rate, cpus, NULL));
    g_assert_cmpfloat_with_epsilon(rate, 64118.70e6, 1);
    g_assert_cmphex(hwloc_bitmap_to_ulong(cpus), ==, 0x3);
    g_assert_false(likwid_read_bandwidth("MByte/s:\t\t0.00\n", &rate, cpus, NULL));
    g_assert_false(likwid_read_bandwidth("MByte/s:\t\t-nan\n", &rate, cpus, NULL));
}

static void test_complaints(void) {
    g_autoptr(GString) denied = sample("no-access");
    g_autoptr(GString) unknown = sample("unknown-group");
    g_autofree char *first = likwid_read_complaint(denied->str);
    g_autofree char *second = likwid_read_complaint(unknown->str);
    g_assert_cmpstr(first, ==, "Cannot get access to MSRs. Please check permissions to the MSRs");
    g_assert_true(g_str_has_prefix(second, "Cannot read group file NOPE.txt."));
    g_autoptr(GString) too_new = sample("unknown-processor");
    g_autofree char *third = likwid_read_complaint(too_new->str);
    g_assert_cmpstr(third, ==, "Unsupported Processor");
    g_assert_null(likwid_read_complaint("Warning: only this\n\n"));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/likwid/one-cpu", test_one_cpu);
    g_test_add_func("/likwid/threads", test_threads);
    g_test_add_func("/likwid/ranks", test_ranks);
    g_test_add_func("/likwid/sums-and-means", test_sums_and_means);
    g_test_add_func("/likwid/core-counters-and-gaps", test_core_counters_and_gaps);
    g_test_add_func("/likwid/odd-rows", test_odd_rows);
    g_test_add_func("/likwid/zeros-are-no-counts", test_zeros_are_no_counts);
    g_test_add_func("/likwid/cut-or-damaged", test_cut_or_damaged);
    g_test_add_func("/likwid/bandwidth", test_bandwidth);
    g_test_add_func("/likwid/complaints", test_complaints);
    return g_test_run();
}
