/* The partition that a sweep is submitted to. */
#include "jobs/submit/partition.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "common/error.h"
#include "common/number.h"
#include "common/text.h"
#include "jobs/allocation/allocation.h"
#include "jobs/slurm/accounting.h"
#include "jobs/slurm/commands.h"

enum { DEFAULT_SECONDS = 3600 };

/* ---- What SLURM allows a job in the partitions that the settings name ---- */

struct member {
    const char *name;
    double max_time;
    uint64_t max_nodes;
};

struct job_limits {
    GArray *members;    /* borrowed from the partition */
    struct nodes nodes; /* those that the settings accept; there may be none */
    uint64_t min_nodes, max_nodes;
    uint64_t max_array;
    double max_memory;   /* bytes of a node that a job may ask for; 0 if there is no limit */
    bool rations_memory; /* a job that asks for none gets only a share, but may ask for more */
    bool counts_memory;  /* no two jobs get the same memory */
    const char *shared;  /* a partition that puts several jobs on a core, or NULL */
};

static struct record *show_config(const char *cluster, GError **error) {
    const char *const arguments[] = {"scontrol", "show", "config", NULL};
    g_auto(GStrv) lines = slurm_call(cluster, arguments, error);
    g_autoptr(Record) config = record_create();
    for (char **line = lines; line && *line; line++) {
        g_auto(GStrv) parts = g_strsplit(*line, "=", 2);
        if (g_strv_length(parts) == 2)
            record_set(config, g_strstrip(parts[0]), g_strstrip(parts[1]));
    }
    return lines && ((record_get(config, "MaxArraySize") && record_get(config, "SLURM_VERSION")) ||
                     slurm_unclear("scontrol show config", lines, error))
               ? g_steal_pointer(&config)
               : NULL;
}

/* Of all that scontrol shows, the partition of this name, or with none the default one. */
static struct record *pick(const GPtrArray *all, const char *name, const char *place,
                           GError **error) {
    g_autofree const char **names = g_new0(const char *, all->len + 1);
    for (guint i = 0; i < all->len; i++) {
        names[i] = record_get(all->pdata[i], "PartitionName");
        if (name ? g_str_equal(names[i], name) : record_is(all->pdata[i], "Default", "YES"))
            return all->pdata[i];
    }
    g_autofree char *hint = text_suggest(name ? name : "", names);
    if (name)
        bad_input(error, "%s: unknown partition \"%s\"%s", place, name, hint);
    else
        bad_input(error, "this cluster has no default partition, so name one in [slurm]%s", hint);
    return NULL;
}

/* Those that the settings name, and whose time limit allows the jobs: SLURM accepts a job over the
 * limit, and leaves it pending for ever. Settles `seconds` and `partition`. */
static GPtrArray *choose(const GPtrArray *all, const struct record *config,
                         struct slurm_settings *settings, GError **error) {
    const char *list = settings->partition;
    g_auto(GStrv) names = list ? g_strsplit(list, ",", -1) : g_new0(char *, 1);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    g_autoptr(GString) kept = g_string_new(NULL);
    struct record *shown = NULL;
    for (guint i = 0; i < MAX(g_strv_length(names), 1); i++) {
        if (!(shown =
                  pick(all, names[i], slurm_settings_place(settings, SLURM_KEY(partition)), error)))
            return NULL;
        accounting_limit_partition(shown, config, settings);
        double most = 0;
        if (!slurm_parse_time(record_get(shown, "MaxTime"), &most)) {
            unfinished(error, "scontrol gave no clear time limit: \"%s\"",
                       record_get(shown, "MaxTime"));
            return NULL;
        }
        if (settings->time && settings->seconds > most)
            continue;
        settings->seconds = fmin(settings->seconds, most);
        g_ptr_array_add(chosen, shown);
        g_string_append_printf(kept, ",%s", record_get(shown, "PartitionName"));
    }
    if (chosen->len == 0) {
        bad_input(error, "%s: time is above the limit of partition %s, which is %s",
                  slurm_settings_place(settings, SLURM_KEY(time)),
                  record_get(shown, "PartitionName"), record_get(shown, "MaxTime"));
        return NULL;
    }
    if (chosen->len < g_strv_length(names))
        message("Of the partitions %s, only %s can give jobs that much time.", list, kept->str + 1);
    settings->partition = g_intern_string(kept->str + 1);
    return g_steal_pointer(&chosen);
}

