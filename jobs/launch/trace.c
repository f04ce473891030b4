/* Learns what a launch starts, reads and writes, through a preloaded library: see
 * common/trace.h. */
#include "jobs/launch/trace.h"

#include "common/error.h"
#include "common/files.h"
#include "common/trace.h"
#include "jobs/launch/launch.h"
#include "jobs/launch/world.h"
#include "jobs/system/spawn.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Both last as long as we do, and are reached through /proc: the library, since its path may hold
 * a space, which LD_PRELOAD cannot; and a file in memory for the trace, which costs a launch less
 * than one on a disk, and cannot stay behind. */
static int library = -1, memory = -1;

static char *path_to(int file) {
    return g_strdup_printf("/proc/%d/fd/%d", (int)getpid(), file);
}

static bool may_leave_this_node(const struct attempt *attempt) {
    const struct allocation *allocation = attempt->allocation;
    return attempt->point->keys.parallel & PARALLEL_RANKS ||
           (allocation->job && (allocation->nodes > 1 || !allocation->is_on_node));
}

/* NULL if it cannot be preloaded, which is said once. */
static char *find_library(bool may_leave) {
    static char *path;
    static bool has_warned;
    if (!path) {
        g_autofree char *beside = files_beside_program("../lib/shoal/" TRACE_LIBRARY);
        path = g_canonicalize_filename(beside, NULL);
        library = open(path, O_RDONLY | O_CLOEXEC);
    }
    const bool is_plain = !strpbrk(path, " :");
    if (library >= 0 && (is_plain || !may_leave))
        return is_plain ? g_strdup(path) : path_to(library);
    if (!has_warned)
        message("Shoal cannot see which programs and libraries the command starts, since %s %s; "
                "name them in `watch`.",
                path, library < 0 ? "is missing" : "has a space or a colon in its path");
    has_warned = true;
    return NULL;
}

void trace_add_folder(GString *folders, const char *folder) {
    g_autofree char *real = folder ? realpath(folder, NULL) : NULL;
    if (!real || g_str_equal(real, "/"))
        return;
    g_string_append_printf(folders, "%s/", real);
    if (!g_str_equal(real, folder))
        g_string_append_printf(folders, "%s/", folder);
}

char *trace_folders_of(const struct attempt *attempt) {
    const struct inspection *inspection = attempt->inspection;
    GString *folders = g_string_new(NULL);
    const char *sweep = inspection->review.point->keys.sweep_dir;
    trace_add_folder(folders, sweep);
    if (attempt->point->keys.workdir)
        trace_add_folder(folders, attempt->invocation.workdir);
    for (guint i = 0; i < inspection->manifest->entries->len; i++) {
        const struct manifest_entry *entry = inspection->manifest->entries->pdata[i];
        if (entry->kind != ENTRY_PROGRAM || trace_is_system(entry->path))
            continue;
        g_autofree char *path = g_canonicalize_filename(entry->path, NULL);
        g_autofree char *folder = g_path_get_dirname(path);
        if (!files_below(path, sweep))
            trace_add_folder(folders, folder);
    }
    return g_string_free(folders, false);
}

/* Ours goes last, so that it takes the place of nothing that the user has set. */
static void set_list(struct record *variables, char **environment, const char *name,
                     const char *ours) {
    const char *theirs = g_environ_getenv(environment, name);
    g_autofree char *both = theirs && *theirs ? g_strconcat(theirs, ":", ours, NULL) : NULL;
    record_set(variables, name, both ? both : ours);
}

static struct record *variables_for(char **environment, const char *preload, const char *trace,
                                    const char *folders) {
    struct record *variables = record_create();
    set_list(variables, environment, "LD_PRELOAD", preload);
    set_list(variables, environment, "ASAN_OPTIONS", TRACE_ASAN_OPTION);
    record_set(variables, TRACE_VARIABLE, trace);
    record_set(variables, TRACE_FOLDERS, folders);
    return variables;
}

static char **set_all(char **environment, const struct record *variables) {
    for (size_t i = 0; i < record_size(variables); i++)
        environment = g_environ_setenv(environment, record_name_at(variables, i),
                                       record_value_at(variables, i), true);
    return environment;
}

/* NULL if it cannot be made. */
static char *empty_memory(void) {
    if (memory < 0)
        memory = memfd_create(TRACE_MEMORY, MFD_CLOEXEC);
    return memory >= 0 && ftruncate(memory, 0) == 0 ? path_to(memory) : NULL;
}

