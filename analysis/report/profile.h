/* The tables of a section that was profiled. */
#pragma once

#include "analysis/document/document.h"
#include "analysis/study/study.h"

void add_efficiency_trees(struct document *document, const struct section *section);

/* Those, and the costliest call sites. */
void add_profile_tables(struct document *document, const struct section *section);

bool study_has_profiles(const struct study *study);
