/* What the production work would cost at each point, and which job to ask for. */
#include "analysis/study/prices.h"

#include "analysis/study/axes.h"
#include "analysis/study/speedup.h"
#include "common/error.h"

/* A user's own key of such a name counts nothing. */
static double resource(const struct entry *entry, const char *name) {
    const struct column *key = section_key(entry->section, name);
    const double count = key && key->role == ROLE_RESOURCE ? entry_number(entry, name) : NAN;
    return count > 0 ? count : NAN;
}

static bool is_compared(const struct entry *entry) {
    bool is = entry->base != entry;
    for (guint i = 0; !is && i < entry->view->measured->len; i++) {
        const struct entry *other = entry->view->measured->pdata[i];
        is = other != entry && other->base == entry;
    }
    return is;
}

struct price price_of(const struct entry *entry, const struct production *production) {
    const double cores =
        section_counts_cores(entry->section) ? entry->cores : resource(entry, KEY_NAME(cores));
    const struct estimate time =
        entry_is_ok(entry) ? entry_estimate(entry, METRIC_TIME) : NO_ESTIMATE;
    return (struct price){
        {resource(entry, KEY_NAME(gpus)), resource(entry, KEY_NAME(nodes)), cores},
        estimate_times(time, production->factor / 3600),
        is_compared(entry) ? entry->efficiency.median : NAN};
}

static bool has_status(const struct section *section, enum status status) {
    for (guint i = 0; i < section->points->entries->len; i++)
        if (entry_status(section->points->entries->pdata[i]) == status)
            return true;
    return false;
}

const char *price_obstacle(const struct section *section) {
    if (!has_status(section, STATUS_OK))
        return has_status(section, STATUS_MISMATCH)
                   ? "the checksums disagree, so no time can be trusted. The report without "
                     "--production says whose"
                   : "every point has failed, or has not run";
    if (!section->points->measured->len)
        return "no point has a time, and a rate alone does not say how long the work takes. If a "
               "file has a column of times, name it with --column seconds=HEADING";
    if (!section->processors)
        return "no point has a count of nodes, cores or GPUs. If a file has such a column, name it "
               "with --column nodes=HEADING";
    if (section->objective->is_table)
        return "the objective is a table, so a point has no single efficiency. Add --objective "
               "seconds";
    if (view_may_be_weak(section->objective))
        return "the problem may have grown with the processors, and the efficiency depends on "
               "that. Say which with --weak or --strong";
    return NULL;
}

const struct entry *series_choice(const GPtrArray *series, const struct production *production) {
    const struct entry *chosen = NULL;
    for (guint i = 0; i < series->len; i++) {
        const struct entry *entry = series->pdata[i];
        const struct price price = price_of(entry, production);
        if (is_efficient(price.efficiency, production) && price.hours.median > 0 &&
            (!chosen || entry->cores > chosen->cores))
            chosen = entry;
    }
    return chosen;
}

/* The work that its chosen job does in an hour, on any scale; 0 if it has none. */
static double series_pace(const GPtrArray *series, const struct production *production) {
    const struct entry *chosen = series_choice(series, production);
    return chosen ? (chosen->section->weak ? chosen->cores : 1) /
                        price_of(chosen, production).hours.median
                  : 0;
}

GPtrArray *section_best_series(const struct section *section, const struct production *production) {
    enum { MOST_PROBLEMS = 6 };
    g_autoptr(GPtrArray) keys = view_swept_but(section->objective, section->processors);
    g_autoptr(GPtrArray) apart = g_ptr_array_new();
    for (guint k = 0; k < keys->len; k++) {
        const struct column *key = section_key(section, keys->pdata[k]);
        if ((key->role != ROLE_METHOD && key->role != ROLE_RESOURCE) ||
            g_str_equal(key->name, KEY_NAME(machine)) || g_str_equal(key->name, SOURCE_KEY))
            g_ptr_array_add(apart, key->name);
    }
    g_autoptr(GPtrArray) problems = entries_split(section->objective->measured, apart);
    GPtrArray *found = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint p = problems->len; p-- > 0 && found->len < MOST_PROBLEMS;) {
        g_autoptr(GPtrArray) all = entries_split(problems->pdata[p], keys);
        GPtrArray *best = NULL;
        for (guint s = 0; s < all->len; s++) {
            GPtrArray *series = all->pdata[s];
            if (series->len > 1 && entries_last(series)->base != entries_last(series) &&
                (!best || series_pace(series, production) > series_pace(best, production)))
                best = series;
        }
        if (best)
            g_ptr_array_insert(found, 0, g_ptr_array_ref(best));
    }
    return found;
}

bool prices_check(const struct study *study, GError **error) {
    if (study->production.factor == 0)
        return true;
    const char *cause = "there are no points";
    for (guint s = 0; cause && s < study->sections->len; s++)
        cause = price_obstacle(study->sections->pdata[s]);
    return !cause || bad_input(error, "--production: %s", cause);
}
