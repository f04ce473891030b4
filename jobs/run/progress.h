/* Tells on stderr how a sweep is going: on a terminal one line that changes, else a line now and
 * then. */
#pragma once

#include "common/model/point.h"

struct progress {
    bool is_terminal, has_colour;
    bool has_line; /* that must be wiped before anything else is printed */
    gint64 shown_at;
    uint32_t round;
    size_t points; /* in this round */
};

struct progress progress_create(void);

void progress_start_round(struct progress *progress, size_t points);

/* `index` counts from 0 within the round. */
void progress_start_launch(struct progress *progress, size_t index, const struct point *point);

/* Says why a point's last launch was not ok. */
void progress_tell_trouble(struct progress *progress, const struct point *point,
                           const char *folder);

void progress_wipe(struct progress *progress);
