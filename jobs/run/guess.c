/* How long a launch will take of a point that has had none, by the points that have. */
#include "jobs/run/guess.h"

#include <math.h>
#include <string.h>

#include "common/forecast/forecast.h"
#include "common/model/groups.h"

struct guesses {
    GPtrArray *launched;
    GHashTable *series;    /* the keys that it runs along -> (its name -> struct datum) */
    GHashTable *forecasts; /* a series' array -> struct forecast */
};

struct guesses *guesses_create(const GPtrArray *points) {
    struct guesses *guesses = g_new(struct guesses, 1);
    guesses->launched = g_ptr_array_new();
    guesses->series =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
    guesses->forecasts = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)forecast_destroy);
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

static char *series_name(const struct point *point, const char *const along[LAW_KEYS]) {
    const struct key_set series = keys_of_series(along[0], along[1]);
    GString *name = g_string_new(NULL);
    group_name_add_keys(name, point, &series);
    return g_string_free(name, false);
}

static struct datum place_of(const struct point *point, const char *const along[LAW_KEYS]) {
    return (struct datum){.keys = {keys_number(&point->keys, along[0]),
                                   along[1] ? keys_number(&point->keys, along[1]) : 0}};
}

static GHashTable *series_along(struct guesses *guesses, const char *const along[LAW_KEYS]) {
    g_autofree char *keys = g_strjoin("\n", along[0], along[1], NULL);
    GHashTable *all = g_hash_table_lookup(guesses->series, keys);
    if (all)
        return all;
    all = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    g_hash_table_insert(guesses->series, g_steal_pointer(&keys), all);
    for (guint i = 0; i < guesses->launched->len; i++) {
        const struct point *point = guesses->launched->pdata[i];
        g_autofree char *name = series_name(point, along);
        GArray *series = g_hash_table_lookup(all, name);
        if (!series)
            g_hash_table_insert(all, g_steal_pointer(&name),
                                series = g_array_new(false, false, sizeof(struct datum)));
        struct datum datum = place_of(point, along);
        datum.value = point->spent / point->rounds;
        g_array_append_val(series, datum);
    }
    return all;
}

static enum key_kind kind_of(const struct point *point, const char *key) {
    if (!key || !identifies(point, key) || !(keys_number(&point->keys, key) > 0))
        return KIND_NONE;
    if (experiment_column(point->experiment, key)->role != ROLE_RESOURCE)
        return KIND_SIZE;
    return point->keys.scaling == SCALING_WEAK ? KIND_WEAK : KIND_STRONG;
}

static double guess_along(struct guesses *guesses, const struct point *point, const char *first,
                          const char *second) {
    const char *const along[] = {first, second};
    g_autofree char *name = series_name(point, along);
    GArray *series = g_hash_table_lookup(series_along(guesses, along), name);
    if (!series)
        return NAN;
    struct forecast *forecast = g_hash_table_lookup(guesses->forecasts, series);
    if (!forecast) {
        forecast = forecast_create(
            &(struct forecast_data){.kinds = {kind_of(point, first), kind_of(point, second)},
                                    .points = (const struct datum *)series->data,
                                    .count = series->len});
        g_hash_table_insert(guesses->forecasts, series, forecast);
    }
    const struct datum place = place_of(point, along);
    return forecast_judge(forecast, place.keys) == FORECAST_SOUND
               ? forecast_at(forecast, place.keys).median
               : NAN;
}

double guesses_launch_seconds(struct guesses *guesses, const struct point *point) {
    const size_t keys = guesses->launched->len >= FORECAST_FEWEST ? record_size(point->request) : 0;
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
