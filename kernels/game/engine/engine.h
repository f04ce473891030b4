/* The snake game and its computer player, Delamain. Nothing here knows of terminals or clocks. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "kernels/queue/queue.h"

enum {
    GAME_MIN_SIZE = 8,
    GAME_USUAL_SIZE = 30,
    GAME_MAX_SIZE = 256, /* so that a cell's number fits 16 bits */
    GAME_MAX_PLAYERS = 2,
    GAME_START_LENGTH = 3,
    GAME_START_SPEED = 3,
    GAME_MAX_SPEED = 5,
    GAME_MAX_LIVES = 9999,
    GAME_MAX_TURNS = 3,
    GAME_TICK_MS = 30,
    GAME_JOURNAL_LENGTH = 16,
};

/* In the order in which Delamain prefers them. */
enum direction { DIRECTION_RIGHT, DIRECTION_DOWN, DIRECTION_LEFT, DIRECTION_UP, DIRECTION_COUNT };

/* What a cell holds: nothing, a fruit, or an obstacle. Checksums depend on these numbers. */
enum thing {
    THING_NONE,
    THING_APPLE,
    THING_LIFE,
    THING_FASTER,
    THING_SLOWER,
    THING_EXCHANGE,
    THING_BRICK,
    THING_SNAKE,
    THING_BOUNDARY,
    THING_COUNT
};

/* Cells are numbered y * size + x. A broken segment counts in the length but holds no cell. */
struct segment {
    uint16_t cell;
    bool broken;
};

struct game_snake {
    struct segment *ring;
    uint32_t ring_mask, head, length;
    enum direction heading;
    uint32_t lives; /* 0 once dead */
    uint32_t speed;
    uint32_t entity; /* its id in the queue */
    uint64_t due;    /* the tick of its next move */
};

/* How Delamain plays: for the nearest fruit, or to fill the board. */
enum strategy { STRATEGY_NEAREST, STRATEGY_FILL, STRATEGY_COUNT };

extern const char *const game_strategy_names[STRATEGY_COUNT];

/* The way to its next fruit that a lone snake has planned under `fill`. */
struct route {
    uint8_t *moves; /* an enum direction each; there is room for one a cell */
    uint32_t made, length;
};

struct player {
    struct game_snake snake;
    bool computer;
    enum strategy strategy; /* of a computer */
    uint64_t hunger;        /* moves since its last fruit */
    uint32_t turn_count;
    enum direction turns[GAME_MAX_TURNS]; /* asked for and not yet made, the oldest first */
    enum thing met;                       /* what its last move ran into */
    uint64_t moves;                       /* since game_schedule */
};

/* How a game is computed. None of this changes how it goes. */
struct game_machinery {
    const struct game_variant *variant;
    const struct queue_variant *queue;
    uint32_t dummies; /* entities that only keep the queue busy */
};

/* Anyone may read this. Cells change only through game_put. */
struct game {
    uint32_t size, player_count;
    uint8_t *cells; /* an enum thing each */
    uint8_t *map;   /* the cells as a restart lays them out, before snakes and random fruit */
    uint32_t counts[THING_COUNT];
    int32_t offsets[DIRECTION_COUNT]; /* from a cell to its neighbours */
    struct player players[GAME_MAX_PLAYERS];
    uint64_t tick, random;
    bool over;
    bool filled;   /* a move has left no cell to move to, which wins the game */
    bool plays_on; /* even then */
    struct route route;
    uint64_t trail; /* a hash of every move since game_schedule */

    /* The cells of the latest changes, change n at n % GAME_JOURNAL_LENGTH, from which a pilot
     * keeps its own form of the board up to date. */
    uint64_t changes;
    uint16_t journal[GAME_JOURNAL_LENGTH];

    struct game_machinery machinery;
    struct queue *queue;
    struct pilot *pilot;
    struct lanes *lanes; /* this and the next are for `fill` */
    struct scout *scout;
};

/* What Delamain keeps for one game. Each variant defines its own. */
struct pilot;

/* A way to search for fruit. All of them choose the same moves. */
struct game_variant {
    const char *name, *summary;
    struct pilot *(*create)(const struct game *game); /* NULL without memory */
    void (*destroy)(struct pilot *pilot);

    /* `moves` has bit d set for each direction d that leads from `head` to a free cell and may be
     * taken. Returns the first of them that begins a shortest path to any fruit, or
     * DIRECTION_COUNT if none leads to one. */
    enum direction (*search)(struct pilot *pilot, const struct game *game, uint32_t head,
                             unsigned moves);
};

