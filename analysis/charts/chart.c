/* One chart: the settings and data that a gnuplot script of this folder is given. */
#include "analysis/charts/chart.h"

#include "common/embedded.h"
#include "common/format.h"
#include "common/wrap.h"

#include <math.h>

enum { LONGEST_LABEL = 40, LONGEST_OWN_TEXT = 200 };
enum { LONGEST_TITLE = 64, LONGEST_LEGEND = 42, PANEL_TITLE_LINE = 38, PANEL_TITLE_LINES = 3 };
enum { TITLE_HEIGHT = 34, LINE_HEIGHT = 16, LEGEND_ROW = 18 };

/* The text height of a LaTeX article, less room for a caption. */
enum { COLUMN_HEIGHT = 700 };

struct chart *chart_create(const char *name, const char *script, const char *title,
                           const struct own_chart *own) {
    struct chart *chart = g_new(struct chart, 1);
    *chart = (struct chart){.name = g_strdup(name),
                            .own = own,
                            .script = script,
                            .caption = g_string_new(NULL),
                            .hints = g_ptr_array_new(),
                            .settings = g_string_new(NULL),
                            .data = g_string_new(NULL)};
    chart_set_text(chart, "name", name, G_MAXINT);
    if (own && own->title)
        chart_set_text(chart, "heading", own->title, LONGEST_OWN_TEXT);
    else
        chart_set_text(chart, "heading", title, LONGEST_TITLE);
    return chart;
}

