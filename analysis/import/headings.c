/* What a column's heading says. The usual names are in the tables here, and nowhere else. */
#include "analysis/import/headings.h"

#include "analysis/import/numerals.h"
#include "common/csv.h"
#include "common/number.h"
#include "common/results/timings.h"
#include "common/sweep/keys.h"

#include <math.h>

/* It is compiled when it is first used. */
struct pattern {
    const char *text;
    GRegex *regex;
};

static bool matches(struct pattern *pattern, const char *text) {
    if (!pattern->regex)
        pattern->regex = g_regex_new(pattern->text, G_REGEX_CASELESS, 0, NULL);
    return g_regex_match(pattern->regex, text, 0, NULL);
}

/* These patterns see a heading's words, in lower case and each followed by a space. */
#define COUNT_OF(things)                                                                           \
    "^((n|nb|no|num|number|parameter) ?(of )?)?((mpi|omp|openmp) ?)?(num )?(" things ") (used )?$"
#define TIME "(\\w*time|times|wall|wallclock|elapsed|duration|latency|^real(?= $)|^t(?= $))"
#define WHOLE                                                                                      \
    "total|overall|real|clock|run|running|exec|execution|taken|in|s|[mnuµμ]s|[mnu]?secs?|"       \
    "(milli|micro|nano)?seconds|millis|minutes|hours"
#define TIME_WITH(words)                                                                           \
    "^((run|wall|exec|execution|elapsed|total|real)?times?|wall|wallclock|elapsed|duration|"       \
    "latency|t|" WHOLE words ")(?: (?1))* $"

static struct {
    struct pattern pattern;
    enum meaning meaning;
} meanings[] = {
    {{.text = COUNT_OF("cores|cpus|processors|workers|(core|cpu|worker) count|"
                       "total (cores|cpus|threads|workers)")},
     MEANS_CORES},
    {{.text = COUNT_OF("ranks|rank count|ntasks|mpi( tasks)?")}, MEANS_RANKS},
    {{.text = COUNT_OF("procs|processes|np|nproc|process count")}, MEANS_PROCESSES},
    {{.text = COUNT_OF("threads( per (rank|task|proc|process|core))?|thread count|nthread")},
     MEANS_THREADS},
    {{.text = COUNT_OF("nodes|node count")}, MEANS_NODES},
    {{.text = "^(n|size|(problem|input|grid|matrix|array|data) ?(size|length)) $"}, MEANS_SIZE},
    {{.text = "^(algo|algorithm|impl|implementation|method|version|compiler|flags|library|language|"
              "schedule|machine|command) $"},
     MEANS_METHOD},
    {{.text = "^(time )?units? $"}, MEANS_UNIT},
    {{.text =
          "^((run|trial|repeat|repetition|replicate|iteration|epoch|sample|attempt|id|index) )?$"},
     MEANS_COUNTER},
    {{.text = "^(date|timestamp|started|comments?|notes?|remarks?) $"}, MEANS_REMARK},
};

static struct pattern some_time = {.text = "\\b" TIME " "},
                      other_time =
                          {.text = "\\b(date ?time|time (steps?|limit|stamp|units?|out)|start|end|"
                                   "std|stddev|stdev|sd|err|error|ci|ratio|percent) "},
                      whole_time = {.text = TIME_WITH("")},
                      median_time = {.text = TIME_WITH("|median")},
                      mean_time = {.text = TIME_WITH("|mean|avg|average")},
                      average = {.text = "^(mean|median|avg|average) $"};

/* This one sees the heading as it was written. */
static struct pattern rate = {
    .text = "(/|(\\b|_)per)[ _]*([a-z]+_)?(s|sec|second|day)\\b|flops\\b|[il]ups\\b|"
            "\\b([kmgt]i?bps|iops|fps)\\b|throughput|bandwidth|^rate$"};

/* "numThreads" gives "num threads ". */
static char *words_of(const char *text) {
    GString *words = g_string_new(NULL);
    for (const char *at = text; *at; at++) {
        const bool is_letter = g_ascii_isalnum(*at) || (guchar)*at >= 0x80;
        const bool is_parted =
            !is_letter || (g_ascii_isupper(*at) && at > text && g_ascii_islower(at[-1]));
        if (is_parted && words->len && words->str[words->len - 1] != ' ')
            g_string_append_c(words, ' ');
        if (is_letter)
            g_string_append_c(words, g_ascii_tolower(*at));
    }
    if (words->len && words->str[words->len - 1] != ' ')
        g_string_append_c(words, ' ');
    return g_string_free(words, false);
}

enum meaning heading_meaning(const char *name) {
    g_autofree char *words = words_of(name);
    for (size_t i = 0; i < G_N_ELEMENTS(meanings); i++)
        if (matches(&meanings[i].pattern, words))
            return meanings[i].meaning;
    return MEANS_NOTHING;
}

