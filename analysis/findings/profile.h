/* Why a program does not scale: the findings from profiles and from CPU time. */
#pragma once

#include "analysis/document/document.h"
#include "analysis/study/entry.h"

/* The cause that loses most on the most cores. */
void add_largest_loss(struct document *document, const struct section *section);

/* What the profiler could not see. */
void add_profile_gaps(struct document *document, const struct section *section);

/* A program that was given threads and kept one core busy. It needs no profile. */
void add_idle_threads(struct document *document, const struct section *section);