static bool check_gpus_are_given(const struct slurm_settings *settings, const char *reason,
                                 GError **error) {
    return !settings->has_gpus || settings->gpus_per_node ||
           bad_input(error, "%s, so set gpus_per_node in [slurm].", reason);
}

/* A cluster that hides its nodes still shows their number, and the sum of their CPUs. */
static struct nodes private_nodes(const struct slurm_settings *settings, const struct record *shown,
                                  uint64_t most_cpus) {
    const uint64_t count = MAX(record_count(shown, "TotalNodes"), 1);
    const uint64_t cpus = MAX(record_count(shown, "TotalCPUs") / count, 1);
    const uint64_t cores = settings->cores_per_node ? settings->cores_per_node : cpus;
    const uint64_t per_core = MAX(cpus / cores, 1);
    if (!settings->cores_per_node)
        message("This cluster hides its nodes (PrivateData). Those of partition %s have %" PRIu64
                " CPUs on average; unless each has that many cores, set cores_per_node in [slurm].",
                record_get(shown, "PartitionName"), cpus);
    struct nodes nodes =
        slurm_assume_nodes(count, slurm_tighter(cores, most_cpus / per_core), per_core);
    nodes.gpus = settings->gpus_per_node;
    nodes.is_capped = most_cpus && most_cpus < cpus;
    return nodes;
}

/* The nodes of one partition that the jobs would accept. */
static bool survey(const struct slurm_settings *settings, struct record *shown,
                   const struct record *config, struct nodes *nodes, GError **error) {
    struct node_request request = {
        .cluster = settings->clusters,
        .partition = record_get(shown, "PartitionName"),
        .only = settings->nodelist,
        .except = settings->exclude,
        .constraint = settings->constraint,
        .gres = settings->gres,
        .gpu_type = settings->gpu_type,
        .least_gpus = settings->has_gpus ? MAX(settings->gpus_per_node, 1) : 0,
        .least_cpus = settings->mincpus,
        .most_cpus =
            slurm_tighter(record_count(shown, "MaxCPUsPerNode"), record_count(shown, "MaxCPUs")),
        .threads_per_core = settings->threads_per_core};
    *nodes = (struct nodes){0};
    if (record_is(shown, "Nodes", "(null)"))
        return true;
    const char *allows = record_get(config, "AllowSpecResourcesUsage");
    if (allows && g_ascii_strcasecmp(allows, "yes") == 0)
        request.reserved_cores = settings->core_spec;
    const char *reservation = request.only ? NULL : settings->reservation;
    g_autoptr(GPtrArray) reserved = NULL;
    if (reservation && !strchr(reservation, ',')) {
        if (!(reserved =
                  slurm_show(request.cluster, "reservation", reservation,
                             (const char *const[]){"ReservationName", "Nodes", NULL}, error)))
            return false;
        if (record_count(reserved->pdata[0], "NodeCnt")) /* some hold only licences */
            request.only = record_get(reserved->pdata[0], "Nodes");
    }
    g_autoptr(GError) refusal = NULL;
    if (!slurm_survey_nodes(&request, nodes, &refusal)) {
        if (!slurm_is_private(refusal)) {
            g_propagate_error(error, g_steal_pointer(&refusal));
            return false;
        }
        *nodes = private_nodes(settings, shown, request.most_cpus);
        return check_gpus_are_given(settings, "This cluster hides its nodes (PrivateData)", error);
    }
    if (!settings->nodelist)
        return true;
    /* Before 23.02, a job gets all the nodes of its --nodelist. It may always get others too. */
    if (g_ascii_strtod(record_get(config, "SLURM_VERSION"), NULL) < 23)
        record_set_count(shown, "MinNodes", MAX(record_count(shown, "MinNodes"), nodes->count));
    request.only = NULL;
    return settings->max_nodes <= nodes->count || slurm_survey_nodes(&request, nodes, error);
}

/* A job may land in any of the partitions, so it is sized for the smallest node of all. SLURM
 * starts it only where its count of nodes is allowed, so the counts are those of the most generous.
 */
