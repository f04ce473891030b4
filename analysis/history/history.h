/* Each point's values over many runs: the steps in them, and whether it has regressed.
 * Each source counts as one run. If a source holds several labels, each label is a run. */
#pragma once

#include "analysis/study/study.h"
#include "common/error.h"
#include "common/table/gate.h"

struct history;

/* `sources` are the paths that the study was read from. Fails if they differ in a unit. The study
 * outlives the result. */
struct history *history_find(const struct study *study, const char *const *sources,
                             double threshold, GError **error);
void history_destroy(struct history *history);

typedef struct history History;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_destroy)

/* Prints a row for each step on stdout, and what they come to on stderr. If `is_strict`, a
 * regression that is not confirmed fails too. */
enum exit_code history_print(const struct history *history, enum gate_format format,
                             bool is_strict);

/* Writes history.html and charts/ into a folder, and says so on stderr. */
bool history_write_pages(const struct history *history, const char *folder, GError **error);
