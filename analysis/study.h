/* What the analysis works on, whether it came from results folders or from CSV files. */
#pragma once

#include "common/model/point.h"
#include "common/model/resources.h"
#include "common/model/sampling.h"

enum base_kind { BASE_NONE, BASE_SERIAL, BASE_FEWEST_CORES, BASE_CHOSEN };

/* A point as one section sees it. Numbers that are not known are NaN. */
struct entry {
    struct section *section;
    struct record *values; /* its keys */
    struct record *facts;  /* numbers are medians over launches, texts the newest */
    GArray *samples;       /* double */
    char *problem;         /* equal for entries that must give one answer */
    char *checksum, *cause, *log;
    char *output;   /* the folder with its pictures and census, or NULL */
    char *baseline; /* the condition that picks its base, or NULL */
    double work;
    double precision; /* as asked for */
    enum parallel parallel;
    enum status status;
    size_t failed_launches;
    bool unfinished;        /* it lacks launches that the sweep asks for */
    bool exact;             /* its checksum must equal others' to the letter */
    struct entry *original; /* the same point in an earlier section, or NULL */

    /* The rest is set by study_analyse. */
    struct estimate time;
    double mean, min, max;
    double cores;
    bool verified; /* another point gave the same answer */
    const struct entry *base;
    enum base_kind base_kind;
    struct estimate speedup, efficiency;
    double serial_fraction;
};

struct key {
    char *name, *unit;
    enum role role;
    bool grows, charted; /* as in struct column */
    bool requested;      /* the sweep set it, so it is more than a consequence of other keys */
    bool varies;
};

/* An experiment, or its strong or its weak half if it has both. */
struct section {
    char *experiment, *workload, *work_unit;
    bool weak;
    GPtrArray *keys;    /* struct key: keys and metrics */
    GPtrArray *entries; /* struct entry */

    /* The rest is set by study_analyse. */
    char *title;            /* for people; no two are the same */
    char *slug;             /* likewise, for file names */
    const char *processors; /* the key that counts them, usually "cores"; or NULL */
    GPtrArray *swept;       /* the names of the fewest keys that tell the entries apart */
    GPtrArray *timed;       /* the entries that have a time to trust, sorted by those keys */
};

/* Only so many sections get charts and tables of their own. summary.csv has them all. */
enum { MOST_SECTIONS = 50 };

struct study {
    GPtrArray *sources;  /* the paths read */
    GPtrArray *sections; /* struct section */
    GPtrArray *points;   /* the entries that have no `original`, borrowed */
    GPtrArray *runs;     /* struct record, as in struct results */
    GPtrArray *notes;    /* sentences on how the sources were read */
    GHashTable *by_name; /* of the sections */
    char *command;       /* that reports on it */
};

struct study *study_create(void);
void study_destroy(struct study *study);

typedef struct study Study;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Study, study_destroy)

/* Finds or adds a section. */
struct section *study_section(struct study *study, const char *experiment, const char *workload,
                              bool weak);

/* Adds an empty entry. */
struct entry *study_add_entry(struct study *study, struct section *section, struct entry *original);

void study_note(struct study *study, const char *format, ...) G_GNUC_PRINTF(2, 3);
void study_print_notes(const struct study *study); /* on stderr */

/* Works out all that follows from the samples, once every source is in. A `baseline` replaces the
 * sweep's own; it may be NULL. */
bool study_analyse(struct study *study, const char *baseline, GError **error);

/* Finds or adds a key. */
struct key *section_add_key(struct section *section, const char *name, enum role role,
                            const char *unit);

/* NULL if there is none. */
const struct key *section_key(const struct section *section, const char *name);

/* NULL if the array is empty. */
static inline double *doubles_of(const GArray *array) {
    return (double *)array->data;
}

static inline double entry_rate(const struct entry *entry) {
    return entry->work / entry->time.median;
}

/* Whether it asked for a precision and its interval is wider. */
bool entry_is_imprecise(const struct entry *entry);

/* Whether the timer's resolution is more than 1% of its time. */
bool entry_is_too_short(const struct entry *entry);
