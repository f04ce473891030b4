/* The [chart NAME] sections of a sweep. */
#include "common/results/own_charts.h"

#include "common/error.h"
#include "common/files.h"
#include "common/sweep/values.h"
#include "common/text.h"

#include <glib/gstdio.h>

#define KEY(member) #member, .role = ROLE_OUTPUT, .field = FIELD(struct own_chart, member)

const struct option_spec chart_keys[] = {
    {KEY(y), .type = OPTION_TEXT, .shape = SHAPE_LIST,
     .help = "a metric, speedup or efficiency; with stack, several metrics or one that has a "
             "coordinate"},
    {KEY(x), .type = OPTION_TEXT, .shape = SHAPE_SINGLE,
     .help = "a key or coordinate; one that is no number gives bars"},
    {KEY(lines), .type = OPTION_TEXT, .shape = SHAPE_LIST,
     .help = "the keys that make a line each; other keys that vary make panels"},
    {KEY(where), .type = OPTION_TEXT, .shape = SHAPE_PHRASE,
     .help = "a condition on keys, coordinates and experiment that picks the points"},
    {KEY(title), .type = OPTION_TEXT, .shape = SHAPE_PHRASE, .help = "the heading"},
    {KEY(xlabel), .type = OPTION_TEXT, .shape = SHAPE_PHRASE, .help = "what x is called"},
    {KEY(ylabel), .type = OPTION_TEXT, .shape = SHAPE_PHRASE, .help = "what y is called"},
    {KEY(log), .type = OPTION_CHOICE, .shape = SHAPE_LIST, .choices = "x|y|both|none",
     .help = "the logarithmic axes; chosen by the data unless set"},
    {KEY(guides), .type = OPTION_TEXT, .shape = SHAPE_LIST,
     .help = "up to four laws to draw, where n is x: n^2, n log n"},
    {KEY(stack), .type = OPTION_FLAG, .shape = SHAPE_SINGLE, .fallback = "no",
     .help = "draw the parts of y as shares of their sum, with a bar for each point"},
    {0},
};

static void own_chart_destroy(struct own_chart *chart) {
    expression_destroy(chart->condition);
    g_free(chart);
}

static GPtrArray *no_charts(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)own_chart_destroy);
}

/* ---- The names that a chart may use ---- */

/* Both hold interned names in lower case. */
struct vocabulary {
    GHashTable *keys, *metrics;
};

static void add_name(GHashTable *names, const char *name) {
    g_autofree char *lower = g_ascii_strdown(key_without_param(name), -1);
    g_hash_table_add(names, (char *)g_intern_string(lower));
}

/* A plan has the coordinates of tables among its measuring keys. */
static void add_experiment(struct vocabulary *names, const struct experiment *experiment) {
    const struct option_spec *const tables[] = {launch_keys, sweep_keys, command_keys, NULL};
    for (guint k = 0; k < experiment->columns->len; k++) {
        const struct column *key = experiment->columns->pdata[k];
        if (role_identifies(key->role) || !options_find_key(tables, key->name))
            add_name(names->keys, key->name);
    }
    for (guint m = 0; m < experiment->metrics->len; m++)
        add_name(names->metrics, g_array_index(experiment->metrics, struct metric, m).name);
    for (guint i = 0; i < experiment->points->len; i++) {
        const GPtrArray *all = ((const struct point *)experiment->points->pdata[i])->measurements;
        for (guint m = 0; m < all->len; m++) {
            const struct measurement *each = all->pdata[m];
            g_autoptr(Record) at = coordinates_record(each->at);
            add_name(names->metrics, each->metric);
            for (size_t c = 0; c < record_size(at); c++)
                add_name(names->keys, record_name_at(at, c));
        }
    }
}

/* A run, or one on another machine, may bring more than a plan shows: GPUs, counters, Shoal's own
 * metrics and a profile's tables. */
static bool check_name(const struct vocabulary *names, const char *name, bool is_metric,
                       GError **error) {
    static const char *const later_keys[] = {"experiment", "source", "rank",
                                             "function",   "site",   NULL};
    g_autofree char *lower = g_ascii_strdown(key_without_param(name), -1);
    GHashTable *known = is_metric ? names->metrics : names->keys;
    if (!known || g_hash_table_contains(known, lower) ||
        (is_metric ? options_find(standard_metrics, lower) || g_str_has_prefix(lower, "counter.")
                   : options_find(launch_keys, lower) || g_strv_contains(later_keys, lower)))
        return true;
    guint count = 0;
    g_autofree const char **all = (const char **)g_hash_table_get_keys_as_array(known, &count);
    qsort((void *)all, count, sizeof *all, text_compare);
    g_autofree char *hint = text_suggest(lower, all);
    return bad_input(error, "no point has the %s \"%s\"%s", is_metric ? "metric" : "key", name,
                     hint);
}

