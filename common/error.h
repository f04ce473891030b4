/* Errors travel to a `main` as GErrors whose code is the exit code. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum exit_code { EXIT_FINE = 0, EXIT_FAILED = 1, EXIT_BAD_INPUT = 2, EXIT_UNFINISHED = 3 };

#define SHOAL_ERROR shoal_error_quark()
GQuark shoal_error_quark(void);

/* These set the error and return false, for `return bad_input(error, ...)`. */
bool bad_input(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool failure(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool unfinished(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Prints the message on stderr and returns its exit code. GLib's own errors (an unknown flag, a
 * file that cannot be opened) count as bad input. */
int error_report(const GError *error);

/* Fails if anything that was printed on stdout could not be written. */
bool flush_output(GError **error);

/* Prints a line on stderr. Unlike g_printerr, it leaves non-ASCII text alone in any locale. */
void message(const char *format, ...) G_GNUC_PRINTF(1, 2);
