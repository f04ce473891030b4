/* One launch of one point: placement, warm-up, the timed repetitions and the untimed one. */
#include "drivers/harness/measure.h"

#include "common/error.h"
#include "common/machine.h"
#include "common/model/checksums.h"
#include "common/number.h"
#include "common/statistics/sampling.h"
#include "drivers/harness/team.h"
#include "drivers/rank/clock.h"
#include "drivers/rank/instruments.h"

#include <dlfcn.h>
#include <math.h>

static const double AUTO_SECONDS = 0.1, AUTO_MOST_SECONDS = 10;
static const double CHEAP_SECONDS = 0.5;
enum { AUTO_MOST_REPETITIONS = 1000 };

struct measuring {
    const struct hosted_workload *workload;
    const struct shoal_workload *driver;
    const struct world *world;
    struct keys *keys;
    struct keys ours; /* without the driver's own */
    struct launch *launch;

    struct rank *rank;
    struct team *team;

    struct shoal_point point; /* with the results that the driver last set */
    struct shoal_trial *trial;
    void (*tell_profiler)(bool is_inside); /* if it is preloaded */
    uint64_t repetitions;                  /* of any kind, so far */
};

static void share_reports(struct measuring *self) {
    rank_set_peers(self->rank, world_share(self->world, self->rank->report));
}

static bool check_memory(const struct measuring *self, double memory, GError **error) {
    g_autoptr(GPtrArray) node = rank_node(self->rank);
    const double needed = memory * node->len / self->world->size;
    const double at_hand = machine_memory();
    return needed <= at_hand ||
           bad_input(error,
                     "the problem needs %s of memory on %s, which has %s at hand; make it smaller "
                     "or spread it over more nodes",
                     number_bytes(needed).text, g_get_host_name(), number_bytes(at_hand).text);
}

/* Tells the ranks of each node where the threads are now. */
static bool share_placement(struct measuring *self, GError **error) {
    const bool fine = team_check(self->team, error) &&
                      binding_report(self->rank->binding, self->rank->report, error);
    if (!world_agree(self->world, fine, error))
        return false;
    share_reports(self);
    return true;
}

/* Rank 0 gets the sums of all nodes. */
static struct sums *sum_up(const struct measuring *self) {
    struct sums *sums = sums_create();
    if (self->world->leads_node) {
        instruments_sum_up(self->rank->peers, &self->ours, sums);
        team_sum_up_phases(self->rank->peers, sums);
    }
    world_reduce(self->world, sums);
    return sums;
}

static bool verify_places(const struct measuring *self, GError **error) {
    g_autoptr(Sums) sums = sum_up(self);
    g_autoptr(Record) columns = record_create();
    const bool fine = self->world->rank != 0 ||
                      (placement_conclude(sums, self->keys, self->launch->notes, error) &&
                       gpus_conclude(sums, &self->ours, columns, error));
    if (!world_agree(self->world, fine, error))
        return false;
    double nodes = self->world->rank == 0 ? sums_number(sums, SUM_OF_NODES) : 0;
    world_maximum(self->world, &nodes, 1);
    self->keys->nodes = (uint64_t)nodes;
    return true;
}

/* A kernel that cannot pass is better not started, so the placement is verified now too. */
static bool take_places(struct measuring *self, const struct gpu_choice *gpus, double memory,
                        GError **error) {
    g_autoptr(CpuSet) given = team_openmp_cpus();
    struct rank *rank = self->rank =
        rank_create(&self->ours, self->world->rank, given, gpus, error);
    if (!world_agree(self->world, rank != NULL, error) || !rank)
        return false;
    rank->is_driver = true;
    share_reports(self);
    if (!world_agree(self->world, check_memory(self, memory, error), error))
        return false;

    binding_choose(rank->binding, rank->peers, rank->report);
    instruments_open(rank);
    self->team = team_create(rank->binding, (uint32_t)self->keys->threads, error);
    return world_agree(self->world, self->team != NULL, error) && share_placement(self, error) &&
           verify_places(self, error);
}

/* Follows each call into the driver, on every rank. */
static bool passed(struct measuring *self, bool fine, const char *call, GError **error) {
    return world_agree(self->world, workload_check_call(&self->point, fine, call, error), error);
}

