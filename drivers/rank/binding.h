/* Binds the threads of one rank, and reads back where they are. */
#pragma once

#include "common/record.h"
#include "drivers/rank/cpus.h"

struct binding;

/* From the keys `threads`, `bind` and `smt`. `given` holds the CPUs that this rank may use; NULL
 * stands for those that the calling thread is on. */
struct binding *binding_create(const struct record *values, hwloc_const_bitmap_t given,
                               GError **error);
void binding_destroy(struct binding *binding);

typedef struct binding Binding;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Binding, binding_destroy)

/* Whether hwloc describes a pretend machine, on which nothing is really bound. */
bool binding_is_simulated(const struct binding *binding);

/* What the other ranks must know of this one: `rank`, `host` and `given`. */
struct record *binding_introduce(const struct binding *binding, uint32_t rank);

/* Picks a CPU for each thread, unless bind=none. `peers` are the introductions of at least this
 * node's ranks, in an order that they agree on. Those that were given the same CPUs divide them. */
void binding_choose(struct binding *binding, const GPtrArray *peers, const struct record *own);

/* The CPUs picked, one unsigned for each thread; NULL with bind=none. */
const GArray *binding_choice(const struct binding *binding);

/* Each thread makes its own calls. The first binds; the second is cheap, and notices a move. */
void binding_bind_thread(struct binding *binding, uint32_t thread);
void binding_watch_thread(struct binding *binding, uint32_t thread);

/* Confines a process that has one thread to the CPUs picked for all, which it must deal out. */
void binding_bind_process(struct binding *binding);

/* All the CPUs that the threads were found on. */
hwloc_bitmap_t binding_cpus(const struct binding *binding);

/* Adds what placement_verify reads to an introduction. Fails if a thread could not be bound. */
bool binding_report(const struct binding *binding, struct record *report, GError **error);
