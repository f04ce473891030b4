/* The benchmark: Delamain plays many seeded games, shared among OpenMP threads. */
#pragma once

#include "kernels/game/engine/engine.h"
#include "kernels/probe.h"

struct batch_plan {
    uint32_t size, players, threads;
    uint64_t games, steps, seed;
    enum strategy strategy;
    bool dynamic; /* a thread takes the next game when it is free, not a fixed block of them */
    struct game_machinery machinery;
};

struct batch_result {
    bool complete; /* false if memory ran out */
    uint64_t moves, checksum;
    uint64_t full_boards;
    uint64_t final_lengths;  /* of all snakes together */
    uint64_t longest_game;   /* in moves */
    uint64_t busiest_thread; /* likewise */
};

struct batch;

/* NULL without memory. */
struct batch *batch_create(const struct batch_plan *plan);
void batch_destroy(struct batch *batch);

struct batch_result batch_play(struct batch *batch, struct probe *probe);
