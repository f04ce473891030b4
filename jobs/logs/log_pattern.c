/* glob finds the files, and a regex made from the same pattern takes their paths apart. */
#include "jobs/logs/log_pattern.h"

#include <glob.h>
#include <string.h>

#include "common/error.h"
#include "common/order.h"

/* Text and names in turn, with text at both ends. */
static char **split(const char *pattern) {
    char **parts = g_regex_split_simple("\\{([A-Za-z_][\\w.-]*)\\}", pattern, G_REGEX_RAW, 0);
    for (guint i = 1; i < g_strv_length(parts); i += 2)
        for (char *at = parts[i]; *at; at++)
            *at = g_ascii_tolower(*at);
    return parts;
}

char **log_pattern_names(const char *pattern) {
    g_auto(GStrv) parts = split(pattern);
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 1; i < g_strv_length(parts); i += 2)
        if (!g_ptr_array_find_with_equal_func(names, parts[i], g_str_equal, NULL))
            g_ptr_array_add(names, g_strdup(parts[i]));
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(names, false);
}

static void add_text(const char *text, GString *wildcards, GString *regex) {
    g_string_append(wildcards, text);
    for (const char *at = text; *at; at++) {
        const char *end = *at == '[' && at[1] ? strchr(at + 2, ']') : NULL;
        if (*at == '*')
            g_string_append(regex, "[^/]*?");
        else if (*at == '?' || end)
            g_string_append(regex, "[^/][\\x80-\\xbf]*"); /* glob has checked which character */
        else
            g_string_append_printf(regex, "\\x%02x", (guchar)*at);
        at = end ? end : at;
    }
}

/* A placeholder that comes twice must stand for the same in both places. */
static struct record *match_path(const GRegex *regex, char *const *parts, const char *path) {
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, path, 0, &match))
        return NULL;
    g_autoptr(Record) values = record_create();
    for (int group = 1; group <= g_regex_get_capture_count(regex); group++) {
        const char *name = parts[2 * group - 1];
        g_autofree char *value = g_match_info_fetch(match, group);
        if (record_get(values, name) && !record_is(values, name, value))
            return NULL;
        record_set(values, name, value);
    }
    return g_steal_pointer(&values);
}

static void log_file_clear(struct log_file *file) {
    g_free(file->path);
    record_destroy(file->values);
}

static gint by_path(gconstpointer left, gconstpointer right) {
    return version_compare(((const struct log_file *)left)->path,
                           ((const struct log_file *)right)->path);
}

GArray *log_pattern_find(const char *pattern, const char *const *counts, GError **error) {
    g_autofree char *whole = g_str_has_prefix(pattern, "~/")
                                 ? g_strconcat(g_get_home_dir(), pattern + 1, NULL)
                                 : g_strdup(pattern);
    g_auto(GStrv) parts = split(whole);
    g_autoptr(GString) wildcards = g_string_new(NULL), form = g_string_new("^");
    for (guint i = 0; parts[i]; i++) {
        if (i % 2 == 0) {
            add_text(parts[i], wildcards, form);
            continue;
        }
        g_string_append_c(wildcards, '*');
        /* A count is a whole run of digits, so that *{nodes} does not take the 6 of 16. */
        g_string_append(form, g_strv_contains(counts, parts[i]) ? "(?<!\\d)(\\d++(?:|[kMG]))"
                                                                : "([^/]+?)");
    }
    g_autoptr(GRegex) regex = g_regex_new(g_string_append(form, "\\z")->str, G_REGEX_RAW, 0, NULL);
    if (!regex) {
        bad_input(error, "the pattern %.200s is too long", pattern);
        return NULL;
    }
    GArray *files = g_array_new(false, false, sizeof(struct log_file));
    g_array_set_clear_func(files, (GDestroyNotify)log_file_clear);
    glob_t found = {0};
    glob(wildcards->str, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        struct record *values =
            g_file_test(path, G_FILE_TEST_IS_REGULAR) ? match_path(regex, parts, path) : NULL;
        if (values)
            g_array_append_vals(files, &(struct log_file){g_strdup(path), values}, 1);
    }
    globfree(&found);
    g_array_sort(files, by_path);
    return files;
}
