/* Watches the steps of a running program, to end it once `stop_after` is met. */
#pragma once

#include "jobs/workloads/workload.h"

/* NULL for a launch that runs to its end. Both are borrowed. */
struct stopping *stopping_create(const struct keys *keys, const struct invocation *invocation);
void stopping_destroy(struct stopping *stopping);

typedef struct stopping Stopping;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stopping, stopping_destroy)

bool stopping_applies(const struct keys *keys, enum launch_kind kind);

/* As `is_enough` in struct process_request. */
bool stopping_is_enough(const struct process *process, void *stopping);

/* Once it was enough: an array of struct output, with the whole lines that the program had written
 * by then. The one with the steps ends at the last that counts. */
GArray *stopping_take_outputs(struct stopping *stopping);
