/* Splits a command into words, and fills those in. */
#include "jobs/workloads/command_line.h"

#include "common/error.h"
#include "jobs/system/spawn.h"
#include "jobs/workloads/placeholders.h"

#include <string.h>

/* Whether this word is a placeholder and no more, for one of the keys that `words` names. */
static bool is_several_words(const char *word, const struct keys *keys) {
    const char *list = keys->words;
    g_auto(GStrv) names = g_strsplit(list ? list : "", ",", -1);
    for (char **name = names; *name; name++) {
        g_autofree char *key = placeholders_key(keys, *name);
        if (*word == '{' && strchr(word, '}') == word + strlen(word) - 1 &&
            placeholders_name(word, key, keys))
            return true;
    }
    return false;
}

/* The next word as it was typed, with its quotes; NULL at the end. */
static char *next_typed_word(const char **at) {
    const char *start = *at += strspn(*at, " \t\n");
    for (char quote = 0; **at && (quote || !strchr(" \t\n", **at)); ++*at) {
        if (**at == '\\' && quote != '\'' && (*at)[1])
            ++*at;
        else if (**at == quote)
            quote = '\0';
        else if (!quote && strchr("'\"", **at))
            quote = **at;
    }
    return *at > start ? g_strndup(start, (size_t)(*at - start)) : NULL;
}

/* As in a shell, quotes keep a tilde. */
static bool add_words(GStrvBuilder *words, const char *typed, const struct keys *keys,
                      const struct places *places, GError **error) {
    g_auto(GStrv) word = spawn_split_words(typed, error);
    g_autofree char *filled =
        word ? placeholders_fill_word(*word, *typed == '~', keys, places, error) : NULL;
    if (!filled)
        return false;
    if (!is_several_words(*word, keys)) {
        g_strv_builder_add(words, filled);
        return true;
    }
    g_auto(GStrv) several =
        *g_strstrip(filled) ? spawn_split_words(filled, error) : g_new0(char *, 1);
    for (char **one = several; one && *one; one++)
        g_strv_builder_add(words, *one);
    return several;
}

/* Fills the words from `*at` up to the unquoted word `end`, which may be NULL, and moves past that.
 */
static char **fill_words(const char **at, const char *end, const struct keys *keys,
                         const struct places *places, GError **error) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (;;) {
        g_autofree char *typed = next_typed_word(at);
        if (!typed || g_strcmp0(typed, end) == 0)
            break;
        if (!add_words(words, typed, keys, places, error))
            return NULL;
    }
    g_auto(GStrv) all = g_strv_builder_end(words);
    if (!*all)
        bad_input(error, "one of the commands has no word in it");
    return *all ? g_steal_pointer(&all) : NULL;
}

char **command_line_words(const char *line, const struct keys *keys, const struct places *places,
                          GError **error) {
    return fill_words(&line, NULL, keys, places, error);
}

GPtrArray *command_line_steps(const char *line, const struct keys *keys,
                              const struct places *places, GError **error) {
    g_autoptr(GPtrArray) steps = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    while (*line) {
        char **words = fill_words(&line, "&&", keys, places, error);
        if (!words)
            return NULL;
        g_ptr_array_add(steps, words);
    }
    return g_steal_pointer(&steps);
}
