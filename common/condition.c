/* Conditions on a point, as in `exclude` and `baseline`. */
#include "common/condition.h"

#include <string.h>

#include "common/error.h"
#include "common/number.h"
#include "common/sweep/ini.h"

#define BLANKS " \t"

struct condition {
    GArray *comparisons;
};

/* A word up to one of `stops`, or quoted text. NULL if there is neither. */
static char *take_word(const char **at, const char *stops) {
    const char *start = *at + strspn(*at, BLANKS);
    if (*start == '"' || *start == '\'') {
        const char *end = strchr(start + 1, *start);
        if (!end)
            return NULL;
        *at = end + 1;
        return g_strndup(start + 1, (size_t)(end - start - 1));
    }
    const size_t length = strcspn(start, stops);
    *at = start + length;
    return length ? g_strndup(start, length) : NULL;
}

static bool take_operator(const char **at, struct comparison *comparison) {
    static const struct {
        const char *text;
        bool less, equal, greater;
    } operators[] = {{"<=", true, true, false}, {">=", false, true, true},
                     {"!=", true, false, true}, {"==", false, true, false},
                     {"=", false, true, false}, {"<", true, false, false},
                     {">", false, false, true}};
    *at += strspn(*at, BLANKS);
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++) {
        if (strncmp(*at, operators[i].text, strlen(operators[i].text)) == 0) {
            *at += strlen(operators[i].text);
            comparison->less = operators[i].less;
            comparison->equal = operators[i].equal;
            comparison->greater = operators[i].greater;
            return true;
        }
    }
    return false;
}

struct condition *condition_parse(const char *text, GError **error) {
    g_autoptr(Condition) condition = g_new(struct condition, 1);
    condition->comparisons = g_array_new(false, false, sizeof(struct comparison));
    const char *at = text;
    for (struct comparison next = {0};;) {
        const char *start = at + strspn(at, BLANKS);
        g_autofree char *key = take_word(&at, BLANKS "<>=!");
        if (!key || !take_operator(&at, &next) || !(next.value = take_word(&at, BLANKS "<>="))) {
            bad_input(error, "expected a comparison such as size > 1000 at \"%s\"", start);
            return NULL;
        }
        next.key = ini_key(key);
        g_array_append_val(condition->comparisons, next);

        start = at + strspn(at, BLANKS);
        if (!*start)
            return g_steal_pointer(&condition);
        g_autofree char *joint = take_word(&at, BLANKS);
        next.after_or = joint && g_ascii_strcasecmp(joint, "or") == 0;
        if (!next.after_or && (!joint || g_ascii_strcasecmp(joint, "and") != 0)) {
            bad_input(error, "expected \"and\" or \"or\" at \"%s\"", start);
            return NULL;
        }
    }
}

void condition_destroy(struct condition *condition) {
    if (!condition)
        return;
    for (size_t i = 0; i < condition_size(condition); i++) {
        g_free(condition_at(condition, i)->key);
        g_free(condition_at(condition, i)->value);
    }
    g_array_unref(condition->comparisons);
    g_free(condition);
}

static bool as_number(const char *text, long double *number) {
    uint64_t count = 0;
    double real = 0;
    if (number_parse_count(text, &count))
        *number = count;
    else if (number_parse_real(text, &real))
        *number = real;
    else
        return false;
    return true;
}

static bool comparison_holds(const struct comparison *comparison, const struct record *values) {
    const char *value = record_get(values, comparison->key);
    if (!value)
        return false;
    long double left = 0, right = 0;
    if (as_number(value, &left) && as_number(comparison->value, &right))
        return left < right   ? comparison->less
               : left > right ? comparison->greater
                              : comparison->equal;
    /* Words have no order. Shoal's own, which have no dot in their key, have no case either. */
    const bool same = strchr(comparison->key, '.') || strcmp(comparison->key, "label") == 0
                          ? strcmp(value, comparison->value) == 0
                          : g_ascii_strcasecmp(value, comparison->value) == 0;
    return same ? comparison->equal : comparison->less && comparison->greater;
}

bool condition_holds(const struct condition *condition, const struct record *values) {
    bool holds = true;
    for (size_t i = 0; i < condition_size(condition); i++) {
        const struct comparison *comparison = condition_at(condition, i);
        if (comparison->after_or && holds)
            return true;
        holds = (holds || comparison->after_or) && comparison_holds(comparison, values);
    }
    return holds;
}

size_t condition_size(const struct condition *condition) {
    return condition->comparisons->len;
}

const struct comparison *condition_at(const struct condition *condition, size_t index) {
    return &g_array_index(condition->comparisons, struct comparison, index);
}
