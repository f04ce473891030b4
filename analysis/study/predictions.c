/* The answers to --forecast: one for each series and each combination of the targets. */
#include "analysis/study/predictions.h"

#include "analysis/study/axes.h"
#include "common/error.h"
#include "common/sweep/values.h"
#include "common/text.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

/* ---- The targets ---- */

enum { MOST_VALUES = 64 };

struct targets {
    size_t count;
    char *names[LAW_KEYS];
    GArray *values[LAW_KEYS]; /* double, rising */
};

/* Counts first, for 64Ki and 1M. */
static GPtrArray *expand(const char *name, const char *text, GError **error) {
    const struct ini_entry entry = {(char *)name, (char *)text, (char *)"--forecast", INI_TYPED};
    GPtrArray *values =
        values_expand(&(struct option_spec){name, OPTION_COUNT, .min = 1}, &entry, 0, NULL);
    return values
               ? values
               : values_expand(&(struct option_spec){name, .type = OPTION_REAL}, &entry, 0, error);
}

static bool add_values(GArray *values, const char *name, const char *text, GError **error) {
    g_autoptr(GPtrArray) texts = expand(name, text, error);
    if (!texts)
        return false;
    for (guint i = 0; i < texts->len && values->len <= MOST_VALUES; i++) {
        double value = 0;
        bool known = false;
        if (!number_parse_real(texts->pdata[i], &value) || value <= 0)
            return bad_input(error, "--forecast: %s must be above 0, not %s", name,
                             (const char *)texts->pdata[i]);
        for (guint v = 0; v < values->len; v++)
            known |= doubles_of(values)[v] == value;
        if (!known)
            g_array_append_val(values, value);
    }
    gsl_sort(doubles_of(values), 1, values->len);
    return (texts->len && values->len <= MOST_VALUES) ||
           bad_input(error, "--forecast: give 1 to %d values of %s", MOST_VALUES, name);
}

static bool targets_parse(struct targets *targets, const char *const *texts, GError **error) {
    for (; texts && *texts; texts++) {
        g_auto(GStrv) parts = g_strsplit(*texts, "=", 2);
        if (g_strv_length(parts) != 2 || !*g_strstrip(parts[0]))
            return bad_input(error,
                             "--forecast: expected KEY=VALUES, such as cores=256,1024, not \"%s\"",
                             *texts);
        size_t k = 0;
        while (k < targets->count && !g_str_equal(targets->names[k], parts[0]))
            k++;
        if (k == LAW_KEYS)
            return bad_input(error,
                             "--forecast: a law has at most two keys; leave out %s, %s or %s",
                             targets->names[0], targets->names[1], parts[0]);
        if (k == targets->count) {
            targets->names[targets->count++] = g_strdup(parts[0]);
            targets->values[k] = g_array_new(false, false, sizeof(double));
        }
        if (!add_values(targets->values[k], parts[0], g_strstrip(parts[1]), error))
            return false;
    }
    return true;
}

static void targets_clear(struct targets *targets) {
    for (size_t k = 0; k < targets->count; k++) {
        g_free(targets->names[k]);
        g_array_unref(targets->values[k]);
    }
}

/* Whether this key counts the processors under another name, or in larger units such as nodes. */
static bool is_processors(const struct section *section, const char *name) {
    const GPtrArray *entries = section->objective->measured;
    if (!section->processors || view_sweeps(section->objective, name))
        return false;
    if (!section_key(section, name))
        return g_str_equal(name, KEY_NAME(cores)) && !section_counts(section, KEY_NAME(nodes)) &&
               !section_counts(section, KEY_NAME(gpus));
    bool same = section_key(section, name)->role == ROLE_RESOURCE;
    if (same && entries_count_numbers(entries, name) > 1)
        return true;
    for (guint i = 0; same && i < entries->len; i++)
        same = entry_number(entries->pdata[i], name) == ((struct entry *)entries->pdata[i])->cores;
    return same;
}

static const char *named_key(const struct section *section, const char *name) {
    const GPtrArray *columns = section->experiment->columns;
    const char *found = NULL;
    for (guint k = 0; k < columns->len; k++) {
        const struct column *key = columns->pdata[k];
        if (g_str_equal(key->name, name) ||
            (!found && g_ascii_strcasecmp(key_short_name(key->name), name) == 0))
            found = key->name;
    }
    return found;
}

