/* How rows and halos are shared out, up to grids that no test could hold whole. */
#include "kernels/ocean/core/share.h"
#include "tests/support/ocean_cases.h"

#include <glib.h>

static const struct ocean_model defaults = {0, 0, 1, 0.5, 0.25, 2, 3, 10, 20};

static const struct ocean_stencil avx2_like = {.vector_cells = 256};

static void test_parts_are_even(void) {
    for (uint32_t parts = 1; parts <= 40; parts++)
        for (uint64_t total = parts; total < 100; total++) {
            g_assert_cmpuint(part_start(total, parts, 0), ==, 0);
            g_assert_cmpuint(part_start(total, parts, parts), ==, total);
            for (uint32_t i = 0; i < parts; i++) {
                const uint64_t rows = part_start(total, parts, i + 1) - part_start(total, parts, i);
                g_assert_cmpuint(rows - total / parts, <=, 1);
                g_assert_cmpuint(part_of(total, parts, part_start(total, parts, i)), ==, i);
                g_assert_cmpuint(part_of(total, parts, part_start(total, parts, i + 1) - 1), ==, i);
            }
        }
}

static void test_chosen_halo(void) {
    static const struct {
        uint32_t size, ranks, threads, halo;
    } cases[] = {
        {3, 1, 7, 1},      {64, 1, 1, 1},      {1024, 1, 1, 16},
        {4096, 1, 1, 32},  {1024, 1, 32, 1},   {1024, 32, 1, 2},
        {1024, 256, 1, 4}, {1024, 1024, 1, 1}, {8192, 1024, 1, 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const struct ocean_params params = {.model.width = cases[i].size,
                                            .model.height = cases[i].size,
                                            .stencil = &avx2_like,
                                            .threads = cases[i].threads};
        g_assert_cmpuint(ocean_plan(&params, cases[i].ranks).halo, ==, cases[i].halo);
    }
}

/* The blocks cover each cell once, and none is too thin for its ghosts. */
static void check_blocks(const struct ocean_params *params, uint32_t ranks) {
    const struct ocean_model *model = &params->model;
    const struct ocean_plan plan = ocean_plan(params, ranks);
    g_autofree uint8_t *owners = g_malloc0(model->width * model->height);
    for (uint32_t rank = 0; rank < ranks; rank++) {
        const struct ocean_block block = plan_block(model, plan, rank);
        g_assert_true(block.rows >= plan.halo && block.width >= block.margin);
        g_assert_true(plan.columns == 1 || block.margin >= plan.halo);
        for (uint64_t y = block.top; y < block.top + block.rows; y++)
            for (uint32_t x = block.left; x < block.left + block.width; x++)
                owners[y * model->width + x]++;
    }
    for (size_t cell = 0; cell < model->width * model->height; cell++)
        g_assert_cmpuint(owners[cell], ==, 1);
}

static void test_blocks_cover_the_grid(void) {
    for (uint64_t seed = 0; seed < 1000; seed++) {
        struct ocean_params params = {.model.width = 3 + mix(seed) % 600,
                                      .model.height = 3 + mix(~seed) % 100,
                                      .stencil = &avx2_like,
                                      .threads = 1,
                                      .decomposition = OCEAN_BLOCKS};
        const uint32_t ranks = 1 + seed % 97;
        const uint64_t deepest = ocean_deepest_halo(&params, ranks);
        g_assert_true(deepest > 0 || ranks > params.model.height);
        params.halo = mix(seed << 8) % (deepest + 1);
        if (deepest > 0)
            check_blocks(&params, ranks);
    }
}

static void test_chosen_columns(void) {
    static const struct {
        enum ocean_decomposition decomposition;
        uint32_t size, ranks, columns;
    } cases[] = {
        {OCEAN_STRIPS, 8192, 1024, 1},  {OCEAN_EITHER, 8192, 1024, 12},
        {OCEAN_EITHER, 8192, 1021, 12}, {OCEAN_EITHER, 8192, 16, 1},
        {OCEAN_BLOCKS, 8192, 2, 2},     {OCEAN_BLOCKS, 8192, 1, 1},
        {OCEAN_BLOCKS, 63, 4, 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const struct ocean_params params = {.model.width = cases[i].size,
                                            .model.height = cases[i].size,
                                            .stencil = &avx2_like,
                                            .threads = 1,
                                            .decomposition = cases[i].decomposition};
        g_assert_cmpuint(ocean_plan(&params, cases[i].ranks).columns, ==, cases[i].columns);
    }
}

/* Only the choice is made, so the processor need not have these instructions. */
static void test_narrow_grids_take_narrow_vectors(void) {
#ifdef __x86_64__
    extern const struct ocean_stencil ocean_bits_avx512, ocean_bits_avx512vbmi2,
        ocean_bits_avx512vl;
    extern const struct ocean_stencil ocean_bits_avx2, ocean_bytes_avx512;
    g_assert_true(ocean_stencil_fit(&ocean_bits_avx512, 3) == &ocean_bits_avx512vl);
    g_assert_true(ocean_stencil_fit(&ocean_bits_avx512vbmi2, 256) == &ocean_bits_avx512vl);
    g_assert_true(ocean_stencil_fit(&ocean_bits_avx512, 257) == &ocean_bits_avx512);
    g_assert_true(ocean_stencil_fit(&ocean_bits_avx2, 3) == &ocean_bits_avx2);
    g_assert_true(ocean_stencil_fit(&ocean_bytes_avx512, 64) == &ocean_bytes_avx512);
#endif
    const struct ocean_stencil *baseline = ocean_stencil_baseline("bits");
    g_assert_true(ocean_stencil_fit(baseline, 3) == baseline);
}

/* The last rank of an ocean of 2^43 cells and 2^33 rows, whose sums are left as its own. */

enum { WIDTH = 1024, ROWS = 4 };
#define RANKS (UINT32_C(1) << 31)

static void locate(uint32_t *rank, uint32_t *ranks) {
    *rank = RANKS - 1;
    *ranks = RANKS;
}

static struct link *open_link(const struct ocean *ocean G_GNUC_UNUSED) {
    return g_malloc(1);
}

static void close_link(struct link *link) {
    g_free(link);
}

static void keep(uint64_t *terms G_GNUC_UNUSED, size_t count G_GNUC_UNUSED) {}

static uint64_t expected_checksum(void) {
    uint64_t sum = 0;
    for (uint64_t y = (uint64_t)(RANKS - 1) * ROWS; y < (uint64_t)RANKS * ROWS; y++)
        for (uint32_t x = 0; x < WIDTH; x++) {
            const uint32_t drawn = draw(mix(mix(mix(1)) ^ y), x);
            if (drawn < 0xC0000000)
                sum += mix(256 * (y * WIDTH + x) + (drawn < 0x80000000 ? 1 : 255));
        }
    return sum;
}

static void test_far_end_of_a_huge_grid(void) {
    const struct ocean_network network = {locate, open_link, close_link, keep, NULL, NULL};
    const struct ocean_variant variant = {.network = &network, .advance = ocean_serial.advance};
    const struct ocean_stencil *stencils[MOST_STENCILS];
    const size_t count = ocean_stencils_here(stencils);
    uint64_t later[MOST_STENCILS];
    for (size_t i = 0; i < count; i++) {
        struct ocean_params params = {defaults, &variant, stencils[i], 1, 2, OCEAN_STRIPS};
        params.model.width = WIDTH;
        params.model.height = (uint64_t)RANKS * ROWS;
        struct ocean *ocean = ocean_create(&params);
        g_assert_nonnull(ocean);
        ocean_reset(ocean);
        g_assert_cmphex(ocean_checksum(ocean), ==, expected_checksum());
        ocean_advance(ocean, 10, NULL);
        later[i] = ocean_checksum(ocean);
        g_assert_cmphex(later[i], ==, later[0]);
        ocean_destroy(ocean);
    }
}

static void test_too_large_to_hold(void) {
    struct ocean_params params = {defaults, &ocean_serial, ocean_stencil_baseline("bits"), 1,
                                  0,        OCEAN_STRIPS};
    params.model.width = OCEAN_MAX_WIDTH;
    params.model.height = UINT64_C(1) << 40; /* so many bytes overflow 64 bits */
    g_assert_null(ocean_create(&params));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/ocean/parts-are-even", test_parts_are_even);
    g_test_add_func("/ocean/chosen-halo", test_chosen_halo);
    g_test_add_func("/ocean/blocks-cover-the-grid", test_blocks_cover_the_grid);
    g_test_add_func("/ocean/chosen-columns", test_chosen_columns);
    g_test_add_func("/ocean/narrow-grids", test_narrow_grids_take_narrow_vectors);
    g_test_add_func("/ocean/far-end-of-a-huge-grid", test_far_end_of_a_huge_grid);
    g_test_add_func("/ocean/too-large-to-hold", test_too_large_to_hold);
    return g_test_run();
}
