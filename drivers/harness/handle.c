/* The calls in shoal.h through which a driver reads keys and reports. */
#include "drivers/harness/handle.h"

#include "common/error.h"
#include "common/keys.h"
#include "common/number.h"
#include "common/text.h"

#include <inttypes.h>
#include <math.h>

/* Where the next error goes: the first one is the cause of the rest. */
static GError **first_trouble(const struct shoal_point *point) {
    return *point->trouble ? NULL : point->trouble;
}

bool handle_check(struct shoal_point *point, bool fine, const char *call, GError **error) {
    if (!*point->trouble)
        return fine || failure(error, "the driver's %s failed without giving a reason", call);
    g_propagate_error(error, g_steal_pointer(point->trouble));
    return false;
}

bool shoal_refuse(struct shoal_point *point, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return bad_input(first_trouble(point), "%s", reason);
}

bool shoal_fail(struct shoal_point *point, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return failure(first_trouble(point), "%s", reason);
}

/* A misspelt key would read as 0, and the kernel would be timed on the wrong problem. */
static const struct record *values_with(const struct shoal_point *point, const char *key) {
    const struct option_spec *const tables[] = {point->keys, launch_keys, NULL};
    if (!record_get(point->values, key) && !options_find_key(tables, key) &&
        !g_str_equal(key, "variant")) {
        g_autofree char *hint = options_suggest(tables, key);
        failure(first_trouble(point), "the driver reads \"%s\", which is none of its keys%s", key,
                hint);
    }
    return point->values;
}

const char *shoal_text(const struct shoal_point *point, const char *key) {
    return record_get(values_with(point, key), key);
}

uint64_t shoal_count(const struct shoal_point *point, const char *key) {
    return record_count(values_with(point, key), key);
}

double shoal_real(const struct shoal_point *point, const char *key) {
    return record_real(values_with(point, key), key);
}

bool shoal_is(const struct shoal_point *point, const char *key, const char *text) {
    return record_is(values_with(point, key), key, text);
}

uint32_t shoal_rank(const struct shoal_point *point) {
    return point->rank;
}

static bool may_set(const struct shoal_point *point, const char *name, GError **error) {
    static const char *const always[] = {"work", "checksum", "bytes", "working_set", NULL};
    if (!point->results)
        return options_find(point->keys, name) ||
               failure(error, "the driver sets \"%s\" in resolve, but has no such key", name);
    if (g_strv_contains(always, name) || options_find(point->metrics, name))
        return true;
    if (options_find(point->keys, name))
        return failure(error, "the driver sets the key \"%s\", which only resolve may do", name);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)always);
    for (const struct option_spec *metric = point->metrics; metric->name; metric++)
        g_strv_builder_add(builder, metric->name);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    g_autofree char *hint = text_suggest(name, (const char *const *)names);
    return failure(error, "the driver reports \"%s\", which is not in its table of metrics%s", name,
                   hint);
}

void shoal_set_text(struct shoal_point *point, const char *name, const char *text) {
    struct record *record = point->results ? point->results : point->values;
    if (!may_set(point, name, first_trouble(point)))
        return;
    if (text)
        record_set(record, name, text);
    else
        record_unset(record, name);
}

void shoal_set_count(struct shoal_point *point, const char *name, uint64_t value) {
    struct number_text text = number_count(value);
    if (g_str_equal(name, "checksum"))
        g_snprintf(text.text, sizeof text.text, "0x%016" PRIx64, value);
    shoal_set_text(point, name, text.text);
}

void shoal_set_real(struct shoal_point *point, const char *name, double value) {
    if (isfinite(value))
        shoal_set_text(point, name, number_real(value).text);
    else
        shoal_fail(point, "%s came out as %s", name, isnan(value) ? "NaN" : "infinite");
}
