/* Runs a program without a shell, times it, and keeps what it prints. */
#include "jobs/system/process.h"

#include "common/csv.h"
#include "common/error.h"
#include "common/number.h"
#include "common/text.h"
#include "jobs/system/guard.h"
#include "jobs/system/supervisor.h"
#include "jobs/system/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* ---- The line of its output that tells why a program failed ---- */

static char **last_lines(const GString *text) {
    enum { TAIL = 1 << 16 };
    const size_t skipped = text->len > TAIL ? text->len - TAIL : 0;
    g_autofree char *valid = g_utf8_make_valid(text->str + skipped, (gssize)(text->len - skipped));
    g_autoptr(GRegex) colours = g_regex_new("\\e(\\[[0-?]*[ -/]*[@-~]|\\(B)", 0, 0, NULL);
    g_autofree char *plain = g_regex_replace_literal(colours, valid, -1, 0, "", 0, NULL);
    char **lines = g_strsplit(plain, "\n", -1);
    for (char **line = lines; *line; line++)
        g_strstrip(*line);
    return lines;
}

/* Lmod starts with the cause, which it wraps to the terminal's width, and ends with advice. */
static char *words_of_lmod(char *const *lines) {
    static const char mark[] = "Lmod has detected the following error:";
    while (*lines && !strstr(*lines, mark))
        lines++;
    if (!*lines)
        return NULL;
    GString *cause = g_string_new(strstr(*lines, mark) + strlen(mark));
    for (lines++; *lines && **lines; lines++)
        g_string_append_printf(cause, " %s", *lines);
    return g_strstrip(g_string_free(cause, false));
}

/* Hydra, the launcher of MPICH and Intel MPI, tells on stdout of the signal that ended a rank.
 * That may be its own doing, after another rank has failed with a message. */
static char *words_of_hydra(const GString *out, const char *last) {
    static const char *const marks[] = {"YOUR APPLICATION TERMINATED WITH THE EXIT STRING: ",
                                        "=   KILLED BY SIGNAL: "};
    g_auto(GStrv) lines = last_lines(out);
    const char *signal = NULL;
    for (char **line = lines; *line; line++)
        for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
            if (g_str_has_prefix(*line, marks[i]) && (!signal || strstr(signal, "Killed")))
                signal = *line + strlen(marks[i]);
    return signal ? g_strconcat("a rank ended with ", signal, *last ? ", after: " : "", last, NULL)
                  : NULL;
}

/* Many simulation codes print their errors with the rest of their output. */
static char *error_on_stdout(const GString *out) {
    g_auto(GStrv) lines = last_lines(out);
    for (char **line = lines; *line; line++)
        if (g_str_has_prefix(*line, "ERROR") || g_str_has_prefix(*line, "FATAL"))
            return g_strdup(*line);
    return NULL;
}

static char *best_words(const GString *out, char *const *lines) {
    const char *own = NULL, *crash = NULL, *last = "", *of_srun = "";
    bool in_boilerplate = false;
    for (char *const *line = lines; *line; line++) {
        if (g_str_has_prefix(*line, "shoal-") && strstr(*line, ": "))
            own = *line;
        if (!crash && (strstr(*line, "exited on signal") || g_str_has_prefix(*line, "srun: error")))
            crash = *line;
        in_boilerplate |= *last && (g_str_has_prefix(*line, "-----") || crash);
        /* srun's own lines race with the program's. */
        if (g_str_has_prefix(*line, "srun: "))
            of_srun = crash ? crash : *line;
        else if (!in_boilerplate && **line && **line != '-')
            last = *line;
    }
    if (own || (crash && strstr(crash, "signal")))
        return g_strdup(own ? own : crash);
    char *words = words_of_lmod(lines);
    words = words ? words : words_of_hydra(out, last);
    if (!words && (!*last || g_str_has_prefix(*lines, "-----")))
        words = error_on_stdout(out);
    return words ? words : g_strdup(*last ? last : of_srun);
}

