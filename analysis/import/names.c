/* The usual names of columns. */
#include "analysis/import/names.h"

#include "common/keys.h"
#include "common/number.h"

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
    "^((n|nb|no|num|number|parameter) ?)?(of )?((mpi|omp|openmp) ?)?(num )?(" things ") (used )?$"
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
    {{.text = COUNT_OF("threads( per (rank|task|proc|process|core))?|thread count|nthread|"
                       "cpus per task")},
     MEANS_THREADS},
    {{.text = COUNT_OF("nodes|node count")}, MEANS_NODES},
    {{.text = COUNT_OF("p|pes|tasks|gpus|jobs")}, MEANS_PERHAPS_PROCESSORS},
    {{.text = "^(n|size|(problem|input|grid|matrix|array|data) ?(size|length)) $"}, MEANS_SIZE},
    {{.text = "^(algo|algorithm|impl|implementation|method|version|compiler|flags|library|language|"
              "schedule|machine|command) $"},
     MEANS_METHOD},
    {{.text = "^(time )?units? $"}, MEANS_UNIT},
    {{.text = "^(mean|median|avg|average|min|max|std|stddev|stdev|sd|user|sys|system|relative|"
              "speed ?up|"
              "efficiency) $"},
     MEANS_STATISTIC},
    {{.text =
          "^((run|trial|repeat|repetition|replicate|iteration|epoch|sample|attempt|id|index) )?$"},
     MEANS_COUNTER},
    {{.text = "^(date|timestamp|started|comments?|notes?|remarks?|job ?id|error message) $"},
     MEANS_REMARK},
};

/* The first that matches the name of some time says how good a measure it is. */
static struct {
    struct pattern pattern;
    enum claim claim;
} claims[] = {
    {{.text = "\\b(date ?time|time (steps?|limit|stamp|units?|out|cycles|ticks)|start|end|"
              "std|stddev|stdev|sd|err|error|ci|ratio|percent) "},
     CLAIM_NONE},
    {{.text = TIME_WITH("")}, CLAIM_WHOLE_TIME},
    {{.text = TIME_WITH("|median")}, CLAIM_MEDIAN_TIME},
    {{.text = TIME_WITH("|mean|avg|average")}, CLAIM_MEAN_TIME},
    {{.text =
          "^(?=.*time).*\\b(comm|communication|mpi|io|halo|wait|idle|sync|transfer|overhead|init|"
          "setup|user|sys|system|serial|seq|sequential|baseline) "},
     CLAIM_PART_TIME},
    {{.text = ""}, CLAIM_SOME_TIME},
};

static struct {
    struct pattern pattern;
    const char *cells;
} failures[] = {
    {{.text = "^(job )?state $"}, "^(fail|timeout|cancel|out.of.mem|node.fail|running|pending)"},
    {{.text = "^(exit|return) ?(code|status) $"}, "^[-0:]*[1-9]"},
    {{.text = "^success $"}, "^(false|no|0)$"},
    {{.text = "^error occurred $"}, "^true$"},
};

static struct pattern some_time = {.text = "\\b" TIME " "},
                      average = {.text = "^(mean|median|avg|average) $"};

/* This one sees the heading as it was written. */
static struct pattern rate = {
    .text =
        "((?<!hour|hours)/|(\\b|_)per)[ _]*([a-z]+_)?([mun]?s|sec|second|min|minute|hour|day)\\b|"
        "flops\\b|[il]ups\\b|"
        "\\b([kmgt]i?bps|iops|fps)\\b|throughput|bandwidth|^rate$"};

/* "numThreads" gives "num threads ". */
static char *words_of(const char *text) {
    GString *words = g_string_new(NULL);
    for (const char *at = text; *at; at++) {
        const bool is_space = g_str_has_prefix(at, "\u00A0"); /* a no-break one, of two bytes */
        at += is_space;
        const bool is_letter = !is_space && (g_ascii_isalnum(*at) || (guchar)*at >= 0x80);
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

enum meaning name_meaning(const char *name) {
    g_autofree char *words = words_of(name);
    for (size_t i = 0; i < G_N_ELEMENTS(meanings); i++)
        if (matches(&meanings[i].pattern, words))
            return meanings[i].meaning;
    return MEANS_NOTHING;
}

bool name_role(const char *name, enum role *role) {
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

bool name_is_time(const char *name) {
    g_autofree char *words = words_of(name);
    return matches(&some_time, words);
}

bool name_is_rate(const char *text) {
    return matches(&rate, text);
}

bool name_is_time_unit(const char *unit) {
    return number_unit_seconds(unit) > 0 && (unit[1] || g_ascii_tolower(*unit) == 's');
}

/* Beside a word for time, a unit may stand anywhere. In time_min, the min may be a minimum. */
char *name_time_unit(const char *name) {
    g_autofree char *joined = words_of(name);
    const bool is_time = matches(&some_time, joined);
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

enum claim name_claim(const char *name, bool is_time) {
    g_autofree char *words = words_of(name);
    for (size_t i = 0; is_time && i < G_N_ELEMENTS(claims); i++)
        if (matches(&claims[i].pattern, words))
            return claims[i].claim;
    return matches(&average, words) ? CLAIM_AVERAGE : CLAIM_NONE;
}

const char *name_failure_pattern(const char *name) {
    g_autofree char *words = words_of(name);
    for (size_t i = 0; i < G_N_ELEMENTS(failures); i++)
        if (matches(&failures[i].pattern, words))
            return failures[i].cells;
    return NULL;
}
