/* shoal compare: which points got faster or slower. */
#include "analysis/compare/compare.h"
#include "cli/shoal/commands.h"
#include "cli/shoal/judging.h"
#include "common/error.h"

int command_compare(int argc, char **argv) {
    g_autofree char *old_condition = NULL, *new_condition = NULL;
    gboolean is_strict = false;
    const GOptionEntry flags[] = {
        {"old", 0, 0, G_OPTION_ARG_FILENAME, &old_condition, "The old points: 'label = gcc'",
         "CONDITION"},
        {"new", 0, 0, G_OPTION_ARG_FILENAME, &new_condition, "The new points: 'label = clang'",
         "CONDITION"},
        {"strict", 0, 0, G_OPTION_ARG_NONE, &is_strict, "Exit 1 for a broken point, 3 if undecided",
         NULL},
        {0},
    };
    const struct usage usage = {
        .operands = "OLD [NEW]",
        .summary =
            "Gives each point's new value over its old, with intervals that hold together\n"
            "95% of the time. Name two results folders or CSV files, or one with --old and\n"
            "--new; launches of the same round are then paired. Exits 1 if a whole interval\n"
            "of the objective is worse than the threshold.",
        .flags = {flags},
        .example = "shoal compare results/cc --old 'label = gcc' --new 'label = clang'"};
    g_auto(Judging) judging = {0};
    g_autoptr(GError) error = NULL;
    if (!judging_parse(&judging, usage, argc, argv, &error))
        return error_report(error);
    const guint count = g_strv_length((char **)judging.sources);
    if (count != 2 && !(count == 1 && old_condition && new_condition)) {
        message("name the old results and the new, or one folder with both --old and --new; see "
                "shoal compare --help");
        return EXIT_BAD_INPUT;
    }

    g_autoptr(Study) old =
        judging_load(&judging, (const char *[]){judging.sources[0], NULL}, &error);
    g_autoptr(Study) new = NULL;
    if (old && count == 2)
        new = judging_load(&judging, (const char *[]){judging.sources[1], NULL}, &error);
    const struct comparison comparison = {.old = {old, old_condition},
                                          .new = {count == 2 ? new : old, new_condition},
                                          .threshold = judging.threshold,
                                          .is_strict = is_strict};
    g_autoptr(Changes) changes = error ? NULL : changes_find(&comparison, &error);
    return changes ? (int)changes_print(changes, &comparison, judging.format) : error_report(error);
}
