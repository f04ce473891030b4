/* shoal-watch: the ocean, live in a terminal. */
#include "cli/terminal/terminal.h"
#include "common/error.h"
#include "common/machine.h"
#include "common/number.h"
#include "common/sweep/arguments.h"
#include "drivers/harness/team.h"
#include "drivers/harness/workload.h"
#include "drivers/ocean/keys.h"

#include <inttypes.h>

/* ---- Drawing the ocean, and stepping it at the pace that the user sets ---- */

enum { VIEWER_MIN_COLUMNS = 40, VIEWER_MIN_ROWS = 8, VIEWER_MAX_SPEED = 1000 };

struct viewer {
    struct terminal *terminal;
    struct ocean *ocean;
    struct ocean_model model;
    uint64_t pause_at; /* a generation, or UINT64_MAX */
    uint32_t speed;    /* generations a second */
    bool paused;
    struct ocean_view view;
};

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

/* How many cells the window holds. */
static uint32_t viewer_columns(void) {
    return (uint32_t)MAX(COLS, VIEWER_MIN_COLUMNS);
}

static uint32_t viewer_rows(const struct terminal *terminal) {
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

/* Runs the ocean from generation 0 until the user quits. */
static void viewer_run(struct viewer *viewer) {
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

/* ---- The command line ---- */

/* Those of the ocean's keys that write no files and need no ranks. Its size and its end are left
 * open. */
static struct option_spec *borrow_ocean_keys(const struct option_spec *all) {
    GArray *keys = g_array_new(true, true, sizeof(struct option_spec));
    for (const struct option_spec *original = all; original->name; original++) {
        struct option_spec key = *original;
        if (g_str_equal(key.name, "size")) {
            key.fallback = NULL;
            key.help = "width and height at once; the window if unset";
        } else if (g_str_equal(key.name, "steps")) {
            key.fallback = NULL;
            key.help = "pause at this generation";
        }
        if (role_identifies(key.role) && !g_str_equal(key.name, "decomposition"))
            g_array_append_val(keys, key);
    }
    return (struct option_spec *)(void *)g_array_free(keys, false);
}

static char *one_process_variants(void) {
    GString *choices = g_string_new(NULL);
    for (const struct ocean_variant *const *variant = ocean_variants; *variant; variant++)
        if (!(*variant)->network)
            g_string_append_printf(choices, "%s%s", choices->len ? "|" : "", (*variant)->name);
    return g_string_free(choices, false);
}

struct watch_options {
    uint64_t speed;
};

/* Fills in what was left open, and returns the generation at which to pause. */
static uint64_t fill_window(struct shoal_point *point, const struct terminal *terminal) {
    if (!shoal_text(point, "size") && !shoal_text(point, "width"))
        shoal_set_count(point, "width", viewer_columns());
    if (!shoal_text(point, "size") && !shoal_text(point, "height"))
        shoal_set_count(point, "height", viewer_rows(terminal));
    if (shoal_text(point, "steps"))
        return shoal_count(point, "steps");
    shoal_set_count(point, "steps", 0);
    return UINT64_MAX;
}

static bool watch(struct shoal_point *point, const struct watch_options *options,
                  struct terminal *terminal, GError **error) {
    struct viewer viewer = {
        .terminal = terminal,
        .pause_at = fill_window(point, terminal),
        .speed = (uint32_t)options->speed,
    };
    double memory;
    struct ocean_params params;
    const bool fine = ocean_keys_resolve(point, 1, &memory) && ocean_keys_to_params(point, &params);
    if (!workload_check_call(point, fine, "resolve", error) || !fine)
        return false;
    if (params.threads != point->keys->threads)
        return bad_input(error, "variant=%s has one thread; for more, add variant=openmp",
                         params.variant->name);
    if (memory <= machine_memory())
        viewer.ocean = ocean_create(&params);
    if (!viewer.ocean)
        return bad_input(error, "this ocean needs %s, more memory than is at hand; make it smaller",
                         number_bytes(memory).text);
    viewer.model = params.model;
    viewer_run(&viewer);
    ocean_destroy(viewer.ocean);
    return true;
}

static void print_help(const struct option_spec *const *tables) {
    puts("Usage: shoal watch [SIZE] [key=value ...]\n\n"
         "Shows the ocean live. Space pauses, N steps, + and - change the speed,\n"
         "R restarts and Q quits. In a large ocean the arrows move and Z zooms out.\n");
    for (; *tables; tables++)
        options_print_help(*tables, stdout);
    puts("\nExample:\n  shoal watch shark_lifespan=31 speed=50");
}

int main(int argc, char **argv) {
    (void)argc;
    g_autofree char *variants = one_process_variants();
    g_autofree struct option_spec *all = workload_options(ocean_keys, sizeof *ocean_keys);
    g_autofree struct option_spec *borrowed = borrow_ocean_keys(all);
    const struct option_spec own[] = {
        {"variant", OPTION_CHOICE, ROLE_METHOD, .fallback = "serial", .choices = variants,
         .help = "how the rows are shared out"},
        {"threads", OPTION_COUNT, ROLE_RESOURCE, .fallback = "1", .min = 1, .max = 4096,
         .help = "for a threaded variant"},
        {"speed", OPTION_COUNT, ROLE_OUTPUT, .fallback = "10", .min = 1, .max = VIEWER_MAX_SPEED,
         .field = FIELD(struct watch_options, speed), .help = "generations a second, at the start"},
        {0},
    };
    const struct option_spec *const tables[] = {borrowed, own, terminal_keys, NULL};
    if (arguments_ask_for_help((const char *const *)argv + 1)) {
        print_help(tables);
        return EXIT_FINE;
    }

    g_autoptr(GError) error = NULL;
    g_auto(GStrv) arguments =
        terminal_name_arguments(argv + 1, (const char *const[]){"size", NULL});
    g_autoptr(Record) values = arguments_parse((const char *const *)arguments, tables, &error);
    if (values) {
        struct watch_options options;
        options_fill(own, values, &options);
        g_auto(Keys) keys = keys_of_record(values);
        keys.ranks = 1;
        struct terminal terminal;
        /* OpenMP exits if it cannot make a thread, which must not find the terminal taken. */
        if (team_start_openmp((uint32_t)keys.threads, &error) &&
            terminal_open(&terminal, values, VIEWER_MIN_COLUMNS, VIEWER_MIN_ROWS, &error)) {
            watch(&DRIVER_POINT(.keys = &keys, .key_table = all), &options, &terminal, &error);
            terminal_close(&terminal);
        }
    }
    terminal_pass_on_signal();
    g_prefix_error(&error, "shoal-watch: ");
    return error ? error_report(error) : EXIT_FINE;
}
