/* Each file's digest is recorded once for a label. Each point also has the list of the files that
 * it started, so that those can be checked before its next launch, and with no launch at all. */
#include "jobs/store/fingerprints.h"

#include <string.h>

#include "common/error.h"
#include "common/model/checksums.h"
#include "common/trace.h"
#include "jobs/store/compilers.h"
#include "jobs/store/digests.h"
#include "jobs/store/homes.h"
#include "jobs/store/started.h"
#include "jobs/workloads/ingredients.h"
#include "jobs/workloads/placeholders.h"
#include "jobs/workloads/workloads.h"

#define STARTED "files started" OF_POINT
#define WAYS_OUT "\nAdd label=NAME to measure beside them, or --fresh to set them aside."

struct fingerprints {
    const struct folder *folder;
    char *cpu;
    struct fingerprint_file *file;
    struct digests *digests;
    struct compilers *compilers;
    GHashTable *traced; /* the points of which this run knows what they start */
};

struct fingerprints *fingerprints_open(const struct folder *folder, const char *cpu,
                                       GError **error) {
    struct fingerprint_file *file = fingerprint_file_open(folder, error);
    if (!file)
        return NULL;
    struct fingerprints *fingerprints = g_new(struct fingerprints, 1);
    *fingerprints = (struct fingerprints){folder,
                                          g_strdup(cpu),
                                          file,
                                          digests_create(file),
                                          compilers_create(),
                                          g_hash_table_new(NULL, NULL)};
    return fingerprints;
}

void fingerprints_close(struct fingerprints *fingerprints) {
    if (!fingerprints)
        return;
    g_free(fingerprints->cpu);
    digests_destroy(fingerprints->digests);
    compilers_destroy(fingerprints->compilers);
    fingerprint_file_close(fingerprints->file);
    g_hash_table_unref(fingerprints->traced);
    g_free(fingerprints);
}

void inspection_destroy(struct inspection *inspection) {
    if (!inspection)
        return;
    record_destroy(inspection->found);
    record_destroy(inspection->paths);
    record_destroy(inspection->programs);
    if (inspection->trace)
        g_string_free(inspection->trace, true);
    g_free(inspection);
}

static const char *recorded(const struct fingerprints *fingerprints, const struct point *point,
                            const char *subject) {
    return fingerprint_file_get(fingerprints->file, point->keys.label, subject);
}

static char *since_measured(const struct fingerprints *fingerprints, const struct point *point) {
    const char *label = point->keys.label;
    return g_strdup_printf("since the points in %s %s%s were measured", fingerprints->folder->path,
                           label ? "with label " : "without a label", label ? label : "");
}

static bool check(const struct fingerprints *fingerprints, const struct point *point,
                  const struct record *found, GError **error) {
    for (size_t i = 0; i < record_size(found); i++) {
        const char *subject = record_name_at(found, i), *now = record_value_at(found, i);
        const char *then = recorded(fingerprints, point, subject);
        if (!then || strcmp(then, now) == 0)
            continue;
        g_autofree char *since = since_measured(fingerprints, point);
        return bad_input(error, "The %s has changed %s (it was %.300s, and is %.300s)." WAYS_OUT,
                         subject, since, then, now);
    }
    return true;
}

static struct roots roots_of(const struct fingerprints *fingerprints, const struct point *point) {
    return (struct roots){point->keys.sweep_dir, fingerprints->folder->path};
}

/* What the point started when it was last traced, as subject=digest: as it then was, or as it is
 * now. NULL if it has never been traced. */
static struct record *started_before(struct fingerprints *fingerprints, const struct point *point,
                                     bool as_it_is_now) {
    g_autofree char *name = g_strconcat(STARTED, point->id, NULL);
    const char *list = recorded(fingerprints, point, name);
    g_auto(GStrv) subjects = list ? g_strsplit(list, "\t", -1) : NULL;
    struct record *files = list ? record_create() : NULL;
    for (char **subject = subjects; subject && *subject; subject++) {
        g_autofree char *path = started_path(*subject, roots_of(fingerprints, point));
        const char *digest = as_it_is_now ? digests_of(fingerprints->digests, path)
                                          : recorded(fingerprints, point, *subject);
        /* A login node need not have the system of the nodes that will run the point. */
        if (digest && (fingerprints->cpu || !trace_is_system(path)))
            record_set(files, *subject, digest);
    }
    return files;
}

