/* What starts ranks: the scheduler's launcher, an mpirun or the user's own. */
#pragma once

#include <glib.h>

#include "jobs/allocation/allocation.h"

struct rank_layout {
    uint64_t nodes, ranks, ranks_per_node, threads;
    const char *hosts; /* "n1,n2"; NULL for any */
};

struct launcher;

/* The commands that a setting may stand for, in the order in which to try them. `setting` is "auto"
 * or a command with its flags. `library` is the program's MPI, or NULL if that is unknown. */
GPtrArray *launcher_commands(const char *setting, const char *library,
                             const struct allocation *allocation, const char *const *environment);

struct launcher *launcher_create(const char *command, const struct allocation *allocation,
                                 const char *const *environment, GError **error);

/* For Shoal's own MPI: the first of those commands that starts two ranks of one MPI run. The error
 * says what each one did instead. */
struct launcher *launcher_find(const char *setting, const struct allocation *allocation,
                               const char *const *environment, GError **error);
void launcher_destroy(struct launcher *launcher);

typedef struct launcher Launcher;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Launcher, launcher_destroy)

/* Whether it heeds the `hosts` of a layout. */
bool launcher_can_choose_hosts(const struct launcher *launcher);

/* "srun --mpi=pmix" */
const char *launcher_name(const struct launcher *launcher);

/* Adds the words that go before the program. The ranks start unbound, and bind themselves. */
void launcher_add_words(const struct launcher *launcher, const struct rank_layout *layout,
                        GPtrArray *words);

/* The same for a program without ranks: none, unless it must get from a login node to a node.
 * `host` may be NULL. */
void launcher_add_lone_words(const struct allocation *allocation, const char *host,
                             GPtrArray *words);

/* Our environment, without what a job's own shape would force on the steps in it, with the MPIs'
 * own binding off, and with Shoal's own programs at the end of the PATH. */
char **launcher_environment(void);
