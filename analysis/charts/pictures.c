/* Charts of the pictures that points left in their output folders: a row for each variant. */
#include "analysis/charts/kinds.h"
#include "analysis/study/axes.h"
#include "analysis/study/outputs.h"
#include "common/text.h"

enum { MOST_PROBLEMS = 12, MOST_PICTURES = 12, MOST_VARIANTS = 6, ROW_PICTURES = 4 };
enum { PICTURE_SIDE = 200 };

/* The arrays of pictures.gp. */
struct sheet {
    GPtrArray *names, *steps;
    GArray *starts, *widths, *heights;
};

/* Small pictures are enlarged here, since viewers would blur them. */
static void add_picture(struct sheet *sheet, GString *data, const struct picture *picture,
                        const char *name) {
    const char *pixels = g_bytes_get_data(picture->pixels, NULL);
    const guint zoom = MAX(1, 2 * PICTURE_SIDE / MAX(picture->width, picture->height));
    const guint start = (guint)data->len;
    const guint width = picture->width * zoom, height = picture->height * zoom;
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++)
            g_string_append_len(data, pixels + 3 * (y / zoom * picture->width + x / zoom), 3);
    g_array_append_val(sheet->starts, start);
    g_array_append_val(sheet->widths, width);
    g_array_append_val(sheet->heights, height);
    g_ptr_array_add(sheet->names, g_strdup(name));
    g_ptr_array_add(sheet->steps, g_strdup(number_count(picture->step).text));
}

static bool are_identical(const GPtrArray *pictures, const GPtrArray *others) {
    bool same = pictures->len == others->len;
    for (guint i = 0; same && i < pictures->len; i++) {
        const struct picture *a = pictures->pdata[i], *b = others->pdata[i];
        same = a->step == b->step && a->width == b->width && g_bytes_equal(a->pixels, b->pixels);
    }
    return same;
}

/* What the workload calls one of its steps: "generation", from the unit "generations". */
static char *step_name_of(const struct section *section) {
    const struct column *steps = section_key(section, "steps");
    if (!steps || !g_str_has_suffix(steps->unit, "s"))
        return g_strdup("step");
    return g_strndup(steps->unit, strlen(steps->unit) - 1);
}

static struct layout layout_of(const struct picture *picture, guint panels, guint columns, int side,
                               int gap, bool is_named) {
    const guint longer = MAX(picture->width, picture->height);
    const int width = MAX(8, (int)((guint)side * picture->width / longer));
    const int beside = gap + (side - width) / 2;
    return (struct layout){panels,
                           columns,
                           width,
                           MAX(8, (int)((guint)side * picture->height / longer)),
                           beside,
                           beside,
                           is_named ? 24 : 8,
                           .beneath = 22};
}

static void lay_out_sheet(struct chart *chart, const struct entry *entry, const GPtrArray *shown,
                          guint rows) {
    g_autofree char *step_name = step_name_of(entry->section);
    g_autoptr(Record) legend = outputs_legend(entry);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < record_size(legend) && i < PALETTE_SIZE; i++) {
        chart_set_style(chart, i + 1, (struct style){record_value_at(legend, i), 1, 0});
        g_ptr_array_add(names, (char *)record_name_at(legend, i));
    }
    const guint columns = MIN(shown->len, ROW_PICTURES), panels = rows * shown->len;
    const struct layout layouts[FORMS] = {
        layout_of(shown->pdata[0], panels, columns, PICTURE_SIDE, 6, rows > 1),
        layout_of(shown->pdata[0], panels, columns, COLUMN_WIDTH / (int)columns - 4, 2, rows > 1)};
    chart_set_text(chart, "step_name", step_name, 16);
    chart_lay_out(chart, layouts, names);
}

