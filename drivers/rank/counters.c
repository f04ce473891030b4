/* Combines the hardware counters in the ranks' reports. */
#include "drivers/rank/counters.h"

#include "common/error.h"
#include "common/number.h"
#include "drivers/rank/cpus.h"
#include "drivers/rank/placement.h"

#include <math.h>
#include <stdlib.h>

bool counters_check_request(const struct record *values, GError **error) {
    return !record_is(values, "bind", "none") ||
           failure(error, "counters belong to CPUs, so they need bound workers, not bind=none");
}

/* LIKWID's metrics carry nothing but their names to go by. */
static const char adds_up[] = "\\[(.*Bytes?|(?!GT/).*/s|J|W)\\]";
static const char from_core_counters[] =
    "^(Runtime|Clock |CPI$|Vectorization|(Energy|Power) Core)|\\[M(FLOP|UOPS)/s\\]";
static const char from_socket_counters[] = "^(Memory|DDR|MCDRAM|PMM|Energy|Power) ";

static bool is(const char *pattern, const char *name) {
    return g_regex_match_simple(pattern, name + strlen("counter."), 0, 0);
}

struct tally {
    double sum;
    uint64_t numbers, cpus;
};

static void add_to_tally(struct tally *tally, const struct record *report, const char *name) {
    const char *text = record_get(report, name);
    g_auto(GStrv) words = g_strsplit(text ? text : "", " ", -1);
    for (char **word = words; *word; word++) {
        double value = 0;
        tally->cpus++;
        if (number_parse_real(*word, &value)) {
            tally->sum += value;
            tally->numbers++;
        }
    }
}

/* Each rank on a socket reads all of that socket's count, so only the first is heard. False if a
 * count cannot be told apart from another rank's. */
static bool tally_shared(struct tally *tally, const GPtrArray *host, const char *name) {
    g_autoptr(CpuSet) heard = hwloc_bitmap_alloc();
    for (guint i = 0; i < host->len; i++) {
        if (!record_get(host->pdata[i], name))
            continue;
        g_autoptr(CpuSet) sockets = cpus_from_text(record_get(host->pdata[i], "sockets"));
        if (!hwloc_bitmap_intersects(sockets, heard))
            add_to_tally(tally, host->pdata[i], name);
        else if (!hwloc_bitmap_isincluded(sockets, heard) || !is(from_socket_counters, name))
            return false;
        hwloc_bitmap_or(heard, heard, sockets);
    }
    return true;
}

/* NULL with the value, or why there is none. */
static const char *combine(const GPtrArray *reports, const GPtrArray *hosts, const char *name,
                           double *value) {
    struct tally tally = {0};
    for (guint i = 0; i < reports->len; i++)
        add_to_tally(&tally, reports->pdata[i], name);
    const bool sums = is(adds_up, name);
    if (tally.cpus > 1 && record_flag(reports->pdata[0], "counters_shared") &&
        !is(from_core_counters, name)) {
        tally = (struct tally){0};
        bool separable = sums;
        for (guint i = 0; i < hosts->len && separable; i++)
            separable = tally_shared(&tally, hosts->pdata[i], name);
        if (!separable)
            return "may come from counters that the workers share, and cannot be combined";
    }
    if (tally.numbers == 0 || fabs(tally.sum) > 1e300)
        return "has no value in LIKWID's output";
    *value = sums ? tally.sum : tally.sum / (double)tally.numbers;
    return NULL;
}

static const char *find_trouble(const GPtrArray *reports, const struct record *columns) {
    if (record_flag(columns, "oversubscribed"))
        return "counters belong to CPUs, which these workers share";
    for (guint i = 0; i < reports->len; i++)
        if (record_get(reports->pdata[i], "counters_note"))
            return record_get(reports->pdata[i], "counters_note");
    return record_get(reports->pdata[0], "counters_shared") ? NULL : "the counters were not read";
}

/* LIKWID prints no more digits than this, and sums would grow false ones. */
static void set_rounded(struct record *columns, const char *name, double value) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    record_set_real(columns, name,
                    strtod(g_ascii_formatd(text, sizeof text, "%.10g", value), NULL));
}

void counters_combine(const GPtrArray *reports, const char *group, struct record *columns) {
    const char *trouble = find_trouble(reports, columns);
    if (trouble) {
        g_autofree char *name = g_strdelimit(g_strconcat("counter.", group, NULL), "=", ' ');
        record_set(columns, name, "unavailable");
        record_set(columns, "counters_note", trouble);
        return;
    }
    g_autoptr(GPtrArray) hosts = placement_hosts(reports);
    g_autoptr(GString) note = g_string_new(NULL);
    for (size_t i = 0; i < record_size(reports->pdata[0]); i++) {
        const char *name = record_name_at(reports->pdata[0], i);
        if (!g_str_has_prefix(name, "counter."))
            continue;
        double value = 0;
        const char *reason = combine(reports, hosts, name, &value);
        if (!reason) {
            set_rounded(columns, name, value);
            continue;
        }
        record_set(columns, name, "unavailable");
        g_string_append_printf(note, "%s%s %s", note->len > 0 ? "; " : "",
                               name + strlen("counter."), reason);
    }
    if (note->len > 0)
        record_set(columns, "counters_note", note->str);
}
