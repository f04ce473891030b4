/* The environment that a list of modules gives. */
#include "jobs/launch/environment.h"

#include <string.h>

#include "common/error.h"
#include "common/number.h"
#include "jobs/system/process.h"
#include "jobs/workloads/placeholders.h"

enum { TIMEOUT_SECONDS = 120 };

struct loaded_modules {
    char **environment;
    GError *error;
};

struct environments {
    GHashTable *by_modules; /* -> struct loaded_modules */
};

static void modules_destroy(struct loaded_modules *loaded) {
    g_strfreev(loaded->environment);
    g_clear_error(&loaded->error);
    g_free(loaded);
}

struct environments *environments_create(void) {
    struct environments *environments = g_new(struct environments, 1);
    environments->by_modules =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)modules_destroy);
    return environments;
}

void environments_destroy(struct environments *environments) {
    if (!environments)
        return;
    g_hash_table_unref(environments->by_modules);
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
        loaded->environment =
            modules ? load_modules(modules, base, &loaded->error) : g_steal_pointer(&base);
        g_hash_table_insert(environments->by_modules, g_strdup(modules ? modules : ""), loaded);
    }
    if (loaded->environment)
        return loaded;
    g_propagate_error(error, g_error_copy(loaded->error));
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
