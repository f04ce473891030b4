/* The text of the classic simulation. */
#include "kernels/snakes/classic/classic.h"
#include "kernels/snakes/move.h"

#include <inttypes.h>

/* A large grid is mostly empty cells, which are not worth a call to fprintf each. */
static void print_cell(snakes_cell cell, int width, FILE *out) {
    if (cell != SNAKES_EMPTY) {
        fprintf(out, "%*d", width, cell - 1);
        return;
    }
    for (int column = 1; column < width; column++)
        putc_unlocked(' ', out);
    putc_unlocked('*', out);
}

void snakes_print_grid(const struct snakes_rules *rules, const snakes_cell *cells, FILE *out) {
    const int width = snprintf(NULL, 0, "%" PRIu32, rules->snakes - 1);
    flockfile(out);
    for (uint32_t y = 0; y < rules->size; y++) {
        for (uint32_t x = 0; x < rules->size; x++) {
            print_cell(*cells++, width, out);
            putc_unlocked(x + 1 < rules->size ? ' ' : '\n', out);
        }
    }
    putc_unlocked('\n', out);
    funlockfile(out);
}

/* A thread reads the clock and then takes its place in the log. If another thread did both in
 * between, that thread's later reading also falls within this event, and is the one printed. */
void snakes_print_log(const struct snakes_event *events, size_t count, FILE *out) {
    uint64_t time = 0;
    for (const struct snakes_event *event = events; event < events + count; event++) {
        time = event->milliseconds > time ? event->milliseconds : time;
        if (same_place(event->from, event->to))
            fprintf(out, "Snake %" PRIu32 " died at : (%d,%d) at %" PRIu64 "\n", event->snake,
                    event->from.x, event->from.y, time);
        else
            fprintf(out, "Snake %" PRIu32 " moved from: (%d,%d) to (%d,%d) at %" PRIu64 "\n",
                    event->snake, event->from.x, event->from.y, event->to.x, event->to.y, time);
    }
}
