/* How a point's launches went, and what to bear in mind about its figures. */
#pragma once

#include "analysis/study/entry.h"

static inline bool entry_is_ok(const struct entry *entry) {
    return point_status(entry->point) == STATUS_OK;
}

/* Of the first launch that gave one, or NULL. */
const char *entry_checksum(const struct entry *entry);

/* Whether its checksum must equal others' to the letter. */
bool entry_is_exact(const struct entry *entry);

/* Whether both have one, and they differ by more than the new one's tolerance. */
bool entry_checksum_changed(const struct entry *old, const struct entry *new);

/* What the newest launch that is ok and has this note says, or NULL. */
const char *entry_note(const struct entry *entry, const char *name);

/* The median of a note over those launches; NaN if it is no number. */
double entry_note_median(const struct entry *entry, const char *name);

/* Whether it lacks launches that the sweep asks for. */
bool entry_is_unfinished(const struct entry *entry);

/* Whether it asked for a precision, and an interval of its objective is wider. */
bool entry_is_imprecise(const struct entry *entry);

/* Whether the timer's resolution is more than 1% of its time. */
bool entry_is_too_short(const struct entry *entry);

/* Whether the workers had to share cores. */
bool entry_is_oversubscribed(const struct entry *entry);

static inline bool entry_is_disturbed(const struct entry *entry) {
    return point_is_disturbed(entry->point);
}

static inline bool entry_is_outrun(const struct entry *entry) {
    return point_is_outrun(entry->point);
}

/* Whether the samples of its objective move with time. */
bool entry_is_drifting(const struct entry *entry);

/* Those in words, such as "imprecise, oversubscribed"; often "". */
char *entry_caveats(const struct entry *entry);
