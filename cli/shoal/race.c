/* shoal race: which of some commands is faster. It is a sweep in a temporary folder, with an
 * experiment for each command, and with jobs/run/race.h to say when it is over. */
#include "analysis/compare/race.h"
#include "cli/shoal/commands.h"
#include "cli/shoal/judging.h"
#include "common/error.h"
#include "common/files.h"
#include "common/number.h"
#include "common/text.h"
#include "jobs/allocation/allocation.h"
#include "jobs/launch/build.h"
#include "jobs/plan/plan.h"
#include "jobs/run/runner.h"
#include "jobs/store/provenance.h"
#include "jobs/system/guard.h"

struct entrants {
    GPtrArray *commands, *settings; /* as they were typed */
    struct race race;
    gboolean csv;
};

/* Sections are named 1, 2, ..., so 2.threads=4 sets a key for one command. A label tells equal
 * commands apart. */
static struct sweep *make_sweep(const struct entrants *entrants, const char *folder,
                                GError **error) {
    g_autoptr(GString) text = g_string_new("workload = command\nrounds = 1000000\n");
    g_autoptr(GPtrArray) arguments = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(arguments, g_build_filename(folder, "race.ini", NULL));
    for (guint c = 0; c < entrants->commands->len; c++) {
        const char *command = entrants->commands->pdata[c];
        guint first = c;
        g_ptr_array_find_with_equal_func(entrants->commands, command, g_str_equal, &first);
        g_string_append_printf(text, "[%u]\n", c + 1);
        g_ptr_array_add(arguments, g_strdup_printf("%u.command=%s", c + 1, command));
        if (first < c)
            g_ptr_array_add(arguments, g_strdup_printf("%u.label=%u", c + 1, c + 1));
    }
    for (guint i = 0; i < entrants->settings->len; i++)
        g_ptr_array_add(arguments, g_strdup(entrants->settings->pdata[i]));
    g_ptr_array_add(arguments, NULL);
    struct sweep *sweep = text_write_file(arguments->pdata[0], text->str, text->len, error)
                              ? sweep_read((const char *const *)arguments->pdata, error)
                              : NULL;
    if (sweep) {
        g_free(sweep->folder);
        sweep->folder = g_canonicalize_filename(".", NULL);
    }
    return sweep;
}

static bool check_alike(const GPtrArray *experiments, guint commands, GError **error) {
    bool is_alike = experiments->len == commands;
    for (guint c = 1; is_alike && c < commands; c++)
        is_alike = ((const struct experiment *)experiments->pdata[c])->points->len ==
                   ((const struct experiment *)experiments->pdata[0])->points->len;
    return is_alike ||
           bad_input(error, "shoal race: these keys give the commands different numbers "
                            "of points; write a sweep file instead");
}

/* NULL if it could not start. */
static struct folder *run_race(struct entrants *entrants, const char *scratch, GError **error) {
    struct allocation allocation;
    g_autofree char *path = g_build_filename(scratch, "results", NULL);
    g_autoptr(Sweep) sweep = make_sweep(entrants, scratch, error);
    g_autoptr(Plan) plan = sweep && allocation_find(&allocation, error)
                               ? plan_create(sweep, NULL, &allocation.capacity, path, error)
                               : NULL;
    if (!plan || !check_alike(plan->results->experiments, entrants->commands->len, error))
        return NULL;
    plan_print_drops(plan, entrants->commands->len, stderr);
    g_autoptr(Folder) folder = folder_open(path, error);
    g_autoptr(Fingerprints) fingerprints =
        folder && builds_run(folder, plan->results->points, error)
            ? fingerprints_open(folder, "", error)
            : NULL;
    g_autoptr(GPtrArray) points =
        fingerprints && fingerprints_check_all(fingerprints, plan->results->points, error)
            ? folder_add_plan(folder, plan->results, sweep->ini, error)
            : NULL;
    if (!points)
        return NULL;
    struct run run = {0};
    provenance_start_run(&run);
    entrants->race.experiments = folder->results->experiments;
    runner_run(
        &(struct runner_setup){folder, fingerprints, &allocation, "auto", &run, &entrants->race},
        points, error);
    return g_steal_pointer(&folder);
}

static int hold_race(struct entrants *entrants, const char *scratch) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Folder) folder = run_race(entrants, scratch, &error);
    const int stopped = error ? error_report(error) : EXIT_FINE;
    const enum table_format format = entrants->csv ? TABLE_CSV : TABLE_TEXT;
    const int code = folder ? (int)race_print(&entrants->race, format) : EXIT_FINE;
    return stopped ? stopped : code;
}

static bool read_limits(struct race *race, const char *threshold, const char *budget,
                        GError **error) {
    race->is_gate = threshold;
    if (!number_parse_duration(budget ? budget : "30s", &race->budget) || !(race->budget > 0))
        return bad_input(error, "--budget %s: write a time such as 10s or 2m", budget);
    return threshold_parse(threshold ? threshold : "2%", &race->threshold, error);
}

int command_race(int argc, char **argv) {
    g_autofree char *threshold = NULL, *budget = NULL;
    g_autoptr(GPtrArray) commands = g_ptr_array_new(), settings = g_ptr_array_new();
    struct entrants entrants = {.commands = commands, .settings = settings};
    const GOptionEntry flags[] = {
        {"budget", 0, 0, G_OPTION_ARG_FILENAME, &budget, "Give up after this long: 30s unless set",
         "TIME"},
        {"threshold", 0, 0, G_OPTION_ARG_FILENAME, &threshold,
         "Exit 1 if a command is slower by more than this", "SHARE"},
        {"csv", 0, 0, G_OPTION_ARG_NONE, &entrants.csv, "Print the CSV of `shoal compare`", NULL},
        {0},
    };
    const struct usage usage = {
        "'COMMAND' 'COMMAND'... [key=value ...]",
        "Launches the commands in turns until each is known to be faster or slower than\n"
        "the first, or within 2% of it. No shell runs them. The keys are those of\n"
        "`shoal list command`; 2.threads=4 sets one for the second command alone.",
        {flags},
        "shoal race './old 1000' './new 1000'"};
    g_autoptr(GError) error = NULL;
    g_autofree const char **operands = flags_parse(&usage, argc, argv, &error);
    if (!operands || !read_limits(&entrants.race, threshold, budget, &error))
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
    if (guard_split(&code))
        code = hold_race(&entrants, scratch);
    files_remove_tree(scratch);
    return code;
}
