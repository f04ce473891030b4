/* The state of each point of a sweep, from its launches, the folder's locks and the queue. */
#pragma once

#include "common/error.h"
#include "common/results/results.h"
#include "common/table/gate.h"

/* A point is unexpected if it is done, but misses `expect`. */
enum state { STATE_DONE, STATE_RUNNING, STATE_PENDING, STATE_FAILED, STATE_UNEXPECTED, STATES };

struct status_entry {
    const struct point *point;
    const char *folder; /* of its results */
    enum state state;
    char *job;    /* that holds it, or NULL */
    char *cause;  /* why it failed, was skipped or waits, or NULL; it may have several lines */
    char *log;    /* a path, or NULL */
    bool is_left; /* it is pending, and no job or run will see to it */
};

/* An array of struct status_entry for some of the results' points. `queue` is from queue_read, or
 * NULL if that is not known or does not matter. */
GArray *status_of_points(const struct results *results, const GPtrArray *points,
                         const GPtrArray *queue);

/* "24 points: 20 done, 3 pending, 1 failed" */
char *status_tally(const GArray *entries);

/* "2 done and 1 failed" */
char *status_short_tally(const GArray *entries);

enum exit_code status_exit_code(const GArray *entries);

/* The points in one state, with their causes and logs; those with the same ones go together. Of
 * the points that are done, only those with untested hosts. */
void status_print_state(const GArray *entries, enum state state, FILE *out);

/* The jobs, the points that are not done, and the tally. */
void status_print(const GArray *entries, const GPtrArray *queue);

/* A table whose first columns tell points apart, by `keys` from timings_key_columns; and a point's
 * cells in those. */
struct table *status_table_of_keys(const GPtrArray *keys);
void status_add_keys(struct table *table, const GPtrArray *keys, const struct point *point);

/* A test for each point, and a row with its keys and its state. */
struct gate status_gate(const GArray *entries, bool names_folders);
