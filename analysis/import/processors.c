/* Which of a file's columns count processors. */
#include "analysis/import/processors.h"

#include <math.h>

static bool holds_counts(const struct field *field) {
    for (guint code = 0; field->numeric && code < field->texts->len; code++) {
        const double number = g_array_index(field->numbers, double, code);
        if (number < 1 || number >= 1e12 || number > floor(number))
            return false;
    }
    return field->numeric;
}

static bool has_serial_value(const struct field *field) {
    for (guint code = 0; field->codes && !field->numeric && code < field->texts->len; code++) {
        const char *text = field->texts->pdata[code];
        if (g_ascii_strcasecmp(text, "serial") == 0 || g_ascii_strcasecmp(text, "seq") == 0 ||
            g_ascii_strcasecmp(text, "sequential") == 0)
            return true;
    }
    return false;
}

static void give_name(const struct sheet *sheet, struct field *field, const char *name) {
    if (!field || sheet_field(sheet, name))
        return;
    field->name = name;
    sheet_note(sheet, "read \"%s\" as %s.", field->heading.text, name);
}

/* The first count with that meaning which has not got one of Shoal's names. One that never
 * changes may describe the machine and would hide one that does, unless it is a factor of a mix. */
static struct field *find_count(const struct sheet *sheet, enum meaning meaning) {
    const bool is_factor =
        meaning == MEANS_THREADS ||
        ((meaning == MEANS_RANKS || meaning == MEANS_PROCESSES) && sheet_field(sheet, "threads"));
    for (guint f = 0; f < sheet->fields->len; f++) {
        struct field *field = sheet->fields->pdata[f];
        if (!timings_is_fixed_column(field->name) && field_is_free(sheet, field) &&
            name_meaning(field->heading.label) == meaning && holds_counts(field) &&
            (is_factor || field->texts->len > 1))
            return field;
    }
    return NULL;
}

static struct field *varying(const struct sheet *sheet, const char *name) {
    struct field *field = sheet_field(sheet, name);
    return field && field->texts->len > 1 ? field : NULL;
}

static struct field *first_varying(const struct sheet *sheet) {
    static const char *const names[] = {"cores", "ranks", "threads", "nodes"};
    struct field *field = NULL;
    for (size_t i = 0; !field && i < G_N_ELEMENTS(names); i++)
        field = varying(sheet, names[i]);
    return field;
}

static bool is_product(const struct sheet *sheet, const struct field *total, struct processors of) {
    for (guint row = 0; total && of.first && of.second && row < sheet->rows; row++)
        if (field_number(total, row) != processors_at(of, row))
            return false;
    return total && of.first && of.second;
}

void processors_name_columns(const struct sheet *sheet) {
    struct field *cores = sheet_field(sheet, "cores"), *total = find_count(sheet, MEANS_CORES);
    struct field *threads = sheet_field(sheet, "threads");
    threads = threads ? threads : find_count(sheet, MEANS_THREADS);
    /* If another column has the total, its "cores" are processes. */
    if (is_product(sheet, total, (struct processors){cores, threads}) &&
        field_is_free(sheet, cores))
        give_name(sheet, cores, "ranks");
    /* Beside cores alone, it is not known whether the threads are among them or in each. */
    if (!varying(sheet, "cores") || sheet_field(sheet, "ranks") || find_count(sheet, MEANS_RANKS) ||
        find_count(sheet, MEANS_PROCESSES))
        give_name(sheet, threads, "threads");
    give_name(sheet, find_count(sheet, MEANS_NODES), "nodes");
    give_name(sheet, find_count(sheet, MEANS_RANKS), "ranks");
    give_name(sheet, find_count(sheet, MEANS_PROCESSES),
              threads || cores || total ? "ranks" : "cores");
    if (!varying(sheet, "ranks") && !varying(sheet, "threads"))
        give_name(sheet, total, "cores");
    for (guint f = 0; f < sheet->fields->len && first_varying(sheet); f++) {
        struct field *field = sheet->fields->pdata[f];
        enum role role = ROLE_PROBLEM;
        if (field_is_free(sheet, field) && !name_role(field->name, &role) &&
            !timings_is_fixed_column(field->name) && has_serial_value(field))
            give_name(sheet, field, "variant");
    }
    const struct field *perhaps = find_count(sheet, MEANS_PERHAPS_PROCESSORS);
    if (perhaps && !varying(sheet, "cores") && !varying(sheet, "ranks"))
        sheet_note(sheet, "if %s counts processors, you get speed-ups with%s",
                   perhaps->heading.text, sheet_flag(sheet, threads ? "ranks" : "cores", perhaps));
}

struct processors processors_of(const struct sheet *sheet) {
    const struct processors mix = {sheet_field(sheet, "ranks"), sheet_field(sheet, "threads")};
    return mix.first && mix.second && !varying(sheet, "cores")
               ? mix
               : (struct processors){first_varying(sheet), NULL};
}

double processors_at(struct processors processors, guint row) {
    if (processors.second)
        return fmax(1, field_number(processors.first, row)) *
               fmax(1, field_number(processors.second, row));
    return processors.first ? field_number(processors.first, row) : NAN;
}
