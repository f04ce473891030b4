/* shoal history: at which run each point stepped. */
#include "analysis/history/listing.h"
#include "analysis/history/pages.h"
#include "cli/shoal/commands.h"
#include "cli/shoal/judging.h"
#include "common/error.h"
#include "common/table/writers.h"
#include "common/text.h"

static int conclude(const struct history *history, const struct judging *judging) {
    g_autoptr(Table) table = history_table(history);
    g_autoptr(GPtrArray) verdict = history_verdict(history, judging->threshold);
    table_print(table, judging->csv ? TABLE_CSV : TABLE_TEXT);
    notes_print(verdict);
    return history->regressions ? EXIT_FAILED : EXIT_FINE;
}

int command_history(int argc, char **argv) {
    g_autofree char *output = NULL;
    const GOptionEntry flags[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Chart each point's course there",
         "DIR"},
        {0},
    };
    const struct usage usage = {
        "DIR|FILE.csv ...",
        "Finds the steps in each point's course, and names the first run after each. The\n"
        "runs are the sources in their order, and within one its labels as they first\n"
        "appear. Exits 1 if a point stands worse than its best earlier level by more\n"
        "than the threshold.",
        {flags},
        "shoal history nightly/* -o course"};
    g_auto(Judging) judging = {0};
    g_autoptr(GError) error = NULL;
    if (!judging_parse(&judging, &usage, argc, argv, &error) ||
        (!judging.sources &&
         !bad_input(&error, "name the results of several runs; see shoal history --help")))
        return error_report(error);
    const char *const *sources = (const char *const *)judging.sources;
    g_autoptr(Study) study = judging_load(&judging, sources, &error);
    g_autoptr(History) history =
        study ? history_find(study, sources, judging.threshold, &error) : NULL;
    if (!history)
        return error_report(error);
    const int code = conclude(history, &judging);
    return !output || history_write_pages(history, study, judging.threshold, output, &error)
               ? code
               : error_report(error);
}
