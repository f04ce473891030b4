/* Charts with a row for each point: a quantity as bars, and the parts of a whole as a stack. */
#include "analysis/charts/kinds.h"
#include "analysis/study/axes.h"
#include "analysis/study/functions.h"
#include "analysis/study/outliers.h"
#include "common/format.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { MOST_ROWS = 40, LONGEST_NAME = 48, LONGEST_VALUE = 20 };
enum {
    ROW_HEIGHT = 22,
    BARS_WIDTH = 400,
    COLUMN_ROW_HEIGHT = 31,
    MOST_COLUMN_ROWS = MOST_ROWS / 2
};

/* Names the rows, and writes `values` on their right. The axis may be NULL. */
static void lay_out_rows(struct chart *chart, const GPtrArray *rows, guint wanted,
                         const GPtrArray *values, const GPtrArray *legend,
                         const struct chart_axis *axis) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < rows->len; i++)
        g_ptr_array_add(names, entry_title_but(rows->pdata[i], NULL));
    const int above = chart->own && chart->own->xlabel ? 16 : 0;
    chart_set_label(chart, "row_heading", 'x', NULL);
    chart_set_number(chart, "row_count", rows->len);
    chart_set_texts(chart, "row_name", names, LONGEST_NAME);
    chart_set_texts(chart, "row_value", values, LONGEST_VALUE);

    const guint panels = rows->len > MOST_COLUMN_ROWS ? 2 : 1;
    const guint rows_a_panel[FORMS] = {rows->len, (rows->len + panels - 1) / panels};
    const int right = texts_width(values, LONGEST_VALUE) + 20;
    struct chart_layout layouts[FORMS] = {{1, 1, BARS_WIDTH, (int)rows->len * ROW_HEIGHT + 8,
                                           texts_width(names, LONGEST_NAME) + 24, right + 8,
                                           above + 10, .beneath = 52},
                                          {panels, 1, COLUMN_WIDTH - 14 - right,
                                           (int)rows_a_panel[FORM_COLUMN] * COLUMN_ROW_HEIGHT + 8,
                                           14, right, above + 4, .beneath = 44}};
    g_autoptr(GPtrArray) commands = g_ptr_array_new_with_free_func(g_free);
    for (enum form form = 0; form < FORMS; form++) {
        g_autofree char *ticks = axis ? axis_commands(axis, 'x', layouts[form].width) : NULL;
        g_ptr_array_add(commands, g_strdup_printf("rows_a_panel = %u; %s", rows_a_panel[form],
                                                  ticks ? ticks : ""));
        layouts[form].commands = commands->pdata[form];
    }
    chart_lay_out(chart, layouts, legend);
    if (wanted > rows->len)
        g_string_append_printf(
            chart->caption,
            " %u of %u points are drawn, among them the extremes; metrics.csv has them all.",
            rows->len, wanted);
}

void chart_bars(struct charts *charts, const struct view *view, const struct quantity *quantity) {
    g_autoptr(GPtrArray) known = quantity_entries(quantity, view);
    if (!known->len)
        return;
    g_autoptr(GPtrArray) rows = entries_thinned(known, MOST_ROWS);
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    struct chart *chart = charts_add_of(charts, view, quantity->subject, "bars", quantity->name);
    struct chart_axis axis = axis_create(quantity->notation);

    chart_begin_block(chart, quantity->name, "row\tvalue\tlow\thigh\tcolour");
    for (guint i = 0; i < rows->len; i++) {
        struct estimate value = quantity->of(rows->pdata[i]);
        const char *colour = charts_variant_style(charts, rows->pdata[i]).colour;
        const double row[] = {i + 1, value.median, value.low, value.high,
                              (double)g_ascii_strtoull(colour + 1, NULL, 16)};
        chart_add_row(chart, row, G_N_ELEMENTS(row));
        for (int column = 1; column <= 3; column++)
            axis_include(&axis, row[column]);
        g_ptr_array_add(values, g_strdup(notation_format(quantity->notation, value.median).text));
    }
    caption_bars(chart->caption, quantity, known);
    chart_add_hint(chart, quantity->remark);
    axis.log = chart_is_log(chart, 'y', quantity->may_be_log && axis_spans(&axis, 50),
                            axis_spans(&axis, 1));
    chart_set_number(chart, "as_bars", !axis.log);
    chart_set_label(chart, "x_label", 'y', quantity->label);
    lay_out_rows(chart, rows, known->len, values, NULL, &axis);
}

