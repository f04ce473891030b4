/* Where the workers of a launch run. Each rank binds its threads and reads back where they are, and
 * the reports of each node's ranks are then checked together. */
#pragma once

#include "common/keys.h"
#include "drivers/rank/cpus.h"
#include "drivers/rank/report.h"
#include "drivers/rank/sums.h"

struct binding;

/* `given` holds the CPUs that this rank may use; NULL stands for those that the calling thread is
 * on. */
struct binding *binding_create(const struct keys *keys, hwloc_const_bitmap_t given, GError **error);
void binding_destroy(struct binding *binding);

typedef struct binding Binding;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Binding, binding_destroy)

/* Whether hwloc describes a pretend machine, on which nothing is really bound. */
bool binding_is_simulated(const struct binding *binding);

/* The CPUs given may be cut down before the first report. */
hwloc_topology_t binding_topology(const struct binding *binding);
hwloc_bitmap_t binding_given(struct binding *binding);

/* The first report of a rank, with what the others must know to choose their CPUs. */
struct rank_report *binding_introduce(const struct binding *binding, uint32_t rank);

/* Picks a CPU for each thread, unless bind=none. `peers` are the reports of at least this
 * node's ranks, in an order that they agree on. Those that were given the same CPUs divide them. */
void binding_choose(struct binding *binding, const GPtrArray *peers, const struct rank_report *own);

/* The CPUs picked, one unsigned for each thread; NULL with bind=none. */
const GArray *binding_choice(const struct binding *binding);

/* Each thread makes its own calls. The first binds; the second is cheap, and notices a move. */
void binding_bind_thread(struct binding *binding, uint32_t thread);
void binding_watch_thread(struct binding *binding, uint32_t thread);

/* Confines a process that has one thread to the CPUs picked for all, which it must deal out. */
void binding_bind_process(struct binding *binding);

/* All the CPUs that the threads were found on. */
hwloc_bitmap_t binding_cpus(const struct binding *binding);

/* Adds to the report where the threads are. Fails if a thread could not be bound. */
bool binding_report(const struct binding *binding, struct rank_report *report, GError **error);

/* All the CPUs in the reports of one host. */
hwloc_bitmap_t placement_cpus(const GPtrArray *host);

/* Adds the layout of a reading of each rank, or with NULL of its CPUs, in the form below. */
void placement_add_layout(const GPtrArray *node, const char *reading, const char *name,
                          struct sums *sums);

/* Among the sums. */
#define SUM_OF_NODES "nodes"

/* The column that says whether workers shared a core. */
#define OVERSUBSCRIBED "oversubscribed"

/* Fails if the hosts are not as `nodes` and `ranks_per_node` say, where set, or if workers share a
 * core or exceed a CPU quota without `oversubscribe`. Sets that column, and `placement` to each
 * host's workers by rank and thread: "node1..node64 (64 hosts): 0-31". There `0-6:2` is every
 * second CPU, `3*2` two workers on one, and `{0-7}` a worker that is free to move among those. */
bool placement_conclude(const struct sums *sums, const struct keys *keys, struct record *columns,
                        GError **error);
void placement_sum_up(const GPtrArray *node, const struct keys *keys, struct sums *sums);
