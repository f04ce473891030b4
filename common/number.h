/* Numbers to and from text, the same in every locale. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* A finite decimal number and nothing else. */
bool number_parse_real(const char *text, double *value);

/* 0.02, from 2%. */
bool number_parse_percent(const char *text, double *share);

/* A whole number, exactly: 1000, 1e3, 1k, 1.5M, 64Ki, 0xff. */
bool number_parse_count(const char *text, uint64_t *value);

/* 1.000 is one in some countries and a thousand in others, so it is no count. */
bool number_has_thousands_point(const char *text);

/* Seconds, from 30, 30s, 250ms, 5m, 2h, 1d. */
bool number_parse_duration(const char *text, double *seconds);

/* Seconds, from a time as programs print it: 22.5 us, 1m2.5s, 1:02.5, or a bare number in `unit`.
 */
bool number_parse_time(const char *text, const char *unit, double *seconds);

/* The seconds in one "ms" or "usec"; NaN for what is no unit of time. */
double number_unit_seconds(const char *unit);

/* Returned by value, so that `number_real(x).text` serves as an argument. */
struct number_text {
    char text[40];
};

struct number_text number_count(uint64_t value);

/* The shortest text that reads back the same. */
struct number_text number_real(double value);

/* For people, to three digits: "1.25 ms", "3.40 GiB". */
struct number_text number_duration(double seconds);
struct number_text number_bytes(double bytes);
