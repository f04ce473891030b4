/* How the entries of a line chart are shared out among lines and panels. */
#include "analysis/charts/panels.h"

#include "analysis/study/axes.h"

enum { DASHES = 5 };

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
        bool fitting = problems ? panels->line_keys->len == 0
                                : section_key(section, name)->role != ROLE_PROBLEM;
        g_ptr_array_add(panels->line_keys, name);
        g_autoptr(GPtrArray) lines = fitting ? entries_split(entries, panels->line_keys) : NULL;
        if (lines && lines->len <= (panels->line_keys->len > 1 ? 6 : PALETTE_SIZE)) {
            g_ptr_array_remove_index(panels->panel_keys, k);
        } else {
            keys_remove(panels->line_keys, name);
            k++;
        }
    }
}

/* Colour goes by variant, and lines of one variant differ in their dashes and markers. */
static void choose_styles(struct panels *panels, const struct charts *charts) {
    bool by_variant =
        panels->lines->len == 1 ||
        g_ptr_array_find_with_equal_func(panels->line_keys, "variant", g_str_equal, NULL);
    const char *previous = NULL;
    for (guint i = 0, repeat = 0; i < panels->lines->len; i++) {
        const struct entry *entry = entries_first(panels->lines->pdata[i]);
        const char *variant = entry_key(entry, "variant");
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

    g_autoptr(GPtrArray) shown = thinned(full, most);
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

struct panels *panels_create(const struct charts *charts, const GPtrArray *entries,
                             const char *x_key, guint most) {
    struct panels *panels = g_new(struct panels, 1);
    *panels = (struct panels){
        .line_keys = g_ptr_array_new(),
        .panel_keys = view_swept_but(entries_first(entries)->view, x_key),
        .styles = g_array_new(false, false, sizeof(struct style)),
        .panels = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
    };
    choose_line_keys(panels, entries, false);
    choose_line_keys(panels, entries, true);
    panels->lines = entries_split(entries, panels->line_keys);
    choose_styles(panels, charts);
    fill_panels(panels, entries, most);
    return panels;
}

void panels_destroy(struct panels *panels) {
    if (!panels)
        return;
    g_ptr_array_unref(panels->line_keys);
    g_ptr_array_unref(panels->panel_keys);
    g_ptr_array_unref(panels->lines);
    g_array_unref(panels->styles);
    g_ptr_array_unref(panels->panels);
    g_free(panels);
}

guint panels_line_of(const struct panels *panels, const struct entry *entry) {
    guint line = 0;
    while (!agrees(entry, entries_first(panels->lines->pdata[line]), panels->line_keys, false))
        line++;
    return line;
}
