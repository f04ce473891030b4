/* Metrics that follow from others, and the condition that a launch must meet. */
#include "common/model/derive.h"

#include "common/error.h"
#include "common/model/metric.h"
#include "common/unit.h"

#include <math.h>
#include <string.h>

/* What a launch observed at one coordinate, and after that what it observed at none. */
struct row {
    const char *at;
    struct record *coordinates;
    GArray *numbers; /* struct named_number */
};

static void row_destroy(struct row *row) {
    record_destroy(row->coordinates);
    g_array_unref(row->numbers);
    g_free(row);
}

static struct row *add_row(GPtrArray *rows, const char *at) {
    struct row *row = g_new(struct row, 1);
    *row = (struct row){at, coordinates_record(at),
                        g_array_new(false, false, sizeof(struct named_number))};
    g_ptr_array_add(rows, row);
    return row;
}

static const struct row *row_at(GPtrArray *rows, GHashTable *by_place, const char *at) {
    struct row *row = g_hash_table_lookup(by_place, at);
    if (!row)
        g_hash_table_insert(by_place, (char *)at, row = add_row(rows, at));
    return row;
}

static void row_add(const struct row *row, const char *name, double value) {
    const struct named_number number = {name, .value = value};
    if (!isnan(value))
        g_array_append_val(row->numbers, number);
}

/* The first row is the one without coordinates. */
static GPtrArray *rows_of(const struct launch *launch) {
    GPtrArray *rows = g_ptr_array_new_with_free_func((GDestroyNotify)row_destroy);
    g_autoptr(GHashTable) by_place = g_hash_table_new(NULL, NULL);
    row_at(rows, by_place, NULL);
    for (guint i = 0; i < launch->observations->len; i++) {
        const struct observation *each =
            &g_array_index(launch->observations, struct observation, i);
        row_add(row_at(rows, by_place, each->at), each->metric, each->value);
    }
    for (guint i = 0; i < launch->words->len; i++) {
        const struct word *word = &g_array_index(launch->words, struct word, i);
        const struct named_number named = {word->name, NAN, word->text};
        g_array_append_val(row_at(rows, by_place, word->at)->numbers, named);
    }
    /* A time that the program printed in a table is meant by `seconds` in each of its rows. */
    bool table_has_time = false;
    for (guint i = 0; i < launch->observations->len && !table_has_time; i++)
        table_has_time = g_str_equal(
            g_array_index(launch->observations, struct observation, i).metric, METRIC_TIME);
    if (!table_has_time)
        row_add(rows->pdata[0], METRIC_TIME, launch_value(launch, METRIC_TIME));
    row_add(rows->pdata[0], METRIC_WORK, launch_value(launch, METRIC_WORK));
    return rows;
}

static struct scope scope_of(const struct keys *keys, const struct row *row) {
    return (struct scope){keys, row->coordinates, (const struct named_number *)row->numbers->data,
                          row->numbers->len};
}

static void inherit(const struct row *row, const struct row *plain) {
    g_array_append_vals(row->numbers, plain->numbers->data, plain->numbers->len);
}

struct formula {
    const char *name, *text;
    struct expression *expression;
    bool is_users; /* the workload's own are left out where they have no result */
};

static void formula_clear(struct formula *formula) {
    expression_destroy(formula->expression);
}

static void add_formula(GArray *formulas, const char *name, const char *text, bool is_users) {
    const struct formula formula = {g_intern_string(name), text,
                                    expression_parse_formula(text, NULL), is_users};
    if (formula.expression)
        g_array_append_val(formulas, formula);
}

static GArray *formulas_of(const struct experiment *experiment, const struct keys *keys) {
    GArray *formulas = g_array_new(false, false, sizeof(struct formula));
    g_array_set_clear_func(formulas, (GDestroyNotify)formula_clear);
    for (struct key key = {0}; keys_next_in(keys, FAMILY_DERIVE, &key);)
        add_formula(formulas, key.member, key.text, true);
    for (guint i = 0; experiment && i < experiment->metrics->len; i++) {
        const struct metric *metric = &g_array_index(experiment->metrics, struct metric, i);
        if (*metric->formula)
            add_formula(formulas, metric->name, metric->formula, false);
    }
    for (const struct option_spec *spec = standard_metrics; experiment && spec->name; spec++)
        if (spec->formula && !experiment_metric(experiment, spec->name))
            add_formula(formulas, spec->name, spec->formula, false);
    return formulas;
}

