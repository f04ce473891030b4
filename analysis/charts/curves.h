/* What lines.gp draws: panels of curves. */
#pragma once

#include "analysis/charts/axis.h"
#include "analysis/charts/chart.h"
#include "common/statistics/sampling.h"

struct curves {
    struct chart *chart;
    enum notation notation;
    GPtrArray *titles;       /* of the panels */
    GArray *y_axes;          /* struct axis, for each panel */
    GArray *starts, *styles; /* guint: each panel's first curve; each curve's line style */
    GArray *bars;            /* the error bars */
    GPtrArray *legend;       /* the names of the first line styles */
    guint style_count;
};

struct curves *curves_create(struct chart *chart, enum notation notation);
void curves_destroy(struct curves *curves);

typedef struct curves Curves;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Curves, curves_destroy)

/* Returns the style's number. Those with a name, for the legend, must come first. */
guint curves_add_style(struct curves *curves, struct style style, const char *name);

void curves_begin_panel(struct curves *curves, const char *title);
void curves_begin_curve(struct curves *curves, guint style, const char *name);
void curves_add_point(struct curves *curves, double x, struct estimate y);

struct curve_axes {
    const char *x_label, *y_label;
    const GArray *x_values; /* double, ascending */
    bool may_be_log, one_scale;
};

/* Writes the chart's settings. */
void curves_finish(struct curves *curves, const struct curve_axes *axes);
