/* The flags of a subcommand. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct usage {
    const char *operands; /* "DIR" */
    const char *summary;
    const GOptionEntry *flags[2]; /* either may be NULL */
    const char *example;          /* the command line that ends the help */
};

/* Takes the flags out of a subcommand's arguments, and returns the others; they point into `argv`.
 * With --help, GLib prints the help and exits. */
const char **flags_parse(const struct usage *usage, int argc, char **argv, GError **error);
