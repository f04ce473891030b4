/* The flags that `compare`, `history` and `race` share. */
#include "cli/shoal/judging.h"

#include "analysis/study/study.h"
#include "common/error.h"
#include "common/number.h"
#include "common/text.h"

/* "5" could be 5% or six times as slow, and a check that cannot fail is worse than none. */
bool threshold_parse(const char *text, double *threshold, GError **error) {
    static const struct option_spec spec = {.name = "--threshold", .type = OPTION_REAL};
    g_autofree char *share = option_parse(&spec, text, error);
    if (!share || !number_parse_real(share, threshold))
        return false;
    return *threshold < 1 || strchr(text, '%') ||
           bad_input(error, "--threshold %s: write a percentage such as %s%%, or a share below 1",
                     text, text);
}

bool judging_parse(struct judging *judging, struct usage usage, int argc, char **argv,
                   GError **error) {
    g_autofree char *threshold = NULL, *format = NULL;
    gboolean csv = false;
    const GOptionEntry shared[] = {
        {"threshold", 0, 0, G_OPTION_ARG_FILENAME, &threshold,
         "What counts as a regression: 5% unless set", "SHARE"},
        {"objective", 0, 0, G_OPTION_ARG_FILENAME, &judging->objective,
         "The metric that decides the exit code", "NAME"},
        FORMAT_FLAGS(&format, &csv),
        {0},
    };
    usage.flags[1] = shared;
    usage.import = &judging->import;
    if (!(judging->sources = flags_parse(&usage, argc, argv, error)))
        return false;
    return gate_format_parse(format, csv, &judging->format, error) &&
           threshold_parse(threshold ? threshold : "5%", &judging->threshold, error);
}

void judging_clear(struct judging *judging) {
    import_options_clear(&judging->import);
    g_free(judging->sources);
    g_free(judging->objective);
}

struct study *judging_load(const struct judging *judging, const char *const *sources,
                           GError **error) {
    g_autoptr(Study) study = study_create();
    if (!study_read(study, sources, &judging->import, error) ||
        !study_analyse(study, judging->objective, NULL, error))
        return NULL;
    text_print_notes(study->notes);
    return g_steal_pointer(&study);
}
