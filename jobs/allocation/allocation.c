/* Where launches run. Each kind of allocation is a row of `kinds`, at the end. */
#include "jobs/allocation/allocation.h"

#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/error.h"
#include "common/files.h"
#include "common/gpu_pool.h"
#include "common/machine.h"
#include "common/number.h"
#include "common/text.h"
#include "jobs/slurm/commands.h"
#include "jobs/system/process.h"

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
                          .memory = machine_memory(),
                          .is_here = true};
    return true;
}

/* ---- Any job ---- */

/* `cause` may be NULL. */
static void tell_unknown_limit(const char *cause) {
    message("This job's time limit is unknown, so it may end in mid-launch%s%s", cause ? ": " : ".",
            cause ? cause : "");
}

/* A scheduler's CPUs are cores at some clusters, and hardware threads at others. They are threads
 * if this node shows fewer cores than the job has CPUs. */
static uint64_t guess_cpus_per_core(const struct allocation *allocation, struct machine_cpus here) {
    return here.cores && allocation->cpus > here.cores ? here.threads / here.cores : 1;
}

/* ---- A SLURM job ---- */

/* Sets the deadline, the sharing and the constraint, if SLURM answers. */
static void slurm_ask_queue(struct allocation *allocation) {
    /* The id of an array's last task also stands for the whole array, so each line gives its own.
     */
    const char *const arguments[] = {"squeue", "--noheader",    "--format=%A %L %h %f",
                                     "--jobs", allocation->job, NULL};
    const double now = spawn_clock();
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
    tell_unknown_limit(error ? error->message : NULL);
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
    allocation->is_slurm_batch = allocation->is_on_node && !allocation->is_in_step;
    g_auto(GStrv) groups = g_strsplit(cpus, ",", -1); /* 96(x3),48 */
    for (char **group = groups; *group; group++)
        allocation->cpus = MIN(allocation->cpus, MAX(g_ascii_strtoull(*group, NULL, 10), 1));
    slurm_ask_queue(allocation);
    return true;
}

static struct nodes slurm_private_nodes(const struct allocation *allocation,
                                        struct machine_cpus here) {
    const uint64_t per_core = guess_cpus_per_core(allocation, here);
    if (!allocation->is_on_node)
        message("This cluster hides its nodes (PrivateData), so each CPU of the job is taken for a "
                "core.");
    return slurm_assume_nodes(allocation->nodes, MAX(allocation->cpus / per_core, 1), per_core);
}

