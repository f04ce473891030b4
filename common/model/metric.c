/* Metrics, coordinates and samples. */
#include "common/model/metric.h"

#include "common/number.h"

#include <stdlib.h>
#include <string.h>

static const char *interned(const char *text) {
    return g_intern_string(text ? text : "");
}

struct metric metric_interned(struct metric metric) {
    const char **const texts[] = {&metric.name,  &metric.unit,   &metric.label,
                                  &metric.stack, &metric.bounds, &metric.formula};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = interned(*texts[i]);
    return metric;
}

struct metric metric_of_spec(const struct option_spec *spec) {
    return metric_interned((struct metric){spec->name, spec->unit, spec->label, spec->stack,
                                           spec->bounds, spec->formula, spec->better,
                                           spec->charted});
}

static const char *const better_names[] = {"", "lower", "higher"};

const char *better_name(enum better better) {
    return better_names[better];
}

bool better_from_name(const char *name, enum better *better) {
    for (size_t i = 0; i < G_N_ELEMENTS(better_names); i++) {
        if (g_strcmp0(name, better_names[i]) == 0) {
            *better = (enum better)i;
            return true;
        }
    }
    return false;
}

enum better better_of_unit(const char *unit) {
    if (g_str_has_suffix(unit, "/s") || g_str_has_suffix(unit, "/sec"))
        return BETTER_HIGHER;
    const bool is_time = number_unit_seconds(unit) > 0 && strcmp(unit, "m") != 0;
    return is_time ? BETTER_LOWER : BETTER_UNJUDGED;
}

static int by_text(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* name=value, sorted by name and parted by tabs. */
const char *coordinates_intern(const struct record *coordinates) {
    const size_t count = record_size(coordinates);
    if (count == 0)
        return NULL;
    g_auto(GStrv) parts = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++)
        parts[i] = g_strdelimit(
            g_strconcat(record_name_at(coordinates, i), "=", record_value_at(coordinates, i), NULL),
            "\t\r\n", ' ');
    qsort(parts, count, sizeof *parts, by_text);
    g_autofree char *text = g_strjoinv("\t", parts);
    return g_intern_string(text);
}

struct record *coordinates_record(const char *at) {
    struct record *coordinates = record_create();
    g_autofree char *copy = g_strdup(at);
    for (char *rest = copy; rest;) {
        char *value = strsep(&rest, "\t");
        const char *name = strsep(&value, "=");
        record_set(coordinates, name, value ? value : "");
    }
    return coordinates;
}

char *coordinates_title(const char *at) {
    return g_strdelimit(g_strdup(at ? at : ""), "\t", ' ');
}
