/* The points that --forecast asks about. */
#include "analysis/forecast/targets.h"

#include "analysis/study/axes.h"
#include "common/error.h"
#include "common/number.h"
#include "common/sweep/values.h"
#include "common/text.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

enum { MOST_VALUES = 64 };

/* Counts first, for 64Ki and 1M. */
static GPtrArray *expand(const char *name, const char *text, GError **error) {
    const struct ini_entry entry = {(char *)name, (char *)text, (char *)"--forecast", INI_TYPED};
    GPtrArray *values =
        values_expand(&(struct option_spec){name, OPTION_COUNT, .min = 1}, &entry, 0, NULL);
    return values
               ? values
               : values_expand(&(struct option_spec){name, .type = OPTION_REAL}, &entry, 0, error);
}

static bool add_values(GArray *values, const char *name, const char *text, GError **error) {
    g_autoptr(GPtrArray) texts = expand(name, text, error);
    if (!texts)
        return false;
    for (guint i = 0; i < texts->len && values->len <= MOST_VALUES; i++) {
        double value = 0;
        bool known = false;
        if (!number_parse_real(texts->pdata[i], &value) || value <= 0)
            return bad_input(error, "--forecast: %s must be above 0, not %s", name,
                             (const char *)texts->pdata[i]);
        for (guint v = 0; v < values->len; v++)
            known |= doubles_of(values)[v] == value;
        if (!known)
            g_array_append_val(values, value);
    }
    gsl_sort(doubles_of(values), 1, values->len);
    return (texts->len && values->len <= MOST_VALUES) ||
           bad_input(error, "--forecast: give 1 to %d values of %s", MOST_VALUES, name);
}

bool targets_parse(struct targets *targets, const char *const *texts, GError **error) {
    for (; texts && *texts; texts++) {
        g_auto(GStrv) parts = g_strsplit(*texts, "=", 2);
        if (g_strv_length(parts) != 2 || !*g_strstrip(parts[0]))
            return bad_input(error,
                             "--forecast: expected KEY=VALUES, such as cores=256,1024, not \"%s\"",
                             *texts);
        size_t k = 0;
        while (k < targets->count && !g_str_equal(targets->names[k], parts[0]))
            k++;
        if (k == LAW_KEYS)
            return bad_input(error,
                             "--forecast: a law has at most two keys; leave out %s, %s or %s",
                             targets->names[0], targets->names[1], parts[0]);
        if (k == targets->count) {
            targets->names[targets->count++] = g_strdup(parts[0]);
            targets->values[k] = g_array_new(false, false, sizeof(double));
        }
        if (!add_values(targets->values[k], parts[0], g_strstrip(parts[1]), error))
            return false;
    }
    return true;
}

void targets_clear(struct targets *targets) {
    for (size_t k = 0; k < targets->count; k++) {
        g_free(targets->names[k]);
        g_array_unref(targets->values[k]);
    }
}

/* Whether this key counts the processors under another name, or in larger units such as nodes. */
static bool is_processors(const struct section *section, const char *name) {
    const GPtrArray *entries = section->objective->measured;
    if (!section->processors || view_sweeps(section->objective, name))
        return false;
    if (!section_key(section, name))
        return g_str_equal(name, "cores") && !g_str_equal(section->processors, "nodes");
    bool same = section_key(section, name)->role == ROLE_RESOURCE;
    if (same && entries_count_numbers(entries, name) > 1)
        return true;
    for (guint i = 0; same && i < entries->len; i++)
        same = entry_number(entries->pdata[i], name) == ((struct entry *)entries->pdata[i])->cores;
    return same;
}

static const char *named_key(const struct section *section, const char *name) {
    const GPtrArray *columns = section->experiment->columns;
    const char *found = NULL;
    for (guint k = 0; k < columns->len; k++) {
        const struct column *key = columns->pdata[k];
        if (g_str_equal(key->name, name) ||
            (!found && g_ascii_strcasecmp(key_short_name(key->name), name) == 0))
            found = key->name;
    }
    return found;
}

const char *target_key(const struct section *section, const char *name) {
    const char *found = named_key(section, name);
    return is_processors(section, found ? found : name) ? section->processors : found;
}

static const struct entry *widest_below(const GPtrArray *series, double cores) {
    const struct entry *widest = NULL;
    for (guint i = 0; i < series->len; i++) {
        const struct entry *entry = series->pdata[i];
        if (entry->cores < cores && (!widest || entry->cores > widest->cores))
            widest = entry;
    }
    return widest;
}

/* Narrow points may fill only part of a node, so the two widest counts decide. */
double target_scale(const GPtrArray *series, const char *name) {
    const struct section *section = entries_first(series)->section;
    const char *key = named_key(section, name);
    const struct entry *widest = widest_below(series, INFINITY);
    if (!key || !widest || g_str_equal(key, target_key(section, name)))
        return 1;
    const struct entry *next = widest_below(series, widest->cores);
    const double scale = widest->cores / entry_number(widest, key);
    for (guint i = 0; next && i < series->len; i++) {
        const struct entry *entry = series->pdata[i];
        if (entry->cores >= next->cores && entry->cores / entry_number(entry, key) != scale)
            return NAN;
    }
    return scale;
}

static bool check_name(const char *name, const GPtrArray *sections, GError **error) {
    g_autoptr(GPtrArray) numeric = g_ptr_array_new();
    for (guint s = 0; s < sections->len; s++) {
        const struct section *section = sections->pdata[s];
        const struct view *view = section->objective;
        const char *key = target_key(section, name);
        if (key && entries_count_numbers(view->entries, key))
            return true;
        for (guint k = 0; k < view->swept->len; k++) {
            const char *other = key_short_name(view->swept->pdata[k]);
            if (entries_count_numbers(view->entries, view->swept->pdata[k]) &&
                !g_ptr_array_find_with_equal_func(numeric, other, g_str_equal, NULL))
                g_ptr_array_add(numeric, (char *)other);
        }
    }
    g_autofree char *list = text_list(numeric, 8);
    return bad_input(error, "--forecast: no point has a number for \"%s\"; %s%s", name,
                     numeric->len ? "these results vary " : "these results vary no number", list);
}

/* Processors, nodes, ranks and threads come whole. */
static bool check_whole(const char *name, const GArray *values, const GPtrArray *sections,
                        GError **error) {
    bool is_count = false;
    for (guint s = 0; s < sections->len; s++) {
        const struct section *section = sections->pdata[s];
        const char *key = target_key(section, name);
        is_count |= key && (g_strcmp0(key, section->processors) == 0 ||
                            section_key(section, key)->role == ROLE_RESOURCE);
    }
    for (guint v = 0; is_count && v < values->len; v++)
        if (doubles_of(values)[v] != floor(doubles_of(values)[v]))
            return bad_input(error, "--forecast: %s must be a whole number, not %s", name,
                             number_real(doubles_of(values)[v]).text);
    return true;
}

bool targets_check(const struct targets *targets, const GPtrArray *sections, GError **error) {
    for (size_t k = 0; k < targets->count; k++)
        if (!check_name(targets->names[k], sections, error) ||
            !check_whole(targets->names[k], targets->values[k], sections, error))
            return false;
    for (guint s = 0; s < sections->len && targets->count == LAW_KEYS; s++) {
        const char *key = target_key(sections->pdata[s], targets->names[0]);
        if (key && g_strcmp0(key, target_key(sections->pdata[s], targets->names[1])) == 0)
            return bad_input(error, "--forecast: %s and %s are the same here; give one of them",
                             targets->names[0], targets->names[1]);
    }
    return true;
}
