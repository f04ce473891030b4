/* Tells on stderr how a sweep is going: on a terminal one line that changes, else a line now and
 * then. */
#pragma once

#include "jobs/run/rounds.h"

struct progress {
    bool is_terminal, has_colour;
    bool has_line; /* that must be wiped before anything else is printed */
    gint64 shown_at;
    uint32_t round;
    size_t points; /* in this round */

    gint64 started_at, estimated_at;
    double time_limit; /* seconds from the start, or infinite */
    uint64_t launches;
    double launched; /* the seconds that those took */
    struct time_left left;
    bool tells_trouble, has_told_of_neighbours;
};

struct progress progress_create(double time_limit, bool tells_trouble);

void progress_start_round(struct progress *progress, size_t points);

/* `index` counts from 0 within the round. */
void progress_start_launch(struct progress *progress, const struct rounds *rounds, size_t index,
                           const struct point *point);

/* Says why a point's last launch was not ok, and when other work first disturbs a point. */
void progress_end_launch(struct progress *progress, const struct point *point, const char *folder);

void progress_wipe(struct progress *progress);
