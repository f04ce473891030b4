/* The core-seconds of a profiled point by function, and how they differ from another point's. */
#pragma once

#include "analysis/study/entry.h"

/* Times are core-seconds, as medians over the launches. A launch that never met it counts as 0. */
struct function_cost {
    const char *function; /* interned, like the file */
    const char *file;     /* NULL for a row that is no function, such as the waits in MPI */
    double seconds;
    double least, most, variance; /* over the launches; and of `seconds`, by the count of samples */
    bool is_serial;               /* only the main threads run it, or only one worker */

    /* Against the base. */
    double before, lost;
    bool is_clear; /* neither the sampling nor the spread of the launches explains `lost` */
};

struct functions {
    GArray *costs;       /* struct function_cost, the costliest first */
    double sampled, all; /* the second includes the time in which no thread could be sampled */
    double lost;         /* in all; NaN without a base */
};

/* A report shows so many series of a section, and speaks only of those. */
enum { MOST_FUNCTION_TABLES = 8 };

bool point_has_functions(const struct point *point);

/* The base may be NULL. Its figures are multiplied by `growth`, and what only it has gets a row. */
struct functions *functions_of(const struct point *point, const struct point *base, double growth);
void functions_destroy(struct functions *functions);

typedef struct functions Functions;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Functions, functions_destroy)

static inline const struct function_cost *function_at(const struct functions *functions,
                                                      guint index) {
    return &g_array_index(functions->costs, struct function_cost, index);
}

/* NULL if it has no such row. */
const struct function_cost *functions_find(const struct functions *functions,
                                           const struct function_cost *like);

/* The section's points that have functions, as series along the processors: an array of arrays. */
GPtrArray *section_function_series(const struct section *section);

/* The base of the speed-up if that is in the entry's series, and else the first there: another
 * variant has other functions. */
const struct entry *functions_base(const struct entry *entry, const GPtrArray *series);

/* Against that base. Under weak scaling, its figures grow with the problem. */
struct functions *entry_functions(const struct entry *entry, const GPtrArray *series);

/* Its part of the samples; NaN for the row that has none. */
double function_share(const struct functions *functions, const struct function_cost *cost);

/* "assemble (fem.c)", or "waiting in MPI". Interned. */
const char *function_title(const struct function_cost *cost);
