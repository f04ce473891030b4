/* The ocean's keys, and how their values become the kernel's parameters. */
#include "drivers/ocean/keys.h"

#include "common/error.h"

#include <inttypes.h>
#include <string.h>

#define MAX_HEIGHT 1e12
#define MAX_STEPS 1e12

const struct option_spec ocean_keys[] = {
    {"size", OPTION_COUNT, ROLE_PROBLEM, .fallback = "1024", .min = OCEAN_MIN_SIDE,
     .max = OCEAN_MAX_WIDTH, .unit = "cells a side", .shorthand = true,
     .help = "width and height at once"},
    {"width", OPTION_COUNT, ROLE_PROBLEM, .min = OCEAN_MIN_SIDE, .max = OCEAN_MAX_WIDTH,
     .unit = "cells", .help = "columns; size unless set"},
    {"height", OPTION_COUNT, ROLE_PROBLEM, .min = OCEAN_MIN_SIDE, .max = MAX_HEIGHT,
     .unit = "cells", .grows = true, .help = "rows; size unless set; weak scaling multiplies it"},
    {"steps", OPTION_COUNT, ROLE_PROBLEM, .fallback = "100", .max = MAX_STEPS,
     .unit = "generations", .help = "generations to compute"},
    {"seed", OPTION_COUNT, ROLE_PROBLEM, .fallback = "1",
     .help = "decides the first generation and the deaths by chance"},
    {"fish", OPTION_REAL, ROLE_PROBLEM, .fallback = "0.5", .max = 1,
     .help = "the share of cells that start with a fish"},
    {"sharks", OPTION_REAL, ROLE_PROBLEM, .fallback = "0.25", .max = 1,
     .help = "the share of cells that start with a shark"},
    {"fish_breeding_age", OPTION_COUNT, ROLE_PROBLEM, .fallback = "2", .min = 1,
     .max = OCEAN_MAX_AGE, .unit = "generations", .help = "fish breed from this age on"},
    {"shark_breeding_age", OPTION_COUNT, ROLE_PROBLEM, .fallback = "3", .min = 1,
     .max = OCEAN_MAX_AGE, .unit = "generations", .help = "sharks breed from this age on"},
    {"fish_lifespan", OPTION_COUNT, ROLE_PROBLEM, .fallback = "10", .min = 1, .max = OCEAN_MAX_AGE,
     .unit = "generations", .help = "the last age that a fish has"},
    {"shark_lifespan", OPTION_COUNT, ROLE_PROBLEM, .fallback = "20", .min = 1, .max = OCEAN_MAX_AGE,
     .unit = "generations", .help = "the last age that a shark has"},

    {"stencil", OPTION_CHOICE, ROLE_METHOD, .fallback = "bits", .choices = "plain|bytes|bits",
     .help = "the obvious loop, vectors of bytes, or vectors of bit planes"},
    {"isa", OPTION_CHOICE, ROLE_METHOD, .fallback = "auto", .choices = "auto|sse2|avx2|avx512|neon",
     .help = "the vector instructions; auto is the best that the CPU has"},
    {"halo", OPTION_COUNT, ROLE_METHOD, .fallback = "auto", .min = 1, .max = 1 << 20,
     .choices = "auto", .unit = "rows",
     .help = "generations between exchanges, and so the ghost rows on each side"},

    {"snapshots", OPTION_COUNT, ROLE_OUTPUT, SHAPE_LIST, .max = MAX_STEPS,
     .help = "generations to picture, in the folder output"},
    {"census", OPTION_COUNT, ROLE_OUTPUT, SHAPE_SINGLE, .min = 1, .max = MAX_STEPS,
     .help = "count the populations every so many generations, in the folder output"},

    {"fish_count", OPTION_COUNT, ROLE_METRIC, .help = "fish in the last generation"},
    {"shark_count", OPTION_COUNT, ROLE_METRIC, .help = "sharks in the last generation"},
    {"isa_used", OPTION_TEXT, ROLE_METRIC, .help = "the ISA that ran"},
    {"halo_used", OPTION_COUNT, ROLE_METRIC, .unit = "rows", .help = "the halo that ran"},
    {"setup_seconds", OPTION_REAL, ROLE_METRIC, .unit = "s",
     .help = "the time to draw generation 0, outside the timed part"},
    {"checksum_seconds", OPTION_REAL, ROLE_METRIC, .unit = "s",
     .help = "the time to count and checksum the last generation, likewise"},
    {0},
};

static uint32_t count_or_one(const struct record *values, const char *key) {
    return (uint32_t)MAX(record_count(values, key), 1);
}

uint32_t ocean_keys_ranks(const struct record *values) {
    return count_or_one(values, "ranks");
}

