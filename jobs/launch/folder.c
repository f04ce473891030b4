/* What is made ready for each launch: its own folder, with templates and files, and `prepare`. */
#include "common/error.h"
#include "common/files.h"
#include "common/text.h"
#include "jobs/launch/launch.h"
#include "jobs/launch/trace.h"
#include "jobs/system/guard.h"
#include "jobs/workloads/command_line.h"
#include "jobs/workloads/placeholders.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each launch gets its own copies of small files, and links to the run's copies of the others. */
enum { LARGEST_COPY = 1 << 20, ALL_COPIES = 8 << 20, FAILURES_KEPT = 100 };

static bool cannot_stage(const char *path, int cause, GError **error) {
    return failure(error, "cannot put %s in the launch's folder: %s", path,
                   cause == EEXIST ? "another input has that name" : g_strerror(cause));
}

/* Never through a link, or a template could overwrite the user's own file. */
static bool write_new(const char *path, const char *text, size_t length, mode_t mode) {
    const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode | S_IWUSR);
    const bool written = file >= 0 && write(file, text, length) == (ssize_t)length;
    return file >= 0 && close(file) == 0 && written;
}

/* Such as another user's data set, or one on a file system that is mounted read-only. */
static bool is_out_of_reach(const struct input *input) {
    return access(input->path, W_OK) != 0 && (errno == EROFS || input->about.st_uid != geteuid());
}

struct staging {
    struct copies *copies;
    const char *folder;
    off_t room; /* for small files */
};

static bool stage_file(struct staging *staging, const struct input *input, const char *target,
                       GError **error) {
    const bool is_regular = S_ISREG(input->about.st_mode);
    if (is_regular && input->about.st_size <= MIN(LARGEST_COPY, staging->room)) {
        staging->room -= input->about.st_size;
        g_autofree char *content = NULL;
        gsize length = 0;
        return g_file_get_contents(input->path, &content, &length, error) &&
               (write_new(target, content, length, input->about.st_mode & 0777) ||
                cannot_stage(input->path, errno, error));
    }
    if (!is_regular || is_out_of_reach(input))
        return symlink(input->path, target) == 0 || cannot_stage(input->path, errno, error);
    return access(target, F_OK) == 0 ? cannot_stage(input->path, EEXIST, error)
                                     : copies_lend(staging->copies, input, target, error);
}

/* A link that leads back to a folder does so in the launch's folder too. */
static bool stage_tree(struct staging *staging, const char *root, GError **error) {
    const size_t above = (size_t)(strrchr(root, '/') - root);
    g_autoptr(GArray) inputs = inputs_walk(root);
    bool fine = true;
    for (guint i = 0; fine && i < inputs->len; i++) {
        const struct input *input = &g_array_index(inputs, struct input, i);
        g_autofree char *target = g_strconcat(staging->folder, input->path + above, NULL);
        g_autofree char *first =
            input->same_as ? g_strconcat(staging->folder, input->same_as + above, NULL) : NULL;
        if (input->fault)
            fine = cannot_stage(input->path, input->fault, error);
        else if (first)
            fine = symlink(first, target) == 0 || cannot_stage(input->path, errno, error);
        else if (S_ISDIR(input->about.st_mode))
            fine = files_make_folder(target, error);
        else
            fine = stage_file(staging, input, target, error);
    }
    return fine && (!guard_stop_is_asked() || unfinished(error, "Stopped on request."));
}

static bool stage_files(const struct keys *keys, const struct places *places, struct copies *copies,
                        GError **error) {
    g_auto(GStrv) patterns = g_strsplit(keys->files ? keys->files : "", ",", -1);
    struct staging staging = {copies, places->launch_dir, ALL_COPIES};
    for (char **pattern = patterns; *pattern; pattern++) {
        g_autoptr(GPtrArray) paths =
            placeholders_glob(*pattern, keys->sweep_dir, keys, places, error);
        if (!paths)
            return false;
        g_autofree char *filled = placeholders_fill_known(*pattern, keys, places);
        if (paths->len == 0)
            return failure(error, "files: there is no %s in %s", filled, keys->sweep_dir);
        for (guint i = 0; i < paths->len; i++)
            if (!stage_tree(&staging, paths->pdata[i], error))
                return false;
    }
    return true;
}