/* ---- Reading ---- */

/* A power of n, a logarithm, or both: n^2 log n, sqrt(n), 1/n, O(n²). */
static bool add_law(struct own_chart *chart, const char *text, GError **error) {
    g_auto(GStrv) words = g_strsplit_set(text, " \t*()", -1);
    g_autofree char *joined = g_strjoinv("", words);
    g_auto(GStrv) parts = g_regex_split_simple(
        "^O?(?:1|(?=.)(1/"
        "(?!$|.*log))?(sqrtn|n(?:\\^-?\\d(?:\\.\\d+)?|²|³)?|)(log2?(?:\\^2|²)?n|))$",
        joined, G_REGEX_CASELESS, 0);
    if (g_strv_length(parts) < 2)
        return bad_input(error,
                         "\"%s\" is no law; write n, n^1.5, log n, n log n or 1/n, where n "
                         "stands for x",
                         text);
    if (chart->law_count == MOST_GUIDES)
        return bad_input(error, "a chart has room for %d guides", MOST_GUIDES);
    const char *power = parts[2] ? parts[2] : "", *logs = parts[2] ? parts[3] : "";
    const double size = strchr(power, '^')     ? g_ascii_strtod(power + 2, NULL)
                        : strpbrk(power, "sS") ? 0.5
                        : strstr(power, "²")   ? 2
                        : strstr(power, "³")   ? 3
                                               : *power != '\0';
    chart->laws[chart->law_count++] = (struct factor){
        *parts[1] ? -size : size, (*logs != '\0') + (strchr(logs, '^') || strstr(logs, "²"))};
    return true;
}

static bool read_condition(struct own_chart *chart, const struct vocabulary *names,
                           GError **error) {
    if (!(chart->condition = expression_parse_condition(chart->where, error)))
        return false;
    g_autoptr(GArray) mentions = expression_mentions(chart->condition, &(struct scope){0});
    for (guint i = 0; i < mentions->len; i++)
        if (!check_name(names, g_array_index(mentions, struct mention, i).name, false, error))
            return false;
    return true;
}

/* Checks the key that has just been set, and works out what its text says. */
static bool interpret(struct own_chart *chart, const void *field, const char *text,
                      const struct vocabulary *names, GError **error) {
    if (field == &chart->where)
        return read_condition(chart, names, error);
    const bool is_name = field == &chart->y || field == &chart->x || field == &chart->lines;
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    for (char **item = items; *item; item++) {
        if (field == &chart->log) {
            chart->log_x |= g_str_equal(*item, "x") || g_str_equal(*item, "both");
            chart->log_y |= g_str_equal(*item, "y") || g_str_equal(*item, "both");
        }
        if ((is_name && !check_name(names, *item, field == &chart->y, error)) ||
            (field == &chart->guides && !add_law(chart, *item, error)))
            return false;
    }
    return true;
}

static bool read_entry(struct own_chart *chart, const struct ini_entry *entry,
                       const struct vocabulary *names, GError **error) {
    const struct option_spec *key = options_find(chart_keys, entry->key);
    if (!key) {
        g_autofree char *hint =
            options_suggest((const struct option_spec *const[]){chart_keys, NULL}, entry->key);
        return bad_input(error, "%s: unknown key \"%s\" in [chart %s]%s", entry->place, entry->key,
                         chart->name, hint);
    }
    g_autoptr(GPtrArray) values = values_expand(key, entry, 0, error);
    if (!values || !values->len)
        return values;
    option_store(key, values->pdata[0], chart);
    if (interpret(chart, (char *)chart + key->field.offset, values->pdata[0], names, error))
        return true;
    g_prefix_error(error, "%s: %s: ", entry->place, entry->key);
    return false;
}

static bool list_holds(const char *list, const char *name) {
    g_auto(GStrv) items = g_strsplit(list ? list : "", ",", -1);
    for (char **item = items; *item; item++)
        if (g_ascii_strcasecmp(key_without_param(*item), key_without_param(name)) == 0)
            return true;
    return false;
}

