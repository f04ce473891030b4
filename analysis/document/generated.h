/* A folder of generated files that users may edit: charts/ and tables/.
 *
 * Each file ends with a stamp that holds its name and checksum. So the next report knows which
 * files are its own to replace or remove, and which were edited: those move to edited/. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct generated_kind {
    const char *folder, *extension;
    const char *comment;           /* what starts the stamp's line */
    const char *const *companions; /* the extensions of files that belong to each; ends with NULL */
};

struct generated;

/* Makes the folder within `parent`. */
struct generated *generated_open(const char *parent, const struct generated_kind *kind,
                                 GError **error);
void generated_destroy(struct generated *files);

typedef struct generated Generated;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Generated, generated_destroy)

const char *generated_folder(const struct generated *files);
char *generated_path(const struct generated *files, const char *name, const char *extension);

/* Writes NAME.EXTENSION. If that changes it, its companions go. */
bool generated_put(struct generated *files, const char *name, const char *text, GError **error);

/* Clears away what an earlier report put here and this one did not. */
bool generated_sweep(struct generated *files, GError **error);