static const struct ocean_variant *find_variant(const struct record *values, GError **error) {
    const char *name = record_get(values, "variant") ? record_get(values, "variant") : "serial";
    for (const struct ocean_variant *const *variant = ocean_variants; *variant; variant++)
        if (strcmp((*variant)->name, name) == 0)
            return *variant;
    bad_input(error, "the ocean has no variant \"%s\"", name);
    return NULL;
}

/* All but the stencil, which depends on the machine. */
static bool read_params(const struct record *values, struct ocean_params *params, GError **error) {
    const struct ocean_variant *variant = find_variant(values, error);
    if (!variant)
        return false;
    *params = (struct ocean_params){
        .model.width = (uint32_t)record_count(values, "width"),
        .model.height = record_count(values, "height"),
        .model.seed = record_count(values, "seed"),
        .model.fish = record_real(values, "fish"),
        .model.sharks = record_real(values, "sharks"),
        .model.fish_breeding_age = (uint8_t)record_count(values, "fish_breeding_age"),
        .model.shark_breeding_age = (uint8_t)record_count(values, "shark_breeding_age"),
        .model.fish_lifespan = (uint8_t)record_count(values, "fish_lifespan"),
        .model.shark_lifespan = (uint8_t)record_count(values, "shark_lifespan"),
        .variant = variant,
        .threads = variant->threaded ? count_or_one(values, "threads") : 1,
        .halo = (uint32_t)record_count(values, "halo"),
    };
    return true;
}

static bool resolve_shape(struct record *values, uint64_t scale, GError **error) {
    const uint64_t size = record_count(values, "size");
    const uint64_t width = record_get(values, "width") ? record_count(values, "width") : size;
    const uint64_t height = record_get(values, "height") ? record_count(values, "height") : size;
    if ((double)height * (double)scale > MAX_HEIGHT)
        return bad_input(error,
                         "%" PRIu64 " rows for each of %" PRIu64 " cores is more than %g rows",
                         height, scale, MAX_HEIGHT);
    if (size != width && size != height)
        record_unset(values, "size");
    record_set_count(values, "width", width);
    record_set_count(values, "height", height * scale);
    return true;
}

static bool check(const struct record *values, const struct ocean_params *params, GError **error) {
    const struct ocean_model *model = &params->model;
    const uint32_t ranks = ocean_keys_ranks(values);
    if (model->fish + model->sharks > 1)
        return bad_input(error, "fish=%s and sharks=%s add up to more than 1; lower one of them",
                         record_get(values, "fish"), record_get(values, "sharks"));
    if (ranks > model->height)
        return bad_input(error,
                         "more ranks (%" PRIu32 ") than rows (%" PRIu64
                         "); use fewer ranks or a taller grid",
                         ranks, model->height);
    if (params->halo > ocean_deepest_halo(params, ranks))
        return bad_input(error,
                         "halo=%" PRIu32 " is deeper than the thinnest strip of rows; use at most "
                         "%" PRIu64 ", or auto",
                         params->halo, ocean_deepest_halo(params, ranks));
    if ((double)model->width * (double)model->height * record_real(values, "steps") >= 0x1p64)
        return bad_input(error, "width times height times steps must stay below 2^64 cell updates");
    return true;
}

bool ocean_keys_resolve(struct record *values, uint64_t scale, double *memory, GError **error) {
    const struct ocean_variant *variant = find_variant(values, error);
    if (!variant || !resolve_shape(values, scale, error))
        return false;
    if (!variant->threaded && !variant->network)
        record_unset(values, "halo");
    if (record_is(values, "stencil", "plain"))
        record_unset(values, "isa");

    struct ocean_params params;
    if (!read_params(values, &params, error) || !check(values, &params, error))
        return false;

    /* The ISA only changes how rows are padded, so this one may stand for whichever will run. */
    params.stencil = ocean_stencil_baseline(record_get(values, "stencil"));
    *memory = ocean_memory(&params, ocean_keys_ranks(values));
    return true;
}

bool ocean_keys_to_params(const struct record *values, struct ocean_params *params,
                          GError **error) {
    if (!read_params(values, params, error))
        return false;
    const char *isa = record_get(values, "isa") ? record_get(values, "isa") : "auto";
    params->stencil = ocean_stencil_find(record_get(values, "stencil"), isa);
    if (params->stencil)
        return true;
    return bad_input(error, "isa=%s: %s; isa=auto would use %s", isa,
                     ocean_isa_support(isa) == OCEAN_NOT_BUILT
                         ? "not built for this kind of processor"
                         : "this CPU lacks those instructions",
                     ocean_stencil_isa(ocean_stencil_find(record_get(values, "stencil"), "auto")));
}
