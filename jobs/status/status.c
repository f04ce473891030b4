/* The state of each point of a sweep, and how it is shown. */
#include "jobs/status/status.h"

#include <string.h>

#include "common/model/checksums.h"
#include "common/model/expect.h"
#include "common/model/hosts.h"
#include "common/results/timings.h"
#include "common/text.h"
#include "common/wrap.h"
#include "jobs/run/schedule.h"
#include "jobs/slurm/queue.h"
#include "jobs/slurm/submission.h"
#include "jobs/store/locks.h"

static const char *state_name(enum state state) {
    static const char *const names[] = {"done", "running", "pending", "failed", "unexpected"};
    return names[state];
}

/* For each point that was ever given to a job that has a log, that of the last such job. */
static GHashTable *job_logs(const struct results *results) {
    GHashTable *logs = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GPtrArray) tasks = submission_list_tasks(results->folder);
    for (guint i = 0; i < tasks->len; i++) {
        const char *task = tasks->pdata[i];
        g_autofree char *log = submission_find_log(results->folder, task);
        g_autoptr(GPtrArray) points = log ? submission_read_points(results, task, NULL) : NULL;
        for (guint j = 0; points && j < points->len; j++)
            g_hash_table_insert(logs, points->pdata[j], g_strdup(log));
    }
    return logs;
}

struct status_sources {
    const struct results *results;
    const struct schedule *schedule;
    const struct locks *locks;
    GHashTable *holders; /* NULL if the queue is not known */
    GHashTable *logs, *mismatches;
};

static char *why_pending(const struct status_sources *sources, const struct status_entry *entry,
                         const struct queued *holder) {
    if (holder && strcmp(holder->state, "RUNNING") == 0)
        return g_strdup_printf("has its turn in job %s", holder->id);
    if (holder)
        return g_strdup_printf("job %s is %s (%s)", holder->id, holder->state, holder->reason);
    if (locks_is_claimed(sources->locks, entry->point))
        return g_strdup("has its turn in a run that is under way");
    const struct launch *last = point_last_launch(entry->point);
    if (last && last->status == STATUS_PENDING)
        return g_strdup(last->cause);
    if (!sources->holders)
        return g_strdup("not finished");
    return g_strdup(entry->log ? "its job ended before it was finished"
                               : "in no job or run; run or submit the sweep again");
}

static void add_line(struct status_entry *entry, const char *head, const char *text) {
    g_autofree char *before = entry->cause;
    entry->cause = text ? g_strconcat(before ? before : "", before ? "\n" : "", head, text, NULL)
                        : g_steal_pointer(&before);
}

/* What is amiss in a point that has samples. */
static void add_shortcomings(struct status_entry *entry) {
    g_autoptr(GArray) misses = point_misses(entry->point);
    g_autoptr(GString) lines = g_string_new(NULL);
    for (guint i = 0; i < misses->len; i++) {
        g_autofree char *text = miss_text(&g_array_index(misses, struct miss, i));
        g_string_append_printf(lines, i ? "\n%s" : "%s", text);
    }
    add_line(entry, "", misses->len ? lines->str : NULL);
    entry->state = misses->len && entry->state == STATE_DONE ? STATE_UNEXPECTED : entry->state;
    g_autofree char *untested = point_describe_hosts(entry->point, true);
    add_line(entry, "untested: ", untested);
}

