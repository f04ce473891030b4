/* Checks what the classic snakes print by replaying it, with none of the kernel's own logic. */
#pragma once

#include "kernels/snakes/classic/classic.h"

struct replay_counts {
    uint64_t grids, moves, blocked, aged;
};

/* All that a classic simulation prints, with the printer asleep for `print_ms` and the snakes
 * never. */
char *replay_record(const struct snakes_rules *rules, const struct snakes_variant *variant,
                    uint64_t print_ms, uint64_t (*clock)(void));

/* NULL if the log is a legal history, the grids are states of it in their order, and the last grid
 * is its end; else the first fault. Adds what it has seen to `counts`. */
char *replay_fault(const struct snakes_rules *rules, const char *text,
                   struct replay_counts *counts);
