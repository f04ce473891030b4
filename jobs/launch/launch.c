/* One launch of one point, from its command line to its result. */
#include "jobs/launch/launch.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "common/error.h"
#include "common/files.h"
#include "common/number.h"
#include "jobs/run/schedule.h"
#include "jobs/system/guard.h"
#include "jobs/system/process.h"
#include "jobs/system/spawn.h"
#include "jobs/workloads/command.h"
#include "jobs/workloads/driver.h"
#include "jobs/workloads/extract.h"

/* What is put together on the way. */
struct start {
    GPtrArray *words;
    char *launch_dir; /* or NULL */
    char *roll;       /* where shoal-place leaves its records; NULL if it is not used */
    bool is_pinned;
};

static void add_place_words(const struct point *point, const char *roll, GPtrArray *words) {
    static const char *const keys[] = {"ranks", "threads", "nodes",         "ranks_per_node",
                                       "bind",  "smt",     "oversubscribe", "counters"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (record_get(point->values, keys[i]))
            g_ptr_array_add(words,
                            g_strconcat(keys[i], "=", record_get(point->values, keys[i]), NULL));
    g_ptr_array_add(words, g_strconcat("record=", roll, NULL));
}

static char *scratch_path(const struct attempt *attempt, const char *name, uint32_t round) {
    g_autofree char *output = results_output_folder(attempt->folder->results, attempt->point);
    char *path = g_strdup_printf("%s/%s-%u", output, name, round);
    files_remove_tree(path); /* of a launch that never finished */
    return path;
}

static bool add_command(const struct attempt *attempt, uint32_t round, struct start *start,
                        GError **error) {
    const struct point *point = attempt->point;
    g_autoptr(Record) launch = record_create();
    record_set_count(launch, "round", round);
    if (strcasestr(record_get(point->values, "command"), "{launch_dir}")) {
        start->launch_dir = scratch_path(attempt, "round", round);
        record_set(launch, "launch_dir", start->launch_dir);
        if (!files_make_folder(start->launch_dir, error))
            return false;
    }
    g_auto(GStrv) words = command_words(point->values, launch, error);
    if (!words)
        return false;
    const enum parallel parallel = resources_parallel(point->values);
    g_autofree char *program = parallel & PARALLEL_RANKS
                                   ? spawn_find_program(words[0], attempt->environment,
                                                        record_get(point->values, COMMAND_FOLDER))
                                   : NULL;
    if (program &&
        !environments_check_mpi(attempt->environments, point, program, attempt->environment, error))
        return false;

    /* A serial program needs only a CPU, which costs nothing to give it from here. */
    if (parallel == PARALLEL_SERIAL && start->words->len == 0 &&
        !record_get(point->values, "counters")) {
        start->is_pinned = !record_is(point->values, "bind", "none");
    } else {
        start->roll = scratch_path(attempt, "placement", round);
        g_ptr_array_add(start->words, files_beside_program("shoal-place"));
        add_place_words(point, start->roll, start->words);
        g_ptr_array_add(start->words, g_strdup("--"));
    }
    for (char **word = words; *word; word++)
        g_ptr_array_add(start->words, g_strdup(*word));
    return true;
}

static bool prepare(const struct attempt *attempt, struct launch *launch, struct start *start,
                    GError **error) {
    const struct point *point = attempt->point;
    if (resources_parallel(point->values) & PARALLEL_RANKS) {
        const struct launcher *launcher =
            environments_launcher(attempt->environments, point, error);
        if (!launcher)
            return false;
        const struct layout layout = {
            record_count(point->values, "nodes"), record_count(point->values, "ranks"),
            record_count(point->values, "ranks_per_node"), record_count(point->values, "threads")};
        launcher_add_words(launcher, &layout, start->words);
        record_set(launch->trace, "launcher", launcher_name(launcher));
    } else {
        launcher_add_lone_words(attempt->allocation, start->words);
    }
    if (command_is(point->experiment))
        return add_command(attempt, launch->round, start, error);
    g_autofree char *output = results_output_folder(attempt->folder->results, point);
    driver_add_words(start->words, point, launch->round,
                     launch->round == 1 || point_has_demands(point), output);
    return true;
}

static bool collect_placement(const struct point *point, const char *roll, struct launch *launch,
                              GError **error) {
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(words, files_beside_program("shoal-place"));
    g_ptr_array_add(words, g_strdup("--collect"));
    add_place_words(point, roll, words);
    g_ptr_array_add(words, NULL);
    g_autoptr(Record) facts = process_ask((const char *const *)words->pdata, NULL, error);
    for (size_t i = 0; facts && i < record_size(facts); i++)
        point_read_column(point, launch, record_name_at(facts, i), record_value_at(facts, i));
    return facts;
}

static bool read_result(const struct point *point, const struct start *start,
                        const struct process *process, struct launch *launch, GError **error) {
    if (!process_succeeded(process)) {
        g_autofree char *cause = process_cause(process);
        return failure(error, "%s", cause);
    }
    if (!command_is(point->experiment))
        return driver_read_launch(point, process->out, launch, error);
    if (process->cpu >= 0) {
        g_autofree char *placement = g_strdup_printf("%s: %d", g_get_host_name(), process->cpu);
        record_set(launch->notes, "placement", placement);
    }
    return (!start->roll || collect_placement(point, start->roll, launch, error)) &&
           extract_launch(point->values, process, launch, error);
}

static void log_stream(GString *log, const char *name, const GString *text, size_t end) {
    if (text->len == 0)
        return;
    g_string_append_printf(log, "--- %s\n", name);
    const bool is_cut = text->len > 2 * end;
    g_string_append_len(log, text->str, (gssize)(is_cut ? end : text->len));
    if (is_cut) {
        g_string_append(log, "\n[...]\n");
        g_string_append_len(log, text->str + text->len - end, (gssize)end);
    }
    if (log->str[log->len - 1] != '\n')
        g_string_append_c(log, '\n');
}

static void write_log(GString *log, const struct point *point, const struct start *start,
                      const struct launch *launch, const struct process *process) {
    enum { FAILED_END = 32 << 10, FINE_END = 4 << 10 };
    const bool is_ok = launch->status == STATUS_OK;
    const bool shows_out = process && (!is_ok || command_is(point->experiment));
    if (is_ok && process && !process->err->len && !(shows_out && process->out->len))
        return;
    g_autofree char *title = point_title(point);
    g_string_append_printf(log, "=== %s, round %u: %s\n", title, launch->round,
                           is_ok ? "ok" : launch->cause);
    if (!process)
        return;
    g_autofree char *line = spawn_join_words((const char *const *)start->words->pdata);
    g_string_append_printf(log, "$ %s\n", line);
    if (shows_out)
        log_stream(log, "stdout", process->out, is_ok ? FINE_END : FAILED_END);
    log_stream(log, "stderr", process->err, is_ok ? FINE_END : FAILED_END);
}

/* SLURM ends a job by signalling all its processes, and ours may hear of it after the launch. */
static bool was_cut_short(const struct attempt *attempt, const struct process *process) {
    if (process->ending == ENDING_STOP || process->ending == ENDING_SUSPENDED)
        return true;
    const bool was_ended = process->ending == ENDING_SIGNAL || process->code > 128;
    return attempt->allocation->job && was_ended && guard_pause(1);
}

/* Running into the end of the job is no fault of the point's, so it stays pending. */
static struct launch *without_result(const struct attempt *attempt, const struct launch *tried,
                                     const struct process *process, const char *cause) {
    const bool was_killed = process && process->ending == ENDING_TIMEOUT;
    const bool job_ended =
        was_killed && !(record_real(attempt->point->values, "timeout") <= attempt->time_left);
    struct launch *launch = launch_create(tried->round, job_ended    ? STATUS_PENDING
                                                        : was_killed ? STATUS_TIMEOUT
                                                                     : STATUS_FAILED);
    launch->elapsed = tried->elapsed;
    launch->cause = job_ended
                        ? g_strdup_printf("a launch was still running after %s, when its job's "
                                          "time ran out; it may need a longer time limit",
                                          number_duration(tried->elapsed).text)
                        : g_strdup(cause);
    return launch;
}

static void tidy(struct start *start) {
    const char *scratch = start->roll ? start->roll : start->launch_dir;
    g_autofree char *output = scratch ? g_path_get_dirname(scratch) : NULL;
    if (start->roll)
        files_remove_tree(start->roll);
    /* These two stay if the program left anything in them. */
    if (start->launch_dir)
        rmdir(start->launch_dir);
    if (output)
        rmdir(output);
    g_free(start->roll);
    g_free(start->launch_dir);
    g_ptr_array_unref(start->words);
}

struct launch *attempt_run(const struct attempt *attempt, GString *log) {
    const struct point *point = attempt->point;
    const double timeout = record_real(point->values, "timeout");
    struct launch *launch = launch_create(results_next_round(point), STATUS_OK);
    struct start start = {.words = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GError) error = NULL;
    g_autoptr(Process) process = NULL;
    if (prepare(attempt, launch, &start, &error)) {
        g_ptr_array_add(start.words, NULL);
        process = process_run(
            &(struct process_request){.arguments = (const char *const *)start.words->pdata,
                                      .environment = attempt->environment,
                                      .folder = record_get(point->values, COMMAND_FOLDER),
                                      .timeout = fmin(timeout, attempt->time_left),
                                      .keeps_all = !command_is(point->experiment),
                                      .is_measured = true,
                                      .is_pinned = start.is_pinned});
        launch->elapsed = process->seconds;
        read_result(point, &start, process, launch, &error);
    }
    if (error && (guard_stop_is_asked() || (process && was_cut_short(attempt, process)))) {
        g_clear_pointer(&launch, launch_destroy);
    } else if (error) {
        struct launch *failed = without_result(attempt, launch, process, error->message);
        launch_destroy(launch);
        launch = failed;
    }
    if (launch)
        write_log(log, point, &start, launch, process);
    tidy(&start);
    return launch;
}
