/* Charts with a row for each point: a quantity as bars, and the phases as a stack. */
#include "analysis/axes.h"
#include "analysis/charts/kinds.h"
#include "analysis/format.h"
#include "analysis/models.h"

#include <math.h>

enum { MOST_ROWS = 40, ROW_HEIGHT = 22, LONGEST_NAME = 52, LONGEST_VALUE = 20, BARS_WIDTH = 400 };

/* Names the rows on the left, and writes `values` on their right. */
static void lay_out_rows(struct chart *chart, const GPtrArray *rows, guint wanted,
                         const GPtrArray *values, const GPtrArray *legend) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < rows->len; i++)
        g_ptr_array_add(names, entry_title_but(rows->pdata[i], NULL));
    chart_set_texts(chart, "row_name", names, LONGEST_NAME);
    chart_set_texts(chart, "row_value", values, LONGEST_VALUE);
    struct layout layout = {.panels = 1,
                            .columns = 1,
                            .width = BARS_WIDTH,
                            .height = (int)rows->len * ROW_HEIGHT + 8,
                            .left = texts_width(names, LONGEST_NAME) + 24,
                            .right = texts_width(values, LONGEST_VALUE) + 28,
                            .above = 10,
                            .beneath = 52};
    chart_lay_out(chart, &layout, legend);
    if (wanted > rows->len)
        g_string_append_printf(chart->caption,
                               " %u of %u points are drawn; summary.csv has them all.", rows->len,
                               wanted);
}

void chart_bars(struct gallery *gallery, const struct section *section,
                const struct quantity *quantity) {
    g_autoptr(GPtrArray) known = quantity_entries(quantity, section);
    if (!known->len)
        return;
    g_autoptr(GPtrArray) rows = thinned(known, MOST_ROWS);
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    struct chart *chart = gallery_add(gallery, section, quantity->subject, "bars", quantity->name);
    struct axis axis = axis_create(quantity->notation);
    bool intervals = false;

    chart_begin_block(chart, quantity->name, "row\tvalue\tlow\thigh\tcolour");
    for (guint i = 0; i < rows->len; i++) {
        struct estimate value = quantity->of(rows->pdata[i], quantity->fact);
        const char *colour = gallery_variant_style(gallery, rows->pdata[i]).colour;
        const double row[] = {i + 1, value.median, value.low, value.high,
                              (double)g_ascii_strtoull(colour + 1, NULL, 16)};
        chart_add_row(chart, row, G_N_ELEMENTS(row));
        for (int column = 1; column <= 3; column++)
            axis_include(&axis, row[column]);
        intervals |= !isnan(value.low);
        g_ptr_array_add(values, g_strdup(notation_format(quantity->notation, value.median).text));
    }
    axis.log = quantity->may_be_log && axis_spans(&axis, 50);
    g_autofree char *x_axis = axis_commands(&axis, 'x', BARS_WIDTH);
    g_string_append_printf(chart->settings, "%s\n", x_axis);
    chart_set_number(chart, "as_bars", !axis.log);
    chart_set_text(chart, "x_label", quantity->label, BARS_WIDTH / CHARACTER_WIDTH);
    g_string_append_printf(chart->caption, "The %s of each point.%s%s%s", quantity->name,
                           intervals ? " Error bars come from the 95% intervals of the medians."
                                     : "",
                           quantity->remark ? " " : "", quantity->remark ? quantity->remark : "");
    lay_out_rows(chart, rows, known->len, values, NULL);
}

/* With too many rows, whole problems go, the largest last: every series keeps all its counts. */
static GPtrArray *phase_rows(const struct section *section, const GPtrArray *known) {
    g_autoptr(GPtrArray) rows = g_ptr_array_copy((GPtrArray *)known, NULL, NULL);
    for (guint k = 0; k < section->swept->len && rows->len > MOST_ROWS; k++) {
        const char *name = section->swept->pdata[k];
        if (section_key(section, name)->role != ROLE_PROBLEM)
            continue;
        g_autoptr(GPtrArray) groups = entries_split_by(rows, name);
        g_ptr_array_unref(rows);
        rows = g_ptr_array_ref(groups->pdata[groups->len - 1]);
    }
    return thinned(rows, MOST_ROWS);
}

void chart_phases(struct gallery *gallery, const struct section *section) {
    /* From dark to light, so that the order survives in grey. */
    static const char *const colours[PHASES] = {"#332288", "#CC6677", "#DDCC77", "#117733"};
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    double row[1 + PHASES];
    bool has_overhead = false; /* a kernel that tells no phases apart has nothing but compute */
    for (guint i = 0; i < section->timed->len; i++) {
        struct entry *entry = section->timed->pdata[i];
        if (!entry_phase_shares(entry, row + 1))
            continue;
        g_ptr_array_add(known, entry);
        has_overhead |= entry->cores > 1 && row[1] < 1;
    }
    if (!has_overhead)
        return;

    g_autoptr(GPtrArray) rows = phase_rows(section, known), legend = g_ptr_array_new();
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    struct chart *chart = gallery_add(gallery, section, "phases", "stack", "where the time goes");
    for (guint p = 0; p < PHASES; p++) {
        chart_set_style(chart, p + 1, (struct style){colours[p], 1, 0});
        g_ptr_array_add(legend, (char *)phase_names[p]);
    }
    chart_begin_block(chart, "shares of the time", "row\tcompute\thalo\twaiting\treduction");
    for (guint i = 0; i < rows->len; i++) {
        const struct entry *entry = rows->pdata[i];
        double imbalance = entry->cores > 1 ? record_real(entry->facts, "imbalance") : NAN;
        row[0] = i + 1;
        entry_phase_shares(entry, row + 1);
        chart_add_row(chart, row, G_N_ELEMENTS(row));
        g_ptr_array_add(values,
                        isnan(imbalance)
                            ? g_strdup("")
                            : g_strconcat("imbalance ", format_percent(imbalance).text, NULL));
    }
    g_string_append(chart->caption,
                    "The share of each phase, as the mean over the workers in a repetition that is "
                    "not timed. The imbalance is how much longer the slowest worker computes than "
                    "the mean one.");
    lay_out_rows(chart, rows, known->len, values, legend);
}
