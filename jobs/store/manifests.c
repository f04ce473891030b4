/* Checks what is about to produce a launch, and stores what did. */
#include "jobs/store/manifests.h"

#include "common/error.h"
#include "common/trace.h"
#include "jobs/manifest/compilers.h"
#include "jobs/manifest/site.h"
#include "jobs/store/bindings.h"
#include "jobs/store/kept_inputs.h"

struct manifests {
    const struct folder *folder;
    struct run run;
    bool has_run;
    const struct submitted *submitted; /* NULL outside a submitted job */
    struct digests *digests;
    struct bindings *bindings;
    GHashTable *traced;     /* the points of which this run knows what they start */
    GHashTable *by_machine; /* an interned name -> the struct run that stands in for `run` */
    GHashTable *compilers;
    struct kept_inputs kept;
};

struct manifests *manifests_open(const struct folder *folder, const struct run *run,
                                 const struct submitted *submitted, GError **error) {
    g_autoptr(Manifests) manifests = g_new(struct manifests, 1);
    *manifests = (struct manifests){folder,
                                    run ? *run : (struct run){0},
                                    run != NULL,
                                    submitted,
                                    digests_create(),
                                    .traced = g_hash_table_new(NULL, NULL),
                                    .by_machine = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                                    .compilers = compilers_create(),
                                    .kept.seen = g_hash_table_new(NULL, NULL)};
    manifests->bindings = bindings_open(folder, manifests->digests, error);
    return manifests->bindings ? g_steal_pointer(&manifests) : NULL;
}

void manifests_close(struct manifests *manifests) {
    if (!manifests)
        return;
    bindings_close(manifests->bindings);
    g_hash_table_unref(manifests->traced);
    g_hash_table_unref(manifests->compilers);
    g_hash_table_unref(manifests->by_machine);
    g_hash_table_unref(manifests->kept.seen);
    digests_destroy(manifests->digests);
    g_free(manifests);
}

void manifests_add_machine(struct manifests *manifests, const char *machine,
                           const struct run *run) {
    g_hash_table_insert(manifests->by_machine, (char *)machine, g_memdup2(run, sizeof *run));
}

/* ---- Before a launch ---- */

static const struct run *run_of(const struct manifests *manifests, const struct point *point) {
    const struct run *own = g_hash_table_lookup(manifests->by_machine, point_machine(point));
    return own ? own : &manifests->run;
}

static struct review review_of(const struct manifests *manifests, const struct point *point) {
    return (struct review){point, manifests->folder->path, manifests->digests,
                           bindings_of_label(manifests->bindings, point),
                           .previous = bindings_of_point(manifests->bindings, point)};
}

static bool check(const struct manifests *manifests, const struct point *point,
                  const struct manifest *now, GError **error) {
    const struct review review = review_of(manifests, point);
    g_autoptr(Manifest) fixed = written_leave_out(now, &review);
    if (!manifest_check(review.label, fixed, point, review.results, error))
        return false;
    /* While a job waited, those of other labels may have written files too. */
    struct review of_all = review;
    of_all.label = bindings_of_all_labels(manifests->bindings);
    g_autoptr(Manifest) unwritten = manifests->submitted ? written_leave_out(fixed, &of_all) : NULL;
    return !unwritten ||
           submitted_check(manifests->submitted, unwritten, review.label, point, error);
}

/* A login node need not have the system of the nodes that will run the point. */
static void hash_here(const struct manifests *manifests, struct manifest *manifest) {
    for (guint i = manifest->entries->len; !manifests->run.cpu && i-- > 0;) {
        const struct manifest_entry *entry = manifest->entries->pdata[i];
        const char *path = entry->kind == ENTRY_MPI ? entry->value
                           : entry->is_traced       ? entry->path
                                                    : NULL;
        if (path && trace_is_system(path))
            manifest_remove(manifest, i);
    }
    manifest_hash(manifest, manifests->digests);
}

/* What the point used when it was last traced; nothing if it never was. */
static struct manifest *last_trace(const struct manifests *manifests, const struct point *point) {
    return manifest_traced_part(bindings_of_point(manifests->bindings, point), point,
                                manifests->folder->path);
}

/* Whether only its own environment can tell which files a point's words stand for. */
static bool is_hidden(const struct point *point) {
    return point->keys.modules || keys_member(&point->keys, FAMILY_ENV, "PATH");
}

