/* A quantity to plot, and a sentence on what its chart shows, which is read off the data. */
#pragma once

#include "analysis/charts/chart.h"
#include "analysis/study/entry.h"

/* Something to plot for each entry. */
struct quantity {
    const char *subject; /* for the file's name */
    const char *name;    /* for the title */
    const char *label;   /* for the axis */
    const char *unit;    /* for the caption; may be NULL */
    const char *remark;  /* a hint for the caption; may be NULL */
    enum notation notation;
    bool is_count; /* of what its label names, which then follows each figure of the caption */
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

/* Those that users can name too. `label` is borrowed. */
extern const struct quantity efficiency_quantity;
struct quantity speedup_quantity(const struct section *section);
struct quantity values_quantity(const struct metric *metric, const char *label);

enum { MOST_AXES = 3 };

/* The numeric coordinates and keys that get an x axis, the most telling first. */
GPtrArray *view_axes(const struct view *view);

/* The measured entries for which the quantity is known. */
GPtrArray *quantity_entries(const struct quantity *quantity, const struct view *view);

/* What was measured, and in which unit: "time for 100 updates", "latency (us)". */
char *view_axis_label(const struct view *view);

/* Both append to the caption. The lines are those of one panel, and are named by `line_keys`. Its
 * title may be empty. */
void caption_lines(GString *caption, const struct quantity *quantity, const GPtrArray *panel,
                   const char *title, const GPtrArray *line_keys, const char *x_key);
void caption_bars(GString *caption, const struct quantity *quantity, const GPtrArray *rows);
