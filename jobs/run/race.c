/* A race launches commands until each is decided against the first. */
#include "jobs/run/race.h"

/* A look costs more the more rounds there are, so a long race is looked at less often. */
static bool is_due(uint32_t rounds) {
    return rounds % (1 + rounds / 100) == 0;
}

void race_review(const struct race *race, struct rounds *rounds) {
    double spent = 0;
    for (guint c = 0; c < race->experiments->len; c++)
        for (guint p = 0; p < race_points(race); p++)
            spent += race_point(race, c, p)->spent;
    for (guint p = 0; p < race_points(race); p++) {
        const struct point *first = race_point(race, 0, p);
        if (spent < race->budget && point_status(first) == STATUS_OK && !is_due(first->rounds))
            continue;
        bool is_needed = false;
        for (guint c = 1; c < race->experiments->len; c++) {
            if (spent < race->budget && race_is_open(race, c, p))
                is_needed = true;
            else
                rounds_drop(rounds, race_point(race, c, p));
        }
        if (!is_needed)
            rounds_drop(rounds, first);
    }
}
