/* How the entries of a line chart are shared out among lines and panels. */
#pragma once

#include "analysis/charts/charts.h"

struct panels {
    GPtrArray *line_keys, *panel_keys;
    GPtrArray *lines;  /* an array of entries for each line, over all panels */
    GArray *styles;    /* struct style, for each line */
    GPtrArray *panels; /* an array of entries for each panel that is shown */
    guint wanted;      /* how many panels there would be without a limit */
};

/* Variants and what fits beside them become lines; the other swept keys, but for `x_key`, become
 * panels. An entry with no choice of a panel's key, as a serial one has none of cores, is in every
 * panel that it can be compared with. */
struct panels *panels_create(const struct charts *charts, const GPtrArray *entries,
                             const char *x_key, guint most);
void panels_destroy(struct panels *panels);

typedef struct panels Panels;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Panels, panels_destroy)

/* The number of an entry's line, from 0. */
guint panels_line_of(const struct panels *panels, const struct entry *entry);
