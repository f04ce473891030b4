/* The arguments of the subcommands that jobs/actions/ carries out. */
#include "jobs/actions/actions.h"

#include "analysis/compare/race.h"
#include "analysis/report/report.h"
#include "cli/shoal/commands.h"
#include "cli/shoal/judging.h"
#include "common/files.h"
#include "common/number.h"
#include "common/sweep/arguments.h"
#include "jobs/actions/suite.h"
#include "jobs/system/guard.h"

#include <string.h>

/* ---- Sweeps ---- */

// clang-format off
#define OUTPUT_FLAGS(request) \
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &(request)->path, \
     "The results folder; results/NAME unless given", "DIR"}, \
    {"only", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &(request)->only, \
     "Only this experiment; may be given several times", "SECTION"}, \
    {"fresh", 0, 0, G_OPTION_ARG_NONE, &(request)->is_fresh, \
     "Set the stored results aside, and start anew", NULL}
// clang-format on

/* What a command does with a sweep, and its flags. */
struct sweep_action {
    int (*act)(struct request *request, const struct sweep_action *action);
    gboolean is_for_slurm, is_csv, is_dry;
    gboolean waits; /* for the jobs; those of a suite are all submitted first */
};

static int act_on_sweep(const struct sweep_action *action, struct request *request,
                        const char *const *operands) {
    g_autoptr(GError) error = NULL;
    return request_read(request, operands, &error) ? action->act(request, action)
                                                   : error_report(error);
}

static int act_on_suite(const struct sweep_action *action, struct request *request,
                        const struct suite *suite, const char **operands) {
    g_autofree int *codes = g_new(int, suite->sweeps->len);
    guint index = 0;
    if (suite_split(suite, &index, codes)) {
        g_autoptr(GPtrArray) own = g_ptr_array_new();
        g_ptr_array_add(own, suite->sweeps->pdata[index]);
        for (const char **operand = operands; *operand; operand++)
            if (!g_file_test(*operand, G_FILE_TEST_EXISTS))
                g_ptr_array_add(own, (char *)*operand);
        g_ptr_array_add(own, NULL);
        g_free(request->path);
        request->path = g_strdup(suite->folders->pdata[index]);
        struct sweep_action at_once = *action;
        at_once.waits = false;
        return act_on_sweep(&at_once, request, (const char *const *)own->pdata);
    }
    for (guint i = 0; action->waits && !action->is_dry && i < suite->sweeps->len; i++)
        if (results_exist(suite->folders->pdata[i]))
            codes[i] = exit_code_worse(
                codes[i], action_await(suite->folders->pdata[i], request->has_no_report));
    return suite_summarise(suite, codes, !action->is_dry);
}

/* `usage` has the command's summary, example and own flags, which fill `action`. */
static int act_on_sweeps(struct usage usage, int argc, char **argv, struct request *request,
                         const struct sweep_action *action) {
    const GOptionEntry shared[] = {
        OUTPUT_FLAGS(request),
        {"no-build", 0, 0, G_OPTION_ARG_NONE, &request->has_no_build, "Use the builds as they are",
         NULL},
        {0},
    };
    usage.operands = "[FILE.ini|FOLDER ...] [[SECTION.]key=value ...]";
    usage.flags[1] = shared;
    request->typed = (const char *const *)argv;
    request->write_report = report_folder;
    g_autoptr(GError) error = NULL;
    g_autofree const char **operands = flags_parse(&usage, argc, argv, &error);
    g_auto(Suite) suite = {0};
    if (operands && !*operands)
        bad_input(&error,
                  "shoal %s: name a sweep file, or give keys such as workload=ocean; see --help",
                  argv[0]);
    else if (operands && suite_find(&suite, operands, request->path, &error) && suite.sweeps->len &&
             action->is_csv)
        bad_input(&error, "shoal %s: --csv takes one sweep, since each has its own columns",
                  argv[0]);
    if (error || !suite.sweeps)
        return error_report(error);
    return suite.sweeps->len ? act_on_suite(action, request, &suite, operands)
                             : act_on_sweep(action, request, operands);
}

