/* Writes the journal, the evidence and the logs of one run, in files that are its alone. */
#include "jobs/store/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "common/error.h"
#include "common/files.h"
#include "common/reading/evidence.h"
#include "common/results/journal.h"

/* The first failures get a log each. All else shares one, which stops growing at its limit. */
enum { OWN_LOGS = 100, SHARED_LOG_LIMIT = 16 << 20 };

struct recorder {
    const struct folder *folder;
    struct run run;
    char *journal_name, *evidence_name, *log_name; /* within the folder */
    int journal, evidence, log;                    /* -1 until they are needed */
    size_t own_logs, log_size, evidence_size;
    double unflushed; /* seconds of launches */
};

struct recorder *recorder_create(const struct folder *folder, const struct run *run) {
    struct recorder *recorder = g_new(struct recorder, 1);
    *recorder =
        (struct recorder){.folder = folder,
                          .run = *run,
                          .journal_name = g_strdup_printf(RESULTS_JOURNALS "/%s.csv", run->id),
                          .evidence_name = evidence_path(run->id),
                          .log_name = g_strdup_printf("logs/%s.log", run->id),
                          .journal = -1,
                          .evidence = -1,
                          .log = -1};
    return recorder;
}

void recorder_destroy(struct recorder *recorder) {
    if (!recorder)
        return;
    if (recorder->journal >= 0)
        close(recorder->journal);
    if (recorder->evidence >= 0)
        close(recorder->evidence);
    if (recorder->log >= 0)
        close(recorder->log);
    g_free(recorder->journal_name);
    g_free(recorder->evidence_name);
    g_free(recorder->log_name);
    g_free(recorder);
}

/* Opens the file first if it is not open. Leaves the cause of a failure in errno. */
static bool append(const struct recorder *recorder, const char *name, int *file,
                   const GString *text) {
    if (*file < 0) {
        g_autofree char *path = g_build_filename(recorder->folder->path, name, NULL);
        g_autofree char *parent = g_path_get_dirname(path);
        if (!files_make_folder(parent, NULL) ||
            (*file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)) < 0)
            return false;
    }
    return files_append(*file, text);
}

/* The log's path within the folder; NULL if there is no room for it. */
static char *keep_log(struct recorder *recorder, const struct point *point,
                      const struct launch *launch, const GString *log) {
    if (launch->status != STATUS_OK && recorder->own_logs++ < OWN_LOGS) {
        const char *host = point_host_of(point, launch);
        g_autofree char *name =
            g_strdup_printf("logs/%s%s%s.log", point->id, host ? "-" : "", host ? host : "");
        int file = -1;
        const bool written = append(recorder, name, &file, log);
        return file >= 0 && close(file) == 0 && written ? g_steal_pointer(&name) : NULL;
    }
    if (recorder->log_size > SHARED_LOG_LIMIT)
        return NULL;
    g_autoptr(GString) entry = g_string_new_len(log->str, (gssize)log->len);
    recorder->log_size += log->len;
    g_string_append(entry, recorder->log_size > SHARED_LOG_LIMIT ? "\n[this log is full]\n" : "\n");
    return append(recorder, recorder->log_name, &recorder->log, entry)
               ? g_strdup(recorder->log_name)
               : NULL;
}

static bool cannot_write(const struct recorder *recorder, const char *name, GError **error) {
    return unfinished(error, "cannot write %s/%s: %s", recorder->folder->path, name,
                      g_strerror(errno));
}

/* What is written to a file that has lost its name is lost with it. */
static bool check_in_place(const struct recorder *recorder, GError **error) {
    g_autofree char *path = g_build_filename(recorder->folder->path, recorder->journal_name, NULL);
    return folder_check(recorder->folder, error) &&
           (recorder->journal < 0 || files_is_same(recorder->journal, path) ||
            unfinished(error, "%s was deleted or replaced during the run, with its launches.",
                       path));
}

bool recorder_flush(struct recorder *recorder, GError **error) {
    recorder->unflushed = 0;
    if (recorder->evidence >= 0 && fdatasync(recorder->evidence) != 0)
        return cannot_write(recorder, recorder->evidence_name, error);
    return recorder->journal < 0 || fdatasync(recorder->journal) == 0 ||
           cannot_write(recorder, recorder->journal_name, error);
}

/* The launch names its place even if the disk is full. It then has only its values, as if the file
 * had been lost. */
static bool keep_evidence(struct recorder *recorder, struct launch *launch, const GString *evidence,
                          GError **error) {
    if (!evidence || !evidence->len)
        return true;
    launch->evidence_offset = recorder->evidence_size;
    launch->evidence_length = evidence->len;
    recorder->evidence_size += evidence->len;
    return append(recorder, recorder->evidence_name, &recorder->evidence, evidence) ||
           cannot_write(recorder, recorder->evidence_name, error);
}

bool recorder_add(struct recorder *recorder, struct point *point, struct launch *launch,
                  const GString *log, const GString *evidence, GError **error) {
    /* A flush outlasts a trivial launch, so those share one. What was written survives the death
     * of this process either way; only the death of its node can take this much of it. */
    static const double flush_after = 0.02;
    if (!check_in_place(recorder, error) ||
        (recorder->journal < 0 && !results_mark(recorder->folder->path, error))) {
        launch_destroy(launch);
        return false;
    }
    const struct launch *last = point_last_launch(point);
    launch->attempt = last ? last->attempt + 1 : 1;
    launch->log = log ? keep_log(recorder, point, launch, log) : NULL;
    launch->run = recorder->run.id;
    const bool is_kept = keep_evidence(recorder, launch, evidence, error);

    g_autoptr(GString) lines = g_string_new(NULL);
    if (recorder->journal < 0)
        journal_format_run(lines, &recorder->run);
    journal_format_launch(lines, point, launch);
    if (!append(recorder, recorder->journal_name, &recorder->journal, lines)) {
        cannot_write(recorder, recorder->journal_name, is_kept ? error : NULL);
        launch_destroy(launch);
        return false;
    }
    point_add_launch(point, launch);
    recorder->unflushed += launch->elapsed;
    return is_kept && (recorder->unflushed < flush_after || recorder_flush(recorder, error));
}
