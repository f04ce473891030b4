/* The flags with which `report` and `compare` are told how to read a file. */
#include "analysis/import/flags.h"

#include "common/error.h"

static gboolean take_flag(const char *flag, const char *value, void *data, GError **error) {
    struct import_options *options = data;
    if (!g_utf8_validate(value, -1, NULL))
        return bad_input(error, "%s: the value is not UTF-8", flag);
    if (g_str_has_suffix(flag, "decimal")) {
        options->decimal = g_str_equal(value, "point") || g_str_equal(value, ".")   ? '.'
                           : g_str_equal(value, "comma") || g_str_equal(value, ",") ? ','
                                                                                    : '\0';
        return options->decimal || bad_input(error, "%s %s: write point or comma", flag, value);
    }
    char ***list = g_str_has_suffix(flag, "column")   ? &options->columns
                   : g_str_has_suffix(flag, "key")    ? &options->keys
                   : g_str_has_suffix(flag, "metric") ? &options->metrics
                                                      : &options->ignored;
    const char *equals = strchr(value, '=');
    if (list == &options->columns && (!equals || equals == value || !equals[1]))
        return bad_input(error, "%s %s: write Shoal's name, then the file's, as in seconds=time",
                         flag, value);
    guint count = *list ? g_strv_length(*list) : 0;
    *list = g_renew(char *, *list, count + 2);
    (*list)[count] = g_strdup(value);
    (*list)[count + 1] = NULL;
    return true;
}

static gboolean take_scaling(const char *flag, G_GNUC_UNUSED const char *value, void *data,
                             GError **error) {
    struct import_options *options = data;
    *(g_str_has_suffix(flag, "weak") ? &options->is_weak : &options->is_strong) = true;
    return !(options->is_weak && options->is_strong) ||
           bad_input(error, "give --weak or --strong, not both");
}

void import_add_flags(GOptionContext *context, struct import_options *options) {
    /* As file names, the values are taken as they are in any locale. */
    enum { RAW = G_OPTION_FLAG_FILENAME };
    const GOptionEntry flags[] = {
        {"column", 0, RAW, G_OPTION_ARG_CALLBACK, take_flag,
         "Read a column under another name: seconds=time", "NAME=HEADING"},
        {"key", 0, RAW, G_OPTION_ARG_CALLBACK, take_flag, "This column tells points apart",
         "HEADING"},
        {"metric", 0, RAW, G_OPTION_ARG_CALLBACK, take_flag, "This column was measured", "HEADING"},
        {"ignore", 0, RAW, G_OPTION_ARG_CALLBACK, take_flag, "Pass over this column", "HEADING"},
        {"decimal", 0, RAW, G_OPTION_ARG_CALLBACK, take_flag,
         "The decimal mark, where a file leaves it in doubt", "point|comma"},
        {"weak", 0, G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, take_scaling,
         "In this file, the problem grows with the processors", NULL},
        {"strong", 0, G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, take_scaling,
         "In this file, it does not", NULL},
        {0},
    };
    GOptionGroup *group = g_option_group_new("csv", "", "", options, NULL);
    g_option_group_add_entries(group, flags);
    g_option_context_set_main_group(context, group);
}

void import_options_clear(struct import_options *options) {
    g_strfreev(options->columns);
    g_strfreev(options->keys);
    g_strfreev(options->metrics);
    g_strfreev(options->ignored);
}
