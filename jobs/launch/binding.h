/* shoal-place, as other stages need it. */
#pragma once

#include "jobs/launch/stage.h"

/* Starts shoal-place on the launch's own ranks and CPUs, with one more key and no program, and
 * gives what it collects. */
struct record *binding_ask(struct attempt *attempt, const char *key, GError **error);
