/* A second command line for a driver: bare values in a fixed order, and then `key=value`. */
#include "drivers/harness/positional.h"

#include "common/machine.h"
#include "common/number.h"
#include "common/sweep/arguments.h"
#include "drivers/harness/origin.h"
#include "drivers/harness/protocol.h"

#include <string.h>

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

static bool parse(const struct option_spec *keys, const struct positional_form *form,
                  const char *const *arguments, struct record *values, GError **error) {
    for (const struct position *position = form->positions; position->name; position++) {
        if (!take_position(keys, position, *arguments++, values, error))
            return false;
    }
    g_autoptr(GArray) shared = g_array_new(true, true, sizeof(struct option_spec));
    for (const char *const *name = form->workload_keys; *name; name++)
        g_array_append_vals(shared, options_find(keys, *name), 1);
    const struct option_spec *const tables[] = {&g_array_index(shared, struct option_spec, 0),
                                                form->own_keys, NULL};
    g_autoptr(Record) keyed = arguments_parse(arguments, tables, error);
    if (keyed)
        record_merge(values, keyed);
    return keyed != NULL;
}

static bool run(const struct workload *workload, const struct positional_form *form,
                const struct origin *origin, const char *const *arguments, GError **error) {
    if (origin->size > 1)
        return bad_input(error,
                         "this form uses no ranks, but %s started %u copies of it; start it alone",
                         origin->launcher, origin->size);
    g_autoptr(Description) description = protocol_describe(workload);
    g_autoptr(Record) values = record_create();
    double memory = 0;
    if (!parse(description_keys(description), form, arguments, values, error) ||
        !protocol_resolve(workload, values, true, &memory, error))
        return false;
    const double at_hand = machine_memory();
    if (memory > at_hand)
        return bad_input(error, "the problem needs %s of memory, and %s is at hand",
                         number_bytes(memory).text, number_bytes(at_hand).text);
    return form->run(values, error);
}

int positional_main(const struct workload *workload, const struct positional_form *form, int argc,
                    char **argv) {
    const char *const *arguments = (const char *const *)argv + 1;
    const char *usage = workload->usage + strspn(workload->usage, " ");
    const struct origin origin = origin_from_environment();
    const bool helps = g_strv_contains(arguments, "--help") || g_strv_contains(arguments, "-h");
    if (!helps && (argc < 2 || !is_bare_value(arguments[0])))
        return harness_main(workload, argc, argv);
    if (origin.rank != 0)
        return EXIT_FINE; /* the first copy speaks for all */
    if (helps) {
        const int code = harness_main(workload, argc, argv);
        g_autofree char *shared = g_strjoinv(", ", (char **)form->workload_keys);
        printf("\nKeys of `%s`,\nbeside %s:\n", usage, shared);
        options_print_help(form->own_keys, stdout);
        return code;
    }

    g_autoptr(GError) error = NULL;
    if (run(workload, form, &origin, arguments, &error))
        return EXIT_FINE;
    if (g_error_matches(error, SHOAL_ERROR, EXIT_BAD_INPUT))
        message("Usage: %s", usage);
    g_prefix_error(&error, "shoal-%s: ", workload->name);
    return error_report(error);
}
