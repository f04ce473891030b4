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
#include "jobs/workloads/ingredients.h"
#include "jobs/workloads/workloads.h"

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

struct record *fingerprints_observe(struct fingerprints *fingerprints, const struct point *point,
                                    const char *const *environment) {
    struct record *observed = record_create();
    if (fingerprints->cpu)
        record_set(observed, "kind of CPU", fingerprints->cpu);
    g_autoptr(GArray) ingredients =
        workload_ingredients(point, fingerprints->folder->path, environment);
    for (guint i = 0; i < ingredients->len; i++) {
        const struct ingredient *each = &g_array_index(ingredients, struct ingredient, i);
        const char *value = each->path ? hash_file(fingerprints, each->path) : each->text;
        if (value)
            record_set(observed, each->subject, value);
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
