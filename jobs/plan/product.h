/* The product of an experiment's lists. */
#pragma once

#include "jobs/allocation/capacity.h"
#include "jobs/plan/sweep.h"

struct product;

/* Expands and checks every value. Fails at once for more than `limit` combinations. */
struct product *product_create(const struct sweep_experiment *experiment,
                               const struct capacity *capacity, size_t limit, GError **error);
void product_destroy(struct product *product);

typedef struct product Product;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Product, product_destroy)

size_t product_size(const struct product *product);

/* Sets the keys of one combination. The last key of the experiment changes fastest. */
void product_fill(const struct product *product, size_t index, struct point *point);