static void append_entries(GString *trace, const char *path) {
    g_autofree char *entries = NULL;
    gsize length = 0;
    if (!g_file_get_contents(path, &entries, &length, NULL))
        return;
    g_string_append_len(trace, entries, (gssize)length);
    if (length && entries[length - 1])
        g_string_append_c(trace, '\0');
}

char **trace_start_here(char **environment, const char *folders) {
    g_autofree char *preload = find_library(false), *trace = preload ? empty_memory() : NULL;
    g_autoptr(Record) variables =
        trace ? variables_for(environment, preload, trace, folders) : NULL;
    return variables ? set_all(environment, variables) : environment;
}

/* Such a process may start its tools only at times, as `make` does, which is no sign of a change.
 */
void trace_collect_here(GString *trace) {
    g_autofree char *path = path_to(memory);
    const size_t before = trace->len;
    append_entries(trace, path);
    for (char *at = trace->str + before; at < trace->str + trace->len; at += strlen(at) + 1)
        if (*at && *at != TRACE_WRITTEN)
            *at = TRACE_READ;
}

/* ---- The stage ---- */

/* Behind a launcher, `env` sets the variables: so they reach every node, and the launcher's own
 * programs stay out of the trace. A program that is not there gets its usual message without. */
static void set_variables(struct attempt *attempt, const struct record *variables) {
    const char *program = attempt->invocation.words->pdata[0];
    g_autofree char *found =
        attempt->wrappers->len
            ? spawn_find_program(program, (const char *const *)attempt->environment,
                                 attempt->invocation.workdir)
            : NULL;
    if (attempt->wrappers->len && !(found && access(found, X_OK) == 0))
        return;
    if (!found || strchr(program, '=')) {
        attempt->environment = set_all(attempt->environment, variables);
        return;
    }
    g_ptr_array_add(attempt->wrappers, g_strdup("/usr/bin/env"));
    for (size_t i = 0; i < record_size(variables); i++)
        g_ptr_array_add(attempt->wrappers, g_strconcat(record_name_at(variables, i), "=",
                                                       record_value_at(variables, i), NULL));
}

static char *open_trace(struct attempt *attempt, GError **error) {
    if (may_leave_this_node(attempt)) {
        const char *folder = attempt_scratch(attempt, "trace");
        return files_make_folder(folder, error) ? g_strconcat(folder, "/", NULL) : NULL;
    }
    char *path = empty_memory();
    if (!path)
        files_fail(error, "cannot make", "a file in memory");
    return path;
}

static bool start_trace(struct attempt *attempt, GError **error) {
    g_autofree char *preload =
        attempt->inspection->trace ? find_library(may_leave_this_node(attempt)) : NULL;
    if (!preload)
        return true;
    if (!(attempt->trace_path = open_trace(attempt, error)))
        return false;
    g_autofree char *folders = trace_folders_of(attempt);
    g_autoptr(Record) variables =
        variables_for(attempt->environment, preload, attempt->trace_path, folders);
    if (!world_watch(attempt, variables, error))
        return false;
    set_variables(attempt, variables);
    return true;
}

/* A program with its own __asan_default_options, behind a script that sets ASAN_OPTIONS. */
static bool was_refused(const struct process *process) {
    static const char words[] = "ASan runtime does not come first";
    return process && (strstr(process->err->str, words) || strstr(process->out->str, words));
}

/* Also after a failure, since the launch may have written files that others read. */
static void collect_trace(const struct attempt *attempt) {
    g_autofree char *path = attempt->trace_path;
    if (!path)
        return;
    g_autoptr(GPtrArray) hosts = g_str_has_suffix(path, "/") ? files_list(path, "", NULL) : NULL;
    for (guint i = 0; i < (hosts ? hosts->len : 1); i++)
        append_entries(attempt->inspection->trace, hosts ? hosts->pdata[i] : path);
    attempt->inspection->is_spoilt = was_refused(attempt->process);
    if (attempt->inspection->is_spoilt)
        message(
            "AddressSanitizer refuses Shoal's trace, so the launch is repeated without it. Name "
            "what the command starts and reads in `watch`.");
}

const struct stage trace_stage = {.before = start_trace, .tidy = collect_trace};
