/* What Linux tells of a program and all that it starts: where a thread is after each so much CPU
 * time, and what code its processes load. No signal is involved, so no system call is interrupted.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* So much of a thread's stack comes with a sample. */
enum { EVENT_STACK_WORDS = 32 };

struct event {
    enum { EVENT_SAMPLE, EVENT_MAP, EVENT_EXEC, EVENT_FORK, EVENT_EXIT } kind;
    int64_t time; /* as from clock_nanoseconds */
    uint32_t process, thread;
    uint32_t parent;  /* the process that forked; the same one for a new thread */
    uint64_t address; /* of a sample, or of the start of a map */

    uint64_t length, offset; /* of a map, and in its file */
    const char *path;        /* interned */

    uint64_t stack[EVENT_STACK_WORDS]; /* of a sample; zeros where there is no more */
};

struct events;

/* For the programs that this process starts from now on, on the CPUs that it may use. */
struct events *events_open(GError **error);
void events_close(struct events *events);

typedef struct events Events;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Events, events_close)

/* It can be read when events_take is due. */
int events_file(const struct events *events);

/* An array of struct event: those that have happened since the last call, in order. */
GArray *events_take(struct events *events);

/* The programs' CPU time on those CPUs, less that of the samples for which there was no room. */
double events_seconds_seen(const struct events *events);
