/* The commands that take a sweep: `plan`, `run` and `submit`, and `work`, which their jobs run. */
#include "cli/shoal/commands.h"

#include "analysis/report/report.h"
#include "cli/shoal/flags.h"
#include "common/error.h"
#include "jobs/actions/actions.h"

static void sweep_arguments_clear(struct sweep_arguments *arguments) {
    g_free((gpointer)arguments->operands);
    g_free(arguments->folder);
    g_strfreev(arguments->only);
}

typedef struct sweep_arguments SweepArguments;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SweepArguments, sweep_arguments_clear)

/* `usage` has the command's summary, example and own flags. An error is reported here. */
static bool parse_sweep(struct usage usage, int argc, char **argv,
                        struct sweep_arguments *arguments) {
    const GOptionEntry shared[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &arguments->folder,
         "The results folder; results/NAME unless given", "DIR"},
        {"only", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->only,
         "Only this experiment; may be given several times", "SECTION"},
        {"fresh", 0, 0, G_OPTION_ARG_NONE, &arguments->is_fresh,
         "Set the stored results aside, and start anew", NULL},
        {"no-build", 0, 0, G_OPTION_ARG_NONE, &arguments->has_no_build,
         "Use the builds as they are", NULL},
        {0},
    };
    usage.operands = "[FILE.ini] [[SECTION.]key=value ...]";
    usage.flags[1] = shared;
    g_autoptr(GError) error = NULL;
    arguments->typed = (const char *const *)argv;
    arguments->write_report = report_folder;
    arguments->operands = flags_parse(&usage, argc, argv, &error);
    if (arguments->operands && !*arguments->operands)
        bad_input(&error,
                  "shoal %s: name a sweep file, or give keys such as workload=ocean; see --help",
                  argv[0]);
    if (error)
        error_report(error);
    return !error;
}

int command_plan(int argc, char **argv) {
    g_auto(SweepArguments) arguments = {0};
    gboolean is_for_slurm = false, is_csv = false;
    const GOptionEntry flags[] = {
        {"slurm", 0, 0, G_OPTION_ARG_NONE, &is_for_slurm,
         "Plan as `shoal submit` would, with its jobs", NULL},
        {"csv", 0, 0, G_OPTION_ARG_NONE, &is_csv, "Print a row for each point, and only that",
         NULL},
        {"no-report", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &arguments.has_no_report, NULL,
         NULL},
        {0},
    };
    const struct usage usage = {
        .summary = "Lists a sweep's points, what is dropped and why, and the cost. Runs nothing.",
        .flags = {flags},
        .example = "shoal plan sweep.ini --slurm"};
    return parse_sweep(usage, argc, argv, &arguments)
               ? action_plan(&arguments, is_for_slurm, is_csv)
               : EXIT_BAD_INPUT;
}

int command_run(int argc, char **argv) {
    g_auto(SweepArguments) arguments = {0};
    const GOptionEntry flags[] = {
        {"no-report", 0, 0, G_OPTION_ARG_NONE, &arguments.has_no_report,
         "Write timings.csv, but no report", NULL},
        {0},
    };
    const struct usage usage = {
        .summary = "Runs a sweep on this machine or in the current allocation, and writes the\n"
                   "report. Points that are done are not run again.",
        .flags = {flags},
        .example = "shoal run sweep.ini cores=1,2 -o results/try"};
    return parse_sweep(usage, argc, argv, &arguments) ? action_run(&arguments) : EXIT_BAD_INPUT;
}

int command_submit(int argc, char **argv) {
    g_auto(SweepArguments) arguments = {0};
    gboolean waits = false, is_dry = false;
    const GOptionEntry flags[] = {
        {"wait", 0, 0, G_OPTION_ARG_NONE, &waits, "Return when the jobs have ended", NULL},
        {"dry-run", 0, 0, G_OPTION_ARG_NONE, &is_dry,
         "Show the jobs and write their scripts, but submit none", NULL},
        {"no-report", 0, 0, G_OPTION_ARG_NONE, &arguments.has_no_report,
         "Queue no job for the report", NULL},
        {0},
    };
    const struct usage usage = {
        .summary = "Sends what is missing of a sweep to SLURM in a few jobs, and a last one for\n"
                   "the report.",
        .flags = {flags},
        .example = "shoal submit sweep.ini slurm.max_nodes=4 --wait"};
    return parse_sweep(usage, argc, argv, &arguments) ? action_submit(&arguments, is_dry, waits)
                                                      : EXIT_BAD_INPUT;
}

int command_work(int argc, char **argv) {
    gboolean shows_machine = false;
    const GOptionEntry flags[] = {
        {"machine", 0, 0, G_OPTION_ARG_NONE, &shows_machine, "Only describe this machine", NULL},
        {0},
    };
    const struct usage usage = {
        "DIR TASK",
        "Runs the points in DIR/jobs/TASK.points, as the scripts of `shoal submit` do.",
        {flags},
        NULL};
    g_autoptr(GError) error = NULL;
    g_autofree const char **operands = flags_parse(&usage, argc, argv, &error);
    if (operands && shows_machine)
        return action_describe_machine();
    if (operands && g_strv_length((char **)operands) != 2)
        bad_input(&error, "shoal work: name a results folder and a task; see --help");
    return operands && !error ? action_work(operands[0], operands[1]) : error_report(error);
}