char *last_words(const GString *out, const GString *err) {
    enum { LONGEST = 400 };
    g_auto(GStrv) lines = last_lines(err);
    g_autofree char *best = best_words(out, lines);
    g_autofree char *cut = g_utf8_substring(best, 0, MIN(g_utf8_strlen(best, -1), LONGEST));
    return text_one_line(cut);
}

/* ---- Running it ---- */

/* Launchers need a moment after SIGTERM to end their ranks on other nodes. */
static const double grace_seconds = 3;

/* Under a guard, the sockets to the supervisors that start all programs of this process. Those
 * whose leftovers are kept have their own, so that these are not taken for another program's. */
static int usual_supervisor = -1, keeping_supervisor = -1;
static bool has_kept;

enum { OUT, ERR, NEWS, STOP, SUPERVISOR, WATCHED };

struct watch {
    const struct process_request *request;
    struct process *process;
    struct pollfd files[WATCHED];
    int *supervisor;
    struct child child;
    double deadline, next_look;
    bool is_ending, was_suspended;
};

/* Reads once, and returns whether there was anything. */
static bool take_output(struct watch *watch, size_t stream) {
    enum { KEPT_END = 8 << 20, MOST_SEARCHED = 256 << 20 };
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
    size_t *cut = stream == OUT ? &watch->process->out_cut : &watch->process->err_cut;
    const size_t most = watch->request->is_searched && !*cut ? MOST_SEARCHED : 3 * KEPT_END;
    if (text->len > most && !(stream == OUT && watch->request->keeps_all)) {
        g_string_erase(text, KEPT_END, (gssize)text->len - 2 * KEPT_END);
        g_string_insert(text, KEPT_END, "\n[...]\n");
        *cut = KEPT_END;
    }
    return true;
}

/* First politely, then by force. */
static void end_child(struct watch *watch, enum process_ending why) {
    const int signal = watch->is_ending ? SIGKILL : SIGTERM;
    if (signal == SIGKILL)
        tree_signal(watch->child.id, signal);
    kill(*watch->supervisor >= 0 ? -watch->child.id : watch->child.id, signal);
    if (!watch->is_ending)
        watch->process->ending = why;
    watch->is_ending = true;
    watch->deadline = spawn_clock() + grace_seconds;
    watch->next_look = INFINITY;
    watch->files[STOP].events = 0;
}

/* Whoever kills the supervisor wants the sweep to end. */
static void lose_supervisor(struct watch *watch) {
    close(*watch->supervisor);
    *watch->supervisor = -1;
    tree_clear();
    raise(SIGTERM);
    watch->child.end = spawn_clock();
    watch->process->ending = PROCESS_STOPPED;
    watch->is_ending = true;
}

static bool child_has_ended(struct watch *watch) {
    struct signalfd_siginfo signal;
    while (watch->files[NEWS].revents && read(watch->files[NEWS].fd, &signal, sizeof signal) > 0)
        watch->was_suspended |= signal.ssi_signo == SIGCONT;
    if (*watch->supervisor < 0)
        return watch->files[NEWS].revents && spawn_reap(&watch->child);
    if (watch->files[SUPERVISOR].revents && !supervisor_reap(*watch->supervisor, &watch->child))
        lose_supervisor(watch);
    return watch->files[SUPERVISOR].revents;
}

/* The program may run a hundredth too long. Where a look is dear, we wait until it has cost a
 * fiftieth of a core, but the program never runs more than a quarter too long for that. */
static void look(struct watch *watch) {
    const double start = spawn_clock();
    const bool is_enough = watch->request->is_enough(watch->process, watch->request->watcher);
    const double now = spawn_clock(), so_far = now - watch->child.start;
    watch->next_look = now + fmax(0.02, CLAMP(50 * (now - start), so_far / 100, so_far / 4));
    if (is_enough)
        end_child(watch, watch->was_suspended ? PROCESS_SUSPENDED : PROCESS_CUT);
}