static const char *slurm_host_names(const char *hosts) {
    const char *const arguments[] = {"scontrol", "show", "hostnames", hosts, NULL};
    g_auto(GStrv) lines = slurm_call(NULL, arguments, NULL);
    g_autofree char *names = lines ? g_strjoinv(",", lines) : NULL;
    return g_intern_string(names);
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
    allocation->host_names = allocation->nodes > 2 ? slurm_host_names(allocation->hosts) : NULL;
    allocation->cpus_per_core = nodes.cpus_per_core;
    allocation->cores = allocation->cpus / nodes.cpus_per_core;
    const uint64_t cpus = MIN(allocation->cpus, nodes.cores * nodes.cpus_per_core);
    allocation->capacity = (struct capacity){
        .name = "the allocation",
        .nodes = allocation->nodes,
        .cores = MAX(cpus / nodes.cpus_per_core, 1),
        .threads = MAX(cpus * nodes.threads_per_core / nodes.cpus_per_core, 1),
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
    if (g_getenv("SLURM_STEP_ID")) /* or an mpirun's srun would wait for that step to end */
        environment = g_environ_setenv(environment, "SLURM_OVERLAP", "1", true);
    /* mpirun takes the job's tasks for its slots, though a task may hold many CPUs. */
    const char *cpus = g_getenv("SLURM_JOB_CPUS_PER_NODE");
    return cpus ? g_environ_setenv(environment, "SLURM_TASKS_PER_NODE", cpus, true) : environment;
}

/* ---- What PBS, Grid Engine and Flux share ---- */

static bool enter_on_node(struct allocation *allocation, const char *job) {
    *allocation = (struct allocation){
        .job = job, .nodes = 1, .cpus = 1, .deadline = INFINITY, .is_on_node = true};
    return job;
}

/* What a scheduler's command prints. */
static char *ask(const char *const *arguments, GError **error) {
    enum { TIMEOUT_SECONDS = 90 };
    g_autoptr(Process) process =
        process_run(&(struct process_request){.arguments = arguments, .timeout = TIMEOUT_SECONDS});
    if (process_succeeded(process))
        return g_strdup(g_strstrip(process->out->str));
    g_autofree char *cause = process_cause(process);
    unfinished(error, "%s failed: %s", arguments[0], cause);
    return NULL;
}

/* The seconds in "3600" or "01:00:00" after a pattern; infinite without such a time or a text. */
static double seconds_after(const char *pattern, const char *text) {
    g_autofree char *whole = g_strconcat(pattern, "(\\d[\\d:.]*)", NULL);
    g_autofree char *time = text ? text_capture(whole, text) : NULL;
    g_auto(GStrv) parts = g_strsplit(time ? time : "inf", ":", -1);
    double seconds = 0;
    for (char **part = parts; *part; part++)
        seconds = seconds * 60 + g_ascii_strtod(*part, NULL);
    return seconds;
}

/* Of a file that the scheduler wrote when it started the job. */
static double age_of(const char *path) {
    struct stat about;
    return stat(path, &about) == 0 ? fmax(difftime(time(NULL), about.st_mtime), 0) : 0;
}

/* Each line has a host, and then its slots unless that is one. A host may come again. Gives the
 * slots in all, or 0 after an error. */
static uint64_t read_host_file(struct allocation *allocation, const char *path, GError **error) {
    enum { LARGEST_FILE = 1 << 26 };
    g_autofree char *text = text_read_file(path, LARGEST_FILE, error);
    if (!text)
        return 0;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(Record) hosts = record_create();
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) words = g_strsplit(g_strstrip(*line), " ", 3);
        if (words[0])
            record_set_count(hosts, words[0],
                             record_count(hosts, words[0]) +
                                 (words[1] ? MAX(strtoull(words[1], NULL, 10), 1) : 1));
    }
    if (!record_size(hosts))
        return bad_input(error, "%s, which should list this job's nodes, is empty", path);
    g_autoptr(GString) names = g_string_new(NULL);
    uint64_t all = 0, fewest = UINT64_MAX;
    for (size_t i = 0; i < record_size(hosts); i++) {
        const char *name = record_name_at(hosts, i);
        g_string_append_printf(names, "%s%s", i ? "," : "", name);
        all += record_count(hosts, name);
        fewest = MIN(fewest, record_count(hosts, name));
    }
    allocation->hosts = allocation->host_names = g_intern_string(names->str);
    allocation->nodes = record_size(hosts);
    allocation->cpus = allocation->slots = fewest;
    return all;
}

/* Apart from their CPUs, all nodes are taken to be like this one. */
static bool describe_like_here(struct allocation *allocation) {
    const struct machine_cpus here = machine_cpus();
    allocation->has_slow_cores = here.has_slow_cores;
    allocation->cpus_per_core = guess_cpus_per_core(allocation, here);
    allocation->cores = allocation->cpus / allocation->cpus_per_core;
    const uint64_t held = allocation->cores * here.threads / here.cores;
    allocation->sharing =
        held < (uint64_t)sysconf(_SC_NPROCESSORS_ONLN) ? SHARING_ALLOWED : SHARING_NONE;
    allocation->capacity = (struct capacity){.name = "the allocation",
                                             .nodes = allocation->nodes,
                                             .cores = allocation->cores,
                                             .threads = allocation->cpus,
                                             .memory = machine_memory(),
                                             .is_here = true,
                                             .hides_hosts = true};
    return true;
}

/* Many an mpirun was built without these schedulers, and would try ssh. What the site has set
 * stays. */