static void caption_stack(GString *caption, const struct stack *stack, const GPtrArray *rows) {
    const struct entry *worst = entries_first(rows);
    double shares[MOST_PARTS], least = INFINITY;
    for (guint i = 0; i < rows->len; i++)
        if (stack_shares(stack, rows->pdata[i], shares) && shares[0] < least) {
            least = shares[0];
            worst = rows->pdata[i];
        }
    stack_shares(stack, worst, shares);
    guint largest = stack->count - 1;
    for (guint p = 1; p < stack->count; p++)
        largest = shares[p] > shares[largest] ? p : largest;
    g_autofree char *name = entry_title_but(worst, NULL);
    g_string_append_printf(caption,
                           "Each part's share of the time. All but %s is overhead. The overhead is "
                           "largest for %s, where %s of the time "
                           "goes to %s.",
                           metric_title(stack->parts[0]), name,
                           format_percent(shares[largest]).text,
                           metric_title(stack->parts[largest]));
}

static struct number_text sum_text(const GArray *timers, const struct entry *entry) {
    const char *unit = g_array_index(timers, struct timer, 0).metric->unit;
    return format_value(timers_sum(timers, entry), number_unit_seconds(unit) > 0 ? "s" : unit);
}

static void caption_timers(GString *caption, const struct stack *stack, const GPtrArray *rows) {
    double shares[MOST_PARTS];
    stack_shares(stack, entries_last(rows), shares);
    const guint largest = (guint)gsl_stats_max_index(shares, 1, stack->count);
    g_autofree char *name = entry_title_but(entries_last(rows), NULL);
    g_string_append_printf(
        caption,
        "A bar shows how the time divides among the timers, with their sum on its right. For %s, "
        "the largest is %s, with %s.",
        name, stack_part_title(stack, largest), format_percent(shares[largest]).text);
}

/* With too many rows, whole problems go, the largest last: every series keeps all its counts. */
static GPtrArray *stack_rows(const struct view *view, const GPtrArray *known) {
    g_autoptr(GPtrArray) rows = g_ptr_array_copy((GPtrArray *)known, NULL, NULL);
    for (guint k = 0; k < view->swept->len && rows->len > MOST_ROWS; k++) {
        const char *name = view->swept->pdata[k];
        if (view->chart || section_key(view->section, name)->role != ROLE_PROBLEM)
            continue;
        g_autoptr(GPtrArray) groups = entries_split_by(rows, name);
        g_ptr_array_unref(rows);
        rows = g_ptr_array_ref(groups->pdata[groups->len - 1]);
    }
    return entries_thinned(rows, MOST_ROWS);
}

/* Starts the data: a column for each part of the legend. */
static void begin_parts(struct chart *chart, const GPtrArray *legend, const char *title) {
    /* Dark and light in turn, so that the order survives in grey. */
    static const char *const colours[MOST_PARTS] = {"#332288", "#CC6677", "#DDCC77", "#117733",
                                                    "#88CCEE", "#882255", "#44AA99", "#999933"};
    g_autoptr(GString) columns = g_string_new("row");
    for (guint p = 0; p < legend->len; p++) {
        g_autofree char *column = name_to_slug(legend->pdata[p]);
        chart_set_style(chart, p + 1, (struct style){colours[p], 1, 0});
        g_string_append_printf(columns, "\t%s", column);
    }
    chart_begin_block(chart, title, columns->str);
}

void chart_stack(struct charts *charts, const struct view *view, const struct stack *stack) {
    g_autoptr(GPtrArray) known = stack_entries(stack, view->measured);
    if (!known->len)
        return;
    double row[1 + MOST_PARTS];
    g_autoptr(GPtrArray) rows = stack_rows(view, known), legend = g_ptr_array_new();
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *subject = name_to_slug(stack->name);
    struct chart *chart = charts_add_of(charts, view, subject, "stack", "where the time goes");
    chart_set_label(chart, "x_label", 'y',
                    stack->timers ? "share of the timers' sum" : "share of the time");
    chart_set_number(chart, "as_shares", true);
    for (guint p = 0; p < stack->count; p++)
        g_ptr_array_add(legend, (char *)stack_part_title(stack, p));
    begin_parts(chart, legend, "shares of the whole");
    bool has_aside = false;
    for (guint i = 0; i < rows->len; i++) {
        const double aside = stack_aside(stack, rows->pdata[i]);
        row[0] = i + 1;
        stack_shares(stack, rows->pdata[i], row + 1);
        chart_add_row(chart, row, 1 + stack->count);
        has_aside |= !isnan(aside);
        g_ptr_array_add(values, stack->timers
                                    ? g_strdup(sum_text(stack->timers, rows->pdata[i]).text)
                                : isnan(aside) ? g_strdup("")
                                               : g_strjoin(" ", metric_title(stack->aside),
                                                           format_percent(aside).text, NULL));
    }
    (stack->timers ? caption_timers : caption_stack)(chart->caption, stack, rows);
    if (has_aside && *metric_help(stack->aside))
        g_string_append_printf(chart->caption, " The %s is %s.", metric_title(stack->aside),
                               metric_help(stack->aside));
    lay_out_rows(chart, rows, known->len, values, legend, NULL);
}