static bool survey_all(const struct slurm_settings *settings, const GPtrArray *chosen,
                       const struct record *config, struct job_limits *limits, GError **error) {
    struct nodes *all = &limits->nodes;
    for (guint i = 0; i < chosen->len; i++) {
        struct nodes nodes;
        if (!survey(settings, chosen->pdata[i], config, &nodes, error))
            return false;
        if (nodes.count == 0)
            continue;
        const uint64_t most_gpus = record_count(chosen->pdata[i], "MaxGPUs");
        nodes.gpus = slurm_tighter(settings->gpus_per_node ? settings->gpus_per_node : nodes.gpus,
                                   most_gpus);
        if (all->count == 0)
            *all = nodes;
        all->gpus = MIN(all->gpus, nodes.gpus);
        all->cores = MIN(all->cores, nodes.cores);
        all->most_cores = MAX(all->most_cores, nodes.most_cores);
        all->threads_per_core = MIN(all->threads_per_core, nodes.threads_per_core);
        all->cpus_per_core = MIN(all->cpus_per_core, nodes.cpus_per_core);
        all->memory = fmin(all->memory, nodes.memory);
        all->is_capped |= nodes.is_capped;
        const struct record *shown = chosen->pdata[i];
        const uint64_t by_cpus =
            record_count(shown, "MaxCPUs") / (nodes.most_cores * nodes.cpus_per_core);
        const uint64_t most =
            slurm_tighter(slurm_tighter(nodes.count, record_count(shown, "MaxNodes")),
                          slurm_tighter(by_cpus, most_gpus / MAX(nodes.gpus, 1)));
        struct member member = {g_intern_string(record_get(shown, "PartitionName")), 0, most};
        slurm_parse_time(record_get(shown, "MaxTime"), &member.max_time);
        g_array_append_val(limits->members, member);
        if (most <= limits->max_nodes)
            continue;
        limits->max_nodes = most;
        limits->min_nodes = record_count(shown, "MinNodes");
        all->count = nodes.count;
        all->out_of_service = nodes.out_of_service;
    }
    return true;
}

/* The least that any of the partitions sets, or else the cluster; 0 if none does. */
static uint64_t megabytes_of(const GPtrArray *chosen, const struct record *config,
                             const char *name) {
    uint64_t least = 0;
    for (guint i = 0; i < chosen->len; i++) {
        const uint64_t own = record_count(chosen->pdata[i], name);
        const uint64_t megabytes = own ? own : record_count(config, name);
        least = slurm_tighter(least, megabytes);
    }
    return least;
}

/* FORCE:N outranks --exclusive, and puts up to N jobs on each core. */
static const char *find_shared(const GPtrArray *chosen) {
    for (guint i = 0; i < chosen->len; i++) {
        const char *rule = record_get(chosen->pdata[i], "OverSubscribe");
        if (rule && g_str_has_prefix(rule, "FORCE") && !g_str_equal(rule, "FORCE:1"))
            return g_intern_string(record_get(chosen->pdata[i], "PartitionName"));
    }
    return NULL;
}

static bool ask_limits(struct slurm_settings *settings, struct job_limits *limits, GError **error) {
    static const char *const needed[] = {"PartitionName", "MaxTime", "Nodes", "State", NULL};
    const char *cluster = settings->clusters;
    if (cluster && (strchr(cluster, ',') || g_str_equal(cluster, "all")))
        return bad_input(error,
                         "the jobs of a sweep wait for each other, so they need one cluster, not "
                         "\"%s\"; name it with `options = --clusters=NAME` in [slurm]",
                         cluster);
    g_autoptr(GPtrArray) all = slurm_show(cluster, "partition", NULL, needed, error);
    g_autoptr(Record) config = all ? show_config(cluster, error) : NULL;
    g_autoptr(GPtrArray) chosen = config ? choose(all, config, settings, error) : NULL;
    if (!chosen)
        return false;
    const char *selection = record_get(config, "SelectTypeParameters");
    *limits = (struct job_limits){
        .members = limits->members,
        .max_array = record_count(config, "MaxArraySize"),
        .max_memory = (double)megabytes_of(chosen, config, "MaxMemPerNode") * 0x1p20,
        .rations_memory = (megabytes_of(chosen, config, "DefMemPerCPU") ||
                           megabytes_of(chosen, config, "DefMemPerNode")) &&
                          !megabytes_of(chosen, config, "MaxMemPerCPU"),
        .counts_memory = selection && strstr(selection, "MEMORY") &&
                         !megabytes_of(chosen, config, "MaxMemPerCPU"),
        .shared = find_shared(chosen)};
    if (!survey_all(settings, chosen, config, limits, error))
        return false;
    if (limits->nodes.count || !settings->has_gpus || settings->gpus_per_node)
        return true;
    /* Without GPUs, the points that need one are dropped, and other machines still get theirs. */
    settings->has_gpus = false;
    return survey_all(settings, chosen, config, limits, error);
}

/* ---- What the settings leave of that ---- */

/* Where a cluster gives jobs a default share of memory, it gives no more to one that has the whole
 * node. Where it lets jobs share cores, holding all the memory keeps the others out. Other
 * clusters may refuse any --mem, so it is asked for only in these. */
