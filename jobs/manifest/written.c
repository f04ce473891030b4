/* The trace sees most writes, but it is present in only one launch of a point. For the others, and
 * for what it cannot see, the time of a file's last change must tell. */
#include "jobs/manifest/written.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/error.h"
#include "common/trace.h"

/* A mark's value, unless its file is code that the launch found in place: then it is the digest. */
#define ANEW "anew"

/* Programs seldom rewrite such files, and users often edit them while a sweep runs. With data it is
 * the other way round. */
static bool is_code(const char *path) {
    static const char *const endings[] = {
        "sh", "bash", "zsh", "env", "py", "awk", "sed", "pl", "pm", "r", "jl",  "lua", "rb", "js",
        "m",  "tcl",  "c",   "h",   "cc", "cpp", "hpp", "cu", "cl", "f", "f90", "mk",  NULL};
    g_autofree char *name = g_ascii_strdown(strrchr(path, '/') + 1, -1);
    const char *dot = strrchr(name, '.');
    return (dot && g_strv_contains(endings, dot + 1)) || g_str_equal(name, "makefile") ||
           access(path, X_OK) == 0;
}

static bool is_file(const struct manifest_entry *entry) {
    return entry->path && !entry_kind_is_mark(entry->kind) && !trace_is_system(entry->path);
}

/* Its name is NULL if the file is none that a trace would name. */
static struct manifest_entry mark_for(const struct manifest_entry *file, enum entry_kind kind,
                                      const struct review *review) {
    g_autofree char *name = file->is_traced
                                ? g_strdup(file->name)
                                : manifest_name_of_path(file->path, review->point, review->results);
    return (struct manifest_entry){kind, g_intern_string(name), ANEW, file->path, true};
}

static bool has_mark(const struct manifest *manifest, const struct manifest_entry *file,
                     enum entry_kind kind, const struct review *review) {
    const struct manifest_entry mark = mark_for(file, kind, review);
    return mark.name && manifest_find(manifest, &mark);
}

static void add_mark(struct manifest *manifest, const struct manifest_entry *file,
                     enum entry_kind kind, const struct review *review) {
    const struct manifest_entry mark = mark_for(file, kind, review);
    if (mark.name)
        manifest_set(manifest, mark);
}

/* The user has asked for a file that a key names to be watched, so only `prepare` may change it. */
static bool may_change(const struct manifest *marks, const struct manifest_entry *file,
                       const struct review *review) {
    return file->is_traced
               ? has_mark(marks, file, ENTRY_WRITTEN, review) ||
                     has_mark(marks, file, ENTRY_PREPARED, review)
               : review->point->keys.prepare && has_mark(marks, file, ENTRY_PREPARED, review);
}

/* What the last launch has spoilt, `prepare` may yet restore. That shows only after the next one.
 */
struct manifest *written_leave_out(const struct manifest *manifest, const struct review *review) {
    struct manifest *rest = manifest_create();
    for (guint i = 0; i < manifest->entries->len; i++) {
        const struct manifest_entry *entry = manifest->entries->pdata[i];
        if (!is_file(entry) || !(may_change(review->label, entry, review) ||
                                 (review->point->keys.prepare &&
                                  has_mark(review->label, entry, ENTRY_WRITTEN, review))))
            manifest_set(rest, *entry);
    }
    return rest;
}

void written_drop_idle_marks(struct manifest *traced, const struct review *review) {
    for (guint i = traced->entries->len; i-- > 0;) {
        const struct manifest_entry *entry = traced->entries->pdata[i];
        if (entry_kind_is_mark(entry->kind) && !digests_is_touched(entry->path, review->start))
            manifest_remove(traced, i);
    }
}

void written_mark_prepared(struct manifest *manifest, const struct review *review) {
    g_autoptr(Manifest) known =
        manifest_traced_part(review->previous, review->point, review->results);
    manifest_merge(known, manifest);
    for (guint i = 0; i < known->entries->len; i++) {
        const struct manifest_entry *entry = known->entries->pdata[i];
        if (is_file(entry) && digests_is_touched(entry->path, review->start))
            add_mark(manifest, entry, ENTRY_PREPARED, review);
    }
}

enum writer { WRITER_LAUNCH, WRITER_USER, WRITER_UNSURE };

/* Of a file that was touched during the launch, and that no trace has seen being written. */
static enum writer guess_writer(const struct manifest_entry *file, const struct review *review) {
    if (!file->is_traced)
        return review->point->keys.prepare && file->kind == ENTRY_INPUT ? WRITER_LAUNCH
                                                                        : WRITER_USER;
    if (file->kind != ENTRY_INPUT)
        return manifest_find(review->previous, file) ? WRITER_USER : WRITER_LAUNCH;
    if (!is_code(file->path))
        return WRITER_LAUNCH;
    if (manifest_find(review->label, file))
        return WRITER_USER;
    struct stat about; /* a link may be new, or a file moved, without being edited */
    return stat(file->path, &about) == 0 && !digests_is_before(about.st_mtim, review->start)
               ? WRITER_UNSURE
               : WRITER_LAUNCH;
}