static bool has_part(const GArray *parts, const struct function_cost *cost) {
    const struct functions known = {.costs = (GArray *)parts};
    return functions_find(&known, cost);
}

/* Those with the largest part of any point's time. The last part of the chart is the rest. */
static GArray *chief_functions(const GPtrArray *profiles) {
    GArray *parts = g_array_new(false, false, sizeof(struct function_cost));
    while (parts->len < MOST_PARTS - 1) {
        const struct function_cost *next = NULL;
        double most = 0.01;
        for (guint i = 0; i < profiles->len; i++) {
            const struct functions *functions = profiles->pdata[i];
            for (guint f = 0; f < functions->costs->len; f++) {
                const struct function_cost *cost = function_at(functions, f);
                if (cost->seconds > most * functions->all && !has_part(parts, cost) &&
                    !g_str_equal(cost->function, OTHER_FUNCTIONS)) {
                    next = cost;
                    most = cost->seconds / functions->all;
                }
            }
        }
        if (!next)
            break;
        g_array_append_vals(parts, next, 1);
    }
    return parts;
}

/* A long name goes without its outer namespaces. */
static const char *legend_name(const struct function_cost *cost) {
    enum { LONGEST = 28 };
    const char *name = cost->file ? cost->function : function_title(cost);
    while (strlen(name) > LONGEST && strstr(name, "::"))
        name = strstr(name, "::") + strlen("::");
    return name;
}

void chart_functions(struct charts *charts, const struct section *section) {
    g_autoptr(GPtrArray) known = profile_entries(section, METRIC_FUNCTION_SAMPLES);
    g_autoptr(GPtrArray) rows = stack_rows(section->points, known), legend = g_ptr_array_new();
    g_autoptr(GPtrArray) profiles =
                             g_ptr_array_new_with_free_func((GDestroyNotify)functions_destroy),
                         values = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < rows->len; i++)
        g_ptr_array_add(profiles,
                        functions_of(((const struct entry *)rows->pdata[i])->point, NULL, 1));
    g_autoptr(GArray) parts = chief_functions(profiles);
    if (!parts->len)
        return;
    struct chart *chart =
        charts_add_of(charts, section->points, "functions", "stack", "core-seconds by function");
    chart_set_label(chart, "x_label", 'y', "core-seconds");
    chart_set_number(chart, "as_shares", false);
    for (guint p = 0; p < parts->len; p++)
        g_ptr_array_add(legend,
                        (char *)legend_name(&g_array_index(parts, struct function_cost, p)));
    g_ptr_array_add(legend, (char *)"the rest");
    begin_parts(chart, legend, "core-seconds");
    struct chart_axis axis = axis_create(NOTATION_PLAIN);
    for (guint i = 0; i < rows->len; i++) {
        const struct functions *functions = profiles->pdata[i];
        double row[1 + MOST_PARTS] = {i + 1}, rest = functions->all;
        for (guint p = 0; p < parts->len; p++) {
            const struct function_cost *own =
                functions_find(functions, &g_array_index(parts, struct function_cost, p));
            rest -= row[1 + p] = own ? own->seconds : 0;
        }
        row[legend->len] = fmax(0, rest);
        chart_add_row(chart, row, 1 + legend->len);
        axis_include(&axis, functions->all);
        g_ptr_array_add(values, g_strdup(format_number(functions->all).text));
    }
    g_string_append_printf(
        chart->caption,
        "All workers' time by function, with the sum on the right. Under perfect "
        "scaling, the bars would %s.",
        section->weak ? "grow in step with the problem" : "be equally long for one problem");
    lay_out_rows(chart, rows, known->len, values, legend, &axis);
}
