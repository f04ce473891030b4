/* `shoal run`, and `shoal work`, which is what a submitted job runs. */
#include "cli/shoal/commands.h"

#include "analysis/report/report.h"
#include "cli/shoal/flags.h"
#include "cli/shoal/listing.h"
#include "cli/shoal/request.h"
#include "common/csv.h"
#include "common/results/results.h"
#include "common/results/timings.h"
#include "jobs/allocation/allocation.h"
#include "jobs/launch/build.h"
#include "jobs/run/runner.h"
#include "jobs/slurm/queue.h"
#include "jobs/slurm/submission.h"
#include "jobs/store/provenance.h"
#include "jobs/system/guard.h"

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
    listing_print(untold, STATE_FAILED, stderr);
}

/* Runs the points and tells how they stand. */
static int measure(struct runner_setup setup, struct run *run, const GPtrArray *points) {
    provenance_start_run(run);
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
    message("%s.%s", tally, code == EXIT_UNFINISHED ? " The same command finishes the rest." : "");
    return code == EXIT_FINE ? stopped : code;
}

static int run_plan(const struct request *request, struct plan *plan,
                    const struct allocation *allocation, bool will_report) {
    g_autoptr(GError) error = NULL;
    struct run run = {0};
    g_autoptr(Folder) folder = runner_find_machine(&run, allocation, &error)
                                   ? request_open_folder(request, plan, &error)
                                   : NULL;
    if (folder && !request->has_no_build && !builds_run(folder, plan->results->points, &error))
        return error_report(error);
    g_autoptr(Fingerprints) fingerprints =
        folder ? fingerprints_open(folder, run.cpu, &error) : NULL;
    if (!fingerprints || !fingerprints_check_all(fingerprints, plan->results->points, &error))
        return error_report(error);
    g_autoptr(GPtrArray) points =
        request_provenance(request, folder, &run, &error)
            ? folder_add_plan(folder, plan->results, request->sweep->ini, &error)
            : NULL;
    if (!points)
        return error_report(error);

    /* So that `shoal cancel` knows the job, unless that is somebody's interactive session. */
    g_autofree char *prefix = queue_name_prefix(folder->path);
    if (allocation->job && allocation->is_on_node && !allocation->is_in_step)
        run.batch_of = g_intern_string(prefix);
    const struct runner_setup setup = {folder, fingerprints, allocation,
                                       .launcher = request->slurm.launcher};
    const int code = measure(setup, &run, points);
    if ((will_report && code != EXIT_BAD_INPUT && !guard_stop_is_asked()) ||
        !folder_check(folder, NULL) || timings_save(folder->results, &error))
        return code;
    error_report(error);
    return EXIT_UNFINISHED;
}

int command_run(int argc, char **argv) {
    enum { DROPS_SHOWN = 8 };
    gboolean has_no_report = false;
    const GOptionEntry flags[] = {
        {"no-report", 0, 0, G_OPTION_ARG_NONE, &has_no_report, "Write timings.csv, but no report",
         NULL},
        {0},
    };
    g_autoptr(GError) error = NULL;
    g_autoptr(Request) request =
        request_parse((struct usage){.summary = "Runs a sweep on this machine or in the current "
                                                "allocation, and writes the\n"
                                                "report. Points that are done are not run again.",
                                     .flags = {flags},
                                     .example = "shoal run sweep.ini cores=1,2 -o results/try"},
                      argc, argv, &error);
    struct allocation allocation;
    g_autoptr(Plan) plan = request && allocation_find(&allocation, &error)
                               ? request_plan(request, &allocation.capacity, &error)
                               : NULL;
    if (!plan)
        return error_report(error);
    plan_print_drops(plan, DROPS_SHOWN, stderr);

    int code = EXIT_FINE;
    if (guard_split(&code))
        return run_plan(request, plan, &allocation, !has_no_report);
    if (has_no_report || code == EXIT_BAD_INPUT || guard_stop_is_asked() ||
        (code != EXIT_FINE && !results_exist(request->folder)) ||
        report_folder(request->folder, &error))
        return code;
    error_report(error);
    return EXIT_UNFINISHED;
}

/* A dry run leaves its points out of the catalogue until one of its scripts is really run. */
static bool load_for_task(struct folder *folder, const char *task, GError **error) {
    g_autofree char *path = submission_dry_plan_folder(folder->path, task);
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return folder_load(folder, error);
    g_autoptr(Results) plan = results_create(path);
    g_autoptr(GPtrArray) points =
        catalogue_read(plan, error) ? folder_add_plan(folder, plan, NULL, error) : NULL;
    return points;
}

static int work_on_task(const char *path, const char *task) {
    g_autoptr(GError) error = NULL;
    const struct allocation allocation = allocation_current();
    struct run run = {0};
    g_autoptr(Folder) folder = submission_read_request(path, task, &run, &error) &&
                                       runner_find_machine(&run, &allocation, &error)
                                   ? folder_open(path, &error)
                                   : NULL;
    g_autoptr(GPtrArray) points = folder && load_for_task(folder, task, &error)
                                      ? submission_read_points(folder->results, task, &error)
                                      : NULL;
    if (points && submission_task_builds(task))
        return builds_run(folder, points, &error) ? EXIT_FINE : error_report(error);
    g_autoptr(Fingerprints) fingerprints =
        points ? fingerprints_open(folder, run.cpu, &error) : NULL;
    if (!fingerprints)
        return error_report(error);
    const struct runner_setup setup = {folder, fingerprints, &allocation,
                                       .launcher =
                                           run.launcher_setting ? run.launcher_setting : "auto"};
    return measure(setup, &run, points);
}

int command_work(int argc, char **argv) {
    gboolean shows_machine = false;
    const GOptionEntry flags[] = {
        {"machine", 0, 0, G_OPTION_ARG_NONE, &shows_machine, "Only describe this machine", NULL},
        {0},
    };
    const struct usage usage = {
        "DIR TASK",
        "Runs the points in DIR/jobs/TASK.points, as the scripts of `shoal submit` do.",
        {flags},
        NULL};
    g_autoptr(GError) error = NULL;
    g_autofree const char **operands = flags_parse(&usage, argc, argv, &error);
    if (operands && shows_machine) {
        struct run run = {0};
        provenance_of_machine(&run);
        g_autoptr(Record) machine = run_to_record(&run);
        g_autoptr(GString) row = g_string_new(NULL);
        csv_add_record(row, machine);
        csv_end_row(row);
        fputs(row->str, stdout);
        return EXIT_FINE;
    }
    if (operands && g_strv_length((char **)operands) != 2)
        bad_input(&error, "shoal work: name a results folder and a task; see --help");
    if (!operands || error)
        return error_report(error);
    int code = EXIT_FINE;
    return guard_split(&code) ? work_on_task(operands[0], operands[1]) : code;
}
