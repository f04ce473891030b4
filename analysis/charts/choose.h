/* Which charts a section gets, by what it varied and what was measured. */
#pragma once

#include "analysis/charts/gallery.h"

void choose_charts(struct gallery *gallery, const struct section *section);
