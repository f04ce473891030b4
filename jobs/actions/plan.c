/* `shoal plan`: what a sweep comes to, with nothing run or written. */
#include <inttypes.h>
#include <string.h>

#include "common/number.h"
#include "common/results/timings.h"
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

static struct cost cost_if_open(const struct schedule *schedule, const struct point *point) {
    const struct cost cost = schedule_cost(schedule, point);
    return schedule_is_open(schedule, point) ? cost : (struct cost){.each = cost.each};
}

static void add_cost(GString *text, const struct schedule *schedule, const GPtrArray *points,
                     uint64_t all_nodes) {
    static const char *const sources[] = {[COST_MEASURED] = "measurements",
                                          [COST_FORECAST] = "a forecast",
                                          [COST_ESTIMATE] = "`estimate`",
                                          [COST_TIMEOUT] = "`timeout`",
                                          [COST_GUESS] = "a guess of 1 s, for lack of `estimate`",
                                          [COST_LOWER_BOUND] = "launches that were cut short"};
    uint64_t launches = 0, by_source[G_N_ELEMENTS(sources)] = {0};
    double seconds = 0, node_seconds = 0, core_seconds = 0, gpu_seconds = 0;
    for (guint i = 0; i < points->len; i++) {
        const struct point *point = points->pdata[i];
        const struct cost cost = cost_if_open(schedule, point);
        launches += cost.launches;
        by_source[cost.source] += cost.launches;
        seconds += cost.seconds;
        const double held =
            cost.seconds *
            (point_has_hosts(point) ? (double)all_nodes / (double)point->keys.nodes : 1);
        node_seconds += held * (double)point->keys.nodes;
        core_seconds += held * (double)point->keys.cores;
        gpu_seconds += point->keys.gpus_per_node ? held * (double)point->keys.gpus : 0;
    }
    if (launches == 0)
        return;
    g_autoptr(GPtrArray) used = g_ptr_array_new();
    for (size_t source = 0; source < G_N_ELEMENTS(sources); source++)
        if (by_source[source])
            g_ptr_array_add(used, (char *)sources[source]);
    g_autofree char *list = text_list(used, used->len);
    g_string_append_printf(text,
                           "\nAt least %" PRIu64 " launch%s, timed by %s.\n"
                           "If every point uses its budget: %s, %.2f node-hours or %.2f core-hours",
                           launches, launches == 1 ? "" : "es", list, number_duration(seconds).text,
                           node_seconds / 3600, core_seconds / 3600);
    if (gpu_seconds > 0)
        g_string_append_printf(text, ", and %.2f GPU-hours", gpu_seconds / 3600);
    g_string_append_c(text, '.');
}

/* A driver's own key keeps its name. */
static void add_own_column(struct table *table, const GPtrArray *keys, const char *name) {
    const bool is_taken =
        g_ptr_array_find_with_equal_func((GPtrArray *)keys, name, g_str_equal, NULL);
    g_autofree char *own = g_strconcat(is_taken ? "shoal." : "", name, NULL);
    table_add_column(table, own, NULL);
}

/* `points` are the plan's as the folder would hold them. */
static void print_csv(const GPtrArray *planned, const struct schedule *schedule,
                      const GPtrArray *points) {
    g_autoptr(GPtrArray) keys = timings_key_columns(planned);
    g_autoptr(Table) table = status_table_of_keys(keys);
    add_own_column(table, keys, "launches");
    add_own_column(table, keys, "launch_seconds");
    for (guint i = 0; i < points->len; i++) {
        const struct cost cost = cost_if_open(schedule, points->pdata[i]);
        status_add_keys(table, keys, planned->pdata[i]);
        table_add(table, cell_count(cost.launches));
        table_add(table, cell_real(cost.each));
    }
    table_print(table, TABLE_CSV);
}

/* "the partition (4 nodes of 64 cores and 2 GPUs)", for each that has another name. */
static char *describe_targets(const struct targets *targets) {
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < targets->all->len; i++) {
        const struct target *target = target_at(targets, i);
        const struct capacity *capacity = &target->capacity;
        g_autoptr(GString) text = g_string_new(NULL);
        g_string_printf(text, "%s (%" PRIu64 " node%s of %" PRIu64 " cores", capacity->name,
                        capacity->nodes, text_plural(capacity->nodes), capacity->cores);
        if (target->slurm.has_gpus && capacity->gpus)
            g_string_append_printf(text, " and %" PRIu64 " GPU%s", capacity->gpus,
                                   text_plural(capacity->gpus));
        g_string_append_c(text, ')');
        if (!g_ptr_array_find_with_equal_func(texts, text->str, g_str_equal, NULL))
            g_ptr_array_add(texts, g_strdup(text->str));
    }
    return text_list(texts, texts->len);
}

static void print_points(const struct request *request, const struct results *results,
                         const struct schedule *schedule, const GPtrArray *points) {
    static const struct table_column columns[] = {{.heading = ""},      {.heading = "nodes"},
                                                  {.heading = "ranks"}, {.heading = "threads"},
                                                  {.heading = "point"}, {0}};
    g_autoptr(Table) table = table_create(NULL, NULL);
    table_add_columns(table, columns);
    guint open = 0;
    for (guint i = 0; i < points->len; i++) {
        const struct point *point = points->pdata[i];
        const bool is_open = schedule_is_open(schedule, point);
        g_autofree char *title = point_title(point);
        table_add_text(table, is_open ? "to run" : "done");
        table_add(table, cell_count(point->keys.nodes));
        table_add(table, cell_count(point->keys.ranks));
        table_add(table, cell_count(point->keys.threads));
        table_add_text(table, title);
        open += is_open;
    }
    table_print(table, TABLE_TEXT);
    plan_print_drops(request->plan, SIZE_MAX, stdout);
    targets_print(request->targets, stdout);
    if (!request->has_no_build)
        print_builds(results, points);
    print_first_commands(points);
    g_autoptr(GString) total = g_string_new(NULL);
    g_autofree char *where = describe_targets(request->targets);
    g_string_printf(total, "\n%u point%s for %s: %u to run, %u done; %u dropped.", points->len,
                    text_plural(points->len), where, open, points->len - open,
                    request->plan->drops->len);
    add_cost(total, schedule, points, target_at(request->targets, 0)->capacity.nodes);
    print_row("", total->str);
}

static bool print_plan(struct request *request, bool is_for_slurm, bool is_csv, GError **error) {
    struct allocation allocation;
    if (!(is_for_slurm ? request_target_slurm(request, true, error)
                       : allocation_find(&allocation, error) &&
                             request_target_here(request, &allocation, true, error)) ||
        !request_plan(request, is_csv ? SIZE_MAX : 0, error))
        return false;
    g_autoptr(GError) apart = NULL;
    if (!is_for_slurm && !targets_check_alike(request->targets, &apart))
        message("%s `shoal plan --slurm` plans for their nodes.", apart->message);
    g_autoptr(GPtrArray) points = NULL;
    g_autoptr(Results) results = request_preview(request, &points, error);
    if (!results)
        return false;
    g_autoptr(Schedule) schedule = schedule_create(results->points);
    if (is_csv) {
        print_csv(request->plan->results->points, schedule, points);
        return true;
    }
    print_points(request, results, schedule, points);
    return !is_for_slurm || submit_preview(request, results, points, error);
}

int action_plan(struct request *request, bool is_for_slurm, bool is_csv) {
    g_autoptr(GError) error = NULL;
    return print_plan(request, is_for_slurm, is_csv, &error) ? EXIT_FINE : error_report(error);
}
