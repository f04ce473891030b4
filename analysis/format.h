/* Numbers and lists in running text. A number that is not known gives "". */
#pragma once

#include "common/model/sampling.h"
#include "common/number.h"

struct number_text format_number(double value);  /* three digits: 0.0123, 12.0, 1230 */
struct number_text format_whole(double value);   /* 12, 1230 */
struct number_text format_factor(double value);  /* 12.0× */
struct number_text format_percent(double share); /* 0.42%, 7.5%, 75% */
struct number_text format_prefixed(double value, const char *unit); /* 1.20 GB/s */
struct number_text format_seconds(double seconds);                  /* 1.20 ms, 4000 s */

/* "1.20–1.25 ms", in the unit of the median. */
struct number_text format_interval(struct estimate seconds);

/* Without idle zeros, for the ticks of an axis: 200, 1.5k, and with a unit 20 µs. */
struct number_text format_tick(double value, const char *unit);

static inline const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

/* "a, b and c". Past `most` texts: "a, b and 7 more". */
char *format_list(const GPtrArray *texts, size_t most);

/* One line of at most `most` characters, cut in the middle. */
char *format_shortened(const char *text, size_t most);
