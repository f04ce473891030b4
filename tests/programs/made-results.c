/* made-results FOLDER: a results folder from formulas, with all that a small machine cannot measure
 * (96 cores, counters) and every way in which a point can go wrong. Each median is exact.
 *
 * made-results FOLDER NODES: an acceptance test of so many nodes instead, with 2% of noise and 1%
 * of spread. n7 and n42 are 10% slow, and so is the link between n1 and n334. */
#include "common/error.h"
#include "common/files.h"
#include "common/model/resources.h"
#include "common/number.h"
#include "common/results/journal.h"
#include "common/results/results.h"
#include "common/text.h"
#include "jobs/run/waves.h"
#include "tests/support/studies.h"

#include <math.h>

static const int core_counts[] = {1, 2, 4, 8, 16, 32, 64, 96};

struct maker {
    struct results *results;
    struct experiment *experiment;
    GString *journal;
};

struct made {
    enum parallel parallel;
    int size, ranks, threads;
    bool weak, counted;
    int rounds; /* 0 is all seven; -1 is none */
    enum status status;
    const char *checksum;
};

static void begin(struct maker *maker, const char *name) {
    struct experiment *experiment = maker->experiment = experiment_create(name, "model", "cells");
    g_ptr_array_add(maker->results->experiments, experiment);
    experiment_set_column(experiment, "workload", ROLE_PROBLEM, NULL);
    experiment_set_column(experiment, "variant", ROLE_METHOD, NULL);
    experiment_set_column(experiment, "size", ROLE_PROBLEM, "cells a side");
    experiment_set_column(experiment, "height", ROLE_PROBLEM, "cells")->grows = true;
    experiment_set_column(experiment, "scaling", ROLE_PROBLEM, NULL);
    for (const char *const *key = (const char *[]){"cores", "ranks", "threads", NULL}; *key; key++)
        experiment_set_column(experiment, *key, ROLE_RESOURCE, NULL);
}

/* A nanosecond a cell. Threads obey Amdahl's law with 5%, ranks the Universal Scalability Law. */
static double seconds_of(const struct made *made, double cells) {
    double ranks = made->ranks, threads = made->threads;
    double overhead = 0.05 * (threads - 1) + 0.01 * (ranks - 1) + 0.0004 * ranks * (ranks - 1);
    return 1e-9 * cells * (1 + (made->weak ? overhead / 10 : overhead)) / (ranks * threads);
}

static void observe(struct launch *launch, const struct made *made, double cells) {
    double seconds = seconds_of(made, cells), compute = 1e-9 * cells / made->ranks / made->threads;
    double halo_share = made->ranks > 1 ? 0.5 : 0;
    record_set(launch->notes, "oversubscribed", "no");
    record_set_real(launch->notes, "timer_resolution", 1e-7);
    launch_observe(launch, "compute_seconds", NULL, compute);
    launch_observe(launch, "halo_seconds", NULL, (seconds - compute) * halo_share);
    launch_observe(launch, "wait_seconds", NULL, (seconds - compute) * (0.9 - halo_share));
    launch_observe(launch, "reduce_seconds", NULL, (seconds - compute) * 0.1);
    launch_observe(launch, "imbalance", NULL, 0.001 * made->ranks * made->threads);
    if (!made->counted)
        return;
    launch_observe(launch, "bytes", NULL, 2 * cells);
    launch_observe(launch, "ceiling_bandwidth", NULL,
                   made->threads * (made->size > 1024 ? 4e9 : 2e10));
    launch_observe(launch, "counter.CPI", NULL,
                   0.3 + 0.02 * log2(made->size) + 0.01 * made->threads);
    launch_observe(launch, "counter.L3 bandwidth [MBytes/s]", NULL, 2e-6 * cells / seconds);
}

static void add_launches(struct maker *maker, const struct point *point, const struct made *made) {
    static const double spread[] = {1, 0.99, 1.01, 0.995, 1.005, 0.985, 1.06};
    double cells = made->size * keys_number(&point->keys, "height");
    for (int round = 0; round < (made->rounds ? made->rounds : 7); round++) {
        struct launch *launch = launch_create(round + 1, made->status);
        launch->pass = launch->round;
        for (int rep = 0; rep < 3 && made->status == STATUS_OK; rep++) {
            struct repetition repetition = {seconds_of(made, cells) * spread[round] * spread[rep],
                                            cells};
            g_array_append_val(launch->repetitions, repetition);
        }
        if (made->status == STATUS_OK) {
            launch->checksum =
                g_strconcat("0x", made->checksum ? made->checksum : point->problem, NULL);
            observe(launch, made, cells);
        } else {
            launch->fault = g_strdup("rank 3 ended with <signal 9>");
        }
        journal_format_launch(maker->journal, point, launch);
        launch_destroy(launch);
    }
}

