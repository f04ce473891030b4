/* The tests of acceptance.ini. They compare nodes with each other, and do not seek a node's peak.
 *
 *     tests node MEGABYTES    the memory bandwidth and the arithmetic of all threads
 *     tests link              the latency and the bandwidth between two ranks */
#include <mpi.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PASSES = 5 };

/* Each thread touches its own part first, so that the part lies in the memory near it. */
static int test_memory(size_t bytes) {
    const size_t count = bytes / (3 * sizeof(double));
    double *const a = malloc(3 * count * sizeof *a);
    if (!a)
        return 1;
    double *const b = a + count, *const c = b + count;
#pragma omp parallel for schedule(static)
    for (size_t i = 0; i < count; i++)
        a[i] = b[i] = c[i] = 1;
    const double start = omp_get_wtime();
    for (int pass = 0; pass < PASSES; pass++) {
#pragma omp parallel for schedule(static)
        for (size_t i = 0; i < count; i++)
            a[i] = b[i] + pass * c[i];
    }
    printf("triad %g GB/s\n", PASSES * (double)bytes / (omp_get_wtime() - start) / 1e9);
    const int is_wrong = a[count / 2] != PASSES;
    free(a);
    return is_wrong;
}

/* Enough independent sums to keep a core's units busy. Each tends to 1. */
static int test_arithmetic(void) {
    enum { SUMS = 24, STEPS = 20000000 };
    int wrong = 0;
    const double start = omp_get_wtime();
#pragma omp parallel reduction(+ : wrong)
    {
        double sums[SUMS];
        for (int i = 0; i < SUMS; i++)
            sums[i] = i;
        for (int step = 0; step < STEPS; step++)
            for (int i = 0; i < SUMS; i++)
                sums[i] = sums[i] * 0.75 + 0.25;
        for (int i = 0; i < SUMS; i++)
            wrong += sums[i] < 0.999 || sums[i] > 1.001;
    }
    const double operations = 2.0 * SUMS * STEPS * omp_get_max_threads();
    printf("arithmetic %g GFLOP/s\n", operations / (omp_get_wtime() - start) / 1e9);
    return wrong;
}

/* The seconds for one way. The first exchange sets up the connection, and is not timed. */
static double ping_pong(char *message, int bytes, int exchanges, int rank) {
    double start = 0;
    for (int i = 0; i <= exchanges; i++) {
        start = i == 1 ? MPI_Wtime() : start;
        if (rank == 0)
            MPI_Send(message, bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
        MPI_Recv(message, bytes, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank == 1)
            MPI_Send(message, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
    }
    return (MPI_Wtime() - start) / (2 * exchanges);
}

static int test_link(void) {
    enum { LARGE = 1 << 22 };
    static char message[LARGE];
    int rank = 0, size = 0;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size == 2) {
        const double latency = ping_pong(message, 8, 500, rank);
        const double transfer = ping_pong(message, LARGE, 10, rank);
        if (rank == 0)
            printf("latency %g us\nbandwidth %g GB/s\n", latency * 1e6, LARGE / transfer / 1e9);
    }
    return MPI_Finalize() || size != 2;
}

int main(int argc, char **argv) {
    if (argc == 2 && strcmp(argv[1], "link") == 0)
        return test_link();
    const size_t megabytes =
        argc == 3 && strcmp(argv[1], "node") == 0 ? strtoul(argv[2], NULL, 10) : 0;
    if (!megabytes) {
        fputs("usage: tests node MEGABYTES, or tests link\n", stderr);
        return 2;
    }
    return test_memory(megabytes * 1000000 * (size_t)omp_get_max_threads()) || test_arithmetic();
}