static bool row_has(const struct row *row, const char *name) {
    for (guint i = 0; i < row->numbers->len; i++)
        if (strcmp(g_array_index(row->numbers, struct named_number, i).name, name) == 0)
            return true;
    return false;
}

static void tell_fault(const struct formula *formula, const struct scope *scope, const char *at,
                       const GError *fault, GError **error) {
    g_autofree char *numbers = expression_describe_values(formula->expression, scope);
    g_autofree char *place = coordinates_title(at);
    if (formula->is_users && error && !*error)
        failure(error, "derive.%s = %s: %s%s%s (%s)", formula->name, formula->text, fault->message,
                at ? " at " : "", place, numbers);
}

/* Formulas may use each other in any order, so it goes round until nothing is new. */
static void derive_row(const GArray *formulas, const struct keys *keys, const struct row *row,
                       GError **error) {
    for (guint known = G_MAXUINT; known != row->numbers->len;) {
        known = row->numbers->len;
        for (guint i = 0; i < formulas->len; i++) {
            const struct formula *formula = &g_array_index(formulas, struct formula, i);
            const struct scope scope = scope_of(keys, row);
            g_autoptr(GError) fault = NULL;
            double value = NAN;
            if (row_has(row, formula->name))
                continue;
            if (expression_value(formula->expression, &scope, &value, &fault))
                row_add(row, formula->name, value);
            else if (fault)
                tell_fault(formula, &scope, row->at, fault, error);
        }
    }
}

void derive_note_unit(struct launch *launch, const char *metric, const char *unit) {
    g_autofree char *key = family_key(FAMILY_UNIT, metric);
    record_set(launch->served, key, unit);
}

const char *derive_noted_unit(const struct launch *launch, const char *metric) {
    g_autofree char *key = family_key(FAMILY_UNIT, metric);
    return record_get(launch->served, key);
}

static void follow_units(const struct keys *keys, struct launch *launch) {
    for (size_t i = 0; i < record_size(launch->served); i++) {
        const char *key = record_name_at(launch->served, i);
        const char *metric = family_member(FAMILY_UNIT, key);
        const char *unit = metric ? keys_get(keys, key) : NULL;
        const char *stored = record_value_at(launch->served, i);
        if (!unit || g_str_equal(unit, stored) || isnan(unit_convert(1, stored, unit)))
            continue;
        for (guint j = 0; j < launch->observations->len; j++) {
            struct observation *each = &g_array_index(launch->observations, struct observation, j);
            if (g_str_equal(each->metric, metric))
                each->value = unit_convert(each->value, stored, unit);
        }
        for (guint j = 0; g_str_equal(metric, METRIC_WORK) && j < launch->repetitions->len; j++) {
            struct repetition *each = &g_array_index(launch->repetitions, struct repetition, j);
            each->work = unit_convert(each->work, stored, unit);
        }
        record_set(launch->served, key, unit);
    }
}

static bool knows_all(const struct expression *expression, const struct scope *scope) {
    g_autoptr(GArray) mentions = expression_mentions(expression, scope);
    for (guint i = 0; i < mentions->len; i++) {
        const struct mention *mention = &g_array_index(mentions, struct mention, i);
        if (!scope_knows(scope, mention->name) ||
            (mention->is_ordered && g_ascii_isalpha(*mention->word)))
            return false;
    }
    return true;
}

/* Whether it is worth making a row for each line of a table, which may be long. Mostly the only
 * formula is that of the bandwidth, and the launch has no bytes. */
static bool may_derive(const GArray *formulas, const struct keys *keys,
                       const struct launch *launch) {
    g_autoptr(GArray) names = g_array_new(false, false, sizeof(struct named_number));
    const struct row anywhere = {.numbers = names};
    row_add(&anywhere, METRIC_TIME, 1);
    row_add(&anywhere, METRIC_WORK, 1);
    for (guint i = 0; i < launch->observations->len; i++) {
        const char *metric = g_array_index(launch->observations, struct observation, i).metric;
        if (!row_has(&anywhere, metric))
            row_add(&anywhere, metric, 1);
    }
    const struct scope scope = scope_of(keys, &anywhere);
    for (guint i = 0; i < formulas->len; i++) {
        const struct formula *formula = &g_array_index(formulas, struct formula, i);
        if (formula->is_users || knows_all(formula->expression, &scope))
            return true;
    }
    return false;
}

