/* Points and their states, for people and as CSV. */
#include "cli/shoal/listing.h"

#include "common/csv.h"
#include "common/wrap.h"

void listing_add_header(GString *out, const GPtrArray *keys) {
    csv_add(out, "experiment");
    csv_add(out, "workload");
    for (guint i = 0; i < keys->len; i++)
        csv_add_guarded(out, keys->pdata[i]);
}

void listing_add_point(GString *out, const GPtrArray *keys, const struct point *point) {
    csv_add_guarded(out, point->experiment->name);
    csv_add(out, point->experiment->workload);
    for (guint i = 0; i < keys->len; i++)
        csv_add_guarded(out, keys_get(&point->keys, keys->pdata[i]));
}

/* What goes on in another line is indented further than the row's own text. */
static void print_row(const char *state, int indent, const char *text, FILE *out) {
    enum { MARGIN = 13 };
    g_autofree char *head = g_strdup_printf("%-*s", indent, state);
    wrap_print(out, head, text, MARGIN, wrap_width_of(out));
}

static void print_group(const GPtrArray *group, FILE *out) {
    enum { SHOWN = 5, TITLE = 9, CAUSE = 11 };
    const struct status_entry *first = group->pdata[0];
    for (guint i = 0; i < group->len && i < SHOWN; i++) {
        const struct status_entry *entry = group->pdata[i];
        g_autofree char *title = point_title(entry->point);
        print_row(state_name(first->state), TITLE, title, out);
    }
    if (group->len > SHOWN)
        fprintf(out, "%-7s  and %u more\n", state_name(first->state), group->len - SHOWN);
    if (first->cause)
        print_row("", CAUSE, first->cause, out);
    if (first->log)
        fprintf(out, "           see %s\n", first->log);
}

void listing_print(const GArray *entries, enum state state, FILE *out) {
    enum { SHOWN = 40 };
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_cause = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < entries->len; i++) {
        struct status_entry *entry = &g_array_index(entries, struct status_entry, i);
        if (entry->state != state)
            continue;
        g_autofree char *cause = g_strconcat(entry->cause ? entry->cause : "", entry->log, NULL);
        GPtrArray *group = g_hash_table_lookup(by_cause, cause);
        if (!group) {
            g_ptr_array_add(groups, group = g_ptr_array_new());
            g_hash_table_insert(by_cause, g_steal_pointer(&cause), group);
        }
        g_ptr_array_add(group, entry);
    }
    for (guint i = 0; i < groups->len && i < SHOWN; i++)
        print_group(groups->pdata[i], out);
    if (groups->len > SHOWN)
        fprintf(out, "%-7s  and more, which `shoal status --csv` lists\n", state_name(state));
}
