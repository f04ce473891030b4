/* Writes the charts' files and runs gnuplot on them. */
#pragma once

#include "analysis/charts/charts.h"

/* Writes scripts and data into `folder`/charts, runs gnuplot on those that changed, and clears
 * away those that are stale. Trouble with gnuplot is no failure. */
bool charts_draw(struct charts *charts, const char *folder, GError **error);
