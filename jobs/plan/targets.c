/* Where the experiments of a sweep are to run, and the keys that they get from there. */
#include "jobs/plan/targets.h"

#include "common/error.h"
#include "common/results/results.h"
#include "common/sweep/values.h"
#include "jobs/manifest/manifest.h"
#include "jobs/workloads/placeholders.h"

/* Only a command has keys of this family, but a driver's formulas and builds may use a machine's.
 */
static const struct option_spec machine_keys[] = {{"param.", OPTION_TEXT, .role = ROLE_MEASURING},
                                                  {0}};

static struct sweep_experiment *experiment_at(const GArray *experiments, guint index) {
    return &g_array_index(experiments, struct sweep_experiment, index);
}

/* The entry of one of Shoal's keys that a driver may have taken for its own; NULL if it has. */
static const struct ini_entry *entry_of_ours(const struct sweep_experiment *experiment,
                                             const char *key) {
    return options_find_key(experiment->tables, key)->yields ? sweep_entry(experiment, key) : NULL;
}

/* ---- An experiment on one machine ---- */

static bool has_counts(const struct sweep_experiment *experiment) {
    return sweep_entry(experiment, KEY_NAME(cores)) || sweep_entry(experiment, KEY_NAME(ranks));
}

/* The machine's modules are loaded before the sweep's own. */
static void merge_modules(struct targets *targets, struct sweep_experiment *experiment,
                          const struct ini_entry *first, const struct ini_entry *own) {
    g_autofree char *both = machines_join(first, own->text);
    struct ini_section *section = ini_section_create("", own->place);
    ini_set(section, own->key, both, own->place, own->source, NULL);
    g_ptr_array_add(targets->merged, section);
    g_ptr_array_remove(experiment->entries, (gpointer)own);
    g_ptr_array_add(experiment->entries, section->entries->pdata[0]);
}

static void add_machine_entries(struct targets *targets, struct sweep_experiment *experiment,
                                const struct machine *machine) {
    const bool had_counts = has_counts(experiment);
    experiment->tables[3] = machine_keys;
    for (guint i = 0; i < machine->keys->entries->len; i++) {
        struct ini_entry *entry = machine->keys->entries->pdata[i];
        const struct ini_entry *own = sweep_entry(experiment, entry->key);
        const bool is_count =
            g_str_equal(entry->key, KEY_NAME(cores)) || g_str_equal(entry->key, KEY_NAME(ranks));
        const struct option_spec *spec = options_find_key(experiment->tables, entry->key);
        if (spec && !spec->yields && key_yields(entry->key))
            message("%s: %s does not apply to [%s], whose driver has its own key of that name.",
                    entry->place, entry->key, experiment->section->name);
        else if (own && machines_joiner(entry->key))
            merge_modules(targets, experiment, entry, own);
        else if (!own && !(is_count && had_counts) && spec)
            g_ptr_array_add(experiment->entries, entry);
    }
}

/* ---- A target's [slurm] ---- */

/* What a placeholder may stand for: the machine, and each param that has one value. */
static struct keys constants_of(const struct sweep_experiment *experiment,
                                const struct machine *machine) {
    struct keys keys = keys_create();
    keys.machine = machine ? machine->name : NULL;
    for (guint i = 0; i < experiment->entries->len; i++) {
        const struct ini_entry *entry = experiment->entries->pdata[i];
        g_autoptr(GPtrArray) values =
            family_member(FAMILY_PARAM, entry->key)
                ? values_expand(options_find_key(experiment->tables, entry->key), entry, 0, NULL)
                : NULL;
        if (values && values->len == 1)
            keys_set(&keys, entry->key, values->pdata[0]);
    }
    return keys;
}

