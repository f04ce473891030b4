/* The menus: at the start, in a pause and after a game. They stand beside the board. */
#include <string.h>

#include "cli/play/session.h"

enum action {
    ACTION_NONE,
    ACTION_ONE_PLAYER,
    ACTION_TWO_PLAYERS,
    ACTION_AGAINST_DELAMAIN,
    ACTION_WATCH_DELAMAIN,
    ACTION_STRATEGY,
    ACTION_RESUME,
    ACTION_SAVE,
    ACTION_LOAD,
    ACTION_RESTART,
    ACTION_EDIT,
    ACTION_HELP,
    ACTION_MAIN_MENU,
    ACTION_QUIT,
};

static const struct {
    char key;
    const char *label;
} entries[] = {
    [ACTION_ONE_PLAYER] = {'1', "One player"},
    [ACTION_TWO_PLAYERS] = {'2', "Two players"},
    [ACTION_AGAINST_DELAMAIN] = {'d', "Against Delamain"},
    [ACTION_WATCH_DELAMAIN] = {'w', "Watch Delamain"},
    [ACTION_STRATEGY] = {'t', "Strategy: "},
    [ACTION_RESUME] = {'c', "Resume"},
    [ACTION_SAVE] = {'s', "Save"},
    [ACTION_LOAD] = {'l', "Load"},
    [ACTION_RESTART] = {'r', "Restart"},
    [ACTION_EDIT] = {'e', "Edit map"},
    [ACTION_HELP] = {'h', "Help"},
    [ACTION_MAIN_MENU] = {'m', "Main menu"},
    [ACTION_QUIT] = {'q', "Quit"},
};

struct menu {
    const enum action *actions;
    int count, chosen;
    int top, left;
};

#define MENU(list) ((struct menu){.actions = (list), .count = G_N_ELEMENTS(list)})
#define MENU_HINT "Arrows and Enter, a letter, or the mouse"

static void draw_menu(const struct session *session, struct menu *menu, int top) {
    menu->top = top;
    menu->left = session->view.panel_left;
    for (int index = 0; index < menu->count; index++) {
        const enum action action = menu->actions[index];
        terminal_pen(&session->terminal, sprite_colour(SPRITE_HEAD), colour_black, A_BOLD);
        terminal_print(top + index, menu->left, "%c", g_ascii_toupper(entries[action].key));
        terminal_pen(&session->terminal, colour_text, colour_black,
                     index == menu->chosen ? A_REVERSE : A_NORMAL);
        const char *label = entries[action].label;
        terminal_print(top + index, menu->left + 2, "%s%-*s", label, 17 - (int)strlen(label),
                       action == ACTION_STRATEGY ? game_strategy_names[session->strategy] : "");
    }
}

static enum action clicked(struct menu *menu) {
    MEVENT event;
    if (getmouse(&event) != OK || !(event.bstate & BUTTON1_PRESSED) || event.y < menu->top ||
        event.y >= menu->top + menu->count || event.x < menu->left ||
        event.x >= menu->left + PANEL_COLUMNS)
        return ACTION_NONE;
    menu->chosen = event.y - menu->top;
    return menu->actions[menu->chosen];
}

static enum action choose(struct menu *menu, int key) {
    if (key == KEY_STOP)
        return ACTION_QUIT;
    if (key == KEY_MOUSE)
        return clicked(menu);
    if (key == KEY_ENTER)
        return menu->actions[menu->chosen];
    if (key == KEY_UP || key == KEY_DOWN)
        menu->chosen = (menu->chosen + (key == KEY_UP ? menu->count - 1 : 1)) % menu->count;
    for (int index = 0; index < menu->count; index++)
        if (key_folded(key) == entries[menu->actions[index]].key)
            return menu->actions[index];
    return ACTION_NONE;
}

static enum next_screen begin(struct session *session, uint32_t player_count, bool with_delamain) {
    for (uint32_t index = 0; index < GAME_MAX_PLAYERS; index++) {
        struct player *player = &session->game->players[index];
        player->computer = with_delamain && index == player_count - 1;
        player->strategy = player->computer ? session->strategy : STRATEGY_NEAREST;
    }
    return session_restart(session, player_count);
}

/* Returns `current` for an action that comes back to the menu. */
static enum next_screen act(struct session *session, enum action action, enum next_screen current) {
    if (action != ACTION_NONE)
        session_clear_notice(session);
    switch (action) {
    case ACTION_ONE_PLAYER:
        return begin(session, 1, false);
    case ACTION_TWO_PLAYERS:
    case ACTION_AGAINST_DELAMAIN:
        return begin(session, 2, action == ACTION_AGAINST_DELAMAIN);
    case ACTION_WATCH_DELAMAIN:
        return begin(session, 1, true);
    case ACTION_STRATEGY:
        session->strategy = (session->strategy + 1) % STRATEGY_COUNT;
        break;
    case ACTION_RESUME:
        return SCREEN_PLAY;
    case ACTION_RESTART:
        return session_restart(session, session->game->player_count);
    case ACTION_LOAD:
        if (!ask_and_load(session))
            return current;
        return session->game->player_count ? SCREEN_PAUSE : SCREEN_START;
    case ACTION_SAVE:
        save_game(session);
        break;
    case ACTION_EDIT:
        edit_map(session);
        break;
    case ACTION_HELP:
        show_help(session);
        break;
    case ACTION_MAIN_MENU:
        return SCREEN_START;
    case ACTION_QUIT:
        return SCREEN_QUIT;
    case ACTION_NONE:
        break;
    }
    return current;
}

