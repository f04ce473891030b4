/* Keys that hide in labels. */
#include "analysis/import/labels.h"

#include "common/number.h"

#define PARAMETER "parameter_"

static void rename_field(const struct sheet *sheet, struct field *field, const char *text) {
    const struct heading heading = heading_read(text, sheet->options);
    heading_clear(&field->heading);
    field->heading = heading;
    field->name = heading.name;
}

/* The length of what all texts start with, up to the number in which they differ. */
static size_t common_start(const GPtrArray *texts) {
    const char *first = texts->pdata[0];
    size_t length = strlen(first);
    for (guint i = 1; i < texts->len; i++)
        while (strncmp(first, texts->pdata[i], length) != 0)
            length--;
    while (length > 0 && strchr(G_CSET_DIGITS ".", first[length - 1]))
        length--;
    return length;
}

static size_t number_length(const char *text) {
    const size_t whole = strspn(text, G_CSET_DIGITS);
    const size_t fraction =
        whole && text[whole] == '.' ? strspn(text + whole + 1, G_CSET_DIGITS) : 0;
    return fraction ? whole + 1 + fraction : whole;
}

static char *word_in(const char *pattern, const char *text, size_t length) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match_full(regex, text, (gssize)length, 0, 0, &match, NULL)
               ? g_match_info_fetch(match, 1)
               : NULL;
}

static bool is_usual(const char *word) {
    const enum meaning meaning = word ? heading_meaning(word) : MEANS_NOTHING;
    return means_processors(meaning) || meaning == MEANS_SIZE || meaning == MEANS_COUNTER;
}

/* "1 thread" goes with "2 threads". */
static bool is_same_but_for_plural(const char *one, const char *many) {
    return g_str_has_prefix(many, one) && strchr("s", many[strlen(one)]) &&
           strlen(many) <= strlen(one) + 1;
}

void labels_read(struct sheet *sheet, struct field *field, bool takes_any) {
    const char *last = field->texts->pdata[field->texts->len - 1];
    const size_t start = common_start(field->texts);
    const char *end = last + start + number_length(last + start);
    g_autoptr(GPtrArray) numbers = g_ptr_array_new();
    for (guint i = 0; i < field->texts->len; i++) {
        const char *number = (const char *)field->texts->pdata[i] + start;
        const size_t length = number_length(number);
        if (field->texts->len < 2 || !length || !is_same_but_for_plural(number + length, end))
            return;
        g_ptr_array_add(numbers, g_string_chunk_insert_len(sheet->chunk, number, (gssize)length));
    }
    g_autofree char *before = word_in("([[:alpha:]]\\w*?)[\\W_]*$", last, start);
    g_autofree char *after = word_in("^[ _-]*([[:alpha:]]\\w*)", end, strlen(end));
    const char *word = is_usual(after) || !before ? after : before;
    const bool is_assigned = start > 0 && last[start - 1] == '=';
    if (!word || !(takes_any || is_assigned || is_usual(word)))
        return;
    g_auto(Heading) heading = heading_read(word, sheet->options);
    if (sheet_field(sheet, heading.name) || g_str_equal(heading.name, METRIC_TIME))
        return;
    sheet_note(sheet, "read the number in \"%s\" and the like as %s.", last, heading.name);
    rename_field(sheet, field, word);
    field_recode(field, numbers);
}

/* Puts the row's values in the place of {name}, or the other way round. */
static char *substituted(const char *command, const GPtrArray *parameters, guint row, bool fills) {
    GString *text = g_string_new(command);
    for (guint i = 0; i < parameters->len; i++) {
        const struct field *field = parameters->pdata[i];
        g_autofree char *hole = g_strdup_printf("{%s}", field->heading.text);
        const char *value = field_text(field, row);
        if (*value)
            g_string_replace(text, fills ? hole : value, fills ? value : hole, 0);
    }
    return g_string_free(text, false);
}

/* From the last row, since a small value such as 1 may also occur in a command by chance. */
static void take_out(struct sheet *sheet, struct field *commands, const GPtrArray *parameters) {
    enum { MOST_TEMPLATES = 100 };
    g_autoptr(GPtrArray) templates = g_ptr_array_new(), texts = g_ptr_array_new();
    g_ptr_array_set_size(texts, (int)commands->texts->len);
    for (guint row = sheet->rows; row-- > 0;) {
        void **text = &texts->pdata[field_code(commands, row)];
        for (guint i = 0; !*text && i < MIN(templates->len, MOST_TEMPLATES); i++) {
            g_autofree char *filled = substituted(templates->pdata[i], parameters, row, true);
            *text = g_str_equal(filled, field_text(commands, row)) ? templates->pdata[i] : NULL;
        }
        if (*text)
            continue;
        g_autofree char *template = substituted(field_text(commands, row), parameters, row, false);
        g_ptr_array_add(templates, *text = g_string_chunk_insert(sheet->chunk, template));
    }
    field_recode(commands, texts);
}

void labels_read_commands(struct sheet *sheet) {
    struct field *commands = sheet_field(sheet, "command");
    if (!commands || sheet->is_native || commands == sheet->measure ||
        !(sheet_field(sheet, "median") || sheet_field(sheet, "status")))
        return;
    g_autoptr(GPtrArray) parameters = g_ptr_array_new();
    for (guint f = 0; f < sheet->fields->len; f++) {
        struct field *field = sheet->fields->pdata[f];
        if (!g_str_has_prefix(field->heading.text, PARAMETER) || field == sheet->measure)
            continue;
        g_autofree char *name = g_strdup(field->heading.text + strlen(PARAMETER));
        g_auto(Heading) heading = heading_read(name, sheet->options);
        if (*name && !sheet_field(sheet, heading.name) && !g_str_equal(heading.name, METRIC_TIME))
            rename_field(sheet, field, name);
        field->guessed = true;
        g_ptr_array_add(parameters, field);
    }
    if (parameters->len)
        take_out(sheet, commands, parameters);
    else if (sheet->measure->heading.claim != CLAIM_SECONDS)
        labels_read(sheet, commands, false);
}
