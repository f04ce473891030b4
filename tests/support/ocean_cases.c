/* Oceans with known answers. */
#include "tests/support/ocean_cases.h"

#include "kernels/ocean/stencils/stencil.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t next_count(char **field) {
    return strtoull(*field + (**field == ','), field, 0);
}

static double next_real(char **field) {
    return strtod(*field + 1, field);
}

static struct ocean_case parse_vector(char *field) {
    struct ocean_case vector;
    vector.model.width = (uint32_t)next_count(&field);
    vector.model.height = next_count(&field);
    vector.steps = next_count(&field);
    vector.model.seed = next_count(&field);
    vector.model.fish = next_real(&field);
    vector.model.sharks = next_real(&field);
    vector.model.fish_lifespan = (uint8_t)next_count(&field);
    vector.model.shark_lifespan = (uint8_t)next_count(&field);
    vector.model.fish_breeding_age = (uint8_t)next_count(&field);
    vector.model.shark_breeding_age = (uint8_t)next_count(&field);
    vector.census.fish = next_count(&field);
    vector.census.sharks = next_count(&field);
    vector.checksum = next_count(&field);
    return vector;
}

bool ocean_vectors_read(struct ocean_case vectors[OCEAN_VECTORS]) {
    FILE *file = fopen("tests/data/ocean.csv", "r");
    if (!file)
        return false;
    char line[256];
    size_t count = 0;
    if (fgets(line, sizeof line, file))
        while (count < OCEAN_VECTORS && fgets(line, sizeof line, file))
            vectors[count++] = parse_vector(line);
    const bool whole = count == OCEAN_VECTORS && fgetc(file) == EOF;
    return fclose(file) == 0 && whole;
}

bool ocean_case_is_small(const struct ocean_case *known) {
    return known->model.width * known->model.height * known->steps < 5000000;
}

static struct ocean_case run(const struct ocean_params *params, uint64_t steps) {
    struct ocean *ocean = ocean_create(params);
    if (!ocean)
        abort();
    ocean_reset(ocean);
    ocean_advance(ocean, steps / 3, NULL); /* in two parts, to stop in the middle of a round */
    ocean_advance(ocean, steps - steps / 3, NULL);
    const struct ocean_case result = {params->model, ocean_generation(ocean),
                                      ocean_count(ocean, NULL), ocean_checksum(ocean)};
    ocean_destroy(ocean);
    return result;
}

static uint32_t pick(uint64_t *state, uint32_t least, uint32_t most) {
    *state = mix(*state);
    return least + (uint32_t)(*state % (most - least + 1));
}

/* Half of the widths lie within a cell of where a word, a vector or a run of them ends. */
static uint32_t pick_width(uint64_t *state, uint32_t widest) {
    if (pick(state, 0, 1))
        return pick(state, OCEAN_MIN_SIDE, widest);
    const uint32_t unit = (uint32_t)at_most(16U << pick(state, 0, 9), widest);
    const uint32_t units = pick(state, 1, widest / unit);
    return unit * units + pick(state, 0, 2) - 1;
}

static struct ocean_case answered(struct ocean_model model, uint64_t steps) {
    const struct ocean_params reference = {
        model, &ocean_serial, ocean_stencil_find("plain", "auto"), 1, 1, OCEAN_STRIPS};
    return run(&reference, steps);
}

struct ocean_case ocean_case_of_colonies(uint64_t seed, uint32_t widest, uint32_t tallest) {
    uint64_t state = seed;
    struct ocean_model model = {.seed = mix(~seed), .fish_breeding_age = 2, .fish_lifespan = 10};
    model.width = pick(&state, widest / 2, widest);
    model.height = pick(&state, tallest / 2, tallest);
    model.fish = pick(&state, 0, 1) ? 0.5 : 0.2;
    model.sharks = pick(&state, 4, 12) / 100.0;
    model.shark_breeding_age = 1;
    model.shark_lifespan = (uint8_t)pick(&state, 2, 8);
    return answered(model, pick(&state, 33, 70));
}

struct ocean_case ocean_case_random(uint64_t seed, uint32_t widest, uint32_t tallest) {
    uint64_t state = seed;
    struct ocean_model model = {.seed = mix(~seed)};
    model.width = pick_width(&state, widest);
    model.height = pick(&state, OCEAN_MIN_SIDE, tallest);
    const uint32_t fish = pick(&state, 0, 64);
    model.fish = fish / 64.0;
    model.sharks = pick(&state, (64 - fish) / 3, 64 - fish) / 64.0;
    /* Mostly early breeders, or few oceans would live to show anything. */
    const uint32_t latest = pick(&state, 0, 3) ? 4 : OCEAN_MAX_AGE;
    model.fish_breeding_age = (uint8_t)pick(&state, 1, latest);
    model.shark_breeding_age = (uint8_t)pick(&state, 1, latest);
    model.fish_lifespan = (uint8_t)pick(&state, 1, OCEAN_MAX_AGE);
    model.shark_lifespan = (uint8_t)pick(&state, 1, OCEAN_MAX_AGE);
    return answered(model, pick(&state, 0, 40));
}

bool ocean_case_holds(const struct ocean_case *known, struct ocean_params params) {
    params.model = known->model;
    const struct ocean_case got = run(&params, known->steps);
    if (got.steps == known->steps && got.checksum == known->checksum &&
        got.census.fish == known->census.fish && got.census.sharks == known->census.sharks)
        return true;
    (void)fprintf(stderr,
                  "variant=%s stencil=%s isa=%s threads=%" PRIu32 " halo=%" PRIu32 " width=%" PRIu32
                  " height=%" PRIu64 " steps=%" PRIu64 " seed=%" PRIu64 ": %" PRIu64
                  " fish, %" PRIu64 " sharks, %#" PRIx64 "; expected %" PRIu64 ", %" PRIu64
                  ", %#" PRIx64 "\n",
                  params.variant->name, params.stencil->name, params.stencil->isa, params.threads,
                  params.halo, params.model.width, params.model.height, known->steps,
                  params.model.seed, got.census.fish, got.census.sharks, got.checksum,
                  known->census.fish, known->census.sharks, known->checksum);
    return false;
}

size_t ocean_stencils_here(const struct ocean_stencil *stencils[MOST_STENCILS]) {
    size_t count = 0;
    while ((stencils[count] = ocean_stencil_at(count)))
        count++;
    return count;
}
