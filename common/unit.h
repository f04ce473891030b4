/* Units as programs print them: ms, KiB, Gbit/s, MFLOPS, us/op, katom-step/s. */
#pragma once

#include <stdbool.h>

/* `times` over `over` seconds. A division is exact where a product with 1e-3 is not. */
struct time_unit {
    double times, over;
};

/* False for what is no unit of time. */
bool unit_of_time(const char *name, struct time_unit *unit);

/* Whether it starts with a unit of the table, and not with just any word. */
bool unit_is_known(const char *text);

/* The value in another unit, without an error in its last digit: 2 ms are 2000 us. NaN unless both
 * measure the same. `from` may be only a prefix, as in 12.3k, and `to` may then be empty. */
double unit_convert(double value, const char *from, const char *to);
