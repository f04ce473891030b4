/* The hosts and pairs that stand out from the typical one. */
#pragma once

#include "analysis/study/entry.h"

/* The key or coordinate whose values are hosts, or NULL. Another tool's table may have one too. */
const char *view_host_key(const struct view *view);

/* A host's value beside that of the typical host, for the same point and row. */
struct host_value {
    const struct entry *entry;
    const char *host; /* or a pair: "n1+n2" */
    double typical, ratio;
    bool stands_out, is_worse;
};

/* An array of struct host_value, with each series together. It is empty if the view has no hosts,
 * or if its metric is not one to judge them by. */
GArray *view_host_values(const struct view *view);

/* The nodes to keep jobs off, in order, and the pairs whose link alone is at fault. `bad` and
 * `good` are sets of hosts or pairs. A node is to blame if all its pairs are bad and a partner has
 * a good one, or if it has no partner. The texts are interned. */
void hosts_blame(GHashTable *bad, GHashTable *good, GPtrArray *nodes, GPtrArray *links);
