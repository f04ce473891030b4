/* Other work on a rank's CPUs. `shoal` measures that itself, but cannot see what a scheduler
 * starts or what runs on other nodes. So in a job each rank does too. */
#include "common/load.h"
#include "common/model/point.h"
#include "drivers/rank/instruments.h"

#include <math.h>

static bool is_wanted(const struct rank *rank) {
    const bool is_in_job = g_getenv("SLURM_JOB_ID") || g_getenv("PBS_JOBID") ||
                           g_getenv("SGE_JOB_SPOOL_DIR") || g_getenv("FLUX_ENCLOSING_ID");
    return is_in_job && !binding_is_simulated(rank->binding);
}

static void start(G_GNUC_UNUSED const struct rank *rank, void *state) {
    *(struct load **)state = load_start();
}

static void stop(const struct rank *rank, void *state) {
    struct load *load = *(struct load **)state;
    load_stop(load);
    g_autoptr(CpuSet) cpus = binding_cpus(rank->binding);
    g_autofree char *list = cpus_to_text(cpus);
    record_set_real(rank->report->readings, RANKS_OTHER_WORK,
                    load_other_work(load, list, (double)rank->keys->threads, rank->child_seconds));
    load_destroy(load);
}

static void sum_up(const GPtrArray *node, G_GNUC_UNUSED const struct keys *keys,
                   struct sums *sums) {
    sums_add(sums, RANKS_OTHER_WORK, rank_reports_sum(node, RANKS_OTHER_WORK));
}

/* Ranks that shared cores took time from each other. */
static bool conclude(const struct sums *sums, G_GNUC_UNUSED const struct keys *keys,
                     struct record *columns, G_GNUC_UNUSED GError **error) {
    const double sum = sums_number(sums, RANKS_OTHER_WORK);
    if (!isnan(sum) && !record_flag(columns, OVERSUBSCRIBED))
        record_set_real(columns, RANKS_OTHER_WORK, round(sum * 1e4) / 1e4);
    return true;
}

const struct instrument other_work_instrument = {
    .is_wanted = is_wanted,
    .period = PERIOD_LAUNCH,
    .state_size = sizeof(struct load *),
    .start = start,
    .stop = stop,
    .sum_up = sum_up,
    .conclude = conclude,
};
