/* The grid and its snakes: setting them up, and checking that they still agree. */
#include "kernels/snakes/move.h"

#include <stdlib.h>
#include <string.h>

const struct snakes_variant *snakes_variant_named(const char *name) {
    for (const struct snakes_variant *const *variant = snakes_variants; *variant; variant++) {
        if (strcmp((*variant)->name, name) == 0)
            return *variant;
    }
    return NULL;
}

static size_t cell_count(const struct snakes_rules *rules) {
    return (size_t)rules->size * rules->size;
}

/* Whole cache lines, so that threads share none but the grid's. */
static size_t body_bytes(const struct snakes_rules *rules) {
    const size_t bytes = rules->length * sizeof(struct snakes_place);
    return (bytes + SNAKES_CACHE_LINE - 1) / SNAKES_CACHE_LINE * SNAKES_CACHE_LINE;
}

double snakes_board_bytes(const struct snakes_rules *rules, const struct snakes_variant *variant) {
    return (double)cell_count(rules) * (sizeof(snakes_cell) + variant->cell_bytes) +
           (double)(rules->snakes * (sizeof(struct snake) + body_bytes(rules)));
}

static bool create_snakes(struct snakes_board *board) {
    const struct snakes_rules *rules = &board->rules;
    board->snakes = aligned_alloc(SNAKES_CACHE_LINE, rules->snakes * sizeof(struct snake));
    board->bodies = aligned_alloc(SNAKES_CACHE_LINE, rules->snakes * body_bytes(rules));
    return board->snakes && board->bodies;
}

struct snakes_board *snakes_board_create(const struct snakes_rules *rules,
                                         const struct snakes_variant *variant) {
    struct snakes_board *board = malloc(sizeof *board);
    if (!board)
        return NULL;
    *board = (struct snakes_board){.rules = *rules,
                                   .variant = variant,
                                   .locks = variant->create(rules->size),
                                   .cells = malloc(cell_count(rules) * sizeof(snakes_cell))};
    if (!board->locks || !board->cells || !create_snakes(board)) {
        snakes_board_destroy(board);
        return NULL;
    }
    snakes_board_reset(board);
    return board;
}

void snakes_board_destroy(struct snakes_board *board) {
    if (!board)
        return;
    board->variant->destroy(board->locks);
    free(board->cells);
    free(board->snakes);
    free(board->bodies);
    free(board);
}

static void draw_snake(struct snakes_board *board, const struct snake *snake) {
    for (uint32_t segment = 0; segment < board->rules.length; segment++)
        *cell_at(board, snake->body[segment]) = (snakes_cell)(snake->id + 1);
}

void snakes_board_reset(struct snakes_board *board) {
    const struct snakes_rules *rules = &board->rules;
    memset(board->cells, SNAKES_EMPTY, cell_count(rules) * sizeof(snakes_cell));
    uint64_t random = mix(~rules->seed);
    for (uint32_t id = 0; id < rules->snakes; id++) {
        struct snake *snake = &board->snakes[id];
        *snake =
            (struct snake){.body = board->bodies + id * (body_bytes(rules) / sizeof *snake->body),
                           .head = rules->length - 1,
                           .stride = 1,
                           .id = id,
                           .heading = HEADING_UP,
                           .random = mix(mix(rules->seed) ^ id)};
        struct snakes_place place = {.y = 1};
        do
            place.x = (uint16_t)(mix(random++) % rules->size);
        while (*cell_at(board, place) != SNAKES_EMPTY);
        for (uint32_t segment = rules->length; segment-- > 0;) {
            snake->body[segment] = place;
            place = neighbour(rules->size, place, HEADING_DOWN);
        }
        draw_snake(board, snake);
    }
}

/* Rubbing a snake out as it is followed also finds one that lies on a cell twice. */
static const char *rub_out(struct snakes_board *board, const struct snake *snake) {
    for (uint32_t segment = 0; segment < board->rules.length; segment++) {
        const struct snakes_place place = snake->body[segment];
        const struct snakes_place next =
            snake->body[next_segment(snake, board->rules.length, segment)];
        if (segment != snake->head && heading_between(board->rules.size, place, next) == HEADINGS)
            return "a snake is in pieces";
        if (*cell_at(board, place) != snake->id + 1)
            return "a snake lies on a cell that the grid does not give it";
        *cell_at(board, place) = SNAKES_EMPTY;
    }
    return NULL;
}

const char *snakes_board_fault(struct snakes_board *board) {
    const char *fault = NULL;
    for (uint32_t id = 0; id < board->rules.snakes && !fault; id++)
        fault = rub_out(board, &board->snakes[id]);

    snakes_cell left = SNAKES_EMPTY;
    for (size_t cell = 0; cell < cell_count(&board->rules); cell++)
        left |= board->cells[cell];
    if (!fault && left != SNAKES_EMPTY)
        fault = "the grid has a taken cell on which no snake lies";

    for (uint32_t id = 0; id < board->rules.snakes; id++)
        draw_snake(board, &board->snakes[id]);
    return fault;
}
