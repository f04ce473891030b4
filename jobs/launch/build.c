/* Builds the user's program, and keeps a launch from using a build that is not finished. */
#include "jobs/launch/build.h"

#include "common/error.h"
#include "common/files.h"
#include "common/text.h"
#include "jobs/launch/launch.h"
#include "jobs/manifest/manifest.h"
#include "jobs/store/backup.h"
#include "jobs/system/guard.h"
#include "jobs/system/spawn.h"
#include "jobs/workloads/command_line.h"
#include "jobs/workloads/placeholders.h"

#include <string.h>
#include <sys/stat.h>

/* The state file holds one of these, or else why the build failed. */
#define STARTED "started\n"
#define FINISHED "finished\n"

/* Among a launch's notes: the `env.` keys that its build got. */
#define VARIABLES_NOTE "build_env"

static char *read_beside(const char *build_dir, const char *suffix) {
    g_autofree char *path = g_strconcat(build_dir, suffix, NULL);
    char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    return text;
}

static bool write_beside(const char *build_dir, const char *suffix, const char *text,
                         GError **error) {
    g_autofree char *path = g_strconcat(build_dir, suffix, NULL);
    return text_write_file(path, text, strlen(text), error);
}

static char *build_dir_of(const struct point *point, const char *results) {
    if (!point->keys.build)
        return NULL;
    g_autoptr(Places) places = places_create(point, results, 0);
    return g_strdup(places->build_dir);
}

GPtrArray *builds_of(const GPtrArray *points, const char *results) {
    GPtrArray *builds = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < points->len; i++) {
        char *build_dir = build_dir_of(points->pdata[i], results);
        if (build_dir && g_hash_table_add(seen, build_dir))
            g_ptr_array_add(builds, points->pdata[i]);
    }
    return builds;
}

/* A compiler's first error says more than make's last words. */
static char *cause_of(const struct process *process) {
    g_autoptr(GRegex) form = g_regex_new("^.{0,200}\\b(?:[Ee]rror:|undefined reference).{0,200}",
                                         G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(form, process->err->str, 0, &match))
        return process_cause(process);
    g_autofree char *line = g_match_info_fetch(match, 0);
    g_autofree char *valid = g_utf8_make_valid(line, -1);
    return text_one_line(valid);
}

static bool run_step(const char *const *words, const char *const *environment, const char *folder,
                     GString *log, GError **error) {
    g_autofree char *line = spawn_join_words(words);
    g_autofree char *shown = text_one_line(line);
    message("building  %s", shown);
    g_autoptr(Process) process = process_run(&(struct process_request){
        .arguments = words, .environment = environment, .folder = folder});
    g_string_append_printf(log, "$ %s\n%s%s", line, process->out->str, process->err->str);
    g_autofree char *cause = process_succeeded(process) ? NULL : cause_of(process);
    return !cause || failure(error, "%s", cause);
}

static char **build_environment(struct environments *environments, const struct point *point,
                                const struct places *places, GError **error) {
    const struct keys *keys = &point->keys;
    char **environment = g_strdupv((char **)environments_of_modules(environments, point, error));
    for (struct key key = {0}; environment && keys_next_in(keys, FAMILY_ENV, &key);) {
        if (!placeholders_build_sees(keys, key.member))
            continue;
        g_autofree char *value = placeholders_fill_known(key.text, keys, places);
        environment = g_environ_setenv(environment, key.member, value, true);
    }
    return environment;
}

static bool compile(struct environments *environments, const struct point *point,
                    const char *build_dir, GString *log, GError **error) {
    const struct places places = {.build_dir = (char *)build_dir};
    g_autoptr(GPtrArray) steps =
        command_line_steps(point->keys.build, &point->keys, &places, error);
    g_auto(GStrv) environment =
        steps ? build_environment(environments, point, &places, error) : NULL;
    if (strchr(build_dir, ' ') && placeholders_name(point->keys.build, "build_dir", &point->keys))
        message("{build_dir} has a space in its path, which make cannot take; if the build goes "
                "wrong, choose another results folder with -o.");
    bool fine = environment;
    for (guint i = 0; fine && i < steps->len; i++)
        fine = run_step(steps->pdata[i], (const char *const *)environment, point->keys.sweep_dir,
                        log, error);
    return fine;
}

static bool check_not_stopped(GError **error) {
    return !guard_stop_is_asked() ||
           unfinished(error, "Stopped on request, during a build. The same command goes on.");
}

/* What an interrupted build left may look up to date to make, so that one starts from nothing. */
static bool run_build(struct environments *environments, const struct point *point,
                      const char *build_dir, GError **error) {
    g_autofree char *state = read_beside(build_dir, ".state");
    if (!state || g_str_equal(state, STARTED))
        files_remove_tree(build_dir);
    if (!files_make_folder(build_dir, error) || !write_beside(build_dir, ".state", STARTED, error))
        return false;
    g_autoptr(GString) log = g_string_new(NULL);
    g_autoptr(GError) fault = NULL;
    const bool has_compiled = compile(environments, point, build_dir, log, &fault);
    if (!check_not_stopped(error))
        return false;
    if (!has_compiled)
        message("The build failed: %s\n          see %s.log", fault->message, build_dir);
    return write_beside(build_dir, ".log", log->str, error) &&
           write_beside(build_dir, ".state", has_compiled ? FINISHED : fault->message, error);
}