/* What the point's keys and this machine say now. Without its environment, ours tells what it can.
 */
static struct manifest *declared_now(const struct manifests *manifests, const struct point *point,
                                     const char *const *environment) {
    const bool is_known = environment || !is_hidden(point);
    struct manifest *manifest = manifest_create();
    if (manifests->has_run)
        site_add_settings(manifest, run_of(manifests, point),
                          bindings_of_label(manifests->bindings, point));
    g_autoptr(Manifest) named =
        is_known ? manifest_of_keys(point, manifests->folder->path, environment) : NULL;
    if (named)
        manifest_merge(manifest, named);
    if (is_known && (environment || !keys_member(&point->keys, FAMILY_ENV, "LD_LIBRARY_PATH")))
        site_add_mpi(manifest, point, environment);
    hash_here(manifests, manifest);
    return manifest;
}

void inspection_destroy(struct inspection *inspection) {
    if (!inspection)
        return;
    manifest_destroy(inspection->manifest);
    if (inspection->trace)
        g_string_free(inspection->trace, true);
    g_free(inspection);
}

struct inspection *manifests_inspect(struct manifests *manifests, const struct point *point,
                                     enum launch_kind kind, const char *const *environment,
                                     const char *launcher, GError **error) {
    g_autoptr(Manifest) manifest = declared_now(manifests, point, environment);
    g_autoptr(Manifest) traced = last_trace(manifests, point);
    hash_here(manifests, traced);
    /* The launcher comes last: that is easily put right, and a changed file would then still stop.
     */
    g_autoptr(Manifest) launching = manifest_create();
    site_add_launcher(launching, run_of(manifests, point)->launcher_setting, launcher, point,
                      bindings_of_label(manifests->bindings, point));
    if (!check(manifests, point, manifest, error) || !check(manifests, point, traced, error) ||
        !check(manifests, point, launching, error))
        return NULL;
    manifest_merge(manifest, launching);
    manifest_wait_for_clock(manifest);
    manifest_wait_for_clock(traced);
    const bool needs_trace = kind == LAUNCH_ROUND && point_runs_users_program(point) &&
                             !g_hash_table_contains(manifests->traced, point);
    struct inspection inspection = {review_of(manifests, point), g_steal_pointer(&manifest),
                                    .trace = needs_trace ? g_string_new(NULL) : NULL};
    inspection.review.start = digests_now(manifests->digests);
    return g_memdup2(&inspection, sizeof inspection);
}

bool manifests_check(struct manifests *manifests, const GPtrArray *points, GError **error) {
    for (guint i = 0; bindings_exist(manifests->bindings) && i < points->len; i++) {
        g_autoptr(Inspection) inspection =
            manifests_inspect(manifests, points->pdata[i], LAUNCH_ROUND, NULL, NULL, error);
        if (!inspection)
            return false;
    }
    return true;
}

struct manifest *manifests_measured_files(const struct manifests *manifests,
                                          const struct point *point) {
    const struct review review = review_of(manifests, point);
    if (!review.label)
        return manifest_create();
    g_autoptr(Manifest) all = manifest_of_keys(point, review.results, NULL);
    g_autoptr(Manifest) traced = last_trace(manifests, point);
    manifest_merge(all, traced);
    struct manifest *files = written_leave_out(all, &review);
    for (guint i = files->entries->len; i-- > 0;) {
        struct manifest_entry *file = files->entries->pdata[i];
        const struct manifest_entry *bound = manifest_find(review.label, file);
        if (file->path && bound && !entry_kind_is_mark(file->kind))
            file->value = bound->value;
        else
            manifest_remove(files, i);
    }
    return files;
}

/* ---- After a launch ---- */

/* A program that a key names needs no second entry, nor does a script that its interpreter reads.
 */
