#include "jobs/run/waves.h"

#include "common/files.h"
#include "common/model/checksums.h"
#include "common/model/derive.h"
#include "common/model/hosts.h"
#include "common/number.h"
#include "common/results/journal.h"
#include "jobs/system/guard.h"
#include "jobs/system/process.h"

#include <errno.h>
#include <math.h>
#include <sys/wait.h>
#include <unistd.h>

static void outcome_clear(struct outcome *outcome) {
    launch_destroy(outcome->launch);
    g_string_free(outcome->log, true);
    g_string_free(outcome->evidence, true);
}

GArray *outcomes_create(void) {
    GArray *outcomes = g_array_new(false, false, sizeof(struct outcome));
    g_array_set_clear_func(outcomes, (GDestroyNotify)outcome_clear);
    return outcomes;
}

static struct outcome *outcome_at(const GArray *outcomes, guint index) {
    return &g_array_index(outcomes, struct outcome, index);
}

struct outcome *outcomes_add(GArray *outcomes) {
    g_array_append_vals(outcomes, &(struct outcome){NULL, g_string_new(NULL), g_string_new(NULL)},
                        1);
    return outcome_at(outcomes, outcomes->len - 1);
}

/* ---- Who is launched with whom ---- */

static void add_pair(GPtrArray *wave, char *const *hosts, guint one, guint other) {
    g_ptr_array_add(wave,
                    g_strconcat(hosts[MIN(one, other)], PAIR_SIGN, hosts[MAX(one, other)], NULL));
}

/* The rounds of a tournament: all but the last host stand on a circle, and those on either side of
 * one place meet. That place meets the last, if the count is even. Its places lie far apart, so
 * that a host meets neighbours and strangers. */
static GPtrArray *all_waves(char *const *hosts, guint count, enum hosts kind) {
    const guint circle = count - (count % 2 == 0);
    const guint matchings = kind == HOSTS_PAIRS ? MIN(circle, MOST_MATCHINGS) : 1;
    GPtrArray *waves = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint m = 0; count && m < matchings; m++) {
        GPtrArray *wave = g_ptr_array_new_with_free_func(g_free);
        const guint place = m * circle / matchings;
        for (guint i = 0; kind == HOSTS_EACH && i < count; i++)
            g_ptr_array_add(wave, g_strdup(hosts[i]));
        if (kind == HOSTS_PAIRS && circle < count)
            add_pair(wave, hosts, place, circle);
        for (guint i = 1; kind == HOSTS_PAIRS && i <= circle / 2; i++)
            add_pair(wave, hosts, (place + i) % circle, (place + circle - i) % circle);
        g_ptr_array_add(waves, wave);
    }
    return waves;
}

/* Returns how many hosts still have a partner. */
static guint drop_absent(GPtrArray *waves, const struct record *absent) {
    g_autoptr(GHashTable) paired = g_hash_table_new(NULL, NULL);
    for (guint w = 0; w < waves->len; w++) {
        GPtrArray *wave = waves->pdata[w];
        for (guint i = wave->len; i-- > 0;) {
            const struct pair pair = pair_of(wave->pdata[i]);
            if (record_get(absent, pair.ends[0]) || record_get(absent, pair.ends[1])) {
                g_ptr_array_remove_index(wave, i);
                continue;
            }
            g_hash_table_add(paired, (char *)pair.ends[0]);
            g_hash_table_add(paired, (char *)pair.ends[1]);
        }
    }
    return g_hash_table_size(paired);
}

GPtrArray *waves_of(char *const *hosts, const struct record *absent, enum hosts kind) {
    const guint count = g_strv_length((char **)hosts);
    if (kind == HOSTS_EACH || !absent || !record_size(absent))
        return all_waves(hosts, count, kind);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < count + record_size(absent); i++)
        g_ptr_array_add(names, i < count ? hosts[i] : (char *)record_name_at(absent, i - count));
    hosts_sort(names);
    g_autoptr(GPtrArray) waves = all_waves((char **)names->pdata, names->len, kind);
    return drop_absent(waves, absent) == count ? g_steal_pointer(&waves)
                                               : all_waves(hosts, count, kind);
}

/* ---- A process for each launch ---- */

struct round {
    struct attempt attempt;
    const struct run *run;
    char *scratch;  /* on this node */
    double usual;   /* the seconds of a launch that ends well; NaN until one is known */
    bool has_trace; /* one launch of the round fills it */
    GArray *outcomes;
};

