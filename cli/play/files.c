/* Saved games and maps, as text. */
#include "cli/play/files.h"

#include <inttypes.h>
#include <string.h>

#include "common/error.h"
#include "common/number.h"
#include "common/text.h"

/* By enum thing. Snakes are listed apart, so their cells look empty. */
static const char thing_symbols[THING_COUNT + 1] = ".ALFSE#.#";

static const char *const direction_names[] = {"right", "down", "left", "up"};

/* Of the first `length` bytes of a text. Spacing and letter case do not count, since editors and
 * mailers change them. */
static uint64_t text_checksum(const char *text, size_t length) {
    uint64_t sum = UINT64_C(0xCBF29CE484222325);
    for (size_t at = 0; at < length; at++)
        if (!g_ascii_isspace(text[at]))
            sum = (sum ^ (uint8_t)g_ascii_tolower(text[at])) * UINT64_C(0x100000001B3);
    return sum;
}

/* ---- Writing ---- */

static void write_grid(GString *text, const uint8_t *cells, uint32_t size) {
    for (uint32_t y = 0; y < size; y++) {
        for (uint32_t x = 0; x < size; x++)
            g_string_append_c(text, thing_symbols[cells[y * size + x]]);
        g_string_append_c(text, '\n');
    }
}

static void write_player(GString *text, const struct game *game, const struct player *player) {
    const struct game_snake *snake = &player->snake;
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

/* ---- Going through a text line by line, past blank ones ---- */

struct line_reader {
    const char *name, *text;
    const char *start, *rest; /* of the current line, and of the text after it */
    char *line;               /* the current one, trimmed; NULL at the end of the text */
    unsigned number;
    GError **error;
};

static void reader_close(struct line_reader *reader) {
    g_clear_pointer(&reader->line, g_free);
}

static void reader_advance(struct line_reader *reader) {
    reader_close(reader);
    while (*reader->rest) {
        reader->start = reader->rest;
        const size_t length = strcspn(reader->start, "\r\n");
        reader->rest += length;
        reader->rest += *reader->rest == '\r';
        reader->rest += *reader->rest == '\n';
        reader->number++;
        reader->line = g_strstrip(g_strndup(reader->start, length));
        if (*reader->line)
            return;
        reader_close(reader);
    }
}

/* Stands on the first line. */
static struct line_reader reader_open(const char *name, const char *text, GError **error) {
    struct line_reader reader = {.name = name, .text = text, .rest = text, .error = error};
    reader_advance(&reader);
    return reader;
}

/* Sets the error, at the current line, and returns false. */
G_GNUC_PRINTF(2, 3)
static bool reader_fail(const struct line_reader *reader, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *shown = text_one_line(cause);
    return bad_input(reader->error, "%s:%u: %s%s", reader->name, MAX(reader->number, 1),
                     reader->line ? "" : "the file is cut off: ", shown);
}

/* Whether the current line starts with this word, in any case. */
static bool reader_at(const struct line_reader *reader, const char *key) {
    const size_t length = strlen(key);
    return reader->line && g_ascii_strncasecmp(reader->line, key, length) == 0 &&
           (!reader->line[length] || g_ascii_isspace(reader->line[length]));
}

/* The words after the key, which the current line must start with. Stays on the line. */
static GStrv reader_words(const struct line_reader *reader, const char *key) {
    if (!reader_at(reader, key)) {
        reader_fail(reader, "expected a line that starts with \"%s\"", key);
        return NULL;
    }
    GPtrArray *words = g_ptr_array_new();
    for (const char *at = reader->line + strlen(key); *(at += strspn(at, " \t"));) {
        const size_t length = strcspn(at, " \t");
        g_ptr_array_add(words, g_ascii_strdown(at, (gssize)length));
        at += length;
    }
    g_ptr_array_add(words, NULL);
    return (GStrv)g_ptr_array_free(words, false);
}

/* These take a whole line and move on: `KEY`, and `KEY NUMBER`. */
static bool reader_heading(struct line_reader *reader, const char *key) {
    if (!reader->line || g_ascii_strcasecmp(reader->line, key) != 0)
        return reader_fail(reader, "expected the line \"%s\"", key);
    reader_advance(reader);
    return true;
}

static bool reader_number(struct line_reader *reader, const char *key, uint64_t min, uint64_t max,
                          uint64_t *value) {
    g_auto(GStrv) words = reader_words(reader, key);
    if (!words)
        return false;
    if (g_strv_length(words) != 1 || !number_parse_count(words[0], value) || *value < min ||
        *value > max)
        return reader_fail(reader, "\"%s\" takes one whole number from %" PRIu64 " to %" PRIu64,
                           key, min, max);
    reader_advance(reader);
    return true;
}

/* ---- Reading a game, and refusing any position that breaks the rules ---- */

#define MAX_TICK (UINT64_C(1) << 62)

static bool read_header(struct line_reader *reader, bool *is_map) {
    if (!reader->line)
        return bad_input(reader->error, "%s: the file is empty", reader->name);
    g_auto(GStrv) words = reader_at(reader, "shoal") ? reader_words(reader, "shoal") : NULL;
    uint64_t format;
    if (!words || g_strv_length(words) != 2 || !number_parse_count(words[1], &format) ||
        format == 0 || !(g_str_equal(words[0], "game") || g_str_equal(words[0], "map")))
        return reader_fail(reader, "not a saved game or a map, whose first line is "
                                   "\"shoal game 1\" or \"shoal map 1\"");
    if (format > FILE_FORMAT)
        return reader_fail(reader,
                           "%s format %" PRIu64 " is newer than this Shoal, which reads format %d; "
                           "open it with a newer Shoal",
                           words[0], format, FILE_FORMAT);
    *is_map = g_str_equal(words[0], "map");
    reader_advance(reader);
    return true;
}

static bool read_cell(const struct line_reader *reader, uint32_t size, uint32_t cell, bool is_map,
                      enum thing *thing) {
    const uint32_t x = cell % size, y = cell / size;
    const char letter = g_ascii_toupper(reader->line[x]);
    const char *symbol = strchr(thing_symbols, letter == ' ' ? '.' : letter);
    *thing = (enum thing)(symbol - thing_symbols);
    if (game_is_boundary(size, cell)) {
        *thing = THING_BOUNDARY;
        return letter == '#' ||
               reader_fail(reader,
                           "cell %u,%u is on the boundary of a %u by %u board, so it must "
                           "be \"#\"",
                           x, y, size, size);
    }
    if (is_map && *thing != THING_NONE && game_is_start_cell(size, cell))
        return reader_fail(reader,
                           "cell %u,%u must be empty: on a %u by %u board a snake starts there", x,
                           y, size, size);
    return true;
}

static bool check_symbols(const struct line_reader *reader) {
    const char *stray = reader->line + strspn(reader->line, "#. ALFSEalfse");
    return !*stray || reader_fail(reader,
                                  "\"%.*s\" is none of # (brick), . (empty), and the "
                                  "fruits A, L, F, S and E",
                                  (int)(g_utf8_find_next_char(stray, NULL) - stray), stray);
}

/* A map goes on the board as well. */
static bool read_grid(struct line_reader *reader, struct game *game, bool is_map) {
    const uint32_t size = game->size;
    for (uint32_t y = 0; y < size; y++, reader_advance(reader)) {
        if (!reader->line)
            return reader_fail(reader, "a board %u wide has as many rows, not %u", size, y);
        if (!check_symbols(reader))
            return false;
        if (strlen(reader->line) != size)
            return reader_fail(reader, "this row has %zu cells, and the first has %u",
                               strlen(reader->line), size);
        for (uint32_t cell = y * size; cell < (y + 1) * size; cell++) {
            enum thing thing;
            if (!read_cell(reader, size, cell, is_map, &thing))
                return false;
            game_put(game, cell, thing);
            if (is_map)
                game->map[cell] = (uint8_t)thing;
        }
    }
    return true;
}

static struct game *read_map(struct line_reader *reader, const struct game_machinery *machinery) {
    const size_t size = reader->line ? strlen(reader->line) : 0;
    if (size < GAME_MIN_SIZE || size > GAME_MAX_SIZE) {
        reader_fail(reader, "expected the top row of a board, %d to %d times \"#\"", GAME_MIN_SIZE,
                    GAME_MAX_SIZE);
        return NULL;
    }
    g_autoptr(Game) game = game_create((uint32_t)size, machinery);
    if (!game)
        failure(reader->error, "%s: out of memory", reader->name);
    return game && read_grid(reader, game, true) ? g_steal_pointer(&game) : NULL;
}

/* `X,Y`, inside the boundary, with `!` after it if the segment is broken. */
static bool parse_segment(const char *word, uint32_t size, struct segment *segment) {
    segment->broken = g_str_has_suffix(word, "!");
    g_autofree char *place = g_strndup(word, strlen(word) - segment->broken);
    g_auto(GStrv) parts = g_strsplit(place, ",", 3);
    guint64 x, y;
    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_unsigned(parts[0], 10, 1, size - 2, &x, NULL) ||
        !g_ascii_string_to_unsigned(parts[1], 10, 1, size - 2, &y, NULL))
        return false;
    segment->cell = (uint16_t)(y * size + x);
    return true;
}

