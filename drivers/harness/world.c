/* All the MPI that the harness uses. */
#include "drivers/harness/world.h"

#include "common/error.h"

#include <mpi.h>

struct world world_start(bool with_mpi) {
    if (!with_mpi)
        return (struct world){.allows_threads = true, .size = 1};
    int level = 0;
    int rank = 0;
    int size = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    return (struct world){.has_mpi = true,
                          .allows_threads = level >= MPI_THREAD_FUNNELED,
                          .rank = (uint32_t)rank,
                          .size = (uint32_t)size};
}

void world_finish(const struct world *world) {
    if (world->has_mpi)
        MPI_Finalize();
}

bool world_agree(const struct world *world, bool fine, GError **error) {
    if (world->size == 1)
        return fine;
    int first = (int)(fine ? world->size : world->rank);
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (first == (int)world->size)
        return true;

    struct {
        int code;
        char text[2048];
    } cause = {0};
    if (first == (int)world->rank) {
        g_autofree char *place =
            first > 0 ? g_strdup_printf("rank %d on %s: ", first, g_get_host_name()) : NULL;
        cause.code = (*error)->domain == SHOAL_ERROR ? (*error)->code : EXIT_BAD_INPUT;
        g_snprintf(cause.text, sizeof cause.text, "%s%s", place ? place : "", (*error)->message);
    }
    MPI_Bcast(&cause, (int)sizeof cause, MPI_BYTE, first, MPI_COMM_WORLD);
    g_clear_error(error);
    g_set_error_literal(error, SHOAL_ERROR, cause.code, cause.text);
    return false;
}

void world_barrier(const struct world *world) {
    if (world->size > 1)
        MPI_Barrier(MPI_COMM_WORLD);
}

void world_rest(const struct world *world) {
    if (world->size == 1)
        return;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int done = 0; !done;) {
        g_usleep(5 * G_TIME_SPAN_MILLISECOND);
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    }
}

void world_maximum(const struct world *world, double *values, int count) {
    if (world->size > 1)
        MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
}

GPtrArray *world_share(const struct world *world, const struct rank_report *own) {
    GPtrArray *reports = rank_reports_create();
    g_autofree char *text = rank_report_to_text(own);
    if (world->size == 1) {
        g_ptr_array_add(reports, rank_report_from_text(text));
        return reports;
    }
    const int size = (int)strlen(text) + 1;
    g_autofree int *sizes = g_new(int, world->size);
    g_autofree int *offsets = g_new0(int, world->size + 1);
    MPI_Allgather(&size, 1, MPI_INT, sizes, 1, MPI_INT, MPI_COMM_WORLD);
    for (uint32_t rank = 0; rank < world->size; rank++)
        offsets[rank + 1] = offsets[rank] + sizes[rank];

    g_autofree char *texts = g_malloc((size_t)offsets[world->size]);
    MPI_Allgatherv(text, size, MPI_CHAR, texts, sizes, offsets, MPI_CHAR, MPI_COMM_WORLD);
    for (uint32_t rank = 0; rank < world->size; rank++)
        g_ptr_array_add(reports, rank_report_from_text(texts + offsets[rank]));
    return reports;
}
