/* What the report says: sentences and tables, computed from a study. */
#pragma once

#include "analysis/charts/gallery.h"
#include "analysis/document/document.h"
#include "analysis/study.h"

/* The whole report, with those of the gallery's charts that were drawn. The rest are its parts. */
struct document *compose_report(const struct study *study, const char *name,
                                const struct gallery *gallery);

/* A table in the report shows no more rows than this. */
enum { MOST_TABLE_ROWS = 200 };

/* How many points there are, and how they fared. */
char *overview_sentence(const struct study *study);

/* A list of what a section shows. */
void add_findings(struct document *document, const struct section *section);

/* What its speed-ups are measured against; NULL if it shows none. */
char *base_sentence(const struct section *section);

/* A row for each point. The brief form suits a terminal. */
struct table *points_table(const struct section *section, bool brief);

/* Each may have no rows. */
struct table *scaling_table(const struct section *section);
struct table *growth_table(const struct section *section);
struct table *phases_table(const struct section *section);
struct table *metrics_table(const struct section *section);

/* What was verified, what failed or is missing, the method, the machine, and how to reproduce.
 * `trouble` says why charts are missing, and may be NULL. */
void add_appendix(struct document *document, const struct study *study, const char *trouble);
