/* One launch of one point: placement, warm-up, the timed repetitions and the untimed one. */
#include "drivers/harness/measure.h"

#include "common/error.h"
#include "common/machine.h"
#include "common/number.h"
#include "common/statistics/sampling.h"
#include "drivers/harness/team.h"
#include "drivers/rank/ceiling.h"
#include "drivers/rank/clock.h"
#include "drivers/rank/counters.h"
#include "drivers/rank/markers.h"
#include "drivers/rank/neighbours.h"
#include "drivers/rank/placement.h"

#include <dlfcn.h>
#include <math.h>

static const double AUTO_SECONDS = 0.1;
static const double CHEAP_SECONDS = 0.5;
enum { AUTO_MOST_REPETITIONS = 1000 };

struct run {
    const struct shoal_workload *driver;
    const struct world *world;
    struct record *values;
    struct launch *launch;

    struct binding *binding;
    struct team *team;
    struct markers *markers;
    struct record *report; /* what this rank tells the others */
    GPtrArray *reports;    /* what they all last told */

    struct shoal_point point; /* with the results that the driver last set */
    struct shoal_trial *trial;
    void (*tell_profiler)(bool is_inside); /* if it is preloaded */
    uint64_t repetitions;                  /* of any kind, so far */
};

static void share_reports(struct run *run) {
    g_clear_pointer(&run->reports, g_ptr_array_unref);
    run->reports = world_share(run->world, run->report);
}

static bool check_memory(const struct run *run, double memory, GError **error) {
    uint32_t ranks_here = 0;
    for (guint i = 0; i < run->reports->len; i++)
        ranks_here += record_is(run->reports->pdata[i], "host", g_get_host_name());
    const double needed = memory * ranks_here / run->world->size;
    const double at_hand = machine_memory();
    return needed <= at_hand ||
           bad_input(error,
                     "the problem needs %s of memory on %s, which has %s at hand; make it smaller "
                     "or spread it over more nodes",
                     number_bytes(needed).text, g_get_host_name(), number_bytes(at_hand).text);
}

static bool verify_placement(struct run *run, GError **error) {
    const bool fine =
        team_check(run->team, error) && binding_report(run->binding, run->report, error);
    if (!world_agree(run->world, fine, error))
        return false;
    share_reports(run);
    return placement_verify(run->reports, run->values, run->launch->notes, error);
}

static bool take_places(struct run *run, double memory, GError **error) {
    g_autoptr(CpuSet) given = team_openmp_cpus();
    run->binding = binding_create(run->values, given, error);
    if (!world_agree(run->world, run->binding != NULL, error))
        return false;
    run->report = binding_introduce(run->binding, run->world->rank);
    share_reports(run);
    if (!world_agree(run->world, check_memory(run, memory, error), error))
        return false;

    binding_choose(run->binding, run->reports, run->report);
    run->markers = markers_create(run->values, run->binding, run->report);
    run->team = team_create(run->binding, (uint32_t)record_count(run->values, "threads"), error);
    if (!world_agree(run->world, run->team != NULL, error) || !verify_placement(run, error))
        return false;
    g_autoptr(GPtrArray) hosts = placement_hosts(run->reports);
    record_set_count(run->values, "nodes", hosts->len);
    return true;
}

/* Follows each call into the driver, on every rank. */
static bool passed(struct run *run, bool fine, const char *call, GError **error) {
    return world_agree(run->world, handle_check(&run->point, fine, call, error), error);
}

static bool begin_repetition(struct run *run, GError **error) {
    return passed(run, !run->driver->reset || run->driver->reset(run->trial, &run->point), "reset",
                  error);
}