static struct status_entry entry_of(const struct status_sources *sources,
                                    const struct point *point) {
    const struct launch *last = point_deciding_launch(point);
    const enum status status = point_status(point);
    const struct queued *holder =
        sources->holders ? g_hash_table_lookup(sources->holders, point) : NULL;
    const bool is_open = schedule_is_open(sources->schedule, point);
    /* A failure counts until a job that has yet to start is there to try again. */
    g_autofree char *hosts = point_describe_hosts(point, false);
    const bool has_failed =
        (hosts ? !point->rounds || point_is_finished(point) : status_is_failure(status)) &&
        !(holder && strcmp(holder->state, "PENDING") == 0);
    struct status_entry entry = {point, sources->results->folder, STATE_DONE,
                                 .job = holder && is_open ? g_strdup(holder->id) : NULL};
    if (is_open && locks_is_running(sources->locks, point)) {
        entry.state = STATE_RUNNING;
    } else if (has_failed) {
        entry.state = STATE_FAILED;
        const char *log = hosts ? "logs" : last->log;
        entry.cause = g_strdup(hosts ? hosts : last->cause);
        entry.log = log ? g_build_filename(sources->results->folder, log, NULL) : NULL;
    } else if (is_open) {
        entry.state = STATE_PENDING;
        entry.log = holder ? NULL : g_strdup(g_hash_table_lookup(sources->logs, point));
        entry.cause = why_pending(sources, &entry, holder);
        entry.is_left = sources->holders && !holder && !locks_is_claimed(sources->locks, point);
    } else if (status == STATUS_MISMATCH) {
        entry.state = STATE_FAILED;
        entry.cause =
            g_strconcat("mismatch: ", g_hash_table_lookup(sources->mismatches, point), NULL);
    } else if (status == STATUS_SKIPPED) {
        entry.cause = g_strdup(last->cause);
    }
    if (status == STATUS_OK && (entry.state == STATE_DONE || entry.state == STATE_FAILED))
        add_shortcomings(&entry);
    return entry;
}

static void entry_clear(struct status_entry *entry) {
    g_free(entry->job);
    g_free(entry->cause);
    g_free(entry->log);
}

GArray *status_of_points(const struct results *results, const GPtrArray *points,
                         const GPtrArray *queue) {
    g_autoptr(Schedule) schedule = schedule_create(results->points);
    g_autoptr(Locks) locks = locks_open_to_look(results->folder);
    g_autoptr(GHashTable) holders = queue ? queue_holders(queue, results) : NULL;
    g_autoptr(GHashTable) logs = queue ? job_logs(results) : g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) mismatches = points_explain_mismatches(results->points);
    const struct status_sources sources = {results, schedule, locks, holders, logs, mismatches};
    GArray *entries = g_array_sized_new(false, false, sizeof(struct status_entry), points->len);
    g_array_set_clear_func(entries, (GDestroyNotify)entry_clear);
    for (guint i = 0; i < points->len; i++) {
        const struct status_entry entry = entry_of(&sources, points->pdata[i]);
        g_array_append_val(entries, entry);
    }
    return entries;
}

static size_t count_state(const GArray *entries, enum state state) {
    size_t count = 0;
    for (guint i = 0; i < entries->len; i++)
        count += g_array_index(entries, struct status_entry, i).state == state;
    return count;
}

char *status_tally(const GArray *entries) {
    GString *tally = g_string_new(NULL);
    g_string_printf(tally, "%u point%s", entries->len, text_plural(entries->len));
    for (enum state state = STATE_DONE; state < STATES; state++)
        if (state != STATE_UNEXPECTED || count_state(entries, state))
            g_string_append_printf(tally, "%s %zu %s", state == STATE_DONE ? ":" : ",",
                                   count_state(entries, state), state_name(state));
    return g_string_free(tally, false);
}

char *status_short_tally(const GArray *entries) {
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    for (enum state state = STATE_DONE; state < STATES; state++)
        if (count_state(entries, state))
            text_note(parts, "%zu %s", count_state(entries, state), state_name(state));
    return text_list(parts, parts->len);
}

enum exit_code status_exit_code(const GArray *entries) {
    if (count_state(entries, STATE_RUNNING) || count_state(entries, STATE_PENDING))
        return EXIT_UNFINISHED;
    return count_state(entries, STATE_FAILED) || count_state(entries, STATE_UNEXPECTED)
               ? EXIT_FAILED
               : EXIT_FINE;
}

/* ---- For people ---- */

/* What goes on in another line is indented further than the row's own text. */
static void print_row(const char *state, int indent, const char *text, FILE *out) {
    enum { MARGIN = 13 };
    g_autofree char *head = g_strdup_printf("%-*s  ", indent - 2, state);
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
    g_auto(GStrv) lines = g_strsplit(first->cause ? first->cause : "", "\n", -1);
    for (char **line = lines; *line; line++)
        print_row("", CAUSE, *line, out);
    if (first->log)
        fprintf(out, "           see %s\n", first->log);
}

