/* The ghost cells to the west and east of a block.
 *
 * A block is stepped as a narrow ocean of its own, margins and all. Its outermost cells then see
 * the wrong neighbours, and the damage moves in by a cell a generation. So the sides are traded
 * once in as many generations as the margin is wide, whatever the halo is. Ghost rows carry their
 * margins with them, so no corner needs a message. */
#include "kernels/ocean/core/share.h"

/* The words of a stored row that make up a side or a margin. */
struct word_span {
    uint32_t first, count;
};

enum transfer { SENT, RECEIVED, WAYS };

/* A ragged last word of the torus is too short to be a margin, so it travels with one more. */
static struct word_span span_of(const struct ocean_model *model, const struct ocean_block *block,
                                enum flank flank, enum transfer way) {
    const struct window window = plan_window(model, block);
    const uint32_t words = (uint32_t)divide_up(window.width, WORD_CELLS);
    const uint32_t margin = block->margin / WORD_CELLS, own = window.own / WORD_CELLS;
    const uint32_t own_end = own + (uint32_t)divide_up(block->width, WORD_CELLS);
    const uint32_t wrapped = margin + (model->width % WORD_CELLS != 0);
    if (flank == WEST && way == SENT)
        return (struct word_span){own, margin};
    if (flank == WEST)
        return own ? (struct word_span){own - margin, margin}
                   : (struct word_span){words - wrapped, wrapped};
    if (way == RECEIVED)
        return (struct word_span){own_end % words, margin};
    const uint32_t count = own_end == words ? wrapped : margin;
    return (struct word_span){own_end - count, count};
}

/* Every side has room for the ragged word, but sends it only if it has one. */
static size_t slot_bytes(const struct ocean_params *params, const struct ocean_block *block) {
    return (block->margin / WORD_CELLS + 1) * params->stencil->word_bytes;
}

size_t sides_bytes(const struct ocean_params *params, const struct ocean_block *block) {
    return (size_t)WAYS * FLANKS * slot_bytes(params, block);
}

static struct parcel parcel_of(const struct ocean *ocean, enum flank flank, enum transfer way) {
    const size_t slot = slot_bytes(&ocean->params, &ocean->block) * ocean->block.rows;
    const struct word_span span = span_of(&ocean->params.model, &ocean->block, flank, way);
    return (struct parcel){ocean->sides + (way * FLANKS + flank) * slot,
                           span.count * ocean->params.stencil->word_bytes};
}

static void copy_sides(const struct ocean *ocean, enum transfer way, struct probe *probe) {
#pragma omp parallel for schedule(static, 1) num_threads(ocean->params.threads)
    for (uint32_t i = 0; i < ocean->strip_count; i++) {
        const struct strip *strip = &ocean->strips[i];
        probe_thread_begins(probe, i);
        probe_phase(probe, i, PHASE_HALO);
        for (enum flank flank = WEST; flank < FLANKS; flank++) {
            const struct word_span span = span_of(&ocean->params.model, &ocean->block, flank, way);
            const struct parcel parcel = parcel_of(ocean, flank, way);
            unsigned char *packed =
                parcel.rows + (strip->grid.top - ocean->block.top) * parcel.row_bytes;
            for (int64_t row = 0; row < strip->rows; row++, packed += parcel.row_bytes)
                strip->stencil->copy_words(&strip->grid, strip->generation, row, span.first,
                                           span.count, packed, way == SENT ? PACK : UNPACK);
        }
        probe_thread_ends(probe, i);
    }
}

void sides_trade(struct ocean *ocean, struct probe *probe) {
    const struct parcel sent[FLANKS] = {parcel_of(ocean, WEST, SENT), parcel_of(ocean, EAST, SENT)};
    const struct parcel received[FLANKS] = {parcel_of(ocean, WEST, RECEIVED),
                                            parcel_of(ocean, EAST, RECEIVED)};
    copy_sides(ocean, SENT, probe);
    probe_thread_begins(probe, 0);
    probe_phase(probe, 0, PHASE_WAIT);
    ocean->params.variant->network->trade_sides(ocean->link, sent, received);
    probe_thread_ends(probe, 0);
    copy_sides(ocean, RECEIVED, probe);
    for (uint32_t i = 0; i < ocean->strip_count; i++)
        strip_expect_sharks(&ocean->strips[i]);
}