static bool check_same_answer(struct run *run) {
    const char *first = run->launch->checksum, *now = record_get(run->point.results, "checksum");
    if (!first)
        run->launch->checksum = g_strdup(now);
    double a = NAN, b = NAN;
    if (!first || !now || run->world->rank != 0 || g_str_equal(first, now) ||
        (number_parse_real(first, &a) && number_parse_real(now, &b) &&
         fabs(a - b) <= record_real(run->values, "tolerance") * fmax(fabs(a), fabs(b))))
        return true;
    return shoal_fail(&run->point, "repetitions of one problem disagree: checksum %s, then %s",
                      first, now);
}

static bool end_repetition(struct run *run, GError **error) {
    const bool fine = !run->driver->finish || run->driver->finish(run->trial, &run->point);
    run->repetitions++;
    return passed(run, fine && check_same_answer(run), "finish", error);
}

/* Where several repetitions give a metric, the last timed one counts. */
static void keep_results(const struct run *run, bool was_timed) {
    const struct record *results = run->point.results;
    for (size_t i = 0; i < record_size(results); i++) {
        const char *name = record_name_at(results, i);
        const bool has_own_field = g_str_equal(name, "work") || g_str_equal(name, "checksum");
        if (!has_own_field && (was_timed || !record_get(run->launch->notes, name)))
            record_set(run->launch->notes, name, record_value_at(results, i));
    }
}

/* From a common start until the slowest rank is done. Markers are slow, so they enclose the clock.
 */
static double time_kernel(const struct run *run, const struct markers *markers, bool is_sample) {
    struct shoal_probe *probe = team_probe(run->team, false);
    markers_begin(markers);
    world_barrier(run->world);
    if (is_sample && run->tell_profiler)
        run->tell_profiler(true);
    const int64_t start = clock_nanoseconds();
    run->driver->run(run->trial, probe);
    double seconds = clock_seconds(clock_nanoseconds() - start);
    world_maximum(run->world, &seconds, 1);
    if (is_sample && run->tell_profiler)
        run->tell_profiler(false);
    markers_end(markers);
    return seconds;
}

static bool warm_up(struct run *run, GError **error) {
    for (uint64_t i = 0; i < record_count(run->values, "warmup"); i++) {
        if (!begin_repetition(run, error))
            return false;
        time_kernel(run, NULL, false);
        if (!end_repetition(run, error))
            return false;
    }
    return true;
}

/* Resets and checks count towards the time to fill, lest they make a short kernel's launch long. */
static bool wants_more(const struct run *run, int64_t start) {
    const uint64_t done = run->launch->repetitions->len;
    const uint64_t repeat = record_count(run->values, "repeat");
    if (repeat != 0)
        return done < repeat;
    double elapsed = clock_seconds(clock_nanoseconds() - start);
    world_maximum(run->world, &elapsed, 1);
    return elapsed < AUTO_SECONDS && done < AUTO_MOST_REPETITIONS;
}

static bool repeat(struct run *run, GError **error) {
    const int64_t start = clock_nanoseconds();
    do {
        if (!begin_repetition(run, error))
            return false;
        /* Counting one repetition keeps totals the same however many there are. */
        const bool counted = run->launch->repetitions->len == 0;
        struct repetition repetition = {.seconds =
                                            time_kernel(run, counted ? run->markers : NULL, true)};
        if (!end_repetition(run, error))
            return false;
        repetition.work = record_real(run->point.results, "work");
        g_array_append_val(run->launch->repetitions, repetition);
    } while (wants_more(run, start));
    return true;
}

static bool observe(struct run *run, GError **error) {
    return !run->driver->observe ||
           (begin_repetition(run, error) &&
            passed(run, run->driver->observe(run->trial, &run->point), "observe", error));
}

/* With inspect=phases, in as many rounds as give an interval, unless that would take long. */
static bool wants_phases(const struct run *run) {
    const double seconds = g_array_index(run->launch->repetitions, struct repetition, 0).seconds;
    return record_flag(run->values, "inspect") ||
           (record_is(run->values, "inspect", "phases") && run->launch->round <= SAMPLING_FEWEST &&
            seconds <= CHEAP_SECONDS);
}

