/* Guide lines on a chart against size: the laws of growth that are nearest to its series. */
#include "analysis/charts/guides.h"

#include "analysis/forecast/growth.h"
#include "analysis/study/axes.h"

#include <math.h>

enum { MOST_SERIES = 48, GUIDE_POINTS = 12 };

/* A slope can be compared by eye only on logarithmic axes, which take such a span. */
static const double LEAST_SPAN = 8;

/* A guide runs beside the upper half of its series. This is how much more or less the law rises
 * there than the series, as a logarithm. */
static double distance(struct factor law, const GPtrArray *series, const char *key) {
    const struct entry *from = entries_middle(series), *to = entries_last(series);
    return fabs(log(factor_value(law, entry_number(to, key)) / to->value.median) -
                log(factor_value(law, entry_number(from, key)) / from->value.median));
}

/* The fit's leading terms may matter only at its very end, so they compete with the whole power
 * that is nearest to its exponent. A power of 0 is none. */
static struct factor nearest_law(const GPtrArray *series, const char *key) {
    const struct entry *first = entries_first(series), *last = entries_last(series);
    struct factor nearest = {0};
    if (!(entry_number(last, key) >= LEAST_SPAN * fmax(1, entry_number(first, key)) &&
          last->value.median >= LEAST_SPAN * first->value.median) ||
        !series_fit(series, key)->forecast->draws)
        return nearest;
    const struct growth growth = fit_growth(series_fit(series, key), series);
    if (growth_is_rough(&growth, series_fit(series, key)))
        return growth.nearest.law;
    const struct factor whole = {.power = round(growth.exponent.median)};
    const bool is_plain = fmod(growth.runner_up.power, 0.5) == 0;
    const struct factor laws[] = {growth.leading, is_plain ? growth.runner_up : whole, whole};
    for (size_t i = 0; i < G_N_ELEMENTS(laws); i++)
        if (distance(laws[i], series, key) < distance(nearest, series, key))
            nearest = laws[i];
    return nearest;
}

static guint place_of(const struct guides *guides, struct factor law) {
    guint place = 0;
    while (place < guides->count && factor_compare(guides->laws[place], law) != 0)
        place++;
    return place;
}

struct guides guides_find(const struct view *view, const char *key) {
    struct guides guides = {.key = key};
    if (g_strcmp0(key, view_size_key(view)) != 0 || view->metric->better == BETTER_HIGHER)
        return guides;
    g_autoptr(GPtrArray) all = view_series_along(view, key);
    for (guint i = 0; all->len <= MOST_SERIES && i < all->len && guides.count < MOST_GUIDES; i++) {
        const struct factor law = nearest_law(all->pdata[i], key);
        if (law.power > 0 && place_of(&guides, law) == guides.count)
            guides.laws[guides.count++] = law;
    }
    return guides;
}

void guides_add_styles(struct guides *guides, struct curves *curves) {
    guides->first_style = curves->style_count + 1;
    for (guint g = 0; g < guides->count; g++) {
        g_autofree char *law = factor_text(guides->laws[g], "n");
        g_autofree char *name = g_strconcat("like ", law, NULL);
        curves_add_style(curves, (struct style){"#777777", 2 + (int)g, 0}, name);
    }
}

static void draw(const struct guides *guides, struct curves *curves, guint g,
                 const GPtrArray *series) {
    const double most = entry_number(entries_last(series), guides->key);
    const double least = entry_number(entries_middle(series), guides->key);
    const double weight =
        entries_last(series)->value.median / 2 / factor_value(guides->laws[g], most);
    curves_begin_curve(curves, guides->first_style + g, "guide");
    for (int step = 0; step <= GUIDE_POINTS; step++) {
        const double x = least * pow(most / least, (double)step / GUIDE_POINTS);
        curves_add_point(curves, x,
                         (struct estimate){weight * factor_value(guides->laws[g], x), NAN, NAN});
    }
}

void guides_draw(const struct guides *guides, struct curves *curves, const GPtrArray *all_series) {
    bool is_drawn[MOST_GUIDES + 1] = {false};
    for (guint i = 0; guides->count && i < all_series->len; i++) {
        const guint g = place_of(guides, nearest_law(all_series->pdata[i], guides->key));
        if (g < guides->count && !is_drawn[g])
            draw(guides, curves, g, all_series->pdata[i]);
        is_drawn[g] = true;
    }
}
