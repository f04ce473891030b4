/* Vectors for the stencils that are compiled several times, with what build.mk defines. */
#pragma once

#include "kernels/ocean/stencils/isa.h"
#include "kernels/ocean/stencils/stencil.h"

#include <string.h>

#ifndef BUILD
#define BUILD BASELINE_ISA
#define ISA BASELINE_ISA
#define VECTOR_BYTES 16
#define VECTOR_REGISTERS 16
#endif

/* For the pieces of an inner loop, which only fold into straight code together. */
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")

/* A block is a run of cells with a bit each in a vector: cell x is bit x % 32 of lane x / 32. */
typedef uint32_t bits __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef int32_t signed_bits __attribute__((vector_size(VECTOR_BYTES)));

enum { BLOCK_WORDS = VECTOR_BYTES / 4, BLOCK_CELLS = BLOCK_WORDS * WORD_CELLS };

/* Between 8 bits and 8 bytes of 0 or 1: bit i is byte i. */

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "bytes are numbered from the low end");
#define EACH_BYTE UINT64_C(0x0101010101010101)
#define OWN_BITS UINT64_C(0x8040201008040201) /* bit i of byte i */

INLINE uint64_t bits_to_bytes(uint8_t eight) {
    const uint64_t own_bit = eight * EACH_BYTE & OWN_BITS;
    return (own_bit + 0x7F * EACH_BYTE) >> 7 & EACH_BYTE;
}

/* Takes the lowest bit of each byte. */
INLINE uint8_t bytes_to_bits(uint64_t eight) {
    return (uint8_t)((eight & EACH_BYTE) * UINT64_C(0x0102040810204080) >> 56);
}
