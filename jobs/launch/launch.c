/* One launch of one point, from its command line to its result. */
#include "jobs/launch/launch.h"

#include "common/files.h"
#include "common/model/derive.h"
#include "common/number.h"
#include "jobs/system/guard.h"
#include "jobs/workloads/placeholders.h"
#include "jobs/workloads/workloads.h"

#include <unistd.h>

/* Wrappers stand outermost first. Collecting comes after them, since one may know the time better.
 */
static const struct stage *const stages[] = {
    &build_stage,   &folder_stage,  &prepare_stage,    &program_stage, &launcher_stage,
    &binding_stage, &trace_stage,   &profile_stage,    &collect_stage, &ceiling_stage,
    &idle_stage,    &execute_stage, &neighbours_stage,
};

static bool run_stages(struct attempt *attempt, GError **error) {
    attempt->environment = environments_of_point(attempt->environments, attempt->point,
                                                 attempt->invocation.places, error);
    bool fine = attempt->environment;
    for (size_t i = 0; fine && i < G_N_ELEMENTS(stages); i++)
        fine = !stages[i]->before || stages[i]->before(attempt, error);
    for (size_t i = 0; fine && i < G_N_ELEMENTS(stages); i++)
        fine = !stages[i]->after || stages[i]->after(attempt, error);
    return fine;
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
        g_strdup_printf("=== %s, round %u: %s\n", title, attempt->launch->round,
                        is_ok ? "ok" : attempt->launch->cause);
    g_string_prepend(attempt->log, heading);
    if (!process)
        return;
    g_string_append_printf(attempt->log, "$ %s\n", attempt->command_line);
    if (shows_out)
        log_stream(attempt->log, "stdout", process->out, is_ok ? FINE_END : FAILED_END);
    log_stream(attempt->log, "stderr", process->err, is_ok ? FINE_END : FAILED_END);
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
}

static void tidy(struct attempt *attempt) {
    for (guint i = 0; i < attempt->scratch->len; i++)
        files_remove_tree(attempt->scratch->pdata[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(stages); i++)
        if (stages[i]->tidy)
            stages[i]->tidy(attempt);
    if (attempt->scratch->len)
        rmdir(attempt->invocation.output);
    places_destroy(attempt->invocation.places);
    g_free(attempt->invocation.workdir);
    g_ptr_array_unref(attempt->invocation.words);
    g_clear_pointer(&attempt->invocation.earlier_files, g_hash_table_unref);
    g_ptr_array_unref(attempt->wrappers);
    g_ptr_array_unref(attempt->scratch);
    g_strfreev(attempt->environment);
    process_destroy(attempt->process);
    g_free(attempt->command_line);
}

struct launch *attempt_run(struct attempt attempt, GString *log) {
    const struct point *point = attempt.point;
    g_autofree char *output = results_output_folder(attempt.folder->results, point);
    attempt.workload = workload_of(point);
    attempt.launch = launch_create(results_next_round(point), STATUS_OK);
    attempt.launch->kind = attempt.kind;
    attempt.log = log;
    attempt.wrappers = g_ptr_array_new_with_free_func(g_free);
    attempt.scratch = g_ptr_array_new_with_free_func(g_free);
    struct places *places = places_create(point, attempt.folder->path, attempt.launch->round);
    attempt.invocation = (struct invocation){.places = places,
                                             .workdir = placeholders_workdir(&point->keys, places),
                                             .output = output,
                                             .kind = attempt.kind,
                                             .words = g_ptr_array_new_with_free_func(g_free)};

    g_autoptr(GError) error = NULL;
    if (!run_stages(&attempt, &error) &&
        (guard_stop_is_asked() || (attempt.process && was_cut_short(&attempt, attempt.process)))) {
        g_clear_pointer(&attempt.launch, launch_destroy);
    } else {
        if (error)
            note_fault(&attempt, error->message);
        launch_judge_new(attempt.launch, point->experiment, &point->keys);
        write_log(&attempt);
    }
    tidy(&attempt);
    return attempt.launch;
}
