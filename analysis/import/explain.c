/* Tells the user what each column was taken for. */
#include "analysis/import/explain.h"

#include "common/text.h"

/* Case may matter, as in -O2 and -o2, so values that look alike stay apart, but not silently. */
void explain_lookalikes(const struct sheet *sheet, const struct field *field) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint code = 0; code < field->texts->len && !field->numeric; code++) {
        char *text = field->texts->pdata[code];
        g_autofree char *plain = g_utf8_normalize(text, -1, G_NORMALIZE_NFKC);
        g_autofree char *outline = g_strstrip(g_strdelimit(g_utf8_casefold(plain, -1), "._", ' '));
        const char *other = g_hash_table_lookup(seen, outline);
        if (other) {
            text_note(sheet->notes,
                      "%s:%u: %s \"%s\" looks like \"%s\", but counts as another value.",
                      sheet->path, field_line(field, code), field->name, text, other);
            return;
        }
        g_hash_table_insert(seen, g_steal_pointer(&outline), text);
    }
}

static void add_clause(GString *sentence, const char *start, const GPtrArray *names) {
    g_autofree char *list = text_list(names, 20);
    if (names->len)
        g_string_append_printf(sentence, "%s%s", start, list);
}

void explain_roles(const struct sheet *sheet, const GPtrArray *fields) {
    g_autoptr(GPtrArray) keys = g_ptr_array_new(), metrics = g_ptr_array_new();
    g_autoptr(GPtrArray) remarks = g_ptr_array_new(), constants = g_ptr_array_new();
    for (guint f = 0; f < fields->len; f++) {
        const struct field *field = fields->pdata[f];
        const bool is_key = role_identifies(field->role), varies = field->texts->len > 1;
        if (field == sheet->measure || (!varies && !*field_text(field, 0)))
            continue;
        if (field->role == ROLE_METRIC)
            g_ptr_array_add(metrics, (char *)field_metric(field));
        else if (is_key || !timings_is_fixed_column(field->name))
            g_ptr_array_add(!is_key ? remarks : varies ? keys : constants, (char *)field->name);
        if (is_key && sheet->separator && field_first_gap(field))
            sheet_note(sheet, "%s is empty in line %u, which counts as a value of its own.",
                       field->name, field_first_gap(field));
    }
    g_autoptr(GString) sentence = g_string_new(keys->len ? "" : "nothing");
    add_clause(sentence, "", keys);
    add_clause(sentence, "; the same throughout: ", constants);
    add_clause(sentence, "; taken as measured: ", metrics);
    add_clause(sentence, "; passed over: ", remarks);
    if (sheet->is_declared)
        sheet_note(sheet, "of the columns that it does not declare, points differ in %s.",
                   sentence->str);
    else
        sheet_note(sheet, "points differ in %s. Each %s is a sample.", sentence->str,
                   sheet_field(sheet, "round") ? "round's median" : "row");
}
