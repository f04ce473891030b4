/* Saved games and maps. */
#include "tests/support/game_texts.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_utf8_make_valid(size ? (const char *)data : "", (gssize)size);
    game_text_check(text);
    return 0;
}
