/* `shoal race`: which of some commands is faster. */
#include "analysis/compare/race.h"
#include "cli/shoal/commands.h"
#include "cli/shoal/judging.h"
#include "common/error.h"
#include "common/files.h"
#include "common/number.h"
#include "jobs/actions/actions.h"
#include "jobs/system/guard.h"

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
    struct race race = {0};
    gboolean is_csv = false;
    const GOptionEntry flags[] = {
        {"budget", 0, 0, G_OPTION_ARG_FILENAME, &budget, "Give up after this long: 30s unless set",
         "TIME"},
        {"threshold", 0, 0, G_OPTION_ARG_FILENAME, &threshold,
         "Exit 1 if a command is slower by more than this", "SHARE"},
        {"csv", 0, 0, G_OPTION_ARG_NONE, &is_csv, "Print the CSV of `shoal compare`", NULL},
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
    if (!operands || !read_limits(&race, threshold, budget, &error))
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
        g_autoptr(Folder) folder = action_race(commands, settings, scratch, &race, &error);
        const int stopped = error ? error_report(error) : EXIT_FINE;
        const int verdict =
            folder ? (int)race_print(&race, is_csv ? TABLE_CSV : TABLE_TEXT) : EXIT_FINE;
        code = stopped ? stopped : verdict;
    }
    files_remove_tree(scratch);
    return code;
}
