/* What starts ranks. Each kind of launcher is a row of `kinds`, and one is found by trying. */
#include "jobs/allocation/launcher.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "common/error.h"
#include "common/files.h"
#include "jobs/system/guard.h"
#include "jobs/system/mpi.h"
#include "jobs/system/process.h"
#include "jobs/system/spawn.h"

enum { PROBE_SECONDS = 60 };

struct launcher {
    char *name;
    char **words;
    const struct launcher_kind *kind;
    struct allocation allocation;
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

/* All that a program prints when given one flag. */
static char *ask(const char *program, const char *flag, const char *const *environment) {
    const char *const arguments[] = {program, flag, NULL};
    g_autoptr(Process) process = process_run(&(struct process_request){
        .arguments = arguments, .environment = environment, .timeout = PROBE_SECONDS});
    return g_strconcat(process->out->str, process->err->str, NULL);
}

/* ---- srun ---- */

/* Each step gets all it can of its nodes' CPUs, or `spread` would have nothing to spread over.
 * Where an equal share of whole cores is too little for a rank, the step takes the nodes undivided:
 * parts of cores may be waited for for ever, or hold fewer hardware threads than the ranks have
 * threads. */
static void add_srun_words(const struct launcher *launcher, const struct rank_layout *layout,
                           GPtrArray *words) {
    const struct allocation *allocation = &launcher->allocation;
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
    if (layout->hosts)
        add(words, "--nodelist=%s", layout->hosts);
    if (allocation->is_in_step)
        add(words, "--overlap");
}

/* Which of SLURM's plug-ins suits the MPI shows only by trying. */
static void add_srun_commands(const char *command, const char *program,
                              const char *const *environment, GPtrArray *commands) {
    g_autofree char *plugins =
        strstr(command, "--mpi") ? g_strdup("") : ask(program, "--mpi=list", environment);
    if (strstr(plugins, "pmix") && !g_getenv("SLURM_MPI_TYPE"))
        g_ptr_array_add(commands, g_strconcat(command, " --mpi=pmix", NULL));
    g_ptr_array_add(commands, g_strdup(command));
    if (strstr(plugins, "pmi2"))
        g_ptr_array_add(commands, g_strconcat(command, " --mpi=pmi2", NULL));
}

/* ---- flux run ---- */

/* With whole nodes, ranks see all the job's CPUs and GPUs. Only the first form lets them outnumber
 * the cores. */
static void add_flux_words(G_GNUC_UNUSED const struct launcher *launcher,
                           const struct rank_layout *layout, GPtrArray *words) {
    add(words, "--nodes=%" PRIu64 " --exclusive -o cpu-affinity=off", layout->nodes);
    if (layout->ranks == layout->nodes * layout->ranks_per_node)
        add(words, "--tasks-per-node=%" PRIu64, layout->ranks_per_node);
    else
        add(words, "--ntasks=%" PRIu64, layout->ranks);
}

/* Open MPI 5 needs the plug-in flux-pmix. */
static void add_flux_commands(const char *command, const char *program,
                              G_GNUC_UNUSED const char *const *environment, GPtrArray *commands) {
    const char *verb = g_str_equal(command, program) ? " run" : "";
    g_ptr_array_add(commands, g_strconcat(command, verb, NULL));
    if (!strstr(command, "pmi="))
        g_ptr_array_add(commands, g_strconcat(command, verb, " -o pmi=pmix", NULL));
}

/* ---- The mpiruns ---- */

/* The MPI standard's one flag, which is all that we know of a user's own launcher. */
static void add_standard_words(G_GNUC_UNUSED const struct launcher *launcher,
                               const struct rank_layout *layout, GPtrArray *words) {
    add(words, "-n %" PRIu64, layout->ranks);
}

static bool names_hosts(char *const *words) {
    while (*words && !g_regex_match_simple("^--?(H|hosts?|f|hostfile|machinefile)$", *words, 0, 0))
        words++;
    return *words;
}

/* "n1:2,n2:1", or NULL where mpirun does right by itself. Under SLURM it finds the nodes, but fills
 * one after the other, which may leave the last empty. */
static char *ranks_by_host(const struct launcher *launcher, const struct rank_layout *layout) {
    const struct allocation *allocation = &launcher->allocation;
    const bool fills_all = layout->ranks > (layout->nodes - 1) * layout->ranks_per_node;
    if (!layout->hosts && (!allocation->host_names || names_hosts(launcher->words) ||
                           (fills_all && !allocation->slots)))
        return NULL;
    g_auto(GStrv) names =
        g_strsplit(layout->hosts ? layout->hosts : allocation->host_names, ",", -1);
    GString *list = g_string_new(NULL);
    for (uint64_t i = 0; i < layout->nodes && names[i]; i++)
        g_string_append_printf(list, "%s%s:%" PRIu64, i ? "," : "", names[i],
                               layout->ranks / layout->nodes + (i < layout->ranks % layout->nodes));
    return g_string_free(list, false);
}

/* Ranks that Open MPI takes to be oversubscribed yield the CPU while they wait, which changes their
 * latency. So it is told that only when they are, or when a list of hosts sets its slots. */
static void add_open_mpi_words(const struct launcher *launcher, const struct rank_layout *layout,
                               GPtrArray *words) {
    add_standard_words(launcher, layout, words);
    add(words, "--bind-to none%s", geteuid() == 0 ? " --allow-run-as-root" : "");
    const struct allocation *allocation = &launcher->allocation;
    if (layout->ranks_per_node > allocation->cpus || names_hosts(launcher->words))
        add(words, "--oversubscribe");
    else if (allocation->slots && layout->ranks_per_node > allocation->slots)
        add(words, "--oversubscribe --mca mpi_yield_when_idle 0"); /* they do have a CPU each */
    else if (layout->ranks_per_node > allocation->cores)
        add(words, "--use-hwthread-cpus");
    g_autofree char *hosts = ranks_by_host(launcher, layout);
    if (hosts)
        add(words, "--host %s --map-by slot", hosts);
    else if (allocation->job)
        add(words, "--map-by ppr:%" PRIu64 ":node", layout->ranks_per_node);
}

static void add_hydra_words(const struct launcher *launcher, const struct rank_layout *layout,
                            GPtrArray *words) {
    add_standard_words(launcher, layout, words);
    g_autofree char *hosts = ranks_by_host(launcher, layout);
    if (hosts && layout->nodes == 1) /* Intel's would take the count for a part of the name */
        *strrchr(hosts, ':') = '\0';
    if (hosts)
        add(words, "-hosts %s", hosts);
    else if (launcher->allocation.job)
        add(words, "-ppn %" PRIu64, layout->ranks_per_node);
}

/* ---- The table ---- */

/* A launcher is of the first kind that knows it. The last stands for any other. */
static const struct launcher_kind {
    void (*add_words)(const struct launcher *launcher, const struct rank_layout *layout,
                      GPtrArray *words);

    /* An MPI's launcher is known by what its --version prints, since its names may be any MPI's. */
    const char *version;     /* a regular expression */
    const char *programs[4]; /* what `auto` looks for on the PATH */

    /* A scheduler's launcher is known by its name, and works only in that scheduler's jobs. */
    const char *name;
    const char *without_mpi; /* its flags for a program that has no ranks */
    bool hides_nodes;        /* from an mpirun */
    /* Adds the forms of `command` that are worth trying, the best first. */
    void (*add_commands)(const char *command, const char *program, const char *const *environment,
                         GPtrArray *commands);
} kinds[] = {
    {add_srun_words, .name = "srun", .without_mpi = "--mpi=none",
     .add_commands = add_srun_commands},
    {add_flux_words, .name = "flux", .hides_nodes = true, .add_commands = add_flux_commands},
    {add_open_mpi_words, .version = "Open MPI|OpenRTE",
     .programs = {"mpirun", "mpiexec", "mpirun.openmpi"}},
    {add_hydra_words, .version = "HYDRA|Intel", .programs = {"mpirun.mpich"}},
    {.add_words = add_standard_words},
};

/* NULL if the program is no scheduler's launcher. */
static const struct launcher_kind *kind_named(const char *program) {
    g_autofree char *name = program ? g_path_get_basename(program) : NULL;
    for (size_t i = 0; name && i < G_N_ELEMENTS(kinds); i++)
        if (g_strcmp0(kinds[i].name, name) == 0)
            return &kinds[i];
    return NULL;
}

static const struct launcher_kind *kind_of(const char *program, const char *const *environment) {
    if (kind_named(program))
        return kind_named(program);
    g_autofree char *version = ask(program, "--version", environment);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (kinds[i].version && g_regex_match_simple(kinds[i].version, version, G_REGEX_RAW, 0))
            return &kinds[i];
    return &kinds[G_N_ELEMENTS(kinds) - 1];
}

/* ---- Starting programs ---- */

void launcher_add_words(const struct launcher *launcher, const struct rank_layout *layout,
                        GPtrArray *words) {
    for (char **word = launcher->words; *word; word++)
        g_ptr_array_add(words, g_strdup(*word));
    launcher->kind->add_words(launcher, layout, words);
}

void launcher_add_lone_words(const struct allocation *allocation, const char *host,
                             GPtrArray *words) {
    if (allocation->is_on_node)
        return;
    const struct launcher own = {.kind = kind_named(allocation->launcher),
                                 .allocation = *allocation};
    add(words, "%s %s", own.kind->name, own.kind->without_mpi);
    own.kind->add_words(&own, &(struct rank_layout){1, 1, 1, 1, host}, words);
}

char **launcher_environment(void) {
    char **environment = allocation_clean_environment(g_get_environ());
    /* Intel MPI and MVAPICH bind ranks by themselves, under any launcher. */
    environment = g_environ_setenv(environment, "I_MPI_PIN", "off", true);
    environment = g_environ_setenv(environment, "MV2_ENABLE_AFFINITY", "0", true);
    environment = g_environ_setenv(environment, "MVP_ENABLE_AFFINITY", "0", true);
    g_autofree char *programs = files_beside_program(".");
    g_autofree char *path =
        g_strjoin(":", g_getenv("PATH") ? g_getenv("PATH") : "/usr/bin:/bin", programs, NULL);
    return g_environ_setenv(environment, "PATH", path, true);
}

/* ---- Finding one that works ---- */

/* NULL if the launcher works, else what it did. */
static char *probe(const struct launcher *launcher, const char *const *environment) {
    const uint64_t nodes = MIN(launcher->allocation.nodes, 2);
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    launcher_add_words(launcher, &(struct rank_layout){nodes, 2, 2 / nodes, 1, NULL}, words);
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

/* Debian has one program under several names. */
static void add_from_path(const char *const *environment, GPtrArray *commands) {
    g_autofree char *last = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        for (const char *const *program = kinds[i].programs; *program; program++) {
            g_autofree char *path = spawn_find_program(*program, environment, NULL);
            if (!path || (last && files_are_one(last, path)))
                continue;
            g_ptr_array_add(commands, g_strdup(*program));
            g_free(last);
            last = g_steal_pointer(&path);
        }
}

/* Whether the PATH leads to that launcher too, or to the system's choice among Debian's. */
static bool is_on_path(const char *mpiexec, const char *const *environment) {
    g_autofree char *mpirun = spawn_find_program("mpirun", environment, NULL);
    g_autofree char *here = mpirun ? g_path_get_dirname(mpirun) : NULL;
    g_autofree char *there = g_path_get_dirname(mpiexec);
    return mpirun && (g_str_equal(there, "/usr/bin") || files_are_one(here, there));
}

GPtrArray *launcher_commands(const char *setting, const char *library,
                             const struct allocation *allocation, const char *const *environment) {
    GPtrArray *commands = g_ptr_array_new_with_free_func(g_free);
    const bool is_auto = g_ascii_strcasecmp(setting, "auto") == 0;
    g_auto(GStrv) words = spawn_split_words(setting, NULL);
    const struct launcher_kind *named = words ? kind_named(words[0]) : NULL;
    const struct launcher_kind *own = kind_named(allocation->launcher);
    if (!is_auto && !named) {
        g_ptr_array_add(commands, g_strdup(setting));
        return commands;
    }
    if (named && named == own) {
        own->add_commands(setting, words[0], environment, commands);
        return commands;
    }
    /* Outside a job, a sweep's srun is meant for when it is submitted, so it counts as `auto`. */
    if (own)
        own->add_commands(own->name, own->name, environment, commands);
    if (own && own->hides_nodes && allocation->nodes > 1)
        return commands;
    /* Another MPI than ours cannot be probed. Its own launcher is the likeliest to suit it. */
    const bool is_other = library && !mpi_is_shoals(library, environment);
    library = library ? library : mpi_library_of_shoal(environment);
    const char *mpiexec = library ? mpi_launcher_of(library) : NULL;
    if (mpiexec && (is_other || !is_on_path(mpiexec, environment)))
        g_ptr_array_insert(commands, is_other ? 0 : -1,
                           spawn_join_words((const char *[]){mpiexec, NULL}));
    if (!mpiexec || !is_other)
        add_from_path(environment, commands);
    return commands;
}

struct launcher *launcher_create(const char *command, const struct allocation *allocation,
                                 const char *const *environment, GError **error) {
    if (!allocation->cpus_per_core) {
        unfinished(error, "the scheduler did not describe the nodes of job %s", allocation->job);
        return NULL;
    }
    char **words = spawn_split_words(command, error);
    if (!words)
        return NULL;
    /* Points run in folders of their own, where a relative path would lead elsewhere. */
    if (strchr(words[0], '/')) {
        g_autofree char *relative = words[0];
        words[0] = g_canonicalize_filename(relative, NULL);
    }
    const struct launcher launcher = {g_strdup(command), words, kind_of(words[0], environment),
                                      *allocation};
    return g_memdup2(&launcher, sizeof launcher);
}

struct launcher *launcher_find(const char *setting, const struct allocation *allocation,
                               const char *const *environment, GError **error) {
    g_autoptr(GPtrArray) commands = launcher_commands(setting, NULL, allocation, environment);
    g_autoptr(GString) faults = g_string_new(commands->len ? "" : "no mpirun is on the PATH; ");
    for (guint i = 0; i < commands->len && !guard_stop_is_asked(); i++) {
        g_autoptr(Launcher) launcher =
            launcher_create(commands->pdata[i], allocation, environment, error);
        if (!launcher)
            return NULL;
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

bool launcher_can_choose_hosts(const struct launcher *launcher) {
    return launcher->kind->add_words != add_standard_words && !names_hosts(launcher->words);
}

const char *launcher_name(const struct launcher *launcher) {
    return launcher->name;
}