/* Why the last of these segments cannot follow the others, or NULL. */
static const char *segment_fault(const struct game *game, const struct segment *segments,
                                 uint32_t last) {
    const int32_t cell = segments[last].cell;
    if (!segments[last].broken && game->cells[cell] != THING_NONE)
        return "lies on a cell that is taken";
    const int32_t step = last > 0 ? ABS(cell - segments[last - 1].cell) : 1;
    if (step != 1 && step != (int32_t)game->size)
        return "is not next to the one before it";
    return last > 1 && cell == segments[last - 2].cell ? "turns backwards" : NULL;
}

static bool read_body(struct line_reader *reader, struct game *game, uint32_t player) {
    g_auto(GStrv) words = reader_words(reader, "body");
    if (!words)
        return false;
    const uint32_t length = g_strv_length(words), area = game->size * game->size;
    if (length < GAME_START_LENGTH || length > area)
        return reader_fail(reader, "a snake has %d to %u segments, not %u", GAME_START_LENGTH, area,
                           length);
    g_autofree struct segment *segments = g_new0(struct segment, length);
    for (uint32_t index = 0; index < length; index++) {
        const char *fault = parse_segment(words[index], game->size, &segments[index])
                                ? segment_fault(game, segments, index)
                                : "is not X,Y inside the boundary";
        if (fault)
            return reader_fail(reader, "the segment \"%.20s\" %s", words[index], fault);
        if (!segments[index].broken)
            game_put(game, segments[index].cell, THING_SNAKE);
    }
    game_lay_snake(game, player, segments, length);
    reader_advance(reader);
    return true;
}

