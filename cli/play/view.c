/* Draws the board in one of three styles, and scrolls it if none of them fits. */
#include "cli/play/view.h"

enum { STRIPE_LENGTH = 4 };

struct look {
    struct colour colour;
    const char *ascii;   /* in full */
    const char *unicode; /* in full, with colour; NULL for a solid block */
    const char *packed;  /* above, below, and in both cells */
    bool marked;         /* packed, it is one letter beside a mark that says above or below */
};

static const struct look looks[SPRITE_COUNT] = {
    [THING_NONE] = {{234, COLOR_BLACK, false}, "  ", "  ", "   ", false},
    [THING_APPLE] = {{196, COLOR_RED, true}, "A ", "● ", "AaA", true},
    [THING_LIFE] = {{213, COLOR_MAGENTA, true}, "L ", "♥ ", "LlL", true},
    [THING_FASTER] = {{226, COLOR_YELLOW, true}, "F ", "▲ ", "FfF", true},
    [THING_SLOWER] = {{99, COLOR_BLUE, true}, "S ", "▼ ", "SsS", true},
    [THING_EXCHANGE] = {{231, COLOR_WHITE, true}, "E ", "◆ ", "EeE", true},
    [THING_BRICK] = {{130, COLOR_YELLOW, false}, "[]", "▒▒", "^_#", false},
    [THING_BOUNDARY] = {{241, COLOR_WHITE, false}, "##", NULL, "###", false},
    [SPRITE_BODY] = {{34, COLOR_GREEN, false}, "oo", NULL, "\"o8", false},
    [SPRITE_BODY + 1] = {{32, COLOR_CYAN, false}, "xx", NULL, "*x%", false},
    [SPRITE_STRIPE] = {{28, COLOR_GREEN, false}, "oo", NULL, "\"o8", false},
    [SPRITE_STRIPE + 1] = {{25, COLOR_CYAN, false}, "xx", NULL, "*x%", false},
    [SPRITE_HEAD] = {{120, COLOR_GREEN, true}, "11", NULL, "111", true},
    [SPRITE_HEAD + 1] = {{117, COLOR_CYAN, true}, "22", NULL, "222", true},
    [SPRITE_CRASH] = {{208, COLOR_RED, true}, "!!", "╳╳", "!!!", true},
    [SPRITE_START] = {{241, COLOR_WHITE, false}, "::", "::", ":::", false},
};

struct colour sprite_colour(int sprite) {
    return looks[sprite].colour;
}

/* Stripes let the eye follow a snake that lies in coils. */
static void add_snakes(uint8_t *sprites, const struct scene *scene, bool striped) {
    const struct game *game = scene->game;
    for (uint32_t player = 0; player < game->player_count; player++) {
        const struct game_snake *snake = &game->players[player].snake;
        for (uint32_t index = 1; index < snake->length; index++) {
            const uint32_t body =
                striped && index / STRIPE_LENGTH % 2 ? SPRITE_STRIPE : SPRITE_BODY;
            if (!snake_segment(snake, index)->broken)
                sprites[snake_segment(snake, index)->cell] = (uint8_t)(body + player);
        }
    }
    /* A head shows even when broken, and a crash over everything. */
    for (uint32_t player = 0; player < game->player_count; player++)
        sprites[snake_segment(&game->players[player].snake, 0)->cell] =
            (uint8_t)(SPRITE_HEAD + player);
    for (uint32_t player = 0; player < game->player_count; player++)
        if (game->players[player].snake.lives == 0 && !scene->hide_crash)
            sprites[snake_segment(&game->players[player].snake, 0)->cell] = SPRITE_CRASH;
}

static uint8_t *make_sprites(const struct board_view *view, const struct scene *scene) {
    const struct game *game = scene->game;
    const uint32_t area = game->size * game->size;
    uint8_t *sprites = g_malloc(area);
    for (uint32_t cell = 0; cell < area; cell++) {
        const bool start = scene->editing && game->cells[cell] == THING_NONE &&
                           game_is_start_cell(game->size, cell);
        sprites[cell] = start ? SPRITE_START : game->cells[cell];
    }
    add_snakes(sprites, scene, view->terminal->rich);
    return sprites;
}

/* Where a window of `shown` out of `total` starts, if it moves no more than it must to keep
 * `focus` at least `margin` from its ends. */
static int follow(int first, int shown, int total, int focus, int margin) {
    first = CLAMP(first, focus + margin + 1 - shown, focus - margin);
    return CLAMP(first, 0, total - shown);
}

/* Where two rows share a line, a blank row goes above the board, so that on a board of even size
 * the boundary has its lines to itself. */
static void lay_out(struct board_view *view, const struct scene *scene) {
    const struct game *game = scene->game;
    const int size = (int)game->size;
    const int room_columns = MAX(COLS, MIN_COLUMNS) - PANEL_COLUMNS;
    const int room_rows = MAX(LINES, MIN_ROWS) - TITLE_ROWS - FOOTER_ROWS;
    if (scene->editing || (2 * size <= room_columns && size <= room_rows))
        view->style = VIEW_FULL;
    else
        view->style = view->terminal->rich ? VIEW_HALVES : VIEW_PACKED;

    const int cell_columns = view->style == VIEW_HALVES ? 1 : 2;
    const int line_rows = view->style == VIEW_FULL ? 1 : 2;
    const int lines = view->style == VIEW_FULL ? size : size / 2 + 1;
    view->width = MIN(size, room_columns / cell_columns);
    view->columns = view->width * cell_columns;
    view->rows = MIN(lines, room_rows);
    view->height = view->rows * line_rows;

    const int focus =
        (int)(scene->editing ? scene->cursor : snake_segment(&game->players[0].snake, 0)->cell);
    const int blank = line_rows - 1;
    view->x =
        follow(view->x, view->width, size, focus % size, scene->editing ? 0 : view->width / 3);
    const int first_line =
        follow((view->y + blank) / line_rows, view->rows, lines, (focus / size + blank) / line_rows,
               scene->editing ? 0 : view->rows / 3);
    view->y = first_line * line_rows - blank;

    const int body_rows = MAX(view->rows, PANEL_ROWS);
    view->top = TITLE_ROWS + (room_rows - body_rows) / 2;
    view->left = (room_columns - view->columns) / 2;
    view->panel_left = view->left + view->columns + MIN(view->left + 1, 3);
    view->footer_top = view->top + body_rows;
}

