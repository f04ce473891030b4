/* The ocean's use of MPI: edges around a ring of ranks, and sums. */
#include "kernels/ocean/core/link.h"

#include <limits.h>
#include <mpi.h>
#include <stdlib.h>

/* In this order, so that link_await waits for one run of them. */
enum { RECEIVING = 0, SENT_BEFORE = SIDES, SENDING = 2 * SIDES, REQUESTS = 3 * SIDES };

struct link {
    int neighbour[SIDES];
    MPI_Datatype row; /* messages count rows, since their bytes may overflow an int */
    int depth;
    MPI_Request requests[REQUESTS];
    MPI_Status statuses[REQUESTS]; /* unread; GCC warns of MPICH's MPI_STATUSES_IGNORE */
    size_t edge_bytes;
    unsigned char inbox[]; /* [round % 2][side] edges */
};

static void locate(uint32_t *rank, uint32_t *ranks) {
    int index = 0, size = 1;
    MPI_Comm_rank(MPI_COMM_WORLD, &index);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    *rank = (uint32_t)index;
    *ranks = (uint32_t)size;
}

static struct link *open_link(size_t bytes_per_row, uint32_t halo) {
    const size_t edge_bytes = bytes_per_row * halo;
    struct link *link = malloc(sizeof *link + edge_bytes * 2 * SIDES);
    if (!link)
        return NULL;
    uint32_t rank = 0, ranks = 1;
    locate(&rank, &ranks);
    link->neighbour[ABOVE] = (int)((rank + ranks - 1) % ranks);
    link->neighbour[BELOW] = (int)((rank + 1) % ranks);
    link->edge_bytes = edge_bytes;
    for (size_t i = 0; i < REQUESTS; i++)
        link->requests[i] = MPI_REQUEST_NULL;
    MPI_Type_contiguous((int)bytes_per_row, MPI_BYTE, &link->row);
    MPI_Type_commit(&link->row);
    return link;
}

static void close_link(struct link *link) {
    MPI_Type_free(&link->row);
    free(link);
}

static size_t inbox_offset(const struct link *link, enum side side, uint64_t round) {
    return (round % 2 * SIDES + side) * link->edge_bytes;
}

const void *link_edge(const struct link *link, enum side side, uint64_t round) {
    return link->inbox + inbox_offset(link, side, round);
}

/* A tag is the side that a message leaves by: with two ranks, both neighbours are the same. */
void link_expect(struct link *link, uint64_t round, uint32_t depth) {
    link->depth = (int)depth;
    for (enum side side = ABOVE; side < SIDES; side++) {
        link->requests[SENT_BEFORE + side] = link->requests[SENDING + side];
        link->requests[SENDING + side] = MPI_REQUEST_NULL;
        MPI_Irecv(link->inbox + inbox_offset(link, side, round), link->depth, link->row,
                  link->neighbour[side], side == ABOVE ? BELOW : ABOVE, MPI_COMM_WORLD,
                  &link->requests[RECEIVING + side]);
    }
}

void link_send(struct link *link, enum side side, const void *edge) {
    MPI_Isend(edge, link->depth, link->row, link->neighbour[side], (int)side, MPI_COMM_WORLD,
              &link->requests[SENDING + side]);
}

void link_poll(struct link *link) {
    int done = 0;
    MPI_Testall(REQUESTS, link->requests, &done, link->statuses);
}

void link_await(struct link *link) {
    MPI_Waitall(SENDING, link->requests, link->statuses);
}

void link_flush(struct link *link) {
    MPI_Waitall(REQUESTS, link->requests, link->statuses);
}

static void sum(uint64_t *terms, size_t count) {
    MPI_Allreduce(MPI_IN_PLACE, terms, (int)count, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
}

static void sum_cells(int8_t *cells, size_t count) {
    for (size_t done = 0; done < count; done += INT_MAX)
        MPI_Allreduce(MPI_IN_PLACE, cells + done, (int)at_most(count - done, INT_MAX), MPI_INT8_T,
                      MPI_SUM, MPI_COMM_WORLD);
}

const struct ocean_network ocean_over_mpi = {
    .locate = locate,
    .open = open_link,
    .close = close_link,
    .sum = sum,
    .sum_cells = sum_cells,
};
