#include "jobs/actions/suite.h"

#include "common/files.h"
#include "common/sweep/ini.h"
#include "common/table/writers.h"
#include "common/text.h"
#include "jobs/status/status.h"
#include "jobs/store/folder.h"
#include "jobs/system/guard.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

void suite_clear(struct suite *suite) {
    g_clear_pointer(&suite->sweeps, g_ptr_array_unref);
    g_clear_pointer(&suite->folders, g_ptr_array_unref);
}

/* ---- Which sweeps ---- */

static void note_sources(const struct ini_section *section, const char *path,
                         GHashTable *included) {
    for (guint i = 0; section && i < section->entries->len; i++) {
        const char *place = ((const struct ini_entry *)section->entries->pdata[i])->place;
        g_autofree char *file = g_strndup(place, (size_t)(strrchr(place, ':') - place));
        if (!files_are_one(file, path))
            g_hash_table_add(included, g_canonicalize_filename(file, NULL));
    }
}

/* Its files, but for the list of machines and those that another includes. */
static bool add_folder(GPtrArray *sweeps, const char *folder, GError **error) {
    g_autoptr(GPtrArray) paths = files_list(folder, ".ini", error);
    g_autoptr(GHashTable) included = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; paths && i < paths->len; i++) {
        g_autoptr(Ini) ini = ini_read(paths->pdata[i], NULL);
        note_sources(ini ? ini->defaults : NULL, paths->pdata[i], included);
        note_sources(ini ? ini->slurm : NULL, paths->pdata[i], included);
        for (guint s = 0; ini && s < ini->experiments->len + ini->charts->len; s++)
            note_sources(s < ini->charts->len ? ini->charts->pdata[s]
                                              : ini->experiments->pdata[s - ini->charts->len],
                         paths->pdata[i], included);
    }
    const guint before = sweeps->len;
    for (guint i = 0; paths && i < paths->len; i++) {
        g_autofree char *whole = g_canonicalize_filename(paths->pdata[i], NULL);
        if (!g_str_has_suffix(whole, "/machines.ini") && !g_hash_table_contains(included, whole))
            g_ptr_array_add(sweeps, g_strdup(paths->pdata[i]));
    }
    return paths &&
           (sweeps->len > before ||
            bad_input(error, "%s holds no sweep file, whose name would end in .ini", folder));
}

static char *results_of(const char *sweep, const char *results) {
    g_autofree char *name = g_path_get_basename(sweep);
    if (g_str_has_suffix(name, ".ini"))
        name[strlen(name) - strlen(".ini")] = '\0';
    return g_build_filename(results ? results : "results", name, NULL);
}

static bool is_file_operand(const char *operand) {
    return !strchr(operand, '=') || g_file_test(operand, G_FILE_TEST_EXISTS);
}

bool suite_find(struct suite *suite, const char *const *operands, const char *results,
                GError **error) {
    *suite = (struct suite){g_ptr_array_new_with_free_func(g_free),
                            g_ptr_array_new_with_free_func(g_free)};
    bool has_folder = false;
    for (; *operands; operands++) {
        const bool is_folder = g_file_test(*operands, G_FILE_TEST_IS_DIR);
        has_folder |= is_folder;
        if (is_folder && !add_folder(suite->sweeps, *operands, error))
            return false;
        if (!is_folder && is_file_operand(*operands))
            g_ptr_array_add(suite->sweeps, g_strdup(*operands));
    }
    if (suite->sweeps->len == 1 && !has_folder)
        g_ptr_array_set_size(suite->sweeps, 0);
    for (guint i = 0, twin = 0; i < suite->sweeps->len; i++) {
        const char *sweep = suite->sweeps->pdata[i];
        g_autofree char *folder = results_of(sweep, results);
        if (!g_file_test(sweep, G_FILE_TEST_EXISTS))
            return bad_input(
                error, "expected a sweep file or key=value, but there is no file \"%s\"", sweep);
        if (g_ptr_array_find_with_equal_func(suite->folders, folder, g_str_equal, &twin))
            return bad_input(error, "%s and %s would share the results %s; rename one",
                             (const char *)suite->sweeps->pdata[twin], sweep, folder);
        g_ptr_array_add(suite->folders, g_steal_pointer(&folder));
    }
    return !suite->sweeps->len || !results || !results_exist(results) ||
           bad_input(
               error,
               "%s holds the results of one sweep; give several sweeps another folder with -o",
               results);
}

