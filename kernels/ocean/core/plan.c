/* What an ocean will take, worked out before it exists. */
#include "kernels/ocean/core/share.h"

/* What `halo = auto` goes by; docs/performance.md has the measurements and simulations. */
enum {
    DEEPEST_CHOSEN_HALO = 8, /* deeper saves no more trips to memory that matter */
    ROWS_PER_GHOST = 32,     /* a ghost row is computed twice, and this keeps that to 3% */
    ROUND_CELLS = 65536,     /* about 20 microseconds of work, to hide a message behind */
};

uint64_t ocean_deepest_halo(const struct ocean_params *params, uint32_t ranks) {
    const uint64_t thinnest_strip = params->model.height / ranks / params->threads;
    return thinnest_strip > 0 ? thinnest_strip : 1;
}

uint32_t ocean_halo(const struct ocean_params *params, uint32_t ranks) {
    if (params->halo)
        return params->halo;
    const uint64_t rows = ocean_deepest_halo(params, ranks);
    const size_t for_cache = divide_up(rows, ROWS_PER_GHOST);
    const size_t for_network =
        ranks > 1 ? divide_up(divide_up(ROUND_CELLS, params->model.width), rows) : 1;
    const size_t wanted = for_cache > for_network ? for_cache : for_network;
    return (uint32_t)at_most(wanted, at_most(rows, DEEPEST_CHOSEN_HALO));
}

double ocean_memory(const struct ocean_params *params, uint32_t ranks) {
    const struct ocean_model *model = &params->model;
    const struct row_layout layout = params->stencil->layout(model->width);
    const uint32_t halo = ocean_halo(params, ranks);
    const double strips = (double)at_most((size_t)ranks * params->threads, model->height);
    const double inboxes = params->variant->network ? 2.0 * SIDES * ranks : 0;
    return (double)model->height * (double)row_bytes(layout) +
           strips * (double)strip_overhead(layout, model->width, halo) +
           inboxes * halo * (double)live_bytes(layout);
}

double ocean_traffic(const struct ocean_params *params) {
    const struct row_layout layout = params->stencil->layout(params->model.width);
    return 2 * (double)params->model.height * (double)live_bytes(layout);
}
