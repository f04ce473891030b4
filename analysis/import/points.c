/* Makes experiments and points of a sheet's rows, as its schema says. */
#include "analysis/import/schema.h"

#include "common/error.h"
#include "common/model/checksums.h"
#include "common/model/derive.h"
#include "common/model/groups.h"
#include "common/model/resources.h"
#include "common/number.h"
#include "common/results/declarations.h"

enum { MOST_POINTS = 100000, MOST_FAILURES = 1000000 /* each becomes a launch */ };

/* ---- Samples ---- */

/* What is needed to make samples of rows. */
struct sampler {
    const struct schema *schema;
    GPtrArray *metrics, *coordinates; /* struct schema_column */
    bool derives;                     /* the bandwidth, which only a folder's file has itself */
    GArray *plain;                    /* guint: the rows of a launch that have no coordinates */
    GArray *values;                   /* double */
    struct launch *launch;
};

static double median_of(const struct sampler *sampler, const struct field *field) {
    GArray *values = g_array_set_size(sampler->values, 0);
    for (guint i = 0; i < sampler->plain->len; i++) {
        const double value = field_number(field, g_array_index(sampler->plain, guint, i));
        if (!isnan(value))
            g_array_append_val(values, value);
    }
    return values->len == 1 ? *doubles_of(values)
                            : sampling_median(doubles_of(values), values->len);
}

static const char *coordinates_of(const struct sampler *sampler, guint row) {
    g_autoptr(Record) place = record_create();
    for (guint i = 0; i < sampler->coordinates->len; i++) {
        const struct schema_column *column = sampler->coordinates->pdata[i];
        if (*field_text(column->field, row))
            record_set(place, column->name, field_text(column->field, row));
    }
    return coordinates_intern(place);
}

/* In the order of a launch that is read: what has no coordinates, then table by table. */
static void observe_rows(const struct sampler *sampler, const guint *rows, guint count) {
    g_autofree const char **places = sampler->coordinates->len ? g_new(const char *, count) : NULL;
    g_array_set_size(sampler->launch->observations, 0);
    g_array_set_size(sampler->plain, 0);
    for (guint i = 0; i < count; i++)
        if (!places || !(places[i] = coordinates_of(sampler, rows[i])))
            g_array_append_val(sampler->plain, rows[i]);
    for (guint m = 0; m < sampler->metrics->len; m++) {
        const struct schema_column *metric = sampler->metrics->pdata[m];
        const double median = median_of(sampler, metric->field);
        if (!isnan(median))
            launch_observe(sampler->launch, metric->name, NULL, median);
    }
    for (guint m = 0; places && m < sampler->metrics->len; m++) {
        const struct schema_column *metric = sampler->metrics->pdata[m];
        for (guint i = 0; i < count; i++)
            if (places[i] && !isnan(field_number(metric->field, rows[i])))
                launch_observe(sampler->launch, metric->name, places[i],
                               field_number(metric->field, rows[i]));
    }
}

/* Unless Shoal says which launches were close in time, those of one round are taken to be. */
static struct sample origin_of(const struct schema *schema, guint row) {
    const struct field *runs = schema->own[TIMINGS_RUN];
    const struct field *passes = schema->own[runs ? TIMINGS_PASS : TIMINGS_ROUND];
    if (!*field_text(passes, row))
        return (struct sample){0};
    const double pass = runs ? field_number(passes, row) : field_code(passes, row) + 1;
    return (struct sample){
        .run = g_quark_from_string(runs ? field_text(runs, row) : schema->sheet->path),
        .pass = pass > 0 && pass < UINT32_MAX ? (uint32_t)pass : 0};
}

