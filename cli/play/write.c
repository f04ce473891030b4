/* Writes saved games and maps. */
#include <inttypes.h>

#include "cli/play/files.h"
#include "cli/play/spelling.h"

static void write_grid(GString *text, const uint8_t *cells, uint32_t size) {
    for (uint32_t y = 0; y < size; y++) {
        for (uint32_t x = 0; x < size; x++)
            g_string_append_c(text, thing_symbols[cells[y * size + x]]);
        g_string_append_c(text, '\n');
    }
}

static void write_player(GString *text, const struct game *game, const struct player *player) {
    const struct snake *snake = &player->snake;
    const bool fills = player->computer && player->strategy == STRATEGY_FILL;
    g_string_append_printf(text, "\nplayer %s%s\nlives %u\nspeed %u\nwait %" PRIu64 "\nbody",
                           player->computer ? "computer" : "human", fills ? " fill" : "",
                           snake->lives, snake->speed, snake->due - game->tick);
    for (uint32_t index = 0; index < snake->length; index++) {
        const struct segment *segment = snake_segment(snake, index);
        g_string_append_printf(text, " %u,%u%s", segment->cell % game->size,
                               segment->cell / game->size, segment->broken ? "!" : "");
    }
    g_string_append(text, "\nturns");
    for (uint32_t turn = 0; turn < player->turn_count; turn++)
        g_string_append_printf(text, " %s", direction_names[player->turns[turn]]);
    if (fills)
        g_string_append_printf(text, "\nhunger %" PRIu64, player->hunger);
    if (fills && game->player_count == 1) {
        g_string_append(text, "\nroute");
        for (uint32_t move = game->route.made; move < game->route.length; move++)
            g_string_append_printf(text, " %s", direction_names[game->route.moves[move]]);
    }
    g_string_append_c(text, '\n');
}

char *game_to_text(const struct game *game) {
    GString *text = g_string_new(NULL);
    g_string_append_printf(text, "shoal game %d\n\nmap\n", FILE_FORMAT);
    write_grid(text, game->map, game->size);
    g_string_append(text, "\nboard\n");
    write_grid(text, game->cells, game->size);
    g_string_append_printf(text, "\ntick %" PRIu64 "\nrandom 0x%016" PRIx64 "\nplayers %u\n",
                           game->tick, game->random, game->player_count);
    for (uint32_t player = 0; player < game->player_count; player++)
        write_player(text, game, &game->players[player]);
    g_string_append_printf(text, "\nchecksum 0x%016" PRIx64 "\nend\n",
                           text_checksum(text->str, text->len));
    return g_string_free(text, false);
}

char *map_to_text(const struct game *game) {
    GString *text = g_string_new(NULL);
    g_string_append_printf(text, "shoal map %d\n", FILE_FORMAT);
    write_grid(text, game->map, game->size);
    return g_string_free(text, false);
}
