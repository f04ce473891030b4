/* Packs points into few jobs, each of the size and the time that its points need. */
#include "jobs/submit/pack.h"

#include <math.h>

#include "common/error.h"
#include "common/number.h"
#include "common/table/writers.h"
#include "common/text.h"
#include "jobs/slurm/commands.h"

static uint64_t nodes_for(const struct point *point, const struct partition *partition) {
    const uint64_t all = point_has_hosts(point) ? partition->in_service : 0;
    return MAX(MAX(point->keys.nodes, partition->min_nodes), MAX(all, 1));
}

/* The most that a job of so many nodes may ask for. */
static double longest_limit(const struct partition *partition, uint64_t nodes) {
    return partition->settings.time ? partition->settings.seconds
                                    : partition_time_allowed(partition, nodes);
}

/* ---- Points that no job can help ---- */

/* NULL if a job can finish a launch of it. */
static char *why_hopeless(const struct point *point, const struct schedule *schedule,
                          const struct partition *partition) {
    static const char *const verbs[] = {
        [COST_MEASURED] = "takes",           [COST_FORECAST] = "is forecast at",
        [COST_ESTIMATE] = "is estimated at", [COST_TIMEOUT] = "may take",
        [COST_GUESS] = "may take",           [COST_LOWER_BOUND] = "was cut short after"};
    if (cost_would_time_out(point))
        return g_strdup_printf(
            "a launch has met its timeout of %s, and the next would too. Raise timeout",
            number_duration(point->keys.timeout).text);
    const struct cost cost = schedule_cost(schedule, point);
    if (cost.source == COST_ESTIMATE && point->keys.estimate > point->keys.timeout)
        return g_strdup_printf(
            "a launch is estimated at %s, and would be killed after %s. Raise timeout",
            number_duration(point->keys.estimate).text, number_duration(point->keys.timeout).text);
    const uint64_t nodes = nodes_for(point, partition);
    const double limit = longest_limit(partition, nodes),
                 allowed = partition_time_allowed(partition, nodes);
    if (cost.needed <= job_usable_seconds(limit))
        return NULL;
    const bool time_helps = cost.needed <= job_usable_seconds(allowed);
    g_autofree char *too_short = slurm_format_time(time_helps ? limit : allowed);
    g_autofree char *enough = slurm_format_time(fmin(job_limit_for(cost.seconds), allowed));
    if (time_helps)
        return g_strdup_printf(
            "a launch %s %s, and time is %s. Give slurm.time=%s, or leave time unset",
            verbs[cost.source], number_duration(cost.each).text, too_short, enough);
    return g_strdup_printf(
        "a launch %s %s, and the time limit of partition %s is %s. Choose another "
        "partition or qos, or make the launch shorter%s",
        verbs[cost.source], number_duration(cost.each).text, partition->settings.partition,
        too_short, cost.source == COST_ESTIMATE ? "" : " and give it a new label");
}

bool pack_remove_hopeless(GPtrArray *points, const struct schedule *schedule,
                          const struct partition *partition, GError **error) {
    enum { SHOWN = 5 };
    g_autoptr(GString) reasons = g_string_new(NULL);
    guint kept = 0, removed = 0;
    for (guint i = 0; i < points->len; i++) {
        g_autofree char *reason = why_hopeless(points->pdata[i], schedule, partition);
        g_autofree char *title = reason && removed++ < SHOWN ? point_title(points->pdata[i]) : NULL;
        if (title)
            g_string_append_printf(reasons, "\n%s: %s.", title, reason);
        if (!reason)
            points->pdata[kept++] = points->pdata[i];
    }
    g_ptr_array_set_size(points, (gint)kept);
    if (removed > SHOWN)
        g_string_append_printf(reasons, "\nThere are %u more.", removed - SHOWN);
    return !removed ||
           bad_input(error, "No job for %u point%s, since it could not finish one launch.%s",
                     removed, text_plural(removed), reasons->str);
}

/* ---- The shapes of jobs ---- */

/* The points that run in jobs of one shape. */
struct job_group {
    uint64_t nodes, cores, gpus;
    GPtrArray *points;
    double seconds;
    bool is_mixed;

    GPtrArray *bundles; /* struct work: the points that stay together, longest first */
    double load;        /* their seconds, but no more of each than fills a task */
    uint64_t tasks;
};

static struct job_group *group_at(const GArray *groups, guint index) {
    return &g_array_index(groups, struct job_group, index);
}

static gint compare_groups(gconstpointer a, gconstpointer b) {
    const struct job_group *left = a, *right = b;
    if (left->nodes != right->nodes)
        return left->nodes < right->nodes ? -1 : 1;
    if (left->gpus != right->gpus)
        return left->gpus < right->gpus ? -1 : 1;
    return (left->cores > right->cores) - (left->cores < right->cores);
}

