/* One launch of one point, from its command line to its result. */
#include "jobs/launch/launch.h"

#include "common/error.h"
#include "common/files.h"
#include "common/model/derive.h"
#include "common/number.h"
#include "common/reading/repetitions.h"
#include "jobs/launch/stopping.h"
#include "jobs/system/guard.h"
#include "jobs/system/spawn.h"
#include "jobs/workloads/placeholders.h"
#include "jobs/workloads/workloads.h"

#include <math.h>
#include <unistd.h>

/* ---- What the stages share ---- */

const char *attempt_scratch(struct attempt *attempt, const char *name) {
    g_autofree char *path =
        g_strdup_printf("%s/%s-%u", attempt->invocation.output, name, attempt->launch->round);
    guint index = attempt->scratch->len;
    if (!g_ptr_array_find_with_equal_func(attempt->scratch, path, g_str_equal, &index)) {
        files_remove_tree(path); /* of a launch that never finished */
        g_ptr_array_add(attempt->scratch, g_steal_pointer(&path));
    }
    return attempt->scratch->pdata[index];
}

bool attempt_execute(struct attempt *attempt, char **words, struct process_request request,
                     GError **error) {
    request.arguments = (const char *const *)words;
    request.environment = (const char *const *)attempt->environment;
    request.folder = attempt->invocation.workdir;
    request.timeout = fmin(attempt->point->keys.timeout, attempt->time_left);
    /* A step before the program may start a server for it. */
    request.leftover_rule = request.is_measured ? attempt->leftover_rule : LEFTOVERS_KEPT;
    process_destroy(attempt->process);
    g_free(attempt->command_line);
    attempt->process = process_run(&request);
    attempt->command_line = spawn_join_words(request.arguments);
    attempt->launch->elapsed += attempt->process->seconds;
    attempt->time_left = fmax(attempt->time_left - attempt->process->seconds, 1e-3);
    g_strfreev(words);
    if (process_succeeded(attempt->process))
        return true;
    g_autofree char *cause = process_cause(attempt->process);
    return failure(error, "%s", cause);
}

/* ---- Starting the program, and reading its result ---- */

static bool add_program(struct attempt *attempt, GError **error) {
    return attempt->workload->stage(attempt->point, &attempt->invocation, error);
}

static GArray *outputs_of(const struct process *process) {
    const struct output streams[] = {
        {FROM_STDOUT, g_string_new_len(process->out->str, (gssize)process->out->len),
         process->out_cut},
        {FROM_STDERR, g_string_new_len(process->err->str, (gssize)process->err->len),
         process->err_cut}};
    return g_array_append_vals(evidence_create(), streams, G_N_ELEMENTS(streams));
}

/* Starts the program within its wrappers, and times it. */
static bool execute(struct attempt *attempt, GError **error) {
    g_autofree char *input = NULL;
    const struct keys *keys = &attempt->point->keys;
    if (keys->stdin_file && !(input = placeholders_stdin(keys, attempt->invocation.places, error)))
        return false;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (guint i = 0; i < attempt->wrappers->len; i++)
        g_strv_builder_add(words, attempt->wrappers->pdata[i]);
    for (guint i = 0; i < attempt->invocation.words->len; i++)
        g_strv_builder_add(words, attempt->invocation.words->pdata[i]);
    g_autoptr(Stopping) stopping = stopping_create(keys, &attempt->invocation);
    const struct process_request request = {
        .input_path = input,
        .keeps_all = attempt->workload->has_harness,
        .is_searched = keys_next_in(keys, FAMILY_EXTRACT, &(struct key){0}),
        .is_measured = true,
        .is_pinned = attempt->is_pinned,
        .is_enough = stopping ? stopping_is_enough : NULL,
        .watcher = stopping};
    const bool ended_well = attempt_execute(attempt, g_strv_builder_end(words), request, error);
    attempt->has_run = true;
    attempt->seconds = attempt->process->seconds;
    if (attempt->process->ending == PROCESS_CUT) {
        record_set(attempt->launch->notes, CUT_NOTE, repetitions_rule(keys));
        attempt->invocation.outputs = stopping_take_outputs(stopping);
    } else if (!attempt->workload->has_harness && attempt->kind == LAUNCH_ROUND) {
        attempt->invocation.outputs = outputs_of(attempt->process);
    }
    return ended_well;
}

