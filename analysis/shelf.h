/* A folder of generated files that users may edit: charts/ and tables/.
 *
 * Each file ends with a stamp that holds its name and checksum. So the next report knows which
 * files are its own to replace or remove, and which were edited: those move to edited/. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct shelf_kind {
    const char *folder, *extension;
    const char *comment;           /* what starts the stamp's line */
    const char *const *companions; /* the extensions of files that belong to each; ends with NULL */
};

struct shelf;

/* Makes the folder within `parent`. */
struct shelf *shelf_open(const char *parent, const struct shelf_kind *kind, GError **error);
void shelf_destroy(struct shelf *shelf);

typedef struct shelf Shelf;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Shelf, shelf_destroy)

const char *shelf_folder(const struct shelf *shelf);
char *shelf_path(const struct shelf *shelf, const char *name, const char *extension);

/* Writes NAME.EXTENSION. If that changes it, its companions go. */
bool shelf_put(struct shelf *shelf, const char *name, const char *text, GError **error);

/* Clears away what an earlier report put here and this one did not. */
bool shelf_sweep(struct shelf *shelf, GError **error);
