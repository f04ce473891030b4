/* Labels in a script that no installed font has. */
#pragma once

#include "analysis/charts/chart.h"

/* Pango draws a missing character as a box of digits, and under gnuplot that box covers the whole
 * chart. So the PNG and PDF get a number in the place of such a word, which the caption explains.
 * The SVG keeps it, for the reader's fonts. `known` remembers the characters that were looked up.
 * Returns whether there was such a word. */
bool chart_add_stand_ins(struct chart *chart, GHashTable *known);
