#include "drivers/rank/child.h"

#include "common/error.h"
#include "drivers/rank/clock.h"

#include <errno.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

_Noreturn static void become(const struct child *child, char **command, pid_t parent) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, &child->mask, NULL);
    child->departure->time = clock_nanoseconds();
    if (getppid() == parent)
        execvp(command[0], command);
    child->departure->error_number = errno;
    _exit(EXIT_FAILED);
}

/* After posix_spawn, Linux would count all of this process's memory into the program's peak. */
bool child_start(struct child *child, char **command, GError **error) {
    static const int unwatched[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT};
    sigset_t signals;
    sigfillset(&signals);
    for (size_t i = 0; i < G_N_ELEMENTS(unwatched); i++)
        sigdelset(&signals, unwatched[i]);
    *child =
        (struct child){.name = command[0],
                       .departure = mmap(NULL, sizeof *child->departure, PROT_READ | PROT_WRITE,
                                         MAP_SHARED | MAP_ANONYMOUS, -1, 0),
                       .signals = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK)};
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &child->mask);
    const pid_t parent = getpid();
    if (child->departure == MAP_FAILED || child->signals < 0 || (child->id = fork()) < 0)
        return failure(error, "cannot run %s: %s", command[0], g_strerror(errno));
    if (child->id == 0)
        become(child, command, parent);
    return true;
}

static bool descends_from_us(pid_t process) {
    while (process > 1 && process != getpid()) {
        g_autofree char *path = g_strdup_printf("/proc/%d/stat", process), *stat = NULL;
        const char *name_end =
            g_file_get_contents(path, &stat, NULL, NULL) ? strrchr(stat, ')') : NULL;
        process = name_end ? (pid_t)g_ascii_strtoll(name_end + strlen(") S "), NULL, 10) : 0;
    }
    return process == getpid();
}

/* Launchers signal the process that they started, and mean the program. What the program sends to
 * its own group has reached it already. */
bool child_await(struct child *child, int file, int milliseconds) {
    struct pollfd files[] = {{child->signals, .events = POLLIN}, {file, .events = POLLIN}};
    poll(files, G_N_ELEMENTS(files), milliseconds);
    for (struct signalfd_siginfo info; read(child->signals, &info, sizeof info) > 0;)
        if (info.ssi_signo != SIGCHLD && !descends_from_us((pid_t)info.ssi_pid))
            kill(child->id, (int)info.ssi_signo);
    return wait4(child->id, &child->status, WNOHANG, &child->usage) != 0;
}

bool child_finish(struct child *child, GError **error) {
    const int error_number = child->departure->error_number;
    for (struct signalfd_siginfo info; read(child->signals, &info, sizeof info) > 0;)
        continue; /* they were meant for the program */
    munmap(child->departure, sizeof *child->departure);
    close(child->signals);
    sigprocmask(SIG_SETMASK, &child->mask, NULL);
    return error_number == 0 ||
           failure(error, "cannot run %s: %s", child->name, g_strerror(error_number));
}

int child_pass_on(int status) {
    if (!WIFSIGNALED(status))
        return WEXITSTATUS(status);
    signal(WTERMSIG(status), SIG_DFL);
    raise(WTERMSIG(status));
    return EXIT_FAILED;
}
