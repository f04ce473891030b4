/* The commands that take a results folder: `status`, `cancel` and `drop`. */
#include "cli/shoal/commands.h"

#include "analysis/report/report.h"
#include "cli/shoal/flags.h"
#include "common/error.h"
#include "jobs/actions/actions.h"

static const char *parse_folder(const struct usage *usage, int argc, char **argv, GError **error) {
    g_autofree const char **operands = flags_parse(usage, argc, argv, error);
    if (operands && operands[0] && !operands[1])
        return operands[0];
    if (operands)
        bad_input(error, "shoal %s: name one results folder, such as results/quick", argv[0]);
    return NULL;
}

int command_status(int argc, char **argv) {
    gboolean is_csv = false;
    const GOptionEntry flags[] = {
        {"csv", 0, 0, G_OPTION_ARG_NONE, &is_csv, "Print a row for each point", NULL},
        {0},
    };
    const struct usage usage = {
        "DIR",
        "Shows which points are done, running, pending or failed, and why.\n"
        "Exits 0 if all are done, 3 if some are not finished, else 1.",
        {flags},
        "shoal status results/quick"};
    g_autoptr(GError) error = NULL;
    const char *folder = parse_folder(&usage, argc, argv, &error);
    return folder ? action_status(folder, is_csv) : error_report(error);
}

int command_cancel(int argc, char **argv) {
    const struct usage usage = {
        "DIR",
        "Ends the jobs of this results folder, and no others. What is measured stays.",
        {0},
        "shoal cancel results/quick"};
    g_autoptr(GError) error = NULL;
    const char *folder = parse_folder(&usage, argc, argv, &error);
    return folder ? action_cancel(folder) : error_report(error);
}

int command_drop(int argc, char **argv) {
    gboolean is_dry = false;
    const GOptionEntry flags[] = {
        {"dry-run", 0, 0, G_OPTION_ARG_NONE, &is_dry, "Only list the points", NULL},
        {0},
    };
    const struct usage usage = {
        "DIR CONDITION",
        "Takes the points that meet a condition out of a results folder: 'size = 10000',\n"
        "'label = old' or 'status = failed'. Their measurements move to DIR/dropped/.",
        {flags},
        "shoal drop results/sweep 'label = old' --dry-run"};
    g_autoptr(GError) error = NULL;
    g_autofree const char **operands = flags_parse(&usage, argc, argv, &error);
    if (operands && g_strv_length((char **)operands) != 2)
        bad_input(&error, "shoal drop: name a results folder and one condition, in quotes, such as "
                          "'size = 10000'; see --help");
    return operands && !error &&
                   action_drop(operands[0], operands[1], is_dry, report_folder, &error)
               ? EXIT_FINE
               : error_report(error);
}