/* The key of a section that a name stands for, or NULL: `n` may be `param.n`, and `cores` is what
 * counts the processors. */
static const char *target_key(const struct section *section, const char *name) {
    const char *found = named_key(section, name);
    return is_processors(section, found ? found : name) ? section->processors : found;
}

static const struct entry *widest_below(const GPtrArray *series, double cores) {
    const struct entry *widest = NULL;
    for (guint i = 0; i < series->len; i++) {
        const struct entry *entry = series->pdata[i];
        if (entry->cores < cores && (!widest || entry->cores > widest->cores))
            widest = entry;
    }
    return widest;
}

/* How many of that key one of `name` is in a series, such as 32 cores for a node. NaN if the two do
 * not grow in step. Narrow points may fill only part of a node, so the two widest counts decide. */
static double target_scale(const GPtrArray *series, const char *name) {
    const struct section *section = entries_first(series)->section;
    const char *key = named_key(section, name);
    const struct entry *widest = widest_below(series, INFINITY);
    if (!key || !widest || g_str_equal(key, target_key(section, name)))
        return 1;
    const struct entry *next = widest_below(series, widest->cores);
    const double scale = widest->cores / entry_number(widest, key);
    for (guint i = 0; next && i < series->len; i++) {
        const struct entry *entry = series->pdata[i];
        if (entry->cores >= next->cores && entry->cores / entry_number(entry, key) != scale)
            return NAN;
    }
    return scale;
}

static bool check_name(const char *name, const GPtrArray *sections, GError **error) {
    g_autoptr(GPtrArray) numeric = g_ptr_array_new();
    for (guint s = 0; s < sections->len; s++) {
        const struct section *section = sections->pdata[s];
        const struct view *view = section->objective;
        const char *key = target_key(section, name);
        if (key && entries_count_numbers(view->entries, key))
            return true;
        for (guint k = 0; k < view->swept->len; k++) {
            const char *other = key_short_name(view->swept->pdata[k]);
            if (entries_count_numbers(view->entries, view->swept->pdata[k]) &&
                !g_ptr_array_find_with_equal_func(numeric, other, g_str_equal, NULL))
                g_ptr_array_add(numeric, (char *)other);
        }
    }
    g_autofree char *list = text_list(numeric, 8);
    return bad_input(error, "--forecast: no point has a number for \"%s\"; %s%s", name,
                     numeric->len ? "these results vary " : "these results vary no number", list);
}

/* Processors, nodes, ranks and threads come whole. */
static bool check_whole(const char *name, const GArray *values, const GPtrArray *sections,
                        GError **error) {
    bool is_count = false;
    for (guint s = 0; s < sections->len; s++) {
        const struct section *section = sections->pdata[s];
        const char *key = target_key(section, name);
        is_count |= key && (g_strcmp0(key, section->processors) == 0 ||
                            section_key(section, key)->role == ROLE_RESOURCE);
    }
    for (guint v = 0; is_count && v < values->len; v++)
        if (doubles_of(values)[v] != floor(doubles_of(values)[v]))
            return bad_input(error, "--forecast: %s must be a whole number, not %s", name,
                             number_real(doubles_of(values)[v]).text);
    return true;
}

static bool targets_check(const struct targets *targets, const GPtrArray *sections,
                          GError **error) {
    for (size_t k = 0; k < targets->count; k++)
        if (!check_name(targets->names[k], sections, error) ||
            !check_whole(targets->names[k], targets->values[k], sections, error))
            return false;
    for (guint s = 0; s < sections->len && targets->count == LAW_KEYS; s++) {
        const char *key = target_key(sections->pdata[s], targets->names[0]);
        if (key && g_strcmp0(key, target_key(sections->pdata[s], targets->names[1])) == 0)
            return bad_input(error, "--forecast: %s and %s are the same here; give one of them",
                             targets->names[0], targets->names[1]);
    }
    return true;
}

/* ---- The answers ---- */

/* One target, as a section knows it. The processors come first. */
struct question {
    size_t count;
    struct asked {
        const char *name, *key; /* as typed; the section's, or NULL */
        double value, scale;    /* as typed; see target_scale() */
    } asked[LAW_KEYS];
};

