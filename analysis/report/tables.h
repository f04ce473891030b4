/* The tables of a section. */
#pragma once

#include "analysis/document/table.h"
#include "analysis/study/stacks.h"

/* A table in the report shows no more rows than this. */
enum { MOST_TABLE_ROWS = 200 };

/* A row for each entry. The brief form suits a terminal. */
struct table *values_table(const struct view *view, bool brief);

/* Each may have no rows. */
struct table *scaling_table(const struct view *view);
struct table *growth_table(const struct view *view);
struct table *stack_table(const struct section *section, const struct stack *stack);
struct table *metrics_table(const struct section *section);
