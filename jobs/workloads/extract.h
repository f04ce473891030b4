/* What the `extract.` keys find in a program's output. */
#pragma once

#include "jobs/workloads/workload.h"

/* Whether the NAME of extract.NAME is a metric, and not the checksum or the count of ranks. */
bool extract_is_metric(const char *name);

struct output {
    const GString *text;
    size_t cut; /* where its middle is missing, or 0 if it is whole */
};

/* Adds what extract.NAME finds to a launch that has one repetition. It depends on nothing but the
 * keys and the texts, which are stdout and stderr, or else what `from` names and NULL. */
bool extract_from(const struct keys *keys, const char *name, const struct output *first,
                  const struct output *second, struct launch *launch, GError **error);

/* As `read` in struct workload. Fails if anything asked for is not there. */
bool extract_launch(const struct point *point, const struct invocation *invocation,
                    const struct process *process, double seconds, struct launch *launch,
                    GError **error);
