/* Writes the charts' files and runs gnuplot on them. */
#include "analysis/charts/draw.h"

#include "analysis/charts/glyphs.h"
#include "analysis/document/generated.h"
#include "common/error.h"
#include "common/text.h"

#include <errno.h>
#include <glib/gstdio.h>

static const char *const companions[] = {".dat",        ".svg",        ".pdf",        ".png",
                                         ".column.pdf", ".column.svg", ".column.png", NULL};
static const char *const *const pictures = companions + 1;
static const struct generated_kind chart_files = {"charts", ".gp", "#", companions};

enum { MOST_AT_ONCE = 8 };

struct drawing {
    struct chart *chart;
    char *trouble;
};

struct plotter {
    const struct generated *files;
    char *gnuplot;
    char *folder; /* gnuplot draws here, so that no reader meets half a picture */
};

/* gnuplot quotes the line that it stumbled on, and gives the cause last. */
static char *last_line(char *text) {
    const char *newline = strrchr(g_strchomp(text), '\n');
    return g_strstrip(g_strdup(newline ? newline + 1 : text));
}

static char *run_gnuplot(const struct plotter *plotter, const char *name) {
    g_autofree char *script = g_strconcat(name, ".gp", NULL), *errors = NULL;
    g_autofree char *base = g_path_get_basename(plotter->folder);
    g_autofree char *setting = g_strdup_printf("output_folder = '%s/'", base);
    const char *argv[] = {plotter->gnuplot, "--default-settings", "-e", setting, script, NULL};
    g_autoptr(GError) error = NULL;
    int status = 0;
    if (g_spawn_sync(generated_folder(plotter->files), (char **)argv, NULL,
                     G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL, &errors, &status, &error) &&
        g_spawn_check_wait_status(status, &error))
        return NULL;
    return errors && *errors ? last_line(errors) : g_strdup(error->message);
}

static void draw(void *item, void *context) {
    struct drawing *drawing = item;
    const struct plotter *plotter = context;
    const char *name = drawing->chart->name;
    drawing->trouble = run_gnuplot(plotter, name);
    for (const char *const *extension = pictures; *extension; extension++) {
        g_autofree char *from = g_strconcat(plotter->folder, "/", name, *extension, NULL);
        g_autofree char *to = generated_path(plotter->files, name, *extension);
        if (drawing->trouble)
            g_remove(from);
        else if (g_rename(from, to) != 0 && extension == pictures)
            drawing->trouble = g_strdup("it wrote no SVG");
    }
    drawing->chart->drawn = !drawing->trouble;
}

static bool is_drawn(const struct generated *files, const struct chart *chart) {
    for (const char *const *extension = pictures; *extension; extension++) {
        g_autofree char *path = generated_path(files, chart->name, *extension);
        const char *needless = chart->raster ? ".column.svg" : ".column.png";
        if (!g_str_equal(*extension, needless) && !g_file_test(path, G_FILE_TEST_EXISTS))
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

static bool write_chart(struct generated *files, struct chart *chart, GError **error) {
    g_autofree char *script = chart_script(chart),
                    *data = generated_path(files, chart->name, ".dat");
    if (!generated_put(files, chart->name, script, error))
        return false;
    bool same = holds(data, chart->data);
    chart->drawn = same && is_drawn(files, chart);
    return same || text_write_file(data, chart->data->str, chart->data->len, error);
}

static void draw_all(struct charts *charts, struct plotter *plotter) {
    g_autofree struct drawing *drawings = g_new0(struct drawing, charts->all->len);
    int workers = MIN((int)g_get_num_processors(), MOST_AT_ONCE);
    GThreadPool *pool = g_thread_pool_new(draw, plotter, workers, true, NULL);
    for (guint i = 0; i < charts->all->len; i++) {
        drawings[i].chart = charts->all->pdata[i];
        if (!drawings[i].chart->drawn)
            g_thread_pool_push(pool, &drawings[i], NULL);
    }
    g_thread_pool_free(pool, false, true);
    for (guint i = 0; i < charts->all->len; i++) {
        if (drawings[i].trouble && !charts->trouble)
            charts->trouble = g_strdup_printf("gnuplot failed on charts/%s.gp: %s",
                                              drawings[i].chart->name, drawings[i].trouble);
        g_free(drawings[i].trouble);
    }
}

bool charts_draw(struct charts *charts, const char *folder, GError **error) {
    g_autoptr(Generated) files = generated_open(folder, &chart_files, error);
    if (!files)
        return false;
    g_autoptr(GHashTable) glyphs = g_hash_table_new(NULL, NULL);
    bool all_drawn = true, lacks_fonts = false;
    for (guint i = 0; i < charts->all->len; i++) {
        struct chart *chart = charts->all->pdata[i];
        lacks_fonts |= chart_add_stand_ins(chart, glyphs);
        if (!write_chart(files, chart, error))
            return false;
        all_drawn &= chart->drawn;
    }
    if (lacks_fonts)
        message("No installed font has some characters of the labels, so PDF and PNG charts show "
                "numbers in their place. The captions explain them.");
    if (!generated_sweep(files, error))
        return false;
    if (all_drawn)
        return true;

    g_autofree char *gnuplot = g_find_program_in_path("gnuplot");
    if (!gnuplot) {
        charts->trouble = g_strdup("gnuplot was not found; install it, or run the scripts in "
                                   "charts/ where it is installed");
        return true;
    }
    g_autofree char *work = g_build_filename(generated_folder(files), ".drawing-XXXXXX", NULL);
    if (!g_mkdtemp(work))
        return bad_input(error, "%s: cannot write there: %s", generated_folder(files),
                         g_strerror(errno));
    draw_all(charts, &(struct plotter){files, gnuplot, work});
    g_rmdir(work);
    return true;
}
