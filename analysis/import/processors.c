/* Which of a file's columns count processors, and whether its problem grows with them. */
#include "analysis/import/processors.h"

#include "common/model/sampling.h"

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

/* What the user has said of a column stands. */
static bool is_free(const struct sheet *sheet, const struct field *field) {
    const struct heading *heading = &field->heading;
    return field != sheet->measure && !heading->is_given && !heading->is_metric &&
           !heading_is_among(heading, sheet->options->keys) &&
           !heading_is_among(heading, sheet->options->metrics);
}

static void give_name(const struct sheet *sheet, struct field *field, const char *name) {
    if (sheet_field(sheet, name))
        return;
    field->name = name;
    sheet_note(sheet, "read \"%s\" as %s.", field->heading.text, name);
}

static void name_first(const struct sheet *sheet, enum meaning meaning, const char *name) {
    for (guint f = 0; f < sheet->fields->len; f++) {
        struct field *field = sheet->fields->pdata[f];
        if (field->name == field->heading.name && is_free(sheet, field) && holds_counts(field) &&
            heading_meaning(field->heading.label) == meaning)
            give_name(sheet, field, name);
    }
}

static struct field *first_varying(const struct sheet *sheet) {
    static const char *const names[] = {"cores", "ranks", "threads", "nodes"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        struct field *field = sheet_field(sheet, names[i]);
        if (field && field->texts->len > 1)
            return field;
    }
    return NULL;
}

void processors_name_columns(const struct sheet *sheet) {
    name_first(sheet, MEANS_THREADS, "threads");
    name_first(sheet, MEANS_RANKS, "ranks");
    name_first(sheet, MEANS_NODES, "nodes");
    const struct field *threads = sheet_field(sheet, "threads");
    struct field *cores = sheet_field(sheet, "cores");
    /* With several threads for each, its "cores" are processes. */
    if (cores && threads && is_free(sheet, cores) &&
        g_str_has_suffix(threads->heading.name, "core"))
        give_name(sheet, cores, "ranks");
    name_first(sheet, MEANS_CORES, "cores");
    name_first(sheet, MEANS_PROCESSES, threads || sheet_field(sheet, "cores") ? "ranks" : "cores");
    for (guint f = 0; f < sheet->fields->len && first_varying(sheet); f++) {
        struct field *field = sheet->fields->pdata[f];
        enum role role = ROLE_PROBLEM;
        if (is_free(sheet, field) && !heading_role(field->name, &role) &&
            !timings_is_fixed_column(field->name) && has_serial_value(field))
            give_name(sheet, field, "variant");
    }
}

bool processors_are_mixed(const struct sheet *sheet) {
    return sheet_field(sheet, "ranks") && sheet_field(sheet, "threads");
}

/* The processors are the product of these, of which the second may be NULL. */
struct counts {
    const struct field *first, *second;
};

static struct counts counts_of(const struct sheet *sheet) {
    const struct field *cores = sheet_field(sheet, "cores");
    if (processors_are_mixed(sheet) && (!cores || cores->texts->len < 2))
        return (struct counts){sheet_field(sheet, "ranks"), sheet_field(sheet, "threads")};
    return (struct counts){first_varying(sheet), NULL};
}

static double count_at(struct counts counts, guint row) {
    if (counts.second)
        return fmax(1, field_number(counts.first, row)) * fmax(1, field_number(counts.second, row));
    return counts.first ? field_number(counts.first, row) : NAN;
}

static const char *counts_name(const struct sheet *sheet) {
    const struct counts counts = counts_of(sheet);
    return counts.second ? "ranks times threads" : counts.first->name;
}

double processors_at(const struct sheet *sheet, guint row) {
    return count_at((struct counts){sheet_field(sheet, "ranks"), sheet_field(sheet, "threads")},
                    row);
}

/* Whether every row gives a processor the same share of a line, square or cube, but for rounding.
 */
