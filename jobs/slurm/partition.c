/* The partition that a sweep is submitted to. */
#include "jobs/slurm/partition.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "common/error.h"
#include "common/text.h"
#include "jobs/slurm/nodes.h"
#include "jobs/slurm/settings.h"
#include "jobs/slurm/tool.h"

enum { DEFAULT_TIME = 3600 };

static struct record *read_pairs(const char *line) {
    struct record *pairs = record_create();
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    for (char **word = words; *word; word++) {
        char *equals = strchr(*word, '=');
        if (equals) {
            *equals = '\0';
            record_set(pairs, *word, equals + 1);
        }
    }
    return pairs;
}

/* What scontrol shows of the partition of this name, or with none of the default one. */
static struct record *show_partition(const char *name, const char *place, GError **error) {
    const char *const arguments[] = {"scontrol", "--all", "--oneliner", "show", "partition", NULL};
    g_auto(GStrv) lines = slurm_call(arguments, error);
    if (!lines)
        return NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (char **line = lines; *line; line++) {
        g_autoptr(Record) shown = read_pairs(*line);
        if (name ? record_is(shown, "PartitionName", name) : record_is(shown, "Default", "YES"))
            return g_steal_pointer(&shown);
        if (record_get(shown, "PartitionName"))
            g_ptr_array_add(names, g_strdup(record_get(shown, "PartitionName")));
    }
    g_ptr_array_add(names, NULL);
    g_autofree char *hint = text_suggest(name ? name : "", (const char *const *)names->pdata);
    if (name)
        bad_input(error, "%s: unknown partition \"%s\"%s", place, name, hint);
    else
        bad_input(error, "this cluster has no default partition, so name one in [slurm]%s", hint);
    return NULL;
}

static struct record *show_config(GError **error) {
    const char *const arguments[] = {"scontrol", "show", "config", NULL};
    g_auto(GStrv) lines = slurm_call(arguments, error);
    struct record *config = lines ? record_create() : NULL;
    for (char **line = lines; line && *line; line++) {
        g_auto(GStrv) parts = g_strsplit(*line, "=", 2);
        if (g_strv_length(parts) == 2)
            record_set(config, g_strstrip(parts[0]), g_strstrip(parts[1]));
    }
    return config;
}

static uint64_t megabytes_of(const struct record *shown, const struct record *config,
                             const char *name) {
    return record_count(record_count(shown, name) ? shown : config, name);
}

/* Where a site gives jobs a default share of memory, it gives no more to one that has the whole
 * node. Other sites may refuse any --mem, so it is asked for only here. */
static void settle_memory(struct record *settings, const struct record *shown,
                          const struct record *config) {
    if (record_get(settings, "mem") || !record_flag(settings, "exclusive") ||
        !(megabytes_of(shown, config, "DefMemPerCPU") ||
          megabytes_of(shown, config, "DefMemPerNode")) ||
        megabytes_of(shown, config, "MaxMemPerCPU"))
        return;
    const uint64_t most = megabytes_of(shown, config, "MaxMemPerNode");
    record_set_count(settings, "mem", most); /* 0 is all */
    record_set_count(settings, "mem_bytes", most << 20);
}

/* SLURM accepts a job over the limit, and leaves it pending for ever. */
static bool settle_time(struct record *settings, const struct record *shown,
                        const struct ini_section *section, GError **error) {
    double most = INFINITY;
    if (record_get(shown, "MaxTime") && !slurm_parse_time(record_get(shown, "MaxTime"), &most))
        most = INFINITY;
    if (!record_get(settings, "time"))
        record_set_real(settings, "time", fmin(DEFAULT_TIME, most));
    return record_real(settings, "time") <= most ||
           bad_input(error, "%s: time is above the limit of partition %s, which is %s",
                     slurm_settings_place(section, "time"), record_get(settings, "partition"),
                     record_get(shown, "MaxTime"));
}