static struct job_group shape_of(const struct point *point, const struct partition *partition) {
    const struct capacity *capacity = &partition->capacity;
    const uint64_t per_core = point->keys.smt ? capacity->threads / capacity->cores : 1;
    const uint64_t workers = point->keys.ranks_per_node * point->keys.threads;
    const struct slurm_settings *settings = &partition->settings;
    const bool has_all_gpus =
        settings->options_ask_for_gpus || (settings->has_gpus && settings->exclusive);
    return (struct job_group){.nodes = nodes_for(point, partition),
                              .gpus = has_all_gpus ? capacity->gpus : point->keys.gpus_per_node,
                              .cores =
                                  partition->settings.exclusive
                                      ? capacity->cores
                                      : MIN((workers + per_core - 1) / per_core, capacity->cores)};
}

static void group_clear(struct job_group *group) {
    g_ptr_array_unref(group->points);
    g_clear_pointer(&group->bundles, g_ptr_array_unref);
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
        group_at(groups, at)->seconds += schedule_cost(schedule, points->pdata[i]).seconds;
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
    large->gpus = MAX(small->gpus, large->gpus);
    large->seconds += small->seconds;
    large->is_mixed = true;
    g_array_remove_index(groups, best);
}

/* ---- The points of each task ---- */

/* Points that run one after another. */
struct work {
    GPtrArray *points;
    double seconds;
    double longest; /* the seconds for one launch */
    double jobs;    /* how many of the longest jobs it fills, since a launch cannot be divided */
    bool is_guessed;
};

static struct work *work_create(void) {
    return g_memdup2(&(struct work){.points = g_ptr_array_new()}, sizeof(struct work));
}

static void work_destroy(struct work *work) {
    g_ptr_array_unref(work->points);
    g_free(work);
}

static void work_add(struct work *work, struct point *point, const struct schedule *schedule,
                     double limit) {
    static const double slower = 1.1; /* than expected, a launch may be */
    const struct cost cost = schedule_cost(schedule, point);
    g_ptr_array_add(work->points, point);
    work->seconds += cost.seconds;
    work->is_guessed |= cost_is_guessed(&cost);
    /* A bare guess is no reason to queue further jobs. */
    if (cost.source == COST_GUESS || !(cost.seconds > 0))
        return;
    work->longest = fmax(work->longest, cost.allowed);
    work->jobs += cost.seconds / cost.allowed /
                  fmax(floor(job_usable_seconds(limit) / (slower * cost.allowed)), 1);
}

static uint64_t follow_ups_of(const struct work *work) {
    return (uint64_t)CLAMP(ceil(work->jobs - 1e-9) - 1, 0, 1e6);
}

static gint longest_first(gconstpointer a, gconstpointer b) {
    const double left = (*(struct work *const *)a)->seconds,
                 right = (*(struct work *const *)b)->seconds;
    return (left < right) - (left > right);
}

static struct work *work_under(GHashTable *works, gconstpointer key, GPtrArray *all) {
    struct work *work = g_hash_table_lookup(works, key);
    if (!work) {
        g_hash_table_insert(works, (gpointer)key, work = work_create());
        g_ptr_array_add(all, work);
    }
    return work;
}

static GPtrArray *no_works(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)work_destroy);
}

/* A point stays with its series, and with its peers if one job has time for them all: only
 * launches of one job are paired. That is not worth a job of more than a day, unless `time` says
 * so. */
static void bundle_points(struct job_group *group, const struct schedule *schedule,
                          const struct partition *partition) {
    const double limit = longest_limit(partition, group->nodes);
    const double together = partition->settings.time ? limit : fmin(limit, 24 * 3600);
    g_autoptr(GHashTable) of_peers = g_hash_table_new(NULL, NULL),
                          of_leader = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) all_peers = no_works();
    for (guint i = 0; i < group->points->len; i++) {
        struct point *point = group->points->pdata[i];
        const GPtrArray *peers = schedule_peers(schedule, schedule_leader(schedule, point));
        work_add(work_under(of_peers, peers, all_peers), point, schedule, limit);
    }
    group->bundles = no_works();
    for (guint i = 0; i < group->points->len; i++) {
        struct point *point = group->points->pdata[i];
        const struct point *leader = schedule_leader(schedule, point);
        const struct work *peers = g_hash_table_lookup(of_peers, schedule_peers(schedule, leader));
        const bool fits =
            peers->seconds <=
            job_planned_seconds(peers->is_guessed ? partition->settings.seconds : together);
        work_add(work_under(of_leader, fits ? (gconstpointer)peers : leader, group->bundles), point,
                 schedule, limit);
    }
    g_ptr_array_sort(group->bundles, longest_first); /* stable */
    for (guint i = 0; i < group->bundles->len; i++)
        group->load += fmin(((const struct work *)group->bundles->pdata[i])->seconds,
                            job_planned_seconds(partition->settings.seconds));
}

