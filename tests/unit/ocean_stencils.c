/* Every stencil that runs here, and the 512-bit code without its ISA, against the rules. */
#include "kernels/ocean/stencils/stencil.h"
#include "tests/support/ocean_cases.h"

#include <glib.h>
#include <string.h>

extern const struct ocean_stencil ocean_bytes_wide, ocean_bits_wide;

static const struct ocean_model defaults = {.width = 515,
                                            .height = 5,
                                            .fish_breeding_age = 2,
                                            .shark_breeding_age = 3,
                                            .fish_lifespan = 10,
                                            .shark_lifespan = 20};

/* Under `defaults`: f and s are a generation too young to breed, F and S just old enough. */
static const struct rule {
    const char *why, *neighbours;
    int8_t cell, next;
} rules[] = {
    {"four fish, three of age, breed", "FFFf....", 0, 1},
    {"three fish do not", "FFF.....", 0, 0},
    {"nor do seven with two of age", "FFfffff.", 0, 0},
    {"eight fish breed", "FFFFFFFF", 0, 1},
    {"three sharks do not stop them", "FFFfSSS.", 0, 1},
    {"four sharks do", "FFFFssss", 0, 0},
    {"four sharks, three of age, breed", "SSSs....", 0, -1},
    {"three sharks do not", "SSS.....", 0, 0},
    {"nor do seven with two of age", "SSsssss.", 0, 0},
    {"eight sharks breed", "SSSSSSSS", 0, -1},
    {"three fish do not stop them", "SSSsFFF.", 0, -1},
    {"four fish do", "SSSSffff", 0, 0},
    {"four of each leave it empty", "SSSSFFFF", 0, 0},
    {"a lone fish ages", "........", 1, 2},
    {"a fish reaches its lifespan", "........", 9, 10},
    {"and then dies", "........", 10, 0},
    {"even among breeders", "FFFF....", 10, 0},
    {"a fish survives four sharks", "SSss....", 5, 6},
    {"but not five", "sssss...", 5, 0},
    {"a fish survives seven fish", "FFFffff.", 5, 6},
    {"and a shark beside them", "FFFffffS", 5, 6},
    {"but not eight", "FFFFffff", 5, 0},
    {"a lone shark ages", "........", -1, -2},
    {"a shark reaches its lifespan", "........", -19, -20},
    {"and then dies", "........", -20, 0},
    {"a shark survives five sharks", "SSSss...", -7, -8},
    {"starves among six", "SSSsss..", -7, 0},
    {"and among eight", "SSSSssss", -7, 0},
    {"but not with one fish", "SSSssssf", -7, -8},
    {"a shark survives eight fish", "FFFFFFFF", -7, -8},
};

static struct ocean *create(const struct ocean_stencil *stencil, struct ocean_model model) {
    struct ocean *ocean =
        ocean_create(&(struct ocean_params){model, &ocean_serial, stencil, 1, 0, OCEAN_STRIPS});
    g_assert_nonnull(ocean);
    ocean_reset(ocean);
    return ocean;
}

static void write_all(struct ocean *ocean, const struct ocean_model *model, const int8_t *cells) {
    for (uint64_t y = 0; y < model->height; y++)
        ocean_write_row(ocean, y, cells + y * model->width);
}

static int cell_at(struct ocean *ocean, uint32_t x, uint32_t y) {
    int8_t cell = 0;
    ocean_read(ocean, &(struct ocean_view){x, y, 1, 1, 1}, &cell);
    return cell;
}

static bool doomed(uint64_t seed, uint64_t generation, uint32_t x, uint32_t y) {
    const uint64_t key = mix(mix(mix(seed) ^ generation) ^ y);
    uint32_t set = 0;
    for (uint32_t j = 0; j < 5; j++)
        set += draw(key, 5 * (x / 32) + j) >> x % 32 & 1;
    return set == 5;
}

static int8_t neighbour_of(char letter) {
    static const int8_t cells[] = {['f'] = 1, ['F'] = 2, ['s'] = -2, ['S'] = -3};
    return cells[(unsigned char)letter];
}

/* The neighbours go round the cell, starting from its `turn`th side or corner. */
static void check_rule(const struct ocean_stencil *stencil, const struct rule *rule, uint32_t x,
                       uint32_t y, uint32_t turn) {
    static const int ring[8][2] = {{-1, -1}, {0, -1}, {1, -1}, {1, 0},
                                   {1, 1},   {0, 1},  {-1, 1}, {-1, 0}};
    struct ocean_model model = defaults;
    while (doomed(model.seed, 1, x, y))
        model.seed++;
    g_autofree int8_t *cells = g_new0(int8_t, model.width * model.height);
    cells[y * model.width + x] = rule->cell;
    for (uint32_t i = 0; i < 8; i++) {
        const int *to = ring[(i + turn) % 8];
        const uint64_t row = (y + model.height + to[1]) % model.height;
        cells[row * model.width + (x + model.width + to[0]) % model.width] =
            neighbour_of(rule->neighbours[i]);
    }
    struct ocean *ocean = create(stencil, model);
    write_all(ocean, &model, cells);
    ocean_advance(ocean, 1, NULL);
    if (cell_at(ocean, x, y) != rule->next)
        g_error("%s: %d at (%u,%u), turn %u", rule->why, cell_at(ocean, x, y), x, y, turn);
    ocean_destroy(ocean);
}

