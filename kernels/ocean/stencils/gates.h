/* The few operations on blocks for which an ISA has a better way than the compiler finds. */
#pragma once

#include "kernels/ocean/stencils/vector.h"

/* The build says so, not the compiler, to which -march=native would give AVX-512 in every build. */
#ifdef AVX512
#include <immintrin.h>

#if VECTOR_BYTES == 64
#define INTRINSIC(name, ...) ((bits)_mm512_##name##_epi32(__VA_ARGS__))
typedef __m512i operand;
#else
#define INTRINSIC(name, ...) ((bits)_mm256_##name##_epi32(__VA_ARGS__))
typedef __m256i operand;
#endif
#endif

/* Rules of three inputs. Each is spelt so as to share its first operations with the others. */
#define ANY(a, b, c) ((a) | (b) | (c))
#define MOST(a, b, c) (((a) & (b)) | (((a) | (b)) & (c)))
#define ALL(a, b, c) ((a) & (b) & (c))
#define NOT_ALL(a, b, c) (~ALL(a, b, c))
#define ODD(a, b, c) ((a) ^ ((b) ^ (c)))
#define CARRY(a, b, odd) (((a) & (b)) | (((a) ^ (b)) & ~(odd))) /* of three, from two and ODD */
#define FIRST_ALONE(a, b, c) ((a) & ~((b) | (c)))
#define SELECT(a, b, c) (((a) & (b)) | (~(a) & (c)))

/* With AVX-512 any rule is one instruction. It takes the rule's truth table, which is the rule
 * applied to three bytes that hold all eight combinations of the inputs. It overwrites the
 * first input, so that had best be one that is needed no more. */
#ifdef AVX512
#define GATE(rule, a, b, c)                                                                        \
    INTRINSIC(ternarylogic, (operand)(a), (operand)(b), (operand)(c), rule(0xF0, 0xCC, 0xAA) & 0xFF)
#else
#define GATE(rule, a, b, c) rule(a, b, c)
#endif

/* Each cell's neighbour to the west, here << 1 | previous >> 31, and likewise to the east. */

INLINE bits west_of(bits here, bits previous) {
#ifndef AVX512
    return here + here - (bits)((signed_bits)previous < 0); /* more units can add than shift */
#elif defined(__AVX512VBMI2__)
    return INTRINSIC(shldi, (operand)here, (operand)previous, 1);
#else
    return INTRINSIC(rol, (operand)GATE(SELECT, (bits){0} + (1U << 31), previous, here), 1);
#endif
}

INLINE bits east_of(bits here, bits next) {
#ifndef AVX512
    return here >> 1 | next << 31;
#elif defined(__AVX512VBMI2__)
    return INTRINSIC(shrdi, (operand)here, (operand)next, 1);
#else
    return INTRINSIC(ror, (operand)GATE(SELECT, (bits){0} + 1, next, here), 1);
#endif
}
