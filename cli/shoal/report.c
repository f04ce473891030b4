/* shoal report: statistics, charts and a report from results folders or CSV files. */
#include "analysis/report/report.h"
#include "cli/shoal/commands.h"
#include "common/error.h"
#include "common/number.h"

static char *command_line(char **argv) {
    GString *line = g_string_new("shoal");
    for (; *argv; argv++) {
        g_autofree char *quoted = g_shell_quote(*argv);
        bool plain = g_regex_match_simple("\\A[\\w./=+-]+\\z", *argv, G_REGEX_RAW, 0);
        g_string_append_printf(line, " %s", plain ? *argv : quoted);
    }
    return g_string_free(line, false);
}

static bool read_production(struct production *production, const char *factor,
                            const char *efficiency, GError **error) {
    uint64_t whole = 0;
    *production = (struct production){.efficiency = 0.7};
    if (!factor)
        return !efficiency ||
               bad_input(error, "--efficiency is for a proposal; add --production FACTOR");
    if (number_parse_count(factor, &whole))
        production->factor = (double)whole;
    else
        number_parse_real(factor, &production->factor);
    if (!(production->factor > 0 && production->factor < 1e30))
        return bad_input(error,
                         "--production: expected how many times the measured work is to be done, "
                         "such as 5000, not \"%s\"",
                         factor);
    if (efficiency && !(number_parse_percent(efficiency, &production->efficiency) &&
                        production->efficiency > 0 && production->efficiency <= 1))
        return bad_input(error,
                         "--efficiency: expected a percentage above 0%% and up to 100%%, such as "
                         "70%%, not \"%s\"",
                         efficiency);
    return true;
}

int command_report(int argc, char **argv) {
    g_auto(ImportOptions) import = {0};
    g_auto(GStrv) forecast = NULL;
    g_autofree char *output = NULL, *baseline = NULL, *objective = NULL, *sweep = NULL,
                    *command = command_line(argv);
    g_autofree char *factor = NULL, *efficiency = NULL;
    const GOptionEntry flags[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write the report into this folder",
         "DIR"},
        {"baseline", 0, 0, G_OPTION_ARG_FILENAME, &baseline,
         "Pick the base of speed-up: 'variant = list'", "CONDITION"},
        {"objective", 0, 0, G_OPTION_ARG_FILENAME, &objective,
         "The metric that speed-up and findings go by", "NAME"},
        {"forecast", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &forecast,
         "Forecast at cores=256,1024; for one key or two", "KEY=VALUES"},
        {"sweep", 0, 0, G_OPTION_ARG_FILENAME, &sweep, "Draw this file's [chart NAME] sections",
         "FILE"},
        {"production", 0, 0, G_OPTION_ARG_FILENAME, &factor,
         "Write a proposal for this multiple of the work", "FACTOR"},
        {"efficiency", 0, 0, G_OPTION_ARG_FILENAME, &efficiency,
         "The least that its job may have (70%)", "PERCENT"},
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
    struct production production;
    if (!sources || error || !read_production(&production, factor, efficiency, &error))
        return error_report(error);

    struct report_request request = {
        sources, output, baseline, objective, (const char *const *)forecast,
        import,  sweep,  command,  production};
    return report_make(&request, &error) ? EXIT_FINE : error_report(error);
}
