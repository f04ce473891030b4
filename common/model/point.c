/* A point, and what follows from its launches. */
#include "common/model/point.h"

#include "common/model/derive.h"
#include "common/number.h"
#include "common/statistics/sampling.h"
#include "common/text.h"

#include <math.h>
#include <string.h>

struct point *point_create(struct experiment *experiment) {
    struct point *point = g_new(struct point, 1);
    *point = (struct point){
        .experiment = experiment,
        .keys = keys_create(),
        .request = record_create(),
        .launches = g_ptr_array_new_with_free_func((GDestroyNotify)launch_destroy),
        .measurements = g_ptr_array_new_with_free_func((GDestroyNotify)measurement_destroy),
        .served = record_create()};
    return point;
}

void point_destroy(struct point *point) {
    if (!point)
        return;
    keys_clear(&point->keys);
    record_destroy(point->request);
    record_destroy(point->served);
    g_slist_free(point->accepted);
    g_ptr_array_unref(point->launches);
    g_ptr_array_unref(point->measurements);
    g_clear_pointer(&point->index, g_hash_table_unref);
    g_free(point);
}

void point_ask(struct point *point, const char *key, const char *text) {
    if (text)
        record_set(point->request, key, text);
    else
        record_unset(point->request, key);
    keys_set(&point->keys, key, record_get(point->request, key));
}

void point_clear_launches(struct point *point) {
    g_ptr_array_set_size(point->launches, 0);
    g_ptr_array_set_size(point->measurements, 0);
    g_clear_pointer(&point->index, g_hash_table_unref);
    record_destroy(point->served);
    point->served = record_create();
    point->missed = NULL;
    point->rounds = point->profiles = 0;
    point->spent = point->own_cpu = point->other_work = 0;
}

static guint hash_measurement(gconstpointer key) {
    const struct measurement *measurement = key;
    return g_direct_hash(measurement->metric) * 31 + g_direct_hash(measurement->at);
}

static gboolean is_same_measurement(gconstpointer left, gconstpointer right) {
    const struct measurement *a = left, *b = right;
    return a->metric == b->metric && a->at == b->at;
}

static struct measurement *find(const struct point *point, const struct measurement *wanted) {
    if (point->index)
        return g_hash_table_lookup(point->index, wanted);
    guint at = 0;
    return g_ptr_array_find_with_equal_func(point->measurements, wanted, is_same_measurement, &at)
               ? point->measurements->pdata[at]
               : NULL;
}

const struct measurement *point_measurement(const struct point *point, const char *metric,
                                            const char *at) {
    return find(point, &(struct measurement){g_intern_string(metric), at, NULL});
}

void point_add_sample(struct point *point, const char *metric, const char *at,
                      struct sample sample) {
    enum { FEW = 32 };
    if (isnan(sample.value))
        return;
    if (!point->index && point->measurements->len > FEW) {
        point->index = g_hash_table_new(hash_measurement, is_same_measurement);
        for (guint i = 0; i < point->measurements->len; i++)
            g_hash_table_add(point->index, point->measurements->pdata[i]);
    }
    struct measurement wanted = {g_intern_string(metric), at, NULL};
    struct measurement *measurement = find(point, &wanted);
    if (!measurement) {
        wanted.samples = g_array_new(false, false, sizeof sample);
        g_ptr_array_add(point->measurements, measurement = g_memdup2(&wanted, sizeof wanted));
        if (point->index)
            g_hash_table_add(point->index, measurement);
    }
    g_array_append_val(measurement->samples, sample);
}

/* With a host, at its coordinate. Without, a host's launch gives only what has no coordinates. */
static void add_samples(struct point *point, const struct launch *launch, const char *host) {
    const char *place = host ? coordinates_with_host(NULL, host) : NULL;
    const bool takes_table = host || !point_host_of(point, launch);
    struct sample sample = {NAN, g_quark_from_string(launch->run), launch->pass};
    const char *declared = NULL;
    bool has_timed_table = false;
    for (guint i = 0; host && i < launch->observations->len; i++)
        has_timed_table |= g_str_equal(
            g_array_index(launch->observations, struct observation, i).metric, METRIC_TIME);
    sample.value = has_timed_table ? NAN : launch_value(launch, METRIC_TIME);
    point_add_sample(point, METRIC_TIME, place, sample);
    sample.value = launch_value(launch, METRIC_WORK);
    point_add_sample(point, METRIC_WORK, place, sample);
    for (guint i = 0; i < launch->observations->len; i++) {
        const struct observation *each =
            &g_array_index(launch->observations, struct observation, i);
        if (point->experiment && each->metric != declared)
            experiment_meet_metric(point->experiment, declared = each->metric);
        sample.value = each->value;
        if (each->at && takes_table)
            point_add_sample(point, each->metric,
                             host ? coordinates_with_host(each->at, host) : each->at, sample);
        else if (!each->at && g_strcmp0(each->metric, METRIC_WORK) != 0)
            point_add_sample(point, each->metric, place, sample);
    }
}

