/* The entries that follow from a point's keys. Stored results hold their names, so those can never
 * be spelled in another way. */
#include "jobs/manifest/manifest.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/files.h"
#include "common/model/derive.h"
#include "common/number.h"
#include "common/trace.h"
#include "jobs/system/spawn.h"
#include "jobs/workloads/command_advice.h"
#include "jobs/workloads/command_line.h"
#include "jobs/workloads/inputs.h"
#include "jobs/workloads/workloads.h"

struct listing {
    struct manifest *manifest;
    const struct keys *keys;
    const struct places *places;
    const char *workdir;
    const char *const *environment;
};

static void add_text(const struct listing *listing, enum entry_kind kind, const char *name,
                     const char *text) {
    manifest_set(listing->manifest, (struct manifest_entry){kind, name, .value = text});
}

/* Returns whether there is such a file. */
static bool add_file(const struct listing *listing, enum entry_kind kind, const char *name,
                     const char *path) {
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return false;
    manifest_set(listing->manifest, (struct manifest_entry){kind, name, .path = path});
    return true;
}

/* A path without the part that moves with the study. */
static char *portable(const struct listing *listing, const char *path) {
    const char *build = listing->places->build_dir;
    if (build && g_str_has_prefix(path, build))
        return g_strconcat("builds", strrchr(build, '/'), path + strlen(build), NULL);
    const char *inside = files_below(path, listing->keys->sweep_dir);
    return g_strdup(inside ? inside : path);
}

/* a/sweep.ini and b/sweep.ini both get results/sweep, and the same command line in each would be
 * the same point. So such a folder records whose it is, as seen from the current one, which holds
 * for a copy of the whole study too. A folder that lies elsewhere than in ./results was chosen by
 * the user, for whichever sweeps; and a sweep that is kept in the results is always theirs. */
static void add_folder(const struct listing *listing, const struct point *point,
                       const char *results) {
    const char *sweep = point->keys.sweep_dir, *command = point->keys.command;
    g_autofree char *parent = g_path_get_dirname(results);
    if (!sweep || !point_runs_users_program(point) || files_below(sweep, results) ||
        !files_are_one(parent, "results"))
        return;
    g_autofree char *here = g_get_current_dir();
    const char *relative = g_str_equal(sweep, here) ? "." : files_below(sweep, here);
    add_text(listing, ENTRY_FOLDER, command ? command : point->experiment->workload,
             relative ? relative : sweep);
}

/* Programs */

/* The same word is another program in another `workdir`, or under other modules. */
static bool add_program(const struct listing *listing, const char *word, const char *workdir,
                        const char *path) {
    const char *modules = listing->keys->modules;
    g_autofree char *where = workdir ? placeholders_fill_known(workdir, listing->keys, NULL) : NULL;
    g_autofree char *name = g_strconcat(word, where ? " in " : "", where ? where : "",
                                        modules ? " with " : NULL, modules, NULL);
    return add_file(listing, ENTRY_PROGRAM, name, path);
}

static bool is_wrapper(const char *program) {
    static const char *const wrappers[] = {"env",     "nice",     "ionice", "chrt", "numactl",
                                           "taskset", "setarch",  "stdbuf", "time", "timeout",
                                           "perf",    "valgrind", NULL};
    g_autofree char *name = g_path_get_basename(program);
    name[strcspn(name, "0123456789.")] = '\0';
    return g_strv_contains(wrappers, name);
}

static void add_image(const struct listing *listing, const char *line, char *const *words) {
    for (words = trace_container_words(words); words && *words; words++) {
        g_autofree char *path = g_canonicalize_filename(*words, listing->workdir);
        g_autofree char *shown =
            strstr(line, *words) ? g_strdup(*words) : portable(listing, *words);
        if (files_start_with(path, TRACE_IMAGE_START))
            add_program(listing, shown, listing->keys->workdir, path);
    }
}

/* The program that these words of a line start, and what that runs if it is a known wrapper or an
 * interpreter. Any other argument may be a file that the program writes. */
static void add_step(const struct listing *listing, const char *line, char **words) {
    bool wants_script = false;
    for (char **word = words; word && *word; word++) {
        if (wants_script && (strcmp(*word, "-c") == 0 || strcmp(*word, "-m") == 0))
            return; /* the script is no file */
        g_autofree char *path =
            wants_script ? g_canonicalize_filename(*word, listing->workdir)
                         : spawn_find_program(*word, listing->environment, listing->workdir);
        g_autofree char *shown = strstr(line, *word) ? g_strdup(*word) : portable(listing, *word);
        const bool is_program = path && (wants_script || access(path, X_OK) == 0) &&
                                add_program(listing, shown, listing->keys->workdir, path);
        if (!is_program && word != words)
            continue;
        add_image(listing, line, word);
        if (wants_script || !(is_wrapper(*word) || trace_is_interpreter(*word)))
            return;
        wants_script = trace_is_interpreter(*word);
    }
}

/* How the time and the answer are read must not change for launches whose output was not kept. */
static void add_rule(const struct listing *listing, const char *metric, const char *fallback) {
    static const enum family families[] = {FAMILY_UNIT, FAMILY_REDUCE, FAMILY_FROM};
    const struct keys *keys = listing->keys;
    const char *regex = keys_member(keys, FAMILY_EXTRACT, metric);
    g_autoptr(GString) text = g_string_new(regex ? regex : fallback);
    for (size_t i = 0; regex && i < G_N_ELEMENTS(families); i++) {
        g_autofree char *key = family_key(families[i], metric);
        if (keys_get(keys, key))
            g_string_append_printf(text, " with %s = %s", key, keys_get(keys, key));
    }
    g_autofree char *name = g_strconcat(metric, " of ", keys->command, NULL);
    if (text->len)
        add_text(listing, ENTRY_EXTRACT, name, text->str);
}

