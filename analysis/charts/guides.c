/* Guide lines on a chart against size: the laws of growth that are nearest to its series. */
#include "analysis/charts/guides.h"

#include "analysis/forecast/growth.h"
#include "analysis/study/axes.h"

#include <math.h>

enum { MOST_SERIES = 48, GUIDE_POINTS = 12 };

/* A slope can be compared by eye only on logarithmic axes, which take such a span. */
static const double LEAST_SPAN = 8;

/* Returns how many: two where the data cannot tell them apart. */
static guint nearest_laws(const GPtrArray *series, const char *key, struct factor laws[2]) {
    const struct entry *first = entries_first(series), *last = entries_last(series);
    if (!(entry_number(last, key) >= LEAST_SPAN * fmax(1, entry_number(first, key)) &&
          last->value.median >= LEAST_SPAN * first->value.median) ||
        !series_fit(series, key)->forecast->draws)
        return 0;
    const struct growth growth = fit_growth(series_fit(series, key), series);
    laws[0] = growth.leading;
    laws[1] = growth.runner_up;
    return growth.is_clear ? 1 : 2;
}

static guint place_of(const struct guides *guides, struct factor law) {
    guint place = 0;
    while (place < guides->count && factor_compare(guides->laws[place], law) != 0)
        place++;
    return place;
}

/* Every series' nearest law comes before anyone's second. */
struct guides guides_find(const struct view *view, const char *key) {
    struct guides guides = {.key = key};
    if (g_strcmp0(key, view_size_key(view)) != 0 || view->metric->better == BETTER_HIGHER)
        return guides;
    g_autoptr(GPtrArray) all = view_series_along(view, key);
    for (guint rank = 0; rank < 2 && all->len <= MOST_SERIES; rank++)
        for (guint i = 0; i < all->len && guides.count < (rank ? 2 : MOST_GUIDES); i++) {
            struct factor laws[2];
            if (nearest_laws(all->pdata[i], key, laws) > rank && laws[rank].power > 0 &&
                place_of(&guides, laws[rank]) == guides.count)
                guides.laws[guides.count++] = laws[rank];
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
    const double least = sqrt(most * fmax(1, entry_number(entries_first(series), guides->key)));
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
        struct factor laws[2];
        const guint count = nearest_laws(all_series->pdata[i], guides->key, laws);
        for (guint rank = 0; rank < count; rank++) {
            const guint g = place_of(guides, laws[rank]);
            if (g < guides->count && !is_drawn[g])
                draw(guides, curves, g, all_series->pdata[i]);
            is_drawn[g] = true;
        }
    }
}
