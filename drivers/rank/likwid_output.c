/* Reads what LIKWID's tools print. */
#include "drivers/rank/likwid_output.h"

#include "common/error.h"
#include "common/number.h"

/* likwid-perfctr quotes nothing, and pads each line with commas to the width of the widest table.
 */
static GStrv split_fields(const char *line) {
    g_autofree char *text = g_strchomp(g_strdup(line));
    for (size_t length = strlen(text); length > 0 && text[length - 1] == ','; length--)
        text[length - 1] = '\0';
    return g_strsplit(text, ",", -1);
}

/* A table opens with `TABLE,[Region NAME,]Group 1 KIND,GROUP,ROWS`; the rows follow the line that
 * starts with `heading`. Returns the first, if they are all there. */
static char *const *find_table(char *const *lines, const char *kind, const char *heading,
                               guint64 *rows) {
    for (; *lines; lines++) {
        g_auto(GStrv) fields = split_fields(*lines);
        const guint count = g_strv_length(fields);
        if (count >= 4 && g_str_equal(fields[0], "TABLE") && g_str_equal(fields[count - 3], kind) &&
            g_ascii_string_to_unsigned(fields[count - 1], 10, 1, G_MAXUINT16, rows, NULL))
            break;
    }
    if (!*lines)
        return NULL;
    do
        lines++;
    while (*lines && !g_str_has_prefix(*lines, heading) && !g_str_has_prefix(*lines, "TABLE,"));
    if (!*lines || !g_str_has_prefix(*lines, heading))
        return NULL;
    /* One line more, since a last row that has no newline may have lost digits. */
    return g_strv_length((GStrv)lines) > *rows + 1 ? lines + 1 : NULL;
}

static bool is_per_core(const char *counter) {
    return g_str_has_prefix(counter, "PMC") || g_str_has_prefix(counter, "FIXC") ||
           g_str_has_prefix(counter, "TMA") || g_str_equal(counter, "TSC");
}

static bool read_events(char *const *lines, struct record *found, GError **error) {
    guint64 count = 0;
    char *const *rows = find_table(lines, "Group 1 Raw", "Event,Counter,", &count);
    if (!rows)
        return failure(error, "likwid-perfctr printed no whole table of events");
    bool shared = false;
    bool counted = false;
    for (guint64 row = 0; row < count; row++) {
        g_auto(GStrv) fields = split_fields(rows[row]);
        if (g_strv_length(fields) < 3)
            return failure(error, "likwid-perfctr printed an event without counts");
        shared |= !is_per_core(fields[1]);
        double value = 0;
        for (size_t i = 2; fields[i]; i++)
            counted |= number_parse_real(fields[i], &value) && value != 0;
    }
    record_set(found, COUNTERS_SHARED, shared ? "yes" : "no");
    return counted || failure(error, "every counter read 0, so this machine does not really count");
}

/* A name may hold commas, so the values are counted from the end. */
static bool read_metric(const char *row, uint32_t cpus, struct record *found, GError **error) {
    g_auto(GStrv) fields = split_fields(row);
    const guint count = g_strv_length(fields);
    if (count <= cpus || fields[0][0] == '\0' || !g_utf8_validate(row, -1, NULL))
        return failure(error, "likwid-perfctr printed a damaged row of metrics");
    g_autoptr(GString) name = g_string_new(COUNTER_PREFIX);
    g_autoptr(GString) words = g_string_new(NULL);
    for (guint i = 0; i < count; i++) {
        double value = 0;
        if (i < count - cpus)
            g_string_append_printf(name, "%s%s", i > 0 ? "," : "", fields[i]);
        else
            g_string_append_printf(words, "%s%s", words->len > 0 ? " " : "",
                                   number_parse_real(fields[i], &value) ? fields[i] : "-");
    }
    record_set(found, g_strdelimit(name->str, "=", ' '), words->str);
    return true;
}

