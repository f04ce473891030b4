/* What a user starts from: the list of workloads and keys, a copy of a shipped sweep, and a
 * folder for a kernel of their own. */
#include "jobs/actions/actions.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "common/embedded.h"
#include "common/error.h"
#include "common/files.h"
#include "common/keys.h"
#include "common/model/metric.h"
#include "common/results/own_charts.h"
#include "common/text.h"
#include "jobs/slurm/settings.h"
#include "jobs/workloads/workloads.h"

/* ---- shoal list ---- */

static void print_markdown(const struct description *description) {
    printf("## Workload `%s`\n\n%c%s.\n\n", description_workload(description),
           g_ascii_toupper(*description_summary(description)),
           description_summary(description) + 1);
    options_print_markdown(description_keys(description), stdout);
    g_autoptr(GArray) own = g_array_new(true, true, sizeof(struct option_spec));
    for (const struct option_spec *spec = description_metrics(description); spec->name; spec++)
        if (!options_find(standard_metrics, spec->name))
            g_array_append_vals(own, spec, 1);
    if (own->len) {
        printf("\nIt also measures:\n\n");
        options_print_markdown(&g_array_index(own, struct option_spec, 0), stdout);
    }
}

static void print_shared_keys(bool is_markdown) {
    static const struct {
        const char *title;
        const struct option_spec *table;
    } parts[] = {{"Keys of every workload", launch_keys},
                 {"Keys of a sweep", sweep_keys},
                 {"Keys of [slurm]", slurm_keys},
                 {"Keys of [chart NAME]", chart_keys},
                 {"What Shoal itself measures", standard_metrics}};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        printf(is_markdown ? "\n## %s\n\n" : "\n%s:\n", parts[i].title);
        (is_markdown ? options_print_markdown : options_print_help)(parts[i].table, stdout);
    }
}

int action_list(const char *const *workloads, bool is_markdown) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) descriptions =
        *workloads ? g_ptr_array_new_with_free_func((GDestroyNotify)description_destroy)
                   : workloads_describe_all();
    for (const char *const *name = workloads; *name; name++) {
        g_ptr_array_add(descriptions, workload_describe(*name, NULL, &error));
        if (error)
            return error_report(error);
    }
    if (is_markdown)
        puts("# Keys\n\n"
             "Every key, as `shoal list` prints it; `make docs` writes this page. "
             "[Sweep files](sweeps.md) gives the\n"
             "syntax, and [Results](results.md#running-again) the roles. "
             "A key can be swept unless its values\n"
             "say otherwise.\n");
    for (guint i = 0; i < descriptions->len; i++) {
        if (i)
            putchar('\n');
        if (is_markdown)
            print_markdown(descriptions->pdata[i]);
        else
            description_print_help(descriptions->pdata[i], stdout);
    }
    print_shared_keys(is_markdown);
    return EXIT_FINE;
}

/* ---- shoal init ---- */

#define FOLDER "configs/"
#define RECIPES FOLDER "recipes/"
#define EXAMPLES "examples/"
#define KERNEL_FOLDER EXAMPLES "kernel/"
#define SUFFIX ".ini"

static char *without_suffix(const char *name) {
    return g_strndup(name, strlen(name) - (g_str_has_suffix(name, SUFFIX) ? strlen(SUFFIX) : 0));
}

char **shipped_sweep_names(void) {
    GPtrArray *names = g_ptr_array_new();
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        if (g_str_has_prefix(file->path, FOLDER) && g_str_has_suffix(file->path, SUFFIX))
            g_ptr_array_add(names, without_suffix(strrchr(file->path, '/') + 1));
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(names, false);
}

static const char *shipped_text(const char *name) {
    g_autofree char *bare = without_suffix(name);
    g_autofree char *path = g_strconcat(FOLDER, bare, SUFFIX, NULL);
    g_autofree char *recipe = g_strconcat(RECIPES, bare, SUFFIX, NULL);
    return embedded_text(path) ? embedded_text(path) : embedded_text(recipe);
}

static bool write_new(const char *path, const char *text, GError **error) {
    FILE *file = fopen(path, "wx");
    if (!file && errno == EEXIST)
        return bad_input(error, "%s is there already, and is left as it is; choose another name",
                         path);
    const bool written = file && fputs(text, file) >= 0;
    return (file && fclose(file) == 0 && written) ||
           bad_input(error, "cannot write %s: %s", path, g_strerror(errno));
}

