/* Which points need a launch, in what order, and what that may cost. */
#include "jobs/run/schedule.h"

#include <math.h>
#include <string.h>

#include "common/model/groups.h"
#include "common/model/hosts.h"
#include "common/number.h"
#include "jobs/run/guess.h"

bool schedule_needs_launch(const struct point *point) {
    return !point->keys.imported && !point_awaits_rule(point) &&
           (schedule_needs_round(point) || point_lacks_profiles(point));
}

bool schedule_needs_round(const struct point *point) {
    if (point_has_hosts(point))
        return !point_is_finished(point) || point_has_demands(point) || point->has_new_hosts ||
               point_has_host_behind(point);
    const struct launch *last = point_last_launch(point);
    const bool is_settled = last && last->status == STATUS_SKIPPED && point->rounds;
    return !last || (last->status != STATUS_OK && last->kind == LAUNCH_ROUND && !is_settled) ||
           !point_is_finished(point) || point_has_demands(point);
}

struct slowest {
    const struct point *point;
    double seconds;
};

/* Points that differ only along one key, from small to large. */
struct series {
    const char *key;
    GPtrArray *points;
    GArray *slowest; /* struct slowest: up to each of the first points, as far as was asked */
};

struct series_member {
    struct series *series;
    guint index;
};

struct schedule {
    GPtrArray *series;   /* struct series */
    GHashTable *members; /* struct point -> struct series_member */
    struct groups *peers;
    struct guesses *guesses;
};

/* NaN if it is no number. */
static double place_along(const struct point *point, const char *key) {
    const char *text = record_get(point->request, key);
    uint64_t count = 0;
    double real = NAN;
    if (text && number_parse_count(text, &count))
        return (double)count;
    return text && number_parse_real(text, &real) ? real : NAN;
}

static guint count_places(const struct experiment *experiment, const char *key) {
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < experiment->points->len; i++) {
        const struct point *point = experiment->points->pdata[i];
        if (!isnan(place_along(point, key)))
            g_hash_table_add(places, (gpointer)record_get(point->request, key));
    }
    return g_hash_table_size(places);
}

/* The size if that varies; else the problem key that takes the most numbers. A larger seed is no
 * larger problem. */
static const char *series_key(const struct experiment *experiment) {
    const char *key = "size";
    guint most = 1;
    if (count_places(experiment, key) > most)
        return key;
    for (guint i = 0; i < experiment->columns->len; i++) {
        const struct column *column = experiment->columns->pdata[i];
        const bool may_grow = column->role == ROLE_PROBLEM && strcmp(column->name, "seed") != 0;
        const guint places = may_grow ? count_places(experiment, column->name) : 0;
        if (places > most) {
            most = places;
            key = column->name;
        }
    }
    return key;
}

static gint compare_places(gconstpointer a, gconstpointer b, gpointer series) {
    const char *key = ((const struct series *)series)->key;
    const double left = place_along(*(const struct point *const *)a, key),
                 right = place_along(*(const struct point *const *)b, key);
    return (left > right) - (left < right);
}

static void series_destroy(struct series *series) {
    g_ptr_array_unref(series->points);
    g_array_unref(series->slowest);
    g_free(series);
}

/* `keys` keeps the series_key of each experiment. */
static bool name_series(GString *name, const void *item, const void *keys) {
    const struct point *point = item;
    const char *along = g_hash_table_lookup((GHashTable *)keys, point->experiment);
    if (isnan(point->keys.stop_above) || isnan(place_along(point, along)))
        return false;
    const struct key_set series = keys_of_series(along, NULL);
    group_name_add_keys(name, point, &series);
    return true;
}

static void add_series(struct schedule *schedule, GPtrArray *points, const char *key) {
    struct series *series = g_new(struct series, 1);
    *series = (struct series){key, g_ptr_array_ref(points),
                              g_array_new(false, false, sizeof(struct slowest))};
    g_ptr_array_add(schedule->series, series);
    g_ptr_array_sort_with_data(points, compare_places, series);
    for (struct series_member member = {series, 0}; member.index < points->len; member.index++)
        g_hash_table_insert(schedule->members, points->pdata[member.index],
                            g_memdup2(&member, sizeof member));
}

/* Under weak scaling the problem grows with the cores, so there it counts as it was asked for. */
static bool name_peers(GString *name, const void *item, G_GNUC_UNUSED const void *context) {
    const struct point *point = item;
    if (point_is_searched(point) || point->keys.scaling != SCALING_WEAK) {
        group_name_add(name, point->problem,
                       point_is_searched(point) ? point_objective(point) : NULL);
    } else {
        group_name_add(name, point->experiment->name, NULL);
        group_name_add_keys(name, point, &KEYS_OF_ASKED_PROBLEM);
    }
    return true;
}

