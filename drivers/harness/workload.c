/* The harness's side of shoal.h: what a driver says of itself, and the calls that it makes. */
#include "drivers/harness/workload.h"

#include "common/embedded.h"
#include "common/error.h"
#include "common/model/metric.h"
#include "common/number.h"
#include "common/results/timings.h"
#include "common/text.h"

#include <inttypes.h>
#include <math.h>

/* ---- Taking in a driver's tables ---- */

/* Rows are as long as the driver's compiler made them, and the fields that they lack are zero.
 * Each kind of row starts with its name. */
static bool read_row(const void *table, size_t size, size_t index, void *row) {
    if (table)
        memcpy(row, (const char *)table + index * size, size);
    return table && *(const char **)row;
}

/* Another number would be a type or role that only a later shoal.h has. */
static bool is_known(enum shoal_type type, enum shoal_role role) {
    return (unsigned)type <= SHOAL_TEXT && (unsigned)role <= SHOAL_OUTPUT;
}

static const enum option_type types[] = {
    [SHOAL_COUNT] = OPTION_COUNT,       [SHOAL_REAL] = OPTION_REAL,
    [SHOAL_DURATION] = OPTION_DURATION, [SHOAL_FLAG] = OPTION_FLAG,
    [SHOAL_CHOICE] = OPTION_CHOICE,     [SHOAL_TEXT] = OPTION_TEXT,
};

static const enum role roles[] = {[SHOAL_PROBLEM] = ROLE_PROBLEM,
                                  [SHOAL_METHOD] = ROLE_METHOD,
                                  [SHOAL_MEASURING] = ROLE_MEASURING,
                                  [SHOAL_OUTPUT] = ROLE_OUTPUT};

struct option_spec *workload_options(const struct shoal_key *keys, size_t key_size) {
    GArray *table = g_array_new(true, true, sizeof(struct option_spec));
    for (struct shoal_key key = {0}; read_row(keys, key_size, table->len, &key);) {
        const struct option_spec spec = {
            .name = key.name,
            .type = types[key.type],
            .role = roles[key.role],
            .shape = key.list                           ? SHAPE_LIST
                     : role_identifies(roles[key.role]) ? SHAPE_SWEEPABLE
                                                        : SHAPE_SINGLE,
            .fallback = key.fallback,
            .min = key.min,
            .max = key.max,
            .choices = key.choices,
            .unit = key.unit,
            .help = key.help,
            .shorthand = key.shorthand,
            .grows = key.grows,
            .late = key.late,
        };
        g_array_append_val(table, spec);
    }
    return (struct option_spec *)(void *)g_array_free(table, false);
}

static struct option_spec *metric_options(const struct shoal_metric *metrics, size_t size) {
    static const enum better ways[] = {[SHOAL_NEITHER] = BETTER_UNJUDGED,
                                       [SHOAL_LOWER] = BETTER_LOWER,
                                       [SHOAL_HIGHER] = BETTER_HIGHER};
    GArray *table = g_array_new(true, true, sizeof(struct option_spec));
    for (struct shoal_metric metric = {0}; read_row(metrics, size, table->len, &metric);) {
        const struct option_spec spec = {
            .name = metric.name,
            .type = types[metric.type],
            .role = ROLE_METRIC,
            .unit = metric.unit,
            .help = metric.help,
            .charted = metric.charted,
            .better = ways[metric.better],
            .label = metric.label,
        };
        g_array_append_val(table, spec);
    }
    return (struct option_spec *)(void *)g_array_free(table, false);
}

static bool check_version(const struct shoal_workload *driver, struct sizes sizes, GError **error) {
    const struct sizes own = OWN_SIZES;
    bool fits = sizes.workload <= own.workload && sizes.key <= own.key &&
                sizes.metric <= own.metric && sizes.variant <= own.variant;
    struct shoal_key key = {0};
    for (size_t i = 0; fits && read_row(driver->keys, sizes.key, i, &key); i++)
        fits = is_known(key.type, key.role);
    struct shoal_metric metric = {0};
    for (size_t i = 0; fits && read_row(driver->metrics, sizes.metric, i, &metric); i++)
        fits = is_known(metric.type, SHOAL_PROBLEM) && (unsigned)metric.better <= SHOAL_HIGHER;
    return fits || failure(error,
                           "this driver was compiled with a newer shoal.h than its library, which "
                           "is Shoal %s's; build it again",
                           build_info.version);
}