static bool check_started(struct fingerprints *fingerprints, const struct point *point,
                          GError **error) {
    g_autoptr(Record) files = started_before(fingerprints, point, true);
    return !files || check(fingerprints, point, files, error);
}

static void add_ingredients(struct fingerprints *fingerprints, struct inspection *inspection,
                            const char *const *environment) {
    const struct point *point = inspection->point;
    g_autoptr(GArray) ingredients =
        workload_ingredients(point, fingerprints->folder->path, environment);
    for (guint i = 0; i < ingredients->len; i++) {
        const struct ingredient *each = &g_array_index(ingredients, struct ingredient, i);
        const char *value = each->path ? digests_of(fingerprints->digests, each->path) : each->text;
        if (value)
            record_set(inspection->found, each->subject, value);
        if (value && each->path)
            record_set(inspection->paths, each->subject, each->path);
        if (value && each->is_program)
            record_set(inspection->programs, each->subject, each->path);
    }
}

struct inspection *fingerprints_inspect(struct fingerprints *fingerprints,
                                        const struct point *point, const char *const *environment,
                                        GError **error) {
    g_autoptr(Inspection) inspection = g_new(struct inspection, 1);
    *inspection = (struct inspection){.point = point,
                                      .found = record_create(),
                                      .paths = record_create(),
                                      .programs = record_create()};
    if (fingerprints->cpu)
        record_set(inspection->found, "kind of CPU", fingerprints->cpu);
    add_ingredients(fingerprints, inspection, environment);
    if (!homes_check(fingerprints->file, fingerprints->folder, point, error) ||
        !check(fingerprints, point, inspection->found, error) ||
        !check_started(fingerprints, point, error))
        return NULL;
    if (point_runs_users_program(point) && !g_hash_table_contains(fingerprints->traced, point))
        inspection->trace = g_string_new(NULL);
    inspection->start = digests_now(fingerprints->digests);
    return g_steal_pointer(&inspection);
}

bool fingerprints_check_all(struct fingerprints *fingerprints, const GPtrArray *points,
                            GError **error) {
    for (guint i = 0; !fingerprint_file_is_empty(fingerprints->file) && i < points->len; i++) {
        const struct point *point = points->pdata[i];
        const bool is_hidden = point->keys.modules || keys_member(&point->keys, FAMILY_ENV, "PATH");
        g_autoptr(Inspection) inspection =
            is_hidden ? NULL : fingerprints_inspect(fingerprints, point, NULL, error);
        if (is_hidden ? !check_started(fingerprints, point, error) : !inspection)
            return false;
    }
    return true;
}

/* What `prepare` has just written, a program or an input, was inspected as an earlier launch left
 * it. */
static void forget_prepared(const struct inspection *inspection) {
    for (size_t i = 0; i < record_size(inspection->paths); i++)
        if (digests_is_touched(record_value_at(inspection->paths, i), inspection->start))
            record_unset(inspection->found, record_name_at(inspection->paths, i));
}

/* The digests of the programs that were known beforehand and need no second entry. With `prepare`
 * there are none: that may compile them after they were inspected, so the trace answers for them.
 */
static GHashTable *settled_programs(const struct inspection *inspection) {
    GHashTable *digests = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < record_size(inspection->programs); i++) {
        const char *subject = record_name_at(inspection->programs, i);
        if (!inspection->point->keys.prepare)
            g_hash_table_add(digests, (gpointer)record_get(inspection->found, subject));
    }
    return digests;
}

/* The files of a trace, as subject=digest. What the launch wrote itself is left out, and then the
 * next launch is traced too, which may find it in place. */
