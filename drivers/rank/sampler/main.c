/* sampler FOLDER PROGRAM [WORD ...]: runs one rank of a profile's launch, watches it from outside,
 * and adds what it saw to its node's file in FOLDER. Nothing that goes wrong here harms the
 * program. */
#include "common/error.h"
#include "common/load.h"
#include "drivers/rank/child.h"
#include "drivers/rank/clock.h"
#include "drivers/rank/marks.h"
#include "drivers/rank/report.h"
#include "drivers/rank/sampler/maps.h"
#include "drivers/rank/sampler/memory.h"

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

enum { WAKE_MILLISECONDS = 20 };

struct sampler {
    struct events *events; /* NULL if the kernel refuses */
    GHashTable *maps;
    struct origin origin;

    const struct marks *marks; /* NULL if there is no room for them */
    uint64_t marks_read;
    enum mark_kind state; /* the last mark */
    int64_t since;

    /* Of the present span, and of the longest that has ended: a script may run several programs. */
    struct hit_table *table, *longest;
};

/* ---- The span ---- */

/* The program finds the memory through /proc, so it inherits no file. */
static const struct marks *share_marks(void) {
    const int file = memfd_create("marks", MFD_CLOEXEC);
    const struct marks *marks = file >= 0 && ftruncate(file, sizeof *marks) == 0
                                    ? mmap(NULL, sizeof *marks, PROT_READ, MAP_SHARED, file, 0)
                                    : MAP_FAILED;
    g_autofree char *path = g_strdup_printf("/proc/%d/fd/%d", getpid(), file);
    return marks != MAP_FAILED && g_setenv(MARKS_VARIABLE, path, true) ? marks : NULL;
}

static bool is_running(const struct sampler *self) {
    return self->state == MARK_START || self->state == MARK_RESUME;
}

static void put_span_away(struct sampler *self) {
    const bool is_longest =
        self->state == MARK_END && !(self->longest && self->longest->span > self->table->span);
    hit_table_destroy(is_longest ? self->longest : self->table);
    self->longest = is_longest ? self->table : self->longest;
    self->table = hit_table_create();
}

static void follow_mark(struct sampler *self, struct mark mark) {
    if (is_running(self))
        self->table->span += clock_seconds(mark.time - self->since);
    if (mark.kind == MARK_START)
        put_span_away(self);
    self->state = mark.kind;
    self->since = mark.time;
}

static void follow_marks(struct sampler *self, int64_t until) {
    const uint64_t count = self->marks ? self->marks->count : 0;
    self->marks_read = MAX(self->marks_read, count - MIN(count, MARKS_KEPT));
    for (; self->marks_read < count; self->marks_read++) {
        const struct mark mark = self->marks->ring[self->marks_read % MARKS_KEPT];
        if (mark.time > until)
            return;
        follow_mark(self, mark);
    }
}

/* ---- Watching ---- */

static void count_events(struct sampler *self) {
    const int64_t now = clock_nanoseconds();
    g_autoptr(GArray) events = self->events ? events_take(self->events) : NULL;
    for (guint i = 0; events && i < events->len; i++) {
        const struct event *event = &g_array_index(events, struct event, i);
        follow_marks(self, event->time);
        if (event->kind != EVENT_SAMPLE) {
            maps_follow(self->maps, event);
        } else if (is_running(self)) {
            struct hit hit = maps_locate(self->maps, event);
            hit.count = hit.lead = 1;
            hit.of_main = event->thread == event->process;
            hit.worker = self->origin.size == 1 || !self->origin.launcher ? event->thread
                                                                          : self->origin.rank;
            hit_table_add(self->table, hit);
        }
    }
    follow_marks(self, now);
}

/* Until it ends. Returns its samples, which belong to the sampler. */
static struct hit_table *watch(struct sampler *self, struct child *child) {
    struct memory_watch memory = {0};
    self->since = clock_nanoseconds();
    while (!child_await(child, self->events ? events_file(self->events) : -1, WAKE_MILLISECONDS)) {
        count_events(self);
        memory_watch_update(&memory, child->id);
    }
    count_events(self);
    follow_mark(self, (struct mark){clock_nanoseconds(), MARK_END});
    put_span_away(self);

    struct hit_table *table = self->longest;
    table->ranks = 1;
    table->marked = self->marks_read > 0;
    table->largest = 1024 * (double)child->usage.ru_maxrss;
    table->memory = memory_watch_peak(&memory, table->largest);
    table->seen = self->events ? events_seconds_seen(self->events) : 0;
    table->missed = fmax(0, usage_cpu_seconds(&child->usage) - table->seen);
    return table;
}

static bool run(const char *folder, char **command, int *status, GError **error) {
    g_autoptr(GError) refusal = NULL, trouble = NULL;
    g_autoptr(Events) events = events_open(&refusal);
    g_autoptr(GHashTable) maps = maps_create();
    struct sampler self = {events, maps, origin_from_environment(), share_marks(),
                           .table = hit_table_create()};
    struct child child;
    bool has_run = child_start(&child, command, error);
    if (has_run) {
        struct hit_table *table = watch(&self, &child);
        table->problem = refusal ? g_intern_string(refusal->message) : "";
        if (!hit_table_save(table, folder, g_get_host_name(), &trouble))
            message("shoal: %s", trouble->message);
        *status = child.status;
        has_run = child_finish(&child, error);
    }
    hit_table_destroy(self.table);
    hit_table_destroy(self.longest);
    return has_run;
}

int main(int argc, char **argv) {
    g_autoptr(GError) error = NULL;
    int status = 0;
    if (argc < 3)
        bad_input(&error, "usage: sampler FOLDER PROGRAM [WORD ...]");
    return !error && run(argv[1], argv + 2, &status, &error) ? child_pass_on(status)
                                                             : error_report(error);
}
