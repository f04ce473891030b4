/* RFC 4180 CSV, read in place and written into a GString. */
#include "common/csv.h"

#include <math.h>
#include <string.h>

#include "common/error.h"
#include "common/number.h"

struct csv_reader {
    char *name;
    char *text; /* fields are unquoted and ended where they lie */
    char *at, *end;
    char separator;
    size_t line;
    GPtrArray *fields;
};

struct csv_reader *csv_reader_take(const char *name, char *text, size_t length, char separator) {
    struct csv_reader *reader = g_new(struct csv_reader, 1);
    *reader = (struct csv_reader){.name = g_strdup(name),
                                  .text = text,

                                  .separator = separator,
                                  .line = 1,
                                  .fields = g_ptr_array_new()};
    reader->at = text;
    reader->end = text + length;
    return reader;
}

struct csv_reader *csv_reader_create(const char *name, const char *text, size_t length,
                                     char separator) {
    char *copy = g_malloc(length + 1);
    if (length)
        memcpy(copy, text, length);
    copy[length] = '\0';
    return csv_reader_take(name, copy, length, separator);
}

void csv_reader_destroy(struct csv_reader *reader) {
    if (!reader)
        return;
    g_free(reader->name);
    g_free(reader->text);
    g_ptr_array_unref(reader->fields);
    g_free(reader);
}

static bool ends_field(const struct csv_reader *reader, const char *at) {
    return at == reader->end || *at == reader->separator || *at == '\n' || *at == '\r';
}

/* Moves a quoted field's text to its opening quote, and leaves the reader behind the closing one.
 */
static bool unquote(struct csv_reader *reader, GError **error) {
    const size_t opened = reader->line;
    char *to = reader->at, *from = to + 1;
    for (; *from != '"' || from[1] == '"'; from++) {
        if (from == reader->end)
            return bad_input(error, "%s:%zu: a quote is never closed", reader->name, opened);
        reader->line += *from == '\n' || (*from == '\r' && from[1] != '\n');
        from += *from == '"';
        *to++ = *from;
    }
    *to = '\0';
    reader->at = from + 1 + strspn(from + 1, " ");
    if (!ends_field(reader, reader->at))
        return bad_input(error, "%s:%zu: text follows a closing quote; write a quote as \"\"",
                         reader->name, reader->line);
    return true;
}

bool csv_read(struct csv_reader *reader, struct csv_row *row, GError **error) {
    if (reader->at >= reader->end)
        return false;
    row->line = reader->line;
    g_ptr_array_set_size(reader->fields, 0);
    char ending = reader->separator;
    while (ending == reader->separator) {
        g_ptr_array_add(reader->fields, reader->at);
        if (*reader->at == '"' && !unquote(reader, error)) {
            reader->at = reader->end;
            return false;
        }
        while (!ends_field(reader, reader->at))
            reader->at++;
        ending = *reader->at;
        if (reader->at < reader->end)
            *reader->at++ = '\0';
    }
    reader->at += ending == '\r' && *reader->at == '\n';
    reader->line++;
    row->fields = (const char *const *)reader->fields->pdata;
    row->count = reader->fields->len;
    return true;
}

const char *csv_peek(const struct csv_reader *reader) {
    return reader->at < reader->end ? reader->at : NULL;
}

char *csv_read_line(struct csv_reader *reader, size_t *number) {
    char *line = reader->at, *end = line + strcspn(line, "\r\n");
    reader->at = end + (end[0] == '\r' && end[1] == '\n') + (end < reader->end);
    *end = '\0';
    *number = reader->line++;
    return line;
}

void csv_add(GString *out, const char *text) {
    if (text && strpbrk(text, ",\"\r\n")) {
        g_string_append_c(out, '"');
        for (const char *at = text; *at; at++) {
            if (*at == '"')
                g_string_append_c(out, '"');
            g_string_append_c(out, *at);
        }
        g_string_append_c(out, '"');
    } else if (text) {
        g_string_append(out, text);
    }
    g_string_append_c(out, ',');
}

void csv_add_count(GString *out, uint64_t value) {
    csv_add(out, number_count(value).text);
}

void csv_add_real(GString *out, double value) {
    csv_add(out, isnan(value) ? NULL : number_real(value).text);
}

void csv_end_row(GString *out) {
    if (out->len && out->str[out->len - 1] == ',')
        out->str[out->len - 1] = '\n';
    else
        g_string_append_c(out, '\n');
}

/* Apostrophes of the text's own are looked past, so that guarding can always be undone. */
static bool looks_like_formula(const char *text) {
    const char first = text[strspn(text, "' ")];
    double number = 0;
    return first && strchr("=+-@\t\r", first) && !number_parse_real(text, &number);
}

void csv_add_guarded(GString *out, const char *text) {
    g_autofree char *guarded =
        text && looks_like_formula(text) ? g_strconcat("'", text, NULL) : NULL;
    csv_add(out, guarded ? guarded : text);
}

const char *csv_unguard(const char *field) {
    return field + (*field == '\'' && looks_like_formula(field + 1));
}

void csv_add_named(GString *out, const char *name, const char *value) {
    g_autofree char *field = g_strconcat(name, "=", value, NULL);
    csv_add(out, field);
}

void csv_add_record(GString *out, const struct record *record) {
    for (size_t i = 0; i < record_size(record); i++)
        csv_add_named(out, record_name_at(record, i), record_value_at(record, i));
}

void csv_add_keys(GString *out, const struct keys *keys) {
    for (struct key key = {0}; keys_next(keys, &key);)
        csv_add_named(out, key.name, key.text);
}

struct record *csv_row_record(const struct csv_row *row, size_t first) {
    struct record *record = record_create();
    g_autoptr(GString) name = g_string_new(NULL);
    for (size_t i = first; i < row->count; i++) {
        const char *equals = strchr(row->fields[i], '=');
        if (!equals)
            continue;
        g_string_append_len(g_string_truncate(name, 0), row->fields[i], equals - row->fields[i]);
        record_set(record, name->str, equals + 1);
    }
    return record;
}
