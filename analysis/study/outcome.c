/* How a point's launches went, and what to bear in mind about its figures. */
#include "analysis/study/outcome.h"

#include "common/number.h"

#include <math.h>

const char *entry_checksum(const struct entry *entry) {
    for (guint i = 0; i < entry->point->launches->len; i++) {
        const struct launch *launch = entry->point->launches->pdata[i];
        if (launch->status == STATUS_OK && launch->checksum)
            return launch->checksum;
    }
    return NULL;
}

bool entry_is_exact(const struct entry *entry) {
    return !entry_key(entry, "tolerance");
}

/* A file does not say within what tolerance its checksums agree, but whole numbers need none. */
bool entry_checksum_changed(const struct entry *old, const struct entry *new) {
    const char *was = entry_checksum(old), *is = entry_checksum(new);
    double a = 0, b = 0;
    if (!was || !is || g_str_equal(was, is))
        return false;
    if (entry_is_exact(new) || !number_parse_real(was, &a) || !number_parse_real(is, &b))
        return true;
    if (!new->results->runs->len && !strchr(was, '.') && !strchr(is, '.'))
        return a != b;
    return fabs(a - b) > entry_number(new, "tolerance") * fmax(fabs(a), fabs(b));
}

const char *entry_note(const struct entry *entry, const char *name) {
    for (guint i = entry->point->launches->len; i-- > 0;) {
        const struct launch *launch = entry->point->launches->pdata[i];
        if (launch->status == STATUS_OK && record_get(launch->notes, name))
            return record_get(launch->notes, name);
    }
    return NULL;
}

double entry_note_median(const struct entry *entry, const char *name) {
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(double));
    for (guint i = 0; i < entry->point->launches->len; i++) {
        const struct launch *launch = entry->point->launches->pdata[i];
        const double value = record_real(launch->notes, name);
        if (launch->status == STATUS_OK && !isnan(value))
            g_array_append_val(values, value);
    }
    return sampling_median(doubles_of(values), values->len);
}

/* A foreign file asks for no number of rounds. */
bool entry_is_unfinished(const struct entry *entry) {
    return entry_key(entry, "rounds") && entry_is_ok(entry) &&
           point_last_launch(entry->point)->status != STATUS_SKIPPED &&
           !point_is_finished(entry->point);
}

/* Whether it is true of the entry's row, or else of any row that its point has of the metric. */
static bool is_true_of(const struct entry *entry, const char *metric,
                       bool (*is_true)(const struct entry *, const struct measurement *)) {
    const char *objective = g_intern_string(metric);
    if (entry->at)
        return entry->view->metric->name == objective &&
               is_true(entry, point_measurement(entry->point, objective, entry->at));
    const bool by_row = point_has_table(entry->point, objective);
    for (guint i = 0; i < entry->point->measurements->len; i++) {
        const struct measurement *each = entry->point->measurements->pdata[i];
        if (each->metric == objective && (each->at || !by_row) && is_true(entry, each))
            return true;
    }
    return false;
}

static bool misses_precision(const struct entry *entry, const struct measurement *measurement) {
    const struct estimate estimate = measurement_estimate(measurement);
    return !isnan(estimate.low) && !sampling_is_precise(estimate, entry_number(entry, "precision"));
}

bool entry_is_imprecise(const struct entry *entry) {
    return !isnan(entry_number(entry, "precision")) && !entry_is_outrun(entry) &&
           is_true_of(entry, point_objective(entry->point), misses_precision);
}

static bool drifts(G_GNUC_UNUSED const struct entry *entry, const struct measurement *measurement) {
    return measurement_drifts(measurement);
}

bool entry_is_drifting(const struct entry *entry) {
    return is_true_of(entry, entry->section->objective->metric->name, drifts);
}

bool entry_is_too_short(const struct entry *entry) {
    const double time = entry_estimate(entry, METRIC_TIME).median;
    return time == 0 || time < 100 * entry_note_median(entry, "timer_resolution");
}

bool entry_is_oversubscribed(const struct entry *entry) {
    return g_strcmp0(entry_note(entry, "oversubscribed"), "yes") == 0;
}

char *entry_caveats(const struct entry *entry) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (entry_is_unfinished(entry))
        g_strv_builder_add(builder, "unfinished");
    else if (entry_is_outrun(entry))
        g_strv_builder_add(builder, "outrun");
    else if (entry_is_imprecise(entry))
        g_strv_builder_add(builder, "imprecise");
    if (entry_is_too_short(entry))
        g_strv_builder_add(builder, "too short");
    if (entry_is_oversubscribed(entry))
        g_strv_builder_add(builder, "oversubscribed");
    if (entry_is_disturbed(entry))
        g_strv_builder_add(builder, "disturbed");
    if (entry_is_drifting(entry))
        g_strv_builder_add(builder, "drifting");
    g_auto(GStrv) caveats = g_strv_builder_end(builder);
    return g_strjoinv(", ", caveats);
}
