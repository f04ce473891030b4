/* The rules of a move, which every variant inlines around its own way of making it atomic. */
#pragma once

#include "kernels/mix.h"
#include "kernels/snakes/snakes.h"

#include <stdatomic.h>

/* Clockwise, so that adding 1 turns right. */
enum snakes_heading { HEADING_UP, HEADING_RIGHT, HEADING_DOWN, HEADING_LEFT, HEADINGS };

/* An attempt to move. It reads the cell `to`, and if that is empty writes it and `tail`. */
struct move {
    struct snakes_place to, tail;
    snakes_cell mark;       /* what the snake's cells hold */
    struct snakes_log *log; /* NULL in the benchmark */
    struct snakes_event *event;
};

struct move_result {
    bool moved, waited;
};

/* What a variant supplies. The look at `to`, `move_stamp` and the writes must together be atomic.
 */
typedef struct move_result move_attempt(const struct snakes_board *board, struct move move);

static inline snakes_cell *cell_at(const struct snakes_board *board, struct snakes_place place) {
    return &board->cells[(size_t)place.y * board->rules.size + place.x];
}

static inline uint16_t wrap(uint32_t size, int32_t coordinate) {
    if (__builtin_expect((uint32_t)coordinate < size, true))
        return (uint16_t)coordinate;
    return coordinate < 0 ? (uint16_t)(size - 1) : 0;
}

static inline struct snakes_place neighbour(uint32_t size, struct snakes_place place,
                                            uint32_t heading) {
    static const int8_t across[HEADINGS] = {[HEADING_RIGHT] = 1, [HEADING_LEFT] = -1};
    static const int8_t down[HEADINGS] = {[HEADING_DOWN] = 1, [HEADING_UP] = -1};
    return (struct snakes_place){wrap(size, place.x + across[heading]),
                                 wrap(size, place.y + down[heading])};
}

static inline bool same_place(struct snakes_place a, struct snakes_place b) {
    return a.x == b.x && a.y == b.y;
}

/* HEADINGS if the two are not neighbours. */
static inline uint32_t heading_between(uint32_t size, struct snakes_place from,
                                       struct snakes_place to) {
    uint32_t heading = 0;
    while (heading < HEADINGS && !same_place(neighbour(size, from, heading), to))
        heading++;
    return heading;
}

/* The segment that is one nearer to the head, or the tail if this is the head. */
static inline uint32_t next_segment(const struct snake *snake, uint32_t length, uint32_t segment) {
    const uint32_t next = segment + snake->stride;
    return next < length ? next : next - length;
}

static inline void log_stamp(struct snakes_log *log, struct snakes_event *event) {
    event->milliseconds = log->clock();
    event->order = atomic_fetch_add_explicit(&log->events, 1, memory_order_release);
}

/* Gives the move, or the death that it ends in, its place in the log. */
static inline void move_stamp(struct move move) {
    if (move.log)
        log_stamp(move.log, move.event);
}

/* The whole of an attempt, for a variant whose locks keep others from both cells. */
static inline bool move_under_lock(const struct snakes_board *board, struct move move) {
    const bool empty = *cell_at(board, move.to) == SNAKES_EMPTY;
    move_stamp(move);
    if (empty) {
        *cell_at(board, move.to) = move.mark;
        *cell_at(board, move.tail) = SNAKES_EMPTY;
    }
    return empty;
}

/* Chooses between left, straight on and right. */
static inline void aim(const struct snakes_board *board, struct snake *snake) {
    const uint32_t turn = (uint32_t)((mix(snake->random++) >> 32) * 3 >> 32);
    snake->next_heading = (snake->heading + turn + HEADINGS - 1) % HEADINGS;
    snake->next_place = neighbour(board->rules.size, snake->body[snake->head], snake->next_heading);
    __builtin_prefetch(cell_at(board, snake->next_place), 1);
}

__attribute__((always_inline)) static inline struct move_result
move_snake(const struct snakes_board *board, struct snake *snake, struct snakes_log *log,
           struct snakes_event *event, move_attempt *attempt) {
    const uint32_t tail = next_segment(snake, board->rules.length, snake->head);
    const struct move move = {.to = snake->next_place,
                              .tail = snake->body[tail],
                              .mark = (snakes_cell)(snake->id + 1),
                              .log = log,
                              .event = event};
    const struct move_result result = attempt(board, move);
    if (result.moved) {
        snake->body[tail] = move.to;
        snake->head = tail;
        snake->heading = snake->next_heading;
    }
    return result;
}

/* The tail becomes the head, facing away from the body. No cell changes, so no lock is needed. */
static inline void turn_round(const struct snakes_rules *rules, struct snake *snake) {
    const uint32_t tail = next_segment(snake, rules->length, snake->head);
    const uint32_t neck = next_segment(snake, rules->length, tail);
    snake->heading = neck == tail
                         ? (snake->heading + 2) % HEADINGS
                         : heading_between(rules->size, snake->body[neck], snake->body[tail]);
    snake->head = tail;
    snake->stride = rules->length - snake->stride;
}

/* A variant's `step`, but for keeping clear of the printer. */
__attribute__((always_inline)) static inline bool
move_step(const struct snakes_board *board, struct snake *snake, struct snakes_log *log,
          struct snakes_event *event, move_attempt *attempt) {
    event->snake = snake->id;
    event->from = snake->body[snake->head];
    const bool moved = move_snake(board, snake, log, event, attempt).moved;
    event->to = snake->body[snake->head];
    aim(board, snake);
    return moved;
}

/* A variant's `roam`. The copy of the board can stay in registers across atomic operations. */
__attribute__((always_inline)) static inline struct snakes_tally
move_roam(const struct snakes_board *shared, uint32_t first, uint32_t end, move_attempt *attempt) {
    const struct snakes_board board = *shared;
    struct snakes_tally tally = {0};
    for (uint64_t step = 0; step < board.rules.steps; step++) {
        for (uint32_t index = first; index < end; index++) {
            struct snake *snake = board.snakes[index];
            const struct move_result result = move_snake(&board, snake, NULL, NULL, attempt);
            if (!result.moved)
                turn_round(&board.rules, snake);
            aim(&board, snake);
            tally.moved += result.moved;
            tally.waited += result.waited;
        }
    }
    return tally;
}
