/* The section on scaling that a request for computer time asks for. */
#pragma once

#include "analysis/charts/charts.h"

/* Fails if a proposal is asked for, and would replace a file that Shoal did not write. */
bool proposal_check(const struct study *study, const char *folder, GError **error);

/* Adds the charts that only the proposal shows, if one is asked for. */
void proposal_add_charts(const struct study *study, struct charts *charts);

/* Writes proposal.md and proposal.tex, once the charts are drawn. If no proposal is asked for, it
 * clears away an earlier one, which would pass for this report's. */
bool proposal_write(const struct study *study, const struct charts *charts, const char *folder,
                    GError **error);

/* The jobs to ask for and their cost, on standard output. */
void proposal_print(const struct study *study);
