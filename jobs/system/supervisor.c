/* A request is a header, which carries the three streams, and then the program's file, the folder,
 * the arguments and the environment, each text with its NUL. The answer is a struct child at the
 * program's start, and another at its end. A request without a program asks to clear up, and has
 * one answer.
 *
 * The supervisor forks while Shoal still stores the last launch, and the child reads the request.
 */
#include "jobs/system/supervisor.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/files.h"
#include "common/load.h"
#include "jobs/system/guard.h"
#include "jobs/system/tree.h"

struct header {
    size_t length; /* of the texts */
    uint32_t arguments, variables;
    bool is_pinned;
    enum leftover_rule leftover_rule;
};

union control {
    char bytes[CMSG_SPACE(SPAWN_STREAMS * sizeof(int))];
    struct cmsghdr first;
};

static bool receive(int socket, void *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        const ssize_t got = recv(socket, (char *)bytes + done, length - done, MSG_WAITALL);
        if (got <= 0)
            return false;
        done += (size_t)got;
    }
    return true;
}

static bool transmit(int socket, const void *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        const ssize_t sent = send(socket, (const char *)bytes + done, length - done, MSG_NOSIGNAL);
        if (sent < 0)
            return false;
        done += (size_t)sent;
    }
    return true;
}

int supervisor_open(void) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return -1;
    g_autofree char *program = files_beside_program(SUPERVISOR_PROGRAM);
    const struct child supervisor =
        spawn(&(struct spawn_request){.arguments = (const char *const[]){program, NULL},
                                      .streams = {ends[1], STDOUT_FILENO, STDERR_FILENO},
                                      .has_own_group = true});
    close(ends[1]);
    if (supervisor.cause == 0)
        return ends[0];
    close(ends[0]);
    errno = supervisor.cause;
    return -1;
}

static uint32_t add_texts(GString *out, const char *const *texts) {
    uint32_t count = 0;
    for (; texts[count]; count++)
        g_string_append_len(out, texts[count], (gssize)strlen(texts[count]) + 1);
    return count;
}

struct child supervisor_spawn(int socket, const struct spawn_request *request) {
    g_autofree char *program = *request->arguments ? spawn_locate(request) : g_strdup("");
    if (!program)
        return (struct child){.cause = ENOENT};
    g_autoptr(GString) texts = g_string_sized_new(4096);
    struct header header = {0};
    add_texts(texts, (const char *const[]){program, request->folder ? request->folder : "", NULL});
    header.arguments = add_texts(texts, request->arguments);
    header.variables = add_texts(texts, request->environment ? request->environment
                                                             : (const char *const *)environ);
    header.length = texts->len;
    header.is_pinned = request->is_pinned;
    header.leftover_rule = request->leftover_rule;

    union control control = {.first = {.cmsg_len = CMSG_LEN(sizeof request->streams),
                                       .cmsg_level = SOL_SOCKET,
                                       .cmsg_type = SCM_RIGHTS}};
    memcpy(CMSG_DATA(&control.first), request->streams, sizeof request->streams);
    const struct msghdr message = {.msg_iov = &(struct iovec){&header, sizeof header},
                                   .msg_iovlen = 1,
                                   .msg_control = &control,
                                   .msg_controllen = sizeof control};
    struct child child;
    return sendmsg(socket, &message, MSG_NOSIGNAL) == sizeof header &&
                   transmit(socket, texts->str, texts->len) && receive(socket, &child, sizeof child)
               ? child
               : (struct child){.cause = EPIPE};
}

bool supervisor_reap(int socket, struct child *child) {
    return receive(socket, child, sizeof *child);
}

void supervisor_clear(int socket) {
    supervisor_spawn(socket, &(struct spawn_request){.arguments = (const char *const[]){NULL},
                                                     .streams = {socket, socket, socket}});
}

static const char **take_texts(const char **at, uint32_t count, const char **list) {
    for (uint32_t i = 0; i < count; i++, *at += strlen(*at) + 1)
        list[i] = *at;
    return list;
}

/* Shared between the supervisor and the child that waits. */
struct inbox {
    int socket;
    bool has_request;
    struct header header;
    struct spawn_request request;
};

