/* Writes the journal, the evidence and the logs of one run, in files that are its alone. */
#pragma once

#include "jobs/store/folder.h"

struct recorder;

/* Makes no file until there is something to record. */
struct recorder *recorder_create(const struct folder *folder, const struct run *run);
void recorder_destroy(struct recorder *recorder);

typedef struct recorder Recorder;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recorder, recorder_destroy)

/* Takes a launch, and gives it to its point once it is in the journal. `log` may be NULL, and so
 * may `evidence`, which is from evidence_pack. */
bool recorder_add(struct recorder *recorder, struct point *point, struct launch *launch,
                  const GString *log, const GString *evidence, GError **error);

/* Returns once all that was added is on the disk. */
bool recorder_flush(struct recorder *recorder, GError **error);
