/* Finds, starts and reaps a program. GLib's own spawning forks when it must set up a session, and a
 * fork costs more the larger the sweep is; posix_spawn costs the same at any size. */
#include "jobs/system/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "common/error.h"

static char *from_folder(const char *folder, const char *path) {
    return folder && !g_path_is_absolute(path) ? g_build_filename(folder, path, NULL)
                                               : g_strdup(path);
}

char *spawn_find_program(const char *name, const char *const *environment, const char *folder) {
    if (strchr(name, '/'))
        return from_folder(folder, name);
    const char *path =
        environment ? g_environ_getenv((char **)environment, "PATH") : g_getenv("PATH");
    g_auto(GStrv) places = g_strsplit(path ? path : "/usr/bin:/bin", ":", -1);
    for (char **place = places; *place; place++) {
        g_autofree char *relative = g_build_filename(**place ? *place : ".", name, NULL);
        g_autofree char *file = from_folder(folder, relative);
        if (access(file, X_OK) == 0 && g_file_test(file, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&file);
    }
    return NULL;
}

char **spawn_split_words(const char *line, GError **error) {
    /* GLib would take # for a comment, so it travels as a byte that UTF-8 never has. */
    g_autofree char *masked = g_strdelimit(g_strdup(line), "#", '\xFF');
    char **words = NULL;
    if (!g_shell_parse_argv(masked, NULL, &words, NULL)) {
        bad_input(error, "a quote is never closed, or a backslash ends the line");
        return NULL;
    }
    for (char **word = words; *word; word++)
        g_strdelimit(*word, "\xFF", '#');
    return words;
}

char *spawn_join_words(const char *const *words) {
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=.,:/@%";
    GString *line = g_string_new(NULL);
    for (const char *const *word = words; *word; word++) {
        g_autofree char *quoted =
            !**word || (*word)[strspn(*word, plain)] ? g_shell_quote(*word) : NULL;
        g_string_append_printf(line, word == words ? "%s" : " %s", quoted ? quoted : *word);
    }
    return g_string_free(line, false);
}

double spawn_clock(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Room for 8,192 CPUs, the most that Linux supports. */
struct cpus {
    cpu_set_t sets[8];
};

static int first_cpu(const struct cpus *cpus) {
    int cpu = 0;
    while (!CPU_ISSET_S((size_t)cpu, sizeof *cpus, cpus->sets))
        cpu++;
    return cpu;
}

static int start(const struct spawn_request *request, const char *program,
                 const posix_spawn_file_actions_t *actions, struct child *child) {
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             (short)(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                     (request->has_own_group ? POSIX_SPAWN_SETPGROUP : 0)));
    char *const *environment = request->environment ? (char *const *)request->environment : environ;
    child->start = spawn_clock();
    const int cause = posix_spawn(&child->id, program, actions, &attributes,
                                  (char *const *)request->arguments, environment);
    posix_spawnattr_destroy(&attributes);
    return cause;
}

/* The child inherits the CPU, so it is there from its first instruction. */
static int start_pinned(const struct spawn_request *request, const char *program,
                        const posix_spawn_file_actions_t *actions, struct child *child) {
    struct cpus ours, one = {0};
    if (sched_getaffinity(0, sizeof ours, ours.sets) != 0)
        return errno;
    CPU_SET_S((size_t)first_cpu(&ours), sizeof one, one.sets);
    if (sched_setaffinity(0, sizeof one, one.sets) != 0)
        return errno;
    const int cause = start(request, program, actions, child);
    sched_setaffinity(0, sizeof ours, ours.sets);
    if (cause == 0 && sched_getaffinity(child->id, sizeof one, one.sets) == 0 &&
        CPU_COUNT_S(sizeof one, one.sets) == 1)
        child->cpu = first_cpu(&one);
    return cause;
}

/* We step into the folder ourselves, since the C library of many clusters cannot have the child
 * do it. */
static int start_in_folder(const struct spawn_request *request,
                           const posix_spawn_file_actions_t *actions, struct child *child) {
    const int back = request->folder ? open(".", O_PATH | O_CLOEXEC) : -1;
    int cause = request->folder && chdir(request->folder) != 0 ? errno : 0;
    if (cause == 0) {
        g_autofree char *program =
            spawn_find_program(request->arguments[0], request->environment, NULL);
        cause = !program             ? ENOENT
                : request->is_pinned ? start_pinned(request, program, actions, child)
                                     : start(request, program, actions, child);
    }
    if (back >= 0 && (fchdir(back) != 0 || close(back) != 0))
        g_error("cannot return to the current folder: %s", g_strerror(errno));
    return cause;
}

struct child spawn(const struct spawn_request *request) {
    struct child child = {.cpu = -1};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < SPAWN_STREAMS && child.cause == 0; i++)
        if (request->streams[i] != i)
            child.cause = posix_spawn_file_actions_adddup2(&actions, request->streams[i], i);
    if (child.cause == 0)
        child.cause = start_in_folder(request, &actions, &child);
    posix_spawn_file_actions_destroy(&actions);
    return child;
}

bool spawn_reap(struct child *child) {
    struct rusage used = {0};
    if (wait4(child->id, &child->status, WNOHANG, &used) == 0)
        return false;
    child->end = spawn_clock();
    const int64_t microseconds = (used.ru_utime.tv_sec + used.ru_stime.tv_sec) * G_USEC_PER_SEC +
                                 used.ru_utime.tv_usec + used.ru_stime.tv_usec;
    child->cpu_seconds = (double)microseconds / G_USEC_PER_SEC;
    child->peak_memory = (uint64_t)used.ru_maxrss * 1024;
    return true;
}
