/* pins.csv: rows of label, subject and value. */
#include "jobs/store/fingerprints.h"

#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/csv.h"
#include "common/error.h"
#include "common/text.h"
#include "jobs/launch/launcher.h"
#include "jobs/system/spawn.h"
#include "jobs/workloads/command.h"
#include "jobs/workloads/driver.h"

struct fingerprints {
    const struct folder *folder;
    char *path, *cpu;
    GString *text;      /* the file */
    GHashTable *values; /* "label\nsubject" -> value */
    GHashTable *hashes; /* a file's path, times and size -> the hash of its content */
};

static char *pin_name(const char *label, const char *subject) {
    return g_strconcat(label ? label : "", "\n", subject, NULL);
}

static bool read_pins(struct fingerprints *fingerprints, GError **error) {
    if (!g_file_test(fingerprints->path, G_FILE_TEST_EXISTS))
        return true;
    g_autofree char *text = NULL;
    if (!g_file_get_contents(fingerprints->path, &text, NULL, error))
        return false;
    g_string_assign(fingerprints->text, text);
    g_autoptr(CsvReader) reader = csv_reader_create(fingerprints->path, text, strlen(text), ',');
    for (struct csv_row row; csv_read(reader, &row, NULL);) {
        if (row.count != 3)
            return bad_input(error, "%s:%zu: expected label, subject and value", fingerprints->path,
                             row.line);
        g_hash_table_insert(fingerprints->values, pin_name(row.fields[0], row.fields[1]),
                            g_strdup(row.fields[2]));
    }
    return true;
}

struct fingerprints *fingerprints_open(const struct folder *folder, const char *cpu,
                                       GError **error) {
    g_autoptr(Fingerprints) fingerprints = g_new(struct fingerprints, 1);
    *fingerprints =
        (struct fingerprints){folder,
                              g_build_filename(folder->path, "pins.csv", NULL),
                              g_strdup(cpu),
                              g_string_new(NULL),
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return read_pins(fingerprints, error) ? g_steal_pointer(&fingerprints) : NULL;
}

void fingerprints_close(struct fingerprints *fingerprints) {
    if (!fingerprints)
        return;
    g_free(fingerprints->path);
    g_free(fingerprints->cpu);
    g_string_free(fingerprints->text, true);
    g_hash_table_unref(fingerprints->values);
    g_hash_table_unref(fingerprints->hashes);
    g_free(fingerprints);
}

/* NULL for what is not a file that we can read; its launch will say so. */
static const char *hash_file(struct fingerprints *fingerprints, const char *path) {
    struct stat about;
    if (!path || stat(path, &about) != 0 || !S_ISREG(about.st_mode))
        return NULL;
    g_autofree char *state = g_strdup_printf("%s %ju %jd %jd.%ld", path, (uintmax_t)about.st_ino,
                                             (intmax_t)about.st_size,
                                             (intmax_t)about.st_ctim.tv_sec, about.st_ctim.tv_nsec);
    char *hash = g_hash_table_lookup(fingerprints->hashes, state);
    g_autofree char *content = NULL;
    gsize length = 0;
    if (!hash && g_file_get_contents(path, &content, &length, NULL)) {
        hash = g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guchar *)content, length);
        g_hash_table_insert(fingerprints->hashes, g_steal_pointer(&state), hash);
    }
    return hash;
}

/* Returns whether it is a file. */
static bool observe_file(struct fingerprints *fingerprints, struct record *observed,
                         const struct point *point, const char *name, const char *path) {
    const char *hash = hash_file(fingerprints, path);
    const char *workdir = record_get(point->values, "workdir"),
               *modules = record_get(point->values, "modules");
    g_autofree char *subject =
        g_strconcat("program ", name, workdir ? " in " : "", workdir ? workdir : "",
                    modules ? " with " : NULL, modules, NULL);
    if (hash)
        record_set(observed, subject, hash);
    return hash;
}

static bool is_among(const char *program, const char *const *names) {
    g_autofree char *name = g_path_get_basename(program);
    name[strcspn(name, "0123456789.")] = '\0';
    return g_strv_contains(names, name);
}

/* The first word, and what that runs if it is known to run something. Any other argument may be a
 * file that the program writes. */
static void observe_programs(struct fingerprints *fingerprints, struct record *observed,
                             const struct point *point, char *const *words,
                             const char *const *environment) {
    static const char *const wrappers[] = {"env",     "nice",     "ionice", "chrt", "numactl",
                                           "taskset", "setarch",  "stdbuf", "time", "timeout",
                                           "perf",    "valgrind", NULL};
    static const char *const interpreters[] = {"sh",   "bash", "dash",  "zsh",     "python", "perl",
                                               "ruby", "node", "julia", "Rscript", "lua",    NULL};
    const char *folder = record_get(point->values, COMMAND_FOLDER);
    bool wants_script = false;
    for (char *const *word = words; *word; word++) {
        if (wants_script && (strcmp(*word, "-c") == 0 || strcmp(*word, "-m") == 0))
            return; /* the script is no file */

        g_autofree char *path = wants_script ? g_canonicalize_filename(*word, folder)
                                             : spawn_find_program(*word, environment, folder);
        const bool is_program = path && (wants_script || access(path, X_OK) == 0);
        if (!(is_program && observe_file(fingerprints, observed, point, *word, path)) &&
            word != words)
            continue;
        if (wants_script || !(is_among(*word, wrappers) || is_among(*word, interpreters)))
            return;
        wants_script = is_among(*word, interpreters);
    }
}

