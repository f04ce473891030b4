/* The answers to --forecast: one for each series and each combination of the targets. */
#pragma once

#include "analysis/study/fits.h"
#include "analysis/study/study.h"

/* About so many of a section are shown in the report. forecast.csv has all. */
enum { MOST_SHOWN_PREDICTIONS = 200 };

struct prediction {
    GPtrArray *series;            /* the entries that it rests on */
    struct record *keys;          /* that they share, and the target's */
    char *name;                   /* of the series; may be "" */
    char *place;                  /* "cores=256, size=1000000" */
    struct estimate value, hours; /* NaN if there is no forecast; see section_hours_name */
    char *model;                  /* NULL if there is none */
    char *note;                   /* why there is no forecast, or what to bear in mind */

    /* Only with a forecast, and not for a point that was measured. */
    struct forecast *forecast;
    const char *along[LAW_KEYS]; /* its keys; the second may be NULL */
    double target[LAW_KEYS];
    char *next; /* the point to measure next; NULL if that is the target */
};

/* Sets each section's `predictions`. The texts are such as "cores=256,1024" or "size=1k..1M x4",
 * and end with NULL; there may be none, and a key may come again. Fails on a key that no section
 * has. */
bool predictions_make(const struct study *study, const char *const *texts, GError **error);

/* "node-hours", "GPU-hours" or "core-hours", by what it counts as its processors. */
const char *section_hours_name(const struct section *section);
