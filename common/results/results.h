/* A results folder, read whole: the only thing that jobs and analysis share. */
#pragma once

#include "common/model/point.h"
#include "common/model/run.h"

enum { RESULTS_FORMAT = 3 };

#define RESULTS_JOURNALS "launches"

struct results {
    char *folder;
    GPtrArray *experiments;    /* struct experiment */
    GPtrArray *points;         /* struct point, in the order in which they were first planned */
    GHashTable *by_id;         /* id -> struct point */
    GPtrArray *runs;           /* struct run, oldest first */
    GString *unsaved_readings; /* for rereading_save; NULL if no evidence had to be read */
};

/* With nothing in it, and nothing on disk. */
struct results *results_create(const char *folder);
void results_destroy(struct results *results);

typedef struct results Results;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Results, results_destroy)

/* Takes a point, whose id is set, and adds it to its experiment too. */
void results_add_point(struct results *results, struct point *point);

/* The number of a point's next round. It follows the last, even if some before that are lost. */
uint32_t results_next_round(const struct point *point);

/* Whether this is a results folder, of any format. */
bool results_exist(const char *folder);

/* Reads the points and every finished launch, and verifies checksums. Safe while jobs write. */
struct results *results_load(const char *folder, GError **error);

/* The steps of that, for those who write. A folder without a catalogue has no points yet. */
bool results_check_format(const char *folder, GError **error);
bool catalogue_read(struct results *results, GError **error);
bool results_read_launches(struct results *results, GError **error);

/* Writes catalogue.csv: the experiments and the points. */
bool catalogue_write(const struct results *results, GError **error);

/* What that would write. */
GString *catalogue_text(const struct results *results);

/* Makes an existing folder a results folder of today's format, unless it is one. */
bool results_mark(const char *folder, GError **error);
bool results_is_marked(const char *folder);

/* Where a point's pictures and census are, if it has any. */
char *results_output_folder(const struct results *results, const struct point *point);
