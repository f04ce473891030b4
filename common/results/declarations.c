/* What timings.csv says of itself. The items are:
 *
 *   experiment:PLACE:NAME:WORKLOAD    and after it, of that experiment,
 *   key:NAME:ROLE:UNIT:GROWS
 *   metric:NAME:UNIT:BETTER:CHARTED:LABEL:STACK:BOUNDS:FORMULA
 *   note:NAME
 *   point:PROBLEM:SPENT[:OWN_CPU]     and after it, of the row's point,
 *   in:PLACE:NAME:WORKLOAD            each experiment that holds it
 *   set:KEY:VALUE                     each key that has no column
 *   asked:KEY[:VALUE]                 its request; the value if it is not the resolved one
 *   launch:STATUS:CAUSE:LOG           each launch that is not ok, and the last that is
 *   launch:STATUS:CAUSE:LOG:HOST      with `hosts`, after those: a host's last launch, unless ok */
#include "common/results/declarations.h"

#include "common/model/hosts.h"
#include "common/model/search.h"
#include "common/number.h"

enum { MOST_FIELDS = 9 };

/* The fields end with NULL. */
G_GNUC_NULL_TERMINATED static void add_item(GString *cell, const char *kind, ...) {
    va_list fields;
    va_start(fields, kind);
    g_string_append(g_string_append(cell, cell->len ? " " : ""), kind);
    for (const char *field; (field = va_arg(fields, const char *));)
        g_string_append_uri_escaped(g_string_append_c(cell, ':'), field, "/=+*()", true);
    va_end(fields);
}

static void add_keys(GString *cell, const struct experiment *experiment) {
    for (guint i = 0; i < experiment->columns->len; i++) {
        const struct column *column = experiment->columns->pdata[i];
        add_item(cell, "key", column->name, role_name(column->role), column->unit,
                 column->grows ? "grows" : NULL, NULL);
    }
}

static void add_experiment(GString *cell, const struct experiment *experiment, guint place) {
    add_item(cell, "experiment", number_count(place).text, experiment->name, experiment->workload,
             NULL);
    for (guint i = 0; i < experiment->metrics->len; i++) {
        const struct metric *metric = &g_array_index(experiment->metrics, struct metric, i);
        add_item(cell, "metric", metric->name, metric->unit, better_name(metric->better),
                 metric->charted ? "charted" : "", metric->label, metric->stack, metric->bounds,
                 metric->formula, NULL);
    }
}

static void add_launches(GString *cell, const struct point *point) {
    const struct launch *deciding = point_deciding_launch(point);
    for (guint i = 0; i < point->launches->len; i++) {
        const struct launch *launch = point->launches->pdata[i];
        if (launch->status != STATUS_OK && !point_host_of(point, launch))
            add_item(cell, "launch", status_name(launch->status),
                     launch->cause ? launch->cause : "", launch->log, NULL);
        else if (launch->status == STATUS_OK && launch == deciding)
            add_item(cell, "launch", status_name(STATUS_OK), NULL);
    }
    g_autoptr(GArray) hosts = point_hosts(point);
    for (guint i = 0; i < hosts->len; i++) {
        const struct host_state *host = &g_array_index(hosts, struct host_state, i);
        if (host->last->status != STATUS_OK)
            add_item(cell, "launch", status_name(host->last->status),
                     host->last->cause ? host->last->cause : "",
                     host->last->log ? host->last->log : "", host->name, NULL);
    }
}

static void add_point(GString *cell, const struct point *point, GHashTable *columns) {
    add_item(cell, "point", point->problem, number_real(point->spent).text,
             point->own_cpu > 0 ? number_real(point->own_cpu).text : NULL, NULL);
    for (struct key each = {0}; keys_next(&point->keys, &each);) {
        const char *key = each.name;
        if (!g_hash_table_contains(columns, key))
            add_item(cell, "set", key, each.text, NULL);
    }
    for (size_t i = 0; i < record_size(point->request); i++) {
        const char *key = record_name_at(point->request, i);
        const char *value = record_value_at(point->request, i);
        add_item(cell, "asked", key,
                 g_strcmp0(keys_get(&point->keys, key), value) == 0 ? NULL : value, NULL);
    }
    add_launches(cell, point);
}

static void cell_destroy(GString *cell) {
    g_string_free(cell, true);
}

