/* shoal history: at which run each point stepped. */
#include "analysis/history/history.h"
#include "analysis/document/document.h"
#include "analysis/document/generated.h"
#include "cli/shoal/commands.h"
#include "cli/shoal/judging.h"
#include "common/error.h"

int command_history(int argc, char **argv) {
    g_autofree char *output = NULL;
    gboolean is_strict = false;
    const GOptionEntry flags[] = {
        {"strict", 0, 0, G_OPTION_ARG_NONE, &is_strict,
         "Also fail on a step that is not confirmed yet", NULL},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Chart each point over time there",
         "DIR"},
        {0},
    };
    const struct usage usage = {
        .operands = "DIR|FILE.csv ...",
        .summary =
            "Finds where each point's value stepped, and names the first run after each step.\n"
            "Each source is one run, in the order given. If a source holds several labels,\n"
            "each label is a run. Exits 1 if a point is worse than its best earlier level by\n"
            "more than the threshold. A step that only the latest run shows is not confirmed.",
        .flags = {flags},
        .example = "shoal history nightly/* -o history"};
    g_auto(Judging) judging = {0};
    g_autoptr(GError) error = NULL;
    if (!judging_parse(&judging, usage, argc, argv, &error) ||
        (!*judging.sources &&
         !bad_input(&error, "name the results of several runs; see shoal history --help")) ||
        (output &&
         !generated_check_file(output, "history.html", DOCUMENT_HTML_START("History"), &error)))
        return error_report(error);
    g_autoptr(Study) study = judging_load(&judging, judging.sources, &error);
    g_autoptr(History) history =
        study ? history_find(study, judging.sources, judging.threshold, &error) : NULL;
    if (!history)
        return error_report(error);
    const int code = (int)history_print(history, judging.format, is_strict);
    return !output || history_write_pages(history, output, &error) ? code : error_report(error);
}