bool derive_observations(const struct experiment *experiment, const struct keys *keys,
                         struct launch *launch, GError **error) {
    follow_units(keys, launch);
    g_autoptr(GArray) formulas = formulas_of(experiment, keys);
    for (guint i = 0; i < formulas->len; i++)
        launch_forget(launch, g_array_index(formulas, struct formula, i).name);
    if (!may_derive(formulas, keys, launch))
        return true;
    g_autoptr(GPtrArray) rows = rows_of(launch);
    g_autoptr(GError) fault = NULL;
    for (guint r = 0; r < rows->len; r++) {
        const struct row *row = rows->pdata[r];
        if (r > 0)
            inherit(row, rows->pdata[0]);
        const guint given = row->numbers->len;
        derive_row(formulas, keys, row, &fault);
        for (guint i = given; i < row->numbers->len; i++) {
            const struct named_number *number =
                &g_array_index(row->numbers, struct named_number, i);
            const struct observation derived = {number->name, row->at, number->value, true};
            g_array_append_val(launch->observations, derived);
        }
    }
    if (!fault)
        return true;
    g_propagate_error(error, g_steal_pointer(&fault));
    return false;
}

static bool knows_more(const struct expression *condition, const struct scope *scope,
                       const struct scope *plain) {
    g_autoptr(GArray) mentions = expression_mentions(condition, scope);
    for (guint i = 0; i < mentions->len; i++)
        if (!scope_knows(plain, g_array_index(mentions, struct mention, i).name))
            return true;
    return false;
}

/* The table comes first, since outside it the b of `a != b` would pass for a mere word. */
bool derive_judge_rows(const struct expression *condition, const struct keys *keys,
                       const struct launch *launch, row_judge *judge_row, void *context) {
    g_autoptr(GPtrArray) rows = rows_of(launch);
    const struct scope plain = scope_of(keys, rows->pdata[0]);
    bool was_judged = false;
    for (guint r = 1; r < rows->len; r++) {
        const struct row *row = rows->pdata[r];
        inherit(row, rows->pdata[0]);
        const struct scope scope = scope_of(keys, row);
        if (!knows_more(condition, &scope, &plain) || !knows_all(condition, &scope))
            continue;
        was_judged = true;
        if (!judge_row(condition, &scope, row->at, context))
            return true;
    }
    if (was_judged || !knows_all(condition, &plain))
        return was_judged;
    judge_row(condition, &plain, NULL, context);
    return true;
}

static bool check_row(const struct expression *condition, const struct scope *scope, const char *at,
                      void *error) {
    g_autoptr(GError) fault = NULL;
    if (expression_holds(condition, scope, &fault))
        return true;
    g_autofree char *numbers = expression_describe_values(condition, scope);
    g_autofree char *place = coordinates_title(at);
    return failure(error, "require = %s: %s%s%s (%s)", scope->keys->require,
                   fault ? fault->message : "not met", at ? " at " : "", place, numbers);
}

/* Says in `was_checked` whether any row has all that the condition names. `error` may not be NULL.
 */
static bool check_requirement(const struct keys *keys, const struct launch *launch,
                              bool *was_checked, GError **error) {
    const char *text = keys->require;
    g_autoptr(Expression) condition = text ? expression_parse_condition(text, error) : NULL;
    *was_checked = condition && derive_judge_rows(condition, keys, launch, check_row, error);
    return !*error;
}

static bool was_observed(const struct launch *launch, const char *metric) {
    for (guint i = launch->observations->len; i-- > 0;)
        if (g_str_equal(g_array_index(launch->observations, struct observation, i).metric, metric))
            return true;
    return false;
}

/* Whether a condition or a formula names something, be it through other formulas. */
static bool depends_on(const struct expression *expression, const struct keys *keys,
                       const char *name, GHashTable *visited) {
    g_autoptr(GArray) mentions =
        expression ? expression_mentions(expression, &(struct scope){0}) : NULL;
    for (guint i = 0; mentions && i < mentions->len; i++) {
        g_autofree char *lower =
            g_ascii_strdown(g_array_index(mentions, struct mention, i).name, -1);
        const char *named = lower + (g_str_has_prefix(lower, "metric.") ? strlen("metric.") : 0);
        const char *text = keys_member(keys, FAMILY_DERIVE, named);
        g_autoptr(Expression) formula = text && visited && g_hash_table_add(visited, (char *)text)
                                            ? expression_parse_formula(text, NULL)
                                            : NULL;
        if (g_str_equal(named, name) || depends_on(formula, keys, name, visited))
            return true;
    }
    return false;
}

