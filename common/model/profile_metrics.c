/* What a launch under the profiler measures. */
#include "common/model/profile_metrics.h"

#define METRIC(name) name, OPTION_REAL, ROLE_METRIC
#define EFFICIENCY(name, text) METRIC(name), .label = (text), .better = BETTER_HIGHER
#define PART(name, text) METRIC(name), .unit = "s", .label = (text), .stack = PROFILE_STACK

const struct option_spec profile_metrics[] = {
    {EFFICIENCY("global_efficiency", "global efficiency"),
     .help = "parallel_efficiency times computation_scaling"},
    {EFFICIENCY("parallel_efficiency", "parallel efficiency"),
     .help = "the share of all workers' time that is useful"},
    {EFFICIENCY("load_balance", "load balance"),
     .help = "the ranks' mean time outside MPI over the longest"},
    {EFFICIENCY("communication_efficiency", "communication efficiency"),
     .help = "that longest time over profile_seconds"},
    {EFFICIENCY("openmp_efficiency", "OpenMP efficiency"),
     .help = "the share of the threads' time outside MPI that is useful"},
    {EFFICIENCY("openmp_serialisation", "serialisation"),
     .help = "what idling outside parallel regions leaves of it"},
    {EFFICIENCY("openmp_balance", "balance"), .help = "what idling inside them leaves of it"},
    {EFFICIENCY("computation_scaling", "computation scaling"),
     .help = "the base's useful time over this point's"},
    {METRIC("profile_seconds"), .unit = "s", .help = "the span that the profile covers"},
    {PART("useful_core_seconds", "useful work"), .help = "all workers' useful time"},
    {PART("imbalance_core_seconds", "uneven ranks"), .help = "their wait for the busiest rank"},
    {PART("communication_core_seconds", "communication"), .help = "the rest of their time in MPI"},
    {PART("serial_core_seconds", "serial code"), .help = "their idling outside parallel regions"},
    {PART("idle_core_seconds", "waiting threads"), .help = "their idling inside parallel regions"},
    {METRIC("busiest_rank"), .help = "the rank with the most time outside MPI"},
    {METRIC("rank_seconds"), .unit = "s",
     .help = "by rank, the time outside MPI; above 64 ranks, the mean of the group that it starts"},
    {METRIC("rank_seconds_min"), .unit = "s", .help = "the least in that group"},
    {METRIC("rank_seconds_max"), .unit = "s", .help = "the most in that group"},
    {METRIC("site_seconds"), .unit = "s", .help = "by function and site, a rank's mean time there"},
    {METRIC("site_calls"), .help = "all ranks' calls there"},
    {METRIC("site_bytes"), .unit = "B", .help = "the size of those calls' data"},
    {0},
};
