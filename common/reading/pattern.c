/* The regex of an `extract.` key, and a search that cannot hang. */
#include "common/reading/pattern.h"

#include "common/error.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

/* GLib cannot list a regex's names, but it can say whether a guess is one. */
static void find_names(struct pattern *pattern, const char *text) {
    g_ptr_array_set_size(pattern->coordinates, pattern->groups);
    for (const char *at = text; (at = strstr(at, "(?")); at++) {
        const char *start = at + 2 + strspn(at + 2, "P<'");
        g_autofree char *name = g_strndup(start, strcspn(start, ">'"));
        const int group = *name ? g_regex_get_string_number(pattern->regex, name) : -1;
        if (group > 0 && !pattern->coordinates->pdata[group])
            pattern->coordinates->pdata[group] = g_ascii_strdown(name, -1);
    }
}

/* Raw, since programs print what they like. */
static const GRegexCompileFlags flags = G_REGEX_RAW | G_REGEX_MULTILINE;

struct pattern *pattern_compile(const char *key, const char *text, GError **error) {
    g_autoptr(GError) cause = NULL;
    GRegex *regex = g_regex_new(text, flags, 0, &cause);
    if (!regex) {
        bad_input(error, "%s is no valid regex: %s", key, cause->message);
        return NULL;
    }
    g_autoptr(Pattern) pattern = g_new(struct pattern, 1);
    *pattern = (struct pattern){regex, 0, g_regex_get_capture_count(regex) + 1,
                                g_ptr_array_new_with_free_func(g_free),
                                g_regex_get_capture_count(regex) > 1};
    find_names(pattern, text);
    int candidates = 0;
    for (int group = 1; group < pattern->groups; group++) {
        const char *name = pattern->coordinates->pdata[group];
        if (!name || pattern->groups == 2 || g_str_equal(name, strchr(key, '.') + 1)) {
            g_clear_pointer(&pattern->coordinates->pdata[group], g_free);
            pattern->value = group;
            candidates++;
        }
    }
    if (candidates == 1 || pattern->groups == 1)
        return g_steal_pointer(&pattern);
    bad_input(error,
              candidates ? "%s has several groups; write all but the value's as (?:...), or as "
                           "(?<name>...) if they are coordinates"
                         : "%s has only named groups; leave the value's without a name",
              key);
    return NULL;
}

void pattern_destroy(struct pattern *pattern) {
    if (!pattern)
        return;
    g_regex_unref(pattern->regex);
    g_ptr_array_unref(pattern->coordinates);
    g_free(pattern);
}

static GArray *search(const GRegex *regex, const GString *text, bool only_last) {
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(struct span));
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GError) fault = NULL;
    g_regex_match_full(regex, text->str, (gssize)text->len, 0, 0, &match, &fault);
    for (; !fault && g_match_info_matches(match); g_match_info_next(match, &fault)) {
        g_array_set_size(spans, only_last ? 0 : spans->len);
        for (int group = 0; group <= g_regex_get_capture_count(regex); group++) {
            struct span span = {-1, -1};
            g_match_info_fetch_pos(match, group, &span.start, &span.end);
            g_array_append_val(spans, span);
        }
    }
    return fault ? NULL : g_steal_pointer(&spans);
}

/* The kernel ends this process if the search takes too long. */
static GArray *search_or_end(const struct pattern *pattern, const GString *text, bool only_last) {
    enum { SECONDS = 2, BYTES_A_SECOND = 4 << 20 };
    const struct itimerval limit = {.it_value.tv_sec =
                                        SECONDS + (time_t)(text->len / BYTES_A_SECOND)};
    setitimer(ITIMER_VIRTUAL, &limit, NULL);
    g_autoptr(GRegex) compiled =
        g_regex_new(g_regex_get_pattern(pattern->regex), flags | G_REGEX_OPTIMIZE, 0, NULL);
    GArray *spans = search(compiled, text, only_last);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){0}, NULL);
    return spans;
}

static _Noreturn void search_and_end(const struct pattern *pattern, const GString *text,
                                     bool only_last, int answer) {
    const GArray *spans = search_or_end(pattern, text, only_last);
    const size_t size = spans ? spans->len * sizeof(struct span) : 0;
    _exit(!spans || write(answer, spans->data, size) != (ssize_t)size);
}

/* PCRE's limit holds for each place where a match might start, and nothing can interrupt it. So a
 * long text is searched by a child, which the kernel ends when it has had its time. */
