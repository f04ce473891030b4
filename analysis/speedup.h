/* Each entry's base, and from it speed-up, efficiency and serial fraction. */
#pragma once

#include "analysis/study.h"

/* Fails only on a `baseline` that is no condition, or that was given here and picks nothing. */
bool study_find_speedups(struct study *study, const char *baseline, GError **error);

/* Whether its speed-ups say anything: it has parallel runs with a base other than themselves, or
 * a base that the user chose. */
bool section_has_speedups(const struct section *section);
