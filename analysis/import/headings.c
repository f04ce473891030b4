/* A CSV file's header: where it is, and what its columns are called. */
#include "analysis/import/headings.h"

#include "analysis/import/numerals.h"
#include "common/csv.h"
#include "common/error.h"
#include "common/results/timings.h"
#include "common/sweep/keys.h"
#include "common/text.h"

enum { MOST_TITLE_LINES = 200 };

bool heading_role(const char *name, enum role *role) {
    static const char *const problems[] = {"workload", "size", "steps", "seed", NULL};
    static const char *const methods[] = {"variant", "parallel", "modules", NULL};
    static const char *const metrics[] = {"compute_seconds",
                                          "halo_seconds",
                                          "wait_seconds",
                                          "reduce_seconds",
                                          "imbalance",
                                          "working_set",
                                          "ceiling_bandwidth",
                                          "ceiling_note",
                                          "timer_resolution",
                                          "placement",
                                          "oversubscribed",
                                          "counters_note",
                                          NULL};
    const struct option_spec *spec = options_find(launch_keys, name);
    if (spec && role_identifies(spec->role))
        *role = spec->role;
    else if (g_strv_contains(problems, name))
        *role = ROLE_PROBLEM;
    else if (g_strv_contains(methods, name) || g_str_has_prefix(name, "env."))
        *role = ROLE_METHOD;
    else if (g_strv_contains(metrics, name) || g_str_has_prefix(name, "counter."))
        *role = ROLE_METRIC;
    else
        return false;
    return true;
}

static bool is_known(const char *name) {
    enum role role = ROLE_METRIC;
    return timings_is_fixed_column(name) || heading_role(name, &role);
}

static bool has_family(const char *name) {
    return g_str_has_prefix(name, "param.") || g_str_has_prefix(name, "env.") ||
           g_str_has_prefix(name, "counter.");
}

/* In lower case, and without the # of a header that was written as a comment. */
static char *folded(const char *heading) {
    g_autofree char *whole = trimmed(csv_unguard(heading));
    g_autofree char *bare = trimmed(whole + (whole[0] == '#' && whole[1]));
    return has_family(bare) ? g_steal_pointer(&bare) : g_utf8_strdown(bare, -1);
}

/* Cuts "(ms)" or "[ms]" off a folded heading, and returns what was inside. */
static const char *cut_unit(char *name) {
    size_t length = strlen(name);
    char *open = strpbrk(name, "([");
    if (!open || open == name || !strchr(")]", name[length - 1]))
        return "";
    name[length - 1] = *open = '\0';
    g_strchomp(name);
    return g_strstrip(open + 1);
}

bool heading_is(const char *heading, const char *name) {
    g_autofree char *own = folded(heading), *given = folded(name);
    if (g_ascii_strcasecmp(own, given) == 0)
        return true;
    cut_unit(own);
    return g_str_equal(own, given);
}

static const char *unit_in_name(const char *name) {
    static const char *const units[] = {
        "ms",     "us",           "µs",           "ns",          "msec",    "usec",  "nsec",
        "millis", "milliseconds", "microseconds", "nanoseconds", "minutes", "hours", NULL};
    const char *last = name + strlen(name);
    while (last > name && !strchr("_ /-.", last[-1]))
        last--;
    return g_strv_contains(units, last) ? last : "";
}

char *heading_name(const char *heading, const struct import_options *options, char **unit) {
    g_autofree char *whole = folded(heading), *stem = g_strdup(whole);
    const char *bracketed = !has_family(whole) ? cut_unit(stem) : "";
    if (unit)
        *unit = g_strdup(*bracketed ? bracketed : unit_in_name(whole));
    const char *name = has_family(whole)                         ? whole
                       : is_known(g_strdelimit(stem, " -", '_')) ? stem
                       : *bracketed                              ? whole
                                                                 : g_strdelimit(whole, " ", '_');

    bool replaced = g_str_equal(name, "source");
    for (char **mapping = options->columns; mapping && *mapping; mapping++) {
        const char *equals = strchr(*mapping, '=');
        g_autofree char *given = g_strndup(*mapping, (size_t)(equals - *mapping));
        g_autofree char *target = folded(given);
        if (heading_is(heading, equals + 1))
            return g_steal_pointer(&target);
        replaced |= g_str_equal(name, target);
    }
    return g_strconcat(replaced ? "file." : "", name, NULL);
}

