/* The entries that a trace gives. A file's name is relative to the sweep file's folder, or to the
 * results, where it can be, so that a study can be moved. */
#include "jobs/manifest/manifest.h"

#include <stdlib.h>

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

/* NULL for a file that does not count. What lies in a launch's own folder was staged from inputs
 * that count already. Nor do /proc and /dev mean the same to us as to the launch. */
static char *name_of_path(const char *traced, const char *sweep, const char *results) {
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

struct manifest *manifest_of_trace(const GString *trace, const struct point *point,
                                   const char *results) {
    struct manifest *manifest = manifest_create();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (const char *at = trace->str; at < trace->str + trace->len; at += strlen(at) + 1) {
        const enum entry_kind kind = *at == TRACE_PROGRAM          ? ENTRY_PROGRAM
                                     : *at == TRACE_LIBRARY_LINKED ? ENTRY_LIBRARY
                                     : *at == TRACE_LIBRARY_OPENED ? ENTRY_PLUGIN
                                                                   : ENTRY_KIND_COUNT;
        if (kind == ENTRY_KIND_COUNT || at[1] != '/' || !g_hash_table_add(seen, (gpointer)at))
            continue;
        g_autofree char *name = name_of_path(at + 1, point->keys.sweep_dir, results);
        if (name)
            manifest_set(manifest,
                         (struct manifest_entry){kind, name, .path = at + 1, .is_traced = true});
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
