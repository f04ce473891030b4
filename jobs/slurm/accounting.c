/* The limits of a job's QOS and account, as SLURM's page "Resource Limits" ranks them. */
#include "jobs/slurm/accounting.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "common/error.h"
#include "common/text.h"
#include "jobs/slurm/commands.h"

/* `sacctmgr show KIND CONDITION...`, as a record for each row. Empty fields are left out. */
static GPtrArray *show(const char *kind, const char *fields, const char *const conditions[2],
                       GError **error) {
    g_autofree char *format = g_strconcat("format=", fields, NULL);
    const char *const arguments[] = {"sacctmgr", "--noheader",  "--parsable2", "show", kind,
                                     format,     conditions[0], conditions[1], NULL};
    g_auto(GStrv) lines = slurm_call(NULL, arguments, error);
    if (!lines)
        return NULL;
    g_auto(GStrv) names = g_strsplit(fields, ",", -1);
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)record_destroy);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) values = g_strsplit(*line, "|", -1);
        if (g_strv_length(values) != g_strv_length(names))
            continue; /* a notice of the cluster's */
        struct record *row = record_create();
        for (size_t i = 0; names[i]; i++)
            if (*values[i])
                record_set(row, names[i], values[i]);
        g_ptr_array_add(rows, row);
    }
    return rows->len || slurm_unclear("sacctmgr", lines, error) ? g_steal_pointer(&rows) : NULL;
}

/* The database keeps names in lower case. */
static bool is_named(const struct record *row, const char *field, const char *name) {
    return name && record_get(row, field) && g_ascii_strcasecmp(record_get(row, field), name) == 0;
}

static const struct record *find_qos(const GPtrArray *all, const char *name) {
    for (guint i = 0; i < all->len; i++)
        if (is_named(all->pdata[i], "Name", name))
            return all->pdata[i];
    return NULL;
}

/* The user's with that account: for this partition, or else for any. */
static const struct record *find_association(const GPtrArray *all, const char *account,
                                             const char *partition) {
    const struct record *found = NULL;
    for (guint i = 0; i < all->len; i++)
        if (is_named(all->pdata[i], "Account", account) &&
            (is_named(all->pdata[i], "Partition", partition) ||
             (!found && !record_get(all->pdata[i], "Partition"))))
            found = all->pdata[i];
    return found;
}

/* Without a default, a job gets the only one that is allowed, or else "normal". */
static const char *default_qos(const struct record *association) {
    const char *preferred = association ? record_get(association, "DefaultQOS") : NULL;
    const char *allowed = association ? record_get(association, "QOS") : NULL;
    return preferred ? preferred : allowed && !strchr(allowed, ',') ? allowed : "normal";
}

static bool has_flag(const struct record *qos, const char *flag) {
    const char *flags = qos ? record_get(qos, "Flags") : NULL;
    return flags && strstr(flags, flag);
}

/* Where limits are set. Of each limit, the first that is set counts. Any may be NULL. */
enum { SOURCES = 3 };

static double seconds_of(const struct record *const sources[SOURCES]) {
    double seconds = INFINITY;
    for (size_t s = 0; s < SOURCES; s++)
        if (sources[s] && record_get(sources[s], "MaxWall") &&
            slurm_parse_time(record_get(sources[s], "MaxWall"), &seconds))
            break;
    return seconds;
}

/* Of a resource in a field such as "cpu=64,node=2"; 0 if it is not set. */
static uint64_t count_of(const struct record *const sources[SOURCES], const char *field,
                         const char *resource) {
    for (size_t s = 0; s < SOURCES; s++) {
        const char *list = sources[s] ? record_get(sources[s], field) : NULL;
        g_auto(GStrv) items = g_strsplit(list ? list : "", ",", -1);
        for (char **item = items; *item; item++)
            if (g_str_has_prefix(*item, resource))
                return g_ascii_strtoull(*item + strlen(resource), NULL, 10);
    }
    return 0;
}

