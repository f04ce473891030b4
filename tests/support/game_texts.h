/* What must hold of any text that is offered as a saved game or a map. */
#pragma once

#include <string.h>

#include "cli/play/files.h"
#include "tests/support/boards.h"

static inline char *game_or_map_text(const struct game *game) {
    return game->player_count ? game_to_text(game) : map_to_text(game);
}

/* It is refused with its name and a cause; or it is a sound position that is written back
 * unchanged and can be played on and restarted. Returns whether it was accepted. */
static inline bool game_text_check(const char *text) {
    const struct game_machinery machinery = board_machinery();
    g_autoptr(GError) error = NULL;
    g_autoptr(Game) game = game_from_text("offered", text, &machinery, &error);
    if (!game) {
        g_assert_true(g_str_has_prefix(error->message, "offered:"));
        return false;
    }
    g_assert_no_error(error);
    board_assert_sound(game);
    g_autofree char *written = game_or_map_text(game);
    g_autoptr(Game) again = game_from_text("written", written, &machinery, &error);
    g_assert_no_error(error);
    g_assert_true(game_checksum(again) == game_checksum(game));

    g_assert_true(game->player_count == 0 || game_run(game, game->tick + 100));
    board_assert_sound(game);
    game->players[0].computer = true;
    g_assert_true(game_restart(game, 2, 1) && game_run(game, 30));
    board_assert_sound(game);
    return true;
}
