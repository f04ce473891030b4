/* Which points need a launch, in what order, and what that may cost. */
#include "jobs/run/schedule.h"

#include <math.h>
#include <string.h>

#include "common/model/sampling.h"
#include "common/number.h"
#include "jobs/plan/columns.h"

bool schedule_needs_launch(const struct point *point) {
    const struct launch *last = point_last_launch(point);
    return !last || last->status != STATUS_OK || !point_is_finished(point) ||
           point_has_demands(point);
}

struct schedule {
    GHashTable *series_of; /* struct point -> the array of its series, by size */
};

/* All that identifies it but its size and what is zipped with that. Resources count as resolved,
 * and the rest as asked for, since a driver derives keys from the size. */
static char *series_name(const struct point *point) {
    GString *name = g_string_new(point->experiment->name);
    const bool size_is_zipped = columns_is_zipped(point->request, "size");
    for (size_t i = 0; i < record_size(point->request); i++) {
        const char *key = record_name_at(point->request, i),
                   *value = record_get(point->values, key);
        const struct column *column = experiment_column(point->experiment, key);
        if (value && column && role_identifies(column->role) && strcmp(key, "size") != 0 &&
            !(size_is_zipped && columns_is_zipped(point->request, key)))
            g_string_append_printf(
                name, "\n%s=%s", key,
                column->role == ROLE_RESOURCE ? value : record_value_at(point->request, i));
    }
    return g_string_free(name, false);
}

static uint64_t size_of(const struct point *point) {
    return record_count(point->request, "size");
}

static gint compare_sizes(gconstpointer a, gconstpointer b) {
    const uint64_t left = size_of(*(const struct point *const *)a),
                   right = size_of(*(const struct point *const *)b);
    return (left > right) - (left < right);
}

struct schedule *schedule_create(const GPtrArray *points) {
    struct schedule *schedule = g_new(struct schedule, 1);
    schedule->series_of =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < points->len; i++) {
        struct point *point = points->pdata[i];
        if (!record_get(point->values, "stop_above"))
            continue;
        g_autofree char *name = series_name(point);
        GPtrArray *series = g_hash_table_lookup(by_name, name);
        if (!series)
            g_hash_table_insert(by_name, g_steal_pointer(&name), series = g_ptr_array_new());
        g_ptr_array_add(series, point);
        g_hash_table_insert(schedule->series_of, point, g_ptr_array_ref(series));
    }
    GHashTableIter all;
    g_hash_table_iter_init(&all, by_name);
    for (gpointer series = NULL; g_hash_table_iter_next(&all, NULL, &series);)
        g_ptr_array_sort(series, compare_sizes);
    return schedule;
}

GPtrArray *schedule_order(const struct schedule *schedule, const GPtrArray *points) {
    g_autoptr(GHashTable) left = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < points->len; i++)
        g_hash_table_add(left, points->pdata[i]);
    GPtrArray *ordered = g_ptr_array_sized_new(points->len);
    for (guint i = 0; i < points->len; i++) {
        const GPtrArray *series = g_hash_table_lookup(schedule->series_of, points->pdata[i]);
        if (!series)
            g_ptr_array_add(ordered, points->pdata[i]);
        else if (g_hash_table_contains(left, points->pdata[i]))
            for (guint j = 0; j < series->len; j++)
                if (g_hash_table_remove(left, series->pdata[j]))
                    g_ptr_array_add(ordered, series->pdata[j]);
    }
    return ordered;
}

void schedule_destroy(struct schedule *schedule) {
    if (schedule)
        g_hash_table_unref(schedule->series_of);
    g_free(schedule);
}

/* Any launch counts, not the median, so that the verdict never turns back as rounds come in. */
static double longest_time(const struct point *point) {
    double longest = 0;
    for (guint i = 0; i < point->launches->len; i++) {
        const struct launch *launch = point->launches->pdata[i];
        if (launch->status == STATUS_OK)
            longest = fmax(longest, launch_value(launch, METRIC_TIME));
    }
    const struct launch *last = point_last_launch(point);
    return last && (last->status == STATUS_TIMEOUT || last->status == STATUS_PENDING)
               ? fmax(longest, last->elapsed)
               : longest;
}

char *schedule_is_too_large(const struct schedule *schedule, const struct point *point) {
    const GPtrArray *series = g_hash_table_lookup(schedule->series_of, point);
    if (!series || point->rounds)
        return NULL;
    const double limit = record_real(point->values, "stop_above");
    for (guint i = 0; i < series->len && size_of(series->pdata[i]) < size_of(point); i++) {
        const double seconds = longest_time(series->pdata[i]);
        if (seconds > limit)
            return g_strdup_printf("size %s took %s, which is above stop_above",
                                   number_count(size_of(series->pdata[i])).text,
                                   number_duration(seconds).text);
    }
    return NULL;
}

bool schedule_is_open(const struct schedule *schedule, const struct point *point) {
    if (point_status(point) != STATUS_SKIPPED)
        return schedule_needs_launch(point);
    g_autofree char *reason = schedule_is_too_large(schedule, point);
    return !reason;
}

const struct point *schedule_leader(const struct schedule *schedule, const struct point *point) {
    const GPtrArray *series = g_hash_table_lookup(schedule->series_of, point);
    return series ? series->pdata[0] : point;
}

uint64_t schedule_launches_left(const struct point *point) {
    const uint64_t asked = record_count(point->values, "rounds"), done = point->rounds;
    const uint64_t rounds = asked ? asked : SAMPLING_FEWEST;
    return rounds > done ? rounds - done : 1;
}

double schedule_seconds_left(const struct point *point) {
    const double spent = point->spent;
    const uint32_t rounds = point->rounds;
    const double each = rounds ? spent / rounds : 1,
                 least = each * (double)schedule_launches_left(point);
    const struct stopping_rule rule = sampling_rule(point->values);
    return rule.rounds ? least : fmax(least, rule.budget - spent + each);
}
