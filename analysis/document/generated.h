/* Generated files, and how Shoal tells its own from a user's of the same name.
 *
 * Users may edit the proposal, and those in charts/ and tables/. Each ends with a stamp that holds
 * its name and checksum. So the next report knows which files are its own to replace or remove, and
 * which were edited: those move to edited/. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Fails if `folder` has a file of this name whose start does not match `signature`, a regular
 * expression. */
bool generated_check_file(const char *folder, const char *name, const char *signature,
                          GError **error);

struct generated_kind {
    const char *folder, *extension;
    const char *comment;           /* what starts the stamp's line */
    const char *const *companions; /* the extensions of files that belong to each; ends with NULL */
    const char *telltale;          /* one of those that only Shoal would make; may be NULL */
    const char *comment_end;       /* what ends the stamp's line; may be NULL */
};

/* Fails if putting NAME would replace a file that Shoal did not write. It makes no folder. */
bool generated_check(const char *parent, const struct generated_kind *kind, const char *name,
                     GError **error);

/* Whether that check passes for each NAME.EXTENSION that is there. */
bool generated_are_all_ours(const char *parent, const struct generated_kind *kind);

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

/* Clears away NAME.EXTENSION, if an earlier report put it here. */
bool generated_remove(const struct generated *files, const char *name, GError **error);

/* Clears away what an earlier report put here and this one did not. */
bool generated_sweep(struct generated *files, GError **error);
