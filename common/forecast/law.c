/* A law says how a cost depends on one key or two: a sum of a few terms with positive weights. */
#include "common/forecast/law.h"

#include <math.h>

static const double LEADING_SHARE = 0.1;

double factor_value(struct factor factor, double key) {
    double value = factor.power == 0 ? 1 : pow(key, factor.power);
    for (int i = 0; i < factor.logs; i++)
        value *= log2(key);
    return value;
}

double term_value(const struct term *term, const double keys[LAW_KEYS]) {
    return factor_value(term->factors[0], keys[0]) * factor_value(term->factors[1], keys[1]);
}

double law_value(const struct law *law, const double keys[LAW_KEYS]) {
    double sum = 0;
    for (size_t t = 0; t < law->count; t++)
        sum += law->weights[t] * term_value(&law->terms[t], keys);
    return sum;
}

int factor_compare(struct factor a, struct factor b) {
    return a.power == b.power ? a.logs - b.logs : a.power < b.power ? -1 : 1;
}

double law_weight(const struct law *law, struct factor factor) {
    for (size_t t = 0; t < law->count; t++)
        if (factor_compare(law->terms[t].factors[0], factor) == 0)
            return law->weights[t];
    return 0;
}

struct factor law_leading(const struct law *law, double key) {
    const double least = LEADING_SHARE * law_value(law, (double[LAW_KEYS]){key});
    struct factor leading = {-INFINITY, 0};
    for (size_t t = 0; t < law->count; t++) {
        const struct factor factor = law->terms[t].factors[0];
        if (law->weights[t] * factor_value(factor, key) >= least &&
            factor_compare(factor, leading) > 0)
            leading = factor;
    }
    return leading;
}

static void append_number(GString *text, const char *format, double value) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append(text, g_ascii_formatd(digits, sizeof digits, format, value));
}

static void append_power(GString *text, const char *name, double power) {
    g_string_append(text, name);
    if (power != 1)
        append_number(g_string_append_c(text, '^'), "%.3g", power);
}

char *factor_text(struct factor factor, const char *name) {
    const double power = fabs(factor.power);
    GString *text = g_string_new(NULL);
    if (power == 2 || power == 3)
        g_string_printf(text, "%s%s", name, power == 2 ? "²" : "³");
    else if (power > 0)
        append_power(text, name, power);
    g_autofree char *logarithm = g_strdup_printf("log%s %s", factor.logs > 1 ? "²" : "", name);
    if (factor.power < 0)
        g_string_prepend(g_string_prepend(text, factor.logs ? " / " : "/"),
                         factor.logs ? logarithm : "1");
    else if (factor.logs)
        g_string_append_printf(text, "%s%s", text->len ? " " : "", logarithm);
    return g_string_free(text->len ? text : g_string_append_c(text, '1'), false);
}

char *law_text(const struct law *law, const char *const names[LAW_KEYS]) {
    GString *text = g_string_new(NULL);
    for (size_t t = 0; t < law->count; t++) {
        append_number(g_string_append(text, t ? " + " : ""), "%.3g", law->weights[t]);
        for (size_t k = LAW_KEYS; k-- > 0;) {
            const struct factor factor = law->terms[t].factors[k];
            if (factor.power != 0)
                append_power(g_string_append_c(text, factor.power > 0 ? '*' : '/'), names[k],
                             fabs(factor.power));
            if (factor.logs)
                g_string_append_printf(text, "*log2(%s)%s", names[k], factor.logs > 1 ? "^2" : "");
        }
    }
    return g_string_free(text, false);
}