/* The newest text of each measured column that gave no number. */
static void set_notes(struct launch *launch, const struct point *point, const struct schema *schema,
                      const guint *rows, guint count) {
    for (guint c = 0; c < schema->count; c++) {
        const struct schema_column *column = &schema->columns[c];
        const bool is_note =
            column->use == USE_NOTE || (column->use == USE_METRIC && !column->field->numeric &&
                                        !point_measurement(point, column->name, NULL));
        const char *text = "";
        for (guint i = count; is_note && i-- > 0 && !*text;)
            text = field_text(column->field, rows[i]);
        if (*text)
            record_set(launch->notes, column->name, text);
    }
}

/* A note that only the launches of a point with `hosts` have; or NULL. */
static const char *note_of_hosts(const struct schema *schema, const struct point *point,
                                 const char *name, guint row) {
    for (guint c = 0; point_has_hosts(point) && c < schema->count; c++) {
        const struct schema_column *column = &schema->columns[c];
        if (column->use == USE_NOTE && g_str_equal(column->name, name))
            return *field_text(column->field, row) ? field_text(column->field, row) : NULL;
    }
    return NULL;
}

/* The rows of one launch give one sample of each metric. */
static void add_samples(const struct sampler *sampler, struct point *point, const guint *rows,
                        guint count) {
    const struct field *const *own = sampler->schema->own;
    observe_rows(sampler, rows, count);
    if (sampler->derives)
        derive_observations(point->experiment, &point->keys, sampler->launch, NULL);
    struct sample sample = origin_of(sampler->schema, rows[0]);
    const char *host = note_of_hosts(sampler->schema, point, HOST_NOTE, rows[0]);
    const bool leads = !host || note_of_hosts(sampler->schema, point, WHOLE_ROUND_NOTE, rows[0]);
    for (guint i = 0; i < sampler->launch->observations->len; i++) {
        const struct observation *each =
            &g_array_index(sampler->launch->observations, struct observation, i);
        if (each->is_derived)
            experiment_meet_metric(point->experiment, each->metric);
        sample.value = each->value;
        if (host)
            point_add_sample(point, each->metric, coordinates_with_host(each->at, host), sample);
        if (!host || (leads && !each->at))
            point_add_sample(point, each->metric, each->at, sample);
    }
    const bool is_profile = own[TIMINGS_LAUNCH] && own[TIMINGS_ROUND] &&
                            *field_text(own[TIMINGS_LAUNCH], rows[0]) &&
                            !*field_text(own[TIMINGS_ROUND], rows[0]);
    *(is_profile ? &point->profiles : &point->rounds) += leads;
    if (!own[TIMINGS_ELAPSED] || !own[TIMINGS_OTHER_WORK])
        return;
    /* A folder's file tells how each launch went, and a report's caveats rest on that. */
    struct launch *launch = launch_create(point->rounds, STATUS_OK);
    const GArray *observations = sampler->launch->observations;
    g_array_append_vals(launch->observations, observations->data, observations->len);
    launch->elapsed = fmax(0, field_number(own[TIMINGS_ELAPSED], rows[0]));
    point->spent += is_profile || !leads ? 0 : launch->elapsed;
    launch->other_work = field_number(own[TIMINGS_OTHER_WORK], rows[0]);
    point->other_work += isnan(launch->other_work) || !leads ? 0 : launch->other_work;
    set_notes(launch, point, sampler->schema, rows, count);
    g_ptr_array_add(point->launches, launch);
}

/* Rows stay in their order where the codes are equal. */
static int by_code(const void *left, const void *right, void *field) {
    const guint a = *(const guint *)left, b = *(const guint *)right;
    const guint first = field_code(field, a), second = field_code(field, b);
    return first != second ? (first > second) - (first < second) : (a > b) - (a < b);
}

/* A launch is a round. Drivers that were run by hand all say round 1, so a launch also ends where
 * the repetitions start again. */
