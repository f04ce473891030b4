/* The tables of a section that was profiled. */
#pragma once

#include "analysis/document/document.h"
#include "analysis/study/study.h"

/* The tree of efficiencies, and the costliest call sites. */
void add_profile_tables(struct document *document, const struct section *section);

/* The tree alone, on standard output. Nothing if the section has no profile. */
void print_profile(const struct section *section);

bool study_has_profiles(const struct study *study);
