#include "drivers/rank/sampler/events.h"

#include "common/error.h"
#include "common/hits.h"
#include "drivers/rank/clock.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Linux lets new threads inherit an event only if each CPU has a buffer of its own. */
struct ring {
    int file;
    struct perf_event_mmap_page *page; /* the data follow it */
};

struct events {
    GArray *rings; /* struct ring */
    size_t mapped; /* the bytes of each */
    int epoll;
    GArray *early; /* struct event: read, but an earlier one may still come on another CPU */
    uint64_t lost;
};

/* ---- Opening ---- */

static bool refuse(int number, GError **error) {
    g_autofree char *text = NULL;
    if (number != EACCES && number != EPERM)
        return failure(error, "perf_event_open failed: %s", g_strerror(number));
    g_file_get_contents("/proc/sys/kernel/perf_event_paranoid", &text, NULL, NULL);
    return failure(error,
                   "the kernel forbids it. The setting kernel.perf_event_paranoid must be 2 or "
                   "less, and is %s; a container must also allow perf_event_open",
                   text ? g_strchomp(text) : "unknown");
}

static bool open_ring(struct events *events, size_t cpu, size_t bytes, GError **error) {
    struct perf_event_attr attributes = {.size = sizeof attributes,
                                         .type = PERF_TYPE_SOFTWARE,
                                         .config = PERF_COUNT_SW_CPU_CLOCK,
                                         .sample_period = SAMPLE_NANOSECONDS,
                                         .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                                                        PERF_SAMPLE_TIME | PERF_SAMPLE_STACK_USER,
                                         .sample_stack_user = sizeof(uint64_t[EVENT_STACK_WORDS]),
                                         .exclude_kernel = true, /* as an ordinary user must */
                                         .exclude_hv = true,
                                         .disabled = true,
                                         .inherit = true,
                                         .enable_on_exec = true,
                                         .mmap = true,
                                         .comm = true,
                                         .task = true,
                                         .sample_id_all = true,
                                         .use_clockid = true,
                                         .clockid = CLOCK_MONOTONIC,
                                         .watermark = true,
                                         .wakeup_watermark = (uint32_t)bytes / 4};
    struct ring ring = {.file = (int)syscall(SYS_perf_event_open, &attributes, 0, (int)cpu, -1,
                                             PERF_FLAG_FD_CLOEXEC)};
    if (ring.file < 0)
        return refuse(errno, error);
    ring.page = mmap(NULL, events->mapped, PROT_READ | PROT_WRITE, MAP_SHARED, ring.file, 0);
    if (ring.page == MAP_FAILED) {
        close(ring.file);
        return failure(error, "too little memory may be locked for the buffers; raise ulimit -l "
                              "or the setting kernel.perf_event_mlock_kb");
    }
    g_array_append_val(events->rings, ring);
    epoll_ctl(events->epoll, EPOLL_CTL_ADD, ring.file, &(struct epoll_event){.events = EPOLLIN});
    return true;
}

/* A node may have as many unbound ranks as CPUs, and their buffers are then kept small. */
static size_t ring_bytes(size_t cpus) {
    enum { LEAST = 16 << 10, MOST = 256 << 10, IN_ALL = 512 << 10 };
    size_t bytes = MOST;
    while (bytes > LEAST && bytes * cpus > IN_ALL)
        bytes /= 2;
    return MAX(bytes, (size_t)getpagesize());
}

struct events *events_open(GError **error) {
    cpu_set_t cpus[8] = {0}; /* room for 8,192, the most that Linux supports */
    sched_getaffinity(0, sizeof cpus, cpus);
    const size_t bytes = ring_bytes((size_t)CPU_COUNT_S(sizeof cpus, cpus));
    g_autoptr(Events) events = g_new(struct events, 1);
    *events = (struct events){g_array_new(false, false, sizeof(struct ring)),
                              bytes + (size_t)getpagesize(), epoll_create1(EPOLL_CLOEXEC),
                              .early = g_array_new(false, false, sizeof(struct event))};
    for (size_t cpu = 0; cpu < 8 * sizeof cpus; cpu++)
        if (CPU_ISSET_S(cpu, sizeof cpus, cpus) && !open_ring(events, cpu, bytes, error))
            return NULL;
    return g_steal_pointer(&events);
}

