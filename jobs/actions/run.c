/* The commands that launch points: `run`, `race`, and `work`, which a submitted job runs. */
#include "common/csv.h"
#include "common/results/timings.h"
#include "common/text.h"
#include "jobs/actions/actions.h"
#include "jobs/launch/build.h"
#include "jobs/launch/trace.h"
#include "jobs/run/runner.h"
#include "jobs/slurm/queue.h"
#include "jobs/slurm/submission.h"
#include "jobs/status/advice.h"
#include "jobs/store/provenance.h"
#include "jobs/system/guard.h"

#include <string.h>
#include <unistd.h>

/* The runner has told of each launch that failed. That leaves mismatches, and the failures of
 * earlier runs and other commands. */
static void print_untold_failures(const GArray *states, const struct run *run) {
    g_autoptr(GArray) untold = g_array_new(false, false, sizeof(struct status_entry));
    for (guint i = 0; i < states->len; i++) {
        const struct status_entry *entry = &g_array_index(states, struct status_entry, i);
        const struct launch *last = point_last_launch(entry->point);
        if (!last || last->status == STATUS_OK || last->run != run->id)
            g_array_append_vals(untold, entry, 1);
    }
    status_print_state(untold, STATE_FAILED, stderr);
    status_print_state(states, STATE_UNEXPECTED, stderr);
}

/* Runs the points and tells how they stand. */
static int measure(struct runner_setup setup, struct run *run, const GPtrArray *points) {
    provenance_start_run(run, setup.allocation);
    setup.run = run;
    g_autoptr(GError) error = NULL;
    const bool ran = runner_run(&setup, points, &error);
    g_autoptr(GError) loss = NULL;
    if (!folder_check(setup.folder, &loss))
        return error_report(loss);
    const int stopped = ran ? EXIT_FINE : error_report(error);

    g_autoptr(GArray) states = status_of_points(setup.folder->results, points, NULL);
    print_untold_failures(states, run);
    g_autofree char *tally = status_tally(states);
    const int code = stopped == EXIT_BAD_INPUT ? stopped : (int)status_exit_code(states);
    const bool is_unfinished = code == EXIT_UNFINISHED;
    message("%s.%s", tally,
            is_unfinished && !run->job ? " The same command finishes the rest." : "");
    if (is_unfinished && run->job)
        advice_print_in_job(setup.folder->results, states, run, stderr);
    return code == EXIT_FINE ? stopped : code;
}

/* From a plan to points that can be launched. */
static bool prepare(struct request *request, const struct run *run, GError **error) {
    return request_open_folder(request, error) &&
           (request->has_no_build ||
            builds_run(request->folder, request->plan->results->points, error)) &&
           request_check_builds(request, run, error) && request_store_points(request, error);
}

static int run_plan(struct request *request, const struct allocation *allocation) {
    g_autoptr(GError) error = NULL;
    struct run run = {.launcher_setting = target_at(request->targets, 0)->slurm.launcher,
                      .constraint = allocation->constraint};
    if (!runner_find_machine(&run, allocation, &error) || !prepare(request, &run, &error) ||
        !request_provenance(request, &run, &error))
        return error_report(error);
    struct folder *folder = request->folder;

    /* So that `shoal cancel` knows the job, unless that is somebody's interactive session. */
    g_autofree char *prefix = queue_name_prefix(folder->path);
    if (allocation->is_slurm_batch)
        run.batch_of = g_intern_string(prefix);
    const struct runner_setup setup = {folder, request->manifests, .allocation = allocation};
    const int code = measure(setup, &run, request->points);
    if ((!request->has_no_report && code != EXIT_BAD_INPUT && !guard_stop_is_asked()) ||
        !folder_check(folder, NULL) || timings_save(folder->results, &error))
        return code;
    error_report(error);
    return EXIT_UNFINISHED;
}

int action_run(struct request *request) {
    g_autoptr(GError) error = NULL;
    struct allocation allocation;
    if (!allocation_find(&allocation, &error) ||
        !request_target_here(request, &allocation, true, &error) ||
        !targets_check_alike(request->targets, &error) ||
        !request_plan(request, DROPS_SHOWN, &error))
        return error_report(error);
    targets_print(request->targets, stderr);
    int code = EXIT_FINE;
    if (guard_split(&code))
        return run_plan(request, &allocation);
    if (request->has_no_report || code == EXIT_BAD_INPUT || guard_stop_is_asked() ||
        (code != EXIT_FINE && !results_exist(request->path)) ||
        request->write_report(request->path, &error))
        return code;
    error_report(error);
    return EXIT_UNFINISHED;
}

/* ---- shoal work ---- */

/* A dry run leaves its points out of the catalogue until one of its scripts is really run. */
static bool load_for_task(struct folder *folder, const char *task, GError **error) {
    g_autofree char *path = submission_file(folder->path, task, "");
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return folder_load(folder, error);
    g_autoptr(Results) plan = results_create(path);
    g_autoptr(GPtrArray) points =
        catalogue_read(plan, error) ? folder_add_plan(folder, plan, NULL, error) : NULL;
    return points;
}

