/* One launch of one point: placement, warm-up, the timed repetitions and the untimed one. */
#include "drivers/harness/measure.h"

#include "common/machine.h"
#include "common/number.h"
#include "drivers/harness/ceiling.h"
#include "drivers/harness/clock.h"
#include "drivers/harness/counters.h"
#include "drivers/harness/markers.h"
#include "drivers/harness/placement.h"
#include "drivers/harness/team.h"

#include <inttypes.h>

static const double AUTO_SECONDS = 0.1;
enum { AUTO_MOST_REPETITIONS = 1000 };

struct run {
    const struct workload *workload;
    const struct world *world;
    struct record *values;
    struct launch *launch;

    struct binding *binding;
    struct team *team;
    struct markers *markers;
    struct record *report; /* what this rank tells the others */
    GPtrArray *reports;    /* what they all last told */

    struct trial *trial;
    struct outcome outcome; /* of the last repetition */
    uint64_t repetitions;   /* of any kind, so far */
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

static bool begin_repetition(const struct run *run, GError **error) {
    return world_agree(run->world, run->workload->reset(run->trial, error), error);
}

static bool check_same_answer(const struct run *run, const struct outcome *outcome,
                              GError **error) {
    return run->world->rank != 0 || run->repetitions == 0 || !outcome->has_checksum ||
           outcome->checksum == run->outcome.checksum ||
           failure(error,
                   "repetitions of one problem disagree: checksum 0x%016" PRIx64
                   ", then 0x%016" PRIx64,
                   run->outcome.checksum, outcome->checksum);
}

static bool end_repetition(struct run *run, struct record *metrics, GError **error) {
    struct outcome outcome = {.metrics = metrics};
    const bool fine = run->workload->finish(run->trial, &outcome, error) &&
                      check_same_answer(run, &outcome, error);
    run->outcome = outcome;
    run->repetitions++;
    return world_agree(run->world, fine, error);
}

/* From a common start until the slowest rank is done. Markers are slow, so they enclose the clock.
 */
static double time_kernel(const struct run *run, const struct markers *markers) {
    struct probe *probe = team_probe(run->team, false);
    markers_begin(markers);
    world_barrier(run->world);
    const int64_t start = clock_nanoseconds();
    run->workload->run(run->trial, probe);
    double seconds = clock_seconds(clock_nanoseconds() - start);
    world_maximum(run->world, &seconds, 1);
    markers_end(markers);
    return seconds;
}

static bool warm_up(struct run *run, GError **error) {
    g_autoptr(Record) unused = record_create();
    for (uint64_t i = 0; i < record_count(run->values, "warmup"); i++) {
        if (!begin_repetition(run, error))
            return false;
        time_kernel(run, NULL);
        if (!end_repetition(run, unused, error))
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
        struct repetition repetition = {.seconds = time_kernel(run, counted ? run->markers : NULL)};
        if (!end_repetition(run, run->launch->notes, error))
            return false;
        repetition.work = (double)run->outcome.work;
        g_array_append_val(run->launch->repetitions, repetition);
    } while (wants_more(run, start));
    return true;
}

static void note_outcome(const struct run *run) {
    struct record *facts = run->launch->notes;
    if (run->outcome.has_checksum)
        run->launch->checksum = g_strdup_printf("0x%016" PRIx64, run->outcome.checksum);
    if (run->outcome.bytes > 0)
        record_set_real(facts, "bytes", run->outcome.bytes);
    if (run->outcome.working_set > 0)
        record_set_real(facts, "working_set", run->outcome.working_set);
    record_set_real(facts, "timer_resolution", clock_resolution());
}

static bool inspect(struct run *run, GError **error) {
    struct probe *probe = team_probe(run->team, true);
    if (!begin_repetition(run, error))
        return false;
    world_barrier(run->world);
    if (!run->workload->inspect)
        run->workload->run(run->trial, probe);
    else if (!world_agree(run->world, run->workload->inspect(run->trial, probe, error), error))
        return false;

    /* Where both kinds of repetition give a metric, the timed one counts. */
    g_autoptr(Record) metrics = record_create();
    if (!end_repetition(run, metrics, error))
        return false;
    for (size_t i = 0; i < record_size(metrics); i++)
        if (!record_get(run->launch->notes, record_name_at(metrics, i)))
            record_set(run->launch->notes, record_name_at(metrics, i), record_value_at(metrics, i));
    team_report_phases(run->team, run->report);
    return true;
}

static bool run_trial(struct run *run, GError **error) {
    run->trial = run->workload->create(run->values, error);
    if (!world_agree(run->world, run->trial != NULL, error) || !warm_up(run, error) ||
        !repeat(run, error))
        return false;
    note_outcome(run);
    markers_finish(g_steal_pointer(&run->markers));
    if (record_flag(run->values, "inspect") && !inspect(run, error))
        return false;
    g_clear_pointer(&run->trial, run->workload->destroy);
    return verify_placement(run, error);
}

static void add_last_facts(const struct run *run) {
    const struct record *values = run->values;
    struct record *facts = run->launch->notes;
    team_combine_phases(run->reports, facts);
    if (record_get(values, "counters"))
        counters_combine(run->reports, record_get(values, "counters"), facts);
    if (record_flag(values, "ceiling") && record_flag(values, "inspect")) {
        team_dismiss();
        ceiling_measure(run->world, run->reports, record_count(values, "threads"),
                        run->outcome.working_set, facts);
    }
}

struct launch *measure(const struct workload *workload, const struct world *world,
                       struct record *values, double memory, GError **error) {
    struct run run = {
        .workload = workload,
        .world = world,
        .values = values,
        .launch = launch_create((uint32_t)record_count(values, "round"), STATUS_OK),
    };
    if (take_places(&run, memory, error) && run_trial(&run, error))
        add_last_facts(&run);
    else
        g_clear_pointer(&run.launch, launch_destroy);

    /* If only some ranks have a trial, they would wait for the rest in a collective `destroy`. */
    if (run.trial && (world->size == 1 || run.repetitions > 0))
        workload->destroy(run.trial);
    markers_finish(run.markers);
    g_clear_pointer(&run.reports, g_ptr_array_unref);
    record_destroy(run.report);
    team_destroy(run.team);
    binding_destroy(run.binding);
    return run.launch;
}
