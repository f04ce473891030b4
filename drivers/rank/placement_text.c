/* Says where every worker ran, in a line that stays short for thousands of them. */
#include "drivers/rank/placement.h"

#include <stdlib.h>

/* The CPU that a word names, or -1 if it names several. */
static long single_cpu(const char *word) {
    char *end = NULL;
    const long cpu = word ? strtol(word, &end, 10) : -1;
    return word && end != word && *end == '\0' ? cpu : -1;
}

/* Writes as many of the words as make one repeat or one even run, and returns their number. */
static size_t add_run(GString *out, char *const *words) {
    const long first = single_cpu(words[0]);
    size_t count = 1;
    while (words[count] && g_str_equal(words[count], words[0]))
        count++;
    g_string_append_printf(out, first < 0 ? "{%s}" : "%s", words[0]);
    if (count > 1)
        g_string_append_printf(out, "*%zu", count);
    const long stride = single_cpu(words[1]) - first;
    if (count > 1 || first < 0 || stride <= 0)
        return count;

    while (single_cpu(words[count]) == first + (long)count * stride)
        count++;
    if (stride > 1 && count < 3)
        return 1;
    g_string_append_printf(out, "-%s", words[count - 1]);
    if (stride > 1)
        g_string_append_printf(out, ":%ld", stride);
    return count;
}

static char *describe_layout(const GPtrArray *host) {
    g_autoptr(GString) all = g_string_new(NULL);
    for (guint i = 0; i < host->len; i++)
        g_string_append_printf(all, "%s%s", i > 0 ? " " : "", record_get(host->pdata[i], "cpus"));
    g_auto(GStrv) words = g_strsplit(all->str, " ", -1);
    GString *out = g_string_new(NULL);
    for (size_t i = 0; words[i];) {
        g_string_append(out, i > 0 ? "," : "");
        i += add_run(out, words + i);
    }
    return g_string_free(out, false);
}

/* Hosts whose workers lie alike. */
struct kind {
    char *layout;
    const char *first, *last;
    guint hosts;
};

static void add_kind(GString *out, const struct kind *kind) {
    g_string_append_printf(out, "%s%s", out->len > 0 ? "; " : "", kind->first);
    if (kind->hosts == 2)
        g_string_append_printf(out, ",%s", kind->last);
    else if (kind->hosts > 2)
        g_string_append_printf(out, "..%s (%u hosts)", kind->last, kind->hosts);
    g_string_append_printf(out, ": %s", kind->layout);
}

char *placement_describe(const GPtrArray *hosts) {
    enum { MOST_KINDS = 8 };
    struct kind kinds[MOST_KINDS] = {0};
    guint left_out = 0;
    bool simulated = false;
    for (guint i = 0; i < hosts->len; i++) {
        const GPtrArray *host = hosts->pdata[i];
        g_autofree char *layout = describe_layout(host);
        simulated |= record_flag(host->pdata[0], "simulated");
        size_t k = 0;
        while (k < MOST_KINDS && kinds[k].layout && !g_str_equal(kinds[k].layout, layout))
            k++;
        if (k == MOST_KINDS) {
            left_out++;
            continue;
        }
        kinds[k].last = record_get(host->pdata[0], "host");
        if (kinds[k].hosts++ == 0) {
            kinds[k].first = kinds[k].last;
            kinds[k].layout = g_steal_pointer(&layout);
        }
    }

    GString *out = g_string_new(NULL);
    for (size_t k = 0; k < MOST_KINDS && kinds[k].layout; k++) {
        add_kind(out, &kinds[k]);
        g_free(kinds[k].layout);
    }
    if (left_out > 0)
        g_string_append_printf(out, "; other layouts on %u more", left_out);
    return g_string_free(g_string_append(out, simulated ? " (simulated)" : ""), false);
}
