/* How the builds of a stencil are named: ocean_bits_avx2. */
#pragma once

/* What every processor of the architecture has. */
#if defined(__x86_64__)
#define BASELINE_ISA sse2
#elif defined(__aarch64__)
#define BASELINE_ISA neon
#else
#define BASELINE_ISA generic
#endif

/* In two steps, so that an ISA given as a macro is expanded first. */
#define STENCIL_FOR(name, isa) STENCIL_PASTED(name, isa)
#define STENCIL_PASTED(name, isa) ocean_##name##_##isa
#define ISA_NAME(isa) ISA_QUOTED(isa)
#define ISA_QUOTED(isa) #isa
