/* Runs a program without a shell, times it, and keeps what it prints. */
#include "jobs/system/process.h"

#include <math.h>
#include <poll.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "common/csv.h"
#include "common/error.h"
#include "common/number.h"
#include "common/text.h"
#include "jobs/system/guard.h"
#include "jobs/system/spawn.h"
#include "jobs/system/tree.h"

/* Launchers need a moment after SIGTERM to end their ranks on other nodes. */
static const double grace_seconds = 3;

enum { OUT, ERR, CHILD, STOP, WATCHED };

struct watch {
    const struct process_request *request;
    struct process *process;
    struct pollfd files[WATCHED];
    pid_t child;
    double deadline;
    bool is_ending, was_suspended;
};

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Reads once, and returns whether there was anything. */
static bool take_output(struct watch *watch, size_t stream) {
    enum { KEPT_END = 8 << 20 };
    char block[1 << 16];
    struct pollfd *file = &watch->files[stream];
    const ssize_t got = file->fd < 0 ? -1 : read(file->fd, block, sizeof block);
    if (got == 0) {
        close(file->fd);
        file->fd = -1;
    }
    if (got <= 0)
        return false;
    GString *text = stream == OUT ? watch->process->out : watch->process->err;
    g_string_append_len(text, block, got);
    if (text->len > 3 * KEPT_END && !(stream == OUT && watch->request->keeps_all)) {
        g_string_erase(text, KEPT_END, (gssize)text->len - 2 * KEPT_END);
        g_string_insert(text, KEPT_END, "\n[...]\n");
    }
    return true;
}

/* First politely, then by force. */
static void end_child(struct watch *watch, enum ending why) {
    const int signal = watch->is_ending ? SIGKILL : SIGTERM;
    if (signal == SIGKILL)
        tree_signal(watch->child, signal);
    kill(guard_is_on() ? -watch->child : watch->child, signal);
    if (!watch->is_ending)
        watch->process->ending = why;
    watch->is_ending = true;
    watch->deadline = now() + grace_seconds;
    watch->files[STOP].events = 0;
}

static bool child_has_ended(struct watch *watch, int *status) {
    struct signalfd_siginfo signal;
    while (read(watch->files[CHILD].fd, &signal, sizeof signal) > 0)
        watch->was_suspended |= signal.ssi_signo == SIGCONT;
    return waitpid(watch->child, status, WNOHANG) != 0;
}

static int wait_for_child(struct watch *watch) {
    for (int status = 0;;) {
        const double left = fmin(fmax(watch->deadline - now(), 0), 3600);
        poll(watch->files, WATCHED, (int)ceil(left * 1000));
        if (watch->files[CHILD].revents && child_has_ended(watch, &status))
            return status;
        for (size_t stream = OUT; stream <= ERR; stream++)
            if (watch->files[stream].revents)
                take_output(watch, stream);
        if (watch->files[STOP].revents)
            end_child(watch, ENDING_STOP);
        else if (now() >= watch->deadline)
            end_child(watch, watch->was_suspended ? ENDING_SUSPENDED : ENDING_TIMEOUT);
    }
}

static void watch_child(struct watch *watch, double start) {
    struct process *process = watch->process;
    const double timeout = watch->request->timeout;
    watch->deadline = timeout > 0 ? start + timeout : INFINITY;
    const int status = wait_for_child(watch);
    process->seconds = round((now() - start) * 1e9) / 1e9;
    if (guard_is_on())
        tree_clear();
    for (size_t stream = OUT; stream <= ERR; stream++)
        while (take_output(watch, stream))
            ;
    if (watch->is_ending)
        return;
    process->code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
    process->ending = watch->was_suspended ? ENDING_SUSPENDED
                      : WIFEXITED(status)  ? ENDING_EXIT
                                           : ENDING_SIGNAL;
}

struct process *process_run(const struct process_request *request) {
    struct process *process = g_new(struct process, 1);
    *process = (struct process){.ending = ENDING_UNSTARTED,
                                .cpu = -1,
                                .out = g_string_new(NULL),
                                .err = g_string_new(NULL),
                                .program = g_strdup(request->arguments[0])};
    const sigset_t stops = guard_stop_signals();
    sigset_t news, before;
    sigemptyset(&news);
    sigaddset(&news, SIGCONT);
    sigtimedwait(&news, NULL, &(struct timespec){0}); /* an earlier pause does not matter */
    if (!request->is_measured)
        sigemptyset(&news);
    sigaddset(&news, SIGCHLD);
    sigprocmask(SIG_BLOCK, &news, &before);