static void add_rounds(const struct sampler *sampler, struct point *point, guint *rows,
                       guint count) {
    const struct field *const *own = sampler->schema->own;
    const struct field *round = own[own[TIMINGS_LAUNCH] ? TIMINGS_LAUNCH : TIMINGS_ROUND];
    const struct field *rep = own[TIMINGS_REP];
    if (round)
        qsort_r(rows, count, sizeof *rows, by_code, (void *)round);
    for (guint start = 0, end = 1; end <= count; end++) {
        if (end < count && *field_text(round, rows[start]) &&
            field_code(round, rows[end]) == field_code(round, rows[start]) &&
            !(*field_text(rep, rows[end]) &&
              field_code(rep, rows[end]) == field_code(rep, rows[start])))
            continue;
        add_samples(sampler, point, rows + start, end - start);
        start = end;
    }
}

/* ---- Checksums and statuses ---- */

/* Numbers by their value, and texts after them. */
static bool precedes(const struct field *field, guint row, guint other) {
    const double a = fmin(field_number(field, row), INFINITY),
                 b = fmin(field_number(field, other), INFINITY);
    return a != b ? a < b : field_code(field, row) < field_code(field, other);
}

/* The launch gets the first checksum. If others differ, the two that lie furthest apart get a
 * launch each, which is all that the verifier needs. */
static void add_checksums(struct point *point, struct launch *launch, const struct field *field,
                          const guint *rows, guint count) {
    guint ends[2] = {0};
    for (guint i = 0; i < count; i++) {
        if (!*field_text(field, rows[i]))
            continue;
        if (!launch->checksum)
            launch->checksum = g_strdup(field_text(field, ends[0] = ends[1] = rows[i]));
        ends[0] = precedes(field, rows[i], ends[0]) ? rows[i] : ends[0];
        ends[1] = precedes(field, ends[1], rows[i]) ? rows[i] : ends[1];
    }
    for (size_t i = 0; launch->checksum && i < G_N_ELEMENTS(ends); i++)
        if (!g_str_equal(launch->checksum, field_text(field, ends[i]))) {
            struct launch *other = launch_create(1, STATUS_OK);
            other->checksum = g_strdup(field_text(field, ends[i]));
            g_ptr_array_add(point->launches, other);
        }
}

/* `rows` are in the file's order, and are reordered. */
static void take_rows(const struct sampler *sampler, struct point *point, guint *rows,
                      guint count) {
    const struct schema *schema = sampler->schema;
    const enum status last = schema->statuses[rows[count - 1]];
    guint timed = 0;
    for (guint i = 0; i < count; i++) {
        const enum status status = schema->statuses[rows[i]];
        point->mismatch |= status == STATUS_MISMATCH;
        if (status_is_failure(status))
            point_add_launch(point, launch_create(0, status));
        if ((status == STATUS_OK || status == STATUS_MISMATCH) &&
            (schema->sheet->has_gaps || !isnan(field_number(schema->sheet->measure, rows[i]))))
            rows[timed++] = rows[i];
    }
    if (timed) {
        struct launch *launch = launch_create(1, STATUS_OK);
        /* A point's status is that of its last launch. */
        g_autoptr(Launch) failed =
            schema->ends_with_state && status_is_failure(last)
                ? g_ptr_array_steal_index(point->launches, point->launches->len - 1)
                : NULL;
        g_ptr_array_add(point->launches, launch);
        add_rounds(sampler, point, rows, timed);
        if (point_last_launch(point) == launch)
            set_notes(launch, point, schema, rows, timed);
        add_checksums(point, launch, schema->own[TIMINGS_CHECKSUM], rows, timed);
        if (failed)
            g_ptr_array_add(point->launches, g_steal_pointer(&failed));
    } else if (last == STATUS_SKIPPED || last == STATUS_PENDING) {
        point_add_launch(point, launch_create(0, last));
    }
}

/* ---- Points ---- */

/* The experiment and the id tell points apart too, but are none of their keys. */
static bool is_key(const struct schema_column *column) {
    const enum timings_column own = column->field->heading.own;
    return column->use == USE_KEY && own != TIMINGS_EXPERIMENT && own != TIMINGS_POINT;
}