/* Whether the objective or `require` needs it. */
static bool is_asked_for(const struct keys *keys, const char *name) {
    g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
    const char *text = keys->objective ? keys_member(keys, FAMILY_DERIVE, keys->objective) : NULL;
    g_autoptr(Expression) objective = text ? expression_parse_formula(text, NULL) : NULL;
    g_autoptr(Expression) condition =
        keys->require ? expression_parse_condition(keys->require, NULL) : NULL;
    return g_strcmp0(keys->objective, name) == 0 || depends_on(objective, keys, name, visited) ||
           depends_on(condition, keys, name, visited);
}

/* Any other is a side metric, which a launch can do without. */
static bool is_essential(const struct keys *keys, const char *name) {
    static const char *const always[] = {METRIC_TIME, "checksum", "ranks", NULL};
    return g_strv_contains(always, name) || is_asked_for(keys, name);
}

/* What was not kept tells nothing against a launch, but without its time it is no sample. */
bool extraction_is_fatal(const struct extraction *extraction, const struct keys *keys) {
    switch (extraction->result) {
    case EXTRACTION_MISSED:
        return is_essential(keys, extraction->name);
    case EXTRACTION_CUT:
        return g_str_equal(extraction->name, METRIC_TIME) || is_asked_for(keys, extraction->name);
    case EXTRACTION_UNKEPT:
        return g_str_equal(extraction->name, METRIC_TIME);
    case EXTRACTION_INVALID:
        return true;
    case EXTRACTION_FOUND:
        break;
    }
    return false;
}

const struct extraction *derive_first_fault(const struct launch *launch, const struct keys *keys) {
    for (guint i = 0; i < launch->extractions->len; i++) {
        const struct extraction *each = &g_array_index(launch->extractions, struct extraction, i);
        if (keys ? extraction_is_fatal(each, keys) : each->fault != NULL)
            return each;
    }
    return NULL;
}

/* Whether a side metric is missing for a reason that is known, and with it what is derived from it.
 */
static bool lacks_side_metric(const struct launch *launch) {
    return derive_first_fault(launch, NULL) ||
           (record_get(launch->notes, ENERGY_NOTE) && !was_observed(launch, METRIC_POWER));
}

/* Fails if a formula gave nothing, or if `require` is missed or cannot be checked. */
static bool check_strictly(const struct keys *keys, const struct launch *launch, GError **error) {
    const char *energy = record_get(launch->notes, ENERGY_NOTE);
    if (energy && keys->objective && metric_is_energy(keys->objective) &&
        !was_observed(launch, keys->objective))
        return failure(error, "the objective is %s, and there is %s", keys->objective, energy);
    g_autoptr(GArray) formulas = formulas_of(NULL, keys);
    for (guint i = 0; i < formulas->len; i++) {
        const struct formula *formula = &g_array_index(formulas, struct formula, i);
        if (was_observed(launch, formula->name) ||
            (lacks_side_metric(launch) && !is_essential(keys, formula->name)))
            continue;
        g_autoptr(GPtrArray) rows = rows_of(launch);
        const struct row *last = rows->pdata[rows->len - 1];
        if (rows->len > 1)
            inherit(last, rows->pdata[0]);
        const struct scope scope = scope_of(keys, last);
        g_autofree char *numbers = expression_describe_values(formula->expression, &scope);
        return failure(error, "derive.%s = %s has no value, for want of one of its names (%s)",
                       formula->name, formula->text, numbers);
    }
    const char *condition = keys->require;
    bool was_checked = false;
    return check_requirement(keys, launch, &was_checked, error) &&
           (!condition || was_checked ||
            failure(error, "require = %s: no row of the output has all that it names", condition));
}

bool derive_is_required(const struct keys *keys, const char *name) {
    g_autoptr(Expression) condition =
        keys->require ? expression_parse_condition(keys->require, NULL) : NULL;
    return depends_on(condition, keys, name, NULL);
}

void derive_note_printed(struct experiment *experiment, const struct keys *keys,
                         const struct launch *launch) {
    for (struct key key = {0}; experiment && keys_next_in(keys, FAMILY_EXTRACT, &key);) {
        const char *known = record_get(experiment->printed, key.member);
        const char *unit = known && *known ? NULL : derive_noted_unit(launch, key.member);
        if (unit || (!known && was_observed(launch, key.member)))
            record_set(experiment->printed, key.member, unit ? unit : "");
    }
}