/* In alphabetical order, ending with NULL. */
extern const struct game_variant *const game_variants[];

/* NULL if no variant has this name. */
const struct game_variant *game_variant_named(const char *name);

/* An empty board inside its boundary, with no players yet. NULL without memory. */
struct game *game_create(uint32_t size, const struct game_machinery *machinery);
void game_destroy(struct game *game);

/* Leaves the bare map on the board, with no players. */
void game_clear(struct game *game);

/* Begins a new game on the map; players that are marked as computers stay so. Like game_run and
 * game_schedule, it fails only for want of memory. */
bool game_restart(struct game *game, uint32_t player_count, uint64_t seed);

/* Plays up to and including tick `until`, or to the end of the game. */
bool game_run(struct game *game, uint64_t until);

/* Asks for a turn, to be made after those that wait already. False if it is ignored: straight on,
 * backwards, or one too many. */
bool game_turn(struct game *game, uint32_t player, enum direction direction);

/* The move that Delamain would make for this player under `nearest`. */
enum direction game_advice(const struct game *game, uint32_t player);

/* The move that a computer makes now, under its own strategy. */
enum direction game_computer_move(struct game *game, uint32_t player);

/* Of all that decides how the game goes on. */
uint64_t game_checksum(const struct game *game);

/* Puts a brick, a fruit or nothing on both board and map, unless the cell is spoken for. */
enum edit_result { EDIT_DONE, EDIT_ON_BOUNDARY, EDIT_ON_SNAKE, EDIT_ON_START };
enum edit_result game_edit(struct game *game, uint32_t cell, enum thing thing);

/* Where segment `index` of a player's snake starts; the head is segment 0. */
uint32_t game_start_cell(uint32_t size, uint32_t player, uint32_t index);
bool game_is_start_cell(uint32_t size, uint32_t cell);

/* To set up any other position: put things, lay each snake (given head first, on free cells), set
 * its lives, speed and due tick, and then schedule. */
void game_lay_snake(struct game *game, uint32_t player, const struct segment *segments,
                    uint32_t length);
bool game_schedule(struct game *game);

static inline void game_put(struct game *game, uint32_t cell, enum thing thing) {
    game->counts[game->cells[cell]]--;
    game->counts[thing]++;
    game->cells[cell] = (uint8_t)thing;
    game->journal[game->changes++ % GAME_JOURNAL_LENGTH] = (uint16_t)cell;
}

static inline uint32_t game_fruit_count(const struct game *game) {
    uint32_t count = 0;
    for (enum thing fruit = THING_APPLE; fruit <= THING_EXCHANGE; fruit++)
        count += game->counts[fruit];
    return count;
}

static inline uint32_t game_neighbour(const struct game *game, uint32_t cell,
                                      enum direction direction) {
    return cell + (uint32_t)game->offsets[direction];
}

static inline bool game_is_boundary(uint32_t size, uint32_t cell) {
    const uint32_t x = cell % size, y = cell / size;
    return x == 0 || y == 0 || x == size - 1 || y == size - 1;
}

static inline bool thing_is_fruit(enum thing thing) {
    return thing >= THING_APPLE && thing <= THING_EXCHANGE;
}

static inline bool thing_is_obstacle(enum thing thing) {
    return thing >= THING_BRICK;
}

static inline enum direction direction_opposite(enum direction direction) {
    return (enum direction)(direction ^ 2);
}

/* The head is segment 0. */
static inline struct segment *snake_segment(const struct game_snake *snake, uint32_t index) {
    return &snake->ring[(snake->head - index) & snake->ring_mask];
}

/* Bit d is set for each direction d that leads to a free cell and may be taken. */
static inline unsigned game_free_moves(const struct game *game, uint32_t player) {
    const struct game_snake *snake = &game->players[player].snake;
    const uint32_t head = snake_segment(snake, 0)->cell;
    unsigned moves = 0;
    for (enum direction direction = 0; direction < DIRECTION_COUNT; direction++)
        moves |= (unsigned)!thing_is_obstacle(game->cells[game_neighbour(game, head, direction)])
                 << direction;
    return moves & ~(1u << direction_opposite(snake->heading)); /* free if the neck is broken */
}

static inline uint32_t snake_score(const struct game_snake *snake) {
    return snake->length - GAME_START_LENGTH;
}

/* Ticks from one move to the next. */
static inline uint32_t speed_period(uint32_t speed) {
    return GAME_MAX_SPEED + 1 - speed;
}
