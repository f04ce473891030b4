/* A program's own timers: metrics, or the rows of one, that are the parts of its time. */
#include "analysis/study/timers.h"

#include "analysis/study/axes.h"
#include "common/number.h"
#include "common/text.h"

#include <math.h>

/* A table of more rows is hardly one of timers. */
enum { MOST_TIMERS = 256 };

/* Timers leave some of the time out, and have errors of their own. Without a unit or a name of
 * time, little else than their sum shows what they are. */
static const double LEAST_SUM = 0.5, LEAST_BARE_SUM = 0.8, MOST_SUM = 1.1;

static bool has_name(const char *pattern, const char *name) {
    return g_regex_match(text_regex(pattern, G_REGEX_CASELESS | G_REGEX_RAW), name, 0, NULL);
}

static bool is_total(const char *name) {
    return has_name(
        "^((total|overall|sum|all)([ _]?(run|wall)?[ _]?(time|seconds))?|loop|seconds)$", name);
}

static int heaviest_first(const void *left, const void *right) {
    const struct timer *a = left, *b = right;
    return (a->weight < b->weight) - (a->weight > b->weight);
}

static GArray *no_timers(void) {
    return g_array_new(false, false, sizeof(struct timer));
}

/* Adds a timer for each row that the metric has at these points, but for a total. */
static void add_timers(GArray *timers, const struct metric *metric, const GPtrArray *points,
                       const struct own_chart *chart) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < points->len; i++) {
        const struct entry *entry = points->pdata[i];
        for (guint m = 0;
             m < entry->point->measurements->len && (chart || timers->len <= MOST_TIMERS); m++) {
            const struct measurement *each = entry->point->measurements->pdata[m];
            if (each->metric != metric->name || g_hash_table_contains(seen, each->at) ||
                !chart_picks(chart, entry, each->at))
                continue;
            g_hash_table_add(seen, (char *)each->at);
            g_autofree char *row = each->at ? coordinates_title(each->at) : NULL;
            const char *name = !row                     ? metric_title(metric)
                               : strchr(each->at, '\t') ? row
                                                        : strchr(row, '=') + 1;
            const struct timer timer = {metric, each->at, g_intern_string(name), 0};
            if (!is_total(row ? name : metric->name))
                g_array_append_val(timers, timer);
        }
    }
}

/* Of more than a stack has room for, the lightest come last. Takes the array. */
static GArray *ordered(GArray *timers, const GPtrArray *points) {
    if (timers->len <= MOST_PARTS)
        return timers;
    for (guint i = 0; i < points->len; i++) {
        const double sum = timers_sum(timers, points->pdata[i]);
        for (guint t = 0; t < timers->len && sum > 0; t++) {
            struct timer *timer = &g_array_index(timers, struct timer, t);
            timer->weight = fmax(timer->weight, timer_seconds(timer, points->pdata[i]) / sum);
        }
    }
    g_array_sort(timers, heaviest_first);
    return timers;
}

GArray *timers_of_chart(const struct own_chart *chart, const GPtrArray *points) {
    GArray *timers = no_timers();
    g_auto(GStrv) names = g_strsplit(chart->y, ",", -1);
    for (char **name = names; *name; name++) {
        const guint before = timers->len;
        for (guint i = 0; i < points->len && timers->len == before; i++) {
            const struct section *section = ((const struct entry *)points->pdata[i])->section;
            const bool is_new =
                !i || section != ((const struct entry *)points->pdata[i - 1])->section;
            if (is_new && section_metric_called(section, *name))
                add_timers(timers, section_metric_called(section, *name), points, chart);
        }
    }
    return ordered(timers, points);
}

/* Whether their sum is from `least` of the time to about all of it, wherever they were measured. */
static bool add_up(const GArray *timers, const GPtrArray *points, double least) {
    bool is_seen = false;
    for (guint i = 0; i < points->len && timers->len > 1 && timers->len <= MOST_TIMERS; i++) {
        const struct entry *entry = points->pdata[i];
        const double share = timers_sum(timers, entry) / entry->value.median;
        if (share > MOST_SUM || (share > 0 && share < least))
            return false;
        is_seen |= share > 0;
    }
    return is_seen;
}

/* What takes the whole time at every point is no part of it. Of bare numbers, neither is a count, a
 * constant, or one that is always tiny, such as a residual. */
static bool may_be_timer(const struct metric *metric, const GPtrArray *points, bool is_time) {
    const struct timer timer = {metric, NULL, NULL, 0};
    bool is_part = false;
    for (guint i = 0; i < points->len; i++) {
        const struct entry *entry = points->pdata[i];
        const double seconds = timer_seconds(&timer, entry), share = seconds / entry->value.median;
        is_part |=
            share > (is_time ? 0 : 0.01) && share < 0.98 &&
            (is_time || (seconds != floor(seconds) &&
                         seconds != timer_seconds(&timer, points->pdata[i ? 0 : points->len - 1])));
    }
    return is_part;
}

static GArray *recognised(const struct section *section) {
    const GPtrArray *points = section->points->measured;
    g_autoptr(GArray) timed = no_timers(), bare = no_timers();
    for (guint m = 0; m < section->experiment->metrics->len; m++) {
        const struct metric *metric = section_metric_at(section, m);
        const bool is_time = *metric->unit ? number_unit_seconds(metric->unit) > 0
                                           : has_name("time|seconds|^t_", metric->name);
        if (metric == section->points->metric || g_str_equal(metric->name, METRIC_WORK) ||
            *metric_help(metric) || *metric->stack || (*metric->unit && !is_time))
            continue;
        g_autoptr(GArray) rows = no_timers();
        add_timers(rows, metric, points, NULL);
        const char *at = rows->len ? g_array_index(rows, struct timer, 0).at : NULL;
        /* The start of a short program may take longer than all that it times. */
        const bool is_named =
            at && has_name("^(timer|section|phase|region|part|stage|routine)=", at);
        if (at && !has_name("=[-+.0-9]+$|\t", at) &&
            add_up(rows, points,
                   is_named  ? 0
                   : is_time ? LEAST_SUM
                             : LEAST_BARE_SUM))
            return g_steal_pointer(&rows);
        if (!at && may_be_timer(metric, points, is_time))
            g_array_append_vals(is_time ? timed : bare, rows->data, rows->len);
    }
    return add_up(timed, points, LEAST_SUM)       ? g_steal_pointer(&timed)
           : add_up(bare, points, LEAST_BARE_SUM) ? g_steal_pointer(&bare)
                                                  : no_timers();
}

GArray *section_timers(const struct section *section) {
    const GPtrArray *points = section->points->measured;
    for (guint c = 0; section->own_charts && c < section->own_charts->len; c++) {
        const struct own_chart *chart = section->own_charts->pdata[c];
        g_autoptr(GArray) timers = chart->stack ? timers_of_chart(chart, points) : no_timers();
        /* Shoal's own phases have their table and their finding already. */
        if (timers->len > 1 && !*g_array_index(timers, struct timer, 0).metric->stack)
            return g_steal_pointer(&timers);
    }
    return ordered(recognised(section), points);
}
