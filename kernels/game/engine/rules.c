/* The rules of the game. Saved games resume under them, so the order of every step and of every
 * random draw is fixed for good; docs/game.md states it. */
#include <string.h>

#include "kernels/game/engine/engine.h"
#include "kernels/mix.h"
#include "kernels/queue/model/model.h"

enum { DUMMY_MAX_PERIOD = 10 };

static uint64_t draw(struct game *game) {
    const uint64_t state = game->random;
    game->random += UINT64_C(0x9E3779B97F4A7C15);
    return mix(state);
}

static enum thing draw_fruit(struct game *game) {
    const uint64_t percent = draw(game) % 100;
    if (percent < 10)
        return THING_LIFE;
    if (percent < 25)
        return THING_FASTER;
    if (percent < 35)
        return THING_SLOWER;
    return percent < 45 && game->player_count == 2 ? THING_EXCHANGE : THING_APPLE;
}

static void drop_fruit(struct game *game) {
    if (game->counts[THING_NONE] == 0)
        return;
    const enum thing fruit = draw_fruit(game);
    const uint64_t area = game->size * game->size;
    uint32_t cell;
    do
        cell = (uint32_t)((draw(game) >> 32) * area >> 32);
    while (game->cells[cell] != THING_NONE);
    game_put(game, cell, fruit);
}

/* Makes up for fruit that the editor took, or that a full board had no room for. */
static void top_up_fruit(struct game *game) {
    for (uint32_t count = game_fruit_count(game); count < game->player_count; count++)
        drop_fruit(game);
}

static bool enqueue(struct game *game, const struct game_snake *snake) {
    const struct queue_entry entry = {.due = snake->due, .id = snake->entity};
    return game->machinery.queue->push(game->queue, entry);
}

/* Dummies have the periods of the queue workload, counted in moves of a snake at starting speed. */
static bool enqueue_dummies(struct game *game) {
    const struct queue_model model = {game->machinery.dummies, DUMMY_MAX_PERIOD, .seed = 1};
    for (uint32_t dummy = 1; dummy <= model.size; dummy++) {
        const uint32_t period =
            queue_model_entity(&model, dummy).period * speed_period(GAME_START_SPEED);
        const struct queue_entry entry = {game->tick + period, GAME_MAX_PLAYERS + dummy, period};
        if (!game->machinery.queue->push(game->queue, entry))
            return false;
    }
    return true;
}

bool game_schedule(struct game *game) {
    if (game->queue)
        game->machinery.queue->destroy(game->queue);
    game->queue = game->machinery.queue->create();
    if (!game->queue)
        return false;
    game->over = game->filled = false;
    game->trail = 0;
    for (uint32_t index = 0; index < game->player_count; index++) {
        struct player *player = &game->players[index];
        player->moves = 0;
        player->met = THING_NONE;
        player->snake.entity = index;
        if (!enqueue(game, &player->snake))
            return false;
    }
    return enqueue_dummies(game);
}

static void start_player(struct game *game, uint32_t index) {
    struct segment segments[GAME_START_LENGTH];
    for (uint32_t at = 0; at < GAME_START_LENGTH; at++)
        segments[at] = (struct segment){.cell = (uint16_t)game_start_cell(game->size, index, at)};
    game_lay_snake(game, index, segments, GAME_START_LENGTH);

    struct player *player = &game->players[index];
    player->turn_count = 0;
    player->hunger = 0;
    player->snake.lives = 1;
    player->snake.speed = GAME_START_SPEED;
    player->snake.due = speed_period(GAME_START_SPEED);
}

bool game_restart(struct game *game, uint32_t player_count, uint64_t seed) {
    game_clear(game);
    game->player_count = player_count;
    game->tick = 0;
    game->random = mix(seed);
    for (uint32_t player = 0; player < player_count; player++)
        start_player(game, player);
    for (uint32_t player = 0; player < player_count; player++)
        drop_fruit(game);
    return game_schedule(game);
}

bool game_turn(struct game *game, uint32_t index, enum direction direction) {
    struct player *player = &game->players[index];
    const enum direction last =
        player->turn_count ? player->turns[player->turn_count - 1] : player->snake.heading;
    if (player->computer || player->turn_count == GAME_MAX_TURNS || direction == last ||
        direction == direction_opposite(last))
        return false;
    player->turns[player->turn_count++] = direction;
    return true;
}

/* Settles which way a player goes and what lies there. Returns that cell. */
static uint32_t aim(struct game *game, uint32_t index) {
    struct player *player = &game->players[index];
    struct game_snake *snake = &player->snake;
    if (player->computer) {
        snake->heading = game_computer_move(game, index);
    } else if (player->turn_count) {
        snake->heading = player->turns[0];
        memmove(player->turns, player->turns + 1, --player->turn_count * sizeof *player->turns);
    }
    const uint32_t target = game_neighbour(game, snake_segment(snake, 0)->cell, snake->heading);
    player->met = game->cells[target];
    return target;
}