GPtrArray *suite_find_results(const char *const *operands, GError **error) {
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    for (; *operands; operands++) {
        const bool is_above =
            !results_exist(*operands) && g_file_test(*operands, G_FILE_TEST_IS_DIR);
        g_autoptr(GPtrArray) inside =
            is_above ? files_list(*operands, "", error) : g_ptr_array_new();
        g_autoptr(GPtrArray) sweeps = g_ptr_array_new_with_free_func(g_free);
        const guint before = folders->len;
        for (guint i = 0; inside && i < inside->len; i++)
            if (results_exist(inside->pdata[i]) &&
                !strstr(strrchr(inside->pdata[i], '/'), SET_ASIDE_MARK))
                g_ptr_array_add(folders, g_strdup(inside->pdata[i]));
        if (!inside)
            return NULL;
        if (is_above && folders->len == before)
            add_folder(sweeps, *operands, NULL);
        else if (g_str_has_suffix(*operands, ".ini") &&
                 g_file_test(*operands, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(sweeps, g_strdup(*operands));
        for (guint i = 0; i < sweeps->len; i++)
            g_ptr_array_add(folders, results_of(sweeps->pdata[i], NULL));
        if (folders->len == before)
            g_ptr_array_add(folders, g_strdup(*operands));
    }
    return g_steal_pointer(&folders);
}

/* ---- One after the other ---- */

/* A terminal's signals reach the child too. Returns whether there was none. */
static bool await(pid_t child, const sigset_t *signals, int *code) {
    bool goes_on = true;
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t info;
        if (sigwaitinfo(signals, &info) <= 0 || info.si_signo == SIGCHLD)
            continue;
        goes_on = false;
        if (info.si_code == SI_USER)
            kill(child, info.si_signo);
    }
    *code = WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_UNFINISHED;
    return goes_on;
}

bool suite_split(const struct suite *suite, guint *index, int *codes) {
    sigset_t signals = guard_stop_signals(), before;
    sigaddset(&signals, SIGCHLD);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &before);
    bool goes_on = true;
    for (*index = 0; *index < suite->sweeps->len; ++*index) {
        codes[*index] = EXIT_UNFINISHED;
        if (!goes_on)
            continue;
        message("%s== %s", *index ? "\n" : "", (const char *)suite->sweeps->pdata[*index]);
        fflush(NULL);
        const pid_t child = fork();
        if (child == 0) {
            prctl(PR_SET_PDEATHSIG, SIGTERM);
            sigprocmask(SIG_SETMASK, &before, NULL);
            return true;
        }
        if (child < 0)
            message("cannot start a process: %s", g_strerror(errno));
        goes_on = child > 0 && await(child, &signals, &codes[*index]);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return false;
}

int exit_code_worse(int one, int other) {
    return one == EXIT_BAD_INPUT || other == EXIT_BAD_INPUT ? EXIT_BAD_INPUT : MAX(one, other);
}

int suite_summarise(const struct suite *suite, const int *codes, bool has_results) {
    static const char *const words[] = {"fine", "failed", "refused", "not finished"};
    g_autoptr(Table) table = table_create(NULL, NULL);
    table_add_headings(table, "sweep", "outcome", "results", "points", NULL);
    int worst = EXIT_FINE;
    for (guint i = 0; i < suite->sweeps->len; i++) {
        g_autoptr(Results) results = has_results && codes[i] != EXIT_BAD_INPUT
                                         ? results_load(suite->folders->pdata[i], NULL)
                                         : NULL;
        g_autoptr(GArray) states =
            results ? status_of_points(results, results->points, NULL) : NULL;
        g_autofree char *tally = states ? status_short_tally(states) : NULL;
        table_add_text(table, suite->sweeps->pdata[i]);
        table_add_text(table, words[MIN(codes[i], EXIT_UNFINISHED)]);
        table_add_text(table, results ? suite->folders->pdata[i] : NULL);
        table_add_text(table, tally);
        worst = exit_code_worse(worst, codes[i]);
    }
    putchar('\n');
    table_print(table, TABLE_TEXT);
    return worst;
}
