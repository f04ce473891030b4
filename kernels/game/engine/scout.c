/* Stays alive where there are no lanes: among bricks, on an odd side, or beside another snake.
 *
 * A snake that can reach its own tail can follow it for ever. So it takes the shortest path to a
 * fruit only if that still holds at the end of it, and otherwise plays for time. */
#include "kernels/game/engine/fill.h"
#include "kernels/game/engine/lines.h"
#include "kernels/mix.h"

#define NEVER UINT32_MAX

/* Times are numbers of moves from now. */
struct scout {
    uint32_t *free_from; /* when each cell may be entered; 0 unless the body is or will be there */
    uint32_t *reached;   /* when the latest search came to it, or 0 */
    uint16_t *queue, *came_from;
};

/* What a search finds. It stops at its goal. */
struct survey {
    uint32_t goal; /* the cell, or 0 */
    uint32_t room; /* the cells that it reached */
};

enum goal { FRUIT, OWN_BODY };

void scout_destroy(struct scout *scout) {
    if (!scout)
        return;
    free(scout->free_from);
    free(scout->queue);
    free(scout);
}

struct scout *scout_create(const struct game *game) {
    struct scout *scout = lines_allocate(sizeof *scout);
    if (!scout)
        return NULL;
    const size_t area = (size_t)game->size * game->size;
    scout->free_from = lines_allocate(2 * area * sizeof *scout->free_from);
    scout->queue = lines_allocate(2 * area * sizeof *scout->queue);
    if (!scout->free_from || !scout->queue) {
        scout_destroy(scout);
        return NULL;
    }
    scout->reached = scout->free_from + area;
    scout->came_from = scout->queue + area;
    return scout;
}

/* The other snake is a wall, and so are the cells that its head may take next. */
static void lay_board(struct scout *scout, const struct game *game, uint32_t player) {
    for (uint32_t cell = 0; cell < game->size * game->size; cell++)
        scout->free_from[cell] = thing_is_obstacle(game->cells[cell]) ? NEVER : 0;
    const struct game_snake *snake = &game->players[player].snake;
    for (uint32_t index = 0; index < snake->length; index++)
        if (!snake_segment(snake, index)->broken)
            scout->free_from[snake_segment(snake, index)->cell] = segment_free_from(snake, index);
    uint32_t *neck = &scout->free_from[snake_segment(snake, 1)->cell];
    if (*neck == 0)
        *neck = 2; /* even if it is broken, there is no turning back */
    if (game->player_count == 1)
        return;
    const uint32_t rival = snake_segment(&game->players[1 - player].snake, 0)->cell;
    for (enum direction direction = 0; direction < DIRECTION_COUNT; direction++)
        scout->free_from[game_neighbour(game, rival, direction)] = NEVER;
}

/* Breadth first from a cell that the head enters at move `now`. */
static struct survey search(struct scout *scout, const struct game *game, uint32_t start,
                            uint32_t now, enum goal goal) {
    memset(scout->reached, 0, sizeof *scout->reached * game->size * game->size);
    scout->reached[start] = now;
    scout->queue[0] = (uint16_t)start;
    uint32_t count = 1;
    for (uint32_t next = 0; next < count; next++) {
        const uint16_t cell = scout->queue[next];
        const uint32_t then = scout->reached[cell] + 1;
        for (enum direction direction = 0; direction < DIRECTION_COUNT; direction++) {
            const uint32_t to = game_neighbour(game, cell, direction);
            if (scout->reached[to] || scout->free_from[to] > then || to == start)
                continue;
            scout->reached[to] = then;
            scout->came_from[to] = cell;
            scout->queue[count++] = (uint16_t)to;
            if (goal == FRUIT ? thing_is_fruit(game->cells[to]) : scout->free_from[to] > 0)
                return (struct survey){to, count};
        }
    }
    return (struct survey){0, count};
}

/* Whether the tail is in reach from a cell that the head enters at move `now`. An apple there
 * keeps the tail where it is for a move. */
static struct survey look_for_tail(struct scout *scout, const struct game *game, uint32_t cell,
                                   uint32_t now) {
    return search(scout, game, cell, now - (game->cells[cell] == THING_APPLE), OWN_BODY);
}

/* The first cell of a shortest path to a fruit, if the tail is in reach from there, or else 0. */
static uint32_t safe_path(struct scout *scout, const struct game *game,
                          const struct game_snake *snake) {
    const uint32_t head = snake_segment(snake, 0)->cell;
    const uint32_t fruit = search(scout, game, head, 0, FRUIT).goal;
    if (!fruit)
        return 0;
    uint32_t first = fruit;
    for (uint32_t cell = fruit; cell != head; cell = scout->came_from[cell]) {
        scout->free_from[cell] = scout->reached[cell] + segment_free_from(snake, 0);
        first = cell;
    }
    return look_for_tail(scout, game, fruit, scout->reached[fruit]).goal ? first : 0;
}

/* Best is a free cell with the tail in reach, and of those the one with the longest way to it,
 * which leaves the fewest holes behind. A brick or a body costs only one life, so it beats the
 * boundary. Chance breaks ties, or the snake would circle for ever. */
static uint64_t worth_of(struct scout *scout, const struct game *game, uint32_t cell) {
    enum { BLOCKED = 1, CONTESTED, DEAD_END, SAFE };
    if (game->cells[cell] == THING_BOUNDARY)
        return 0;
    const struct survey survey = look_for_tail(scout, game, cell, 1);
    const uint64_t kind = thing_is_obstacle(game->cells[cell]) ? BLOCKED
                          : scout->free_from[cell] == NEVER    ? CONTESTED
                          : survey.goal                        ? SAFE
                                                               : DEAD_END;
    const uint64_t extent = survey.goal ? UINT16_MAX + scout->reached[survey.goal] : survey.room;
    return kind << 48 | extent << 16 | (uint16_t)mix(game->tick << 16 | cell);
}

enum direction scout_advice(struct scout *scout, const struct game *game, uint32_t player) {
    const struct game_snake *snake = &game->players[player].snake;
    lay_board(scout, game, player);
    const uint32_t wanted = safe_path(scout, game, snake);
    lay_board(scout, game, player);

    const uint32_t head = snake_segment(snake, 0)->cell;
    enum direction best = snake->heading;
    uint64_t best_worth = 0;
    for (enum direction move = 0; move < DIRECTION_COUNT; move++) {
        const uint32_t cell = game_neighbour(game, head, move);
        if (move == direction_opposite(snake->heading) || (wanted && cell != wanted))
            continue;
        const uint64_t worth = wanted ? 1 : worth_of(scout, game, cell);
        if (worth > best_worth) {
            best = move;
            best_worth = worth;
        }
    }
    return best;
}
