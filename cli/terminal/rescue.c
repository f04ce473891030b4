/* A signal first asks the program to stop in its own time. If it is too busy to, or has crashed,
 * the handler itself restores the terminal, with calls that are safe there. */
#include "cli/terminal/rescue.h"

#include <curses.h>
#include <glib.h>
#include <signal.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>

enum { GRACE_SECONDS = 2 };

/* A signal handler can reach nothing but a global. */
static struct {
    struct termios modes;
    char codes[256];
    size_t length;
    volatile sig_atomic_t armed, stop_signal, continued;
} rescue;

void rescue_die_by(int number) {
    signal(number, SIG_DFL);
    raise(number);
}

static void restore_and_die(int number) {
    if (rescue.armed) {
        const ssize_t written = write(STDOUT_FILENO, rescue.codes, rescue.length);
        (void)written; /* the terminal may be gone */
        tcsetattr(STDIN_FILENO, TCSANOW, &rescue.modes);
    }
    rescue_die_by(number);
}

static void ask_to_stop(int number) {
    if (rescue.stop_signal) {
        restore_and_die(rescue.stop_signal);
        return;
    }
    rescue.stop_signal = number;
    alarm(GRACE_SECONDS);
}

static void note_continued(int number) {
    (void)number;
    rescue.continued = true;
}

static void catch_signal(int number, void (*handler)(int)) {
    struct sigaction before;
    if (sigaction(number, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
        sigaction(number, &(struct sigaction){.sa_handler = handler}, NULL);
}

void rescue_install(void) {
    static const int requests[] = {SIGHUP, SIGINT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};
    static const int crashes[] = {SIGQUIT, SIGABRT, SIGSEGV, SIGBUS, SIGFPE,
                                  SIGILL,  SIGTRAP, SIGSYS,  SIGPIPE};
    tcgetattr(STDIN_FILENO, &rescue.modes);
    for (size_t index = 0; index < G_N_ELEMENTS(requests); index++)
        catch_signal(requests[index], ask_to_stop);
    for (size_t index = 0; index < G_N_ELEMENTS(crashes); index++)
        catch_signal(crashes[index], restore_and_die);
    catch_signal(SIGCONT, note_continued);
    signal(SIGXFSZ, SIG_IGN); /* a save past the limit on files fails like any other */
}

static int keep_byte(int byte) {
    if (rescue.length < sizeof rescue.codes)
        rescue.codes[rescue.length++] = (char)byte;
    return byte;
}

void rescue_arm(void) {
    static const char *const capabilities[] = {"sgr0", "op", "cnorm", "rmkx", "rmcup"};
    if (tigetstr("kmous"))
        tputs(MOUSE_DRAGS_OFF "\033[?1000l\033[?1006l", 1, keep_byte);
    for (size_t index = 0; index < G_N_ELEMENTS(capabilities); index++) {
        const char *code = tigetstr(capabilities[index]);
        if (code)
            tputs(code, 1, keep_byte);
    }
    rescue.armed = true;
}

void rescue_disarm(void) {
    rescue.armed = false;
}

int rescue_stop_signal(void) {
    return rescue.stop_signal;
}

bool rescue_take_continued(void) {
    if (!rescue.continued)
        return false;
    rescue.continued = false;
    return true;
}
