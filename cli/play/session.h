/* One session of the game: its state, and the screens that it passes through. */
#pragma once

#include "cli/play/files.h"
#include "cli/play/view.h"

/* The engine's working time for each 100 updates of the first player. */
struct meter {
    GArray *stretches; /* of double seconds; NULL if nothing is measured */
    double seconds;    /* of the stretch under way */
    uint64_t updates;
};

/* Plays one tick of the game, and times it. False without memory. */
bool meter_play_tick(struct meter *meter, struct game *game);
void meter_print(const struct meter *meter, const struct game_machinery *machinery, FILE *out);

struct session {
    struct terminal terminal;
    struct board_view view;
    struct game *game; /* always there, since it holds the map; with no players between games */
    bool seeded;       /* every game starts from `seed`, not from a random one */
    uint64_t seed;
    enum strategy strategy; /* Delamain's, in the next new game */
    uint32_t haste;         /* ticks for each one on the clock, while no human plays */
    int start_choice;       /* the entry on which the start menu opens */
    uint32_t best_score;
    struct meter meter;
    char *notice;               /* under the board */
    char *game_path, *map_path; /* last saved or loaded, and so replaced without a question */
    GError *error;              /* ends the session */
};

enum next_screen {
    SCREEN_START,
    SCREEN_READY,
    SCREEN_PLAY,
    SCREEN_PAUSE,
    SCREEN_OVER,
    SCREEN_QUIT
};

/* Each runs its screen until the user leaves it, and returns the next. */
enum next_screen start_screen(struct session *session);
enum next_screen ready_screen(struct session *session);
enum next_screen play_screen(struct session *session);
enum next_screen pause_screen(struct session *session);
enum next_screen over_screen(struct session *session);

/* These return to the screen that they were opened from. */
void edit_map(struct session *session);
void show_help(struct session *session);
void save_game(struct session *session);
void save_map(struct session *session);

/* Asks for a saved game or a map and loads it. If that fails, nothing has changed. */
bool ask_and_load(struct session *session);
bool session_load(struct session *session, const char *path, GError **error);

enum next_screen session_restart(struct session *session, uint32_t player_count);
enum next_screen session_out_of_memory(struct session *session);
void session_notify(struct session *session, const char *format, ...) G_GNUC_PRINTF(2, 3);
void session_clear_notice(struct session *session);

/* Draws the title, the board and the lines under it, and leaves the panel empty. */
void draw_frame(struct session *session, const struct scene *scene, const char *title,
                const char *hint);

/* These draw on the panel, and return the first of its rows that is still free. */
int draw_scores(const struct session *session);
int draw_legend(const struct session *session, int row, int chosen_thing);

const char *player_name(const struct game *game, uint32_t player);
const char *thing_name(enum thing thing);

/* The things of the legend, row by row. */
enum { LEGEND_ROWS = THING_BRICK };
static inline enum thing legend_thing(int row) {
    return (enum thing)(THING_APPLE + row);
}

#define MILLISECONDS INT64_C(1000)
