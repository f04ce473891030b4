#include "jobs/plan/commits.h"

#include "common/error.h"
#include "common/text.h"
#include "jobs/system/process.h"

char *commits_range(const char *text) {
    return text_capture("^commits\\( *([^-\\s]\\S*\\.\\.[^-\\s]\\S*) *\\)\\s*(?:[;#].*)?$", text);
}

static char **ask_git(const char *folder, const char *flag, const char *revisions, GError **error) {
    const char *const arguments[] = {"git", "rev-list", "--first-parent", flag, revisions,
                                     "--",  NULL};
    g_autoptr(Process) git = process_run(
        &(struct process_request){.arguments = arguments, .folder = folder, .keeps_all = true});
    if (process_succeeded(git))
        return g_strsplit(g_strchomp(git->out->str), "\n", -1);
    g_autofree char *cause = process_cause(git);
    bad_input(error, "git cannot list %s: %s", revisions, cause);
    return NULL;
}

GPtrArray *commits_list(const char *range, const char *folder, GError **error) {
    enum { DIGITS = 10 };
    g_autofree char *from = g_strndup(range, (size_t)(strstr(range, "..") - range));
    g_auto(GStrv) later = ask_git(folder, "--reverse", range, error);
    g_auto(GStrv) first = later ? ask_git(folder, "--max-count=1", from, error) : NULL;
    g_auto(GStrv) count = first && *first ? ask_git(folder, "--count", from, error) : NULL;
    if (!count || !*later) {
        if (count || (first && !*first))
            bad_input(error, "there is no commit in %s; write the older one first", range);
        return NULL;
    }
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    guint64 number = g_ascii_strtoull(*count, NULL, 10);
    text_note(names, "%" G_GUINT64_FORMAT "-g%.*s", number, DIGITS, *first);
    for (char **commit = later; *commit; commit++)
        text_note(names, "%" G_GUINT64_FORMAT "-g%.*s", ++number, DIGITS, *commit);
    return names;
}