struct worker {
    const char *host;
    pid_t id; /* 0 once it has ended */
    bool is_traced, has_hung;
    double seconds;
};

static char *file_of(const struct round *round, const char *host, const char *kind) {
    return g_strconcat(round->scratch, "/", host, ".", kind, NULL);
}

static void hand_over(const struct round *round, const char *host, const char *kind,
                      const GString *text) {
    g_autofree char *path = file_of(round, host, kind);
    g_file_set_contents_full(path, text->str, (gssize)text->len, G_FILE_SET_CONTENTS_NONE, 0600,
                             NULL);
}

static void take_over(const struct round *round, const char *host, const char *kind,
                      GString *text) {
    g_autofree char *path = file_of(round, host, kind), *bytes = NULL;
    gsize length = 0;
    if (g_file_get_contents(path, &bytes, &length, NULL))
        g_string_append_len(text, bytes, (gssize)length);
}

/* In a job, even the node that we are on is reached through the launcher, like all others. */
static void launch_on(const struct round *round, const char *host, struct outcome *outcome) {
    struct attempt attempt = round->attempt;
    struct allocation allocation = *attempt.allocation;
    allocation.is_on_node &= allocation.nodes == 1;
    g_autofree char *nodes = g_strdelimit(g_strdup(host), PAIR_SIGN, ','),
                    *owner = g_strconcat(round->run->id, "-", host, NULL);
    g_autoptr(Copies) copies = copies_create(attempt.folder, owner);
    attempt.allocation = &allocation;
    attempt.copies = copies;
    attempt.evidence = outcome->evidence;
    attempt.host = host;
    attempt.nodes = allocation.nodes > 1 ? nodes : NULL;
    outcome->launch = attempt_run(attempt, outcome->log);
}

_Noreturn static void work(const struct round *round, const struct worker *worker) {
    struct inspection *inspection = round->attempt.inspection;
    struct outcome *outcome = outcomes_add(round->outcomes);
    process_forget_supervisors();
    inspection->trace = worker->is_traced ? inspection->trace : NULL;
    launch_on(round, worker->host, outcome);
    if (outcome->launch && !inspection->is_spoilt) {
        GString *line = g_string_new(NULL);
        journal_format_launch(line, round->attempt.point, outcome->launch);
        hand_over(round, worker->host, "log", outcome->log);
        hand_over(round, worker->host, "evidence", outcome->evidence);
        if (worker->is_traced)
            hand_over(round, worker->host, "trace", inspection->trace);
        hand_over(round, worker->host, "launch", line);
    }
    _exit(0);
}

/* Without a `timeout`, a launch hangs if it takes far longer than most others. */
static void await(struct round *round, GArray *workers) {
    enum { TIMES_USUAL = 5, SECONDS_MORE = 15 };
    const double start = spawn_clock();
    bool was_told = false;
    for (guint running = workers->len, fine = 0; running > 0;) {
        g_usleep(10000);
        const double seconds = spawn_clock() - start;
        const bool stops = !was_told && guard_stop_is_asked();
        const bool is_late = isnan(round->attempt.point->keys.timeout) &&
                             seconds > TIMES_USUAL * round->usual + SECONDS_MORE;
        was_told |= stops;
        running = 0;
        for (guint i = 0; i < workers->len; i++) {
            struct worker *worker = &g_array_index(workers, struct worker, i);
            int status = 0;
            if (worker->id > 0 && waitpid(worker->id, &status, WNOHANG) != 0) {
                worker->id = 0;
                worker->seconds = seconds;
                if (status == 0 && 2 * ++fine >= workers->len)
                    round->usual = fmax(round->usual, seconds);
            } else if (worker->id > 0 && (stops || (is_late && !worker->has_hung))) {
                worker->has_hung = is_late;
                guard_end(worker->id);
            }
            running += worker->id > 0;
        }
    }
}

static struct launch *unfinished_launch(const struct point *point, enum ending ending,
                                        char *fault) {
    struct launch *launch = launch_create(results_next_round(point), STATUS_OK);
    launch->ending = ending;
    launch->fault = fault;
    return launch;
}

