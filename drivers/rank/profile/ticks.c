#include "drivers/rank/profile/ticks.h"

#include "drivers/rank/clock.h"

#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

static bool uses_counter;
static int64_t first_tick, first_nanosecond;

int64_t ticks_now(void) {
#ifdef __x86_64__
    if (uses_counter)
        return (int64_t)__builtin_ia32_rdtsc();
#endif
    return clock_nanoseconds();
}

/* Linux keeps time by the processor's counter only if that is steady, and the same on all cores. */
void ticks_start(void) {
    char source[4];
    const int file = open("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                          O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        uses_counter = read(file, source, sizeof source) == sizeof source &&
                       memcmp(source, "tsc\n", sizeof source) == 0;
        close(file);
    }
    first_nanosecond = clock_nanoseconds();
    first_tick = ticks_now();
}

double ticks_nanoseconds(void) {
    return (double)(clock_nanoseconds() - first_nanosecond) / (double)(ticks_now() - first_tick);
}
