/* How a point's launches went, and what to bear in mind about its figures. */
#include "analysis/study/outcome.h"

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

static bool misses(struct estimate estimate, double precision) {
    return !isnan(estimate.low) && !sampling_is_precise(estimate, precision);
}

bool entry_is_imprecise(const struct entry *entry) {
    const double precision = entry_number(entry, "precision");
    if (isnan(precision))
        return false;
    const char *objective = g_intern_string(point_objective(entry->point));
    if (entry->at)
        return entry->view->metric->name == objective && misses(entry->value, precision);
    const bool by_row = point_has_table(entry->point, objective);
    for (guint i = 0; i < entry->point->measurements->len; i++) {
        const struct measurement *each = entry->point->measurements->pdata[i];
        if (each->metric == objective && (each->at || !by_row) &&
            misses(measurement_estimate(each), precision))
            return true;
    }
    return false;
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
    else if (entry_is_imprecise(entry))
        g_strv_builder_add(builder, "imprecise");
    if (entry_is_too_short(entry))
        g_strv_builder_add(builder, "too short");
    if (entry_is_oversubscribed(entry))
        g_strv_builder_add(builder, "oversubscribed");
    g_auto(GStrv) caveats = g_strv_builder_end(builder);
    return g_strjoinv(", ", caveats);
}
