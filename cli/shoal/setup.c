/* The commands for getting started: `list`, `init` and `doctor`. */
#include "cli/shoal/commands.h"

#include "cli/shoal/flags.h"
#include "common/error.h"
#include "common/sweep/arguments.h"
#include "jobs/actions/actions.h"

int command_list(int argc, char **argv) {
    gboolean is_markdown = false;
    const GOptionEntry flags[] = {
        {"markdown", 0, 0, G_OPTION_ARG_NONE, &is_markdown, "Print the tables of the key reference",
         NULL},
        {0},
    };
    const struct usage usage = {
        "[WORKLOAD...]",
        "Lists the workloads with their variants, keys and metrics, and then the keys\n"
        "that all share. The workload `command` is your own program.",
        {flags},
        "shoal list command"};
    g_autoptr(GError) error = NULL;
    g_autofree const char **names = flags_parse(&usage, argc, argv, &error);
    return names ? action_list(names, is_markdown) : error_report(error);
}

int command_init(int argc, char **argv) {
    g_autofree char *from = NULL;
    gboolean is_kernel = false;
    const GOptionEntry flags[] = {
        {"from", 0, 0, G_OPTION_ARG_FILENAME, &from,
         "The sweep to copy; else NAME's own, or ocean-strong", "SWEEP"},
        {"kernel", 0, 0, G_OPTION_ARG_NONE, &is_kernel,
         "Write the folder NAME, for a kernel of your own", NULL},
        {0},
    };
    g_auto(GStrv) shipped = shipped_sweep_names();
    g_autofree char *list = g_strjoinv("\n  ", shipped);
    g_autofree char *summary =
        g_strconcat("Writes NAME.ini, a commented sweep to start from. The shipped sweeps are:\n  ",
                    list, NULL);
    const struct usage usage = {"NAME", summary, {flags}, "shoal init melt --from lammps"};
    g_autoptr(GError) error = NULL;
    g_autofree const char **operands = flags_parse(&usage, argc, argv, &error);
    if (!operands)
        return error_report(error);
    const bool written =
        !operands[0] || operands[1] ? bad_input(&error, "shoal init: give one NAME. %s", summary)
        : is_kernel && from ? bad_input(&error, "shoal init: give --kernel or --from, not both")
        : is_kernel         ? action_init_kernel(operands[0], &error)
                            : action_init_sweep(operands[0], from, &error);
    return written ? EXIT_FINE : error_report(error);
}

int command_doctor(int argc G_GNUC_UNUSED, char **argv) {
    const char *const *arguments = (const char *const *)argv + 1;
    if (arguments_ask_for_help(arguments)) {
        puts("Usage: shoal doctor [key=value ...]\n\n"
             "Tries MPI, binding, SLURM, LIKWID and gnuplot, and says what to do about each\n"
             "that fails. It submits no job; run it inside one to try the compute nodes.\n"
             "Exits 1 if MPI or binding fails. Shoal can do without the rest.\n");
        options_print_help(doctor_keys(), stdout);
        puts("\nExample:\n  shoal doctor partition=compute account=my-project");
        return EXIT_FINE;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(Record) values = arguments_parse(
        arguments, (const struct option_spec *const[]){doctor_keys(), NULL}, &error);
    return values ? action_doctor(values) : error_report(error);
}