/* It takes the place of a file of its name, and can be run if its source can. */
static bool stage_template(const char *key, const struct keys *keys, const struct places *places,
                           GError **error) {
    g_autofree char *text = placeholders_fill_template(key, keys, places, error);
    g_autofree char *source =
        placeholders_path(keys_get(keys, key), keys->sweep_dir, keys, places, NULL);
    g_autofree char *path =
        g_build_filename(places->launch_dir, family_member(FAMILY_TEMPLATE, key), NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    if (!text || !files_make_folder(parent, error))
        return false;
    unlink(path);
    return write_new(path, text, strlen(text), access(source, X_OK) == 0 ? 0777 : 0666) ||
           cannot_stage(source, errno, error);
}

static bool is_needed(const struct keys *keys) {
    for (struct key key = {0}; keys_next(keys, &key);)
        if (strcasestr(key.text, "{launch_dir}"))
            return true;
    return placeholders_has_inputs(keys);
}

static bool make_folder(struct attempt *attempt, GError **error) {
    const struct keys *keys = &attempt->point->keys;
    const struct places *places = attempt->invocation.places;
    if (!is_needed(keys))
        return true;
    files_remove_tree(places->launch_dir); /* of a launch that never finished */
    if (!files_make_folder(places->launch_dir, error) ||
        !stage_files(keys, places, attempt->copies, error))
        return false;
    for (struct key key = {0}; keys_next_in(keys, FAMILY_TEMPLATE, &key);)
        if (!stage_template(key.name, keys, places, error))
            return false;
    return true;
}

static bool are_failures_few(const GPtrArray *points) {
    unsigned failures = 0;
    for (guint i = 0; i < points->len && failures < FAILURES_KEPT; i++) {
        const enum status status = point_status(points->pdata[i]);
        failures += status_is_failure(status);
    }
    return failures < FAILURES_KEPT;
}

/* Unless the sweep says, a folder stays if the command was told to write there and nothing reads
 * that, or if it may help to explain one of the first failures. That of a launch which was cut
 * short belongs to no result. */
static bool is_kept(const struct attempt *attempt) {
    const struct keys *keys = &attempt->point->keys;
    if (!attempt->launch)
        return false;
    if (keys->keep != KEEP_UNSET)
        return keys->keep == KEEP_YES && attempt->kind == LAUNCH_ROUND;
    if (attempt->launch->status != STATUS_OK && attempt->process &&
        are_failures_few(attempt->folder->results->points))
        return true;
    return attempt->kind == LAUNCH_ROUND && !placeholders_has_inputs(keys) && !keys->from &&
           placeholders_name(keys->command, "launch_dir", keys);
}

static void remove_folder(const struct attempt *attempt) {
    const char *folder = attempt->invocation.places->launch_dir;
    if (!is_needed(&attempt->point->keys))
        return;
    const bool stays = is_kept(attempt);
    copies_take_back(attempt->copies, stays ? folder : NULL);
    if (!stays)
        files_remove_tree(folder);
    else if (rmdir(folder) != 0 && attempt->launch->status != STATUS_OK)
        g_string_append_printf(attempt->log, "Its folder is %s\n", folder);
    g_autofree char *parent = g_path_get_dirname(folder);
    rmdir(parent);
}

const struct stage folder_stage = {.before = make_folder, .tidy = remove_folder};

static bool run_steps(struct attempt *attempt, GError **error) {
    const struct keys *keys = &attempt->point->keys;
    g_autoptr(GPtrArray) steps =
        command_line_steps(keys->prepare, keys, attempt->invocation.places, error);
    bool fine = steps;
    for (guint i = 0; fine && i < steps->len; i++)
        fine = attempt_execute(attempt, g_strdupv(steps->pdata[i]), (struct process_request){0},
                               error);
    if (!fine)
        g_prefix_error(error, "prepare: ");
    return fine;
}

/* The user's own commands, which are not timed. */
static bool prepare(struct attempt *attempt, GError **error) {
    struct inspection *inspection = attempt->inspection;
    if (!attempt->point->keys.prepare)
        return true;
    char **plain = attempt->environment;
    g_autofree char *folders = inspection->trace ? trace_folders_of(attempt) : NULL;
    g_auto(GStrv) traced = folders ? trace_start_here(g_strdupv(plain), folders) : NULL;
    attempt->environment = traced ? traced : plain;
    const bool fine = run_steps(attempt, error);
    attempt->environment = plain;
    if (traced)
        trace_collect_here(inspection->trace);
    written_mark_prepared(inspection->manifest, &inspection->review);
    return fine;
}

const struct stage prepare_stage = {.before = prepare};
