/* Where the time goes: metrics that are the parts of a whole, and what profiles tell. */
#pragma once

#include "analysis/study/entry.h"

enum { MOST_PARTS = 8 };

/* One of a program's own timers; timers.h finds them. */
struct timer {
    const struct metric *metric;
    const char *at, *title; /* interned; `at` is its row, or NULL */
    double weight;          /* its largest share, if they had to be sorted */
};

/* Medians, and 0 where nothing was measured. A metric without a unit of time keeps its own. */
double timer_seconds(const struct timer *timer, const struct entry *entry);
double timers_sum(const GArray *timers, const struct entry *entry);

/* Metrics that are the parts of a whole. */
struct stack {
    const char *name;
    const struct metric *parts[MOST_PARTS]; /* the first is the useful one, the rest overhead */
    guint count;
    const struct metric *aside; /* a share to show beside them, or NULL */
    const GArray *timers;       /* struct timer, in the place of `parts`; or NULL */
};

/* It borrows the timers. If they are too many, its last part is the rest of them. */
struct stack stack_of_timers(const GArray *timers);

const char *stack_part_title(const struct stack *stack, guint part);

/* Those of the entries that have shares. */
GPtrArray *stack_entries(const struct stack *stack, const GPtrArray *entries);

/* An array of struct stack: those in which some parallel point of the section has overhead. */
GArray *section_stacks(const struct section *section);

/* Each part's share of their sum, such that the rounded figures add up to 100% too. False if none
 * was measured. */
bool stack_shares(const struct stack *stack, const struct entry *entry, double shares[MOST_PARTS]);

/* Whether the entry is parallel and has more than the first part. It sets the shares. */
bool stack_has_overhead(const struct stack *stack, const struct entry *entry,
                        double shares[MOST_PARTS]);

/* NaN if there is none. */
double stack_aside(const struct stack *stack, const struct entry *entry);

/* The stack of metrics into which the profiler divides all workers' time. */
#define PROFILE_STACK "core-seconds"

/* Derives each point's computation_scaling and global_efficiency, once there are bases. */
void profiles_compare_with_bases(const GPtrArray *sections);

/* The median of a metric of the whole point, or NaN. */
double profile_figure(const struct entry *entry, const char *metric);

/* The section's measured points that have this metric. */
GPtrArray *profile_entries(const struct section *section, const char *metric);

/* Medians over the launches. `seconds` is a rank's mean, or for a region a thread's mean idle
 * time. The other two are sums over the ranks. */
struct call_site {
    const char *function, *site; /* interned */
    double calls, seconds, bytes;
};

enum site_kind { SITES_OF_MPI, SITES_OF_REGIONS, SITE_KINDS };

/* An array of struct call_site, the costliest first. */
GArray *profile_sites(const struct point *point, enum site_kind kind);

/* Whether the program times only a part of its run, and its profile covers much more than that. */
bool profile_outlasts_time(const struct entry *entry);