/* Names stand in command lines, sweep files and the headings of columns. */
static bool check_name(const char *kind, const char *name, const char *alphabet, GError **error) {
    return (g_ascii_isalnum(name[0]) && !name[strspn(name, alphabet)]) ||
           failure(error, "the %s \"%s\" needs a name of %s", kind, name,
                   strchr(alphabet, '-') ? "letters, digits, - and _"
                                         : "small letters, digits and _");
}

#define KEY_ALPHABET G_CSET_a_2_z G_CSET_DIGITS "_"
#define NAME_ALPHABET KEY_ALPHABET G_CSET_A_2_Z "-"

static bool add_variants(struct hosted_workload *workload, GError **error) {
    static const enum parallel kinds[] = {[SHOAL_SERIAL] = PARALLEL_SERIAL,
                                          [SHOAL_THREADS] = PARALLEL_THREADS,
                                          [SHOAL_RANKS] = PARALLEL_RANKS,
                                          [SHOAL_HYBRID] = PARALLEL_HYBRID};
    const char *chosen = workload->driver.default_variant;
    size_t index = 0;
    for (struct shoal_variant variant = {0}; workload->driver.variant_at(index, &variant);
         index++, variant = (struct shoal_variant){0}) {
        variant.name = variant.name ? variant.name : "";
        if (!check_name("variant", variant.name, NAME_ALPHABET, error))
            return false;
        if (description_variant(workload->description, variant.name) ||
            g_str_equal(variant.name, "all"))
            return failure(error, "the name of the variant \"%s\" is taken", variant.name);
        if ((size_t)variant.parallel >= G_N_ELEMENTS(kinds))
            return failure(error, "the variant \"%s\" is of no known kind", variant.name);
        description_add_variant(
            workload->description,
            &(struct variant_info){variant.name, variant.summary, kinds[variant.parallel]},
            chosen ? g_str_equal(variant.name, chosen) : index == 0);
    }
    if (index == 0)
        return failure(error, "the workload has no variant");
    return !chosen || description_variant(workload->description, chosen) ||
           failure(error, "default_variant is \"%s\", but there is no such variant", chosen);
}

/* The standard metrics that the harness gives for every driver. */
static const char *const own_metrics[] = {
    "compute_seconds", "halo_seconds", "wait_seconds",     "reduce_seconds",    "imbalance",
    "bytes",           "working_set",  "memory_bandwidth", "ceiling_bandwidth", NULL};

static void add_own_metrics(struct description *description) {
    for (const char *const *name = own_metrics; *name; name++)
        if (!options_find(description_metrics(description), *name))
            description_add_options(description, (const struct option_spec[]){
                                                     *options_find(standard_metrics, *name), {0}});
}

static bool is_taken(const struct description *description, const char *name) {
    static const char *const notes[] = {
        "parallel",     "placement", "oversubscribed", "timer_resolution", "counters_note",
        "ceiling_note", NULL};
    const struct option_spec *ours = options_find(launch_keys, name);
    const bool is_for_workloads = g_str_equal(name, "size") || g_str_equal(name, "steps");
    return options_find(description_keys(description), name) ||
           options_find(description_metrics(description), name) || (ours && !ours->yields) ||
           options_find(round_keys, name) || key_is_kept_for_sweeps(name) ||
           g_strv_contains(own_metrics, name) || g_strv_contains(notes, name) ||
           (timings_is_fixed_column(name) && !is_for_workloads);
}

