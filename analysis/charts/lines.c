/* A quantity against a swept key: lines in panels, with ideals, fits and guides beside them. */
#include "analysis/charts/kinds.h"
#include "analysis/study/axes.h"
#include "analysis/study/fits.h"
#include "analysis/study/outliers.h"
#include "common/format.h"

#include <math.h>

enum { PANELS_A_PAGE = 12, MOST_PAGES = 3, IDEAL_POINTS = 32 };
enum { DASHED = 2, DOTTED = 3, DASHES = 5 };

/* Markers and error bars would hide a longer curve. An axis has no room for more places. */
enum { MOST_MARKED = 100, MOST_PLACES = 500 };

/* How the entries are shared out among lines and panels */

struct panels {
    GPtrArray *line_keys, *panel_keys;
    GPtrArray *lines;  /* an array of entries for each line, over all panels */
    GArray *styles;    /* struct style, for each line */
    GPtrArray *panels; /* an array of entries for each panel that is shown */
    guint wanted;      /* how many panels there would be without a limit */
};

/* Whether `a` makes the choices that `b` makes; if `loosely`, those that it makes at all. */
static bool agrees(const struct entry *a, const struct entry *b, const GPtrArray *keys,
                   bool loosely) {
    for (guint k = 0; k < keys->len; k++) {
        const char *own = entry_choice(a, keys->pdata[k]);
        if ((own || !loosely) && g_strcmp0(own, entry_choice(b, keys->pdata[k])) != 0)
            return false;
    }
    return true;
}

static guint choices_made(const struct entry *entry, const GPtrArray *keys) {
    guint count = 0;
    for (guint k = 0; k < keys->len; k++)
        count += entry_choice(entry, keys->pdata[k]) != NULL;
    return count;
}

/* Lines are for comparing, so ways of solving one problem come before different problems. */
static void choose_line_keys(struct panels *panels, const GPtrArray *entries, bool problems) {
    const struct section *section = entries_first(entries)->section;
    for (guint k = 0; k < panels->panel_keys->len;) {
        char *name = panels->panel_keys->pdata[k];
        const struct column *key = section_key(section, name);
        bool fitting = problems ? panels->line_keys->len == 0 : !key || key->role != ROLE_PROBLEM;
        g_ptr_array_add(panels->line_keys, name);
        g_autoptr(GPtrArray) lines = fitting ? entries_split(entries, panels->line_keys) : NULL;
        if (lines && lines->len <= (panels->line_keys->len > 1 ? 6 : PALETTE_SIZE)) {
            g_ptr_array_remove_index(panels->panel_keys, k);
        } else {
            names_remove(panels->line_keys, name);
            k++;
        }
    }
}

/* Colour goes by variant, and lines of one variant differ in their dashes and markers. */
static void choose_styles(struct panels *panels, const struct charts *charts) {
    bool by_variant = panels->lines->len == 1 || names_hold(panels->line_keys, KEY_NAME(variant));
    const char *previous = NULL;
    for (guint i = 0, repeat = 0; i < panels->lines->len; i++) {
        const struct entry *entry = entries_first(panels->lines->pdata[i]);
        const char *variant = entry->point->keys.variant;
        struct style style = by_variant ? charts_variant_style(charts, entry) : other_style(i);
        repeat = by_variant && i > 0 && g_strcmp0(variant, previous) == 0 ? repeat + 1 : 0;
        previous = variant;
        if (repeat) {
            style.dash = 1 + (int)(repeat % DASHES);
            /* In gnuplot, a marker's open and filled forms differ in the lowest bit. */
            style.marker = repeat == 1 ? style.marker ^ 1 : (int)repeat % 3 + 1;
        }
        g_array_append_val(panels->styles, style);
    }
}

/* The group with the most choices made comes first in each panel, since it names it. */
static void fill_panels(struct panels *panels, const GPtrArray *entries, guint most) {
    g_autoptr(GPtrArray) groups = entries_split(entries, panels->panel_keys);
    g_autoptr(GPtrArray) full = g_ptr_array_new(), partial = g_ptr_array_new();
    guint fullest = 0;
    for (guint i = 0; i < groups->len; i++)
        fullest = MAX(fullest, choices_made(entries_first(groups->pdata[i]), panels->panel_keys));
    for (guint i = 0; i < groups->len; i++) {
        bool whole = choices_made(entries_first(groups->pdata[i]), panels->panel_keys) == fullest;
        g_ptr_array_add(whole ? full : partial, groups->pdata[i]);
    }

    g_autoptr(GPtrArray) shown = groups_thinned(full, entries, most);
    panels->wanted = full->len;
    for (guint i = 0; i < shown->len; i++)
        g_ptr_array_add(panels->panels, g_ptr_array_ref(shown->pdata[i]));
    for (guint i = 0; i < partial->len; i++) {
        GPtrArray *group = partial->pdata[i];
        bool placed = false;
        for (guint p = 0; p < shown->len; p++)
            if (agrees(entries_first(group), entries_first(shown->pdata[p]), panels->panel_keys,
                       true)) {
                g_ptr_array_extend(shown->pdata[p], group, NULL, NULL);
                placed = true;
            }
        if (!placed && full->len <= most && panels->wanted++ < most)
            g_ptr_array_add(panels->panels, g_ptr_array_ref(group));
    }
}