struct candidate {
    char separator;
    bool has_seconds;
    GPtrArray *cells;
};

static struct candidate split_line(const char *line, size_t length, char separator,
                                   const struct import_options *options) {
    struct candidate candidate = {separator, false, g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(CsvReader) reader = csv_reader_create("", line, length, separator);
    struct csv_row row;
    for (size_t i = 0, count = csv_read(reader, &row, NULL) ? row.count : 0; i < count; i++) {
        if (is_blank(row.fields[i]))
            continue;
        g_autofree char *name = heading_name(row.fields[i], options, NULL);
        candidate.has_seconds |= g_str_equal(name, "seconds");
        g_ptr_array_add(candidate.cells, trimmed(row.fields[i]));
    }
    return candidate;
}

/* With the separator that shows a column of seconds, or else the most cells. */
static struct candidate read_line(const char *line, size_t length,
                                  const struct import_options *options) {
    struct candidate best = split_line(line, length, ',', options);
    for (const char *separator = ";\t|"; *separator; separator++) {
        if (!memchr(line, *separator, length))
            continue;
        struct candidate other = split_line(line, length, *separator, options);
        bool better = other.has_seconds != best.has_seconds ? other.has_seconds
                                                            : other.cells->len > best.cells->len;
        g_ptr_array_unref(better ? best.cells : other.cells);
        best = better ? other : best;
    }
    return best;
}

static bool refuse(const char *path, size_t line, const GPtrArray *cells,
                   const struct import_options *options, GError **error) {
    if (!cells)
        return bad_input(error, "%s:1: the file is empty", path);
    g_autofree char *list = text_list(cells, 12), *shown = text_shortened(list, 200);
    const char *example = "NAME";
    for (guint i = cells->len; i-- > 0;) {
        g_autofree char *name = folded(cells->pdata[i]);
        if (strlen(name) < 40 &&
            g_regex_match_simple("time|sec|elapsed|duration|wall|^median$", name, 0, 0))
            example = cells->pdata[i];
    }
    for (char **mapping = options->columns; mapping && *mapping; mapping++)
        if (g_ascii_strncasecmp(*mapping, "seconds=", strlen("seconds=")) == 0)
            return bad_input(error, "%s:%zu: --column %s: there is no such column among %s", path,
                             line, *mapping, shown);
    const char *quote = strpbrk(example, " ([") ? "\"" : "";
    return bad_input(error,
                     "%s:%zu: no column is called \"seconds\" among %s; name the one that holds "
                     "the times with --column seconds=%s%s%s",
                     path, line, shown, quote, example, quote);
}

bool header_find(const char *path, char *text, const struct import_options *options,
                 char *separator, size_t *skipped, GError **error) {
    g_autoptr(GPtrArray) widest = NULL;
    size_t widest_line = 1, filled = 0;
    char *header = NULL, *line = text;
    for (size_t number = 1; *line && filled < MOST_TITLE_LINES; number++) {
        size_t length = strcspn(line, "\r\n");
        struct candidate candidate = read_line(line, length, options);
        g_autoptr(GPtrArray) cells = candidate.cells;
        if (header && cells->len && !candidate.has_seconds)
            break;
        if (candidate.has_seconds && cells->len > 1) { /* a title may look like one too */
            header = line;
            *separator = candidate.separator;
            *skipped = filled;
        }
        filled += cells->len > 0;
        if (cells->len > (widest ? widest->len : 0)) {
            g_clear_pointer(&widest, g_ptr_array_unref);
            widest = g_steal_pointer(&cells);
            widest_line = number;
        }
        line += length;
        line += g_str_has_prefix(line, "\r\n") ? 2 : *line != 0;
    }
    if (!header && widest && heading_is(widest->pdata[0], "seconds") && widest->len == 1)
        return bad_input(error, "%s:%zu: seconds needs a column beside it that says what was timed",
                         path, widest_line);
    if (!header)
        return refuse(path, widest_line, widest, options, error);
    for (char *c = text; c < header; c++)
        if (!strchr("\r\n", *c))
            *c = ' ';
    return true;
}
