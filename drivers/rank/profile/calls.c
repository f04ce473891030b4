/* The wrappers of the MPI functions in calls.def, under their names in C and in Fortran. */
#include "drivers/rank/profile/output.h"
#include "drivers/rank/profile/world.h"

#include <assert.h>

enum mpi_function {
#define CALL(name, ...) CALL_##name,
#include "drivers/rank/profile/calls.def"
#undef CALL
    FUNCTION_COUNT
};
static_assert((int)FUNCTION_COUNT <= FUNCTION_REGION, "a site's key has one byte for the function");

static const char *const names[] = {
#define CALL(name, ...) "MPI_" #name,
#include "drivers/rank/profile/calls.def"
#undef CALL
};

#define NOTHING PAYLOAD_NOTHING, 0, 0, 0
#define BUFFER(count, type) PAYLOAD_BUFFER, count, type, 0
#define MESSAGE(count, type, peer) PAYLOAD_MESSAGE, count, type, peer
#define ROOTED(count, type, root) PAYLOAD_ROOTED, count, type, root
#define FROM_EACH(count, type, communicator) PAYLOAD_FROM_EACH, count, type, communicator
#define COUNTS(counts, type, communicator) PAYLOAD_COUNTS, counts, type, communicator

static const struct payload payloads[] = {
#define CALL(name, fortran_name, count, fortran_count, payload) {payload},
#include "drivers/rank/profile/calls.def"
#undef CALL
};

static _Atomic bool is_timing;

/* MPI may call its own functions, as MPICH's Fortran bindings do. Only the outer call counts. */
static PER_THREAD bool is_in_mpi;

static struct site *count_call(enum mpi_function function, const void *caller) {
    struct site *site = sites_of_caller((uint8_t)function, interpose_origin(caller));
    timers_add(&site->calls, 1);
    return site;
}

/* In mpi_f08 the error code is optional. */
static bool has_succeeded(word result, const word arguments[MAX_ARGUMENTS],
                          struct convention convention) {
    if (!convention.fortran_count)
        return (int)result == 0;
    const int *code = (const int *)arguments[convention.fortran_count - 1];
    return !code || *code == 0;
}

/* One of the names of a function. */
struct mpi_symbol {
    const char *name;
    enum mpi_function function;
    struct convention convention;
    void *_Atomic next;
};

static word time_call(const struct mpi_symbol *symbol, const void *caller,
                      const word arguments[MAX_ARGUMENTS]) {
    const struct mpi_visit visit = timers_enter_mpi();
    const word result = interpose_call(symbol->next, symbol->name, arguments);
    struct site *site = count_call(symbol->function, caller);
    const struct payload payload = payloads[symbol->function];
    if (payload.kind != PAYLOAD_NOTHING && has_succeeded(result, arguments, symbol->convention))
        timers_add(&site->bytes, world_bytes(payload, arguments, symbol->convention));
    timers_add(&site->time, timers_leave_mpi(visit));
    return result;
}

static void finish(const void *caller) {
    if (timers_are_running())
        count_call(CALL_Finalize, caller);
    const struct totals totals = timers_finish();
    is_timing = false;
    world_finish(&totals, names);
}

/* The standard gives no other level a meaning for the span. */
static void control(word argument, struct convention convention) {
    const int level = convention.fortran_count ? *(const int *)argument : (int)argument;
    if (level == 0 || level == 1)
        timers_control(level);
}

__attribute__((noinline)) static word
intercept(const void *caller, const word arguments[MAX_ARGUMENTS], struct mpi_symbol *symbol) {
    if (!symbol->next)
        symbol->next = interpose_find(symbol->name, NULL, interpose_origin(caller));
    if (is_in_mpi)
        return interpose_call(symbol->next, symbol->name, arguments);
    is_in_mpi = true;
    if (is_timing && symbol->function == CALL_Finalize)
        finish(caller);
    if (is_timing && symbol->function == CALL_Pcontrol)
        control(arguments[0], symbol->convention);
    const word result = is_timing && timers_are_running() && symbol->function != CALL_Pcontrol
                            ? time_call(symbol, caller, arguments)
                            : interpose_call(symbol->next, symbol->name, arguments);
    if ((symbol->function == CALL_Init || symbol->function == CALL_Init_thread) &&
        output_is_wanted() && has_succeeded(result, arguments, symbol->convention))
        is_timing = world_start(caller);
    is_in_mpi = false;
    return result;
}

/* Shoal's harness calls this, if it finds it, around each timed repetition. Its own set-up and
 * checks are then left out, and the totals are those of the kernel. */
EXPORTED void shoal_profile_repetition(bool is_running);
void shoal_profile_repetition(bool is_running) {
    if (output_is_wanted())
        timers_mark_repetition(is_running);
}

/* It passes on, too, when a kernel says that it waits. One that spins calls no runtime for that. */
EXPORTED void shoal_profile_wait(bool is_waiting);
void shoal_profile_wait(bool is_waiting) {
    timers_set_working(!is_waiting);
}

#define WRAP(symbol, function, count, fortran_count, is_large)                                     \
    static struct mpi_symbol symbol##_called = {                                                   \
        #symbol, function, {fortran_count, is_large}, NULL};                                       \
    INTERPOSE(symbol, count, intercept, &symbol##_called)

/* Open MPI's Fortran bindings skip the C functions. mpif.h and `use mpi` call the second name;
 * `use mpi_f08` calls the third, or with MPICH the fourth. The last two have large counts: see
 * mpi3.map. */
#define CALL(name, fortran_name, count, fortran_count, payload)                                    \
    WRAP(MPI_##name, CALL_##name, count, 0, false)                                                 \
    WRAP(mpi_##fortran_name##_, CALL_##name, fortran_count, fortran_count, false)                  \
    WRAP(mpi_##fortran_name##_f08_, CALL_##name, fortran_count, fortran_count, false)              \
    WRAP(mpi_##fortran_name##_f08ts_, CALL_##name, fortran_count, fortran_count, false)            \
    WRAP(MPI_##name##_c, CALL_##name, count, 0, true)                                              \
    WRAP(mpi_##fortran_name##_c_f08ts_, CALL_##name, fortran_count, fortran_count, true)
#include "drivers/rank/profile/calls.def"
