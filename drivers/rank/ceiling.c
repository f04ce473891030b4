/* The bandwidth that a point's own cores reach on a working set of its size, by likwid-bench. */
#include "common/error.h"
#include "drivers/rank/instruments.h"
#include "drivers/rank/likwid_output.h"

#include <math.h>

#define BANDWIDTH "ceiling_bandwidth"
#define NOTE "ceiling_note"

struct bench_load {
    hwloc_const_bitmap_t cpus;
    uint64_t workers;
    double bytes;
};

static const char *widest_vectors(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f"))
        return "_avx512";
    return __builtin_cpu_supports("avx") ? "_avx" : "_sse";
#else
    return "";
#endif
}

static void set_up_child(gpointer mask) {
    cpus_confine(mask);
}

/* Left to itself, likwid-bench would take seconds to choose its iterations. These move 4 GB a
 * worker: a tenth of a second from cache, a few tenths from memory. */
static GStrv make_command(const struct bench_load *load, const char *kernel) {
    const double iterations = MAX(ceil(4e9 * (double)load->workers / load->bytes), 3);
    const bool large = load->bytes >= 1e9; /* it reads the number as an int */
    g_autofree char *line = g_strdup_printf(
        "likwid-bench -t %s%s -i %.0f -W N:%.0f%s:%" G_GUINT64_FORMAT, kernel, widest_vectors(),
        iterations, large ? load->bytes / 1e3 : load->bytes, large ? "kB" : "B", load->workers);
    return g_strsplit(line, " ", -1);
}

static bool run_bench(const struct bench_load *load, const char *kernel, double *bandwidth,
                      GError **error) {
    g_auto(GStrv) command = make_command(load, kernel);
    g_auto(GStrv) environment = g_environ_unsetenv(g_get_environ(), "LIKWID_FILEPATH");
    g_autofree struct cpu_mask *mask = cpus_to_mask(load->cpus);
    g_autofree char *output = NULL;
    g_autofree char *errors = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, command, environment, G_SPAWN_SEARCH_PATH, set_up_child, mask, &output,
                      &errors, &status, NULL))
        return failure(error, "cannot start likwid-bench; is LIKWID on the PATH?");
    if (status != 0) {
        g_autofree char *complaint = likwid_read_complaint(errors);
        return failure(error, "likwid-bench: %s", complaint ? complaint : "failed without a word");
    }
    g_autoptr(CpuSet) used = hwloc_bitmap_alloc();
    if (!likwid_read_bandwidth(output, bandwidth, used, error))
        return false;
    return ((uint64_t)hwloc_bitmap_weight(used) == load->workers &&
            hwloc_bitmap_isincluded(used, load->cpus)) ||
           failure(error, "likwid-bench did not run on the point's own CPUs");
}

static bool is_wanted(const struct rank *rank) {
    return rank->keys->ceiling;
}

/* Copying is the faster in cache. From memory it also loads what it is about to overwrite, and
 * updating in place does better. */
static bool measure_node(const struct rank *rank, double *bandwidth, GError **error) {
    enum { FEWEST_BYTES = 1024 }; /* a few turns of the unrolled loop */
    if (rank->working_set == 0)
        return failure(error, "the kernel declares no working set");
    g_autoptr(GPtrArray) node = rank_node(rank);
    g_autoptr(CpuSet) cpus = placement_cpus(node);
    const uint64_t workers =
        MIN(node->len * rank->keys->threads, (uint64_t)hwloc_bitmap_weight(cpus));
    const double share = rank->working_set * node->len / (double)rank->keys->ranks;
    const struct bench_load load = {cpus, workers, MAX(share, (double)(FEWEST_BYTES * workers))};
    double copy = 0;
    double update = 0;
    if (!run_bench(&load, "copy", &copy, error) || !run_bench(&load, "update", &update, error))
        return false;
    *bandwidth = round(MAX(copy, update));
    return true;
}

static void benchmark(const struct rank *rank) {
    g_autoptr(GError) error = NULL;
    double bandwidth = 0;
    if (measure_node(rank, &bandwidth, &error))
        record_set_real(rank->report->readings, BANDWIDTH, bandwidth);
    else
        record_set(rank->report->readings, NOTE, error->message);
}

static void sum_up(const GPtrArray *node, G_GNUC_UNUSED const struct keys *keys,
                   struct sums *sums) {
    sums_note(sums, NOTE, rank_reports_find(node, NOTE));
    sums_add(sums, BANDWIDTH, fmax(rank_reports_maximum(node, BANDWIDTH), 0));
}

/* The sum over the nodes, or why there is none. Neither, if no node has tried. */
static bool conclude(const struct sums *sums, G_GNUC_UNUSED const struct keys *keys,
                     struct record *columns, G_GNUC_UNUSED GError **error) {
    const char *note = sums_text(sums, NOTE);
    const double sum = sums_number(sums, BANDWIDTH);
    if (note)
        record_set(columns, NOTE, note);
    else if (sum > 0)
        record_set_real(columns, BANDWIDTH, sum);
    return true;
}

const struct instrument ceiling_instrument = {
    .is_wanted = is_wanted,
    .benchmark = benchmark,
    .sum_up = sum_up,
    .conclude = conclude,
};
