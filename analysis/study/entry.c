/* Views, their entries, and what to bear in mind about an entry's figures. */
#include "analysis/study/entry.h"

#include "common/machine.h"
#include "common/model/expect.h"
#include "common/model/metric.h"
#include "common/number.h"
#include "common/statistics/pooled.h"
#include "common/text.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

static void entry_destroy(struct entry *entry) {
    record_destroy(entry->coordinates);
    g_free(entry);
}

struct view *view_create(const struct section *section, const struct metric *metric) {
    struct view *view = g_new(struct view, 1);
    *view = (struct view){.section = section,
                          .metric = metric,
                          .entries = g_ptr_array_new_with_free_func((GDestroyNotify)entry_destroy),
                          .swept = g_ptr_array_new(),
                          .named = g_ptr_array_new(),
                          .measured = g_ptr_array_new()};
    return view;
}

void view_destroy(struct view *view) {
    g_ptr_array_unref(view->entries);
    g_ptr_array_unref(view->swept);
    g_ptr_array_unref(view->measured);
    g_ptr_array_unref(view->named);
    g_clear_pointer(&view->outliers, g_ptr_array_unref);
    g_free(view);
}

struct entry *view_add_entry(struct view *view, const struct entry *like, const char *at) {
    struct entry *entry = g_new(struct entry, 1);
    *entry = (struct entry){.section = view->section,
                            .view = view,
                            .results = like->results,
                            .point = like->point,
                            .derived = like->derived,
                            .at = at,
                            .coordinates = at ? coordinates_record(at) : NULL,
                            .parallel = like->point->keys.parallel,
                            .base_cores = NAN,
                            .speedup = NO_ESTIMATE,
                            .efficiency = NO_ESTIMATE,
                            .serial_fraction = NAN};
    view->is_table |= at != NULL;
    g_ptr_array_add(view->entries, entry);
    return entry;
}

const char *entry_key(const struct entry *entry, const char *name) {
    const char *value = entry->at && is_coordinate(name)
                            ? record_get(entry->coordinates, key_short_name(name))
                            : keys_get(&entry->point->keys, name);
    if (!value && entry->derived->shares)
        value = record_get(entry->derived->shares, name);
    if (entry->view->chart && g_str_equal(name, SECTION_KEY))
        value = entry->section->title;
    return value && *value ? value : NULL;
}

double entry_number(const struct entry *entry, const char *name) {
    const char *text = entry_key(entry, name);
    double value = NAN;
    return text && number_parse_real(text, &value) ? value : NAN;
}

bool chart_picks(const struct own_chart *chart, const struct entry *entry, const char *at) {
    if (!chart || !chart->condition)
        return true;
    struct keys keys = entry->point->keys;
    g_autoptr(Record) coordinates = coordinates_record(at);
    keys.experiment = g_intern_string(entry->section->experiment->name);
    return expression_holds(chart->condition, &(struct scope){&keys, coordinates, NULL, 0}, NULL);
}

double entry_cpu_cores(const struct entry *entry) {
    const struct keys *keys = &entry->point->keys;
    const uint64_t cores = keys->cores ? keys->cores : keys->ranks;
    const bool is_coarse = section_counts(entry->section, KEY_NAME(nodes)) ||
                           section_counts(entry->section, KEY_NAME(gpus));
    return is_coarse && cores ? (double)cores : entry->cores;
}

const char *processors_word(const struct section *section, double count) {
    static const struct {
        const char *key, *one, *several;
    } words[] = {{KEY_NAME(gpus), "GPU", "GPUs"},
                 {KEY_NAME(nodes), "node", "nodes"},
                 {KEY_NAME(ranks), "rank", "ranks"},
                 {KEY_NAME(threads), "thread", "threads"}};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (section_counts(section, words[i].key))
            return count == 1 ? words[i].one : words[i].several;
    return count == 1 ? "core" : "cores";
}

GPtrArray *entry_measurements(const struct entry *entry) {
    GPtrArray *all = g_ptr_array_new();
    g_ptr_array_extend(all, entry->point->measurements, NULL, NULL);
    g_ptr_array_extend(all, entry->derived->measurements, NULL, NULL);
    return all;
}

