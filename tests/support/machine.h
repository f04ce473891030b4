/* A simulated machine, which says by what factor each launch in turn is slow. */
#pragma once

#include <glib.h>

struct machine;

/* The kinds, with the standard deviations of their noise:
 *
 *   steady       3%
 *   drifting     10% that wanders with a correlation of 0.95 from launch to launch, and 1.5%
 *   alternating  every other launch takes 10% longer, and 0.3%
 *   humped       a launch takes 10% longer at the toss of a coin, and 1%
 *   nightly      2% that wanders with a correlation of 0.7, as whole runs do
 *
 * Any other kind is the path of recorded times, which are replayed from a place that the seed
 * picks.
 */
struct machine *machine_create(const char *kind, guint32 seed);
void machine_destroy(struct machine *machine);

typedef struct machine Machine;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Machine, machine_destroy)

double machine_next(struct machine *machine);
