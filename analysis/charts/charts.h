/* The charts of a study: their names and colours, their files, and gnuplot's run on them. */
#pragma once

#include "analysis/charts/chart.h"
#include "analysis/document/document.h"
#include "analysis/study/study.h"

struct charts {
    GPtrArray *all;       /* struct chart: the user's own, and then section by section */
    GHashTable *names;    /* of the charts */
    GHashTable *variants; /* workload -> the names of its variants, in the order of their colours */
    char *trouble;        /* why charts were not drawn, or NULL */
};

/* With no chart yet. */
struct charts *charts_create(const struct study *study);
void charts_destroy(struct charts *charts);

typedef struct charts Charts;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Charts, charts_destroy)

/* Adds a chart called SECTION-`subject`, with a number if that is taken. */
struct chart *charts_add(struct charts *charts, const struct section *section, const char *subject,
                         const char *script, const char *title);

/* Likewise for a view, or under the user's name if it is that of a user's chart. */
struct chart *charts_add_of(struct charts *charts, const struct view *view, const char *subject,
                            const char *script, const char *title);

enum { PALETTE_SIZE = 8 };

/* A variant's colour and marker, the same in every chart. */
struct style charts_variant_style(const struct charts *charts, const struct entry *entry);

/* For what is not a variant. No variant has these colours. */
struct style other_style(guint index);

/* Writes scripts and data into `folder`/charts, runs gnuplot on those that changed, and clears
 * away those that are stale. Writes nothing if a user's file has the name of one.
 * Trouble with gnuplot is no failure. */
bool charts_draw(struct charts *charts, const char *folder, GError **error);

/* With its caption, and if `is_titled` with its section's title before that. */
void chart_add_figure(const struct chart *chart, struct document *document, bool is_titled);
