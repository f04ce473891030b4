/* Other work on a rank's CPUs. */
#include "drivers/rank/neighbours.h"

#include "common/model/point.h"

#include <math.h>

struct load *neighbours_watch(const struct binding *binding) {
    return g_getenv("SLURM_JOB_ID") && !binding_is_simulated(binding) ? load_start() : NULL;
}

void neighbours_report(struct load *load, const struct binding *binding, uint64_t threads,
                       struct record *report) {
    if (!load)
        return;
    load_stop(load);
    g_autoptr(CpuSet) cpus = binding_cpus(binding);
    g_autofree char *list = cpus_to_text(cpus);
    const double children = fmax(record_real(report, "cpu_seconds"), 0);
    record_set_real(report, RANKS_OTHER_WORK,
                    load_other_work(load, list, (double)threads, children));
    load_destroy(load);
}

void neighbours_combine(const GPtrArray *reports, struct record *columns) {
    double sum = 0;
    for (guint i = 0; i < reports->len; i++)
        sum += record_real(reports->pdata[i], RANKS_OTHER_WORK);
    if (!isnan(sum) && !record_flag(columns, "oversubscribed"))
        record_set_real(columns, RANKS_OTHER_WORK, round(sum * 1e4) / 1e4);
}
