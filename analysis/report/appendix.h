/* The end of a report. */
#pragma once

#include "analysis/document/document.h"
#include "analysis/study/study.h"

/* What was verified, what failed or is missing, the method, the machine, and how to reproduce.
 * `trouble` says why charts are missing, and may be NULL. */
void add_appendix(struct document *document, const struct study *study, const char *trouble);
