/* Saved games and maps: round trips, the files of earlier versions, and damage. */
#include <glib/gstdio.h>

#include "common/error.h"
#include "tests/support/game_texts.h"

#define SAVE "tests/data/game/format-1.save"
#define MAP "tests/data/game/format-1.map"
#define SMALL_SAVE "tests/fuzz/game_files/small.save"
#define SMALL_MAP "tests/fuzz/game_files/small.map"

static char *contents(const char *path) {
    char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

static char *replaced(const char *text, const char *from, const char *to, int limit) {
    g_auto(GStrv) parts = g_strsplit(text, from, limit ? limit + 1 : 0);
    g_assert_nonnull(parts[1]);
    return g_strjoinv(to, parts);
}

static struct game *parse(const char *text, GError **error) {
    const struct game_machinery machinery = board_machinery();
    return game_from_text("file", text, &machinery, error);
}

/* A human who mostly plays like Delamain, and sometimes turns twice or edits the board. */
static void play_a_little(struct game *game, uint32_t seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    for (int ticks = g_rand_int_range(random, 1, 60); ticks > 0 && !game->over; ticks--) {
        if (game->players[0].turn_count == 0)
            game_turn(game, 0, game_advice(game, 0));
        if (g_rand_int_range(random, 0, 40) == 0)
            game_turn(game, 0, g_rand_int_range(random, 0, DIRECTION_COUNT));
        if (g_rand_int_range(random, 0, 20) == 0)
            game_edit(game, g_rand_int(random) % (game->size * game->size),
                      g_rand_int_range(random, THING_NONE, THING_SNAKE));
        g_assert_true(game_run(game, game->tick + 1));
    }
}

/* One copy of each game is saved and loaded again and again, through each queue in turn. */
static void test_round_trips(void) {
    struct game_machinery machinery = board_machinery();
    uint32_t saves = 0, with_turns = 0, with_breaks = 0, queue = 0;
    for (uint32_t seed = 0; seed < 200; seed++) {
        g_autoptr(Game) kept = game_create(8 + seed % 23, &machinery);
        kept->players[1].computer = true;
        g_assert_true(game_restart(kept, 1 + seed % 2, seed));
        kept->players[0].snake.lives = kept->players[1].snake.lives = 6;
        g_autofree char *text = game_to_text(kept);
        for (uint32_t stretch = 0; stretch < 30 && text; stretch++, saves++) {
            with_turns += kept->players[0].turn_count > 0;
            with_breaks += strchr(text, '!') != NULL;
            queue = queue_variants[queue + 1] ? queue + 1 : 0;
            machinery.queue = queue_variants[queue];
            machinery.dummies = stretch % 3;
            g_autoptr(GError) error = NULL;
            g_autoptr(Game) loaded = game_from_text("file", text, &machinery, &error);
            g_assert_no_error(error);
            play_a_little(kept, saves);
            play_a_little(loaded, saves);
            g_assert_cmphex(game_checksum(loaded), ==, game_checksum(kept));
            g_assert_cmpmem(loaded->map, kept->size * kept->size, kept->map,
                            kept->size * kept->size);
            g_free(text);
            text = kept->over ? NULL : game_to_text(loaded);
        }
    }
    g_assert_true(saves > 1000 && with_turns > 50 && with_breaks > 50);
}

/* These two files and the numbers here stand for what users have saved. They never change. */
static void test_format_1(void) {
    g_autofree char *save_text = contents(SAVE), *map_text = contents(MAP);
    g_autoptr(Game) game = parse(save_text, NULL);
    g_autoptr(Game) map = parse(map_text, NULL);
    g_assert_true(game && map && game->size == 30 && map->size == 30 && map->player_count == 0);
    g_assert_cmpmem(game->map, 900, map->cells, 900);
    g_assert_true(map->counts[THING_BRICK] == 52 && game_fruit_count(map) == 5);
    g_assert_true(game->tick == 2066 && game->player_count == 2 && game->players[1].computer);
    g_assert_true(game->players[0].snake.lives == 5 && game->players[1].snake.lives == 13);
    g_assert_true(game->players[0].turn_count == 1 && game->players[0].turns[0] == DIRECTION_UP);

    g_autofree char *save_again = game_to_text(game), *map_again = map_to_text(map);
    g_assert_cmpstr(save_again, ==, save_text);
    g_assert_cmpstr(map_again, ==, map_text);

    game->players[0].computer = true;
    game->players[0].turn_count = 0;
    g_assert_true(game_run(game, 100000));
    g_assert_cmpuint(game->tick, ==, 2229);
    g_assert_cmphex(game_checksum(game), ==, 0x6b3257bff3a850ca);
}

static void assert_opens_as(const char *bytes, size_t length, const char *original) {
    g_autofree char *path = NULL;
    g_close(g_file_open_tmp(NULL, &path, NULL), NULL);
    g_assert_true(g_file_set_contents_full(path, bytes, length, 0, 0600, NULL));
    const struct game_machinery machinery = board_machinery();
    g_autoptr(GError) error = NULL;
    g_autoptr(Game) game = game_from_file(path, &machinery, &error);
    g_remove(path);
    g_assert_no_error(error);
    g_autofree char *written = game_or_map_text(game);
    g_assert_cmpstr(written, ==, original);
}

static void test_as_editors_save_them(const void *path) {
    g_autofree char *text = contents(path);
    static const char *const line_ends[] = {"\r\n", "\r", " \t\n", "\n\n", "\n  "};
    for (size_t index = 0; index < G_N_ELEMENTS(line_ends); index++) {
        g_autofree char *changed = replaced(text, "\n", line_ends[index], 0);
        assert_opens_as(changed, strlen(changed), text);
    }
    assert_opens_as(text, strlen(text) - 1, text);
    g_autofree char *upper = g_ascii_strup(text, -1), *lower = g_ascii_strdown(text, -1);
    assert_opens_as(upper, strlen(text), text);
    assert_opens_as(lower, strlen(text), text);

    g_autofree char *crlf = replaced(text, "\n", "\r\n", 0);
    g_autofree char *marked = g_strconcat("\xEF\xBB\xBF", crlf, NULL);
    static const char *const encodings[] = {"UTF-8", "UTF-16LE", "UTF-16BE"};
    for (size_t index = 0; index < G_N_ELEMENTS(encodings); index++) {
        gsize length;
        g_autofree char *bytes =
            g_convert(marked, -1, encodings[index], "UTF-8", NULL, &length, NULL);
        assert_opens_as(bytes, length, text);
    }
}

static void test_refusals(void) {
    static const char *const cases[][4] = {
        {SMALL_SAVE, "game 1", "game 2", "file:1: game format 2 is newer than this Shoal"},
        {SMALL_MAP, "map 1", "map 12", "file:1: map format 12 is newer than this Shoal"},
        {SMALL_MAP, "shoal map 1", "[defaults]", "file:1: not a saved game or a map"},
        {SMALL_MAP, "#.##.A.#", "#.##.é.#", "file:4: \"é\" is none of"},
        {SMALL_MAP, "#.##.A.#", "#.##.A#", "file:4: this row has 7 cells, and the first has 8"},
        {SMALL_MAP, "#.##.A.#", "#.##.A..", "file:4: cell 7,2 is on the boundary"},
        {SMALL_MAP, "#......#", "#.#....#", "file:3: cell 2,1 must be empty"},
        {SMALL_MAP, "########", "#####", "file:2: expected the top row of a board, 8 to 256"},
        {SMALL_MAP, "#......#\n########\n", "", "file:7: the file is cut off"},
        {SMALL_MAP, "E.#\n#......#\n", "E.#\n#......#\n########\n", "file:10: text after the end"},
        {SMALL_SAVE, "tick 9", "tick -9", "file:20: \"tick\" takes one whole number"},
        {SMALL_SAVE, "players 2", "players 3", "\"players\" takes one whole number from 1 to 2"},
        {SMALL_SAVE, "players 2", "players 1", "file:29: expected the line \"end\""},
        {SMALL_SAVE, "human", "fish", "a player is \"human\" or \"computer\""},
        {SMALL_SAVE, "lives 3", "lives 0", "\"lives\" takes one whole number from 1 to 9999"},
        {SMALL_SAVE, "speed 4", "speed 6", "\"speed\" takes one whole number from 1 to 5"},
        {SMALL_SAVE, "wait 2", "wait 3", "\"wait\" takes one whole number from 1 to 2"},
        {SMALL_SAVE, " 1,2 1,1", "", "a snake has 3 to 64 segments, not 2"},
        {SMALL_SAVE, "1,2 1,1", "1,2 0,2", "\"0,2\" is not X,Y inside the boundary"},
        {SMALL_SAVE, "1,2 1,1", "1,2 4,4", "\"4,4\" is not next to the one before it"},
        {SMALL_SAVE, "1,2 1,1", "1,2 2,2!", "\"2,2!\" turns backwards"},
        {SMALL_SAVE, "2,2!", "2,2", "file:33: the segment \"2,2\" lies on a cell that is taken"},
        {SMALL_SAVE, "body 3,2", "body 5,3 5,2 4,2 3,2", "\"5,3\" lies on a cell that is taken"},
        {SMALL_SAVE, "down right", "down up", "\"up\" is no turn"},
        {SMALL_SAVE, "turns\n", "turns left\n", "\"left\" is no turn"},
        {SAVE, "random 0x", "random 0x0", "the file is damaged"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        g_autofree char *text = contents(cases[index][0]);
        g_autofree char *changed = replaced(text, cases[index][1], cases[index][2], 1);
        g_autoptr(GError) error = NULL;
        g_assert_null(parse(changed, &error));
        g_assert_error(error, SHOAL_ERROR, EXIT_BAD_INPUT);
        if (!strstr(error->message, cases[index][3]))
            g_assert_cmpstr(error->message, ==, cases[index][3]);
    }
}

static void test_cut_off_anywhere(const void *path) {
    g_autofree char *text = g_strchomp(contents(path));
    for (size_t length = strlen(text); length > 0; length--) {
        text[length - 1] = '\0';
        g_assert_false(game_text_check(text));
    }
}

static void test_any_changed_byte_is_noticed(void) {
    g_autofree char *text = contents(SAVE);
    for (char *byte = text; *byte; byte++) {
        const char original = *byte;
        *byte = (char)(original == '.' ? 'A' : original ^ 1);
        g_assert_true(g_ascii_isspace(*byte) || !game_text_check(text));
        *byte = original;
    }
}

static void test_random_damage(const void *path) {
    static const char alphabet[] = "0123456789 ,!\n#.ALFSEx-";
    g_autofree char *text = contents(path);
    g_autoptr(GRand) random = g_rand_new_with_seed(8);
    uint32_t accepted = 0;
    for (int trial = 0; trial < 10000; trial++) {
        g_autoptr(GString) damaged = g_string_new(text);
        for (int edits = g_rand_int_range(random, 1, 4); edits > 0; edits--) {
            const gssize place = g_rand_int_range(random, 0, (gint32)damaged->len);
            const int kind = g_rand_int_range(random, 0, 6);
            if (kind != 0)
                g_string_erase(damaged, place, 1);
            if (kind != 1)
                g_string_insert_c(damaged, place, alphabet[g_rand_int(random) % strlen(alphabet)]);
        }
        accepted += game_text_check(damaged->str);
    }
    g_assert_true(accepted > 100 && accepted < 5000);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/files/round-trips", test_round_trips);
    g_test_add_func("/files/format-1", test_format_1);
    g_test_add_func("/files/refusals", test_refusals);
    g_test_add_func("/files/save/any-changed-byte-is-noticed", test_any_changed_byte_is_noticed);
    g_test_add_data_func("/files/save/as-editors-save-them", SAVE, test_as_editors_save_them);
    g_test_add_data_func("/files/save/cut-off-anywhere", SAVE, test_cut_off_anywhere);
    g_test_add_data_func("/files/save/random-damage", SMALL_SAVE, test_random_damage);
    g_test_add_data_func("/files/map/as-editors-save-them", MAP, test_as_editors_save_them);
    g_test_add_data_func("/files/map/cut-off-anywhere", MAP, test_cut_off_anywhere);
    g_test_add_data_func("/files/map/random-damage", SMALL_MAP, test_random_damage);
    return g_test_run();
}
