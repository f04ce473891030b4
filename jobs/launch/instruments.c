/* What is measured of a launch beside its time, as seen from outside its ranks. A program without
 * Shoal's harness gets its binding, its clock and its instruments from shoal-place. */
#include "common/error.h"
#include "common/files.h"
#include "common/gpu_pool.h"
#include "common/load.h"
#include "common/model/resources.h"
#include "jobs/launch/launch.h"
#include "jobs/launch/stopping.h"
#include "jobs/system/guard.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

/* ---- shoal-place ---- */

#define PLACE "shoal-place"

/* `name` is that of the scratch folder for the ranks' reports. */
static void add_place_words(struct attempt *attempt, const char *flag, const char *name,
                            GPtrArray *words) {
    const struct keys *keys = &attempt->point->keys;
    g_ptr_array_add(words, files_beside_program(PLACE));
    if (flag)
        g_ptr_array_add(words, g_strdup(flag));
    for (const struct option_spec *key = launch_keys; key->name; key++)
        if (key_is_for_place(key) && keys_get(keys, key->name))
            g_ptr_array_add(words, g_strconcat(key->name, "=", keys_get(keys, key->name), NULL));
    g_ptr_array_add(words, g_strconcat("record=", attempt_scratch(attempt, name), NULL));
}

static struct record *collect(struct attempt *attempt, const char *name, GError **error) {
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    add_place_words(attempt, "--collect", name, words);
    g_ptr_array_add(words, NULL);
    return process_ask((const char *const *)words->pdata, NULL, error);
}

/* A serial program needs only a CPU, which costs nothing to give it from here. Only
 * shoal-place knows which CPUs are fast. */
static bool needs_place(const struct attempt *attempt) {
    const struct keys *keys = &attempt->point->keys;
    return keys->parallel != PARALLEL_SERIAL || keys->counters || keys->gpus || keys->energy ||
           stopping_applies(keys, attempt->kind) || attempt->allocation->has_slow_cores ||
           (attempt->allocation->job && !attempt->allocation->is_on_node);
}

/* srun sets every vendor's list of GPUs. One that the sweep sets is to be the pool, so it is set
 * again behind the launcher, and the others are taken away. */
static void keep_own_pool(struct attempt *attempt) {
    const char *own = NULL;
    for (const char *const *name = gpu_pool_variables; *name && !own; name++)
        own = keys_member(&attempt->point->keys, FAMILY_ENV, *name) ? *name : NULL;
    if (!own)
        return;
    g_ptr_array_add(attempt->wrappers, g_strdup("/usr/bin/env"));
    for (const char *const *name = gpu_pool_variables; *name; name++)
        g_ptr_array_add(attempt->wrappers, g_strconcat("-u", *name, NULL));
    g_ptr_array_add(attempt->wrappers,
                    g_strconcat(own, "=", g_environ_getenv(attempt->environment, own), NULL));
}

static bool bind_program(struct attempt *attempt, G_GNUC_UNUSED GError **error) {
    if (attempt->point->keys.gpus_per_node)
        keep_own_pool(attempt);
    if (attempt->workload->has_harness)
        return true;
    if (needs_place(attempt)) {
        add_place_words(attempt, NULL, "placement", attempt->wrappers);
        if (attempt->point->keys.parallel == PARALLEL_POOL)
            g_ptr_array_add(attempt->wrappers, g_strdup("pool=yes"));
        if (stopping_applies(&attempt->point->keys, attempt->kind))
            g_ptr_array_add(attempt->wrappers, g_strdup("watched=yes"));
        if (attempt->kind == LAUNCH_PROFILE)
            g_ptr_array_add(attempt->wrappers,
                            g_strconcat("program=", attempt->invocation.words->pdata[0], NULL));
        g_ptr_array_add(attempt->wrappers, g_strdup("--"));
    } else {
        attempt->is_pinned = attempt->point->keys.bind != BIND_NONE;
        attempt->leftover_rule = LEFTOVERS_AWAITED;
    }
    return true;
}

/* What shoal-place would have said of a program that ran without it. */
static struct record *measured_here(const struct process *process) {
    struct record *answer = record_create();
    if (process->cpu >= 0) {
        g_autofree char *placement = g_strdup_printf("%s: %d", g_get_host_name(), process->cpu);
        record_set(answer, "placement", placement);
    }
    record_set_real(answer, "cpu_seconds", process->cpu_seconds);
    record_set_count(answer, "peak_memory", process->peak_memory);
    return answer;
}

