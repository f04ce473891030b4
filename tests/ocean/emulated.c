/* The vectors and random oceans, for a processor that is only emulated and has no GLib. Prints each
 * stencil that passes. */
#include "kernels/ocean/stencils/stencil.h"
#include "tests/support/ocean_cases.h"

#include <stdio.h>
#include <stdlib.h>

enum { RANDOM_OCEANS = 30 };

int main(void) {
    struct ocean_case cases[OCEAN_VECTORS + RANDOM_OCEANS];
    if (!ocean_vectors_read(cases))
        return EXIT_FAILURE;
    for (size_t i = 0; i < RANDOM_OCEANS; i++)
        cases[OCEAN_VECTORS + i] = ocean_case_random(i, 600, 8);

    const struct ocean_stencil *stencils[MOST_STENCILS];
    const size_t count = ocean_stencils_here(stencils);
    for (size_t i = 0; i < count; i++) {
        const struct ocean_params params = {{0}, &ocean_serial, stencils[i], 1, 0, OCEAN_STRIPS};
        const bool is_default = stencils[i] == ocean_stencil_find("bits", "auto");
        for (size_t j = 0; j < OCEAN_VECTORS + RANDOM_OCEANS; j++)
            if ((is_default || ocean_case_is_small(&cases[j])) &&
                !ocean_case_holds(&cases[j], params))
                return EXIT_FAILURE;
        printf("%s %s\n", stencils[i]->name, stencils[i]->isa);
    }
    return EXIT_SUCCESS;
}