const struct measurement *entry_measurement(const struct entry *entry, const char *metric) {
    const GPtrArray *derived = entry->derived->measurements;
    for (guint i = 0; i < derived->len; i++) {
        const struct measurement *each = derived->pdata[i];
        if (each->at == entry->at && g_str_equal(each->metric, metric))
            return each;
    }
    return point_measurement(entry->point, metric, entry->at);
}

static const struct pooled *pooled_of(const struct entry *entry,
                                      const struct measurement *measurement) {
    return entry->derived->pooled ? g_hash_table_lookup(entry->derived->pooled, measurement) : NULL;
}

struct estimate entry_estimate_of(const struct entry *entry,
                                  const struct measurement *measurement) {
    const struct pooled *pooled = pooled_of(entry, measurement);
    return pooled ? pooled->estimate : measurement_estimate(measurement);
}

struct estimate entry_adjusted(const struct entry *entry, const struct measurement *measurement) {
    const struct estimate plain = entry_estimate_of(entry, measurement);
    GHashTable *all = entry->derived->adjusted;
    const double *adjusted = all ? g_hash_table_lookup(all, measurement) : NULL;
    return adjusted ? estimate_moved(plain, *adjusted) : plain;
}

struct estimate entry_estimate(const struct entry *entry, const char *metric) {
    return entry_adjusted(entry, entry_measurement(entry, metric));
}

size_t entry_sample_count(const struct entry *entry, const char *metric) {
    const struct measurement *measurement = entry_measurement(entry, metric);
    return measurement ? measurement->samples->len : 0;
}

struct estimate entry_rate(const struct entry *entry) {
    const double work = entry_estimate(entry, METRIC_WORK).median;
    const struct estimate time = entry_estimate(entry, METRIC_TIME);
    return (struct estimate){work / time.median, work / time.high, work / time.low};
}

double entry_cost(const struct entry *entry) {
    const double value = entry->value.median > 0 ? entry->value.median : NAN;
    return entry->view->metric->better == BETTER_HIGHER ? 1 / value : value;
}

bool entry_beats(const struct entry *entry, const struct entry *other) {
    return entry->view->metric->better == BETTER_HIGHER ? entry->value.median > other->value.median
                                                        : entry->value.median < other->value.median;
}

/* The intervals of so many comparisons hold together. One from ranks grows as if normal. */
static struct estimate estimate_among(const struct entry *entry,
                                      const struct measurement *measurement, size_t comparisons) {
    const struct pooled *pooled = pooled_of(entry, measurement);
    if (pooled)
        return pooled_among(pooled, comparisons);
    const struct estimate alone = measurement_estimate(measurement);
    const double growth =
        gsl_cdf_ugaussian_Qinv(0.025 / (double)comparisons) / gsl_cdf_ugaussian_Qinv(0.025);
    return (struct estimate){alone.median, alone.median * pow(alone.low / alone.median, growth),
                             alone.median * pow(alone.high / alone.median, growth)};
}

struct ratio entry_cost_ratio(const struct entry *entry, const struct entry *other,
                              size_t comparisons) {
    const struct metric *metric = entry->view->metric;
    const struct measurement *own = entry_measurement(entry, metric->name);
    const struct measurement *others = entry_measurement(other, metric->name);
    if (!own || !others)
        return (struct ratio){.value = NO_ESTIMATE};
    const bool is_positive = measurement_is_positive(own) && measurement_is_positive(others);
    struct ratio ratio = {0};
    if ((measurement_has_few(own) || measurement_has_few(others)) && is_positive)
        ratio.value = ratio_of_estimates(estimate_among(other, others, comparisons),
                                         estimate_among(entry, own, comparisons));
    else
        ratio = ratio_of(others, own, comparisons);
    if (metric->better == BETTER_HIGHER)
        ratio.value = ratio_inverse(ratio.value);
    const struct entry *above = metric->better == BETTER_HIGHER ? other : entry;
    const struct entry *below = above == entry ? other : entry;
    if (above->value.median > 0 && below->value.median > 0)
        ratio.value = estimate_moved(ratio.value, above->value.median / below->value.median);
    return ratio;
}

