/* What goes into a launch. */
#include "jobs/workloads/ingredients.h"

#include "common/files.h"
#include "common/results/results.h"
#include "common/trace.h"
#include "jobs/system/spawn.h"
#include "jobs/workloads/command_line.h"
#include "jobs/workloads/placeholders.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void ingredient_clear(struct ingredient *ingredient) {
    g_free(ingredient->subject);
    g_free(ingredient->path);
    g_free(ingredient->text);
}

GArray *ingredients_create(void) {
    GArray *ingredients = g_array_new(false, false, sizeof(struct ingredient));
    g_array_set_clear_func(ingredients, (GDestroyNotify)ingredient_clear);
    return ingredients;
}

void ingredients_add_text(GArray *ingredients, const char *subject, const char *text) {
    if (!text)
        return;
    const struct ingredient ingredient = {g_strdup(subject), NULL, g_strdup(text), false};
    g_array_append_val(ingredients, ingredient);
}

/* Results lie beside the inputs, where a pattern such as * finds them. */
static bool is_results(const char *folder) {
    g_autofree char *catalogue = g_build_filename(folder, "catalogue.csv", NULL);
    return results_exist(folder) && access(catalogue, F_OK) == 0;
}

bool ingredients_add_file(GArray *ingredients, const char *kind, const char *name,
                          const char *path) {
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        const struct ingredient ingredient = {g_strconcat(kind, " ", name, NULL), g_strdup(path),
                                              NULL, g_str_equal(kind, "program")};
        g_array_append_val(ingredients, ingredient);
        return true;
    }
    g_autoptr(GPtrArray) inside =
        g_str_equal(kind, "input") && !is_results(path) ? files_list(path, "", NULL) : NULL;
    for (guint i = 0; inside && i < inside->len; i++) {
        g_autofree char *longer = g_strconcat(name, strrchr(inside->pdata[i], '/'), NULL);
        ingredients_add_file(ingredients, kind, longer, inside->pdata[i]);
    }
    return inside && inside->len;
}

/* A path without the part that moves with the study. */
static char *portable(const char *path, const struct keys *keys, const struct places *places) {
    const char *build = places->build_dir, *sweep = keys->sweep_dir;
    if (build && g_str_has_prefix(path, build))
        return g_strconcat("builds", strrchr(build, '/'), path + strlen(build), NULL);
    const bool is_inside = sweep && g_str_has_prefix(path, sweep) && path[strlen(sweep)] == '/';
    return g_strdup(is_inside ? path + strlen(sweep) + 1 : path);
}

static bool is_wrapper(const char *program) {
    static const char *const wrappers[] = {"env",     "nice",     "ionice", "chrt", "numactl",
                                           "taskset", "setarch",  "stdbuf", "time", "timeout",
                                           "perf",    "valgrind", NULL};
    g_autofree char *name = g_path_get_basename(program);
    name[strcspn(name, "0123456789.")] = '\0';
    return g_strv_contains(wrappers, name);
}

static bool add_program(GArray *ingredients, const char *line, const char *word, const char *path,
                        const struct keys *keys, const struct places *places) {
    const char *workdir = keys->workdir, *modules = keys->modules;
    g_autofree char *where = workdir ? placeholders_fill_known(workdir, keys, NULL) : NULL;
    g_autofree char *shown = strstr(line, word) ? g_strdup(word) : portable(word, keys, places);
    g_autofree char *name = g_strconcat(shown, where ? " in " : "", where ? where : "",
                                        modules ? " with " : NULL, modules, NULL);
    return ingredients_add_file(ingredients, "program", name, path);
}

/* Any other argument may be a file that the program writes. */
static void add_step(GArray *ingredients, const char *key, char **words, const struct keys *keys,
                     const struct places *places, const char *const *environment) {
    g_autofree char *folder = placeholders_workdir(keys, places);
    bool wants_script = false;
    for (char **word = words; word && *word; word++) {
        if (wants_script && (strcmp(*word, "-c") == 0 || strcmp(*word, "-m") == 0))
            return; /* the script is no file */
        g_autofree char *path = wants_script ? g_canonicalize_filename(*word, folder)
                                             : spawn_find_program(*word, environment, folder);
        const bool is_program = path && (wants_script || access(path, X_OK) == 0);
        if (!(is_program &&
              add_program(ingredients, keys_get(keys, key), *word, path, keys, places)) &&
            word != words)
            continue;
        if (wants_script || !(is_wrapper(*word) || trace_is_interpreter(*word)))
            return;
        wants_script = trace_is_interpreter(*word);
    }
}