static void add_traced(struct manifest *manifest, const struct manifest *traced,
                       const struct review *review) {
    g_autoptr(GHashTable) named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < manifest->entries->len; i++) {
        const struct manifest_entry *entry = manifest->entries->pdata[i];
        char *name = entry->path && !entry->is_traced
                         ? manifest_name_of_path(entry->path, review->point, review->results)
                         : NULL;
        if (name)
            g_hash_table_add(named, name);
    }
    g_autoptr(Manifest) further = manifest_create();
    for (guint i = 0; i < traced->entries->len; i++) {
        const struct manifest_entry *file = traced->entries->pdata[i];
        const struct manifest_entry program = {ENTRY_PROGRAM, .name = file->name};
        const bool is_known =
            file->kind == ENTRY_INPUT
                ? g_hash_table_contains(named, file->name) || manifest_find(traced, &program)
                : file->kind == ENTRY_PROGRAM &&
                      manifest_has_value(manifest, ENTRY_PROGRAM, file->value);
        if (!is_known)
            manifest_set(further, *file);
    }
    manifest_merge(manifest, further);
}

static bool was_traced(const struct inspection *inspection) {
    return inspection->trace && inspection->trace->len;
}

/* Adds what the trace has seen, or else what the last one saw, as those files are now. */
static void add_used_files(struct manifests *manifests, struct inspection *inspection,
                           struct launch *launch) {
    const struct review *review = &inspection->review;
    g_autoptr(Manifest) files =
        was_traced(inspection)
            ? manifest_of_trace(inspection->trace, review->point, review->results, false)
            : last_trace(manifests, review->point);
    if (was_traced(inspection))
        written_drop_idle_marks(files, review);
    manifest_hash(files, manifests->digests);
    if (inspection->trace && !launch->fault)
        compilers_note(manifests->compilers, review->point, inspection->manifest, files, launch);
    add_traced(inspection->manifest, files, review);
}

/* Only launches from before Shoal kept their output bind a label to the rules that read them. */
static void forget_rules(struct manifest *manifest) {
    for (guint i = manifest->entries->len; i-- > 0;)
        if (((const struct manifest_entry *)manifest->entries->pdata[i])->kind == ENTRY_EXTRACT)
            manifest_remove(manifest, i);
}

/* They hold however the launch has ended. */
static bool store_marks(const struct manifests *manifests, const struct inspection *inspection,
                        GError **error) {
    g_autoptr(Manifest) marks = manifest_create();
    for (guint i = 0; i < inspection->manifest->entries->len; i++) {
        struct manifest_entry entry =
            *(struct manifest_entry *)inspection->manifest->entries->pdata[i];
        entry.value = "";
        if (entry_kind_is_mark(entry.kind) && !manifest_find(inspection->review.label, &entry))
            manifest_set(marks, entry);
    }
    return !marks->entries->len ||
           bindings_store(manifests->bindings, marks, inspection->review.point, BIND_LABEL, error);
}

static bool refuse_doubtful(const struct manifest_entry *file, GError **error) {
    return bad_input(error,
                     "%s changed while a launch was using it, so that launch does not count.\nThe "
                     "same command goes on with the file as it is now.",
                     file->name);
}

static bool check_replacements(const struct manifests *manifests,
                               const struct inspection *inspection, GError **error) {
    const struct review *review = &inspection->review;
    g_autoptr(Manifest) earlier = last_trace(manifests, review->point);
    g_autoptr(Manifest) before = written_leave_out(earlier, review);
    g_autoptr(Manifest) now =
        manifest_traced_part(inspection->manifest, review->point, review->results);
    return !before->entries->len ||
           (manifest_check_replacements(before, now, review->point, review->results, error) &&
            written_check_sources(before, now, review, error));
}

/* Whether a launch that ran well is of the same build as the others of its label. */
static bool check_launch(const struct manifests *manifests, struct inspection *inspection,
                         GError **error) {
    const struct review *review = &inspection->review;
    return written_settle(inspection->manifest, review, error) &&
           check(manifests, review->point, inspection->manifest, error) &&
           (!was_traced(inspection) || check_replacements(manifests, inspection, error));
}

