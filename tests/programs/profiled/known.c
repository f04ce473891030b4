/* A program whose losses are known by construction, for the profiler.
 *
 *     known mpi|plain STYLE SERIAL PARALLEL FIRST_THREAD FIRST_RANK TURN
 *
 * In each of four steps, the main thread works for SERIAL ms. Then all threads work for PARALLEL
 * ms, the first thread FIRST_THREAD ms longer, and those of the first rank FIRST_RANK ms longer.
 * Then each rank in turn works for TURN ms while the others wait. Work is sleep, so it needs no
 * cores. A busy machine stretches it, so the program also prints the figures by its own clock. */
#include <mpi.h>
#include <omp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { STEPS = 4 };

static struct { long serial, parallel, first_thread, first_rank, turn; } plan;
static int rank, ranks = 1;
static bool has_mpi;
static int threads;
static double own_span, in_regions, useful_in_regions, in_mpi;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void work(long milliseconds) {
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000}, NULL);
}

static void count_useful_since(double start) {
    const double seconds = now() - start;
#pragma omp atomic
    useful_in_regions += seconds;
}

/* Returns when it began. */
static double work_uncounted(int thread) {
    const double start = now();
    work(plan.parallel + (thread == 0 ? plan.first_thread : 0) + (rank == 0 ? plan.first_rank : 0));
    return start;
}

static void work_share(int thread) {
    count_useful_since(work_uncounted(thread));
}

static void reduce(void) {
    const double start = now();
    double values[8] = {0};
    MPI_Allreduce(MPI_IN_PLACE, values, 8, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    in_mpi += now() - start;
}

static void as_loop(void) {
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < threads; i++)
        work_share(i);
}

static void as_barrier(void) {
#pragma omp parallel
    {
        work_share(omp_get_thread_num());
#pragma omp barrier
        const double start = now();
        work(0);
        count_useful_since(start);
    }
}

static void as_tasks(void) {
#pragma omp parallel
#pragma omp single
    {
#pragma omp task
        work_share(0);
#pragma omp taskloop grainsize(1)
        for (size_t i = 1; i < (size_t)threads; i++)
            work_share((int)i);
    }
}

/* Leaving wakes another thread, and may lose this one its CPU. That is no wait, so it is counted.
 */
static void as_critical(void) {
#pragma omp parallel
    {
        double start = 0;
#pragma omp critical
        start = work_uncounted(omp_get_thread_num());
        count_useful_since(start);
    }
}

static void as_lock(void) {
    omp_nest_lock_t lock;
    omp_init_nest_lock(&lock);
#pragma omp parallel
    {
        omp_set_nest_lock(&lock);
        omp_set_nest_lock(&lock);
        const double start = work_uncounted(omp_get_thread_num());
        omp_unset_nest_lock(&lock);
        omp_unset_nest_lock(&lock);
        count_useful_since(start);
    }
    omp_destroy_nest_lock(&lock);
}

/* Whichever thread comes first talks to the other ranks, inside the region. */
static void as_single(void) {
    const double before = in_mpi;
#pragma omp parallel
    {
        work_share(omp_get_thread_num());
#pragma omp barrier
#pragma omp single
        reduce();
    }
    in_regions -= in_mpi - before;
}

static void step(const char *style) {
    work(plan.serial);
    const double start = now();
    if (strcmp(style, "loop") == 0)
        as_loop();
    else if (strcmp(style, "barrier") == 0)
        as_barrier();
    else if (strcmp(style, "tasks") == 0)
        as_tasks();
    else if (strcmp(style, "critical") == 0)
        as_critical();
    else if (strcmp(style, "lock") == 0)
        as_lock();
    else if (strcmp(style, "single") == 0)
        as_single();
    else
        work_share(0);
    in_regions += now() - start;
    if (has_mpi)
        reduce();
    for (int turn = 0; has_mpi && plan.turn && turn < ranks; turn++) {
        work(turn == rank ? plan.turn : 0);
        const double before = now();
        MPI_Barrier(MPI_COMM_WORLD);
        in_mpi += now() - before;
    }
}

/* Through PMPI, which the profiler does not count. */
static double over_ranks(double value, MPI_Op operation) {
    if (has_mpi)
        PMPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, operation, MPI_COMM_WORLD);
    return value;
}

static void print_figures(void) {
    const double alone = own_span - in_regions - in_mpi;
    const double span = over_ranks(own_span, MPI_MAX);
    const double useful = over_ranks(alone + useful_in_regions, MPI_SUM);
    const double serial = over_ranks(alone * (threads - 1), MPI_SUM);
    const double outside = over_ranks(own_span - in_mpi, MPI_SUM);
    const double longest = over_ranks(own_span - in_mpi, MPI_MAX);
    if (rank == 0)
        printf("parallel_efficiency %f\nload_balance %f\ncommunication_efficiency %f\n"
               "openmp_efficiency %f\nopenmp_serialisation %f\nopenmp_balance %f\n",
               useful / (ranks * threads * span), outside / ranks / longest, longest / span,
               useful / (threads * outside), useful / (useful + serial),
               (useful + serial) / (threads * outside));
}

/* The ranks compare notes only inside MPI_Finalize, which deletes this attribute. By then the
 * profiler has stopped its clock too, so a rank that is kept waiting changes neither's figures. */
static int print_in_finalize(MPI_Comm self, int key, void *value, void *state) {
    (void)self, (void)key, (void)value, (void)state;
    print_figures();
    return MPI_SUCCESS;
}

int main(int argc, char **argv) {
    if (argc != 8)
        return 2;
    long *const times[] = {&plan.serial, &plan.parallel, &plan.first_thread, &plan.first_rank,
                           &plan.turn};
    for (int i = 0; i < 5; i++)
        *times[i] = strtol(argv[3 + i], NULL, 10);
    has_mpi = strcmp(argv[1], "mpi") == 0;
    if (has_mpi) {
        int level = 0;
        MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        MPI_Comm_size(MPI_COMM_WORLD, &ranks);
        int key = 0;
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, print_in_finalize, &key, NULL);
        MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    }
    const double start = now();
    threads = omp_get_max_threads();
    for (int i = 0; i < STEPS; i++)
        step(argv[2]);
    own_span = now() - start;
    if (has_mpi)
        MPI_Finalize();
    else
        print_figures();
    return 0;
}
