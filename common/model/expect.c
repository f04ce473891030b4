#include "common/model/expect.h"

#include "common/model/derive.h"

#include <math.h>

struct judging {
    GArray *misses;
    const char *host; /* whose medians are being judged, or NULL */
};

static void add_miss(const struct judging *judging, const char *at, struct shortfall shortfall) {
    const struct miss miss = {judging->host ? coordinates_with_host(at, judging->host) : at,
                              shortfall.what, shortfall.value, shortfall.bound};
    g_array_append_val(judging->misses, miss);
}

static bool judge_row(const struct expression *condition, const struct scope *scope, const char *at,
                      void *judging) {
    g_autoptr(GArray) shortfalls = expression_shortfalls(condition, scope);
    for (guint i = 0; i < shortfalls->len; i++)
        add_miss(judging, at, g_array_index(shortfalls, struct shortfall, i));
    return true;
}

static struct launch *medians_of(GHashTable *by_host, GPtrArray *hosts, const char *host) {
    struct launch *medians = g_hash_table_lookup(by_host, host);
    if (!medians) {
        g_hash_table_insert(by_host, (char *)host, medians = launch_create(1, STATUS_OK));
        g_ptr_array_add(hosts, (char *)host);
    }
    return medians;
}

/* The medians as if one launch had printed them, with the words of the last; for each host. */
static GHashTable *gather_medians(const struct point *point, GPtrArray *hosts) {
    GHashTable *by_host = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)launch_destroy);
    const bool has_hosts = point_has_hosts(point);
    for (guint i = 0; i < point->measurements->len; i++) {
        const struct measurement *each = point->measurements->pdata[i];
        const char *host = NULL;
        const struct observation median = {
            each->metric, has_hosts ? coordinates_without_host(each->at, &host) : each->at,
            .value = measurement_median(each)};
        if (host || !has_hosts)
            g_array_append_val(medians_of(by_host, hosts, host)->observations, median);
    }
    for (guint i = point->launches->len; i-- > 0;) {
        const struct launch *launch = point->launches->pdata[i];
        struct launch *medians =
            g_hash_table_lookup(by_host, g_intern_string(point_host_of(point, launch)));
        if (medians && !medians->words->len)
            g_array_append_vals(medians->words, launch->words->data, launch->words->len);
    }
    for (guint i = 0; has_hosts && i < hosts->len; i++) {
        const struct word host = {g_intern_string(HOST_COORDINATE), .text = hosts->pdata[i]};
        g_array_append_val(medians_of(by_host, hosts, host.text)->words, host);
    }
    return by_host;
}

static const char *expectation_of(const struct point *point) {
    const char *text = point->keys.expect;
    return text && point_key_has_role(point, KEY_NAME(expect), ROLE_MEASURING) ? text : NULL;
}

GArray *point_misses(const struct point *point) {
    struct judging judging = {g_array_new(false, false, sizeof(struct miss)), NULL};
    const char *text = expectation_of(point);
    g_autoptr(Expression) condition = text ? expression_parse_condition(text, NULL) : NULL;
    if (!condition)
        return judging.misses;
    g_autoptr(GPtrArray) hosts = g_ptr_array_new();
    g_autoptr(GHashTable) by_host = gather_medians(point, hosts);
    for (guint i = 0; i < hosts->len; i++) {
        judging.host = hosts->pdata[i];
        if (!derive_judge_rows(condition, &point->keys, g_hash_table_lookup(by_host, judging.host),
                               judge_row, &judging))
            add_miss(&judging, NULL,
                     (struct shortfall){"a name of the condition", "missing", "measured"});
    }
    return judging.misses;
}

char *miss_text(const struct miss *miss) {
    g_autofree char *place = coordinates_title(miss->at);
    return g_strdup_printf("%s%s%s%s is %s, and should be %s", miss->at ? "at " : "", place,
                           miss->at ? ", " : "", miss->what, miss->value, miss->bound);
}
