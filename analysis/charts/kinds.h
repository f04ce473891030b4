/* The kinds of chart. Each function adds as many as its data need, which may be none. */
#pragma once

#include "analysis/charts/axis.h"
#include "analysis/charts/gallery.h"

/* Something to plot for each entry. */
struct quantity {
    const char *subject; /* for the file's name */
    const char *name;    /* for the title */
    const char *label;   /* for the axis */
    const char *remark;  /* for the caption; may be NULL */
    enum notation notation;
    bool may_be_log;
    bool one_scale; /* all panels have the same range */

    struct estimate (*of)(const struct entry *entry, const char *fact);
    const char *fact;

    /* What perfect scaling from the entry's base would give on this many cores. Optional. */
    double (*ideal)(const struct entry *entry, double cores);

    /* A second curve in a series' colour: appends pairs of x and y. Optional. */
    void (*companion)(const GPtrArray *series, const char *key, GArray *coordinates);
    const char *companion_name;
};

/* The timed entries for which the quantity is known. */
GPtrArray *quantity_entries(const struct quantity *quantity, const struct section *section);

void chart_lines(struct gallery *gallery, const struct section *section,
                 const struct quantity *quantity, const char *key);
void chart_bars(struct gallery *gallery, const struct section *section,
                const struct quantity *quantity);
void chart_phases(struct gallery *gallery, const struct section *section);
void chart_heat_map(struct gallery *gallery, const struct section *section);

/* From what the points left in their output folders. */
void chart_census(struct gallery *gallery, const struct section *section);
void chart_pictures(struct gallery *gallery, const struct section *section);
