/* OpenMP under gcc's libgomp, which has no interface for tools: the calls that gcc generates are
 * intercepted. So are the few waits of LLVM's runtime that it does not report. */
#include "drivers/rank/profile/gomp.h"

#include "drivers/rank/profile/interpose.h"
#include "drivers/rank/profile/output.h"
#include "drivers/rank/profile/timers.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

typedef void (*body_function)(void *);

enum gomp_entry {
#define ENTRY(name, ...) ENTRY_##name,
#include "drivers/rank/profile/gomp.def"
#undef ENTRY
    ENTRY_TEAM_SIZE,
    ENTRY_COUNT
};

static const char *const names[] = {
#define ENTRY(name, ...) #name,
#include "drivers/rank/profile/gomp.def"
#undef ENTRY
    "omp_get_num_threads"};

/* The runtime that one stretch of code uses: two plug-ins may each bring their own. All entries
 * are found at once, because a region may run while its library is being loaded, and a worker that
 * searched then would wait for ever. */
struct runtime {
    word start;
    _Atomic word end;
    bool is_timed_here; /* LLVM's runtime has these entries too, but reports through OMPT */
    void *entries[ENTRY_COUNT];
};

static int find_segment(struct dl_phdr_info *object, size_t size, void *data) {
    (void)size;
    word *range = data;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        const word start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && range[0] - start < segment->p_memsz) {
            range[0] = start;
            range[1] = start + segment->p_memsz;
            return true;
        }
    }
    return false;
}

static bool is_llvm(const void *entry) {
    Dl_info own, llvm;
    return dladdr(entry, &own) && dladdr(interpose_find("__kmpc_fork_call", NULL, entry), &llvm) &&
           own.dli_fbase == llvm.dli_fbase;
}

static const struct runtime *runtime_of(const void *code) {
    enum { REMEMBERED = 256 };
    static struct runtime runtimes[REMEMBERED];
    static _Atomic size_t count;
    static PER_THREAD struct runtime spare;
    for (size_t i = 0; i < count && i < REMEMBERED; i++)
        if ((word)code < runtimes[i].end && (word)code >= runtimes[i].start)
            return &runtimes[i];

    const size_t number = count++;
    struct runtime *runtime = number < REMEMBERED ? &runtimes[number] : &spare;
    /* libgomp keeps an older kind of lock under the same names. */
    for (size_t i = 0; i < ENTRY_COUNT; i++)
        runtime->entries[i] =
            interpose_find(names[i], strstr(names[i], "_lock") ? "OMP_3.0" : NULL, code);
    runtime->is_timed_here = output_is_wanted() && !is_llvm(runtime->entries[ENTRY_TEAM_SIZE]);
    word range[] = {(word)code, (word)code + 1};
    dl_iterate_phdr(find_segment, range);
    runtime->start = range[0];
    runtime->end = range[1];
    return runtime;
}

void gomp_meet(const void *code) {
    runtime_of(code);
}

static word call(const void *code, enum gomp_entry entry, const word arguments[MAX_ARGUMENTS]) {
    return interpose_call(runtime_of(code)->entries[entry], names[entry], arguments);
}

static word wait_in(const void *caller, const word arguments[MAX_ARGUMENTS],
                    enum gomp_entry entry) {
    const bool was_working = timers_set_working(false);
    const word result = call(interpose_origin(caller), entry, arguments);
    timers_set_working(was_working);
    return result;
}

struct region {
    word reductions; /* GOMP_parallel_reductions looks for these at the start of the data */
    body_function body;
    void *data;
    bool is_outermost;
};

static void run_region(void *data) {
    const struct region *region = data;
    timers_join_team(region->is_outermost,
                     (int)call(region->body, ENTRY_TEAM_SIZE, (word[MAX_ARGUMENTS]){0}));
    interpose_run(region->body, region->data);
    if (region->is_outermost)
        timers_set_working(false);
}

static word fork_team(const void *caller, word arguments[MAX_ARGUMENTS], enum gomp_entry entry) {
    (void)caller;
    const body_function body = (body_function)arguments[0];
    if (!runtime_of(body)->is_timed_here)
        return call(body, entry, arguments);
    output_start_openmp();
    const struct region region = {
        entry == ENTRY_GOMP_parallel_reductions ? *(const word *)arguments[1] : 0, body,
        (void *)arguments[1], timers_open_region((const void *)((word)body + 1))};
    arguments[0] = (word)run_region;
    arguments[1] = (word)&region;
    const word result = call(body, entry, arguments);
    if (region.is_outermost)
        timers_close_region();
    return result;
}

/* Threads run tasks while they wait, so a task's function must be wrapped. The runtime copies and
 * writes into a task's data, which leaves no place to put that function. So each gets a stand-in
 * of its own, which knows it by number. */
enum { TASK_FUNCTIONS = 256 };
static _Atomic body_function task_bodies[TASK_FUNCTIONS];

__attribute__((noinline)) static void run_task(void *data, size_t number) {
    const bool was_working = timers_set_working(true);
    interpose_run(task_bodies[number], data);
    timers_set_working(was_working);
}

/* Each number is written in octal, a digit at a time. */
/* clang-format off */
#define EIGHT(each, n) \
    each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) each(n##5) each(n##6) each(n##7)
#define SIXTY_FOUR(each, n) \
    EIGHT(each, n##0) EIGHT(each, n##1) EIGHT(each, n##2) EIGHT(each, n##3) \
    EIGHT(each, n##4) EIGHT(each, n##5) EIGHT(each, n##6) EIGHT(each, n##7)
#define STAND_INS(each) \
    SIXTY_FOUR(each, 00) SIXTY_FOUR(each, 01) SIXTY_FOUR(each, 02) SIXTY_FOUR(each, 03)
/* clang-format on */
#define DEFINE_STAND_IN(n)                                                                         \
    static void stand_in_##n(void *data) {                                                         \
        run_task(data, n);                                                                         \
    }
#define NAME_STAND_IN(n) stand_in_##n,

STAND_INS(DEFINE_STAND_IN)

static body_function stand_in_for(body_function body) {
    static const body_function stand_ins[TASK_FUNCTIONS] = {STAND_INS(NAME_STAND_IN)};
    for (size_t probe = 0; probe < TASK_FUNCTIONS; probe++) {
        const size_t number = ((word)body / 16 + probe) % TASK_FUNCTIONS;
        body_function found = task_bodies[number];
        if ((!found && atomic_compare_exchange_strong(&task_bodies[number], &found, body)) ||
            found == body)
            return stand_ins[number];
    }
    timers_set_obscure();
    return body;
}

/* A loop of tasks ends by waiting for them. A task that runs at once first waits for those that it
 * depends on. */
static word make_tasks(const void *caller, word arguments[MAX_ARGUMENTS], enum gomp_entry entry) {
    enum { FLAGS = 6, HAS_DEPEND = 8 };
    (void)caller;
    const body_function body = (body_function)arguments[0];
    if (runtime_of(body)->is_timed_here)
        arguments[0] = (word)stand_in_for(body);
    return entry == ENTRY_GOMP_task && !(arguments[FLAGS] & HAS_DEPEND)
               ? call(body, entry, arguments)
               : wait_in(body, arguments, entry);
}

#define ENTRY(name, count, handler) INTERPOSE(name, count, handler, ENTRY_##name)
#include "drivers/rank/profile/gomp.def"
