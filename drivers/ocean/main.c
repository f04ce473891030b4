/* shoal-ocean: one launch of the ocean, under the harness. */
#include "common/csv.h"
#include "common/files.h"
#include "common/number.h"
#include "drivers/ocean/keys.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

static const struct shoal_metric metrics[] = {
    {"fish_count", SHOAL_COUNT, .label = "fish at the end", .help = "fish in the last generation"},
    {"shark_count", SHOAL_COUNT, .label = "sharks at the end",
     .help = "sharks in the last generation"},
    {"isa_used", SHOAL_TEXT, .label = "ISA used", .help = "the ISA that ran"},
    {"halo_used", SHOAL_COUNT, .unit = "rows", .label = "halo used", .help = "the halo that ran"},
    {"setup_seconds", SHOAL_REAL, .unit = "s", .label = "set-up time",
     .help = "the time to draw generation 0, outside the timed part"},
    {"checksum_seconds", SHOAL_REAL, .unit = "s", .label = "checksum time",
     .help = "the time to count and checksum the last generation, outside the timed part"},
    {"rank_columns", SHOAL_COUNT, .label = "columns of ranks",
     .help = "the columns that the ranks stood in; 1 for strips"},
    {0},
};

struct shoal_trial {
    struct ocean_params params;
    struct ocean *ocean;
    uint32_t ranks;
    uint64_t steps;
    double setup_seconds;
};

/* ---- Pictures and the census, taken in a repetition of their own ---- */

enum { PICTURE_SIDE = 512, TEXT_SIDE = 128 };

#define NEVER UINT64_MAX

enum occupant { KIND_FISH, KIND_SHARKS, KIND_EMPTY, KINDS };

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

/* Whether the keys ask for any files. */
static bool observing(const struct shoal_point *point) {
    return shoal_text(point, "snapshots") || shoal_text(point, "census");
}

static bool prepare_folder(struct shoal_point *point) {
    const char *folder = point->keys->output;
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return shoal_refuse(point, "cannot make the folder %s: %s", folder, g_strerror(errno));
    if (access(folder, W_OK | X_OK) != 0)
        return shoal_refuse(point, "cannot write in %s: %s", folder, g_strerror(errno));
    return true;
}

/* `start` is a pattern that tells the file of an earlier run from a user's own. */
static void save(struct observer *observer, const char *name, const char *start,
                 const GString *text) {
    if (ocean_rank(observer->ocean) != 0 || !observer->fine)
        return;
    g_autofree char *path = g_build_filename(observer->point->keys->output, name, NULL);
    g_autoptr(GError) cause = NULL;
    if (files_exist(path) && !files_start_with(path, start))
        observer->fine = shoal_fail(observer->point,
                                    "%s is not as the ocean writes it, and is left as it is; "
                                    "choose another folder with output=DIR",
                                    path);
    else if (!g_file_set_contents(path, text->str, (gssize)text->len, &cause))
        observer->fine = shoal_fail(observer->point, "%s", cause->message);
}

static void save_legend(struct observer *observer) {
    g_autoptr(GString) text = g_string_new("name,colour\n");
    for (enum occupant kind = 0; kind < KINDS; kind++) {
        const uint8_t *colour = kinds[kind].colour;
        g_string_append_printf(text, "%s,#%02x%02x%02x\n", kinds[kind].name, colour[0], colour[1],
                               colour[2]);
    }
    save(observer, "legend.csv", "name,colour\\n", text);
}

