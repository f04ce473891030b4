/* Calls to SLURM's commands, the forms in which they write, and what they say of nodes. */
#include "jobs/slurm/commands.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "common/error.h"
#include "common/number.h"
#include "common/text.h"
#include "jobs/system/process.h"
#include "jobs/system/spawn.h"

/* ---- Calls ---- */

bool slurm_is_installed(void) {
    g_autofree char *sbatch = spawn_find_program("sbatch", NULL, NULL);
    return sbatch;
}

static bool has_any_prefix(const char *text, const char *const *prefixes) {
    while (*prefixes && !g_str_has_prefix(text, *prefixes))
        prefixes++;
    return *prefixes;
}

/* A job's own variables would leak into the jobs that it submits, SBATCH_ ones outrank a script's
 * lines, and the rest filter what is listed or cancelled. */
static char **clean_environment(const char *cluster) {
    static const char *const harmful[] = {"SLURM_", "SRUN_",    "SBATCH_", "SQUEUE_",
                                          "SINFO_", "SCANCEL_", NULL};
    static const char *const needed[] = {"SLURM_CONF",
                                         "SLURM_CLUSTERS=", "SLURM_JWT=", "SLURM_MPI_TYPE=", NULL};
    GPtrArray *kept = g_ptr_array_new();
    g_auto(GStrv) all = g_get_environ();
    for (char **variable = all; *variable; variable++)
        if (!has_any_prefix(*variable, harmful) || has_any_prefix(*variable, needed))
            g_ptr_array_add(kept, g_strdup(*variable));
    g_ptr_array_add(kept, NULL);
    char **environment = (char **)g_ptr_array_free(kept, false);
    return cluster ? g_environ_setenv(environment, "SLURM_CLUSTERS", cluster, true) : environment;
}

char **slurm_call(const char *cluster, const char *const *arguments, GError **error) {
    enum { TIMEOUT_SECONDS = 90 };
    g_auto(GStrv) environment = clean_environment(cluster);
    g_autoptr(Process) process =
        process_run(&(struct process_request){.arguments = arguments,
                                              .environment = (const char *const *)environment,
                                              .timeout = TIMEOUT_SECONDS,
                                              .keeps_all = true});
    if (process_succeeded(process))
        return g_strsplit(g_strchomp(process->out->str), "\n", -1);
    /* SLURM gives its reason on one line and the consequence on the next, and some on stdout. */
    char *said = g_strstrip(process->err->len ? process->err->str : process->out->str);
    g_autofree char *cause = process->ending == PROCESS_EXITED && *said
                                 ? text_one_line(g_strdelimit(said, "\n", ' '))
                                 : process_cause(process);
    unfinished(error, "%s failed: %s", arguments[0], cause);
    return NULL;
}

bool slurm_unclear(const char *command, char *const *lines, GError **error) {
    if (!*lines)
        return unfinished(error, "%s gave no clear answer: it printed nothing", command);
    g_autofree char *said = text_one_line(*lines);
    g_autofree char *start = g_utf8_make_valid(said, (gssize)MIN(strlen(said), 80));
    return unfinished(error, "%s gave no clear answer: it printed \"%s\"", command, start);
}

bool slurm_is_private(const GError *error) {
    return strstr(error->message, "Access/permission denied");
}

/* A node's Reason or Comment may look like fields, but comes after those that count. */
static struct record *read_fields(const char *line) {
    struct record *fields = record_create();
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    for (char **word = words; *word; word++) {
        g_auto(GStrv) pair = g_strsplit(*word, "=", 2);
        if (g_strv_length(pair) == 2 && !record_get(fields, pair[0]))
            record_set(fields, pair[0], pair[1]);
    }
    return fields;
}

