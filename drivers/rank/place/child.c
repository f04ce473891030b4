/* Runs a user's program as a child, and measures it. */
#include "drivers/rank/place/child.h"

#include "common/error.h"
#include "drivers/rank/clock.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* What the child tells its parent, in memory that they share until the program replaces it. */
struct departure {
    int64_t time;
    int error_number;
};

/* The child reads the clock itself, so that the time of the fork is left out. */
_Noreturn static void become(char **command, pid_t parent, const sigset_t *mask,
                             struct departure *departure) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, mask, NULL);
    departure->time = clock_nanoseconds();
    if (getppid() == parent)
        execvp(command[0], command);
    departure->error_number = errno;
    _exit(EXIT_FAILED);
}

/* Launchers signal the process that they started, and mean the program. */
static void await(pid_t child, const sigset_t *signals, int *status, struct rusage *usage) {
    while (wait4(child, status, WNOHANG, usage) == 0) {
        const int number = sigwaitinfo(signals, NULL);
        if (number > 0 && number != SIGCHLD)
            kill(child, number);
    }
}

static double seconds_of(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

/* After posix_spawn, Linux would count all of this process's memory into the program's peak. */
bool child_run(char **command, struct record *report, int *status, GError **error) {
    static const int watched[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    struct departure *departure =
        mmap(NULL, sizeof *departure, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (departure == MAP_FAILED)
        return failure(error, "cannot run %s: %s", command[0], g_strerror(errno));
    sigset_t signals, mask;
    sigemptyset(&signals);
    for (size_t i = 0; i < G_N_ELEMENTS(watched); i++)
        sigaddset(&signals, watched[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &mask);

    const pid_t parent = getpid(), child = fork();
    struct rusage usage = {0};
    if (child == 0)
        become(command, parent, &mask, departure);
    if (child < 0)
        departure->error_number = errno;
    else
        await(child, &signals, status, &usage);
    const int64_t nanoseconds = clock_nanoseconds() - departure->time;
    const int error_number = departure->error_number;
    munmap(departure, sizeof *departure);
    sigprocmask(SIG_SETMASK, &mask, NULL);

    if (error_number != 0)
        return failure(error, "cannot run %s: %s", command[0], g_strerror(error_number));
    record_set_real(report, "program_seconds", clock_seconds(nanoseconds));
    record_set_real(report, "cpu_seconds", seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime));
    record_set_count(report, "peak_memory", (uint64_t)usage.ru_maxrss * 1024);
    return true;
}

void child_combine(const GPtrArray *reports, struct record *columns) {
    double longest = 0, cpu = 0, peak = 0;
    for (guint i = 0; i < reports->len; i++) {
        longest = fmax(longest, record_real(reports->pdata[i], "program_seconds"));
        cpu += record_real(reports->pdata[i], "cpu_seconds");
        peak = fmax(peak, record_real(reports->pdata[i], "peak_memory"));
    }
    if (isnan(cpu)) /* a rank never saw its program end */
        return;
    record_set_real(columns, "program_seconds", longest);
    record_set_real(columns, "cpu_seconds", round(cpu * 1e6) / 1e6);
    record_set_real(columns, "peak_memory", peak);
}
