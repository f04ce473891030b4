/* What the writer and the reader of saved games and maps must agree on. */
#pragma once

#include <glib.h>

#include "kernels/game/game.h"

/* By enum thing. Snakes are listed apart, so their cells look empty. */
static const char thing_symbols[THING_COUNT + 1] = ".ALFSE#.#";

static const char *const direction_names[] = {"right", "down", "left", "up"};

/* Of the first `length` bytes of a text. Spacing and letter case do not count, since editors and
 * mailers change them. */
static inline uint64_t text_checksum(const char *text, size_t length) {
    uint64_t sum = UINT64_C(0xCBF29CE484222325);
    for (size_t at = 0; at < length; at++)
        if (!g_ascii_isspace(text[at]))
            sum = (sum ^ (uint8_t)g_ascii_tolower(text[at])) * UINT64_C(0x100000001B3);
    return sum;
}
