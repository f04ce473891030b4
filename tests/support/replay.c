/* Checks what the classic snakes print by replaying it, with none of the kernel's own logic. */
#include "tests/support/replay.h"

#include "kernels/mix.h"

#include <glib.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { FREE = -1 };

struct event {
    uint32_t snake, from, to; /* cells, counted row after row */
    bool death;
    uint64_t time;
};

struct replayed_snake {
    GQueue body; /* of cells, from the head */
    int dx, dy;
    uint64_t moves;
    bool dead;
};

struct replay {
    const struct snakes_rules *rules;
    size_t cells;
    GArray *events;
    GPtrArray *grids; /* arrays of ids, or FREE */
    struct replayed_snake *snakes;
    int *grid;
    size_t matched;   /* grids that have been found to be states */
    size_t differing; /* cells in which `grid` differs from the next of them */
};

/* A value counts as read only if printing it gives the same text. */
static bool read_cell(const char *text, int width, uint32_t snakes, int *cell) {
    char expected[16];
    if (text[width - 1] == '*') {
        *cell = FREE;
        return strspn(text, " ") == (size_t)width - 1;
    }
    *cell = (int)strtol(text, NULL, 10);
    snprintf(expected, sizeof expected, "%*d", width, *cell);
    return strncmp(text, expected, width) == 0 && *cell >= 0 && (uint32_t)*cell < snakes;
}

static bool read_grid(struct replay *replay, const char **text) {
    const int width = snprintf(NULL, 0, "%" PRIu32, replay->rules->snakes - 1);
    const size_t bytes = replay->cells * (width + 1) + 1;
    if (strnlen(*text, bytes) < bytes)
        return false;
    int *grid = g_new(int, replay->cells);
    g_ptr_array_add(replay->grids, grid);
    for (size_t cell = 0; cell < replay->cells; cell++, *text += width + 1) {
        const char separator = (cell + 1) % replay->rules->size ? ' ' : '\n';
        if (!read_cell(*text, width, replay->rules->snakes, &grid[cell]) ||
            (*text)[width] != separator)
            return false;
    }
    return *(*text)++ == '\n';
}

/* In a form, # stands for a number. */
static bool read_form(const char **text, const char *form, uint64_t *numbers) {
    const char *at = *text;
    for (; *form; form++) {
        if (*form == '#' && g_ascii_isdigit(*at)) {
            char *end = NULL;
            *numbers++ = g_ascii_strtoull(at, &end, 10);
            at = end;
        } else if (*form == '#' || *at++ != *form) {
            return false;
        }
    }
    *text = at;
    return true;
}

static bool read_event(struct replay *replay, const char **text) {
    const uint32_t size = replay->rules->size;
    uint64_t numbers[6];
    const bool death = read_form(text, "Snake # died at : (#,#) at #\n", numbers);
    if (!death && !read_form(text, "Snake # moved from: (#,#) to (#,#) at #\n", numbers))
        return false;
    const uint64_t *from = &numbers[1];
    const uint64_t *to = death ? from : &numbers[3];
    const struct event event = {numbers[0], from[1] * size + from[0], to[1] * size + to[0], death,
                                to[2]};
    g_array_append_val(replay->events, event);
    return numbers[0] < replay->rules->snakes && MAX(from[0], from[1]) < size &&
           MAX(to[0], to[1]) < size;
}

static char *read_text(struct replay *replay, const char *text) {
    while (*text && *text != 'S') {
        if (!read_grid(replay, &text))
            return g_strdup_printf("grid %u is malformed", replay->grids->len);
    }
    while (*text) {
        if (!read_event(replay, &text))
            return g_strdup_printf("the log is malformed at \"%.60s\"", text);
    }
    return replay->grids->len ? NULL : g_strdup("no grid was printed");
}

/* A snake's first event shows its column. */
static char *lay_snakes(struct replay *replay) {
    const uint32_t size = replay->rules->size;
    for (size_t cell = 0; cell < replay->cells; cell++)
        replay->grid[cell] = FREE;
    for (guint index = 0; index < replay->events->len; index++) {
        const struct event *event = &g_array_index(replay->events, struct event, index);
        struct replayed_snake *snake = &replay->snakes[event->snake];
        if (snake->body.length)
            continue;
        if (event->from / size != 1 || replay->grid[event->from] != FREE)
            return g_strdup_printf("snake %u does not start in row 1 of a column of its own",
                                   event->snake);
        snake->dy = -1;
        for (uint32_t segment = 0; segment < replay->rules->length; segment++) {
            const uint32_t cell = (event->from + segment * size) % replay->cells;
            replay->grid[cell] = (int)event->snake;
            g_queue_push_tail(&snake->body, GUINT_TO_POINTER(cell));
        }
    }
    return NULL;
}

static size_t count_differing(const struct replay *replay, const int *printed) {
    size_t differing = 0;
    for (size_t cell = 0; cell < replay->cells; cell++)
        differing += replay->grid[cell] != printed[cell];
    return differing;
}

