/* A workload's driver, which jobs know only by its command line. */
#include "jobs/workloads/driver.h"

#include <math.h>
#include <string.h>

#include "common/csv.h"
#include "common/error.h"
#include "common/files.h"
#include "common/number.h"
#include "common/results/timings.h"
#include "common/sweep/keys.h"
#include "common/text.h"
#include "jobs/system/process.h"
#include "jobs/workloads/command.h"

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
    if (process->ending != ENDING_EXIT || process->code != EXIT_BAD_INPUT) {
        g_autofree char *cause = process_cause(process);
        bad_input(error, "%s", cause);
    }
    return NULL;
}

GPtrArray *driver_describe_all(void) {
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
    g_ptr_array_add(all, command_describe());
    return all;
}

struct description *driver_describe(const char *workload, GError **error) {
    if (strcmp(workload, COMMAND_WORKLOAD) == 0)
        return command_describe();
    g_autofree char *path = driver_path(workload);
    g_autoptr(GError) cause = NULL;
    struct description *description =
        !strchr(workload, '/') && g_file_test(path, G_FILE_TEST_EXISTS) ? ask(path, &cause) : NULL;
    if (cause) {
        bad_input(error, "%s: %s", path, cause->message);
    } else if (!description) {
        g_autoptr(GPtrArray) all = driver_describe_all();
        g_autofree const char **names = g_new0(const char *, all->len + 1);
        for (guint i = 0; i < all->len; i++)
            names[i] = description_workload(all->pdata[i]);
        g_autofree char *hint = text_suggest(workload, names);
        bad_input(error, "unknown workload \"%s\"%s", workload, hint);
    }
    return description;
}

static void resolution_clear(struct resolution *resolution) {
    record_destroy(resolution->values);
    g_free(resolution->refusal);
}

static GArray *read_resolutions(const GString *csv) {
    GArray *resolutions = g_array_new(false, false, sizeof(struct resolution));
    g_array_set_clear_func(resolutions, (GDestroyNotify)resolution_clear);
    g_autoptr(CsvReader) reader = csv_reader_create("", csv->str, csv->len, ',');
    for (struct csv_row row; csv_read(reader, &row, NULL) && row.count >= 2;) {
        struct resolution resolution = {0};
        if (strcmp(row.fields[0], "ok") == 0) {
            resolution.memory = g_ascii_strtod(row.fields[1], NULL);
            resolution.values = csv_row_record(&row, 2);
        } else {
            resolution.refusal = g_strdup(row.fields[1]);
        }
        g_array_append_val(resolutions, resolution);
    }
    return resolutions;
}

GArray *driver_resolve(const char *workload, const GPtrArray *points, bool here, GError **error) {
    g_autoptr(GString) input = g_string_new(NULL);
    for (guint i = 0; i < points->len; i++) {
        const struct point *point = points->pdata[i];
        csv_add_record(input, point->values);
        csv_end_row(input);
    }
    g_autofree char *path = driver_path(workload);
    const char *const arguments[] = {path, "--resolve", here ? "--here" : NULL, NULL};
    g_autoptr(Process) process = process_run(
        &(struct process_request){.arguments = arguments, .input = input, .keeps_all = true});
    g_autoptr(GArray) resolutions = read_resolutions(process->out);
    if (process_succeeded(process) && resolutions->len == points->len)
        return g_steal_pointer(&resolutions);
    g_autofree char *cause = process_cause(process);
    failure(error, "%s could not check the points: %s", path, cause);
    return NULL;
}

static void add_key(GPtrArray *words, const char *key, const char *value) {
    g_ptr_array_add(words, g_strconcat(key, "=", value, NULL));
}

/* The request, not the values: a driver would scale a weak-scaling point a second time. */
void driver_add_words(GPtrArray *words, const struct point *point, uint32_t round, bool inspect,
                      const char *output) {
    static const char *const settled[] = {"ranks", "threads",        "nodes",
                                          "cores", "ranks_per_node", NULL};
    enum { PASSED = 3 };
    g_ptr_array_add(words, driver_path(point->experiment->workload));
    for (size_t i = 0; i < record_size(point->request); i++) {
        const char *key = record_name_at(point->request, i);
        if (!options_find(sweep_keys, key) && !g_strv_contains(settled, key))
            add_key(words, key, record_value_at(point->request, i));
    }
    for (size_t i = 0; i < PASSED; i++)
        add_key(words, settled[i], record_get(point->values, settled[i]));
    add_key(words, "round", number_count(round).text);
    add_key(words, "inspect", inspect ? "yes" : "no");
    add_key(words, "output", output);
}

static bool is_measured(const struct point *point, const char *name) {
    return !timings_is_fixed_column(name) && !experiment_column(point->experiment, name);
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
bool driver_read_launch(const struct point *point, const GString *csv, struct launch *launch,
                        GError **error) {
    static const char first_columns[] = "experiment,workload,";
    const char *start = strstr(csv->str, first_columns);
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
