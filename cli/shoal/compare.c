/* shoal compare: which points got faster or slower. */
#include "analysis/compare/compare.h"
#include "cli/shoal/commands.h"
#include "cli/shoal/judging.h"
#include "common/error.h"
#include "common/table/writers.h"
#include "common/text.h"

static void tell_pairing(const struct changes *changes) {
    const size_t unpaired = changes->pairs->len - changes->untested - changes->paired;
    if (changes->paired)
        message("%zu %s paired, round by round.", changes->paired,
                changes->paired == 1 ? "is" : "are");
    if (unpaired)
        message("%zu %s not paired, which takes six rounds of one run. A change in the machine "
                "between the two sides would look like one in the program.",
                unpaired, unpaired == 1 ? "is" : "are");
}

static int conclude(const struct changes *changes, const struct judging *judging, bool is_strict) {
    g_autoptr(Table) table = changes_table(changes);
    table_print(table, judging->csv ? TABLE_CSV : TABLE_TEXT);
    notes_print(changes->notes);
    const size_t *counts = changes->verdicts;
    message("%u point%s: %zu faster, %zu slower, %zu same, %zu inconclusive.", changes->pairs->len,
            text_plural(changes->pairs->len), counts[VERDICT_FASTER], counts[VERDICT_SLOWER],
            counts[VERDICT_SAME], counts[VERDICT_INCONCLUSIVE]);
    tell_pairing(changes);
    size_t worse = 0;
    for (guint i = 0; i < changes->others->len; i++)
        worse += g_array_index(changes->others, struct change, i).verdict == VERDICT_SLOWER;
    if (worse)
        message("Other metrics got worse in %zu row%s. Only the objective decides the exit code; "
                "--objective NAME chooses it.",
                worse, text_plural(worse));
    if (changes->regressions)
        message("Regression: %zu point%s slowed down by more than %g%%.", changes->regressions,
                text_plural(changes->regressions), 100 * judging->threshold);
    else if (changes->untested == changes->pairs->len)
        message(
            "Nothing was tested: no point has three samples a side, so no slowdown could show.");
    else
        message("No slowdown clears the threshold of %g%%.", 100 * judging->threshold);
    if (is_strict && changes->faults)
        message("--strict: %zu point%s failed, went missing or gave another checksum.",
                changes->faults, text_plural(changes->faults));
    return changes->regressions || (is_strict && changes->faults) ? EXIT_FAILED : EXIT_FINE;
}

int command_compare(int argc, char **argv) {
    g_autofree char *old_condition = NULL, *new_condition = NULL;
    gboolean is_strict = false;
    const GOptionEntry flags[] = {
        {"old", 0, 0, G_OPTION_ARG_FILENAME, &old_condition, "The old points: 'label = gcc'",
         "CONDITION"},
        {"new", 0, 0, G_OPTION_ARG_FILENAME, &new_condition, "The new points: 'label = clang'",
         "CONDITION"},
        {"strict", 0, 0, G_OPTION_ARG_NONE, &is_strict,
         "Fail on a failed, missing or changed point", NULL},
        {0},
    };
    const struct usage usage = {
        "OLD [NEW]",
        "Gives each point's new value over its old, with intervals that hold together\n"
        "95% of the time. Name two results folders or CSV files, or one with --old and\n"
        "--new; launches of the same round are then paired. Exits 1 if a whole interval\n"
        "of the objective is worse than the threshold.",
        {flags},
        "shoal compare results/cc --old 'label = gcc' --new 'label = clang'"};
    g_auto(Judging) judging = {0};
    g_autoptr(GError) error = NULL;
    if (!judging_parse(&judging, &usage, argc, argv, &error))
        return error_report(error);
    const guint count = judging.sources ? g_strv_length(judging.sources) : 0;
    if (count != 2 && !(count == 1 && old_condition && new_condition)) {
        message("name the old results and the new, or one folder with both --old and --new; see "
                "shoal compare --help");
        return EXIT_BAD_INPUT;
    }

    g_autoptr(Study) old =
        judging_load(&judging, (const char *[]){judging.sources[0], NULL}, &error);
    g_autoptr(Study) new =
        old &&count == 2
            ? judging_load(&judging, (const char *[]){judging.sources[1], NULL}, &error)
            : NULL;
    const struct comparison comparison = {.old = {old, old_condition},
                                          .new = {count == 2 ? new : old, new_condition},
                                          .threshold = judging.threshold,
                                          .is_strict = is_strict};
    g_autoptr(Changes) changes = error ? NULL : changes_find(&comparison, &error);
    return changes ? conclude(changes, &judging, is_strict) : error_report(error);
}
