/* What the production work would cost at each point, and which job to ask for. */
#include "analysis/study/prices.h"

#include "analysis/study/speedup.h"
#include "common/error.h"

/* A user's own key of such a name counts nothing. */
static double resource(const struct entry *entry, const char *name) {
    const struct column *key = section_key(entry->section, name);
    const double count = key && key->role == ROLE_RESOURCE ? entry_number(entry, name) : NAN;
    return count > 0 ? count : NAN;
}

struct price price_of(const struct entry *entry, const struct production *production) {
    const double cores =
        section_counts_cores(entry->section) ? entry->cores : resource(entry, KEY_NAME(cores));
    struct price price = {
        {resource(entry, KEY_NAME(gpus)), resource(entry, KEY_NAME(nodes)), cores}, NO_ESTIMATE};
    if (isnan(price.counts[UNIT_NODES]) && production->cores_per_node)
        price.counts[UNIT_NODES] = ceil(cores / (double)production->cores_per_node);
    if (entry_is_ok(entry))
        price.hours = estimate_times(entry_estimate(entry, METRIC_TIME), production->factor / 3600);
    return price;
}

const char *price_obstacle(const struct section *section) {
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
        /* Rounding must not turn away a job that is exactly as efficient as asked. */
        if (entry->efficiency.median + 1e-9 >= production->efficiency &&
            price_of(entry, production).hours.median > 0 &&
            (!chosen || entry->cores > chosen->cores))
            chosen = entry;
    }
    return chosen;
}

bool prices_check(const struct study *study, GError **error) {
    if (study->production.factor == 0)
        return true;
    const char *cause = "there are no points";
    for (guint s = 0; cause && s < study->sections->len; s++)
        cause = price_obstacle(study->sections->pdata[s]);
    return !cause || bad_input(error, "--production: %s", cause);
}
