/* What goes into a launch, and so must not change while its point is measured. */
#pragma once

#include "common/record.h"
#include "jobs/workloads/placeholders.h"

/* A file, which counts by its content, or else a text. */
struct ingredient {
    char *subject; /* "program ./solver", "input mesh.dat": the same wherever the study lies */
    char *path, *text;
    bool is_program;
};

GArray *ingredients_create(void);

/* Adds the text, unless it is NULL. */
void ingredients_add_text(GArray *ingredients, const char *subject, const char *text);

/* Adds a file, or all in a folder, and returns whether it is there. `kind` is "program" or "input".
 */
bool ingredients_add_file(GArray *ingredients, const char *kind, const char *name,
                          const char *path);

/* Adds the program that a key's command starts, and what that runs if it is a known wrapper or an
 * interpreter. */
void ingredients_add_programs(GArray *ingredients, const char *key, const struct keys *keys,
                              const struct places *places, const char *const *environment);

/* Adds a point's templates, `files`, `stdin` and `watch`, and the files that `prepare` names. */
void ingredients_add_inputs(GArray *ingredients, const struct keys *keys,
                            const struct places *places);
