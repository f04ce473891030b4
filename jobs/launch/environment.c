/* The environment that a list of modules gives, and the launcher that works in it. */
#include "jobs/launch/environment.h"

#include <string.h>

#include "common/error.h"
#include "common/files.h"
#include "common/number.h"
#include "jobs/system/process.h"
#include "jobs/workloads/placeholders.h"

enum { TIMEOUT_SECONDS = 120 };

struct loaded_modules {
    char **environment;
    struct launcher *launcher;
    GError *environment_error, *launcher_error;
};

struct environments {
    const struct allocation *allocation;
    const char *launcher_setting;
    GHashTable *by_modules; /* -> struct loaded_modules */
    GHashTable *mpi_of;     /* a program's path -> the name of its MPI library, or "" */
};

static void modules_destroy(struct loaded_modules *loaded) {
    g_strfreev(loaded->environment);
    launcher_destroy(loaded->launcher);
    g_clear_error(&loaded->environment_error);
    g_clear_error(&loaded->launcher_error);
    g_free(loaded);
}

struct environments *environments_create(const struct allocation *allocation,
                                         const char *launcher_setting) {
    struct environments *environments = g_new(struct environments, 1);
    *environments = (struct environments){
        allocation, launcher_setting,
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)modules_destroy),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return environments;
}

void environments_destroy(struct environments *environments) {
    if (!environments)
        return;
    g_hash_table_unref(environments->by_modules);
    g_hash_table_unref(environments->mpi_of);
    g_free(environments);
}

/* `module` is a shell function, so a shell runs it and hands back the environment. The names reach
 * it as arguments, never as part of the script. */
static char **load_modules(const char *modules, char **base, GError **error) {
    static const char script[] =
        "for init in \"$MODULESHOME/init/bash\" /etc/profile.d/lmod.sh /etc/profile.d/modules.sh; "
        "do\n"
        "    type module >/dev/null 2>&1 || ! [ -r \"$init\" ] || . \"$init\" >&2\n"
        "done\n"
        "type module >/dev/null 2>&1 || { echo 'this machine has no module command' >&2; exit 1; "
        "}\n"
        "module load \"$@\" >&2 && exec env -0\n";
    g_auto(GStrv) names = g_strsplit_set(modules, ", ", -1);
    g_autofree const char **arguments = g_new0(const char *, g_strv_length(names) + 5);
    size_t count = 0;
    arguments[count++] = "bash";
    arguments[count++] = "-c";
    arguments[count++] = script;
    arguments[count++] = "bash";
    for (char **name = names; *name; name++)
        if (**name)
            arguments[count++] = *name;
    g_autoptr(Process) shell =
        process_run(&(struct process_request){.arguments = arguments,
                                              .environment = (const char *const *)base,
                                              .timeout = TIMEOUT_SECONDS});
    if (!process_succeeded(shell)) {
        g_autofree char *cause = process_cause(shell);
        failure(error, "cannot load the modules %s: %s", modules, cause);
        return NULL;
    }
    GPtrArray *variables = g_ptr_array_new();
    for (size_t at = 0; at < shell->out->len; at += strlen(shell->out->str + at) + 1)
        g_ptr_array_add(variables, g_strdup(shell->out->str + at));
    g_ptr_array_add(variables, NULL);
    return (char **)g_ptr_array_free(variables, false);
}

static struct loaded_modules *modules_of(struct environments *environments,
                                         const struct point *point, GError **error) {
    const char *modules = point->keys.modules;
    struct loaded_modules *loaded =
        g_hash_table_lookup(environments->by_modules, modules ? modules : "");
    if (!loaded) {
        loaded = g_new0(struct loaded_modules, 1);
        g_auto(GStrv) base = launcher_environment();
        loaded->environment = modules ? load_modules(modules, base, &loaded->environment_error)
                                      : g_steal_pointer(&base);
        g_hash_table_insert(environments->by_modules, g_strdup(modules ? modules : ""), loaded);
    }
    if (loaded->environment)
        return loaded;
    g_propagate_error(error, g_error_copy(loaded->environment_error));
    return NULL;
}

const char *const *environments_of_modules(struct environments *environments,
                                           const struct point *point, GError **error) {
    const struct loaded_modules *loaded = modules_of(environments, point, error);
    return loaded ? (const char *const *)loaded->environment : NULL;
}

char **environments_of_point(struct environments *environments, const struct point *point,
                             const struct places *places, GError **error) {
    const struct loaded_modules *loaded = modules_of(environments, point, error);
    if (!loaded)
        return NULL;
    char **environment = g_environ_setenv(g_strdupv(loaded->environment), "OMP_NUM_THREADS",
                                          number_count(point->keys.threads).text, true);
    for (struct key key = {0}; keys_next_in(&point->keys, FAMILY_ENV, &key);) {
        g_autofree char *value = placeholders_fill_known(key.text, &point->keys, places);
        environment = g_environ_setenv(environment, key.member, value, true);
    }
    return environment;
}

const struct launcher *environments_launcher(struct environments *environments,
                                             const struct point *point, GError **error) {
    struct loaded_modules *loaded = modules_of(environments, point, error);
    if (!loaded)
        return NULL;
    if (!loaded->launcher && !loaded->launcher_error)
        loaded->launcher =
            launcher_find(environments->launcher_setting, environments->allocation,
                          (const char *const *)loaded->environment, &loaded->launcher_error);
    if (!loaded->launcher)
        g_propagate_error(error, g_error_copy(loaded->launcher_error));
    return loaded->launcher;
}

static const char *mpi_library(struct environments *environments, const char *program,
                               const char *const *environment) {
    char *library = g_hash_table_lookup(environments->mpi_of, program);
    if (library)
        return library;
    const char *const arguments[] = {"ldd", program, NULL};
    g_autoptr(Process) ldd = process_run(&(struct process_request){
        .arguments = arguments, .environment = environment, .timeout = TIMEOUT_SECONDS});
    g_autoptr(GRegex) form = g_regex_new("\\blibmpi(ch)?\\.so[.0-9]*", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    library =
        g_regex_match(form, ldd->out->str, 0, &match) ? g_match_info_fetch(match, 0) : g_strdup("");
    g_hash_table_insert(environments->mpi_of, g_strdup(program), library);
    return library;
}

bool environments_check_mpi(struct environments *environments, const struct point *point,
                            const char *program, const char *const *environment, GError **error) {
    if (keys_member(&point->keys, FAMILY_EXTRACT, "ranks") || point->keys.ranks == 1)
        return true;
    g_autofree char *probe = files_beside_program("shoal-probe");
    const char *theirs = mpi_library(environments, program, environment);
    const char *ours = mpi_library(environments, probe, environment);
    return !*theirs || strcmp(theirs, ours) == 0 ||
           failure(error,
                   "%s uses %s, but Shoal and its launcher use %s; set launcher in [slurm], "
                   "and extract.ranks to a regex that finds the program's rank count",
                   program, theirs, *ours ? ours : "another MPI");
}
