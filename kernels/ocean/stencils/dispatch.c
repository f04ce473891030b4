/* Picks the build of a stencil that suits the processor at hand. */
#include "kernels/ocean/stencils/dispatch.h"

#include "kernels/ocean/stencils/isa.h"
#include "kernels/ocean/stencils/stencil.h"

#include <string.h>

struct build {
    const struct ocean_stencil *stencil;
    bool (*runs_here)(void);
};

extern const struct ocean_stencil ocean_plain;
extern const struct ocean_stencil STENCIL_FOR(bytes, BASELINE_ISA), STENCIL_FOR(bits, BASELINE_ISA);

static bool always(void) {
    return true;
}

#ifdef __x86_64__
extern const struct ocean_stencil ocean_bytes_avx2, ocean_bits_avx2;
extern const struct ocean_stencil ocean_bytes_avx512, ocean_bits_avx512;
extern const struct ocean_stencil ocean_bits_avx512vl, ocean_bits_avx512vbmi2;

static bool has_avx2(void) {
    return __builtin_cpu_supports("avx2");
}

/* Every processor with BW has DQ and VL too, but a virtual machine can hide any of them. */
static bool has_avx512(void) {
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
}

static bool has_vbmi2(void) {
    return has_avx512() && __builtin_cpu_supports("avx512vbmi2");
}
#endif

/* Of each stencil, the best for long rows comes first. */
static const struct build builds[] = {
    {&ocean_plain, always},
#ifdef __x86_64__
    {&ocean_bytes_avx512, has_avx512},
    {&ocean_bits_avx512vbmi2, has_vbmi2},
    {&ocean_bits_avx512, has_avx512},
    {&ocean_bits_avx512vl, has_avx512},
    {&ocean_bytes_avx2, has_avx2},
    {&ocean_bits_avx2, has_avx2},
#endif
    {&STENCIL_FOR(bytes, BASELINE_ISA), always},
    {&STENCIL_FOR(bits, BASELINE_ISA), always},
};

static const struct build *const builds_end = builds + sizeof builds / sizeof *builds;

static bool is_for(const struct build *build, const char *isa) {
    return strcmp(isa, "auto") == 0 || strcmp(isa, build->stencil->isa) == 0;
}

enum ocean_support ocean_isa_support(const char *isa) {
    if (ocean_stencil_find("bits", isa))
        return OCEAN_SUPPORTED;
    for (const struct build *build = builds; build < builds_end; build++)
        if (is_for(build, isa))
            return OCEAN_CPU_LACKS;
    return OCEAN_NOT_BUILT;
}

const struct ocean_stencil *ocean_stencil_at(size_t index) {
    for (const struct build *build = builds; build < builds_end; build++)
        if (build->runs_here() && index-- == 0)
            return build->stencil;
    return NULL;
}

const struct ocean_stencil *ocean_stencil_find(const char *name, const char *isa) {
    for (const struct build *build = builds; build < builds_end; build++)
        if (strcmp(name, build->stencil->name) == 0 && build->runs_here() &&
            (is_for(build, isa) || build->stencil == &ocean_plain))
            return build->stencil;
    return NULL;
}

const struct ocean_stencil *ocean_stencil_fit(const struct ocean_stencil *stencil, uint32_t width) {
    for (const struct build *build = builds; build < builds_end; build++) {
        const struct ocean_stencil *other = build->stencil;
        if (strcmp(other->name, stencil->name) == 0 && is_for(build, stencil->isa) &&
            width <= other->vector_cells && other->vector_cells < stencil->vector_cells)
            stencil = other;
    }
    return stencil;
}

const struct ocean_stencil *ocean_stencil_baseline(const char *name) {
    return ocean_stencil_find(name, ISA_NAME(BASELINE_ISA));
}

const char *ocean_stencil_isa(const struct ocean_stencil *stencil) {
    return stencil->isa;
}