static bool begin_repetition(struct measuring *self, GError **error) {
    return passed(self, !self->driver->reset || self->driver->reset(self->trial, &self->point),
                  "reset", error);
}

static bool check_same_answer(struct measuring *self) {
    const char *first = self->launch->checksum, *now = record_get(self->point.results, "checksum");
    if (!first)
        self->launch->checksum = g_strdup(now);
    if (!first || !now || self->world->rank != 0 ||
        checksums_agree(first, now, self->keys->tolerance))
        return true;
    return shoal_fail(&self->point, "repetitions of one problem disagree: checksum %s, then %s",
                      first, now);
}

static bool end_repetition(struct measuring *self, GError **error) {
    const bool fine = !self->driver->finish || self->driver->finish(self->trial, &self->point);
    self->repetitions++;
    return passed(self, fine && check_same_answer(self), "finish", error);
}

/* Where several repetitions give a metric, the last timed one counts. */
static void keep_results(const struct measuring *self, bool was_timed) {
    const struct record *results = self->point.results;
    for (size_t i = 0; i < record_size(results); i++) {
        const char *name = record_name_at(results, i);
        const bool has_own_field = g_str_equal(name, "work") || g_str_equal(name, "checksum");
        if (!has_own_field && (was_timed || !record_get(self->launch->notes, name)))
            record_set(self->launch->notes, name, record_value_at(results, i));
    }
}

/* From a common start until the slowest rank is done. Instruments are slow, so they enclose the
 * clock. */
static double time_kernel(const struct measuring *self, bool is_sample) {
    struct shoal_probe *probe = team_probe(self->team, false);
    const bool is_first_sample = is_sample && self->launch->repetitions->len == 0;
    if (is_first_sample)
        instruments_start(self->rank, PERIOD_REPETITION);
    if (is_sample)
        instruments_start(self->rank, PERIOD_SAMPLE);
    world_barrier(self->world);
    if (is_sample && self->tell_profiler)
        self->tell_profiler(true);
    const int64_t start = clock_nanoseconds();
    self->driver->run(self->trial, probe);
    double seconds = clock_seconds(clock_nanoseconds() - start);
    world_maximum(self->world, &seconds, 1);
    if (is_sample && self->tell_profiler)
        self->tell_profiler(false);
    if (is_sample)
        instruments_stop(self->rank, PERIOD_SAMPLE);
    if (is_first_sample)
        instruments_stop(self->rank, PERIOD_REPETITION);
    return seconds;
}

static bool warm_up(struct measuring *self, GError **error) {
    for (uint64_t i = 0; i < self->keys->warmup; i++) {
        if (!begin_repetition(self, error))
            return false;
        time_kernel(self, false);
        if (!end_repetition(self, error))
            return false;
    }
    return true;
}

/* Resets and checks count towards the time to fill, lest they make a short kernel's launch long.
 * An instrument may be `lacking` timed seconds beyond that. */
static bool wants_more(const struct measuring *self, int64_t start, double lacking) {
    const uint64_t done = self->launch->repetitions->len;
    const uint64_t repeat = self->keys->repeat;
    if (repeat != 0)
        return done < repeat;
    double elapsed = clock_seconds(clock_nanoseconds() - start);
    world_maximum(self->world, &elapsed, 1);
    return elapsed < (lacking > 0 ? AUTO_MOST_SECONDS : AUTO_SECONDS) &&
           done < AUTO_MOST_REPETITIONS;
}

static bool repeat(struct measuring *self, GError **error) {
    double lacking = fmax(record_real(self->rank->report->readings, SECONDS_WANTED), 0);
    world_maximum(self->world, &lacking, 1);
    const int64_t start = clock_nanoseconds();
    do {
        if (!begin_repetition(self, error))
            return false;
        struct repetition repetition = {.seconds = time_kernel(self, true)};
        if (!end_repetition(self, error))
            return false;
        repetition.work = record_real(self->point.results, "work");
        g_array_append_val(self->launch->repetitions, repetition);
        lacking -= repetition.seconds;
    } while (wants_more(self, start, lacking));
    return true;
}

static bool observe(struct measuring *self, GError **error) {
    return !self->driver->observe ||
           (begin_repetition(self, error) &&
            passed(self, self->driver->observe(self->trial, &self->point), "observe", error));
}