/* --fresh sets a results folder aside with all that it holds. */
static bool check_output(const struct request *request, GError **error) {
    return (request->is_fresh && results_exist(request->path)) ||
           report_check_folder(request->path, !request->has_no_report, error);
}

static int plan_sweep(struct request *request, const struct sweep_action *action) {
    return action_plan(request, action->is_for_slurm, action->is_csv);
}

static int run_sweep(struct request *request, G_GNUC_UNUSED const struct sweep_action *action) {
    g_autoptr(GError) error = NULL;
    return check_output(request, &error) ? action_run(request) : error_report(error);
}

static int submit_sweep(struct request *request, const struct sweep_action *action) {
    g_autoptr(GError) error = NULL;
    return check_output(request, &error) ? action_submit(request, action->is_dry, action->waits)
                                         : error_report(error);
}

int command_plan(int argc, char **argv) {
    g_auto(Request) request = {0};
    struct sweep_action action = {plan_sweep, .is_dry = true};
    const GOptionEntry flags[] = {
        {"slurm", 0, 0, G_OPTION_ARG_NONE, &action.is_for_slurm,
         "Plan as `shoal submit` would, with its jobs", NULL},
        {"csv", 0, 0, G_OPTION_ARG_NONE, &action.is_csv,
         "Print a row for each point, and only that", NULL},
        {"no-report", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &request.has_no_report, NULL,
         NULL},
        {0},
    };
    const struct usage usage = {
        .summary = "Lists a sweep's points, what is dropped and why, and the cost. Runs nothing.",
        .flags = {flags},
        .example = "shoal plan sweep.ini --slurm"};
    return act_on_sweeps(usage, argc, argv, &request, &action);
}

int command_run(int argc, char **argv) {
    g_auto(Request) request = {0};
    const GOptionEntry flags[] = {
        {"no-report", 0, 0, G_OPTION_ARG_NONE, &request.has_no_report,
         "Write timings.csv, but no report", NULL},
        {0},
    };
    const struct usage usage = {
        .summary = "Runs a sweep on this machine or in the current allocation, and writes the\n"
                   "report. Points that are done are not run again.",
        .flags = {flags},
        .example = "shoal run sweep.ini cores=1,2 -o results/try"};
    return act_on_sweeps(usage, argc, argv, &request, &(struct sweep_action){.act = run_sweep});
}

int command_submit(int argc, char **argv) {
    g_auto(Request) request = {0};
    struct sweep_action action = {.act = submit_sweep};
    const GOptionEntry flags[] = {
        {"wait", 0, 0, G_OPTION_ARG_NONE, &action.waits, "Return when the jobs have ended", NULL},
        {"dry-run", 0, 0, G_OPTION_ARG_NONE, &action.is_dry,
         "Show the jobs and write their scripts, but submit none", NULL},
        {"no-report", 0, 0, G_OPTION_ARG_NONE, &request.has_no_report,
         "Queue no job for the report", NULL},
        {0},
    };
    const struct usage usage = {
        .summary = "Sends what is missing of a sweep to SLURM in a few jobs, and a last one for\n"
                   "the report.",
        .flags = {flags},
        .example = "shoal submit sweep.ini slurm.max_nodes=4 --wait"};
    return act_on_sweeps(usage, argc, argv, &request, &action);
}

/* The pattern is the operand after the sweep file. A key=value has neither a wildcard nor a
 * placeholder before its sign. */
static const char *take_pattern(const char **operands, GError **error) {
    const char *pattern = NULL;
    size_t kept = 0, files = 0;
    for (size_t i = 0; operands[i]; i++) {
        const bool is_key = operands[i][strcspn(operands[i], "=/{*")] == '=' &&
                            operands[i][strcspn(operands[i], "=") + 1] != '{';
        files += !is_key;
        if (!is_key && (files > 1 || !g_str_has_suffix(operands[i], ".ini")) && !pattern)
            pattern = operands[i];
        else
            operands[kept++] = operands[i];
    }
    operands[kept] = NULL;
    if (pattern && kept && files <= 2)
        return pattern;
    bad_input(error, "shoal import: name a sweep and one pattern, in quotes, such as "
                     "'logs/n{nodes}-*.out'; see --help");
    return NULL;
}

