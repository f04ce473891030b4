/* The range and the ticks of an axis. */
#pragma once

#include "common/number.h"

enum notation { NOTATION_PLAIN, NOTATION_SECONDS, NOTATION_PERCENT };

static inline enum notation notation_of_unit(const char *unit) {
    return g_str_equal(unit, "s") ? NOTATION_SECONDS : NOTATION_PLAIN;
}

struct axis {
    enum notation notation;
    bool log;
    double least, most; /* of the data */
};

struct axis axis_create(enum notation notation);

/* Passes over what is not finite. */
void axis_include(struct axis *axis, double value);

/* Whether the data are positive and span at least this factor. */
bool axis_spans(const struct axis *axis, double factor);

/* The gnuplot commands that set up axis 'x' or 'y' for measured values, with round ticks. A linear
 * one includes zero. */
char *axis_commands(const struct axis *axis, char letter, int pixels);

/* The same for a swept key, with ticks at its values (doubles, ascending) if they are few. The
 * scale is logarithmic if that spreads them more evenly. They also set x_low, x_high and x_log. */
char *axis_commands_for_key(const GArray *array, int pixels, bool *log);

/* A single value: a count as it is, and others to three digits. */
struct number_text notation_format(enum notation notation, double value);