static double key_value(const struct asked *asked) {
    return asked->value * asked->scale;
}

static void prediction_destroy(struct prediction *prediction) {
    g_ptr_array_unref(prediction->series);
    record_destroy(prediction->keys);
    forecast_unref(prediction->forecast);
    g_free(prediction->name);
    g_free(prediction->place);
    g_free(prediction->model);
    g_free(prediction->note);
    g_free(prediction->next);
    g_free(prediction);
}

const char *section_hours_name(const struct section *section) {
    if (section_counts(section, KEY_NAME(gpus)))
        return "GPU-hours";
    return section_counts(section, KEY_NAME(nodes)) ? "node-hours" : "core-hours";
}

static struct record *shared_keys(const GPtrArray *series) {
    const struct entry *first = entries_first(series);
    const GPtrArray *columns = first->section->experiment->columns;
    struct record *keys = record_create();
    for (guint k = 0; k < columns->len; k++) {
        const struct column *key = columns->pdata[k];
        const char *value = entry_key(first, key->name);
        bool shared = value && (role_identifies(key->role) || view_sweeps(first->view, key->name));
        for (guint i = 1; shared && i < series->len; i++)
            shared = g_strcmp0(value, entry_key(series->pdata[i], key->name)) == 0;
        if (shared)
            record_set(keys, key->name, value);
    }
    return keys;
}

static struct prediction *begin(GPtrArray *series, const GPtrArray *naming,
                                const struct question *question) {
    struct prediction *prediction = g_new(struct prediction, 1);
    *prediction = (struct prediction){.series = g_ptr_array_ref(series),
                                      .keys = shared_keys(series),
                                      .name = entry_name(entries_first(series), naming),
                                      .value = NO_ESTIMATE,
                                      .hours = NO_ESTIMATE};
    GString *place = g_string_new(NULL);
    for (const struct asked *at = question->asked; at < question->asked + question->count; at++) {
        const struct number_text typed = key_value_text(at->value);
        const char *key = at->key && !isnan(at->scale) ? at->key : at->name;
        /* So many cores take whole nodes. */
        const struct number_text value =
            isnan(at->scale) || at->scale == 1 ? typed : key_value_text(ceil(key_value(at) - 1e-9));
        record_set(prediction->keys, key, value.text);
        if (g_ascii_strcasecmp(key_short_name(key), key_short_name(at->name)) != 0)
            record_set(prediction->keys, at->name, typed.text);
        if (at->scale > 1 || at->scale < 1)
            g_string_append_printf(place, "%s%s=%s", place->len ? ", " : "", at->name, typed.text);
        g_string_append_printf(place, "%s%s=%s", place->len ? ", " : "", key_short_name(key),
                               value.text);
    }
    prediction->place = g_string_free(place, false);
    return prediction;
}

/* The same question in the keys that the series varies; or why it has no answer. */
static char *reduce(const GPtrArray *series, const struct question *question,
                    struct question *reduced) {
    const struct entry *first = entries_first(series);
    for (const struct asked *at = question->asked; at < question->asked + question->count; at++) {
        const size_t values = at->key ? entries_count_numbers(series, at->key) : 0;
        if (!values)
            return g_strdup_printf("these points have no number for %s", at->name);
        if (isnan(at->scale))
            return g_strdup_printf("%s and %s do not grow in step here; ask for %s", at->name,
                                   at->key, at->key);
        if (values > 1 && !view_sweeps(first->view, at->key))
            return g_strdup_printf("%s follows from the other keys here; ask without it", at->name);
        if (values > 1)
            reduced->asked[reduced->count++] = *at;
        else if (entry_number(first, at->key) != key_value(at))
            return g_strdup_printf("only %s=%s was measured", at->name,
                                   key_value_text(entry_number(first, at->key) / at->scale).text);
    }
    return NULL;
}

/* Takes the keys of the question that the series varies. Where it varies both, but the target lies
 * on a line that was measured, that line is the better guide. */
