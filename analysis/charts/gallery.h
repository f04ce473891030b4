/* The charts of a study: which there are, and their drawing. */
#pragma once

#include "analysis/charts/chart.h"
#include "analysis/study.h"

struct gallery {
    GPtrArray *charts;    /* struct chart, section by section */
    GPtrArray *sections;  /* the section of each chart, borrowed */
    GHashTable *names;    /* of the charts */
    GHashTable *variants; /* workload -> the names of its variants, in the order of their colours */
    char *trouble;        /* why charts were not drawn, or NULL */
};

/* Chooses the charts by what each section varied. */
struct gallery *gallery_create(const struct study *study);
void gallery_destroy(struct gallery *gallery);

typedef struct gallery Gallery;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gallery, gallery_destroy)

/* Writes scripts and data into `folder`/charts, runs gnuplot on those that changed, and clears
 * away those that are stale. Trouble with gnuplot is no failure. */
bool gallery_draw(struct gallery *gallery, const char *folder, GError **error);

/* The rest is for those that make charts. */

/* Adds a chart called SECTION-`subject`, with a number if that is taken. */
struct chart *gallery_add(struct gallery *gallery, const struct section *section,
                          const char *subject, const char *script, const char *title);

enum { PALETTE_SIZE = 8 };

/* A variant's colour and marker, the same in every chart. */
struct style gallery_variant_style(const struct gallery *gallery, const struct entry *entry);

/* For what is not a variant. No variant has these colours. */
struct style other_style(guint index);

/* At most `most` of the items, evenly spread, with the first and the last. */
GPtrArray *thinned(const GPtrArray *items, guint most);
