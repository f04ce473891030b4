/* One point's rows of a file as its samples, statuses and notes. */
#include "analysis/import/samples.h"

#include "common/model/derive.h"
#include "common/statistics/sampling.h"

#include <math.h>

static int by_round(const void *left, const void *right, void *round) {
    guint a = field_code(round, *(const guint *)left), b = field_code(round, *(const guint *)right);
    return (a > b) - (a < b);
}

/* A launch is a round. Drivers that were run by hand all say round 1, so a launch also ends where
 * the repetitions start again. */
static GArray *find_launches(const struct sheet *sheet, guint *rows, guint count) {
    struct field *round = sheet_field(sheet, TIMINGS_LAUNCH);
    round = round ? round : sheet_field(sheet, "round");
    const struct field *rep = sheet_field(sheet, "rep");
    GArray *ends = g_array_new(false, false, sizeof(guint));
    if (round) {
        GArray *sorted = g_array_append_vals(g_array_new(false, false, sizeof(guint)), rows, count);
        g_array_sort_with_data(sorted, by_round, round); /* stable */
        for (guint i = 0; i < count; i++)
            rows[i] = g_array_index(sorted, guint, i);
        g_array_unref(sorted);
    }
    for (guint start = 0, end = 1; end <= count; end++) {
        bool goes_on = end < count && *field_text(round, rows[start]) &&
                       field_code(round, rows[end]) == field_code(round, rows[start]) &&
                       !(*field_text(rep, rows[end]) &&
                         field_code(rep, rows[end]) == field_code(rep, rows[start]));
        if (!goes_on) {
            g_array_append_val(ends, end);
            start = end;
        }
    }
    return ends;
}

/* What is needed to make samples of a point's rows. */
struct sampler {
    const struct sheet *sheet;
    GPtrArray *metrics, *coordinates; /* struct field */
    GArray *plain;                    /* guint: the rows of a launch that have no coordinates */
    GArray *values;                   /* double */
    struct launch *launch;
};

static double median_of(const struct sampler *sampler, const struct field *field) {
    GArray *values = g_array_set_size(sampler->values, 0);
    bool differ = false;
    for (guint i = 0; i < sampler->plain->len; i++) {
        const double value = field_number(field, g_array_index(sampler->plain, guint, i));
        if (!isnan(value))
            differ |= value != g_array_index(g_array_append_val(values, value), double, 0);
    }
    return differ        ? sampling_median(doubles_of(values), values->len)
           : values->len ? g_array_index(values, double, 0)
                         : NAN;
}

static const char *coordinates_of(const struct sampler *sampler, guint row) {
    g_autoptr(Record) place = record_create();
    for (guint i = 0; i < sampler->coordinates->len; i++) {
        const struct field *field = sampler->coordinates->pdata[i];
        if (*field_text(field, row))
            record_set(place, field->name + strlen(TIMINGS_COORDINATE), field_text(field, row));
    }
    return coordinates_intern(place);
}

static void observe(const struct sampler *sampler, const struct field *field, const char *at,
                    double value) {
    if (!isnan(value))
        launch_observe(sampler->launch, field_metric(field), at, value);
}

/* In the order of a launch that is read: what has no coordinates, then table by table. */
static void observe_rows(const struct sampler *sampler, const guint *rows, guint count) {
    g_autofree const char **places = sampler->coordinates->len ? g_new(const char *, count) : NULL;
    g_array_set_size(sampler->launch->observations, 0);
    g_array_set_size(sampler->plain, 0);
    for (guint i = 0; i < count; i++)
        if (!places || !(places[i] = coordinates_of(sampler, rows[i])))
            g_array_append_val(sampler->plain, rows[i]);
    for (guint m = 0; m < sampler->metrics->len; m++)
        observe(sampler, sampler->metrics->pdata[m], NULL,
                median_of(sampler, sampler->metrics->pdata[m]));
    for (guint m = 0; places && m < sampler->metrics->len; m++)
        for (guint i = 0; i < count; i++)
            if (places[i])
                observe(sampler, sampler->metrics->pdata[m], places[i],
                        field_number(sampler->metrics->pdata[m], rows[i]));
}

static void find_fields(const struct sampler *sampler) {
    const struct sheet *sheet = sampler->sheet;
    for (guint f = 0; f < sheet->fields->len; f++) {
        struct field *field = sheet->fields->pdata[f];
        if (g_str_equal(field->name, METRIC_WORK) ||
            (field->role == ROLE_METRIC && !field->is_note))
            g_ptr_array_add(sampler->metrics, field);
        else if (sheet->is_declared && g_str_has_prefix(field->name, TIMINGS_COORDINATE))
            g_ptr_array_add(sampler->coordinates, field);
    }
}