int command_import(int argc, char **argv) {
    g_auto(Request) request = {.typed = (const char *const *)argv, .write_report = report_folder};
    const GOptionEntry flags[] = {
        OUTPUT_FLAGS(&request),
        {"no-report", 0, 0, G_OPTION_ARG_NONE, &request.has_no_report,
         "Write timings.csv, but no report", NULL},
        {0},
    };
    const struct usage usage = {
        .operands = "FILE.ini PATTERN [key=value ...]",
        .summary = "Makes launches of logs that exist, read by the sweep's rules, and writes the\n"
                   "report. Placeholders in the pattern give each log's keys.",
        .flags = {flags},
        .example = "shoal import sweep.ini 'logs/n{nodes}-{round}.out'"};
    g_autoptr(GError) error = NULL;
    g_autofree const char **operands = flags_parse(&usage, argc, argv, &error);
    const char *pattern = operands ? take_pattern(operands, &error) : NULL;
    return pattern && request_read(&request, operands, &error) && check_output(&request, &error)
               ? action_import(&request, operands, pattern)
               : error_report(error);
}

int command_work(int argc, char **argv) {
    gboolean shows_machine = false;
    const GOptionEntry flags[] = {
        {"machine", 0, 0, G_OPTION_ARG_NONE, &shows_machine, "Only describe this machine", NULL},
        {0},
    };
    const struct usage usage = {
        .operands = "DIR TASK",
        .summary = "Runs the points in DIR/jobs/TASK.points, as the scripts of `shoal submit` do.",
        .flags = {flags}};
    g_autoptr(GError) error = NULL;
    g_autofree const char **operands = flags_parse(&usage, argc, argv, &error);
    if (operands && shows_machine)
        return action_describe_machine();
    if (operands && g_strv_length((char **)operands) != 2)
        bad_input(&error, "shoal work: name a results folder and a task; see --help");
    return operands && !error ? action_work(operands[0], operands[1]) : error_report(error);
}

static bool read_limits(struct race *race, const char *threshold, const char *budget,
                        GError **error) {
    race->is_gate = threshold;
    if (!number_parse_duration(budget ? budget : "30s", &race->budget) || !(race->budget > 0))
        return bad_input(error, "--budget %s: write a time such as 10s or 2m", budget);
    return threshold_parse(threshold ? threshold : "2%", &race->threshold, error);
}

int command_race(int argc, char **argv) {
    g_autofree char *threshold = NULL, *budget = NULL, *format_name = NULL;
    enum gate_format format = GATE_TEXT;
    g_autoptr(GPtrArray) commands = g_ptr_array_new(), settings = g_ptr_array_new();
    struct race race = {0};
    gboolean is_csv = false;
    const GOptionEntry flags[] = {
        {"budget", 0, 0, G_OPTION_ARG_FILENAME, &budget, "Give up after this long: 30s unless set",
         "TIME"},
        {"threshold", 0, 0, G_OPTION_ARG_FILENAME, &threshold,
         "Exit 1 if slower by more; 3 if undecided", "SHARE"},
        FORMAT_FLAGS(&format_name, &is_csv),
        {0},
    };
    const struct usage usage = {
        .operands = "'COMMAND' 'COMMAND'... [key=value ...]",
        .summary =
            "Launches the commands in turns until each is known to be faster or slower than\n"
            "the first, or within 2% of it. No shell runs them. The keys are those of\n"
            "`shoal list command`; 2.threads=4 sets one for the second command alone.",
        .flags = {flags},
        .example = "shoal race './old 1000' './new 1000'"};
    g_autoptr(GError) error = NULL;
    g_autofree const char **operands = flags_parse(&usage, argc, argv, &error);
    if (!operands || !read_limits(&race, threshold, budget, &error) ||
        !gate_format_parse(format_name, is_csv, &format, &error))
        return error_report(error);
    for (const char **operand = operands; *operand; operand++)
        g_ptr_array_add(g_regex_match_simple("^[\\w.]+=", *operand, G_REGEX_RAW, 0) ? settings
                                                                                    : commands,
                        (char *)*operand);
    if (commands->len < 2) {
        message("shoal race: name two commands or more, each in quotes; for a variable, write "
                "env.NAME=VALUE. See --help");
        return EXIT_BAD_INPUT;
    }
    g_autofree char *scratch = g_dir_make_tmp("shoal-race-XXXXXX", &error);
    if (!scratch)
        return error_report(error);
    int code = EXIT_FINE;
    if (guard_split(&code)) {
        g_auto(Request) request = {0};
        const bool has_ended = action_race(&request, commands, settings, scratch, &race, &error);
        const int stopped = has_ended ? EXIT_FINE : error_report(error);
        const int verdict = race.experiments ? (int)race_print(&race, format) : EXIT_FINE;
        code = stopped ? stopped : verdict;
    }
    files_remove_tree(scratch);
    return code;
}

