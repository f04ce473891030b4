/* The tables of a section. */
#pragma once

#include "analysis/document/table.h"
#include "analysis/study/stacks.h"

/* A table in the report shows no more rows than this. */
enum { MOST_TABLE_ROWS = 200 };

/* A row for each entry. The brief form suits a terminal. */
struct table *values_table(const struct view *view, bool brief);

/* Each may have no rows. */
struct table *stack_table(const struct section *section, const struct stack *stack);
struct table *metrics_table(const struct section *section);

/* For those that make tables: one with a column for each of `keys`, and an entry's cells there. */
struct table *table_begin(const struct view *view, const char *subject, const char *caption,
                          const GPtrArray *keys, guint rows);
void add_choices(struct table *table, const struct entry *entry, const GPtrArray *keys);

/* The swept keys but for one, with what a reader needs to know which runs these are. */
GPtrArray *shown_keys(const struct view *view, const char *but);
