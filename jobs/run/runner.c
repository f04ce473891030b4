/* Launches points, round by round, until each has what it needs. */
#include "jobs/run/runner.h"

#include "common/error.h"
#include "common/files.h"
#include "common/model/checksums.h"
#include "common/model/search.h"
#include "jobs/launch/build.h"
#include "jobs/launch/launch.h"
#include "jobs/launch/world.h"
#include "jobs/run/progress.h"
#include "jobs/run/schedule.h"
#include "jobs/run/waves.h"
#include "jobs/store/provenance.h"
#include "jobs/store/recorder.h"
#include "jobs/system/guard.h"
#include "jobs/system/process.h"
#include "jobs/system/spawn.h"
#include "jobs/workloads/placeholders.h"

#include <fcntl.h>
#include <math.h>
#include <sched.h>
#include <unistd.h>

struct runner {
    const struct runner_setup *setup;
    struct schedule *schedule;
    struct environments *environments;
    struct mpi_choices *mpis;
    struct copies *copies;
    struct recorder *recorder;
    GHashTable *unconverted; /* from find_unconverted */
    struct progress progress;
    double deadline;
    bool is_out_of_time; /* for some point; shorter ones may still fit */
};

static struct launch *unlaunched(const struct point *point, enum ending ending, const char *why) {
    struct launch *launch = launch_create(results_next_round(point), STATUS_SKIPPED);
    launch->ending = ending;
    launch->fault = g_strdup(why);
    return launch;
}

static char *name_metric(const struct point *point, const char *metric) {
    return g_strjoin("\n", metric, point->keys.command, point->keys.label, NULL);
}

/* The extracts of each command and label that have values from before Shoal knew units. */
static GHashTable *find_unconverted(const GPtrArray *points) {
    GHashTable *metrics = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < points->len; i++) {
        const struct point *point = points->pdata[i];
        for (guint j = 0; j < point->launches->len; j++) {
            const struct launch *launch = point->launches->pdata[j];
            for (guint k = 0; !launch->manifest && k < launch->extractions->len; k++) {
                const struct extraction *each =
                    &g_array_index(launch->extractions, struct extraction, k);
                if (launch_is_sample(launch) && each->result == EXTRACTION_FOUND)
                    g_hash_table_add(metrics, name_metric(point, each->name));
            }
        }
    }
    return metrics;
}

static bool check_converted(const struct runner *runner, const struct point *point,
                            const struct launch *launch, GError **error) {
    g_autofree char *name = launch->converted ? name_metric(point, launch->converted) : NULL;
    return !name || !g_hash_table_contains(runner->unconverted, name) ||
           bad_input(
               error,
               "extract.%s is printed with a unit that an older Shoal overlooked, so the values "
               "that it stored under this label are wrong.\nAdd label=NAME to measure beside "
               "them, or --fresh to set them aside.",
               launch->converted);
}

