/* Any text as a formula and as a condition: it is refused with a reason, or can be worked out. */
#include "common/expression/expression.h"

#include <math.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    static const struct named_number metrics[] = {{"t", 0, NULL}, {"rate", -1e300, NULL}};
    g_autofree char *text = g_utf8_make_valid(length ? (const char *)bytes : "", (gssize)length);
    g_auto(Keys) keys = keys_create();
    keys_set(&keys, "size", "1000");
    keys_set(&keys, "ranks", "8");
    keys_set(&keys, "variant", "list");
    keys_set(&keys, "param.cc", "g c");
    const struct scope scope = {&keys, NULL, metrics, G_N_ELEMENTS(metrics)};
    for (int is_formula = 0; is_formula < 2; is_formula++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Expression) expression =
            (is_formula ? expression_parse_formula : expression_parse_condition)(text, &error);
        g_assert_true(!expression != !error);
        if (!expression)
            continue;
        double value = 0;
        if (is_formula ? expression_value(expression, &scope, &value, &error)
                       : expression_holds(expression, &scope, &error))
            g_assert_true(isfinite(value) && !error);
        g_free(expression_describe_values(expression, &scope));
    }
    return 0;
}
