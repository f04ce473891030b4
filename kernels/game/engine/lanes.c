/* Fills the board by keeping to one-way lanes.
 *
 *     +-------+-------+      Rows run right and left in turn, and columns up and down. So a cell
 *     | >   v | >   v |      has two ways on: round its block of 2 by 2, or out into the next.
 *     |   o   |   o   |      Put a post `o` in the middle of each block and a post `+` at each
 *     | ^   < | ^   < |      corner, with the whole boundary as one post. The snake always has a
 *     +-------+-------+      `+` on its left and an `o` on its right, and a move changes one.
 *
 * Each such change ties two posts together. If the body's ties form no loop, they can be completed
 * to a spanning tree of the blocks, and the way round that tree is a Hamiltonian cycle which holds
 * the body. The snake can then reach every free cell, so it cannot get stuck. Keeping that true
 * takes one look a move: the new post must be one that the body does not touch, or else the snake
 * must be coming back along the very tie by which it left that post.
 *
 * The snake only grows when it eats, so a loop does no harm if the tail undoes it before the next
 * fruit. A branch-and-bound search finds a short route under that rule, once for each fruit. */
#include "kernels/game/engine/fill.h"
#include "kernels/game/engine/lines.h"

enum way { OUT, ROUND, WAYS }; /* the first is preferred, which saves 4% of the moves */

enum {
    BOUNDARY_POST = 0,
    TRIES_PER_CELL = 32, /* bounds a search; on the usual board, few need more */
    LOOP_LENGTH = 4,     /* the lengths of two routes to one cell differ by a multiple of this */
    FAR = UINT16_MAX,
};

struct lane {
    uint8_t direction;
    uint16_t to;
    uint16_t post;     /* beside this cell, of the kind that this way changes */
    uint16_t oncoming; /* the cell beside `to` in the opposite lane, across the tie */
};

/* Times are numbers of moves from now. */
struct spot {
    struct lane ways[WAYS];
    uint16_t distance;  /* to a fruit, if the body were not there */
    uint32_t free_from; /* when this cell may be entered */
    uint64_t tried;     /* bit n: the search was here with a detour of n loops */
};

/* A cell of the route being tried, with what it has overwritten. */
struct step {
    uint16_t cell;
    uint8_t direction, first_way, ways_tried;
    uint32_t free_from, posts[WAYS];
};

struct lanes {
    struct spot *spots;
    uint32_t *posts; /* when the body stops touching each; numbered by the cell to the upper left */
    uint16_t *queue;
    struct step *steps;
};

static struct lane lane_from(const struct game *game, uint32_t cell, enum way way) {
    const uint32_t size = game->size, x = cell % size, y = cell / size;
    const bool along_row = (x + y) % 2 != way;
    const enum direction direction = along_row ? (y % 2 ? DIRECTION_RIGHT : DIRECTION_LEFT)
                                               : (x % 2 ? DIRECTION_UP : DIRECTION_DOWN);
    const uint32_t to = game_neighbour(game, cell, direction);
    const enum direction side = (direction + (way == OUT ? 1u : 3u)) % DIRECTION_COUNT;
    const uint32_t left = way == OUT ? (x - 1) | 1 : x & ~1u;
    const uint32_t top = way == OUT ? (y - 1) | 1 : y & ~1u;
    const bool outer = left == 0 || top == 0 || left == size - 2 || top == size - 2;
    return (struct lane){(uint8_t)direction, (uint16_t)to,
                         (uint16_t)(outer ? BOUNDARY_POST : top * size + left),
                         (uint16_t)game_neighbour(game, to, side)};
}

void lanes_destroy(struct lanes *lanes) {
    if (!lanes)
        return;
    free(lanes->spots);
    free(lanes->posts);
    free(lanes->queue);
    free(lanes->steps);
    free(lanes);
}

