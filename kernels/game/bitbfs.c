/* Breadth-first search back from the fruit, on rows of bits in vectors.
 *
 * The board is dealt out, like cards, over a small grid of vectors of 8 lanes of 16 bits: cell
 * (x, y) is in the vector at row y % rows and column x % columns, lane y / rows, bit x / columns.
 * A cell's neighbours are then the same bit of the neighbouring vectors, and only the edges of the
 * grid need a shift. With even numbers of rows and columns, each vector holds one colour of the
 * chessboard. A path changes colour at every step, so a step computes half of the vectors from the
 * other half, in place. Up to 32 by 32 cells, that is four vectors a step. */
#include "kernels/game/engine/lines.h"
#include "kernels/game/game.h"

enum { LANES = 8, LANE_BITS = 16, SMALL_ROWS = 4, SMALL_COLUMNS = 2 };

typedef uint16_t bits __attribute__((vector_size(16)));
typedef uint64_t halves __attribute__((vector_size(16)));

/* Where a cell is in a plane of vectors. */
struct place {
    uint16_t lane; /* counted through the whole plane */
    uint16_t bit;
};

struct pilot {
    uint32_t rows, columns;
    uint64_t changes; /* how many of the game's are in the planes */
    struct place *places;
    bits *open, *fruit, *reached;
};

static void destroy(struct pilot *pilot) {
    if (!pilot)
        return;
    free(pilot->places);
    free(pilot->open);
    free(pilot);
}

static struct pilot *create(const struct game *game) {
    struct pilot *pilot = lines_allocate(sizeof *pilot);
    if (!pilot)
        return NULL;
    const uint32_t size = game->size;
    const uint32_t columns = 2 * ((size - 1) / (2 * LANE_BITS) + 1);
    const uint32_t rows =
        columns == SMALL_COLUMNS ? SMALL_ROWS : 2 * ((size - 1) / (2 * LANES) + 1);
    pilot->rows = rows;
    pilot->columns = columns;
    pilot->places = lines_allocate(sizeof *pilot->places * size * size);
    pilot->open = lines_allocate(3 * sizeof(bits) * rows * columns);
    if (!pilot->places || !pilot->open) {
        destroy(pilot);
        return NULL;
    }
    pilot->fruit = pilot->open + rows * columns;
    pilot->reached = pilot->fruit + rows * columns;
    for (uint32_t y = 0; y < size; y++)
        for (uint32_t x = 0; x < size; x++)
            pilot->places[y * size + x] = (struct place){
                .lane = (uint16_t)((y % rows * columns + x % columns) * LANES + y / rows),
                .bit = (uint16_t)(1u << x / columns),
            };
    return pilot;
}

static inline void set_bit(bits *plane, struct place place, bool value) {
    uint16_t *lane = (uint16_t *)plane + place.lane;
    *lane = (uint16_t)((*lane & ~place.bit) | (place.bit & -value));
}

static inline void note_cell(struct pilot *pilot, const struct game *game, uint32_t cell) {
    const enum thing thing = game->cells[cell];
    set_bit(pilot->open, pilot->places[cell], !thing_is_obstacle(thing));
    set_bit(pilot->fruit, pilot->places[cell], thing_is_fruit(thing));
}

static void catch_up(struct pilot *pilot, const struct game *game) {
    if (game->changes - pilot->changes > GAME_JOURNAL_LENGTH)
        for (uint32_t cell = 0; cell < game->size * game->size; cell++)
            note_cell(pilot, game, cell);
    else
        for (uint64_t change = pilot->changes; change < game->changes; change++)
            note_cell(pilot, game, game->journal[change % GAME_JOURNAL_LENGTH]);
    pilot->changes = game->changes;
}

/* Indices from 8 on pick a zero. */
#ifdef __clang__
#define SHUFFLE(vector, ...) __builtin_shufflevector(vector, (bits){0}, __VA_ARGS__)
#else
#define SHUFFLE(vector, ...) __builtin_shuffle(vector, (bits){0}, (bits){__VA_ARGS__})
#endif

static inline bool any(bits vector) {
    return (((halves)vector)[0] | ((halves)vector)[1]) != 0;
}

/* The functions below are inlined with the colour, and the small grid's shape, as constants. */
#define INLINED static inline __attribute__((always_inline))

struct shape {
    uint32_t rows, columns;
};

/* A cell is reached if it is open and next to one that is. Does that for every other vector of a
 * row, from column `first` on, and returns the changes. */