static void choose_series(struct prediction *prediction, const struct question *question) {
    for (size_t k = 0; k < question->count; k++) {
        prediction->along[k] = question->asked[k].key;
        prediction->target[k] = key_value(&question->asked[k]);
    }
    for (size_t k = 0; k < LAW_KEYS && prediction->along[1]; k++) {
        g_autoptr(GPtrArray) line = g_ptr_array_new();
        for (guint i = 0; i < prediction->series->len; i++)
            if (entry_number(prediction->series->pdata[i], prediction->along[1 - k]) ==
                prediction->target[1 - k])
                g_ptr_array_add(line, prediction->series->pdata[i]);
        if (line->len < FIT_FEWEST)
            continue;
        g_ptr_array_unref(prediction->series);
        prediction->series = g_steal_pointer(&line);
        prediction->along[0] = prediction->along[k];
        prediction->target[0] = prediction->target[k];
        prediction->along[1] = NULL;
        prediction->target[1] = 0;
    }
}

/* The targets of a series share its forecasts, which `made` keeps by name. */
static struct forecast *forecast_of(const struct prediction *prediction,
                                    const struct metric *metric, GHashTable *made) {
    const char *const *along = prediction->along;
    g_autofree char *name = g_strdup_printf("%p %s\n%s\n%s", prediction->series->pdata[0],
                                            metric->name, along[0], along[1] ? along[1] : "");
    struct forecast *forecast = g_hash_table_lookup(made, name);
    if (!forecast) {
        forecast = series_forecast(prediction->series, metric, along[0], along[1]);
        g_hash_table_insert(made, g_steal_pointer(&name), forecast);
    }
    return forecast;
}

static const char *key_name(const struct prediction *prediction, size_t key) {
    return prediction->along[key] ? key_short_name(prediction->along[key]) : "";
}

static char *place_text(const struct prediction *prediction, const double keys[LAW_KEYS]) {
    GString *text = g_string_new(NULL);
    for (size_t k = 0; k < LAW_KEYS && prediction->along[k]; k++)
        g_string_append_printf(text, "%s%s=%s", k ? ", " : "", key_name(prediction, k),
                               key_value_text(keys[k]).text);
    return g_string_free(text, false);
}

static char *objection(const struct prediction *prediction, enum forecast_verdict verdict) {
    const char *first = key_name(prediction, 0), *second = key_name(prediction, 1);
    if (verdict == FORECAST_TOO_FEW && *second)
        return g_strdup_printf("it takes %d values each of %s and %s, and %d points",
                               FIT_FEWEST_OF_TWO, first, second, 2 * FIT_FEWEST_OF_TWO);
    if (verdict == FORECAST_TOO_FEW)
        return g_strdup_printf("it takes %d values of %s", FIT_FEWEST, first);
    if (verdict == FORECAST_NOT_POSITIVE)
        return g_strdup("a value is missing, zero, negative or out of all range");
    if (verdict == FORECAST_POOR_FIT)
        return g_strdup_printf("no law in both %s and %s fits the points", first, second);
    return g_strdup(verdict == FORECAST_UNSTEADY ? "the last points follow no steady trend"
                                                 : "it lies too far from the measured points");
}

static void set_hours(struct prediction *prediction, struct estimate seconds) {
    const char *processors = entries_first(prediction->series)->section->processors;
    const double hours = processors ? record_real(prediction->keys, processors) / 3600 : NAN;
    prediction->hours = estimate_times(seconds, hours);
}

/* The model, the note and the next point, which is at most a doubling from the nearest. */
static void explain(struct prediction *prediction) {
    const struct forecast *forecast = prediction->forecast;
    const struct law law = forecast_law(forecast, prediction->target);
    g_autofree char *cost =
        law_text(&law, (const char *[]){key_name(prediction, 0), key_name(prediction, 1)});
    prediction->model = g_strdup_printf(forecast->rate ? "1/(%s)" : "%s", cost);

    const double *origin = forecast_origin(forecast, prediction->target)->keys;
    g_autofree char *place = place_text(prediction, origin);
    g_autofree char *doubts = entries_doubts(prediction->series, false);
    prediction->note = g_strconcat("it starts from ", place,
                                   *doubts ? ", and rests on points marked " : "", doubts, NULL);

    double next[LAW_KEYS];
    for (size_t k = 0; k < LAW_KEYS; k++)
        next[k] = fmin(prediction->target[k], 2 * origin[k]);
    if (next[0] < prediction->target[0] || next[1] < prediction->target[1])
        prediction->next = place_text(prediction, next);
}

