/* Which file's code lies at each address of the processes that are sampled. */
#pragma once

#include "common/hits.h"
#include "drivers/rank/sampler/events.h"

/* From a process's id to what it has mapped. */
GHashTable *maps_create(void);

/* For all events but samples. */
void maps_follow(GHashTable *maps, const struct event *event);

/* The object and offset of a sample. */
struct hit maps_locate(GHashTable *maps, const struct event *sample);