/* `below` holds what the entries outrank or add to, and may be NULL. */
static bool add_filled(struct ini_section *section, const struct ini_section *from,
                       const struct ini_section *below, const struct keys *constants,
                       GError **error) {
    for (guint i = 0; from && i < from->entries->len; i++) {
        const struct ini_entry *entry = from->entries->pdata[i];
        if (ini_get(section, entry->key))
            continue;
        const struct ini_entry *first =
            below && machines_joiner(entry->key) ? ini_get(below, entry->key) : NULL;
        g_autofree char *own = ini_without_comment(entry->text);
        g_autofree char *text = first ? machines_join(first, own) : g_strdup(own);
        g_autofree char *filled = placeholders_fill(text, constants, &(struct places){0}, NULL);
        if (!filled)
            return bad_input(error,
                             "%s: a job runs many points, so a placeholder in [slurm] can only be "
                             "{machine} or a param with one value. For several partitions, list "
                             "them in `machine`; for GPUs, set `gpus`; for braces, write {{name}}",
                             entry->place);
        if (!ini_set(section, entry->key, filled, entry->place, entry->source, error))
            return false;
    }
    return true;
}

static void target_destroy(struct target *target) {
    ini_section_destroy(target->section);
    g_free(target);
}

typedef struct target Target;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Target, target_destroy)

static struct target *target_create(const struct sweep_experiment *experiment,
                                    const struct machine *machine, GError **error) {
    const struct ini_section *own = experiment->sweep->ini->slurm;
    const struct ini_entry *gpus = entry_of_ours(experiment, KEY_NAME(gpus));
    g_auto(Keys) constants = constants_of(experiment, machine);
    g_autoptr(Target) target = g_new(struct target, 1);
    *target = (struct target){
        machine,
        .section = ini_section_create(own->name, machine ? machine->slurm->place : own->place)};
    const struct ini_section *below = machine ? machine->slurm : NULL;
    return add_filled(target->section, own, below, &constants, error) &&
                   add_filled(target->section, below, NULL, &constants, error) &&
                   slurm_settings_read(target->section, gpus && *gpus->text, &target->slurm, error)
               ? g_steal_pointer(&target)
               : NULL;
}

/* Takes the target, and gives the one that stands for it. */
static struct target *keep_target(struct targets *targets, struct target *new, GError **error) {
    g_autoptr(Target) target = new;
    for (guint i = 0; i < targets->all->len; i++) {
        struct target *known = target_at(targets, i);
        if (known->machine != target->machine || known->slurm.has_gpus != target->slurm.has_gpus)
            continue;
        for (guint j = 0; j < known->section->entries->len; j++) {
            const struct ini_entry *entry = known->section->entries->pdata[j];
            if (!g_str_equal(entry->text, ini_get(target->section, entry->key)->text)) {
                bad_input(error, "%s: the experiments share their jobs, but fill %s differently",
                          entry->place, entry->key);
                return NULL;
            }
        }
        return known;
    }
    g_ptr_array_add(targets->all, target);
    return g_steal_pointer(&target);
}

/* ---- The machines of an experiment ---- */

static bool may_be_here(const struct target *target, const struct allocation *allocation) {
    const struct slurm_settings *slurm = &target->slurm;
    if (!allocation || !allocation->partition)
        return true;
    return (!slurm->partition ||
            manifest_list_is_within(allocation->partition, slurm->partition)) &&
           (!slurm->constraint || !allocation->constraint || !*allocation->constraint ||
            g_str_equal(slurm->constraint, allocation->constraint));
}

/* Adds nothing if we are in a job on another machine. */
static bool add_experiment(struct targets *targets, const struct sweep_experiment *source,
                           const struct machine *machine, const struct allocation *allocation,
                           GError **error) {
    g_autoptr(GPtrArray) entries = g_ptr_array_copy(source->entries, NULL, NULL);
    struct sweep_experiment experiment = *source;
    experiment.entries = entries;
    if (machine)
        add_machine_entries(targets, &experiment, machine);
    else
        g_ptr_array_remove(entries, (gpointer)entry_of_ours(source, KEY_NAME(machine)));
    g_autoptr(Target) target = target_create(&experiment, machine, error);
    if (!target)
        return false;
    if (machine && !may_be_here(target, allocation)) {
        message("[%s] does not run on machine %s here, since this job is on other nodes "
                "(partition %s).",
                source->section->name, machine->name, allocation->partition);
        return true;
    }
    if (!(experiment.target = keep_target(targets, g_steal_pointer(&target), error)))
        return false;
    g_ptr_array_ref(entries);
    g_array_append_val(targets->experiments, experiment);
    return true;
}

