/* machines.ini, in which each section describes one kind of node. */
#include "jobs/plan/machines.h"

#include <string.h>

#include "common/error.h"
#include "common/files.h"
#include "common/sweep/values.h"
#include "common/text.h"
#include "jobs/slurm/settings.h"
#include "jobs/workloads/workloads.h"

#define FILE_NAME "machines.ini"
#define VARIABLE "SHOAL_MACHINES"
#define SLURM_PREFIX "slurm."

static const struct option_spec default_key = {"default", OPTION_FLAG, .shape = SHAPE_SINGLE};

struct machines {
    GPtrArray *all;      /* struct machine, each name once */
    GPtrArray *searched; /* the paths at which a file may lie */
    const char *default_name;
};

static void machine_destroy(struct machine *machine) {
    ini_section_destroy(machine->keys);
    ini_section_destroy(machine->slurm);
    g_free(machine);
}

static const struct machine *named(const struct machines *machines, const char *name) {
    for (guint i = 0; i < machines->all->len; i++)
        if (g_ascii_strcasecmp(((const struct machine *)machines->all->pdata[i])->name, name) == 0)
            return machines->all->pdata[i];
    return NULL;
}

/* ---- Reading the files ---- */

const char *machines_joiner(const char *key) {
    return g_str_equal(key, KEY_NAME(modules)) ? ", " : g_str_equal(key, "options") ? " " : NULL;
}

char *machines_join(const struct ini_entry *first, const char *text) {
    g_autofree char *start = ini_without_comment(first->text);
    return g_strconcat(start, *text ? machines_joiner(first->key) : "", text, NULL);
}

/* Its entries outrank those that the machine has so far. */
static bool add_entries(struct machine *machine, const struct ini_section *section, bool is_slurm,
                        GError **error) {
    for (guint i = 0; i < section->entries->len; i++) {
        const struct ini_entry *entry = section->entries->pdata[i];
        const bool has_prefix = g_str_has_prefix(entry->key, SLURM_PREFIX);
        struct ini_section *target = is_slurm || has_prefix ? machine->slurm : machine->keys;
        const char *key = entry->key + (has_prefix ? strlen(SLURM_PREFIX) : 0);
        struct ini_entry *earlier = (struct ini_entry *)ini_get(target, key);
        g_autofree char *text = earlier && machines_joiner(key)
                                    ? machines_join(earlier, entry->text)
                                    : g_strdup(entry->text);
        if (earlier)
            g_ptr_array_remove(target->entries, earlier);
        if (!g_str_equal(key, default_key.name) &&
            !ini_set(target, key, text, entry->place, INI_MACHINE, error))
            return false;
    }
    return true;
}

/* One file may have one default, and that of the first file counts. */
static bool take_default(struct machines *machines, const struct ini_section *section,
                         const char **earlier, GError **error) {
    const struct ini_entry *entry = ini_get(section, default_key.name);
    g_autoptr(GPtrArray) values = entry ? values_expand(&default_key, entry, 0, error) : NULL;
    if (!values || !g_str_equal(values->pdata[0], "yes"))
        return values || !entry;
    if (*earlier)
        return bad_input(error, "%s: [%s] is the default already; keep one", entry->place,
                         *earlier);
    *earlier = g_intern_string(section->name);
    if (!machines->default_name)
        machines->default_name = *earlier;
    return true;
}

/* What stands above the first section, in [defaults] or in [slurm] is for all its machines. */
static bool read_file(struct machines *machines, const char *path, GError **error) {
    g_autoptr(Ini) ini = ini_read(path, error);
    const char *default_name = NULL;
    const struct ini_entry *stray = ini ? ini_get(ini->defaults, default_key.name) : NULL;
    if (stray)
        return bad_input(error, "%s: write default = yes in the section of that machine",
                         stray->place);
    for (guint i = 0; ini && i < ini->experiments->len; i++) {
        const struct ini_section *section = ini->experiments->pdata[i];
        if (!take_default(machines, section, &default_name, error))
            return false;
        if (named(machines, section->name))
            continue;
        struct machine *machine = g_new(struct machine, 1);
        *machine = (struct machine){g_intern_string(section->name), g_intern_string(path),
                                    ini_section_create(section->name, section->place),
                                    ini_section_create(section->name, section->place)};
        g_ptr_array_add(machines->all, machine);
        if (!add_entries(machine, ini->slurm, true, error) ||
            !add_entries(machine, ini->defaults, false, error) ||
            !add_entries(machine, section, false, error))
            return false;
    }
    return ini;
}

