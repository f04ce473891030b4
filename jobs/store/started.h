/* The programs and libraries that a launch really started, as subjects of fingerprints: "program
 * bin/solver", "library /opt/lib/libm.so" or "plug-in x.so". A path is relative to the sweep
 * file's folder where it can be, so that a study can be moved. */
#pragma once

#include "common/record.h"

struct roots {
    const char *sweep, *results; /* absolute folders */
};

/* The subject for an entry of a trace (common/trace.h); NULL if it is none. */
char *started_subject(const char *entry, struct roots roots);

/* Where a subject's file is now. */
char *started_path(const char *subject, struct roots roots);

/* Compares what two launches of one point started, each as subject=digest, and says how the later
 * differs in a way that makes it another build; NULL if it does not. */
char *started_difference(const struct record *before, const struct record *now);