static struct record *read_trace(struct fingerprints *fingerprints, struct inspection *inspection) {
    const struct point *point = inspection->point;
    const GString *trace = inspection->trace;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) settled = settled_programs(inspection);
    g_autoptr(Record) before = started_before(fingerprints, point, false);
    struct record *files = record_create();
    bool is_complete = true;
    for (const char *entry = trace->str; entry < trace->str + trace->len;
         entry += strlen(entry) + 1) {
        g_autofree char *subject = g_hash_table_add(seen, (gpointer)entry)
                                       ? started_subject(entry, roots_of(fingerprints, point))
                                       : NULL;
        const char *digest = subject ? digests_of(fingerprints->digests, entry + 1) : NULL;
        if (!digest)
            continue;
        if (digests_is_touched(entry + 1, inspection->start) &&
            !(before && record_get(before, subject)))
            is_complete = false;
        else if (!g_hash_table_contains(settled, digest))
            record_set(files, subject, digest);
        if (g_str_has_prefix(subject, "program "))
            record_set(inspection->programs, subject, entry + 1);
    }
    if (is_complete)
        g_hash_table_add(fingerprints->traced, (gpointer)point);
    return files;
}

static bool check_replacements(struct fingerprints *fingerprints, const struct point *point,
                               const struct record *files, GError **error) {
    g_autoptr(Record) before = started_before(fingerprints, point, false);
    g_autofree char *difference = before ? started_difference(before, files) : NULL;
    g_autofree char *since = difference ? since_measured(fingerprints, point) : NULL;
    return !difference || bad_input(error, "%s %s." WAYS_OUT, difference, since);
}

/* That a point started nothing more is common, and no great loss if it is never written. */
static void note_started(struct fingerprints *fingerprints, const struct point *point,
                         const struct record *files, struct record *notes) {
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < record_size(files); i++)
        g_string_append_printf(list, i ? "\t%s" : "%s", record_name_at(files, i));
    g_autofree char *name = g_strconcat(STARTED, point->id, NULL);
    if (list->len || recorded(fingerprints, point, name))
        record_set(notes, name, list->str);
    else
        fingerprint_file_add(fingerprints->file, point->keys.label, name, "");
}

static bool has_news(const struct fingerprints *fingerprints, const struct point *point,
                     const struct record *values) {
    for (size_t i = 0; i < record_size(values); i++)
        if (g_strcmp0(record_value_at(values, i),
                      recorded(fingerprints, point, record_name_at(values, i))) != 0)
            return true;
    return false;
}

static void add_rows(struct fingerprints *fingerprints, const struct point *point,
                     const struct record *values) {
    for (size_t i = 0; i < record_size(values); i++)
        fingerprint_file_add(fingerprints->file, point->keys.label, record_name_at(values, i),
                             record_value_at(values, i));
}

/* Another job may have recorded something else since we looked. */
static bool store(struct fingerprints *fingerprints, const struct point *point,
                  const struct record *found, const struct record *notes, GError **error) {
    if (!has_news(fingerprints, point, found) && !has_news(fingerprints, point, notes))
        return true;
    if (!fingerprint_file_lock(fingerprints->file, error))
        return false;
    bool stored = check(fingerprints, point, found, error);
    if (stored) {
        add_rows(fingerprints, point, found);
        add_rows(fingerprints, point, notes);
        stored = fingerprint_file_write(fingerprints->file, error);
    }
    fingerprint_file_unlock(fingerprints->file);
    return stored;
}

bool fingerprints_record(struct fingerprints *fingerprints, struct inspection *inspection,
                         struct launch *launch, GError **error) {
    const struct point *point = inspection->point;
    g_autoptr(Record) notes = record_create();
    if (!check_started(fingerprints, point, error))
        return false;
    if (point->keys.prepare)
        forget_prepared(inspection);
    if (inspection->trace && launch->kind == LAUNCH_ROUND) {
        g_autoptr(Record) files = read_trace(fingerprints, inspection);
        if (inspection->trace->len && !check_replacements(fingerprints, point, files, error))
            return false;
        record_merge(inspection->found, files);
        if (inspection->trace->len)
            note_started(fingerprints, point, files, notes);
        compilers_note(fingerprints->compilers, point, inspection->programs, launch);
        homes_note(fingerprints->folder, point, notes);
    }
    return store(fingerprints, point, inspection->found, notes, error);
}