static void test_thresholds(const void *stencil) {
    static const uint32_t columns[] = {0, 31, 32, 255, 256, 511, 512, 514};
    for (size_t rule = 0; rule < G_N_ELEMENTS(rules); rule++)
        for (uint32_t i = 0; i < G_N_ELEMENTS(columns); i++)
            for (uint32_t turn = 0; turn < 8; turn++)
                check_rule(stencil, &rules[rule], columns[i], i % defaults.height, turn);
}

static bool spares_the_four(uint64_t seed) {
    for (uint64_t g = 1; g <= OCEAN_MAX_AGE; g++)
        if (doomed(seed, g, 1, 1) || doomed(seed, g, 1, 3) || doomed(seed, g, 3, 1) ||
            doomed(seed, g, 3, 3))
            return false;
    return true;
}

/* Four of age 1 around an empty cell: a young one comes a generation after they are of age. */
static void check_ages(const struct ocean_stencil *stencil, uint64_t seed, int species,
                       uint8_t breeding_age, uint8_t lifespan) {
    const struct ocean_model model = {5,        5,       seed, 0, 0, breeding_age, breeding_age,
                                      lifespan, lifespan};
    int8_t cells[5][5] = {0};
    cells[1][1] = cells[1][3] = cells[3][1] = cells[3][3] = (int8_t)species;
    struct ocean *ocean = create(stencil, model);
    write_all(ocean, &model, (const int8_t *)cells);
    for (int generation = 1; generation <= lifespan; generation++) {
        ocean_advance(ocean, 1, NULL);
        g_assert_cmpint(cell_at(ocean, 1, 1), ==,
                        generation < lifespan ? species * (generation + 1) : 0);
        if (generation <= breeding_age)
            g_assert_cmpint(cell_at(ocean, 2, 2), ==, generation == breeding_age ? species : 0);
    }
    ocean_destroy(ocean);
}

static void test_every_age(const void *stencil) {
    uint64_t seed = 0;
    while (!spares_the_four(seed))
        seed++;
    for (int breeding_age = 1; breeding_age <= OCEAN_MAX_AGE; breeding_age++)
        for (int lifespan = 1; lifespan <= OCEAN_MAX_AGE; lifespan += SANITIZED ? 6 : 1) {
            check_ages(stencil, seed, 1, breeding_age, lifespan);
            check_ages(stencil, seed, -1, breeding_age, lifespan);
        }
}

/* A lone row of young sharks can die of nothing else. */
static void test_chance(const void *stencil) {
    struct ocean_model model = defaults;
    model.width = 9000;
    model.seed = 77;
    g_autofree int8_t *row = g_new(int8_t, model.width);
    memset(row, -1, model.width);
    struct ocean *ocean = create(stencil, model);
    ocean_write_row(ocean, 2, row);
    ocean_advance(ocean, 1, NULL);
    ocean_read(ocean, &(struct ocean_view){0, 2, model.width, 1, 1}, row);
    for (uint32_t x = 0; x < model.width; x++)
        g_assert_cmpint(row[x], ==, doomed(model.seed, 1, x, 2) ? 0 : -2);
    g_assert_cmpfloat_with_epsilon(ocean_count(ocean, NULL).sharks / 9000.0, 31 / 32.0, 0.006);
    ocean_destroy(ocean);
}

