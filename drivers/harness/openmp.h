/* Gets from OpenMP exactly the threads that were asked for. */
#pragma once

#include "common/error.h"

#include <omp.h>
#include <stdint.h>

/* Later parallel regions reuse these threads. A kernel would hang if one were missing. */
static inline bool openmp_start_threads(uint32_t threads, GError **error) {
    uint32_t started = 0;
    omp_set_dynamic(false);
    omp_set_num_threads((int)threads);
#pragma omp parallel reduction(+ : started)
    started++;
    return started == threads ||
           failure(error,
                   "OpenMP gave %u of the %u threads asked for; is OMP_THREAD_LIMIT or "
                   "OMP_MAX_ACTIVE_LEVELS set?",
                   started, threads);
}
