/* What Shoal itself measures of a launch. */
#include "common/model/standard_metrics.h"

#define METRIC(name) name, OPTION_REAL, ROLE_METRIC

const struct option_spec standard_metrics[] = {
    {METRIC("compute_seconds"), .unit = "s", .label = "compute", .stack = "phases",
     .better = BETTER_LOWER, .help = "a worker's mean time at work"},
    {METRIC("halo_seconds"), .unit = "s", .label = "halo", .stack = "phases",
     .better = BETTER_LOWER, .help = "the same, exchanging with its neighbours"},
    {METRIC("wait_seconds"), .unit = "s", .label = "waiting", .stack = "phases",
     .better = BETTER_LOWER, .help = "the same, waiting for others"},
    {METRIC("reduce_seconds"), .unit = "s", .label = "reduction", .stack = "phases",
     .better = BETTER_LOWER, .help = "the same, in reductions"},
    {METRIC("imbalance"), .better = BETTER_LOWER,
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
    {0},
};