static enum occupant kind_of(int8_t cell) {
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

static void save_snapshot(struct observer *observer, const char *suffix, const char *start,
                          const GString *contents) {
    g_autofree char *name =
        g_strdup_printf("snapshot-%" PRIu64 ".%s", ocean_generation(observer->ocean), suffix);
    save(observer, name, start, contents);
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
    save_snapshot(observer, "ppm", "P6\\n\\d+ \\d+\\n255\\n", pixmap);
    if (side <= TEXT_SIDE) {
        g_autoptr(GString) text = as_text(&view, cells);
        save_snapshot(observer, "txt", "[fS.]+\\n", text);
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

/* Takes the ocean from generation 0 as far as is asked. Every rank calls it, and rank 0 writes. */
static bool observe(struct shoal_trial *trial, struct shoal_point *point) {
    if (!observing(point))
        return true;
    struct ocean *ocean = trial->ocean;
    struct observer observer = {ocean, &trial->params.model, point, true};
    const uint64_t every = shoal_count(point, "census");
    const char *list = shoal_text(point, "snapshots");
    g_auto(GStrv) snapshots = g_strsplit(list ? list : "", ",", -1);
    g_autoptr(GString) table = g_string_new("generation,fish,sharks\n");

    for (uint64_t from = 0;; from = ocean_generation(ocean) + 1) {
        const uint64_t snapshot = next_snapshot(snapshots, from);
        const uint64_t census = next_census(every, trial->steps, from),
                       next = MIN(snapshot, census);
        if (next == NEVER)
            break;
        ocean_advance(ocean, next - ocean_generation(ocean), NULL);
        if (next == snapshot)
            take_snapshot(&observer);
        if (next == census)
            take_census(ocean, table);
    }
    if (every > 0)
        save(&observer, "census.csv", "generation,fish,sharks\\n", table);
    save_legend(&observer);
    return observer.fine;
}

/* ---- The driver ---- */

static bool variant_at(size_t index, struct shoal_variant *info) {
    const struct ocean_variant *variant = ocean_variants[index];
    if (!variant)
        return false;
    *info = (struct shoal_variant){
        .name = variant->name,
        .summary = variant->summary,
        .parallel = (variant->threaded ? SHOAL_THREADS : SHOAL_SERIAL) |
                    (variant->network ? SHOAL_RANKS : SHOAL_SERIAL),
    };
    return true;
}

static bool supported(struct shoal_point *point) {
    struct ocean_params params;
    return ocean_keys_to_params(point, &params);
}

static void destroy(struct shoal_trial *trial) {
    if (!trial)
        return;
    ocean_destroy(trial->ocean);
    g_free(trial);
}

static double memory_of(const struct shoal_trial *trial) {
    return ocean_memory(&trial->params, trial->ranks);
}

static bool set_up(struct shoal_trial *trial, struct shoal_point *point) {
    if (!ocean_keys_to_params(point, &trial->params))
        return false;
    trial->ocean = ocean_create(&trial->params);
    if (!trial->ocean)
        return shoal_fail(point, "out of memory for an ocean of %s",
                          number_bytes(memory_of(trial)).text);
    const bool writes =
        observing(point) && point->keys->inspect == INSPECT_YES && ocean_rank(trial->ocean) == 0;
    return !writes || prepare_folder(point);
}

static struct shoal_trial *create(struct shoal_point *point) {
    struct shoal_trial *trial = g_new0(struct shoal_trial, 1);
    trial->ranks = (uint32_t)point->keys->ranks;
    trial->steps = shoal_count(point, "steps");
    if (set_up(trial, point))
        return trial;
    destroy(trial);
    return NULL;
}

static double seconds_since(gint64 start) {
    return (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

static bool reset(struct shoal_trial *trial, struct shoal_point *point G_GNUC_UNUSED) {
    const gint64 start = g_get_monotonic_time();
    ocean_reset(trial->ocean);
    trial->setup_seconds = seconds_since(start);
    return true;
}

static void run(struct shoal_trial *trial, struct shoal_probe *probe) {
    ocean_advance(trial->ocean, trial->steps, &probe->kernel);
}

static bool finish(struct shoal_trial *trial, struct shoal_point *point) {
    const struct ocean_params *params = &trial->params;
    const gint64 start = g_get_monotonic_time();
    const struct ocean_census census = ocean_count(trial->ocean, NULL);
    shoal_set_count(point, "checksum", ocean_checksum(trial->ocean));
    shoal_set_count(point, "work", params->model.width * params->model.height * trial->steps);
    shoal_set_real(point, "bytes", ocean_traffic(params) * (double)trial->steps);
    shoal_set_real(point, "working_set", memory_of(trial));

    shoal_set_count(point, "fish_count", census.fish);
    shoal_set_count(point, "shark_count", census.sharks);
    shoal_set_text(point, "isa_used", ocean_stencil_isa(params->stencil));
    const struct ocean_plan plan = ocean_plan(params, trial->ranks);
    shoal_set_count(point, "halo_used", plan.halo);
    shoal_set_count(point, "rank_columns", plan.columns);
    shoal_set_real(point, "setup_seconds", trial->setup_seconds);
    shoal_set_real(point, "checksum_seconds", seconds_since(start));
    return true;
}

static void inspect(struct shoal_trial *trial, struct shoal_probe *probe) {
    run(trial, probe);
    ocean_count(trial->ocean, &probe->kernel);
}

static const struct shoal_workload ocean = {
    .name = "ocean",
    .summary = "fish and sharks on a cellular automaton",
    .work_unit = "cell updates",
    .example = "variant=openmp threads=2 size=2048",
    .keys = ocean_keys,
    .metrics = metrics,
    .default_variant = "serial",
    .variant_at = variant_at,
    .resolve = ocean_keys_resolve,
    .supported = supported,
    .create = create,
    .destroy = destroy,
    .reset = reset,
    .run = run,
    .finish = finish,
    .inspect = inspect,
    .observe = observe,
};

int main(int argc, char **argv) {
    return shoal_main(&ocean, argc, argv);
}
