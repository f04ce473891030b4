/* The entries that a trace gives. A file's name is relative to the sweep file's folder, or to the
 * results, where it can be, so that a study can be moved. */
#include "jobs/manifest/manifest.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "common/files.h"
#include "common/text.h"
#include "common/trace.h"

#define IN_RESULTS "{results}/"

/* ".." stays: it may follow a link, and it moves with the study. */
static char *without_dots(const char *path) {
    GString *plain = g_string_new(NULL);
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    for (char **part = parts; *part; part++)
        if (**part && strcmp(*part, ".") != 0)
            g_string_append_printf(plain, "/%s", *part);
    return g_string_free(plain, false);
}

/* What lies in a launch's own folder was staged from inputs
 * that count already. Nor do /proc and /dev mean the same to us as to the launch. */
char *manifest_name_of_path(const char *traced, const struct point *point, const char *results) {
    const char *sweep = point->keys.sweep_dir;
    g_autofree char *path = without_dots(traced);
    const char *ours = files_below(path, results), *near = files_below(path, sweep);
    if ((ours && g_str_has_prefix(ours, "output/")) || files_below(path, "/proc") ||
        files_below(path, "/dev/fd") || g_str_has_prefix(path, "/dev/std"))
        return NULL;
    g_autofree char *real_sweep =
        sweep && !near && !trace_is_system(path) ? realpath(sweep, NULL) : NULL;
    near = near ? near : files_below(path, real_sweep);
    g_autofree char *built =
        ours && g_str_has_prefix(ours, "builds/") ? g_strconcat(IN_RESULTS, ours, NULL) : NULL;
    return text_one_line(built ? built : near ? near : path);
}

static char *path_of_name(const char *name, const char *sweep, const char *results) {
    if (g_str_has_prefix(name, IN_RESULTS))
        return g_build_filename(results, name + strlen(IN_RESULTS), NULL);
    return *name == '/' || !sweep ? g_strdup(name) : g_build_filename(sweep, name, NULL);
}

static enum entry_kind kind_of(enum trace_kind kind) {
    switch (kind) {
    case TRACE_PROGRAM:
        return ENTRY_PROGRAM;
    case TRACE_LIBRARY_LINKED:
        return ENTRY_LIBRARY;
    case TRACE_LIBRARY_OPENED:
        return ENTRY_PLUGIN;
    case TRACE_READ:
        return ENTRY_INPUT;
    case TRACE_WRITTEN:
        return ENTRY_WRITTEN;
    }
    return ENTRY_KIND_COUNT;
}

/* Python reads only DIR/__pycache__/NAME.cpython-311.pyc, as long as DIR/NAME.py is unchanged. */
static char *source_of(const char *path, enum entry_kind kind) {
    static const char cache[] = "/__pycache__/";
    const char *at = kind == ENTRY_INPUT ? strstr(path, cache) : NULL;
    if (!at)
        return g_strdup(path);
    const char *name = at + strlen(cache);
    return g_strdup_printf("%.*s/%.*s.py", (int)(at - path), path, (int)strcspn(name, "."), name);
}

/* Hidden folders hold the state of tools, such as .git, and so does Python's cache. */
static bool is_users_small_file(const char *name, const char *path, const char *results) {
    const GRegex *hidden = text_regex("(^|/)(\\.[^./][^/]*|__pycache__)/", G_REGEX_RAW);
    struct stat about;
    return !g_regex_match(hidden, name, 0, NULL) && !trace_is_system(path) &&
           (!files_below(path, results) || g_str_has_prefix(name, IN_RESULTS)) &&
           stat(path, &about) == 0 && S_ISREG(about.st_mode) && about.st_size <= LARGEST_SOURCE;
}

/* Where git keeps what a name such as HEAD stands for. */
static bool is_git_reference(const char *path) {
    return g_regex_match_simple("/\\.git/(HEAD|packed-refs|refs/.*)$", path, G_REGEX_RAW, 0);
}

struct manifest *manifest_of_trace(const GString *trace, const struct point *point,
                                   const char *results, bool with_references) {
    enum { MOST_FILES = 1000 }; /* that were opened; each is looked at again for every launch */
    struct manifest *manifest = manifest_create();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    unsigned files = 0;
    for (const char *at = trace->str; at < trace->str + trace->len; at += strlen(at) + 1) {
        const enum entry_kind kind = kind_of((enum trace_kind) * at);
        const bool was_opened = kind == ENTRY_INPUT || kind == ENTRY_WRITTEN;
        if (kind == ENTRY_KIND_COUNT || at[1] != '/' || (was_opened && files == MOST_FILES) ||
            !g_hash_table_add(seen, (gpointer)at))
            continue;
        g_autofree char *path = source_of(at + 1, kind);
        g_autofree char *name = manifest_name_of_path(path, point, results);
        if (!name || (was_opened && !is_users_small_file(name, path, results) &&
                      !(with_references && is_git_reference(path))))
            continue;
        files += was_opened;
        manifest_set(manifest, (struct manifest_entry){kind, name, "", path, .is_traced = true});
    }
    manifest_set(manifest, TRACE_ENTRY);
    return manifest;
}

struct manifest *manifest_traced_part(const struct manifest *stored, const struct point *point,
                                      const char *results) {
    struct manifest *manifest = manifest_create();
    for (guint i = 0; stored && i < stored->entries->len; i++) {
        struct manifest_entry entry = *(const struct manifest_entry *)stored->entries->pdata[i];
        if (!entry.is_traced)
            continue;
        g_autofree char *path = path_of_name(entry.name, point->keys.sweep_dir, results);
        entry.path = entry.kind == ENTRY_TRACE ? NULL : path;
        manifest_set(manifest, entry);
    }
    return manifest;
}