static void set_keys(struct point *point, const struct schema *schema, guint row) {
    const struct field *const *own = schema->own;
    struct keys *keys = &point->keys;
    g_autoptr(GString) identity = g_string_new(NULL);
    const struct field *measure = schema->sheet->measure;
    const bool lacks_time =
        schema->sheet->has_gaps && own[TIMINGS_EXPERIMENT] && isnan(field_number(measure, row));
    bool has_no_workers = false; /* "0 threads" is the serial program */
    for (guint i = 0; i < schema->count; i++) {
        const struct schema_column *column = &schema->columns[i];
        const char *text = field_text(column->field, row);
        if (column->use == USE_KEY && *text)
            group_name_add(identity, column->name, text);
        const bool is_none = g_str_equal(text, "0") && schema->statuses[row] == STATUS_OK &&
                             has_match("^(nodes|cores|ranks|threads)$", column->name);
        has_no_workers |= is_none;
        if (is_key(column) && *text)
            keys_set(keys, column->name, is_none ? "1" : text);
        if (is_key(column) && *text && column->alias)
            keys_set(keys, column->alias, text);
        const bool is_rate = lacks_time && *text && column->field->heading.claim == CLAIM_RATE;
        if (column->field == measure ? !measure_is_time(schema->sheet)
                                     : is_rate && !keys->objective)
            keys->objective = g_intern_string(column->name);
    }
    group_id(point->id, identity);
    if (schema->baseline)
        keys_set(keys, KEY_NAME(baseline), schema->baseline);
    if (has_no_workers && MAX(MAX(keys->cores, keys->ranks), keys->threads) <= 1) {
        keys_set(keys, KEY_NAME(parallel), parallel_name(PARALLEL_SERIAL));
        experiment_set_column(point->experiment, KEY_NAME(parallel), ROLE_METHOD, NULL);
    }
    if (own[TIMINGS_RANKS] && own[TIMINGS_THREADS] && !*field_text(own[TIMINGS_CORES], row))
        keys_set(keys, KEY_NAME(cores),
                 number_real(fields_product(own[TIMINGS_RANKS], own[TIMINGS_THREADS], row)).text);
    if (schema->is_weak || schema->is_strong ||
        g_ascii_strcasecmp(field_text(own[TIMINGS_SCALING], row), "weak") == 0) {
        keys->scaling = schema->is_strong ? SCALING_STRONG : SCALING_WEAK;
        keys_mark(keys, &keys->scaling);
    }
}

static char *experiment_key(const char *name, const char *workload) {
    return g_strconcat(name, "\n", workload, NULL);
}

static struct experiment *experiment_of(struct results *results, GHashTable *known,
                                        const struct schema *schema, guint row) {
    const char *name = field_text(schema->own[TIMINGS_EXPERIMENT], row);
    const char *workload = field_text(schema->own[TIMINGS_WORKLOAD], row);
    g_autofree char *key = experiment_key(name, workload);
    struct experiment *experiment = g_hash_table_lookup(known, key);
    if (!experiment) {
        experiment = experiment_create(name, workload, NULL);
        g_ptr_array_add(results->experiments, experiment);
        g_hash_table_insert(known, g_steal_pointer(&key), experiment);
    }
    return experiment;
}

/* The rows, point by point; `ends` gets where each point's end. */
static guint *rows_by_point(struct row_classes points, guint rows, guint *ends) {
    guint *sorted = g_new0(guint, rows);
    for (guint row = 0; row < rows; row++)
        ends[points.of_row[row] + 1]++;
    for (guint point = 1; point < points.count; point++)
        ends[point] += ends[point - 1];
    for (guint row = 0; row < rows; row++)
        sorted[ends[points.of_row[row]]++] = row;
    return sorted;
}