static void observe_regex(struct record *observed, const struct point *point, const char *key,
                          const char *fallback) {
    const char *regex = record_get(point->values, key);
    g_autofree char *subject = g_strconcat(key, " of ", record_get(point->values, "command"), NULL);
    if (regex || fallback)
        record_set(observed, subject, regex ? regex : fallback);
}

static void observe_command(struct fingerprints *fingerprints, struct record *observed,
                            const struct point *point, const char *const *environment) {
    g_auto(GStrv) words = command_words(point->values, NULL, NULL);
    if (words)
        observe_programs(fingerprints, observed, point, words, environment);
    observe_regex(observed, point, "extract.seconds", "wall time");
    observe_regex(observed, point, "extract.checksum", NULL);
}

struct record *fingerprints_observe(struct fingerprints *fingerprints, const struct point *point,
                                    const char *const *environment) {
    struct record *observed = record_create();
    if (fingerprints->cpu)
        record_set(observed, "kind of CPU", fingerprints->cpu);
    if (command_is(point->experiment)) {
        observe_command(fingerprints, observed, point, environment);
    } else {
        g_autofree char *path = driver_path(point->experiment->workload);
        observe_file(fingerprints, observed, point, strrchr(path, '/') + 1, path);
    }
    return observed;
}

static const char *pinned(const struct fingerprints *fingerprints, const struct point *point,
                          const char *subject) {
    g_autofree char *name = pin_name(record_get(point->values, "label"), subject);
    return g_hash_table_lookup(fingerprints->values, name);
}

bool fingerprints_check(const struct fingerprints *fingerprints, const struct point *point,
                        const struct record *observed, GError **error) {
    for (size_t i = 0; i < record_size(observed); i++) {
        const char *subject = record_name_at(observed, i), *now = record_value_at(observed, i);
        const char *then = pinned(fingerprints, point, subject),
                   *label = record_get(point->values, "label");
        if (then && strcmp(then, now) != 0)
            return bad_input(error,
                             "The %s has changed since the points in %s %s%s were measured (it was "
                             "%s, and is %s).\nAdd label=NAME to measure beside them, or --fresh "
                             "to set them aside.",
                             subject, fingerprints->folder->path,
                             label ? "with label " : "without a label", label ? label : "", then,
                             now);
    }
    return true;
}

bool fingerprints_check_all(struct fingerprints *fingerprints, const GPtrArray *points,
                            GError **error) {
    g_auto(GStrv) environment = launcher_environment();
    for (guint i = 0; fingerprints->text->len && i < points->len; i++) {
        const struct point *point = points->pdata[i];
        if (record_get(point->values, "modules") || record_get(point->values, "env.PATH"))
            continue;
        g_autoptr(Record) observed =
            fingerprints_observe(fingerprints, point, (const char *const *)environment);
        if (!fingerprints_check(fingerprints, point, observed, error))
            return false;
    }
    return true;
}

static GString *unpinned_rows(const struct fingerprints *fingerprints, const struct point *point,
                              const struct record *observed) {
    GString *rows = g_string_new(NULL);
    for (size_t i = 0; i < record_size(observed); i++) {
        if (pinned(fingerprints, point, record_name_at(observed, i)))
            continue;
        csv_add(rows, record_get(point->values, "label"));
        csv_add(rows, record_name_at(observed, i));
        csv_add(rows, record_value_at(observed, i));
        csv_end_row(rows);
    }
    return rows;
}

static bool add_pins(struct fingerprints *fingerprints, const struct point *point,
                     const struct record *observed, GError **error) {
    if (!read_pins(fingerprints, error) ||
        !fingerprints_check(fingerprints, point, observed, error))
        return false;
    g_autoptr(GString) text = unpinned_rows(fingerprints, point, observed);
    g_string_prepend(text, fingerprints->text->str);
    return text_write_file(fingerprints->path, text->str, text->len, error) &&
           read_pins(fingerprints, error);
}

bool fingerprints_set(struct fingerprints *fingerprints, const struct point *point,
                      const struct record *observed, GError **error) {
    g_autoptr(GString) rows = unpinned_rows(fingerprints, point, observed);
    if (rows->len == 0)
        return true;
    if (!folder_check(fingerprints->folder, error) ||
        !locks_wait(fingerprints->folder->locks, LOCK_CATALOGUE, error))
        return false;
    const bool added = add_pins(fingerprints, point, observed, error);
    locks_release(fingerprints->folder->locks, LOCK_CATALOGUE);
    return added;
}
