/* A launch under the profiler: the library of drivers/rank/profile/ times MPI and OpenMP from
 * within, and the program of drivers/rank/sampler/ watches from outside. */
#include "common/error.h"
#include "common/files.h"
#include "common/number.h"
#include "jobs/launch/launch.h"
#include "jobs/launch/world.h"
#include "jobs/profile/figures.h"
#include "jobs/profile/functions.h"

#include <math.h>

static void set(struct attempt *attempt, const char *name, const char *value) {
    g_ptr_array_add(attempt->wrappers, g_strconcat(name, "=", value, NULL));
}

/* Puts an item before those that the variable has. */
static void prepend(struct attempt *attempt, const char *name, const char *item) {
    const char *rest = g_environ_getenv(attempt->environment, name);
    g_autofree char *value = g_strjoin(":", item, rest && *rest ? rest : NULL, NULL);
    set(attempt, name, value);
}

static char *installed(const char *name, GError **error) {
    g_autofree char *folder = files_beside_program("../lib/shoal");
    g_autofree char *beside = g_build_filename(folder, name, NULL);
    g_autofree char *path = g_canonicalize_filename(beside, NULL);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return g_steal_pointer(&path);
    failure(error, "%s is missing; install Shoal again", path);
    return NULL;
}

/* The dynamic linker splits LD_PRELOAD at spaces, but not its search path. */
static bool preload(struct attempt *attempt, GError **error) {
    const char *name = mpi_choice_lacks_large_counts(attempt->mpi) ? "libshoal-profile-mpi3.so"
                                                                   : "libshoal-profile.so";
    g_autofree char *library = installed(name, error);
    if (!library)
        return false;
    g_autofree char *folder = g_path_get_dirname(library);
    if (strpbrk(folder, ":;"))
        return failure(error, "%s cannot be preloaded; move Shoal to a path without : or ;",
                       library);
    if (strchr(folder, ' '))
        prepend(attempt, "LD_LIBRARY_PATH", folder);
    prepend(attempt, "LD_PRELOAD", strchr(folder, ' ') ? name : library);
    /* The library asks for this too, but a program's own defaults would overrule it. */
    prepend(attempt, "ASAN_OPTIONS", "verify_asan_link_order=0");
    return true;
}

/* The variables are set behind the launcher, which need not pass on its environment. */
static bool wrap_program(struct attempt *attempt, GError **error) {
    const struct point *point = attempt->point;
    char *sampler = installed("sampler", error);
    if (!sampler)
        return false;
    g_ptr_array_add(attempt->wrappers, sampler);
    g_ptr_array_add(attempt->wrappers, g_strdup(attempt_scratch(attempt, "hits")));
    g_ptr_array_add(attempt->wrappers, g_strdup("/usr/bin/env"));
    if (!preload(attempt, error) || !files_make_folder(attempt_scratch(attempt, "hits"), error))
        return false;
    set(attempt, "SHOAL_PROFILE", attempt_scratch(attempt, "profile"));
    if (point->keys.ranks > 1)
        set(attempt, "SHOAL_PROFILE_RANKS", number_count(point->keys.ranks).text);
    /* No rank waits for another much longer than a whole launch takes. Rounds that are cut do not
     * tell how long that is. */
    enum { UNKNOWN_SECONDS = 600 };
    const double usual =
        fmax(point->spent / MAX(1, point->rounds),
             keys_has(&point->keys, &point->keys.stop_after) ? UNKNOWN_SECONDS : 0);
    set(attempt, "SHOAL_PROFILE_TIMEOUT", number_count((uint64_t)ceil(10 + 3 * usual)).text);

    /* env would take a program with = in its path for one more variable. */
    static const char *const shell[] = {"/bin/sh", "-c", "exec \"$0\" \"$@\""};
    for (size_t i = 0; i < G_N_ELEMENTS(shell) && strchr(attempt->invocation.words->pdata[0], '=');
         i++)
        g_ptr_array_add(attempt->wrappers, g_strdup(shell[i]));
    return true;
}

/* Either half may see what the other cannot. */
static bool read_profile(struct attempt *attempt, G_GNUC_UNUSED GError **error) {
    struct launch *launch = attempt->launch;
    const struct keys *keys = &attempt->point->keys;
    g_autoptr(Symbols) symbols = symbols_create();
    g_autoptr(GError) unseen = NULL, unread = NULL;
    g_autoptr(ProfiledProgram) program =
        profile_file_read(attempt_scratch(attempt, "profile"), &unseen);
    if (program)
        profile_observe(program, keys, symbols, launch);
    else
        launch_note_profile(launch, "%s", unseen->message);
    g_autoptr(HitTable) hits = hit_table_load(attempt_scratch(attempt, "hits"), &unread);
    if (hits)
        functions_observe(hits, program, keys, symbols, launch);
    else
        launch_note_profile(launch, "%s", unread->message);
    if (symbols_lack)
        launch_note_profile(launch, "%s", symbols_lack);
    for (guint i = launch->observations->len; i-- > 0;)
        if (point_defines(attempt->point,
                          g_array_index(launch->observations, struct observation, i).metric))
            g_array_remove_index(launch->observations, i);
    return true;
}

const struct stage profile_stage = {.before = wrap_program, .after = read_profile};