static void break_segment(struct game *game, uint32_t cell) {
    for (uint32_t player = 0; player < game->player_count; player++) {
        const struct game_snake *snake = &game->players[player].snake;
        for (uint32_t index = 0; index < snake->length; index++)
            if (snake_segment(snake, index)->cell == cell)
                snake_segment(snake, index)->broken = true;
    }
}

static void suffer_or_eat(struct game_snake *snake, enum thing met) {
    if (met == THING_BOUNDARY)
        snake->lives = 0;
    else if (thing_is_obstacle(met))
        snake->lives--;
    else if (met == THING_LIFE)
        snake->lives += snake->lives < GAME_MAX_LIVES;
    else if (met == THING_FASTER)
        snake->speed += snake->speed < GAME_MAX_SPEED;
    else if (met == THING_SLOWER)
        snake->speed -= snake->speed > 1;
}

/* A snake makes its fatal move too, so that it can be shown, but does not take the cell. */
static void move(struct game *game, struct player *player, uint32_t target) {
    struct game_snake *snake = &player->snake;
    suffer_or_eat(snake, player->met);
    const bool dead = snake->lives == 0;
    if (!dead) {
        if (game->cells[target] == THING_SNAKE)
            break_segment(game, target);
        game_put(game, target, THING_SNAKE);
    }
    snake->head++;
    *snake_segment(snake, 0) = (struct segment){(uint16_t)target, .broken = dead};

    const struct segment *tail = snake_segment(snake, snake->length);
    if (player->met == THING_APPLE && snake->length < game->size * game->size)
        snake->length++;
    else if (!tail->broken)
        game_put(game, tail->cell, THING_NONE);

    snake->due = game->tick + speed_period(snake->speed);
    player->moves++;
    player->hunger = thing_is_fruit(player->met) ? 0 : player->hunger + 1;
    game->over |= dead;
    game->trail = game->trail * UINT64_C(0x100000001B3) + target;
}

static void exchange(struct game *game) {
    struct player *first = &game->players[0], *second = &game->players[1];
    const struct game_snake kept = first->snake;
    first->snake = second->snake;
    second->snake = kept;
    first->turn_count = second->turn_count = 0;
}

/* The snakes that are due move at once: each aims at the board as it was before any of them. */
static bool move_snakes(struct game *game, unsigned entities) {
    struct player *movers[GAME_MAX_PLAYERS];
    uint32_t targets[GAME_MAX_PLAYERS], count = 0, eaten = 0;
    for (uint32_t index = 0; index < game->player_count; index++)
        if (entities >> game->players[index].snake.entity & 1) {
            movers[count] = &game->players[index];
            targets[count] = aim(game, index);
            eaten += thing_is_fruit(movers[count++]->met);
        }
    if (count == 2 && targets[0] == targets[1] && !thing_is_obstacle(movers[0]->met)) {
        movers[0]->met = movers[1]->met = THING_SNAKE;
        eaten /= 2; /* a fruit between them is squashed, and replaced once */
        game_put(game, targets[0], THING_NONE);
    }

    bool exchanged = false;
    for (uint32_t index = 0; index < count; index++) {
        move(game, movers[index], targets[index]);
        exchanged ^= movers[index]->met == THING_EXCHANGE;
        if (!enqueue(game, &movers[index]->snake))
            return false;
    }
    if (!game->over && game->counts[THING_NONE] == 0 && game_fruit_count(game) == 0) {
        game->filled = true;
        game->over = !game->plays_on;
    }
    if (game->over)
        return true;
    if (exchanged && game->player_count == 2)
        exchange(game);
    for (; eaten; eaten--)
        drop_fruit(game);
    top_up_fruit(game);
    return true;
}

/* Takes out all that is due on this tick, so the order within the queue favours neither snake. */
static bool play_tick(struct game *game) {
    const struct queue_variant *queue = game->machinery.queue;
    unsigned entities = 0;
    uint64_t due;
    do {
        struct queue_entry entry;
        queue->pop(game->queue, &entry);
        entry.due += entry.period;
        if (entry.id < GAME_MAX_PLAYERS)
            entities |= 1u << entry.id;
        else if (!queue->push(game->queue, entry))
            return false;
    } while (queue->peek(game->queue, &due) && due == game->tick);
    return !entities || move_snakes(game, entities);
}

bool game_run(struct game *game, uint64_t until) {
    uint64_t due;
    while (!game->over && game->machinery.queue->peek(game->queue, &due) && due <= until) {
        game->tick = due;
        if (!play_tick(game))
            return false;
    }
    if (!game->over && game->tick < until)
        game->tick = until;
    return true;
}
