/* Numbers for people to read. A number that is not known gives "". */
#pragma once

#include "common/number.h"
#include "common/statistics/sampling.h"
#include "common/text.h"

struct number_text format_number(double value); /* three digits, but a count in full: 12.0, 65536 */
struct number_text format_whole(double value);  /* 12, 1230 */
struct number_text format_factor(double value); /* 12.0× */
struct number_text format_percent(double share);                    /* 0.42%, 7.5%, 75% */
struct number_text format_prefixed(double value, const char *unit); /* 1.20 GB/s */
struct number_text format_value(double value, const char *unit);    /* 1.20 ms, 12.0 GFLOP/s */

/* Only seconds and bytes do: "1.20 kMB/s" would help nobody. */
bool unit_takes_prefix(const char *unit);

/* "1.20–1.25 ms", in the unit of the median; but a very wide one is "316 µs–328 ms". */
struct number_text format_interval(struct estimate value, const char *unit);

/* Without idle zeros, for the ticks of an axis: 200, 1.5k, and with a unit 20 µs. */
struct number_text format_tick(double value, const char *unit);

/* To go before "is": "time", but "value of updates". Interned. */
const char *name_as_singular(const char *name);

/* Lower-case letters, digits and underscores, and not too many: safe in a file name. */
char *name_to_slug(const char *name);
