/* Tells on stderr how a sweep is going. */
#include "jobs/run/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "common/error.h"

struct progress progress_create(void) {
    const char *no_colour = g_getenv("NO_COLOR");
    const bool is_terminal = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    return (struct progress){.is_terminal = is_terminal,
                             .has_colour = is_terminal && !(no_colour && *no_colour)};
}

void progress_wipe(struct progress *progress) {
    if (progress->has_line)
        fputs("\r\033[K", stderr);
    progress->has_line = false;
}

void progress_start_round(struct progress *progress, size_t points) {
    progress->round++;
    progress->points = points;
}

static void show_line(struct progress *progress, const char *line) {
    struct winsize window = {0};
    const glong width =
        ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col : 80;
    g_autofree char *fitted = g_utf8_substring(line, 0, MIN(g_utf8_strlen(line, -1), width - 1));
    fprintf(stderr, "\r%s\033[K", fitted);
    progress->has_line = true;
}

void progress_start_launch(struct progress *progress, size_t index, const struct point *point) {
    const gint64 now = g_get_monotonic_time();
    const gint64 pause = progress->is_terminal ? G_USEC_PER_SEC / 50 : 10 * G_USEC_PER_SEC;
    if (progress->shown_at && now - progress->shown_at < pause)
        return;
    progress->shown_at = now;
    g_autofree char *title = point_title(point);
    g_autofree char *line = g_strdup_printf("round %u, point %zu of %zu  %s", progress->round,
                                            index + 1, progress->points, title);
    if (progress->is_terminal)
        show_line(progress, line);
    else
        message("%s", line);
}

void progress_tell_trouble(struct progress *progress, const struct point *point,
                           const char *folder) {
    const struct launch *launch = point_last_launch(point);
    const bool is_red = progress->has_colour &&
                        (launch->status == STATUS_FAILED || launch->status == STATUS_TIMEOUT);
    g_autofree char *title = point_title(point);
    progress_wipe(progress);
    message("%s%-7s%s  %s: %s", is_red ? "\033[31m" : "", status_name(launch->status),
            is_red ? "\033[0m" : "", title, launch->cause);
    if (launch->log)
        message("         see %s/%s", folder, launch->log);
}
