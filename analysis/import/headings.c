/* What a column's heading says. */
#include "analysis/import/headings.h"

#include "common/csv.h"
#include "common/number.h"
#include "common/text.h"

/* ---- The usual names ---- */

bool has_match(const char *pattern, const char *text) {
    return g_regex_match(text_regex(pattern, G_REGEX_CASELESS), text, 0, NULL);
}

/* These patterns see a heading's words, in lower case and each followed by a space. */
#define COUNT_OF(things)                                                                           \
    "^((n|nb|no|num|number|parameter) ?)?(of )?((mpi|omp|openmp) ?)?(num )?(" things               \
    ") (used |count )?$"
#define TIME "(\\w*time|times|timing|wall|wallclock|elapsed|duration|latency|^real(?= $)|^t(?= $))"
#define WHOLE                                                                                      \
    "total|overall|real|clock|run|running|exec|execution|taken|in|s|[mnuµμ]s|[mnu]?secs?|"       \
    "(milli|micro|nano)?seconds|millis|minutes|hours"
#define TIME_WITH(words)                                                                           \
    "^((run|wall|exec|execution|elapsed|total|real)?times?|wall|wallclock|elapsed|duration|"       \
    "latency|t|" WHOLE words ")(?: (?1))* $"

static const struct {
    const char *pattern;
    enum meaning meaning;
} meanings[] = {
    {COUNT_OF("((cpu|processor|physical|alloc|total) ?)?(cores|cpus)|processors|workers|"
              "(core|cpu|processor|worker) count|total (threads|workers)"),
     MEANS_CORES},
    {COUNT_OF("(total )?ranks|rank count|(n|num |total )tasks|mpi( tasks)?"), MEANS_RANKS},
    {COUNT_OF("procs|processes|np|nproc|process count"), MEANS_PROCESSES},
    {COUNT_OF("threads( per (rank|task|proc|process|core))?|thread count|nthread|"
              "cpus per task"),
     MEANS_THREADS},
    {COUNT_OF("nodes|node count"), MEANS_NODES},
    {COUNT_OF("ppn|[rt]pn|(tasks|ranks|procs|processes|mpi|cores|cpus) ?(per )?node"),
     MEANS_PER_NODE},
    {COUNT_OF("(total )?gpus|gpu count"), MEANS_GPUS},
    {COUNT_OF("p|pes|tasks|jobs"), MEANS_PERHAPS_PROCESSORS},
    {"^(n|size|(problem|input|grid|matrix|array|data) ?(size|length)) $", MEANS_SIZE},
    {"^(algo|algorithm|impl|implementation|method|version|compiler|flags|library|language|"
     "schedule|machine|command) $",
     MEANS_METHOD},
    {"^(time )?units? $", MEANS_UNIT},
    {"^(value|score|result) $", MEANS_VALUE},
    {"^(mean|median|avg|average|min|max|std|stddev|stdev|sd|user|sys|system|relative|"
     "speed ?up|"
     "efficiency) $",
     MEANS_STATISTIC},
    {"^((run|trial|repeat|repetition|replicate|iteration|epoch|sample|attempt|id|index) )?$",
     MEANS_COUNTER},
    {"^(date|timestamp|started|comments?|notes?|remarks?|job ?id(raw)?|error message) $",
     MEANS_REMARK},
};

/* The first that matches the name of some time says how good a measure it is. */
static const struct {
    const char *pattern;
    enum claim claim;
} claims[] = {
    {"\\b(date ?time|time (steps?|limit|stamp|units?|out|cycles|ticks)|start|end|"
     "std|stddev|stdev|sd|err|error|ci|ratio|percent) ",
     CLAIM_NONE},
    {TIME_WITH(""), CLAIM_WHOLE_TIME},
    {TIME_WITH("|median"), CLAIM_MEDIAN_TIME},
    {TIME_WITH("|mean|avg|average"), CLAIM_MEAN_TIME},
    {"^(?=.*time).*\\b(comm|communication|mpi|io|halo|wait|idle|sync|transfer|overhead|init|"
     "setup|user|sys|system|serial|seq|sequential|baseline) ",
     CLAIM_PART_TIME},
    {"", CLAIM_SOME_TIME},
};

static const struct {
    const char *pattern, *cells;
} failures[] = {
    {"^(job )?state $",
     "^(fail|timeout|cancel|out.of.me|(node|boot).fail|deadline|preempt|requeue|suspend|running|"
     "pending)"},
    {"^(exit|return) ?(code|status) $", "^[-0:]*[1-9]"},
    {"^success $", "^(false|no|0)$"},
    {"^error occurred $", "^true$"},
};

