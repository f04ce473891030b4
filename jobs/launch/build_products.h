/* All builds run before any launch. This notes what each has left for its points to run and read,
 * to find one that a later build overwrites, or that a stale file has stood in for. */
#pragma once

#include "common/model/point.h"

struct products;

struct products *products_create(void);
void products_destroy(struct products *products);

typedef struct products Products;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Products, products_destroy)

/* Call it right after this point's build. It warns if another build gave the very same program. */
void products_note(struct products *products, const struct point *point, const char *results,
                   const char *const *environment);

/* A file of this point that is no longer as it was noted, or NULL. */
const char *products_overwritten(const struct products *products, const struct point *point);
