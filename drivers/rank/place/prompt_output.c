/* Nearly every language writes line by line to a terminal, also in a static program, so it gets
 * one. Where a script sends the output through a pipe or into a file, the library in
 * drivers/rank/lines/ and the languages' own variables do the same. */
#include "drivers/rank/place/prompt_output.h"

#include "common/error.h"
#include "common/files.h"
#include "common/trace.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <termios.h>
#include <unistd.h>

struct prompt_output {
    int terminal; /* the end that we read */
    int original; /* what was our standard output */
    int finished; /* an eventfd */
    GThread *relay;
};

static void append_to(const char *name, const char *item) {
    const char *theirs = g_getenv(name);
    g_autofree char *both = theirs && *theirs ? g_strconcat(theirs, ":", item, NULL) : NULL;
    g_setenv(name, both ? both : item, true);
}

static bool set_variables(uint64_t ranks, GError **error) {
    g_autofree char *beside = files_beside_program("../lib/shoal/" LINES_LIBRARY);
    g_autofree char *library = g_canonicalize_filename(beside, NULL);
    g_autofree char *folder = g_path_get_dirname(library);
    if (!g_file_test(library, G_FILE_TEST_IS_REGULAR))
        return failure(error, "%s is missing; install Shoal again", library);
    /* The dynamic linker splits LD_PRELOAD at spaces, but not its search path. */
    if (strchr(folder, ' '))
        append_to("LD_LIBRARY_PATH", folder);
    append_to("LD_PRELOAD", strchr(folder, ' ') ? LINES_LIBRARY : library);
    append_to("ASAN_OPTIONS", TRACE_ASAN_OPTION);
    g_setenv(TRACE_AT_ONCE, "1", true);
    g_setenv("GFORTRAN_UNBUFFERED_PRECONNECTED", "y", false);
    /* Python then writes a line in pieces, which several ranks would mingle. */
    if (ranks == 1)
        g_setenv("PYTHONUNBUFFERED", "1", false);
    g_setenv("TERM", "dumb", true); /* or colours would get between the words of a regex */
    return true;
}

static gpointer relay(gpointer state) {
    const struct prompt_output *output = state;
    g_autoptr(GString) block = g_string_sized_new(1 << 16);
    for (;;) {
        struct pollfd files[] = {{output->terminal, POLLIN, 0}, {output->finished, POLLIN, 0}};
        poll(files, G_N_ELEMENTS(files), -1);
        const ssize_t got = read(output->terminal, block->str, block->allocated_len - 1);
        if (got > 0)
            files_append(output->original, g_string_set_size(block, (size_t)got));
        else if (files[1].revents)
            return NULL;
    }
}

/* Returns the end to write to, which passes all bytes as they are. */
static int open_terminal(int *ours) {
    struct termios modes;
    *ours = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    const int theirs = *ours >= 0 && unlockpt(*ours) == 0
                           ? open(ptsname(*ours), O_RDWR | O_NOCTTY | O_CLOEXEC)
                           : -1;
    if (theirs < 0 || tcgetattr(theirs, &modes) != 0)
        return -1;
    cfmakeraw(&modes);
    return tcsetattr(theirs, TCSANOW, &modes) == 0 ? theirs : -1;
}

struct prompt_output *prompt_output_begin(uint64_t ranks, GError **error) {
    g_autoptr(PromptOutput) output = g_new0(struct prompt_output, 1);
    if (!set_variables(ranks, error))
        return NULL;
    if (isatty(STDOUT_FILENO)) /* as under Open MPI */
        return g_steal_pointer(&output);
    const int theirs = open_terminal(&output->terminal);
    if (theirs < 0) {
        failure(error, "stop_after needs a pseudo-terminal, but %s has none: %s", g_get_host_name(),
                g_strerror(errno));
        return NULL;
    }
    output->original = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    output->finished = eventfd(0, EFD_CLOEXEC);
    dup2(theirs, STDOUT_FILENO);
    close(theirs);

    /* Signals are for the thread that waits for the program. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    output->relay = g_thread_new(NULL, relay, output);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return g_steal_pointer(&output);
}

void prompt_output_end(struct prompt_output *output) {
    if (output->relay) {
        eventfd_write(output->finished, 1);
        g_thread_join(output->relay);
        dup2(output->original, STDOUT_FILENO);
        close(output->original);
        close(output->terminal);
        close(output->finished);
    }
    g_free(output);
}
