/* The classic simulation: a thread for each snake, a thread that prints the grid, and a log. */
#pragma once

#include "kernels/snakes/snakes.h"

#include <stdio.h>

struct snakes_pace {
    uint64_t move_ms, print_ms; /* slept before each move and each print; 0 for no sleep */
    uint64_t (*clock)(void);    /* milliseconds since the epoch; read while a move is under way */
};

/* Runs until all snakes are dead, and prints the grids and then the log. Returns 0, or the errno
 * for which it could not start its threads, hold the log or write. */
int snakes_classic(const struct snakes_board *board, const struct snakes_pace *pace, FILE *out);

void snakes_print_grid(const struct snakes_rules *rules, const snakes_cell *cells, FILE *out);
void snakes_print_log(const struct snakes_event *events, size_t count, FILE *out);
