/* forecast-trials TRIALS LAUNCHES SEED: how well each known law is forecast, a line for each. */
#include "common/error.h"
#include "common/number.h"
#include "tests/support/truths.h"

#include <stdio.h>

int main(int argc, char **argv) {
    static const char *const classes[] = {"searched", "outside", "knee"};
    uint64_t trials = 0, launches = 0, seed = 0;
    if (argc != 4 || !number_parse_count(argv[1], &trials) ||
        !number_parse_count(argv[2], &launches) || !number_parse_count(argv[3], &seed))
        return EXIT_BAD_INPUT;
    puts("law,class,target,error,coverage,declined");
    for (const struct truth *truth = truths; truth->name; truth++) {
        const struct trial trial = truth_try(truth, trials, launches, (guint32)seed);
        printf("%s,%s,%g,%.2f,%.1f,%.1f\n", truth->name, classes[truth->class],
               100 * truth->most_error, 100 * trial.error, 100 * trial.coverage,
               100 * trial.declined);
    }
    return EXIT_FINE;
}