GPtrArray *slurm_show(const char *cluster, const char *kind, const char *name,
                      const char *const *needed, GError **error) {
    const char *const arguments[] = {"scontrol", "--all", "--oneliner", "show", kind, name, NULL};
    g_auto(GStrv) lines = slurm_call(cluster, arguments, error);
    if (!lines)
        return NULL;
    g_autofree char *command = g_strconcat("scontrol show ", kind, NULL);
    g_autoptr(GPtrArray) shown = g_ptr_array_new_with_free_func((GDestroyNotify)record_destroy);
    for (char **line = lines; *line; line++) {
        if (!g_str_has_prefix(*line, needed[0]))
            continue; /* a notice of the cluster's */
        struct record *fields = read_fields(*line);
        g_ptr_array_add(shown, fields);
        for (const char *const *field = needed; *field; field++)
            if (!record_get(fields, *field)) {
                slurm_unclear(command, line, error);
                return NULL;
            }
    }
    return shown->len || slurm_unclear(command, lines, error) ? g_steal_pointer(&shown) : NULL;
}

/* The heading tells an empty queue from no answer, and the last mark a whole line from a cut one.
 */
GPtrArray *slurm_list_jobs(const char *cluster, const char *fields, GError **error) {
    g_autoptr(GString) format = g_string_new("--format=");
    for (const char *field = fields; *field; field++)
        g_string_append_printf(format, "%%%c\t", *field);
    g_string_append_c(format, '$');
    const struct number_text user = number_count(getuid());
    const char *const arguments[] = {"squeue",  "--all",     "--array", "--user",
                                     user.text, format->str, NULL};
    g_auto(GStrv) lines = slurm_call(cluster, arguments, error);
    if (!lines)
        return NULL;
    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    char **line = lines;
    while (*line && !g_str_has_prefix(*line, "JOBID\t"))
        line++;
    if (!*line) {
        slurm_unclear("squeue", lines, error);
        return NULL;
    }
    for (; *line; line++) {
        if (!g_regex_match_simple("^[0-9][0-9_+]*(\t|$)", *line, G_REGEX_RAW, 0))
            continue; /* a notice of the cluster's */
        char **job = g_strsplit(*line, "\t", -1);
        g_ptr_array_add(jobs, job);
        if (g_strv_length(job) < strlen(fields) || (!line[1] && !g_str_has_suffix(*line, "\t$"))) {
            slurm_unclear("squeue", line, error);
            return NULL;
        }
    }
    return g_steal_pointer(&jobs);
}

/* ---- Times and ids ---- */

bool slurm_parse_time(const char *text, double *seconds) {
    *seconds = INFINITY;
    if (g_ascii_strcasecmp(text, "UNLIMITED") == 0 || g_ascii_strcasecmp(text, "INFINITE") == 0)
        return true;
    if (!g_regex_match_simple("^([0-9]{1,9}-)?[0-9]{1,9}(:[0-9]{1,9}){0,2}$", text, 0, 0))
        return false;
    static const double units[] = {86400, 3600, 60, 1};
    g_auto(GStrv) parts = g_strsplit_set(text, "-:", -1);
    const size_t first = strchr(text, '-') ? 0 : g_strv_length(parts) == 3 ? 1 : 2;
    *seconds = 0;
    for (size_t i = 0; parts[i] && first + i < G_N_ELEMENTS(units); i++)
        *seconds += g_ascii_strtod(parts[i], NULL) * units[first + i];
    return true;
}

char *slurm_format_time(double seconds) {
    const unsigned long minutes = (unsigned long)ceil(seconds / 60), hours = minutes / 60;
    return hours >= 24 ? g_strdup_printf("%lu-%02lu:%02lu:00", hours / 24, hours % 24, minutes % 60)
                       : g_strdup_printf("%02lu:%02lu:00", hours, minutes % 60);
}

char *slurm_find_job_id(char *const *lines) {
    g_autoptr(GRegex) form =
        g_regex_new("^\\s*(?:Submitted batch job )?([0-9]+)(?:;\\S+| on cluster \\S+)?\\s*$",
                    G_REGEX_RAW, 0, NULL);
    g_autofree char *id = NULL;
    for (; *lines; lines++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(form, *lines, 0, &match))
            continue;
        if (id)
            return NULL;
        id = g_match_info_fetch(match, 1);
    }
    return g_steal_pointer(&id);
}

/* ---- Nodes ---- */

