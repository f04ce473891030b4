/* Metrics, coordinates and samples. */
#include "common/model/metric.h"

#include "common/number.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

static const char *interned(const char *text) {
    return g_intern_string(text ? text : "");
}

struct metric metric_interned(struct metric metric) {
    const char **const texts[] = {&metric.name,  &metric.unit,   &metric.label,
                                  &metric.stack, &metric.bounds, &metric.formula};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = interned(*texts[i]);
    return metric;
}

struct metric metric_of_spec(const struct option_spec *spec) {
    return metric_interned((struct metric){spec->name, spec->unit, spec->label, spec->stack,
                                           spec->bounds, spec->formula, spec->better,
                                           spec->charted});
}

static const char *const better_names[] = {"", "lower", "higher"};

const char *better_name(enum better better) {
    return better_names[better];
}

bool better_from_name(const char *name, enum better *better) {
    for (size_t i = 0; i < G_N_ELEMENTS(better_names); i++) {
        if (g_strcmp0(name, better_names[i]) == 0) {
            *better = (enum better)i;
            return true;
        }
    }
    return false;
}

enum better better_of_unit(const char *unit) {
    if (g_str_has_suffix(unit, "/s") || g_str_has_suffix(unit, "/sec"))
        return BETTER_HIGHER;
    const bool is_time = number_unit_seconds(unit) > 0 && strcmp(unit, "m") != 0;
    return is_time ? BETTER_LOWER : BETTER_UNJUDGED;
}

/* A table may have a million rows, and the memory of g_intern_string grows as their square. */
const char *coordinates_from_text(const char *text) {
    static GStringChunk *known;
    known = known ? known : g_string_chunk_new(1 << 16);
    return *text ? g_string_chunk_insert_const(known, text) : NULL;
}

/* name=value, sorted by name and parted by tabs. */
const char *coordinates_intern(const struct record *coordinates) {
    const size_t count = record_size(coordinates);
    if (count == 0)
        return NULL;
    g_auto(GStrv) parts = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++)
        parts[i] = g_strdelimit(
            g_strconcat(record_name_at(coordinates, i), "=", record_value_at(coordinates, i), NULL),
            "\t\r\n", ' ');
    qsort(parts, count, sizeof *parts, text_compare);
    g_autofree char *text = g_strjoinv("\t", parts);
    return coordinates_from_text(text);
}

struct record *coordinates_record(const char *at) {
    struct record *coordinates = record_create();
    g_autofree char *copy = g_strdup(at);
    for (char *rest = copy; rest;) {
        char *value = strsep(&rest, "\t");
        const char *name = strsep(&value, "=");
        record_set(coordinates, name, value ? value : "");
    }
    return coordinates;
}

const char *coordinates_with_host(const char *at, const char *host) {
    g_autoptr(Record) coordinates = coordinates_record(at);
    record_set(coordinates, HOST_COORDINATE, host);
    return coordinates_intern(coordinates);
}

const char *coordinates_without_host(const char *at, const char **host) {
    g_autoptr(Record) coordinates = coordinates_record(at);
    *host = g_intern_string(record_get(coordinates, HOST_COORDINATE));
    record_unset(coordinates, HOST_COORDINATE);
    return coordinates_intern(coordinates);
}

char *coordinates_title(const char *at) {
    return g_strdelimit(g_strdup(at ? at : ""), "\t", ' ');
}

#define METRIC(name) name, OPTION_REAL, ROLE_METRIC
#define EFFICIENCY(name, text) METRIC(name), .label = (text), .better = BETTER_HIGHER
#define PART(name, text) METRIC(name), .unit = "s", .label = (text), .stack = "core-seconds"