/* With inspect=phases, in as many rounds as give an interval, unless that would take long. */
static bool wants_phases(const struct measuring *self) {
    const double seconds = g_array_index(self->launch->repetitions, struct repetition, 0).seconds;
    return self->keys->inspect == INSPECT_YES ||
           (self->keys->inspect == INSPECT_PHASES && self->launch->round <= SAMPLING_FEWEST &&
            seconds <= CHEAP_SECONDS);
}

static bool take_phases(struct measuring *self, GError **error) {
    struct shoal_probe *probe = team_probe(self->team, true);
    if (!begin_repetition(self, error))
        return false;
    world_barrier(self->world);
    (self->driver->inspect ? self->driver->inspect : self->driver->run)(self->trial, probe);
    if (!passed(self, true, "inspect", error) || !end_repetition(self, error))
        return false;
    keep_results(self, false);
    team_report_phases(self->team, self->rank->report->readings);
    return true;
}

static void end_trial(struct measuring *self) {
    if (self->trial && self->driver->destroy)
        self->driver->destroy(self->trial);
    self->trial = NULL;
}

static bool run_trial(struct measuring *self, GError **error) {
    self->trial = self->driver->create(&self->point);
    if (!passed(self, self->trial != NULL, "create", error))
        return false;
    instruments_start(self->rank, PERIOD_LAUNCH);
    const bool was_timed = warm_up(self, error) && repeat(self, error);
    instruments_stop(self->rank, PERIOD_LAUNCH);
    if (!was_timed)
        return false;
    keep_results(self, true);
    record_set_real(self->launch->notes, "timer_resolution", clock_resolution());
    instruments_close(self->rank);
    if ((wants_phases(self) && !take_phases(self, error)) ||
        (self->keys->inspect == INSPECT_YES && !observe(self, error)))
        return false;
    end_trial(self);
    return true;
}

/* Each node's first rank runs them, while the others sleep. */
static void run_benchmarks(struct measuring *self) {
    struct rank *rank = self->rank;
    if (self->world->rank == 0)
        rank->working_set = fmax(record_real(self->launch->notes, "working_set"), 0);
    world_maximum(self->world, &rank->working_set, 1);
    team_dismiss();
    instruments_benchmark(rank);
    world_rest(self->world);
    share_reports(self);
}

static bool combine_reports(struct measuring *self, GError **error) {
    if (!share_placement(self, error))
        return false;
    if (self->keys->inspect == INSPECT_YES && instruments_have_benchmark(self->rank))
        run_benchmarks(self);
    g_autoptr(Sums) sums = sum_up(self);
    team_conclude_phases(sums, self->launch->notes);
    g_autoptr(Record) columns = record_create();
    const bool fine =
        self->world->rank != 0 || instruments_conclude(sums, &self->ours, columns, error);
    for (size_t i = 0; i < record_size(columns); i++)
        if (!workload_has_name(self->workload, record_name_at(columns, i)))
            record_set(self->launch->notes, record_name_at(columns, i),
                       record_value_at(columns, i));
    return world_agree(self->world, fine, error);
}

struct launch *measure(const struct hosted_workload *workload, const struct world *world,
                       struct keys *keys, const struct gpu_choice *gpus, double memory,
                       GError **error) {
    struct measuring self = {
        .workload = workload,
        .driver = &workload->driver,
        .world = world,
        .keys = keys,
        .ours = workload_our_keys(workload, keys),
        .point =
            WORKLOAD_POINT(workload, .keys = keys, .results = record_create(), .rank = world->rank),
        .tell_profiler = dlsym(RTLD_DEFAULT, "shoal_profile_repetition"),
        .launch = launch_create((uint32_t)keys->round, STATUS_OK),
    };
    if (!take_places(&self, gpus, memory, error) || !run_trial(&self, error) ||
        !combine_reports(&self, error))
        g_clear_pointer(&self.launch, launch_destroy);

    /* If only some ranks have a trial, they would wait for the rest in a collective `destroy`. */
    if (world->size == 1 || self.repetitions > 0)
        end_trial(&self);
    record_destroy(self.point.results);
    g_clear_error(self.point.error);
    team_destroy(self.team);
    rank_destroy(self.rank);
    keys_clear(&self.ours);
    return self.launch;
}
