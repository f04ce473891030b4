/* OpenMP under LLVM's and Intel's runtimes, through the standard's interface for tools, OMPT. gcc
 * has no omp-tools.h, so the little that is needed is declared here, with the standard's numbers.
 */
#include "drivers/rank/profile/gomp.h"
#include "drivers/rank/profile/interpose.h"
#include "drivers/rank/profile/output.h"
#include "drivers/rank/profile/timers.h"

enum event {
    EVENT_PARALLEL_BEGIN = 3,
    EVENT_PARALLEL_END = 4,
    EVENT_TASK_SCHEDULE = 6,
    EVENT_IMPLICIT_TASK = 7,
    EVENT_SYNC_REGION_WAIT = 16,
    EVENT_MUTEX_ACQUIRE = 26,
    EVENT_MUTEX_ACQUIRED = 27,
};
enum { SCOPE_BEGIN = 1, TASK_INITIAL = 1, ALWAYS_REPORTED = 5 };

/* The runtime keeps one of these for the tool with each region and task. It starts as zero. */
union tool_data {
    uint64_t is_outermost; /* of a region */
    uint64_t is_waiting;   /* of a task, while its thread runs another */
    void *pointer;
};

typedef void (*callback)(void);
typedef callback (*lookup_function)(const char *name);

struct tool {
    int (*initialize)(lookup_function lookup, int device, union tool_data *data);
    void (*finalize)(union tool_data *data);
    union tool_data data;
};

static PER_THREAD uint32_t depth; /* of the regions that the thread works on */
static PER_THREAD int64_t asked_for_mutex;

/* Each callback declares its parameters as far as the last that it needs. */
#define UNUSED __attribute__((unused))

static void begin_region(UNUSED union tool_data *task, UNUSED const void *frame,
                         union tool_data *region, UNUSED unsigned threads, UNUSED int flags,
                         const void *caller) {
    output_start_openmp();
    gomp_meet(caller);
    region->is_outermost = timers_open_region(caller);
}

static void end_region(const union tool_data *region) {
    if (region->is_outermost)
        timers_close_region();
}

/* A worker hears of the end only when it is next woken, but it has been waiting until then. */
static void mark_implicit_task(int endpoint, const union tool_data *region,
                               UNUSED union tool_data *task, unsigned threads,
                               UNUSED unsigned index, int flags) {
    if (flags & TASK_INITIAL)
        return;
    if (endpoint == SCOPE_BEGIN) {
        depth++;
        timers_join_team(region->is_outermost, threads);
    } else if (depth > 0 && --depth == 0) {
        timers_set_working(false);
    }
}

static void mark_wait(UNUSED int kind, int endpoint) {
    timers_set_working(endpoint != SCOPE_BEGIN);
}

static void switch_tasks(union tool_data *prior, UNUSED int status, const union tool_data *next) {
    if (prior && next)
        prior->is_waiting = !timers_set_working(!next->is_waiting);
}

/* No second event follows a test that fails, so a wait is known only when it is over. */
static void ask_for_mutex(void) {
    asked_for_mutex = ticks_now();
}

static void get_mutex(void) {
    timers_waited_since(asked_for_mutex);
}

static int initialize(lookup_function lookup, UNUSED int device, UNUSED union tool_data *data) {
    static const struct {
        enum event event;
        callback function;
    } callbacks[] = {
        {EVENT_PARALLEL_BEGIN, (callback)begin_region},
        {EVENT_PARALLEL_END, (callback)end_region},
        {EVENT_IMPLICIT_TASK, (callback)mark_implicit_task},
        {EVENT_SYNC_REGION_WAIT, (callback)mark_wait},
        {EVENT_TASK_SCHEDULE, (callback)switch_tasks},
        {EVENT_MUTEX_ACQUIRE, ask_for_mutex},
        {EVENT_MUTEX_ACQUIRED, get_mutex},
    };
    int (*const set)(enum event, callback) =
        (int (*)(enum event, callback))lookup("ompt_set_callback");
    for (size_t i = 0; i < sizeof callbacks / sizeof *callbacks; i++)
        if (set(callbacks[i].event, callbacks[i].function) != ALWAYS_REPORTED)
            timers_set_obscure();
    return true;
}

static void finalize(UNUSED union tool_data *data) {}

EXPORTED struct tool *ompt_start_tool(unsigned version, const char *runtime);
struct tool *ompt_start_tool(UNUSED unsigned version, UNUSED const char *runtime) {
    static struct tool tool = {.initialize = initialize, .finalize = finalize};
    return output_is_wanted() ? &tool : NULL;
}
