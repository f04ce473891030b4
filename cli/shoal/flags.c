/* The flags of a subcommand. */
#include "cli/shoal/flags.h"

#include <string.h>

#include "common/error.h"

const char **flags_parse(const struct usage *usage, int argc, char **argv, GError **error) {
    g_autoptr(GOptionContext) context = g_option_context_new(usage->operands);
    g_autofree char *example =
        usage->example ? g_strconcat("Example:\n    ", usage->example, NULL) : NULL;
    g_option_context_set_summary(context, usage->summary);
    g_option_context_set_description(context, example);
    for (size_t i = 0; i < G_N_ELEMENTS(usage->flags); i++)
        if (usage->flags[i])
            g_option_context_add_main_entries(context, usage->flags[i], NULL);
    g_autofree char **rest = g_new0(char *, (size_t)argc + 1);
    memcpy(rest, argv, (size_t)argc * sizeof *argv);
    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse(context, &argc, &rest, &cause)) {
        bad_input(error, "shoal %s: %s; see --help", argv[0], cause->message);
        return NULL;
    }
    const char **operands = g_new0(const char *, (size_t)argc);
    for (int from = 1, to = 0; from < argc; from++)
        if (strcmp(rest[from], "--") != 0)
            operands[to++] = rest[from];
    return operands;
}
