/* The charts of a study: their names and colours, their files, and gnuplot's run on them. */
#include "analysis/charts/charts.h"

#include "analysis/document/generated.h"
#include "common/error.h"
#include "common/format.h"
#include "common/text.h"

#include <errno.h>
#include <glib/gstdio.h>

/* Filled and open markers take turns, so that lines can be told apart in grey. */
static const int markers[PALETTE_SIZE] = {7, 5, 9, 13, 6, 4, 8, 12};

static gboolean names_equal(const void *a, const void *b) {
    return g_strcmp0(a, b) == 0;
}

static const char *variant_of(const struct entry *entry) {
    const char *variant = entry->point->keys.variant;
    return variant ? variant : "";
}

/* Variants named after their kind of parallelism have the same colour in every report. */
static void order_variants(struct charts *charts, const struct section *section, bool named) {
    GPtrArray *names = g_hash_table_lookup(charts->variants, section->experiment->workload);
    if (!names) {
        names = g_ptr_array_new();
        g_ptr_array_set_size(names, PALETTE_SIZE);
        g_hash_table_insert(charts->variants, section->experiment->workload, names);
    }
    for (guint i = 0; i < section->points->entries->len; i++) {
        char *variant = (char *)variant_of(section->points->entries->pdata[i]);
        enum parallel parallel = PARALLEL_SERIAL;
        guint free_place = 0;
        if (named && parallel_from_name(variant, &parallel))
            names->pdata[parallel] = variant;
        else if (named || g_ptr_array_find_with_equal_func(names, variant, names_equal, NULL))
            continue;
        else if (g_ptr_array_find(names, NULL, &free_place))
            names->pdata[free_place] = variant;
        else if (names->len < PALETTE_SIZE * PALETTE_SIZE)
            g_ptr_array_add(names, variant);
    }
}

struct style charts_variant_style(const struct charts *charts, const struct entry *entry) {
    /* Okabe and Ito's colours, with wine for their yellow, which is too pale for a line. */
    static const char *const colours[PALETTE_SIZE] = {"#000000", "#0072B2", "#E69F00", "#009E73",
                                                      "#D55E00", "#56B4E9", "#CC79A7", "#661100"};
    GPtrArray *names = g_hash_table_lookup(charts->variants, entry->section->experiment->workload);
    guint index = 1;
    if (*variant_of(entry))
        g_ptr_array_find_with_equal_func(names, variant_of(entry), names_equal, &index);
    return (struct style){colours[index % PALETTE_SIZE], 1,
                          markers[(index + index / PALETTE_SIZE) % PALETTE_SIZE]};
}

struct style other_style(guint index) {
    /* Paul Tol's muted colours, dark and light in turn. */
    static const char *const colours[PALETTE_SIZE] = {"#332288", "#CC6677", "#117733", "#88CCEE",
                                                      "#882255", "#999933", "#AA4499", "#44AA99"};
    return (struct style){colours[index % PALETTE_SIZE], 1,
                          markers[(index + index / PALETTE_SIZE) % PALETTE_SIZE]};
}

struct charts *charts_create(const struct study *study) {
    struct charts *charts = g_new(struct charts, 1);
    *charts = (struct charts){
        .all = g_ptr_array_new_with_free_func((GDestroyNotify)chart_destroy),
        .names = g_hash_table_new(g_str_hash, g_str_equal),
        .variants =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
    };
    guint shown = MIN(study->sections->len, MOST_SECTIONS);
    for (guint s = 0; s < shown; s++)
        order_variants(charts, study->sections->pdata[s], true);
    for (guint s = 0; s < shown; s++)
        order_variants(charts, study->sections->pdata[s], false);
    return charts;
}

void charts_destroy(struct charts *charts) {
    if (!charts)
        return;
    g_hash_table_unref(charts->names);
    g_hash_table_unref(charts->variants);
    g_ptr_array_unref(charts->all);
    g_free(charts->trouble);
    g_free(charts);
}

static struct chart *add_chart(struct charts *charts, const char *stem, const char *script,
                               const char *heading, const struct own_chart *own) {
    g_autofree char *name = g_strdup(stem);
    for (unsigned copy = 2; g_hash_table_contains(charts->names, name); copy++) {
        g_free(name);
        name = g_strdup_printf("%s-%u", stem, copy);
    }
    struct chart *chart = chart_create(name, script, heading, own);
    g_hash_table_add(charts->names, chart->name);
    g_ptr_array_add(charts->all, chart);
    return chart;
}

struct chart *charts_add(struct charts *charts, const struct section *section, const char *subject,
                         const char *script, const char *title) {
    g_autofree char *name = g_strdup_printf("%s-%s", section->slug, subject);
    g_autofree char *heading = g_strdup_printf("%s: %s", section->title, title);
    struct chart *chart = add_chart(charts, name, script, heading, NULL);
    chart->section = section;
    return chart;
}

struct chart *charts_add_of(struct charts *charts, const struct view *view, const char *subject,
                            const char *script, const char *title) {
    if (!view->chart)
        return charts_add(charts, view->section, subject, script, title);
    const char *name = view->chart->name;
    const bool is_plain =
        g_regex_match_simple("^\\w[\\w-]{0,79}$", name, G_REGEX_RAW, 0) && g_str_is_ascii(name);
    g_autofree char *stem = is_plain ? g_strdup(name) : name_to_slug(name);
    return add_chart(charts, stem, script, title, view->chart);
}