static struct launch *take_launch(const struct round *round, const char *host) {
    g_autofree char *path = file_of(round, host, "launch");
    g_autoptr(GHashTable) launches =
        journal_read_apart(path, round->attempt.folder->results->by_id);
    GHashTableIter first;
    void *name = NULL, *launch = NULL;
    g_hash_table_iter_init(&first, launches);
    if (g_hash_table_iter_next(&first, &name, &launch))
        g_hash_table_iter_steal(&first);
    g_free(name);
    return launch;
}

/* The traced launch gives nothing if it finds that another launcher is needed, or that the trace
 * harms the program. Only this process can remember that, so it tries that launch itself. */
static bool collect(struct round *round, const struct worker *worker) {
    const struct point *point = round->attempt.point;
    struct outcome *outcome = outcomes_add(round->outcomes);
    outcome->launch = take_launch(round, worker->host);
    if (outcome->launch) {
        take_over(round, worker->host, "log", outcome->log);
        take_over(round, worker->host, "evidence", outcome->evidence);
        if (worker->is_traced)
            take_over(round, worker->host, "trace", round->attempt.inspection->trace);
    } else if (worker->has_hung) {
        outcome->launch = unfinished_launch(
            point, ENDING_TIMEOUT,
            g_strdup("it hung, or took far longer than the others; set timeout to wait for it"));
        outcome->launch->elapsed = worker->seconds;
    } else if (worker->is_traced) {
        launch_on(round, worker->host, outcome);
    } else {
        outcome->launch =
            unfinished_launch(point, ENDING_FAILED, g_strdup("its launch gave no result"));
    }
    if (outcome->launch) {
        record_set(outcome->launch->notes, HOST_NOTE, worker->host);
        launch_judge(outcome->launch, point->experiment, &point->keys);
    }
    return outcome->launch;
}

/* False if the round is to be repeated. */
static bool run_wave(struct round *round, const GPtrArray *hosts) {
    g_autoptr(GArray) workers = g_array_new(false, false, sizeof(struct worker));
    for (guint i = 0; i < hosts->len; i++) {
        struct worker worker = {hosts->pdata[i],
                                .is_traced = round->attempt.inspection->trace && !round->has_trace};
        round->has_trace = true;
        if ((worker.id = guard_fork()) == 0)
            work(round, &worker);
        g_array_append_val(workers, worker);
    }
    await(round, workers);
    bool is_whole = !guard_stop_is_asked();
    for (guint i = 0; is_whole && i < workers->len; i++)
        is_whole = collect(round, &g_array_index(workers, struct worker, i));
    return is_whole;
}

/* ---- What the round comes to ---- */

static bool has_answer(const struct launch *launch) {
    return launch_is_sample(launch) && launch->checksum;
}

/* The one that most hosts give, or NULL. The first pass finds the only one that can be it. */
static const char *usual_answer(const GArray *outcomes, double tolerance) {
    const char *answer = NULL;
    guint lead = 0, votes = 0, voters = 0;
    for (int pass = 0; pass < 2; pass++)
        for (guint i = 0; i < outcomes->len; i++) {
            const struct launch *launch = outcome_at(outcomes, i)->launch;
            if (!has_answer(launch))
                continue;
            answer = pass == 0 && !lead ? launch->checksum : answer;
            const bool agrees = checksums_agree(answer, launch->checksum, tolerance);
            lead = agrees ? lead + 1 : lead - 1;
            votes += pass == 1 && agrees;
            voters += pass == 1;
        }
    return 2 * votes > voters ? g_intern_string(answer) : NULL;
}

/* A host that computes another answer than most is faulty, and the others' times stay good. Once
 * the point has an answer, that stands for the majority. */
static void fail_dissenters(const struct point *point, const GArray *outcomes) {
    const double tolerance = point->keys.tolerance;
    const char *answer =
        point_checksum(point) ? point_checksum(point) : usual_answer(outcomes, tolerance);
    for (guint i = 0; i < outcomes->len; i++) {
        struct launch *launch = outcome_at(outcomes, i)->launch;
        if (!has_answer(launch) || (answer && checksums_agree(answer, launch->checksum, tolerance)))
            continue;
        launch->fault =
            g_strdup_printf("its checksum is %s, and %s%s", launch->checksum,
                            answer ? "that of most hosts " : "no majority of the hosts agrees",
                            answer ? answer : "");
        launch_judge(launch, point->experiment, &point->keys);
    }
}

