/* A rank's connection to the ranks above and below it in its column. One thread makes all the
 * calls. */
#pragma once

#include "kernels/ocean/core/share.h"

extern const struct ocean_network ocean_over_mpi;

/* Starts to receive a round's two edges. */
void link_expect(struct link *link, uint64_t round, uint32_t depth);

/* Starts to send this round's edge to that side. It must stay as it is until link_await returns in
 * the next round, or link_flush does. */
void link_send(struct link *link, enum side side, const void *edge);

/* Lets messages move on: few MPIs do so between calls. */
void link_poll(struct link *link);

/* Waits for this round's edges to arrive, and for those of the round before to have left. */
void link_await(struct link *link);

/* Waits until nothing is under way. */
void link_flush(struct link *link);

/* The edge that came from that side. Any thread may read it until the round after next. */
const void *link_edge(const struct link *link, enum side side, uint64_t round);