static bool collect_placement(struct attempt *attempt, GError **error) {
    const struct point *point = attempt->point;
    if (attempt->workload->has_harness)
        return true;
    const bool was_placed = needs_place(attempt);
    g_autoptr(Record) answer =
        was_placed ? collect(attempt, "placement", error) : measured_here(attempt->process);
    if (!answer)
        return false;
    if (launch_was_cut(attempt->launch)) {
        /* These depend on when it was cut, and a launcher may kill ranks before they report. */
        record_unset(answer, "cpu_seconds");
        record_unset(answer, "peak_memory");
        record_unset(answer, RANKS_OTHER_WORK);
    } else if (was_placed) {
        attempt->seconds = record_real(answer, "program_seconds");
        if (isnan(attempt->seconds))
            return failure(error, "the launcher ended before all ranks of the program had");
    }
    record_unset(answer, "program_seconds");
    for (size_t i = 0; i < record_size(answer); i++)
        if (!point_defines(point, record_name_at(answer, i)))
            point_read_column(point, attempt->launch, record_name_at(answer, i),
                              record_value_at(answer, i));
    return true;
}

const struct stage place_stage = {.before = bind_program};
const struct stage placement_stage = {.after = collect_placement};

/* ---- The ceiling, once the program has said what bytes it moves ---- */

#define CEILING "ceiling_bandwidth"
#define CEILING_NOTE "ceiling_note"

static bool is_in_bytes(const struct point *point, const char *name, GError **error) {
    static const char *const units[] = {"", "B", "byte", "bytes", NULL};
    const struct metric *metric = experiment_metric(point->experiment, name);
    return !metric || g_strv_contains(units, metric->unit) ||
           failure(error, "%s is in %s; use derive.%s to give it in bytes", name, metric->unit,
                   name);
}

/* Unless it is stated, it is no more than the program held, and no more than it moved. */
static bool find_working_set(const struct attempt *attempt, double *working_set, GError **error) {
    const struct point *point = attempt->point;
    const double bytes = launch_value(attempt->launch, "bytes");
    if (!(bytes > 0))
        return failure(error, "the command states no bytes; give the memory traffic of a whole "
                              "launch with extract.bytes or derive.bytes");
    if (!is_in_bytes(point, "bytes", error) || !is_in_bytes(point, "working_set", error))
        return false;
    const double held =
        point_defines(point, "peak_memory")
            ? NAN
            : launch_value(attempt->launch, "peak_memory") * (double)point->keys.ranks;
    *working_set = point_defines(point, "working_set")
                       ? launch_value(attempt->launch, "working_set")
                       : fmin(bytes, held);
    return *working_set >= 1 || failure(error, "working_set must be one positive number");
}

/* Starts shoal-place on the launch's own ranks and CPUs with no program, and gives what it
 * collects. */
static struct record *run_benchmark(struct attempt *attempt, double working_set, GError **error) {
    g_autofree char *key = g_strdup_printf("working_set=%.0f", working_set);
    g_autofree char *place = files_beside_program(PLACE);
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    guint launcher_words = 0;
    g_ptr_array_find_with_equal_func(attempt->wrappers, place, g_str_equal, &launcher_words);
    for (guint i = 0; i < launcher_words; i++)
        g_ptr_array_add(words, g_strdup(attempt->wrappers->pdata[i]));
    add_place_words(attempt, key, "benchmark", words);
    g_ptr_array_add(words, NULL);
    g_autoptr(Process) process = process_run(
        &(struct process_request){.arguments = (const char *const *)words->pdata,
                                  .environment = (const char *const *)attempt->environment,
                                  .timeout = attempt->time_left});
    if (process_succeeded(process))
        return collect(attempt, "benchmark", error);
    g_autofree char *cause = process_cause(process);
    failure(error, "%s", cause);
    return NULL;
}

static bool measure_ceiling(struct attempt *attempt, GError **error) {
    const struct point *point = attempt->point;
    double working_set = 0;
    if (!find_working_set(attempt, &working_set, error))
        return false;
    if (point_measurement(point, CEILING, NULL) && !point_has_demands(point))
        return true;
    g_autoptr(Record) answer = run_benchmark(attempt, working_set, error);
    if (!answer)
        return false;
    if (record_get(answer, CEILING_NOTE))
        return failure(error, "%s", record_get(answer, CEILING_NOTE));
    launch_observe(attempt->launch, CEILING, NULL, record_real(answer, CEILING));
    return true;
}