bool heading_role(const char *name, enum role *role) {
    static const char *const problems[] = {"workload", "size", "steps", "seed", NULL};
    static const char *const methods[] = {"variant", "parallel", "modules", NULL};
    static const char *const measured[] = {"compute_seconds",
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
    else if (g_strv_contains(measured, name) || g_str_has_prefix(name, "counter."))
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

/* Without the # of a header that was written as a comment. */
static char *bare(const char *text) {
    g_autofree char *whole = trimmed(csv_unguard(text));
    return trimmed(whole + (whole[0] == '#' && whole[1]));
}

static char *folded(const char *text) {
    g_autofree char *plain = bare(text);
    return has_family(plain) ? g_steal_pointer(&plain) : g_utf8_strdown(plain, -1);
}

/* Cuts "(ms)" or "[ms]" off a heading, and returns what was inside. */
static const char *cut_unit(char *name) {
    size_t length = strlen(name);
    char *open = strpbrk(name, "([");
    if (!open || open == name || !strchr(")]", name[length - 1]) || has_family(name))
        return "";
    name[length - 1] = *open = '\0';
    g_strchomp(name);
    return g_strstrip(open + 1);
}

bool heading_is(const char *text, const char *name) {
    g_autofree char *own = folded(text), *given = folded(name);
    if (g_ascii_strcasecmp(own, given) == 0)
        return true;
    cut_unit(own);
    return g_str_equal(own, given);
}

bool heading_is_among(const struct heading *heading, char *const *names) {
    for (; names && *names; names++)
        if (heading_is(heading->text, *names) || heading_is(heading->name, *names))
            return true;
    return false;
}

/* An m may be metres, an h a height, and in time_min the min is a minimum. */
static bool is_time_unit(const char *unit) {
    return number_unit_seconds(unit) > 0 && (unit[1] || g_ascii_tolower(*unit) == 's');
}

static const char *unit_in_name(const char *name) {
    const char *last = name + strlen(name);
    while (last > name && !strchr("_ /-.", last[-1]) &&
           !(g_ascii_isupper(*last) && g_ascii_islower(last[-1])))
        last--;
    const bool is_unit = is_time_unit(last) && (last > name || last[1]) &&
                         g_ascii_strncasecmp(last, "day", 3) != 0 &&
                         g_ascii_strcasecmp(last, "min") != 0;
    return is_unit ? last : "";
}

/* Returns whether `--column` gave the name. */
static bool find_name(struct heading *heading, const struct import_options *options) {
    g_autofree char *whole = folded(heading->text), *stem = folded(heading->label);
    const bool is_bracketed = !g_str_equal(heading->text, heading->label);
    const char *name = has_family(whole)                         ? whole
                       : is_known(g_strdelimit(stem, " -", '_')) ? stem
                       : is_bracketed                            ? whole
                                                                 : g_strdelimit(whole, " ", '_');
    bool is_replaced = g_str_equal(name, "source");
    for (char **mapping = options->columns; mapping && *mapping; mapping++) {
        const char *equals = strchr(*mapping, '=');
        g_autofree char *given = g_strndup(*mapping, (size_t)(equals - *mapping));
        g_autofree char *target = folded(given);
        if (heading_is(heading->text, equals + 1)) {
            heading->name = g_steal_pointer(&target);
            return true;
        }
        is_replaced |= g_str_equal(name, target);
    }
    heading->name = g_strconcat(is_replaced ? "file." : "", name, NULL);
    return false;
}

static enum claim claim_of(const struct heading *heading, const char *words,
                           const struct import_options *options) {
    if (g_str_equal(heading->name, METRIC_TIME))
        return CLAIM_SECONDS;
    if (heading->is_given && (is_time_unit(heading->name) || g_str_equal(heading->name, "rate")))
        return CLAIM_GIVEN;
    if (heading->is_given || has_family(heading->name) ||
        heading_is_among(heading, options->keys) || heading_is_among(heading, options->ignored))
        return CLAIM_NONE;
    const bool is_time = heading->names_time
                             ? !*heading->unit || number_unit_seconds(heading->unit) > 0
                             : is_time_unit(heading->unit);
    if (heading_is_among(heading, options->metrics))
        return CLAIM_METRIC;
    if (heading->is_rate)
        return CLAIM_RATE;
    if (!is_time || matches(&other_time, words))
        return matches(&average, words) ? CLAIM_AVERAGE : CLAIM_NONE;
    return matches(&whole_time, words)    ? CLAIM_WHOLE_TIME
           : matches(&median_time, words) ? CLAIM_MEDIAN_TIME
           : matches(&mean_time, words)   ? CLAIM_MEAN_TIME
                                          : CLAIM_SOME_TIME;
}

struct heading heading_read(const char *text, const struct import_options *options) {
    const bool is_metric = g_str_has_prefix(text, TIMINGS_METRIC);
    const char *own = text + (is_metric ? strlen(TIMINGS_METRIC) : 0);
    struct heading heading = {.text = bare(own), .label = bare(own), .is_metric = is_metric};
    const char *unit = cut_unit(heading.label);
    g_autofree char *words = words_of(heading.label);
    heading.is_given = find_name(&heading, options);
    heading.names_time = matches(&some_time, words);
    /* "time/s" is a time in seconds. */
    heading.is_rate =
        *unit ? matches(&rate, unit) : !heading.names_time && matches(&rate, heading.text);
    if (!*unit)
        unit = !heading.is_rate                                      ? unit_in_name(heading.label)
               : strchr(text, '/') || g_str_has_suffix(words, "ps ") ? heading.label
                                                                     : "";
    if (heading.is_given && !*unit && !g_str_equal(heading.name, METRIC_TIME) &&
        is_time_unit(heading.name))
        unit = heading.name;
    heading.unit = g_strdup(unit);
    heading.is_rate |= g_str_equal(heading.name, "rate");
    heading.claim = claim_of(&heading, words, options);
    if (is_metric && !heading.is_given) {
        g_free(heading.name);
        heading.name = g_strconcat(TIMINGS_METRIC, heading.label, NULL);
        heading.claim = CLAMP(heading.claim, CLAIM_METRIC, CLAIM_WHOLE_TIME);
        heading.claim = heading.claim == CLAIM_AVERAGE ? CLAIM_METRIC : heading.claim;
    }
    return heading;
}

void heading_clear(struct heading *heading) {
    g_free(heading->text);
    g_free(heading->label);
    g_free(heading->name);
    g_free(heading->unit);
}
