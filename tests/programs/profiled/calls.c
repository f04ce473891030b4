/* For the profiler: calls of each family with known counts and sizes, and threads that call at
 * once. `calls ROUNDS` instead times messages to itself, and prints the nanoseconds of a call. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 3, EXCHANGES = 2000 };

static int rank;

static void call_at_once(void) {
#pragma omp parallel for num_threads(THREADS)
    for (int tag = 0; tag < THREADS; tag++) {
        for (int i = 0; i < EXCHANGES; i++)
            MPI_Send(&tag, 1, MPI_INT, MPI_PROC_NULL, tag, MPI_COMM_WORLD);
        int value = tag;
        MPI_Sendrecv_replace(&value, 1, MPI_INT, 1 - rank, tag, 1 - rank, tag, MPI_COMM_WORLD,
                             MPI_STATUS_IGNORE);
    }
}

/* The types that MPI ignores here are invalid, and asking for their size would end the program. */
static int call_collectives(void) {
    int values[4] = {1, 2, 3, 4};
    MPI_Allgather(MPI_IN_PLACE, 9, MPI_DATATYPE_NULL, values, 2, MPI_INT, MPI_COMM_WORLD);
    if (rank == 0)
        MPI_Gather(MPI_IN_PLACE, 9, MPI_DATATYPE_NULL, values, 2, MPI_INT, 0, MPI_COMM_WORLD);
    else
        MPI_Gather(values, 2, MPI_INT, NULL, 9, MPI_DATATYPE_NULL, 0, MPI_COMM_WORLD);
    int received[4] = {0};
    const int counts[] = {2, 2}, offsets[] = {0, 2};
    MPI_Request request;
    MPI_Ialltoallv(values, counts, offsets, MPI_INT, received, counts, offsets, MPI_INT,
                   MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return received[0] + received[1] + received[2] + received[3];
}

static int call_one_sided(void) {
    int *shared = NULL;
    MPI_Win window;
    MPI_Win_allocate(sizeof *shared, sizeof *shared, MPI_INFO_NULL, MPI_COMM_WORLD, &shared,
                     &window);
    const int gift = 10 + rank;
    MPI_Win_fence(0, window);
    MPI_Put(&gift, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    const int received = *shared;
    MPI_Win_free(&window);
    return received;
}

static void call_io(void) {
    MPI_File file;
    MPI_File_open(MPI_COMM_WORLD, "written", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
                  &file);
    MPI_File_write_at_all(file, 3 * rank, rank ? "def" : "abc", 3, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

static void time_calls(long rounds) {
    const double start = MPI_Wtime();
    for (long i = 0; i < rounds; i++) {
        MPI_Request request;
        MPI_Isend(&i, 1, MPI_LONG, rank, 0, MPI_COMM_WORLD, &request);
        long received = 0;
        MPI_Recv(&received, 1, MPI_LONG, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    printf("%f\n", (MPI_Wtime() - start) * 1e9 / (3 * (double)rounds));
}

int main(int argc, char **argv) {
    int level = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (argc > 1) {
        time_calls(strtol(argv[1], NULL, 10));
    } else {
        call_at_once();
        const int sum = call_collectives();
        const int gift = call_one_sided();
        call_io();
        MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
        const int refusal = MPI_Bcast(&level, 1, MPI_DATATYPE_NULL, 0, MPI_COMM_WORLD);
        if (rank == 0)
            printf("sum %d, gift %d, refused %d\n", sum, gift, refusal != MPI_SUCCESS);
    }
    return MPI_Finalize();
}