struct lanes *lanes_create(const struct game *game) {
    struct lanes *lanes = lines_allocate(sizeof *lanes);
    if (!lanes)
        return NULL;
    const uint32_t area = game->size * game->size;
    lanes->spots = lines_allocate(area * sizeof *lanes->spots);
    lanes->posts = lines_allocate(area * sizeof *lanes->posts);
    lanes->queue = lines_allocate(area * sizeof *lanes->queue);
    lanes->steps = lines_allocate(area * sizeof *lanes->steps);
    if (!lanes->spots || !lanes->posts || !lanes->queue || !lanes->steps) {
        lanes_destroy(lanes);
        return NULL;
    }
    for (uint32_t cell = 0; cell < area; cell++)
        for (enum way way = 0; way < WAYS && !game_is_boundary(game->size, cell); way++)
            lanes->spots[cell].ways[way] = lane_from(game, cell, way);
    return lanes;
}

static bool suits_lanes(const struct lanes *lanes, const struct game *game) {
    if (game->size % 2 || game->player_count > 1 || game->counts[THING_BRICK] ||
        !game_fruit_count(game))
        return false;
    const struct game_snake *snake = &game->players[0].snake;
    for (uint32_t index = 1; index < snake->length; index++) {
        const struct lane *ways = lanes->spots[snake_segment(snake, index)->cell].ways;
        const uint16_t ahead = snake_segment(snake, index - 1)->cell;
        if (ways[OUT].to != ahead && ways[ROUND].to != ahead)
            return false;
    }
    return true;
}

/* Breadth first from the fruit, against the traffic. */
static void measure_distances(struct lanes *lanes, const struct game *game) {
    uint16_t *end = lanes->queue;
    for (uint32_t cell = 0; cell < game->size * game->size; cell++) {
        const bool fruit = thing_is_fruit(game->cells[cell]);
        lanes->spots[cell].distance = fruit ? 0 : FAR;
        lanes->spots[cell].tried = 0;
        if (fruit)
            *end++ = (uint16_t)cell;
    }
    for (const uint16_t *next = lanes->queue; next < end; next++) {
        const struct spot *spot = &lanes->spots[*next];
        for (enum way way = 0; way < WAYS; way++) {
            const uint16_t from = (uint16_t)(2 * *next - spot->ways[way].to);
            if (lanes->spots[from].distance == FAR && game->cells[from] != THING_BOUNDARY) {
                lanes->spots[from].distance = spot->distance + 1;
                *end++ = from;
            }
        }
    }
}

static inline void occupy(struct lanes *lanes, uint32_t cell, uint32_t free_from) {
    struct spot *spot = &lanes->spots[cell];
    spot->free_from = free_from;
    lanes->posts[spot->ways[OUT].post] = lanes->posts[spot->ways[ROUND].post] = free_from;
}

static void lay_body(struct lanes *lanes, const struct game *game) {
    for (uint32_t cell = 0; cell < game->size * game->size; cell++) {
        lanes->spots[cell].free_from = game->cells[cell] == THING_BOUNDARY ? UINT32_MAX : 0;
        lanes->posts[cell] = 0;
    }
    const struct game_snake *snake = &game->players[0].snake;
    for (uint32_t index = snake->length; index-- > 0;)
        occupy(lanes, snake_segment(snake, index)->cell, segment_free_from(snake, index));
}

/* Whether this way is free at move `now`, and leaves no loop of ties by move `deadline`. */
static inline bool is_open(const struct lanes *lanes, const struct spot *from, enum way way,
                           uint32_t now, uint32_t deadline) {
    const struct lane *lane = &from->ways[way];
    const struct spot *to = &lanes->spots[lane->to];
    const uint32_t post = to->ways[way].post, touched = lanes->posts[post];
    return to->free_from <= now && (touched <= deadline || post == from->ways[way].post ||
                                    touched == lanes->spots[lane->oncoming].free_from);
}

static inline enum way nearer_way(const struct lanes *lanes, const struct spot *spot) {
    const struct spot *spots = lanes->spots;
    return spots[spot->ways[ROUND].to].distance < spots[spot->ways[OUT].to].distance ? ROUND : OUT;
}

