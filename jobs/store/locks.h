/* Who is doing what in a results folder. These are the kernel's locks on bytes of one empty file,
 * so they vanish with their holder, however that ends, and hold across the nodes of a cluster. */
#pragma once

#include <mntent.h>

#include "common/model/point.h"

enum lock {
    LOCK_CATALOGUE, /* to change the catalogue or the manifests */
    LOCK_IN_USE,    /* shared by all who write; taken alone to set the folder aside */
    LOCK_SUBMIT,    /* to look at the queue and add to it */
    LOCK_HOST,      /* to time anything on this host, outside SLURM */
    LOCK_BUILD,     /* to build */
    LOCK_COPIES, /* shared by the runs that have copies of inputs; taken alone to remove them all */
};

struct locks;

/* Fails on a file system without locks, and warns of one whose locks stay on their node. */
struct locks *locks_open(const char *folder, GError **error);

/* The setting, if any, by which locks on a file system succeed but hold on this node alone. */
const char *locks_why_local(const struct mntent *mount);

/* Only to look, with locks_is_claimed and locks_is_running. NULL, which those accept, if no command
 * has held a lock here. */
struct locks *locks_open_to_look(const char *folder);

/* Releases all that is held. */
void locks_close(struct locks *locks);

typedef struct locks Locks;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Locks, locks_close)

/* False once the folder was deleted, moved or replaced. */
bool locks_are_in_place(const struct locks *locks);

bool locks_try(struct locks *locks, enum lock lock);
bool locks_try_shared(struct locks *locks, enum lock lock);
void locks_release(struct locks *locks, enum lock lock);

/* These fail only if a stop is asked first. A long wait is explained on stderr. */
bool locks_wait(struct locks *locks, enum lock lock, GError **error);
bool locks_wait_shared(struct locks *locks, enum lock lock, GError **error);

/* Only the holder of a point's claim may launch it. */
bool locks_claim(struct locks *locks, const struct point *point);
void locks_release_claims(struct locks *locks);
bool locks_is_claimed(const struct locks *locks, const struct point *point);

/* Shows others which launch is under way. */
void locks_set_running(struct locks *locks, const struct point *point, bool is_running);
bool locks_is_running(const struct locks *locks, const struct point *point);
