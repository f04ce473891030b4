/* How long a launch will take of a point that has had none, by the points that have. */
#include "jobs/run/guess.h"

#include <math.h>
#include <string.h>

#include "common/model/groups.h"
#include "common/statistics/forecast.h"

struct guesses {
    GPtrArray *launched;
    GHashTable *series;    /* one key or two -> the struct groups of the series along them */
    GHashTable *forecasts; /* a series -> struct forecast */
};

struct guesses *guesses_create(const GPtrArray *points) {
    struct guesses *guesses = g_new(struct guesses, 1);
    guesses->launched = g_ptr_array_new();
    guesses->series =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)groups_destroy);
    guesses->forecasts = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)forecast_unref);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < points->len; i++) {
        struct experiment *experiment = ((const struct point *)points->pdata[i])->experiment;
        if (!experiment || !g_hash_table_add(seen, experiment))
            continue;
        for (guint p = 0; p < experiment->points->len; p++) {
            struct point *point = experiment->points->pdata[p];
            if (point->rounds && g_hash_table_add(seen, point))
                g_ptr_array_add(guesses->launched, point);
        }
    }
    return guesses;
}

void guesses_destroy(struct guesses *guesses) {
    if (!guesses)
        return;
    g_ptr_array_unref(guesses->launched);
    g_hash_table_unref(guesses->series);
    g_hash_table_unref(guesses->forecasts);
    g_free(guesses);
}

static bool identifies(const struct point *point, const char *key) {
    const struct column *column = experiment_column(point->experiment, key);
    return column && role_identifies(column->role);
}

static struct datum place_of(const struct point *point, const char *const along[LAW_KEYS]) {
    return (struct datum){.keys = {keys_number(&point->keys, along[0]),
                                   along[1] ? keys_number(&point->keys, along[1]) : 0}};
}

static enum key_kind kind_of(const struct point *point, const char *key) {
    if (!key || !identifies(point, key) || !(keys_number(&point->keys, key) > 0))
        return KIND_NONE;
    if (experiment_column(point->experiment, key)->role != ROLE_RESOURCE)
        return KIND_SIZE;
    return point->keys.scaling == SCALING_WEAK ? KIND_WEAK : KIND_STRONG;
}

/* The launched points that differ from this one only in these keys, or NULL. */
static GPtrArray *series_of(struct guesses *guesses, const struct point *point,
                            const char *const along[LAW_KEYS]) {
    const struct key_set set = keys_of_series(along[0], along[1]);
    g_autofree char *keys = g_strjoin("\n", along[0], along[1], NULL);
    struct groups *all = g_hash_table_lookup(guesses->series, keys);
    if (!all) {
        all = groups_of_points(guesses->launched, &set);
        g_hash_table_insert(guesses->series, g_steal_pointer(&keys), all);
    }
    g_autoptr(GString) name = g_string_new(NULL);
    group_name_add_keys(name, point, &set);
    return groups_named(all, name);
}

static struct forecast *forecast_launches(const GPtrArray *series, const struct point *like,
                                          const char *const along[LAW_KEYS]) {
    g_autofree struct datum *data = g_new(struct datum, series->len);
    for (guint i = 0; i < series->len; i++) {
        const struct point *point = series->pdata[i];
        data[i] = place_of(point, along);
        data[i].value = point->spent / point->rounds;
    }
    return forecast_create(
        &(struct law_fit_data){.kinds = {kind_of(like, along[0]), kind_of(like, along[1])},
                               .points = data,
                               .count = series->len});
}

static double guess_along(struct guesses *guesses, const struct point *point, const char *first,
                          const char *second) {
    const char *const along[] = {first, second};
    GPtrArray *series = series_of(guesses, point, along);
    if (!series)
        return NAN;
    struct forecast *forecast = g_hash_table_lookup(guesses->forecasts, series);
    if (!forecast) {
        forecast = forecast_launches(series, point, along);
        g_hash_table_insert(guesses->forecasts, series, forecast);
    }
    const struct datum place = place_of(point, along);
    return forecast_judge(forecast, place.keys) == FORECAST_SOUND
               ? forecast_at(forecast, place.keys).median
               : NAN;
}

double guesses_launch_seconds(struct guesses *guesses, const struct point *point) {
    const size_t keys = guesses->launched->len >= FIT_FEWEST ? record_size(point->request) : 0;
    double seconds = NAN;
    for (size_t a = 0; a < keys && isnan(seconds); a++)
        if (kind_of(point, record_name_at(point->request, a)) != KIND_NONE)
            seconds = guess_along(guesses, point, record_name_at(point->request, a), NULL);
    for (size_t pair = 0; pair < keys * keys && isnan(seconds); pair++) {
        const char *first = record_name_at(point->request, pair / keys),
                   *second = record_name_at(point->request, pair % keys);
        const enum key_kind kind = kind_of(point, first);
        if ((kind == KIND_STRONG || kind == KIND_WEAK) && kind_of(point, second) == KIND_SIZE)
            seconds = guess_along(guesses, point, first, second);
    }
    return seconds;
}
