/* Learns which programs and libraries a launch starts, through a preloaded library: see
 * common/trace.h. */
#include "common/trace.h"
#include "common/error.h"
#include "common/files.h"
#include "jobs/launch/launch.h"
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
static char *find_library(const struct attempt *attempt) {
    static char *path;
    static bool has_warned;
    if (!path) {
        g_autofree char *beside = files_beside_program("../lib/shoal/" TRACE_LIBRARY);
        path = g_canonicalize_filename(beside, NULL);
        library = open(path, O_RDONLY | O_CLOEXEC);
    }
    const bool is_plain = !strpbrk(path, " :");
    if (library >= 0 && (is_plain || !may_leave_this_node(attempt)))
        return is_plain ? g_strdup(path) : path_to(library);
    if (!has_warned)
        message("Shoal cannot see which programs and libraries the command starts, since %s %s; "
                "name them in `watch`.",
                path, library < 0 ? "is missing" : "has a space or a colon in its path");
    has_warned = true;
    return NULL;
}

static char *open_trace(struct attempt *attempt, GError **error) {
    if (may_leave_this_node(attempt)) {
        const char *folder = attempt_scratch(attempt, "trace");
        return files_make_folder(folder, error) ? g_strconcat(folder, "/", NULL) : NULL;
    }
    if (memory < 0)
        memory = memfd_create(TRACE_MEMORY, MFD_CLOEXEC);
    if (memory >= 0 && ftruncate(memory, 0) == 0)
        return path_to(memory);
    files_fail(error, "cannot make", "a file in memory");
    return NULL;
}

/* Behind a launcher, `env` sets the variables: so they reach every node, and the launcher's own
 * programs stay out of the trace. A program that is not there gets its usual message without. */
static void set_variables(struct attempt *attempt, const char *preload, const char *trace) {
    const char *program = attempt->invocation.words->pdata[0];
    g_autofree char *found =
        attempt->wrappers->len
            ? spawn_find_program(program, (const char *const *)attempt->environment,
                                 attempt->invocation.workdir)
            : NULL;
    if (attempt->wrappers->len && !(found && access(found, X_OK) == 0))
        return;
    if (found && !strchr(program, '=')) {
        g_ptr_array_add(attempt->wrappers, g_strdup("/usr/bin/env"));
        g_ptr_array_add(attempt->wrappers, g_strconcat("LD_PRELOAD=", preload, NULL));
        g_ptr_array_add(attempt->wrappers, g_strconcat(TRACE_VARIABLE "=", trace, NULL));
        return;
    }
    attempt->environment = g_environ_setenv(attempt->environment, "LD_PRELOAD", preload, true);
    attempt->environment = g_environ_setenv(attempt->environment, TRACE_VARIABLE, trace, true);
}

static bool start_trace(struct attempt *attempt, GError **error) {
    g_autofree char *ours = attempt->trace ? find_library(attempt) : NULL;
    g_autofree char *trace = ours ? open_trace(attempt, error) : NULL;
    if (!trace)
        return !ours;
    const char *theirs = g_environ_getenv(attempt->environment, "LD_PRELOAD");
    g_autofree char *preload = theirs && *theirs ? g_strconcat(theirs, ":", ours, NULL) : NULL;
    set_variables(attempt, preload ? preload : ours, trace);
    return true;
}

static bool collect_trace(struct attempt *attempt, GError **error) {
    if (!attempt->trace)
        return true;
    const bool is_in_folder = may_leave_this_node(attempt);
    g_autoptr(GPtrArray) paths = is_in_folder
                                     ? files_list(attempt_scratch(attempt, "trace"), "", error)
                                     : g_ptr_array_new_with_free_func(g_free);
    if (!is_in_folder && memory >= 0)
        g_ptr_array_add(paths, path_to(memory));
    for (guint i = 0; paths && i < paths->len; i++) {
        g_autofree char *entries = NULL;
        gsize length = 0;
        if (!g_file_get_contents(paths->pdata[i], &entries, &length, error))
            return false;
        g_string_append_len(attempt->trace, entries, (gssize)length);
        if (length && entries[length - 1])
            g_string_append_c(attempt->trace, '\0');
    }
    return paths;
}

const struct stage trace_stage = {.before = start_trace, .after = collect_trace};
