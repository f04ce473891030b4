/* All the MPI that the harness uses. */
#include "drivers/harness/world.h"

#include "common/error.h"

#include <mpi.h>

/* The ranks whose hosts' names hash alike, and the first of each such group. */
static MPI_Comm node, leaders;

struct world world_start(bool with_mpi) {
    if (!with_mpi)
        return (struct world){.allows_threads = true, .leads_node = true, .size = 1};
    int level = 0;
    int rank = 0;
    int size = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int local_rank = 0;
    MPI_Comm_split(MPI_COMM_WORLD, (int)(g_str_hash(g_get_host_name()) & G_MAXINT), rank, &node);
    MPI_Comm_rank(node, &local_rank);
    MPI_Comm_split(MPI_COMM_WORLD, local_rank == 0 ? 0 : MPI_UNDEFINED, rank, &leaders);
    return (struct world){.has_mpi = true,
                          .leads_node = local_rank == 0,
                          .allows_threads = level >= MPI_THREAD_FUNNELED,
                          .rank = (uint32_t)rank,
                          .size = (uint32_t)size};
}

void world_finish(const struct world *world) {
    if (!world->has_mpi)
        return;
    MPI_Comm_free(&node);
    if (world->leads_node)
        MPI_Comm_free(&leaders);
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
    g_autofree char *text = rank_report_to_text(own);
    if (world->size == 1)
        return rank_reports_from_text(text);
    const int size = (int)strlen(text);
    int ranks = 0;
    MPI_Comm_size(node, &ranks);
    g_autofree int *sizes = g_new(int, (size_t)ranks), *offsets = g_new0(int, (size_t)ranks + 1);
    MPI_Allgather(&size, 1, MPI_INT, sizes, 1, MPI_INT, node);
    for (int rank = 0; rank < ranks; rank++)
        offsets[rank + 1] = offsets[rank] + sizes[rank];

    g_autofree char *texts = g_malloc0((size_t)offsets[ranks] + 1);
    MPI_Allgatherv(text, size, MPI_CHAR, texts, sizes, offsets, MPI_CHAR, node);
    return rank_reports_from_text(texts);
}

static void send_sums(G_GNUC_UNUSED void *context, uint32_t to, GBytes *bytes) {
    MPI_Send(g_bytes_get_data(bytes, NULL), (int)g_bytes_get_size(bytes), MPI_BYTE, (int)to, 0,
             leaders);
}

static GBytes *receive_sums(G_GNUC_UNUSED void *context, uint32_t from) {
    MPI_Status status;
    int size = 0;
    MPI_Probe((int)from, 0, leaders, &status);
    MPI_Get_count(&status, MPI_BYTE, &size);
    void *data = g_malloc((size_t)size);
    MPI_Recv(data, size, MPI_BYTE, (int)from, 0, leaders, MPI_STATUS_IGNORE);
    return g_bytes_new_take(data, (size_t)size);
}

void world_reduce(const struct world *world, struct sums *sums) {
    if (world->size == 1 || !world->leads_node)
        return;
    int place = 0, count = 0;
    MPI_Comm_rank(leaders, &place);
    MPI_Comm_size(leaders, &count);
    sums_reduce(sums, (uint32_t)place, (uint32_t)count,
                &(struct sums_post){send_sums, .receive = receive_sums});
}
