/* Packs points into few jobs, each of the size that its points need. */
#include "jobs/submit/pack.h"

#include <math.h>

#include "common/table/writers.h"
#include "common/text.h"
#include "jobs/run/schedule.h"
#include "jobs/slurm/commands.h"

/* A task is filled to this share of its time, since the seconds of its points are a guess. */
static const double fill = 0.75;

/* The points that run in jobs of one shape. */
struct job_group {
    uint64_t nodes, cores;
    GPtrArray *points;
    double seconds;
    uint64_t tasks;
    bool is_mixed;
};

static struct job_group *group_at(const GArray *groups, guint index) {
    return &g_array_index(groups, struct job_group, index);
}

static gint compare_groups(gconstpointer a, gconstpointer b) {
    const struct job_group *left = a, *right = b;
    if (left->nodes != right->nodes)
        return left->nodes < right->nodes ? -1 : 1;
    return (left->cores > right->cores) - (left->cores < right->cores);
}

static struct job_group shape_of(const struct point *point, const struct partition *partition) {
    const struct capacity *capacity = &partition->capacity;
    const uint64_t per_core = point->keys.smt ? capacity->threads / capacity->cores : 1;
    const uint64_t workers = point->keys.ranks_per_node * point->keys.threads;
    return (struct job_group){.nodes = MAX(point->keys.nodes, partition->min_nodes),
                              .cores =
                                  partition->settings.exclusive
                                      ? capacity->cores
                                      : MIN((workers + per_core - 1) / per_core, capacity->cores)};
}

static void group_clear(struct job_group *group) {
    g_ptr_array_unref(group->points);
}

static GArray *group_points(const GPtrArray *points, const struct schedule *schedule,
                            const struct partition *partition) {
    GArray *groups = g_array_new(false, false, sizeof(struct job_group));
    g_array_set_clear_func(groups, (GDestroyNotify)group_clear);
    for (guint i = 0; i < points->len; i++) {
        struct job_group shape = shape_of(points->pdata[i], partition);
        guint at = 0;
        while (at < groups->len && compare_groups(group_at(groups, at), &shape) < 0)
            at++;
        if (at == groups->len || compare_groups(group_at(groups, at), &shape) != 0) {
            shape.points = g_ptr_array_new();
            g_array_insert_val(groups, at, shape);
        }
        g_ptr_array_add(group_at(groups, at)->points, points->pdata[i]);
        group_at(groups, at)->seconds += schedule_seconds_left(schedule, points->pdata[i]);
    }
    return groups;
}

static double idle_core_seconds(const struct job_group *small, const struct job_group *large) {
    const double held = (double)(large->nodes * MAX(small->cores, large->cores));
    return small->seconds * (held - (double)(small->nodes * small->cores)) +
           large->seconds * (held - (double)(large->nodes * large->cores));
}

/* Joins the neighbours whose joining leaves the fewest cores idle. */
static void join_cheapest(GArray *groups) {
    guint best = 0;
    for (guint i = 1; i + 1 < groups->len; i++)
        if (idle_core_seconds(group_at(groups, i), group_at(groups, i + 1)) <
            idle_core_seconds(group_at(groups, best), group_at(groups, best + 1)))
            best = i;
    struct job_group *small = group_at(groups, best), *large = group_at(groups, best + 1);
    g_ptr_array_extend(large->points, small->points, NULL, NULL);
    large->cores = MAX(small->cores, large->cores);
    large->seconds += small->seconds;
    large->is_mixed = true;
    g_array_remove_index(groups, best);
}

/* Each further task goes to the group whose tasks are longest, until all fit their time. */
static void share_slots(const GArray *groups, uint64_t slots, double time) {
    for (guint i = 0; i < groups->len; i++)
        group_at(groups, i)->tasks = 1;
    for (uint64_t used = groups->len; used < slots; used++) {
        struct job_group *neediest = NULL;
        double longest = fill * time;
        for (guint i = 0; i < groups->len; i++) {
            struct job_group *group = group_at(groups, i);
            if (group->tasks < group->points->len &&
                group->seconds / (double)group->tasks > longest) {
                longest = group->seconds / (double)group->tasks;
                neediest = group;
            }
        }
        if (!neediest)
            return;
        neediest->tasks++;
    }
}

/* A point stays with its series, and with its peers if one task has time for them all: only
 * launches of one task are paired. */
static const struct point *leader_of(const struct point *point, const struct schedule *schedule,
                                     GHashTable *peer_seconds, double time) {
    const struct point *leader = schedule_leader(schedule, point);
    const GPtrArray *peers = schedule_peers(schedule, leader);
    double *seconds = g_hash_table_lookup(peer_seconds, peers);
    if (!seconds) {
        g_hash_table_insert(peer_seconds, (gpointer)peers, seconds = g_new0(double, 1));
        for (guint i = 0; i < peers->len; i++)
            *seconds += schedule_seconds_left(schedule, peers->pdata[i]);
    }
    return *seconds <= fill * time ? schedule_leader(schedule, peers->pdata[0]) : leader;
}

static GPtrArray *no_tasks(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
}