const struct manifest_entry *written_mark(struct manifest *manifest, const struct review *review) {
    const struct manifest_entry *doubtful = NULL;
    for (guint i = manifest->entries->len; i-- > 0;) {
        const struct manifest_entry *file = manifest->entries->pdata[i];
        if (!is_file(file) || !digests_is_touched(file->path, review->start) ||
            may_change(manifest, file, review) || may_change(review->label, file, review))
            continue;
        const struct manifest_entry *bound = manifest_find(review->label, file);
        const enum writer writer = guess_writer(file, review);
        const bool was_watched = file->is_traced && file->kind == ENTRY_INPUT && bound;
        if (writer == WRITER_USER || (was_watched && bound->value == file->value))
            continue;
        if (was_watched)
            message(
                "%s changed during a launch, so Shoal takes it for the program's own output. If "
                "it is an input, name it in `watch`.",
                file->name);
        add_mark(manifest, file, ENTRY_WRITTEN, review);
        doubtful = writer == WRITER_UNSURE ? file : doubtful;
    }
    return doubtful;
}

static bool refuse(const struct manifest_entry *entry, const struct review *review,
                   GError **error) {
    return manifest_refuse(entry, "has changed", "", review->point, review->results, error);
}

/* If no launch had yet been seen to make a program, its sources are unknown. So the first that
 * makes it must make the same. That also holds for data that `prepare` makes, unless a key names
 * it. */
static bool check_remade(const struct manifest_entry *file, const struct review *review,
                         GError **error) {
    const struct manifest_entry *then = manifest_find(review->previous, file);
    const char *now = digests_of(review->digests, file->path);
    const bool is_made = file->kind != ENTRY_INPUT ||
                         (file->is_traced && has_mark(review->label, file, ENTRY_PREPARED, review));
    return !is_made || !then || !now || then->value == now ||
           has_mark(review->previous, file, ENTRY_WRITTEN, review) || refuse(file, review, error);
}

/* Code that a launch once made may since have been made by hand. */
static bool check_in_place(struct manifest_entry *mark, const struct review *review,
                           GError **error) {
    const char *digest = is_code(mark->path) && !digests_is_touched(mark->path, review->start)
                             ? digests_of(review->digests, mark->path)
                             : NULL;
    mark->value = digest ? digest : g_intern_static_string(ANEW);
    const struct manifest_entry *then = manifest_find(review->previous, mark);
    return !digest || !then || then->value == digest || g_str_equal(then->value, ANEW) ||
           digests_is_touched(mark->path, review->digests->created) || refuse(mark, review, error);
}

bool written_settle(struct manifest *manifest, const struct review *review, GError **error) {
    for (guint i = manifest->entries->len; i-- > 0;) {
        const struct manifest_entry *file = manifest->entries->pdata[i];
        if (!is_file(file) ||
            !(may_change(manifest, file, review) || may_change(review->label, file, review)))
            continue;
        if (!check_remade(file, review, error))
            return false;
        add_mark(manifest, file, file->is_traced ? ENTRY_WRITTEN : ENTRY_PREPARED, review);
        manifest_remove(manifest, i);
    }
    for (guint i = 0; i < manifest->entries->len; i++) {
        struct manifest_entry *entry = manifest->entries->pdata[i];
        if (entry_kind_is_mark(entry->kind) && !check_in_place(entry, review, error))
            return false;
    }
    return true;
}

/* Of the point's last launch, to the second before it. */
static struct timespec last_start(const struct point *point) {
    const struct launch *last = point_last_launch(point);
    g_autoptr(GDateTime) start =
        last && last->started ? g_date_time_new_from_iso8601(last->started, NULL) : NULL;
    return (struct timespec){start ? g_date_time_to_unix(start) : G_MAXLONG, 0};
}

static bool is_source_only_in(const struct manifest_entry *file, const struct manifest *others) {
    return file->kind == ENTRY_INPUT && !manifest_find(others, file) && is_code(file->path);
}

/* Only a trace with a partition is new enough to name what was read. A script may read a file only
 * at times, so one that is merely unread, or that has been there all along, is no sign of a change.
 */
bool written_check_sources(const struct manifest *before, const struct manifest *now,
                           const struct review *review, GError **error) {
    if (!manifest_find(review->previous, &(struct manifest_entry){ENTRY_PARTITION, .name = ""}))
        return true;
    for (guint i = 0; i < before->entries->len; i++) {
        const struct manifest_entry *file = before->entries->pdata[i];
        if (is_source_only_in(file, now) && access(file->path, F_OK) != 0)
            return manifest_refuse(file, "has gone", "", review->point, review->results, error);
    }
    for (guint i = 0; i < now->entries->len; i++) {
        const struct manifest_entry *file = now->entries->pdata[i];
        if (is_source_only_in(file, before) && !manifest_find(review->label, file) &&
            digests_is_touched(file->path, last_start(review->point)))
            return manifest_refuse(file, "has come into use", "", review->point, review->results,
                                   error);
    }
    return true;
}
