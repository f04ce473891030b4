/* `shoal plan`: what a sweep comes to, with nothing run or written. */
#include "cli/shoal/commands.h"

#include <inttypes.h>
#include <string.h>

#include "cli/shoal/listing.h"
#include "cli/shoal/request.h"
#include "common/csv.h"
#include "common/number.h"
#include "common/results/timings.h"
#include "common/text.h"
#include "common/wrap.h"
#include "jobs/allocation/allocation.h"
#include "jobs/launch/build.h"
#include "jobs/run/schedule.h"
#include "jobs/submit/campaign.h"
#include "jobs/system/spawn.h"
#include "jobs/workloads/command_line.h"

static void print_csv(const GPtrArray *points) {
    g_autoptr(GPtrArray) keys = timings_key_columns(points);
    g_autoptr(GString) out = g_string_new(NULL);
    listing_add_header(out, keys);
    csv_end_row(out);
    for (guint i = 0; i < points->len; i++) {
        listing_add_point(out, keys, points->pdata[i]);
        csv_end_row(out);
    }
    fputs(out->str, stdout);
}

/* Further lines of the text are indented. */
static void print_row(const char *head, const char *text) {
    wrap_print(stdout, head, text, strlen(head) + 2, wrap_width_of(stdout));
}

static void print_filled(const char *heading, const char *key, const struct point *point) {
    g_auto(GStrv) words = command_line_words(key, &point->keys, NULL, NULL);
    g_autofree char *line = words ? spawn_join_words((const char *const *)words) : NULL;
    g_autofree char *shown = line ? text_one_line(line) : NULL;
    if (shown)
        print_row(heading, shown);
}

static void print_builds(const struct results *results, const GPtrArray *points) {
    g_autoptr(GPtrArray) builds = builds_of(points, results->folder);
    for (guint i = 0; i < builds->len; i++)
        print_filled("build    ", "build", builds->pdata[i]);
}

static void print_first_commands(const GPtrArray *points) {
    const struct experiment *shown = NULL;
    for (guint i = 0; i < points->len; i++) {
        const struct point *point = points->pdata[i];
        if (point->experiment != shown && point->keys.command)
            print_filled("first    ", "command", point);
        shown = point->experiment;
    }
}

static void print_points(const struct results *results, const GPtrArray *points,
                         const struct plan *plan, const struct capacity *capacity,
                         bool has_builds) {
    g_autoptr(Schedule) schedule = schedule_create(results->points);
    uint64_t launches = 0;
    guint open = 0;
    double seconds = 0, core_seconds = 0;
    printf("%-7s  %5s  %5s  %7s  %s\n", "", "nodes", "ranks", "threads", "point");
    for (guint i = 0; i < points->len; i++) {
        const struct point *point = points->pdata[i];
        const bool is_open = schedule_is_open(schedule, point);
        g_autofree char *title = point_title(point);
        g_autofree char *head = g_strdup_printf(
            "%-7s  %5s  %5s  %7s  ", is_open ? "to run" : "done",
            number_count(point->keys.nodes).text, number_count(point->keys.ranks).text,
            number_count(point->keys.threads).text);
        print_row(head, title);
        if (!is_open)
            continue;
        open++;
        launches += schedule_launches_left(point);
        seconds += schedule_seconds_left(schedule, point);
        core_seconds += schedule_seconds_left(schedule, point) * (double)point->keys.cores;
    }
    plan_print_drops(plan, SIZE_MAX, stdout);
    if (has_builds)
        print_builds(results, points);
    print_first_commands(points);
    g_autoptr(GString) total = g_string_new(NULL);
    g_string_printf(total,
                    "\n%u point%s for %s (%" PRIu64 " node%s of %" PRIu64
                    " cores): %u to run, %u done; %u dropped.",
                    points->len, text_plural(points->len), capacity->name, capacity->nodes,
                    text_plural(capacity->nodes), capacity->cores, open, points->len - open,
                    plan->drops->len);
    if (open)
        g_string_append_printf(total,
                               "\nAt least %" PRIu64 " launch%s. If every point uses its budget: "
                               "%s, or %.2f core-hours.\n"
                               "A new point's launch time is forecast from measured points, or "
                               "taken as 1 s.",
                               launches, launches == 1 ? "" : "es", number_duration(seconds).text,
                               core_seconds / 3600);
    print_row("", total->str);
}

static bool print_plan(const struct request *request, bool is_for_slurm, bool is_csv,
                       GError **error) {
    struct partition partition;
    struct allocation allocation;
    if (!(is_for_slurm ? partition_find(&request->slurm, true, &partition, error)
                       : allocation_find(&allocation, error)))
        return false;
    const struct capacity capacity = is_for_slurm ? partition.capacity : allocation.capacity;
    g_autoptr(Plan) plan = request_plan(request, &capacity, error);
    if (plan && is_csv) {
        plan_print_drops(plan, SIZE_MAX, stderr);
        print_csv(plan->results->points);
        return true;
    }
    g_autoptr(GPtrArray) points = NULL;
    g_autoptr(Results) results = plan ? request_preview(request, plan, &points, error) : NULL;
    if (!results)
        return false;
    print_points(results, points, plan, &capacity, !request->has_no_build);
    if (!is_for_slurm)
        return true;
    g_autoptr(Campaign) campaign = campaign_plan(results, points, &partition, error);
    if (campaign) {
        putchar('\n');
        campaign_print(campaign, &partition);
    }
    return campaign;
}

int command_plan(int argc, char **argv) {
    gboolean is_for_slurm = false, is_csv = false, ignored = false;
    const GOptionEntry flags[] = {
        {"slurm", 0, 0, G_OPTION_ARG_NONE, &is_for_slurm,
         "Plan as `shoal submit` would, with its jobs", NULL},
        {"csv", 0, 0, G_OPTION_ARG_NONE, &is_csv, "Print a row for each point, and only that",
         NULL},
        {"no-report", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &ignored, NULL, NULL},
        {0},
    };
    g_autoptr(GError) error = NULL;
    g_autoptr(Request) request = request_parse(
        (struct usage){
            .summary =
                "Lists a sweep's points, what is dropped and why, and the cost. Runs nothing.",
            .flags = {flags},
            .example = "shoal plan sweep.ini --slurm"},
        argc, argv, &error);
    return request && print_plan(request, is_for_slurm, is_csv, &error) ? EXIT_FINE
                                                                        : error_report(error);
}
