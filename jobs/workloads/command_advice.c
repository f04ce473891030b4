/* What is valid in a sweep of the user's own program, but hardly what its author meant. */
#include "jobs/workloads/command_advice.h"

#include "common/model/derive.h"
#include "jobs/system/spawn.h"
#include "jobs/workloads/command_line.h"
#include "jobs/workloads/placeholders.h"

#include <string.h>
#include <unistd.h>

G_GNUC_PRINTF(3, 4) static void add(GArray *advice, const char *key, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const struct advice one = {key, g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    g_array_append_val(advice, one);
}

bool command_uses(const struct keys *keys, const char *key) {
    for (struct key each = {0}; keys_next(keys, &each);) {
        const char *text = each.text;
        g_autofree char *path = family_member(FAMILY_TEMPLATE, each.name)
                                    ? placeholders_path(text, keys->sweep_dir, keys, NULL, NULL)
                                    : NULL;
        g_autofree char *template = NULL;
        if (placeholders_name(text, key, keys) ||
            (path && g_file_get_contents(path, &template, NULL, NULL) &&
             placeholders_name(template, key, keys)))
            return true;
    }
    return false;
}

static bool is_in_formula(const struct keys *keys, const char *key) {
    for (struct key formula = {0}; keys_next_in(keys, FAMILY_DERIVE, &formula);)
        if (strstr(formula.text, key_without_param(key)))
            return true;
    return false;
}

static bool depends_on(const struct keys *keys, const char *key, unsigned depth) {
    for (struct key formula = {0}; depth && keys_next_in(keys, FAMILY_DERIVE, &formula);)
        if (strstr(formula.text, key_without_param(key)) && !g_str_equal(formula.member, key) &&
            depends_on(keys, formula.member, depth - 1))
            return true;
    return command_uses(keys, key);
}

bool command_depends_on(const struct keys *keys, const char *key) {
    enum { DEEPEST = 4 };
    return depends_on(keys, key, DEEPEST);
}

bool command_computes_with(const struct keys *keys, const char *key) {
    const char *const conditions[] = {keys->require, keys->exclude, keys->baseline};
    for (size_t i = 0; i < G_N_ELEMENTS(conditions); i++)
        if (conditions[i] && strstr(conditions[i], key_without_param(key)))
            return true;
    return is_in_formula(keys, key);
}

bool command_varies(const struct experiment *experiment, const char *key) {
    const struct point *first = experiment->points->pdata[0];
    for (guint i = 1; i < experiment->points->len; i++) {
        const struct point *point = experiment->points->pdata[i];
        if (g_strcmp0(record_get(point->request, key), record_get(first->request, key)) != 0)
            return true;
    }
    return false;
}

/* A key that is zipped with others may be there only to name their steps. */
static void tell_unused_keys(const struct experiment *experiment, GArray *advice) {
    static const char *const plain[] = {"size", "steps", "seed", KEY_NAME(variant), NULL};
    const struct point *first = experiment->points->pdata[0];
    const char *zip = first->keys.zip;
    for (size_t i = 0; i < record_size(first->request); i++) {
        const char *key = record_name_at(first->request, i);
        const bool is_param = family_member(FAMILY_PARAM, key);
        if ((is_param || g_strv_contains(plain, key)) && !(zip && strstr(zip, key)) &&
            command_varies(experiment, key) && !command_uses(&first->keys, key) &&
            !is_in_formula(&first->keys, key))
            add(advice, key,
                "nothing uses %s, so its points are all the same; write {%s} in the command", key,
                key_without_param(key));
    }
}

static char *find_unquoted(const char *line, const char *regex) {
    g_autofree char *skipping =
        g_strconcat("(?:'[^']*'|\"(?:\\\\.|[^\"])*\"|\\\\.)(*SKIP)(*FAIL)|", regex, NULL);
    g_autoptr(GRegex) form = g_regex_new(skipping, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(form, line, 0, &match) ? g_match_info_fetch(match, 0) : NULL;
}

/* Operators, substitutions, wildcards, and a step that starts with one of the shell's own words. */
static void tell_shell_syntax(const struct keys *keys, const char *key, GArray *advice) {
    g_autoptr(GString) line = g_string_new(keys_get(keys, key));
    if (!g_str_equal(key, KEY_NAME(command)))
        g_string_replace(line, " && ", "\n", 0);
    g_autofree char *argument = find_unquoted(
        line->str,
        "(?<=\\s)\\d?[|&<>]+|&&|;(?=\\s)|\\$[({]?[A-Za-z_]\\w*[)}]?|(?<=[\\s/])\\*[\\w.]*");
    g_autofree char *start = find_unquoted(
        line->str, "(?m)^ *\\K(?:(?:cd|export|source|module|ulimit|\\.)(?= )|\\w+=\\S*)");
    if (start || argument)
        add(advice, key, "no shell runs %s, so \"%s\" is %s; for a shell, write %s = sh -c '...'",
            key, start ? start : argument, start ? "taken for a program" : "only an argument", key);
}

/* No error, since it may be built before a job starts, and the other points can run anyway. */
static void tell_missing_programs(const struct experiment *experiment, const char *key,
                                  const char *const *environment, GArray *advice) {
    enum { TOLD = 3 };
    const struct keys *first = &((const struct point *)experiment->points->pdata[0])->keys;
    if (!keys_get(first, key) || first->modules || keys_member(first, FAMILY_ENV, "PATH"))
        return;
    const bool is_build = g_str_equal(key, KEY_NAME(build));
    const bool may_appear =
        !is_build && (first->build || first->prepare || placeholders_has_inputs(first));
    const char *package = first->package;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0, told = 0; i < experiment->points->len && told < TOLD; i++) {
        const struct point *point = experiment->points->pdata[i];
        g_autofree char *folder =
            is_build ? g_strdup(point->keys.sweep_dir) : placeholders_workdir(&point->keys, NULL);
        g_auto(GStrv) words =
            command_line_words(keys_get(&point->keys, key), &point->keys, NULL, NULL);
        if (!words || (may_appear && strchr(words[0], '/')) ||
            !g_hash_table_add(seen, g_strconcat(folder, "\n", words[0], NULL)))
            continue;
        g_autofree char *path = spawn_find_program(words[0], environment, folder);
        if (path && access(path, X_OK) == 0)
            continue;
        told++;
        if (package)
            add(advice, key, "there is no program %s; install the package %s, or load its module",
                words[0], package);
        else
            add(advice, key, "there is no program %s to run in %s", words[0], folder);
    }
}

void command_advise(const struct experiment *experiment, const char *const *environment,
                    GArray *advice) {
    static const char *const commands[] = {KEY_NAME(build), KEY_NAME(prepare), KEY_NAME(command)};
    const struct point *first = experiment->points->pdata[0];
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        tell_shell_syntax(&first->keys, commands[i], advice);
        tell_missing_programs(experiment, commands[i], environment, advice);
    }
    tell_unused_keys(experiment, advice);
    if (keys_has(&first->keys, &first->keys.stop_after) && keys_profiles(&first->keys, 1))
        add(advice, KEY_NAME(profile),
            "profiles run to their end in spite of stop_after, since the profiler writes its "
            "figures only then; for a cheap one, profile an experiment with fewer steps");
    if (first->keys.ceiling && !point_defines(first, "bytes"))
        add(advice, KEY_NAME(ceiling),
            "the ceiling needs the bytes that the command moves; set extract.bytes or "
            "derive.bytes");
}
