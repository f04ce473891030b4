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

/* Makes `link` lead to a file that is like the input. */
bool copies_lend(struct copies *copies, const struct input *input, const char *link,
                 GError **error);

/* For a launch folder that is kept, and so outlasts the copies. One that the launch wrote to takes
 * the place of its link. Any other link then leads to the original. */
void copies_detach(const struct copies *copies, const char *path);
