/* Which MPI a point's program loads, which launcher starts it, and whether its ranks then form one
 * world. Shoal's own MPI is probed. For any other, the program's first launch is the trial: it ends
 * at MPI_Init if the launcher does not suit, and is repeated with the next. */
#pragma once

#include "jobs/launch/environment.h"
#include "jobs/store/manifests.h"

struct attempt;
struct mpi_choice;
struct mpi_choices;

/* `setting` is that of `launcher`. All of these must outlive the result. */
struct mpi_choices *mpi_choices_create(const char *setting, const struct allocation *allocation,
                                       struct environments *environments,
                                       const struct folder *folder,
                                       const struct manifests *manifests);
void mpi_choices_destroy(struct mpi_choices *choices);

typedef struct mpi_choices MpiChoices;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MpiChoices, mpi_choices_destroy)

/* What is known so far of a point with ranks, whose environment this is. */
struct mpi_choice *mpi_choices_get(struct mpi_choices *choices, const struct point *point,
                                   const char *const *environment);

const struct launcher *mpi_choice_launcher(const struct mpi_choice *choice, GError **error);

/* The launcher's name if a probe has chosen it; else NULL, as for no choice. */
const char *mpi_choice_probed_name(const struct mpi_choice *choice);

/* Whether its MPI is known, and is older than MPI 4. `choice` may be NULL. */
bool mpi_choice_lacks_large_counts(const struct mpi_choice *choice);

/* Adds the variables that make the trace look at MPI_Init: see common/world.h. */
bool world_watch(struct attempt *attempt, struct record *variables, GError **error);