/* The builds whose programs another command or job is measuring now. */
static GHashTable *builds_in_use(const struct folder *folder, const struct results *stored) {
    GHashTable *used = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < stored->points->len; i++) {
        const struct point *point = stored->points->pdata[i];
        if (point->keys.build && locks_is_claimed(folder->locks, point))
            g_hash_table_add(used, build_dir_of(point, folder->path));
    }
    return used;
}

/* By content, since each build may well make one file anew. A huge one goes by its time. */
static const char *signature_of(const char *path) {
    enum { LARGEST_READ = 256 << 20 };
    struct stat about;
    if (stat(path, &about) != 0 || about.st_size <= LARGEST_READ)
        return digest_of_file(path, DIGEST_WHOLE);
    g_autofree char *time =
        g_strdup_printf("%jd.%ld", (intmax_t)about.st_mtim.tv_sec, about.st_mtim.tv_nsec);
    return g_intern_string(time);
}

/* What a build has just left for its point to run and read, with signatures for values. */
static struct manifest *products_of(const struct point *point, const char *results,
                                    struct environments *environments) {
    struct manifest *products =
        manifest_of_keys(point, results, environments_of_modules(environments, point, NULL));
    for (guint i = 0; i < products->entries->len; i++) {
        struct manifest_entry *entry = products->entries->pdata[i];
        if (entry->path)
            entry->value = signature_of(entry->path);
    }
    return products;
}

/* With other flags, make still takes the objects of the last build for up to date. `makers` holds,
 * for each program's signature, the build that first gave it. */
static void tell_same_program(GHashTable *makers, const struct manifest *products,
                              const struct point *point, const char *results) {
    for (guint i = 0; i < products->entries->len; i++) {
        const struct manifest_entry *entry = products->entries->pdata[i];
        if (entry->kind != ENTRY_PROGRAM || !files_is_compiled(entry->path) ||
            !manifest_may_be_built(entry, point, results))
            continue;
        g_auto(GStrv) words = command_line_words(point->keys.build, &point->keys, NULL, NULL);
        g_autofree char *command = spawn_join_words((const char *const *)words);
        g_autofree char *variables = placeholders_build_variables(&point->keys);
        g_autofree char *line = g_strconcat(command, variables, NULL);
        const char *maker = g_hash_table_lookup(makers, entry->value);
        if (!maker)
            g_hash_table_insert(makers, (gpointer)entry->value, g_steal_pointer(&line));
        else if (!g_str_equal(maker, line))
            message("This build gave the very same program as an earlier one. If they should "
                    "differ, make may have used old files; try make -B.");
        return;
    }
}

/* All builds run before any launch, so a later one must leave the products of this one alone. */
static bool fail_if_overwritten(const struct manifest *products, const struct point *point,
                                const char *results, GError **error) {
    for (guint i = 0; products && i < products->entries->len; i++) {
        const struct manifest_entry *entry = products->entries->pdata[i];
        if (!entry->path || signature_of(entry->path) == entry->value)
            continue;
        g_autofree char *path = g_canonicalize_filename(entry->path, NULL);
        g_autofree char *build_dir = build_dir_of(point, results);
        g_autofree char *cause = g_strdup_printf(
            "a later build overwrote %s; build into {build_dir}, and run from there", path);
        return check_not_stopped(error) && write_beside(build_dir, ".state", cause, error);
    }
    return true;
}

static bool run_all(const struct folder *folder, GHashTable *used, const GPtrArray *builds,
                    GError **error) {
    g_autoptr(Environments) environments = environments_create();
    g_autoptr(GPtrArray) products =
        g_ptr_array_new_with_free_func((GDestroyNotify)manifest_destroy);
    g_autoptr(GHashTable) makers = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < builds->len; i++) {
        const struct point *point = builds->pdata[i];
        g_autofree char *build_dir = build_dir_of(point, folder->path);
        if (g_hash_table_contains(used, build_dir))
            message("%s is being measured, so it is not built again.", build_dir);
        else if (!run_build(environments, point, build_dir, error))
            return false;
        const bool may_clash = builds->len > 1 && !build_has_failed(point, folder->path);
        g_ptr_array_add(products,
                        may_clash ? products_of(point, folder->path, environments) : NULL);
        if (may_clash)
            tell_same_program(makers, products->pdata[i], point, folder->path);
    }
    for (guint i = 0; i < products->len; i++)
        if (!fail_if_overwritten(products->pdata[i], builds->pdata[i], folder->path, error))
            return false;
    return true;
}