/* Counts, brackets and mixtures are left to SLURM, so every node passes them here. */
static bool meets(const char *features, const char *constraint) {
    const bool is_either = constraint && strchr(constraint, '|');
    if (!constraint || strpbrk(constraint, is_either ? "[(*&," : "[(*"))
        return true;
    g_auto(GStrv) has = g_strsplit(features, ",", -1);
    g_auto(GStrv) wanted = g_strsplit_set(constraint, "&,|", -1);
    guint met = 0;
    for (char **feature = wanted; *feature; feature++)
        met += g_strv_contains((const char *const *)has, *feature) != 0;
    return is_either ? met > 0 : met == g_strv_length(wanted);
}

/* By the kind alone: gpu:a100:2 asks for a node with some gpu. */
static bool offers(const char *gres, const char *wanted) {
    if (!wanted || g_str_equal(wanted, "none"))
        return true;
    g_autofree char *kind = g_strndup(wanted, strcspn(wanted, ":,"));
    return gres && strstr(gres, kind);
}

struct gpu_gres slurm_gpus_in(const char *gres, const char *type) {
    g_autoptr(GRegex) form = g_regex_new(
        "(?:^|,)gpu(?::(?!\\d+(?:$|[,(]))([^:,(]+))?(?::(\\d+))?(?=$|[,(])", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    struct gpu_gres gpus = {0};
    for (g_regex_match(form, gres ? gres : "", 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *own = g_match_info_fetch(match, 1), *count = g_match_info_fetch(match, 2);
        if (type && g_strcmp0(type, own) != 0)
            continue;
        gpus.type = own && *own ? g_intern_string(own) : NULL;
        gpus.count += count && *count ? g_ascii_strtoull(count, NULL, 10) : 1;
    }
    return gpus;
}

static uint64_t gpus_of(const struct record *node, const struct node_request *request) {
    return slurm_gpus_in(record_get(node, "Gres"), request->gpu_type).count;
}

/* Leaves `names` NULL for no list. */
static bool expand(const char *list, char ***names, GError **error) {
    enum { LARGEST_FILE = 1 << 24 };
    if (!list || !*list)
        return true;
    g_autofree char *text =
        strchr(list, '/') ? text_read_file(list, LARGEST_FILE, error) : g_strdup(list);
    if (!text)
        return false;
    const char *const arguments[] = {"scontrol", "show", "hostnames",
                                     g_strdelimit(g_strstrip(text), "\r\n", ','), NULL};
    *names = slurm_call(NULL, arguments, error);
    return *names && (**names || bad_input(error, "\"%s\" is no list of nodes", list));
}

static bool lists(char *const *names, const struct record *node) {
    return g_strv_contains((const char *const *)names, record_get(node, "NodeName"));
}

/* A node in the state FUTURE has no hardware yet. */
static bool serves(const struct record *node, const char *partition) {
    const char *list = record_get(node, "Partitions");
    g_auto(GStrv) partitions = g_strsplit(list ? list : "", ",", -1);
    return g_strv_contains((const char *const *)partitions, partition) &&
           !strstr(record_get(node, "State"), "FUTURE");
}

static bool is_out_of_service(const struct record *node) {
    return g_regex_match_simple("(^|\\+)(DOWN|DRAIN|FAIL|MAINT|INVAL)", record_get(node, "State"),
                                0, 0);
}

static void add_node(struct nodes *nodes, const struct record *node,
                     const struct node_request *request) {
    const uint64_t cpus = MAX(record_count(node, "CPUTot"), 1);
    const uint64_t all_cores =
        CLAMP(record_count(node, "Sockets") * record_count(node, "CoresPerSocket"), 1, cpus);
    const uint64_t per_core = cpus / all_cores;
    /* CPUEfctv, since 22.05, also leaves out a CpuSpecList. */
    uint64_t reserved = record_get(node, "CPUEfctv")
                            ? all_cores - MIN(record_count(node, "CPUEfctv") / per_core, all_cores)
                            : record_count(node, "CoreSpecCount");
    if (request->reserved_cores)
        reserved = g_ascii_strtoull(request->reserved_cores, NULL, 10);
    const uint64_t for_jobs = all_cores - MIN(reserved, all_cores - 1);
    const uint64_t cores = slurm_tighter(for_jobs, request->most_cpus / per_core);
    const uint64_t threads = MAX(record_count(node, "ThreadsPerCore"), 1);

    nodes->gpus =
        nodes->count++ ? MIN(nodes->gpus, gpus_of(node, request)) : gpus_of(node, request);
    nodes->out_of_service += is_out_of_service(node);
    nodes->is_capped |= cores < for_jobs;
    nodes->most_cores = MAX(nodes->most_cores, cores);
    nodes->cores = MIN(nodes->cores, cores);
    /* A job that uses fewer threads of each core also counts fewer CPUs for it. */
    nodes->threads_per_core =
        MIN(nodes->threads_per_core, slurm_tighter(threads, request->threads_per_core));
    nodes->cpus_per_core =
        MIN(nodes->cpus_per_core, slurm_tighter(per_core, request->threads_per_core));
    /* A cluster that does not track memory reports 1 MB. */
    const uint64_t megabytes = record_count(node, "RealMemory");
    if (megabytes > 1)
        nodes->memory =
            fmin(nodes->memory, (double)(megabytes - record_count(node, "MemSpecLimit")) * 0x1p20);
}

/* sinfo would be shorter, but counts the cores and memory that are kept for the system. A
 * partition's list of nodes would not do: scontrol fails on those that it hides, as future ones. */
bool slurm_survey_nodes(const struct node_request *request, struct nodes *nodes, GError **error) {
    static const char *const needed[] = {"NodeName",
                                         "CPUTot",
                                         "Sockets",
                                         "CoresPerSocket",
                                         "ThreadsPerCore",
                                         "RealMemory",
                                         "State",
                                         "AvailableFeatures",
                                         NULL};
    g_auto(GStrv) only = NULL;
    g_auto(GStrv) except = NULL;
    g_autoptr(GPtrArray) shown =
        expand(request->only, &only, error) && expand(request->except, &except, error)
            ? slurm_show(request->cluster, "node", request->among, needed, error)
            : NULL;
    *nodes = (struct nodes){.cores = UINT64_MAX,
                            .threads_per_core = UINT64_MAX,
                            .cpus_per_core = UINT64_MAX,
                            .memory = INFINITY};
    for (guint i = 0; shown && i < shown->len; i++) {
        const struct record *node = shown->pdata[i];
        if ((!request->partition || serves(node, request->partition)) &&
            (!only || lists(only, node)) && !(except && lists(except, node)) &&
            meets(record_get(node, "AvailableFeatures"), request->constraint) &&
            offers(record_get(node, "Gres"), request->gres) &&
            gpus_of(node, request) >= request->least_gpus &&
            record_count(node, "CPUTot") >= request->least_cpus)
            add_node(nodes, node, request);
    }
    return shown;
}

struct record *slurm_node_states(const char *partition, const char *constraint, GError **error) {
    static const char *const needed[] = {"NodeName", "State", "AvailableFeatures", NULL};
    g_autoptr(GPtrArray) shown = slurm_show(NULL, "node", NULL, needed, error);
    struct record *states = shown ? record_create() : NULL;
    for (guint i = 0; shown && partition && i < shown->len; i++) {
        const struct record *node = shown->pdata[i];
        g_autofree char *text = g_strconcat(
            is_out_of_service(node) ? "its state is " : "it was not in the job, and its state is ",
            record_get(node, "State"), NULL);
        if (serves(node, partition) && meets(record_get(node, "AvailableFeatures"),
                                             constraint && *constraint ? constraint : NULL))
            record_set(states, record_get(node, "NodeName"), text);
    }
    return states;
}

struct nodes slurm_assume_nodes(uint64_t count, uint64_t cores, uint64_t cpus_per_core) {
    return (struct nodes){.count = count,
                          .cores = cores,
                          .most_cores = cores,
                          .threads_per_core = cpus_per_core,
                          .cpus_per_core = cpus_per_core,
                          .memory = INFINITY};
}
