/* This process's side of marks.h. Without a sampler, both do nothing. */
#pragma once

#include "drivers/rank/marks.h"

/* Until this is called, the process leaves no mark. */
void marking_open(void);
void marking_add(enum mark_kind kind);