static void add_command(const struct listing *listing, const struct point *point) {
    const struct keys *keys = listing->keys;
    g_auto(GStrv) words = command_line_words(keys->command, keys, listing->places, NULL);
    add_step(listing, keys->command, words);
    g_autoptr(GPtrArray) steps =
        keys->prepare ? command_line_steps(keys->prepare, keys, listing->places, NULL) : NULL;
    for (guint i = 0; steps && i < steps->len; i++)
        add_step(listing, keys->prepare, steps->pdata[i]);
    add_rule(listing, METRIC_TIME, "wall time");
    add_rule(listing, "checksum", NULL);

    /* What is derived from keys alone may be an argument, and is no part of the point's id. */
    g_autoptr(GArray) numbers = derive_from_keys(keys, NULL);
    for (guint i = 0; i < numbers->len; i++) {
        const struct named_number *number = &g_array_index(numbers, struct named_number, i);
        g_autofree char *name = g_strconcat(number->name, " of point ", point->id, NULL);
        if (command_uses(keys, number->name))
            add_text(listing, ENTRY_DERIVE, name, number_real(number->value).text);
    }
}

/* Inputs */

/* Adds a file, or all in a folder. The path may be NULL. `names` gets their names, and may be too.
 */
static void add_input(const struct listing *listing, const char *path, GString *names) {
    g_autoptr(GArray) inputs = path ? inputs_walk(path) : NULL;
    g_autofree char *root = path ? portable(listing, path) : NULL;
    for (guint i = 0; inputs && i < inputs->len; i++) {
        const struct input *input = &g_array_index(inputs, struct input, i);
        if (!S_ISREG(input->about.st_mode))
            continue;
        g_autofree char *name = g_strconcat(root, input->path + strlen(path), NULL);
        manifest_set(listing->manifest,
                     (struct manifest_entry){ENTRY_INPUT, name, .path = input->path});
        if (names)
            g_string_append_printf(names, " %s", name);
    }
}

/* The list of what a pattern matches counts too, or a file could come and go unseen. */
static void add_patterns(const struct listing *listing, const char *key, const char *list) {
    const struct keys *keys = listing->keys;
    g_auto(GStrv) patterns = g_strsplit(list ? list : "", ",", -1);
    for (char **pattern = patterns; *pattern; pattern++) {
        g_autoptr(GPtrArray) paths =
            placeholders_glob(*pattern, keys->sweep_dir, keys, listing->places, NULL);
        g_autoptr(GString) names = g_string_new(NULL);
        for (guint i = 0; paths && i < paths->len; i++)
            add_input(listing, paths->pdata[i], names);
        if (!names->len && keys->prepare)
            continue; /* which may yet write it */
        g_autofree char *filled = placeholders_fill_known(*pattern, keys, listing->places);
        g_autofree char *shown = portable(listing, filled);
        g_autofree char *name = g_strconcat(key, " = ", shown, NULL);
        add_text(listing, ENTRY_FILE_LIST, name, names->len ? names->str + 1 : "empty");
    }
}

/* What `prepare` copies or compiles is new at each launch, so its sources count instead. A large
 * file may well be an old output that it is to remove, and is not worth reading. */
static void add_sources(const struct listing *listing) {
    const struct keys *keys = listing->keys;
    g_auto(GStrv) words = command_line_words(keys->prepare, keys, listing->places, NULL);
    for (char **word = words ? words + 1 : NULL; word && *word; word++) {
        g_autofree char *path = g_canonicalize_filename(*word, listing->workdir);
        struct stat about;
        if (stat(path, &about) == 0 && S_ISREG(about.st_mode) && about.st_size > 0 &&
            about.st_size <= LARGEST_SOURCE && !files_below(path, "/sys"))
            add_input(listing, path, NULL);
    }
}

static void add_inputs(const struct listing *listing) {
    const struct keys *keys = listing->keys;
    if (keys->prepare)
        add_sources(listing);
    g_autofree char *input =
        keys->stdin_file ? placeholders_stdin(keys, listing->places, NULL) : NULL;
    add_input(listing, input, NULL);
    for (struct key key = {0}; keys_next_in(keys, FAMILY_TEMPLATE, &key);) {
        g_autofree char *template =
            placeholders_path(key.text, keys->sweep_dir, keys, listing->places, NULL);
        add_input(listing, template, NULL);
    }
    add_patterns(listing, KEY_NAME(files), keys->files);
    add_patterns(listing, KEY_NAME(watch), keys->watch);
}

struct manifest *manifest_of_keys(const struct point *point, const char *results,
                                  const char *const *environment) {
    const struct keys *keys = &point->keys;
    const struct workload *workload = workload_of(point);
    g_autoptr(Places) places = places_create(point, results, 0);
    g_autofree char *workdir = placeholders_workdir(keys, places);
    g_autofree char *driver = workload->driver_path ? workload->driver_path(point) : NULL;
    const struct listing listing = {manifest_create(), keys, places, workdir, environment};
    add_folder(&listing, point, results);
    if (driver)
        add_program(&listing, keys->driver_path ? keys->driver_path : strrchr(driver, '/') + 1,
                    NULL, driver);
    else
        add_command(&listing, point);
    add_inputs(&listing);
    return listing.manifest;
}
