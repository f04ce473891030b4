/* The steps of a history as a table, as CSV and in sentences. */
#pragma once

#include "analysis/document/table.h"
#include "analysis/history/history.h"

struct table *history_table(const struct history *history);

/* "" if there is no step. */
char *history_to_text(const struct history *history);
char *history_to_csv(const struct history *history);

/* The notes, the counts and the regressions: an array of sentences. */
GPtrArray *history_verdict(const struct history *history, double threshold);
