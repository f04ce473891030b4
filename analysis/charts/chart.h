/* One chart: settings for a gnuplot script of this folder, and its data. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct chart {
    const struct section *section;
    char *name;         /* of its files */
    const char *script; /* "lines" stands for lines.gp */
    GString *caption, *settings, *data;
    int width;   /* in pixels */
    bool raster; /* it is made of pictures */
    bool has_thin_lines;
    bool drawn;
};

struct chart *chart_create(const char *name, const char *script, const char *title);
void chart_destroy(struct chart *chart);

/* These define gnuplot variables. Texts are cut to `longest` characters, and stay text whatever
 * they hold. */
void chart_set_number(struct chart *chart, const char *name, double value);
void chart_set_text(struct chart *chart, const char *name, const char *text, size_t longest);
void chart_set_texts(struct chart *chart, const char *name, const GPtrArray *texts, size_t longest);
void chart_set_numbers(struct chart *chart, const char *name, const GArray *numbers); /* guint */
void chart_set_reals(struct chart *chart, const char *name, const double *numbers, guint count);

/* An array of commands for `eval`. They must hold nothing from users. */
void chart_set_commands(struct chart *chart, const char *name, const GPtrArray *commands);

/* The data are blocks of rows of numbers, each under a comment. Scripts pick them by `index`. */
void chart_begin_block(struct chart *chart, const char *title, const char *columns);
void chart_add_row(struct chart *chart, const double *numbers, size_t count);

/* The whole .gp file. */
char *chart_script(const struct chart *chart);

/* What a character takes at most, on average, in pixels. */
enum { CHARACTER_WIDTH = 7 };

/* Of an axis, in characters. */
enum { LONGEST_LABEL = 40 };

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
struct layout {
    guint panels, columns;
    int width, height;               /* of one panel's plot */
    int left, right, above, beneath; /* room around each for ticks, labels and its title */
    const char *commands;            /* for gnuplot, in this form only; may be NULL */
};

/* Sets the panels' titles, and gives layouts for so many panels with axes. */
void chart_set_panels(struct chart *chart, const GPtrArray *titles, struct layout layouts[FORMS]);

/* Sets the chart's size, with room for a legend of these names, which may be NULL. */
void chart_lay_out(struct chart *chart, const struct layout layouts[FORMS],
                   const GPtrArray *legend);
