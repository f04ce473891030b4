/* Draws the ocean, and steps it at the pace that the user sets. */
#include "cli/watch/viewer.h"

#include <inttypes.h>

enum { TEXT_ROWS = 2, MAX_FRAME_RATE = 50, PAN_CELLS = 8 };

static const uint32_t speeds[] = {1, 2, 5, 10, 20, 50, 100, 200, 500, VIEWER_MAX_SPEED};

enum creature { WATER, YOUNG_FISH, FISH, YOUNG_SHARK, SHARK };

static const struct {
    struct colour colour;
    char symbol;
} looks[] = {
    [WATER] = {{17, COLOR_BLACK, false}, ' '}, [YOUNG_FISH] = {{30, COLOR_CYAN, false}, '.'},
    [FISH] = {{37, COLOR_CYAN, false}, ':'},   [YOUNG_SHARK] = {{209, COLOR_RED, false}, 'x'},
    [SHARK] = {{196, COLOR_RED, true}, 'X'},
};

static enum creature creature_of(const struct ocean_model *model, int8_t cell) {
    if (cell > 0)
        return cell >= model->fish_breeding_age ? FISH : YOUNG_FISH;
    if (cell < 0)
        return -cell >= model->shark_breeding_age ? SHARK : YOUNG_SHARK;
    return WATER;
}

uint32_t viewer_columns(void) {
    return (uint32_t)MAX(COLS, VIEWER_MIN_COLUMNS);
}

uint32_t viewer_rows(const struct terminal *terminal) {
    return (uint32_t)(MAX(LINES, VIEWER_MIN_ROWS) - TEXT_ROWS) * (terminal->rich ? 2 : 1);
}

static uint64_t samples(uint64_t cells, uint64_t step) {
    return (cells + step - 1) / step;
}

static bool shows_all(const struct viewer *viewer) {
    return samples(viewer->model.width, viewer->view.step) <= viewer_columns() &&
           samples(viewer->model.height, viewer->view.step) <= viewer_rows(viewer->terminal);
}

static void draw_cells(struct viewer *viewer) {
    const struct terminal *terminal = viewer->terminal;
    struct ocean_view *view = &viewer->view;
    view->columns = (uint32_t)MIN(samples(viewer->model.width, view->step), viewer_columns());
    view->rows = (uint32_t)MIN(samples(viewer->model.height, view->step), viewer_rows(terminal));
    g_autofree int8_t *cells = g_new(int8_t, (size_t)view->columns * view->rows);
    ocean_read(viewer->ocean, view, cells);

    const uint32_t line_rows = terminal->rich ? 2 : 1;
    for (uint32_t y = 0; y < view->rows; y += line_rows)
        for (uint32_t x = 0; x < view->columns; x++) {
            const int row = 1 + (int)(y / line_rows);
            const int8_t *cell = &cells[y * view->columns + x];
            const enum creature creature = creature_of(&viewer->model, *cell);
            if (terminal->rich) {
                terminal_halves(terminal, row, (int)x, looks[creature].colour,
                                y + 1 < view->rows
                                    ? looks[creature_of(&viewer->model, cell[view->columns])].colour
                                    : colour_black);
            } else {
                terminal_pen(terminal, looks[creature].colour, colour_black, A_NORMAL);
                mvaddch(row, (int)x, (chtype)looks[creature].symbol);
            }
        }
}

/* Prints after what is on the top line already. */
static void draw_population(const struct viewer *viewer, enum creature adult, const char *name,
                            uint64_t count) {
    const double cells = (double)viewer->model.width * (double)viewer->model.height;
    terminal_pen(viewer->terminal, looks[adult].colour, colour_black, A_BOLD);
    if (viewer->terminal->rich)
        terminal_print(0, getcurx(stdscr), "  ■");
    else
        terminal_print(0, getcurx(stdscr), "  %c%c", looks[adult - 1].symbol, looks[adult].symbol);
    terminal_pen(viewer->terminal, colour_text, colour_black, A_NORMAL);
    terminal_print(0, getcurx(stdscr), " %s %" PRIu64 " (%.0f%%)", name, count,
                   100 * (double)count / cells);
}

