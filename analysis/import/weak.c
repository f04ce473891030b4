/* Whether a file's problem grows with its processors. */
#include "analysis/import/weak.h"

#include "analysis/import/processors.h"
#include "common/statistics/sampling.h"

#include <math.h>

static const char *counts_name(const struct sheet *sheet) {
    const struct processors counts = processors_of(sheet);
    return counts.second ? "ranks times threads" : counts.first->name;
}

/* Whether every row gives a processor the same share of a line, square or cube, but for rounding.
 */
static bool grows_in_step(const struct sheet *sheet, const struct field *sizes) {
    const struct processors counts = processors_of(sheet);
    for (int dimensions = 1; dimensions <= 3 && sizes->texts->len > 1; dimensions++) {
        const double first = pow(field_number(sizes, 0), dimensions) / processors_at(counts, 0);
        bool counts_vary = false;
        guint row = 1;
        for (; row < sheet->rows; row++) {
            const double share =
                pow(field_number(sizes, row), dimensions) / processors_at(counts, row);
            if (!(fabs((share / first) - 1) < 0.05))
                break;
            counts_vary |= processors_at(counts, row) != processors_at(counts, 0);
        }
        if (row == sheet->rows && counts_vary)
            return true;
    }
    return false;
}

static struct field *find_growing(const struct sheet *sheet, bool must_be_size) {
    for (guint f = 0; f < sheet->fields->len; f++) {
        struct field *field = sheet->fields->pdata[f];
        const enum meaning meaning = name_meaning(field->name);
        const bool may_be_size = !must_be_size && field->guessed && !means_processors(meaning);
        if (role_identifies(field->role) && (meaning == MEANS_SIZE || may_be_size) &&
            grows_in_step(sheet, field))
            return field;
    }
    return NULL;
}

const char *weak_find(const struct sheet *sheet) {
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
    return log(sampling_median(doubles_of(times), times->len));
}

/* Whether twice the processors or more take from 0.8 to 2 times as long, in the geometric mean. */
static bool has_level_times(const struct sheet *sheet, const GPtrArray *points,
                            const GArray *first_rows) {
    const struct processors counts = processors_of(sheet);
    struct {
        double count, sum, points;
    } ends[2] = {{.count = INFINITY}, {.count = 0}};
    for (guint i = 0; i < points->len; i++) {
        const double count = processors_at(counts, g_array_index(first_rows, guint, i));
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

void weak_doubt(const struct sheet *sheet, const GPtrArray *points, const GArray *first_rows) {
    if (sheet_field(sheet, "scaling") ||
        keys_get(&((const struct point *)points->pdata[0])->keys, "scaling"))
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
