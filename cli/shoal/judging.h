/* The flags that `compare`, `history` and `race` share. */
#pragma once

#include "analysis/study/study.h"
#include "cli/shoal/commands.h"
#include "common/table/gate.h"

// clang-format off
#define FORMAT_FLAGS(name, is_csv) \
    {"format", 0, 0, G_OPTION_ARG_FILENAME, name, "text, csv, json, junit or markdown", "FORMAT"}, \
    {"csv", 0, 0, G_OPTION_ARG_NONE, is_csv, "The same as --format csv", NULL}
// clang-format on

struct judging {
    struct import_options import;
    const char **sources; /* ends with NULL */
    char *objective;
    double threshold;
    enum gate_format format;
};

/* For a command that reads results. `usage` has its summary, example and own flags. */
bool judging_parse(struct judging *judging, struct usage usage, int argc, char **argv,
                   GError **error);
void judging_clear(struct judging *judging);

typedef struct judging Judging;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Judging, judging_clear)

/* Reads and analyses some of the sources, whose list ends with NULL. */
struct study *judging_load(const struct judging *judging, const char *const *sources,
                           GError **error);

/* The value of --threshold, as a share. */
bool threshold_parse(const char *text, double *threshold, GError **error);
