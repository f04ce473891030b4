/* What the driver and the variants share. The kernel is a dot product: replace it with yours. */
#pragma once

#include <shoal.h>

/* This rank's share of the two vectors. Without MPI it is all of them. */
struct problem {
    size_t count;
    double *x, *y;
};

struct variant {
    struct shoal_variant about;

    /* The part that is timed. It returns the answer, at least on rank 0. */
    double (*run)(const struct problem *problem, struct shoal_probe *probe);

    struct variant *next;
};

#ifdef __cplusplus
extern "C" void variant_add(struct variant *variant);
#else
void variant_add(struct variant *variant);
#endif

/* Ends each file in variants/. The Makefile names the variant after the file. `parallel` is
 * SHOAL_SERIAL, SHOAL_THREADS, SHOAL_RANKS or SHOAL_HYBRID. */
#define VARIANT(run, parallel, summary)                                                            \
    __attribute__((constructor)) static void add_this_variant(void) {                              \
        static struct variant self = {{VARIANT_NAME, summary, parallel}, run, NULL};               \
        variant_add(&self);                                                                        \
    }