static void add_points(struct results *results, const struct schema *schema) {
    g_autofree guint *ends = g_new0(guint, schema->points.count + 1);
    g_autofree guint *rows = rows_by_point(schema->points, schema->sheet->rows, ends);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < results->experiments->len; i++) {
        struct experiment *experiment = results->experiments->pdata[i];
        g_hash_table_insert(known, experiment_key(experiment->name, experiment->workload),
                            experiment);
    }
    g_autoptr(GPtrArray) metrics = g_ptr_array_new(), coordinates = g_ptr_array_new();
    g_autoptr(GArray) plain = g_array_new(false, false, sizeof(guint));
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(double));
    g_autoptr(Launch) launch = launch_create(0, STATUS_OK);
    struct sampler sampler = {schema, metrics, coordinates, false, plain, values, launch};
    for (struct schema_column *each = schema->columns; each < schema->columns + schema->count;
         each++) {
        if (each->use == USE_METRIC || each->field == schema->own[TIMINGS_WORK])
            g_ptr_array_add(metrics, each);
        else if (each->use == USE_COORDINATE)
            g_ptr_array_add(coordinates, each);
        sampler.derives |= each->use == USE_METRIC && !schema->own[TIMINGS_POINT] &&
                           g_str_equal(each->field->heading.name, "bytes");
    }
    for (guint i = 0, start = 0; i < schema->points.count; start = ends[i++]) {
        struct point *point = point_create(experiment_of(results, known, schema, rows[start]));
        set_keys(point, schema, rows[start]);
        const char *id = field_text(schema->own[TIMINGS_POINT], rows[start]);
        if (strspn(id, "0123456789abcdef") == POINT_ID_SIZE - 1 && !id[POINT_ID_SIZE - 1] &&
            !g_hash_table_contains(results->by_id, id))
            g_strlcpy(point->id, id, sizeof point->id);
        take_rows(&sampler, point, rows + start, ends[i] - start);
        results_add_point(results, point);
    }
}

/* ---- Experiments ---- */

static void describe_metric(struct experiment *experiment, const struct schema_column *column,
                            bool is_measure) {
    const struct heading *heading = &column->field->heading;
    const enum better better = heading->is_rate ? BETTER_HIGHER
                               : is_measure     ? BETTER_LOWER
                                                : better_of_unit(heading->unit);
    const char *own_label = heading->is_given ? "" : heading->label;
    const char *label = g_str_equal(heading->label, heading->unit) ? "rate" : own_label;
    if (!is_measure && options_find(standard_metrics, column->name))
        experiment_meet_metric(experiment, column->name);
    else if (column->field->numeric)
        experiment_set_metric(experiment,
                              (struct metric){column->name, heading->unit, label, .better = better,
                                              .charted = column->charted || is_measure});
}

/* What the file has described itself stays as it is. */
static void describe_columns(struct experiment *experiment, const struct schema *schema) {
    const bool is_described = experiment->columns->len;
    experiment->weakness = schema->weakness;
    for (guint i = 0; i < schema->count; i++) {
        const struct schema_column *column = &schema->columns[i];
        const char *unit =
            strstr(column->name, column->field->heading.unit) ? NULL : column->field->heading.unit;
        if (is_described && column->is_described)
            continue;
        if (column->use == USE_METRIC && !experiment_metric(experiment, column->name))
            describe_metric(experiment, column, column->field == schema->sheet->measure);
        if (is_key(column))
            experiment_set_column(experiment, column->name, column->role, unit)->grows =
                column->grows;
        if (is_key(column) && column->alias)
            experiment_set_column(experiment, column->alias, column->role, unit);
    }
    if (schema->own[TIMINGS_RANKS] && schema->own[TIMINGS_THREADS] && !schema->own[TIMINGS_CORES])
        experiment_set_column(experiment, KEY_NAME(cores), ROLE_RESOURCE, NULL);
}

/* ---- What a folder would have said: which points solve one problem, and how ---- */

static bool name_variant(GString *name, const void *point, G_GNUC_UNUSED const void *context) {
    group_name_add(name, "", ((const struct point *)point)->keys.variant);
    return true;
}

