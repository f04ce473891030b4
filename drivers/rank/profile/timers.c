#include "drivers/rank/profile/timers.h"

#include "drivers/rank/clock.h"
#include "drivers/rank/profile/interpose.h"

#include <fcntl.h>
#include <stdalign.h>
#include <string.h>
#include <unistd.h>

/* ---- Ticks ---- */

static bool uses_counter;
static int64_t first_tick, first_nanosecond;

int64_t ticks_now(void) {
#ifdef __x86_64__
    if (uses_counter)
        return (int64_t)__builtin_ia32_rdtsc();
#endif
    return clock_nanoseconds();
}

/* Linux keeps time by the processor's counter only if that is steady, and the same on all cores. */
void ticks_start(void) {
    char source[4];
    const int file = open("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                          O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        uses_counter = read(file, source, sizeof source) == sizeof source &&
                       memcmp(source, "tsc\n", sizeof source) == 0;
        close(file);
    }
    first_nanosecond = clock_nanoseconds();
    first_tick = ticks_now();
}

double ticks_nanoseconds(void) {
    return (double)(clock_nanoseconds() - first_nanosecond) / (double)(ticks_now() - first_tick);
}

/* ---- Totals ---- */

/* Threads add to cache lines of their own, until there have been more threads than this. */
enum { LANES = 512 };

static struct { alignas(64) _Atomic int64_t useful; } lanes[LANES];
static _Atomic uint32_t lanes_taken;

static struct { _Atomic int64_t visitors, time; } mpi[2]; /* outside and inside parallel regions */

static _Atomic int64_t open_regions, regions, teams, team_size, largest_team;
static _Atomic bool is_obscure;
static bool is_concurrent;
static _Atomic bool is_paused;
static struct totals at_start, kept; /* the counters when they last started, and the totals then */

static PER_THREAD struct {
    _Atomic int64_t *useful;
    int64_t since, region_start;
    bool is_in_team, is_working;
} self;

static struct totals read_counters(void) {
    int64_t useful = 0;
    for (uint32_t i = 0; i < LANES && i < lanes_taken; i++)
        useful += lanes[i].useful;
    return (struct totals){ticks_now(), mpi[false].time, mpi[true].time,
                           regions,     teams,           .useful = useful};
}

static struct totals read_totals(void) {
    if (is_paused)
        return kept;
    const struct totals now = read_counters();
    return (struct totals){.span = kept.span + now.span - at_start.span,
                           .mpi_outside = kept.mpi_outside + now.mpi_outside - at_start.mpi_outside,
                           .mpi_inside = kept.mpi_inside + now.mpi_inside - at_start.mpi_inside,
                           .regions = kept.regions + now.regions - at_start.regions,
                           .teams = kept.teams + now.teams - at_start.teams,
                           .useful = kept.useful + now.useful - at_start.useful,
                           .threads = largest_team,
                           .repetitions = kept.repetitions,
                           .is_obscure = is_obscure || open_regions > 0};
}

struct totals timers_read(void) {
    struct totals totals = read_totals();
    const double tick = ticks_nanoseconds();
    int64_t *const times[] = {&totals.span,    &totals.mpi_outside, &totals.mpi_inside,
                              &totals.regions, &totals.teams,       &totals.useful};
    for (size_t i = 0; i < sizeof times / sizeof *times; i++)
        *times[i] = (int64_t)((double)*times[i] * tick);
    return totals;
}

void timers_start(bool is_mpi_concurrent) {
    is_concurrent = is_mpi_concurrent;
    largest_team = 0;
    at_start = read_counters();
}

bool timers_mark_repetition(bool is_running) {
    if (is_running) {
        if (kept.repetitions++ == 0)
            largest_team = 0;
        at_start = read_counters();
    } else {
        kept = read_totals();
    }
    is_paused = !is_running;
    return is_running && kept.repetitions == 1;
}

bool timers_are_running(void) {
    return !is_paused;
}

void timers_set_obscure(void) {
    is_obscure = true;
}

/* Seven locked additions would be a third of what a call may cost, so they are used only if due. */
int64_t timers_add(_Atomic int64_t *total, int64_t amount) {
    if (is_concurrent)
        return atomic_fetch_add_explicit(total, amount, memory_order_relaxed);
    const int64_t before = atomic_load_explicit(total, memory_order_relaxed);
    atomic_store_explicit(total, before + amount, memory_order_relaxed);
    return before;
}

static bool set_working_at(bool is_working, int64_t now) {
    const bool was_working = self.is_working;
    if (self.is_in_team && was_working)
        atomic_fetch_add_explicit(self.useful, now - self.since, memory_order_relaxed);
    self.is_working = is_working;
    self.since = now;
    return was_working;
}

bool timers_set_working(bool is_working) {
    if (!self.is_in_team || is_working == self.is_working)
        return self.is_working;
    return set_working_at(is_working, ticks_now());
}

void timers_waited_since(int64_t start) {
    set_working_at(set_working_at(false, start), ticks_now());
}

/* The first thread in subtracts the time and the last one out adds it, which sums the periods in
 * which there was any. */
struct mpi_visit timers_enter_mpi(void) {
    const int64_t now = ticks_now();
    if (timers_add(&mpi[self.is_in_team].visitors, 1) == 0)
        timers_add(&mpi[self.is_in_team].time, -now);
    return (struct mpi_visit){now, self.is_in_team && set_working_at(false, now)};
}

int64_t timers_leave_mpi(struct mpi_visit visit) {
    const int64_t now = ticks_now();
    if (timers_add(&mpi[self.is_in_team].visitors, -1) == 1)
        timers_add(&mpi[self.is_in_team].time, now);
    set_working_at(visit.was_working, now);
    return now - visit.start;
}

bool timers_open_region(void) {
    if (self.is_in_team)
        return false;
    if (open_regions++ > 0)
        is_obscure = true;
    self.region_start = ticks_now();
    return true;
}

void timers_close_region(void) {
    const int64_t now = ticks_now();
    set_working_at(false, now);
    self.is_in_team = false;
    regions += now - self.region_start;
    teams += (now - self.region_start) * team_size;
    if (team_size > largest_team && !is_paused)
        largest_team = team_size;
    open_regions--;
}

/* A worker stays in the team after its part of the region, as it may still run tasks. */
void timers_join_team(bool is_outermost, int64_t threads) {
    if (!is_outermost) {
        if (threads > 1)
            is_obscure = true;
        return;
    }
    if (!self.useful)
        self.useful = &lanes[lanes_taken++ % LANES].useful;
    if (threads != team_size)
        team_size = threads;
    self.is_in_team = self.is_working = true;
    self.since = ticks_now();
}
