/* Finds and starts a program. */
#pragma once

#include <sys/types.h>
#include <time.h>

#include "jobs/system/process.h"

struct spawned {
    pid_t child;
    int out, err; /* to read from without blocking; -1 if they were not opened */
    int cpu;      /* as in struct process */
    struct timespec start;
};

/* Returns 0 or an errno. */
int spawn(const struct process_request *request, struct spawned *spawned);

/* The file that a program's name stands for from this folder and environment, or NULL. Either of
 * those may be NULL, for ours. */
char *spawn_find_program(const char *name, const char *const *environment, const char *folder);

/* Words as a shell would split them, but with no comments and no expansion of any kind. */
char **spawn_split_words(const char *line, GError **error);

/* The reverse: a line that a shell reads as these words. */
char *spawn_join_words(const char *const *words);
