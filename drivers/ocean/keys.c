/* The ocean's keys, and how their values become the kernel's parameters. */
#include "drivers/ocean/keys.h"

#include <inttypes.h>
#include <string.h>

#define MAX_HEIGHT 1e12
#define MAX_STEPS 1e12

const struct shoal_key ocean_keys[] = {
    {"size", SHOAL_COUNT, SHOAL_PROBLEM, .fallback = "1024", .min = OCEAN_MIN_SIDE,
     .max = OCEAN_MAX_WIDTH, .unit = "cells a side", .shorthand = true,
     .help = "width and height at once"},
    {"width", SHOAL_COUNT, SHOAL_PROBLEM, .min = OCEAN_MIN_SIDE, .max = OCEAN_MAX_WIDTH,
     .unit = "cells", .help = "columns; size unless set"},
    {"height", SHOAL_COUNT, SHOAL_PROBLEM, .min = OCEAN_MIN_SIDE, .max = MAX_HEIGHT,
     .unit = "cells", .grows = true, .help = "rows; size unless set; weak scaling multiplies it"},
    {"steps", SHOAL_COUNT, SHOAL_PROBLEM, .fallback = "100", .max = MAX_STEPS,
     .unit = "generations", .help = "generations to compute"},
    {"seed", SHOAL_COUNT, SHOAL_PROBLEM, .fallback = "1",
     .help = "decides the first generation and the deaths by chance"},
    {"fish", SHOAL_REAL, SHOAL_PROBLEM, .fallback = "0.5", .max = 1,
     .help = "the share of cells that start with a fish"},
    {"sharks", SHOAL_REAL, SHOAL_PROBLEM, .fallback = "0.25", .max = 1,
     .help = "the share of cells that start with a shark"},
    {"fish_breeding_age", SHOAL_COUNT, SHOAL_PROBLEM, .fallback = "2", .min = 1,
     .max = OCEAN_MAX_AGE, .unit = "generations", .help = "fish breed from this age on"},
    {"shark_breeding_age", SHOAL_COUNT, SHOAL_PROBLEM, .fallback = "3", .min = 1,
     .max = OCEAN_MAX_AGE, .unit = "generations", .help = "sharks breed from this age on"},
    {"fish_lifespan", SHOAL_COUNT, SHOAL_PROBLEM, .fallback = "10", .min = 1, .max = OCEAN_MAX_AGE,
     .unit = "generations", .help = "the last age that a fish has"},
    {"shark_lifespan", SHOAL_COUNT, SHOAL_PROBLEM, .fallback = "20", .min = 1, .max = OCEAN_MAX_AGE,
     .unit = "generations", .help = "the last age that a shark has"},

    {"stencil", SHOAL_CHOICE, SHOAL_METHOD, .fallback = "bits", .choices = "plain|bytes|bits",
     .help = "the obvious loop, or vectors of bytes or of bit planes"},
    {"isa", SHOAL_CHOICE, SHOAL_METHOD, .fallback = "auto", .choices = "auto|sse2|avx2|avx512|neon",
     .help = "the vector instructions; auto is the best that the CPU has"},
    {"halo", SHOAL_COUNT, SHOAL_METHOD, .fallback = "auto", .min = 1, .max = 1 << 20,
     .choices = "auto", .unit = "rows",
     .help = "generations between exchanges, and ghost rows on each side"},
    {"decomposition", SHOAL_CHOICE, SHOAL_METHOD, .fallback = "strips",
     .choices = "strips|blocks|auto", .late = true,
     .help = "what a rank owns; auto takes what should be faster"},

    {"snapshots", SHOAL_COUNT, SHOAL_OUTPUT, .list = true, .max = MAX_STEPS,
     .help = "generations to picture, in the folder output"},
    {"census", SHOAL_COUNT, SHOAL_OUTPUT, .min = 1, .max = MAX_STEPS,
     .help = "count the populations every so many generations, in the folder output"},
    {0},
};

/* The name has been checked against the list. */
static const struct ocean_variant *variant_of(const struct shoal_point *point) {
    const struct ocean_variant *const *variant = ocean_variants;
    while (strcmp((*variant)->name, point->keys->variant) != 0)
        variant++;
    return *variant;
}

