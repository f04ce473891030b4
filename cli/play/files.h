/* Saved games and maps, as text. docs/game.md describes both formats. */
#pragma once

#include <glib.h>

#include "kernels/game/game.h"

typedef struct game Game;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Game, game_destroy)

enum { FILE_FORMAT = 1, FILE_MAX_BYTES = 8 << 20 };

/* The game must not be over. */
char *game_to_text(const struct game *game);
char *map_to_text(const struct game *game);

/* A new game from either kind of text; from a map, it has no players. `name` is for messages. */
struct game *game_from_text(const char *name, const char *text,
                            const struct game_machinery *machinery, GError **error);
struct game *game_from_file(const char *path, const struct game_machinery *machinery,
                            GError **error);
