/* Where launches run. Each kind of allocation is a row of `kinds`, at the end. */
#include "jobs/allocation/allocation.h"

#include <math.h>

#include "common/error.h"
#include "common/gpu_pool.h"
#include "common/machine.h"
#include "common/number.h"
#include "jobs/slurm/commands.h"

/* ---- This machine ---- */

static bool machine_enter(struct allocation *allocation) {
    *allocation = (struct allocation){.nodes = 1, .deadline = INFINITY, .is_on_node = true};
    return true;
}

static bool machine_describe(struct allocation *allocation, G_GNUC_UNUSED GError **error) {
    const struct machine_cpus here = machine_cpus();
    allocation->cpus = here.threads;
    allocation->cores = here.cores;
    allocation->has_slow_cores = here.has_slow_cores;
    allocation->cpus_per_core = MAX(allocation->cpus / allocation->cores, 1);
    const bool has_quota = machine_cpu_quota() < g_get_num_processors();
    allocation->capacity =
        (struct capacity){.name = has_quota ? "this machine under its CPU quota" : "this machine",
                          .nodes = 1,
                          .cores = allocation->cores,
                          .threads = allocation->cpus,
                          .gpus = gpu_pool_size(),
                          .memory = machine_memory(),
                          .is_here = true};
    return true;
}

/* ---- A SLURM job ---- */

/* Sets the deadline, the sharing and the constraint, if SLURM answers. */
static void slurm_ask_queue(struct allocation *allocation) {
    /* The id of an array's last task also stands for the whole array, so each line gives its own.
     */
    const char *const arguments[] = {"squeue", "--noheader",    "--format=%A %L %h %f",
                                     "--jobs", allocation->job, NULL};
    const double now = (double)g_get_monotonic_time() / G_USEC_PER_SEC;
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) lines = slurm_call(NULL, arguments, &error);
    for (char **line = lines; line && *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, " ", 4);
        double seconds = 0;
        if (g_strv_length(fields) < 4 || !g_str_equal(fields[0], allocation->job) ||
            !slurm_parse_time(fields[1], &seconds))
            continue;
        allocation->deadline = now + seconds;
        allocation->sharing = g_str_equal(fields[2], "NO") ? SHARING_NONE : SHARING_ALLOWED;
        allocation->constraint = g_intern_string(g_str_equal(fields[3], "(null)") ? "" : fields[3]);
        return;
    }
    message("This job's time limit is unknown, so it may end in mid-launch%s%s", error ? ": " : ".",
            error ? error->message : "");
}

/* Each kind of node has a line such as "Nodes=n1 CPU_IDs=0-3 GRES=gpu:a100:2(IDX:0-1)". No variable
 * tells of other nodes than the first, or of any after salloc. */
static uint64_t slurm_ask_gpus(const char *job) {
    const char *const arguments[] = {"scontrol", "--details", "show", "job", job, NULL};
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) lines = slurm_call(NULL, arguments, &error);
    g_autoptr(GRegex) form = g_regex_new("[=,]gpu(?::[^:(]+)?:(\\d+)\\(", G_REGEX_RAW, 0, NULL);
    uint64_t fewest = UINT64_MAX;
    bool is_ours = false; /* as the other tasks of an array may be shown too */
    for (char **line = lines; line && *line; line++) {
        if (g_str_has_prefix(*line, "JobId="))
            is_ours = strtoull(*line + strlen("JobId="), NULL, 10) == strtoull(job, NULL, 10);
        if (!is_ours || !g_str_has_prefix(g_strchug(*line), "Nodes="))
            continue;
        g_auto(GStrv) parts = g_regex_split(form, *line, 0); /* the counts are every other one */
        uint64_t gpus = 0;
        for (guint i = 1; i < g_strv_length(parts); i += 2)
            gpus += g_ascii_strtoull(parts[i], NULL, 10);
        fewest = MIN(fewest, gpus);
    }
    if (error)
        message("This job's GPUs are unknown: %s", error->message);
    return fewest == UINT64_MAX ? 0 : fewest;
}

/* Of the node with fewest. A batch script knows without asking that its job has none. */
static uint64_t slurm_gpus(void) {
    static uint64_t gpus;
    static bool has_asked;
    const char *job = g_getenv("SLURM_JOB_ID");
    if (!has_asked && job &&
        (g_getenv("SLURM_JOB_GPUS") || g_getenv("SLURM_STEP_ID") || !g_getenv("SLURMD_NODENAME")))
        gpus = slurm_ask_gpus(job);
    has_asked = true;
    return gpus;
}

static bool slurm_enter(struct allocation *allocation) {
    const char *job = g_getenv("SLURM_JOB_ID"), *cpus = g_getenv("SLURM_JOB_CPUS_PER_NODE");
    const char *nodes = g_getenv("SLURM_JOB_NUM_NODES");
    if (!job || !cpus || !nodes || !*cpus)
        return false;
    *allocation = (struct allocation){.job = job,
                                      .hosts = g_getenv("SLURM_JOB_NODELIST"),
                                      .partition = g_getenv("SLURM_JOB_PARTITION"),
                                      .launcher = "srun",
                                      .nodes = MAX(g_ascii_strtoull(nodes, NULL, 10), 1),
                                      .cpus = UINT64_MAX,
                                      .deadline = INFINITY,
                                      .is_on_node = g_getenv("SLURMD_NODENAME") != NULL,
                                      .is_in_step = g_getenv("SLURM_STEP_ID") != NULL};
    g_auto(GStrv) groups = g_strsplit(cpus, ",", -1); /* 96(x3),48 */
    for (char **group = groups; *group; group++)
        allocation->cpus = MIN(allocation->cpus, MAX(g_ascii_strtoull(*group, NULL, 10), 1));
    slurm_ask_queue(allocation);
    return true;
}