/* All but the stencil, which depends on the machine. */
static struct ocean_params params_of(const struct shoal_point *point) {
    const struct ocean_variant *variant = variant_of(point);
    return (struct ocean_params){
        .model.width = (uint32_t)shoal_count(point, "width"),
        .model.height = shoal_count(point, "height"),
        .model.seed = shoal_count(point, "seed"),
        .model.fish = shoal_real(point, "fish"),
        .model.sharks = shoal_real(point, "sharks"),
        .model.fish_breeding_age = (uint8_t)shoal_count(point, "fish_breeding_age"),
        .model.shark_breeding_age = (uint8_t)shoal_count(point, "shark_breeding_age"),
        .model.fish_lifespan = (uint8_t)shoal_count(point, "fish_lifespan"),
        .model.shark_lifespan = (uint8_t)shoal_count(point, "shark_lifespan"),
        .variant = variant,
        .threads = variant->threaded ? (uint32_t)point->keys->threads : 1,
        .halo = (uint32_t)shoal_count(point, "halo"),
        .decomposition = shoal_is(point, "decomposition", "blocks") ? OCEAN_BLOCKS
                         : shoal_is(point, "decomposition", "auto") ? OCEAN_EITHER
                                                                    : OCEAN_STRIPS,
    };
}

static bool resolve_shape(struct shoal_point *point, uint64_t scale) {
    const uint64_t size = shoal_count(point, "size");
    const uint64_t width = shoal_text(point, "width") ? shoal_count(point, "width") : size;
    const uint64_t height = shoal_text(point, "height") ? shoal_count(point, "height") : size;
    if ((double)height * (double)scale > MAX_HEIGHT)
        return shoal_refuse(point,
                            "%" PRIu64 " rows for each of %" PRIu64 " cores is more than %g rows",
                            height, scale, MAX_HEIGHT);
    if (size != width && size != height)
        shoal_set_text(point, "size", NULL);
    shoal_set_count(point, "width", width);
    shoal_set_count(point, "height", height * scale);
    return true;
}

static bool check(struct shoal_point *point, const struct ocean_params *params) {
    const struct ocean_model *model = &params->model;
    const uint32_t ranks = (uint32_t)point->keys->ranks;
    if (model->fish + model->sharks > 1)
        return shoal_refuse(point, "fish=%s and sharks=%s add up to more than 1; lower one of them",
                            shoal_text(point, "fish"), shoal_text(point, "sharks"));
    const uint64_t deepest = ocean_deepest_halo(params, ranks);
    const bool strips = params->decomposition == OCEAN_STRIPS;
    if (deepest == 0 && !strips)
        return shoal_refuse(
            point,
            "too many ranks (%" PRIu32
            "): each needs a row of 32 cells or a whole row; use fewer ranks or a larger grid",
            ranks);
    if (deepest == 0)
        return shoal_refuse(point,
                            "more ranks (%" PRIu32 ") than rows (%" PRIu64
                            "); use fewer ranks, a taller grid or decomposition=blocks",
                            ranks, model->height);
    if (params->halo > deepest)
        return shoal_refuse(point,
                            "halo=%" PRIu32 " is deeper than the thinnest %s; use at most "
                            "%" PRIu64 ", or auto",
                            params->halo, strips ? "strip of rows" : "block", deepest);
    if ((double)model->width * (double)model->height * shoal_real(point, "steps") >= 0x1p64)
        return shoal_refuse(point,
                            "width times height times steps must stay below 2^64 cell updates");
    return true;
}

bool ocean_keys_resolve(struct shoal_point *point, uint64_t scale, double *memory) {
    const struct ocean_variant *variant = variant_of(point);
    if (!resolve_shape(point, scale))
        return false;
    if (!variant->threaded && !variant->network)
        shoal_set_text(point, "halo", NULL);
    if (!variant->network)
        shoal_set_text(point, "decomposition", NULL);
    else if (!shoal_text(point, "decomposition"))
        shoal_set_text(point, "decomposition", "strips");
    if (shoal_is(point, "stencil", "plain"))
        shoal_set_text(point, "isa", NULL);

    struct ocean_params params = params_of(point);
    if (!check(point, &params))
        return false;

    /* The ISA only changes how rows are padded, so this one may stand for whichever will run. */
    params.stencil = ocean_stencil_baseline(shoal_text(point, "stencil"));
    *memory = ocean_memory(&params, (uint32_t)point->keys->ranks);
    return true;
}

bool ocean_keys_to_params(struct shoal_point *point, struct ocean_params *params) {
    *params = params_of(point);
    const char *isa = shoal_text(point, "isa") ? shoal_text(point, "isa") : "auto";
    params->stencil = ocean_stencil_find(shoal_text(point, "stencil"), isa);
    if (params->stencil) {
        params->stencil = ocean_stencil_fit(params->stencil, params->model.width);
        return true;
    }
    return shoal_refuse(
        point, "isa=%s: %s; isa=auto would use %s", isa,
        ocean_isa_support(isa) == OCEAN_NOT_BUILT ? "not built for this kind of processor"
                                                  : "this CPU lacks those instructions",
        ocean_stencil_isa(ocean_stencil_find(shoal_text(point, "stencil"), "auto")));
}