/* Unless the file or its name says, a variant is as parallel as its most parallel point. */
static void find_parallelism(const GPtrArray *points) {
    g_autoptr(Groups) variants = groups_create(points, name_variant, NULL);
    for (guint v = 0; v < variants->all->len; v++) {
        const GPtrArray *variant = variants->all->pdata[v];
        enum parallel parallel = PARALLEL_SERIAL;
        for (guint i = 0; i < variant->len; i++) {
            const struct keys *keys = &((const struct point *)variant->pdata[i])->keys;
            const bool has_ranks =
                keys->ranks > 1 || (MAX(keys->cores, keys->nodes) > 1 && keys->threads <= 1);
            parallel |=
                (keys->threads > 1 ? PARALLEL_THREADS : 0) | (has_ranks ? PARALLEL_RANKS : 0);
        }
        for (guint i = 0; i < variant->len; i++) {
            struct keys *keys = &((struct point *)variant->pdata[i])->keys;
            if (keys_get(keys, KEY_NAME(parallel)))
                continue;
            keys->parallel = parallel;
            parallel_from_name(keys->variant ? keys->variant : "", &keys->parallel);
            keys_mark(keys, &keys->parallel);
        }
    }
}

/* The problem keys, but for one that may be NULL. */
struct problem_naming {
    const struct schema *schema;
    const char *but;
};

static void add_problem(GString *name, const struct point *point,
                        const struct problem_naming *naming) {
    struct key_set keys = KEYS_OF_PROBLEM;
    keys.along[0] = naming->but;
    group_name_add_keys(name, point, &keys);
    if (point->keys.scaling != SCALING_WEAK)
        return;
    if (naming->schema->hides_growth && point->keys.parallel != PARALLEL_SERIAL)
        group_name_add(name, "[point]", point->id);
    else if (point->keys.command) /* as in a plan */
        group_name_add(name, "cores", number_count(point->keys.cores).text);
}

static bool name_answered_problem(GString *name, const void *item, const void *naming) {
    const struct point *point = item;
    const bool has_answer = point_checksum(point) && !point->mismatch;
    if (has_answer)
        add_problem(name, point, naming);
    return has_answer;
}

/* A key is a method if points that differ only in it exist, and all give the same answer. */
static bool leaves_answers_alone(const struct schema *schema, const GPtrArray *points,
                                 const char *key) {
    g_autoptr(Groups) groups =
        groups_create(points, name_answered_problem, &(struct problem_naming){schema, key});
    bool shown = false;
    for (guint i = 0; i < points->len; i++) {
        const struct point *point = points->pdata[i];
        const GPtrArray *group = groups_holding(groups, point);
        const struct point *first = group ? group->pdata[0] : point;
        if (g_strcmp0(keys_get(&point->keys, key), keys_get(&first->keys, key)) == 0)
            continue;
        if (!checksums_agree(point_checksum(point), point_checksum(first), NAN))
            return false;
        shown = true;
    }
    return shown;
}

static bool name_workload(GString *name, const void *point, G_GNUC_UNUSED const void *context) {
    g_string_append(name, ((const struct point *)point)->experiment->workload);
    return true;
}

/* So is a key that only some points of a workload have, unless it is a user's parameter. */
static bool is_optional(const struct groups *workloads, const GPtrArray *points, const char *key) {
    for (guint i = 0; i < points->len && !family_member(FAMILY_PARAM, key); i++) {
        const struct point *point = points->pdata[i],
                           *first = groups_holding(workloads, point)->pdata[0];
        if (!keys_get(&point->keys, key) != !keys_get(&first->keys, key))
            return true;
    }
    return false;
}

