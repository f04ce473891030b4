/* Text that is a table: CSV with any separator, Markdown, or columns that spaces part. This finds
 * the header and the rows. What their cells mean is for a format to say. */
#pragma once

#include "analysis/import/sheet.h"

struct table_layout {
    char separator;          /* a space stands for any run of blanks */
    int header_gap, row_gap; /* the fewest spaces that then part two cells */
    bool has_header;
    size_t line;         /* of the header, or else of the first row */
    size_t titles;       /* the lines above it that hold anything */
    GPtrArray *headings; /* texts; without a header, the columns' numbers */
    GPtrArray *first;    /* the cells of the first row */
};

/* False if the text holds nothing. */
bool layout_find(const char *text, const struct import_options *options,
                 struct table_layout *layout);
void layout_clear(struct table_layout *layout);

typedef struct table_layout TableLayout;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TableLayout, layout_clear)

/* A table while it is read. Files that were joined have several headers, with different columns. */
struct delimited {
    /* From the format. For each cell of a header, `read_header` adds a field or NULL to `fields`.
     */
    struct sheet *sheet;
    bool (*read_header)(struct delimited *table, const struct csv_row *row, GError **error);
    bool (*read_row)(struct delimited *table, const struct csv_row *row, GError **error);
    void *data;

    /* The header in force. A row is a further one if it has the measure's label in a cell, and no
     * number in the measure's place. */
    GPtrArray *fields;
    size_t header_line, measure_place;
    const char *measure_label; /* NULL while there is no measure */

    struct table_layout layout;
    size_t comments, first_comment;
    size_t unnamed;     /* a column without a heading that held anything, from 1 */
    size_t blank_lines; /* since the format last reset this */
    const char *title;  /* the last comment, or line above the header */
};

void delimited_clear(struct delimited *table);

typedef struct delimited Delimited;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Delimited, delimited_clear)

/* Takes the text. Without a measure, it stops when it has rows enough to ask the user for one. */
bool delimited_read(struct delimited *table, char *text, GError **error);

/* For `read_header`: adds the sheet's field of this name to `fields`. A new field takes the heading
 * and leaves it empty. */
struct field *delimited_add_field(struct delimited *table, struct heading *heading, size_t line,
                                  GError **error);

/* For `read_row`: gives the fields their next cells. Fails if the row has the wrong width. */
bool delimited_put_cells(struct delimited *table, const struct csv_row *row, GError **error);

/* Notes what was passed over. Fails if there were no rows. */
bool delimited_finish(const struct delimited *table, GError **error);