static void settle_memory(struct partition *partition, const struct job_limits *limits) {
    struct slurm_settings *settings = &partition->settings;
    if (settings->mem || settings->mem_per_cpu || settings->mem_per_gpu ||
        !partition_gives_whole_nodes(partition) ||
        !(limits->rations_memory || (limits->shared && limits->counts_memory)))
        return;
    const double bytes = fmin(limits->max_memory, limits->nodes.memory);
    settings->mem = g_intern_string(number_count((uint64_t)(bytes / 0x1p20)).text); /* 0 is all */
}

/* Completes a capacity whose nodes and cores are known, by what `options` asks for. */
static void narrow(struct partition *partition, uint64_t threads_per_core, double memory) {
    const struct slurm_settings *settings = &partition->settings;
    struct capacity *capacity = &partition->capacity;
    const uint64_t in_all = settings->ntasks, per_node = settings->ntasks_per_node,
                   tasks = per_node ? per_node : in_all, each = settings->cpus_per_task;
    if (in_all)
        capacity->nodes = MIN(capacity->nodes, in_all);
    if ((tasks || each) && !partition_gives_whole_nodes(partition)) {
        const uint64_t cpus = capacity->cores * partition->cpus_per_core;
        const uint64_t held = tasks && each ? tasks * each : cpus - cpus % MAX(tasks, each);
        capacity->cores = CLAMP(held / partition->cpus_per_core, 1, capacity->cores);
        if (each && !per_node && in_all)
            capacity->nodes = 1;
    }
    capacity->threads = capacity->cores * threads_per_core;
    const double per_node_bytes = slurm_memory_bytes(settings->mem);
    const double per_cpu_bytes = slurm_memory_bytes(settings->mem_per_cpu);
    capacity->memory = per_node_bytes > 0 ? per_node_bytes
                       : per_cpu_bytes > 0
                           ? per_cpu_bytes * (double)(capacity->cores * partition->cpus_per_core)
                           : memory;
}

static bool settle_capacity(struct partition *partition, const struct job_limits *limits,
                            GError **error) {
    const struct nodes *nodes = &limits->nodes;
    const struct slurm_settings *settings = &partition->settings;
    const char *name = settings->partition;
    if (nodes->count == 0 && settings->has_gpus && !settings->constraint && !settings->options)
        return bad_input(error, "%s: partition %s has no node with that many GPUs",
                         slurm_settings_place(settings, SLURM_KEY(gpus_per_node)), name);
    if (nodes->count == 0) {
        const struct option_spec *key =
            settings->constraint ? SLURM_KEY(constraint) : SLURM_KEY(options);
        const bool is_narrowed = settings->constraint || settings->options;
        return bad_input(error, "%s: partition %s has no node%s%s",
                         slurm_settings_place(settings, key), name,
                         is_narrowed ? " that meets the " : "", is_narrowed ? key->name : "");
    }
    const uint64_t most = limits->max_nodes, asked = settings->max_nodes;
    if (asked > most)
        message("%s: partition %s gives a job at most %" PRIu64 " nodes, so max stands for that",
                slurm_settings_place(settings, SLURM_KEY(max_nodes)), name, most);
    /* Above the smallest node's, cores_per_node makes jobs ask for the larger nodes. */
    const uint64_t cores = settings->cores_per_node;
    if (cores > nodes->most_cores)
        return bad_input(
            error, "%s: the largest node of partition %s has %" PRIu64 " cores for jobs",
            slurm_settings_place(settings, SLURM_KEY(cores_per_node)), name, nodes->most_cores);
    partition->capacity.nodes = asked ? MIN(asked, most) : most;
    if (partition->capacity.nodes > nodes->count - nodes->out_of_service)
        message("Partition %s has %" PRIu64 " nodes in service. A job that needs more will wait, "
                "and the report with it; max_nodes avoids that.",
                name, nodes->count - nodes->out_of_service);
    partition->all_in_service = nodes->count - nodes->out_of_service;
    partition->in_service = MIN(partition->capacity.nodes, partition->all_in_service);
    partition->capacity.cores = cores ? cores : nodes->cores;
    partition->capacity.gpus = nodes->gpus;
    partition->min_nodes = limits->min_nodes;
    partition->max_array = limits->max_array;
    partition->is_capped = nodes->is_capped;
    partition->widest = nodes->is_capped ? partition->capacity.cores : nodes->most_cores;
    partition->cpus_per_core = nodes->cpus_per_core;
    if (nodes->is_capped && settings->exclusive)
        message("Partition %s gives no whole nodes, by its limit on CPUs. Jobs take %" PRIu64
                " cores of each, and other work may run beside them.",
                name, partition->capacity.cores);
    return true;
}

