/* shoal compare: which points got faster or slower. */
#include "analysis/compare/listing.h"
#include "analysis/document/format.h"
#include "analysis/import/flags.h"
#include "analysis/study/sources.h"
#include "cli/shoal/commands.h"
#include "common/error.h"
#include "common/text.h"

static const struct option_spec threshold_spec = {"--threshold", OPTION_REAL, .fallback = "0.05"};

/* "5" could be 5% or six times as slow, and a check that cannot fail is worse than none. */
static bool read_threshold(const char *text, double *threshold, GError **error) {
    text = text ? text : threshold_spec.fallback;
    g_autofree char *share = option_parse(&threshold_spec, text, error);
    if (!share || !number_parse_real(share, threshold))
        return false;
    return *threshold < 1 || strchr(text, '%') ||
           bad_input(error, "--threshold %s: write a percentage such as %s%%, or a share below 1",
                     text, text);
}

static struct study *load(const char *path, const char *objective,
                          const struct import_options *options, GError **error) {
    g_autoptr(Study) study = study_create();
    if (!study_read(study, (const char *[]){path, NULL}, options, error) ||
        !study_analyse(study, objective, NULL, error))
        return NULL;
    study_print_notes(study);
    return g_steal_pointer(&study);
}

static int conclude(const struct changes *changes, double threshold, bool csv) {
    g_autofree char *text = csv ? changes_to_csv(changes) : changes_to_text(changes);
    fputs(text, stdout);
    fflush(stdout);
    for (guint i = 0; i < changes->notes->len; i++) {
        g_autofree char *note = text_one_line(changes->notes->pdata[i]);
        message("%s", note);
    }
    const size_t *counts = changes->verdicts;
    message("%u point%s: %zu faster, %zu slower, %zu same, %zu inconclusive.", changes->pairs->len,
            text_plural(changes->pairs->len), counts[VERDICT_FASTER], counts[VERDICT_SLOWER],
            counts[VERDICT_SAME], counts[VERDICT_INCONCLUSIVE]);
    size_t worse = 0;
    for (guint i = 0; i < changes->others->len; i++)
        worse += g_array_index(changes->others, struct change, i).verdict == VERDICT_SLOWER;
    if (worse)
        message("Other metrics got worse in %zu row%s. Only the objective decides the exit code; "
                "--objective NAME chooses it.",
                worse, text_plural(worse));
    if (changes->regressions)
        message("Regression: %zu point%s slowed down by more than %g%%.", changes->regressions,
                text_plural(changes->regressions), 100 * threshold);
    else if (changes->untested == changes->pairs->len)
        message(
            "Nothing was tested: no point has three samples a side, so no slowdown could show.");
    else
        message("No slowdown clears the threshold of %g%%.", 100 * threshold);
    return changes->regressions ? EXIT_FAILED : EXIT_FINE;
}

int command_compare(int argc, char **argv) {
    g_auto(ImportOptions) import = {0};
    g_auto(GStrv) paths = NULL;
    g_autofree char *threshold_text = NULL, *objective = NULL;
    gboolean csv = false;
    const GOptionEntry flags[] = {
        {"threshold", 0, 0, G_OPTION_ARG_FILENAME, &threshold_text,
         "The slowdown that counts as a regression: 5% or 0.05 (default)", "SHARE"},
        {"objective", 0, 0, G_OPTION_ARG_FILENAME, &objective,
         "The metric that decides the exit code", "NAME"},
        {"csv", 0, 0, G_OPTION_ARG_NONE, &csv, "Print CSV instead of a table", NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &paths, NULL, "OLD NEW"},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_autoptr(GError) error = NULL;
    g_set_prgname("shoal compare");
    g_option_context_set_summary(
        context,
        "Gives each point's new value over its old, with intervals that hold together 95%\n"
        "of the time. OLD and NEW are results folders or CSV files. Exits 1 only if a\n"
        "whole interval of the objective is worse than the threshold.");
    import_add_flags(context, &import);
    g_option_context_add_main_entries(context, flags, NULL);
    double threshold = 0;
    if (!g_option_context_parse(context, &argc, &argv, &error) ||
        !read_threshold(threshold_text, &threshold, &error))
        return error_report(error);
    if (!paths || g_strv_length(paths) != 2) {
        message("name the old results and the new; see shoal compare --help");
        return EXIT_BAD_INPUT;
    }

    g_autoptr(Study) old = load(paths[0], objective, &import, &error);
    g_autoptr(Study) new = old ? load(paths[1], objective, &import, &error) : NULL;
    g_autoptr(Changes) changes = new ? changes_find(old, new, threshold, &error) : NULL;
    return changes ? conclude(changes, threshold, csv) : error_report(error);
}
