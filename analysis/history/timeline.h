/* One point's values over many runs: its levels, and whether it has regressed. */
#pragma once

#include "analysis/study/entry.h"

/* The runs of a timeline between two steps. */
struct level {
    guint first, end; /* among its entries */
    double value;     /* the median of their medians */
    bool is_sure;     /* rounds that its first run shares with the one before show the step */
};

/* Whether the present is worse than the best by more than the threshold. */
enum health { HEALTH_FINE, HEALTH_UNCONFIRMED, HEALTH_REGRESSED, HEALTHS };

/* One point's values over the runs. */
struct timeline {
    char *title;
    GPtrArray *entries; /* struct entry of the objective: one for each run that measured it */
    GArray *levels;     /* struct level */
    struct level best, present; /* two of those levels, or where it creeps, two shorter stretches */
    enum health health;
    bool creeps;
};

static inline const struct level *timeline_level(const struct timeline *timeline, guint index) {
    return &g_array_index(timeline->levels, struct level, index);
}

static inline guint level_runs(struct level level) {
    return level.end - level.first;
}

static inline const struct entry *timeline_entry(const struct timeline *timeline, guint index) {
    return timeline->entries->pdata[index];
}

static inline double timeline_value(const struct timeline *timeline, guint index) {
    return timeline_entry(timeline, index)->value.median;
}

/* How many times worse the second value is. Where one is 0 or below, that is 1 plus the loss as a
 * share of the first. A run's value has no interval: the steps have allowed for the noise. */
struct estimate timeline_worsening(const struct timeline *timeline, double before, double after);

/* Fills in all that follows from its entries. `risk` is that of confirming a false regression. */
void timeline_judge(struct timeline *timeline, double threshold, double risk);