static void warn_of_sharing(const struct partition *partition, const struct job_limits *limits) {
    const bool holds_memory = limits->counts_memory && g_strcmp0(partition->settings.mem, "0") == 0;
    if (limits->shared)
        message("Partition %s puts several jobs on the same cores, even exclusive ones "
                "(OverSubscribe=FORCE). %s",
                limits->shared,
                holds_memory
                    ? "Jobs take all of a node's memory, which keeps other jobs out."
                    : "Other jobs may disturb the timings; choose another partition if you can.");
}

/* Takes the settings' word for it. */
static bool imagine(struct partition *partition, const char *reason, GError **error) {
    if (!check_gpus_are_given(&partition->settings, reason, error))
        return false;
    message("%s, so this plan rests on [slurm] alone.", reason);
    partition->capacity.nodes = partition->in_service = partition->settings.max_nodes;
    partition->capacity.cores = partition->settings.cores_per_node;
    partition->capacity.gpus = partition->settings.gpus_per_node;
    partition->cpus_per_core = 1;
    narrow(partition, 1, INFINITY);
    partition->max_array = 1001; /* SLURM's default */
    return true;
}

static bool can_imagine(const struct slurm_settings *settings) {
    return settings->max_nodes && settings->cores_per_node;
}

static bool ask_slurm(struct partition *partition, GError **error) {
    static const char hidden[] = "This cluster hides its partitions (PrivateData)";
    struct job_limits limits = {.members = partition->members};
    g_autoptr(GError) refusal = NULL;
    if (!ask_limits(&partition->settings, &limits, &refusal)) {
        if (!slurm_is_private(refusal)) {
            g_propagate_error(error, g_steal_pointer(&refusal));
            return false;
        }
        if (!can_imagine(&partition->settings))
            return bad_input(error, "%s; set max_nodes and cores_per_node in [slurm].", hidden);
        return imagine(partition, hidden, error);
    }
    if (!settle_capacity(partition, &limits, error))
        return false;
    settle_memory(partition, &limits);
    warn_of_sharing(partition, &limits);
    narrow(partition, limits.nodes.threads_per_core, limits.nodes.memory);
    return true;
}

bool partition_find(const struct slurm_settings *settings, bool may_imagine,
                    struct partition *partition, GError **error) {
    *partition = (struct partition){*settings, g_array_new(false, false, sizeof(struct member)),
                                    .capacity.name = "the partition"};
    slurm_settings_add_environment(&partition->settings);
    if (!settings->time)
        partition->settings.seconds = DEFAULT_SECONDS;
    if (slurm_is_installed())
        return ask_slurm(partition, error);
    const char *other = allocation_other_scheduler();
    if (other && !may_imagine)
        return bad_input(error,
                         "This site has %s, and `shoal submit` works only with SLURM. Put `shoal "
                         "run` into a job script of your own: see schedulers.md in the manual.",
                         other);
    if (!may_imagine || !can_imagine(settings))
        return bad_input(error, "SLURM is not here: sbatch is not on the PATH. %s",
                         may_imagine
                             ? "To plan without it, set max_nodes and cores_per_node in [slurm]."
                             : "`shoal run` runs the sweep on this machine.");
    return imagine(partition, "SLURM is not here", error);
}

void partition_clear(struct partition *partition) {
    g_clear_pointer(&partition->members, g_array_unref);
}

double partition_time_allowed(const struct partition *partition, uint64_t nodes) {
    double longest = partition->members->len ? 0 : INFINITY;
    for (guint i = 0; i < partition->members->len; i++) {
        const struct member *member = &g_array_index(partition->members, struct member, i);
        longest = fmax(longest, nodes <= member->max_nodes ? member->max_time : 0);
    }
    return longest;
}

char *partition_names_for(const struct partition *partition, double limit) {
    if (limit <= partition->settings.seconds || partition->members->len == 0)
        return g_strdup(partition->settings.partition);
    GString *names = g_string_new(NULL);
    for (guint i = 0; i < partition->members->len; i++) {
        const struct member *member = &g_array_index(partition->members, struct member, i);
        if (limit <= member->max_time)
            g_string_append_printf(names, "%s%s", names->len ? "," : "", member->name);
    }
    return g_string_free(names, false);
}
