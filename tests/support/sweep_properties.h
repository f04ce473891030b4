/* What must hold of any bytes that are read as a sweep file, for the fuzzer and the seeded test. */
#pragma once

#include "common/expression/expression.h"
#include "common/sweep/ini.h"
#include "common/sweep/values.h"
#include "common/text.h"

/* As a value of each type, it is refused with its place, or gives values that are canonical. */
static inline void check_entry(const struct ini_entry *entry) {
    enum { CHECKED = 20 };
    for (enum option_type type = OPTION_COUNT; type <= OPTION_TEXT; type++) {
        const struct option_spec spec = {"key", type,
                                         .choices = type == OPTION_CHOICE ? "a|b" : NULL};
        g_autoptr(GError) error = NULL;
        g_autoptr(GPtrArray) values = values_expand(&spec, entry, 8, &error);
        g_assert_true(values ? values->len <= POINT_LIMIT
                             : g_str_has_prefix(error->message, entry->place));
        for (guint i = 0; values && i < values->len && i < CHECKED; i++) {
            g_autofree char *again = option_parse(&spec, values->pdata[i], NULL);
            g_assert_cmpstr(again, ==, values->pdata[i]);
        }
    }
    expression_destroy(expression_parse_condition(entry->text, NULL));
}

static inline void check_section(const struct ini_section *section) {
    for (guint i = 0; i < section->entries->len; i++)
        check_entry(section->entries->pdata[i]);
}

/* Returns whether they were a sweep file. The copy that a results folder keeps says the same. */
static inline bool check_sweep_bytes(const char *bytes, size_t length) {
    g_autoptr(GError) error = NULL;
    g_autofree char *text = text_decode("f.ini", bytes, length, &error);
    g_autoptr(Ini) ini = text ? ini_parse("f.ini", text, &error) : NULL;
    if (!ini) {
        g_assert_true(g_str_has_prefix(error->message, "f.ini:"));
        return false;
    }
    check_section(ini->defaults);
    for (guint i = 0; i < ini->experiments->len; i++)
        check_section(ini->experiments->pdata[i]);
    g_autofree char *kept = ini_to_text(ini);
    g_autoptr(Ini) again = ini_parse("kept.ini", kept, &error);
    g_assert_no_error(error);
    g_autofree char *kept_again = ini_to_text(again);
    g_assert_cmpstr(kept_again, ==, kept);
    return true;
}