void ingredients_add_programs(GArray *ingredients, const char *key, const struct keys *keys,
                              const struct places *places, const char *const *environment) {
    g_autoptr(GPtrArray) steps =
        keys_get(keys, key) ? command_line_steps(key, keys, places, NULL) : NULL;
    for (guint i = 0; steps && i < steps->len; i++)
        add_step(ingredients, key, steps->pdata[i], keys, places, environment);
}

/* The list of what a pattern matches counts too, or a file could come and go unseen. */
static void add_matches(GArray *ingredients, const char *key, const char *pattern,
                        const struct keys *keys, const struct places *places) {
    g_autoptr(GPtrArray) paths = placeholders_glob(pattern, keys->sweep_dir, keys, places, NULL);
    const guint first = ingredients->len;
    for (guint i = 0; paths && i < paths->len; i++) {
        g_autofree char *name = portable(paths->pdata[i], keys, places);
        ingredients_add_file(ingredients, "input", name, paths->pdata[i]);
    }
    if (ingredients->len == first && keys->prepare)
        return; /* which may yet write it */
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = first; i < ingredients->len; i++)
        g_string_append(names,
                        g_array_index(ingredients, struct ingredient, i).subject + strlen("input"));
    g_autofree char *filled = placeholders_fill_known(pattern, keys, places);
    g_autofree char *shown = portable(filled, keys, places);
    g_autofree char *subject = g_strconcat("list of files under ", key, " = ", shown, NULL);
    ingredients_add_text(ingredients, subject, names->len ? names->str + 1 : "empty");
}

static void add_patterns(GArray *ingredients, const char *key, const char *list,
                         const struct keys *keys, const struct places *places) {
    g_auto(GStrv) patterns = g_strsplit(list ? list : "", ",", -1);
    for (char **pattern = patterns; *pattern; pattern++)
        add_matches(ingredients, key, *pattern, keys, places);
}

/* Takes the path, which may be NULL. */
static void add_input(GArray *ingredients, char *path, const struct keys *keys,
                      const struct places *places) {
    g_autofree char *name = path ? portable(path, keys, places) : NULL;
    if (path)
        ingredients_add_file(ingredients, "input", name, path);
    g_free(path);
}

/* What `prepare` copies or compiles is new at each launch, so its sources count instead. A large
 * file may well be an old output that it is to remove, and is not worth reading. */
static void add_sources(GArray *ingredients, const struct keys *keys, const struct places *places) {
    enum { LARGEST_SOURCE = 16 << 20 };
    g_auto(GStrv) words = command_line_words("prepare", keys, places, NULL);
    g_autofree char *folder = placeholders_workdir(keys, places);
    for (char **word = words ? words + 1 : NULL; word && *word; word++) {
        g_autofree char *path = g_canonicalize_filename(*word, folder);
        struct stat about;
        if (stat(path, &about) == 0 && S_ISREG(about.st_mode) && about.st_size > 0 &&
            about.st_size <= LARGEST_SOURCE && !files_below(path, "/sys"))
            add_input(ingredients, g_steal_pointer(&path), keys, places);
    }
}

void ingredients_add_inputs(GArray *ingredients, const struct keys *keys,
                            const struct places *places) {
    if (keys->prepare)
        add_sources(ingredients, keys, places);
    if (keys->stdin_file)
        add_input(ingredients, placeholders_stdin(keys, places, NULL), keys, places);
    for (struct key key = {0}; keys_next_in(keys, FAMILY_TEMPLATE, &key);)
        add_input(ingredients, placeholders_path(key.text, keys->sweep_dir, keys, places, NULL),
                  keys, places);
    add_patterns(ingredients, "files", keys->files, keys, places);
    add_patterns(ingredients, "watch", keys->watch, keys, places);
}
