/* What the reports of some nodes come to. Its size does not grow with their number, and two such
 * sums make one, so no process needs the reports of all ranks. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct sums;

struct sums *sums_create(void);
void sums_destroy(struct sums *sums);

typedef struct sums Sums;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sums, sums_destroy)

/* A total is NaN once a NaN is added, and a maximum ignores those. Both are NaN at first. */
void sums_add(struct sums *sums, const char *name, double value);
void sums_raise(struct sums *sums, const char *name, double value);
double sums_number(const struct sums *sums, const char *name);

/* The first text that is not NULL stays. */
void sums_note(struct sums *sums, const char *name, const char *text);
const char *sums_text(const struct sums *sums, const char *name);

/* A list of different texts, in order of first mention. The array borrows them. */
void sums_list(struct sums *sums, const char *name, const char *item);
GPtrArray *sums_items(const struct sums *sums, const char *name);

/* Hosts with one layout are told together, for the first few layouts: "n1..n64 (64 hosts): 0-31;
 * n65: 0-2". */
void sums_add_layout(struct sums *sums, const char *name, const char *host, const char *layout);
GString *sums_describe_layouts(const struct sums *sums, const char *name);

/* ---- Over many nodes ---- */

/* How the sums of one node reach another. */
struct sums_post {
    void (*send)(void *context, uint32_t to, GBytes *bytes);
    GBytes *(*receive)(void *context, uint32_t from);
    void *context;
};

/* Each of `count` nodes calls this, and node 0 is left with the sums of all, in their order. They
 * travel up a binomial tree, so a node only ever waits for nodes after it. */
void sums_reduce(struct sums *sums, uint32_t node, uint32_t count, const struct sums_post *post);
