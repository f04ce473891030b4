/* Keys that hide in labels. */
#include "analysis/import/labels.h"

#include "common/number.h"

#define PARAMETER "parameter_"

enum { MOST_SERIES = 100, MOST_EXAMPLES = 8 };

static void rename_field(const struct sheet *sheet, struct field *field, const char *text) {
    const struct heading heading = heading_read(text, sheet->options);
    heading_clear(&field->heading);
    field->heading = heading;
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
    const enum meaning meaning = word ? name_meaning(word) : MEANS_NOTHING;
    return means_processors(meaning) || meaning == MEANS_SIZE || meaning == MEANS_COUNTER;
}

/* "1 thread" goes with "2 threads". */
static bool is_same_but_for_plural(const char *one, const char *many) {
    return g_ascii_strncasecmp(many, one, strlen(one)) == 0 && strchr("sS", many[strlen(one)]) &&
           strlen(many) <= strlen(one) + 1;
}

void labels_read(struct sheet *sheet, struct field *field, bool takes_any) {
    const char *last = ""; /* of the longest, which has any plural */
    for (guint i = 0; i < field->texts->len; i++)
        last = strlen(field->texts->pdata[i]) >= strlen(last) ? field->texts->pdata[i] : last;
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
    if (sheet_field(sheet, heading.name) || heading.own == TIMINGS_SECONDS)
        return;
    sheet_note(sheet, "read the number in \"%s\" and the like as %s.", last, heading.name);
    rename_field(sheet, field, word);
    field_recode(field, numbers);
}

/* The commands of some rows, read side by side. */
struct command_series {
    guint rows[MOST_EXAMPLES], count;
    const char *template;
};

/* Whether each command goes on with its own value of the parameter, and these are not all one. */
static bool has_hole(const struct command_series *series, const char *const *at,
                     const struct field *parameter) {
    bool differ = false;
    for (guint i = 0; i < series->count; i++) {
        const char *value = field_text(parameter, series->rows[i]);
        if (!*value || !g_str_has_prefix(at[i], value))
            return false;
        differ |= field_code(parameter, series->rows[i]) != field_code(parameter, series->rows[0]);
    }
    return differ;
}

/* What the commands have in common, with {name} where they differ by a parameter; else NULL. */
static char *template_of(const struct command_series *series, const struct field *commands,
                         const GPtrArray *parameters) {
    g_autoptr(GString) template = g_string_new(NULL);
    const char *at[MOST_EXAMPLES] = {""};
    for (guint i = 0; i < series->count; i++)
        at[i] = field_text(commands, series->rows[i]);
    for (;;) {
        const struct field *hole = NULL;
        for (guint p = 0; !hole && p < parameters->len; p++)
            hole = has_hole(series, at, parameters->pdata[p]) ? parameters->pdata[p] : NULL;
        const char next = *at[0];
        for (guint i = 0; i < series->count; i++) {
            if (!hole && *at[i] != next)
                return NULL;
            at[i] += hole ? strlen(field_text(hole, series->rows[i])) : 1;
        }
        if (hole)
            g_string_append_printf(template, "{%s}", hole->heading.text);
        else if (next)
            g_string_append_c(template, next);
        else
            return g_utf8_make_valid(template->str, -1);
    }
}

/* A series keeps only the rows that taught it something. */
static bool join(struct command_series *series, struct sheet *sheet, guint row,
                 const GPtrArray *parameters) {
    struct command_series with = *series;
    with.rows[with.count++] = row;
    g_autofree char *template = template_of(&with, sheet_field(sheet, "command"), parameters);
    if (template && g_strcmp0(template, series->template) != 0 && with.count < MOST_EXAMPLES) {
        *series = with;
        series->template = g_string_chunk_insert(sheet->chunk, template);
    }
    return template;
}

/* Past the limit of series, a command stays as it is. */
static void take_out(struct sheet *sheet, struct field *commands, const GPtrArray *parameters) {
    g_autofree struct command_series *all = g_new0(struct command_series, MOST_SERIES);
    g_autofree guint *places = g_new0(guint, commands->texts->len);
    for (guint row = 0, code = 0; row < sheet->rows; row++)
        if (field_code(commands, row) == code) {
            while (places[code] < MOST_SERIES && !join(&all[places[code]], sheet, row, parameters))
                places[code]++;
            code++;
        }
    g_autoptr(GPtrArray) texts = g_ptr_array_copy(commands->texts, NULL, NULL);
    for (guint code = 0; code < texts->len; code++)
        if (places[code] < MOST_SERIES)
            texts->pdata[code] = (char *)all[places[code]].template;
    field_recode(commands, texts);
}

void labels_read_commands(struct sheet *sheet) {
    struct field *commands = sheet_field(sheet, "command");
    if (!commands || sheet->measure->heading.claim == CLAIM_SECONDS || commands == sheet->measure)
        return;
    g_autoptr(GPtrArray) parameters = g_ptr_array_new();
    for (guint f = 0; f < sheet->fields->len; f++) {
        struct field *field = sheet->fields->pdata[f];
        if (!g_str_has_prefix(field->heading.text, PARAMETER) || field == sheet->measure)
            continue;
        g_autofree char *name = g_strdup(field->heading.text + strlen(PARAMETER));
        g_auto(Heading) heading = heading_read(name, sheet->options);
        if (*name && !sheet_field(sheet, heading.name) && heading.own != TIMINGS_SECONDS)
            rename_field(sheet, field, name);
        field->is_key = true;
        g_ptr_array_add(parameters, field);
    }
    if (parameters->len)
        take_out(sheet, commands, parameters);
    else
        labels_read(sheet, commands, false);
}