/* Variants and what fits beside them become lines; the other swept keys, but for `x_key`, become
 * panels. An entry with no choice of a panel's key, as a serial one has none of cores, is in every
 * panel that it can be compared with. */
static struct panels *panels_create(const struct charts *charts, const GPtrArray *entries,
                                    const char *x_key, guint most) {
    struct panels *panels = g_new(struct panels, 1);
    *panels = (struct panels){
        .line_keys = g_ptr_array_new(),
        .panel_keys = view_swept_but(entries_first(entries)->view, x_key),
        .styles = g_array_new(false, false, sizeof(struct style)),
        .panels = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
    };
    const GPtrArray *named = entries_first(entries)->view->named;
    for (guint k = 0; k < named->len; k++)
        if (names_remove(panels->panel_keys, named->pdata[k]))
            g_ptr_array_add(panels->line_keys, named->pdata[k]);
    if (!panels->line_keys->len) {
        choose_line_keys(panels, entries, false);
        choose_line_keys(panels, entries, true);
    }
    panels->lines = entries_split(entries, panels->line_keys);
    choose_styles(panels, charts);
    fill_panels(panels, entries, most);
    return panels;
}

static void panels_destroy(struct panels *panels) {
    g_ptr_array_unref(panels->line_keys);
    g_ptr_array_unref(panels->panel_keys);
    g_ptr_array_unref(panels->lines);
    g_array_unref(panels->styles);
    g_ptr_array_unref(panels->panels);
    g_free(panels);
}

/* The number of an entry's line, from 0. */
static guint panels_line_of(const struct panels *panels, const struct entry *entry) {
    guint line = 0;
    while (!agrees(entry, entries_first(panels->lines->pdata[line]), panels->line_keys, false))
        line++;
    return line;
}

/* Guides on a chart against size: the laws of growth that are nearest to its series */

enum { MOST_SERIES = 48, GUIDE_POINTS = 12 };

struct guides {
    const char *key;
    const struct quantity *quantity;
    bool is_own; /* the user named the laws */
    struct factor laws[MOST_GUIDES];
    guint count, first_style;
};

/* A slope can be compared by eye only on logarithmic axes, which take such a span. */
static const double LEAST_SPAN = 8;

/* The series' law, if it has one and spans enough for a guide. A power of 0 is none. */
static struct factor nearest_law(const GPtrArray *series, const char *key) {
    const struct growth growth = series_growth(series, key);
    const bool is_wide = entry_number(entries_last(series), key) >=
                         LEAST_SPAN * fmax(1, entry_number(entries_first(series), key));
    return is_wide && growth.has_law ? growth.law : (struct factor){0};
}

static guint place_of(const struct guides *guides, struct factor law) {
    guint place = 0;
    while (place < guides->count && factor_compare(guides->laws[place], law) != 0)
        place++;
    return place;
}

/* Unless the user names them, there are none where the key is not the view's size. */
static struct guides guides_find(const struct view *view, const struct quantity *quantity,
                                 const char *key) {
    struct guides guides = {key, quantity, .is_own = view->chart};
    for (; view->chart && guides.count < view->chart->law_count; guides.count++)
        guides.laws[guides.count] = view->chart->laws[guides.count];
    if (!quantity->has_guides || g_strcmp0(key, view_size_key(view)) != 0 ||
        view->metric->better == BETTER_HIGHER)
        return guides;
    g_autoptr(GPtrArray) all = view_series_along(view, key);
    for (guint i = 0; all->len <= MOST_SERIES && i < all->len && guides.count < MOST_GUIDES; i++) {
        const struct factor law = nearest_law(all->pdata[i], key);
        if (law.power > 0 && place_of(&guides, law) == guides.count)
            guides.laws[guides.count++] = law;
    }
    return guides;
}