/* Each further task goes to the group whose tasks are longest, until all fit their time. Up to half
 * of the slots are kept for follow-up jobs. Returns how many are left. */
static uint64_t share_slots(const GArray *groups, uint64_t slots, double time) {
    uint64_t used = groups->len, follow_ups = 0;
    for (guint i = 0; i < groups->len; i++) {
        struct job_group *group = group_at(groups, i);
        group->tasks = 1;
        for (guint j = 0; j < group->bundles->len; j++)
            follow_ups += follow_ups_of(group->bundles->pdata[j]);
    }
    for (; used + MIN(follow_ups, slots / 2) < slots; used++) {
        struct job_group *neediest = NULL;
        double longest = job_planned_seconds(time);
        for (guint i = 0; i < groups->len; i++) {
            struct job_group *group = group_at(groups, i);
            if (group->tasks < group->bundles->len &&
                group->load / (double)group->tasks > longest) {
                longest = group->load / (double)group->tasks;
                neediest = group;
            }
        }
        if (!neediest)
            break;
        neediest->tasks++;
    }
    return slots - MIN(used, slots);
}

static gint by_slot(gconstpointer a, gconstpointer b) {
    const uint32_t left = (*(struct point *const *)a)->slot,
                   right = (*(struct point *const *)b)->slot;
    return (left > right) - (left < right);
}

/* Each bundle goes to the task with least to do so far. */
static GPtrArray *fill_tasks(const struct job_group *group, const struct schedule *schedule,
                             double limit) {
    GPtrArray *tasks = no_works();
    for (guint i = 0; i < group->bundles->len; i++) {
        if (tasks->len < group->tasks)
            g_ptr_array_add(tasks, work_create());
        struct work *task = tasks->pdata[tasks->len - 1];
        for (guint j = 0; j < tasks->len; j++)
            if (((struct work *)tasks->pdata[j])->seconds < task->seconds)
                task = tasks->pdata[j];
        const GPtrArray *points = ((const struct work *)group->bundles->pdata[i])->points;
        for (guint j = 0; j < points->len; j++)
            work_add(task, points->pdata[j], schedule, limit);
    }
    for (guint i = 0; i < tasks->len; i++)
        g_ptr_array_sort(((struct work *)tasks->pdata[i])->points, by_slot);
    return tasks;
}

/* ---- The jobs, and their time ---- */

static GPtrArray *no_tasks(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
}

static bool is_alike(const struct packed_job *a, const struct packed_job *b) {
    return a->nodes == b->nodes && a->cores == b->cores && a->gpus == b->gpus &&
           a->limit == b->limit && a->is_follow_up == b->is_follow_up;
}

/* A task that stands alone joins the array before it, if that asks for the same. */
static void add_task(GArray *jobs, struct packed_job job, GPtrArray *points, uint64_t max_array) {
    struct packed_job *last =
        jobs->len ? &g_array_index(jobs, struct packed_job, jobs->len - 1) : NULL;
    if (last && is_alike(last, &job) && last->tasks->len < max_array) {
        job.tasks = last->tasks;
        last->may_run_out |= job.may_run_out;
    } else {
        job.tasks = no_tasks();
        g_array_append_val(jobs, job);
    }
    g_ptr_array_add(job.tasks, g_ptr_array_ref(points));
}

/* Work whose time is a guess gets no less than the usual time. */
static double limit_for(double seconds, bool is_guessed, const struct partition *partition) {
    const double usual = partition->settings.seconds;
    return is_guessed && seconds <= job_planned_seconds(usual) ? usual : job_limit_for(seconds);
}

/* A task that no one job has time for is followed by further jobs, while `spare` slots last. */
static void add_jobs(GArray *jobs, const struct job_group *group, const struct schedule *schedule,
                     const struct partition *partition, uint64_t *spare) {
    const double most = longest_limit(partition, group->nodes);
    g_autoptr(GPtrArray) tasks = fill_tasks(group, schedule, most);
    for (guint i = 0; i < tasks->len; i++) {
        const struct work *task = tasks->pdata[i];
        const uint64_t wanted = follow_ups_of(task), follow_ups = MIN(wanted, *spare);
        *spare -= follow_ups;
        for (uint64_t before = 0; before <= follow_ups; before++) {
            const double seconds =
                before ? task->seconds * (1 - (double)before / task->jobs) : task->seconds;
            const double limit =
                limit_for(fmax(seconds, task->longest), task->is_guessed, partition);
            const struct packed_job job = {
                .nodes = group->nodes,
                .cores = group->cores,
                .gpus = group->gpus,
                .limit = before < wanted ? most : fmin(limit, most),
                .is_mixed = group->is_mixed,
                .is_follow_up = before > 0,
                .may_run_out =
                    before == follow_ups && (follow_ups < wanted || (!wanted && seconds > most))};
            add_task(jobs, job, task->points, follow_ups ? 1 : partition->max_array);
        }
    }
}

