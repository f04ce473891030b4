/* A second command line for a shipped driver: bare values in a fixed order, then `key=value`. */
#include "drivers/harness/bare.h"

#include "common/error.h"
#include "common/machine.h"
#include "common/number.h"
#include "common/sweep/arguments.h"
#include "drivers/harness/command_line.h"
#include "drivers/rank/origin.h"

#include <string.h>
#include <unistd.h>

/* A word that could name a file is taken for one only if that file exists. */
static bool is_bare_value(const char *argument) {
    char *end = NULL;
    g_ascii_strtod(argument, &end);
    const bool is_number = *end == '\0';
    return is_number || (argument[0] != '-' && !strpbrk(argument, "=./") &&
                         !g_file_test(argument, G_FILE_TEST_IS_REGULAR));
}

static bool take_position(const struct option_spec *keys, const struct position *position,
                          const char *argument, struct record *values, GError **error) {
    if (!argument || strchr(argument, '='))
        return bad_input(error, "%s is missing", position->name);
    struct option_spec spec = *options_find(keys, position->key);
    spec.name = position->name;
    g_autofree char *value = option_parse(&spec, argument, error);
    if (value)
        record_set(values, position->key, value);
    return value != NULL;
}

static bool parse(const struct option_spec *keys, const struct bare_form *form,
                  const struct option_spec *own_keys, const char *const *arguments,
                  struct record *values, GError **error) {
    for (const struct position *position = form->positions; position->name; position++) {
        if (!take_position(keys, position, *arguments++, values, error))
            return false;
    }
    g_autoptr(GArray) shared = g_array_new(true, true, sizeof(struct option_spec));
    for (const char *const *name = form->workload_keys; *name; name++) {
        struct option_spec key = *options_find(keys, *name);
        if (form->is_show && isatty(STDOUT_FILENO) && g_str_equal(*name, "seed"))
            key.fallback = NULL;
        g_array_append_val(shared, key);
    }
    const struct option_spec *const tables[] = {&g_array_index(shared, struct option_spec, 0),
                                                own_keys, NULL};
    g_autoptr(Record) keyed = arguments_parse(arguments, tables, error);
    if (keyed)
        record_merge(values, keyed);
    return keyed != NULL;
}

static bool run(const struct hosted_workload *workload, const struct bare_form *form,
                const struct option_spec *own_keys, const char *const *arguments, GError **error) {
    g_autoptr(Record) values = record_create();
    if (!parse(description_keys(workload->description), form, own_keys, arguments, values, error))
        return false;
    const bool picks_seed = form->is_show && !record_get(values, "seed");
    if (picks_seed)
        record_set_count(values, "seed", (uint64_t)g_random_int_range(2, 1000000));
    double memory = 0;
    if (!workload_resolve(workload, values, true, &memory, error))
        return false;
    const double at_hand = machine_memory();
    if (memory > at_hand)
        return bad_input(error, "the problem needs %s of memory, and %s is at hand",
                         number_bytes(memory).text, number_bytes(at_hand).text);
    if (picks_seed)
        message("This run has seed=%s. Add that to the command for the same start.",
                record_get(values, "seed"));
    struct shoal_point point = WORKLOAD_HANDLE(workload, .values = values);
    return handle_check(&point, form->run(&point), "run", error);
}

static char *usage_of(const struct bare_form *form) {
    GString *usage = g_string_new(NULL);
    for (const struct position *position = form->positions; position->name; position++)
        g_string_append_printf(usage, "%s%s", usage->len > 0 ? " " : "", position->name);
    return g_string_free(usage, false);
}

static void introduce(const struct shoal_workload *driver, const struct bare_form *form,
                      const char *usage) {
    printf("Usage: shoal %s %s [key=value ...]\n\n%s\n\n", driver->name, usage, form->summary);
    printf("`shoal %s --help` lists the keys, and says how to time it.\n\n", driver->name);
    printf("Example:\n    shoal %s %s\n", driver->name, form->example);
}

static int dispatch(const struct hosted_workload *workload, const struct bare_form *form,
                    const struct option_spec *keys, int argc, char **argv) {
    const struct shoal_workload *driver = &workload->driver;
    g_autoptr(GError) error = NULL;
    const char *const *arguments = (const char *const *)argv + 1;
    const struct origin origin = origin_from_environment();
    g_autofree char *usage = usage_of(form);
    if (argc < 2 && form->is_show && !origin.launcher && isatty(STDOUT_FILENO)) {
        introduce(driver, form, usage);
        return EXIT_FINE;
    }
    if (argc < 2 || !is_bare_value(arguments[0]) || arguments_ask_for_help(arguments)) {
        g_autofree char *shared = g_strjoinv(", ", (char **)form->workload_keys);
        g_autofree char *summary = g_strdup_printf("%s\nIt takes %s, and:", form->summary, shared);
        return command_line_main(workload, &(struct help_form){usage, form->example, summary, keys},
                                 argc, argv);
    }
    if (origin.rank != 0)
        return EXIT_FINE; /* the first copy speaks for all */
    if (origin.size > 1)
        bad_input(&error, "this form uses no ranks, but %s started %u copies of it; start it alone",
                  origin.launcher, origin.size);
    else if (run(workload, form, keys, arguments, &error))
        return EXIT_FINE;
    if (g_error_matches(error, SHOAL_ERROR, EXIT_BAD_INPUT))
        message("Usage: shoal %s %s [key=value ...]", driver->name, usage);
    return command_line_report(driver->name, &error);
}

int bare_main(const struct shoal_workload *driver, const struct bare_form *form, int argc,
              char **argv) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Workload) workload = workload_create(driver, OWN_SIZES, &error);
    g_autofree struct option_spec *keys = workload_options(form->own_keys, sizeof *form->own_keys);
    return workload ? dispatch(workload, form, keys, argc, argv)
                    : command_line_report(driver->name, &error);
}
