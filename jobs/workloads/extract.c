/* What the `extract.` keys find in a program's output. */
#include "jobs/workloads/extract.h"

#include <math.h>
#include <string.h>

#include "common/error.h"
#include "common/number.h"
#include "common/results/timings.h"
#include "common/sweep/keys.h"
#include "common/text.h"

#define PREFIX "extract."

const char *extract_name(const char *key) {
    return g_str_has_prefix(key, PREFIX) ? key + strlen(PREFIX) : NULL;
}

bool extract_is_metric(const char *name) {
    static const char *const known[] = {"seconds", "checksum", "work", "ranks", NULL};
    return !g_strv_contains(known, name);
}

/* Raw, since programs print what they like. */
static GRegex *compile(const char *pattern, GError **error) {
    return g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, error);
}

bool extract_check(const char *key, const struct record *values, GError **error) {
    static const char *const summary_columns[] = {
        "samples", "median",  "ci_low",     "ci_high",    "mean",         "min", "max",
        "rate",    "speedup", "efficiency", "base_cores", "base_seconds", NULL};
    const char *name = extract_name(key);
    if (*name == '@' || (extract_is_metric(name) &&
                         (timings_is_fixed_column(name) || g_strv_contains(summary_columns, name) ||
                          options_find(launch_keys, name) || record_get(values, name))))
        return bad_input(error, "\"%s\" is taken as the name of a column; choose another", name);
    g_autoptr(GError) cause = NULL;
    g_autoptr(GRegex) regex = compile(record_get(values, key), &cause);
    if (!regex)
        return bad_input(error, "%s is no valid regex: %s", key, cause->message);
    if (g_regex_get_capture_count(regex) > 1)
        return bad_input(error, "%s has several groups; write all but the value's as (?:...)", key);
    return true;
}

static char *last_match(const GRegex *regex, const GString *text) {
    g_autoptr(GMatchInfo) match = NULL;
    char *found = NULL;
    g_regex_match_full(regex, text->str, (gssize)text->len, 0, 0, &match, NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_free(found);
        found = g_match_info_fetch(match, g_regex_get_capture_count(regex));
    }
    return found;
}

/* Fortran writes 1.5D-03. */
static bool parse_number(const char *text, double *number) {
    g_autofree char *usual = g_strdelimit(g_strdup(text), "dD", 'e');
    return number_parse_real(usual, number);
}

static bool is_not_a_number(const char *text) {
    text += *text == '-' || *text == '+';
    return g_ascii_strncasecmp(text, "nan(", strlen("nan(")) == 0 ||
           !g_ascii_strcasecmp(text, "nan") || !g_ascii_strcasecmp(text, "inf") ||
           !g_ascii_strcasecmp(text, "infinity");
}

static bool take_value(const struct record *values, const char *name, const char *text,
                       struct launch *launch, GError **error) {
    struct repetition *repetition = &g_array_index(launch->repetitions, struct repetition, 0);
    const bool is_checksum = strcmp(name, "checksum") == 0;
    if (is_checksum && *text && !record_get(values, "tolerance") && !is_not_a_number(text)) {
        launch->checksum = g_strdup(text);
        return true;
    }
    double number = NAN;
    if (!parse_number(text, &number))
        return failure(error, PREFIX "%s found \"%s\", which is no finite number", name, text);
    if (is_checksum) {
        launch->checksum = g_strdup(number_real(number).text);
    } else if (strcmp(name, "seconds") == 0) {
        repetition->seconds = number;
        if (number <= 0)
            return failure(error,
                           PREFIX "seconds found %s, but a time is above 0; have the program "
                                  "print more digits",
                           text);
    } else if (strcmp(name, "work") == 0) {
        repetition->work = number;
    } else if (strcmp(name, "ranks") != 0) {
        launch_observe(launch, name, NULL, number);
    } else if (number != record_real(values, "ranks")) {
        return failure(error,
                       "the program ran with %s of the %s ranks asked for; the launcher "
                       "belongs to another MPI, so set launcher in [slurm]",
                       text, record_get(values, "ranks"));
    }
    return true;
}

bool extract_launch(const struct record *values, const struct process *process,
                    struct launch *launch, GError **error) {
    /* LIKWID takes a second to start, so under it shoal-place times the program itself. */
    const struct repetition wall = {fmin(process->seconds, launch_value(launch, "program_seconds")),
                                    NAN};
    launch_forget(launch, "program_seconds");
    g_array_append_val(launch->repetitions, wall);
    for (size_t i = 0; i < record_size(values); i++) {
        const char *name = extract_name(record_name_at(values, i));
        if (!name)
            continue;
        g_autoptr(GRegex) regex = compile(record_value_at(values, i), error);
        if (!regex)
            return false;
        g_autofree char *found = last_match(regex, process->out);
        if (!found && !(found = last_match(regex, process->err)))
            return failure(error, PREFIX "%s did not match the output: %s", name,
                           record_value_at(values, i));
        g_autofree char *valid = g_utf8_make_valid(g_strstrip(found), -1);
        g_autofree char *text = text_one_line(valid);
        if (!take_value(values, name, text, launch, error))
            return false;
    }
    return true;
}