static bool collect(struct attempt *attempt, GError **error) {
    const struct point *point = attempt->point;
    if (!attempt->workload->read(point, &attempt->invocation, attempt->process, attempt->seconds,
                                 attempt->launch, error))
        return false;
    /* For the stages that follow. A formula without a value shows when the launch is judged. */
    derive_observations(point->experiment, &point->keys, attempt->launch, NULL);
    return true;
}

static const struct stage program_stage = {.before = add_program};
static const struct stage execute_stage = {.before = execute};
static const struct stage collect_stage = {.after = collect};

/* ---- The stages in order ---- */

enum { ROUNDS = 1 << LAUNCH_ROUND, PROFILES = 1 << LAUNCH_PROFILE };

/* Wrappers stand outermost first. Collecting comes after them, since one may know the time better.
 */
static const struct {
    const struct stage *stage;
    unsigned kinds; /* of launch that it serves */
} stages[] = {
    {&build_stage, ROUNDS | PROFILES},
    {&folder_stage, ROUNDS | PROFILES},
    {&prepare_stage, ROUNDS | PROFILES},
    {&program_stage, ROUNDS | PROFILES},
    {&launcher_stage, ROUNDS | PROFILES},
    {&place_stage, ROUNDS | PROFILES},
    {&placement_stage, ROUNDS},
    {&trace_stage, ROUNDS},
    {&profile_stage, PROFILES},
    {&collect_stage, ROUNDS},
    {&ceiling_stage, ROUNDS},
    {&load_start_stage, ROUNDS},
    {&execute_stage, ROUNDS | PROFILES},
    {&load_stop_stage, ROUNDS},
};

/* One that does nothing, if that row does not serve this kind of launch. */
static struct stage stage_at(const struct attempt *attempt, size_t row) {
    return stages[row].kinds & 1U << attempt->kind ? *stages[row].stage : (struct stage){0};
}

static bool run_stages(struct attempt *attempt, GError **error) {
    attempt->environment = environments_of_point(attempt->environments, attempt->point,
                                                 attempt->invocation.places, error);
    bool fine = attempt->environment;
    for (size_t i = 0; fine && i < G_N_ELEMENTS(stages); i++)
        fine = !stage_at(attempt, i).before || stage_at(attempt, i).before(attempt, error);
    for (size_t i = 0; fine && i < G_N_ELEMENTS(stages); i++)
        fine = !stage_at(attempt, i).after || stage_at(attempt, i).after(attempt, error);
    return fine;
}

/* ---- How it ended ---- */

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

/* The heading goes before whatever the stages had to say. */
static void write_log(const struct attempt *attempt) {
    enum { FAILED_END = 32 << 10, FINE_END = 4 << 10 };
    const struct process *process = attempt->process;
    const bool is_ok = attempt->launch->status == STATUS_OK;
    const bool shows_out = process && (!is_ok || !attempt->workload->has_harness);
    if (is_ok && process && !process->err->len && !(shows_out && process->out->len))
        return;
    g_autofree char *title = point_title(attempt->point);
    g_autofree char *heading =
        g_strdup_printf("=== %s%s%s, round %u: %s\n", title, attempt->host ? " on " : "",
                        attempt->host ? attempt->host : "", attempt->launch->round,
                        is_ok ? "ok" : attempt->launch->cause);
    g_string_prepend(attempt->log, heading);
    if (!process)
        return;
    g_string_append_printf(attempt->log, "$ %s\n", attempt->command_line);
    if (shows_out)
        log_stream(attempt->log, "stdout", process->out, is_ok ? FINE_END : FAILED_END);
    log_stream(attempt->log, "stderr", process->err, is_ok ? FINE_END : FAILED_END);
}

static void pack_evidence(const struct attempt *attempt) {
    if (!attempt->invocation.outputs)
        return;
    g_autofree char *title = point_title(attempt->point);
    g_autofree char *heading = g_strdup_printf("%s, round %u", title, attempt->launch->round);
    evidence_pack(attempt->evidence, heading, attempt->invocation.outputs);
}

