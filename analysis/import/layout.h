/* Where a table's header is, and what parts its cells. */
#pragma once

#include "analysis/import/flags.h"

struct layout {
    char separator;          /* a space stands for any run of blanks */
    int header_gap, row_gap; /* the fewest spaces that then part two cells */
    bool has_header;
    size_t line;         /* of the header, or else of the first row */
    size_t titles;       /* the lines above it that hold anything */
    GPtrArray *headings; /* texts; without a header, the columns' numbers */
    GPtrArray *first;    /* the cells of the first row */
};

/* False if the text holds nothing. */
bool layout_find(const char *text, const struct import_options *options, struct layout *layout);
void layout_clear(struct layout *layout);

typedef struct layout Layout;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Layout, layout_clear)

/* Copies of the cells of the line that the text starts with. */
GPtrArray *layout_split(const char *text, char separator, int gap);

/* Cuts a line where it lies, and appends its cells. "250 ms" and "time (s)" stay whole. */
void layout_split_words(char *line, int gap, GPtrArray *cells);

/* These look at the line that the text starts with. A rule is such as |---|---|. */
bool line_is_comment(const char *text);
bool line_is_rule(const char *text);

/* How many cells there are up to the last that holds anything. */
size_t filled_width(const char *const *cells, size_t count);
