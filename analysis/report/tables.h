/* The tables of a section: its values, its laws, and the parts of its time. */
#pragma once

#include "analysis/document/document.h"
#include "analysis/study/study.h"

void add_section_tables(struct document *document, const struct section *section);

/* The main ones, in a form that suits a terminal. `base` says what the speed-ups are measured
 * against, and may be NULL. */
void add_brief_tables(struct document *document, const struct section *section, const char *base);

/* The keys for a table with a row for each point. */
GPtrArray *point_keys(const struct view *view);
