#include "analysis/report/acceptance.h"

#include "analysis/study/axes.h"
#include "analysis/study/hosts.h"
#include "common/model/expect.h"

static struct table *begin(const struct section *section, const char *kind, const char *text) {
    g_autofree char *name = g_strconcat(section->slug, "-", kind, NULL),
                    *caption = g_strconcat(section->title, ": ", text, NULL);
    return table_create(name, caption);
}

static struct table *outliers_table(const struct section *section) {
    struct table *table =
        begin(section, "outliers", "the hosts that stand out from the typical one.");
    table_add_headings(table, "host", "point", "metric", "median", "typical", "ratio", NULL);
    for (guint v = 0; v < section->views->len; v++) {
        const struct view *view = section->views->pdata[v];
        g_autoptr(GArray) values = view_host_values(view);
        g_autoptr(GPtrArray) others = view_swept_but(view, view_host_key(view));
        for (guint i = 0; i < values->len; i++) {
            const struct host_value *value = &g_array_index(values, struct host_value, i);
            if (!value->stands_out)
                continue;
            g_autofree char *point = entry_name(value->entry, others);
            table_add_text(table, value->host);
            table_add_text(table, point);
            table_add_text(table, metric_title(view->metric));
            table_add(table, cell_quantity(value->entry->value.median, view->metric->unit));
            table_add(table, cell_quantity(value->typical, view->metric->unit));
            table_add(table, cell_number(CELL_RATIO, value->ratio));
        }
    }
    return table;
}

static struct table *misses_table(const struct section *section) {
    struct table *table = begin(section, "misses", "the medians that miss what is expected.");
    table_add_headings(table, "point", "of", "value", "expected", NULL);
    for (guint i = 0; i < section->points->measured->len; i++) {
        const struct entry *entry = section->points->measured->pdata[i];
        for (guint m = 0; m < entry->derived->misses->len; m++) {
            const struct miss *miss = &g_array_index(entry->derived->misses, struct miss, m);
            g_autofree char *place = entry_row_name(entry, miss->at);
            table_add_text(table, place);
            table_add_text(table, miss->what);
            table_add_text(table, miss->value);
            table_add_text(table, miss->bound);
        }
    }
    return table;
}

void add_acceptance_tables(struct document *document, const struct section *section) {
    document_add_table(document, outliers_table(section));
    document_add_table(document, misses_table(section));
}
