/* What the analysis works on: the results of one source or of several, joined. */
#pragma once

#include "analysis/import/import.h"
#include "analysis/study/entry.h"

/* Only so many sections get charts and tables of their own, and a table has only so many rows. The
 * CSV files have them all. */
enum { MOST_SECTIONS = 50, MOST_TABLE_ROWS = 200 };

/* The work that a proposal prices. */
struct production {
    double factor;     /* times the work that was measured; 0 for no proposal */
    double efficiency; /* the least of a job to ask for */
};

struct study {
    GPtrArray *sources;  /* struct results */
    GPtrArray *sections; /* struct section */
    GPtrArray *points;   /* each point once, as its entry in the first section that has it */
    GPtrArray *notes;    /* sentences on how the sources were read */
    GHashTable *derived; /* point -> struct derived */
    GHashTable *by_name; /* of the sections */
    char *command;       /* that reports on it */
    struct production production;
    GPtrArray *own_charts; /* struct own_chart; may be NULL, and is set before the analysis */
};

struct study *study_create(void);
void study_destroy(struct study *study);

typedef struct study Study;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Study, study_destroy)

/* Takes the results, and from then on only reads them. */
void study_add(struct study *study, struct results *results);

/* Reads and adds results folders and foreign files. "-" is standard input, and the list ends with
 * NULL. The points of several sources differ in the key `source`. */
bool study_read(struct study *study, const char *const *paths, const struct import_options *options,
                GError **error);

/* A name for one of the paths, as short as tells it from the others. */
char *source_name(const char *const *paths, size_t index);

/* Works out all that follows from the samples, once every source is in. An `objective` and a
 * `baseline` replace the sweep's own; each may be NULL. */
bool study_analyse(struct study *study, const char *objective, const char *baseline,
                   GError **error);

/* From a point to a sentence that says whose checksum differs from its own. */
GHashTable *study_explain_mismatches(const struct study *study);

void study_print_notes(const struct study *study); /* on stderr */

/* How many points there are, and how they fared. */
char *overview_sentence(const struct study *study);

/* The runs of all sources, borrowed. */
GPtrArray *study_runs(const struct study *study);