static GPtrArray *paths_to_search(const char *folder, GError **error) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(paths, g_build_filename(folder, FILE_NAME, NULL));
    const char *given = g_getenv(VARIABLE);
    if (given && *given) {
        const bool is_folder = g_file_test(given, G_FILE_TEST_IS_DIR);
        g_ptr_array_add(paths, g_build_filename(given, is_folder ? FILE_NAME : NULL, NULL));
        if (!files_exist(paths->pdata[1])) {
            bad_input(error, "$" VARIABLE " stands for %s, which does not exist",
                      (const char *)paths->pdata[1]);
            return NULL;
        }
    }
    g_ptr_array_add(paths, g_build_filename(g_get_user_config_dir(), "shoal", FILE_NAME, NULL));
    g_autofree char *installed = files_beside_program("../etc/shoal/" FILE_NAME);
    g_ptr_array_add(paths, g_canonicalize_filename(installed, NULL));
    return g_steal_pointer(&paths);
}

struct machines *machines_read(const char *folder, const char *sweep, GError **error) {
    GPtrArray *paths = paths_to_search(folder, error);
    if (!paths)
        return NULL;
    struct machines *machines = g_new(struct machines, 1);
    *machines = (struct machines){g_ptr_array_new_with_free_func((GDestroyNotify)machine_destroy),
                                  .searched = paths};
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (files_exist(path) && !(sweep && files_are_one(path, sweep)) &&
            !read_file(machines, path, error)) {
            machines_destroy(machines);
            return NULL;
        }
    }
    return machines;
}

void machines_destroy(struct machines *machines) {
    if (!machines)
        return;
    g_ptr_array_unref(machines->all);
    g_ptr_array_unref(machines->searched);
    g_free(machines);
}

/* ---- Finding one ---- */

static bool check_key(const struct ini_entry *entry, GError **error) {
    const struct option_spec *const tables[] = {launch_keys, sweep_keys, command_keys,
                                                (struct option_spec[]){default_key, {0}}, NULL};
    if (g_str_equal(entry->key, KEY_NAME(machine)) || g_str_equal(entry->key, KEY_NAME(workload)))
        return bad_input(error, "%s: a machine cannot set %s", entry->place, entry->key);
    if (options_find_key(tables, entry->key) || workloads_have_key(entry->key))
        return true;
    if (options_find(slurm_keys, entry->key))
        return bad_input(error, "%s: write " SLURM_PREFIX "%s", entry->place, entry->key);
    g_autofree char *hint = options_suggest(tables, entry->key);
    return bad_input(error, "%s: unknown key \"%s\"%s", entry->place, entry->key, hint);
}

static void refuse_name(const struct machines *machines, const char *name, const char *place,
                        GError **error) {
    g_autofree const char **names = g_new0(const char *, machines->all->len + 1);
    for (guint i = 0; i < machines->all->len; i++)
        names[i] = ((const struct machine *)machines->all->pdata[i])->name;
    g_autofree char *hint = *names ? text_suggest(name, names) : g_strdup("");
    g_autofree char *paths = text_list(machines->searched, machines->searched->len);
    bad_input(error, "%s: unknown machine \"%s\"%s\nMachines are the sections of %s.", place, name,
              hint, paths);
}

const struct machine *machines_find(const struct machines *machines, const char *name,
                                    const char *place, GError **error) {
    const struct machine *machine = named(machines, name);
    if (!machine)
        refuse_name(machines, name, place, error);
    for (guint i = 0; machine && i < machine->keys->entries->len; i++)
        if (!check_key(machine->keys->entries->pdata[i], error))
            return NULL;
    return machine;
}

const char *machines_default(const struct machines *machines) {
    return machines->default_name;
}

bool machines_has(const struct machines *machines, const char *name) {
    return name ? named(machines, name) != NULL : machines->all->len > 0;
}
