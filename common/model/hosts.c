#include "common/model/hosts.h"

#include "common/model/groups.h"
#include "common/order.h"
#include "common/text.h"

struct pair pair_of(const char *name) {
    g_auto(GStrv) parts = g_strsplit(name, PAIR_SIGN, 2);
    return (struct pair){{g_intern_string(parts[0]), g_intern_string(parts[0] ? parts[1] : NULL)}};
}

static int by_name(const void *left, const void *right) {
    return version_compare(*(const char *const *)left, *(const char *const *)right);
}

void hosts_sort(GPtrArray *names) {
    g_ptr_array_sort(names, by_name);
}

GArray *point_hosts(const struct point *point) {
    GArray *hosts = g_array_new(false, false, sizeof(struct host_state));
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    for (guint i = 0; point_has_hosts(point) && i < point->launches->len; i++) {
        const struct launch *launch = point->launches->pdata[i];
        const struct host_state first = {.name = g_intern_string(point_host_of(point, launch))};
        if (!first.name)
            continue;
        if (!g_hash_table_contains(places, first.name)) {
            g_hash_table_insert(places, (char *)first.name, GUINT_TO_POINTER(hosts->len));
            g_array_append_val(hosts, first);
        }
        struct host_state *host = &g_array_index(
            hosts, struct host_state, GPOINTER_TO_UINT(g_hash_table_lookup(places, first.name)));
        host->samples += launch_is_sample(launch);
        host->has_failed |= status_is_failure(launch->status) || launch->status == STATUS_PENDING;
        host->last = launch;
    }
    return hosts;
}

bool host_lacks_samples(const struct point *point, const struct host_state *host) {
    const uint64_t enough = point->keys.rounds ? point->keys.rounds : SAMPLING_FEWEST;
    return !host || host->last->status != STATUS_OK || host->samples < MIN(point->rounds, enough);
}

static bool host_is_behind(const struct point *point, const struct host_state *host) {
    return host->has_failed && host->last->status != STATUS_SKIPPED &&
           host_lacks_samples(point, host);
}

bool point_has_host_behind(const struct point *point) {
    g_autoptr(GArray) hosts = point_hosts(point);
    for (guint i = 0; i < hosts->len; i++)
        if (host_is_behind(point, &g_array_index(hosts, struct host_state, i)))
            return true;
    return false;
}

/* Without the host's own name, so that hosts which fail alike are told together. */
static char *cause_of(const struct host_state *host) {
    g_autofree char *name = g_regex_escape_string(host->name, -1),
                    *pattern = g_strconcat(" on ", name, "\\b", NULL);
    g_auto(GStrv) parts = g_regex_split_simple(pattern, host->last->cause, G_REGEX_RAW, 0);
    return g_strjoinv("", parts);
}

static bool name_by_cause(GString *name, const void *state, const void *untested) {
    const struct host_state *host = state;
    if (*(const bool *)untested ? host->last->status != STATUS_SKIPPED
                                : !status_is_failure(host->last->status))
        return false;
    g_autofree char *cause = cause_of(host);
    group_name_add(name, "cause", cause);
    return true;
}

char *point_describe_hosts(const struct point *point, bool untested) {
    enum { MOST_CAUSES = 5 };
    g_autoptr(GArray) hosts = point_hosts(point);
    g_autoptr(GPtrArray) all = g_ptr_array_new(), names = g_ptr_array_new();
    for (guint i = 0; i < hosts->len; i++)
        g_ptr_array_add(all, &g_array_index(hosts, struct host_state, i));
    g_autoptr(Groups) causes = groups_create(all, name_by_cause, &untested);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint c = 0; c < causes->all->len; c++) {
        const GPtrArray *group = causes->all->pdata[c];
        for (guint i = 0; i < group->len; i++)
            g_ptr_array_add(names, (char *)((const struct host_state *)group->pdata[i])->name);
        if (c >= MOST_CAUSES && c + 1 < causes->all->len)
            continue;
        g_autofree char *list = text_list(names, names->len), *cause = cause_of(group->pdata[0]);
        g_string_append_printf(text, "%s%s: %s", c ? "; " : "", list,
                               c > MOST_CAUSES ? "other causes" : cause);
        g_ptr_array_set_size(names, 0);
    }
    return text->len ? g_strdup(text->str) : NULL;
}

/* Adds those that are not yet in `seen` to it, and to `nodes` unless that is NULL. */
static void add_measured_nodes(const struct point *point, GHashTable *seen, GPtrArray *nodes) {
    g_autoptr(GArray) hosts = point_hosts(point);
    for (guint i = 0; i < hosts->len; i++) {
        const struct host_state *host = &g_array_index(hosts, struct host_state, i);
        const struct pair pair = pair_of(host->name);
        for (int e = 0; host->samples && e < 2 && pair.ends[e]; e++)
            if (g_hash_table_add(seen, (char *)pair.ends[e]) && nodes)
                g_ptr_array_add(nodes, (char *)pair.ends[e]);
    }
}

GPtrArray *point_gone_hosts(const struct point *old, const struct point *new) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GPtrArray *gone = g_ptr_array_new();
    add_measured_nodes(new, seen, NULL);
    add_measured_nodes(old, seen, gone);
    hosts_sort(gone);
    return gone;
}

guint point_count_nodes(const struct point *point) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    add_measured_nodes(point, seen, NULL);
    return g_hash_table_size(seen);
}