static bool check_together(const struct own_chart *chart, const struct ini_section *section,
                           GError **error) {
    const char *place = ini_get(section, "y")->place;
    if (!chart->y || (strchr(chart->y, ',') && !chart->stack))
        return bad_input(error, "%s: y takes one metric; to stack several, add stack = yes", place);
    if (chart->stack && (list_holds(chart->y, "speedup") || list_holds(chart->y, "efficiency")))
        return bad_input(error,
                         "%s: speedup and efficiency are no parts of the time; remove stack = yes",
                         place);
    if (list_holds(chart->log, "none") && (chart->log_x || chart->log_y))
        return bad_input(error, "%s: log: write either none or the axes",
                         ini_get(section, "log")->place);
    if (chart->x && list_holds(chart->lines, chart->x))
        return bad_input(error, "%s: %s is x, so it cannot make lines too; remove it here",
                         ini_get(section, "lines")->place, chart->x);
    return !chart->stack || !(chart->law_count || chart->log_x || chart->log_y) ||
           bad_input(error, "%s: a stack shows shares, so it has no guides and no log; remove them",
                     ini_get(section, chart->law_count ? "guides" : "log")->place);
}

GPtrArray *own_charts_read(const struct ini *sweep, const GPtrArray *sources, GError **error) {
    g_autoptr(GPtrArray) charts = no_charts();
    g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal),
                          metrics = g_hash_table_new(g_str_hash, g_str_equal);
    struct vocabulary names = {sources ? keys : NULL, sources ? metrics : NULL};
    add_name(metrics, "time");
    add_name(metrics, "speedup");
    add_name(metrics, "efficiency");
    for (guint s = 0; sweep->charts->len && sources && s < sources->len; s++) {
        const GPtrArray *experiments = ((const struct results *)sources->pdata[s])->experiments;
        for (guint e = 0; e < experiments->len; e++)
            add_experiment(&names, experiments->pdata[e]);
    }
    for (guint c = 0; c < sweep->charts->len; c++) {
        const struct ini_section *section = sweep->charts->pdata[c];
        struct own_chart *chart = g_new0(struct own_chart, 1);
        g_ptr_array_add(charts, chart);
        chart->name = g_intern_string(ini_chart_name(section));
        for (guint i = 0; i < section->entries->len; i++)
            if (!read_entry(chart, section->entries->pdata[i], &names, error))
                return NULL;
        if (!check_together(chart, section, error))
            return NULL;
    }
    return g_steal_pointer(&charts);
}

/* ---- The folder's copy ---- */

#define FOLDER "sweeps"
#define SUFFIX ".charts"

bool own_charts_save(const char *folder, const char *name, const struct ini *sweep,
                     GError **error) {
    g_autofree char *parent = g_build_filename(folder, FOLDER, NULL);
    g_autofree char *path = g_strconcat(parent, "/", name, SUFFIX, NULL);
    g_autofree char *text = ini_charts_to_text(sweep);
    if (*text)
        return files_make_folder(parent, error) && text_write_file(path, text, strlen(text), error);
    g_remove(path);
    return true;
}

static int newest_first(const void *left, const void *right) {
    GStatBuf a = {0}, b = {0};
    g_stat(*(const char *const *)left, &a);
    g_stat(*(const char *const *)right, &b);
    return (a.st_mtime < b.st_mtime) - (a.st_mtime > b.st_mtime);
}

GPtrArray *own_charts_load(const GPtrArray *sources, GPtrArray *notes) {
    GPtrArray *charts = no_charts();
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (guint s = 0; s < sources->len; s++) {
        g_autofree char *parent =
            g_build_filename(((const struct results *)sources->pdata[s])->folder, FOLDER, NULL);
        if (g_file_test(parent, G_FILE_TEST_IS_DIR))
            g_ptr_array_extend_and_steal(paths, files_list(parent, SUFFIX, NULL));
    }
    g_ptr_array_sort(paths, newest_first);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Ini) ini = ini_read(paths->pdata[i], &error);
        g_autoptr(GPtrArray) found = ini ? own_charts_read(ini, NULL, &error) : NULL;
        if (!found)
            text_note(notes, "Charts are left out: %s.", error->message);
        for (guint c = 0; found && c < found->len;)
            if (g_hash_table_add(seen, (char *)((struct own_chart *)found->pdata[c])->name))
                g_ptr_array_add(charts, g_ptr_array_steal_index(found, c));
            else
                c++;
    }
    return charts;
}