static void hash(char id[POINT_ID_SIZE], char *text) {
    g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    g_strlcpy(id, sum, POINT_ID_SIZE);
    g_free(text);
}

static void add(struct maker *maker, struct made made) {
    struct point *point = point_create(maker->experiment);
    int cores = made.ranks * made.threads, height = made.size * (made.weak ? cores : 1);
    hash(point->problem, g_strdup_printf("%d %d", made.size, height));
    hash(point->id,
         g_strdup_printf("%s %d %d %d", point->problem, made.parallel, made.ranks, made.threads));
    struct point *known = g_hash_table_lookup(maker->results->by_id, point->id);
    if (known) {
        point_destroy(point);
        g_ptr_array_add(maker->experiment->points, known);
        return;
    }
    record_set(point->request, "variant", parallel_name(made.parallel));
    record_set_count(point->request, "size", made.size);
    record_set_count(point->request, "cores", cores);
    keys_merge(&point->keys, point->request);
    keys_set(&point->keys, "workload", "model");
    keys_set(&point->keys, "parallel", parallel_name(made.parallel));
    keys_set(&point->keys, "scaling", made.weak ? "weak" : "strong");
    keys_set(&point->keys, "height", number_count(height).text);
    point->keys.ranks = made.ranks;
    point->keys.threads = made.threads;
    point->keys.rounds = 7;
    point->keys.precision = made.size == 64 ? 0.02 : 0.1;
    point->slot = maker->results->points->len + 1;
    results_add_point(maker->results, point);
    add_launches(maker, point, &made);
}

static void add_scaling(struct maker *maker, int size, bool weak) {
    add(maker, (struct made){PARALLEL_SERIAL, size, 1, 1, .weak = weak});
    for (size_t i = 0; i < G_N_ELEMENTS(core_counts); i++) {
        int cores = core_counts[i];
        add(maker, (struct made){PARALLEL_THREADS, size, 1, cores, .weak = weak});
        add(maker, (struct made){PARALLEL_RANKS, size, cores, 1, .weak = weak});
        if (cores > 1)
            add(maker, (struct made){PARALLEL_HYBRID, size, cores / 2, 2, .weak = weak});
    }
}

static bool write_file(const char *folder, const char *name, const char *text, GError **error) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return files_make_folder(folder, error) && text_write_file(path, text, strlen(text), error);
}

static bool write_outputs(const char *folder, GError **error) {
    /* Two by two: the top left is the one light pixel. */
    static const char picture[] = "P6\n2 2\n255\n\xE6\x9F\x01\x01\x72\xB2\x01\x72\xB2\x01\x72\xB2";
    return write_file(folder, "legend.csv", "name,colour\nprey,#0172B2\nhunters,#E69F01\n",
                      error) &&
           write_file(folder, "census.csv", "step,prey,hunters\n0,50,25\n10,70,9\n20,64,2\n",
                      error) &&
           write_file(folder, "snapshot-0.ppm", picture, error) &&
           write_file(folder, "snapshot-20.ppm", picture, error);
}

