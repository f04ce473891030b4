/* The board on the screen, as large as the window allows. */
#pragma once

#include "cli/terminal/terminal.h"
#include "kernels/game/game.h"

/* Around the board: a title above, a panel to the right, three lines of text below. */
enum {
    PANEL_COLUMNS = 20,
    PANEL_ROWS = 16,
    TITLE_ROWS = 1,
    FOOTER_ROWS = 3,
    MIN_COLUMNS = 60,
    MIN_ROWS = TITLE_ROWS + PANEL_ROWS + FOOTER_ROWS,
};

/* What a cell is drawn as: an enum thing, or one of these. */
enum sprite {
    SPRITE_BODY = THING_COUNT, /* and the second player's after it */
    SPRITE_STRIPE = SPRITE_BODY + GAME_MAX_PLAYERS,
    SPRITE_HEAD = SPRITE_STRIPE + GAME_MAX_PLAYERS,
    SPRITE_CRASH = SPRITE_HEAD + GAME_MAX_PLAYERS,
    SPRITE_START,
    SPRITE_COUNT
};

enum view_style {
    VIEW_FULL,   /* a cell is two characters */
    VIEW_HALVES, /* a cell is half a character, told by its colour */
    VIEW_PACKED, /* two cells, one above the other, share two characters */
};

struct board_view {
    const struct terminal *terminal;
    enum view_style style;
    int top, left, rows, columns; /* of the screen */
    int x, y, width, height;      /* of the board; less than all of it if that does not fit */
    int panel_left, footer_top;
};

struct scene {
    const struct game *game;
    bool editing; /* shows the cursor and the start cells, in full so that a click is exact */
    uint32_t cursor;
    bool hide_crash; /* the dark half of its blinking */
};

/* Lays out the screen and draws the board. */
void view_draw(struct board_view *view, const struct scene *scene);

/* The cell at a place on the screen, while editing. */
bool view_cell_at(const struct board_view *view, const struct game *game, int row, int column,
                  uint32_t *cell);

/* Two characters that show a sprite as it looks on the board. */
void view_sample(const struct board_view *view, int row, int column, int sprite);
struct colour sprite_colour(int sprite);