const struct option_spec standard_metrics[] = {
    {METRIC("compute_seconds"), .unit = "s", .label = "compute", .stack = "phases",
     .better = BETTER_LOWER, .help = "a worker's mean time at work"},
    {METRIC("halo_seconds"), .unit = "s", .label = "halo", .stack = "phases",
     .better = BETTER_LOWER, .help = "a worker's mean time in exchanges with its neighbours"},
    {METRIC("wait_seconds"), .unit = "s", .label = "waiting", .stack = "phases",
     .better = BETTER_LOWER, .help = "a worker's mean time waiting for others"},
    {METRIC("reduce_seconds"), .unit = "s", .label = "reduction", .stack = "phases",
     .better = BETTER_LOWER, .help = "a worker's mean time in reductions"},
    {METRIC("imbalance"), .stack = "phases", .better = BETTER_LOWER,
     .help = "how far the longest compute time is above the mean, as a share"},
    {METRIC("bytes"), .unit = "B", .help = "the memory traffic that the program states"},
    {METRIC("working_set"), .unit = "B", .help = "the memory that it goes through again and again"},
    {METRIC("memory_bandwidth"), .unit = "B/s", .label = "bandwidth", .better = BETTER_HIGHER,
     .formula = "metric.bytes / metric.seconds", .help = "bytes over seconds"},
    {METRIC("ceiling_bandwidth"), .unit = "B/s", .label = "ceiling", .bounds = "memory_bandwidth",
     .help = "what likwid-bench reaches on the same cores and working set"},
    {METRIC("cpu_seconds"), .unit = "s", .label = "CPU time", .better = BETTER_LOWER,
     .help = "user and system time of all of a command's processes"},
    {METRIC("peak_memory"), .unit = "B", .label = "peak memory", .better = BETTER_LOWER,
     .help = "the most resident memory of the largest of them"},
    {METRIC(METRIC_ENERGY), .unit = "J", .label = "energy", .better = BETTER_LOWER, .charted = true,
     .help = "what all the nodes use in one repetition of a driver, or one launch of a command"},
    {METRIC(METRIC_POWER), .unit = "W", .label = "power", .charted = true,
     .help = "their mean power meanwhile"},
    {METRIC(METRIC_TIMED_STEPS), .label = "timed steps",
     .help = "with reduce.seconds = each, the steps whose median is the sample"},
    {METRIC(METRIC_SLOW_SHARE), .label = "slow steps' share",
     .help =
         "the share of those steps' time that the median leaves out, because some steps are slow"},

    /* Of launches under the profiler. The report works out the two that need a base. */
    {EFFICIENCY("global_efficiency", "global efficiency"),
     .help = "parallel_efficiency times computation_scaling"},
    {EFFICIENCY("parallel_efficiency", "parallel efficiency"),
     .help = "the share of all workers' time that is useful"},
    {EFFICIENCY("load_balance", "load balance"),
     .help = "the ranks' mean time outside MPI, divided by the longest"},
    {EFFICIENCY("communication_efficiency", "communication efficiency"),
     .help = "the longest time that a rank spends outside MPI, divided by profile_seconds"},
    {EFFICIENCY("openmp_efficiency", "OpenMP efficiency"),
     .help = "the share of the threads' time outside MPI that is useful"},
    {EFFICIENCY("openmp_serialisation", "serialisation"),
     .help = "1 minus the share of thread time spent idle outside parallel regions"},
    {EFFICIENCY("openmp_balance", "balance"),
     .help = "1 minus the share of the remaining thread time spent idle inside them"},
    {EFFICIENCY("computation_scaling", "computation scaling"),
     .help = "the base's useful time, divided by this point's"},
    {METRIC("profile_seconds"), .unit = "s", .help = "the span that the profile covers"},
    {PART("useful_core_seconds", "useful work"), .help = "all workers' useful time"},
    {PART("imbalance_core_seconds", "uneven ranks"),
     .help = "all workers' wait for the busiest rank"},
    {PART("communication_core_seconds", "communication"), .help = "the rest of their time in MPI"},
    {PART("serial_core_seconds", "serial code"),
     .help = "thread time spent idle outside parallel regions"},
    {PART("idle_core_seconds", "waiting threads"),
     .help = "thread time spent idle inside parallel regions"},
    {METRIC("busiest_rank"), .help = "the rank with the most time outside MPI"},
    {METRIC("rank_seconds"), .unit = "s",
     .help = "each rank's time outside MPI; above 64 ranks, the mean of a group of ranks"},
    {METRIC("rank_seconds_min"), .unit = "s", .help = "the least in that group"},
    {METRIC("rank_seconds_max"), .unit = "s", .help = "the most in that group"},
    {METRIC("site_seconds"), .unit = "s",
     .help = "by function and site, a rank's mean time there; in a parallel region, a thread's "
             "mean idle time"},
    {METRIC("site_calls"), .help = "all ranks' calls there"},
    {METRIC("site_bytes"), .unit = "B", .help = "the size of those calls' data"},
    {METRIC(METRIC_FUNCTIONS), .unit = "s",
     .help = "by function and file, all workers' time there"},
    {METRIC(METRIC_SERIAL_FUNCTIONS), .unit = "s",
     .help = "the same for the functions that only the main threads run, or only the first rank"},
    {METRIC(METRIC_FUNCTION_SAMPLES), .help = "how many times the profiler found a thread at work"},
    {METRIC("node_memory"), .unit = "B", .label = "memory of the fullest node",
     .better = BETTER_LOWER,
     .help = "the peaks of a node's ranks, each with all its processes, added up"},
    {0},
};