/* Where a number is expected, a word such as "N/A" is no verdict but a missing value. */
static bool check_words(const struct experiment *experiment, const struct keys *keys,
                        const struct launch *launch, GError **error) {
    for (guint i = 0; i < launch->words->len; i++) {
        const struct word *word = &g_array_index(launch->words, struct word, i);
        const bool is_measured = keys_member(keys, FAMILY_UNIT, word->name) ||
                                 keys_member(keys, FAMILY_BETTER, word->name) ||
                                 g_strcmp0(keys->objective, word->name) == 0;
        if (is_measured ||
            ((record_get(experiment->printed, word->name) || was_observed(launch, word->name)) &&
             !derive_is_required(keys, word->name)))
            return failure(error, "extract.%s found \"%s\", which is no finite number%s",
                           word->name, word->text,
                           is_measured ? ""
                                       : " as it is elsewhere; to allow that, name it in require");
    }
    return true;
}

/* Without a unit of its own, a metric's numbers compare only if the program keeps to one. */
static bool check_units(const struct experiment *experiment, const struct keys *keys,
                        const struct launch *launch, GError **error) {
    for (size_t i = 0; i < record_size(launch->served); i++) {
        const char *key = record_name_at(launch->served, i);
        const char *unit = record_value_at(launch->served, i);
        const char *metric = family_member(FAMILY_UNIT, key);
        const char *other =
            metric && !keys_get(keys, key) && keys_member(keys, FAMILY_EXTRACT, metric)
                ? record_get(experiment->printed, metric)
                : NULL;
        if (other && !derive_check_same_unit(metric, unit, other, error))
            return false;
    }
    return true;
}

bool derive_check_same_unit(const char *metric, const char *unit, const char *other,
                            GError **error) {
    return !(fabs(unit_convert(1, unit, other) - 1) > 0) ||
           failure(error,
                   "extract.%s found %s here and %s elsewhere; set unit.%s, and all are converted",
                   metric, unit, other, metric);
}

/* Whether a launch lacks steps that the sweep has since asked for. That is no fault of its point.
 */
static bool was_cut_too_early(const struct launch *launch, const struct keys *keys) {
    const struct extraction *time = launch_extraction(launch, g_intern_string(METRIC_TIME));
    return launch_was_cut(launch) && launch->evidence_length &&
           (!keys_has(keys, &keys->stop_after) || (time && time->result == EXTRACTION_UNKEPT));
}

static void judge(struct launch *launch, const struct experiment *experiment,
                  const struct keys *keys, bool is_strict) {
    launch_judge_ending(launch);
    if (!launch_is_sample(launch))
        return;
    if (was_cut_too_early(launch, keys)) {
        launch->status = STATUS_PENDING;
        launch->cause = g_strdup_printf("a launch was cut by %s, and the sweep now asks for more",
                                        record_get(launch->notes, CUT_NOTE));
        return;
    }
    g_autoptr(GError) error = NULL;
    const struct extraction *fatal = derive_first_fault(launch, keys);
    if (fatal && fatal->result == EXTRACTION_CUT && !g_str_equal(fatal->name, METRIC_TIME))
        failure(&error, "%s, but require or the objective needs it; drop that, or stop_after",
                fatal->fault);
    else if (fatal)
        failure(&error, "%s%s", fatal->fault,
                fatal->result == EXTRACTION_MISSED && launch->evidence_length &&
                        g_str_has_prefix(fatal->fault, "extract.")
                    ? " (its output is kept, so a corrected regex needs no new launch)"
                    : "");
    else if (!experiment || (check_words(experiment, keys, launch, &error) &&
                             check_units(experiment, keys, launch, &error)))
        derive_observations(experiment, keys, launch, is_strict ? &error : NULL);
    if (!error && (is_strict ? check_strictly(keys, launch, &error)
                             : check_requirement(keys, launch, &(bool){false}, &error)))
        return;
    launch->status = STATUS_FAILED;
    launch->cause = g_strdup(error->message);
}

void launch_judge_new(struct launch *launch, const struct experiment *experiment,
                      const struct keys *keys) {
    judge(launch, experiment, keys, true);
    launch->was_rejected = launch->status == STATUS_FAILED && !launch->fault;
}

void launch_judge(struct launch *launch, const struct experiment *experiment,
                  const struct keys *keys) {
    judge(launch, experiment, keys, launch->was_rejected);
}

GArray *derive_from_keys(const struct keys *keys, GError **error) {
    g_autoptr(GArray) formulas = formulas_of(NULL, keys);
    const struct row row = {.numbers = g_array_new(false, false, sizeof(struct named_number))};
    derive_row(formulas, keys, &row, error);
    return row.numbers;
}
