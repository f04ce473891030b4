/* Tells on stderr how a sweep is going. */
#include "jobs/run/progress.h"

#include <math.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "common/error.h"
#include "common/number.h"

struct progress progress_create(double time_limit, bool tells_trouble) {
    const char *no_colour = g_getenv("NO_COLOR");
    const bool is_terminal = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    return (struct progress){.is_terminal = is_terminal,
                             .time_limit = time_limit,
                             .tells_trouble = tells_trouble,
                             .started_at = g_get_monotonic_time(),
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

/* "40 s", "3 min", "2.5 h" */
static struct number_text roughly(double seconds) {
    struct number_text text;
    if (seconds < 100)
        g_snprintf(text.text, sizeof text.text, "%.0f s", ceil(seconds));
    else if (seconds < 6000)
        g_snprintf(text.text, sizeof text.text, "%.0f min", seconds / 60);
    else
        g_snprintf(text.text, sizeof text.text, "%.1f h", seconds / 3600);
    return text;
}

/* How many rounds a point needs to be precise is not known, so this may be a range. The estimate
 * looks at every point, and is therefore renewed only now and then. */
static char *describe_time_left(struct progress *progress, const struct rounds *rounds,
                                gint64 now) {
    const double spent = (double)(now - progress->started_at) / G_USEC_PER_SEC;
    const bool has_launched = progress->launched > 0;
    if (now - progress->estimated_at > G_USEC_PER_SEC / 2 + 100 * (gint64)progress->points) {
        progress->left = rounds_time_left(
            rounds, has_launched ? progress->launched / (double)progress->launches : NAN);
        progress->estimated_at = has_launched ? now : 0;
    }
    if (isnan(progress->left.most))
        return g_strdup("");
    const double pace = has_launched ? spent / progress->launched : 1;
    const double least = pace * progress->left.least;
    const double most = fmin(pace * progress->left.most, progress->time_limit - spent);
    if (least < 1 || least > most)
        return g_strdup_printf(", up to %s left", roughly(fmax(most, 1)).text);
    if (most < 1.5 * least)
        return g_strdup_printf(", about %s left", roughly(most).text);
    return g_strdup_printf(", %s to %s left", roughly(least).text, roughly(most).text);
}

void progress_start_launch(struct progress *progress, const struct rounds *rounds, size_t index,
                           const struct point *point) {
    const gint64 now = g_get_monotonic_time();
    const gint64 pause = progress->is_terminal ? G_USEC_PER_SEC / 50 : 10 * G_USEC_PER_SEC;
    if (progress->shown_at && now - progress->shown_at < pause)
        return;
    progress->shown_at = now;
    g_autofree char *title = point_title(point);
    g_autofree char *left = describe_time_left(progress, rounds, now);
    g_autofree char *line = g_strdup_printf("round %u, point %zu of %zu%s  %s", progress->round,
                                            index + 1, progress->points, left, title);
    if (progress->is_terminal)
        show_line(progress, line);
    else
        message("%s", line);
}

static void tell_trouble(struct progress *progress, const struct point *point, const char *folder) {
    const struct launch *launch = point_last_launch(point);
    const bool is_red = progress->has_colour && status_is_failure(launch->status);
    g_autofree char *title = point_title(point);
    progress_wipe(progress);
    const char *host = point_host_of(point, launch);
    message("%s%-7s%s  %s%s%s: %s", is_red ? "\033[31m" : "", status_name(launch->status),
            is_red ? "\033[0m" : "", title, host ? " on " : "", host ? host : "", launch->cause);
    if (launch->log)
        message("         see %s/%s", folder, launch->log);
}

void progress_end_launch(struct progress *progress, const struct point *point, const char *folder) {
    const struct launch *launch = point_last_launch(point);
    const bool is_of_host = point_host_of(point, launch),
               leads = point_counts_launch(point, launch);
    progress->launches += !is_of_host || leads;
    progress->launched += !is_of_host ? launch->elapsed
                          : leads     ? record_real(launch->notes, WHOLE_ROUND_NOTE)
                                      : 0;
    if (!progress->tells_trouble)
        return;
    if (launch->status != STATUS_OK)
        tell_trouble(progress, point, folder);
    if (progress->has_told_of_neighbours || point->rounds < 2 || !point_is_disturbed(point))
        return;
    progress->has_told_of_neighbours = true;
    progress_wipe(progress);
    message("Other work is using this run's cores. Points that it slows are marked disturbed.");
}
