/* Fuzzes sweep files: encodings, sections, lists, ranges and conditions. */
#include "tests/support/sweep_properties.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    check_sweep_bytes((const char *)data, size);
    return 0;
}
