/* One chart: settings for a gnuplot script of this folder, and its data. */
#include "analysis/charts/chart.h"

#include "analysis/document/format.h"
#include "common/embedded.h"

#include <math.h>

enum { LONGEST_TITLE = 64, LONGEST_LEGEND = 48, TITLE_HEIGHT = 34, LEGEND_ROW = 18 };

struct chart *chart_create(const char *name, const char *script, const char *title) {
    struct chart *chart = g_new(struct chart, 1);
    *chart = (struct chart){.name = g_strdup(name),
                            .script = script,
                            .caption = g_string_new(NULL),
                            .settings = g_string_new(NULL),
                            .data = g_string_new(NULL)};
    chart_set_text(chart, "name", name, G_MAXINT);
    chart_set_text(chart, "heading", title, LONGEST_TITLE);
    return chart;
}

void chart_destroy(struct chart *chart) {
    if (!chart)
        return;
    g_string_free(chart->caption, true);
    g_string_free(chart->settings, true);
    g_string_free(chart->data, true);
    g_free(chart->name);
    g_free(chart);
}

/* In double quotes gnuplot still runs backticks and expands escapes, so all that it might act on
 * is written in octal: with four digits, since three would swallow a digit that follows. */
static void append_quoted(GString *out, const char *text, size_t longest) {
    g_autofree char *line = text_shortened(text, longest);
    g_string_append_c(out, '"');
    for (const char *c = line; *c; c++)
        if (strchr("\"'`\\@$#;{}", *c))
            g_string_append_printf(out, "\\%04o", (unsigned)*c);
        else
            g_string_append_c(out, *c);
    g_string_append_c(out, '"');
}

void chart_set_number(struct chart *chart, const char *name, double value) {
    g_string_append_printf(chart->settings, "%s = %.9g\n", name, value);
}

void chart_set_text(struct chart *chart, const char *name, const char *text, size_t longest) {
    g_string_append_printf(chart->settings, "%s = ", name);
    append_quoted(chart->settings, text, longest);
    g_string_append_c(chart->settings, '\n');
}

/* gnuplot has no empty arrays. */
static void begin_array(struct chart *chart, const char *name, guint length) {
    g_string_append_printf(chart->settings, "array %s[%u]", name, MAX(length, 1));
}

void chart_set_texts(struct chart *chart, const char *name, const GPtrArray *texts,
                     size_t longest) {
    begin_array(chart, name, texts->len);
    for (guint i = 0; i < texts->len; i++) {
        g_string_append(chart->settings, i ? ", \\\n    " : " = [");
        append_quoted(chart->settings, texts->pdata[i], longest);
    }
    g_string_append(chart->settings, texts->len ? "]\n" : "\n");
}

void chart_set_numbers(struct chart *chart, const char *name, const GArray *numbers) {
    begin_array(chart, name, numbers->len);
    for (guint i = 0; i < numbers->len; i++)
        g_string_append_printf(chart->settings, "%s%u", i ? ", " : " = [",
                               g_array_index(numbers, guint, i));
    g_string_append(chart->settings, numbers->len ? "]\n" : "\n");
}

void chart_set_commands(struct chart *chart, const char *name, const GPtrArray *commands) {
    begin_array(chart, name, commands->len);
    g_string_append_c(chart->settings, '\n');
    for (guint i = 0; i < commands->len; i++)
        g_string_append_printf(chart->settings, "%s[%u] = '%s'\n", name, i + 1,
                               (const char *)commands->pdata[i]);
}

void chart_set_style(struct chart *chart, guint number, struct style style) {
    g_string_append_printf(chart->settings,
                           "set style line %u linecolor rgb \"%s\" linewidth %s dashtype %d "
                           "pointtype %d\n",
                           number, style.colour, style.marker || style.dash != 2 ? "1.8" : "1.2",
                           style.dash, style.marker ? style.marker : -1);
}

void chart_begin_block(struct chart *chart, const char *title, const char *columns) {
    g_autofree char *line = text_shortened(title, 200);
    g_string_append_printf(chart->data, "%s# %s\n# %s\n", chart->data->len ? "\n\n" : "", line,
                           columns);
}

void chart_add_row(struct chart *chart, const double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (isfinite(numbers[i]))
            g_string_append_printf(chart->data, "%.9g", numbers[i]);
        else
            g_string_append(chart->data, "NaN");
        g_string_append_c(chart->data, i + 1 < count ? '\t' : '\n');
    }
}

char *chart_script(const struct chart *chart) {
    g_autofree char *path = g_strdup_printf("analysis/charts/%s.gp", chart->script);
    g_autofree char *sum = g_compute_checksum_for_data(
        G_CHECKSUM_SHA256, (const guchar *)chart->data->str, chart->data->len);
    return g_strdup_printf("# Edit freely, then redraw with: gnuplot %s.gp\n"
                           "# The data are in %s.dat (checksum %.16s).\n\n"
                           "set encoding utf8\n%s\n%s\n%s\n",
                           chart->name, chart->name, sum, chart->settings->str,
                           embedded_text("analysis/charts/page.gp"), embedded_text(path));
}

int texts_width(const GPtrArray *texts, size_t longest) {
    long most = 0;
    for (guint i = 0; i < texts->len; i++) {
        g_autofree char *shown = text_shortened(texts->pdata[i], longest);
        most = MAX(most, g_utf8_strlen(shown, -1));
    }
    return (int)most * CHARACTER_WIDTH;
}

struct layout layout_for(guint panels, bool titled) {
    guint columns = panels == 1 ? 1 : panels == 2 || panels == 4 ? 2 : 3;
    static const int widths[] = {520, 350, 236}, heights[] = {310, 240, 190};
    return (struct layout){.panels = panels,
                           .columns = columns,
                           .width = widths[columns - 1],
                           .height = heights[columns - 1],
                           .left = 82,
                           .right = 16,
                           .above = titled ? 28 : 10,
                           .beneath = 52};
}

void chart_lay_out(struct chart *chart, const struct layout *layout, const GPtrArray *legend) {
    enum { NARROWEST = 600, LEGEND_SAMPLE = 54 };
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    legend = legend ? legend : none;
    int step_x = layout->left + layout->width + layout->right;
    int step_y = layout->above + layout->height + layout->beneath;
    int rows = (int)((layout->panels + layout->columns - 1) / layout->columns);
    int all_panels = (int)layout->columns * step_x;
    chart->width = MAX(NARROWEST, all_panels);

    int item = texts_width(legend, LONGEST_LEGEND) + LEGEND_SAMPLE, items = (int)legend->len;
    int fitting = MAX(1, (chart->width - 16) / item);
    int legend_rows = (items + fitting - 1) / fitting;
    int top = TITLE_HEIGHT + legend_rows * LEGEND_ROW;
    chart->height = top + rows * step_y;

    g_string_append_printf(
        chart->settings,
        "\n# The layout, in pixels.\npage_width = %d; page_height = %d\n"
        "panels = %u; panel_columns = %u; panel_width = %d; panel_height = %d\n"
        "first_x = %d; first_y = %d; step_x = %d; step_y = %d\n"
        "legend_items = %d; legend_columns = %d; legend_step = %d\n",
        chart->width, chart->height, layout->panels, layout->columns, layout->width, layout->height,
        (chart->width - all_panels) / 2 + layout->left, top + layout->above, step_x, step_y, items,
        legend_rows ? (items + legend_rows - 1) / legend_rows : 1, item);
    chart_set_texts(chart, "legend", legend, LONGEST_LEGEND);
}
