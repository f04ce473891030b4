/* Which runs may be the base of an entry's speed-up, and the best of them. */
#pragma once

#include "analysis/study/entry.h"
#include "common/expression/expression.h"

/* The measured entries of all sections' objectives, by the task that they do. */
struct bases;

struct bases *bases_create(const GPtrArray *sections);
void bases_destroy(struct bases *bases);

typedef struct bases Bases;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bases, bases_destroy)

/* Whether their values compare. Under strong scaling a task is a problem; under weak scaling, what
 * a core's share of it is. */
bool bases_same_task(const struct bases *bases, const struct entry *a, const struct entry *b);

/* The best serial run of the entry's task and method, or NULL. */
const struct entry *bases_serial(struct bases *bases, const struct entry *entry);

/* Of the task's runs that meet the condition: the most like the entry in its method, then on the
 * fewest cores, then the best. NULL if none does. */
const struct entry *bases_chosen(struct bases *bases, const struct entry *entry,
                                 const struct expression *condition);

/* Whether a key changes with the processor count in this weak section. */
bool key_follows_processors(const struct section *section, const struct column *key);
