/* Keys that hide in labels. */
#include "analysis/import/formats.h"

static bool is_usual(const char *word) {
    const enum meaning meaning = *word ? name_meaning(word) : MEANS_NOTHING;
    return means_processors(meaning) || meaning == MEANS_SIZE || meaning == MEANS_COUNTER;
}

/* What the pattern's group matches, or "". */
static const char *part_of(const struct sheet *sheet, const char *pattern, const char *text) {
    g_auto(GStrv) parts = g_regex_split_simple(pattern, text, 0, 0);
    return sheet_keep(sheet, parts[0] && parts[1] ? parts[1] : "");
}

void labels_read(struct sheet *sheet, struct field *field, bool takes_any) {
    const char *last = field->texts->pdata[0]; /* of the longest, which has any plural */
    size_t start = strlen(last);               /* of the number in which they differ */
    for (guint i = 1; i < field->texts->len; i++) {
        while (strncmp(last, field->texts->pdata[i], start) != 0)
            start--;
        last = strlen(field->texts->pdata[i]) >= strlen(last) ? field->texts->pdata[i] : last;
    }
    while (start > 0 &&
           (strchr(G_CSET_DIGITS ".", last[start - 1]) || (last[start] & 0xC0) == 0x80))
        start--;
    const char *number = "^(\\d+(?:\\.\\d+)?)";
    const char *end = last + start + strlen(part_of(sheet, number, last + start));
    g_autoptr(GPtrArray) numbers = g_ptr_array_new();
    for (guint i = 0; i < field->texts->len; i++) {
        const char *text = (const char *)field->texts->pdata[i] + start;
        const char *value = part_of(sheet, number, text), *rest = text + strlen(value);
        /* "1 thread" goes with "2 threads". */
        if (field->texts->len < 2 || !*value || g_ascii_strncasecmp(end, rest, strlen(rest)) != 0 ||
            !has_match("^s?$", end + strlen(rest)))
            return;
        g_ptr_array_add(numbers, (char *)value);
    }
    g_autofree char *head = g_strndup(last, start);
    const char *before = part_of(sheet, "([[:alpha:]]\\w*?)[\\W_]*$", head);
    const char *after = part_of(sheet, "^[ _-]*([[:alpha:]]\\w*)", end);
    const char *word = is_usual(after) || !*before ? after : before;
    if (!*word || !(takes_any || g_str_has_suffix(head, "=") || is_usual(word)) ||
        !sheet_rename(sheet, field, word))
        return;
    sheet_note(sheet, "read the number in \"%s\" and the like as %s.", last, field->heading.name);
    field_recode(field, numbers);
}

/* The commands of some rows, with {name} where they differ by a parameter. */
struct command_series {
    guint row; /* the first */
    const char *template;
};

/* Reads the template and the row's command side by side. False if they differ in anything else. */
static bool join(struct command_series *series, const struct sheet *sheet, guint row,
                 const GPtrArray *parameters) {
    g_autoptr(GString) joined = g_string_new(NULL);
    const char *template = series->template,
               *command = field_text(sheet_field(sheet, "command"), row);
    while (*template || *command) {
        const gsize before = joined->len;
        for (guint p = 0; p < parameters->len && joined->len == before; p++) {
            const struct field *parameter = parameters->pdata[p];
            g_autofree char *hole = g_strdup_printf("{%s}", parameter->heading.text);
            const char *was =
                g_str_has_prefix(template, hole) ? hole : field_text(parameter, series->row);
            const char *is = field_text(parameter, row);
            if (*was && *is && !g_str_equal(was, is) && g_str_has_prefix(template, was) &&
                g_str_has_prefix(command, is)) {
                g_string_append(joined, hole);
                template += strlen(was);
                command += strlen(is);
            }
        }
        if (joined->len == before && *template != *command++)
            return false;
        if (joined->len == before)
            g_string_append_c(joined, *template ++);
    }
    series->template = sheet_keep(sheet, joined->str);
    return true;
}

/* Past the limit of series, a command stays as it is. */
static void take_out(struct sheet *sheet, struct field *commands, const GPtrArray *parameters) {
    enum { MOST_SERIES = 100 };
    struct command_series all[MOST_SERIES] = {{0}};
    g_autofree guint *places = g_new0(guint, commands->texts->len);
    for (guint row = 0, code = 0; row < sheet->rows; row++) {
        if (field_code(commands, row) != code)
            continue;
        guint *place = &places[code++];
        while (*place < MOST_SERIES && all[*place].template &&
               !join(&all[*place], sheet, row, parameters))
            ++*place;
        if (*place < MOST_SERIES && !all[*place].template)
            all[*place] = (struct command_series){row, field_text(commands, row)};
    }
    g_autoptr(GPtrArray) texts = g_ptr_array_copy(commands->texts, NULL, NULL);
    for (guint code = 0; code < texts->len; code++)
        if (places[code] < MOST_SERIES)
            texts->pdata[code] = (char *)all[places[code]].template;
    field_recode(commands, texts);
}

void labels_read_parameters(struct sheet *sheet) {
    struct field *commands = sheet_field(sheet, "command");
    g_autoptr(GPtrArray) parameters = g_ptr_array_new();
    for (guint f = 0; f < sheet->fields->len; f++) {
        struct field *field = sheet->fields->pdata[f];
        if (!g_str_has_prefix(field->heading.text, PARAMETER) || field == sheet->measure)
            continue;
        g_autofree char *name = g_strdup(field->heading.text + strlen(PARAMETER));
        sheet_rename(sheet, field, name);
        field->is_key = true;
        g_ptr_array_add(parameters, field);
    }
    if (!commands || commands == sheet->measure)
        return;
    if (parameters->len)
        take_out(sheet, commands, parameters);
    else
        labels_read(sheet, commands, false);
}
