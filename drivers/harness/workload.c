/* Takes in what a driver says of itself through shoal.h. */
#include "drivers/harness/workload.h"

#include "common/embedded.h"
#include "common/error.h"
#include "common/keys.h"
#include "common/model/metric.h"
#include "common/results/timings.h"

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
    const bool is_for_workloads = g_str_equal(name, "size") || g_str_equal(name, "steps");
    return options_find(description_keys(description), name) ||
           options_find(description_metrics(description), name) ||
           options_find(launch_keys, name) || options_find(round_keys, name) ||
           options_find(sweep_keys, name) || g_strv_contains(own_metrics, name) ||
           g_strv_contains(notes, name) || (timings_is_fixed_column(name) && !is_for_workloads);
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

/* For a driver without `resolve`. */
static bool grow_keys(struct shoal_point *point, uint64_t scale) {
    bool grew = scale == 1;
    for (const struct option_spec *key = point->keys; key->name && scale > 1; key++) {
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

bool workload_resolve(const struct hosted_workload *workload, struct record *values, bool here,
                      double *memory, GError **error) {
    const struct shoal_workload *driver = &workload->driver;
    const uint64_t scale = record_is(values, "scaling", "weak") ? record_count(values, "cores") : 1;
    struct shoal_point point = WORKLOAD_HANDLE(workload, .values = values);
    *memory = 0;
    const bool resolved =
        driver->resolve ? driver->resolve(&point, scale, memory) : grow_keys(&point, scale);
    return handle_check(&point, resolved, "resolve", error) &&
           (!here || !driver->supported ||
            handle_check(&point, driver->supported(&point), "supported", error));
}
