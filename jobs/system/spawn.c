/* Finds, starts and reaps a program. */
#include "jobs/system/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "common/error.h"
#include "common/load.h"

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

/* Moves this process to the first of these CPUs, and gives that; or -1. */
static int pin(const struct cpus *allowed) {
    struct cpus one = {0};
    size_t first = 0;
    while (!CPU_ISSET_S(first, sizeof *allowed, allowed->sets))
        first++;
    CPU_SET_S(first, sizeof one, one.sets);
    return sched_setaffinity(0, sizeof one, one.sets) == 0 ? (int)first : -1;
}

/* The child sends one as it starts the program, which leaves the time of the fork out, and another
 * if that fails. */
struct departure {
    double time;
    int cpu, cause;
};

static bool report_departure(int parent, int cpu, int cause) {
    const struct departure departure = {spawn_clock(), cpu, cause};
    return write(parent, &departure, sizeof departure) > 0;
}

_Noreturn static void give_up(int parent, int cause) {
    report_departure(parent, -1, cause);
    _exit(EXIT_FAILED);
}

_Noreturn static void become(spawn_source *source, void *data, bool pins_early, int parent) {
    for (int number = 1; number < NSIG; number++)
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    struct cpus allowed;
    if (sched_getaffinity(0, sizeof allowed, allowed.sets) != 0)
        give_up(parent, errno);
    if (pins_early)
        pin(&allowed);
    const struct spawn_request *request = NULL;
    const char *program = source(data, &request);
    if (!program)
        give_up(parent, ENOENT);
    const int cpu = request->is_pinned ? pin(&allowed) : -1;
    bool is_ready = (request->is_pinned ? cpu >= 0
                                        : !pins_early || sched_setaffinity(0, sizeof allowed,
                                                                           allowed.sets) == 0) &&
                    (!request->has_own_group || setpgid(0, 0) == 0) &&
                    (!request->folder || chdir(request->folder) == 0);
    for (int i = 0; i < SPAWN_STREAMS && is_ready; i++)
        is_ready = request->streams[i] == i || dup2(request->streams[i], i) == i;
    if (is_ready && sigprocmask(SIG_SETMASK, &(sigset_t){0}, NULL) == 0 &&
        report_departure(parent, cpu, 0))
        execve(program, (char *const *)request->arguments,
               request->environment ? (char *const *)request->environment : environ);
    give_up(parent, errno);
}

/* Linux counts what the child held before into the program's peak memory. With posix_spawn that is
 * all of this process, libraries included; after a fork it is only the pages that we wrote to. */
struct child spawn_ahead(spawn_source *source, void *data, bool pins_early) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return (struct child){.cause = errno, .cpu = -1};
    const pid_t id = fork();
    if (id == 0)
        become(source, data, pins_early, ends[1]);
    struct departure departure = {spawn_clock(), -1, id < 0 ? errno : EINTR};
    close(ends[1]);
    /* Only the pipe's end wakes us, or we would take the CPU from a child whose clock runs. */
    poll(&(struct pollfd){.fd = ends[0]}, 1, -1);
    while (read(ends[0], &departure, sizeof departure) > 0)
        ;
    close(ends[0]);
    if (id > 0 && departure.cause)
        waitpid(id, NULL, 0);
    return (struct child){departure.cause, id, departure.cpu, .start = departure.time};
}

char *spawn_locate(const struct spawn_request *request) {
    const char *name = request->arguments[0];
    if (strchr(name, '/'))
        return g_strdup(name);
    g_autofree char *folder =
        request->folder ? g_canonicalize_filename(request->folder, NULL) : NULL;
    return spawn_find_program(name, request->environment, folder);
}

struct located {
    const struct spawn_request *request;
    const char *program;
};

static const char *at_once(void *data, const struct spawn_request **request) {
    const struct located *located = data;
    *request = located->request;
    return located->program;
}

struct child spawn(const struct spawn_request *request) {
    g_autofree char *program = spawn_locate(request);
    return spawn_ahead(at_once, &(struct located){request, program}, false);
}

bool spawn_reap(struct child *child) {
    struct rusage used = {0};
    if (wait4(child->id, &child->status, WNOHANG, &used) == 0)
        return false;
    child->end = spawn_clock();
    child->cpu_seconds = usage_cpu_seconds(&used);
    child->peak_memory = (uint64_t)used.ru_maxrss * 1024;
    return true;
}
