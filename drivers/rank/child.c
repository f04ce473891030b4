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
    static const int watched[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < G_N_ELEMENTS(watched); i++)
        sigaddset(&signals, watched[i]);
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

/* Launchers signal the process that they started, and mean the program. */
bool child_await(struct child *child, int file, int milliseconds) {
    struct pollfd files[] = {{child->signals, .events = POLLIN}, {file, .events = POLLIN}};
    poll(files, G_N_ELEMENTS(files), milliseconds);
    for (struct signalfd_siginfo info; read(child->signals, &info, sizeof info) > 0;)
        if (info.ssi_signo != SIGCHLD)
            kill(child->id, (int)info.ssi_signo);
    return wait4(child->id, &child->status, WNOHANG, &child->usage) != 0;
}

bool child_finish(struct child *child, GError **error) {
    const int error_number = child->departure->error_number;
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
