/* How rows and halos are shared out, up to grids that no test could hold whole. */
#include "kernels/ocean/core/share.h"
#include "tests/support/ocean_cases.h"

#include <glib.h>

static const struct ocean_model defaults = {0, 0, 1, 0.5, 0.25, 2, 3, 10, 20};

static void test_parts_are_even(void) {
    for (uint32_t parts = 1; parts <= 40; parts++)
        for (uint64_t total = parts; total < 100; total++) {
            g_assert_cmpuint(part_start(total, parts, 0), ==, 0);
            g_assert_cmpuint(part_start(total, parts, parts), ==, total);
            for (uint32_t i = 0; i < parts; i++) {
                const uint64_t rows = part_start(total, parts, i + 1) - part_start(total, parts, i);
                g_assert_cmpuint(rows - total / parts, <=, 1);
            }
        }
}

static void test_chosen_halo(void) {
    static const struct {
        uint32_t size, ranks, threads, halo;
    } cases[] = {
        {3, 1, 1, 1},       {3, 1, 7, 1},       {64, 1, 1, 2},    {1024, 1, 1, 8},
        {16384, 4, 8, 8},   {1024, 1, 32, 1},   {1024, 32, 1, 2}, {1024, 256, 1, 4},
        {1024, 1024, 1, 1}, {8192, 1024, 1, 1}, {128, 2, 1, 8},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const struct ocean_params params = {.model.width = cases[i].size,
                                            .model.height = cases[i].size,
                                            .threads = cases[i].threads};
        g_assert_cmpuint(ocean_halo(&params, cases[i].ranks), ==, cases[i].halo);
    }
}

/* The last rank of an ocean of 2^43 cells and 2^33 rows, whose sums are left as its own. */

enum { WIDTH = 1024, ROWS = 4 };
#define RANKS (UINT32_C(1) << 31)

static void locate(uint32_t *rank, uint32_t *ranks) {
    *rank = RANKS - 1;
    *ranks = RANKS;
}

static struct link *open_link(size_t bytes_per_row G_GNUC_UNUSED, uint32_t halo G_GNUC_UNUSED) {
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
    const struct ocean_network network = {locate, open_link, close_link, keep, NULL};
    const struct ocean_variant variant = {.network = &network, .advance = ocean_serial.advance};
    const struct ocean_stencil *stencils[MOST_STENCILS];
    const size_t count = ocean_stencils_here(stencils);
    uint64_t later[MOST_STENCILS];
    for (size_t i = 0; i < count; i++) {
        struct ocean_params params = {defaults, &variant, stencils[i], 1, 2};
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
    struct ocean_params params = {defaults, &ocean_serial, ocean_stencil_baseline("bits"), 1, 0};
    params.model.width = OCEAN_MAX_WIDTH;
    params.model.height = UINT64_C(1) << 40; /* so many bytes overflow 64 bits */
    g_assert_null(ocean_create(&params));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/ocean/parts-are-even", test_parts_are_even);
    g_test_add_func("/ocean/chosen-halo", test_chosen_halo);
    g_test_add_func("/ocean/far-end-of-a-huge-grid", test_far_end_of_a_huge_grid);
    g_test_add_func("/ocean/too-large-to-hold", test_too_large_to_hold);
    return g_test_run();
}