/* DIRECTION_COUNT if the word names none. */
static enum direction direction_named(const char *word) {
    enum direction direction = 0;
    while (direction < DIRECTION_COUNT && !g_str_equal(word, direction_names[direction]))
        direction++;
    return direction;
}

static bool read_route(struct line_reader *reader, struct game *game) {
    g_auto(GStrv) words = reader_words(reader, "route");
    if (!words)
        return false;
    if (g_strv_length(words) > game->size * game->size)
        return reader_fail(reader, "a route has at most %u moves", game->size * game->size);
    for (char **word = words; *word; word++) {
        if (direction_named(*word) == DIRECTION_COUNT)
            return reader_fail(reader, "\"%.20s\" is none of right, down, left and up", *word);
        game->route.moves[game->route.length++] = (uint8_t)direction_named(*word);
    }
    reader_advance(reader);
    return true;
}

static bool read_turns(struct line_reader *reader, struct game *game, uint32_t player) {
    g_auto(GStrv) words = reader_words(reader, "turns");
    if (!words)
        return false;
    for (char **word = words; *word; word++) {
        const enum direction turn = direction_named(*word);
        if (turn == DIRECTION_COUNT || !game_turn(game, player, turn))
            return reader_fail(reader, "\"%.20s\" is no turn that this snake can have waiting",
                               *word);
    }
    reader_advance(reader);
    return true;
}

