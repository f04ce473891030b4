#include "analysis/study/functions.h"

#include "analysis/study/axes.h"
#include "analysis/study/speedup.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

bool point_has_functions(const struct point *point) {
    return point->profiles && point_measurement(point, METRIC_FUNCTION_SAMPLES, NULL);
}

static struct function_cost cost_of(const struct point *point,
                                    const struct measurement *measurement, guint launches) {
    g_autoptr(Record) at = coordinates_record(measurement->at);
    g_autoptr(GArray) values = measurement_values(measurement);
    while (values->len < launches)
        g_array_append_vals(values, &(double){0}, 1);
    const struct measurement *serial =
        point_measurement(point, METRIC_SERIAL_FUNCTIONS, measurement->at);
    struct function_cost cost = {g_intern_string(record_get(at, "function")),
                                 g_intern_string(record_get(at, "file")),
                                 sampling_median(doubles_of(values), values->len),
                                 .is_serial = serial && 2 * serial->samples->len > launches,
                                 .before = NAN,
                                 .lost = NAN};
    gsl_stats_minmax(&cost.least, &cost.most, doubles_of(values), 1, values->len);
    return cost;
}

static bool is_sampled(const struct function_cost *cost) {
    return cost->file || !g_str_equal(cost->function, NOT_SAMPLED);
}

/* A count of samples varies at most as Poisson's does. */
static struct functions *read_functions(const struct point *point) {
    const struct measurement *samples = point_measurement(point, METRIC_FUNCTION_SAMPLES, NULL);
    struct functions all = {g_array_new(false, false, sizeof(struct function_cost)), .lost = NAN};
    for (guint i = 0; i < point->measurements->len; i++) {
        const struct measurement *each = point->measurements->pdata[i];
        if (!each->at || !g_str_equal(each->metric, METRIC_FUNCTIONS))
            continue;
        const struct function_cost cost = cost_of(point, each, samples->samples->len);
        if (!cost.function || !(cost.seconds > 0))
            continue;
        g_array_append_val(all.costs, cost);
        all.all += cost.seconds;
        all.sampled += is_sampled(&cost) ? cost.seconds : 0;
    }
    const double count = fmax(1, measurement_median(samples)) * samples->samples->len;
    for (guint i = 0; i < all.costs->len; i++) {
        struct function_cost *cost = &g_array_index(all.costs, struct function_cost, i);
        cost->variance = cost->seconds * all.sampled / count;
    }
    return g_memdup2(&all, sizeof all);
}

const struct function_cost *functions_find(const struct functions *functions,
                                           const struct function_cost *like) {
    for (guint i = 0; i < functions->costs->len; i++)
        if (function_at(functions, i)->function == like->function &&
            function_at(functions, i)->file == like->file)
            return function_at(functions, i);
    return NULL;
}

static void set_before(struct function_cost *cost, const struct function_cost *old, double growth) {
    enum { DEVIATIONS = 3 };
    cost->before = growth * old->seconds;
    cost->lost = cost->seconds - cost->before;
    cost->is_clear =
        fabs(cost->lost) > DEVIATIONS * sqrt(cost->variance + growth * growth * old->variance) &&
        (cost->least > growth * old->most || cost->most < growth * old->least);
}

/* Without debugging information the file is the program, and two versions have different names. */
static struct function_cost *successor(const struct functions *now, const struct functions *base,
                                       const struct function_cost *old) {
    const struct function_cost *found = functions_find(now, old);
    for (guint i = 0; !found && i < now->costs->len; i++) {
        const struct function_cost *cost = function_at(now, i);
        if (cost->function == old->function && isnan(cost->before) && !functions_find(base, cost))
            found = cost;
    }
    return (struct function_cost *)found;
}

static void compare_with(struct functions *now, const struct functions *base, double growth) {
    for (guint i = 0; i < base->costs->len; i++) {
        const struct function_cost *old = function_at(base, i);
        struct function_cost gone = {old->function, .file = old->file};
        struct function_cost *cost = successor(now, base, old);
        set_before(cost ? cost : &gone, old, growth);
        if (!cost)
            g_array_append_val(now->costs, gone);
    }
    for (guint i = 0; i < now->costs->len; i++)
        if (isnan(function_at(now, i)->before))
            set_before(&g_array_index(now->costs, struct function_cost, i),
                       &(struct function_cost){0}, growth);
    now->lost = now->all - growth * base->all;
}

static int costliest_first(const void *left, const void *right) {
    const struct function_cost *a = left, *b = right;
    return (a->seconds < b->seconds) - (a->seconds > b->seconds);
}

struct functions *functions_of(const struct point *point, const struct point *base, double growth) {
    struct functions *functions = read_functions(point);
    g_autoptr(Functions) before = base && growth > 0 ? read_functions(base) : NULL;
    if (before)
        compare_with(functions, before, growth);
    g_array_sort(functions->costs, costliest_first);
    return functions;
}

void functions_destroy(struct functions *functions) {
    g_array_unref(functions->costs);
    g_free(functions);
}

/* Only the objective's entries have bases, but in a table they are rows and not points. */
GPtrArray *section_function_series(const struct section *section) {
    const struct view *view = section->objective->is_table ? section->points : section->objective;
    g_autoptr(GPtrArray) profiled = g_ptr_array_new();
    for (guint i = 0; i < view->measured->len; i++)
        if (point_has_functions(((const struct entry *)view->measured->pdata[i])->point))
            g_ptr_array_add(profiled, view->measured->pdata[i]);
    g_autoptr(GPtrArray) keys = view_swept_but(view, section->processors);
    return entries_split(profiled, keys);
}

const struct entry *functions_base(const struct entry *entry, const GPtrArray *series) {
    return entry->base && g_ptr_array_find((GPtrArray *)series, entry->base, NULL)
               ? entry->base
               : entries_first(series);
}

struct functions *entry_functions(const struct entry *entry, const GPtrArray *series) {
    const struct entry *base = functions_base(entry, series);
    const double growth = !entry->section->weak || base == entry ? 1
                          : entry->base && base->base
                              ? entry_problem_growth(entry) / entry_problem_growth(base)
                              : entry->cores / base->cores;
    return functions_of(entry->point, base->point, growth);
}

double function_share(const struct functions *functions, const struct function_cost *cost) {
    return is_sampled(cost) ? cost->seconds / functions->sampled : NAN;
}

const char *function_title(const struct function_cost *cost) {
    const bool is_group = !cost->file && *cost->function == '(';
    g_autofree char *title = is_group
                                 ? g_strndup(cost->function + 1, strcspn(cost->function + 1, ")"))
                             : cost->file && cost->file != cost->function
                                 ? g_strdup_printf("%s (%s)", cost->function, cost->file)
                                 : g_strdup(cost->function);
    return g_intern_string(title);
}