/* Unless Shoal says which launches were close in time, those of one round are taken to be. */
static struct sample origin_of(const struct sheet *sheet, const struct field *runs,
                               const struct field *passes, guint row) {
    if (!*field_text(passes, row))
        return (struct sample){0};
    const double pass = runs ? field_number(passes, row) : field_code(passes, row) + 1;
    return (struct sample){.run = g_quark_from_string(runs ? field_text(runs, row) : sheet->path),
                           .pass = pass > 0 && pass < UINT32_MAX ? (uint32_t)pass : 0};
}

static void add_samples(struct point *point, const struct sheet *sheet, guint *rows, guint count) {
    g_autoptr(GArray) ends = find_launches(sheet, rows, count);
    g_autoptr(GPtrArray) metrics = g_ptr_array_new(), coordinates = g_ptr_array_new();
    g_autoptr(GArray) plain = g_array_new(false, false, sizeof(guint));
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(double));
    g_autoptr(Launch) launch = launch_create(0, STATUS_OK);
    const struct sampler sampler = {sheet, metrics, coordinates, plain, values, launch};
    const struct field *runs = sheet_field(sheet, TIMINGS_RUN),
                       *round = sheet_field(sheet, "round");
    const struct field *passes = runs ? sheet_field(sheet, TIMINGS_PASS) : round;
    const struct field *bytes = sheet_field(sheet, "bytes");
    const bool derives = !sheet->is_declared && bytes && bytes->role == ROLE_METRIC;
    find_fields(&sampler);
    for (guint l = 0, start = 0; l < ends->len; start = g_array_index(ends, guint, l++)) {
        observe_rows(&sampler, rows + start, g_array_index(ends, guint, l) - start);
        if (derives)
            derive_observations(point->experiment, &point->keys, launch, NULL);
        struct sample sample = origin_of(sheet, runs, passes, rows[start]);
        for (guint i = 0; i < launch->observations->len; i++) {
            const struct observation *each =
                &g_array_index(launch->observations, struct observation, i);
            if (each->is_derived)
                experiment_meet_metric(point->experiment, each->metric);
            sample.value = each->value;
            point_add_sample(point, each->metric, each->at, sample);
        }
        const bool is_profile = sheet->is_declared && round && !*field_text(round, rows[start]);
        ++*(is_profile ? &point->profiles : &point->rounds);
    }
}

/* The newest text of each measured column that gave no number. */
static void set_notes(struct launch *launch, const struct point *point, const struct sheet *sheet,
                      const guint *rows, guint count) {
    for (guint f = 0; f < sheet->fields->len; f++) {
        const struct field *field = sheet->fields->pdata[f];
        if (field->role != ROLE_METRIC ||
            (!field->is_note &&
             (field->numeric || point_measurement(point, field_metric(field), NULL))))
            continue;
        const char *text = "";
        for (guint i = count; i-- > 0 && !*text;)
            text = field_text(field, rows[i]);
        if (*text)
            record_set(launch->notes, field->name, text);
    }
}

/* A file with statuses has had its checksums compared, perhaps within a tolerance; that cannot
 * apply to those that are no decimal numbers. No two numbers differ by more than twice the larger.
 */
static void set_checksum(struct launch *launch, struct point *point, const struct sheet *sheet,
                         const guint *rows, guint count) {
    const struct field *field = sheet_field(sheet, "checksum");
    for (guint i = 0; field && i < count; i++) {
        const char *text = field_text(field, rows[i]);
        if (!*text)
            continue;
        if (!launch->checksum)
            launch->checksum = g_strdup(text);
        if (sheet_field(sheet, "status") && !isnan(field_number(field, rows[i]))) {
            keys_set(&point->keys, "tolerance", "2");
            return;
        }
        point->mismatch |= !g_str_equal(text, launch->checksum);
    }
}

void point_take_rows(struct point *point, const struct sheet *sheet, const guint8 *statuses,
                     guint *rows, guint count) {
    guint timed = 0;
    enum status last = STATUS_PENDING;
    for (guint i = 0; i < count; i++) {
        last = statuses[rows[i]];
        point->mismatch |= last == STATUS_MISMATCH;
        if (last == STATUS_FAILED || last == STATUS_TIMEOUT)
            point_add_launch(point, launch_create(0, last));
        if ((last == STATUS_OK || last == STATUS_MISMATCH) &&
            (sheet->has_gaps || !isnan(field_number(sheet->measure, rows[i]))))
            rows[timed++] = rows[i];
    }
    if (!timed) {
        if (last == STATUS_SKIPPED || last == STATUS_PENDING)
            point_add_launch(point, launch_create(0, last));
        return;
    }
    struct launch *launch = launch_create(1, STATUS_OK);
    add_samples(point, sheet, rows, timed);
    set_notes(launch, point, sheet, rows, timed);
    set_checksum(launch, point, sheet, rows, timed);
    /* Only in Shoal's own files does the last row stand for the point's present state. */
    const bool ends_badly = sheet->is_native && (last == STATUS_FAILED || last == STATUS_TIMEOUT);
    g_ptr_array_insert(point->launches, ends_badly ? 0 : -1, launch);
}
