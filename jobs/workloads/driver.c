/* A workload's driver, which jobs know only by its command line. */
#include "jobs/workloads/driver.h"

#include <math.h>
#include <string.h>

#include "common/csv.h"
#include "common/error.h"
#include "common/files.h"
#include "common/keys.h"
#include "common/number.h"
#include "common/results/timings.h"

#include "jobs/system/process.h"
#include "jobs/workloads/placeholders.h"

#define PREFIX "shoal-"

char *driver_path(const char *workload) {
    g_autofree char *name = g_strconcat(PREFIX, workload, NULL);
    return files_beside_program(name);
}

static struct description *ask(const char *path, GError **error) {
    const char *const arguments[] = {path, "--describe", NULL};
    g_autoptr(Process) process =
        process_run(&(struct process_request){.arguments = arguments, .timeout = 60});
    if (process_succeeded(process))
        return description_from_csv(process->out->str, error);
    /* Shoal's other programs refuse the flag. Any other ending is a driver that is broken. */
    if (process->ending != PROCESS_EXITED || process->code != EXIT_BAD_INPUT) {
        g_autofree char *cause = process_cause(process);
        bad_input(error, "%s", cause);
    }
    return NULL;
}

GPtrArray *driver_describe_installed(void) {
    GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)description_destroy);
    g_autofree char *start = driver_path("");
    g_autofree char *folder = g_path_get_dirname(start);
    g_autoptr(GPtrArray) paths = files_list(folder, "", NULL);
    for (guint i = 0; paths && i < paths->len; i++) {
        g_autoptr(GError) error = NULL;
        const char *path = paths->pdata[i];
        struct description *description = g_str_has_prefix(path, start) ? ask(path, &error) : NULL;
        if (description)
            g_ptr_array_add(all, description);
        else if (error)
            message("%s: %s", path, error->message);
    }

    return all;
}

static char *path_of(const char *name, const char *folder) {
    if (!strchr(name, '/'))
        return driver_path(name);
    g_auto(Keys) no_keys = keys_create();
    char *path = placeholders_path(name, folder, &no_keys, NULL, NULL);
    return path ? path : g_canonicalize_filename(name, folder);
}

static char *path_of_point(const struct point *point) {
    const char *path = point->keys.driver_path;
    return path_of(path ? path : point->experiment->workload, point->keys.sweep_dir);
}

static struct description *describe(const char *name, const char *folder, GError **error) {
    g_autofree char *path = path_of(name, folder);
    g_autoptr(GError) cause = NULL;
    const bool is_there = g_file_test(path, G_FILE_TEST_EXISTS);
    struct description *description = is_there ? ask(path, &cause) : NULL;
    if (cause)
        bad_input(error, "%s: %s", path, cause->message);
    else if (!description && strchr(name, '/'))
        bad_input(error,
                  is_there ? "%s is no driver; for any other program, write workload = command"
                           : "there is no driver %s; build it first",
                  path);
    return description;
}

/* Points of one name at two paths are two methods. */
static void declare(struct experiment *experiment, const struct keys *keys) {
    if (strchr(keys->workload, '/'))
        experiment_set_column(experiment, KEY_DRIVER_PATH, ROLE_METHOD, NULL);
}

static enum parallel complete(const struct description *description, struct keys *keys) {
    if (strchr(keys->workload, '/'))
        keys->driver_path = keys->workload;
    keys->workload = g_intern_string(description_workload(description));
    return description_variant(description, keys->variant)->parallel;
}

static guint read_resolutions(const GString *csv, const GPtrArray *points,
                              struct resolution *resolutions) {
    g_autoptr(CsvReader) reader = csv_reader_create("", csv->str, csv->len, ',');
    guint count = 0;
    for (struct csv_row row; count < points->len && csv_read(reader, &row, NULL) && row.count >= 2;
         count++) {
        struct point *point = points->pdata[count];
        if (strcmp(row.fields[0], "ok") == 0) {
            resolutions[count].memory = g_ascii_strtod(row.fields[1], NULL);
            g_autoptr(Record) values = csv_row_record(&row, 2);
            keys_clear(&point->keys);
            point->keys = keys_of_record(values);
        } else {
            resolutions[count].refusal = g_strdup(row.fields[1]);
        }
    }
    return count;
}

/* All in one call, since a sweep may have 100,000 points. */
static bool resolve(const GPtrArray *points, bool here, struct resolution *resolutions,
                    GError **error) {
    g_autoptr(GString) input = g_string_new(NULL);
    for (guint i = 0; i < points->len; i++) {
        const struct point *point = points->pdata[i];
        csv_add_keys(input, &point->keys);
        csv_end_row(input);
    }
    g_autofree char *path = path_of_point(points->pdata[0]);
    const char *const arguments[] = {path, "--resolve", here ? "--here" : NULL, NULL};
    g_autoptr(Process) process = process_run(
        &(struct process_request){.arguments = arguments, .input = input, .keeps_all = true});
    if (process_succeeded(process) &&
        read_resolutions(process->out, points, resolutions) == points->len)
        return true;
    g_autofree char *cause = process_cause(process);
    return failure(error, "%s could not check the points: %s", path, cause);
}