/* A default is put in canonical form, so that a point is the same whether or not it is typed. */
static bool add_option(struct description *description, struct option_spec spec, GError **error) {
    const char *kind = spec.role == ROLE_METRIC ? "metric" : "key";
    if (!check_name(kind, spec.name, KEY_ALPHABET, error))
        return false;
    if (is_taken(description, spec.name))
        return failure(error, "the name of the %s \"%s\" is taken; choose another", kind,
                       spec.name);
    g_autofree char *canonical = NULL;
    if (spec.fallback && spec.shape != SHAPE_LIST) {
        g_autoptr(GError) cause = NULL;
        const char *fallback = g_steal_pointer(&spec.fallback);
        spec.fallback = canonical = option_parse(&spec, fallback, &cause);
        if (cause)
            return failure(error, "the driver has a bad default: %s", cause->message);
    }
    description_add_options(description, (const struct option_spec[]){spec, {0}});
    return true;
}

static bool add_options(struct description *description, const struct option_spec *table,
                        GError **error) {
    while (table->name && add_option(description, *table, error))
        table++;
    return !table->name;
}

struct hosted_workload *workload_create(const struct shoal_workload *driver, struct sizes sizes,
                                        GError **error) {
    if (!check_version(driver, sizes, error))
        return NULL;
    g_autoptr(Workload) workload = g_new0(struct hosted_workload, 1);
    driver = memcpy(&workload->driver, driver, sizes.workload);
    if (!driver->name || !driver->variant_at || !driver->create || !driver->run) {
        failure(error, "a shoal_workload needs name, variant_at, create and run");
        return NULL;
    }
    workload->description = description_create(driver->name, driver->summary, driver->work_unit);
    workload->metrics = metric_options(driver->metrics, sizes.metric);
    g_autofree struct option_spec *keys = workload_options(driver->keys, sizes.key);
    const bool fine = check_name("workload", driver->name, NAME_ALPHABET, error) &&
                      add_variants(workload, error) &&
                      add_options(workload->description, keys, error) &&
                      add_options(workload->description, workload->metrics, error);
    add_own_metrics(workload->description);
    return fine ? g_steal_pointer(&workload) : NULL;
}

void workload_destroy(struct hosted_workload *workload) {
    if (!workload)
        return;
    description_destroy(workload->description);
    g_free(workload->metrics);
    g_free(workload);
}

bool workload_has_name(const struct hosted_workload *workload, const char *name) {
    return options_find(description_keys(workload->description), name) ||
           options_find(workload->metrics, name);
}

struct keys workload_our_keys(const struct hosted_workload *workload, const struct keys *keys) {
    struct keys ours = keys_copy(keys);
    for (const struct option_spec *key = launch_keys; key->name; key++)
        if (options_find(description_keys(workload->description), key->name))
            keys_set(&ours, key->name, NULL);
    ours.energy &=
        !workload_has_name(workload, METRIC_ENERGY) && !workload_has_name(workload, METRIC_POWER);
    return ours;
}

/* ---- Reading keys and reporting ---- */

/* Where the next error goes: the first one is the cause of the rest. */
static GError **first_error(const struct shoal_point *point) {
    return *point->error ? NULL : point->error;
}

bool workload_check_call(struct shoal_point *point, bool fine, const char *call, GError **error) {
    if (!*point->error)
        return fine || failure(error, "the driver's %s failed without giving a reason", call);
    g_propagate_error(error, g_steal_pointer(point->error));
    return false;
}

bool shoal_refuse(struct shoal_point *point, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return bad_input(first_error(point), "%s", reason);
}

bool shoal_fail(struct shoal_point *point, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return failure(first_error(point), "%s", reason);
}

/* A misspelt key would read as 0, and the kernel would be timed on the wrong problem. */
const char *shoal_text(const struct shoal_point *point, const char *key) {
    const struct option_spec *const tables[] = {point->key_table, launch_keys, NULL};
    const char *text = keys_get(point->keys, key);
    if (!text && !options_find_key(tables, key)) {
        g_autofree char *hint = options_suggest(tables, key);
        failure(first_error(point), "the driver reads \"%s\", which is none of its keys%s", key,
                hint);
    }
    return text;
}