/* ---- Results folders ---- */

static const char *parse_folder(const struct usage *usage, int argc, char **argv, GError **error) {
    g_autofree const char **operands = flags_parse(usage, argc, argv, error);
    if (operands && operands[0] && !operands[1])
        return operands[0];
    if (operands)
        bad_input(error, "shoal %s: name one results folder, such as results/quick", argv[0]);
    return NULL;
}

int command_status(int argc, char **argv) {
    g_autofree char *format_name = NULL;
    gboolean is_csv = false;
    const GOptionEntry flags[] = {FORMAT_FLAGS(&format_name, &is_csv), {0}};
    const struct usage usage = {
        .operands = "DIR|FILE.ini ...",
        .summary = "Shows which points are done, running, pending, failed or unexpected, and why.\n"
                   "Exits 0 if all are done, 3 if some are not finished, else 1.",
        .flags = {flags},
        .example = "shoal status results/quick"};
    g_autoptr(GError) error = NULL;
    g_autofree const char **operands = flags_parse(&usage, argc, argv, &error);
    enum gate_format format = GATE_TEXT;
    if (operands && !*operands)
        bad_input(&error, "shoal status: name a results folder, such as results/quick");
    g_autoptr(GPtrArray) folders = !error && gate_format_parse(format_name, is_csv, &format, &error)
                                       ? suite_find_results(operands, &error)
                                       : NULL;
    return folders ? action_status(folders, format) : error_report(error);
}

int command_cancel(int argc, char **argv) {
    const struct usage usage = {
        .operands = "DIR",
        .summary = "Ends the jobs of this results folder, and no others. What is measured stays.",
        .example = "shoal cancel results/quick"};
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
        .operands = "DIR CONDITION",
        .summary =
            "Takes the points that meet a condition out of a results folder: 'size = 10000',\n"
            "'label = old' or 'status = failed'. Their measurements move to DIR/dropped/.",
        .flags = {flags},
        .example = "shoal drop results/sweep 'label = old' --dry-run"};
    g_autoptr(GError) error = NULL;
    g_autofree const char **operands = flags_parse(&usage, argc, argv, &error);
    if (operands && g_strv_length((char **)operands) != 2)
        bad_input(&error, "shoal drop: name a results folder and one condition, in quotes, such as "
                          "'size = 10000'; see --help");
    return operands && !error && (is_dry || report_check_folder(operands[0], true, &error)) &&
                   action_drop(operands[0], operands[1], is_dry, report_folder, &error)
               ? EXIT_FINE
               : error_report(error);
}

/* ---- Getting started ---- */

int command_list(int argc, char **argv) {
    gboolean is_markdown = false;
    const GOptionEntry flags[] = {
        {"markdown", 0, 0, G_OPTION_ARG_NONE, &is_markdown, "Print the tables of the key reference",
         NULL},
        {0},
    };
    const struct usage usage = {
        .operands = "[WORKLOAD...]",
        .summary = "Lists the workloads with their variants, keys and metrics, and then the keys\n"
                   "that all share. The workload `command` is your own program.",
        .flags = {flags},
        .example = "shoal list command"};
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
    const struct usage usage = {.operands = "NAME",
                                .summary = summary,
                                .flags = {flags},
                                .example = "shoal init melt --from lammps"};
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