bool likwid_read_metrics(const char *output, uint32_t cpus, struct record *readings,
                         GError **error) {
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    g_autoptr(Record) found = record_create();
    if (!read_events(lines, found, error))
        return false;
    guint64 count = 0;
    char *const *rows = find_table(lines, "Group 1 Metric", "Metric,", &count);
    if (!rows)
        return failure(error, "likwid-perfctr printed no whole table of metrics");
    g_auto(GStrv) heading = split_fields(rows[-1]);
    if (cpus == 0 || g_strv_length(heading) != cpus + 1)
        return failure(error, "likwid-perfctr has metrics for %u of %u CPUs",
                       g_strv_length(heading) - 1, cpus);
    for (guint64 row = 0; row < count; row++)
        if (!read_metric(rows[row], cpus, found, error))
            return false;
    record_merge(readings, found);
    return true;
}

bool likwid_read_bandwidth(const char *output, double *bandwidth, hwloc_bitmap_t cpus,
                           GError **error) {
    static const char rate[] = "MByte/s:";
    static const char marker[] = " running on hwthread ";
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    double megabytes = 0;
    for (char **line = lines; *line; line++) {
        const char *where = g_str_has_prefix(*line, "Group: ") ? strstr(*line, marker) : NULL;
        const guint64 cpu =
            where ? g_ascii_strtoull(where + strlen(marker), NULL, 10) : G_MAXUINT64;
        if (cpu <= G_MAXUINT16)
            hwloc_bitmap_set(cpus, (unsigned)cpu);
        if (g_str_has_prefix(*line, rate) &&
            !number_parse_real(g_strstrip(*line + strlen(rate)), &megabytes))
            megabytes = 0;
    }
    *bandwidth = megabytes * 1e6;
    return (megabytes > 0 && megabytes < 1e15) ||
           failure(error, "likwid-bench printed no bandwidth");
}

static const char in_use[] = " is in use.";

bool likwid_found_counters_in_use(const char *errors) {
    return strstr(errors, in_use) != NULL;
}

/* The line after it offers -f, which only sets this variable. */
static char *explain_in_use(char *const *lines) {
    while (!strstr(*lines, in_use))
        lines++;
    g_autofree char *text = g_strdup_printf(
        "%.100s %.100s. If nobody else is counting, env.LIKWID_FORCE = 1 does what -f does",
        lines[0], lines[1] ? lines[1] : "");
    return g_utf8_make_valid(text, -1);
}

/* "ERROR - [FILE:FUNCTION:LINE] TEXT" gives the cause. But with a full stop at its end, or without
 * the function, the text is only errno's and the cause is in the next line: NULL. */
static const char *cause_after_place(const char *line) {
    return g_regex_match_simple("^ERROR - \\[[^]:]+:\\w+:\\d+] .*[^.]$", line, G_REGEX_RAW, 0)
               ? strstr(line, "] ") + strlen("] ")
               : NULL;
}

char *likwid_read_complaint(const char *errors) {
    static const char *const chatter[] = {"Warning:", "WARN", "INFO", "Running without Marker"};
    char *place = NULL;
    g_auto(GStrv) lines = g_strsplit(errors, "\n", -1);
    if (likwid_found_counters_in_use(errors))
        return explain_in_use(lines);
    for (char **line = lines; *line; line++) {
        bool says_why = g_strstrip(*line)[0] != '\0';
        for (size_t i = 0; i < G_N_ELEMENTS(chatter); i++)
            says_why &= !g_str_has_prefix(*line, chatter[i]);
        const bool is_place = g_str_has_prefix(*line, "ERROR - [");
        const char *cause = is_place ? cause_after_place(*line) : *line;
        if (says_why && cause)
            return g_utf8_make_valid(cause, (gssize)strnlen(cause, 300));
        place = is_place ? *line : place;
    }
    return place ? g_utf8_make_valid(place, (gssize)strnlen(place, 300)) : NULL;
}
