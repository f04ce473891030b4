/* Who is launched with whom, which hosts stand out, and who is to blame. `-m slow` runs more
 * trials.
 */
#include "analysis/study/hosts.h"
#include "jobs/run/waves.h"
#include "tests/support/studies.h"

#include <math.h>

static char **names_of(guint count) {
    char **names = g_new0(char *, count + 1);
    for (guint i = 0; i < count; i++)
        names[i] = g_strdup_printf("n%u", i);
    return names;
}

static void pairs_are_disjoint_and_never_repeat(void) {
    for (guint count = 2; count <= 40; count++) {
        g_auto(GStrv) hosts = names_of(count);
        g_autoptr(GPtrArray) waves = waves_of(hosts, NULL, HOSTS_PAIRS);
        g_autoptr(GHashTable) pairs = g_hash_table_new(g_str_hash, g_str_equal);
        guint partners[40] = {0};
        g_assert_cmpuint(waves->len, ==, count == 2 ? 1 : 3);
        for (guint w = 0; w < waves->len; w++) {
            const GPtrArray *wave = waves->pdata[w];
            bool is_busy[40] = {0};
            g_assert_cmpuint(wave->len, ==, count / 2);
            for (guint i = 0; i < 2 * wave->len; i++) {
                g_auto(GStrv) ends = g_strsplit(wave->pdata[i / 2], "+", -1);
                const guint64 host = g_ascii_strtoull(ends[i % 2] + 1, NULL, 10);
                g_assert_false(is_busy[host]);
                is_busy[host] = true;
                partners[host]++;
                g_assert_true(i % 2 || g_hash_table_add(pairs, wave->pdata[i / 2]));
            }
        }
        for (guint host = 0; host < count; host++)
            g_assert_cmpuint(partners[host], >=, MIN(2, count - 1));
    }
}

static char *pairs_of(char *const *hosts, const struct record *absent) {
    g_autoptr(GPtrArray) waves = waves_of(hosts, absent, HOSTS_PAIRS);
    GString *text = g_string_new(NULL);
    for (guint w = 0; w < waves->len; w++)
        for (guint i = 0; i < ((const GPtrArray *)waves->pdata[w])->len; i++)
            g_string_append_printf(text, "%s ", (char *)((GPtrArray *)waves->pdata[w])->pdata[i]);
    return g_string_free(text, false);
}

static void pairs_outlast_a_node_that_is_down(void) {
    g_auto(GStrv) hosts = names_of(12);
    g_autoptr(Record) absent = record_create();
    record_set(absent, "n0", "down");
    g_autofree char *all = pairs_of(hosts, NULL), *rest = pairs_of(hosts + 1, absent);
    g_autoptr(GRegex) with_first = g_regex_new("n0\\+\\S+ ", 0, 0, NULL);
    g_autofree char *expected = g_regex_replace(with_first, all, -1, 0, "", 0, NULL);
    g_assert_cmpstr(rest, ==, expected);

    for (guint i = 1; i < 10; i++)
        record_set(absent, hosts[i], "not in the job");
    g_autofree char *few = pairs_of(hosts + 10, absent);
    g_assert_cmpstr(few, ==, "n10+n11 ");
}

struct named {
    guint slow, healthy;
};

/* Six rounds with 2% of noise, of hosts with 1% of spread. The first `slow` take 10% longer. */
static struct named named_in(guint hosts, guint slow, guint32 seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GString) csv = g_string_new("host,round,seconds\n");
    for (guint host = 0; host < hosts; host++) {
        const double own = (host < slow ? 1.1 : 1) * exp(0.01 * normal(random));
        for (int round = 1; round <= 6; round++)
            g_string_append_printf(csv, "%c%u,%d,%.5f\n", host < slow ? 's' : 'h', host, round,
                                   own * exp(0.02 * normal(random)));
    }
    g_autoptr(Study) study = study_try(csv->str, NULL, NULL);
    g_autoptr(GArray) values =
        view_host_values(((const struct section *)study->sections->pdata[0])->objective);
    g_assert_cmpuint(values->len, ==, hosts);
    struct named named = {0};
    for (guint i = 0; i < values->len; i++) {
        const struct host_value *value = &g_array_index(values, struct host_value, i);
        *(*value->host == 's' ? &named.slow : &named.healthy) += value->stands_out;
    }
    return named;
}

static void slow_hosts_are_named_and_healthy_ones_are_not(void) {
    static const struct {
        guint hosts, slow, trials, least_percent;
    } sizes[] = {{3, 1, 200, 90}, {16, 1, 200, 85}, {100, 3, 60, 97}, {1000, 5, 5, 99}};
    for (size_t s = 0; s < G_N_ELEMENTS(sizes); s++) {
        const guint trials = g_test_slow() ? 400 : sizes[s].trials;
        guint alarms = 0, found = 0;
        for (guint32 seed = 0; seed < trials; seed++) {
            alarms += named_in(sizes[s].hosts, 0, seed).healthy > 0;
            found += named_in(sizes[s].hosts, sizes[s].slow, seed + trials).slow;
        }
        g_test_message("%u hosts: %u of %u healthy clusters named, %u of %u slow hosts named",
                       sizes[s].hosts, alarms, trials, found, trials * sizes[s].slow);
        g_assert_cmpuint(alarms, <=, trials * 5 / 100);
        g_assert_cmpuint(100 * found, >=, trials * sizes[s].slow * sizes[s].least_percent);
    }
}

static GHashTable *set_of(const char *names) {
    GHashTable *set = g_hash_table_new(NULL, NULL);
    g_auto(GStrv) each = g_strsplit(names, " ", -1);
    for (char **name = each; *name; name++)
        g_hash_table_add(set, (char *)g_intern_string(*name));
    return set;
}

static void assert_blame(const char *bad, const char *good, const char *nodes, const char *links) {
    g_autoptr(GHashTable) bad_set = set_of(bad), good_set = set_of(good);
    g_autoptr(GPtrArray) blamed = g_ptr_array_new(), pairs = g_ptr_array_new();
    hosts_blame(bad_set, good_set, blamed, pairs);
    g_ptr_array_add(blamed, NULL);
    g_ptr_array_add(pairs, NULL);
    g_autofree char *said_nodes = g_strjoinv(" ", (char **)blamed->pdata),
                    *said_links = g_strjoinv(" ", (char **)pairs->pdata);
    g_assert_cmpstr(said_nodes, ==, nodes);
    g_assert_cmpstr(said_links, ==, links);
}

static void a_bad_node_is_told_from_its_partners_and_from_a_bad_link(void) {
    assert_blame("n10 n9", "n1 n2", "n9 n10", "");
    assert_blame("a+b a+c", "b+c", "a", "");
    assert_blame("a+b", "a+c b+c", "", "a+b");
    assert_blame("a+b", "", "", "a+b");
    assert_blame("a+b a+c a+d c+d", "b+c b+d", "a", "c+d");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/hosts/waves", pairs_are_disjoint_and_never_repeat);
    g_test_add_func("/hosts/absent", pairs_outlast_a_node_that_is_down);
    g_test_add_func("/hosts/rates", slow_hosts_are_named_and_healthy_ones_are_not);
    g_test_add_func("/hosts/blame", a_bad_node_is_told_from_its_partners_and_from_a_bad_link);
    return g_test_run();
}