static bool is_said(const struct document *document, const char *sentence) {
    for (guint i = 0; i < document->blocks->len; i++) {
        const struct document_block *block = document->blocks->pdata[i];
        if (block->kind == BLOCK_FIGURE && strstr(block->text, sentence))
            return true;
    }
    return false;
}

void chart_add_figure(const struct chart *chart, struct document *document, bool is_titled) {
    const char *title = chart->own ? chart->own->title : is_titled ? chart->section->title : NULL;
    const char *mark = !title                                                  ? ""
                       : !chart->own                                           ? ": "
                       : g_regex_match_simple("[.?!]$", title, G_REGEX_RAW, 0) ? " "
                                                                               : ". ";
    g_autoptr(GString) caption = g_string_new(chart->caption->str);
    for (guint i = 0; i < chart->hints->len; i++)
        if (!is_said(document, chart->hints->pdata[i]))
            g_string_append_printf(caption, " %s", (const char *)chart->hints->pdata[i]);
    struct document_block *figure =
        document_add(document, BLOCK_FIGURE, "%s%s%s", title ? title : "", mark, caption->str);
    figure->chart = g_strdup(chart->name);
    figure->raster = chart->raster;
    figure->width = chart->width;
}

/* Labels that no installed font can show */

/* Without fontconfig's tools, only what Shoal itself writes is trusted. */
static bool has_glyph(gunichar c, GHashTable *known) {
    void *key = GUINT_TO_POINTER(c);
    if (c < 0x100 || c == u'–' || c == u'…')
        return true;
    if (!g_hash_table_contains(known, key)) {
        g_autofree char *command = g_strdup_printf("fc-list -q :scalable=true:charset=%x", c);
        int status = 1;
        g_spawn_command_line_sync(command, NULL, NULL, &status, NULL);
        g_hash_table_insert(known, key, status == 0 ? key : NULL);
    }
    return g_hash_table_lookup(known, key);
}

/* NULL if the statement lacks nothing. */
static char *with_stand_ins(const char *statement, GPtrArray *words, GHashTable *known) {
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *c = statement, *end = c; *c; c = end) {
        while (*end && !has_glyph(g_utf8_get_char(end), known))
            end = g_utf8_next_char(end);
        if (end == c) {
            end = g_utf8_next_char(c);
            g_string_append_len(out, c, end - c);
            continue;
        }
        g_autofree char *word = g_strndup(c, (size_t)(end - c));
        guint index = words->len;
        if (!g_ptr_array_find_with_equal_func(words, word, g_str_equal, &index))
            g_ptr_array_add(words, g_steal_pointer(&word));
        g_string_append_printf(out, "[%u]", index + 1);
    }
    return g_str_equal(out->str, statement) ? NULL : g_strdup(out->str);
}

/* Pango draws a missing character as a box of digits, and under gnuplot that box covers the whole
 * chart. So the PNG and PDF get a number in the place of such a word, which the caption explains.
 * The SVG keeps it, for the reader's fonts. `known` remembers the characters that were looked up.
 * Returns whether there was such a word. */
static bool add_stand_ins(struct chart *chart, GHashTable *known) {
    if (g_str_is_ascii(chart->settings->str))
        return false;
    g_auto(GStrv) statements = g_regex_split_simple("(?<!\\\\)\\n", chart->settings->str, 0, 0);
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) changed = g_string_new(NULL);
    for (char **statement = statements; *statement; statement++) {
        g_autofree char *other = with_stand_ins(*statement, words, known);
        if (other)
            g_string_append_printf(changed, "%s; \\\n    ", other);
    }
    if (!words->len)
        return false;
    g_string_append_printf(chart->settings,
                           "\n# For the PDF and PNG. Remove it where the fonts are installed.\n"
                           "stand_ins = '%s'\n",
                           changed->str);
    g_string_append(chart->caption, " In the PDF and PNG, for want of a font");
    for (guint i = 0; i < words->len; i++)
        g_string_append_printf(chart->caption, ", [%u] is %s", i + 1, (char *)words->pdata[i]);
    g_string_append_c(chart->caption, '.');
    return true;
}

/* Drawing */

static const char *const companions[] = {".dat",        ".svg",        ".pdf",        ".png",
                                         ".column.pdf", ".column.svg", ".column.png", NULL};
static const char *const *const pictures = companions + 1;
static const struct generated_kind chart_files = {"charts", ".gp", "#", companions,
                                                  .telltale = ".column.pdf"};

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
    for (guint i = 0; i < charts->all->len; i++)
        if (!generated_check(folder, &chart_files, ((struct chart *)charts->all->pdata[i])->name,
                             error))
            return false;
    g_autoptr(Generated) files = generated_open(folder, &chart_files, error);
    if (!files)
        return false;
    g_autoptr(GHashTable) glyphs = g_hash_table_new(NULL, NULL);
    bool all_drawn = true, lacks_fonts = false;
    for (guint i = 0; i < charts->all->len; i++) {
        struct chart *chart = charts->all->pdata[i];
        lacks_fonts |= add_stand_ins(chart, glyphs);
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
