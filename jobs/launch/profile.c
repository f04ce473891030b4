/* Starts a profile's program with the library of drivers/rank/profile/, and reads what that leaves.
 */
#include "common/error.h"
#include "common/files.h"
#include "common/number.h"
#include "jobs/launch/profile_figures.h"
#include "jobs/launch/stage.h"

#include <math.h>

#define LIBRARY "libshoal-profile.so"

static void set(struct attempt *attempt, const char *name, const char *value) {
    g_ptr_array_add(attempt->wrappers, g_strconcat(name, "=", value, NULL));
}

/* Puts an item before those that the variable has. */
static void prepend(struct attempt *attempt, const char *name, const char *item) {
    const char *rest = g_environ_getenv(attempt->environment, name);
    g_autofree char *value = g_strjoin(":", item, rest && *rest ? rest : NULL, NULL);
    set(attempt, name, value);
}

/* The dynamic linker splits LD_PRELOAD at spaces, but not its search path. */
static bool preload(struct attempt *attempt, GError **error) {
    g_autofree char *beside = files_beside_program("../lib/shoal");
    g_autofree char *folder = g_canonicalize_filename(beside, NULL);
    g_autofree char *library = g_build_filename(folder, LIBRARY, NULL);
    if (!g_file_test(library, G_FILE_TEST_IS_REGULAR))
        return failure(error, "%s is missing; install Shoal again", library);
    if (strpbrk(folder, ":;"))
        return failure(error, "%s cannot be preloaded; move Shoal to a path without : or ;",
                       library);
    if (strchr(folder, ' '))
        prepend(attempt, "LD_LIBRARY_PATH", folder);
    prepend(attempt, "LD_PRELOAD", strchr(folder, ' ') ? LIBRARY : library);
    /* The library asks for this too, but a program's own defaults would overrule it. */
    prepend(attempt, "ASAN_OPTIONS", "verify_asan_link_order=0");
    return true;
}

/* The variables are set behind the launcher, which need not pass on its environment. */
static bool wrap_program(struct attempt *attempt, GError **error) {
    if (attempt->kind != LAUNCH_PROFILE)
        return true;
    const struct point *point = attempt->point;
    g_ptr_array_add(attempt->wrappers, g_strdup("/usr/bin/env"));
    if (!preload(attempt, error) || !files_make_folder(attempt->invocation.output, error))
        return false;
    set(attempt, "SHOAL_PROFILE", attempt_scratch(attempt, "profile"));
    if (point->keys.ranks > 1)
        set(attempt, "SHOAL_PROFILE_RANKS", number_count(point->keys.ranks).text);
    /* No rank waits for another much longer than a whole launch takes. */
    const double usual = point->spent / MAX(1, point->rounds);
    set(attempt, "SHOAL_PROFILE_PATIENCE", number_count((uint64_t)ceil(10 + 3 * usual)).text);

    /* env would take a program with = in its path for one more variable. */
    static const char *const shell[] = {"/bin/sh", "-c", "exec \"$0\" \"$@\""};
    for (size_t i = 0; i < G_N_ELEMENTS(shell) && strchr(attempt->invocation.words->pdata[0], '=');
         i++)
        g_ptr_array_add(attempt->wrappers, g_strdup(shell[i]));
    return true;
}

static bool read_profile(struct attempt *attempt, GError **error) {
    if (attempt->kind != LAUNCH_PROFILE)
        return true;
    g_autoptr(ProfileRun) run = profile_file_read(attempt_scratch(attempt, "profile"), error);
    if (!run)
        return false;
    struct launch *launch = attempt->launch;
    profile_observe(run, &attempt->point->keys, launch);
    for (guint i = launch->observations->len; i-- > 0;)
        if (point_defines(attempt->point,
                          g_array_index(launch->observations, struct observation, i).metric))
            g_array_remove_index(launch->observations, i);
    return true;
}

const struct stage profile_stage = {.before = wrap_program, .after = read_profile};
