/* All that surrounds the board: title, scores, legend and the lines below. */
#include "cli/play/session.h"

const char *player_name(const struct game *game, uint32_t player) {
    if (game->players[player].computer)
        return "Delamain";
    return player == 0 ? "Player 1" : "Player 2";
}

const char *thing_name(enum thing thing) {
    static const char *const names[THING_COUNT] = {
        "empty", "apple", "life", "faster", "slower", "exchange", "brick", "snake", "boundary",
    };
    return names[thing];
}

/* Under the board's left edge, or as near to it as lets the text fit. */
static void print_below(const struct session *session, int line, const char *text) {
    const int column = MIN(session->view.left, COLS - (int)g_utf8_strlen(text, -1));
    terminal_print(session->view.footer_top + line, MAX(column, 0), "%s", text);
}

void draw_frame(struct session *session, const struct scene *scene, const char *title,
                const char *hint) {
    const struct terminal *terminal = &session->terminal;
    erase();
    view_draw(&session->view, scene);

    terminal_pen(terminal, colour_text, colour_black, A_BOLD);
    terminal_print(session->view.top - 1, session->view.left, "%s", title);
    if (session->notice)
        print_below(session, 0, session->notice);
    terminal_pen(terminal, colour_faint, colour_black, A_NORMAL);
    print_below(session, 1, hint);
    if (session->meter.stretches) {
        g_autofree char *status = meter_status(&session->meter, &session->game->machinery);
        print_below(session, 2, status);
    }
}

int draw_scores(const struct session *session) {
    const struct view *view = &session->view;
    const struct game *game = session->game;
    int row = view->top;
    for (uint32_t player = 0; player < game->player_count; player++, row += 4) {
        const struct snake *snake = &game->players[player].snake;
        view_sample(view, row, view->panel_left, SPRITE_BODY + (int)player);
        terminal_pen(view->terminal, sprite_colour(SPRITE_HEAD + (int)player), colour_black,
                     A_BOLD);
        terminal_print(row, view->panel_left + 3, "%s", player_name(game, player));
        terminal_pen(view->terminal, colour_text, colour_black, A_NORMAL);
        terminal_print(row + 1, view->panel_left, "score %u", snake_score(snake));
        terminal_print(row + 2, view->panel_left, "lives %u  speed %u", snake->lives, snake->speed);
    }
    if (game->player_count == 1 && session->best_score > 0) {
        terminal_pen(view->terminal, colour_faint, colour_black, A_NORMAL);
        terminal_print(row, view->panel_left, "best %u", session->best_score);
        row += 2;
    }
    return row;
}

int draw_legend(const struct session *session, int row, int chosen_thing) {
    const struct view *view = &session->view;
    for (int index = 0; index < LEGEND_ROWS; index++, row++) {
        const enum thing thing = legend_thing(index);
        view_sample(view, row, view->panel_left, (int)thing);
        terminal_pen(view->terminal, colour_text, colour_black,
                     (int)thing == chosen_thing ? A_REVERSE : A_NORMAL);
        terminal_print(row, view->panel_left + 3, "%s", thing_name(thing));
    }
    return row;
}