bool manifests_record(struct manifests *manifests, struct inspection *inspection,
                      struct launch *launch, GError **error) {
    const struct point *point = inspection->review.point;
    /* A rejected launch binds nothing, but needs its whole manifest in case it comes to count. */
    const bool is_ok = launch->status == STATUS_OK, ran_well = is_ok || launch->was_rejected;
    if (ran_well && inspection->trace)
        manifests_stop_tracing(manifests, point);
    forget_rules(inspection->manifest);
    const char *gpu = record_get(launch->notes, GPU_MODEL_NOTE); /* which only the ranks can see */
    if (gpu)
        manifest_set(inspection->manifest, (struct manifest_entry){ENTRY_GPU, "", .value = gpu});
    add_used_files(manifests, inspection, launch);
    const struct manifest_entry *doubtful = written_mark(inspection->manifest, &inspection->review);
    if (!store_marks(manifests, inspection, error))
        return false;
    inspection->review.label = bindings_of_label(manifests->bindings, point);
    if (ran_well &&
        !(doubtful ? refuse_doubtful(doubtful, error) : check_launch(manifests, inspection, error)))
        return false;
    kept_inputs_add(&manifests->kept, inspection->manifest, manifests->folder->path);
    launch->manifest = bindings_store(manifests->bindings, inspection->manifest, point,
                                      is_ok ? BIND_POINT : BIND_NOTHING, error);
    return launch->manifest;
}

void manifests_stop_tracing(struct manifests *manifests, const struct point *point) {
    g_hash_table_add(manifests->traced, (gpointer)point);
}

/* Whether the label, and the point's files as they are now, agree with a stored manifest. */
static bool is_current(const struct manifests *manifests, const struct point *point,
                       const struct manifest *stored) {
    g_autoptr(Manifest) now = manifest_traced_part(stored, point, manifests->folder->path);
    hash_here(manifests, now);
    g_autoptr(Manifest) declared = declared_now(manifests, point, NULL);
    manifest_merge(now, declared);
    return check(manifests, point, stored, NULL) && !manifest_first_change(stored, now);
}

/* NULL unless it is current. */
static const struct manifest *current_manifest(const struct manifests *manifests,
                                               const struct point *point,
                                               const struct launch *launch) {
    const struct manifest *manifest =
        launch->manifest ? bindings_find(manifests->bindings, launch->manifest) : NULL;
    return manifest && is_current(manifests, point, manifest) ? manifest : NULL;
}

bool manifests_accept(struct manifests *manifests, struct point *planned,
                      const struct point *stored, GError **error) {
    const struct launch *last = point_deciding_launch(stored);
    planned->is_unchanged =
        last && last->was_rejected && current_manifest(manifests, planned, last);
    for (guint i = 0; i < stored->launches->len; i++) {
        const struct launch *launch = stored->launches->pdata[i];
        const struct manifest *manifest =
            launch->may_count ? current_manifest(manifests, planned, launch) : NULL;
        if (!manifest)
            continue;
        point_accept(planned, launch->attempt);
        if (manifests->has_run &&
            !bindings_store(manifests->bindings, manifest, planned, BIND_POINT, error))
            return false;
    }
    return true;
}

void manifests_assume_partition(struct manifests *manifests, const struct point *point,
                                const char *partition) {
    bindings_assume(manifests->bindings, point,
                    (struct manifest_entry){ENTRY_PARTITION, "", .value = partition});
}

/* ---- Submitting ---- */

bool manifests_submit(struct manifests *manifests, const char *submission, const GPtrArray *points,
                      GError **error) {
    return submitted_write(manifests->folder->path, submission, points, manifests->digests, error);
}

bool manifests_check_queued(const struct manifests *manifests, const struct point *point,
                            const struct submitted *submitted, GError **error) {
    const struct review review = review_of(manifests, point);
    g_autoptr(Manifest) then = manifest_create();
    if (submitted_request(submitted)->constraint) /* which an older Shoal did not note */
        site_add_settings(then, submitted_request(submitted), review.label);
    g_autoptr(Manifest) all = declared_now(manifests, point, NULL);
    site_add_launcher(then, submitted_request(submitted)->launcher_setting, NULL, point,
                      review.label);
    site_add_launcher(all, run_of(manifests, point)->launcher_setting, NULL, point, review.label);
    g_autoptr(Manifest) now = written_leave_out(all, &review);
    const struct manifest_entry *setting = manifest_first_change(then, now);
    const struct manifest_entry *entry =
        setting ? setting : submitted_first_change(submitted, now, review.label, point);
    g_autofree char *subject = entry ? manifest_describe(entry) : NULL;
    return !entry ||
           bad_input(error,
                     "The %s has changed since points of this label were submitted to %s, "
                     "and they are still queued.\n`shoal cancel` them first, or add "
                     "label=NAME to measure beside them.",
                     subject, review.results);
}
