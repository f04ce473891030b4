/* The tables of a section's profiles: efficiencies, functions, MPI calls and parallel regions. */
#pragma once

#include "analysis/document/document.h"
#include "analysis/study/entry.h"

/* The brief ones suit a terminal. */
void add_profile_tables(struct document *document, const struct section *section, bool brief);