/* Each point goes to the task with least to do so far, or to that of its leader. */
static void add_jobs(GArray *jobs, const struct job_group *group, const struct schedule *schedule,
                     const struct partition *partition) {
    const double time = partition->settings.seconds;
    g_autoptr(GHashTable) peer_seconds = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autofree GPtrArray **tasks = g_new0(GPtrArray *, group->tasks);
    g_autofree double *seconds = g_new0(double, group->tasks);
    g_autoptr(GHashTable) task_of = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < group->points->len; i++) {
        struct point *point = group->points->pdata[i];
        gpointer leader = (gpointer)leader_of(point, schedule, peer_seconds, time), known = NULL;
        size_t task = 0;
        for (size_t j = 1; j < group->tasks; j++)
            task = seconds[j] < seconds[task] ? j : task;
        if (g_hash_table_lookup_extended(task_of, leader, NULL, &known))
            task = GPOINTER_TO_SIZE(known);
        g_hash_table_insert(task_of, leader, GSIZE_TO_POINTER(task));
        if (!tasks[task])
            tasks[task] = g_ptr_array_new();
        g_ptr_array_add(tasks[task], point);
        seconds[task] += schedule_seconds_left(schedule, point);
    }
    for (size_t i = 0; i < group->tasks && tasks[i]; i++) {
        if (i % MAX(partition->max_array, 1) == 0) {
            const struct packed_job job = {.nodes = group->nodes,
                                           .cores = group->cores,
                                           .tasks = no_tasks(),
                                           .is_mixed = group->is_mixed};
            g_array_append_val(jobs, job);
        }
        struct packed_job *job = &g_array_index(jobs, struct packed_job, jobs->len - 1);
        g_ptr_array_add(job->tasks, tasks[i]);
        job->seconds = fmax(job->seconds, seconds[i]);
    }
}

static void job_clear(struct packed_job *job) {
    g_ptr_array_unref(job->tasks);
}

GArray *pack_jobs(const GPtrArray *points, const struct partition *partition, uint64_t slots) {
    g_autoptr(Schedule) schedule = schedule_create(points);
    g_autoptr(GArray) groups = group_points(points, schedule, partition);
    while (groups->len > MAX(slots, 1))
        join_cheapest(groups);
    share_slots(groups, slots, partition->settings.seconds);
    GArray *jobs = g_array_new(false, false, sizeof(struct packed_job));
    g_array_set_clear_func(jobs, (GDestroyNotify)job_clear);
    for (guint i = 0; i < groups->len; i++)
        add_jobs(jobs, group_at(groups, i), schedule, partition);
    return jobs;
}

void pack_add_build(GArray *jobs, GPtrArray *builds, const struct partition *partition) {
    const struct packed_job job = {.nodes = MAX(partition->min_nodes, 1),
                                   .cores = partition->capacity.cores,
                                   .tasks = no_tasks(),
                                   .is_build = true};
    g_ptr_array_add(job.tasks, builds);
    g_array_prepend_val(jobs, job);
}

double pack_report_seconds(const struct partition *partition) {
    return fmin(partition->settings.seconds, 15 * 60);
}

static guint points_of(const struct packed_job *job) {
    guint points = 0;
    for (guint i = 0; i < job->tasks->len; i++)
        points += ((const GPtrArray *)job->tasks->pdata[i])->len;
    return points;
}

/* A remark goes below its job's row, where it does not widen the table. */
static void print_with_remarks(const struct table *table, const GArray *jobs, double time) {
    g_autoptr(GString) text = g_string_new(NULL);
    table_write(table, TABLE_TEXT, text);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text->str), "\n", -1);
    const guint first_row = g_strv_length(lines) - jobs->len;
    for (guint i = 0; lines[i]; i++) {
        puts(lines[i]);
        const struct packed_job *job =
            i < first_row ? NULL : &g_array_index(jobs, struct packed_job, i - first_row);
        if (job && job->is_mixed)
            puts("       (also smaller points, to keep within max_jobs)");
        if (job && job->seconds > time)
            puts("       (may run out of time; submit again for the rest)");
    }
}

void pack_print(const GArray *jobs, const struct partition *partition) {
    static const struct table_column columns[] = {{.heading = "jobs"},
                                                  {.heading = "nodes"},
                                                  {.heading = "cores each"},
                                                  {.heading = "points"},
                                                  {.heading = "time limit"},
                                                  {.heading = "core-hours"},
                                                  {0}};
    g_autoptr(Table) table = table_create(NULL, NULL);
    table_add_columns(table, columns);
    const double time = partition->settings.seconds;
    g_autofree char *limit = slurm_format_time(time);
    double core_hours =
        (double)MAX(partition->min_nodes, 1) * pack_report_seconds(partition) / 3600;
    guint total = 0;
    for (guint i = 0; i < jobs->len; i++) {
        const struct packed_job *job = &g_array_index(jobs, struct packed_job, i);
        /* A whole node is charged whole, even where cores_per_node uses less of it. */
        const uint64_t held =
            partition->settings.exclusive ? MAX(job->cores, partition->widest) : job->cores;
        const double cost = (double)(job->tasks->len * job->nodes * held) * time / 3600;
        table_add(table, cell_count(job->tasks->len));
        table_add(table, cell_count(job->nodes));
        table_add(table, cell_count(held));
        table_add(table, job->is_build ? cell_text("build") : cell_count(points_of(job)));
        table_add_text(table, limit);
        table_add_printf(table, "%.1f", cost);
        core_hours += cost;
        total += job->tasks->len;
    }
    print_with_remarks(table, jobs, time);
    printf("%u job%s and one for the report: at most %.1f core-hours.\n", total, text_plural(total),
           core_hours);
}
