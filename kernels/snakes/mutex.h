/* Re-entrant mutexes that tell whether a thread had to wait for them. */
#pragma once

#include "kernels/snakes/snakes.h"

#include <pthread.h>

struct mutex {
    _Alignas(SNAKES_CACHE_LINE) pthread_mutex_t inner;
};

static inline void mutex_init(struct mutex *mutex) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&mutex->inner, &attributes);
    pthread_mutexattr_destroy(&attributes);
}

static inline void mutex_destroy(struct mutex *mutex) {
    pthread_mutex_destroy(&mutex->inner);
}

/* Returns whether another thread held it. */
static inline bool mutex_lock(struct mutex *mutex) {
    if (pthread_mutex_trylock(&mutex->inner) == 0)
        return false;
    pthread_mutex_lock(&mutex->inner);
    return true;
}

static inline void mutex_unlock(struct mutex *mutex) {
    pthread_mutex_unlock(&mutex->inner);
}