/* Each page of a library that this touches counts into the program's peak, so it calls no GLib. */
static const char *await_request(void *data, const struct spawn_request **request) {
    struct inbox *inbox = data;
    const struct header *header = &inbox->header;
    union control control;
    struct msghdr message = {.msg_iov = &(struct iovec){&inbox->header, sizeof *header},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (recvmsg(inbox->socket, &message, MSG_WAITALL | MSG_CMSG_CLOEXEC) != sizeof *header ||
        message.msg_controllen < sizeof control)
        return NULL;
    prctl(PR_SET_PDEATHSIG, 0);
    const size_t pointers = (size_t)header->arguments + header->variables + 4;
    const char **lists = mmap(NULL, pointers * sizeof *lists + header->length,
                              PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (lists == MAP_FAILED || !receive(inbox->socket, lists + pointers, header->length))
        return NULL;
    const char *at = (const char *)(lists + pointers);
    const char *const *places = take_texts(&at, 2, lists);
    const char *const *arguments = take_texts(&at, header->arguments, lists + 2);
    const char *const *variables =
        take_texts(&at, header->variables, lists + 3 + header->arguments);
    inbox->request = (struct spawn_request){arguments, variables, *places[1] ? places[1] : NULL,
                                            .is_pinned = header->is_pinned, .has_own_group = true};
    memcpy(inbox->request.streams, CMSG_DATA(&control.first), sizeof inbox->request.streams);
    inbox->has_request = true;
    *request = &inbox->request;
    return *arguments ? places[0] : NULL;
}

/* False if no more requests come. */
static bool spawn_next(struct inbox *inbox, struct child *child) {
    inbox->has_request = false;
    *child = spawn_ahead(await_request, inbox, inbox->header.is_pinned);
    if (inbox->has_request && inbox->header.arguments == 0)
        tree_clear();
    return inbox->has_request;
}

/* A program that signals its parent means Shoal, so that is passed on. Once Shoal is gone, a
 * launcher gets a moment to end its ranks on other nodes; false means that it did not end. */
static bool wait_for_end(int socket, int signals, pid_t shoal, struct child *child) {
    enum { GRACE_MS = 1000 };
    struct pollfd files[] = {{signals, POLLIN, 0}, {socket, POLLIN, 0}};
    while (poll(files, G_N_ELEMENTS(files), files[1].fd < 0 ? GRACE_MS : -1) != 0) {
        struct signalfd_siginfo signal;
        if (files[0].revents && read(signals, &signal, sizeof signal) > 0) {
            if (signal.ssi_signo == SIGCHLD && spawn_reap(child))
                return true;
            if (signal.ssi_signo != SIGCHLD && getppid() == shoal)
                kill(shoal, (int)signal.ssi_signo);
        }
        if (files[1].revents) {
            kill(-child->id, SIGTERM);
            files[1].fd = -1;
        }
    }
    return false;
}

static double reaped_seconds(void) {
    struct rusage used;
    getrusage(RUSAGE_CHILDREN, &used);
    return usage_cpu_seconds(&used);
}

void supervisor_serve(int socket) {
    sigset_t news = guard_stop_signals();
    sigaddset(&news, SIGCHLD);
    sigprocmask(SIG_BLOCK, &news, NULL);
    const int signals = signalfd(-1, &news, SFD_CLOEXEC);
    const pid_t shoal = getppid();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_NAME, "supervisor"); /* so that `pkill -9 shoal` leaves it to clear up */
    struct inbox *inbox =
        mmap(NULL, sizeof *inbox, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (inbox == MAP_FAILED)
        return;
    inbox->socket = socket;
    for (struct child child; spawn_next(inbox, &child);) {
        const enum leftover_rule rule = inbox->header.leftover_rule;
        transmit(socket, &child, sizeof child);
        if (child.cause)
            continue;
        const double before = reaped_seconds();
        if (wait_for_end(socket, signals, shoal, &child) && rule == LEFTOVERS_AWAITED &&
            child.status == 0)
            child.leftovers = leftovers_await(child.end - child.start, NULL);
        if (rule != LEFTOVERS_KEPT)
            tree_clear();
        if (child.status != 0) /* it may have died before it had reaped its own children */
            child.cpu_seconds = reaped_seconds() - before;
        transmit(socket, &child, sizeof child);
    }
    tree_clear();
    close(signals);
}
