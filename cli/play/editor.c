/* The map editor, by keys and by mouse. */
#include "cli/play/session.h"

enum { WHEEL_ROWS = 3 };

struct editor {
    struct session *session;
    struct game *game;
    uint32_t cursor;
    enum thing brush;
    bool pen_down, button_down; /* either draws `stroke` wherever the cursor goes */
    enum thing stroke;
    bool done;
};

/* Below the legend, where each can be clicked. */
static const struct {
    int key;
    const char *label;
} commands[] = {
    {' ', "Space put or take"}, {KEY_DC, "Del   take away"}, {'d', "D     draw a line"},
    {'w', "W     save map"},    {KEY_ESCAPE, "Esc   done"},
};

static int legend_top(const struct editor *editor) {
    return editor->session->view.top;
}

static int commands_top(const struct editor *editor) {
    return legend_top(editor) + LEGEND_ROWS + 1;
}

static void draw(const struct editor *editor) {
    struct session *session = editor->session;
    const struct board_view *view = &session->view;
    const struct game *game = editor->game;
    draw_frame(session, &(struct scene){.game = game, .editing = true, .cursor = editor->cursor},
               "Map editor", "A L F S E B: put that   Mouse: left puts, right takes");
    draw_legend(session, legend_top(editor), (int)editor->brush);

    int row = commands_top(editor);
    for (size_t index = 0; index < G_N_ELEMENTS(commands); index++) {
        terminal_pen(view->terminal, colour_text, colour_black,
                     commands[index].key == 'd' && editor->pen_down ? A_REVERSE : A_NORMAL);
        terminal_print(row++, view->panel_left, "%s", commands[index].label);
    }
    const enum thing now = game->cells[editor->cursor], later = game->map[editor->cursor];
    terminal_pen(view->terminal, colour_faint, colour_black, A_NORMAL);
    terminal_print(++row, view->panel_left, "%u,%u %s", editor->cursor % game->size,
                   editor->cursor / game->size, thing_name(now));
    if (later != now && later != THING_NONE)
        terminal_print(row + 1, view->panel_left, "restart: %s", thing_name(later));
    if (view->height < (int)game->size)
        terminal_print(row + 2, view->panel_left, "rows %d-%d of %u", view->y,
                       view->y + view->height - 1, game->size);
}

static void put(struct editor *editor, enum thing thing) {
    static const char *const refusals[] = {
        [EDIT_ON_BOUNDARY] = "The boundary cannot be changed",
        [EDIT_ON_SNAKE] = "A snake is there",
        [EDIT_ON_START] = "A snake starts there",
    };
    const enum edit_result result = game_edit(editor->game, editor->cursor, thing);
    if (result != EDIT_DONE)
        session_notify(editor->session, "%s", refusals[result]);
}

/* Takes away what the brush would put, and otherwise puts it. */
static void toggle(struct editor *editor) {
    const bool there = editor->game->cells[editor->cursor] == editor->brush;
    editor->stroke = there ? THING_NONE : editor->brush;
    put(editor, editor->stroke);
}

static void move_cursor(struct editor *editor, int right, int down) {
    const int size = (int)editor->game->size, cursor = (int)editor->cursor;
    const int x = CLAMP(cursor % size + right, 0, size - 1);
    const int y = CLAMP(cursor / size + down, 0, size - 1);
    editor->cursor = (uint32_t)(y * size + x);
    if (editor->pen_down || editor->button_down)
        put(editor, editor->stroke);
}

/* Terminals report a quick drag with gaps, so the cursor walks there. */
static void drag_to(struct editor *editor, uint32_t cell) {
    const uint32_t size = editor->game->size;
    while (editor->cursor != cell) {
        const int right = (int)(cell % size) - (int)(editor->cursor % size);
        const int down = (int)(cell / size) - (int)(editor->cursor / size);
        move_cursor(editor, CLAMP(right, -1, 1), CLAMP(down, -1, 1));
    }
}

static void put_by_initial(struct editor *editor, int key) {
    for (int row = 0; row < LEGEND_ROWS; row++)
        if (key == thing_name(legend_thing(row))[0]) {
            editor->brush = editor->stroke = legend_thing(row);
            put(editor, editor->brush);
        }
}

static void on_key(struct editor *editor, int key) {
    editor->button_down = false;
    switch (key) {
    case KEY_LEFT:
    case KEY_RIGHT:
        move_cursor(editor, key == KEY_LEFT ? -1 : 1, 0);
        break;
    case KEY_UP:
    case KEY_DOWN:
        move_cursor(editor, 0, key == KEY_UP ? -1 : 1);
        break;
    case ' ':
    case KEY_ENTER:
        toggle(editor);
        break;
    case KEY_DC:
    case KEY_BACKSPACE:
        put(editor, editor->stroke = THING_NONE);
        break;
    case 'd':
        editor->pen_down = !editor->pen_down;
        if (editor->pen_down)
            put(editor, editor->stroke = editor->brush);
        break;
    case 'w':
        save_map(editor->session);
        break;
    case KEY_ESCAPE:
    case KEY_STOP:
    case 'q':
        editor->done = true;
        break;
    default:
        put_by_initial(editor, key);
    }
}

static void click_panel(struct editor *editor, int row) {
    const int thing = row - legend_top(editor), command = row - commands_top(editor);
    if (thing >= 0 && thing < LEGEND_ROWS)
        editor->brush = legend_thing(thing);
    else if (command >= 0 && command < (int)G_N_ELEMENTS(commands))
        on_key(editor, commands[command].key);
}

/* The view follows the cursor, so scrolling moves the cursor past its edge. */
static void scroll_rows(struct editor *editor, bool down) {
    const struct board_view *view = &editor->session->view;
    const int y = down ? view->y + view->height - 1 + WHEEL_ROWS : view->y - WHEEL_ROWS;
    editor->pen_down = editor->button_down = false;
    move_cursor(editor, 0, y - (int)(editor->cursor / editor->game->size));
}

static void on_mouse(struct editor *editor, const MEVENT *event) {
    const struct board_view *view = &editor->session->view;
    uint32_t cell;
    const bool on_board = view_cell_at(view, editor->game, event->y, event->x, &cell);
    if (event->bstate & (BUTTON4_PRESSED | BUTTON5_PRESSED)) {
        scroll_rows(editor, event->bstate & BUTTON5_PRESSED);
    } else if (event->bstate & (BUTTON1_PRESSED | BUTTON3_PRESSED) && on_board) {
        session_clear_notice(editor->session);
        editor->cursor = cell;
        editor->button_down = true;
        if (event->bstate & BUTTON1_PRESSED)
            toggle(editor);
        else
            put(editor, editor->stroke = THING_NONE);
    } else if (event->bstate & BUTTON1_PRESSED && event->x >= view->panel_left) {
        click_panel(editor, event->y);
    } else if (!(event->bstate & REPORT_MOUSE_POSITION)) {
        editor->button_down = false;
    } else if (editor->button_down && on_board) {
        drag_to(editor, cell);
    }
}

void edit_map(struct session *session) {
    const uint32_t size = session->game->size;
    struct editor editor = {session, session->game, .cursor = size / 2 * size + size / 2,
                            .brush = THING_BRICK};
    session->view.x = session->view.y = 0;
    while (!editor.done) {
        draw(&editor);
        const int key = key_folded(terminal_key(&session->terminal, TERMINAL_NO_DEADLINE));
        MEVENT event;
        if (key != KEY_MOUSE) {
            session_clear_notice(session);
            on_key(&editor, key);
        } else if (getmouse(&event) == OK) {
            on_mouse(&editor, &event);
        }
    }
}
