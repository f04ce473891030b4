/* The OpenMP calls that are intercepted. */
#pragma once

/* Looks up the runtime of the code at this address, so that a region's workers need not. */
void gomp_meet(const void *code);