/* The trace tells which sources the builds have read. */
static bool build_as_submitted(const struct folder *folder, const GPtrArray *points,
                               const struct submitted *submitted, GError **error) {
    const struct point *first = points->len ? points->pdata[0] : NULL;
    if (!first)
        return true;
    g_autoptr(GString) folders = g_string_new(NULL), trace = g_string_new(NULL);
    trace_add_folder(folders, first->keys.sweep_dir);
    environ = trace_start_here(g_get_environ(), folders->str);
    if (!builds_run(folder, points, error))
        return false;
    trace_collect_here(trace);
    const bool checks_out = first->keys.build && strstr(first->keys.build, "git ");
    g_autoptr(Manifest) sources = manifest_of_trace(trace, first, folder->path, checks_out);
    struct digests *digests = digests_create();
    manifest_hash(sources, digests);
    digests_destroy(digests);
    return submitted_check(submitted, sources, NULL, first, error);
}

static int work_on_task(const char *path, const char *task) {
    g_autoptr(GError) error = NULL;
    const struct allocation allocation = allocation_current();
    g_autoptr(Submitted) submitted = submitted_read(path, task, true, &error);
    if (!submitted)
        return error_report(error);
    struct run run = *submitted_request(submitted);
    g_autoptr(Folder) folder =
        runner_find_machine(&run, &allocation, &error) ? folder_open(path, &error) : NULL;
    g_autoptr(GPtrArray) points = folder && load_for_task(folder, task, &error)
                                      ? submission_read_points(folder->results, task, &error)
                                      : NULL;
    if (points && submission_task_builds(task))
        return build_as_submitted(folder, points, submitted, &error) ? EXIT_FINE
                                                                     : error_report(error);
    g_autoptr(Manifests) manifests =
        points ? manifests_open(folder, &run, submitted, &error) : NULL;
    if (!manifests)
        return error_report(error);
    return measure((struct runner_setup){folder, manifests, .allocation = &allocation}, &run,
                   points);
}

int action_work(const char *folder, const char *task) {
    int code = EXIT_FINE;
    return guard_split(&code) ? work_on_task(folder, task) : code;
}

int action_describe_machine(void) {
    struct run run = {0};
    provenance_of_machine(&run);
    g_autoptr(Record) machine = run_to_record(&run);
    g_autoptr(GString) row = g_string_new(NULL);
    csv_add_record(row, machine);
    csv_end_row(row);
    fputs(row->str, stdout);
    return EXIT_FINE;
}

/* ---- shoal race: a sweep with an experiment for each command ---- */

/* Sections are named 1, 2, ..., so 2.threads=4 sets a key for one command. A label tells equal
 * commands apart. */
static struct sweep *race_sweep(GPtrArray *commands, const GPtrArray *settings, const char *folder,
                                GError **error) {
    g_autoptr(GString) text = g_string_new("workload = command\nrounds = 1000000\n");
    g_autoptr(GPtrArray) arguments = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(arguments, g_build_filename(folder, "race.ini", NULL));
    for (guint c = 0; c < commands->len; c++) {
        const char *command = commands->pdata[c];
        guint first = c;
        g_ptr_array_find_with_equal_func(commands, command, g_str_equal, &first);
        g_string_append_printf(text, "[%u]\n", c + 1);
        g_ptr_array_add(arguments, g_strdup_printf("%u.command=%s", c + 1, command));
        if (first < c)
            g_ptr_array_add(arguments, g_strdup_printf("%u.label=%u", c + 1, c + 1));
    }
    for (guint i = 0; i < settings->len; i++)
        g_ptr_array_add(arguments, g_strdup(settings->pdata[i]));
    g_ptr_array_add(arguments, NULL);
    struct sweep *sweep = text_write_file(arguments->pdata[0], text->str, text->len, error)
                              ? sweep_read((const char *const *)arguments->pdata, error)
                              : NULL;
    if (sweep) {
        g_free(sweep->folder);
        sweep->folder = g_canonicalize_filename(".", NULL);
    }
    return sweep;
}

static bool check_alike(const GPtrArray *experiments, guint commands, GError **error) {
    bool is_alike = experiments->len == commands;
    for (guint c = 1; is_alike && c < commands; c++)
        is_alike = ((const struct experiment *)experiments->pdata[c])->points->len ==
                   ((const struct experiment *)experiments->pdata[0])->points->len;
    return is_alike ||
           bad_input(error, "shoal race: these keys give the commands different numbers "
                            "of points; write a sweep file instead");
}

bool action_race(struct request *request, GPtrArray *commands, const GPtrArray *settings,
                 const char *scratch, struct race *race, GError **error) {
    struct allocation allocation;
    request->path = g_build_filename(scratch, "results", NULL);
    if (!(request->sweep = race_sweep(commands, settings, scratch, error)) ||
        !allocation_find(&allocation, error) ||
        !request_target_here(request, &allocation, false, error) ||
        !request_plan(request, commands->len, error) ||
        !check_alike(request->plan->results->experiments, commands->len, error) ||
        !prepare(request, &(struct run){.cpu = ""}, error))
        return false;
    struct run run = {0};
    provenance_start_run(&run, &allocation);
    race->experiments = request->folder->results->experiments;
    const struct runner_setup setup = {request->folder, request->manifests, &allocation, &run,
                                       race};
    return runner_run(&setup, request->points, error);
}
