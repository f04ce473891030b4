/* A sweep as the user gave it: a file, with the command line laid over it. */
#include "jobs/plan/sweep.h"

#include <string.h>

#include "common/error.h"
#include "common/keys.h"
#include "common/results/own_charts.h"
#include "common/sweep/arguments.h"
#include "common/sweep/ini.h"
#include "common/sweep/values.h"

#include "jobs/slurm/settings.h"
#include "jobs/workloads/command.h"
#include "jobs/workloads/workloads.h"

static bool is_family(const char *key) {
    g_autoptr(Description) own = workload_describe(COMMAND_WORKLOAD, NULL, NULL);
    return options_find(sweep_keys, key) || options_find(description_keys(own), key);
}

/* Section names may hold dots, so each dot is tried as the one before the key. */
static bool set_typed(struct ini *ini, struct ini_section *everywhere, const char *argument,
                      GError **error) {
    g_auto(GStrv) parts = g_strsplit(argument, "=", 2);
    if (g_strv_length(parts) != 2)
        return bad_input(error, "expected key=value, not \"%s\"; a sweep has one file", argument);
    if (strpbrk(parts[1], "\r\n"))
        return bad_input(error, INI_COMMAND_LINE ": the value of %s has a line break", parts[0]);
    const char *first_dot = strchr(parts[0], '.');
    for (const char *dot = first_dot; dot; dot = strchr(dot + 1, '.')) {
        g_autofree char *name = g_strndup(parts[0], (size_t)(dot - parts[0]));
        struct ini_section *section = ini_section(ini, name);
        if (section)
            return ini_set(section, dot + 1, parts[1], INI_COMMAND_LINE, INI_TYPED, error);
    }
    g_autofree char *key = ini_key(parts[0]);
    if (first_dot && !is_family(key)) {
        g_autofree char *name = g_strndup(parts[0], (size_t)(first_dot - parts[0]));
        return ini_need_experiment(ini, name, error);
    }
    return ini_set(everywhere, key, parts[1], INI_COMMAND_LINE, INI_TYPED, error);
}

static const struct description *describe(struct sweep *sweep, const struct ini_entry *entry,
                                          GError **error) {
    g_autoptr(GPtrArray) names =
        values_expand(options_find(sweep_keys, KEY_NAME(workload)), entry, 0, error);
    if (!names)
        return NULL;
    const char *typed = names->len ? names->pdata[0] : "";
    g_autofree char *name = strchr(typed, '/') ? g_strdup(typed) : g_ascii_strdown(typed, -1);
    struct description *description = g_hash_table_lookup(sweep->descriptions, name);
    if (description)
        return description;
    description = workload_describe(name, sweep->folder, error);
    if (description)
        g_hash_table_insert(sweep->descriptions, g_steal_pointer(&name), description);
    else
        g_prefix_error(error, "%s: ", entry->place);
    return description;
}

static bool unknown_key(const struct sweep_experiment *experiment, const struct ini_entry *entry,
                        GError **error) {
    /* In an experiment, `build` means a command's own key of that name. */
    if (options_find(slurm_keys, entry->key) && !g_str_equal(entry->key, KEY_NAME(build)))
        return bad_input(error, "%s: %s belongs in [slurm], or on the command line as slurm.%s",
                         entry->place, entry->key, entry->key);
    if (ini_chart_name(experiment->section) && options_find(chart_keys, entry->key))
        return bad_input(error,
                         "%s: [%s] does not say what to draw; add a line such as y = seconds",
                         experiment->section->place, experiment->section->name);
    g_autofree char *hint = options_suggest(experiment->tables, entry->key);
    return bad_input(error, "%s: unknown key \"%s\" for workload %s%s", entry->place, entry->key,
                     description_workload(experiment->description), hint);
}

static bool is_typed(const struct ini_entry *entry) {
    return entry && entry->source == INI_TYPED;
}

/* `cores` and `ranks` say the same, so the one that is set nearer displaces the other. */
static void drop_displaced(struct sweep_experiment *experiment) {
    const struct ini_entry *entries[] = {sweep_entry(experiment, KEY_NAME(cores)),
                                         sweep_entry(experiment, KEY_NAME(ranks))};
    int nearness[2];
    for (size_t i = 0; i < 2; i++) {
        if (!entries[i])
            return;
        nearness[i] =
            2 * is_typed(entries[i]) + (ini_get(experiment->section, entries[i]->key) != NULL);
    }
    if (nearness[0] != nearness[1])
        g_ptr_array_remove(experiment->entries, (gpointer)entries[nearness[0] > nearness[1]]);
}

