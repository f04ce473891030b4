/* manifests.csv: the manifests of a results folder, and what each label is bound to. */
#pragma once

#include "jobs/manifest/manifest.h"
#include "jobs/store/folder.h"

struct bindings;

/* The file also keeps the digests of large files. It borrows `digests` to restore and save those.
 */
struct bindings *bindings_open(const struct folder *folder, struct digests *digests,
                               GError **error);
void bindings_close(struct bindings *bindings);

typedef struct bindings Bindings;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bindings, bindings_close)

/* Reads what other jobs have added. */
bool bindings_refresh(struct bindings *bindings, GError **error);

bool bindings_exist(const struct bindings *bindings);

/* All that a point's label is bound to on its machine; the manifest of its last good launch; a
 * manifest by its id. Each is NULL if there is none. */
const struct manifest *bindings_of_label(const struct bindings *bindings,
                                         const struct point *point);
const struct manifest *bindings_of_point(const struct bindings *bindings,
                                         const struct point *point);
const struct manifest *bindings_find(const struct bindings *bindings, const char *id);

/* The entries of all labels. Of those that disagree, it has the latest. */
const struct manifest *bindings_of_all_labels(const struct bindings *bindings);

/* Binds a point's label to an entry, in memory only, unless it has one of that name. */
void bindings_assume(struct bindings *bindings, const struct point *point,
                     struct manifest_entry entry);

enum binding {
    BIND_NOTHING,
    BIND_LABEL,
    BIND_POINT, /* and its label */
};

/* Returns the manifest's id. Fails if it is to bind a label that is bound to something else. */
const char *bindings_store(struct bindings *bindings, const struct manifest *manifest,
                           const struct point *point, enum binding binding, GError **error);

/* Writes what concerns some points, from one results folder into another or the same. */
bool bindings_copy(const char *from, const char *to, const GPtrArray *points, GError **error);
