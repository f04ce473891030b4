/* The fits and the derived figures that charts, tables and findings have in common. */
#pragma once

#include "analysis/statistics/growth.h"
#include "analysis/statistics/scaling.h"
#include "analysis/study.h"

/* The series along the processor count that have two counts or more; none under weak scaling. */
GPtrArray *section_strong_series(const struct section *section);
bool series_fit_scaling(const GPtrArray *series, struct scaling_fit *fit);

/* Where the better law puts an efficiency of a half, against the series' base. */
double series_half_efficiency(const GPtrArray *series, const struct scaling_fit *fit);

/* The swept key that is the problem's size, or NULL, and the series along it. */
const char *section_size_key(const struct section *section);
GPtrArray *section_growth_series(const struct section *section);
struct growth series_fit_growth(const GPtrArray *series, const char *size_key);

enum { PHASES = 4 };
extern const char *const phase_names[PHASES];

/* Each phase's share of their sum. False if none was measured. */
bool entry_phase_shares(const struct entry *entry, double shares[PHASES]);

/* Bytes a second, from the bytes that the kernel declares; and what the machine can do. */
double entry_bandwidth(const struct entry *entry);
double entry_ceiling(const struct entry *entry);

/* Whether the workers had to share cores. */
bool entry_is_oversubscribed(const struct entry *entry);

/* What to bear in mind about its time, such as "imprecise, oversubscribed"; often "". */
char *entry_caveats(const struct entry *entry);

/* "serial, 850 ms" or "mpi, cores=2, 1.20 s". The entry must have a base. */
char *entry_describe_base(const struct entry *entry);
