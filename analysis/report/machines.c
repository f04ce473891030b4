/* The part of a report that says where and with what the times were taken. */
#include "analysis/report/machines.h"

#include "common/model/groups.h"
#include "common/text.h"

#define OF_RUN(member) FROM_RUNS, .field = offsetof(struct run, member)
#define OF_LAUNCH(member) FROM_LAUNCHES, .field = offsetof(struct launch, member)

static const struct item {
    const char *title;
    enum { FROM_RUNS, FROM_LAUNCHES, FROM_NOTES } source;
    size_t field; /* of a text */
    const char *note;
} items[] = {
    {"processor", OF_RUN(cpu)},
    {"topology", OF_RUN(topology)},
    {"GPU", FROM_NOTES, .note = GPU_MODEL_NOTE},
    {"energy counters", FROM_NOTES, .note = ENERGY_NOTE},
    {"frequency governor", OF_RUN(governor)},
    {"system", OF_RUN(system)},
    {"partition", OF_RUN(partition)},
    {"started on", OF_RUN(host)},
    {"hosts", OF_RUN(hosts)},
    {"MPI of the program", FROM_NOTES, .note = "mpi_library"},
    {"launcher", OF_LAUNCH(launcher)},
    {"jobs", OF_RUN(job)},
    {"compiler", OF_LAUNCH(compiler)},
    {"flags", OF_LAUNCH(flags)},
    {"Shoal's MPI", OF_RUN(mpi)},
    {"Shoal version", OF_RUN(version)},
    {"Shoal commit", OF_RUN(commit)},
    {"sweep commit", OF_RUN(sweep_commit)},
    {"started", OF_RUN(started)},
};

static const char *machine_of(const struct entry *entry) {
    return point_machine(entry->point);
}

static bool name_machine(GString *name, const void *entry, G_GNUC_UNUSED const void *context) {
    group_name_add(name, KEY_NAME(machine), machine_of(entry));
    return true;
}

/* The run of an imported log is the import, which says nothing of where the log was written. */
static GPtrArray *launches_of(const GPtrArray *entries) {
    GPtrArray *launches = g_ptr_array_new();
    for (guint i = 0; i < entries->len; i++)
        if (!entry_is_imported(entries->pdata[i]))
            g_ptr_array_extend(launches, ((const struct entry *)entries->pdata[i])->point->launches,
                               NULL, NULL);
    return launches;
}

/* A build that fails is noted by a run on the login node, which is none of a machine's. */
static GPtrArray *runs_of(const struct study *study, const GPtrArray *launches) {
    g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < launches->len; i++) {
        const struct launch *launch = launches->pdata[i];
        if (launch->ending != ENDING_UNSTARTED)
            g_hash_table_add(ids, (char *)launch->run);
    }
    GPtrArray *runs = study_runs(study);
    for (guint i = runs->len; i-- > 0;)
        if (!g_hash_table_contains(ids, ((const struct run *)runs->pdata[i])->id))
            g_ptr_array_remove_index(runs, i);
    return runs;
}

/* The different texts that an item has among some runs or launches, in their order. */
static char *values_of(const struct item *item, const GPtrArray *structs) {
    enum { MOST_NAMED = 5 };
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    for (guint i = 0; i < structs->len; i++) {
        const char *text =
            item->source == FROM_NOTES
                ? record_get(((const struct launch *)structs->pdata[i])->notes, item->note)
                : G_STRUCT_MEMBER(const char *, structs->pdata[i], item->field);
        if (text && *text && g_hash_table_add(seen, (char *)text))
            g_ptr_array_add(values, (char *)text);
    }
    return values->len ? text_list(values, MOST_NAMED) : NULL;
}

/* A text or NULL for each item. */
static GPtrArray *describe(const struct study *study, const GPtrArray *entries, bool has_all) {
    g_autoptr(GPtrArray) launches = launches_of(entries);
    g_autoptr(GPtrArray) runs = has_all ? study_runs(study) : runs_of(study, launches);
    GPtrArray *column = g_ptr_array_new_with_free_func(g_free);
    for (const struct item *item = items; item < items + G_N_ELEMENTS(items); item++)
        g_ptr_array_add(column, values_of(item, item->source == FROM_RUNS ? runs : launches));
    return column;
}

static void add_item(struct table *table, const GPtrArray *columns, size_t item) {
    bool is_known = false;
    for (guint c = 0; c < columns->len; c++)
        is_known |= ((const GPtrArray *)columns->pdata[c])->pdata[item] != NULL;
    if (is_known)
        table_add_text(table, items[item].title);
    for (guint c = 0; is_known && c < columns->len; c++)
        table_add_text(table, ((const GPtrArray *)columns->pdata[c])->pdata[item]);
}

void add_machines(struct document *document, const struct study *study) {
    g_autoptr(Groups) machines = groups_create(study->points, name_machine, NULL);
    g_autoptr(GPtrArray) columns =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    const bool is_alone = machines->all->len == 1;
    bool has_logs = false;
    for (guint i = 0; i < study->points->len; i++)
        has_logs |= entry_is_imported(study->points->pdata[i]);
    struct table *table = table_create("machine", "Where and with what the times were taken.");
    table_add_headings(table, "item", NULL);
    for (guint m = 0; m < machines->all->len; m++) {
        const GPtrArray *entries = machines->all->pdata[m];
        const char *name = machine_of(entries->pdata[0]);
        table_add_headings(table, name ? name : is_alone ? "value" : "no machine named", NULL);
        g_ptr_array_add(columns, describe(study, entries, is_alone && !has_logs));
    }
    for (size_t item = 0; item < G_N_ELEMENTS(items); item++)
        add_item(table, columns, item);
    document_add(document, BLOCK_HEADING, is_alone ? "The machine" : "The machines");
    if (has_logs)
        document_add(document, BLOCK_PARAGRAPH,
                     "It is not known where or when the imported logs were measured.");
    else if (!table_rows(table))
        document_add(document, BLOCK_PARAGRAPH, "The data do not say where they were measured.");
    document_add_table(document, table);
}