static bool add_named(struct targets *targets, const struct sweep_experiment *source,
                      const struct ini_entry *entry, const struct allocation *allocation,
                      GError **error) {
    g_autoptr(GPtrArray) names =
        values_expand(options_find(sweep_keys, entry->key), entry, 0, error);
    if (!names)
        return false;
    if (names->len == 0 || (names->len == 1 && g_ascii_strcasecmp(names->pdata[0], "none") == 0))
        return add_experiment(targets, source, NULL, allocation, error);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < names->len; i++) {
        const struct machine *machine =
            machines_find(targets->machines, names->pdata[i], entry->place, error);
        if (!machine || (g_hash_table_add(seen, (gpointer)machine) &&
                         !add_experiment(targets, source, machine, allocation, error)))
            return false;
    }
    return true;
}

static bool add_unnamed(struct targets *targets, const struct sweep_experiment *source,
                        const char *default_name, const struct allocation *allocation,
                        GError **error) {
    const guint before = targets->experiments->len;
    if (default_name && !options_find_key(source->tables, KEY_NAME(machine))->yields) {
        message("The default machine %s does not apply to [%s], whose driver has its own key "
                "`machine`. Set the partition and the account in [slurm].",
                default_name, source->section->name);
    } else if (default_name) {
        const struct machine *machine = machines_find(targets->machines, default_name, "", error);
        if (!machine || !add_experiment(targets, source, machine, allocation, error))
            return false;
    }
    return targets->experiments->len > before ||
           add_experiment(targets, source, NULL, allocation, error);
}

/* A study stays on the machine on which it began, or on none. Else all its points would be measured
 * again whenever staff change the default. */
static const char *default_for(const struct machines *machines,
                               const struct target_choice *choice) {
    if (!choice->takes_default || !machines_has(machines, NULL))
        return NULL;
    const char *name = machines_default(machines);
    g_autoptr(Results) stored =
        choice->results && results_exist(choice->results) ? results_create(choice->results) : NULL;
    if (!stored || !catalogue_read(stored, NULL) || stored->points->len == 0)
        return name;
    const char *earlier = point_machine(stored->points->pdata[0]);
    for (guint i = 0; i < stored->points->len; i++)
        if (point_machine(stored->points->pdata[i]) == name)
            return name;
    if (earlier && !machines_has(machines, earlier))
        return name;
    message("%s was begun %s%s, and goes on so. To change that, give machine=%s.", choice->results,
            earlier ? "on machine " : "without a machine", earlier ? earlier : "",
            name ? name : "none");
    return earlier;
}

/* ---- All targets ---- */

static void experiment_clear(struct sweep_experiment *experiment) {
    g_ptr_array_unref(experiment->entries);
}

static bool add_all(struct targets *targets, const struct target_choice *choice, GError **error) {
    const struct sweep *sweep = targets->sweep;
    g_autoptr(GHashTable) chosen = g_hash_table_new(NULL, NULL);
    for (const char *const *name = choice->only; name && *name; name++) {
        struct ini_section *section = ini_need_experiment(sweep->ini, *name, error);
        if (!section)
            return false;
        g_hash_table_add(chosen, section);
    }
    const char *default_name = NULL;
    bool knows_default = false;
    for (guint i = 0; i < sweep->experiments->len; i++) {
        const struct sweep_experiment *source = experiment_at(sweep->experiments, i);
        const struct ini_entry *entry = entry_of_ours(source, KEY_NAME(machine));
        if (choice->only && !g_hash_table_contains(chosen, source->section))
            continue;
        if (!entry && !knows_default)
            default_name = default_for(targets->machines, choice);
        knows_default |= !entry;
        if (!(entry ? add_named(targets, source, entry, choice->allocation, error)
                    : add_unnamed(targets, source, default_name, choice->allocation, error)))
            return false;
    }
    return targets->all->len ||
           bad_input(error, "This job is on none of the sweep's machines. Name its own with "
                            "machine=NAME, or give machine=none.");
}

