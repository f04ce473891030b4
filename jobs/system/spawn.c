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

/* The child sends one as it starts the program, which leaves the time of the fork out, and another
 * if that fails. */
struct departure {
    double time;
    int cause;
};

static bool report_departure(int parent, int cause) {
    return write(parent, &(struct departure){spawn_clock(), cause}, sizeof(struct departure)) > 0;
}

_Noreturn static void become(const struct spawn_request *request, const char *program, int parent) {
    for (int number = 1; number < NSIG; number++)
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    bool is_ready = (!request->has_own_group || setpgid(0, 0) == 0) &&
                    (!request->folder || chdir(request->folder) == 0);
    for (int i = 0; i < SPAWN_STREAMS && is_ready; i++)
        is_ready = request->streams[i] == i || dup2(request->streams[i], i) == i;
    if (is_ready && sigprocmask(SIG_SETMASK, &(sigset_t){0}, NULL) == 0 &&
        report_departure(parent, 0))
        execve(program, (char *const *)request->arguments,
               request->environment ? (char *const *)request->environment : environ);
    report_departure(parent, errno);
    _exit(EXIT_FAILED);
}

/* Linux counts what the child held before into the program's peak memory. With posix_spawn that is
 * all of this process, libraries included; after a fork it is only the pages that we wrote to. */
static int start(const struct spawn_request *request, const char *program, struct child *child) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return errno;
    if ((child->id = fork()) == 0)
        become(request, program, ends[1]);
    struct departure departure = {spawn_clock(), child->id < 0 ? errno : 0};
    close(ends[1]);
    /* Only the pipe's end wakes us, or we would take the CPU from a child whose clock runs. */
    poll(&(struct pollfd){.fd = ends[0]}, 1, -1);
    while (read(ends[0], &departure, sizeof departure) > 0)
        ;
    close(ends[0]);
    if (child->id > 0 && departure.cause)
        waitpid(child->id, NULL, 0);
    child->start = departure.time;
    return departure.cause;
}

/* The child inherits the CPU, so it is there from its first instruction. */
static int start_pinned(const struct spawn_request *request, const char *program,
                        struct child *child) {
    struct cpus ours, one = {0};
    if (sched_getaffinity(0, sizeof ours, ours.sets) != 0)
        return errno;
    CPU_SET_S((size_t)first_cpu(&ours), sizeof one, one.sets);
    if (sched_setaffinity(0, sizeof one, one.sets) != 0)
        return errno;
    const int cause = start(request, program, child);
    sched_setaffinity(0, sizeof ours, ours.sets);
    if (cause == 0 && sched_getaffinity(child->id, sizeof one, one.sets) == 0 &&
        CPU_COUNT_S(sizeof one, one.sets) == 1)
        child->cpu = first_cpu(&one);
    return cause;
}

struct child spawn(const struct spawn_request *request) {
    struct child child = {.cpu = -1};
    g_autofree char *folder =
        request->folder ? g_canonicalize_filename(request->folder, NULL) : NULL;
    const char *name = request->arguments[0];
    g_autofree char *program =
        strchr(name, '/') ? g_strdup(name) : spawn_find_program(name, request->environment, folder);
    child.cause = !program             ? ENOENT
                  : request->is_pinned ? start_pinned(request, program, &child)
                                       : start(request, program, &child);
    return child;
}

double spawn_cpu_seconds(const struct rusage *used) {
    const int64_t microseconds = (used->ru_utime.tv_sec + used->ru_stime.tv_sec) * G_USEC_PER_SEC +
                                 used->ru_utime.tv_usec + used->ru_stime.tv_usec;
    return (double)microseconds / G_USEC_PER_SEC;
}

bool spawn_reap(struct child *child) {
    struct rusage used = {0};
    if (wait4(child->id, &child->status, WNOHANG, &used) == 0)
        return false;
    child->end = spawn_clock();
    child->cpu_seconds = spawn_cpu_seconds(&used);
    child->peak_memory = (uint64_t)used.ru_maxrss * 1024;
    return true;
}
