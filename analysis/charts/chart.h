/* One chart: the settings and data that a gnuplot script of this folder is given. */
#pragma once

#include "common/number.h"
#include "common/results/own_charts.h"
#include "common/statistics/sampling.h"

struct chart {
    const struct section *section; /* NULL for a user's own chart */
    const struct own_chart *own;   /* NULL for any other */
    char *name;                    /* of its files */
    const char *script;            /* "lines" stands for lines.gp */
    GString *caption, *settings, *data;
    GPtrArray *hints; /* interned sentences on how to read it, which a report says only once */
    int width;        /* in pixels */
    bool raster;      /* it is made of pictures */
    bool has_thin_lines;
    bool drawn;
};

/* What `own` says, if it is not NULL, outranks the title and all later labels and scales. */
struct chart *chart_create(const char *name, const char *script, const char *title,
                           const struct own_chart *own);
void chart_destroy(struct chart *chart);

/* The sentence may be NULL. */
void chart_add_hint(struct chart *chart, const char *sentence);

/* These define gnuplot variables. Texts are cut to `longest` characters, and stay text whatever
 * they hold. */
void chart_set_number(struct chart *chart, const char *name, double value);
void chart_set_text(struct chart *chart, const char *name, const char *text, size_t longest);
void chart_set_texts(struct chart *chart, const char *name, const GPtrArray *texts, size_t longest);
void chart_set_numbers(struct chart *chart, const char *name, const GArray *numbers); /* guint */
void chart_set_reals(struct chart *chart, const char *name, const double *numbers, guint count);

/* Sets x_label or y_label to the user's label for `letter`, 'x' or 'y', or else to the text. */
void chart_set_label(struct chart *chart, const char *name, char letter, const char *text);

/* Whether that axis is logarithmic: as the user asks, or else as `usual`. The caption says so if
 * the user's wish is not possible. */
bool chart_is_log(struct chart *chart, char letter, bool usual, bool is_possible);

/* An array of commands for `eval`. They must hold nothing from users. */
void chart_set_commands(struct chart *chart, const char *name, const GPtrArray *commands);

/* The data are blocks of rows of numbers, each under a comment. Scripts pick them by `index`. */
void chart_begin_block(struct chart *chart, const char *title, const char *columns);
void chart_add_row(struct chart *chart, const double *numbers, size_t count);

/* The whole .gp file. */
char *chart_script(const struct chart *chart);

/* What a character takes at most, on average, in pixels. */
enum { CHARACTER_WIDTH = 7 };

/* The width of the longest text, cut to `longest` characters. */
int texts_width(const GPtrArray *texts, size_t longest);

struct style {
    const char *colour; /* "#rrggbb" */
    int dash;           /* 1 is solid */
    int marker;         /* 0 is none */
};

/* Defines gnuplot's line style `number`, from 1. */
void chart_set_style(struct chart *chart, guint number, struct style style);

/* Each chart is drawn twice: for a screen or a page, and for a phone or one column of a paper. */
enum form { FORM_WIDE, FORM_COLUMN, FORMS };

/* 240 pt, at 96 pixels an inch. */
enum { COLUMN_WIDTH = 320 };

/* Where the panels lie. */
struct chart_layout {
    guint panels, columns;
    int width, height;               /* of one panel's plot */
    int left, right, above, beneath; /* room around each for ticks, labels and its title */
    const char *commands;            /* for gnuplot, in this form only; may be NULL */
};

/* Sets the panels' titles, and gives layouts for so many panels with axes. */
void chart_set_panels(struct chart *chart, const GPtrArray *titles,
                      struct chart_layout layouts[FORMS]);

/* Sets the chart's size, with room for a legend of these names, which may be NULL. */
void chart_lay_out(struct chart *chart, const struct chart_layout layouts[FORMS],
                   const GPtrArray *legend);

/* Axes */

enum notation { NOTATION_PLAIN, NOTATION_SECONDS, NOTATION_PERCENT };

static inline enum notation notation_of_unit(const char *unit) {
    return g_str_equal(unit, "s") ? NOTATION_SECONDS : NOTATION_PLAIN;
}

struct chart_axis {
    enum notation notation;
    bool log;
    double least, most; /* of the data */
};

struct chart_axis axis_create(enum notation notation);

/* Passes over what is not finite. */
void axis_include(struct chart_axis *axis, double value);

/* Whether the data are positive and span at least this factor. */
bool axis_spans(const struct chart_axis *axis, double factor);

/* The gnuplot commands that set up axis 'x' or 'y' for measured values, with round ticks. A linear
 * one includes zero. */
char *axis_commands(const struct chart_axis *axis, char letter, int pixels);

/* A single value: a count as it is, and others to three digits. */
struct number_text notation_format(enum notation notation, double value);

/* Curves in panels, which lines.gp and forecast.gp draw */

struct curves {
    struct chart *chart;
    enum notation notation;
    GPtrArray *titles;       /* of the panels */
    GArray *y_axes;          /* struct chart_axis, for each panel */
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

/* Writes the chart's settings. Returns whether both axes are logarithmic. */
bool curves_finish(struct curves *curves, const struct curve_axes *axes);
