/* A run's copies of large inputs. Launches get links to these, so that a program can never write to
 * the user's original, and a file is copied again only after a launch has written to it. */
#pragma once

#include "jobs/store/folder.h"
#include "jobs/workloads/inputs.h"

struct copies;

/* They lie in the results folder, under the run's id, until they are destroyed. */
struct copies *copies_create(const struct folder *folder, const char *run);
void copies_destroy(struct copies *copies);

typedef struct copies Copies;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Copies, copies_destroy)

/* Makes `link` another name of a file that is like the input. */
bool copies_lend(struct copies *copies, const struct input *input, const char *link,
                 GError **error);

/* After a launch, and before its folder may go. A copy that it has written to is then its own. In a
 * folder that is kept, which may be NULL, the others become links to their originals. */
void copies_take_back(struct copies *copies, const char *kept_folder);