void chart_destroy(struct chart *chart) {
    if (!chart)
        return;
    g_string_free(chart->caption, true);
    g_ptr_array_unref(chart->hints);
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

void chart_set_label(struct chart *chart, const char *name, char letter, const char *text) {
    const char *own = !chart->own ? NULL : letter == 'x' ? chart->own->xlabel : chart->own->ylabel;
    if (own || text)
        chart_set_text(chart, name, own ? own : text, own ? LONGEST_OWN_TEXT : LONGEST_LABEL);
}

void chart_add_hint(struct chart *chart, const char *sentence) {
    if (sentence)
        g_ptr_array_add(chart->hints, (char *)g_intern_string(sentence));
}

bool chart_is_log(struct chart *chart, char letter, bool usual, bool is_possible) {
    if (!chart->own || !chart->own->log)
        return usual && is_possible;
    const bool is_wanted = letter == 'x' ? chart->own->log_x : chart->own->log_y;
    if (is_wanted && !is_possible)
        g_string_append_printf(
            chart->caption, " The %c axis is not logarithmic, as not all its values are above 0.",
            letter);
    return is_wanted && is_possible;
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

void chart_set_panels(struct chart *chart, const GPtrArray *titles,
                      struct chart_layout layouts[FORMS]) {
    static const int widths[] = {520, 350, 236}, heights[] = {310, 240, 190};
    const guint panels = titles->len;
    const guint columns = panels == 1 ? 1 : panels == 2 || panels == 4 ? 2 : 3;
    const int above = 10 + LINE_HEIGHT * set_titles(chart, titles);
    layouts[FORM_WIDE] = (struct chart_layout){
        panels, columns, widths[columns - 1], heights[columns - 1], 82, 16, above, .beneath = 52};
    layouts[FORM_COLUMN] = (struct chart_layout){
        panels, 1, COLUMN_WIDTH - 68 - 16, panels < 3 ? 190 : 140, 68, 16, above, .beneath = 44};
}

/* Returns the width. In a column the paper's caption stands for the heading. */
static int lay_out(GString *out, enum form form, const struct chart_layout *layout,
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

void chart_lay_out(struct chart *chart, const struct chart_layout layouts[FORMS],
                   const GPtrArray *legend) {
    if (legend)
        chart_set_texts(chart, "legend", legend, LONGEST_LEGEND);
    g_string_append(chart->settings, "\n# The two layouts, in pixels.\n");
    chart->width = lay_out(chart->settings, FORM_WIDE, &layouts[FORM_WIDE], legend);
    lay_out(chart->settings, FORM_COLUMN, &layouts[FORM_COLUMN], legend);
}

/* Axes */

struct chart_axis axis_create(enum notation notation) {
    return (struct chart_axis){.notation = notation, .least = INFINITY, .most = -INFINITY};
}

void axis_include(struct chart_axis *axis, double value) {
    /* Nothing real is as large, and the ranges around it would overflow. */
    if (fabs(value) < 1e100) {
        axis->least = fmin(axis->least, value);
        axis->most = fmax(axis->most, value);
    }
}

bool axis_spans(const struct chart_axis *axis, double factor) {
    return axis->least > 1e-100 && axis->most >= factor * axis->least;
}

struct number_text notation_format(enum notation notation, double value) {
    const bool is_count = fabs(value) < 1e12 && value == floor(value);
    return notation == NOTATION_PERCENT   ? format_percent(value)
           : notation == NOTATION_SECONDS ? format_value(value, "s")
           : is_count                     ? format_number(value)
                                          : format_prefixed(value, "");
}

/* On an axis that reaches `most`. Large sizes read best as a sweep writes them: 64k or 64Ki. */
static struct number_text key_label(double value, double most) {
    static const char *const prefixes[][2] = {
        {"", ""}, {"k", "Ki"}, {"M", "Mi"}, {"G", "Gi"}, {"T", "Ti"}};
    bool binary = fmod(value, 1000) != 0 && fmod(value, 1024) == 0;
    double base = binary ? 1024 : 1000;
    size_t index = 0;
    for (; most >= 1e5 && fabs(value) >= base && index + 1 < G_N_ELEMENTS(prefixes) &&
           (fabs(value) >= 1e6 || fmod(value * 4, base) == 0);
         index++)
        value /= base;
    struct number_text label;
    g_snprintf(label.text, sizeof label.text, "%.*g%s", value == floor(value) ? 6 : 5, value,
               prefixes[index][binary]);
    return label;
}

/* A tick's label is a format to gnuplot, so its per cent sign is doubled. */
static struct number_text tick_label(enum notation notation, double value, double high) {
    if (notation == NOTATION_PLAIN && high < 1e5)
        return key_label(value, high);
    if (notation != NOTATION_PERCENT)
        return format_tick(value, notation == NOTATION_SECONDS ? "s" : "");
    struct number_text label = format_tick(100 * value, "");
    g_strlcat(label.text, "%%", sizeof label.text);
    return label;
}

static void add_tick(GString *ticks, const char *label, double value) {
    g_string_append_printf(ticks, "%s\"%s\" %.9e", ticks->len ? ", " : "", label, value);
}

static char *commands(char letter, bool log, double low, double high, const GString *ticks) {
    /* The old range may not suit the new scale, nor the new range the old scale. */
    g_autofree char *scale = log ? g_strdup_printf("set logscale %c; ", letter) : g_strdup("");
    return g_strdup_printf("unset logscale %c; set %crange [%.6e:%.6e]; %sset %ctics (%s)", letter,
                           letter, low, high, scale, letter, ticks->str);
}

/* The least of 1, 2 and 5 times a power of ten that is not below `rough`. */
static double round_step(double rough) {
    double power = pow(10, floor(log10(rough)));
    return power * (rough <= power ? 1 : rough <= 2 * power ? 2 : rough <= 5 * power ? 5 : 10);
}

static void add_linear_ticks(GString *ticks, enum notation notation, double low, double high,
                             int most) {
    double step = round_step((high - low) / most), first = ceil(low / step);
    for (int i = 0; i <= most && (first + i) * step <= high; i++)
        add_tick(ticks, tick_label(notation, (first + i) * step, high).text, (first + i) * step);
}

static void add_log_ticks(GString *ticks, enum notation notation, double low, double high,
                          int most) {
    static const int multiples[] = {1, 2, 5};
    double decades = log10(high / low);
    if (decades < 0.8) {
        add_linear_ticks(ticks, notation, low, high, most - 1);
        return;
    }
    size_t each = 3 * decades <= MAX(most + 1, 6) ? G_N_ELEMENTS(multiples) : 1;
    int stride = (int)ceil(decades / most);
    for (int power = (int)floor(log10(low)); power <= (int)floor(log10(high)); power++)
        for (size_t i = 0; i < each && power % stride == 0; i++) {
            double value = multiples[i] * pow(10, power);
            if (value >= low && value <= high)
                add_tick(ticks, tick_label(notation, value, high).text, value);
        }
}

char *axis_commands(const struct chart_axis *axis, char letter, int pixels) {
    g_autoptr(GString) ticks = g_string_new(NULL);
    int most = MAX(4, pixels / (letter == 'x' ? 64 : 30));
    double low = fmin(0, axis->least), high = fmax(0, axis->most);
    if (axis->log) {
        double margin = fmax(1.15, pow(axis->most / axis->least, 0.05));
        low = axis->least / margin;
        high = axis->most * margin;
        add_log_ticks(ticks, axis->notation, low, high, most);
    } else {
        double margin = high - low > 1e-100 ? 0.06 * (high - low) : 1;
        low -= low < 0 ? margin : 0;
        high += margin;
        add_linear_ticks(ticks, axis->notation, low, high, most);
    }
    return commands(letter, axis->log, low, high, ticks);
}

static double position(double value, bool log) {
    return log ? log10(value) : value;
}

/* The widest gap between neighbours, as a share of the whole. */
static double widest_gap(const double *values, guint count, bool log) {
    double widest = 0;
    for (guint i = 1; i < count; i++)
        widest = fmax(widest, position(values[i], log) - position(values[i - 1], log));
    return widest / (position(values[count - 1], log) - position(values[0], log));
}

/* As many as have room, from both ends inwards: the last value is the one that people look for. */
static void add_key_ticks(GString *ticks, const double *values, guint count, bool log,
                          double pixels_per_unit) {
    double taken = -INFINITY, most = values[count - 1];
    double last_half = (double)strlen(key_label(most, most).text) * CHARACTER_WIDTH / 2;
    double last = position(values[count - 1], log) * pixels_per_unit - last_half;
    for (guint i = 0; i < count; i++) {
        struct number_text label = key_label(values[i], most);
        double centre = position(values[i], log) * pixels_per_unit;
        double half = (double)strlen(label.text) * CHARACTER_WIDTH / 2;
        bool fits = i + 1 == count || (centre - half > taken + 6 && centre + half < last - 6);
        add_tick(ticks, fits ? label.text : "", values[i]);
        taken = fits ? centre + half : taken;
    }
}

/* Whether a logarithmic scale spreads a key's values more evenly. */
static bool suits_log(const double *values, guint count) {
    return values[count - 1] >= 4 * values[0] &&
           widest_gap(values, count, true) < widest_gap(values, count, false);
}

/* As axis_commands, for a swept key, with ticks at its values (doubles, ascending) if they are few.
 * It also sets x_low, x_high and x_log. */
static char *axis_commands_for_key(const GArray *array, int pixels, bool log) {
    const double *values = doubles_of(array);
    guint count = array->len;
    double least = values[0], most = values[count - 1];
    double span = position(most, log) - position(least, log);
    double margin = span > 0 ? 0.05 * span : log ? 0.3 : fmax(1, fabs(most) / 10);
    double low = log ? least / pow(10, margin) : least - margin;
    double high = log ? most * pow(10, margin) : most + margin;
    g_autoptr(GString) ticks = g_string_new(NULL);
    if (count <= (log ? 24 : 12))
        add_key_ticks(ticks, values, count, log, pixels / (span + 2 * margin));
    else if (log)
        add_log_ticks(ticks, NOTATION_PLAIN, low, high, MAX(4, pixels / 64));
    else
        add_linear_ticks(ticks, NOTATION_PLAIN, low, high, MAX(5, pixels / 56));
    g_autofree char *axis = commands('x', log, low, high, ticks);
    return g_strdup_printf("x_low = %.6e; x_high = %.6e; x_log = %d; %s", low, high, log, axis);
}

/* Curves */

/* Neighbouring error bars stand so many pixels apart, if they need no more than the second. */
enum { SHIFT = 5, ALL_SHIFTS = 18 };

struct bar {
    guint panel, curve;
    double x, low, high;
};

struct curves *curves_create(struct chart *chart, enum notation notation) {
    struct curves *curves = g_new(struct curves, 1);
    *curves = (struct curves){.chart = chart,
                              .notation = notation,
                              .titles = g_ptr_array_new_with_free_func(g_free),
                              .y_axes = g_array_new(false, false, sizeof(struct chart_axis)),
                              .starts = g_array_new(false, false, sizeof(guint)),
                              .styles = g_array_new(false, false, sizeof(guint)),
                              .bars = g_array_new(false, false, sizeof(struct bar)),
                              .legend = g_ptr_array_new_with_free_func(g_free)};
    return curves;
}

void curves_destroy(struct curves *curves) {
    if (!curves)
        return;
    g_ptr_array_unref(curves->titles);
    g_array_unref(curves->y_axes);
    g_array_unref(curves->starts);
    g_array_unref(curves->styles);
    g_array_unref(curves->bars);
    g_ptr_array_unref(curves->legend);
    g_free(curves);
}

guint curves_add_style(struct curves *curves, struct style style, const char *name) {
    if (name)
        g_ptr_array_add(curves->legend, g_strdup(name));
    chart_set_style(curves->chart, ++curves->style_count, style);
    return curves->style_count;
}

void curves_begin_panel(struct curves *curves, const char *title) {
    struct chart_axis axis = axis_create(curves->notation);
    g_ptr_array_add(curves->titles, g_strdup(title));
    g_array_append_val(curves->y_axes, axis);
    g_array_append_val(curves->starts, curves->styles->len);
}

void curves_begin_curve(struct curves *curves, guint style, const char *name) {
    const char *panel = curves->titles->pdata[curves->titles->len - 1];
    g_autofree char *title = g_strconcat(panel, *panel && *name ? ": " : "", name, NULL);
    chart_begin_block(curves->chart, title, "x\ty\tlow\thigh");
    g_array_append_val(curves->styles, style);
}

void curves_add_point(struct curves *curves, double x, struct estimate y) {
    struct chart_axis *axis =
        &g_array_index(curves->y_axes, struct chart_axis, curves->y_axes->len - 1);
    const double row[] = {x, y.median, y.low, y.high};
    for (size_t i = 1; i < G_N_ELEMENTS(row); i++)
        axis_include(axis, row[i]);
    chart_add_row(curves->chart, row, G_N_ELEMENTS(row));
    const struct bar bar = {curves->titles->len - 1, curves->styles->len - 1, x, y.low, y.high};
    if (y.low < y.high)
        g_array_append_val(curves->bars, bar);
}

/* A bar that is shorter than a marker cannot be seen anyway. */
static bool hides(const struct bar *a, const struct bar *b, const struct chart_axis *axis) {
    const double low = fmin(a->low, b->low), high = fmax(a->high, b->high);
    const double share = axis->log ? log(high / low) / log(axis->most / axis->least)
                                   : (high - low) / (axis->most - fmin(0, axis->least));
    return a->x == b->x && a->low <= b->high && b->low <= a->high && share > 0.04;
}

/* Spreads out those of a panel's curves whose bars meet. Returns whether there are any. */
static bool shift_curves(const struct curves *curves, guint panel, const struct chart_axis *axis,
                         double *shifts) {
    const struct bar *bars = (const struct bar *)curves->bars->data;
    g_autofree bool *meets = g_new0(bool, curves->styles->len);
    for (guint i = 0; i < curves->bars->len; i++)
        for (guint j = i + 1; j < curves->bars->len && bars[j].panel == panel; j++)
            if (bars[i].panel == panel && hides(&bars[i], &bars[j], axis))
                meets[bars[i].curve] = meets[bars[j].curve] = true;
    double count = 0, place = 0;
    for (guint c = 0; c < curves->styles->len; c++)
        count += meets[c];
    for (guint c = 0; c < curves->styles->len; c++)
        if (meets[c])
            shifts[c] = ((count - 1) / 2 - place++) * fmin(SHIFT, ALL_SHIFTS / count);
    return count > 0;
}

bool curves_finish(struct curves *curves, const struct curve_axes *axes) {
    struct chart *chart = curves->chart;
    const guint panels = curves->titles->len;
    struct chart_layout layouts[FORMS];
    const double *x_values = doubles_of(axes->x_values);
    const bool x_log =
        chart_is_log(chart, 'x', suits_log(x_values, axes->x_values->len), x_values[0] > 1e-100);
    bool wide = false, is_shifted = false;
    chart_set_panels(chart, curves->titles, layouts);
    g_autoptr(GPtrArray) x_axes = g_ptr_array_new_with_free_func(g_free);
    for (enum form form = 0; form < FORMS; form++) {
        g_ptr_array_add(x_axes, axis_commands_for_key(axes->x_values, layouts[form].width, x_log));
        layouts[form].commands = x_axes->pdata[form];
    }

    /* All panels have one kind of scale, so that their shapes can be compared. */
    struct chart_axis all = axis_create(curves->notation);
    for (guint p = 0; p < panels; p++) {
        const struct chart_axis *axis = &g_array_index(curves->y_axes, struct chart_axis, p);
        axis_include(&all, axis->least);
        axis_include(&all, axis->most);
        wide |= axis_spans(axes->one_scale ? &all : axis, x_log ? 8 : 30);
    }
    const bool y_log = chart_is_log(chart, 'y', axes->may_be_log && wide, axis_spans(&all, 1));
    g_autoptr(GPtrArray) y_axes = g_ptr_array_new_with_free_func(g_free);
    g_autofree double *shifts = g_new0(double, curves->styles->len);
    for (guint p = 0; p < panels; p++) {
        struct chart_axis axis =
            axes->one_scale ? all : g_array_index(curves->y_axes, struct chart_axis, p);
        axis.log = y_log;
        g_ptr_array_add(y_axes, axis_commands(&axis, 'y', layouts[FORM_COLUMN].height + 50));
        is_shifted |= shift_curves(curves, p, &axis, shifts);
    }

    g_array_append_val(curves->starts, curves->styles->len);
    chart_set_label(chart, "x_label", 'x', axes->x_label);
    chart_set_label(chart, "y_label", 'y', axes->y_label);
    chart_set_commands(chart, "y_axis", y_axes);
    chart_set_numbers(chart, "first_curve", curves->starts);
    chart_set_numbers(chart, "curve_style", curves->styles);
    chart_set_reals(chart, "curve_shift", shifts, curves->styles->len);
    chart_lay_out(chart, layouts, curves->legend);
    if (is_shifted)
        chart_add_hint(chart,
                       "In all charts, lines whose error bars meet are moved a little apart.");
    if (!axes->one_scale && panels > 1)
        g_string_append(chart->caption, " Each panel has its own scale.");
    return x_log && y_log;
}
