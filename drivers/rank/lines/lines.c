/* A preloaded library that makes C and C++ write standard output line by line, even to a pipe or a
 * file, and even if the program asks for a large buffer. Like the trace, it is linked without the C
 * library, so that it loads under any. */
#include <stdbool.h>
#include <stdio.h>

#define EXPORTED __attribute__((visibility("default")))

/* glibc's other name for the function. Without it, a stream keeps the buffer that it has. */
int real_setvbuf(FILE *stream, char *buffer, int mode, size_t size) __asm__("_IO_setvbuf")
    __attribute__((weak));

EXPORTED int set_buffer(FILE *stream, char *buffer, int mode, size_t size) __asm__("setvbuf");
int set_buffer(FILE *stream, char *buffer, int mode, size_t size) {
    const bool would_wait = mode == _IOFBF && (stream == stdout || stream == stderr);
    return real_setvbuf ? real_setvbuf(stream, buffer, would_wait ? _IOLBF : mode, size) : EOF;
}

/* std::ios_base::sync_with_stdio(false) would give cout a buffer of its own, which nothing outside
 * can reach. */
EXPORTED bool sync_with_stdio(bool is_wanted) __asm__("_ZNSt8ios_base15sync_with_stdioEb");
bool sync_with_stdio(bool is_wanted) {
    (void)is_wanted;
    return true;
}

__attribute__((constructor)) static void write_by_line(void) {
    set_buffer(stdout, NULL, _IOLBF, 0);
}
