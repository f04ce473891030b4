#include "drivers/rank/profile/timers.h"

#include "drivers/rank/profile/interpose.h"
#include "drivers/rank/profile/marking.h"
#include "drivers/rank/profile/sites.h"

#include <pthread.h>
#include <stdalign.h>
#include <time.h>

/* Threads add to cache lines of their own, until there have been more threads than this. */
enum { LANES = 512 };

static struct lane {
    alignas(64) _Atomic int64_t useful;
    _Atomic clockid_t clock; /* of its thread's CPU time; 0 once that has ended */
} lanes[LANES];
static _Atomic uint32_t lanes_taken;
static _Atomic int64_t ended_cpu; /* of the known threads that have ended */
static pthread_key_t at_thread_exit;

enum mpi_caller { CALLER_OUTSIDE, CALLER_INSIDE, CALLER_OTHER, CALLERS };
static struct { _Atomic int64_t visitors, time; } mpi[CALLERS];

static _Atomic int64_t open_regions, regions, teams, team_size, largest_team;
static _Atomic bool is_obscure;
static bool is_concurrent;
static _Atomic bool is_paused;
static struct totals at_start, kept; /* the counters when they last started, and the totals then */

static PER_THREAD struct {
    struct lane *lane; /* of a known thread */
    int64_t since;
    bool is_in_team, is_working;
    struct {
        const void *place;
        int64_t start, useful, in_mpi;
    } region; /* that it has opened, with the counters then */
} self;

/* ---- Known threads ---- */

