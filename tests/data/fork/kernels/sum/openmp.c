/* The sum as an OpenMP reduction. */
#include "kernels/mix.h"
#include "kernels/sum/sum.h"

#include <omp.h>

static uint64_t run(uint64_t size, uint64_t seed, struct probe *probe) {
    uint64_t sum = 0;
#pragma omp parallel reduction(+ : sum)
    {
        const uint32_t thread = (uint32_t)omp_get_thread_num();
        probe_thread_begins(probe, thread);
#pragma omp for nowait
        for (uint64_t index = 0; index < size; index++)
            sum += mix(mix(seed) ^ index);
        probe_thread_ends(probe, thread);
    }
    return sum;
}

const struct sum_variant sum_openmp = {.name = "openmp", .summary = "a reduction", .run = run};