static bool grows_in_step(const struct sheet *sheet, const struct field *sizes) {
    const struct counts counts = counts_of(sheet);
    for (int dimensions = 1; dimensions <= 3 && sizes->texts->len > 1; dimensions++) {
        const double first = pow(field_number(sizes, 0), dimensions) / count_at(counts, 0);
        bool counts_vary = false;
        guint row = 1;
        for (; row < sheet->rows; row++) {
            const double share = pow(field_number(sizes, row), dimensions) / count_at(counts, row);
            if (!(fabs((share / first) - 1) < 0.05))
                break;
            counts_vary |= count_at(counts, row) != count_at(counts, 0);
        }
        if (row == sheet->rows && counts_vary)
            return true;
    }
    return false;
}

static struct field *find_growing(const struct sheet *sheet, bool must_be_size) {
    for (guint f = 0; f < sheet->fields->len; f++) {
        struct field *field = sheet->fields->pdata[f];
        const bool is_size = heading_meaning(field->name) == MEANS_SIZE;
        if (role_identifies(field->role) && (is_size || (!must_be_size && field->guessed)) &&
            grows_in_step(sheet, field))
            return field;
    }
    return NULL;
}

const char *processors_find_scaling(const struct sheet *sheet) {
    const char *said = sheet->options->scaling;
    if (said ? g_str_equal(said, "strong") : sheet_field(sheet, "scaling") != NULL)
        return said;
    struct field *sizes = find_growing(sheet, !said);
    if (sizes)
        sizes->grows = true;
    if (sizes && !said)
        sheet_note(sheet,
                   "%s grows in step with %s, so this is taken as weak scaling. If it "
                   "is not, add --strong",
                   sizes->name, counts_name(sheet));
    return sizes ? "weak" : said;
}

static double log_time(const struct point *point) {
    g_autoptr(GArray) times = measurement_values(point_measurement(point, METRIC_TIME, NULL));
    return log(sampling_median(&g_array_index(times, double, 0), times->len));
}

/* Whether twice the processors or more take from 0.8 to 2 times as long, in the geometric mean. */
static bool has_level_times(const struct sheet *sheet, const GPtrArray *points,
                            const GArray *first_rows) {
    const struct counts counts = counts_of(sheet);
    struct {
        double count, sum, points;
    } ends[2] = {{.count = INFINITY}, {.count = 0}};
    for (guint i = 0; i < points->len; i++) {
        const double count = count_at(counts, g_array_index(first_rows, guint, i));
        const double time = isnan(count) ? NAN : log_time(points->pdata[i]);
        for (int end = 0; end < 2 && isfinite(time); end++) {
            if (end ? count > ends[end].count : count < ends[end].count) {
                ends[end].count = count;
                ends[end].sum = ends[end].points = 0;
            }
            ends[end].sum += count == ends[end].count ? time : 0;
            ends[end].points += count == ends[end].count;
        }
    }
    const double ratio = exp((ends[1].sum / ends[1].points) - (ends[0].sum / ends[0].points));
    return ends[1].count >= 2 * ends[0].count && ratio > 0.8 && ratio < 2;
}

void processors_doubt_scaling(const struct sheet *sheet, const GPtrArray *points,
                              const GArray *first_rows) {
    const struct field *p = sheet_field(sheet, "p");
    if (p && p->guessed && p->codes && holds_counts(p) && !first_varying(sheet))
        sheet_note(sheet, "if p counts processors, you get speed-ups with --column cores=p");
    if (sheet_field(sheet, "scaling") ||
        record_get(((const struct point *)points->pdata[0])->values, "scaling"))
        return;
    const struct field *growing = find_growing(sheet, false);
    if (growing)
        sheet_note(
            sheet,
            "%s grows in step with %s. If it is the problem's size (--column size=%s), this is "
            "weak scaling: add --weak",
            growing->name, counts_name(sheet), growing->name);
    else if (has_level_times(sheet, points, first_rows))
        sheet_note(sheet, "the times stay level as the processors grow, which looks like weak "
                          "scaling, but they are taken as strong scaling. If the problem grew with "
                          "the processors, add --weak");
}
