/* What SLURM allows a job in the partitions that a sweep names. */
#include "jobs/submit/limits.h"

#include <math.h>
#include <string.h>

#include "common/error.h"
#include "common/text.h"
#include "jobs/slurm/settings.h"
#include "jobs/slurm/tool.h"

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
 * limit, and leaves it pending for ever. Settles `time` and `partition`. */
static GPtrArray *choose(const GPtrArray *all, struct record *settings,
                         const struct ini_section *section, GError **error) {
    const char *list = record_get(settings, "partition");
    g_auto(GStrv) names = list ? g_strsplit(list, ",", -1) : g_new0(char *, 1);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    g_autoptr(GString) kept = g_string_new(NULL);
    const bool has_time = record_get(settings, "time");
    double time = has_time ? record_real(settings, "time") : SLURM_DEFAULT_TIME;
    struct record *shown = NULL;
    for (guint i = 0; i < MAX(g_strv_length(names), 1); i++) {
        if (!(shown = pick(all, names[i], slurm_settings_place(section, "partition"), error)))
            return NULL;
        double most = 0;
        if (!slurm_parse_time(record_get(shown, "MaxTime"), &most)) {
            unfinished(error, "scontrol gave no clear time limit: \"%s\"",
                       record_get(shown, "MaxTime"));
            return NULL;
        }
        if (has_time && time > most)
            continue;
        time = fmin(time, most);
        g_ptr_array_add(chosen, shown);
        g_string_append_printf(kept, ",%s", record_get(shown, "PartitionName"));
    }
    if (chosen->len == 0) {
        bad_input(error, "%s: time is above the limit of partition %s, which is %s",
                  slurm_settings_place(section, "time"), record_get(shown, "PartitionName"),
                  record_get(shown, "MaxTime"));
        return NULL;
    }
    if (chosen->len < g_strv_length(names))
        message("Of the partitions %s, only %s can give jobs that much time.", list, kept->str + 1);
    record_set_real(settings, "time", time);
    record_set(settings, "partition", kept->str + 1);
    return g_steal_pointer(&chosen);
}

/* The nodes of one partition that the jobs would accept. */
static bool survey(const struct record *settings, struct record *shown, const struct record *config,
                   struct nodes *nodes, GError **error) {
    struct node_request request = {.cluster = record_get(settings, "clusters"),
                                   .among = record_get(shown, "Nodes"),
                                   .only = record_get(settings, "nodelist"),
                                   .except = record_get(settings, "exclude"),
                                   .constraint = record_get(settings, "constraint"),
                                   .gres = record_get(settings, "gres"),
                                   .least_cpus = record_count(settings, "mincpus"),
                                   .most_cpus = record_count(shown, "MaxCPUsPerNode"),
                                   .threads_per_core = record_count(settings, "threads-per-core")};
    *nodes = (struct nodes){0};
    if (record_is(shown, "Nodes", "(null)"))
        return true;
    const char *allows = record_get(config, "AllowSpecResourcesUsage");
    if (allows && g_ascii_strcasecmp(allows, "yes") == 0)
        request.reserved_cores = record_get(settings, "core-spec");
    const char *reservation = request.only ? NULL : record_get(settings, "reservation");
    g_autoptr(GPtrArray) reserved = NULL;
    if (reservation && !strchr(reservation, ',')) {
        if (!(reserved =
                  slurm_show(request.cluster, "reservation", reservation,
                             (const char *const[]){"ReservationName", "Nodes", NULL}, error)))
            return false;
        if (record_count(reserved->pdata[0], "NodeCnt")) /* some hold only licences */
            request.only = record_get(reserved->pdata[0], "Nodes");
    }
    if (!nodes_survey(&request, nodes, error))
        return false;
    if (!record_get(settings, "nodelist"))
        return true;
    /* Before 23.02, a job gets all the nodes of its --nodelist. It may always get others too. */
    if (g_ascii_strtod(record_get(config, "SLURM_VERSION"), NULL) < 23)
        record_set_count(shown, "MinNodes", MAX(record_count(shown, "MinNodes"), nodes->count));
    request.only = NULL;
    return record_count(settings, "max_nodes") <= nodes->count ||
           nodes_survey(&request, nodes, error);
}

/* A job may land in any of the partitions, so it is sized for the smallest node of all. SLURM
 * starts it only where its count of nodes is allowed, so the counts are those of the most generous.
 */
static bool survey_all(const struct record *settings, const GPtrArray *chosen,
                       const struct record *config, struct limits *limits, GError **error) {
    struct nodes *all = &limits->nodes;
    for (guint i = 0; i < chosen->len; i++) {
        struct nodes nodes;
        if (!survey(settings, chosen->pdata[i], config, &nodes, error))
            return false;
        if (nodes.count == 0)
            continue;
        if (all->count == 0)
            *all = nodes;
        all->cores = MIN(all->cores, nodes.cores);
        all->most_cores = MAX(all->most_cores, nodes.most_cores);
        all->threads_per_core = MIN(all->threads_per_core, nodes.threads_per_core);
        all->cpus_per_core = MIN(all->cpus_per_core, nodes.cpus_per_core);
        all->memory = fmin(all->memory, nodes.memory);
        all->is_capped |= nodes.is_capped;
        const uint64_t limit = record_count(chosen->pdata[i], "MaxNodes");
        const uint64_t most = limit ? MIN(limit, nodes.count) : nodes.count;
        if (most <= limits->max_nodes)
            continue;
        limits->max_nodes = most;
        limits->min_nodes = record_count(chosen->pdata[i], "MinNodes");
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
        if (megabytes && (least == 0 || megabytes < least))
            least = megabytes;
    }
    return least;
}

bool limits_ask(struct record *settings, const struct ini_section *section, struct limits *limits,
                GError **error) {
    static const char *const needed[] = {"PartitionName", "MaxTime", "Nodes", "State", NULL};
    const char *cluster = record_get(settings, "clusters");
    if (cluster && (strchr(cluster, ',') || g_str_equal(cluster, "all")))
        return bad_input(error,
                         "the jobs of a sweep wait for each other, so they need one cluster, not "
                         "\"%s\"; name it with `options = --clusters=NAME` in [slurm]",
                         cluster);
    g_autoptr(GPtrArray) all = slurm_show(cluster, "partition", NULL, needed, error);
    g_autoptr(GPtrArray) chosen = all ? choose(all, settings, section, error) : NULL;
    g_autoptr(Record) config = chosen ? show_config(cluster, error) : NULL;
    if (!config)
        return false;
    *limits = (struct limits){.max_array = record_count(config, "MaxArraySize"),
                              .max_memory =
                                  (double)megabytes_of(chosen, config, "MaxMemPerNode") * 0x1p20,
                              .rations_memory = (megabytes_of(chosen, config, "DefMemPerCPU") ||
                                                 megabytes_of(chosen, config, "DefMemPerNode")) &&
                                                !megabytes_of(chosen, config, "MaxMemPerCPU")};
    return survey_all(settings, chosen, config, limits, error);
}
