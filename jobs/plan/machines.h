/* machines.ini, in which each section describes one kind of node. */
#pragma once

#include "common/sweep/ini.h"

/* The `source` of a machine's entries, which all of a sweep's own outrank. */
#define INI_MACHINE G_MAXUINT

struct machine {
    const char *name, *path;          /* interned */
    struct ini_section *keys, *slurm; /* its keys of a sweep, and those of [slurm] */
};

struct machines;

/* Reads the files that apply to a sweep in this folder. `sweep` is its file's path, or NULL. */
struct machines *machines_read(const char *folder, const char *sweep, GError **error);
void machines_destroy(struct machines *machines);

/* In any letter case. Fails if no file names it, or if one of its keys is unknown. `place` is where
 * the name was given. */
const struct machine *machines_find(const struct machines *machines, const char *name,
                                    const char *place, GError **error);

/* The name of the one that has `default = yes`, or NULL. */
const char *machines_default(const struct machines *machines);

/* Whether a file names this machine, or with NULL any. */
bool machines_has(const struct machines *machines, const char *name);

/* `modules` and `options` add up, where other keys replace each other. The first function gives
 * what parts their items, or NULL for any other key. The second puts an entry before a text. */
const char *machines_joiner(const char *key);
char *machines_join(const struct ini_entry *first, const char *text);
