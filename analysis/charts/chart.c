/* One chart: settings for a gnuplot script of this folder, and its data. */
#include "analysis/charts/chart.h"

#include "common/embedded.h"
#include "common/format.h"
#include "common/wrap.h"

#include <math.h>

enum { LONGEST_TITLE = 64, LONGEST_LEGEND = 42, PANEL_TITLE_LINE = 38, PANEL_TITLE_LINES = 3 };
enum { TITLE_HEIGHT = 34, LINE_HEIGHT = 16, LEGEND_ROW = 18 };

/* The text height of a LaTeX article, less room for a caption. */
enum { COLUMN_HEIGHT = 700 };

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
static void append_lines(GString *out, const char *lines) {
    g_string_append_c(out, '"');
    for (const char *c = lines; *c; c++)
        if (strchr("\"'`\\@$#;{}\n", *c))
            g_string_append_printf(out, "\\%04o", (unsigned)*c);
        else
            g_string_append_c(out, *c);
    g_string_append_c(out, '"');
}

static void append_quoted(GString *out, const char *text, size_t longest) {
    g_autofree char *line = text_shortened(text, longest);
    append_lines(out, line);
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

void chart_set_reals(struct chart *chart, const char *name, const double *numbers, guint count) {
    begin_array(chart, name, count);
    for (guint i = 0; i < count; i++)
        g_string_append_printf(chart->settings, "%s%.10g", i ? ", " : " = [", numbers[i]);
    g_string_append(chart->settings, count ? "]\n" : "\n");
}

void chart_set_numbers(struct chart *chart, const char *name, const GArray *numbers) {
    g_autofree double *reals = g_new(double, numbers->len);
    for (guint i = 0; i < numbers->len; i++)
        reals[i] = g_array_index(numbers, guint, i);
    chart_set_reals(chart, name, reals, numbers->len);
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
                           number, style.colour,
                           chart->has_thin_lines             ? "0.7"
                           : style.marker || style.dash == 1 ? "1.8"
                                                             : "1.3",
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
    double most = 0;
    for (guint i = 0; i < texts->len; i++) {
        g_autofree char *shown = text_shortened(texts->pdata[i], longest);
        most = fmax(most, width_of(shown, screen_width));
    }
    return (int)most * CHARACTER_WIDTH;
}

/* Returns the most lines that one takes. */
static int set_titles(struct chart *chart, const GPtrArray *titles) {
    guint most = 0;
    begin_array(chart, "panel_title", titles->len);
    for (guint i = 0; i < titles->len; i++) {
        g_autofree char *title =
            text_shortened(titles->pdata[i], (size_t)PANEL_TITLE_LINES * PANEL_TITLE_LINE);
        g_auto(GStrv) lines = lines_of(title, PANEL_TITLE_LINE, screen_width);
        g_autofree char *joined = g_strjoinv("\n", lines);
        most = MAX(most, g_strv_length(lines));
        g_string_append(chart->settings, i ? ", \\\n    " : " = [");
        append_lines(chart->settings, joined);
    }
    g_string_append(chart->settings, "]\n");
    return (int)most;
}

void chart_set_panels(struct chart *chart, const GPtrArray *titles, struct layout layouts[FORMS]) {
    static const int widths[] = {520, 350, 236}, heights[] = {310, 240, 190};
    const guint panels = titles->len;
    const guint columns = panels == 1 ? 1 : panels == 2 || panels == 4 ? 2 : 3;
    const int above = 10 + LINE_HEIGHT * set_titles(chart, titles);
    layouts[FORM_WIDE] = (struct layout){
        panels, columns, widths[columns - 1], heights[columns - 1], 82, 16, above, .beneath = 52};
    layouts[FORM_COLUMN] = (struct layout){
        panels, 1, COLUMN_WIDTH - 68 - 16, panels < 3 ? 190 : 140, 68, 16, above, .beneath = 44};
}

/* Returns the width. In a column the paper's caption stands for the heading. */
static int lay_out(GString *out, enum form form, const struct layout *layout,
                   const GPtrArray *legend) {
    enum { NARROWEST = 600, LEGEND_SAMPLE = 48 };
    const int step_x = layout->left + layout->width + layout->right;
    const int step_y = layout->above + layout->height + layout->beneath;
    const int rows = (int)((layout->panels + layout->columns - 1) / layout->columns);
    const int all_panels = (int)layout->columns * step_x;
    const int width = form == FORM_WIDE ? MAX(NARROWEST, all_panels) : COLUMN_WIDTH;

    const int items = legend ? (int)legend->len : 0;
    const int item = MIN(width, LEGEND_SAMPLE + (legend ? texts_width(legend, LONGEST_LEGEND) : 0));
    const int fitting = width / item, legend_rows = (items + fitting - 1) / fitting;
    const int legend_top = form == FORM_WIDE ? TITLE_HEIGHT : 4;
    const int top = legend_top + legend_rows * LEGEND_ROW;
    const int most_rows = form == FORM_WIDE ? rows : MAX(1, (COLUMN_HEIGHT - top) / step_y);
    const int pages = (rows + most_rows - 1) / most_rows;
    g_string_append_printf(
        out,
        "%s_layout = 'page_width = %d; top = %d; panels = %u; panel_columns = %u; \\\n"
        "    rows = %d; rows_a_page = %d; panel_width = %d; panel_height = %d; above = %d; \\\n"
        "    first_x = %d; step_x = %d; step_y = %d; \\\n"
        "    legend_top = %d; legend_items = %d; legend_columns = %d; legend_step = %d; \\\n"
        "    %s'\n",
        form == FORM_WIDE ? "wide" : "column", width, top, layout->panels, layout->columns, rows,
        (rows + pages - 1) / pages, layout->width, layout->height, layout->above,
        (width - all_panels) / 2 + layout->left, step_x, step_y, legend_top, items,
        legend_rows ? (items + legend_rows - 1) / legend_rows : 1, item,
        layout->commands ? layout->commands : "");
    return width;
}

void chart_lay_out(struct chart *chart, const struct layout layouts[FORMS],
                   const GPtrArray *legend) {
    if (legend)
        chart_set_texts(chart, "legend", legend, LONGEST_LEGEND);
    g_string_append(chart->settings, "\n# The two layouts, in pixels.\n");
    chart->width = lay_out(chart->settings, FORM_WIDE, &layouts[FORM_WIDE], legend);
    lay_out(chart->settings, FORM_COLUMN, &layouts[FORM_COLUMN], legend);
}