struct targets *targets_create(const struct sweep *sweep, const struct target_choice *choice,
                               GError **error) {
    struct targets *targets = g_new(struct targets, 1);
    *targets =
        (struct targets){sweep, g_ptr_array_new_with_free_func((GDestroyNotify)target_destroy),
                         g_array_new(false, false, sizeof(struct sweep_experiment)),
                         machines_read(sweep->folder, sweep->path, error),
                         g_ptr_array_new_with_free_func((GDestroyNotify)ini_section_destroy)};
    g_array_set_clear_func(targets->experiments, (GDestroyNotify)experiment_clear);
    if (!targets->machines || !add_all(targets, choice, error))
        g_clear_pointer(&targets, targets_destroy);
    return targets;
}

void targets_destroy(struct targets *targets) {
    if (!targets)
        return;
    g_array_unref(targets->experiments);
    g_ptr_array_unref(targets->all);
    g_ptr_array_unref(targets->merged);
    machines_destroy(targets->machines);
    g_free(targets);
}

GPtrArray *target_points(const struct target *target, const GPtrArray *points) {
    GPtrArray *own = g_ptr_array_new();
    for (guint i = 0; i < points->len; i++) {
        const struct point *point = points->pdata[i];
        if (point_machine(point) == (target->machine ? target->machine->name : NULL) &&
            (point->keys.gpus_per_node > 0) == target->slurm.has_gpus)
            g_ptr_array_add(own, points->pdata[i]);
    }
    return own;
}

static const char *name_of(const struct target *target) {
    return target->machine ? target->machine->name : "none";
}

bool targets_check_alike(const struct targets *targets, GError **error) {
    const struct target *first = target_at(targets, 0);
    for (guint i = 1; i < targets->all->len; i++) {
        const struct target *other = target_at(targets, i);
        if (first->slurm.partition != other->slurm.partition ||
            first->slurm.constraint != other->slurm.constraint ||
            first->slurm.launcher != other->slurm.launcher)
            return bad_input(error,
                             "The machines %s and %s differ in their partition, constraint or "
                             "launcher, and `shoal run` measures only where it is started.\nUse "
                             "`shoal submit`, or name this one, as in machine=%s.",
                             name_of(first), name_of(other), name_of(first));
    }
    return true;
}

/* Of a machine's two targets, only the first counts. */
static bool brings_machine(const struct targets *targets, guint index) {
    const struct machine *machine = target_at(targets, index)->machine;
    for (guint i = 0; i < index; i++)
        if (target_at(targets, i)->machine == machine)
            return false;
    return machine;
}

void targets_print(const struct targets *targets, FILE *out) {
    for (guint i = 0; i < targets->all->len; i++) {
        if (!brings_machine(targets, i))
            continue;
        const struct machine *machine = target_at(targets, i)->machine;
        const struct ini_entry *partition = ini_get(target_at(targets, i)->section, "partition");
        const bool is_moved =
            ini_get(machine->slurm, "partition") && partition->source != INI_MACHINE;
        fprintf(out, "machine  %s, from %s%s%s\n", machine->name, machine->path,
                is_moved ? ", but with the partition from " : "", is_moved ? partition->place : "");
    }
}

static void add_comments(GString *text, const char *prefix, const struct ini_section *section) {
    for (guint i = 0; i < section->entries->len; i++) {
        const struct ini_entry *entry = section->entries->pdata[i];
        g_string_append_printf(text, "; %s%s = %s\n", prefix, entry->key, entry->text);
    }
}

char *targets_sweep_text(const struct targets *targets) {
    g_autofree char *sweep = ini_to_text(targets->sweep->ini);
    GString *text = g_string_new(sweep);
    for (guint i = 0; i < targets->all->len; i++) {
        if (!brings_machine(targets, i))
            continue;
        const struct machine *machine = target_at(targets, i)->machine;
        g_string_append_printf(text, "\n; From machines.ini:\n; [%s]\n", machine->name);
        add_comments(text, "slurm.", machine->slurm);
        add_comments(text, "", machine->keys);
    }
    return g_string_free(text, false);
}