static char **use_remote_shell(char **environment) {
    static const struct {
        const char *program, *method;
    } variables[] = {{"OMPI_MCA_plm_rsh_agent", NULL},
                     {"PRTE_MCA_plm_ssh_agent", NULL},
                     {"HYDRA_LAUNCHER_EXEC", "HYDRA_LAUNCHER"},
                     {"I_MPI_HYDRA_BOOTSTRAP_EXEC", "I_MPI_HYDRA_BOOTSTRAP"}};
    g_autofree char *shell = files_beside_program("../lib/shoal/remote-shell");
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        const char *method = variables[i].method;
        if (!method || !g_getenv(method))
            environment = g_environ_setenv(environment, variables[i].program, shell, false);
        if (method)
            environment = g_environ_setenv(environment, method, "rsh", false);
    }
    return environment;
}

/* ---- A PBS job ---- */

static bool pbs_enter(struct allocation *allocation) {
    return enter_on_node(allocation, g_getenv("PBS_NODEFILE") ? g_getenv("PBS_JOBID") : NULL);
}

/* The file has a line for each of `mpiprocs`, which may be fewer than the CPUs. The server hears of
 * the time used only every few minutes. */
static bool pbs_describe(struct allocation *allocation, GError **error) {
    const char *path = g_getenv("PBS_NODEFILE"), *threads = g_getenv("NCPUS");
    const uint64_t lines = read_host_file(allocation, path, error);
    if (!lines)
        return false;
    g_autoptr(GError) trouble = NULL;
    g_autofree char *job = ask((const char *[]){"qstat", "-f", allocation->job, NULL}, &trouble);
    g_autofree char *cpus = job ? text_capture("Resource_List.ncpus = (\\d+)", job) : NULL;
    allocation->cpus =
        MAX(allocation->slots, cpus      ? allocation->slots * strtoull(cpus, NULL, 10) / lines
                               : threads ? strtoull(threads, NULL, 10)
                                         : 0);
    const double used = seconds_after("resources_used.walltime = ", job);
    allocation->deadline = spawn_clock() + seconds_after("Resource_List.walltime = ", job) -
                           fmax(age_of(path), isinf(used) ? 0 : used);
    if (trouble)
        tell_unknown_limit(trouble->message);
    return describe_like_here(allocation);
}

static char **pbs_clean(char **environment) {
    return g_getenv("PBS_NODEFILE") ? use_remote_shell(environment) : environment;
}

/* ---- A Grid Engine job ---- */

static bool grid_engine_enter(struct allocation *allocation) {
    return enter_on_node(allocation, g_getenv("SGE_JOB_SPOOL_DIR") ? g_getenv("JOB_ID") : NULL);
}

/* A job without a parallel environment has one slot. Both the job and its queue may have a hard
 * limit, and a soft one at which it is told to stop. */
static bool grid_engine_describe(struct allocation *allocation, GError **error) {
    const char *hosts = g_getenv("PE_HOSTFILE");
    if (hosts && !read_host_file(allocation, hosts, error))
        return false;
    g_autoptr(GError) trouble = NULL;
    g_autofree char *job = ask((const char *[]){"qstat", "-j", allocation->job, NULL}, &trouble);
    g_autofree char *instance = g_strjoin("@", g_getenv("QUEUE"), g_get_host_name(), NULL);
    g_autofree char *queue = ask((const char *[]){"qconf", "-sq", instance, NULL}, NULL);
    g_autofree char *config = g_build_filename(g_getenv("SGE_JOB_SPOOL_DIR"), "config", NULL);
    const double limit =
        fmin(fmin(seconds_after("^hard resource_list:.*\\bh_rt=", job),
                  seconds_after("^hard resource_list:.*\\bs_rt=", job)),
             fmin(seconds_after("^h_rt +", queue), seconds_after("^s_rt +", queue)));
    allocation->deadline = spawn_clock() + limit - age_of(config);
    if (trouble && isinf(limit))
        tell_unknown_limit(trouble->message);
    return describe_like_here(allocation);
}

static char **grid_engine_clean(char **environment) {
    return g_getenv("PE_HOSTFILE") ? use_remote_shell(environment) : environment;
}

/* ---- A Flux instance, as `flux batch` or `flux alloc` starts it ---- */

