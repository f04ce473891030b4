/* What a study shows, in ranked sentences. */
#pragma once

#include "analysis/findings/finding.h"
#include "analysis/study/study.h"

enum { MOST_LEADING_FINDINGS = 5 };

/* An array of struct finding: those that lead first, and each part by rank. */
GPtrArray *findings_of(const struct study *study);
