/* Finds, starts and reaps a program. */
#pragma once

#include "common/leftovers.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum { SPAWN_STREAMS = 3 };

/* What a supervisor does with the processes that a program leaves behind. */
enum leftover_rule {
    LEFTOVERS_KILLED,
    LEFTOVERS_AWAITED, /* as part of the program: see common/leftovers.h */
    LEFTOVERS_KEPT,    /* until supervisor_clear */
};

struct spawn_request {
    const char *const *arguments;   /* the first is looked up on the environment's PATH */
    const char *const *environment; /* NULL is ours */
    const char *folder;             /* NULL is ours */
    int streams[SPAWN_STREAMS];     /* its standard input, output and error */
    bool is_pinned;                 /* to the first CPU that we may use */
    bool has_own_group;             /* of processes */
    enum leftover_rule leftover_rule;
};

struct child {
    int cause; /* the errno that kept it from starting, or 0 */
    pid_t id;
    int cpu;      /* where it is pinned; else -1 */
    double start; /* by spawn_clock */

    /* Known once it is reaped. */
    int status; /* as from waitpid */
    double end, cpu_seconds;
    uint64_t peak_memory; /* bytes */
    struct leftovers leftovers;
};

struct child spawn(const struct spawn_request *request);

/* Runs in the child. Sets the request and gives its program's file, or NULL to start nothing. */
typedef const char *spawn_source(void *data, const struct spawn_request **request);

/* As spawn, but it forks before the request is known, so that the program starts sooner.
 * `pins_early` says that the request is likely to be pinned, so the child waits on that CPU. */
struct child spawn_ahead(spawn_source *source, void *data, bool pins_early);

/* The file of a request's program, as seen from the request's folder; or NULL. */
char *spawn_locate(const struct spawn_request *request);

/* False while it still runs. */
bool spawn_reap(struct child *child);

/* Seconds on the monotonic clock, which all processes of a machine share. */
double spawn_clock(void);

/* The file that a program's name stands for from this folder and environment, or NULL. Either of
 * those may be NULL, for ours. */
char *spawn_find_program(const char *name, const char *const *environment, const char *folder);

/* Words as a shell would split them, but with no comments and no expansion of any kind. */
char **spawn_split_words(const char *line, GError **error);

/* The reverse: a line that a shell reads as these words. */
char *spawn_join_words(const char *const *words);
