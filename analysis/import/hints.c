/* What a CSV file seems to mean but does not say in Shoal's words. */
#include "analysis/import/hints.h"

#include <math.h>

/* The first column of processor counts that varies, or NULL. */
static const struct field *find_counts(const struct sheet *sheet) {
    static const char *const names[] = {"cores", "ranks", "threads", "nodes"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const struct field *field = sheet_field(sheet, names[i]);
        if (field && field->codes)
            return field;
    }
    return NULL;
}

/* Whether every row gives a processor the same share of a line, square or cube, but for rounding.
 */
static bool keeps_share(const struct sheet *sheet, const struct field *sizes,
                        const struct field *counts, int dimensions) {
    double first = pow(field_number(sizes, 0), dimensions) / field_number(counts, 0);
    for (guint row = 1; row < sheet->rows; row++) {
        double share = pow(field_number(sizes, row), dimensions) / field_number(counts, row);
        if (!(fabs(share / first - 1) < 0.05))
            return false;
    }
    return true;
}

static bool grows_in_step(const struct sheet *sheet, const struct field *sizes,
                          const struct field *counts) {
    if (!sizes || !counts || !role_identifies(sizes->role) ||
        sizes->texts->len != counts->texts->len)
        return false;
    return keeps_share(sheet, sizes, counts, 1) || keeps_share(sheet, sizes, counts, 2) ||
           keeps_share(sheet, sizes, counts, 3);
}

static const struct field *find_sizes(const struct sheet *sheet) {
    const struct field *sizes = sheet_field(sheet, "size");
    return sizes ? sizes : sheet_field(sheet, "n");
}

bool sheet_looks_weak(const struct sheet *sheet, GPtrArray *notes) {
    const struct field *counts = find_counts(sheet), *sizes = find_sizes(sheet);
    if (!grows_in_step(sheet, sizes, counts))
        return false;
    text_note(notes,
              "%s: %s grows in step with %s, so this is taken as weak scaling. A column "
              "\"scaling\" can say strong or weak.",
              sheet->path, sizes->name, counts->name);
    return true;
}

static bool has_serial_value(const struct field *field) {
    for (guint code = 0; code < field->texts->len; code++)
        if (g_regex_match_simple("^(serial|seq|sequential)$", field->texts->pdata[code],
                                 G_REGEX_CASELESS, 0))
            return true;
    return false;
}

void sheet_suggest_columns(const struct sheet *sheet, GPtrArray *notes) {
    static const char *const counting = "^(n|num|number_of|no)?_?(p|procs?|process(es|ors)|cpus?|"
                                        "cores|threads|ranks|nodes|tasks|workers)$";
    const struct field *counts = find_counts(sheet);
    bool unsized = !find_sizes(sheet) && !sheet_field(sheet, "scaling");
    for (guint f = 0; f < sheet->fields->len; f++) {
        const struct field *field = sheet->fields->pdata[f];
        if (!field->guessed || !field->codes || !role_identifies(field->role))
            continue;
        g_autofree char *heading =
            strchr(field->heading, ' ') ? g_shell_quote(field->heading) : g_strdup(field->heading);
        if (!counts && field->numeric && g_regex_match_simple(counting, field->name, 0, 0))
            text_note(notes, "%s: if %s counts processors, --column cores=%s gives speed-ups.",
                      sheet->path, field->name, heading);
        if (unsized && grows_in_step(sheet, field, counts))
            text_note(notes,
                      "%s: if %s is the problem's size, this is weak scaling; say so with "
                      "--column size=%s.",
                      sheet->path, field->name, heading);
        if (counts && !sheet_field(sheet, "variant") && has_serial_value(field))
            text_note(notes, "%s: --column variant=%s makes the serial run the base of speed-up.",
                      sheet->path, heading);
    }
}