/* Trouble with the ceiling never costs the launch its time, but a stop leaves it for later. */
static bool add_ceiling(struct attempt *attempt, GError **error) {
    const struct point *point = attempt->point;
    g_autoptr(GError) trouble = NULL;
    if (attempt->workload->has_harness || !point->keys.ceiling || point_defines(point, CEILING) ||
        measure_ceiling(attempt, &trouble))
        return true;
    record_set(attempt->launch->notes, CEILING_NOTE, trouble->message);
    return !guard_stop_is_asked() || failure(error, "%s", trouble->message);
}

const struct stage ceiling_stage = {.after = add_ceiling};

/* ---- How long other work kept the launch's CPUs busy, and whether it used their energy ---- */

/* What starting and reaping a program costs on its own CPU, outside its own accounts. */
static const double START_SECONDS = 1e-3;

/* What a launcher starts in a job may be the scheduler's child and not ours, and other nodes are
 * out of sight. There the ranks measure for themselves: see drivers/rank/other_work.c. */
static bool is_in_sight(const struct attempt *attempt) {
    const struct allocation *allocation = attempt->allocation;
    return attempt->point->keys.nodes <= 1 &&
           (!allocation->job || (allocation->is_on_node && !attempt->launch->launcher));
}

static bool start_watch(struct attempt *attempt, G_GNUC_UNUSED GError **error) {
    attempt->load = is_in_sight(attempt) ? load_start() : NULL;
    return true;
}

static bool stop_watch(struct attempt *attempt, G_GNUC_UNUSED GError **error) {
    if (attempt->load)
        load_stop(attempt->load);
    return true;
}

/* Why the energy counters of the nodes, which see all that runs there, do not tell of this launch.
 * Linux's own work on many CPUs can add up to a part of one. */
static const char *why_energy_is_void(const struct attempt *attempt) {
    if (launch_was_cut(attempt->launch))
        return "stop_after ended the launch, so its energy is not that of a whole run";
    if (attempt->allocation->sharing != SHARING_UNKNOWN)
        return attempt->allocation->sharing == SHARING_ALLOWED
                   ? "the nodes may be shared with other jobs; ask for exclusive nodes"
                   : NULL;
    const double cpus = (double)sysconf(_SC_NPROCESSORS_ONLN);
    const double other =
        attempt->load ? load_other_work(attempt->load, NULL, cpus, attempt->process->cpu_seconds)
                      : NAN;
    return other > fmax(0.5, 0.02 * cpus) * attempt->process->seconds
               ? "the machine was shared with other work"
               : NULL;
}

static void check_energy(const struct attempt *attempt) {
    static const char *const metrics[] = {METRIC_ENERGY, METRIC_POWER};
    const char *source = record_get(attempt->launch->notes, ENERGY_NOTE);
    const char *reason =
        source && !g_str_has_prefix(source, ENERGY_NONE) ? why_energy_is_void(attempt) : NULL;
    if (!reason)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(metrics); i++)
        if (!point_defines(attempt->point, metrics[i]))
            launch_forget(attempt->launch, metrics[i]);
    g_autofree char *note = g_strconcat(ENERGY_NONE, reason, NULL);
    record_set(attempt->launch->notes, ENERGY_NOTE, note);
}

static bool note_other_work(struct attempt *attempt, G_GNUC_UNUSED GError **error) {
    if (attempt->point->keys.energy)
        check_energy(attempt);
    const char *placement = record_get(attempt->launch->notes, "placement");
    if (!attempt->load || (placement && g_str_has_suffix(placement, "(simulated)")))
        return true;
    const char *layout = placement ? strstr(placement, ": ") : NULL;
    const double other = load_other_work(attempt->load, layout ? layout + 2 : NULL,
                                         (double)attempt->point->keys.cores,
                                         attempt->process->cpu_seconds + START_SECONDS);
    if (!isnan(other))
        attempt->launch->other_work = other;
    return true;
}

static void end_watch(const struct attempt *attempt) {
    load_destroy(attempt->load);
}

const struct stage load_start_stage = {.before = start_watch, .tidy = end_watch};
const struct stage load_stop_stage = {.before = stop_watch, .after = note_other_work};
