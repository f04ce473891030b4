/* shoal-watch: the ocean, live in a terminal. */
#include "cli/watch/viewer.h"
#include "common/error.h"
#include "common/machine.h"
#include "common/number.h"
#include "common/sweep/arguments.h"
#include "drivers/harness/team.h"
#include "drivers/harness/workload.h"
#include "drivers/ocean/keys.h"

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
