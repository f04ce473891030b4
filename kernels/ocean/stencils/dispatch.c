/* Picks the build of a stencil that suits the processor at hand. */
#include "kernels/ocean/stencils/dispatch.h"

#include "kernels/ocean/stencils/isa.h"
#include "kernels/ocean/stencils/stencil.h"

#include <string.h>

struct isa {
    bool (*runs_here)(void);
    const struct ocean_stencil *bytes, *bits;
};

extern const struct ocean_stencil ocean_plain;
extern const struct ocean_stencil STENCIL_FOR(bytes, BASELINE_ISA), STENCIL_FOR(bits, BASELINE_ISA);

static bool always(void) {
    return true;
}

#ifdef __x86_64__
extern const struct ocean_stencil ocean_bytes_avx2, ocean_bits_avx2;
extern const struct ocean_stencil ocean_bytes_avx512, ocean_bits_avx512;

static bool has_avx2(void) {
    return __builtin_cpu_supports("avx2");
}

static bool has_avx512(void) {
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw");
}
#endif

/* The best comes first. */
static const struct isa isas[] = {
#ifdef __x86_64__
    {has_avx512, &ocean_bytes_avx512, &ocean_bits_avx512},
    {has_avx2, &ocean_bytes_avx2, &ocean_bits_avx2},
#endif
    {always, &STENCIL_FOR(bytes, BASELINE_ISA), &STENCIL_FOR(bits, BASELINE_ISA)},
};

static const struct isa *find_isa(const char *name) {
    const bool best = strcmp(name, "auto") == 0;
    for (size_t i = 0; i < sizeof isas / sizeof *isas; i++)
        if (best ? isas[i].runs_here() : strcmp(name, isas[i].bits->isa) == 0)
            return &isas[i];
    return NULL;
}

enum ocean_support ocean_isa_support(const char *isa) {
    const struct isa *found = find_isa(isa);
    if (!found)
        return OCEAN_NOT_BUILT;
    return found->runs_here() ? OCEAN_SUPPORTED : OCEAN_CPU_LACKS;
}

const struct ocean_stencil *ocean_stencil_find(const char *name, const char *isa) {
    if (strcmp(name, ocean_plain.name) == 0)
        return &ocean_plain;
    const struct isa *found = find_isa(isa);
    if (!found || !found->runs_here())
        return NULL;
    if (strcmp(name, found->bytes->name) == 0)
        return found->bytes;
    return strcmp(name, found->bits->name) == 0 ? found->bits : NULL;
}

/* Never down to the baseline, which lacks instructions and so is slower even for short rows. */
const struct ocean_stencil *ocean_stencil_fit(const struct ocean_stencil *stencil, uint32_t width) {
    for (size_t i = 0; i + 2 < sizeof isas / sizeof *isas; i++) {
        const struct ocean_stencil *narrower = stencil == isas[i].bits    ? isas[i + 1].bits
                                               : stencil == isas[i].bytes ? isas[i + 1].bytes
                                                                          : stencil;
        if (width <= narrower->vector_cells)
            stencil = narrower;
    }
    return stencil;
}

const struct ocean_stencil *ocean_stencil_baseline(const char *name) {
    return ocean_stencil_find(name, ISA_NAME(BASELINE_ISA));
}

const char *ocean_stencil_isa(const struct ocean_stencil *stencil) {
    return stencil->isa;
}