/* "numThreads" gives "num threads ". */
static char *words_of(const char *text) {
    const GRegex *gaps =
        text_regex("([^A-Za-z0-9\\x{80}-\\x{10FFFF}]|\\xA0)+|(?<=[a-z])(?=[A-Z])", 0);
    g_autofree char *ended = g_strconcat(text, " ", NULL);
    g_autofree char *words = g_regex_replace_literal(gaps, ended, -1, 0, " ", 0, NULL);
    return g_ascii_strdown(g_strchug(words), -1);
}

enum meaning name_meaning(const char *name) {
    g_autofree char *words = words_of(name);
    for (size_t i = 0; i < G_N_ELEMENTS(meanings); i++)
        if (has_match(meanings[i].pattern, words))
            return meanings[i].meaning;
    return MEANS_NOTHING;
}

bool name_role(const char *name, enum role *role) {
    /* Of the keys that only a sweep or a command has, these mean the same in anyone's file. */
    const char *keys = "(?-i)^(workload|size|steps|seed|variant|parallel|modules)$";
    const char *measured = "(?-i)^(working_set|ceiling_(bandwidth|note)|timer_resolution|placement|"
                           "oversubscribed|counters_note)$";
    const struct option_spec *spec = options_find(launch_keys, name),
                             *metric = options_find(standard_metrics, name);
    if (has_match(keys, name) || family_member(FAMILY_ENV, name))
        spec =
            options_find_key((const struct option_spec *[]){sweep_keys, command_keys, NULL}, name);
    if (spec && role_identifies(spec->role))
        *role = spec->role;
    else if (has_match(measured, name) || g_str_has_prefix(name, COUNTER_PREFIX) ||
             (metric && g_strcmp0(metric->stack, "phases") == 0))
        *role = ROLE_METRIC;
    else
        return false;
    return true;
}

bool name_is_rate(const char *text) {
    return has_match("((?<!hour|hours)/|(\\b|_)per)[ _]*([a-z]+_)?"
                     "([mun]?s|sec|seconds?|min|minute|hour|day)\\b|flops\\b|[il]ups\\b|"
                     "\\b([kmgt]i?bps|iops|fps)\\b|throughput|bandwidth|^rate$",
                     text);
}

/* Whether it is a unit of time that is nothing else: an m may be metres, and an h a height. */
static bool name_is_time_unit(const char *unit) {
    return number_unit_seconds(unit) > 0 && (unit[1] || g_ascii_tolower(*unit) == 's');
}

/* The "ms" of time_ms, time_ms_avg or ms/step, or "". Beside a word for time, a unit may stand
 * anywhere. In time_min, the min may be a minimum. */
static char *name_time_unit(const char *name, bool is_time) {
    g_autofree char *joined = words_of(name);
    g_auto(GStrv) words = g_strsplit(g_strchomp(joined), " ", -1);
    for (size_t i = 0; words[i]; i++) {
        const char *word = words[i], *next = words[i + 1];
        const bool is_unit = is_time ? name_is_time_unit(word) || g_str_equal(word, "h")
                                     : name_is_time_unit(word) && (i || next || word[1]);
        const bool is_placed =
            is_time || !next || g_str_equal(next, "per") || (i == 0 && name[strlen(word)] == '/');
        if (is_unit && is_placed && !(i && g_str_equal(words[i - 1], "per")) &&
            !g_str_equal(word, "min") && !g_str_has_prefix(word, "day"))
            return g_strdup(word);
    }
    return g_strdup("");
}

/* `is_time` says that its words or its unit make it some time. */
static enum claim name_claim(const char *name, bool is_time) {
    g_autofree char *words = words_of(name);
    for (size_t i = 0; is_time && i < G_N_ELEMENTS(claims); i++)
        if (has_match(claims[i].pattern, words))
            return claims[i].claim;
    return has_match("^(mean|median|avg|average) $", words) ? CLAIM_AVERAGE : CLAIM_NONE;
}

const char *name_failure_pattern(const char *name) {
    g_autofree char *words = words_of(name);
    for (size_t i = 0; i < G_N_ELEMENTS(failures); i++)
        if (has_match(failures[i].pattern, words))
            return failures[i].cells;
    return NULL;
}

/* ---- Headings ---- */