static bool tells_how_to_read(const char *key) {
    return family_member(FAMILY_EXTRACT, key) || family_member(FAMILY_REDUCE, key) ||
           family_member(FAMILY_FROM, key);
}

bool point_is_on_demand(const struct point *point, const char *key) {
    if (tells_how_to_read(key) || strcmp(key, KEY_NAME(counters)) == 0 ||
        strcmp(key, KEY_NAME(ceiling)) == 0)
        return true;
    const struct column *column = experiment_column(point->experiment, key);
    return column && (column->role == ROLE_OUTPUT ||
                      (column->role == ROLE_MEASURING && strcmp(key, KEY_NAME(energy)) == 0));
}

#define WORD_NOTE "word."

/* Notes are what the tables show. The words of a table's rows are too many for that. */
static void show_words(const struct launch *launch) {
    for (guint i = 0; i < launch->words->len; i++) {
        const struct word *word = &g_array_index(launch->words, struct word, i);
        g_autofree char *note = word->at ? NULL : g_strconcat(WORD_NOTE, word->name, NULL);
        if (note)
            record_set(launch->notes, note, word->text);
    }
}

/* An extract is served once it has had a launch's output to read, whatever it found there. */
static void note_served(struct point *point, const struct launch *launch) {
    for (size_t i = 0; point->experiment && i < record_size(launch->served); i++) {
        const char *key = record_name_at(launch->served, i);
        if (point_is_on_demand(point, key) && !tells_how_to_read(key))
            record_set(point->served, key, record_value_at(launch->served, i));
    }
    for (guint i = 0; i < launch->extractions->len; i++) {
        const struct extraction *each = &g_array_index(launch->extractions, struct extraction, i);
        g_autofree char *key = family_key(FAMILY_EXTRACT, each->name);
        if (each->result != EXTRACTION_UNKEPT)
            record_set(point->served, key, keys_get(&point->keys, key));
    }
}

void point_accept(struct point *point, uint32_t attempt) {
    if (!g_slist_find(point->accepted, GUINT_TO_POINTER(attempt)))
        point->accepted = g_slist_append(point->accepted, GUINT_TO_POINTER(attempt));
}

static bool has_counted(const struct point *point, const struct launch *launch) {
    return !launch->was_rejected ||
           g_slist_find(point->accepted, GUINT_TO_POINTER(launch->attempt));
}

/* Nobody saw this launch fail, so no later one was a second try at it. Only a new start with a
 * mended program makes it good. */
static void note_missed(struct point *point, const struct launch *launch) {
    if (!point->missed && launch_ended_well(launch) && !point->keys.imported &&
        !point_has_hosts(point) && launch->status == STATUS_FAILED && has_counted(point, launch))
        point->missed = launch;
    else if (point->missed && launch_is_sample(launch) && point->rounds == 0 &&
             launch->manifest != point->missed->manifest)
        point->missed = NULL;
}

/* It may be of a program that has been mended since, which only a run can tell. */
static void hold_back_rejected(const struct point *point, struct launch *launch) {
    launch->may_count = launch->status == STATUS_OK && !has_counted(point, launch);
    if (!launch->may_count)
        return;
    launch->status = STATUS_FAILED;
    launch->cause = g_strdup("an earlier `extract.`, `require` or formula rejected it");
}

static bool is_unserved(const struct point *point, const char *key, const char *value) {
    return (tells_how_to_read(key) ? family_member(FAMILY_EXTRACT, key) != NULL
                                   : point_is_on_demand(point, key) && strcmp(value, "no") != 0) &&
           !record_is(point->served, key, value);
}

void point_add_launch(struct point *point, struct launch *launch) {
    if (!launch->fault) /* also if it is rejected, since that may not last */
        note_served(point, launch);
    derive_note_printed(point->experiment, &point->keys, launch);
    launch_judge(launch, point->experiment, &point->keys);
    const struct extraction *lacking = derive_first_fault(launch, NULL);
    if (lacking && launch->status == STATUS_OK)
        record_set(launch->notes, EXTRACT_NOTE, lacking->fault);
    show_words(launch);
    hold_back_rejected(point, launch);
    note_missed(point, launch);
    const char *host = point_host_of(point, launch);
    if (launch->status != STATUS_OK)
        launch_forget_all(launch);
    else if (host)
        add_samples(point, launch, host);
    if (launch->status == STATUS_OK && (!host || point_counts_launch(point, launch))) {
        add_samples(point, launch, NULL);
        point->rounds += launch->kind == LAUNCH_ROUND;
        point->profiles += launch->kind == LAUNCH_PROFILE;
        point->spent += host ? record_real(launch->notes, WHOLE_ROUND_NOTE)
                        : launch->kind == LAUNCH_ROUND ? launch->elapsed - launch->spare
                                                       : 0;
        point->own_cpu += launch->own_cpu;
        point->other_work += isnan(launch->other_work) ? 0 : launch->other_work;
    }
    g_ptr_array_add(point->launches, launch);
}

