/* Rules for those who accept a machine: the hosts that stand out, and the references missed. */
#include "analysis/findings/findings.h"
#include "analysis/study/axes.h"
#include "analysis/study/hosts.h"
#include "common/format.h"
#include "common/model/expect.h"
#include "common/model/hosts.h"

#include <math.h>

struct verdicts {
    GHashTable *bad, *good; /* sets of hosts or pairs */
    const struct entry *subject;
};

static int farthest_first(const void *left, const void *right) {
    const double a = fabs(log(((const struct host_value *)left)->ratio)),
                 b = fabs(log(((const struct host_value *)right)->ratio));
    return (a < b) - (a > b);
}

/* Names each host once, where it is farthest off. */
static void say_outliers(struct finder *finder, const struct view *view,
                         struct verdicts *verdicts) {
    g_autoptr(GArray) values = view_host_values(view);
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free),
                         others = view_swept_but(view, view_host_key(view));
    g_array_sort(values, farthest_first);
    for (guint i = 0; i < values->len; i++) {
        const struct host_value *value = &g_array_index(values, struct host_value, i);
        g_hash_table_add(value->stands_out && value->is_worse ? verdicts->bad : verdicts->good,
                         (char *)value->host);
        if (!value->stands_out || !g_hash_table_add(named, (char *)value->host))
            continue;
        const struct cell ratio = cell_number(CELL_RATIO, value->ratio);
        g_autofree char *text = cell_to_text(&ratio), *row = entry_name(value->entry, others);
        text_note(parts, "%s (%s%s%s%s)", value->host, text, *row ? " at " : "", row,
                  value->is_worse ? "" : ", which is better");
        finding_figure_of(finder, value->host, view->metric->name, ratio);
        verdicts->subject = verdicts->subject ? verdicts->subject : value->entry;
    }
    g_autofree char *list = text_list(parts, parts->len);
    const char *kind = strstr(list, PAIR_SIGN) ? "pair" : "host";
    if (parts->len)
        finding_say(finder, "Standing out in %s, with the ratio to the typical %s: %s. ",
                    metric_title(view->metric), kind, list);
}

static void say_absent(struct finder *finder, struct verdicts *verdicts) {
    const GPtrArray *entries = finder->section->points->entries;
    g_autoptr(GHashTable) said = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < entries->len; i++) {
        const struct point *point = ((const struct entry *)entries->pdata[i])->point;
        g_autoptr(GArray) hosts = point_hosts(point);
        for (guint h = 0; h < hosts->len; h++) {
            const struct host_state *host = &g_array_index(hosts, struct host_state, h);
            if (status_is_failure(host->last->status))
                g_hash_table_add(verdicts->bad, (char *)host->name);
        }
        for (int untested = 0; untested <= 1; untested++) {
            const char *text = interned(point_describe_hosts(point, untested));
            if (text && g_hash_table_add(said, (char *)text))
                finding_say(finder, "%s: %s. ", untested ? "Untested" : "Failed", text);
        }
    }
}

static void say_blame(struct finder *finder, const struct verdicts *verdicts) {
    g_autoptr(GPtrArray) nodes = g_ptr_array_new(), links = g_ptr_array_new();
    hosts_blame(verdicts->bad, verdicts->good, nodes, links);
    g_autofree char *pairs = text_list(links, links->len);
    if (links->len)
        finding_say(finder, "No node is to blame for %s, so check the link%s. ", pairs,
                    text_plural(links->len));
    if (!nodes->len)
        return;
    const bool is_one = nodes->len == 1;
    g_ptr_array_add(nodes, NULL);
    g_autofree char *list = g_strjoinv(",", (char **)nodes->pdata);
    finding_say(finder, "Give sbatch --exclude=%s to keep jobs off the bad node%s. ", list,
                is_one ? "" : "s");
}

void find_hosts(struct finder *finder) {
    g_autoptr(GHashTable) bad = g_hash_table_new(NULL, NULL), good = g_hash_table_new(NULL, NULL);
    struct verdicts verdicts = {bad, good, NULL};
    for (guint v = 0; v < finder->section->views->len; v++)
        say_outliers(finder, finder->section->views->pdata[v], &verdicts);
    const guint count = g_hash_table_size(good);
    if (!verdicts.subject && count > 1)
        finding_say(finder, "None of the %u %s stands out from the typical one. ", count,
                    entries_first(finder->view->measured)->point->keys.hosts == HOSTS_PAIRS
                        ? "pairs"
                        : "hosts");
    say_absent(finder, &verdicts);
    say_blame(finder, &verdicts);
    if (!finder->text->len)
        return;
    g_string_truncate(finder->text, finder->text->len - 1);
    g_autofree char *chart = g_strconcat(
        view_subject(verdicts.subject ? verdicts.subject->view : finder->view), "_by_host", NULL);
    finding_end(finder, (struct support){verdicts.subject, .chart = chart, .is_paired = true});
}

void find_misses(struct finder *finder) {
    enum { MOST_NAMED = 5 };
    const GPtrArray *entries = finder->section->points->measured;
    g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(g_free);
    guint count = 0;
    for (guint i = 0; i < entries->len; i++) {
        const GArray *misses = ((const struct entry *)entries->pdata[i])->derived->misses;
        for (guint m = 0; m < misses->len; m++) {
            const struct miss *miss = &g_array_index(misses, struct miss, m);
            g_autofree char *place = entry_row_name(entries->pdata[i], miss->at);
            text_note(places, "%s%s%s", miss->what, *place ? " at " : "", place);
            if (count++ == 0)
                finding_figure(finder, "bound", cell_text(miss->bound));
        }
    }
    g_autofree char *list = text_list(places, MOST_NAMED);
    if (!count)
        return;
    finding_say(finder, "%u median%s what is expected: %s.", count,
                count == 1 ? " misses" : "s miss", list);
    finding_end(finder, (struct support){0});
}
