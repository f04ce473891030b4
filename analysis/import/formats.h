/* The formats. Each can tell whether a text is its own, and fills a sheet from it. A reader takes
 * the text, and says which column is the measure. */
#pragma once

#include "analysis/import/schema.h"

#define PARAMETER "parameter_" /* before the name of a tool's key */

/* That of hyperfine, Google Benchmark, JMH or pytest-benchmark. */
bool json_is(const char *text, const struct import_options *options);
bool json_read(struct sheet *sheet, char *text, GError **error);

/* Extra-P's text. */
bool extrap_is(const char *text, const struct import_options *options);
bool extrap_read(struct sheet *sheet, char *text, GError **error);

/* The output of the Intel MPI Benchmarks. */
bool imb_is(const char *text, const struct import_options *options);
bool imb_read(struct sheet *sheet, char *text, GError **error);

/* Shoal's timings.csv and drivers' output, which need no guess for their schema. */
bool timings_is(const char *text, const struct import_options *options);
bool timings_read(struct sheet *sheet, char *text, GError **error);
void timings_fill_schema(struct schema *schema);

/* For each header of such a file. The sheet's first `known` fields are from earlier ones. */
struct heading timings_heading(const struct csv_row *header, size_t place,
                               const struct import_options *options);
void timings_describe(struct sheet *sheet, const GPtrArray *header, guint known);

/* Any other table, also a wide one or one in gnuplot's blocks. */
bool table_read(struct sheet *sheet, char *text, GError **error);

/* For all but Shoal's own files. It notes each guess for the user to check. */
void guess_schema(struct schema *schema);

/* ---- Where a table's header is (layout.c) ---- */

struct table_layout {
    char separator;          /* a space stands for any run of blanks */
    int header_gap, row_gap; /* the fewest spaces that then part two cells */
    bool has_header;
    size_t line;         /* of the header, or else of the first row */
    size_t titles;       /* the lines above it that hold anything */
    GPtrArray *headings; /* texts; without a header, the columns' numbers, or "time" */
    GPtrArray *first;    /* the cells of the first row */
};

/* False if the text holds nothing. */
bool layout_find(const char *text, const struct import_options *options,
                 struct table_layout *layout);
void layout_clear(struct table_layout *layout);

typedef struct table_layout TableLayout;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TableLayout, layout_clear)

/* These look at the line that the text starts with. A rule is like |---|---|. */
bool line_is_comment(const char *text);
bool line_is_rule(const char *text);
GPtrArray *split_line(const char *text, char separator, int gap, bool is_row);

/* Cuts a line where it lies, and appends its cells. "250 ms" and "time (s)" stay whole. */
void split_words(char *line, int gap, GPtrArray *cells);

/* How many cells there are up to the last that holds anything. */
size_t filled_width(const char *const *cells, size_t count);

/* ---- The tables of other tools (tools.c) ---- */

struct tool {
    const char *name;
    const char *signature;                 /* a pattern for its headings, with commas around each */
    bool (*take_row)(struct sheet *sheet); /* may edit the next row; false leaves it out */
    const char *left_out;                  /* what such rows are */
    const char *rules[8][2]; /* a heading's pattern, and its usual name; "" leaves the column out */
};

/* NULL if the header is no tool's; and if a heading stays as it is. `first` is the first row. */
const struct tool *tool_find(const struct csv_row *header);
char *tool_heading(const struct tool *tool, const struct csv_row *header, size_t place,
                   const GPtrArray *first);

/* If the text is sacct's with columns of fixed widths, puts a | between them. */
void sacct_part_cells(char *text);

/* ---- Keys that hide in labels (labels.c) ---- */

/* Where a field's texts differ only in a number, as "threads=1" and "threads=2" do, it becomes the
 * key that the word beside the number names. Unless `takes_any` word, that must be a usual name or
 * stand before an equals sign. */
void labels_read(struct sheet *sheet, struct field *field, bool takes_any);

/* Makes keys of a tool's parameters. A `command` has their values filled in, and this takes them
 * out again, so that each command is one series. */
void labels_read_parameters(struct sheet *sheet);