static double rank_of(const struct launch *launch, const struct point *point) {
    const double objective = launch_value(launch, point_objective(point));
    const double value = isnan(objective) ? launch_value(launch, METRIC_TIME) : objective;
    return launch_is_sample(launch) && !isnan(value) ? value : NAN;
}

/* Moves the launch with the median value to the end, and notes in it what the round took. */
static void choose_leader(const struct point *point, GArray *outcomes, double seconds) {
    g_autofree double *values = g_new(double, outcomes->len + 1);
    size_t count = 0;
    for (guint i = 0; i < outcomes->len; i++) {
        values[count] = rank_of(outcome_at(outcomes, i)->launch, point);
        count += isnan(values[count]) ? 0 : 1;
    }
    const double median = sampling_median(values, count);
    struct outcome *leader = NULL, *last = outcome_at(outcomes, outcomes->len - 1);
    double nearest = INFINITY;
    for (guint i = 0; i < outcomes->len; i++) {
        const double distance = fabs(rank_of(outcome_at(outcomes, i)->launch, point) - median);
        leader = distance < nearest ? outcome_at(outcomes, i) : leader;
        nearest = fmin(nearest, distance);
    }
    if (!leader)
        return;
    record_set_real(leader->launch->notes, WHOLE_ROUND_NOTE, round(seconds * 1e3) / 1e3);
    const struct outcome other = *last;
    *last = *leader;
    *leader = other;
}

static void add_untested(const struct round *round, const struct record *absent) {
    for (size_t i = 0; absent && i < record_size(absent); i++) {
        struct launch *launch = outcomes_add(round->outcomes)->launch = unfinished_launch(
            round->attempt.point, ENDING_SKIPPED, g_strdup(record_value_at(absent, i)));
        record_set(launch->notes, HOST_NOTE, record_name_at(absent, i));
        launch_judge_ending(launch);
    }
}

static bool is_due(const struct round *round, const struct host_state *host, bool for_all) {
    if (host && host->last->status != STATUS_OK && host->last->run == round->run->id)
        return false;
    return for_all || host_lacks_samples(round->attempt.point, host);
}

bool waves_run(struct attempt attempt, const struct run *run, GArray *outcomes) {
    const struct point *point = attempt.point;
    const bool for_all = !point_is_finished(point) || point_has_demands(point);
    g_autoptr(GArray) states = point_hosts(point);
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < states->len; i++)
        g_hash_table_insert(known, (char *)g_array_index(states, struct host_state, i).name,
                            &g_array_index(states, struct host_state, i));
    g_autofree char *scratch = g_dir_make_tmp("shoal-hosts-XXXXXX", NULL);
    struct round round = {attempt, run, scratch, point->spent / point->rounds,
                          .outcomes = outcomes};
    g_auto(GStrv) hosts = allocation_host_names(attempt.allocation);
    g_autoptr(Record) absent =
        run->partition_setting && (point->keys.hosts == HOSTS_PAIRS || !point->launches->len)
            ? allocation_absent_hosts(attempt.allocation)
            : NULL;
    g_autoptr(GPtrArray) waves = waves_of(hosts, absent, point->keys.hosts);
    guint launches = 0;
    bool is_whole = true;
    double seconds = 0;
    for (guint w = 0; scratch && is_whole && w < waves->len; w++) {
        GPtrArray *wave = waves->pdata[w];
        for (guint i = wave->len; i-- > 0;)
            if (!is_due(&round, g_hash_table_lookup(known, wave->pdata[i]), for_all))
                g_ptr_array_remove_index(wave, i);
        const double start = spawn_clock();
        launches += wave->len;
        is_whole = !wave->len || run_wave(&round, wave);
        round.attempt.time_left = fmax(round.attempt.time_left - (spawn_clock() - start), 1e-3);
        seconds += fmin(spawn_clock() - start, round.usual);
    }
    g_autofree char *output = results_output_folder(attempt.folder->results, point);
    rmdir(output); /* if no host has left anything in it */
    if (scratch)
        files_remove_tree(scratch);
    if (!is_whole || !launches) {
        g_array_set_size(outcomes, 0);
        return launches;
    }
    fail_dissenters(point, outcomes);
    add_untested(&round, point->launches->len ? NULL : absent);
    if (for_all)
        choose_leader(point, outcomes, seconds);
    return true;
}
