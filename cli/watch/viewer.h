/* The ocean, live on the screen. */
#pragma once

#include "cli/terminal/terminal.h"
#include "kernels/ocean/ocean.h"

enum { VIEWER_MIN_COLUMNS = 40, VIEWER_MIN_ROWS = 8, VIEWER_MAX_SPEED = 1000 };

struct viewer {
    struct terminal *terminal;
    struct ocean *ocean;
    struct ocean_model model;
    uint64_t pause_at; /* a generation, or UINT64_MAX */
    uint32_t speed;    /* generations a second */
    bool paused;
    struct ocean_view view;
};

/* How many cells the window holds. */
uint32_t viewer_columns(void);
uint32_t viewer_rows(const struct terminal *terminal);

/* Runs the ocean from generation 0 until the user quits. */
void viewer_run(struct viewer *viewer);