static void find_problems(const struct results *results, const struct schema *schema) {
    const GPtrArray *points = results->points;
    g_autoptr(Groups) workloads = groups_create(points, name_workload, NULL);
    for (int turn = 0; turn < 2; turn++)
        for (guint i = 0; i < schema->count; i++) {
            struct schema_column *column = &schema->columns[i];
            if (!is_key(column) || !column->may_be_method || column->role != ROLE_PROBLEM ||
                !field_varies(column->field) ||
                !(turn ? leaves_answers_alone(schema, points, column->name)
                       : is_optional(workloads, points, column->name)))
                continue;
            column->role = ROLE_METHOD;
            for (guint e = 0; e < results->experiments->len; e++) {
                struct experiment *experiment = results->experiments->pdata[e];
                experiment_set_column(experiment, column->name, ROLE_METHOD,
                                      experiment_column(experiment, column->name)->unit);
            }
        }
    for (guint i = 0; i < points->len; i++) {
        struct point *point = points->pdata[i];
        g_autoptr(GString) name = g_string_new(NULL);
        add_problem(name, point, &(struct problem_naming){schema, NULL});
        group_id(point->problem, name);
    }
}

/* In files that were joined, a point's last declaration counts. */
static void read_declarations(struct results *results, const struct schema *schema) {
    const struct field *field = schema->own[TIMINGS_DECLARES];
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    g_ptr_array_set_size(cells, (int)results->points->len);
    for (guint row = 0; row < schema->sheet->rows; row++)
        if (*field_text(field, row))
            cells->pdata[schema->points.of_row[row]] = (char *)field_text(field, row);
    const guint lacking = declarations_read_points(cells, results);
    if (lacking)
        sheet_note(schema->sheet,
                   "%u of %u points lack their cell of %s, so units and settings such as the "
                   "objective may be missing.",
                   lacking, cells->len, timings_column_name(TIMINGS_DECLARES));
}

/* ---- The whole file ---- */

static bool check_measure(const struct sheet *sheet, guint row, GError **error) {
    const struct field *measure = sheet->measure;
    const bool is_time = measure_is_time(sheet);
    if (!isnan(field_number(measure, row)))
        return true;
    if (!is_blank(field_text(measure, row)))
        return sheet_refuse(
            sheet, measure, row,
            is_time ? "which is not a time" : "which is not a number in the column's unit", error);
    return sheet->has_gaps ||
           bad_input(error, "%s:%u: %s is empty; give a %s, or a status such as failed",
                     sheet->path, sheet_line(sheet, row), measure->heading.text,
                     is_time ? "time" : "number");
}

static bool check_rows(const struct schema *schema, GError **error) {
    const struct sheet *sheet = schema->sheet;
    for (guint row = 0, failures = 0; row < sheet->rows; row++) {
        failures += status_is_failure(schema->statuses[row]);
        if (failures > MOST_FAILURES)
            return bad_input(error, "%s:%u: more than the limit of a million rows that failed",
                             sheet->path, sheet_line(sheet, row));
        if (schema->statuses[row] == STATUS_OK && !check_measure(sheet, row, error))
            return false;
    }
    return schema->points.count <= MOST_POINTS ||
           bad_input(error,
                     "%s: its keys make %u points, more than the limit of 100,000; if one of "
                     "them is no key, name it with --metric or --ignore",
                     sheet->path, schema->points.count);
}

struct results *points_build(struct schema *schema, GError **error) {
    if (!check_rows(schema, error))
        return NULL;
    struct results *results = g_steal_pointer(&schema->experiments);
    add_points(results, schema);
    for (guint i = 0; i < results->experiments->len; i++)
        describe_columns(results->experiments->pdata[i], schema);
    find_parallelism(results->points);
    find_problems(results, schema);
    /* Whoever gave the statuses has compared the checksums. Declarations give the real tolerance.
     */
    if (schema->own[TIMINGS_STATUS])
        points_infer_tolerance(results->points);
    if (schema->own[TIMINGS_POINT] || schema->own[TIMINGS_DECLARES])
        read_declarations(results, schema);
    return results;
}
