/* Times the engine, without the drawing and the waiting. */
#include "cli/play/meter.h"

#include <inttypes.h>
#include <omp.h>

#include "common/number.h"

enum { STRETCH_UPDATES = 100 };

bool meter_play_tick(struct meter *meter, struct game *game) {
    const uint64_t moves = game->players[0].moves;
    const double start = omp_get_wtime();
    const bool played = game_run(game, game->tick + 1);
    meter->seconds += omp_get_wtime() - start;
    meter->updates += game->players[0].moves - moves;
    if (meter->stretches && meter->updates == STRETCH_UPDATES) {
        g_array_append_val(meter->stretches, meter->seconds);
        meter->seconds = 0;
        meter->updates = 0;
    }
    return played;
}

char *meter_status(const struct meter *meter, const struct game_machinery *machinery) {
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s, %u dummies: ", machinery->queue->name, machinery->dummies);
    if (meter->stretches->len > 0) {
        const double latest = g_array_index(meter->stretches, double, meter->stretches->len - 1);
        g_string_append_printf(text, "%s per %d updates", number_duration(latest).text,
                               STRETCH_UPDATES);
    } else {
        g_string_append_printf(text, "%s for %" PRIu64 " of %d updates",
                               number_duration(meter->seconds).text, meter->updates,
                               STRETCH_UPDATES);
    }
    return g_string_free(text, false);
}

void meter_print(const struct meter *meter, const struct game_machinery *machinery, FILE *out) {
    fprintf(out, "Working time per %d player updates, queue=%s dummies=%u\n", STRETCH_UPDATES,
            machinery->queue->name, machinery->dummies);
    double total = 0;
    for (guint index = 0; index < meter->stretches->len; index++) {
        const double seconds = g_array_index(meter->stretches, double, index);
        fprintf(out, "%4u  %s\n", index + 1, number_duration(seconds).text);
        total += seconds;
    }
    if (meter->stretches->len > 0)
        fprintf(out, "mean  %s\n", number_duration(total / meter->stretches->len).text);
    if (meter->updates > 0)
        fprintf(out, "rest  %s for %" PRIu64 " updates\n", number_duration(meter->seconds).text,
                meter->updates);
}
