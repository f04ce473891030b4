/* With `reduce.seconds = each`, a program's steps are the repetitions of its launch. `warmup` and
 * `stop_after` say which of them count. */
#pragma once

#include "common/keys.h"
#include "common/model/launch.h"

bool repetitions_are_printed(const struct keys *keys);

/* "stop_after=20", for CUT_NOTE. It is interned. */
const char *repetitions_rule(const struct keys *keys);

/* `steps` holds the time of each so far, as doubles. Returns after how many of them, with the
 * warm-up, `stop_after` is met; 0 if it is not yet. `tried` is as for steady_length. */
size_t repetitions_needed(const struct keys *keys, const GArray *steps, size_t *tried);

/* Makes the steps that count the launch's repetitions. A launch that ran on gives the same as if it
 * had been cut in time, so that both kinds can share a median. */
enum extraction_result repetitions_take(const struct keys *keys, const GArray *steps,
                                        struct launch *launch, GError **error);

/* Takes out the metrics and the note that this adds beside them. */
void repetitions_forget(const struct keys *keys, struct launch *launch);
