/* The command line of a program that runs one point. */
#pragma once

#include "common/options.h"
#include "common/record.h"

/* Reads `key=value ...` against a NULL-terminated list of option tables, and fills in the
 * defaults. Errors name the argument, the cause and the nearest valid name. */
struct record *arguments_parse(const char *const *arguments,
                               const struct option_spec *const *tables, GError **error);

/* The same for a driver's `[FILE.ini [SECTION]] [key=value ...]`. The section must come down to one
 * point of this workload; its sweep_keys are passed over. `max` stands for `max_cores`. */
struct record *arguments_parse_point(const char *const *arguments, const char *workload,
                                     const struct option_spec *const *tables, uint64_t max_cores,
                                     GError **error);

/* Whether an argument names a sweep file rather than setting a key. */
bool arguments_is_file(const char *argument);

/* Whether --help or -h is among them. */
bool arguments_ask_for_help(const char *const *arguments);