static void job_clear(struct packed_job *job) {
    g_ptr_array_unref(job->tasks);
}

GArray *pack_jobs(const GPtrArray *points, const struct schedule *schedule,
                  const struct partition *partition, uint64_t slots) {
    g_autoptr(GArray) groups = group_points(points, schedule, partition);
    while (groups->len > MAX(slots, 1))
        join_cheapest(groups);
    for (guint i = 0; i < groups->len; i++)
        bundle_points(group_at(groups, i), schedule, partition);
    uint64_t spare = share_slots(groups, slots, partition->settings.seconds);
    GArray *jobs = g_array_new(false, false, sizeof(struct packed_job));
    g_array_set_clear_func(jobs, (GDestroyNotify)job_clear);
    for (guint i = 0; i < groups->len; i++)
        add_jobs(jobs, group_at(groups, i), schedule, partition, &spare);
    return jobs;
}

void pack_add_build(GArray *jobs, GPtrArray *builds, const struct partition *partition) {
    /* It leaves the GPUs of its node to others, and most of the cores with them. */
    const uint64_t share = MAX(partition->capacity.gpus, 1);
    const struct packed_job job = {.nodes = MAX(partition->min_nodes, 1),
                                   .cores = MAX(partition->capacity.cores / share, 1),
                                   .tasks = no_tasks(),
                                   .limit = partition->settings.seconds,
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
static void print_with_remarks(const struct table *table, const GArray *jobs) {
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
        if (job && job->is_follow_up)
            puts("       (runs only if the job above leaves work)");
        if (job && job->may_run_out)
            puts("       (may run out of time; submit again for the rest)");
    }
}

static void add_row(struct table *table, const struct packed_job *job,
                    const struct partition *partition, struct bill *bill) {
    /* A whole node is charged whole, even where cores_per_node uses less of it. */
    const uint64_t held =
        job_is_exclusive(job, partition) ? MAX(job->cores, partition->widest) : job->cores;
    const double hours = (double)(job->tasks->len * job->nodes) * job->limit / 3600;
    g_autofree char *limit = slurm_format_time(job->limit);
    table_add(table, cell_count(job->tasks->len));
    table_add(table, cell_count(job->nodes));
    table_add(table, cell_count(held));
    table_add(table, job->is_build ? cell_text("build") : cell_count(points_of(job)));
    table_add_text(table, limit);
    table_add_printf(table, "%.1f", hours);
    table_add_printf(table, "%.1f", hours * (double)held);
    if (partition_asks_for_gpus(partition))
        table_add_printf(table, "%.1f", hours * (double)job->gpus);
    bill->jobs += job->tasks->len;
    bill->node_hours += hours;
    bill->core_hours += hours * (double)held;
    bill->gpu_hours += hours * (double)job->gpus;
}

void pack_print(const GArray *jobs, const struct partition *partition, struct bill *bill) {
    static const struct table_column columns[] = {
        {.heading = "jobs"},       {.heading = "nodes"},
        {.heading = "cores each"}, {.heading = "points"},
        {.heading = "time limit"}, {.heading = "node-hours"},
        {.heading = "core-hours"}, {0}};
    g_autoptr(Table) table = table_create(NULL, NULL);
    table_add_columns(table, columns);
    if (partition_asks_for_gpus(partition))
        table_add_headings(table, "GPU-hours", NULL);
    for (guint i = 0; i < jobs->len; i++)
        add_row(table, &g_array_index(jobs, struct packed_job, i), partition, bill);
    print_with_remarks(table, jobs);
}

void pack_print_total(const struct bill *bill, const struct partition *of_report) {
    const double report =
        (double)MAX(of_report->min_nodes, 1) * pack_report_seconds(of_report) / 3600;
    printf("%u job%s and one for the report: at most %.1f core-hours, or %.1f node-hours",
           bill->jobs, text_plural(bill->jobs), bill->core_hours + report,
           bill->node_hours + report / (double)MAX(of_report->capacity.cores, 1));
    if (bill->gpu_hours > 0)
        printf(", and %.1f GPU-hours", bill->gpu_hours);
    puts(".");
}