static void draw(struct viewer *viewer) {
    erase();
    draw_cells(viewer);

    const struct ocean_census census = ocean_count(viewer->ocean, NULL);
    terminal_pen(viewer->terminal, colour_text, colour_black, A_BOLD);
    terminal_print(0, 0, "generation %" PRIu64, ocean_generation(viewer->ocean));
    draw_population(viewer, FISH, "fish", census.fish);
    draw_population(viewer, SHARK, "sharks", census.sharks);
    if (viewer->view.step > 1)
        terminal_print(0, getcurx(stdscr), "  1:%" PRIu64, viewer->view.step);

    terminal_pen(viewer->terminal, colour_text, colour_black, A_BOLD);
    terminal_print(LINES - 1, 0, "%s %u/s", viewer->paused ? "paused" : "speed", viewer->speed);
    terminal_pen(viewer->terminal, colour_faint, colour_black, A_NORMAL);
    terminal_print(LINES - 1, getcurx(stdscr), "  Space %s  N step  +/- speed  Q quit  R restart%s",
                   viewer->paused ? "run" : "pause",
                   viewer->view.step > 1 || !shows_all(viewer) ? "  Z zoom  arrows" : "");
}

static void advance(struct viewer *viewer, uint64_t generations) {
    const uint64_t now = ocean_generation(viewer->ocean);
    if (now < viewer->pause_at && generations >= viewer->pause_at - now) {
        generations = viewer->pause_at - now;
        viewer->paused = true;
    }
    ocean_advance(viewer->ocean, generations, NULL);
}

static void restart(struct viewer *viewer) {
    ocean_reset(viewer->ocean);
    viewer->paused |= viewer->pause_at == 0;
}

static uint32_t next_speed(uint32_t speed, bool faster) {
    uint32_t slower = speeds[0];
    for (size_t index = 0; index < G_N_ELEMENTS(speeds); index++) {
        if (faster && speeds[index] > speed)
            return speeds[index];
        if (speeds[index] < speed)
            slower = speeds[index];
    }
    return faster ? speed : slower;
}

static uint64_t panned(const struct viewer *viewer, uint64_t place, uint64_t side, bool forward) {
    const uint64_t distance = PAN_CELLS * viewer->view.step % side;
    return (place + (forward ? distance : side - distance)) % side;
}

static void on_key(struct viewer *viewer, int key) {
    struct ocean_view *view = &viewer->view;
    if (key == ' ' || key == 'p') {
        viewer->paused = !viewer->paused;
    } else if (key == 'n' || key == '.') {
        viewer->paused = true;
        advance(viewer, 1);
    } else if (key == '+' || key == '=' || key == '-') {
        viewer->speed = next_speed(viewer->speed, key != '-');
    } else if (key == 'r') {
        restart(viewer);
    } else if (key == 'z') {
        view->step = shows_all(viewer) ? 1 : 2 * view->step;
    } else if (key == KEY_LEFT || key == KEY_RIGHT) {
        view->x = panned(viewer, view->x, viewer->model.width, key == KEY_RIGHT);
    } else if (key == KEY_UP || key == KEY_DOWN) {
        view->y = panned(viewer, view->y, viewer->model.height, key == KEY_DOWN);
    }
}

void viewer_run(struct viewer *viewer) {
    viewer->view.step = 1;
    restart(viewer);
    int64_t last_frame = g_get_monotonic_time();
    for (;;) {
        draw(viewer);
        const int64_t generations = (viewer->speed + MAX_FRAME_RATE - 1) / MAX_FRAME_RATE;
        const int64_t period = generations * G_USEC_PER_SEC / viewer->speed;
        const int key = key_folded(terminal_key(
            viewer->terminal, viewer->paused ? TERMINAL_NO_DEADLINE : last_frame + period));
        if (key == KEY_STOP || key == KEY_ESCAPE || key == 'q')
            return;
        if (key == KEY_DEADLINE) {
            last_frame = MAX(last_frame + period, g_get_monotonic_time() - period / 2);
            advance(viewer, (uint64_t)generations);
        } else {
            on_key(viewer, key);
        }
    }
}