static GArray *search_in_child(const struct pattern *pattern, const GString *text, bool only_last) {
    const int answer = memfd_create("matches", MFD_CLOEXEC);
    const pid_t child = answer < 0 ? -1 : fork();
    if (child == 0)
        search_and_end(pattern, text, only_last, answer);
    int status = -1;
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        ;
    g_autoptr(GMappedFile) file =
        status == 0 ? g_mapped_file_new_from_fd(answer, false, NULL) : NULL;
    close(answer);
    return file ? g_array_append_vals(g_array_new(false, false, sizeof(struct span)),
                                      g_mapped_file_get_contents(file),
                                      (guint)(g_mapped_file_get_length(file) / sizeof(struct span)))
                : NULL;
}

static bool may_end;

void pattern_search_in_this_process(void) {
    may_end = true;
}

GArray *pattern_search(const struct pattern *pattern, const GString *text, bool only_last,
                       GError **error) {
    enum { SHORT_TEXT = 1 << 10 };
    GArray *spans = text->len <= SHORT_TEXT ? search(pattern->regex, text, only_last)
                    : may_end               ? search_or_end(pattern, text, only_last)
                                            : search_in_child(pattern, text, only_last);
    if (!spans)
        failure(error,
                "the regex %s gave up on the output, which it can match in too many ways; "
                "start it with a fixed word or ^, and nest no repeats",
                g_regex_get_pattern(pattern->regex));
    return spans;
}

static bool is_exponent(char letter) {
    return letter && strchr("eEdD", letter);
}

static bool goes_on_before(const char *text, int start, bool starts_match) {
    char before[3] = {0};
    for (int i = 0; i < 3 && i < start; i++)
        before[i] = text[start - 1 - i];
    const bool has_sign = before[0] == '-' || before[0] == '+';
    if (g_ascii_isdigit(before[0]))
        return g_ascii_isdigit(text[start]) || text[start] == '.';
    if (before[0] == '.')
        return g_ascii_isdigit(before[1]) || (starts_match && strchr(" \t\n=:", before[1]));
    if (is_exponent(before[has_sign]) && g_ascii_isdigit(before[has_sign + 1]))
        return true;
    return starts_match && before[0] == '-' && strchr(" \t\n=:", before[1]);
}

static bool goes_on_after(const char *text, struct span group) {
    const char *rest = text + group.end;
    const bool has_point = memchr(text + group.start, '.', (size_t)(group.end - group.start));
    if (is_exponent(*rest))
        return g_ascii_isdigit(rest[rest[1] == '-' || rest[1] == '+' ? 2 : 1]);
    return g_ascii_isdigit(rest[*rest == '.' && !has_point]);
}

/* 1,234.5, 0,5, 1m2.5s and 1:02.5 are one number each. At the start of a line they may well be
 * fields, so only those after a blank or = count. Leading zeros, as in 0m2.5s, are no loss. */
static bool cuts_compound(const char *text, struct span match, struct span group) {
    static const char parts[] = "0123456789.,:hm";
    int start = group.start, end = group.end + (int)strspn(text + group.end, parts);
    while (start > 0 && text[start - 1] && strchr(parts, text[start - 1]))
        start--;
    const bool stands_alone = start > 0 && strchr(" \t=", text[start - 1]);
    while (end > group.end && !g_ascii_isdigit(text[end - 1]))
        end--;
    const bool loses_start =
        group.start == match.start && start + (int)strspn(text + start, "0:hm") < group.start;
    if (!stands_alone || !(loses_start || (group.end == match.end && end > group.end)))
        return false;
    g_autofree char *whole = g_strndup(text + start, (size_t)(end - start));
    return g_regex_match_simple("^(?:\\d+,\\d+|" PATTERN_THOUSANDS
                                "|(?:\\d+h)?\\d+m[\\d.,]+|\\d+(?::[0-5]\\d)+(?:\\.\\d+)?)$",
                                whole, G_REGEX_RAW, 0);
}

/* A regex that itself spells out the rest of the number, as (\d+)\.\d+ does, means to cut it. */
bool pattern_cuts_number(const GString *text, struct span match, struct span group) {
    if (group.end <= group.start)
        return false;
    const char first = text->str[group.start], last = text->str[group.end - 1];
    return (strchr("0123456789.+-", first) &&
            goes_on_before(text->str, group.start, group.start == match.start)) ||
           (g_ascii_isdigit(last) && group.end == match.end && goes_on_after(text->str, group)) ||
           cuts_compound(text->str, match, group);
}
