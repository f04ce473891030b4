/* The programs and libraries that a launch really started. */
#include "jobs/store/started.h"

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

char *started_subject(const char *entry, struct roots roots) {
    const char *kind = *entry == TRACE_PROGRAM          ? "program "
                       : *entry == TRACE_LIBRARY_LINKED ? "library "
                       : *entry == TRACE_LIBRARY_OPENED ? "plug-in "
                                                        : NULL;
    if (!kind || entry[1] != '/')
        return NULL;
    g_autofree char *path = without_dots(entry + 1);
    const char *built = files_below(path, roots.results), *near = files_below(path, roots.sweep);
    g_autofree char *real_sweep =
        roots.sweep && !near && !trace_is_system(path) ? realpath(roots.sweep, NULL) : NULL;
    near = near ? near : files_below(path, real_sweep);
    const bool is_built = built && g_str_has_prefix(built, "builds/");
    /* What lies in a launch's own folder was staged from inputs that count already. Nor do /proc
     * and /dev mean the same to us as to the launch. */
    if ((built && g_str_has_prefix(built, "output/")) || files_below(path, "/proc") ||
        files_below(path, "/dev/fd") || g_str_has_prefix(path, "/dev/std"))
        return NULL;
    g_autofree char *subject = is_built ? g_strconcat(kind, IN_RESULTS, built, NULL)
                                        : g_strconcat(kind, near ? near : path, NULL);
    return text_one_line(subject);
}

static const char *name_in(const char *subject) {
    return strchr(subject, ' ') ? strchr(subject, ' ') + 1 : subject;
}

char *started_path(const char *subject, struct roots roots) {
    const char *name = name_in(subject);
    if (g_str_has_prefix(name, IN_RESULTS))
        return g_build_filename(roots.results, name + strlen(IN_RESULTS), NULL);
    return *name == '/' || !roots.sweep ? g_strdup(name)
                                        : g_build_filename(roots.sweep, name, NULL);
}

/* The first subject of a kind whose content is nowhere in `others`, and that is the user's own. */
static const char *only_in(const struct record *files, const struct record *others,
                           const char *kind) {
    for (size_t i = 0; i < record_size(files); i++) {
        const char *subject = record_name_at(files, i);
        bool is_shared = !g_str_has_prefix(subject, kind) || trace_is_system(name_in(subject));
        for (size_t j = 0; !is_shared && j < record_size(others); j++)
            is_shared = strcmp(record_value_at(files, i), record_value_at(others, j)) == 0;
        if (!is_shared)
            return subject;
    }
    return NULL;
}

/* A file of the same name in another folder, such as the system's own; or NULL. */
static const char *namesake(const char *subject, const struct record *others) {
    g_autofree char *name = g_path_get_basename(name_in(subject));
    for (size_t i = 0; i < record_size(others); i++) {
        g_autofree char *other = g_path_get_basename(name_in(record_name_at(others, i)));
        if (strcmp(name, other) == 0)
            return record_name_at(others, i);
    }
    return NULL;
}

static char *replacement(const char *old, const char *new) {
    return g_strdup_printf("The %s has taken the place of %s", new, name_in(old));
}

/* A script may start a program only at times, to make its input for one, and that brings libraries
 * along. Plug-ins vary with a node's hardware. So a file that merely comes or goes counts only if
 * it is a library of the same programs. */
char *started_difference(const struct record *before, const struct record *now) {
    static const char *const kinds[] = {"program ", "plug-in ", "library "};
    const char *gone = NULL, *come = NULL;
    bool same_programs = true;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        gone = only_in(before, now, kinds[i]);
        come = only_in(now, before, kinds[i]);
        const char *successor = gone ? namesake(gone, now) : NULL;
        const char *predecessor = come ? namesake(come, before) : NULL;
        if (successor || predecessor)
            return successor ? replacement(gone, successor) : replacement(predecessor, come);
        if (i == 0 && gone && come)
            return replacement(gone, come);
        same_programs &= i > 0 || (!gone && !come);
    }
    return same_programs && (gone || come)
               ? g_strdup_printf(come ? "The %s has come into use" : "The %s has gone out of use",
                                 come ? come : gone)
               : NULL;
}
