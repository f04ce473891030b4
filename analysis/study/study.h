/* What the analysis works on: the results of one source or of several, joined. */
#pragma once

#include "analysis/study/entry.h"

/* Only so many sections get charts and tables of their own. The CSV files have them all. */
enum { MOST_SECTIONS = 50 };

struct study {
    GPtrArray *sources;   /* struct results */
    GPtrArray *sections;  /* struct section */
    GPtrArray *points;    /* each point once, as its entry in the first section that has it */
    GPtrArray *notes;     /* sentences on how the sources were read */
    GHashTable *verified; /* the points whose answer another point gave too */
    GHashTable *by_name;  /* of the sections */
    char *command;        /* that reports on it */
};

struct study *study_create(void);
void study_destroy(struct study *study);

typedef struct study Study;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Study, study_destroy)

/* Takes the results. Points of several sources differ in the key `source`, which is NULL for a
 * lone one. */
void study_add(struct study *study, struct results *results, const char *source);

/* Works out all that follows from the samples, once every source is in. An `objective` and a
 * `baseline` replace the sweep's own; each may be NULL. */
bool study_analyse(struct study *study, const char *objective, const char *baseline,
                   GError **error);

void study_print_notes(const struct study *study); /* on stderr */
