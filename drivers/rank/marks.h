/* How the preloaded profiler tells the sampler, which is another process, when its span begins and
 * ends. They share this memory, so a mark costs no system call. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

/* Names a file to map. */
#define MARKS_VARIABLE "SHOAL_PROFILE_MARKS"

enum { MARKS_KEPT = 1 << 16 };

enum mark_kind {
    MARK_START, /* a span begins, and what came before is no part of it */
    MARK_PAUSE,
    MARK_RESUME,
    MARK_END, /* a later start is that of another program */
};

struct marks {
    _Atomic uint64_t count; /* of all so far; the last MARKS_KEPT are in the ring */
    struct mark {
        int64_t time; /* from clock_nanoseconds */
        enum mark_kind kind;
    } ring[MARKS_KEPT];
};