struct schedule *schedule_create(const GPtrArray *points) {
    struct schedule *schedule = g_new(struct schedule, 1);
    *schedule = (struct schedule){g_ptr_array_new_with_free_func((GDestroyNotify)series_destroy),
                                  g_hash_table_new_full(NULL, NULL, NULL, g_free),
                                  groups_create(points, name_peers, NULL), guesses_create(points)};
    g_autoptr(GHashTable) keys = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < points->len; i++) {
        const struct point *point = points->pdata[i];
        if (!isnan(point->keys.stop_above) && !g_hash_table_contains(keys, point->experiment))
            g_hash_table_insert(keys, point->experiment, (gpointer)series_key(point->experiment));
    }
    g_autoptr(Groups) series = groups_create(points, name_series, keys);
    for (guint i = 0; i < series->all->len; i++) {
        GPtrArray *members = series->all->pdata[i];
        const struct point *first = members->pdata[0];
        add_series(schedule, members, g_hash_table_lookup(keys, first->experiment));
    }
    return schedule;
}

const GPtrArray *schedule_peers(const struct schedule *schedule, const struct point *point) {
    return groups_holding(schedule->peers, point);
}

double schedule_place(const struct schedule *schedule, const struct point *point) {
    const GPtrArray *peers = schedule_peers(schedule, point);
    for (guint i = 0; i < peers->len; i++) {
        const struct series_member *member =
            g_hash_table_lookup(schedule->members, peers->pdata[i]);
        if (member)
            return place_along(peers->pdata[i], member->series->key);
    }
    return -INFINITY;
}

void schedule_destroy(struct schedule *schedule) {
    if (!schedule)
        return;
    g_ptr_array_unref(schedule->series);
    g_hash_table_unref(schedule->members);
    groups_destroy(schedule->peers);
    guesses_destroy(schedule->guesses);
    g_free(schedule);
}

void schedule_note_launches(struct schedule *schedule, const struct point *point) {
    const struct series_member *member = g_hash_table_lookup(schedule->members, point);
    if (member && member->index < member->series->slowest->len)
        g_array_set_size(member->series->slowest, member->index);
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

static struct slowest slowest_of_first(struct series *series, guint count) {
    GArray *known = series->slowest;
    while (known->len < count) {
        const struct point *point = series->points->pdata[known->len];
        struct slowest slowest = {point, longest_time(point)};
        if (known->len &&
            g_array_index(known, struct slowest, known->len - 1).seconds >= slowest.seconds)
            slowest = g_array_index(known, struct slowest, known->len - 1);
        g_array_append_val(known, slowest);
    }
    return count ? g_array_index(known, struct slowest, count - 1) : (struct slowest){0};
}

char *schedule_is_too_large(const struct schedule *schedule, const struct point *point) {
    const struct series_member *member = g_hash_table_lookup(schedule->members, point);
    if (!member || point->rounds)
        return NULL;
    struct series *series = member->series;
    guint smaller = member->index;
    while (smaller && compare_places(&series->points->pdata[smaller - 1], &point, series) == 0)
        smaller--;
    const struct slowest slowest = slowest_of_first(series, smaller);
    if (!slowest.point || slowest.seconds <= point->keys.stop_above)
        return NULL;
    return g_strdup_printf("%s %s took %s, which is above stop_above", series->key,
                           record_get(slowest.point->request, series->key),
                           number_duration(slowest.seconds).text);
}

bool schedule_is_open(const struct schedule *schedule, const struct point *point) {
    if (point_status(point) != STATUS_SKIPPED)
        return schedule_needs_launch(point);
    g_autofree char *reason = schedule_is_too_large(schedule, point);
    return !reason;
}

const struct point *schedule_leader(const struct schedule *schedule, const struct point *point) {
    const struct series_member *member = g_hash_table_lookup(schedule->members, point);
    return member ? member->series->points->pdata[0] : point;
}

struct cost schedule_cost(const struct schedule *schedule, const struct point *point) {
    const double forecast = point->rounds ? NAN : guesses_launch_seconds(schedule->guesses, point);
    const struct cost cost = cost_of(point, schedule_needs_round(point), forecast);
    g_autofree char *too_large = schedule_is_too_large(schedule, point);
    return too_large ? (struct cost){.each = cost.each} : cost;
}

bool schedule_has_time(const struct schedule *schedule, const struct point *point, double seconds) {
    return seconds == INFINITY || schedule_cost(schedule, point).needed < seconds;
}
