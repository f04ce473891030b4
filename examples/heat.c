/* Heat flowing through a 3-D block: an ordinary MPI and OpenMP program that knows nothing of Shoal,
 * for configs/own-program.ini to measure. It builds alone: mpicc -O2 -fopenmp heat.c -lm
 *
 * usage: heat SIDE LAYERS STEPS SCHEME, where SCHEME is plain or factored */
#include <math.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A rank's layers of the block, with a ghost layer on either side. All faces are held at 0. */
struct slab {
    size_t side, layers, first_layer;
    double *now, *next;
};

static size_t plane_of(const struct slab *slab) {
    return (slab->side + 2) * (slab->side + 2);
}

static void fill(const struct slab *slab) {
#pragma omp parallel for
    for (size_t z = 1; z <= slab->layers; z++)
        for (size_t y = 1; y <= slab->side; y++)
            for (size_t x = 1; x <= slab->side; x++)
                slab->now[z * plane_of(slab) + y * (slab->side + 2) + x] =
                    (double)((x + 2 * y + 3 * (slab->first_layer + z)) % 7);
}

static void exchange(const struct slab *slab, int below, int above) {
    const size_t plane = plane_of(slab);
    double *cells = slab->now;
    MPI_Sendrecv(cells + plane, (int)plane, MPI_DOUBLE, below, 0,
                 cells + (slab->layers + 1) * plane, (int)plane, MPI_DOUBLE, above, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(cells + slab->layers * plane, (int)plane, MPI_DOUBLE, above, 1, cells, (int)plane,
                 MPI_DOUBLE, below, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* The two schemes are the same in algebra, and differ in speed and in the last digits. */
static void step(struct slab *slab, bool is_factored) {
    const size_t row = slab->side + 2, plane = plane_of(slab);
    const double *now = slab->now;
    double *next = slab->next;
#pragma omp parallel for
    for (size_t z = 1; z <= slab->layers; z++) {
        for (size_t y = 1; y <= slab->side; y++) {
            for (size_t i = z * plane + y * row + 1, end = i + slab->side; i < end; i++) {
                const double around = now[i - 1] + now[i + 1] + now[i - row] + now[i + row] +
                                      now[i - plane] + now[i + plane];
                next[i] =
                    is_factored ? 0.4 * now[i] + 0.1 * around : now[i] + (around - 6 * now[i]) / 10;
            }
        }
    }
    slab->next = slab->now;
    slab->now = next;
}

static double norm(const struct slab *slab) {
    double own = 0, all = 0;
    for (size_t i = plane_of(slab); i < (slab->layers + 1) * plane_of(slab); i++)
        own += slab->now[i] * slab->now[i];
    MPI_Allreduce(&own, &all, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sqrt(all);
}

static void solve(size_t side, size_t layers, size_t steps, bool is_factored) {
    int rank = 0, ranks = 1;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const size_t first = layers * (size_t)rank / (size_t)ranks;
    struct slab slab = {side, layers * (size_t)(rank + 1) / (size_t)ranks - first, first, NULL,
                        NULL};
    slab.now = calloc((slab.layers + 2) * plane_of(&slab), sizeof(double));
    slab.next = calloc((slab.layers + 2) * plane_of(&slab), sizeof(double));
    if (!slab.now || !slab.next || slab.layers == 0) {
        fputs("heat: out of memory, or more ranks than layers\n", stderr);
        MPI_Abort(MPI_COMM_WORLD, 1);
        abort();
    }
    fill(&slab);

    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    for (size_t i = 0; i < steps; i++) {
        exchange(&slab, rank > 0 ? rank - 1 : MPI_PROC_NULL,
                 rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL);
        step(&slab, is_factored);
    }
    const double result = norm(&slab), seconds = MPI_Wtime() - start;
    if (rank == 0)
        printf("%d ranks made %zu updates\nsolve took %.9f s\nnorm %.17g\n", ranks,
               side * side * layers * steps, seconds, result);
    free(slab.now);
    free(slab.next);
}

int main(int argc, char **argv) {
    if (argc != 5 || (strcmp(argv[4], "plain") != 0 && strcmp(argv[4], "factored") != 0)) {
        fputs("usage: heat SIDE LAYERS STEPS plain|factored\n", stderr);
        return 2;
    }
    int threading = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    solve(strtoul(argv[1], NULL, 10), strtoul(argv[2], NULL, 10), strtoul(argv[3], NULL, 10),
          strcmp(argv[4], "factored") == 0);
    MPI_Finalize();
    return 0;
}