static void wait_for_child(struct watch *watch) {
    for (;;) {
        const double left =
            fmin(fmax(fmin(watch->deadline, watch->next_look) - spawn_clock(), 0), 3600);
        poll(watch->files, WATCHED, (int)ceil(left * 1000));
        if (child_has_ended(watch))
            return;
        for (size_t stream = OUT; stream <= ERR; stream++)
            if (watch->files[stream].revents)
                take_output(watch, stream);
        if (watch->files[STOP].revents)
            end_child(watch, PROCESS_STOPPED);
        else if (spawn_clock() >= watch->deadline)
            end_child(watch, watch->was_suspended ? PROCESS_SUSPENDED : PROCESS_TIMED_OUT);
        else if (spawn_clock() >= watch->next_look)
            look(watch);
    }
}

static void watch_child(struct watch *watch) {
    struct process *process = watch->process;
    const struct child *child = &watch->child;
    const double timeout = watch->request->timeout;
    watch->deadline = timeout > 0 ? child->start + timeout : INFINITY;
    watch->next_look = watch->request->is_enough ? child->start : INFINITY;
    wait_for_child(watch);
    const struct leftovers *left = &child->leftovers;
    process->seconds = round((child->end - child->start + left->seconds) * 1e9) / 1e9;
    process->cpu_seconds = round((child->cpu_seconds + left->cpu_seconds) * 1e6) / 1e6;
    process->peak_memory = MAX(child->peak_memory, left->peak_memory);
    process->left_running = *left->fault ? g_strdup(left->fault) : NULL;
    process->cpu = child->cpu;
    for (size_t stream = OUT; stream <= ERR; stream++)
        while (take_output(watch, stream))
            ;
    /* The time may run out while only its helpers are being waited for. */
    const bool was_in_time =
        process->ending == PROCESS_TIMED_OUT && process->seconds < timeout && left->seconds == 0;
    if (watch->is_ending && !was_in_time)
        return;
    process->code = WIFEXITED(child->status) ? WEXITSTATUS(child->status) : WTERMSIG(child->status);
    process->ending = watch->was_suspended       ? PROCESS_SUSPENDED
                      : WIFEXITED(child->status) ? PROCESS_EXITED
                                                 : PROCESS_KILLED;
}

/* Opening a named pipe would wait for its writer, deaf to the timeout and to a stop. */
static int open_input_file(const struct watch *watch, const char *path) {
    const int file = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (file < 0)
        return -1;
    const double timeout = watch->request->timeout;
    struct pollfd files[] = {{file, POLLIN, 0}, watch->files[STOP]};
    poll(files, G_N_ELEMENTS(files), timeout > 0 && timeout < 1e6 ? (int)ceil(timeout * 1000) : -1);
    if (files[0].revents && fcntl(file, F_SETFL, 0) == 0)
        return file;
    close(file);
    errno = ENODATA;
    return -1;
}

/* A text becomes a file in memory, so that a program can read it at its own pace while we read its
 * output. */
static int open_input(const struct watch *watch) {
    const GString *input = watch->request->input;
    const char *path = watch->request->input_path;
    if (!input)
        return path ? open_input_file(watch, path) : open("/dev/null", O_RDONLY | O_CLOEXEC);
    const int file = memfd_create("input", MFD_CLOEXEC);
    if (file >= 0 && pwrite(file, input->str, input->len, 0) != (ssize_t)input->len) {
        close(file);
        return -1;
    }
    return file;
}

/* Returns the end to write to. */
static int open_pipe(struct pollfd *ours) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    *ours = (struct pollfd){ends[0], POLLIN, 0};
    return ends[1];
}

static int blame(struct process *process, const char *file) {
    const int cause = errno;
    char *both = g_strconcat(process->program, file ? ": " : NULL, file, NULL);
    g_free(process->program);
    process->program = both;
    return cause;
}