static void guides_add_styles(struct guides *guides, struct curves *curves, int first_dash) {
    guides->first_style = curves->style_count + 1;
    for (guint g = 0; g < guides->count; g++) {
        g_autofree char *law = factor_text(guides->laws[g], "n");
        g_autofree char *name = g_strconcat("like ", law, NULL);
        curves_add_style(
            curves,
            (struct style){"#777777", DASHED + (first_dash - DASHED + (int)g) % MOST_GUIDES, 0},
            name);
    }
}

static void draw_guide(const struct guides *guides, struct curves *curves, guint g,
                       const GPtrArray *series) {
    const double most = entry_number(entries_last(series), guides->key);
    const double least = entry_number(entries_middle(series), guides->key);
    const double weight =
        guides->quantity->of(entries_last(series)).median / 2 / factor_value(guides->laws[g], most);
    curves_begin_curve(curves, guides->first_style + g, "guide");
    for (int step = 0; step <= GUIDE_POINTS; step++) {
        const double x = least * pow(most / least, (double)step / GUIDE_POINTS);
        const double y = weight * factor_value(guides->laws[g], x);
        if (y > 0) /* log n is 0 at 1 */
            curves_add_point(curves, x, (struct estimate){y, NAN, NAN});
    }
}

/* How much more or less a law rises than the upper half of a series, as a logarithm. It is NaN if
 * either has no such slope. */
static double distance(const struct guides *guides, guint g, const GPtrArray *series) {
    const struct entry *from = entries_middle(series), *to = entries_last(series);
    const double least = entry_number(from, guides->key), most = entry_number(to, guides->key);
    const double rise = guides->quantity->of(to).median / guides->quantity->of(from).median;
    return least > 0 && most > least ? fabs(log(rise * factor_value(guides->laws[g], least) /
                                                factor_value(guides->laws[g], most)))
                                     : NAN;
}

/* The series nearest to a guide, or NULL. With `has_law`, the report must give it that law. */
static const GPtrArray *follower(const struct guides *guides, guint g, const GPtrArray *all_series,
                                 bool has_law) {
    const GPtrArray *best = NULL;
    for (guint i = 0; i < all_series->len; i++) {
        const GPtrArray *series = all_series->pdata[i];
        if ((!has_law || place_of(guides, nearest_law(series, guides->key)) == g) &&
            !isnan(distance(guides, g, series)) &&
            (!best || distance(guides, g, series) < distance(guides, g, best)))
            best = series;
    }
    return best;
}

/* Draws each law once in the current panel, beneath the end of the series that follows it best. A
 * series' law is that of its values, and says nothing of a speed-up, which has no unit. */
static void guides_draw(const struct guides *guides, struct curves *curves,
                        const GPtrArray *all_series) {
    for (guint g = 0; g < guides->count; g++) {
        const GPtrArray *best =
            guides->quantity->unit ? follower(guides, g, all_series, true) : NULL;
        if (!best && guides->is_own)
            best = follower(guides, g, all_series, false);
        if (best)
            draw_guide(guides, curves, g, best);
    }
}

/* The chart */

struct plot {
    const struct quantity *quantity;
    const char *key;
    const struct panels *panels;
    GArray *x_values;
    guint longest; /* the entries of the longest series */
    bool ideal, companions;
    struct guides guides;
    guint ideal_style, first_companion_style;
};

/* One curve for each different ideal among a panel's lines. */
static void add_ideals(struct curves *curves, const struct plot *plot, const GPtrArray *lines) {
    double least = g_array_index(plot->x_values, double, 0);
    double most = g_array_index(plot->x_values, double, plot->x_values->len - 1);
    g_autoptr(GHashTable) drawn =
        g_hash_table_new_full(g_double_hash, g_double_equal, g_free, NULL);
    for (guint i = 0; i < lines->len; i++) {
        const struct entry *entry = entries_first(lines->pdata[i]);
        if (!(entry->base_cores > 0))
            continue;
        double end = plot->quantity->ideal(entry, most);
        if (!g_hash_table_add(drawn, g_memdup2(&end, sizeof end)))
            continue;
        curves_begin_curve(curves, plot->ideal_style, "ideal");
        for (int step = 0; step <= IDEAL_POINTS; step++) {
            double cores = least * pow(most / least, (double)step / IDEAL_POINTS);
            curves_add_point(curves, cores,
                             (struct estimate){plot->quantity->ideal(entry, cores), NAN, NAN});
        }
    }
}

static GArray *companion_of(const struct plot *plot, const GPtrArray *series) {
    GArray *coordinates = g_array_new(false, false, sizeof(double));
    if (plot->quantity->companion)
        plot->quantity->companion(series, plot->key, coordinates);
    return coordinates;
}

