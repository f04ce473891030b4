/* The memory that an ocean will hold and go through, worked out before it exists. */
#include "kernels/ocean/core/ocean.h"
#include "kernels/ocean/core/share.h"

static double block_memory(const struct ocean_params *params, struct ocean_plan plan,
                           const struct ocean_block *block) {
    const uint32_t width = plan_window(&params->model, block).width;
    const struct row_layout layout = params->stencil->layout(width);
    const double strips = (double)at_most(params->threads, block->rows);
    const double inboxes = params->variant->network ? 2.0 * SIDES : 0;
    const size_t per_row = row_bytes(layout) + (block->margin ? sides_bytes(params, block) : 0);
    return (double)block->rows * (double)per_row +
           strips * (double)strip_overhead(layout, width, plan.halo) +
           inboxes * (double)edge_bytes(layout, plan.halo);
}

double ocean_memory(const struct ocean_params *params, uint32_t ranks) {
    const struct ocean_plan plan = ocean_plan(params, ranks);
    double bytes = 0;
    for (uint32_t rank = 0; rank < ranks; rank++) {
        const struct ocean_block block = plan_block(&params->model, plan, rank);
        bytes += block_memory(params, plan, &block);
    }
    return bytes;
}

double ocean_traffic(const struct ocean_params *params) {
    const struct row_layout layout = params->stencil->layout(params->model.width);
    return 2 * (double)params->model.height * (double)live_bytes(layout);
}
