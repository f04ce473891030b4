/* The subcommands of `shoal`. Each gets its own name as argv[0] and returns the exit code. */
#pragma once

#include "analysis/import/flags.h"

int command_run(int argc, char **argv);
int command_plan(int argc, char **argv);
int command_submit(int argc, char **argv);
int command_import(int argc, char **argv);
int command_work(int argc, char **argv);
int command_status(int argc, char **argv);
int command_cancel(int argc, char **argv);
int command_drop(int argc, char **argv);
int command_report(int argc, char **argv);
int command_compare(int argc, char **argv);
int command_race(int argc, char **argv);
int command_history(int argc, char **argv);
int command_list(int argc, char **argv);
int command_doctor(int argc, char **argv);
int command_init(int argc, char **argv);

struct usage {
    const char *operands; /* "DIR" */
    const char *summary;
    const GOptionEntry *flags[2];  /* either may be NULL */
    const char *example;           /* the command line that ends the help */
    struct import_options *import; /* of a command that reads other tools' files, or NULL */
};

/* Takes the flags out of a subcommand's arguments, and returns the others; they point into `argv`.
 * With --help, GLib prints the help and exits. */
const char **flags_parse(const struct usage *usage, int argc, char **argv, GError **error);
