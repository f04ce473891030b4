/* The tables of a section: its values, its laws and forecasts, and its profiles. */
#pragma once

#include "analysis/document/document.h"
#include "analysis/study/entry.h"

/* A table in the report shows no more rows than this. */
enum { MOST_TABLE_ROWS = 200 };

void add_section_tables(struct document *document, const struct section *section);

/* The main ones, in a form that suits a terminal. `base` says what the speed-ups are measured
 * against, and may be NULL. */
void add_brief_tables(struct document *document, const struct section *section, const char *base);
