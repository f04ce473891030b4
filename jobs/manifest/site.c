/* The entries that say where a launch runs, and what starts its ranks. */
#include "jobs/manifest/site.h"

#include <stdlib.h>

#include "jobs/system/mpi.h"
#include "jobs/system/spawn.h"

#define NONE "none"
#define IN_USE " in use"

static bool has_ranks(const struct point *point) {
    return point->keys.parallel & PARALLEL_RANKS;
}

/* A sweep may well compare the MPIs that its own modules or variables give. Only a setting, which
 * has no name, is the same for all. The entry's name is interned. */
static struct manifest_entry entry_in_environment(enum entry_kind kind, const char *name,
                                                  const char *value, const struct point *point) {
    const struct keys *keys = &point->keys;
    const bool has_own_paths = *name && (keys_member(keys, FAMILY_ENV, "PATH") ||
                                         keys_member(keys, FAMILY_ENV, "LD_LIBRARY_PATH"));
    g_autofree char *whole = has_own_paths   ? g_strconcat(name, " of point ", point->id, NULL)
                             : keys->modules ? g_strconcat(name, " with ", keys->modules, NULL)
                                             : g_strdup(name);
    return (struct manifest_entry){kind, g_intern_string(whole), .value = value};
}

/* A job gets one of the partitions that it listed, and they count as one for all its label. NULL
 * for a submission to a cluster that hides its default. */
static const char *partition_of(const struct run *run, const struct manifest *label) {
    const char *partition = run->partition ? run->partition : run->partition_setting;
    if (!partition)
        return run->constraint ? NULL : NONE;
    if (run->partition_setting && manifest_list_is_within(partition, run->partition_setting))
        partition = run->partition_setting;
    const struct manifest_entry *bound =
        manifest_find(label, &(struct manifest_entry){ENTRY_PARTITION, .name = ""});
    return bound && manifest_list_is_within(partition, bound->value) ? bound->value : partition;
}

void site_add_settings(struct manifest *manifest, const struct run *run,
                       const struct manifest *label) {
    if (run->cpu)
        manifest_set(manifest, (struct manifest_entry){ENTRY_CPU, "", .value = run->cpu});
    const char *partition = partition_of(run, label);
    if (partition)
        manifest_set(manifest, (struct manifest_entry){ENTRY_PARTITION, "", .value = partition});
    if (run->constraint)
        manifest_set(manifest,
                     (struct manifest_entry){ENTRY_CONSTRAINT, "",
                                             .value = *run->constraint ? run->constraint : NONE});
}

/* To name the launcher that `auto` had found is no change. */
void site_add_launcher(struct manifest *manifest, const char *setting, const char *launcher,
                       const struct point *point, const struct manifest *label) {
    const struct manifest_entry in_use =
        entry_in_environment(ENTRY_LAUNCHER, IN_USE, launcher, point);
    const struct manifest_entry *found = manifest_find(label, &in_use);
    if (has_ranks(point) && setting && !(found && g_str_equal(found->value, setting)))
        manifest_set(manifest, entry_in_environment(ENTRY_LAUNCHER, "", setting, point));
    if (launcher)
        manifest_set(manifest, in_use);
}

/* A file's real name tells its version. Its folder stays as it was found, since a site may link
 * that to another tree on each kind of node. Interned; NULL for no path. */
static const char *with_real_name(const char *path) {
    g_autofree char *real = path ? realpath(path, NULL) : NULL;
    g_autofree char *folder = real ? g_path_get_dirname(path) : NULL;
    g_autofree char *whole = real ? g_strconcat(folder, strrchr(real, '/'), NULL) : NULL;
    return g_intern_string(whole);
}

/* A script links none, and then Shoal's own shows which one the environment offers. */
static void add_library(struct manifest *manifest, const struct manifest_entry *program,
                        const struct point *point, const char *const *environment) {
    const char *linked = mpi_library_of(program->path, environment);
    const char *library = with_real_name(linked ? linked : mpi_library_of_shoal(environment));
    g_autofree char *name = g_strconcat("library for ", program->name, NULL);
    if (library)
        manifest_set(manifest, entry_in_environment(ENTRY_MPI, name, library, point));
}

void site_add_mpi(struct manifest *manifest, const struct point *point,
                  const char *const *environment) {
    if (!has_ranks(point))
        return;
    for (guint i = manifest->entries->len; i-- > 0;) {
        const struct manifest_entry *entry = manifest->entries->pdata[i];
        if (entry->kind == ENTRY_PROGRAM)
            add_library(manifest, entry, point, environment);
    }
    g_autofree char *path = spawn_find_program("mpirun", environment, NULL);
    const char *mpirun = with_real_name(path);
    if (mpirun)
        manifest_set(manifest, entry_in_environment(ENTRY_MPI, "mpirun", mpirun, point));
}