bool point_defines(const struct point *point, const char *metric) {
    return keys_member(&point->keys, FAMILY_EXTRACT, metric) ||
           keys_member(&point->keys, FAMILY_DERIVE, metric);
}

void point_read_column(const struct point *point, struct launch *launch, const char *name,
                       const char *text) {
    double value = NAN;
    if (strcmp(name, RANKS_OTHER_WORK) == 0)
        number_parse_real(text, &launch->other_work);
    else if (number_parse_real(text, &value) &&
             (strcmp(name, "timer_resolution") != 0 || point_defines(point, name)))
        launch_observe(launch, name, NULL, value);
    else
        record_set(launch->notes, name, text);
}

bool point_has_demands(const struct point *point) {
    for (size_t i = 0; i < record_size(point->request); i++)
        if (is_unserved(point, record_name_at(point->request, i),
                        record_value_at(point->request, i)))
            return true;
    return false;
}

void point_note_demands(const struct point *point, struct launch *launch) {
    for (size_t i = 0; i < record_size(point->request); i++) {
        const char *key = record_name_at(point->request, i);
        if (!tells_how_to_read(key) && is_unserved(point, key, record_value_at(point->request, i)))
            record_set(launch->served, key, record_value_at(point->request, i));
    }
}

/* A launch that has counted binds its label, so its program is still the same. A short one that has
 * failed by its own rule is tried again, since its program may fail only at times. */
bool point_awaits_rule(const struct point *point) {
    const struct launch *launch = point_deciding_launch(point);
    if (!launch || launch->status != STATUS_FAILED || launch->may_count ||
        launch_first_unkept(launch))
        return false;
    const bool is_dear =
        launch->elapsed > SAMPLING_LONG_LAUNCH && derive_first_fault(launch, &point->keys);
    return (launch->is_reread || is_dear) && (has_counted(point, launch) || point->is_unchanged);
}

uint64_t point_profiles_left(const struct point *point, double each) {
    /* A profile is never cut, so short rounds do not show that it is short. */
    const bool is_long = point_stopping_rule_for(point, each).is_long ||
                         keys_has(&point->keys, &point->keys.stop_after);
    const uint64_t asked = keys_profiles(&point->keys, is_long ? 1 : 3);
    return asked - MIN(asked, point->profiles);
}

bool point_lacks_profiles(const struct point *point) {
    return point_profiles_left(point, point->spent / MAX(point->rounds, 1));
}

bool point_runs_users_program(const struct point *point) {
    const char *workload = point->keys.workload;
    return point->keys.command || (workload && strchr(workload, '/'));
}

const char *point_objective(const struct point *point) {
    return point->keys.objective ? point->keys.objective : METRIC_TIME;
}

bool point_is_better_higher(const struct point *point) {
    const struct metric *metric = experiment_metric(point->experiment, point_objective(point));
    return metric && (metric->better == BETTER_UNJUDGED ? better_of_unit(metric->unit)
                                                        : metric->better) == BETTER_HIGHER;
}

char *point_title(const struct point *point) {
    static const char *const constant[] = {KEY_NAME(workload),
                                           KEY_NAME(command),
                                           KEY_NAME(build),
                                           KEY_NAME(prepare),
                                           KEY_NAME(words),
                                           KEY_NAME(files),
                                           NULL};
    g_autoptr(GString) title = g_string_new(point->experiment->name);
    g_string_append_c(title, ':');
    for (size_t i = 0; i < record_size(point->request); i++) {
        const char *key = record_name_at(point->request, i);
        const struct column *column = experiment_column(point->experiment, key);
        const char *value = keys_get(&point->keys, key);

        if (value && column && role_identifies(column->role) && !g_strv_contains(constant, key) &&
            !family_member(FAMILY_TEMPLATE, key))
            g_string_append_printf(title, " %s=%s", key, value);
    }
    const char *command = point->keys.command;
    if (title->str[title->len - 1] == ':' && command)
        g_string_append_printf(title, " %s", command);
    else if (title->str[title->len - 1] == ':')
        g_string_truncate(title, title->len - 1);
    return text_one_line(title->str);
}

const struct launch *point_last_launch(const struct point *point) {
    return point->launches->len ? point->launches->pdata[point->launches->len - 1] : NULL;
}