GHashTable *declarations_write(const struct results *results, GHashTable *columns,
                               const GPtrArray *notes) {
    GHashTable *cells = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)cell_destroy);
    for (guint i = 0; i < results->points->len; i++) {
        GString *cell = g_string_new(NULL);
        g_hash_table_insert(cells, results->points->pdata[i], cell);
        for (guint n = 0; n < notes->len; n++)
            add_item(cell, "note", notes->pdata[n], NULL);
        add_point(cell, results->points->pdata[i], columns);
    }
    for (guint e = 0; e < results->experiments->len; e++) {
        const struct experiment *experiment = results->experiments->pdata[e];
        g_autoptr(GString) metrics = g_string_new(NULL);
        add_experiment(metrics, experiment, e);
        for (guint i = 0; i < experiment->points->len; i++) {
            GString *cell = g_hash_table_lookup(cells, experiment->points->pdata[i]);
            add_item(cell, "in", number_count(i).text, experiment->name, experiment->workload,
                     NULL);
            /* A filter may leave any point alone. The roles of keys can be guessed, but not whether
             * a metric is better higher. */
            g_string_append(g_string_append_c(cell, ' '), metrics->str);
            if (i == 0 || i + 1 == experiment->points->len)
                add_keys(cell, experiment);
        }
    }
    return cells;
}

/* Fields that an item lacks are empty. */
struct item {
    const char *kind, *fields[MOST_FIELDS];
    guint count;
    GStrv owned;
};

static void item_clear(struct item *item) {
    g_strfreev(item->owned);
}

static GArray *items_of(const char *cell) {
    GArray *items = g_array_new(false, false, sizeof(struct item));
    g_array_set_clear_func(items, (GDestroyNotify)item_clear);
    g_auto(GStrv) words = g_strsplit(cell ? cell : "", " ", -1);
    for (char **word = words; *word; word++) {
        struct item item = {.owned = g_strsplit(*word, ":", MOST_FIELDS + 1)};
        item.kind = item.owned[0] ? item.owned[0] : "";
        for (char **field = item.owned + (**word != '\0'); *field; field++) {
            g_autofree char *escaped = *field, *plain = g_uri_unescape_string(escaped, NULL);
            item.fields[item.count++] = *field = g_utf8_make_valid(plain ? plain : escaped, -1);
        }
        for (guint i = item.count; i < MOST_FIELDS; i++)
            item.fields[i] = "";
        g_array_append_val(items, item);
    }
    return items;
}

static struct experiment *find_experiment(const struct results *results, const struct item *item) {
    for (guint i = 0; i < results->experiments->len; i++) {
        struct experiment *experiment = results->experiments->pdata[i];
        if (g_str_equal(experiment->name, item->fields[1]) &&
            g_str_equal(experiment->workload, item->fields[2]))
            return experiment;
    }
    return NULL;
}

static void set_place(GHashTable *places, void *member, const struct item *item) {
    g_hash_table_insert(places, member, GUINT_TO_POINTER(g_ascii_strtoull(item->fields[0], 0, 10)));
}

static gint by_place(gconstpointer left, gconstpointer right, gpointer places) {
    const guint a = GPOINTER_TO_UINT(g_hash_table_lookup(places, *(void *const *)left));
    const guint b = GPOINTER_TO_UINT(g_hash_table_lookup(places, *(void *const *)right));
    return (a > b) - (a < b);
}

static void declare(struct experiment *experiment, const struct item *item) {
    const char *const *field = item->fields;
    enum role role = ROLE_PROBLEM;
    enum better better = BETTER_UNJUDGED;
    if (g_str_equal(item->kind, "key") && role_from_name(field[1], &role))
        experiment_set_column(experiment, field[0], role, field[2])->grows = *field[3];
    else if (g_str_equal(item->kind, "metric") && better_from_name(field[2], &better))
        experiment_set_metric(experiment, (struct metric){field[0], field[1], field[4], field[5],
                                                          field[6], field[7], better, *field[3]});
}

void declarations_read_experiments(const GPtrArray *cells, struct results *results,
                                   struct record *notes) {
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    for (guint c = 0; c < cells->len; c++) {
        g_autoptr(GArray) items = items_of(cells->pdata[c]);
        struct experiment *experiment = NULL;
        for (guint i = 0; i < items->len; i++) {
            const struct item *item = &g_array_index(items, struct item, i);
            if (g_str_equal(item->kind, "note")) {
                record_set(notes, item->fields[0], "");
            } else if (g_str_equal(item->kind, "experiment") &&
                       !(experiment = find_experiment(results, item))) {
                experiment = experiment_create(item->fields[1], item->fields[2], NULL);
                g_ptr_array_add(results->experiments, experiment);
                set_place(places, experiment, item);
            } else if (experiment) {
                declare(experiment, item);
            }
        }
    }
    g_ptr_array_sort_with_data(results->experiments, by_place, places);
}