/* All of it, or the measured program would run with what else the next build has made. */
static bool back_up_build(struct backup *backup, const char *build_dir, GError **error) {
    g_autofree char *state = g_strconcat(build_dir, ".state", NULL);
    g_autofree char *log = g_strconcat(build_dir, ".log", NULL);
    return backup_add_companion(backup, build_dir, error) &&
           backup_add_companion(backup, state, error) && backup_add_companion(backup, log, error);
}

/* The points of the builds, and all stored ones that share those. */
static GPtrArray *users_of(const GPtrArray *builds, const struct results *stored) {
    GPtrArray *users = g_ptr_array_new();
    g_autoptr(GHashTable) build_dirs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < builds->len; i++) {
        g_hash_table_add(build_dirs, build_dir_of(builds->pdata[i], stored->folder));
        g_ptr_array_add(users, builds->pdata[i]);
    }
    for (guint i = 0; i < stored->points->len; i++) {
        g_autofree char *build_dir = build_dir_of(stored->points->pdata[i], stored->folder);
        if (build_dir && g_hash_table_contains(build_dirs, build_dir))
            g_ptr_array_add(users, stored->points->pdata[i]);
    }
    return users;
}

static char *variables_in_line(const struct keys *keys) {
    return g_strchug(g_strdelimit(placeholders_build_variables(keys), "\n", ' '));
}

/* Earlier releases gave a build no `env.` key, so they measured another program, from another
 * folder. No manifest would notice that. */
static bool check_built_alike(const GPtrArray *users, GError **error) {
    for (guint i = 0; i < users->len; i++) {
        const struct point *point = users->pdata[i];
        const struct keys *keys = &point->keys;
        g_autofree char *variables = point->rounds ? variables_in_line(keys) : g_strdup("");
        for (guint j = 0; *variables && j < point->launches->len; j++) {
            const struct launch *launch = point->launches->pdata[j];
            if (launch_is_sample(launch) && !record_get(launch->notes, VARIABLES_NOTE) &&
                placeholders_name(keys->build, "build_dir", keys))
                return bad_input(error,
                                 "this folder holds launches whose build did not get %s, as it "
                                 "now would; measure under a new label, or with --fresh",
                                 variables);
        }
    }
    return true;
}

/* After a stop, the copies stay for the next run to put back. */
static bool run_with_backup(const struct folder *folder, const GPtrArray *builds, GError **error) {
    g_autoptr(Results) stored = results_load(folder->path, error);
    g_autoptr(GPtrArray) users = stored ? users_of(builds, stored) : NULL;
    g_autoptr(Backup) backup =
        users && check_built_alike(users, error) ? backup_create(folder, users, error) : NULL;
    if (!backup)
        return false;
    g_autoptr(GHashTable) used = builds_in_use(folder, stored);
    for (guint i = 0; i < builds->len; i++) {
        g_autofree char *build_dir = build_dir_of(builds->pdata[i], folder->path);
        if (!g_hash_table_contains(used, build_dir) && !back_up_build(backup, build_dir, error))
            return false;
    }
    return run_all(folder, used, builds, error) && backup_restore(backup, build_has_failed, error);
}

bool builds_run(const struct folder *folder, const GPtrArray *points, GError **error) {
    g_autoptr(GPtrArray) builds = builds_of(points, folder->path);
    if (builds->len == 0)
        return true;
    if (!locks_wait(folder->locks, LOCK_HOST, error))
        return false;
    const bool ran =
        locks_wait(folder->locks, LOCK_BUILD, error) && run_with_backup(folder, builds, error);
    locks_release(folder->locks, LOCK_BUILD);
    locks_release(folder->locks, LOCK_HOST);
    return ran;
}

bool build_has_failed(const struct point *point, const char *results) {
    g_autofree char *build_dir = build_dir_of(point, results);
    g_autofree char *state = build_dir ? read_beside(build_dir, ".state") : NULL;
    return state && !g_str_equal(state, STARTED) && !g_str_equal(state, FINISHED);
}

/* A build that leaves nothing in its folder may have been done by hand. */
static bool check_built(struct attempt *attempt, GError **error) {
    const struct keys *keys = &attempt->point->keys;
    const char *build_dir = attempt->invocation.places->build_dir;
    g_autofree char *state = build_dir ? read_beside(build_dir, ".state") : NULL;
    g_autofree char *variables = build_dir ? variables_in_line(keys) : NULL;
    if (variables && *variables)
        record_set(attempt->launch->notes, VARIABLES_NOTE, variables);
    if (state ? g_str_equal(state, FINISHED) : !placeholders_name(keys->build, "build_dir", keys))
        return true;
    if (!state || g_str_equal(state, STARTED))
        return failure(error, "its build %s; run the sweep without --no-build",
                       state ? "was never finished" : "has not been run");
    g_autofree char *log = read_beside(build_dir, ".log");
    g_string_append(attempt->log, log ? log : "");
    return failure(error, "the build failed: %s", state);
}

const struct stage build_stage = {.before = check_built};
