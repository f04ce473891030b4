/* A fit in words. */
#include "analysis/forecast/explain.h"

#include "analysis/study/outcome.h"
#include "common/format.h"
#include "common/text.h"

#include <math.h>

static const char *key_name(const struct fit *fit, size_t key) {
    return fit->along[key] ? key_short_name(fit->along[key]) : "";
}

struct number_text key_value_text(double value) {
    return value == floor(value) && value < 1e15 ? number_count((uint64_t)value)
                                                 : number_real(value);
}

char *fit_place_text(const struct fit *fit, const double keys[LAW_KEYS]) {
    GString *text = g_string_new(NULL);
    for (size_t k = 0; k < LAW_KEYS && fit->along[k]; k++)
        g_string_append_printf(text, "%s%s=%s", k ? ", " : "", key_name(fit, k),
                               key_value_text(keys[k]).text);
    return g_string_free(text, false);
}

char *fit_law_text(const struct fit *fit) {
    if (!fit->forecast->draws)
        return NULL;
    g_autofree char *law =
        law_text(&fit->forecast->best, (const char *[]){key_name(fit, 0), key_name(fit, 1)});
    return fit->forecast->rate ? g_strdup_printf("1/(%s)", law) : g_steal_pointer(&law);
}

char *fit_knee_text(const struct fit *fit) {
    const struct forecast *forecast = fit->forecast;
    const char *name = key_name(fit, forecast->knee.key);
    return forecast->knee.after > 0
               ? g_strdup_printf("the law changes between %s=%s and %s=%s", name,
                                 key_value_text(forecast->knee.before).text, name,
                                 key_value_text(forecast->knee.after).text)
               : NULL;
}

static char *miss_text(const struct fit *fit, const struct forecast_check *check) {
    g_autofree char *place = fit_place_text(fit, check->point.keys);
    return g_strdup_printf("%s for %s, where %s was measured",
                           format_value(check->expected.median, fit->metric->unit).text, place,
                           format_value(check->point.value, fit->metric->unit).text);
}

char *fit_check_text(const struct fit *fit) {
    const struct forecast_check *check = &fit->forecast->held_back;
    if (isnan(check->expected.median))
        return NULL;
    g_autofree char *miss = miss_text(fit, check);
    return g_strdup_printf("without its largest point, the fit gives %s", miss);
}

static char *too_few_text(const struct fit *fit) {
    if (fit->along[1])
        return g_strdup_printf("it takes %d values each of %s and %s, and %d points",
                               FORECAST_FEWEST_OF_TWO, key_name(fit, 0), key_name(fit, 1),
                               2 * FORECAST_FEWEST_OF_TWO);
    return g_strdup_printf("it takes %d values of %s", FORECAST_FEWEST, key_name(fit, 0));
}

char *fit_objection(const struct fit *fit, enum forecast_verdict verdict) {
    g_autofree char *law = fit_law_text(fit), *knee = fit_knee_text(fit);
    g_autofree char *miss =
        verdict == FORECAST_POOR_FIT ? miss_text(fit, &fit->forecast->worst) : fit_check_text(fit);
    switch (verdict) {
    case FORECAST_TOO_FEW:
        return too_few_text(fit);
    case FORECAST_NOT_POSITIVE:
        return g_strdup("a value is missing, zero, negative or out of all range");
    case FORECAST_POOR_FIT:
        return g_strdup_printf("the nearest law, %s, is a poor fit: it gives %s", law, miss);
    case FORECAST_LATE_KNEE:
        return g_strdup_printf("%s, and it takes %d values after that", knee,
                               FORECAST_FEWEST_AFTER_KNEE);
    case FORECAST_FAILED_CHECK:
        return g_strdup_printf("the nearest law, %s, fails its check: %s", law, miss);
    case FORECAST_BEFORE_KNEE:
        return g_strdup_printf("%s, and only what follows was fitted", knee);
    default:
        return g_strdup_printf(
            "the laws that fit, such as %s, differ more than %d times so far out", law,
            FORECAST_WIDEST);
    }
}

char *entries_doubts(const GPtrArray *entries, bool paired) {
    static const char *const doubts[] = {"disturbed", "drifting", "oversubscribed", "too short"};
    g_autoptr(GString) caveats = g_string_new(NULL);
    for (guint i = 0; i < entries->len; i++) {
        g_autofree char *own = entry_caveats(entries->pdata[i]);
        g_string_append(caveats, own);
    }
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    for (size_t d = 0; d < G_N_ELEMENTS(doubts); d++)
        if (strstr(caveats->str, doubts[d]) && !(paired && g_str_equal(doubts[d], "drifting")))
            g_ptr_array_add(found, (char *)doubts[d]);
    return text_list(found, G_N_ELEMENTS(doubts));
}