/* Behind the start menu, Delamain plays on a copy of the map. */
static struct game *create_demonstration(const struct game *original, enum strategy strategy) {
    struct game_machinery machinery = original->machinery;
    machinery.dummies = 0;
    g_autoptr(Game) game = game_create(original->size, &machinery);
    if (!game)
        return NULL;
    memcpy(game->map, original->map, (size_t)game->size * game->size);
    game->players[0].computer = true;
    game->players[0].strategy = strategy;
    return game_restart(game, 1, g_random_int()) ? g_steal_pointer(&game) : NULL;
}

enum next_screen start_screen(struct session *session) {
    static const enum action actions[] = {
        ACTION_ONE_PLAYER,     ACTION_TWO_PLAYERS, ACTION_AGAINST_DELAMAIN,
        ACTION_WATCH_DELAMAIN, ACTION_STRATEGY,    ACTION_LOAD,
        ACTION_EDIT,           ACTION_HELP,        ACTION_QUIT,
    };
    static const char *const introductions[STRATEGY_COUNT] = {
        "Delamain, the computer player, goes for the nearest fruit",
        "Delamain, the computer player, tries to fill the board",
    };
    struct menu menu = MENU(actions);
    menu.chosen = session->start_choice;
    if (!session->notice)
        session_notify(session, "%s", introductions[session->strategy]);
    game_clear(session->game);
    g_autoptr(Game) demonstration = create_demonstration(session->game, session->strategy);
    int64_t next_tick = 0;
    for (bool running = demonstration; running;) {
        draw_frame(session, &(struct scene){.game = demonstration}, "Snake", MENU_HINT);
        draw_menu(session, &menu, session->view.top);
        draw_legend(session, menu.top + menu.count + 1, THING_NONE);
        const int key = terminal_key(&session->terminal, next_tick);
        const enum action action = choose(&menu, key);
        if (action != ACTION_NONE) {
            session->start_choice = action == ACTION_STRATEGY ? menu.chosen : 0;
            return act(session, action, SCREEN_START);
        }
        if (key == KEY_DEADLINE) {
            next_tick = g_get_monotonic_time() + GAME_TICK_MS * MILLISECONDS;
            running = demonstration->over ? game_restart(demonstration, 1, g_random_int())
                                          : game_run(demonstration, demonstration->tick + 1);
        }
    }
    return session_out_of_memory(session);
}

/* Space stands for the first entry. */
static enum next_screen run_menu(struct session *session, struct menu menu,
                                 enum next_screen current, const char *title, const char *hint) {
    for (;;) {
        draw_frame(session, &(struct scene){.game = session->game}, title, hint);
        draw_menu(session, &menu, draw_scores(session));
        const int key = terminal_key(&session->terminal, TERMINAL_NO_DEADLINE);
        const enum action action = key == ' ' ? menu.actions[0] : choose(&menu, key);
        if (action != ACTION_NONE)
            return act(session, action, current);
    }
}

enum next_screen pause_screen(struct session *session) {
    static const enum action actions[] = {
        ACTION_RESUME, ACTION_SAVE, ACTION_LOAD,      ACTION_RESTART,
        ACTION_EDIT,   ACTION_HELP, ACTION_MAIN_MENU, ACTION_QUIT,
    };
    return run_menu(session, MENU(actions), SCREEN_PAUSE, "Paused", "Space: resume");
}

/* Of two snakes that have filled the board together, the longer wins. */
static void tell_win(struct session *session) {
    const struct game *game = session->game;
    const uint32_t first = snake_score(&game->players[0].snake);
    const uint32_t second = game->player_count == 2 ? snake_score(&game->players[1].snake) : 0;
    if (game->player_count == 2 && first == second)
        session_notify(session, "The board is full. It is a draw.");
    else
        session_notify(session, "The board is full. %s wins!", player_name(game, second > first));
}

static void tell_crash(struct session *session) {
    const struct game *game = session->game;
    const uint32_t loser = game->players[0].snake.lives == 0 ? 0 : 1;
    const enum thing met = game->players[loser].met;
    const char *article = met == THING_BOUNDARY ? "the" : "a";
    const uint32_t score = snake_score(&game->players[0].snake);
    if (game->player_count == 1 && game->players[0].computer) {
        session_notify(session, "Delamain hit %s %s. Score %u.", article, thing_name(met), score);
    } else if (game->player_count == 1) {
        session_notify(session, "You hit %s %s. Score %u%s", article, thing_name(met), score,
                       score > session->best_score ? ", your best yet!" : ".");
    } else if (game->players[1 - loser].snake.lives == 0) {
        session_notify(session, "Both crashed. It is a draw.");
    } else {
        session_notify(session, "%s hit %s %s. %s wins!", player_name(game, loser), article,
                       thing_name(met), player_name(game, 1 - loser));
    }
}

enum next_screen over_screen(struct session *session) {
    static const enum action actions[] = {ACTION_RESTART, ACTION_LOAD, ACTION_MAIN_MENU,
                                          ACTION_QUIT};
    const struct game *game = session->game;
    if (game->filled)
        tell_win(session);
    else
        tell_crash(session);
    if (game->player_count == 1 && !game->players[0].computer)
        session->best_score = MAX(session->best_score, snake_score(&game->players[0].snake));
    return run_menu(session, MENU(actions), SCREEN_OVER, "Game over", "Space: play again");
}
