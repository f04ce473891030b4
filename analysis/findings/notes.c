/* The caveats of a report's findings. Each is said once, in a note to which findings point. */
#include "analysis/findings/findings.h"
#include "analysis/study/speedup.h"
#include "common/format.h"

#include <math.h>

/* Whether it compares points that no run measured together. */
static bool spans_runs(const struct finding *finding) {
    bool compares = finding->kind == FINDING_BEST;
    for (guint i = 0; i < finding->figures->len; i++) {
        const enum cell_kind kind = g_array_index(finding->figures, struct figure, i).cell.kind;
        compares |= kind == CELL_RATIO || kind == CELL_SHARE;
    }
    for (guint i = 1; compares && !finding->is_paired && i < finding->entries->len; i++) {
        const struct entry *first = finding->entries->pdata[0], *each = finding->entries->pdata[i];
        if (entries_ran_apart(first, each))
            return true;
    }
    return false;
}

bool finding_has_note(const struct finding *finding, enum note note) {
    if (note == NOTE_DOUBTS)
        return *finding->doubts;
    return note == NOTE_FEW_SAMPLES ? finding->lacks_interval : spans_runs(finding);
}

static bool has_unpaired_speedups(const struct study *study) {
    for (guint s = 0; s < study->sections->len; s++) {
        const struct view *view = ((const struct section *)study->sections->pdata[s])->objective;
        const guint count = view_has_speedups(view) ? view->measured->len : 0;
        for (guint i = 0; i < count; i++) {
            const struct entry *entry = view->measured->pdata[i];
            if (!isnan(entry->speedup.low) && !entry->is_paired &&
                entries_ran_apart(entry, entry->base))
                return true;
        }
    }
    return false;
}

/* These are said even if no finding rests on such points. */
static void describe_crowding(const struct study *study, GPtrArray *sentences) {
    guint measured = 0, disturbed = 0, shared = 0;
    double taken = 0, offered = 0;
    for (guint i = 0; i < study->points->len; i++) {
        const struct entry *entry = study->points->pdata[i];
        if (!entry_is_ok(entry))
            continue;
        measured++;
        shared += entry_is_oversubscribed(entry);
        if (!entry_is_disturbed(entry))
            continue;
        disturbed++;
        taken += entry->point->other_work;
        offered += entry->point->spent * (double)MAX(entry->point->keys.cores, 1);
    }
    if (disturbed)
        text_note(sentences, "Other work took about %s of the cores' time at %u of %u point%s.",
                  format_percent(fmin(taken / offered, 1)).text, disturbed, measured,
                  text_plural(measured));
    if (shared)
        text_note(sentences,
                  "At %u of %u point%s the workers had to share cores, so those times say little "
                  "about scaling.",
                  shared, measured, text_plural(measured));
}

char *note_text(enum note note, const GPtrArray *findings, const struct study *study) {
    g_autoptr(GPtrArray) sentences = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    bool is_cited = false, are_paired = true;
    for (guint i = 0; i < findings->len; i++) {
        const struct finding *finding = findings->pdata[i];
        if (finding_has_note(finding, note)) {
            is_cited = true;
            are_paired &= finding->is_paired;
            g_ptr_array_extend(entries, finding->entries, NULL, NULL);
        }
    }
    if (note == NOTE_DOUBTS) {
        g_autofree char *doubts = entries_doubts(entries, are_paired);
        if (is_cited)
            text_note(sentences,
                      "A finding with this note rests on points marked %s, so it may not hold.",
                      doubts);
        describe_crowding(study, sentences);
    } else if (note == NOTE_FEW_SAMPLES && is_cited) {
        text_note(sentences, "A finding with this note has too few samples to say how sure it is.");
    } else if (note == NOTE_SEPARATE_RUNS && (is_cited || has_unpaired_speedups(study))) {
        text_note(
            sentences,
            "%s points from separate runs, which are not paired. If the machine was slower in one "
            "run, that looks like a difference between the points, and no interval shows it.",
            is_cited ? "A finding with this note compares" : "Some speed-ups compare");
    }
    g_ptr_array_add(sentences, NULL);
    return sentences->len > 1 ? g_strjoinv(" ", (char **)sentences->pdata) : NULL;
}
