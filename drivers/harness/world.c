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

/* A record travels as its names and values in turn, each with its NUL. */
static GString *pack(const struct record *record) {
    GString *bytes = g_string_new(NULL);
    for (size_t i = 0; i < record_size(record); i++)
        g_string_append_printf(bytes, "%s%c%s%c", record_name_at(record, i), 0,
                               record_value_at(record, i), 0);
    return bytes;
}

static struct record *unpack(const char *bytes, int length) {
    struct record *record = record_create();
    for (const char *name = bytes; name < bytes + length;) {
        const char *value = name + strlen(name) + 1;
        record_set(record, name, value);
        name = value + strlen(value) + 1;
    }
    return record;
}

GPtrArray *world_share(const struct world *world, const struct record *own) {
    GPtrArray *records = g_ptr_array_new_with_free_func((GDestroyNotify)record_destroy);
    if (world->size == 1) {
        g_ptr_array_add(records, record_copy(own));
        return records;
    }
    g_autoptr(GString) packed = pack(own);
    const int length = (int)packed->len;
    g_autofree int *lengths = g_new(int, world->size);
    g_autofree int *offsets = g_new0(int, world->size + 1);
    MPI_Allgather(&length, 1, MPI_INT, lengths, 1, MPI_INT, MPI_COMM_WORLD);
    for (uint32_t rank = 0; rank < world->size; rank++)
        offsets[rank + 1] = offsets[rank] + lengths[rank];

    g_autofree char *bytes = g_malloc((size_t)offsets[world->size] + 1);
    MPI_Allgatherv(packed->str, length, MPI_CHAR, bytes, lengths, offsets, MPI_CHAR,
                   MPI_COMM_WORLD);
    for (uint32_t rank = 0; rank < world->size; rank++)
        g_ptr_array_add(records, unpack(bytes + offsets[rank], lengths[rank]));
    return records;
}
