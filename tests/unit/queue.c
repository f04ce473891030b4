/* Every queue variant against the known answers, and against a model on random operations. */
#include "kernels/mix.h"
#include "kernels/queue/model/model.h"

#include <glib.h>

/* A linear queue takes many minutes over the larger vectors, which `-m thorough` includes. */
static const double most_work_times_size = 1e9;

static void test_vectors(gconstpointer data) {
    const struct queue_variant *variant = data;
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents("tests/data/queue.csv", &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", 0);
    g_assert_cmpstr(lines[0], ==, "size,steps,seed,max_period,work,checksum");
    g_assert_cmpuint(g_strv_length(lines), ==, 10);

    for (char **line = lines + 1; *line; line++) {
        enum { SIZE, STEPS, SEED, MAX_PERIOD, WORK, CHECKSUM, COLUMNS };
        g_auto(GStrv) fields = g_strsplit(*line, ",", 0);
        uint64_t row[COLUMNS];
        for (size_t column = 0; column < COLUMNS; column++)
            row[column] = g_ascii_strtoull(fields[column], NULL, 0);
        if (variant->linear && !g_test_thorough() &&
            (double)(row[WORK] * row[SIZE]) > most_work_times_size)
            continue;

        const struct queue_model model = {
            .size = row[SIZE], .max_period = row[MAX_PERIOD], .seed = row[SEED]};
        struct queue *queue = queue_model_fill(&model, variant);
        struct queue_tally tally = {0};
        variant->advance(queue, row[STEPS] / 3, &tally); /* stopping on the way changes nothing */
        variant->advance(queue, row[STEPS], &tally);
        g_assert_cmpuint(tally.updates, ==, row[WORK]);
        g_assert_cmphex(tally.checksum, ==, row[CHECKSUM]);
        variant->destroy(queue);
    }
}

/* A queue and its model: an array in order of arrival, searched whole for the earliest entry. */
struct pair {
    const struct queue_variant *variant;
    struct queue *queue;
    GArray *model;
    uint64_t last_due, random;
    uint32_t pushes;
};

static struct pair pair_create(const struct queue_variant *variant, uint64_t seed) {
    return (struct pair){.variant = variant,
                         .queue = variant->create(),
                         .model = g_array_new(false, false, sizeof(struct queue_entry)),
                         .random = mix(seed)};
}

static void pair_destroy(struct pair *pair) {
    pair->variant->destroy(pair->queue);
    g_array_unref(pair->model);
}

static uint64_t draw(struct pair *pair) {
    return mix(pair->random++);
}

static struct queue_entry *model_at(const struct pair *pair, size_t index) {
    return &g_array_index(pair->model, struct queue_entry, index);
}

static struct queue_entry *model_earliest(const struct pair *pair) {
    struct queue_entry *earliest = NULL;
    for (size_t index = 0; index < pair->model->len; index++) {
        if (!earliest || model_at(pair, index)->due < earliest->due)
            earliest = model_at(pair, index);
    }
    return earliest;
}

static struct queue_entry model_take(struct pair *pair, const struct queue_entry *earliest) {
    const struct queue_entry entry = *earliest;
    g_array_remove_index(pair->model, earliest - model_at(pair, 0));
    pair->last_due = entry.due;
    return entry;
}

/* Up to `bits` bits ahead, or at the same time as an entry that went in earlier. */
static uint64_t draw_due(struct pair *pair, unsigned bits) {
    if (pair->model->len && draw(pair) % 4 == 0)
        return model_at(pair, draw(pair) % pair->model->len)->due;
    const unsigned width = draw(pair) % (bits + 1);
    const uint64_t delay = width ? draw(pair) >> (64 - width) : 0;
    return pair->last_due + MIN(delay, UINT64_MAX - pair->last_due);
}

static void push_both(struct pair *pair, uint64_t due) {
    const unsigned shift = 32 + draw(pair) % 32;
    const struct queue_entry entry = {
        .due = due, .id = UINT32_MAX - pair->pushes++, .period = draw(pair) >> shift | 1};
    g_array_append_val(pair->model, entry);
    g_assert_true(pair->variant->push(pair->queue, entry));
}

static void peek_both(const struct pair *pair) {
    const struct queue_entry *earliest = model_earliest(pair);
    uint64_t due = 0;
    g_assert_cmpint(pair->variant->peek(pair->queue, &due), ==, earliest != NULL);
    if (earliest)
        g_assert_cmpuint(due, ==, earliest->due);
}

static void pop_both(struct pair *pair) {
    const struct queue_entry *earliest = model_earliest(pair);
    struct queue_entry entry = {0};
    g_assert_cmpint(pair->variant->pop(pair->queue, &entry), ==, earliest != NULL);
    if (!earliest)
        return;
    const struct queue_entry expected = model_take(pair, earliest);
    g_assert_cmpuint(entry.due, ==, expected.due);
    g_assert_cmpuint(entry.id, ==, expected.id);
    g_assert_cmpuint(entry.period, ==, expected.period);
}

/* Stops near the earliest due time, often just short of it, where nothing may come out and the
 * queue must go on taking earlier entries. */
static void advance_both(struct pair *pair) {
    const struct queue_entry *earliest = model_earliest(pair);
    const uint64_t near = earliest ? earliest->due : pair->last_due;
    if (near < 2 || near > UINT64_MAX - UINT32_MAX - 2)
        return;
    const uint64_t until = near - 2 + draw(pair) % 5;

    struct queue_tally expected = {.updates = 7, .checksum = draw(pair)};
    struct queue_tally tally = expected;
    for (; earliest && earliest->due <= until; earliest = model_earliest(pair)) {
        struct queue_entry entry = model_take(pair, earliest);
        expected.updates++;
        expected.checksum = expected.checksum * UINT64_C(0x100000001B3) + entry.id + 1;
        entry.due += entry.period;
        g_array_append_val(pair->model, entry);
    }
    pair->variant->advance(pair->queue, until, &tally);
    g_assert_cmpuint(tally.updates, ==, expected.updates);
    g_assert_cmphex(tally.checksum, ==, expected.checksum);
}

/* The queue grows, holds its size, runs empty, and grows again to be destroyed while full. */
static void run_phases(struct pair *pair, unsigned bits) {
    static const struct {
        unsigned operations, pushes_in_100;
    } phases[] = {{900, 80}, {600, 48}, {1400, 20}, {200, 70}};
    for (size_t phase = 0; phase < G_N_ELEMENTS(phases); phase++) {
        for (unsigned operation = 0; operation < phases[phase].operations; operation++) {
            const unsigned choice = draw(pair) % 100;
            if (choice < phases[phase].pushes_in_100)
                push_both(pair, draw_due(pair, bits));
            else if (choice < 96)
                pop_both(pair);
            else
                advance_both(pair);
            peek_both(pair);
        }
    }
}

static void test_random_operations(gconstpointer data) {
    static const uint64_t starts[] = {0, UINT32_MAX - 300, INT64_MAX - 70000, UINT64_MAX - 1000};
    static const unsigned spreads[] = {0, 2, 9, 18, 40, 64};
    for (size_t start = 0; start < G_N_ELEMENTS(starts); start++) {
        for (size_t spread = 0; spread < G_N_ELEMENTS(spreads); spread++) {
            struct pair pair = pair_create(data, 100 * start + spread);
            peek_both(&pair);
            pop_both(&pair);
            push_both(&pair, starts[start]);
            pop_both(&pair);
            run_phases(&pair, spreads[spread]);
            pair_destroy(&pair);
        }
    }
}

/* One entry for each value of each byte of the due time leaves a radix queue at its most spread. */
static void test_scattered_times(gconstpointer data) {
    struct pair pair = pair_create(data, 1);
    push_both(&pair, UINT64_MAX);
    for (unsigned shift = 0; shift < 64; shift += 8) {
        for (uint64_t byte = 0; byte < 256; byte++)
            push_both(&pair, byte << shift);
    }
    push_both(&pair, UINT64_MAX);
    while (pair.model->len)
        pop_both(&pair);
    g_assert_cmpuint(pair.last_due, ==, UINT64_MAX);
    pop_both(&pair);
    pair_destroy(&pair);
}

static void test_table(gconstpointer data) {
    const struct queue_variant *variant = data;
    g_assert_true(queue_variant_named(variant->name) == variant);
    g_assert_null(queue_variant_named("no such queue"));
    variant->destroy(NULL);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    static const struct {
        const char *name;
        GTestDataFunc run;
    } tests[] = {{"table", test_table},
                 {"vectors", test_vectors},
                 {"random-operations", test_random_operations},
                 {"scattered-times", test_scattered_times}};
    for (const struct queue_variant *const *variant = queue_variants; *variant; variant++) {
        for (size_t test = 0; test < G_N_ELEMENTS(tests); test++) {
            g_autofree char *path =
                g_strdup_printf("/queue/%s/%s", (*variant)->name, tests[test].name);
            g_test_add_data_func(path, *variant, tests[test].run);
        }
    }
    return g_test_run();
}