static void add_key(GPtrArray *words, const char *key, const char *value) {
    g_ptr_array_add(words, g_strconcat(key, "=", value, NULL));
}

/* The request, not the values: a driver would scale a weak-scaling point a second time. */
static bool stage(const struct point *point, struct invocation *invocation,
                  G_GNUC_UNUSED GError **error) {
    GPtrArray *words = invocation->words;
    static const char *const settled[] = {KEY_NAME(ranks),          KEY_NAME(threads),
                                          KEY_NAME(nodes),          KEY_NAME(cores),
                                          KEY_NAME(ranks_per_node), NULL};
    enum { PASSED = 3 };
    g_ptr_array_add(words, path_of_point(point));
    for (size_t i = 0; i < record_size(point->request); i++) {
        const char *key = record_name_at(point->request, i);
        const bool is_machines = point_machine(point) && (g_str_equal(key, KEY_NAME(machine)) ||
                                                          family_member(FAMILY_PARAM, key));
        const bool is_acceptance =
            (point_has_hosts(point) && g_str_equal(key, KEY_NAME(hosts))) ||
            (g_str_equal(key, KEY_NAME(expect)) && point_key_has_role(point, key, ROLE_MEASURING));
        if (!key_is_kept_for_sweeps(key) && !is_machines && !is_acceptance &&
            !g_strv_contains(settled, key))
            add_key(words, key, record_value_at(point->request, i));
    }
    for (size_t i = 0; i < PASSED; i++)
        add_key(words, settled[i], keys_get(&point->keys, settled[i]));
    add_key(words, KEY_NAME(round), number_count(invocation->places->round).text);
    const bool wants_outputs = point->rounds == 0 || point_has_demands(point);
    /* A profile should see only the timed part. */
    add_key(words, KEY_NAME(inspect),
            invocation->kind == LAUNCH_PROFILE ? "no"
            : wants_outputs                    ? "yes"
                                               : "phases");
    add_key(words, KEY_NAME(output), invocation->output);
    return true;
}

/* A driver prints the keys that tell points apart. Its metric `energy` is not our key. */
static bool is_measured(const struct point *point, const char *name) {
    const struct column *column = experiment_column(point->experiment, name);
    return !timings_is_fixed_column(name) && !(column && role_identifies(column->role)) &&
           !point_defines(point, name);
}

static bool read_row(const struct point *point, char *const *header, const struct csv_row *row,
                     struct launch *launch) {
    struct repetition repetition = {NAN, NAN};
    const bool is_first = launch->repetitions->len == 0;
    for (size_t i = 0; i < row->count; i++) {
        const char *name = header[i], *value = csv_unguard(row->fields[i]);
        if (strcmp(name, "seconds") == 0)
            number_parse_real(value, &repetition.seconds);
        else if (strcmp(name, "work") == 0)
            number_parse_real(value, &repetition.work);
        else if (is_first && *value && strcmp(name, "checksum") == 0)
            launch->checksum = g_strdup(value);
        else if (is_first && *value && is_measured(point, name))
            point_read_column(point, launch, name, value);
    }
    g_array_append_val(launch->repetitions, repetition);
    return repetition.seconds >= 0;
}

/* Launchers and libraries print on stdout too, so only rows that name the workload count. */
static bool read_launch(const struct point *point,
                        G_GNUC_UNUSED const struct invocation *invocation,
                        const struct process *process, G_GNUC_UNUSED double seconds,
                        struct launch *launch, GError **error) {
    static const char first_columns[] = "experiment,workload,";
    const char *start = strstr(process->out->str, first_columns);
    if (!start)
        return failure(error, "the driver printed no timings");
    if (strstr(start + 1, first_columns))
        return failure(error, "several copies of the driver ran, instead of ranks of one run");
    g_autoptr(CsvReader) reader = csv_reader_create("", start, strlen(start), ',');
    g_autoptr(GPtrArray) header = g_ptr_array_new();
    for (struct csv_row row; csv_read(reader, &row, NULL);) {
        if (header->len == 0) {
            for (size_t i = 0; i < row.count; i++)
                g_ptr_array_add(header, (char *)row.fields[i]);
        } else if (row.count > 1 && strcmp(row.fields[1], point->experiment->workload) == 0 &&
                   (row.count != header->len ||
                    !read_row(point, (char *const *)header->pdata, &row, launch))) {
            return failure(error, "line %zu of the driver's timings is damaged", row.line);
        }
    }
    return launch->repetitions->len || failure(error, "the driver printed no timings");
}

const struct workload driver_workload = {
    .has_harness = true,
    .describe = describe,
    .declare = declare,
    .complete = complete,
    .resolve = resolve,
    .driver_path = path_of_point,
    .stage = stage,
    .read = read_launch,
};