    struct watch watch = {.request = request, .process = process};
    watch.files[CHILD] =
        (struct pollfd){signalfd(-1, &news, SFD_CLOEXEC | SFD_NONBLOCK), POLLIN, 0};
    watch.files[STOP] = (struct pollfd){signalfd(-1, &stops, SFD_CLOEXEC), POLLIN, 0};
    struct spawned spawned;
    process->code = spawn(request, &spawned);
    watch.files[OUT] = (struct pollfd){spawned.out, POLLIN, 0};
    watch.files[ERR] = (struct pollfd){spawned.err, POLLIN, 0};
    if (process->code == 0) {
        watch.child = spawned.child;
        process->cpu = spawned.cpu;
        watch_child(&watch, (double)spawned.start.tv_sec + 1e-9 * (double)spawned.start.tv_nsec);
    }
    for (size_t i = 0; i < WATCHED; i++)
        if (watch.files[i].fd >= 0)
            close(watch.files[i].fd);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return process;
}

void process_destroy(struct process *process) {
    if (!process)
        return;
    g_string_free(process->out, true);
    g_string_free(process->err, true);
    g_free(process->program);
    g_free(process);
}

bool process_succeeded(const struct process *process) {
    return process->ending == ENDING_EXIT && process->code == 0;
}

/* Launchers wrap a program's last words in their own. Best is a line from one of Shoal's programs,
 * then the first that tells of a crash, then the last before the launcher's boilerplate. */
static char *telling_line(const GString *err) {
    enum { LONGEST = 400, TAIL = 1 << 16 };
    const size_t skipped = err->len > TAIL ? err->len - TAIL : 0;
    g_autofree char *valid = g_utf8_make_valid(err->str + skipped, (gssize)(err->len - skipped));
    g_auto(GStrv) lines = g_strsplit(valid, "\n", -1);
    const char *own = NULL, *crash = NULL, *last = NULL;
    bool in_boilerplate = false;
    for (char **line = lines; *line; line++) {
        g_strstrip(*line);
        if (g_str_has_prefix(*line, "shoal-") && strstr(*line, ": "))
            own = *line;
        if (!crash && (strstr(*line, "exited on signal") || g_str_has_prefix(*line, "srun: error")))
            crash = *line;
        in_boilerplate |= last && (g_str_has_prefix(*line, "-----") || crash);
        if (!in_boilerplate && **line && **line != '-')
            last = *line;
    }
    const char *best = own ? own : crash && strstr(crash, "signal") ? crash : last ? last : "";
    g_autofree char *cut = g_utf8_substring(best, 0, MIN(g_utf8_strlen(best, -1), LONGEST));
    return text_one_line(cut);
}

char *process_cause(const struct process *process) {
    g_autofree char *line = telling_line(process->err);
    const char *colon = *line ? ": " : "";
    switch (process->ending) {
    case ENDING_EXIT:
        return g_str_has_prefix(line, "shoal-")
                   ? g_steal_pointer(&line)
                   : g_strdup_printf("exit code %d%s%s", process->code, colon, line);
    case ENDING_SIGNAL:
        return g_strdup_printf("killed by signal %d (%s)%s%s", process->code,
                               g_strsignal(process->code), colon, line);
    case ENDING_TIMEOUT:
        return g_strdup_printf("timed out, and was killed after %s",
                               number_duration(process->seconds).text);
    case ENDING_UNSTARTED:
        return g_strdup_printf("cannot start %s: %s", process->program, g_strerror(process->code));
    default:
        return g_strdup("interrupted");
    }
}

struct record *process_ask(const char *const *arguments, const char *const *environment,
                           GError **error) {
    g_autoptr(Process) process =
        process_run(&(struct process_request){.arguments = arguments, .environment = environment});
    g_autoptr(CsvReader) reader = csv_reader_create("", process->out->str, process->out->len, ',');
    struct csv_row row;
    if (process_succeeded(process) && csv_read(reader, &row, NULL))
        return csv_row_record(&row, 0);
    g_autofree char *cause = process_cause(process);
    failure(error, "%s", cause);
    return NULL;
}
