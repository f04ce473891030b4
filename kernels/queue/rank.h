/* The order of entries in a heap, which unlike a list does not keep ties in order by itself. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct rank {
    uint64_t arrival; /* how many entries were pushed before this one */
    uint64_t due;
};

/* a.due < b.due || (a.due == b.due && a.arrival < b.arrival), as one subtraction with borrow, so
 * that there is no branch to mispredict. */
static inline bool rank_before(struct rank a, struct rank b) {
    return ((__uint128_t)a.due << 64 | a.arrival) < ((__uint128_t)b.due << 64 | b.arrival);
}
