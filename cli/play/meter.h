/* The engine's working time for each 100 updates of the first player. */
#pragma once

#include <glib.h>
#include <stdio.h>

#include "kernels/game/game.h"

struct meter {
    GArray *stretches; /* of double seconds; NULL if nothing is measured */
    double seconds;    /* of the stretch under way */
    uint64_t updates;
};

/* Plays one tick of the game, and times it. False without memory. */
bool meter_play_tick(struct meter *meter, struct game *game);

/* One line on the latest stretch. */
char *meter_status(const struct meter *meter, const struct game_machinery *machinery);

void meter_print(const struct meter *meter, const struct game_machinery *machinery, FILE *out);