/* A task of `flux run` has only what it was given on its node. */
static bool flux_enter(struct allocation *allocation) {
    const bool is_inside =
        enter_on_node(allocation, g_getenv("FLUX_JOB_ID") ? NULL : g_getenv("FLUX_ENCLOSING_ID"));
    allocation->launcher = "flux";
    return is_inside;
}

/* Flux confines a batch script to the job's cores on its node. */
static bool flux_describe(struct allocation *allocation, GError **error) {
    g_autofree char *size = ask((const char *[]){"flux", "getattr", "size", NULL}, error);
    if (!size)
        return false;
    g_autofree char *hosts = ask((const char *[]){"flux", "getattr", "hostlist", NULL}, NULL);
    g_autoptr(GError) trouble = NULL;
    g_autofree char *left = ask((const char *[]){"flux", "job", "timeleft", NULL}, &trouble);
    allocation->nodes = MAX(strtoull(size, NULL, 10), 1);
    allocation->hosts = g_intern_string(hosts);
    allocation->cpus = machine_cpus().threads;
    if (trouble)
        tell_unknown_limit(trouble->message);
    else if (seconds_after("^", left) < UINT_MAX) /* which stands for no limit */
        allocation->deadline = spawn_clock() + seconds_after("^", left);
    return describe_like_here(allocation);
}

/* ---- The table ---- */

/* We are in the first that can be entered, so this machine comes last. SLURM comes first,
 * since it may set PBS's variables too, and Flux hides it from an instance within its job. */
static const struct allocation_kind {
    /* False if we are not in one. Else it sets what it can without fail. */
    bool (*enter)(struct allocation *allocation);
    bool (*describe)(struct allocation *allocation, GError **error); /* sets the rest */
    char **(*clean)(char **environment);                             /* may be NULL */
    const char *requeue_variable; /* set only in a job that was requeued; may be NULL */
    const char *name, *command; /* by which a site is known to have another scheduler than SLURM */
} kinds[] = {
    {slurm_enter, slurm_describe, slurm_clean, .requeue_variable = "SLURM_RESTART_COUNT"},
    {flux_enter, flux_describe, .name = "Flux", .command = "flux"},
    {pbs_enter, pbs_describe, pbs_clean, .name = "PBS", .command = "pbsnodes"},
    {grid_engine_enter, grid_engine_describe, grid_engine_clean, .name = "Grid Engine",
     .command = "qconf"},
    {machine_enter, .describe = machine_describe},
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

uint64_t allocation_gpus(const struct allocation *allocation) {
    return allocation->job && g_getenv("SLURM_JOB_ID") ? slurm_gpus() : gpu_pool_size();
}

char **allocation_host_names(const struct allocation *allocation) {
    const char *names = allocation->host_names ? allocation->host_names
                        : allocation->hosts && !allocation->capacity.hides_hosts
                            ? slurm_host_names(allocation->hosts)
                            : g_get_host_name();
    if (!names)
        message("SLURM does not name the nodes of this job, so `hosts` cannot use them.");
    return g_strsplit(names ? names : "", ",", -1);
}

struct record *allocation_absent_hosts(const struct allocation *allocation) {
    g_autoptr(GError) error = NULL;
    struct record *nodes = slurm_node_states(allocation->partition, allocation->constraint, &error);
    g_auto(GStrv) ours = nodes ? allocation_host_names(allocation) : NULL;
    for (char **name = ours; name && *name; name++)
        record_unset(nodes, *name);
    if (error)
        message("It is unknown which nodes are untested: %s", error->message);
    return nodes;
}

bool allocation_was_requeued(void) {
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (kinds[i].requeue_variable && g_getenv(kinds[i].requeue_variable))
            return true;
    return false;
}

const char *allocation_other_scheduler(void) {
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autofree char *path = kinds[i].command ? g_find_program_in_path(kinds[i].command) : NULL;
        if (path)
            return kinds[i].name;
    }
    return NULL;
}

char **allocation_clean_environment(char **environment) {
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (kinds[i].clean)
            environment = kinds[i].clean(environment);
    return environment;
}