static void add_experiments(struct maker *maker) {
    begin(maker, "strong");
    add_scaling(maker, 2000, false);
    add_scaling(maker, 10000, false);
    begin(maker, "weak");
    add_scaling(maker, 500, true);
    begin(maker, "hybrid"); /* its serial base is in the first experiment */
    for (int ranks = 1; ranks <= 32; ranks *= 2)
        for (int threads = 2; threads <= 16 && ranks * threads <= 96; threads *= 2)
            add(maker, (struct made){PARALLEL_HYBRID, 10000, ranks, .threads = threads});
    begin(maker, "sizes");
    for (int size = 64; size <= 16384; size *= 4) {
        add(maker, (struct made){PARALLEL_SERIAL, size, 1, 1, .counted = true});
        add(maker, (struct made){PARALLEL_THREADS, size, 1, 8, .counted = true});
    }
    begin(maker, "troubled");
    add(maker, (struct made){PARALLEL_SERIAL, 700, 1, .threads = 1});
    add(maker, (struct made){PARALLEL_THREADS, 700, 1, 4, .rounds = 3});
    add(maker, (struct made){PARALLEL_RANKS, 700, 4, 1, .rounds = 1, .status = STATUS_FAILED});
    add(maker, (struct made){PARALLEL_HYBRID, 700, 2, 2, .rounds = -1});
    add(maker, (struct made){PARALLEL_SERIAL, 800, 1, .threads = 1});
    add(maker, (struct made){PARALLEL_THREADS, 800, 1, 4, .checksum = "bad"});
}

static void add_host_launch(struct maker *maker, const struct point *point, const char *host,
                            uint32_t round, bool leads) {
    g_autoptr(GRand) own = g_rand_new_with_seed(g_str_hash(host)),
                     now = g_rand_new_with_seed(g_str_hash(host) * 31 + round);
    const bool is_slow = g_regex_match_simple("\\bn(7|42)\\b|^n1\\+n334$", host, 0, 0);
    struct launch *launch = launch_create(round, STATUS_OK);
    const struct repetition repetition = {
        (is_slow ? 1.1 : 1) * exp(0.01 * normal(own) + 0.02 * normal(now)), NAN};
    g_array_append_val(launch->repetitions, repetition);
    launch->pass = round;
    record_set(launch->notes, HOST_NOTE, host);
    if (leads)
        record_set(launch->notes, WHOLE_ROUND_NOTE, "1");
    journal_format_launch(maker->journal, point, launch);
    launch_destroy(launch);
}

static void add_hosts(struct maker *maker, char *const *hosts, enum hosts kind) {
    const char *name = kind == HOSTS_EACH ? "each" : "pairs";
    begin(maker, name);
    experiment_set_column(maker->experiment, "hosts", ROLE_RESOURCE, NULL);
    struct point *point = point_create(maker->experiment);
    hash(point->problem, g_strdup(name));
    hash(point->id, g_strdup(point->problem));
    point_ask(point, "hosts", name);
    keys_set(&point->keys, "workload", "model");
    point->keys.rounds = 6;
    point->slot = maker->results->points->len + 1;
    results_add_point(maker->results, point);
    g_autoptr(GPtrArray) waves = waves_of(hosts, NULL, kind);
    for (uint32_t round = 1; round <= point->keys.rounds; round++)
        for (guint w = 0; w < waves->len; w++) {
            const GPtrArray *wave = waves->pdata[w];
            for (guint i = 0; i < wave->len; i++)
                add_host_launch(maker, point, wave->pdata[i], round,
                                w + 1 == waves->len && i + 1 == wave->len);
        }
}

static void add_acceptance(struct maker *maker, guint nodes) {
    g_auto(GStrv) hosts = g_new0(char *, nodes + 1);
    for (guint i = 0; i < nodes; i++)
        hosts[i] = g_strdup_printf("n%u", i + 1);
    add_hosts(maker, hosts, HOSTS_EACH);
    add_hosts(maker, hosts, HOSTS_PAIRS);
}

int main(int argc, char **argv) {
    if (argc != 2 && argc != 3)
        return EXIT_BAD_INPUT;
    g_autoptr(Results) results = results_create(argv[1]);
    g_autoptr(GString) journal = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    journal_format_run(journal, &(struct run){"made", .command = "made-results",
                                              .cpu = "Imaginary 96-core processor"});
    if (argc == 3)
        add_acceptance(&(struct maker){results, NULL, journal},
                       (guint)g_ascii_strtoull(argv[2], NULL, 10));
    else
        add_experiments(&(struct maker){results, NULL, journal});

    g_autofree char *launches = g_build_filename(argv[1], RESULTS_JOURNALS, NULL);
    g_autofree char *outputs = results_output_folder(results, results->points->pdata[0]);
    bool written = write_file(launches, "made.csv", journal->str, &error) &&
                   results_mark(argv[1], &error) && catalogue_write(results, &error) &&
                   (argc == 3 || write_outputs(outputs, &error));
    return written ? EXIT_FINE : error_report(error);
}