static bool settle_site(struct partition *partition, const struct record *shown,
                        const struct ini_section *section, GError **error) {
    const struct record *settings = partition->settings;
    const char *name = record_get(settings, "partition"),
               *constraint = record_get(settings, "constraint");
    g_autofree char *selector = g_strconcat("--partition=", name, NULL);
    struct nodes nodes;
    if (!nodes_survey(selector, constraint, &nodes, error))
        return false;
    if (nodes.count == 0)
        return bad_input(error, "%s: partition %s has no node%s",
                         slurm_settings_place(section, "constraint"), name,
                         constraint ? " that meets the constraint" : "");
    const uint64_t limit = record_count(shown, "MaxNodes"),
                   asked = record_count(settings, "max_nodes");
    const uint64_t most = limit ? MIN(limit, nodes.count) : nodes.count;
    if (asked > most)
        message("%s: partition %s gives a job at most %" PRIu64 " nodes, so max stands for that",
                slurm_settings_place(section, "max_nodes"), name, most);
    /* Above the smallest node's, cores_per_node makes jobs ask for the larger nodes. */
    const uint64_t cores = record_count(settings, "cores_per_node");
    if (cores > nodes.most_cores)
        return bad_input(error, "%s: the largest node of partition %s has %" PRIu64 " cores",
                         slurm_settings_place(section, "cores_per_node"), name, nodes.most_cores);
    partition->site.nodes = asked ? MIN(asked, most) : most;
    if (partition->site.nodes > nodes.count - nodes.out_of_service)
        message("Partition %s has %" PRIu64 " nodes in service. A job that needs more will wait, "
                "and the report with it; max_nodes avoids that.",
                name, nodes.count - nodes.out_of_service);
    partition->site.cores = cores ? cores : nodes.cores;
    partition->site.threads = partition->site.cores * (nodes.threads / nodes.cores);
    partition->site.memory =
        record_real(settings, "mem_bytes") > 0 ? record_real(settings, "mem_bytes") : nodes.memory;
    partition->widest = nodes.most_cores;
    partition->cpus_per_core = nodes.cpus / nodes.cores;
    partition->min_nodes = record_count(shown, "MinNodes");
    return true;
}

static bool ask_slurm(struct partition *partition, const struct ini_section *section,
                      GError **error) {
    const char *name = record_get(partition->settings, "partition");
    g_autoptr(Record) shown = show_partition(name ? name : g_getenv("SBATCH_PARTITION"),
                                             slurm_settings_place(section, "partition"), error);
    g_autoptr(Record) config = shown ? show_config(error) : NULL;
    if (!config)
        return false;
    partition->max_array = record_count(config, "MaxArraySize");
    settle_memory(partition->settings, shown, config);
    record_set(partition->settings, "partition", record_get(shown, "PartitionName"));
    return settle_time(partition->settings, shown, section, error) &&
           settle_site(partition, shown, section, error);
}

static bool imagine(struct partition *partition, bool may, GError **error) {
    struct record *settings = partition->settings;
    partition->site.nodes = record_count(settings, "max_nodes");
    partition->site.cores = partition->site.threads = record_count(settings, "cores_per_node");
    if (!may || !partition->site.nodes || !partition->site.cores)
        return bad_input(error, "SLURM is not here: sbatch is not on the PATH. %s",
                         may ? "To plan without it, set max_nodes and cores_per_node in [slurm]."
                             : "`shoal run` runs the sweep on this machine.");
    message("SLURM is not here, so this plan rests on [slurm] alone.");
    partition->site.memory =
        record_real(settings, "mem_bytes") > 0 ? record_real(settings, "mem_bytes") : INFINITY;
    partition->cpus_per_core = 1;
    partition->max_array = 1001; /* SLURM's default */
    if (!record_get(settings, "time"))
        record_set_count(settings, "time", DEFAULT_TIME);
    return true;
}

struct partition *partition_find(const struct ini_section *section, bool may_imagine,
                                 GError **error) {
    g_autoptr(Partition) partition = g_new0(struct partition, 1);
    partition->site.name = "the partition";
    if (!(partition->settings = slurm_settings(section, error)) ||
        !(slurm_is_installed() ? ask_slurm(partition, section, error)
                               : imagine(partition, may_imagine, error)))
        return NULL;
    return g_steal_pointer(&partition);
}

void partition_destroy(struct partition *partition) {
    if (partition)
        record_destroy(partition->settings);
    g_free(partition);
}