static bool gather_entries(struct sweep_experiment *experiment, const struct ini_section *defaults,
                           GError **error) {
    const struct ini_section *section = experiment->section;
    for (guint i = 0; i < defaults->entries->len; i++) {
        struct ini_entry *entry = defaults->entries->pdata[i];
        if (!ini_get(section, entry->key) && options_find_key(experiment->tables, entry->key))
            g_ptr_array_add(experiment->entries, entry);
    }
    for (guint i = 0; i < section->entries->len; i++) {
        struct ini_entry *entry = section->entries->pdata[i];
        if (!options_find_key(experiment->tables, entry->key))
            return unknown_key(experiment, entry, error);
        g_ptr_array_add(experiment->entries, entry);
    }
    drop_displaced(experiment);
    return true;
}

static const struct ini_entry *workload_entry(const struct ini *ini,
                                              const struct ini_section *section,
                                              const struct ini_section *everywhere) {
    const struct ini_entry *own = section ? ini_get(section, KEY_NAME(workload)) : NULL;
    const struct ini_entry *typed = ini_get(everywhere, KEY_NAME(workload));
    if (typed && !is_typed(own))
        return typed;
    return own ? own : ini_get(ini->defaults, KEY_NAME(workload));
}

/* `section` is NULL where the sweep has none, and is then made. */
static bool add_experiment(struct sweep *sweep, struct ini_section *section,
                           const struct ini_section *everywhere, GError **error) {
    const struct ini_entry *workload = workload_entry(sweep->ini, section, everywhere);
    if (!workload)
        return bad_input(error, "%s: no workload is named; add workload = NAME, from `shoal list`",
                         section       ? section->place
                         : sweep->path ? sweep->path
                                       : INI_COMMAND_LINE);
    const struct description *description = describe(sweep, workload, error);
    if (!description)
        return false;
    for (const struct option_spec *key = description_keys(description); key->name; key++)
        if (key_is_kept_for_sweeps(key->name))
            return bad_input(error,
                             "%s: the key \"%s\" of workload %s is also a key of sweeps; rename it "
                             "in the driver",
                             workload->place, key->name, description_workload(description));
    if (!section)
        section =
            ini_add_experiment(sweep->ini, description_workload(description), workload->place);
    struct sweep_experiment experiment = {sweep,
                                          section,
                                          workload_named(description_workload(description)),
                                          description,
                                          {description_keys(description), launch_keys, sweep_keys},
                                          .entries = g_ptr_array_new()};
    g_array_append_val(sweep->experiments, experiment);
    for (guint i = 0; i < everywhere->entries->len; i++) {
        const struct ini_entry *entry = everywhere->entries->pdata[i];
        if (options_find_key(experiment.tables, entry->key) &&
            !is_typed(ini_get(section, entry->key)) &&
            !ini_set(section, entry->key, entry->text, entry->place, INI_TYPED, error))
            return false;
    }
    return gather_entries(&experiment, sweep->ini->defaults, error);
}

static bool is_used(const struct sweep *sweep, const char *key) {
    for (guint i = 0; i < sweep->experiments->len; i++)
        if (options_find_key(g_array_index(sweep->experiments, struct sweep_experiment, i).tables,
                             key))
            return true;
    return false;
}

/* A file's defaults may serve workloads that this sweep does not use; a typed key must act. */
static bool check_shared_keys(const struct sweep *sweep, const struct ini_section *shared,
                              GError **error) {
    for (guint i = 0; i < shared->entries->len; i++) {
        const struct ini_entry *entry = shared->entries->pdata[i];
        if (!is_used(sweep, entry->key) && (is_typed(entry) || !workloads_have_key(entry->key)))
            return unknown_key(&g_array_index(sweep->experiments, struct sweep_experiment, 0),
                               entry, error);
    }
    return true;
}

static bool is_inherited_or_typed(const struct sweep *sweep, const char *key) {
    for (guint i = 0; i < sweep->experiments->len; i++) {
        const struct sweep_experiment *experiment =
            &g_array_index(sweep->experiments, struct sweep_experiment, i);
        const struct ini_entry *own = ini_get(experiment->section, key);
        if (options_find_key(experiment->tables, key) && (!own || is_typed(own)))
            return true;
    }
    return false;
}

