/* `shoal init`: a starter sweep, from those that are shipped. */
#include "cli/shoal/commands.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "cli/shoal/flags.h"
#include "common/embedded.h"
#include "common/error.h"
#include "common/text.h"

#define FOLDER "configs/"
#define SUFFIX ".ini"

static char *without_suffix(const char *name) {
    return g_strndup(name, strlen(name) - (g_str_has_suffix(name, SUFFIX) ? strlen(SUFFIX) : 0));
}

static GPtrArray *shipped_names(void) {
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        if (g_str_has_prefix(file->path, FOLDER))
            g_ptr_array_add(names, without_suffix(file->path + strlen(FOLDER)));
    g_ptr_array_add(names, NULL);
    return names;
}

static const char *shipped_text(const char *name) {
    g_autofree char *bare = without_suffix(name);
    g_autofree char *path = g_strconcat(FOLDER, bare, SUFFIX, NULL);
    return embedded_text(path);
}

static bool write_new(const char *path, const char *text, GError **error) {
    FILE *file = fopen(path, "wx");
    if (!file && errno == EEXIST)
        return bad_input(error, "%s is there already, and is left as it is; choose another name",
                         path);
    const bool written = file && fputs(text, file) >= 0;
    return (file && fclose(file) == 0 && written) ||
           bad_input(error, "cannot write %s: %s", path, g_strerror(errno));
}

static bool write_starter(const char *name, const char *from, const char *const *shipped,
                          GError **error) {
    g_autofree char *bare = without_suffix(name);
    g_autofree char *base = g_path_get_basename(bare);
    const char *source = from ? from : shipped_text(base) ? base : "ocean-strong";
    if (!shipped_text(source)) {
        g_autofree char *hint = text_suggest(source, shipped);
        return bad_input(error, "no shipped sweep is called \"%s\"%s", source, hint);
    }
    g_autofree char *path = g_strconcat(bare, SUFFIX, NULL);
    if (!write_new(path, shipped_text(source), error))
        return false;
    message(
        "Wrote %s, a copy of the shipped sweep %s. Edit it, then `shoal plan` or `shoal run` it.",
        path, source);
    return true;
}

int command_init(int argc, char **argv) {
    g_autofree char *from = NULL;
    const GOptionEntry flags[] = {
        {"from", 0, 0, G_OPTION_ARG_FILENAME, &from,
         "The sweep to copy; else the one called NAME, else ocean-strong", "SWEEP"},
        {0},
    };
    g_autoptr(GPtrArray) shipped = shipped_names();
    g_autofree char *list = g_strjoinv("\n  ", (char **)shipped->pdata);
    g_autofree char *summary =
        g_strconcat("Writes NAME.ini, a commented sweep to start from. The shipped sweeps are:\n  ",
                    list, NULL);
    const struct usage usage = {"NAME", summary, {flags}};
    g_autoptr(GError) error = NULL;
    g_autofree const char **operands = flags_parse(&usage, argc, argv, &error);
    if (!operands)
        return error_report(error);
    const bool written =
        operands[0] && !operands[1]
            ? write_starter(operands[0], from, (const char *const *)shipped->pdata, &error)
            : bad_input(&error, "shoal init: give one NAME. %s", summary);
    return written ? EXIT_FINE : error_report(error);
}