void events_close(struct events *events) {
    for (guint i = 0; i < events->rings->len; i++) {
        munmap(g_array_index(events->rings, struct ring, i).page, events->mapped);
        close(g_array_index(events->rings, struct ring, i).file);
    }
    close(events->epoll);
    g_array_unref(events->rings);
    g_array_unref(events->early);
    g_free(events);
}

int events_file(const struct events *events) {
    return events->epoll;
}

/* ---- Reading ---- */

/* As perf_event_open(2) lays them out for our attributes. All but a sample end with the time. */
struct kernel_record {
    struct perf_event_header header;
    union {
        struct {
            uint64_t address;
            uint32_t process, thread;
            uint64_t time, asked, stack[EVENT_STACK_WORDS], got;
        } sample;
        struct {
            uint32_t process, thread;
            uint64_t address, length, offset;
            char path[];
        } map;
        struct {
            uint32_t process, parent, thread;
        } task;
        struct {
            uint64_t id, count;
        } lost;
        uint64_t words[UINT16_MAX / sizeof(uint64_t)];
    };
};

static void add_event(struct events *events, const struct kernel_record *record) {
    const size_t words = (record->header.size - sizeof record->header) / sizeof(uint64_t);
    struct event event = {.time = (int64_t)record->words[words - 1],
                          .process = record->task.process};
    switch (record->header.type) {
    case PERF_RECORD_SAMPLE:
        event = (struct event){EVENT_SAMPLE, (int64_t)record->sample.time, record->sample.process,
                               record->sample.thread, .address = record->sample.address};
        if (record->sample.asked == sizeof event.stack)
            memcpy(event.stack, record->sample.stack, MIN(record->sample.got, sizeof event.stack));
        break;
    case PERF_RECORD_MMAP:
        event.kind = EVENT_MAP;
        event.address = record->map.address;
        event.length = record->map.length;
        event.offset = record->map.offset;
        event.path = g_intern_string(record->map.path);
        break;
    case PERF_RECORD_COMM:
        event.kind = EVENT_EXEC;
        if (!(record->header.misc & PERF_RECORD_MISC_COMM_EXEC))
            return;
        break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        event.kind = record->header.type == PERF_RECORD_FORK ? EVENT_FORK : EVENT_EXIT;
        event.parent = record->task.parent;
        break;
    case PERF_RECORD_LOST:
        events->lost += record->lost.count;
        return;
    default:
        return;
    }
    g_array_append_val(events->early, event);
}

/* A record may run over the end of the ring. */
static void copy_out(const struct perf_event_mmap_page *page, void *into, size_t size) {
    const char *data = (const char *)page + page->data_offset;
    const size_t start = page->data_tail % page->data_size;
    const size_t first = MIN(size, page->data_size - start);
    memcpy(into, data + start, first);
    memcpy((char *)into + first, data, size - first);
}

static void drain(struct events *events, struct perf_event_mmap_page *page) {
    static struct kernel_record record;
    for (const uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
         page->data_tail < head;) {
        copy_out(page, &record, sizeof record.header);
        copy_out(page, &record, record.header.size);
        __atomic_store_n(&page->data_tail, page->data_tail + record.header.size, __ATOMIC_RELEASE);
        add_event(events, &record);
    }
}

static int earliest_first(const void *left, const void *right) {
    const struct event *a = left, *b = right;
    return (a->time > b->time) - (a->time < b->time);
}

GArray *events_take(struct events *events) {
    const int64_t now = clock_nanoseconds();
    for (guint i = 0; i < events->rings->len; i++)
        drain(events, g_array_index(events->rings, struct ring, i).page);
    GArray *taken = events->early;
    g_array_sort(taken, earliest_first);
    guint due = taken->len;
    while (due > 0 && g_array_index(taken, struct event, due - 1).time > now)
        due--;
    events->early = g_array_new(false, false, sizeof(struct event));
    for (guint i = due; i < taken->len; i++)
        g_array_append_val(events->early, g_array_index(taken, struct event, i));
    return g_array_set_size(taken, due);
}

double events_seconds_seen(const struct events *events) {
    int64_t sum = -(int64_t)events->lost * SAMPLE_NANOSECONDS;
    for (guint i = 0; i < events->rings->len; i++) {
        int64_t count = 0;
        if (read(g_array_index(events->rings, struct ring, i).file, &count, sizeof count) > 0)
            sum += count;
    }
    return clock_seconds(sum);
}