uint64_t shoal_count(const struct shoal_point *point, const char *key) {
    const char *text = shoal_text(point, key);
    uint64_t value = 0;
    return text && number_parse_count(text, &value) ? value : 0;
}

double shoal_real(const struct shoal_point *point, const char *key) {
    const char *text = shoal_text(point, key);
    double value = NAN;
    return text && number_parse_real(text, &value) ? value : NAN;
}

bool shoal_is(const struct shoal_point *point, const char *key, const char *text) {
    return g_strcmp0(shoal_text(point, key), text) == 0;
}

uint32_t shoal_rank(const struct shoal_point *point) {
    return point->rank;
}

static bool may_set(const struct shoal_point *point, const char *name, GError **error) {
    static const char *const always[] = {"work", "checksum", "bytes", "working_set", NULL};
    if (!point->results)
        return options_find(point->key_table, name) ||
               failure(error, "the driver sets \"%s\" in resolve, but has no such key", name);
    if (g_strv_contains(always, name) || options_find(point->metric_table, name))
        return true;
    if (options_find(point->key_table, name))
        return failure(error, "the driver sets the key \"%s\", which only resolve may do", name);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)always);
    for (const struct option_spec *metric = point->metric_table; metric->name; metric++)
        g_strv_builder_add(builder, metric->name);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    g_autofree char *hint = text_suggest(name, (const char *const *)names);
    return failure(error, "the driver reports \"%s\", which is not in its table of metrics%s", name,
                   hint);
}

void shoal_set_text(struct shoal_point *point, const char *name, const char *text) {
    if (!may_set(point, name, first_error(point)))
        return;
    if (!point->results)
        keys_set(point->keys, name, text);
    else if (text)
        record_set(point->results, name, text);
    else
        record_unset(point->results, name);
}

void shoal_set_count(struct shoal_point *point, const char *name, uint64_t value) {
    struct number_text text = number_count(value);
    if (g_str_equal(name, "checksum"))
        g_snprintf(text.text, sizeof text.text, "0x%016" PRIx64, value);
    shoal_set_text(point, name, text.text);
}

void shoal_set_real(struct shoal_point *point, const char *name, double value) {
    if (isfinite(value))
        shoal_set_text(point, name, number_real(value).text);
    else
        shoal_fail(point, "%s came out as %s", name, isnan(value) ? "NaN" : "infinite");
}

/* ---- Completing a point ---- */

/* For a driver without `resolve`. */
static bool grow_keys(struct shoal_point *point, uint64_t scale) {
    bool grew = scale == 1;
    for (const struct option_spec *key = point->key_table; key->name && scale > 1; key++) {
        if (!key->grows || !shoal_text(point, key->name))
            continue;
        const double value = shoal_real(point, key->name) * (double)scale;
        if (!(value <= (key->max != 0 ? key->max : 0x1p63)))
            return shoal_refuse(point, "weak scaling takes %s past its limit", key->name);
        if (key->type == OPTION_COUNT)
            shoal_set_count(point, key->name, shoal_count(point, key->name) * scale);
        else
            shoal_set_real(point, key->name, value);
        grew = true;
    }
    return grew || shoal_refuse(point, "scaling=weak needs a key that grows, and there is none");
}

bool workload_resolve(const struct hosted_workload *workload, struct keys *keys, bool here,
                      double *memory, GError **error) {
    const struct shoal_workload *driver = &workload->driver;
    const uint64_t scale = keys->scaling == SCALING_WEAK ? keys->cores : 1;
    struct shoal_point point = WORKLOAD_POINT(workload, .keys = keys);
    *memory = 0;
    const bool resolved =
        driver->resolve ? driver->resolve(&point, scale, memory) : grow_keys(&point, scale);
    return workload_check_call(&point, resolved, "resolve", error) &&
           (!here || !driver->supported ||
            workload_check_call(&point, driver->supported(&point), "supported", error));
}