static bool read_player(struct line_reader *reader, struct game *game, uint32_t index) {
    struct player *player = &game->players[index];
    g_auto(GStrv) words = reader_words(reader, "player");
    if (!words)
        return false;
    g_autofree char *kind = g_strjoinv(" ", words);
    const bool fills = g_str_equal(kind, "computer fill");
    player->computer = fills || g_str_equal(kind, "computer");
    player->strategy = fills ? STRATEGY_FILL : STRATEGY_NEAREST;
    if (!player->computer && !g_str_equal(kind, "human"))
        return reader_fail(reader, "a player is \"human\" or \"computer\", or \"computer fill\"");
    reader_advance(reader);

    uint64_t lives, speed, wait;
    if (!reader_number(reader, "lives", 1, GAME_MAX_LIVES, &lives) ||
        !reader_number(reader, "speed", 1, GAME_MAX_SPEED, &speed) ||
        !reader_number(reader, "wait", 1, speed_period((uint32_t)speed), &wait))
        return false;
    player->snake.lives = (uint32_t)lives;
    player->snake.speed = (uint32_t)speed;
    player->snake.due = game->tick + wait;
    if (!read_body(reader, game, index) || !read_turns(reader, game, index))
        return false;
    return !fills || (reader_number(reader, "hunger", 0, MAX_TICK, &player->hunger) &&
                      (game->player_count == 2 || read_route(reader, game)));
}

/* The checksum may be left out, so that a position can be written by hand. */
static bool read_checksum(struct line_reader *reader) {
    if (!reader_at(reader, "checksum"))
        return true;
    const unsigned line = reader->number;
    const uint64_t actual = text_checksum(reader->text, (size_t)(reader->start - reader->text));
    uint64_t stated;
    if (!reader_number(reader, "checksum", 0, UINT64_MAX, &stated))
        return false;
    return stated == actual ||
           bad_input(reader->error,
                     "%s:%u: the file is damaged or cut off: it does not match its checksum; if "
                     "you edited it on purpose, delete this line",
                     reader->name, line);
}

static bool read_position(struct line_reader *reader, struct game *game) {
    uint64_t players;
    if (!reader_heading(reader, "board") || !read_grid(reader, game, false) ||
        !reader_number(reader, "tick", 0, MAX_TICK, &game->tick) ||
        !reader_number(reader, "random", 0, UINT64_MAX, &game->random) ||
        !reader_number(reader, "players", 1, GAME_MAX_PLAYERS, &players))
        return false;
    game->player_count = (uint32_t)players;
    for (uint32_t player = 0; player < players; player++)
        if (!read_player(reader, game, player))
            return false;
    return read_checksum(reader) && reader_heading(reader, "end");
}

static struct game *read_text(struct line_reader *reader, const struct game_machinery *machinery) {
    bool is_map = false;
    if (!read_header(reader, &is_map) || (!is_map && !reader_heading(reader, "map")))
        return NULL;
    g_autoptr(Game) game = read_map(reader, machinery);
    if (!game || (!is_map && !read_position(reader, game)))
        return NULL;
    if (reader->line)
        reader_fail(reader, "text after the end of the %s", is_map ? "square map" : "game");
    else if (!is_map && !game_schedule(game))
        failure(reader->error, "%s: out of memory", reader->name);
    else
        return g_steal_pointer(&game);
    return NULL;
}

struct game *game_from_text(const char *name, const char *text,
                            const struct game_machinery *machinery, GError **error) {
    struct line_reader reader = reader_open(name, text, error);
    struct game *game = read_text(&reader, machinery);
    reader_close(&reader);
    return game;
}

struct game *game_from_file(const char *path, const struct game_machinery *machinery,
                            GError **error) {
    g_autofree char *text = text_read_file(path, FILE_MAX_BYTES, error);
    return text ? game_from_text(path, text, machinery, error) : NULL;
}
