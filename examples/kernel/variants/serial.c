/* To add a variant, copy this file to a new name in this folder, change it, and run make.
 * If it uses threads or ranks, say so in the last line, or it gets only one core. */
#include <kernel.h>

static double run(const struct problem *problem, struct shoal_probe *probe) {
    double sum = 0;
    shoal_thread_begins(probe, 0);
    for (size_t i = 0; i < problem->count; i++)
        sum += problem->x[i] * problem->y[i];
    shoal_thread_ends(probe, 0);
    return sum;
}

VARIANT(run, SHOAL_SERIAL, "a plain loop")