static bool is_dense(const struct plot *plot) {
    return plot->longest > MOST_MARKED;
}

static void add_series(struct curves *curves, const struct plot *plot, const GPtrArray *series) {
    guint line = panels_line_of(plot->panels, entries_first(series));
    g_autofree char *name = entry_name(entries_first(series), plot->panels->line_keys);
    g_autoptr(GArray) pairs = companion_of(plot, series);
    if (pairs->len)
        curves_begin_curve(curves, plot->first_companion_style + line,
                           plot->quantity->companion_name);
    for (guint i = 0; i < pairs->len; i += 2)
        curves_add_point(curves, g_array_index(pairs, double, i),
                         (struct estimate){g_array_index(pairs, double, i + 1), NAN, NAN});

    curves_begin_curve(curves, line + 1, name);
    const double first = entry_number(entries_first(series), plot->key);
    const double last = entry_number(entries_last(series), plot->key);
    /* The step is small on a linear axis and on a logarithmic one. */
    const double step = series->len > MOST_PLACES ? (last - first) / MOST_PLACES : 0;
    const double factor = first > 0 ? pow(last / first, 1.0 / MOST_PLACES) : INFINITY;
    g_autoptr(GPtrArray) outliers =
        step > 0 ? series_outliers(series, plot->key) : g_ptr_array_new();
    g_ptr_array_set_size(outliers, (int)MIN(outliers->len, MOST_PLACES));
    double drawn = NAN;
    for (guint i = 0; i < series->len; i++) {
        const double x = entry_number(series->pdata[i], plot->key);
        if (step > 0 && x < last && x < drawn + step && x < fabs(drawn) * factor &&
            !g_ptr_array_find(outliers, series->pdata[i], NULL))
            continue;
        struct estimate y = plot->quantity->of(series->pdata[i]);
        if (is_dense(plot))
            y.low = y.high = NAN;
        curves_add_point(curves, drawn = x, y);
    }
}

static void add_styles(struct curves *curves, struct plot *plot) {
    const struct panels *panels = plot->panels;
    bool legend = panels->line_keys->len || plot->ideal || plot->companions || plot->guides.count;
    for (guint i = 0; i < panels->lines->len; i++) {
        const struct entry *entry = entries_first(panels->lines->pdata[i]);
        const char *variant = entry->point->keys.variant;
        g_autofree char *name = entry_name(entry, panels->line_keys);
        const char *otherwise = variant && *variant && !panels->panel_keys->len ? variant
                                : entry->parallel == PARALLEL_SERIAL && i + 1 < panels->lines->len
                                    ? "serial"
                                    : "measured";
        struct style style = g_array_index(panels->styles, struct style, i);
        style.marker = is_dense(plot) ? 0 : style.marker;
        curves_add_style(curves, style, !legend ? NULL : *name ? name : otherwise);
    }
    if (plot->ideal)
        plot->ideal_style = curves_add_style(curves, (struct style){"#8A8A8A", DASHED, 0}, "ideal");
    guides_add_styles(&plot->guides, curves, plot->ideal ? DOTTED : DASHED);
    if (!plot->companions)
        return;
    curves_add_style(curves, (struct style){"#444444", DOTTED, 0}, plot->quantity->companion_name);
    plot->first_companion_style = curves->style_count + 1;
    for (guint i = 0; i < panels->lines->len; i++) {
        const char *colour = g_array_index(panels->styles, struct style, i).colour;
        curves_add_style(curves, (struct style){colour, DOTTED, 0}, NULL);
    }
}

static bool has_companions(const struct plot *plot, guint first, guint end) {
    for (guint p = first; p < end; p++) {
        g_autoptr(GPtrArray) lines =
            entries_split(plot->panels->panels->pdata[p], plot->panels->line_keys);
        for (guint i = 0; i < lines->len; i++) {
            g_autoptr(GArray) pairs = companion_of(plot, lines->pdata[i]);
            if (pairs->len)
                return true;
        }
    }
    return false;
}

static void write_caption(GString *caption, const struct plot *plot, const GPtrArray *entries,
                          const GPtrArray *panel) {
    g_autofree char *title = entry_name(entries_first(panel), plot->panels->panel_keys);
    bool intervals = false;
    for (guint i = 0; i < entries->len; i++)
        intervals |= !isnan(plot->quantity->of(entries->pdata[i]).low);
    caption_lines(caption, plot->quantity, panel, title, plot->panels->line_keys, plot->key);
    if (plot->longest > MOST_PLACES)
        g_string_append(caption, " Of points that lie very close, only some are drawn.");
    if (intervals && is_dense(plot))
        g_string_append(caption, " The intervals are in metrics.csv.");
    if (plot->panels->wanted > plot->panels->panels->len)
        g_string_append_printf(caption, " %u of %u panels are drawn; metrics.csv has all points.",
                               plot->panels->panels->len, plot->panels->wanted);
}

