/* Labels in a script that no installed font has. */
#include "analysis/charts/glyphs.h"

/* Without fontconfig's tools, only what Shoal itself writes is trusted. */
static bool has_glyph(gunichar c, GHashTable *known) {
    void *key = GUINT_TO_POINTER(c);
    if (c < 0x100 || c == u'–' || c == u'…')
        return true;
    if (!g_hash_table_contains(known, key)) {
        g_autofree char *command = g_strdup_printf("fc-list -q :scalable=true:charset=%x", c);
        int status = 1;
        g_spawn_command_line_sync(command, NULL, NULL, &status, NULL);
        g_hash_table_insert(known, key, status == 0 ? key : NULL);
    }
    return g_hash_table_lookup(known, key);
}

/* NULL if the statement lacks nothing. */
static char *with_stand_ins(const char *statement, GPtrArray *words, GHashTable *known) {
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *c = statement, *end = c; *c; c = end) {
        while (*end && !has_glyph(g_utf8_get_char(end), known))
            end = g_utf8_next_char(end);
        if (end == c) {
            end = g_utf8_next_char(c);
            g_string_append_len(out, c, end - c);
            continue;
        }
        g_autofree char *word = g_strndup(c, (size_t)(end - c));
        guint index = words->len;
        if (!g_ptr_array_find_with_equal_func(words, word, g_str_equal, &index))
            g_ptr_array_add(words, g_steal_pointer(&word));
        g_string_append_printf(out, "[%u]", index + 1);
    }
    return g_str_equal(out->str, statement) ? NULL : g_strdup(out->str);
}

bool chart_add_stand_ins(struct chart *chart, GHashTable *known) {
    if (g_str_is_ascii(chart->settings->str))
        return false;
    g_auto(GStrv) statements = g_regex_split_simple("(?<!\\\\)\\n", chart->settings->str, 0, 0);
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) changed = g_string_new(NULL);
    for (char **statement = statements; *statement; statement++) {
        g_autofree char *other = with_stand_ins(*statement, words, known);
        if (other)
            g_string_append_printf(changed, "%s; \\\n    ", other);
    }
    if (!words->len)
        return false;
    g_string_append_printf(chart->settings,
                           "\n# For the PDF and PNG. Remove it where the fonts are installed.\n"
                           "stand_ins = '%s'\n",
                           changed->str);
    g_string_append(chart->caption, " In the PDF and PNG, for want of a font");
    for (guint i = 0; i < words->len; i++)
        g_string_append_printf(chart->caption, ", [%u] is %s", i + 1, (char *)words->pdata[i]);
    g_string_append_c(chart->caption, '.');
    return true;
}
