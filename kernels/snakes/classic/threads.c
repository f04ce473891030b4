/* The threads of the classic simulation. */
#include "kernels/snakes/classic/classic.h"
#include "kernels/snakes/move.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Thousands of stacks of the usual 8 MiB would exceed a cluster's limit on address space. */
enum { STACK_BYTES = 256 * 1024, FIRST_EVENTS = 16 };

struct simulation {
    const struct snakes_board *board;
    const struct snakes_pace *pace;
    FILE *out;
    snakes_cell *picture; /* the printer's copy, so that no snake waits for a slow terminal */
    struct snakes_log log;
    pthread_rwlock_t start; /* held for writing until every thread exists */
    _Atomic uint32_t living;
    atomic_int error; /* an errno, which stops every thread */
};

/* A snake's thread, and its own part of the log. */
struct life {
    struct simulation *simulation;
    struct snake *snake;
    pthread_t thread;
    struct snakes_event *events;
    size_t count, capacity;
};

static void sleep_for(uint64_t milliseconds) {
    struct timespec left = {.tv_sec = (time_t)(milliseconds / 1000),
                            .tv_nsec = (long)(milliseconds % 1000 * 1000000)};
    while (milliseconds > 0 && nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

static void await_start(struct simulation *simulation) {
    pthread_rwlock_rdlock(&simulation->start);
    pthread_rwlock_unlock(&simulation->start);
}

/* Room for one more event, or NULL. */
static struct snakes_event *next_event(struct life *life) {
    if (life->count == life->capacity) {
        const size_t capacity = life->capacity ? 2 * life->capacity : FIRST_EVENTS;
        struct snakes_event *events = reallocarray(life->events, capacity, sizeof *events);
        if (!events)
            return NULL;
        life->events = events;
        life->capacity = capacity;
    }
    return &life->events[life->count++];
}

/* Returns whether the snake lives on. Dying of age depends on no cell, and so takes no lock. */
static bool act(struct life *life) {
    struct simulation *simulation = life->simulation;
    const struct snakes_board *board = simulation->board;
    const bool aged = life->count == board->rules.steps;
    struct snakes_event *event = next_event(life);
    if (!event) {
        atomic_store(&simulation->error, ENOMEM);
        return false;
    }
    if (aged) {
        const struct snakes_place head = life->snake->body[life->snake->head];
        *event = (struct snakes_event){.snake = life->snake->id, .from = head, .to = head};
        log_stamp(&simulation->log, event);
        return false;
    }
    sleep_for(simulation->pace->move_ms);
    return board->variant->step(board, life->snake, &simulation->log, event);
}

static void *live(void *argument) {
    struct life *life = argument;
    await_start(life->simulation);
    while (!atomic_load(&life->simulation->error) && act(life))
        continue;
    atomic_fetch_sub(&life->simulation->living, 1);
    return NULL;
}

static size_t grid_bytes(const struct snakes_rules *rules) {
    return sizeof(snakes_cell) * rules->size * rules->size;
}

static int flush(FILE *out) {
    if (fflush(out) == 0 && !ferror(out))
        return 0;
    return errno ? errno : EIO;
}

/* It asks whether all are dead before it looks, so its last grid is the final one. */
static void *print_grids(void *argument) {
    struct simulation *simulation = argument;
    const struct snakes_board *board = simulation->board;
    await_start(simulation);
    for (bool last = false; !last && !atomic_load(&simulation->error);) {
        sleep_for(simulation->pace->print_ms);
        last = atomic_load(&simulation->living) == 0;
        board->variant->freeze(board->locks);
        memcpy(simulation->picture, board->cells, grid_bytes(&board->rules));
        board->variant->thaw(board->locks);
        snakes_print_grid(&board->rules, simulation->picture, simulation->out);
        const int error = flush(simulation->out);
        if (error)
            atomic_store(&simulation->error, error);
    }
    return NULL;
}

static int run_threads(struct simulation *simulation, struct life *lives) {
    const struct snakes_board *board = simulation->board;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_rwlock_wrlock(&simulation->start);

    pthread_t printer;
    int error = pthread_create(&printer, &attributes, print_grids, simulation);
    const bool has_printer = error == 0;
    uint32_t born = 0;
    while (!error && born < board->rules.snakes) {
        lives[born] = (struct life){.simulation = simulation, .snake = board->snakes[born]};
        error = pthread_create(&lives[born].thread, &attributes, live, &lives[born]);
        born += error == 0;
    }
    atomic_store(&simulation->error, error);

    pthread_rwlock_unlock(&simulation->start);
    pthread_attr_destroy(&attributes);
    for (uint32_t index = 0; index < born; index++)
        pthread_join(lives[index].thread, NULL);
    if (has_printer)
        pthread_join(printer, NULL);
    return atomic_load(&simulation->error);
}

static int print_log(struct simulation *simulation, const struct life *lives) {
    const size_t count = atomic_load(&simulation->log.events);
    struct snakes_event *events = calloc(count, sizeof *events);
    if (!events)
        return ENOMEM;
    for (const struct life *life = lives; life < lives + simulation->board->rules.snakes; life++) {
        for (size_t index = 0; index < life->count; index++)
            events[life->events[index].order] = life->events[index];
    }
    snakes_print_log(events, count, simulation->out);
    const int error = flush(simulation->out);
    free(events);
    return error;
}

int snakes_classic(const struct snakes_board *board, const struct snakes_pace *pace, FILE *out) {
    struct simulation simulation = {.board = board,
                                    .pace = pace,
                                    .out = out,
                                    .picture = malloc(grid_bytes(&board->rules)),
                                    .log = {.clock = pace->clock},
                                    .start = PTHREAD_RWLOCK_INITIALIZER,
                                    .living = board->rules.snakes};
    struct life *lives = calloc(board->rules.snakes, sizeof *lives);
    int error = lives && simulation.picture ? run_threads(&simulation, lives) : ENOMEM;
    if (!error)
        error = print_log(&simulation, lives);

    for (uint32_t index = 0; lives && index < board->rules.snakes; index++)
        free(lives[index].events);
    free(lives);
    free(simulation.picture);
    pthread_rwlock_destroy(&simulation.start);
    return error;
}