/* No job can have more than all of a user's, an account's or a group's jobs together. */
static uint64_t most_of(const struct record *const sources[SOURCES], const char *resource) {
    static const char *const fields[] = {"MaxTRES", "MaxTRESPU", "MaxTRESPA", "GrpTRES"};
    uint64_t most = 0;
    for (size_t f = 0; f < G_N_ELEMENTS(fields); f++)
        most = slurm_tighter(most, count_of(sources, fields[f], resource));
    return most;
}

static void set_count(struct record *partition, const char *field, uint64_t count,
                      GPtrArray *told) {
    if (!count || count == record_count(partition, field))
        return;
    record_set_count(partition, field, count);
    text_note(told, "%s=%" PRIu64, field, count);
}

static void lower(struct record *partition, const char *field, uint64_t most, GPtrArray *told) {
    set_count(partition, field, slurm_tighter(record_count(partition, field), most), told);
}

static void apply(struct record *partition, const struct record *const sources[SOURCES],
                  const struct record *qos, bool has_gpus) {
    g_autoptr(GPtrArray) told = g_ptr_array_new_with_free_func(g_free);
    if (has_flag(qos, "PartitionTimeLimit"))
        record_set(partition, "MaxTime", "UNLIMITED");
    if (has_flag(qos, "PartitionMaxNodes"))
        record_unset(partition, "MaxNodes");
    double own = 0;
    if (slurm_parse_time(record_get(partition, "MaxTime"), &own) && seconds_of(sources) < own) {
        g_autofree char *time = slurm_format_time(seconds_of(sources));
        record_set(partition, "MaxTime", time);
        text_note(told, "MaxTime=%s", time);
    }
    set_count(partition, "MinNodes",
              MAX(record_count(partition, "MinNodes"), count_of(sources, "MinTRES", "node=")),
              told);
    lower(partition, "MaxNodes", most_of(sources, "node="), told);
    lower(partition, "MaxCPUs", most_of(sources, "cpu="), told);
    lower(partition, "MaxCPUsPerNode", count_of(sources, "MaxTRESPerNode", "cpu="), told);
    if (has_gpus)
        lower(partition, "MaxGPUs", most_of(sources, "gres/gpu="), told);
    g_autofree char *list = text_list(told, told->len);
    if (told->len)
        message("In partition %s, your QOS and account set %s.",
                record_get(partition, "PartitionName"), list);
}

void accounting_limit_partition(struct record *partition, const struct record *config,
                                const struct slurm_settings *settings) {
    const char *enforced = record_get(config, "AccountingStorageEnforce");
    if (!enforced || !strstr(enforced, "limits"))
        return;
    g_autofree char *user = g_strconcat("user=", g_get_user_name(), NULL);
    g_autofree char *cluster = g_strconcat("cluster=", record_get(config, "ClusterName"), NULL);
    const char *const mine[] = {user, cluster}, *const any[] = {NULL, NULL};
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) users = show("user", "User,DefaultAccount", mine, &error);
    g_autoptr(GPtrArray) associations =
        users ? show("association",
                     "Account,Partition,DefaultQOS,QOS,MaxWall,MaxTRES,GrpTRES,MaxTRESPerNode",
                     mine, &error)
              : NULL;
    g_autoptr(GPtrArray) all =
        associations
            ? show("qos",
                   "Name,Flags,MaxWall,MaxTRES,MaxTRESPU,MaxTRESPA,GrpTRES,MaxTRESPerNode,MinTRES",
                   any, &error)
            : NULL;
    if (!all) {
        message("The limits of your QOS and account are unknown, and a job above them may wait for "
                "ever; set max_nodes and time in [slurm] to fit. %s",
                error->message);
        return;
    }
    const struct record *association = find_association(
        associations,
        settings->account ? settings->account : record_get(users->pdata[0], "DefaultAccount"),
        record_get(partition, "PartitionName"));
    const struct record *of_job =
        find_qos(all, settings->qos ? settings->qos : default_qos(association));
    const struct record *of_partition = find_qos(all, record_get(partition, "QoS"));
    const bool outranks = has_flag(of_job, "OverPartQOS");
    apply(partition,
          (const struct record *const[]){outranks ? of_job : of_partition,
                                         outranks ? of_partition : of_job, association},
          of_job, settings->has_gpus);
}
