/* The files of one `shoal submit`. */
#include "jobs/slurm/submission.h"

#include <string.h>

#include "common/csv.h"
#include "common/error.h"
#include "common/files.h"
#include "common/text.h"

char *submission_path(const char *folder, const char *name, const char *suffix) {
    return g_strconcat(folder, "/jobs/", name, suffix, NULL);
}

bool submission_exists(const char *folder) {
    g_autofree char *jobs = submission_path(folder, "", "");
    return g_file_test(jobs, G_FILE_TEST_IS_DIR);
}

char *submission_create(const char *folder, const struct run *request, GError **error) {
    g_autofree char *jobs = submission_path(folder, "", "");
    g_autofree char *logs = g_build_filename(folder, "logs", NULL); /* SLURM will not make it */
    if (!files_make_folder(jobs, error) || !files_make_folder(logs, error))
        return NULL;
    g_autoptr(GString) row = g_string_new(NULL);
    g_autoptr(Record) fields = run_to_record(request);
    csv_add_record(row, fields);
    csv_end_row(row);
    for (unsigned number = 1;; number++) {
        g_autofree char *name = g_strdup_printf("%03u", number);
        g_autofree char *path = submission_path(folder, name, ".request");
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            return text_write_file(path, row->str, row->len, error) ? g_steal_pointer(&name) : NULL;
    }
}

char *submission_read_cluster(const char *folder) {
    g_autofree char *path = submission_path(folder, "cluster", "");
    g_autofree char *name = NULL;
    return g_file_get_contents(path, &name, NULL, NULL) && *g_strstrip(name)
               ? g_steal_pointer(&name)
               : NULL;
}

bool submission_write_cluster(const char *folder, const char *cluster, GError **error) {
    g_autofree char *path = submission_path(folder, "cluster", "");
    g_autofree char *stored = submission_read_cluster(folder);
    g_autofree char *line = g_strconcat(cluster ? cluster : "", "\n", NULL);
    return g_strcmp0(stored, cluster) == 0 || text_write_file(path, line, strlen(line), error);
}

/* A line for each: its id, and for the reader its title. */
bool submission_write_points(const char *folder, const char *task, const GPtrArray *points,
                             GError **error) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < points->len; i++) {
        const struct point *point = points->pdata[i];
        g_autofree char *title = point_title(point);
        g_string_append_printf(text, "%s %s\n", point->id, title);
    }
    g_autofree char *path = submission_path(folder, task, ".points");
    return text_write_file(path, text->str, text->len, error);
}

GPtrArray *submission_list_tasks(const char *folder) {
    GPtrArray *tasks = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *jobs = submission_path(folder, "", "");
    g_autoptr(GPtrArray) lists = files_list(jobs, ".points", NULL);
    for (guint i = 0; lists && i < lists->len; i++) {
        g_autofree char *task = g_path_get_basename(lists->pdata[i]);
        *strrchr(task, '.') = '\0';
        if (!submission_task_builds(task))
            g_ptr_array_add(tasks, g_steal_pointer(&task));
    }
    return tasks;
}

const char *submission_read_partition(const char *folder, const char *task) {
    static const char flag[] = "\n#SBATCH --partition=";
    g_autofree char *job =
        g_strndup(task, (size_t)(strrchr(task, '-') ? strrchr(task, '-') - task : 0));
    g_autofree char *path = submission_path(folder, job, ".sbatch"), *script = NULL;
    const char *line = g_file_get_contents(path, &script, NULL, NULL) ? strstr(script, flag) : NULL;
    g_autofree char *name =
        line ? g_strndup(line + strlen(flag), strcspn(line + strlen(flag), "\n")) : NULL;
    return g_intern_string(name);
}

bool submission_task_follows(const char *task) {
    return strstr(task, SUBMISSION_FOLLOW_UP);
}

GPtrArray *submission_read_points(const struct results *results, const char *task, GError **error) {
    g_autofree char *path = submission_path(results->folder, task, ".points");
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, error))
        return NULL;
    GPtrArray *points = g_ptr_array_new();
    char *rest = NULL;
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        line[strcspn(line, " ")] = '\0';
        struct point *point = g_hash_table_lookup(results->by_id, line);
        if (point && !(submission_task_follows(task) && (point_status(point) == STATUS_FAILED ||
                                                         point_status(point) == STATUS_TIMEOUT)))
            g_ptr_array_add(points, point);
    }
    return points;
}

#define BUILD_TASK "-build-0"

bool submission_task_builds(const char *task) {
    return g_str_has_suffix(task, BUILD_TASK);
}

static char *existing_log(const char *folder, const char *task) {
    g_autofree char *path = g_strdup_printf("%s/logs/job-%s.log", folder, task);
    return g_file_test(path, G_FILE_TEST_EXISTS) ? g_steal_pointer(&path) : NULL;
}

char *submission_find_log(const char *folder, const char *task) {
    char *own = existing_log(folder, task);
    g_autofree char *build = g_strdup_printf("%.*s" BUILD_TASK, (int)strcspn(task, "-"), task);
    return own ? own : existing_log(folder, build);
}

char *submission_file(const char *folder, const char *task, const char *suffix) {
    g_autofree char *name = g_strndup(task, strcspn(task, "-"));
    return submission_path(folder, name, suffix);
}

bool submission_read_request(const char *folder, const char *task, struct run *request,
                             GError **error) {
    g_autofree char *path = submission_file(folder, task, ".request");
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, error))
        return false;
    g_autoptr(CsvReader) reader = csv_reader_create(path, text, strlen(text), ',');
    struct csv_row row;
    if (!csv_read(reader, &row, NULL))
        return bad_input(error, "%s:1: this file is damaged; submit the sweep again", path);
    g_autoptr(Record) fields = csv_row_record(&row, 0);
    run_read(request, fields);
    return true;
}
