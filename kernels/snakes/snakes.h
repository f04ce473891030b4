/* Snakes that threads move about one grid, and the ways of keeping each move atomic. */
#pragma once

#include "kernels/probe.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SNAKES_LEAST_SIZE = 3, SNAKES_MOST_SIZE = 32768, SNAKES_CACHE_LINE = 64 };

/* Neither `snakes` nor `length` exceeds `size`, and neither is 0. */
struct snakes_rules {
    uint32_t size, snakes, length;
    uint64_t steps, seed;
};

/* A cell holds its snake's id plus 1. */
typedef uint16_t snakes_cell;
enum { SNAKES_EMPTY = 0 };

struct snakes_place {
    uint16_t x, y;
};

struct snakes_event {
    uint64_t order; /* among the events of all snakes, from 0 */
    uint64_t milliseconds;
    struct snakes_place from, to; /* the same for a death */
    uint32_t snake;
};

/* Only the thread that moves a snake touches this. */
struct snake {
    uint64_t random;
    uint32_t id, heading;

    /* The next attempt, chosen in advance so that its cell is in the cache by then. */
    uint32_t next_heading;
    struct snakes_place next_place;

    /* A ring: `stride` places on from the head, which is 1 or -1 modulo the length, is the tail. */
    uint32_t head, stride;
    struct snakes_place body[];
};

/* Each variant defines its own. */
struct snakes_locks;

struct snakes_board {
    struct snakes_rules rules;
    const struct snakes_variant *variant;
    struct snakes_locks *locks;
    snakes_cell *cells;    /* row after row */
    struct snake **snakes; /* by starting column, so that a thread's share are neighbours */
    uint32_t threads;      /* among which the benchmark shares them */
    char *arena;           /* where they lie */
};

/* What gives events their order and their time. */
struct snakes_log {
    _Atomic uint64_t events;
    uint64_t (*clock)(void); /* milliseconds since the epoch */
};

/* Of the moves attempted, how many were made, and how many had to wait for another thread. */
struct snakes_tally {
    uint64_t moved, waited;
};

struct snakes_variant {
    const char *name, *summary;
    double cell_bytes; /* that its locks take for each cell of the grid */

    struct snakes_locks *(*create)(uint32_t size); /* NULL without memory */
    void (*destroy)(struct snakes_locks *locks);

    /* The classic simulation: moves the snake, or returns false if that kills it. Either way the
     * event takes its place in the log at the moment when it takes effect. */
    bool (*step)(const struct snakes_board *board, struct snake *snake, struct snakes_log *log,
                 struct snakes_event *event);

    /* Between these no `step` is under way, so the printer can read the grid. A snake begins at
     * most one step while `freeze` waits. Pairs of them may nest. */
    void (*freeze)(struct snakes_locks *locks);
    void (*thaw)(struct snakes_locks *locks);

    /* The benchmark, which has no log and no printer: every step of the snakes from `first` to just
     * before `end`. It is the loop of move.h. */
    struct snakes_tally (*roam)(const struct snakes_board *board, uint32_t first, uint32_t end);
};

/* In alphabetical order, ending with NULL. */
extern const struct snakes_variant *const snakes_variants[];

/* NULL if no variant has this name. */
const struct snakes_variant *snakes_variant_named(const char *name);

/* A board with the snakes at their start, or NULL without memory. There must be no more threads
 * than snakes. */
struct snakes_board *snakes_board_create(const struct snakes_rules *rules,
                                         const struct snakes_variant *variant, uint32_t threads);
void snakes_board_destroy(struct snakes_board *board);
double snakes_board_bytes(const struct snakes_rules *rules, const struct snakes_variant *variant);

/* Puts the snakes back at their start. */
void snakes_board_reset(struct snakes_board *board);

/* NULL if every snake is whole and the grid holds just the snakes; else what is wrong, and the
 * board must be reset before further use. */
const char *snakes_board_fault(struct snakes_board *board);

/* Where a thread's share of the snakes starts. */
static inline uint32_t snakes_share(const struct snakes_board *board, uint32_t thread) {
    return board->rules.snakes * thread / board->threads;
}

/* Lets each share roam on an OpenMP thread. */
struct snakes_tally snakes_benchmark(const struct snakes_board *board, struct probe *probe);