static bool take_phases(struct run *run, GError **error) {
    struct shoal_probe *probe = team_probe(run->team, true);
    if (!begin_repetition(run, error))
        return false;
    world_barrier(run->world);
    (run->driver->inspect ? run->driver->inspect : run->driver->run)(run->trial, probe);
    if (!passed(run, true, "inspect", error) || !end_repetition(run, error))
        return false;
    keep_results(run, false);
    team_report_phases(run->team, run->report);
    return true;
}

static void end_trial(struct run *run) {
    if (run->trial && run->driver->destroy)
        run->driver->destroy(run->trial);
    run->trial = NULL;
}

static bool run_trial(struct run *run, GError **error) {
    run->trial = run->driver->create(&run->point);
    if (!passed(run, run->trial != NULL, "create", error))
        return false;
    struct load *load = neighbours_watch(run->binding);
    const bool was_timed = warm_up(run, error) && repeat(run, error);
    neighbours_report(load, run->binding, record_count(run->values, "threads"), run->report);
    if (!was_timed)
        return false;
    keep_results(run, true);
    record_set_real(run->launch->notes, "timer_resolution", clock_resolution());
    markers_finish(g_steal_pointer(&run->markers));
    if ((wants_phases(run) && !take_phases(run, error)) ||
        (record_flag(run->values, "inspect") && !observe(run, error)))
        return false;
    end_trial(run);
    return verify_placement(run, error);
}

/* Each node's first rank measures for it, while the others sleep. */
static void measure_ceiling(struct run *run) {
    const struct world *world = run->world;
    double bytes = world->rank == 0 ? fmax(record_real(run->launch->notes, "working_set"), 0) : 0;
    world_maximum(world, &bytes, 1);
    if (bytes == 0) {
        record_set(run->launch->notes, "ceiling_note", "the kernel declares no working set");
        return;
    }
    team_dismiss();
    g_autoptr(GPtrArray) hosts = placement_hosts(run->reports);
    for (guint i = 0; i < hosts->len; i++) {
        const GPtrArray *host = hosts->pdata[i];
        if (record_count(host->pdata[0], "rank") == world->rank)
            ceiling_measure_node(host, record_count(run->values, "threads"),
                                 bytes * host->len / world->size, run->report);
    }
    world_rest(world);
    share_reports(run);
    ceiling_combine(run->reports, run->launch->notes);
}

static void combine_reports(struct run *run) {
    const struct record *values = run->values;
    struct record *columns = run->launch->notes;
    team_combine_phases(run->reports, columns);
    neighbours_combine(run->reports, columns);
    if (record_get(values, "counters"))
        counters_combine(run->reports, record_get(values, "counters"), columns);
    if (record_flag(values, "ceiling") && record_flag(values, "inspect"))
        measure_ceiling(run);
}

struct launch *measure(const struct hosted_workload *workload, const struct world *world,
                       struct record *values, double memory, GError **error) {
    struct run run = {
        .driver = &workload->driver,
        .world = world,
        .values = values,
        .point = WORKLOAD_HANDLE(workload, .values = values, .results = record_create(),
                                 .rank = world->rank),
        .tell_profiler = dlsym(RTLD_DEFAULT, "shoal_profile_repetition"),
        .launch = launch_create((uint32_t)record_count(values, "round"), STATUS_OK),
    };
    if (take_places(&run, memory, error) && run_trial(&run, error))
        combine_reports(&run);
    else
        g_clear_pointer(&run.launch, launch_destroy);

    /* If only some ranks have a trial, they would wait for the rest in a collective `destroy`. */
    if (world->size == 1 || run.repetitions > 0)
        end_trial(&run);
    record_destroy(run.point.results);
    g_clear_error(run.point.trouble);
    markers_finish(run.markers);
    g_clear_pointer(&run.reports, g_ptr_array_unref);
    record_destroy(run.report);
    team_destroy(run.team);
    binding_destroy(run.binding);
    return run.launch;
}
