/* Launchers and module systems wrap a cause in words of their own. Best is a line from one of
 * Shoal's programs, then what such a tool gives as the cause, then the last line on stderr before
 * a launcher's boilerplate. */
#include "jobs/system/last_words.h"

#include <stdbool.h>
#include <string.h>

#include "common/text.h"

static char **last_lines(const GString *text) {
    enum { TAIL = 1 << 16 };
    const size_t skipped = text->len > TAIL ? text->len - TAIL : 0;
    g_autofree char *valid = g_utf8_make_valid(text->str + skipped, (gssize)(text->len - skipped));
    char **lines = g_strsplit(valid, "\n", -1);
    for (char **line = lines; *line; line++)
        g_strstrip(*line);
    return lines;
}

/* Lmod starts with the cause, which it wraps to the terminal's width, and ends with advice. */
static char *words_of_lmod(char *const *lines) {
    static const char mark[] = "Lmod has detected the following error:";
    while (*lines && !strstr(*lines, mark))
        lines++;
    if (!*lines)
        return NULL;
    GString *cause = g_string_new(strstr(*lines, mark) + strlen(mark));
    for (lines++; *lines && **lines; lines++)
        g_string_append_printf(cause, " %s", *lines);
    return g_strstrip(g_string_free(cause, false));
}

/* Hydra, the launcher of MPICH and Intel MPI, tells on stdout of the signal that ended a rank.
 * That may be its own doing, after another rank has failed with a message. */
static char *words_of_hydra(const GString *out, const char *last) {
    static const char *const marks[] = {"YOUR APPLICATION TERMINATED WITH THE EXIT STRING: ",
                                        "=   KILLED BY SIGNAL: "};
    g_auto(GStrv) lines = last_lines(out);
    const char *signal = NULL;
    for (char **line = lines; *line; line++)
        for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
            if (g_str_has_prefix(*line, marks[i]) && (!signal || strstr(signal, "Killed")))
                signal = *line + strlen(marks[i]);
    return signal ? g_strconcat("a rank ended with ", signal, *last ? ", after: " : "", last, NULL)
                  : NULL;
}

/* Many simulation codes print their errors with the rest of their output. */
static char *error_on_stdout(const GString *out) {
    g_auto(GStrv) lines = last_lines(out);
    for (char **line = lines; *line; line++)
        if (g_str_has_prefix(*line, "ERROR") || g_str_has_prefix(*line, "FATAL"))
            return g_strdup(*line);
    return NULL;
}

static char *best_words(const GString *out, char *const *lines) {
    const char *own = NULL, *crash = NULL, *last = "";
    bool in_boilerplate = false;
    for (char *const *line = lines; *line; line++) {
        if (g_str_has_prefix(*line, "shoal-") && strstr(*line, ": "))
            own = *line;
        if (!crash && (strstr(*line, "exited on signal") || g_str_has_prefix(*line, "srun: error")))
            crash = *line;
        in_boilerplate |= *last && (g_str_has_prefix(*line, "-----") || crash);
        if (!in_boilerplate && **line && **line != '-')
            last = *line;
    }
    if (own || (crash && strstr(crash, "signal")))
        return g_strdup(own ? own : crash);
    char *words = words_of_lmod(lines);
    words = words ? words : words_of_hydra(out, last);
    if (!words && (!*last || g_str_has_prefix(*lines, "-----")))
        words = error_on_stdout(out);
    return words ? words : g_strdup(last);
}

char *last_words(const GString *out, const GString *err) {
    enum { LONGEST = 400 };
    g_auto(GStrv) lines = last_lines(err);
    g_autofree char *best = best_words(out, lines);
    g_autofree char *cut = g_utf8_substring(best, 0, MIN(g_utf8_strlen(best, -1), LONGEST));
    return text_one_line(cut);
}