static void match_grids(struct replay *replay) {
    while (replay->differing == 0 && replay->matched < replay->grids->len) {
        if (++replay->matched < replay->grids->len)
            replay->differing = count_differing(replay, replay->grids->pdata[replay->matched]);
    }
}

static void set_cell(struct replay *replay, uint32_t cell, int value) {
    if (replay->matched < replay->grids->len) {
        const int *printed = replay->grids->pdata[replay->matched];
        replay->differing += (value != printed[cell]) - (replay->grid[cell] != printed[cell]);
    }
    replay->grid[cell] = value;
}

/* The seed decides each turn, so the checker knows the very cell on which a death must rest. */
static uint32_t turn(const struct replay *replay, const struct event *event) {
    struct replayed_snake *snake = &replay->snakes[event->snake];
    const uint64_t draw = mix(mix(mix(replay->rules->seed) ^ event->snake) + snake->moves);
    const int side = (int)((draw >> 32) * 3 >> 32) - 1;
    if (side != 0) {
        const int dx = snake->dx;
        snake->dx = -side * snake->dy;
        snake->dy = side * dx;
    }
    const uint32_t size = replay->rules->size;
    return (event->from / size + size + snake->dy) % size * size +
           (event->from % size + size + snake->dx) % size;
}

static const char *apply(struct replay *replay, const struct event *event,
                         struct replay_counts *counts) {
    struct replayed_snake *snake = &replay->snakes[event->snake];
    if (snake->dead)
        return "acts after its death";
    if (event->from != GPOINTER_TO_UINT(g_queue_peek_head(&snake->body)))
        return "is not where its head is";
    snake->dead = event->death;
    if (snake->moves == replay->rules->steps) {
        counts->aged++;
        return event->death ? NULL : "makes a move too many";
    }
    const uint32_t target = turn(replay, event);
    if (event->death) {
        counts->blocked++;
        return replay->grid[target] != FREE ? NULL : "dies on a cell that is free";
    }
    if (event->to != target)
        return "does not go the way that it drew";
    if (replay->grid[target] != FREE)
        return "moves to a cell that is taken";
    set_cell(replay, target, (int)event->snake);
    set_cell(replay, GPOINTER_TO_UINT(g_queue_pop_tail(&snake->body)), FREE);
    g_queue_push_head(&snake->body, GUINT_TO_POINTER(target));
    snake->moves++;
    counts->moves++;
    return NULL;
}

static char *play(struct replay *replay, struct replay_counts *counts) {
    replay->differing = count_differing(replay, replay->grids->pdata[0]);
    match_grids(replay);
    for (guint index = 0; index < replay->events->len; index++) {
        const struct event *event = &g_array_index(replay->events, struct event, index);
        const char *fault = index > 0 && event->time < event[-1].time
                                ? "goes back in time"
                                : apply(replay, event, counts);
        if (fault)
            return g_strdup_printf("event %u: snake %u %s", index + 1, event->snake, fault);
        match_grids(replay);
    }
    for (uint32_t id = 0; id < replay->rules->snakes; id++) {
        if (!replay->snakes[id].dead)
            return g_strdup_printf("snake %u never dies", id);
    }
    if (replay->matched < replay->grids->len)
        return g_strdup_printf("grid %zu is no state of the replay", replay->matched + 1);
    if (count_differing(replay, replay->grids->pdata[replay->grids->len - 1]) != 0)
        return g_strdup("the last grid is not the final state");
    counts->grids += replay->grids->len;
    return NULL;
}

char *replay_fault(const struct snakes_rules *rules, const char *text,
                   struct replay_counts *counts) {
    const size_t cells = (size_t)rules->size * rules->size;
    g_autoptr(GArray) events = g_array_new(false, false, sizeof(struct event));
    g_autoptr(GPtrArray) grids = g_ptr_array_new_with_free_func(g_free);
    g_autofree struct replayed_snake *snakes = g_new0(struct replayed_snake, rules->snakes);
    g_autofree int *grid = g_new(int, cells);
    struct replay replay = {.rules = rules,
                            .cells = cells,
                            .events = events,
                            .grids = grids,
                            .snakes = snakes,
                            .grid = grid};
    char *fault = read_text(&replay, text);
    if (!fault)
        fault = lay_snakes(&replay);
    if (!fault)
        fault = play(&replay, counts);
    for (uint32_t id = 0; id < rules->snakes; id++)
        g_queue_clear(&snakes[id].body);
    return fault;
}

char *replay_record(const struct snakes_rules *rules, const struct snakes_variant *variant,
                    uint64_t print_ms, uint64_t (*clock)(void)) {
    struct snakes_board *board = snakes_board_create(rules, variant, 1);
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    const struct snakes_pace pace = {.print_ms = print_ms, .clock = clock};
    g_assert_cmpint(snakes_classic(board, &pace, out), ==, 0);
    fclose(out);
    snakes_board_destroy(board);
    return text;
}
