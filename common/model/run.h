/* A run: one `shoal run`, `shoal race` or job of `shoal submit`. It writes one journal, and all its
 * launches share what is here. */
#pragma once

#include "common/options.h"

/* The texts are interned, and NULL where unknown. */
struct run {
    const char *id; /* unique, and in the order of time */
    const char *started;

    /* What was asked for. */
    const char *command, *directory;
    const char *sweep; /* the copy that the results folder keeps, as a path within it */
    const char *sweep_commit;
    const char *launcher_setting, *partition_setting;
    const char *constraint;                  /* "" for a job without one */
    const char *build_setting;               /* set only if a job does the builds */
    const char *time_setting, *time_allowed; /* seconds: `time`, and the partition's limit */

    /* The machine. In a job it is the first node. */
    const char *host, *cpu, *topology, *governor, *system;
    const char *job, *hosts, *partition;
    const char *batch_of; /* marks the folder whose `shoal cancel` may end the job */

    /* Shoal's own build. */
    const char *version, *commit, *compiler, *flags, *mpi;
};

/* As `name=value` fields, which is how files hold a run. Reading leaves alone what is not named. */
struct record *run_to_record(const struct run *run);
void run_read(struct run *run, const struct record *fields);
