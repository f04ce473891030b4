/* Makes sure that nothing a sweep starts outlives it, however it ends. */
#include "jobs/system/guard.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/error.h"
#include "jobs/system/tree.h"

sigset_t guard_stop_signals(void) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGQUIT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGUSR1);
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* nohup */
        sigaddset(&signals, SIGHUP);
    return signals;
}

/* A worker that hangs, as on a pipe or a lost file server, never looks at a request to stop. This
 * signal makes such a request, and gives it a deadline. */
#define ULTIMATUM SIGRTMIN

static void take_ultimatum(G_GNUC_UNUSED int signal) {
    enum { SECONDS = 10 };
    const unsigned left = alarm(0);
    alarm(left ? left : SECONDS);
    kill(getpid(), SIGTERM);
}

static int relay_signals(pid_t worker, const sigset_t *signals) {
    const sigset_t stops = guard_stop_signals();
    int status = 0;
    bool was_stopped = false;
    while (waitpid(worker, &status, WNOHANG) == 0) {
        const int signal = sigwaitinfo(signals, NULL);
        if (signal == SIGTSTP) {
            kill(worker, SIGSTOP);
            raise(SIGSTOP);
        } else if (signal > 0 && signal != SIGCHLD) {
            kill(worker, signal);
            if (signal == SIGINT || signal == SIGTERM)
                kill(worker, ULTIMATUM);
            was_stopped |= sigismember(&stops, signal);
        }
    }
    if (was_stopped)
        raise(SIGTERM);
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    tree_clear();
    message("The sweep was ended by a signal (%s). The same command finishes it.",
            g_strsignal(WTERMSIG(status)));
    return EXIT_UNFINISHED;
}

pid_t guard_fork(void) {
    fflush(NULL);
    const pid_t front = getpid(), worker = fork();
    if (worker != 0)
        return worker;
    setsid();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, ULTIMATUM);
    if (getppid() != front)
        raise(ULTIMATUM);
    /* A closed terminal or a file size limit is then an error of one write, not the end. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    return 0;
}

void guard_end(pid_t worker) {
    kill(worker, ULTIMATUM);
}

bool guard_split(int *exit_code) {
    sigset_t signals = guard_stop_signals();
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGCONT);
    sigaddset(&signals, SIGTSTP);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    signal(SIGCHLD, SIG_DFL);
    signal(ULTIMATUM, take_ultimatum);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    const pid_t worker = guard_fork();
    if (worker < 0) {
        message("cannot start a process: %s", g_strerror(errno));
        *exit_code = EXIT_UNFINISHED;
        return false;
    }
    if (worker > 0) {
        *exit_code = relay_signals(worker, &signals);
        if (!guard_stop_is_asked())
            sigprocmask(SIG_UNBLOCK, &signals, NULL);
        return false;
    }
    return true;
}

bool guard_is_on(void) {
    int adopts = 0;
    return prctl(PR_GET_CHILD_SUBREAPER, &adopts) == 0 && adopts && getsid(0) == getpid();
}

bool guard_pause(double seconds) {
    const sigset_t signals = guard_stop_signals();
    struct pollfd stop = {signalfd(-1, &signals, SFD_CLOEXEC), POLLIN, 0};
    poll(&stop, 1, (int)(seconds * 1000));
    close(stop.fd);
    return guard_stop_is_asked();
}

bool guard_stop_is_asked(void) {
    const sigset_t stops = guard_stop_signals();
    sigset_t asked;
    return sigpending(&asked) == 0 && sigandset(&asked, &asked, &stops) == 0 &&
           !sigisemptyset(&asked);
}
