/* The steps of a history as a table, as CSV and in sentences. */
#pragma once

#include "analysis/history/history.h"
#include "common/table/table.h"

struct table *history_table(const struct history *history);

/* The notes, the counts and the regressions: an array of sentences. */
GPtrArray *history_verdict(const struct history *history, double threshold);