static int64_t cpu_time(clockid_t clock) {
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static void end_thread(void *lane) {
    ((struct lane *)lane)->clock = 0;
    ended_cpu += cpu_time(CLOCK_THREAD_CPUTIME_ID);
}

static void know_thread(void) {
    if (self.lane)
        return;
    clockid_t clock = 0;
    pthread_getcpuclockid(pthread_self(), &clock);
    self.lane = &lanes[lanes_taken++ % LANES];
    self.lane->clock = clock;
    pthread_setspecific(at_thread_exit, self.lane);
}

static int64_t useful_so_far(void) {
    int64_t useful = 0;
    for (uint32_t i = 0; i < LANES && i < lanes_taken; i++)
        useful += lanes[i].useful;
    return useful;
}

/* The known threads are read first, which also makes Linux bring the process's sum up to date. */
static int64_t other_cpu_so_far(void) {
    int64_t known = ended_cpu;
    for (uint32_t i = 0; i < LANES && i < lanes_taken; i++) {
        const clockid_t clock = lanes[i].clock;
        known += clock ? cpu_time(clock) : 0;
    }
    return cpu_time(CLOCK_PROCESS_CPUTIME_ID) - known;
}

/* ---- The span ---- */

/* Reading CPU times is slow, so the caller does that outside the span. */
static struct totals read_counters(void) {
    const int64_t now = ticks_now();
    return (struct totals){now,
                           mpi[CALLER_OUTSIDE].time,
                           mpi[CALLER_INSIDE].time,
                           regions,
                           teams,
                           useful_so_far(),
                           .other_mpi = mpi[CALLER_OTHER].time + mpi[CALLER_OTHER].visitors * now};
}

static void resume_span(void) {
    const int64_t other_cpu = other_cpu_so_far();
    at_start = read_counters();
    at_start.other_cpu = other_cpu;
    is_paused = false;
}

static void pause_span(void) {
    const struct totals now = read_counters();
    kept.span += now.span - at_start.span;
    kept.mpi_outside += now.mpi_outside - at_start.mpi_outside;
    kept.mpi_inside += now.mpi_inside - at_start.mpi_inside;
    kept.regions += now.regions - at_start.regions;
    kept.teams += now.teams - at_start.teams;
    kept.useful += now.useful - at_start.useful;
    kept.other_mpi += now.other_mpi - at_start.other_mpi;
    kept.is_obscure |= open_regions > 0;
    is_paused = true;
}

static void set_running(bool is_running) {
    if (is_running != is_paused)
        return;
    if (is_running) {
        resume_span();
        marking_add(MARK_RESUME);
    } else {
        pause_span();
        marking_add(MARK_PAUSE);
        kept.other_cpu += other_cpu_so_far() - at_start.other_cpu;
    }
}

static void restart(void) {
    kept = (struct totals){0};
    largest_team = 0;
    sites_forget_own();
    marking_open();
    resume_span();
    marking_add(MARK_START);
}

void timers_begin(void) {
    pthread_key_create(&at_thread_exit, end_thread);
    know_thread();
    resume_span();
}

void timers_start(bool is_mpi_concurrent) {
    is_concurrent = is_mpi_concurrent;
    know_thread();
    restart();
}

struct totals timers_finish(void) {
    set_running(false);
    marking_add(MARK_END);
    struct totals totals = kept;
    totals.threads = largest_team;
    totals.is_obscure |= is_obscure;
    const double tick = ticks_nanoseconds();
    int64_t *const times[] = {&totals.span,     &totals.mpi_outside, &totals.mpi_inside,
                              &totals.regions,  &totals.teams,       &totals.useful,
                              &totals.other_mpi};
    for (size_t i = 0; i < sizeof times / sizeof *times; i++)
        *times[i] = (int64_t)((double)*times[i] * tick);
    return totals;
}

void timers_mark_repetition(bool is_running) {
    if (is_running && !kept.repetitions)
        restart();
    kept.repetitions += is_running;
    set_running(is_running);
}

void timers_control(bool is_on) {
    if (kept.repetitions)
        return;
    if (is_on && !kept.is_controlled)
        restart();
    kept.is_controlled = true;
    set_running(is_on);
}

bool timers_are_running(void) {
    return !is_paused;
}

void timers_set_obscure(void) {
    is_obscure = true;
}

/* ---- What each thread does ---- */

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
        atomic_fetch_add_explicit(&self.lane->useful, now - self.since, memory_order_relaxed);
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

static enum mpi_caller mpi_caller(void) {
    return !self.lane ? CALLER_OTHER : self.is_in_team ? CALLER_INSIDE : CALLER_OUTSIDE;
}

/* Of the known threads, the first one in subtracts the time and the last one out adds it, which
 * sums the periods in which there was any. Of the others, each visit counts. */
struct mpi_visit timers_enter_mpi(void) {
    const int64_t now = ticks_now();
    const enum mpi_caller caller = mpi_caller();
    if (timers_add(&mpi[caller].visitors, 1) == 0 || caller == CALLER_OTHER)
        timers_add(&mpi[caller].time, -now);
    return (struct mpi_visit){now, self.is_in_team && set_working_at(false, now)};
}

int64_t timers_leave_mpi(struct mpi_visit visit) {
    const int64_t now = ticks_now();
    const enum mpi_caller caller = mpi_caller();
    if (timers_add(&mpi[caller].visitors, -1) == 1 || caller == CALLER_OTHER)
        timers_add(&mpi[caller].time, now);
    set_working_at(visit.was_working, now);
    return now - visit.start;
}

bool timers_open_region(const void *place) {
    if (self.is_in_team)
        return false;
    if (open_regions++ > 0)
        is_obscure = true;
    self.region.place = place;
    self.region.useful = useful_so_far();
    self.region.in_mpi = mpi[CALLER_INSIDE].time;
    self.region.start = ticks_now();
    return true;
}

/* Threads that wait while one of them is in MPI lose that time to MPI. */
static void count_region(int64_t length) {
    const int64_t in_mpi = mpi[CALLER_INSIDE].time - self.region.in_mpi;
    const int64_t idle = (length - in_mpi) * team_size - (useful_so_far() - self.region.useful);
    struct site *site = sites_of_caller(FUNCTION_REGION, self.region.place);
    site->calls++;
    site->time += idle > 0 ? idle : 0;
}

void timers_close_region(void) {
    const int64_t now = ticks_now(), length = now - self.region.start;
    set_working_at(false, now);
    self.is_in_team = false;
    regions += length;
    teams += length * team_size;
    if (team_size > largest_team && !is_paused)
        largest_team = team_size;
    if (!is_paused)
        count_region(length);
    open_regions--;
}

/* A worker stays in the team after its part of the region, as it may still run tasks. */
void timers_join_team(bool is_outermost, int64_t threads) {
    if (!is_outermost) {
        if (threads > 1)
            is_obscure = true;
        return;
    }
    know_thread();
    if (threads != team_size)
        team_size = threads;
    self.is_in_team = self.is_working = true;
    self.since = ticks_now();
}