/* SLURM ends a job by signalling all its processes, and ours may hear of it after the launch. */
static bool was_cut_short(const struct attempt *attempt, const struct process *process) {
    if (process->ending == PROCESS_STOPPED || process->ending == PROCESS_SUSPENDED)
        return true;
    const bool was_ended = process->ending == PROCESS_KILLED || process->code > 128;
    return attempt->allocation->job && was_ended && guard_pause(1);
}

static enum ending ending_of(const struct attempt *attempt) {
    const struct process *process = attempt->process;
    if (process && process->ending == PROCESS_TIMED_OUT)
        return attempt->point->keys.timeout <= process->seconds ? ENDING_TIMEOUT : ENDING_JOB;
    if (!process || process->ending == PROCESS_UNSTARTED || !attempt->has_run)
        return ENDING_UNSTARTED;
    return process->ending == PROCESS_KILLED ? ENDING_SIGNAL : ENDING_EXIT;
}

/* What had been read by then is dropped, since it is only a part. */
static void note_fault(const struct attempt *attempt, const char *fault) {
    struct launch *launch = attempt->launch;
    launch->ending = ending_of(attempt);
    if (launch->ending == ENDING_EXIT || launch->ending == ENDING_SIGNAL)
        launch->code = (uint64_t)attempt->process->code;
    launch->fault = launch->ending == ENDING_JOB
                        ? g_strdup_printf("a launch was still running after %s, when its job's "
                                          "time ran out; it may need a longer time limit",
                                          number_duration(launch->elapsed).text)
                        : g_strdup(fault);
    launch_forget_all(launch);
    g_array_set_size(launch->extractions, 0);
}

static void tidy(struct attempt *attempt) {
    process_end_kept();
    for (size_t i = 0; i < G_N_ELEMENTS(stages); i++)
        if (stage_at(attempt, i).tidy)
            stage_at(attempt, i).tidy(attempt);
    for (guint i = 0; i < attempt->scratch->len; i++)
        files_remove_tree(attempt->scratch->pdata[i]);
    if (attempt->scratch->len)
        rmdir(attempt->invocation.output);
    places_destroy(attempt->invocation.places);
    g_free(attempt->invocation.workdir);
    g_ptr_array_unref(attempt->invocation.words);
    g_clear_pointer(&attempt->invocation.earlier_files, g_hash_table_unref);
    g_clear_pointer(&attempt->invocation.outputs, g_array_unref);
    g_ptr_array_unref(attempt->wrappers);
    g_ptr_array_unref(attempt->scratch);
    g_strfreev(attempt->environment);
    process_destroy(attempt->process);
    g_free(attempt->command_line);
}

struct launch *attempt_run(struct attempt attempt, GString *log) {
    const struct point *point = attempt.point;
    g_autofree char *of_point = results_output_folder(attempt.folder->results, point);
    g_autofree char *output = g_build_filename(of_point, attempt.host, NULL);
    attempt.workload = workload_of(point);
    attempt.launch = launch_create(results_next_round(point), STATUS_OK);
    attempt.launch->kind = attempt.kind;
    attempt.log = log;
    attempt.wrappers = g_ptr_array_new_with_free_func(g_free);
    attempt.scratch = g_ptr_array_new_with_free_func(g_free);
    struct places *places = places_create(point, attempt.folder->path, attempt.launch->round);
    if (attempt.host)
        places_set_host(places, attempt.host);
    attempt.invocation = (struct invocation){.places = places,
                                             .workdir = placeholders_workdir(&point->keys, places),
                                             .output = output,
                                             .kind = attempt.kind,
                                             .words = g_ptr_array_new_with_free_func(g_free)};

    g_autoptr(GError) error = NULL;
    if ((!run_stages(&attempt, &error) &&
         (guard_stop_is_asked() ||
          (attempt.process && was_cut_short(&attempt, attempt.process)))) ||
        !world_review(&attempt, &error)) {
        g_clear_pointer(&attempt.launch, launch_destroy);
    } else {
        if (error)
            note_fault(&attempt, error->message);
        launch_judge_new(attempt.launch, point->experiment, &point->keys);
        write_log(&attempt);
        pack_evidence(&attempt);
    }
    tidy(&attempt);
    return attempt.launch;
}