static void add_page(struct charts *charts, struct plot *plot, const GPtrArray *entries,
                     guint first, guint end) {
    const struct view *view = entries_first(entries)->view;
    const struct section *section = view->section;
    const struct quantity *quantity = plot->quantity;
    const struct column *key = section_key(section, plot->key);
    const char *unit = key ? key->unit : "";
    const char *x_name = section_counts(section, plot->key) ? processors_word(section, 2)
                                                            : key_short_name(plot->key);
    g_autofree char *slug = name_to_slug(key_short_name(plot->key));
    g_autofree char *subject = g_strdup_printf("%s-%s", quantity->subject, slug);
    g_autofree char *title = g_strdup_printf("%s against %s", quantity->name, x_name);
    struct chart *chart = charts_add_of(charts, view, subject, "lines", title);
    g_autoptr(Curves) curves = curves_create(chart, quantity->notation);

    plot->companions = has_companions(plot, first, end);
    add_styles(curves, plot);
    for (guint p = first; p < end; p++) {
        const GPtrArray *panel = plot->panels->panels->pdata[p];
        g_autofree char *name = entry_name(entries_first(panel), plot->panels->panel_keys);
        g_autoptr(GPtrArray) lines = entries_split(panel, plot->panels->line_keys);
        curves_begin_panel(curves, name);
        if (plot->ideal)
            add_ideals(curves, plot, lines);
        guides_draw(&plot->guides, curves, lines);
        for (guint i = lines->len; i-- > 0;) /* the first line lies on top */
            add_series(curves, plot, lines->pdata[i]);
    }
    write_caption(chart->caption, plot, entries, plot->panels->panels->pdata[end - 1]);
    g_autofree char *x_label = *unit && !g_str_equal(unit, x_name)
                                   ? g_strdup_printf("%s (%s)", x_name, unit)
                                   : g_strdup(x_name);
    chart_add_hint(chart, quantity->remark);
    const bool is_log =
        curves_finish(curves, &(struct curve_axes){x_label, quantity->label, plot->x_values,
                                                   quantity->may_be_log, quantity->one_scale});
    g_autofree char *hint = g_strdup_printf(
        "A line that %s a grey guide grows with %s as the guide does.",
        is_log ? "runs parallel to" : "stays a constant multiple of", size_as_n(plot->key));
    chart_add_hint(chart, plot->guides.count ? hint : NULL);
}

static int ascending(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* The entries that have a place on the axis; its different values go to `values`. */
static GPtrArray *place(const GPtrArray *known, const char *key, GArray *values) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *placed = g_ptr_array_new();
    for (guint i = 0; i < known->len; i++) {
        struct entry *entry = known->pdata[i];
        double x = entry_number(entry, key);
        bool counts = g_strcmp0(key, entry->section->processors) == 0;
        if (!(fabs(x) < 1e100) || !(counts || entry_choice(entry, key)))
            continue;
        g_ptr_array_add(placed, entry);
        if (g_hash_table_add(seen, (char *)entry_key(entry, key)))
            g_array_append_val(values, x);
    }
    g_array_sort(values, ascending);
    return placed;
}

void chart_lines(struct charts *charts, const struct view *view, const struct quantity *quantity,
                 const char *key) {
    g_autoptr(GArray) x_values = g_array_new(false, false, sizeof(double));
    g_autoptr(GPtrArray) known = quantity_entries(quantity, view);
    g_autoptr(GPtrArray) entries = place(known, key, x_values);
    if (!entries->len)
        return;
    struct panels *panels = panels_create(charts, entries, key, PANELS_A_PAGE * MOST_PAGES);
    struct plot plot = {.quantity = quantity, .key = key, .panels = panels, .x_values = x_values};
    g_autoptr(GPtrArray) all_series = view_series(view, key);
    for (guint i = 0; i < all_series->len; i++)
        plot.longest = MAX(plot.longest, ((const GPtrArray *)all_series->pdata[i])->len);
    plot.ideal = quantity->ideal && section_counts(view->section, key);
    plot.guides = guides_find(view, quantity, key);

    guint count = panels->panels->len, pages = (count + PANELS_A_PAGE - 1) / PANELS_A_PAGE;
    for (guint page = 0; page < pages; page++)
        add_page(charts, &plot, entries, page * count / pages, (page + 1) * count / pages);
    panels_destroy(panels);
}