static bool has_family(const char *name) {
    return family_member(FAMILY_PARAM, name) || family_member(FAMILY_ENV, name) ||
           g_str_has_prefix(name, COUNTER_PREFIX);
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

/* Returns whether `--column` gave the name. */
static bool find_name(struct heading *heading, const struct import_options *options) {
    g_autofree char *whole = folded(heading->text), *stem = folded(heading->label);
    const bool is_bracketed = !g_str_equal(heading->text, heading->label);
    enum role role = ROLE_METRIC;
    const bool is_known =
        timings_is_fixed_column(g_strdelimit(stem, " -", '_')) || name_role(stem, &role);
    if (!has_family(whole) && !is_bracketed)
        g_strdelimit(whole, " ", '_');
    const char *name = is_known && !has_family(whole) ? stem : whole;
    bool is_replaced = g_str_equal(name, "source");
    for (char **mapping = options->columns; mapping && *mapping; mapping++) {
        const char *equals = strchr(*mapping, '=');
        g_autofree char *given = g_strndup(*mapping, (size_t)(equals - *mapping));
        g_autofree char *target = folded(given);
        if (heading_is(heading->text, equals + 1) || g_str_equal(name, equals + 1)) {
            heading->name = g_steal_pointer(&target);
            return true;
        }
        is_replaced |= g_str_equal(name, target);
    }
    heading->name = g_strconcat(is_replaced ? "file." : "", name, NULL);
    return false;
}

static enum claim claim_of(const struct heading *heading, const struct import_options *options) {
    if (g_str_equal(heading->name, METRIC_TIME))
        return CLAIM_SECONDS;
    if (heading->is_given &&
        (name_is_time_unit(heading->name) || g_str_equal(heading->name, "rate")))
        return CLAIM_GIVEN;
    if (heading->is_given || has_family(heading->name))
        return CLAIM_NONE;
    if (heading->is_flagged)
        return heading_is_among(heading, options->metrics) ? CLAIM_METRIC : CLAIM_NONE;
    if (heading->is_rate)
        return CLAIM_RATE;
    return name_claim(heading->label,
                      heading->names_time
                          ? !*heading->unit || number_unit_seconds(heading->unit) > 0
                          : name_is_time_unit(heading->unit));
}

static char *unit_of(const struct heading *heading, const char *bracketed) {
    if (*bracketed)
        return g_strdup(bracketed);
    if (heading->is_rate) /* "GFLOP/s" is its own unit, and "throughput" has none */
        return g_strdup(has_match("/|ps$", heading->label) ? heading->label : "");
    g_autofree char *unit = name_time_unit(heading->label, heading->names_time);
    const bool is_given = heading->is_given && !g_str_equal(heading->name, METRIC_TIME) &&
                          name_is_time_unit(heading->name);
    return g_strdup(!*unit && is_given ? heading->name : unit);
}

struct heading heading_read(const char *text, const struct import_options *options) {
    const bool is_metric = g_str_has_prefix(text, TIMINGS_METRIC);
    const char *own = text + (is_metric ? strlen(TIMINGS_METRIC) : 0);
    struct heading heading = {.text = bare(own), .label = bare(own), .is_metric = is_metric};
    const char *unit = cut_unit(heading.label);
    heading.is_given = find_name(&heading, options);
    heading.is_flagged = heading.is_given || heading_is_among(&heading, options->keys) ||
                         heading_is_among(&heading, options->metrics) ||
                         heading_is_among(&heading, options->ignored);
    g_autofree char *words = words_of(heading.label);
    heading.names_time = has_match("\\b" TIME " ", words);
    /* "time/s" is a time in seconds. */
    heading.is_rate =
        *unit ? name_is_rate(unit) : !heading.names_time && name_is_rate(heading.text);
    heading.unit = unit_of(&heading, unit);
    heading.is_rate |= g_str_equal(heading.name, "rate");
    heading.claim = claim_of(&heading, options);
    if (is_metric && !heading.is_given) {
        g_free(heading.name);
        heading.name = g_strconcat(TIMINGS_METRIC, heading.label, NULL);
        heading.claim = CLAMP(heading.claim, CLAIM_METRIC, CLAIM_WHOLE_TIME);
        heading.claim = heading.claim == CLAIM_AVERAGE ? CLAIM_METRIC : heading.claim;
    }
    heading.own = timings_column_of(heading.name);
    heading.meaning = name_meaning(heading.name);
    return heading;
}

void heading_clear(struct heading *heading) {
    g_free(heading->text);
    g_free(heading->label);
    g_free(heading->name);
    g_free(heading->unit);
}
