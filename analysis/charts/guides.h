/* Guide lines on a chart against size: the laws of growth that are nearest to its series. */
#pragma once

#include "analysis/charts/curves.h"
#include "analysis/study/fits.h"

enum { MOST_GUIDES = 4 };

struct guides {
    const char *key;
    struct factor laws[MOST_GUIDES];
    guint count, first_style;
};

/* There are none unless the key is the view's size. */
struct guides guides_find(const struct view *view, const char *key);

void guides_add_styles(struct guides *guides, struct curves *curves);

/* Draws each law once in the current panel, beneath the end of a series that follows it. */
void guides_draw(const struct guides *guides, struct curves *curves, const GPtrArray *all_series);