static void forecast_target(struct prediction *prediction, GHashTable *made) {
    const struct entry *first = entries_first(prediction->series);
    struct forecast *forecast = forecast_of(prediction, first->view->metric, made);
    const enum forecast_verdict verdict = forecast_judge(forecast, prediction->target);
    if (verdict != FORECAST_SOUND) {
        prediction->note = objection(prediction, verdict);
        return;
    }
    prediction->forecast = forecast_ref(forecast);
    prediction->value = forecast_at(forecast, prediction->target);
    explain(prediction);
    const struct forecast *time = forecast_of(prediction, first->section->points->metric, made);
    if (!first->at && forecast_judge(time, prediction->target) == FORECAST_SOUND)
        set_hours(prediction, forecast_at(time, prediction->target));
}

static const struct entry *measured_at(const GPtrArray *series, const struct question *question) {
    for (guint i = 0; i < series->len; i++) {
        bool is_there = true;
        for (const struct asked *at = question->asked; at < question->asked + question->count; at++)
            is_there &= entry_number(series->pdata[i], at->key) == key_value(at);
        if (is_there)
            return series->pdata[i];
    }
    return NULL;
}

static struct prediction *predict(GPtrArray *series, const GPtrArray *naming,
                                  const struct question *question, GHashTable *made) {
    struct prediction *prediction = begin(series, naming, question);
    struct question reduced = {0};
    if ((prediction->note = reduce(series, question, &reduced)))
        return prediction;
    const struct entry *measured = measured_at(series, &reduced);
    if (measured) {
        prediction->value = measured->value;
        prediction->note = g_strdup("this point was measured");
        set_hours(prediction, entry_estimate(measured, METRIC_TIME));
    } else {
        choose_series(prediction, &reduced);
        forecast_target(prediction, made);
    }
    return prediction;
}

static void predict_series(struct section *section, GPtrArray *series, const GPtrArray *naming,
                           const struct targets *targets) {
    g_autoptr(GHashTable) made =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)forecast_unref);
    const size_t last = targets->count - 1;
    const size_t first =
        g_strcmp0(target_key(section, targets->names[last]), section->processors) == 0 ? last : 0;
    const size_t order[] = {first, last - first};
    const guint across = targets->values[first]->len;
    for (guint c = 0; c < across * (last ? targets->values[order[1]]->len : 1); c++) {
        struct question question = {.count = targets->count};
        for (size_t k = 0; k < targets->count && k < LAW_KEYS; k++) {
            const char *name = targets->names[order[k]];
            question.asked[k] =
                (struct asked){name, target_key(section, name),
                               doubles_of(targets->values[order[k]])[k ? c / across : c % across],
                               target_scale(series, name)};
        }
        /* A second resource, such as threads, changes how many cores a rank is. */
        const char *second = question.asked[1].key;
        if (second && question.asked[0].scale != 1 && section_key(section, second) &&
            section_key(section, second)->role == ROLE_RESOURCE)
            question.asked[0].scale = NAN;
        g_ptr_array_add(section->predictions, predict(series, naming, &question, made));
    }
}

static void predict_section(struct section *section, const struct targets *targets) {
    g_autoptr(GPtrArray) naming = view_swept_but(section->objective, NULL);
    for (size_t k = 0; k < targets->count; k++)
        names_remove(naming, target_key(section, targets->names[k]));
    g_autoptr(GPtrArray) all = entries_split(section->objective->measured, naming);
    for (guint i = 0; i < all->len; i++)
        predict_series(section, all->pdata[i], naming, targets);
}

bool predictions_make(const struct study *study, const char *const *texts, GError **error) {
    struct targets targets = {0};
    const bool is_valid =
        targets_parse(&targets, texts, error) && targets_check(&targets, study->sections, error);
    for (guint s = 0; is_valid && targets.count && s < study->sections->len; s++) {
        struct section *section = study->sections->pdata[s];
        g_ptr_array_set_free_func(section->predictions, (GDestroyNotify)prediction_destroy);
        predict_section(section, &targets);
    }
    targets_clear(&targets);
    return is_valid;
}