void status_print_state(const GArray *entries, enum state state, FILE *out) {
    enum { SHOWN = 40 };
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_cause = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < entries->len; i++) {
        struct status_entry *entry = &g_array_index(entries, struct status_entry, i);
        if (entry->state != state ||
            (state == STATE_DONE && !(entry->cause && point_has_hosts(entry->point))))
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

void status_print(const GArray *entries, const GPtrArray *queue) {
    for (guint i = 0; queue && i < queue->len; i++) {
        const struct queued *queued = queue->pdata[i];
        const bool has_reason = !g_str_equal(queued->reason, "None");
        g_autofree char *text = g_strdup_printf("%s%s: %s%s%s", queued->id,
                                                queued->is_report  ? ", the report"
                                                : queued->is_build ? ", the build"
                                                                   : "",
                                                queued->state, has_reason ? ", " : "",
                                                has_reason ? queued->reason : "");
        wrap_print(stdout, "job      ", text, 11, wrap_width_of(stdout));
    }
    for (enum state state = STATE_DONE; state < STATES; state++)
        status_print_state(entries, state, stdout);
    g_autofree char *tally = status_tally(entries);
    printf("%s.\n", tally);
}

/* ---- For machines ---- */

struct table *status_table_of_keys(const GPtrArray *keys) {
    struct table *table = table_create(NULL, NULL);
    table_add_column(table, "experiment", NULL);
    table_add_column(table, "workload", NULL);
    for (guint k = 0; k < keys->len; k++)
        table_add_column(table, keys->pdata[k], NULL);
    return table;
}

void status_add_keys(struct table *table, const GPtrArray *keys, const struct point *point) {
    table_add_text(table, point->experiment->name);
    table_add_text(table, point->experiment->workload);
    for (guint k = 0; k < keys->len; k++)
        table_add_text(table, keys_get(&point->keys, keys->pdata[k]));
}

static void add_test(struct gate *gate, const struct status_entry *entry, bool names_folder) {
    static const enum result results[STATES] = {RESULT_PASSED, RESULT_UNDECIDED, RESULT_UNDECIDED,
                                                RESULT_FAILED, RESULT_FAILED};
    const struct point *point = entry->point;
    g_autofree char *title = point_title(point),
                    *experiment =
                        g_strconcat(names_folder ? entry->folder : "", names_folder ? ": " : "",
                                    point->experiment->name, NULL);
    const char *keys = strstr(title + MIN(strlen(point->experiment->name), strlen(title)), ": ");
    const bool is_skipped = entry->state == STATE_DONE && point_status(point) == STATUS_SKIPPED;
    gate_add_test(gate, experiment, keys ? keys + 2 : title,
                  is_skipped ? RESULT_SKIPPED : results[entry->state],
                  entry->state == STATE_RUNNING ? "it is running" : entry->cause);
}

struct gate status_gate(const GArray *entries, bool names_folders) {
    static const struct table_column state_columns[] = {{.name = "state"},
                                                        {.name = "status"},
                                                        {.name = "samples"},
                                                        {.name = "job"},
                                                        {.name = "cause"},
                                                        {.name = "log"},
                                                        {0}};
    g_autoptr(GPtrArray) points = g_ptr_array_new();
    for (guint i = 0; i < entries->len; i++)
        g_ptr_array_add(points,
                        (struct point *)g_array_index(entries, struct status_entry, i).point);
    g_autoptr(GPtrArray) keys = timings_key_columns(points);
    struct table *table = status_table_of_keys(keys);
    table_add_columns(table, state_columns);
    if (names_folders)
        table_add_column(table, "results", NULL);
    struct gate gate = gate_create("status", table);
    for (guint i = 0; i < points->len; i++) {
        const struct point *point = points->pdata[i];
        status_add_keys(table, keys, point);
        const struct status_entry *entry = &g_array_index(entries, struct status_entry, i);
        const bool is_open = entry->state == STATE_RUNNING || entry->state == STATE_PENDING;
        table_add_text(table, state_name(entry->state));
        table_add_text(table, status_name(is_open ? STATUS_PENDING : point_status(point)));
        table_add(table, cell_count(point->rounds));
        table_add_text(table, entry->job);
        table_add_text(table, entry->cause);
        table_add_text(table, entry->log);
        if (names_folders)
            table_add_text(table, entry->folder);
        add_test(&gate, entry, names_folders);
    }
    return gate;
}
