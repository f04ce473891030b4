/* shoal report: statistics, charts and a report from results folders or CSV files. */
#include "analysis/report/report.h"
#include "cli/shoal/commands.h"
#include "common/error.h"

static char *command_line(char **argv) {
    GString *line = g_string_new("shoal");
    for (; *argv; argv++) {
        g_autofree char *quoted = g_shell_quote(*argv);
        bool plain = g_regex_match_simple("\\A[\\w./=+-]+\\z", *argv, G_REGEX_RAW, 0);
        g_string_append_printf(line, " %s", plain ? *argv : quoted);
    }
    return g_string_free(line, false);
}

int command_report(int argc, char **argv) {
    g_auto(ImportOptions) import = {0};
    g_auto(GStrv) forecast = NULL;
    g_autofree char *output = NULL, *baseline = NULL, *objective = NULL,
                    *command = command_line(argv);
    const GOptionEntry flags[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write the report into this folder",
         "DIR"},
        {"baseline", 0, 0, G_OPTION_ARG_FILENAME, &baseline,
         "Pick the base of speed-up: 'variant = list'", "CONDITION"},
        {"objective", 0, 0, G_OPTION_ARG_FILENAME, &objective,
         "The metric that speed-up and findings go by", "NAME"},
        {"forecast", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &forecast,
         "Forecast at cores=256,1024; for one key or two", "KEY=VALUES"},
        {0},
    };
    const struct usage usage = {
        .operands = "DIR|FILE ...",
        .summary = "Writes report.html, report.md, summary.csv, metrics.csv, charts and LaTeX\n"
                   "tables. They go into the results folder, or for files and for several sources\n"
                   "into results/NAME-report. Several sources share the charts. A file may be a\n"
                   "table of times from any program; - is standard input.",
        .flags = {flags},
        .example = "shoal report results/laptop results/cluster -o both",
        .import = &import};
    g_autoptr(GError) error = NULL;
    g_autofree const char **sources = flags_parse(&usage, argc, argv, &error);
    if (sources && !*sources)
        bad_input(&error, "name a results folder or a file of times; see shoal report --help");
    if (!sources || error)
        return error_report(error);

    struct report_request request = {
        sources, output, baseline, objective, (const char *const *)forecast, import, command};
    return report_make(&request, &error) ? EXIT_FINE : error_report(error);
}