static void set_pen(const struct board_view *view, int sprite, attr_t attributes) {
    terminal_pen(view->terminal, sprite == THING_NONE ? colour_text : looks[sprite].colour,
                 looks[THING_NONE].colour, attributes | (looks[sprite].marked ? A_BOLD : 0));
}

/* Without colour, blocks would all look alike. */
static bool uses_blocks(const struct board_view *view) {
    return view->terminal->unicode && view->terminal->colour;
}

static void draw_full(const struct board_view *view, int row, int column, int sprite, bool cursor) {
    const struct look *look = &looks[sprite];
    const bool solid = uses_blocks(view) && !look->unicode;
    set_pen(view, sprite, cursor || solid ? A_REVERSE : A_NORMAL);
    if (cursor && uses_blocks(view) && sprite == THING_BRICK)
        mvaddstr(row, column, "><"); /* a shade looks the same in reverse */
    else if (solid)
        mvaddstr(row, column, cursor ? "><" : "  ");
    else
        mvaddstr(row, column, uses_blocks(view) ? look->unicode : look->ascii);
}

enum half { HALF_UPPER, HALF_LOWER, HALF_BOTH };

static bool packs_as_block(const struct board_view *view, int sprite) {
    return uses_blocks(view) && sprite != THING_NONE && !looks[sprite].marked;
}

static void add_packed(const struct board_view *view, int sprite, enum half half) {
    static const char *const blocks[] = {[HALF_UPPER] = "▀", [HALF_LOWER] = "▄", [HALF_BOTH] = "█"};
    set_pen(view, sprite, A_NORMAL);
    if (packs_as_block(view, sprite))
        addstr(blocks[half]);
    else
        addch((chtype)looks[sprite].packed[half]);
}

/* Where the two cells differ, the left character is the upper one and the right the lower. */
static void draw_packed(const struct board_view *view, int row, int column, int upper, int lower) {
    move(row, column);
    if (packs_as_block(view, upper) && packs_as_block(view, lower)) {
        for (int half = 0; half < 2; half++)
            terminal_halves(view->terminal, row, column + half, looks[upper].colour,
                            looks[lower].colour);
    } else if (upper == lower) {
        add_packed(view, upper, HALF_BOTH);
        add_packed(view, upper, HALF_BOTH);
    } else if (lower == THING_NONE && looks[upper].marked) {
        add_packed(view, upper, HALF_UPPER);
        addch('\'');
    } else if (upper == THING_NONE && looks[lower].marked) {
        set_pen(view, lower, A_NORMAL);
        addch('.');
        add_packed(view, lower, HALF_LOWER);
    } else {
        add_packed(view, upper != THING_NONE ? upper : lower,
                   upper != THING_NONE ? HALF_UPPER : HALF_LOWER);
        add_packed(view, lower != THING_NONE ? lower : upper,
                   lower != THING_NONE ? HALF_LOWER : HALF_UPPER);
    }
}

static void draw_pair(const struct board_view *view, const uint8_t *sprites, int size, int line,
                      int x) {
    const int y = view->y + 2 * line, row = view->top + line;
    const int upper = y >= 0 ? sprites[y * size + view->x + x] : THING_NONE;
    const int lower = y + 1 < size ? sprites[(y + 1) * size + view->x + x] : THING_NONE;
    if (view->style == VIEW_PACKED)
        draw_packed(view, row, view->left + 2 * x, upper, lower);
    else
        terminal_halves(view->terminal, row, view->left + x,
                        y >= 0 ? looks[upper].colour : colour_black,
                        y + 1 < size ? looks[lower].colour : colour_black);
}

void view_draw(struct board_view *view, const struct scene *scene) {
    lay_out(view, scene);
    g_autofree uint8_t *sprites = make_sprites(view, scene);
    const int size = (int)scene->game->size;
    for (int line = 0; line < view->rows; line++)
        for (int x = 0; x < view->width; x++) {
            const int cell = (view->y + line) * size + view->x + x;
            if (view->style == VIEW_FULL)
                draw_full(view, view->top + line, view->left + 2 * x, sprites[cell],
                          scene->editing && cell == (int)scene->cursor);
            else
                draw_pair(view, sprites, size, line, x);
        }
}

bool view_cell_at(const struct board_view *view, const struct game *game, int row, int column,
                  uint32_t *cell) {
    row -= view->top;
    column -= view->left;
    if (row < 0 || row >= view->rows || column < 0 || column >= view->columns)
        return false;
    *cell = (uint32_t)(view->y + row) * game->size + (uint32_t)(view->x + column / 2);
    return true;
}

void view_sample(const struct board_view *view, int row, int column, int sprite) {
    if (view->style == VIEW_FULL) {
        draw_full(view, row, column, sprite, false);
    } else if (view->style == VIEW_PACKED) {
        draw_packed(view, row, column, sprite, looks[sprite].marked ? THING_NONE : sprite);
    } else {
        terminal_pen(view->terminal, looks[sprite].colour, colour_black, A_NORMAL);
        mvaddstr(row, column, "■ ");
    }
}
