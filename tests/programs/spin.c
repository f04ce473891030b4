/* spin STEPS: takes a time in proportion to STEPS, on one core and in no memory. */
#include <stdint.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    uint64_t state = 1;
    for (uint64_t step = argc == 2 ? strtoull(argv[1], NULL, 10) : 0; step > 0; step--) {
        state ^= state << 13;
        state ^= state >> 7;
    }
    return state == 0;
}
