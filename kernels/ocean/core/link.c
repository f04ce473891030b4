/* The ocean's use of MPI: edges round a column of ranks, sides between columns, and sums. */
#include "kernels/ocean/core/link.h"

#include <limits.h>
#include <mpi.h>
#include <stdlib.h>

/* In this order, so that link_await waits for one run of them. */
enum { RECEIVING = 0, SENT_BEFORE = SIDES, SENDING = 2 * SIDES, REQUESTS = 3 * SIDES };

struct link {
    int neighbour[SIDES];
    struct ocean_block block;
    uint64_t height;
    struct row_layout layout;
    MPI_Datatype unit; /* messages count these, since their bytes may overflow an int */
    int units;         /* in each edge of this round */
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

static struct link *open_link(const struct ocean *ocean) {
    const struct row_layout layout = ocean->strips->grid.layout;
    const size_t bytes = edge_bytes(layout, ocean->params.halo);
    struct link *link = malloc(sizeof *link + bytes * 2 * SIDES);
    if (!link)
        return NULL;
    const struct rank_column column = ocean->block.column;
    const uint32_t place = ocean->rank - column.first;
    link->neighbour[ABOVE] = (int)(column.first + (place + column.count - 1) % column.count);
    link->neighbour[BELOW] = (int)(column.first + (place + 1) % column.count);
    link->block = ocean->block;
    link->height = ocean->params.model.height;
    link->layout = layout;
    link->edge_bytes = bytes;
    for (size_t i = 0; i < REQUESTS; i++)
        link->requests[i] = MPI_REQUEST_NULL;
    MPI_Type_contiguous(EDGE_UNIT, MPI_BYTE, &link->unit);
    MPI_Type_commit(&link->unit);
    return link;
}

static void close_link(struct link *link) {
    MPI_Type_free(&link->unit);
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
    link->units = (int)(edge_bytes(link->layout, depth) / EDGE_UNIT);
    for (enum side side = ABOVE; side < SIDES; side++) {
        link->requests[SENT_BEFORE + side] = link->requests[SENDING + side];
        link->requests[SENDING + side] = MPI_REQUEST_NULL;
        MPI_Irecv(link->inbox + inbox_offset(link, side, round), link->units, link->unit,
                  link->neighbour[side], side == ABOVE ? BELOW : ABOVE, MPI_COMM_WORLD,
                  &link->requests[RECEIVING + side]);
    }
}

void link_send(struct link *link, enum side side, const void *edge) {
    MPI_Isend(edge, link->units, link->unit, link->neighbour[side], (int)side, MPI_COMM_WORLD,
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

/* Columns differ by at most one rank, so a block borders at most this many in the next. */
enum { MOST_PARTNERS = 3, SIDE_REQUESTS = 2 * FLANKS * MOST_PARTNERS };

/* Starts to trade with each rank of the next column the rows that both have. A tag says by which
 * flank a message leaves. Returns the end of the requests. */
static MPI_Request *start_flank(const struct link *link, enum flank flank, struct parcel sent,
                                struct parcel received, MPI_Request *request) {
    const struct ocean_block *block = &link->block;
    const struct rank_column next = flank == WEST ? block->west : block->east;
    MPI_Datatype sent_row, received_row;
    MPI_Type_contiguous((int)sent.row_bytes, MPI_BYTE, &sent_row);
    MPI_Type_contiguous((int)received.row_bytes, MPI_BYTE, &received_row);
    MPI_Type_commit(&sent_row);
    MPI_Type_commit(&received_row);
    for (uint64_t row = 0, end; row < block->rows; row = end) {
        const uint32_t place = part_of(link->height, next.count, block->top + row);
        const int partner = (int)(next.first + place);
        end = at_most(part_start(link->height, next.count, place + 1) - block->top, block->rows);
        MPI_Irecv(received.rows + row * received.row_bytes, (int)(end - row), received_row, partner,
                  SIDES + (flank == WEST ? EAST : WEST), MPI_COMM_WORLD, request++);
        MPI_Isend(sent.rows + row * sent.row_bytes, (int)(end - row), sent_row, partner,
                  SIDES + (int)flank, MPI_COMM_WORLD, request++);
    }
    MPI_Type_free(&sent_row);
    MPI_Type_free(&received_row);
    return request;
}

static void trade_sides(struct link *link, const struct parcel sent[FLANKS],
                        const struct parcel received[FLANKS]) {
    MPI_Request requests[SIDE_REQUESTS], *end = requests;
    MPI_Status statuses[SIDE_REQUESTS];
    for (enum flank flank = WEST; flank < FLANKS; flank++)
        end = start_flank(link, flank, sent[flank], received[flank], end);
    MPI_Waitall((int)(end - requests), requests, statuses);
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
    .trade_sides = trade_sides,
};