/* The inputs that a recipe names go beside it. One that is there already may have been edited. */
static bool write_inputs(const char *sweep, const char *text, GError **error) {
    g_autofree char *folder = g_path_get_dirname(sweep);
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        const char *name = strrchr(file->path, '/') + 1;
        g_autofree char *home = g_strndup(file->path, (size_t)(name - file->path));
        if (!(g_str_equal(home, RECIPES) || g_str_equal(home, EXAMPLES)) || !strstr(text, name))
            continue;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        const bool is_there = g_file_test(path, G_FILE_TEST_EXISTS);
        if (!is_there && !write_new(path, file->text, error))
            return false;
        message(is_there ? "Its input %s is there already, and is left as it is."
                         : "Wrote its input %s.",
                path);
    }
    return true;
}

bool action_init_sweep(const char *name, const char *from, GError **error) {
    g_autofree char *bare = without_suffix(name);
    g_autofree char *base = g_path_get_basename(bare);
    const char *source = from ? from : shipped_text(base) ? base : "ocean-strong";
    if (!shipped_text(source)) {
        g_auto(GStrv) shipped = shipped_sweep_names();
        g_autofree char *hint = text_suggest(source, (const char *const *)shipped);
        return bad_input(error, "no shipped sweep is called \"%s\"%s", source, hint);
    }
    g_autofree char *path = g_strconcat(bare, SUFFIX, NULL);
    if (!write_new(path, shipped_text(source), error))
        return false;
    message(
        "Wrote %s, a copy of the shipped sweep %s. Edit it, then `shoal plan` or `shoal run` it.",
        path, source);
    return write_inputs(path, shipped_text(source), error);
}

/* The name becomes that of a workload, of a program and of make's target. */
static bool check_kernel_name(const char *name, GError **error) {
    static const char alphabet[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-";
    static const char *const taken[] = {"all",      "build", "clean",    "command", "results",
                                        "variants", "FORCE", "Makefile", NULL};
    if (!g_ascii_isalpha(name[0]) || name[strspn(name, alphabet)])
        return bad_input(error, "shoal init: a kernel's name starts with a letter, and has only "
                                "letters, digits, - and _");
    return !g_strv_contains(taken, name) ||
           bad_input(error, "shoal init: \"%s\" has another meaning there; choose another name",
                     name);
}

/* Where this Shoal's shoal.pc lies, as a word for the shell in a Makefile. */
static char *quoted_pkgconfig_folder(void) {
    g_autofree char *beside = files_beside_program("../lib/pkgconfig");
    g_autofree char *folder = g_canonicalize_filename(beside, NULL);
    g_autofree char *quoted = g_shell_quote(folder);
    GString *word = g_string_new(strchr(folder, '\n') ? "''" : quoted);
    g_string_replace(word, "$", "$$", 0);
    g_string_replace(word, "#", "\\#", 0);
    return g_string_free(word, false);
}

static bool write_kernel_file(const char *folder, const char *name,
                              const struct embedded_file *file, GError **error) {
    g_autofree char *pkgconfig = quoted_pkgconfig_folder();
    g_autoptr(GString) text = g_string_new(file->text);
    g_autoptr(GString) relative = g_string_new(file->path + strlen(KERNEL_FOLDER));
    g_string_replace(relative, "KERNEL", name, 0);
    g_string_replace(text, "KERNEL", name, 0);
    g_string_replace(text, "'/usr/local/lib/pkgconfig'", pkgconfig, 0);
    g_autofree char *path = g_build_filename(folder, relative->str, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    return files_make_folder(parent, error) && write_new(path, text->str, error);
}

bool action_init_kernel(const char *folder, GError **error) {
    g_autofree char *name = g_path_get_basename(folder);
    if (!check_kernel_name(name, error))
        return false;
    if (g_file_test(folder, G_FILE_TEST_EXISTS))
        return bad_input(error, "%s is there already, and is left as it is; choose another name",
                         folder);
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        if (g_str_has_prefix(file->path, KERNEL_FOLDER) &&
            !write_kernel_file(folder, name, file, error))
            return false;
    g_autofree char *quoted = g_shell_quote(folder);
    message("Wrote the folder %s, with a driver, two variants and a sweep. Next:\n"
            "  cd %s && make && shoal run %s.ini",
            folder, strcmp(folder, name) == 0 ? name : quoted, name);
    return true;
}