/* SLURM's CPUs are cores at some clusters, and hardware threads at others. They are threads if
 * this node shows fewer cores than the job has CPUs. */
static struct nodes slurm_private_nodes(const struct allocation *allocation,
                                        struct machine_cpus here) {
    const uint64_t per_core =
        here.cores && allocation->cpus > here.cores ? here.threads / here.cores : 1;
    if (!allocation->is_on_node)
        message("This cluster hides its nodes (PrivateData), so each CPU of the job is taken for a "
                "core.");
    return slurm_assume_nodes(allocation->nodes, MAX(allocation->cpus / per_core, 1), per_core);
}

static bool slurm_describe(struct allocation *allocation, GError **error) {
    const char *threads = g_getenv("SLURM_THREADS_PER_CORE"); /* also set by --hint=nomultithread */
    const struct node_request request = {
        .among = allocation->hosts,
        .reserved_cores = "0", /* the job's count of CPUs leaves them out already */
        .threads_per_core = threads ? g_ascii_strtoull(threads, NULL, 10) : 0};
    const struct machine_cpus here =
        allocation->is_on_node ? machine_cpus() : (struct machine_cpus){0};
    allocation->has_slow_cores = here.has_slow_cores;
    struct nodes nodes;
    g_autoptr(GError) refusal = NULL;
    if (!slurm_survey_nodes(&request, &nodes, &refusal)) {
        if (!slurm_is_private(refusal))
            return unfinished(error, "%s", refusal->message);
        nodes = slurm_private_nodes(allocation, here);
    }
    allocation->cpus_per_core = nodes.cpus_per_core;
    allocation->cores = allocation->cpus / nodes.cpus_per_core;
    const uint64_t cpus = MIN(allocation->cpus, nodes.cores * nodes.cpus_per_core);
    allocation->capacity = (struct capacity){
        .name = "the allocation",
        .nodes = allocation->nodes,
        .cores = MAX(cpus / nodes.cpus_per_core, 1),
        .threads = MAX(cpus * nodes.threads_per_core / nodes.cpus_per_core, 1),
        .gpus = slurm_gpus(),
        .memory = allocation->is_on_node ? fmin(nodes.memory, machine_memory()) : nodes.memory,
        .is_here = allocation->is_on_node};
    return true;
}

static char **slurm_clean(char **environment) {
    static const char *const shaping[] = {
        "SLURM_NTASKS",         "SLURM_NPROCS",          "SLURM_NTASKS_PER_NODE",
        "SLURM_CPUS_PER_TASK",  "SRUN_CPUS_PER_TASK",    "SLURM_TRES_PER_TASK",
        "SLURM_DISTRIBUTION",   "SLURM_CPU_BIND",        "SLURM_HINT",
        "SLURM_STEP_NUM_TASKS", "SLURM_LABELIO",         "SLURM_PROCID",
        "SLURM_GPUS",           "SLURM_GPUS_PER_TASK",   "SLURM_GPUS_PER_SOCKET",
        "SLURM_NTASKS_PER_GPU", "SLURM_NTASKS_PER_TRES", "SLURM_CPUS_PER_GPU",
        "SLURM_GPU_BIND",       "SLURM_TRES_BIND"};
    for (size_t i = 0; i < G_N_ELEMENTS(shaping); i++)
        environment = g_environ_unsetenv(environment, shaping[i]);
    /* Else a step asks for GPUs as the job did: in all, by the task, or with --exclusive for none.
     * A variable also reaches the srun that an mpirun starts. */
    if (slurm_gpus())
        environment = g_environ_setenv(environment, "SLURM_GPUS_PER_NODE",
                                       number_count(slurm_gpus()).text, true);
    /* mpirun takes the job's tasks for its slots, though a task may hold many CPUs. */
    const char *cpus = g_getenv("SLURM_JOB_CPUS_PER_NODE");
    return cpus ? g_environ_setenv(environment, "SLURM_TASKS_PER_NODE", cpus, true) : environment;
}

/* ---- The table ---- */

/* We are in the first that can be entered, so this machine comes last. */
static const struct allocation_kind {
    /* False if we are not in one. Else it sets all but `capacity` and what is known of cores. */
    bool (*enter)(struct allocation *allocation);
    bool (*describe)(struct allocation *allocation, GError **error); /* sets those */
    char **(*clean)(char **environment);                             /* may be NULL */
    const char *requeue_variable; /* set only in a job that was requeued; may be NULL */
} kinds[] = {
    {slurm_enter, slurm_describe, slurm_clean, "SLURM_RESTART_COUNT"},
    {machine_enter, machine_describe, NULL, NULL},
};

bool allocation_find(struct allocation *allocation, GError **error) {
    const struct allocation_kind *kind = kinds;
    while (!kind->enter(allocation))
        kind++;
    return kind->describe(allocation, error);
}

struct allocation allocation_current(void) {
    struct allocation allocation;
    g_autoptr(GError) error = NULL;
    if (!allocation_find(&allocation, &error))
        message("This job's nodes are unknown, so it cannot start ranks: %s", error->message);
    return allocation;
}

struct allocation allocation_of_machine(void) {
    struct allocation allocation;
    machine_enter(&allocation);
    machine_describe(&allocation, NULL);
    return allocation;
}

bool allocation_was_requeued(void) {
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (kinds[i].requeue_variable && g_getenv(kinds[i].requeue_variable))
            return true;
    return false;
}

char **allocation_clean_environment(char **environment) {
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (kinds[i].clean)
            environment = kinds[i].clean(environment);
    return environment;
}
