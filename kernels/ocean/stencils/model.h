/* The problem: a torus, its animals and their ages. */
#pragma once

#include <stdint.h>

/* A cell is an int8_t: 0 when empty, +age for a fish, -age for a shark. */
enum { OCEAN_MIN_SIDE = 3, OCEAN_MAX_WIDTH = 1 << 30, OCEAN_MAX_AGE = 31 };

/* All that decides what the ocean comes to. */
struct ocean_model {
    uint32_t width;
    uint64_t height;
    uint64_t seed;
    double fish, sharks; /* shares of the cells at the start */
    uint8_t fish_breeding_age, shark_breeding_age;
    uint8_t fish_lifespan, shark_lifespan;
};