bool entries_ran_apart(const struct entry *entry, const struct entry *other) {
    const struct measurement *a = entry_measurement(entry, entry->view->metric->name),
                             *b = entry_measurement(other, entry->view->metric->name);
    if (!a || !b || g_strcmp0(entry->point->keys.machine, other->point->keys.machine) != 0)
        return false;
    if (!measurement_sample(a, 0)->pass || !measurement_sample(b, 0)->pass)
        return entry->results != other->results;
    if (MIN(a->samples->len, b->samples->len) >= SAMPLING_FEWEST)
        return !ratio_of(a, b, 1).is_paired;
    for (guint i = 0; i < a->samples->len; i++)
        for (guint k = 0; k < b->samples->len; k++)
            if (measurement_sample(a, i)->run == measurement_sample(b, k)->run)
                return false;
    return true;
}

const struct metric *section_bound_of(const struct section *section, const struct metric *metric) {
    for (guint m = 0; m < section->experiment->metrics->len; m++)
        if (section_metric_at(section, m)->bounds == metric->name)
            return section_metric_at(section, m);
    return NULL;
}

const struct metric *section_metric_called(const struct section *section, const char *name) {
    for (guint m = 0; m < section->experiment->metrics->len; m++)
        if (g_ascii_strcasecmp(section_metric_at(section, m)->name, name) == 0)
            return section_metric_at(section, m);
    return g_ascii_strcasecmp(name, "time") == 0 ? section->points->metric : NULL;
}

double entry_bound(const struct entry *entry) {
    const struct metric *bound = section_bound_of(entry->section, entry->view->metric);
    const double value = bound ? entry_estimate(entry, bound->name).median : NAN;
    return value > 0 ? value : NAN;
}

const char *key_short_name(const char *name) {
    static const char *const families[] = {"param.", "env.", "counter.", COORDINATE_PREFIX};
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        if (g_str_has_prefix(name, families[i]))
            return name + strlen(families[i]);
    return name;
}

const char *metric_title(const struct metric *metric) {
    return *metric->label ? metric->label : key_short_name(metric->name);
}

char *metric_with_unit(const struct metric *metric) {
    return *metric->unit && !g_str_equal(metric->unit, "s")
               ? g_strdup_printf("%s (%s)", metric_title(metric), metric->unit)
               : g_strdup(metric_title(metric));
}

const char *metric_help(const struct metric *metric) {
    const struct option_spec *standard = options_find(standard_metrics, metric->name);
    return standard ? standard->help : "";
}

bool point_has_table(const struct point *point, const char *metric) {
    for (guint i = 0; i < point->measurements->len; i++) {
        const struct measurement *each = point->measurements->pdata[i];
        if (each->at && each->metric == metric)
            return true;
    }
    return false;
}

/* ---- Outcomes and caveats ---- */

