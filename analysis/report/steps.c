/* What the median of a program's steps leaves out, and which launches were cut. */
#include "analysis/report/steps.h"

#include "analysis/study/axes.h"
#include "common/format.h"
#include "common/text.h"

#include <math.h>

struct tally {
    size_t cut, never_steady; /* launches */
    double fewest, most;      /* timed steps of those that were cut */
    bool has_profiles;
    const struct entry *slowest; /* with the largest slow_share; NULL if none has steps */
    double slow_share;
};

static void count_point(struct tally *tally, const struct entry *entry) {
    const struct point *point = entry->point;
    for (guint i = 0; i < point->launches->len; i++) {
        const struct launch *launch = point->launches->pdata[i];
        if (!launch_is_sample(launch))
            continue;
        tally->never_steady += record_get(launch->notes, UNSTEADY_NOTE) != NULL;
        if (!launch_was_cut(launch))
            continue;
        tally->cut++;
        tally->fewest = fmin(tally->fewest, launch_value(launch, METRIC_TIMED_STEPS));
        tally->most = fmax(tally->most, launch_value(launch, METRIC_TIMED_STEPS));
        tally->has_profiles |= point->profiles > 0;
    }
    const double share = entry_estimate(entry, METRIC_SLOW_SHARE).median;
    if (share > tally->slow_share && !point_defines(point, METRIC_SLOW_SHARE) &&
        point_measurement(point, METRIC_TIMED_STEPS, NULL)) {
        tally->slowest = entry;
        tally->slow_share = share;
    }
}

static void explain_cuts(const struct tally *tally, GPtrArray *notes) {
    g_autofree char *steps = tally->most > tally->fewest
                                 ? g_strdup_printf("%.0f to %.0f", tally->fewest, tally->most)
                                 : g_strdup_printf("%.0f", tally->most);
    text_note(notes,
              "%zu %s cut after %s timed step%s (stop_after). Later steps may be faster or slower. "
              "Such a launch has no CPU time or peak memory, and nothing that the program prints "
              "at its end. It has no checksum, unless reduce.checksum = first takes one from its "
              "start.%s",
              tally->cut, tally->cut == 1 ? "launch was" : "launches were", steps,
              tally->most == 1 ? "" : "s",
              tally->has_profiles ? " Profiles were not cut: they cover whole runs." : "");
}

GPtrArray *steps_explain(const struct study *study) {
    GPtrArray *notes = g_ptr_array_new_with_free_func(g_free);
    struct tally tally = {.fewest = NAN, .most = NAN, .slow_share = -1};
    for (guint i = 0; i < study->points->len; i++)
        count_point(&tally, study->points->pdata[i]);
    if (tally.cut)
        explain_cuts(&tally, notes);
    if (tally.never_steady)
        text_note(notes,
                  "In %zu launch%s the steps were never steady, so all of them count. They drift, "
                  "or are too few or too noisy for the precision.",
                  tally.never_steady, tally.never_steady == 1 ? "" : "es");
    if (!tally.slowest)
        return notes;
    g_autofree char *title = entry_full_title(tally.slowest);
    text_note(notes,
              "With reduce.seconds = each, a time is that of the median step, and a rate is that "
              "of one step. This leaves out the start-up, the warm-up and the end of the run.");
    text_note(notes,
              "A median also hides slow steps, such as a new neighbour list or a checkpoint. The "
              "largest share of the timed steps' time that it hides is %s, at %s (slow_share). "
              "Slow steps that come after the timed ones are not known.",
              format_percent(tally.slow_share).text, title);
    return notes;
}
