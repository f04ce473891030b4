/* The kinds of chart. Each function adds as many as its data need, which may be none. */
#pragma once

#include "analysis/charts/axis.h"
#include "analysis/charts/charts.h"
#include "analysis/study/stacks.h"

#include <math.h>

/* Something to plot for each entry. */
struct quantity {
    const char *subject; /* for the file's name */
    const char *name;    /* for the title */
    const char *label;   /* for the axis */
    const char *unit;    /* for the caption; may be NULL */
    const char *remark;  /* for the caption; may be NULL */
    enum notation notation;
    bool may_be_log;
    bool one_scale;  /* all panels have the same range */
    bool has_guides; /* against size, the nearest laws of growth are drawn */

    struct estimate (*of)(const struct entry *entry);

    /* What perfect scaling from the entry's base would give on this many cores. Optional. */
    double (*ideal)(const struct entry *entry, double cores);

    /* A second curve in a series' colour: appends pairs of x and y. Optional. */
    void (*companion)(const GPtrArray *series, const char *key, GArray *coordinates);
    const char *companion_name;
};

/* The measured entries for which the quantity is known. */
static inline GPtrArray *quantity_entries(const struct quantity *quantity,
                                          const struct view *view) {
    GPtrArray *known = g_ptr_array_new();
    for (guint i = 0; i < view->measured->len; i++)
        if (fabs(quantity->of(view->measured->pdata[i]).median) < 1e100)
            g_ptr_array_add(known, view->measured->pdata[i]);
    return known;
}

/* What was measured, and in which unit: "time for 100 updates", "latency (us)". */
char *view_axis_label(const struct view *view);

void chart_lines(struct charts *charts, const struct view *view, const struct quantity *quantity,
                 const char *key);
void chart_bars(struct charts *charts, const struct view *view, const struct quantity *quantity);
void chart_stack(struct charts *charts, const struct section *section, const struct stack *stack);
void chart_ranks(struct charts *charts, const struct section *section);
void chart_heat_map(struct charts *charts, const struct view *view);

/* From what the points left in their output folders. */
void chart_time_series(struct charts *charts, const struct section *section, const char *file);
void chart_pictures(struct charts *charts, const struct section *section);

/* The answers to --forecast. */
void chart_forecasts(struct charts *charts, const struct section *section);