bool entry_checksum_changed(const struct entry *old, const struct entry *new) {
    const char *was = point_checksum(old->point), *is = point_checksum(new->point);
    return was && is &&
           !checksums_agree(was, is, fmax(old->point->keys.tolerance, new->point->keys.tolerance));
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

/* A foreign file asks for no number of rounds, even if it has a column of that name. */
bool entry_is_unfinished(const struct entry *entry) {
    const struct keys *keys = &entry->point->keys;
    return record_size(entry->point->request) && keys_has(keys, &keys->rounds) &&
           entry_is_ok(entry) && point_last_launch(entry->point)->status != STATUS_SKIPPED &&
           !point_is_finished(entry->point);
}

/* Whether it is true of the entry's row, or else of any row that its point has of the metric. */
static bool is_true_of(const struct entry *entry, const char *metric,
                       bool (*is_true)(const struct entry *, const struct measurement *)) {
    const char *objective = g_intern_string(metric);
    if (entry->at)
        return entry->view->metric->name == objective &&
               is_true(entry, entry_measurement(entry, objective));
    const bool by_row = point_has_table(entry->point, objective);
    for (guint i = 0; i < entry->point->measurements->len; i++) {
        const struct measurement *each = entry->point->measurements->pdata[i];
        if (each->metric == objective && (each->at || !by_row) && is_true(entry, each))
            return true;
    }
    return false;
}

static bool misses_precision(const struct entry *entry, const struct measurement *measurement) {
    if (measurement_has_few(measurement) && !record_get(entry->point->request, KEY_NAME(precision)))
        return false;
    const struct estimate estimate = entry_estimate_of(entry, measurement);
    return !isnan(estimate.low) && !sampling_is_precise(estimate, entry->point->keys.precision);
}

bool entry_is_imprecise(const struct entry *entry) {
    return !isnan(entry->point->keys.precision) && !entry_is_outrun(entry) &&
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

static bool is_level(double ratio) {
    return !(fabs(log(ratio)) > log(1.1));
}

/* A rate is that of the whole run, and needs no level work. A hybrid's problem may grow by rank. */
bool entry_has_uneven_work(const struct entry *entry) {
    if (!entry->section->weak || !entry->base || entry->view->metric->better == BETTER_HIGHER)
        return false;
    const struct keys *own = &entry->point->keys, *base = &entry->base->point->keys;
    const double growth = entry_work_growth(entry);
    return !is_level(growth * entry->base_cores / entry->cores) &&
           !(entry->parallel == PARALLEL_HYBRID && entry->section->grows_by_rank &&
             is_level(growth * (double)MAX(base->ranks, 1) / (double)own->ranks));
}

double entry_work_growth(const struct entry *entry) {
    return entry_estimate(entry, METRIC_WORK).median /
           entry_estimate(entry->base, METRIC_WORK).median;
}

bool entry_mixes_cores(const struct entry *entry) {
    const char *placement = entry_note(entry, "placement");
    return placement && g_str_has_suffix(placement, PLACEMENT_MIXED_CORES);
}

bool entry_rests_on_one_job(const struct entry *entry) {
    return entry->derived->shares_one_job && entry->point->rounds < SAMPLING_FEWEST;
}

bool entry_is_unexpected(const struct entry *entry) {
    for (guint i = 0; i < entry->derived->misses->len; i++) {
        const char *at = g_array_index(entry->derived->misses, struct miss, i).at;
        if (!entry->at || !at || at == entry->at)
            return true;
    }
    return false;
}

char *entry_caveats(const struct entry *entry) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (entry_is_unfinished(entry))
        g_strv_builder_add(builder, "unfinished");
    else if (entry_is_outrun(entry))
        g_strv_builder_add(builder, "outrun");
    else if (entry_is_imprecise(entry))
        g_strv_builder_add(builder, "imprecise");
    if (entry_is_unexpected(entry))
        g_strv_builder_add(builder, "unexpected");
    if (entry_is_too_short(entry))
        g_strv_builder_add(builder, "too short");
    if (entry_is_oversubscribed(entry))
        g_strv_builder_add(builder, "oversubscribed");
    if (entry_mixes_cores(entry))
        g_strv_builder_add(builder, "mixed cores");
    if (entry_is_disturbed(entry))
        g_strv_builder_add(builder, "disturbed");
    if (entry_is_drifting(entry))
        g_strv_builder_add(builder, "drifting");
    if (entry_has_uneven_work(entry))
        g_strv_builder_add(builder, "uneven work");
    if (entry_rests_on_one_job(entry))
        g_strv_builder_add(builder, "one job");
    if (entry_note(entry, CUT_NOTE))
        g_strv_builder_add(builder, "cut");
    if (entry_is_imported(entry))
        g_strv_builder_add(builder, "imported");
    g_auto(GStrv) caveats = g_strv_builder_end(builder);
    return g_strjoinv(", ", caveats);
}

char *entries_doubts(const GPtrArray *entries, bool paired) {
    static const struct {
        const char *name;
        bool (*applies)(const struct entry *entry);
        bool cancels_in_pairs;
    } doubts[] = {{"disturbed", entry_is_disturbed, false},
                  {"drifting", entry_is_drifting, true},
                  {"oversubscribed", entry_is_oversubscribed, false},
                  {"mixed cores", entry_mixes_cores, false},
                  {"too short", entry_is_too_short, false},
                  {"uneven work", entry_has_uneven_work, false}};
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    for (size_t d = 0; d < G_N_ELEMENTS(doubts); d++) {
        bool applies = false;
        for (guint i = 0; i < entries->len && !applies; i++)
            applies = doubts[d].applies(entries->pdata[i]);
        if (applies && !(paired && doubts[d].cancels_in_pairs))
            g_ptr_array_add(found, (char *)doubts[d].name);
    }
    return text_list(found, G_N_ELEMENTS(doubts));
}
