/* Pictures of the ocean and its census, taken in a run of their own. */
#include "drivers/ocean/observe.h"

#include "common/csv.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

enum { PICTURE_SIDE = 512, TEXT_SIDE = 128 };

#define NEVER UINT64_MAX

enum kind { KIND_FISH, KIND_SHARKS, KIND_EMPTY, KINDS };

static const struct {
    const char *name;
    char letter;
    uint8_t colour[3];
} kinds[KINDS] = {
    [KIND_FISH] = {"fish", 'f', {0x56, 0xb4, 0xe9}},
    [KIND_SHARKS] = {"sharks", 'S', {0xd5, 0x5e, 0x00}},
    [KIND_EMPTY] = {"empty", '.', {0x0b, 0x1d, 0x33}},
};

struct observer {
    struct ocean *ocean;
    const struct ocean_model *model;
    struct shoal_point *point;
    bool fine; /* rank 0 carries on after a failure, since the other ranks do */
};

bool observing(const struct shoal_point *point) {
    return shoal_text(point, "snapshots") || shoal_text(point, "census");
}

bool observe_prepare(struct shoal_point *point) {
    const char *folder = shoal_text(point, "output");
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return shoal_refuse(point, "cannot make the folder %s: %s", folder, g_strerror(errno));
    if (access(folder, W_OK | X_OK) != 0)
        return shoal_refuse(point, "cannot write in %s: %s", folder, g_strerror(errno));
    return true;
}

static void save(struct observer *observer, const char *name, const GString *text) {
    if (ocean_rank(observer->ocean) != 0 || !observer->fine)
        return;
    g_autofree char *path = g_build_filename(shoal_text(observer->point, "output"), name, NULL);
    g_autoptr(GError) cause = NULL;
    if (!g_file_set_contents(path, text->str, (gssize)text->len, &cause))
        observer->fine = shoal_fail(observer->point, "%s", cause->message);
}

static void save_legend(struct observer *observer) {
    g_autoptr(GString) text = g_string_new("name,colour\n");
    for (enum kind kind = 0; kind < KINDS; kind++) {
        const uint8_t *colour = kinds[kind].colour;
        g_string_append_printf(text, "%s,#%02x%02x%02x\n", kinds[kind].name, colour[0], colour[1],
                               colour[2]);
    }
    save(observer, "legend.csv", text);
}

static enum kind kind_of(int8_t cell) {
    return cell > 0 ? KIND_FISH : cell < 0 ? KIND_SHARKS : KIND_EMPTY;
}

static GString *as_pixmap(const struct ocean_view *view, const int8_t *cells) {
    GString *pixmap = g_string_new(NULL);
    g_string_printf(pixmap, "P6\n%" PRIu32 " %" PRIu32 "\n255\n", view->columns, view->rows);
    for (size_t i = 0; i < (size_t)view->columns * view->rows; i++)
        g_string_append_len(pixmap, (const char *)kinds[kind_of(cells[i])].colour, 3);
    return pixmap;
}

static GString *as_text(const struct ocean_view *view, const int8_t *cells) {
    GString *text = g_string_new(NULL);
    for (size_t row = 0; row < view->rows; row++) {
        for (size_t column = 0; column < view->columns; column++)
            g_string_append_c(text, kinds[kind_of(*cells++)].letter);
        g_string_append_c(text, '\n');
    }
    return text;
}

static void save_snapshot(struct observer *observer, const char *suffix, const GString *contents) {
    g_autofree char *name =
        g_strdup_printf("snapshot-%" PRIu64 ".%s", ocean_generation(observer->ocean), suffix);
    save(observer, name, contents);
}

static void take_snapshot(struct observer *observer) {
    const struct ocean_model *model = observer->model;
    const uint64_t side = MAX(model->width, model->height);
    const uint64_t step = (side - 1) / PICTURE_SIDE + 1;
    const struct ocean_view view = {.columns = (uint32_t)((model->width - 1) / step + 1),
                                    .rows = (uint32_t)((model->height - 1) / step + 1),
                                    .step = step};
    g_autofree int8_t *cells = g_new(int8_t, (size_t)view.columns * view.rows);
    ocean_read(observer->ocean, &view, cells);

    g_autoptr(GString) pixmap = as_pixmap(&view, cells);
    save_snapshot(observer, "ppm", pixmap);
    if (side <= TEXT_SIDE) {
        g_autoptr(GString) text = as_text(&view, cells);
        save_snapshot(observer, "txt", text);
    }
}

static void take_census(struct ocean *ocean, GString *table) {
    const struct ocean_census census = ocean_count(ocean, NULL);
    csv_add_count(table, ocean_generation(ocean));
    csv_add_count(table, census.fish);
    csv_add_count(table, census.sharks);
    csv_end_row(table);
}

static uint64_t next_snapshot(char *const *snapshots, uint64_t from) {
    uint64_t next = NEVER;
    for (; *snapshots; snapshots++) {
        const uint64_t generation = g_ascii_strtoull(*snapshots, NULL, 10);
        if (generation >= from)
            next = MIN(next, generation);
    }
    return next;
}

/* Every so many generations, and the last. */
static uint64_t next_census(uint64_t every, uint64_t steps, uint64_t from) {
    if (every == 0 || from > steps)
        return NEVER;
    return MIN((from + every - 1) / every * every, steps);
}

bool observe(struct ocean *ocean, const struct ocean_model *model, struct shoal_point *point) {
    struct observer observer = {ocean, model, point, true};
    const uint64_t every = shoal_count(point, "census"), steps = shoal_count(point, "steps");
    const char *list = shoal_text(point, "snapshots");
    g_auto(GStrv) snapshots = g_strsplit(list ? list : "", ",", -1);
    g_autoptr(GString) table = g_string_new("generation,fish,sharks\n");

    for (uint64_t from = 0;; from = ocean_generation(ocean) + 1) {
        const uint64_t snapshot = next_snapshot(snapshots, from);
        const uint64_t census = next_census(every, steps, from), next = MIN(snapshot, census);
        if (next == NEVER)
            break;
        ocean_advance(ocean, next - ocean_generation(ocean), NULL);
        if (next == snapshot)
            take_snapshot(&observer);
        if (next == census)
            take_census(ocean, table);
    }
    if (every > 0)
        save(&observer, "census.csv", table);
    save_legend(&observer);
    return observer.fine;
}