static void test_full_and_empty_starts(const void *stencil) {
    static const double shares[][2] = {{0, 0}, {1, 0}, {0, 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(shares); i++) {
        struct ocean_model model = defaults;
        model.fish = shares[i][0];
        model.sharks = shares[i][1];
        struct ocean *ocean = create(stencil, model);
        g_assert_cmpuint(ocean_count(ocean, NULL).fish, ==, model.fish * 515 * 5);
        g_assert_cmpuint(ocean_count(ocean, NULL).sharks, ==, model.sharks * 515 * 5);
        ocean_destroy(ocean);
    }
}

/* `plain` takes a minute over the large vectors, so only `-m slow` asks that of the slow builds. */
static void test_vectors(const void *data) {
    const struct ocean_stencil *stencil = data;
    const bool quick = strcmp(stencil->isa, "scalar") != 0 && stencil != &ocean_bytes_wide;
    struct ocean_case vectors[OCEAN_VECTORS];
    g_assert_true(ocean_vectors_read(vectors));
    for (size_t i = 0; i < OCEAN_VECTORS; i++)
        if (g_test_slow() || ocean_case_is_small(&vectors[i]) || (quick && !SANITIZED))
            g_assert_true(ocean_case_holds(
                &vectors[i],
                (struct ocean_params){{0}, &ocean_serial, stencil, 1, 0, OCEAN_STRIPS}));
}

static size_t all_stencils(const struct ocean_stencil *stencils[MOST_STENCILS]) {
    size_t count = ocean_stencils_here(stencils);
    stencils[count++] = &ocean_bytes_wide;
    stencils[count++] = &ocean_bits_wide;
    return count;
}

static void check_random_oceans(uint64_t seeds, uint32_t widest, uint32_t tallest) {
    const struct ocean_stencil *stencils[MOST_STENCILS];
    const size_t count = all_stencils(stencils);
    uint64_t alive = 0;
    for (uint64_t seed = 0; seed < seeds; seed++) {
        const struct ocean_case known = ocean_case_random(seed, widest, tallest);
        const uint32_t halo = 1 + (uint32_t)(mix(seed) % at_most(known.model.height, 20));
        alive += known.census.fish + known.census.sharks > 0;
        for (size_t i = 1; i < count; i++)
            g_assert_true(ocean_case_holds(
                &known,
                (struct ocean_params){{0}, &ocean_serial, stencils[i], 1, halo, OCEAN_STRIPS}));
    }
    g_assert_cmpuint(alive, >, seeds / 2);
}

static void test_random_small(void) {
    check_random_oceans(SANITIZED ? 50 : 200, 600, 12);
    check_random_oceans(SANITIZED ? 100 : 1500, 6, 17); /* in which single rows lack sharks */
}

/* Wide enough for several runs of columns, and tall enough for several bands. */
static void test_random_large(void) {
    check_random_oceans(8, 50000, 4);
    check_random_oceans(3, 5000, 120);
}

static uint64_t after_sharks_are_put_back(const struct ocean_stencil *stencil) {
    struct ocean_model model = defaults;
    model.width = 4;
    model.height = 40;
    model.sharks = 0;
    struct ocean *ocean = create(stencil, model);
    ocean_advance(ocean, 5, NULL);
    ocean_write_row(ocean, 20, (const int8_t[]){-1, -1, -1, -1});
    ocean_advance(ocean, 3, NULL);
    g_assert_cmpuint(ocean_count(ocean, NULL).sharks, >, 0);
    const uint64_t checksum = ocean_checksum(ocean);
    ocean_destroy(ocean);
    return checksum;
}

static void test_sharks_put_back(const void *stencil) {
    g_assert_cmphex(after_sharks_are_put_back(stencil), ==,
                    after_sharks_are_put_back(ocean_stencil_find("plain", "auto")));
}

static void test_view(void) {
    struct ocean_model model = defaults;
    model.width = 4;
    model.height = 3;
    struct ocean *ocean = create(ocean_stencil_find("bits", "auto"), model);
    write_all(ocean, &model, (const int8_t[]){1, 2, 3, 4, -1, -2, -3, -4, 5, 0, -6, 7});
    const int8_t expected[] = {7, 0, -4, -2};
    int8_t seen[4];
    ocean_read(ocean, &(struct ocean_view){.x = 3, .y = 2, .columns = 2, .rows = 2, .step = 2},
               seen);
    g_assert_cmpmem(seen, sizeof seen, expected, sizeof expected);
    ocean_destroy(ocean);
}

/* An ISA may have several builds, which the index tells apart. */
static void add_for(size_t index, const struct ocean_stencil *stencil, const char *name,
                    GTestDataFunc test) {
    g_autofree char *path =
        g_strdup_printf("/ocean/%zu-%s-%s/%s", index, stencil->name, stencil->isa, name);
    g_test_add_data_func(path, stencil, test);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    const struct ocean_stencil *stencils[MOST_STENCILS];
    const size_t count = all_stencils(stencils);
    for (size_t i = 0; i < count; i++) {
        add_for(i, stencils[i], "thresholds", test_thresholds);
        add_for(i, stencils[i], "every-age", test_every_age);
        add_for(i, stencils[i], "chance", test_chance);
        add_for(i, stencils[i], "full-and-empty-starts", test_full_and_empty_starts);
        add_for(i, stencils[i], "sharks-put-back", test_sharks_put_back);
        add_for(i, stencils[i], "vectors", test_vectors);
    }
    g_test_add_func("/ocean/random/small", test_random_small);
    g_test_add_func("/ocean/random/large", test_random_large);
    g_test_add_func("/ocean/view", test_view);
    return g_test_run();
}