/* A first route, which never ties a loop and never enters a cell twice. It is part of a Hamiltonian
 * cycle, so it must come to a fruit, unless the body had a loop of ties to begin with. */
static bool find_any_route(struct lanes *lanes, const struct game_snake *snake,
                           struct route *route) {
    const struct spot *spot = &lanes->spots[snake_segment(snake, 0)->cell];
    uint32_t moves = 0;
    while (spot->distance > 0) {
        const uint32_t now = moves < snake->length ? moves + 1 : snake->length;
        enum way way = nearer_way(lanes, spot);
        if (!is_open(lanes, spot, way, now, now))
            way ^= 1;
        if (!is_open(lanes, spot, way, now, now))
            return false;
        route->moves[moves++] = spot->ways[way].direction;
        occupy(lanes, spot->ways[way].to, moves + segment_free_from(snake, 0));
        spot = &lanes->spots[spot->ways[way].to];
    }
    route->length = moves;
    return true;
}

static inline struct step enter(struct lanes *lanes, const struct lane *lane, uint32_t free_from) {
    const struct spot *spot = &lanes->spots[lane->to];
    const struct step step = {
        .cell = lane->to,
        .direction = lane->direction,
        .first_way = (uint8_t)nearer_way(lanes, spot),
        .free_from = spot->free_from,
        .posts = {lanes->posts[spot->ways[OUT].post], lanes->posts[spot->ways[ROUND].post]},
    };
    occupy(lanes, lane->to, free_from);
    return step;
}

static inline void leave(struct lanes *lanes, const struct step *step) {
    struct spot *spot = &lanes->spots[step->cell];
    spot->free_from = step->free_from;
    for (enum way way = 0; way < WAYS; way++)
        lanes->posts[spot->ways[way].post] = step->posts[way];
}

/* Only the first route to reach a cell at a given time goes on from there. */
static inline bool first_to_try(struct spot *spot, uint32_t detour) {
    const uint32_t loops = detour / LOOP_LENGTH;
    const uint64_t bit = UINT64_C(1) << (loops < 63 ? loops : 63), before = spot->tried;
    spot->tried |= bit;
    return !(before & bit);
}

/* Depth first, through routes that could still be shorter than the best so far. */
static void shorten_route(struct lanes *lanes, const struct game_snake *snake, struct route *route,
                          uint32_t tries) {
    const uint16_t head = snake_segment(snake, 0)->cell;
    const uint32_t direct = lanes->spots[head].distance, stay = segment_free_from(snake, 0);
    struct step *const steps = lanes->steps;
    steps[0] = enter(lanes, &(struct lane){.to = head}, stay);
    for (uint32_t now = 1; now > 0 && tries > 0;) {
        struct step *step = &steps[now - 1];
        if (step->ways_tried == WAYS) {
            leave(lanes, step);
            now--;
            continue;
        }
        const enum way way = step->first_way ^ step->ways_tried++;
        const struct spot *from = &lanes->spots[step->cell];
        struct spot *to = &lanes->spots[from->ways[way].to];
        const uint32_t arrival = now + to->distance; /* at the earliest */
        if (arrival >= route->length || !is_open(lanes, from, way, now, arrival) ||
            !first_to_try(to, arrival - direct))
            continue;
        steps[now] = enter(lanes, &from->ways[way], now + stay);
        if (to->distance == 0) {
            route->length = now;
            for (uint32_t move = 0; move < now; move++)
                route->moves[move] = steps[move + 1].direction;
        }
        now++, tries--;
    }
}

bool lanes_plan(struct lanes *lanes, struct game *game) {
    const struct game_snake *snake = &game->players[0].snake;
    game->route.made = game->route.length = 0;
    if (!suits_lanes(lanes, game))
        return false;
    measure_distances(lanes, game);
    lay_body(lanes, game);
    if (!find_any_route(lanes, snake, &game->route))
        return false;
    lay_body(lanes, game);
    shorten_route(lanes, snake, &game->route, TRIES_PER_CELL * game->size * game->size);
    return true;
}
