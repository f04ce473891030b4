/* What starts ranks: srun or an mpirun, found by trying. */
#include "jobs/launch/launcher.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "common/error.h"
#include "common/files.h"
#include "common/machine.h"
#include "jobs/system/guard.h"
#include "jobs/system/process.h"
#include "jobs/system/spawn.h"

enum dialect { DIALECT_SRUN, DIALECT_OPEN_MPI, DIALECT_HYDRA, DIALECT_STANDARD };

enum { PROBE_SECONDS = 60 };

struct launcher {
    char *name;
    char **words;
    enum dialect dialect;
    struct allocation allocation;
    uint64_t cores, cpus; /* ours, on a node */
};

G_GNUC_PRINTF(2, 3)
static void add(GPtrArray *words, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_auto(GStrv) parts = g_strsplit(text, " ", -1);
    for (char **part = parts; *part; part++)
        g_ptr_array_add(words, g_strdup(*part));
}

/* Each step gets all it can of its nodes' CPUs, or `spread` would have nothing to spread over.
 * Where an equal share of whole cores is too little for a rank, the step takes the nodes undivided:
 * parts of cores may be waited for for ever, or hold fewer hardware threads than the ranks have
 * threads. */
static void add_srun_words(const struct allocation *allocation, const struct layout *layout,
                           GPtrArray *words) {
    const uint64_t share = allocation->cpus / layout->ranks_per_node;
    const uint64_t whole = share - share % MAX(allocation->cpus_per_core, 1);
    add(words, "--nodes=%" PRIu64 " --ntasks=%" PRIu64, layout->nodes, layout->ranks);
    if (whole < layout->threads)
        add(words, "--overcommit");
    else
        add(words, "--cpus-per-task=%" PRIu64, whole);
    if (layout->ranks == layout->nodes * layout->ranks_per_node)
        add(words, "--ntasks-per-node=%" PRIu64, layout->ranks_per_node);
    add(words, "--distribution=block,NoPack --cpu-bind=none --kill-on-bad-exit=1 --export=ALL");
    if (allocation->is_in_step)
        add(words, "--overlap");
}

static bool names_hosts(char *const *words) {
    while (*words && !g_regex_match_simple("^--?(H|host|hostfile|machinefile)$", *words, 0, 0))
        words++;
    return *words;
}

/* Ranks that Open MPI takes to be oversubscribed yield the CPU while they wait, which changes their
 * latency. So it is told that only when they are, or when a list of hosts sets its slots. */
static void add_open_mpi_words(const struct launcher *launcher, const struct layout *layout,
                               GPtrArray *words) {
    add(words, "--bind-to none%s", geteuid() == 0 ? " --allow-run-as-root" : "");
    if (layout->ranks_per_node > launcher->cpus || names_hosts(launcher->words))
        add(words, "--oversubscribe");
    else if (layout->ranks_per_node > launcher->cores)
        add(words, "--use-hwthread-cpus");
    if (launcher->allocation.job)
        add(words, "--map-by ppr:%" PRIu64 ":node", layout->ranks_per_node);
}

void launcher_add_words(const struct launcher *launcher, const struct layout *layout,
                        GPtrArray *words) {
    for (char **word = launcher->words; *word; word++)
        g_ptr_array_add(words, g_strdup(*word));
    if (launcher->dialect == DIALECT_SRUN) {
        add_srun_words(&launcher->allocation, layout, words);
        return;
    }
    add(words, "-n %" PRIu64, layout->ranks);
    if (launcher->dialect == DIALECT_OPEN_MPI)
        add_open_mpi_words(launcher, layout, words);
    else if (launcher->dialect == DIALECT_HYDRA && launcher->allocation.job)
        add(words, "-ppn %" PRIu64, layout->ranks_per_node);
}

void launcher_add_lone_words(const struct allocation *allocation, GPtrArray *words) {
    if (!allocation->job || allocation->is_on_node)
        return;
    add(words, "srun --mpi=none");
    add_srun_words(allocation, &(struct layout){1, 1, 1, 1}, words);
}

char **launcher_environment(void) {
    static const char *const shaping[] = {
        "SLURM_NTASKS",         "SLURM_NPROCS",       "SLURM_NTASKS_PER_NODE",
        "SLURM_CPUS_PER_TASK",  "SRUN_CPUS_PER_TASK", "SLURM_TRES_PER_TASK",
        "SLURM_DISTRIBUTION",   "SLURM_CPU_BIND",     "SLURM_HINT",
        "SLURM_STEP_NUM_TASKS", "SLURM_LABELIO",      "SLURM_PROCID"};
    char **environment = g_get_environ();
    for (size_t i = 0; i < G_N_ELEMENTS(shaping); i++)
        environment = g_environ_unsetenv(environment, shaping[i]);
    /* mpirun takes the job's tasks for its slots, though a task may hold many CPUs. */
    const char *cpus = g_getenv("SLURM_JOB_CPUS_PER_NODE");
    if (cpus)
        environment = g_environ_setenv(environment, "SLURM_TASKS_PER_NODE", cpus, true);
    /* Intel MPI and MVAPICH bind ranks by themselves, under any launcher. */
    environment = g_environ_setenv(environment, "I_MPI_PIN", "off", true);
    environment = g_environ_setenv(environment, "MV2_ENABLE_AFFINITY", "0", true);
    g_autofree char *programs = files_beside_program(".");
    g_autofree char *path =
        g_strjoin(":", g_getenv("PATH") ? g_getenv("PATH") : "/usr/bin:/bin", programs, NULL);
    return g_environ_setenv(environment, "PATH", path, true);
}