/* `drawn` has the pictures of each of the `entries`, and each as many. */
static void add_sheet(struct chart *chart, const GPtrArray *entries, const GPtrArray *drawn) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) steps = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) starts = g_array_new(false, false, sizeof(guint));
    g_autoptr(GArray) widths = g_array_copy(starts), heights = g_array_copy(starts);
    struct sheet sheet = {names, steps, starts, widths, heights};
    const guint most = entries->len > 1 ? ROW_PICTURES : MOST_PICTURES;
    for (guint row = 0; row < entries->len; row++) {
        g_autoptr(GPtrArray) shown = thinned(drawn->pdata[row], most);
        g_autofree char *name = entry_title_but(entries->pdata[row], NULL);
        for (guint i = 0; i < shown->len; i++)
            add_picture(&sheet, chart->data, shown->pdata[i], entries->len > 1 ? name : "");
    }
    chart_set_texts(chart, "picture_name", names, 48);
    chart_set_texts(chart, "picture_step", steps, 20);
    chart_set_numbers(chart, "first_byte", starts);
    chart_set_numbers(chart, "picture_width", widths);
    chart_set_numbers(chart, "picture_height", heights);

    const GPtrArray *all = drawn->pdata[0];
    g_autoptr(GPtrArray) shown = thinned(all, most);
    lay_out_sheet(chart, entries_first(entries), shown, entries->len);
    if (shown->len < all->len)
        g_string_append_printf(chart->caption, " %u of %u steps are drawn.", shown->len, all->len);
}

/* Each variant shows its last point that has pictures, which is the one on the most cores. */
static struct chart *chart_problem(struct charts *charts, const struct entry *first) {
    g_autoptr(GPtrArray) own = outputs_pictures(first);
    g_autoptr(GPtrArray) entries = g_ptr_array_new(), differing = g_ptr_array_new_full(0, g_free);
    g_autoptr(GPtrArray) drawn = g_ptr_array_new_full(0, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) variants = entries_split_by(first->view->measured, "variant");
    guint compared = 0;
    for (guint v = 0; own->len && v < variants->len; v++) {
        const GPtrArray *variant = variants->pdata[v];
        for (guint i = variant->len, rows = entries->len; i-- > 0;) {
            struct entry *entry = variant->pdata[i];
            g_autoptr(GPtrArray) pictures =
                g_str_equal(entry->point->problem, first->point->problem) ? outputs_pictures(entry)
                                                                          : NULL;
            if (!pictures || pictures->len != own->len)
                continue;
            compared++;
            if (!are_identical(own, pictures))
                g_ptr_array_add(differing, entry_title_but(entry, NULL));
            if (entries->len == rows && rows < MOST_VARIANTS) {
                g_ptr_array_add(entries, entry);
                g_ptr_array_add(drawn, g_steal_pointer(&pictures));
            }
        }
    }
    if (!entries->len)
        return NULL;

    g_autofree char *problem = outputs_title(first), *name = entry_title_but(first, NULL);
    g_autofree char *others = text_list(differing, 3);
    struct chart *chart =
        charts_add(charts, first->section, "pictures", "pictures", *problem ? problem : "pictures");
    chart->raster = true;
    if (differing->len)
        g_string_printf(chart->caption, "The pictures of %s differ from those of %s.", others,
                        name);
    else if (compared > 1)
        g_string_printf(chart->caption,
                        "All %u points drew identical pictures: Shoal compared them byte for byte.",
                        compared);
    else
        g_string_printf(chart->caption, "Read from left to right, this is how the run%s%s went.",
                        *problem ? " with " : "", problem);
    add_sheet(chart, entries, drawn);
    return chart;
}

/* Of many problems, one may have pictures only because another experiment shares its point. */
static bool is_borrowed(const struct entry *entry) {
    g_autoptr(GPtrArray) keys = outputs_keys(entry->section);
    return keys->len &&
           !g_str_equal(entry->point->experiment->name, entry->section->experiment->name);
}

void chart_pictures(struct charts *charts, const struct section *section) {
    g_autoptr(GPtrArray) all = outputs_find(section, ".ppm"), shown = thinned(all, MOST_PROBLEMS);
    if (all->len == 1 && is_borrowed(entries_first(all)))
        return;
    for (guint i = 0; i < shown->len; i++) {
        struct chart *chart = chart_problem(charts, shown->pdata[i]);
        if (chart && i == 0 && shown->len < all->len)
            g_string_append_printf(chart->caption, " %u of %u problems are drawn.", shown->len,
                                   all->len);
    }
}
