/* A table's header as fields of a sheet, and its rows as the sheet's. */
#pragma once

#include "analysis/import/sheet.h"

/* The header in force. Files that were joined may have several, with different columns. */
struct header {
    size_t line, width; /* the width ends with the last column that has a heading */
    size_t measure;     /* the place of the first column that holds it */
    size_t counter;     /* that of a column which numbers the runs; SIZE_MAX if there is none */
    GPtrArray *fields;  /* for each place; NULL where it has no heading, or is among `wide` */
    GArray *wide;       /* the columns of a wide table, which each give a row of the sheet */
    struct field *series, *units; /* take those columns' labels and units */
    size_t unnamed, blanks; /* a column without a heading that held anything; cells of no result */
};

void header_clear(struct header *header);

typedef struct header Header;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Header, header_clear)

/* `first` holds the cells of the row below, and may be NULL. */
bool header_read(struct header *header, struct sheet *sheet, const struct csv_row *row,
                 const GPtrArray *first, GError **error);

/* Whether a row is a further header. */
bool header_comes_again(const struct header *header, const struct sheet *sheet,
                        const struct csv_row *row);

bool header_add_row(struct header *header, struct sheet *sheet, const struct csv_row *row,
                    GError **error);
