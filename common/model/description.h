/* What a driver says of itself, and the CSV in which `--describe` says it. */
#pragma once

#include "common/model/resources.h"
#include "common/options.h"

struct variant_info {
    const char *name, *summary;
    enum parallel parallel;
};

struct description;

struct description *description_create(const char *workload, const char *summary,
                                       const char *work_unit);
void description_destroy(struct description *description);

typedef struct description Description;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Description, description_destroy)

/* Both copy what they are given. The first variant also makes the key `variant`, whose default is
 * the variant added with `is_default`. Rows of ROLE_METRIC go to the table of metrics. */
void description_add_variant(struct description *description, const struct variant_info *variant,
                             bool is_default);
void description_add_options(struct description *description, const struct option_spec *table);

const char *description_workload(const struct description *description);
const char *description_summary(const struct description *description);
const char *description_work_unit(const struct description *description);

/* Tables that end with a nameless row. The keys are the workload's own, with `variant`. */
const struct variant_info *description_variants(const struct description *description);
const struct option_spec *description_keys(const struct description *description);
const struct option_spec *description_metrics(const struct description *description);

const struct variant_info *description_variant(const struct description *description,
                                               const char *name);

/* Summary, variants, keys and metrics, for people. */
void description_print_help(const struct description *description, FILE *out);

char *description_to_csv(const struct description *description);
struct description *description_from_csv(const char *text, GError **error);