/* An included file may serve other sweeps, and the command line may displace a key on purpose. */
static void tell_unused_defaults(const struct sweep *sweep, const struct ini_section *everywhere) {
    const GPtrArray *entries = sweep->ini->defaults->entries;
    for (guint i = 0; i < entries->len && !ini_get(everywhere, KEY_NAME(workload)); i++) {
        const struct ini_entry *entry = entries->pdata[i];
        if (entry->source == INI_TYPED + 1 && !is_inherited_or_typed(sweep, entry->key))
            message("%s: %s has no effect, since %s", entry->place, entry->key,
                    is_used(sweep, entry->key) ? "each experiment sets its own"
                                               : "no workload of this sweep has that key");
    }
}

static void experiment_clear(struct sweep_experiment *experiment) {
    g_ptr_array_unref(experiment->entries);
}

static struct sweep *sweep_create(const char *path) {
    struct sweep *sweep = g_new0(struct sweep, 1);
    g_autofree char *folder = g_path_get_dirname(path ? path : ".");
    sweep->path = g_strdup(path);
    sweep->idle = record_create();
    sweep->folder = g_canonicalize_filename(folder, NULL);
    sweep->experiments = g_array_new(false, false, sizeof(struct sweep_experiment));
    g_array_set_clear_func(sweep->experiments, (GDestroyNotify)experiment_clear);
    sweep->descriptions =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)description_destroy);
    return sweep;
}

static char *name_of(const struct sweep *sweep) {
    if (!sweep->path)
        return g_strdup(
            g_array_index(sweep->experiments, struct sweep_experiment, 0).section->name);
    char *name = g_path_get_basename(sweep->path);
    char *dot = strrchr(name, '.');
    if (dot && dot > name + strspn(name, "."))
        *dot = '\0';
    return name;
}

struct sweep *sweep_read(const char *const *arguments, GError **error) {
    const char *const *file = arguments;
    while (*file && !arguments_is_file(*file))
        file++;
    g_autoptr(Sweep) sweep = sweep_create(*file);
    if (!(sweep->ini = *file ? ini_read(*file, error) : ini_create()))
        return NULL;
    g_autoptr(IniSection) everywhere = ini_section_create("", INI_COMMAND_LINE);
    for (const char *const *argument = arguments; *argument; argument++)
        if (argument != file && !set_typed(sweep->ini, everywhere, *argument, error))
            return NULL;

    const GPtrArray *sections = sweep->ini->experiments;
    for (guint i = 0, count = sections->len; i < MAX(count, 1); i++)
        if (!add_experiment(sweep, count ? sections->pdata[i] : NULL, everywhere, error))
            return NULL;
    if (!check_shared_keys(sweep, sweep->ini->defaults, error) ||
        !check_shared_keys(sweep, everywhere, error))
        return NULL;
    for (guint i = 0; i < sweep->experiments->len; i++) {
        struct sweep_experiment *experiment =
            &g_array_index(sweep->experiments, struct sweep_experiment, i);
        experiment->is_one_of_several = sweep->experiments->len > 1;
        experiment->has_other_workloads = g_hash_table_size(sweep->descriptions) > 1;
    }
    tell_unused_defaults(sweep, everywhere);
    sweep->name = name_of(sweep);
    return g_steal_pointer(&sweep);
}

void sweep_destroy(struct sweep *sweep) {
    if (!sweep)
        return;
    g_free(sweep->path);
    g_free(sweep->name);
    g_free(sweep->folder);
    g_array_unref(sweep->experiments);
    g_hash_table_unref(sweep->descriptions);
    record_destroy(sweep->idle);
    ini_destroy(sweep->ini);
    g_free(sweep);
}

const struct ini_entry *sweep_entry(const struct sweep_experiment *experiment, const char *key) {
    for (guint i = 0; i < experiment->entries->len; i++) {
        const struct ini_entry *entry = experiment->entries->pdata[i];
        if (strcmp(entry->key, key) == 0)
            return entry;
    }
    return NULL;
}

const char *sweep_place(const struct sweep_experiment *experiment, const char *key) {
    const struct ini_entry *entry = sweep_entry(experiment, key);
    return entry ? entry->place : experiment->section->place;
}

bool sweep_sets_shoals(const struct sweep_experiment *experiment, const char *key) {
    return sweep_entry(experiment, key) && options_find_key(experiment->tables, key)->yields;
}
