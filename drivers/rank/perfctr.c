/* Runs likwid-perfctr on `cat`, which shows us the environment that an instrumented program would
 * get, and then lives for as long as we keep its input open. */
#include "drivers/rank/perfctr.h"

#include "common/error.h"
#include "drivers/rank/likwid_output.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 60 };

struct perfctr {
    GPid pid;    /* leads a process group, since it leaves `cat` behind when it fails */
    int channel; /* its input and output */
    int errors;
    uint32_t cpus;
    GString *output;
};

static void perfctr_destroy(struct perfctr *perfctr) {
    if (perfctr->pid > 0) {
        kill(-perfctr->pid, SIGKILL);
        waitpid(perfctr->pid, NULL, 0);
    }
    close(perfctr->channel);
    close(perfctr->errors);
    g_string_free(perfctr->output, true);
    g_free(perfctr);
}

typedef struct perfctr Perfctr;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Perfctr, perfctr_destroy)

static bool has_exited(const struct perfctr *perfctr) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)perfctr->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           info.si_pid != 0;
}

/* Reads until the output ends in `ending`, which is true, or until there will be no more. */
static bool read_until(struct perfctr *perfctr, const char *ending) {
    const gint64 deadline = g_get_monotonic_time() + PATIENCE_SECONDS * G_TIME_SPAN_SECOND;
    GString *output = perfctr->output;
    while (g_get_monotonic_time() < deadline) {
        const bool exited = has_exited(perfctr);
        struct pollfd watch = {.fd = perfctr->channel, .events = POLLIN};
        if (poll(&watch, 1, exited ? 0 : 20) <= 0) {
            if (exited)
                return false;
            continue;
        }
        char block[4096];
        const ssize_t length = read(perfctr->channel, block, sizeof block);
        if (length <= 0)
            return false;
        g_string_append_len(output, block, length);
        if (ending && output->len >= strlen(ending) &&
            g_str_equal(output->str + output->len - strlen(ending), ending))
            return true;
    }
    return false;
}

static bool hear_echo(struct perfctr *perfctr) {
    static const char call[] = "\nshoal is listening\n";
    return send(perfctr->channel, call, strlen(call), MSG_NOSIGNAL) > 0 &&
           read_until(perfctr, call);
}

/* The start of its standard error. */
static char *read_errors(const struct perfctr *perfctr) {
    char errors[8192];
    const ssize_t length = pread(perfctr->errors, errors, sizeof errors, 0);
    return g_strndup(errors, (size_t)MAX(length, 0));
}

/* False if it has said nothing of the kind. */
static bool pass_on_complaint(const struct perfctr *perfctr, GError **error) {
    g_autofree char *errors = read_errors(perfctr);
    g_autofree char *complaint = likwid_read_complaint(errors);
    if (complaint) {
        g_clear_error(error);
        failure(error, "likwid-perfctr: %s", complaint);
    }
    return complaint != NULL;
}

static void set_up_child(gpointer mask) {
    setpgid(0, 0);
    cpus_confine(mask);
}

/* Inside a CPU set LIKWID numbers CPUs anew, so it gets a set of just these and is told "all". */
static bool spawn(struct perfctr *perfctr, const char *group, hwloc_const_bitmap_t cpus,
                  enum perfctr_mode mode, GError **error) {
    g_autofree char *all = g_strdup_printf("N:0-%u", perfctr->cpus - 1);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "likwid-perfctr", "-c", all, "-g", group, "-O", NULL);
    if (mode == PERFCTR_MARKERS)
        g_strv_builder_add(builder, "-m");
    g_strv_builder_add_many(builder, "cat", "/proc/self/environ", "-", NULL);
    g_auto(GStrv) command = g_strv_builder_end(builder);

    int ends[2];
    perfctr->errors = memfd_create("likwid-perfctr", MFD_CLOEXEC);
    if (perfctr->errors < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return failure(error, "cannot start likwid-perfctr: %s", g_strerror(errno));
    perfctr->channel = ends[0];
    g_autofree struct cpu_mask *mask = cpus_to_mask(cpus);
    const bool started = g_spawn_async_with_fds(
        NULL, command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, set_up_child, mask,
        &perfctr->pid, ends[1], ends[1], perfctr->errors, NULL);
    close(ends[1]);
    return started || failure(error, "cannot start likwid-perfctr; is LIKWID on the PATH?");
}

/* `cat` has printed its environment, with a NUL after each variable. */
static bool take_environment(const GString *output, enum perfctr_mode mode, GError **error) {
    for (const char *entry = output->str; entry < output->str + output->len;
         entry += strlen(entry) + 1) {
        const char *value = strchr(entry, '=');
        if (!value || !g_str_has_prefix(entry, "LIKWID_"))
            continue;
        g_autofree char *name = g_strndup(entry, (size_t)(value - entry));
        if (mode == PERFCTR_MARKERS)
            g_setenv(name, value + 1, true);
        else if (g_str_equal(name, "LIKWID_PERF_EXECPID"))
            return failure(error, "this LIKWID uses perf_event, and may count whole CPUs only if "
                                  "kernel.perf_event_paranoid is 0");
    }
    return true;
}

struct perfctr *perfctr_start(const char *group, hwloc_const_bitmap_t cpus, enum perfctr_mode mode,
                              GError **error) {
    g_autoptr(Perfctr) perfctr = g_new(struct perfctr, 1);
    *perfctr = (struct perfctr){.channel = -1,
                                .errors = -1,
                                .cpus = (uint32_t)hwloc_bitmap_weight(cpus),
                                .output = g_string_new(NULL)};
    if (!spawn(perfctr, group, cpus, mode, error))
        return NULL;

    /* It starts `cat`, stops it, sets up the counters and lets it go on. An echo may slip out
     * before the stop, so a second, later one is the proof. */
    bool ready = hear_echo(perfctr);
    if (ready) {
        g_usleep(20 * G_TIME_SPAN_MILLISECOND);
        ready = hear_echo(perfctr);
    }
    if (!ready) {
        if (!pass_on_complaint(perfctr, error))
            failure(error, "likwid-perfctr did not start counting");
        return NULL;
    }
    if (!take_environment(perfctr->output, mode, error))
        return NULL;
    g_string_truncate(perfctr->output, 0);
    return g_steal_pointer(&perfctr);
}

bool perfctr_finish(struct perfctr *perfctr, struct record *report, GError **error) {
    shutdown(perfctr->channel, SHUT_WR);
    read_until(perfctr, NULL);

    /* It goes on without such counters, and works out its metrics from the rest. */
    g_autofree char *errors = read_errors(perfctr);
    const bool fine = !likwid_found_counters_in_use(errors) &&
                      likwid_read_metrics(perfctr->output->str, perfctr->cpus, report, error);
    if (!fine)
        pass_on_complaint(perfctr, error);
    perfctr_destroy(perfctr);
    return fine;
}
