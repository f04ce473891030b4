/* Errors travel to a `main` as GErrors whose code is the exit code. */
#include "common/error.h"

#include "common/wrap.h"

#include <errno.h>
#include <stdio.h>

G_DEFINE_QUARK(shoal, shoal_error)

G_GNUC_PRINTF(3, 0)
static void set(GError **error, enum exit_code code, const char *format, va_list arguments) {
    g_propagate_error(error, g_error_new_valist(SHOAL_ERROR, (int)code, format, arguments));
}

bool bad_input(GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set(error, EXIT_BAD_INPUT, format, arguments);
    va_end(arguments);
    return false;
}

bool failure(GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set(error, EXIT_FAILED, format, arguments);
    va_end(arguments);
    return false;
}

bool unfinished(GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set(error, EXIT_UNFINISHED, format, arguments);
    va_end(arguments);
    return false;
}

int error_report(const GError *error) {
    message("%s", error->message);
    return error->domain == SHOAL_ERROR ? error->code : EXIT_BAD_INPUT;
}

void message(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    wrap_print(stderr, "", text, 2, wrap_width_of(stderr));
}

bool flush_output(GError **error) {
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           failure(error, "cannot write to standard output: %s", g_strerror(errno));
}