const struct launch *point_deciding_launch(const struct point *point) {
    /* Logs and hosts are no tries at one launch, so a bad one takes nothing from the others. */
    const bool are_apart = point->keys.imported || point_has_hosts(point);
    for (guint i = are_apart ? point->launches->len : 0; i-- > 0;)
        if (launch_is_sample(point->launches->pdata[i]))
            return point->launches->pdata[i];
    const struct launch *last = point_last_launch(point);
    return point->missed && last->status != STATUS_FAILED && last->status != STATUS_TIMEOUT
               ? point->missed
               : last;
}

enum status point_status(const struct point *point) {
    const struct launch *last = point_deciding_launch(point);
    if (point->mismatch)
        return STATUS_MISMATCH;
    if (!last)
        return STATUS_PENDING;
    const bool is_no_fault = last->status == STATUS_SKIPPED || last->status == STATUS_PENDING;
    return is_no_fault && point->rounds ? STATUS_OK : last->status;
}

/* A short launch may start on the last of the budget. A long one must end within it, to the second.
 */
struct stopping_rule point_stopping_rule_for(const struct point *point, double each) {
    const struct keys *keys = &point->keys;
    const bool is_long = !keys->rounds && each > SAMPLING_LONG_LAUNCH;
    return (struct stopping_rule){.rounds = keys->rounds,
                                  .precision = keys->precision,
                                  .budget =
                                      keys->budget - point->own_cpu - (is_long ? each - 1 : 0),
                                  .is_long = is_long};
}

struct stopping_rule point_stopping_rule(const struct point *point) {
    return point_stopping_rule_for(point, point->spent / MAX(point->rounds, 1));
}

/* A place in a table may come up in only some launches, so the fullest one counts the rounds. A
 * metric that the sweep does not define may never come, and then the time stands in for it. */
bool point_is_finished(const struct point *point) {
    if (point_is_decided(point) || point->keys.imported || (point->missed && point->rounds))
        return true;
    const struct stopping_rule rule = point_stopping_rule(point);
    const char *objective = g_intern_string(point_objective(point));
    guint most = 0;
    for (guint i = 0; i < point->measurements->len; i++) {
        const struct measurement *each = point->measurements->pdata[i];
        most = MAX(most, each->metric == objective ? each->samples->len : 0);
    }
    if (most == 0 && point_has_demands(point))
        return false;
    if (most == 0) {
        objective = g_intern_static_string(METRIC_TIME);
        most = point->rounds;
    }
    if (rule.rounds || most == 0)
        return most > 0 && most >= rule.rounds;
    for (guint i = 0; i < point->measurements->len; i++) {
        const struct measurement *each = point->measurements->pdata[i];
        if (each->metric == objective && each->samples->len == most &&
            !measurement_is_enough(each, &rule, point->spent))
            return false;
    }
    return true;
}

bool point_is_searched(const struct point *point) {
    return point->keys.search == SEARCH_BEST;
}

bool point_is_decided(const struct point *point) {
    return point->standing != STANDING_OPEN;
}

bool point_is_outrun(const struct point *point) {
    return point->standing == STANDING_OUTRUN;
}

/* A tenth of the cores' time, but on many cores less than half of one: that is what one intruder
 * takes, and all the workers then wait for the one that it hit. Linux counts in steps of 10 ms, so
 * a launch's figure is off by about 4 ms for each core, and the sum must stand clear of that. */
bool point_is_disturbed(const struct point *point) {
    const double cores = fmax((double)point->keys.cores, 1);
    const double rounding = 0.004 * sqrt(cores * point->rounds);
    return point->other_work > fmin(0.1 * cores, 0.4) * point->spent + 3 * rounding;
}

const char *point_machine(const struct point *point) {
    const struct column *column =
        point->keys.machine ? experiment_column(point->experiment, KEY_NAME(machine)) : NULL;
    return column && column->role == ROLE_RESOURCE ? point->keys.machine : NULL;
}

bool point_key_has_role(const struct point *point, const char *key, enum role role) {
    const struct column *column = experiment_column(point->experiment, key);
    return column && column->role == role;
}

bool point_has_hosts(const struct point *point) {
    return point->keys.hosts && point_key_has_role(point, KEY_NAME(hosts), ROLE_RESOURCE);
}

const char *point_host_of(const struct point *point, const struct launch *launch) {
    return point_has_hosts(point) ? record_get(launch->notes, HOST_NOTE) : NULL;
}

bool point_counts_launch(const struct point *point, const struct launch *launch) {
    return launch_is_sample(launch) &&
           (!point_host_of(point, launch) || record_get(launch->notes, WHOLE_ROUND_NOTE));
}