INLINED bits spread_row(bits *reached, const bits *open, struct shape shape, uint32_t row,
                        uint32_t first) {
    const size_t width = shape.columns, last_row = shape.rows - 1;
    bits *here = reached + row * width;
    const bits *above = reached + (row > 0 ? row - 1 : last_row) * width;
    const bits *below = reached + (row < last_row ? row + 1 : 0) * width;
    bits changed = {0}, left = first ? here[0] : here[width - 1] << 1;
    for (size_t pair = 0; pair < width / 2; pair++) {
        const size_t at = 2 * pair + first;
        const bits right = at + 1 < width ? here[at + 1] : here[0] >> 1;
        const bits up = row > 0 ? above[at] : SHUFFLE(above[at], 8, 0, 1, 2, 3, 4, 5, 6);
        const bits down = row < last_row ? below[at] : SHUFFLE(below[at], 1, 2, 3, 4, 5, 6, 7, 8);
        const bits now = (left | right | up | down) & open[row * width + at];
        changed |= now ^ here[at];
        here[at] = now;
        left = right;
    }
    return changed;
}

INLINED bits spread(bits *restrict reached, const bits *restrict open, struct shape shape,
                    uint32_t colour) {
    bits changed = spread_row(reached, open, shape, 0, colour);
    for (uint32_t row = 1; row < shape.rows - 1; row += 2)
        changed |= spread_row(reached, open, shape, row, colour ^ 1) |
                   spread_row(reached, open, shape, row + 1, colour);
    return changed | spread_row(reached, open, shape, shape.rows - 1, colour ^ 1);
}

/* Starts from the fruit of one colour. False if there is none. */
INLINED bool sow(bits *restrict reached, const bits *restrict fruit, struct shape shape,
                 uint32_t colour) {
    bits sown = {0};
    for (uint32_t row = 0; row < shape.rows; row++)
        for (uint32_t column = 0; column < shape.columns; column++) {
            const uint32_t at = row * shape.columns + column;
            reached[at] = (row + column) % 2 == colour ? fruit[at] : (bits){0};
            sown |= reached[at];
        }
    return any(sown);
}

/* The first of the cells beside the head that has been reached, or DIRECTION_COUNT. */
INLINED enum direction first_reached(const bits *reached, const struct place *goals) {
    for (enum direction move = 0; move < DIRECTION_COUNT; move++)
        if (((const uint16_t *)reached)[goals[move].lane] & goals[move].bit)
            return move;
    return DIRECTION_COUNT;
}

/* The goals all have one colour. Fruit of that colour is an even number of steps from them and the
 * rest an odd number, so each colour gets a search of its own, and the two can never tie. */
INLINED enum direction nearest(const struct pilot *pilot, struct shape shape,
                               const struct place *goals, uint32_t goal_colour) {
    bits *restrict reached = pilot->reached;
    enum direction best = DIRECTION_COUNT;
    uint32_t shortest = UINT32_MAX;
#pragma GCC unroll 2
    for (uint32_t odd = 0; odd < 2; odd++) {
        if (!sow(reached, pilot->fruit, shape, goal_colour ^ odd))
            continue;
        if (odd)
            spread(reached, pilot->open, shape, goal_colour);
        for (uint32_t distance = odd; distance < shortest; distance += 2) {
            const enum direction move = first_reached(reached, goals);
            if (move != DIRECTION_COUNT) {
                best = move;
                shortest = distance;
                break;
            }
            spread(reached, pilot->open, shape, goal_colour ^ 1);
            if (!any(spread(reached, pilot->open, shape, goal_colour)))
                break;
        }
    }
    return best;
}

static enum direction search(struct pilot *pilot, const struct game *game, uint32_t head,
                             unsigned moves) {
    catch_up(pilot, game);
    struct place goals[DIRECTION_COUNT];
    for (enum direction move = 0; move < DIRECTION_COUNT; move++) {
        goals[move] = pilot->places[game_neighbour(game, head, move)];
        goals[move].bit &= (uint16_t)(0u - (moves >> move & 1));
    }

    const bool colour = (head % game->size + head / game->size + 1) % 2;
    const struct shape shape = {pilot->rows, pilot->columns}, small = {SMALL_ROWS, SMALL_COLUMNS};
    if (shape.columns == SMALL_COLUMNS)
        return colour ? nearest(pilot, small, goals, 1) : nearest(pilot, small, goals, 0);
    return colour ? nearest(pilot, shape, goals, 1) : nearest(pilot, shape, goals, 0);
}

const struct game_variant game_bitbfs = {
    .name = "bitbfs",
    .summary = "breadth-first search on rows of bits, in vectors",
    .create = create,
    .destroy = destroy,
    .search = search,
};
