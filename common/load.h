/* How long other work kept some CPUs busy: other processes, and on a virtual machine the host. */
#pragma once

#include <sys/resource.h>

/* User and system time together. */
double usage_cpu_seconds(const struct rusage *used);

struct load;

/* These two mark the span. */
struct load *load_start(void);
void load_stop(struct load *load);
void load_destroy(struct load *load);

/* The seconds that it took from `workers` of ours on the CPUs in a list such as
 * "0-3,8-14:2,{16-19}*2", where NULL is all. This process's CPU time is ours, and so is `children`.
 * Linux counts in hundredths of a second, so the result may be below 0; it is kept that way, for
 * the errors to cancel over a point's launches. NaN where the kernel keeps no accounts. */
double load_other_work(const struct load *load, const char *list, double workers, double children);