static double cpu_seconds(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

/* Hosts are launched alike, so what is found of one launch holds for all. */
static bool note_origin(const struct runner *runner, struct turn turn,
                        struct inspection *inspection, const GArray *outcomes, const char *started,
                        GError **error) {
    const struct runner_setup *setup = runner->setup;
    struct launch *last = g_array_index(outcomes, struct outcome, outcomes->len - 1).launch;
    if (!check_converted(runner, turn.point, last, error) ||
        !manifests_record(setup->manifests, inspection, last, error))
        return false;
    for (guint i = 0; i < outcomes->len; i++) {
        struct launch *launch = g_array_index(outcomes, struct outcome, i).launch;
        launch->started = started;
        launch->manifest = last->manifest;
        if (setup->run->partition && !point_defines(turn.point, PARTITION_NOTE))
            record_set(launch->notes, PARTITION_NOTE, setup->run->partition);
        if (turn.kind == LAUNCH_ROUND) {
            launch->pass = runner->progress.round;
            point_note_demands(turn.point, launch);
        }
    }
    return true;
}

/* Adds no outcome if it was cut short. Clears `has_work` if there was nothing to launch. */
static bool launch_point(struct runner *runner, struct turn turn, GArray *outcomes, bool *has_work,
                         GError **error) {
    const struct runner_setup *setup = runner->setup;
    const struct point *point = turn.point;

    g_autoptr(Places) places = places_create(point, setup->folder->path, 0);
    g_auto(GStrv) environment = environments_of_point(runner->environments, point, places, NULL);
    struct mpi_choice *mpi =
        point->keys.parallel & PARALLEL_RANKS && environment
            ? mpi_choices_get(runner->mpis, point, (const char *const *)environment)
            : NULL;
    g_autoptr(Inspection) inspection =
        manifests_inspect(setup->manifests, point, turn.kind, (const char *const *)environment,
                          mpi_choice_probed_name(mpi), error);
    if (!inspection)
        return false;
    struct attempt attempt = {setup->folder,
                              setup->allocation,
                              runner->environments,
                              point,
                              fmax(runner->deadline - spawn_clock(), 1e-3),
                              .kind = turn.kind,
                              .copies = runner->copies,
                              .mpi = mpi,
                              .inspection = inspection};
    const char *started = provenance_now();
    locks_set_running(setup->folder->locks, point, true);
    const double cpu_before = cpu_seconds(), before = spawn_clock();
    bool is_cut_short = false;
    /* A failed build is no host's fault. */
    if (point_has_hosts(point) && !build_has_failed(point, setup->folder->path)) {
        *has_work = waves_run(attempt, setup->run, outcomes);
        turn.point->has_new_hosts &= *has_work;
    } else {
        struct outcome *outcome = outcomes_add(outcomes);
        attempt.evidence = outcome->evidence;
        is_cut_short = !(outcome->launch = attempt_run(attempt, outcome->log));
    }
    if (outcomes->len && !is_cut_short && turn.kind == LAUNCH_ROUND) {
        struct launch *last = g_array_index(outcomes, struct outcome, outcomes->len - 1).launch;
        /* What we do while the program runs has its time already. */
        const double own =
            CLAMP(spawn_clock() - before - last->elapsed, 0, cpu_seconds() - cpu_before);
        last->own_cpu = floor(1e3 * (own + point->unbooked_cpu)) / 1e3;
    }
    locks_set_running(setup->folder->locks, point, false);
    if (inspection->is_spoilt)
        manifests_stop_tracing(setup->manifests, point);
    if (inspection->is_spoilt || is_cut_short)
        g_array_set_size(outcomes, 0);
    return !outcomes->len || note_origin(runner, turn, inspection, outcomes, started, error);
}

/* Gives a point its turn, and says in `again` whether it may have another. */
static bool take_turn(struct runner *runner, struct turn turn, bool *again, GError **error) {
    struct point *point = turn.point;
    g_autofree char *too_large = schedule_is_too_large(runner->schedule, point);
    g_autoptr(GArray) outcomes = outcomes_create();
    if (too_large) {
        outcomes_add(outcomes)->launch = unlaunched(point, ENDING_SKIPPED, too_large);
    } else if (!schedule_has_time(runner->schedule, point, runner->deadline - spawn_clock())) {
        runner->is_out_of_time = true;
        return true;
    }
    *again = true;
    if (!too_large && !launch_point(runner, turn, outcomes, again, error))
        return false;
    const double before_storing = cpu_seconds();
    for (guint i = 0; i < outcomes->len; i++) {
        struct outcome *outcome = &g_array_index(outcomes, struct outcome, i);
        if (!recorder_add(runner->recorder, point, g_steal_pointer(&outcome->launch),
                          outcome->log->len ? outcome->log : NULL, outcome->evidence, error))
            return false;
        const enum status status = point_last_launch(point)->status;
        runner->is_out_of_time |= status == STATUS_PENDING;
        progress_end_launch(&runner->progress, point, runner->setup->folder->path);
        *again = status == STATUS_OK || point_host_of(point, point_last_launch(point));
    }
    if (outcomes->len)
        schedule_note_launches(runner->schedule, point);
    point->unbooked_cpu = cpu_seconds() - before_storing;
    return true;
}

/* A search's verdicts are stored only at its end, since until then a point may come back. */
static bool record_verdicts(struct runner *runner, const struct rounds *rounds,
                            const GPtrArray *points, GError **error) {
    for (guint i = 0; i < points->len; i++) {
        struct point *point = points->pdata[i];
        const struct point *winner = rounds_winner_over(rounds, point);
        if (!winner || search_has_left(point))
            continue;
        g_autofree char *title = point_title(winner);
        g_autofree char *cause = winner == point ? g_strdup("all others are outrun")
                                                 : g_strconcat("outrun by ", title, NULL);
        struct launch *launch =
            unlaunched(point, winner == point ? ENDING_WON : ENDING_OUTRUN, cause);
        if (!recorder_add(runner->recorder, point, launch, NULL, NULL, error))
            return false;
    }
    return true;
}

static bool run_rounds(struct runner *runner, const GPtrArray *points, GError **error) {
    g_autoptr(Rounds) rounds = rounds_create(runner->schedule, points);
    for (const GArray *turns = NULL; (turns = rounds_next(rounds))->len;) {
        progress_start_round(&runner->progress, turns->len);
        for (guint i = 0; i < turns->len; i++) {
            const struct turn turn = g_array_index(turns, struct turn, i);
            if (guard_stop_is_asked())
                return unfinished(error, "Stopped on request.");
            bool again = false;
            progress_start_launch(&runner->progress, rounds, i, turn.point);
            if (!take_turn(runner, turn, &again, error))
                return false;
            if (!again)
                rounds_drop(rounds, turn.point);
        }
        if (runner->setup->race)
            race_review(runner->setup->race, rounds);
    }
    return runner->is_out_of_time || record_verdicts(runner, rounds, points, error);
}

/* Runs those of `waiting` that it can claim, and leaves the others there. */
static bool run_claimable(struct runner *runner, GPtrArray *waiting, GError **error) {
    struct folder *folder = runner->setup->folder;
    g_autoptr(GPtrArray) claimed = g_ptr_array_new();
    guint kept = 0;
    for (guint i = 0; i < waiting->len; i++) {
        if (locks_claim(folder->locks, waiting->pdata[i]))
            g_ptr_array_add(claimed, waiting->pdata[i]);
        else
            waiting->pdata[kept++] = waiting->pdata[i];
    }
    g_ptr_array_set_size(waiting, (gint)kept);
    if (claimed->len == 0)
        return true;

    /* Only now is it certain that nobody adds to what these points have. */
    if (!folder_check(folder, error) || !results_read_launches(folder->results, error))
        return false;
    for (guint i = 0; i < folder->results->points->len; i++)
        schedule_note_launches(runner->schedule, folder->results->points->pdata[i]);
    /* A point that has outlasted a job goes last, or it would keep the others waiting for ever. */
    g_autoptr(GPtrArray) active = g_ptr_array_new();
    g_autoptr(GPtrArray) overlong = g_ptr_array_new();
    for (guint i = 0; i < claimed->len; i++) {
        struct point *point = claimed->pdata[i];
        const struct launch *last = point_last_launch(point);
        point->standing = STANDING_OPEN; /* until the rounds end, it may come back */
        if (schedule_is_open(runner->schedule, point))
            g_ptr_array_add(last && last->status == STATUS_PENDING ? overlong : active, point);
    }
    const bool ran =
        run_rounds(runner, active, error) && run_rounds(runner, overlong, error) &&
        (!runner->is_out_of_time || unfinished(error, "Stopped ahead of the job's time limit."));
    progress_wipe(&runner->progress);
    const bool flushed = recorder_flush(runner->recorder, ran ? error : NULL);
    locks_release_claims(folder->locks);
    return ran && flushed;
}

static bool run_all(struct runner *runner, const GPtrArray *points, GError **error) {
    enum { JOB_PATIENCE = 10 }; /* seconds, enough for a cancelled job to let go */
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    for (guint i = 0; i < points->len; i++) {
        struct point *point = points->pdata[i];
        point->has_new_hosts = point_has_hosts(point); /* until a turn finds none */
        if (schedule_needs_launch(point) || point_is_decided(point))
            g_ptr_array_add(waiting, point);
    }
    for (uint64_t waited = 0;; waited++) {
        if (!run_claimable(runner, waiting, error))
            return false;
        if (waiting->len == 0)
            return true;
        if (runner->setup->allocation->job && waited == JOB_PATIENCE)
            return unfinished(error,
                              "Another command holds %u of the points, so this job leaves them.",
                              waiting->len);
        if (waited == 0)
            message("Waiting for another command, which holds %u of the points.", waiting->len);
        if (guard_pause(1))
            return unfinished(error, "Stopped on request.");
    }
}

/* The params of a command are problems unless the sweep says otherwise, and that is soon forgotten.
 */
static void tell_idle_search(const struct schedule *schedule, const GPtrArray *points) {
    const struct point *alone = NULL;
    for (guint i = 0; i < points->len; i++) {
        if (!point_is_searched(points->pdata[i]))
            continue;
        if (schedule_peers(schedule, points->pdata[i])->len > 1)
            return;
        alone = points->pdata[i];
    }
    if (alone)
        message(
            "search = best has nothing to choose from in [%s], since each point is a problem of "
            "its own. List the keys to choose among in `methods`.",
            alone->experiment->name);
}

/* Warns if another run uses our CPUs, whatever its folder and user. It never waits, since that run
 * may be the one that started us. Each holds a read lock on one byte for each of its CPUs, in a
 * file that all can open and none need create, so the locks vanish with their holder. Returns the
 * file, or -1. */
static int announce_presence(void) {
    cpu_set_t cpus[8]; /* for 8,192, the most that Linux supports */
    const int file = open("/sys/devices/system/cpu/online", O_RDONLY | O_CLOEXEC);
    if (file < 0 || sched_getaffinity(0, sizeof cpus, cpus) != 0)
        return file;
    size_t shared = 0;
    for (size_t cpu = 0; cpu < 8 * sizeof cpus; cpu++) {
        if (!CPU_ISSET_S(cpu, sizeof cpus, cpus))
            continue;
        struct flock byte = {.l_type = F_RDLCK, .l_start = (off_t)cpu, .l_len = 1};
        fcntl(file, F_OFD_SETLK, &byte);
        byte.l_type = F_WRLCK;
        shared += fcntl(file, F_OFD_GETLK, &byte) == 0 && byte.l_type != F_UNLCK;
    }
    if (shared)
        message("Another Shoal run is using this machine's CPUs, so the two will disturb each "
                "other. Let it finish first, or give each its own CPUs with taskset.");
    return file;
}

bool runner_check_clock(const struct results *results, const GPtrArray *points, GError **error) {
    g_autoptr(GHashTable) labels = g_hash_table_new(NULL, NULL); /* which are interned */
    for (guint i = 0; i < results->points->len; i++) {
        const struct point *point = results->points->pdata[i];
        for (guint j = 0; j < point->launches->len; j++)
            if (((const struct launch *)point->launches->pdata[j])->has_old_clock)
                g_hash_table_add(labels, (char *)point->keys.label);
    }
    for (guint i = 0; i < points->len; i++) {
        const struct point *point = points->pdata[i];
        if (!g_hash_table_contains(labels, point->keys.label) || !point->keys.command ||
            !schedule_needs_round(point))
            continue;
        g_autofree char *title = point_title(point);
        return bad_input(error,
                         "%s cannot be added to %s: an older Shoal timed its label with the "
                         "launcher's start included, and this one times the program alone.\n"
                         "Give a new label, such as label=new, to measure beside the old points, "
                         "or --fresh to set them aside.",
                         title, results->folder);
    }
    return true;
}

bool runner_run(const struct runner_setup *setup, const GPtrArray *points, GError **error) {
    const struct race *race = setup->race;
    if (!runner_check_clock(setup->folder->results, points, error))
        return false;
    /* Two commands on one host would disturb each other's timings; jobs are kept apart by SLURM. */
    if (!setup->allocation->job && !locks_wait(setup->folder->locks, LOCK_HOST, error))
        return false;
    g_autoptr(Schedule) schedule = schedule_create(setup->folder->results->points);
    const char *launcher = setup->run->launcher_setting;
    g_autoptr(Environments) environments = environments_create();
    g_autoptr(MpiChoices) mpis = mpi_choices_create(launcher ? launcher : "auto", setup->allocation,
                                                    environments, setup->folder, setup->manifests);
    g_autoptr(Copies) copies = copies_create(setup->folder, setup->run->id);
    g_autoptr(Recorder) recorder = recorder_create(setup->folder, setup->run);
    g_autoptr(GHashTable) unconverted = find_unconverted(setup->folder->results->points);
    const double deadline =
        setup->allocation->deadline - job_reserve(setup->allocation->deadline - spawn_clock());
    const double time_limit = fmin(deadline - spawn_clock(), race ? race->budget : INFINITY);
    struct runner runner = {.setup = setup,
                            .schedule = schedule,
                            .environments = environments,
                            .mpis = mpis,
                            .copies = copies,
                            .recorder = recorder,
                            .unconverted = unconverted,
                            .progress = progress_create(time_limit, !race),
                            .deadline = deadline};
    const int presence = setup->allocation->job ? -1 : announce_presence();
    tell_idle_search(schedule, points);
    const bool ran = run_all(&runner, points, error);
    if (presence >= 0)
        close(presence);
    points_verify(setup->folder->results->points);
    searches_judge(setup->folder->results->points);
    return ran;
}

bool runner_find_machine(struct run *run, const struct allocation *allocation, GError **error) {
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    launcher_add_lone_words(allocation, NULL, words);
    run->partition = g_intern_string(allocation->partition);
    if (words->len == 0) {
        provenance_of_machine(run);
        return true;
    }
    g_ptr_array_add(words, files_beside_program("shoal"));
    g_ptr_array_add(words, g_strdup("work"));
    g_ptr_array_add(words, g_strdup("--machine"));
    g_ptr_array_add(words, NULL);
    g_auto(GStrv) environment = launcher_environment();
    g_autoptr(Record) fields =
        process_ask((const char *const *)words->pdata, (const char *const *)environment, error);
    if (fields)
        run_read(run, fields);
    return fields;
}