/* All that a program prints when given one flag. */
static char *ask(const char *program, const char *flag, const char *const *environment) {
    const char *const arguments[] = {program, flag, NULL};
    g_autoptr(Process) process = process_run(&(struct process_request){
        .arguments = arguments, .environment = environment, .timeout = PROBE_SECONDS});
    return g_strconcat(process->out->str, process->err->str, NULL);
}

static bool is_srun(const char *program) {
    g_autofree char *name = g_path_get_basename(program);
    return strcmp(name, "srun") == 0;
}

static enum dialect dialect_of(const char *program, const char *const *environment) {
    if (is_srun(program))
        return DIALECT_SRUN;
    g_autofree char *version = ask(program, "--version", environment);
    if (strstr(version, "Open MPI") || strstr(version, "OpenRTE"))
        return DIALECT_OPEN_MPI;
    return strstr(version, "HYDRA") || strstr(version, "Intel") ? DIALECT_HYDRA : DIALECT_STANDARD;
}

/* NULL if the launcher works, else what it did. */
static char *probe(const struct launcher *launcher, const char *const *environment) {
    const uint64_t nodes = CLAMP(launcher->allocation.nodes, 1, 2);
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    launcher_add_words(launcher, &(struct layout){nodes, 2, 2 / nodes, 1}, words);
    g_ptr_array_add(words, files_beside_program("shoal-probe"));
    add(words, "ranks=2");
    g_ptr_array_add(words, NULL);
    g_autoptr(Process) process =
        process_run(&(struct process_request){.arguments = (const char *const *)words->pdata,
                                              .environment = environment,
                                              .timeout = PROBE_SECONDS});
    if (strstr(process->out->str, "shoal-probe ranks=1 "))
        return g_strdup("it starts separate runs of one rank each, so it belongs to another MPI");
    if (!process_succeeded(process))
        return process_cause(process);
    return strstr(process->out->str, "shoal-probe ranks=2 ") ? NULL
                                                             : g_strdup("it started no MPI run");
}

static void add_candidates(GPtrArray *candidates, const char *setting, bool in_job,
                           const char *const *environment) {
    static const char *const mpiruns[] = {"mpirun", "mpiexec", "mpirun.openmpi", "mpirun.mpich"};
    const bool is_auto = g_ascii_strcasecmp(setting, "auto") == 0;
    g_auto(GStrv) words = spawn_split_words(setting, NULL);
    const bool names_srun = words && is_srun(words[0]);
    if (!is_auto && (!names_srun || (in_job && strstr(setting, "--mpi")))) {
        g_ptr_array_add(candidates, g_strdup(setting));
        return;
    }
    if (in_job) {
        const char *srun = is_auto ? "srun" : setting;
        g_autofree char *plugins = ask(is_auto ? "srun" : words[0], "--mpi=list", environment);
        if (strstr(plugins, "pmix") && !g_getenv("SLURM_MPI_TYPE"))
            g_ptr_array_add(candidates, g_strconcat(srun, " --mpi=pmix", NULL));
        g_ptr_array_add(candidates, g_strdup(srun));
        if (strstr(plugins, "pmi2"))
            g_ptr_array_add(candidates, g_strconcat(srun, " --mpi=pmi2", NULL));
    }
    /* Outside a job, a sweep's srun is meant for when it is submitted. */
    for (size_t i = 0; (is_auto || !in_job) && i < G_N_ELEMENTS(mpiruns); i++) {
        g_autofree char *path = spawn_find_program(mpiruns[i], environment, NULL);
        if (path)
            g_ptr_array_add(candidates, g_strdup(mpiruns[i]));
    }
}

struct launcher *launcher_find(const char *setting, const struct allocation *allocation,
                               const char *const *environment, GError **error) {
    if (allocation->job && !allocation->cpus_per_core) {
        unfinished(error, "SLURM did not describe the nodes of job %s", allocation->job);
        return NULL;
    }
    const uint64_t cpus = allocation->job ? allocation->cpus : machine_cores(true);
    const uint64_t cores =
        allocation->job ? cpus / allocation->cpus_per_core : machine_cores(false);
    g_autoptr(GPtrArray) candidates = g_ptr_array_new_with_free_func(g_free);
    add_candidates(candidates, setting, allocation->job, environment);
    g_autoptr(GString) faults = g_string_new(candidates->len ? "" : "no mpirun is on the PATH; ");
    for (guint i = 0; i < candidates->len && !guard_stop_is_asked(); i++) {
        g_autoptr(Launcher) launcher = g_new(struct launcher, 1);
        *launcher = (struct launcher){g_strdup(candidates->pdata[i]),
                                      spawn_split_words(candidates->pdata[i], error),
                                      DIALECT_SRUN,
                                      *allocation,
                                      cores,
                                      cpus};
        if (!launcher->words)
            return NULL;
        /* Points run in folders of their own, where a relative path would lead elsewhere. */
        if (strchr(launcher->words[0], '/')) {
            g_autofree char *relative = launcher->words[0];
            launcher->words[0] = g_canonicalize_filename(relative, NULL);
        }
        launcher->dialect = dialect_of(launcher->words[0], environment);
        g_autofree char *fault = probe(launcher, environment);
        if (!fault)
            return g_steal_pointer(&launcher);
        g_string_append_printf(faults, "%s: %s; ", launcher->name, fault);
    }
    failure(error,
            "no launcher starts MPI ranks (%sset launcher in [slurm], or see `shoal doctor`)",
            faults->str);
    return NULL;
}

void launcher_destroy(struct launcher *launcher) {
    if (!launcher)
        return;
    g_free(launcher->name);
    g_strfreev(launcher->words);
    g_free(launcher);
}

const char *launcher_name(const struct launcher *launcher) {
    return launcher->name;
}
