/* shoal report: statistics, charts and a report from results folders or CSV files. */
#include "analysis/report/report.h"
#include "analysis/import/flags.h"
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
    g_auto(GStrv) sources = NULL, forecast = NULL;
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
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &sources, NULL, "DIR|FILE ..."},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_autoptr(GError) error = NULL;
    g_set_prgname("shoal report");
    g_option_context_set_summary(
        context, "Writes report.html, report.md, summary.csv, metrics.csv, charts and LaTeX\n"
                 "tables. They go into the results folder, or for files and for several sources\n"
                 "into results/NAME-report. Several sources share the charts. A file may be a\n"
                 "table of times from any program; - is standard input.");
    g_option_context_set_description(
        context, "Example:\n    shoal report results/laptop results/cluster -o both");
    import_add_flags(context, &import);
    g_option_context_add_main_entries(context, flags, NULL);
    if (!g_option_context_parse(context, &argc, &argv, &error) ||
        (!sources &&
         !bad_input(&error, "name a results folder or a file of times; see shoal report --help")))
        return error_report(error);

    struct report_request request = {(const char *const *)sources,  output, baseline, objective,
                                     (const char *const *)forecast, import, command};
    return report_make(&request, &error) ? EXIT_FINE : error_report(error);
}