/* The rows have given the point launches that are ok, if it has samples; it keeps those. */
static void read_launches(struct point *point, const GArray *items) {
    for (guint i = point->launches->len; i-- > 0;)
        if (((const struct launch *)point->launches->pdata[i])->status != STATUS_OK)
            g_ptr_array_remove_index(point->launches, i);
    const guint good = point->launches->len;
    for (guint i = 0; i < items->len; i++) {
        const struct item *item = &g_array_index(items, struct item, i);
        enum status status = STATUS_OK;
        if (!g_str_equal(item->kind, "launch") || !status_from_name(item->fields[0], &status))
            continue;
        if (status != STATUS_OK) {
            struct launch *launch = launch_create(0, status);
            /* Only its cause tells that a search left it. Who won is judged from the samples. */
            if (status == STATUS_SKIPPED && strstr(item->fields[1], "outrun"))
                launch->ending = ENDING_OUTRUN;
            launch->fault = *item->fields[1] ? g_strdup(item->fields[1]) : NULL;
            launch->log = *item->fields[2] ? g_strdup(item->fields[2]) : NULL;
            if (*item->fields[3])
                record_set(launch->notes, HOST_NOTE, item->fields[3]);
            point_add_launch(point, launch);
        }
        for (guint moved = 0; status == STATUS_OK && moved < good; moved++)
            g_ptr_array_add(point->launches, g_ptr_array_steal_index(point->launches, 0));
    }
}

static void read_point(struct point *point, const GArray *items, bool takes_problem) {
    keys_unset(&point->keys, &point->keys.tolerance);
    for (guint i = 0; i < items->len; i++) {
        const struct item *item = &g_array_index(items, struct item, i);
        const char *name = item->fields[0], *value = item->fields[1];
        if (g_str_equal(item->kind, "point")) {
            if (takes_problem)
                g_strlcpy(point->problem, name, sizeof point->problem);
            if (point->spent == 0) /* or else its rows, which may be filtered, have told */
                point->spent = g_ascii_strtod(value, NULL);
            point->own_cpu = g_ascii_strtod(item->fields[2], NULL);
        } else if (g_str_equal(item->kind, "set")) {
            keys_set(&point->keys, name, value);
        } else if (g_str_equal(item->kind, "asked")) {
            const char *resolved = keys_get(&point->keys, name);
            record_set(point->request, name, item->count > 1 || !resolved ? value : resolved);
        }
    }
    read_launches(point, items);
}

/* `places` has a table for each experiment, of its points' places. */
static void read_memberships(const struct results *results, struct point *point,
                             const GArray *items, GHashTable *places) {
    for (guint i = 0; i < items->len; i++) {
        const struct item *item = &g_array_index(items, struct item, i);
        struct experiment *experiment =
            g_str_equal(item->kind, "in") ? find_experiment(results, item) : NULL;
        if (!experiment)
            continue;
        GHashTable *members = g_hash_table_lookup(places, experiment);
        if (experiment != point->experiment && !g_hash_table_contains(members, point))
            g_ptr_array_add(experiment->points, point);
        set_place(members, point, item);
    }
}

guint declarations_read_points(const GPtrArray *cells, struct results *results) {
    g_autoptr(GHashTable) places =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    for (guint e = 0; e < results->experiments->len; e++)
        g_hash_table_insert(places, results->experiments->pdata[e], g_hash_table_new(NULL, NULL));
    guint lacking = 0;
    for (guint i = 0; i < cells->len; i++)
        lacking += !cells->pdata[i];
    for (guint i = 0; i < cells->len; i++) {
        if (!cells->pdata[i])
            continue;
        g_autoptr(GArray) items = items_of(cells->pdata[i]);
        /* Problems are only compared with each other, so it is all of them or none. */
        read_point(results->points->pdata[i], items, lacking == 0);
        read_memberships(results, results->points->pdata[i], items, places);
    }
    for (guint e = results->experiments->len; e-- > 0;) {
        struct experiment *experiment = results->experiments->pdata[e];
        g_ptr_array_sort_with_data(experiment->points, by_place,
                                   g_hash_table_lookup(places, experiment));
        if (experiment->points->len == 0)
            g_ptr_array_remove_index(results->experiments, e);
    }
    searches_judge(results->points);
    return lacking;
}
