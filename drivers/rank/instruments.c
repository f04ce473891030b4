/* The table of instruments, and the rank that they measure. */
#include "drivers/rank/instruments.h"

const struct instrument placement_instrument = {.sum_up = placement_sum_up,
                                                .conclude = placement_conclude};
const struct instrument gpus_instrument = {.sum_up = gpus_sum_up, .conclude = gpus_conclude};

/* They start from the top and stop from the bottom, so the lowest is nearest to what it measures.
 */
static const struct instrument *const instruments[] = {
    &placement_instrument, &gpus_instrument,   &other_work_instrument,
    &counters_instrument,  &energy_instrument, &ceiling_instrument,
};

enum { INSTRUMENTS = G_N_ELEMENTS(instruments) };

struct rank *rank_create(const struct keys *keys, uint32_t number, hwloc_const_bitmap_t given,
                         const struct gpu_choice *gpus, GError **error) {
    struct binding *binding = binding_create(keys, given, error);
    if (!binding)
        return NULL;
    if (gpus)
        gpus_draw_near(gpus, keys, binding);
    const struct rank rank = {.keys = keys,
                              .gpus = gpus,
                              .binding = binding,
                              .report = binding_introduce(binding, number),
                              .states = g_new0(void *, INSTRUMENTS)};
    if (gpus)
        gpus_report(gpus, keys, rank.report->readings);
    return g_memdup2(&rank, sizeof rank);
}

void rank_destroy(struct rank *rank) {
    if (!rank)
        return;
    instruments_close(rank);
    g_free(rank->states);
    rank_set_peers(rank, NULL);
    rank_report_destroy(rank->report);
    binding_destroy(rank->binding);
    g_free(rank);
}

void rank_set_peers(struct rank *rank, GPtrArray *reports) {
    g_clear_pointer(&rank->peers, g_ptr_array_unref);
    rank->peers = reports;
}

GPtrArray *rank_node(const struct rank *rank) {
    GPtrArray *node = g_ptr_array_new();
    for (guint i = 0; i < rank->peers->len; i++)
        if (g_str_equal(rank_report_at(rank->peers, i)->host, rank->report->host))
            g_ptr_array_add(node, rank->peers->pdata[i]);
    return node;
}

bool rank_leads_node(const struct rank *rank) {
    g_autoptr(GPtrArray) node = rank_node(rank);
    return rank_report_at(node, 0)->rank == rank->report->rank;
}

static bool is_wanted(const struct instrument *instrument, const struct rank *rank) {
    return !instrument->is_wanted || instrument->is_wanted(rank);
}

void instruments_open(struct rank *rank) {
    for (size_t i = 0; i < INSTRUMENTS; i++) {
        if (!is_wanted(instruments[i], rank))
            continue;
        rank->states[i] = g_malloc0(MAX(instruments[i]->state_size, 1));
        if (instruments[i]->open)
            instruments[i]->open(rank, rank->states[i]);
    }
}

void instruments_start(const struct rank *rank, enum period period) {
    for (size_t i = 0; i < INSTRUMENTS; i++)
        if (rank->states[i] && instruments[i]->period == period && instruments[i]->start)
            instruments[i]->start(rank, rank->states[i]);
}

void instruments_stop(const struct rank *rank, enum period period) {
    for (size_t i = INSTRUMENTS; i-- > 0;)
        if (rank->states[i] && instruments[i]->period == period && instruments[i]->stop)
            instruments[i]->stop(rank, rank->states[i]);
}

void instruments_close(struct rank *rank) {
    for (size_t i = INSTRUMENTS; i-- > 0;) {
        if (rank->states[i] && instruments[i]->close)
            instruments[i]->close(rank, rank->states[i]);
        g_clear_pointer(&rank->states[i], g_free);
    }
}

bool instruments_have_benchmark(const struct rank *rank) {
    for (size_t i = 0; i < INSTRUMENTS; i++)
        if (instruments[i]->benchmark && is_wanted(instruments[i], rank))
            return true;
    return false;
}

void instruments_benchmark(const struct rank *rank) {
    for (size_t i = 0; i < INSTRUMENTS; i++)
        if (instruments[i]->benchmark && is_wanted(instruments[i], rank) && rank_leads_node(rank))
            instruments[i]->benchmark(rank);
}

static void sum_up(const struct instrument *instrument, const GPtrArray *reports,
                   const struct keys *keys, struct sums *sums) {
    g_autoptr(GPtrArray) nodes = rank_reports_by_host(reports);
    for (guint i = 0; i < nodes->len; i++)
        instrument->sum_up(nodes->pdata[i], keys, sums);
}

void instruments_sum_up(const GPtrArray *reports, const struct keys *keys, struct sums *sums) {
    for (size_t i = 0; i < INSTRUMENTS; i++)
        sum_up(instruments[i], reports, keys, sums);
}

bool instruments_conclude(const struct sums *sums, const struct keys *keys, struct record *columns,
                          GError **error) {
    for (size_t i = 0; i < INSTRUMENTS; i++)
        if (!instruments[i]->conclude(sums, keys, columns, error))
            return false;
    return true;
}

bool instrument_judge(const struct instrument *instrument, const GPtrArray *reports,
                      const struct keys *keys, struct record *columns, GError **error) {
    g_autoptr(Sums) sums = sums_create();
    sum_up(instrument, reports, keys, sums);
    return instrument->conclude(sums, keys, columns, error);
}
