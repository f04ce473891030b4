/* How the sharks' retreat unbalances strips of the default 1024 by 1024 ocean, without a clock: 16
 * rows with sharks count twice. Prints, as CSV, the costliest strip over the mean. */
#include "kernels/ocean/ocean.h"
#include "tests/support/ocean_cases.h"

#include <glib.h>
#include <stdio.h>

enum { SIDE = 1024, SHELF_ROWS = 16, SHELVES = SIDE / SHELF_ROWS };

static double imbalance_of(const int costs[SHELVES], int strips) {
    int all = 0, most = 0;
    for (int strip = 0; strip < strips; strip++) {
        int own = 0;
        for (int i = 0; i < SHELVES / strips; i++)
            own += costs[strip * (SHELVES / strips) + i];
        all += own;
        most = MAX(most, own);
    }
    return (double)most * strips / all;
}

int main(void) {
    static const uint64_t generations[] = {100, 200, 400, 600, 800, 1000, 10000};
    static int8_t cells[SIDE * SIDE];
    struct ocean *ocean =
        ocean_create(&(struct ocean_params){{SIDE, SIDE, 1, 0.5, 0.25, 2, 3, 10, 20},
                                            &ocean_serial,
                                            ocean_stencil_find("bits", "auto"),
                                            .threads = 1});
    if (!ocean)
        return 1;
    ocean_reset(ocean);
    puts("generation,with_sharks,strips_2,strips_8,strips_64");
    for (size_t g = 0; g < G_N_ELEMENTS(generations); g++) {
        ocean_advance(ocean, generations[g] - ocean_generation(ocean), NULL);
        ocean_read(ocean, &(struct ocean_view){.columns = SIDE, .rows = SIDE, .step = 1}, cells);
        int costs[SHELVES], with_sharks = 0;
        for (int shelf = 0; shelf < SHELVES; shelf++) {
            bool has_sharks = false;
            for (int i = 0; i < SHELF_ROWS * SIDE; i++)
                has_sharks |= cells[shelf * SHELF_ROWS * SIDE + i] < 0;
            costs[shelf] = 1 + has_sharks;
            with_sharks += has_sharks;
        }
        printf("%" G_GUINT64_FORMAT ",%.2f,%.2f,%.2f,%.2f\n", generations[g],
               (double)with_sharks / SHELVES, imbalance_of(costs, 2), imbalance_of(costs, 8),
               imbalance_of(costs, 64));
    }
    ocean_destroy(ocean);
    return 0;
}
