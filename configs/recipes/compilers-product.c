/* Multiplies two square matrices, and prints the time and the trace of their product. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double now(void) {
    struct timespec time;
    timespec_get(&time, TIME_UTC);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void multiply(size_t n, const double *restrict a, const double *restrict b,
                     double *restrict product) {
    for (size_t i = 0; i < n; i++)
        for (size_t k = 0; k < n; k++)
            for (size_t j = 0; j < n; j++)
                product[i * n + j] += a[i * n + k] * b[k * n + j];
}

int main(int argc, char **argv) {
    const size_t n = argc == 2 ? strtoul(argv[1], NULL, 10) : 0;
    double *cells = n ? calloc(3 * n * n, sizeof *cells) : NULL;
    if (!cells) {
        fputs("usage: product SIZE, where three such matrices fit in memory\n", stderr);
        return EXIT_FAILURE;
    }
    double *product = cells + 2 * n * n, trace = 0;
    for (size_t i = 0; i < 2 * n * n; i++)
        cells[i] = 1.0 / (double)(1 + i % 97);
    const double start = now();
    multiply(n, cells, cells + n * n, product);
    const double seconds = now() - start;
    for (size_t i = 0; i < n; i++)
        trace += product[i * n + i];
    printf("took %.9f s, trace %.12g\n", seconds, trace);
    free(cells);
    return EXIT_SUCCESS;
}
