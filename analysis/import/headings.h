/* What a column's heading says: its name in Shoal's words, its unit, and what it may hold. */
#pragma once

#include "analysis/import/flags.h"
#include "analysis/import/names.h"

struct heading {
    char *text;  /* as it was written */
    char *label; /* the same without a unit in brackets */
    char *name;  /* Shoal's, after `--column` */
    char *unit;  /* the "ms" of "time (ms)" or "time_ms", or "" */
    enum claim claim;
    bool is_rate;
    bool names_time; /* in words, not just by its unit */
    bool is_metric;  /* it starts with "metric.", which only its name keeps */
    bool is_given;   /* `--column` named it */
};

struct heading heading_read(const char *text, const struct import_options *options);
void heading_clear(struct heading *heading);

typedef struct heading Heading;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Heading, heading_clear)

/* Whether a name that the user gave means this heading; and whether any in a list does. */
bool heading_is(const char *text, const char *name);
bool heading_is_among(const struct heading *heading, char *const *names);
