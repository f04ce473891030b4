/* Writes the charts' files and runs gnuplot on them. */
#include "analysis/charts/gallery.h"
#include "analysis/shelf.h"
#include "common/error.h"
#include "common/text.h"

#include <errno.h>
#include <glib/gstdio.h>

static const char *const companions[] = {".dat", ".svg", ".pdf", ".png", NULL};
static const char *const *const pictures = companions + 1;
static const struct shelf_kind chart_shelf = {"charts", ".gp", "#", companions};

enum { MOST_AT_ONCE = 8 };

struct drawing {
    struct chart *chart;
    char *trouble;
};

struct studio {
    const struct shelf *shelf;
    char *gnuplot;
    char *folder; /* gnuplot draws here, so that no reader meets half a picture */
};

/* gnuplot quotes the line that it stumbled on, and gives the cause last. */
static char *last_line(char *text) {
    const char *newline = strrchr(g_strchomp(text), '\n');
    return g_strstrip(g_strdup(newline ? newline + 1 : text));
}

static char *run_gnuplot(const struct studio *studio, const char *name) {
    g_autofree char *script = g_strconcat(name, ".gp", NULL), *errors = NULL;
    g_autofree char *base = g_path_get_basename(studio->folder);
    g_autofree char *setting = g_strdup_printf("output_folder = '%s/'", base);
    const char *argv[] = {studio->gnuplot, "--default-settings", "-e", setting, script, NULL};
    g_autoptr(GError) error = NULL;
    int status = 0;
    if (g_spawn_sync(shelf_folder(studio->shelf), (char **)argv, NULL, G_SPAWN_STDOUT_TO_DEV_NULL,
                     NULL, NULL, NULL, &errors, &status, &error) &&
        g_spawn_check_wait_status(status, &error))
        return NULL;
    return errors && *errors ? last_line(errors) : g_strdup(error->message);
}

static void draw(void *item, void *context) {
    struct drawing *drawing = item;
    const struct studio *studio = context;
    const char *name = drawing->chart->name;
    drawing->trouble = run_gnuplot(studio, name);
    for (const char *const *extension = pictures; *extension; extension++) {
        g_autofree char *from = g_strconcat(studio->folder, "/", name, *extension, NULL);
        g_autofree char *to = shelf_path(studio->shelf, name, *extension);
        if (drawing->trouble)
            g_remove(from);
        else if (g_rename(from, to) != 0 && extension == pictures)
            drawing->trouble = g_strdup("it wrote no SVG");
    }
    drawing->chart->drawn = !drawing->trouble;
}

static bool is_drawn(const struct shelf *shelf, const struct chart *chart) {
    for (const char *const *extension = pictures; *extension; extension++) {
        g_autofree char *path = shelf_path(shelf, chart->name, *extension);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            return false;
    }
    return true;
}

static bool holds(const char *path, const GString *data) {
    g_autofree char *bytes = NULL;
    size_t length = 0;
    return g_file_get_contents(path, &bytes, &length, NULL) && length == data->len &&
           memcmp(bytes, data->str, length) == 0;
}

static bool write_chart(struct shelf *shelf, struct chart *chart, GError **error) {
    g_autofree char *script = chart_script(chart), *data = shelf_path(shelf, chart->name, ".dat");
    if (!shelf_put(shelf, chart->name, script, error))
        return false;
    bool same = holds(data, chart->data);
    chart->drawn = same && is_drawn(shelf, chart);
    return same || text_write_file(data, chart->data->str, chart->data->len, error);
}

static void draw_all(struct gallery *gallery, struct studio *studio) {
    g_autofree struct drawing *drawings = g_new0(struct drawing, gallery->charts->len);
    int workers = MIN((int)g_get_num_processors(), MOST_AT_ONCE);
    GThreadPool *pool = g_thread_pool_new(draw, studio, workers, true, NULL);
    for (guint i = 0; i < gallery->charts->len; i++) {
        drawings[i].chart = gallery->charts->pdata[i];
        if (!drawings[i].chart->drawn)
            g_thread_pool_push(pool, &drawings[i], NULL);
    }
    g_thread_pool_free(pool, false, true);
    for (guint i = 0; i < gallery->charts->len; i++) {
        if (drawings[i].trouble && !gallery->trouble)
            gallery->trouble = g_strdup_printf("gnuplot failed on charts/%s.gp: %s",
                                               drawings[i].chart->name, drawings[i].trouble);
        g_free(drawings[i].trouble);
    }
}

bool gallery_draw(struct gallery *gallery, const char *folder, GError **error) {
    g_autoptr(Shelf) shelf = shelf_open(folder, &chart_shelf, error);
    if (!shelf)
        return false;
    bool all_drawn = true;
    for (guint i = 0; i < gallery->charts->len; i++) {
        struct chart *chart = gallery->charts->pdata[i];
        if (!write_chart(shelf, chart, error))
            return false;
        all_drawn &= chart->drawn;
    }
    if (!shelf_sweep(shelf, error))
        return false;
    if (all_drawn)
        return true;

    g_autofree char *gnuplot = g_find_program_in_path("gnuplot");
    if (!gnuplot) {
        gallery->trouble = g_strdup("gnuplot was not found; install it, or run the scripts in "
                                    "charts/ where it is installed");
        return true;
    }
    g_autofree char *work = g_build_filename(shelf_folder(shelf), ".drawing-XXXXXX", NULL);
    if (!g_mkdtemp(work))
        return bad_input(error, "%s: cannot write there: %s", shelf_folder(shelf),
                         g_strerror(errno));
    draw_all(gallery, &(struct studio){shelf, gnuplot, work});
    g_rmdir(work);
    return true;
}
