#include "drivers/rank/place/meeting.h"

#include "common/error.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { TIMEOUT_SECONDS = 120 };

struct meeting {
    bool is_first;
    GArray *sockets; /* int: the first rank's to all others, or another's to the first */
};

void meeting_leave(struct meeting *meeting) {
    if (!meeting)
        return;
    for (guint i = 0; i < meeting->sockets->len; i++)
        close(g_array_index(meeting->sockets, int, i));
    g_array_unref(meeting->sockets);
    g_free(meeting);
}

/* ---- Coming together ---- */

/* A name that starts with a NUL is in no file system. */
static struct sockaddr_un address_of(const char *name) {
    g_autofree char *whole = g_strconcat(g_get_host_name(), "\n", name, NULL),
                    *digest = g_compute_checksum_for_string(G_CHECKSUM_MD5, whole, -1);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "shoal-place-%s", digest);
    return address;
}

/* Only the first rank gives up, since only it can tell why. */
static int with_timeout(int end) {
    setsockopt(end, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = TIMEOUT_SECONDS},
               sizeof(struct timeval));
    return end;
}

/* Such a socket has no permissions, so each end checks the other's user. Takes the socket. */
static void keep_if_ours(struct meeting *meeting, int end) {
    struct ucred peer = {0};
    if (getsockopt(end, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0 ||
        peer.uid != geteuid()) {
        close(end);
        return;
    }
    const int kept = meeting->is_first ? with_timeout(end) : end;
    g_array_append_val(meeting->sockets, kept);
}

static bool receive_ranks(struct meeting *meeting, const struct sockaddr_un *address,
                          uint32_t ranks, GError **error) {
    const int door = with_timeout(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    bool fine = bind(door, (const struct sockaddr *)address, sizeof *address) == 0 &&
                listen(door, (int)ranks) == 0;
    while (fine && meeting->sockets->len + 1 < ranks) {
        const int end = accept4(door, NULL, NULL, SOCK_CLOEXEC);
        fine = end >= 0 || errno == EINTR;
        if (end >= 0)
            keep_if_ours(meeting, end);
    }
    if (!fine && errno == EAGAIN)
        failure(error, "only %u of the %u ranks on %s had started after %d s",
                meeting->sockets->len + 1, ranks, g_get_host_name(), TIMEOUT_SECONDS);
    else if (!fine)
        failure(error, "the ranks on %s cannot meet: %s", g_get_host_name(), g_strerror(errno));
    close(door);
    return fine;
}

static bool find_first(struct meeting *meeting, const struct sockaddr_un *address, GError **error) {
    const gint64 start = g_get_monotonic_time();
    for (gint64 waited = 0; waited < TIMEOUT_SECONDS * G_TIME_SPAN_SECOND;
         waited = g_get_monotonic_time() - start) {
        const int end = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (connect(end, (const struct sockaddr *)address, sizeof *address) == 0)
            keep_if_ours(meeting, end);
        else
            close(end);
        if (meeting->sockets->len)
            return true;
        g_usleep((gulong)CLAMP(waited / 16, 200, 50000));
    }
    return failure(error, "the first rank on %s had not started after %d s", g_get_host_name(),
                   TIMEOUT_SECONDS);
}

struct meeting *meeting_join(const char *name, const struct origin *origin, GError **error) {
    g_autoptr(Meeting) meeting = g_new(struct meeting, 1);
    *meeting = (struct meeting){origin->local_rank == 0, g_array_new(false, false, sizeof(int))};
    const struct sockaddr_un address = address_of(name);
    const bool has_met =
        origin->local_size == 1 ||
        (meeting->is_first ? receive_ranks(meeting, &address, origin->local_size, error)
                           : find_first(meeting, &address, error));
    return has_met ? g_steal_pointer(&meeting) : NULL;
}

/* ---- Messages, which end with a NUL. Each has an answer before the next is sent. ---- */

static bool tell_all(const struct meeting *meeting, const GString *text) {
    for (guint i = 0; i < meeting->sockets->len; i++)
        for (size_t done = 0; done <= text->len;) {
            const ssize_t sent = send(g_array_index(meeting->sockets, int, i), text->str + done,
                                      text->len + 1 - done, MSG_NOSIGNAL);
            if (sent < 0 && errno != EINTR)
                return false;
            done += (size_t)MAX(sent, 0);
        }
    return true;
}

static bool hear_all(const struct meeting *meeting, GString *text) {
    for (guint i = 0; i < meeting->sockets->len; i++)
        for (bool has_ended = false; !has_ended;) {
            char piece[4096];
            const ssize_t got = read(g_array_index(meeting->sockets, int, i), piece, sizeof piece);
            if (got == 0 || (got < 0 && errno != EINTR))
                return false;
            has_ended = got > 0 && piece[got - 1] == '\0';
            g_string_append_len(text, piece, MAX(got, 0) - has_ended);
        }
    return true;
}

GPtrArray *meeting_exchange(const struct meeting *meeting, const struct rank_report *own,
                            GError **error) {
    g_autofree char *line = rank_report_to_text(own);
    g_autoptr(GString) text = g_string_new(line);
    const bool fine = meeting->is_first ? hear_all(meeting, text) && tell_all(meeting, text)
                                        : tell_all(meeting, text) &&
                                              hear_all(meeting, g_string_truncate(text, 0));
    GPtrArray *reports = fine ? rank_reports_from_text(text->str) : NULL;
    if (!reports)
        failure(error, MEETING_BROKEN " on %s ended, or hung, before the program could start",
                g_get_host_name());
    return reports;
}
