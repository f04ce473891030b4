/* One statement about a section. */
#pragma once

#include "analysis/study/entry.h"

/* A finding of this rank or a later one never leads. */
enum { MINOR_RANK = 100000 };

struct finding {
    const struct section *section;
    const char *rule; /* its name in the table of rules */
    char *text;       /* one sentence or a few, with no word of which section it is about */
    char *figure;     /* how the name of its chart begins; NULL if no chart shows it */
    bool is_sure;     /* an interval supports it, and none of its points is in doubt */
    bool leads;       /* it is among those that a reader should see first */
    int rank;         /* lower is more telling */
};
