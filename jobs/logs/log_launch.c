/* A log is known by its content, so it may be renamed, moved or copied between two imports. */
#include "jobs/logs/log_launch.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "common/error.h"
#include "common/files.h"
#include "common/number.h"
#include "common/reading/rules.h"
#include "common/text.h"
#include "jobs/logs/log_pattern.h"
#include "jobs/system/digests.h"

#define LOG_NOTE "imported_log"
#define ROUND_NOTE "imported_round"

enum { LARGEST_LOG = 1 << 30 };

/* Of its first bytes; interned, and NULL if it cannot be read. */
static const char *digest_of_log(const char *path, uint64_t length) {
    const char *digest = digest_of_file(path, length);
    g_autofree char *both =
        digest ? g_strconcat(number_count(length).text, " ", digest, NULL) : NULL;
    return g_intern_string(both);
}

static uint32_t round_of(const struct log_file *log) {
    return (uint32_t)MIN(record_count(log->values, KEY_NAME(round)), UINT32_MAX - 1);
}

/* Two files that are alike are two launches if they are named for different rounds, unless one has
 * merely been renamed. */
static bool is_other_round(const struct launch *launch, const struct log_file *log) {
    const char *named = record_get(launch->notes, ROUND_NOTE);
    return named && round_of(log) && !g_str_equal(named, number_count(round_of(log)).text) &&
           files_exist(launch->source);
}

/* Takes the launch out of `stored`, since two files of one import are two launches too. */
static bool take_known(GPtrArray *stored, const struct log_file *log, const char *digest) {
    for (guint i = 0; i < stored->len; i++) {
        const struct launch *launch = stored->pdata[i];
        if (launch->source_digest == digest && !is_other_round(launch, log))
            return g_ptr_array_remove_index(stored, i);
    }
    return false;
}

/* The digest of a launch that was imported while this log was still being written, or NULL. */
static const char *take_earlier_part(GPtrArray *stored, const char *path) {
    for (guint i = 0; i < stored->len; i++) {
        const struct launch *launch = stored->pdata[i];
        const uint64_t length = g_ascii_strtoull(launch->source_digest, NULL, 10);
        if (g_str_equal(launch->source, path) &&
            digest_of_log(path, length) == launch->source_digest)
            return ((const struct launch *)g_ptr_array_remove_index(stored, i))->source_digest;
    }
    return NULL;
}

/* A log has no exit code. But a job that was cut short may have printed some of its times, and
 * SLURM and the launchers say so in the log. */
static char *find_sign_of_failure(const GString *text) {
    static const char signs[] =
        "(?:\\*\\*\\* (?:JOB|STEP) \\S+ ON \\S+ CANCELLED AT|^srun: error: \\S+ tasks? [-\\d,]+: |"
        "^mpi(?:run|exec) (?:noticed that process rank|detected that one or more processes exited)|"
        "^MPI_ABORT was invoked|BAD TERMINATION OF ONE OF YOUR APPLICATION PROCESSES).*";
    const GRegex *regex = text_regex(signs, G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_OPTIMIZE);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match_full(regex, text->str, (gssize)text->len, 0, 0, &match, NULL))
        return NULL;
    g_autofree char *line = g_match_info_fetch(match, 0), *valid = g_utf8_make_valid(line, -1);
    return g_strdup_printf("its job did not end well: %.300s", valid);
}

static GArray *read_log(const char *path, GError **error) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, error);
    if (!file)
        return NULL;
    const struct output output = {
        FROM_STDOUT,
        g_string_new_len(g_mapped_file_get_contents(file), (gssize)g_mapped_file_get_length(file)),
        0};
    return g_array_append_val(evidence_create(), output);
}

/* Takes the launch. */
static bool record_log(struct recorder *recorder, struct point *point, struct launch *launch,
                       GError **error) {
    g_autoptr(GArray) outputs = read_log(launch->source, error);
    if (!outputs) {
        launch_destroy(launch);
        return false;
    }
    g_autoptr(Record) rules = rules_of(&point->keys);
    if ((launch->fault = find_sign_of_failure(g_array_index(outputs, struct output, 0).text))) {
        launch->ending =
            strstr(launch->fault, "DUE TO TIME LIMIT") ? ENDING_TIMEOUT : ENDING_FAILED;
    } else {
        g_array_append_vals(launch->repetitions, &(struct repetition){NAN, NAN}, 1);
        rules_read(rules, &point->keys, outputs, launch);
    }
    g_autoptr(GString) evidence = g_string_new(NULL);
    g_autofree char *title = point_title(point);
    evidence_pack(evidence, title, outputs);
    return recorder_add(recorder, point, launch, NULL, evidence, error);
}

static bool add_log(struct recorder *recorder, struct point *point, const struct log_file *log,
                    GPtrArray *stored, struct log_tally *tally, GError **error) {
    struct stat about = {0};
    if (stat(log->path, &about) == 0 && about.st_size > LARGEST_LOG)
        return bad_input(error, "%s is larger than the limit of %s", log->path,
                         number_bytes(LARGEST_LOG).text);
    const char *digest = digest_of_log(log->path, (uint64_t)about.st_size);
    if (!digest)
        return files_fail(error, "cannot read", log->path);
    if (take_known(stored, log, digest)) {
        tally->known++;
        return true;
    }
    g_autofree char *path = g_canonicalize_filename(log->path, NULL);
    g_autoptr(GDateTime) written = g_date_time_new_from_unix_utc(about.st_mtime);
    g_autofree char *when = g_date_time_format_iso8601(written);
    struct launch *launch =
        launch_create(round_of(log) ? round_of(log) : results_next_round(point), STATUS_OK);
    launch->source = g_intern_string(path);
    launch->source_digest = digest;
    launch->replaces = take_earlier_part(stored, path);
    launch->started = g_intern_string(when);
    record_set(launch->notes, LOG_NOTE, log->path);
    if (round_of(log))
        record_set_count(launch->notes, ROUND_NOTE, round_of(log));
    tally->added++;
    return record_log(recorder, point, launch, error);
}

bool logs_add(struct recorder *recorder, struct point *point, const GPtrArray *logs,
              struct log_tally *tally, GError **error) {
    g_autoptr(GPtrArray) stored = g_ptr_array_new();
    g_ptr_array_extend(stored, point->launches, NULL, NULL);
    for (guint i = 0; i < logs->len; i++)
        if (!add_log(recorder, point, logs->pdata[i], stored, tally, error))
            return false;
    return true;
}

bool logs_hold(const struct point *point, const char *path) {
    g_autoptr(GPtrArray) stored = g_ptr_array_new();
    g_ptr_array_extend(stored, point->launches, NULL, NULL);
    return take_earlier_part(stored, path);
}
