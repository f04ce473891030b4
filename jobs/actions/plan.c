/* `shoal plan`: what a sweep comes to, with nothing run or written. */
#include <inttypes.h>
#include <string.h>

#include "common/number.h"
#include "common/table/writers.h"
#include "common/text.h"
#include "common/wrap.h"
#include "jobs/actions/actions.h"
#include "jobs/launch/build.h"
#include "jobs/run/schedule.h"
#include "jobs/status/status.h"
#include "jobs/system/spawn.h"
#include "jobs/workloads/command_line.h"

/* Further lines of the text are indented. */
static void print_row(const char *head, const char *text) {
    wrap_print(stdout, head, text, strlen(head) + 2, wrap_width_of(stdout));
}

static void print_filled(const char *heading, const char *command, const struct point *point) {
    g_auto(GStrv) words = command_line_words(command, &point->keys, NULL, NULL);
    g_autofree char *line = words ? spawn_join_words((const char *const *)words) : NULL;
    g_autofree char *shown = line ? text_one_line(line) : NULL;
    if (shown)
        print_row(heading, shown);
}

static void print_builds(const struct results *results, const GPtrArray *points) {
    g_autoptr(GPtrArray) builds = builds_of(points, results->folder);
    for (guint i = 0; i < builds->len; i++)
        print_filled("build    ", ((const struct point *)builds->pdata[i])->keys.build,
                     builds->pdata[i]);
}

static void print_first_commands(const GPtrArray *points) {
    const struct experiment *shown = NULL;
    for (guint i = 0; i < points->len; i++) {
        const struct point *point = points->pdata[i];
        if (point->experiment != shown && point->keys.command)
            print_filled("first    ", point->keys.command, point);
        shown = point->experiment;
    }
}

static void print_points(const struct request *request, const struct results *results,
                         const GPtrArray *points, const struct capacity *capacity) {
    static const struct table_column columns[] = {{.heading = ""},      {.heading = "nodes"},
                                                  {.heading = "ranks"}, {.heading = "threads"},
                                                  {.heading = "point"}, {0}};
    g_autoptr(Table) table = table_create(NULL, NULL);
    table_add_columns(table, columns);
    g_autoptr(Schedule) schedule = schedule_create(results->points);
    uint64_t launches = 0;
    guint open = 0;
    double seconds = 0, core_seconds = 0;
    for (guint i = 0; i < points->len; i++) {
        const struct point *point = points->pdata[i];
        const bool is_open = schedule_is_open(schedule, point);
        g_autofree char *title = point_title(point);
        table_add_text(table, is_open ? "to run" : "done");
        table_add(table, cell_count(point->keys.nodes));
        table_add(table, cell_count(point->keys.ranks));
        table_add(table, cell_count(point->keys.threads));
        table_add_text(table, title);
        if (!is_open)
            continue;
        open++;
        launches += schedule_launches_left(point);
        seconds += schedule_seconds_left(schedule, point);
        core_seconds += schedule_seconds_left(schedule, point) * (double)point->keys.cores;
    }
    table_print(table, TABLE_TEXT);
    plan_print_drops(request->plan, SIZE_MAX, stdout);
    if (!request->has_no_build)
        print_builds(results, points);
    print_first_commands(points);
    g_autoptr(GString) total = g_string_new(NULL);
    g_string_printf(total,
                    "\n%u point%s for %s (%" PRIu64 " node%s of %" PRIu64
                    " cores): %u to run, %u done; %u dropped.",
                    points->len, text_plural(points->len), capacity->name, capacity->nodes,
                    text_plural(capacity->nodes), capacity->cores, open, points->len - open,
                    request->plan->drops->len);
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

static bool print_plan(struct request *request, bool is_for_slurm, bool is_csv, GError **error) {
    struct partition partition;
    struct allocation allocation;
    const struct capacity *capacity = is_for_slurm ? &partition.capacity : &allocation.capacity;
    if (!(is_for_slurm ? partition_find(&request->slurm, true, &partition, error)
                       : allocation_find(&allocation, error)) ||
        !request_plan(request, capacity, is_csv ? SIZE_MAX : 0, error))
        return false;
    if (is_csv) {
        g_autoptr(Table) table = status_table(request->plan->results->points, NULL);
        table_print(table, TABLE_CSV);
        return true;
    }
    g_autoptr(GPtrArray) points = NULL;
    g_autoptr(Results) results = request_preview(request, &points, error);
    if (!results)
        return false;
    print_points(request, results, points, capacity);
    return !is_for_slurm || submit_preview(request, &partition, results, points, error);
}

int action_plan(struct request *request, bool is_for_slurm, bool is_csv) {
    g_autoptr(GError) error = NULL;
    return print_plan(request, is_for_slurm, is_csv, &error) ? EXIT_FINE : error_report(error);
}
