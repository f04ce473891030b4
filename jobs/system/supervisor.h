/* The supervisor, shoal-supervisor, is a small process that starts programs for a large one.
 *
 * Linux counts the data of the process that started a program in the program's own peak, so a
 * sweep of many points cannot start programs itself. And when Shoal is killed outright, the
 * supervisor is left to end all that they started. */
#pragma once

#include "jobs/system/spawn.h"

#define SUPERVISOR_PROGRAM "shoal-supervisor"

/* Starts one, and returns the socket to it; or -1, with the cause in errno. */
int supervisor_open(void);

/* As spawn. The socket becomes readable when the program has ended, and its rule for leftovers
 * has been applied. */
struct child supervisor_spawn(int socket, const struct spawn_request *request);

/* As spawn_reap, but it waits. False if the supervisor is gone. */
bool supervisor_reap(int socket, struct child *child);

/* Kills all that programs have left behind. */
void supervisor_clear(int socket);

/* The supervisor's own side: serves requests until the socket is closed. */
void supervisor_serve(int socket);
