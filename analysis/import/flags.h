/* The flags with which `report` and `compare` are told how to read a file. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* What a user may say of a file. The lists end with NULL, and may be NULL. */
struct import_options {
    char **columns; /* "seconds=time": Shoal's name, then the file's */
    char **keys, **metrics, **ignored;
    bool is_weak, is_strong; /* with neither, it is worked out */
    char decimal;            /* '.' or ','; 0 works it out */
    uint64_t cores_per_node; /* gives nodes to points that have only cores; may be 0 */
};

/* Adds the flags that fill `options`. */
void import_add_flags(GOptionContext *context, struct import_options *options);

void import_options_clear(struct import_options *options);

typedef struct import_options ImportOptions;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ImportOptions, import_options_clear)
