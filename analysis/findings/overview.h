/* The sentences that say what a report covers and what its speed-ups mean. */
#pragma once

#include "analysis/study/study.h"

/* How many points there are, and how they fared. */
char *overview_sentence(const struct study *study);

/* What its speed-ups are measured against; NULL if it shows none. */
char *base_sentence(const struct view *view);
