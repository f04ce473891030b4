/* The harness has set the number of threads, and bound each to a core. */
#include <kernel.h>
#include <omp.h>

static double run(const struct problem *problem, struct shoal_probe *probe) {
    double sum = 0;
#pragma omp parallel reduction(+ : sum)
    {
        /* The probe is optional. It shows in the report where each thread's time goes. */
        const uint32_t thread = (uint32_t)omp_get_thread_num();
        shoal_thread_begins(probe, thread);
#pragma omp for schedule(static) nowait
        for (size_t i = 0; i < problem->count; i++)
            sum += problem->x[i] * problem->y[i];
        shoal_thread_enters(probe, thread, SHOAL_WAIT);
#pragma omp barrier
        shoal_thread_ends(probe, thread);
    }
    return sum;
}

VARIANT(run, SHOAL_THREADS, "an OpenMP reduction")