/* Returns 0 or an errno. */
static int start_child(struct watch *watch) {
    const struct process_request *request = watch->request;
    if (*watch->supervisor < 0 && guard_is_on() && (*watch->supervisor = supervisor_open()) < 0)
        return blame(watch->process, SUPERVISOR_PROGRAM);
    const int supervisor = *watch->supervisor, input = open_input(watch);
    if (input < 0)
        return blame(watch->process, request->input_path);
    const struct spawn_request start = {
        request->arguments,
        request->environment,
        request->folder,
        {input, open_pipe(&watch->files[OUT]), open_pipe(&watch->files[ERR])},
        .is_pinned = request->is_pinned,
        .leftover_rule = request->leftover_rule};
    if (start.streams[STDOUT_FILENO] < 0 || start.streams[STDERR_FILENO] < 0)
        watch->child.cause = errno;
    else
        watch->child = supervisor >= 0 ? supervisor_spawn(supervisor, &start) : spawn(&start);
    for (size_t i = 0; i < SPAWN_STREAMS; i++)
        if (start.streams[i] >= 0)
            close(start.streams[i]);
    watch->files[SUPERVISOR] = (struct pollfd){supervisor, POLLIN, 0};
    if (watch->child.cause == EPIPE)
        lose_supervisor(watch);
    return watch->child.cause;
}

/* A server that is kept would die of a closed pipe, and hang on a full one. */
static gpointer discard_output(gpointer stream) {
    const int file = GPOINTER_TO_INT(stream);
    char block[1 << 12];
    fcntl(file, F_SETFL, 0);
    while (read(file, block, sizeof block) > 0)
        ;
    close(file);
    return NULL;
}

struct process *process_run(const struct process_request *request) {
    struct process *process = g_new(struct process, 1);
    *process = (struct process){.ending = PROCESS_UNSTARTED,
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

    const bool keeps = request->leftover_rule == LEFTOVERS_KEPT;
    has_kept |= keeps;
    struct watch watch = {.request = request,
                          .process = process,
                          .supervisor = keeps ? &keeping_supervisor : &usual_supervisor};
    watch.files[OUT].fd = watch.files[ERR].fd = -1;
    watch.files[NEWS] = (struct pollfd){signalfd(-1, &news, SFD_CLOEXEC | SFD_NONBLOCK), POLLIN, 0};
    watch.files[STOP] = (struct pollfd){signalfd(-1, &stops, SFD_CLOEXEC), POLLIN, 0};
    process->code = start_child(&watch);
    if (process->code == 0)
        watch_child(&watch);
    for (size_t i = 0; i < SUPERVISOR; i++)
        if (watch.files[i].fd >= 0 && keeps && i <= ERR)
            g_thread_unref(g_thread_new(NULL, discard_output, GINT_TO_POINTER(watch.files[i].fd)));
        else if (watch.files[i].fd >= 0)
            close(watch.files[i].fd);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return process;
}

void process_forget_supervisors(void) {
    close(usual_supervisor);
    close(keeping_supervisor);
    usual_supervisor = keeping_supervisor = -1;
}

void process_end_kept(void) {
    if (has_kept && keeping_supervisor >= 0)
        supervisor_clear(keeping_supervisor);
    has_kept = false;
}

void process_destroy(struct process *process) {
    if (!process)
        return;
    g_string_free(process->out, true);
    g_string_free(process->err, true);
    g_free(process->program);
    g_free(process->left_running);
    g_free(process);
}

bool process_succeeded(const struct process *process) {
    return process->ending == PROCESS_CUT ||
           (process->ending == PROCESS_EXITED && process->code == 0 && !process->left_running);
}

char *process_cause(const struct process *process) {
    g_autofree char *line = last_words(process->out, process->err);
    const char *colon = *line ? ": " : "";
    switch (process->ending) {
    case PROCESS_EXITED:
        if (process->left_running)
            return g_strdup(process->left_running);
        return g_str_has_prefix(line, "shoal-")
                   ? g_steal_pointer(&line)
                   : g_strdup_printf("exit code %d%s%s", process->code, colon, line);
    case PROCESS_KILLED:
        return g_strdup_printf("killed by signal %d (%s)%s%s", process->code,
                               g_strsignal(process->code), colon, line);
    case PROCESS_TIMED_OUT:
        return g_strdup_printf("timed out, and was killed after %s",
                               number_duration(process->seconds).text);
    case PROCESS_UNSTARTED:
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
