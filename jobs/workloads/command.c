/* The user's own program as a workload: its keys, and the command line of a point. */
#include "jobs/workloads/command.h"

#include <string.h>

#include "common/error.h"
#include "common/sweep/ini.h"
#include "common/text.h"
#include "jobs/system/spawn.h"
#include "jobs/workloads/extract.h"

static const struct option_spec keys[] = {
    {"command", OPTION_TEXT, ROLE_PROBLEM, SHAPE_RAW,
     .help = "the program and its arguments, with {key} placeholders; no shell runs it"},
    {"parallel", OPTION_CHOICE, ROLE_METHOD, .fallback = "serial",
     .choices = "serial|openmp|mpi|hybrid", .help = "what the program uses"},
    {"variant", OPTION_TEXT, ROLE_METHOD, .help = "a free name for a way to the same answer"},
    {"size", OPTION_COUNT, ROLE_PROBLEM, .help = "the size of the problem"},
    {"steps", OPTION_COUNT, ROLE_PROBLEM, .help = "its length"},
    {"seed", OPTION_COUNT, ROLE_PROBLEM, .help = "its random seed"},
    {"param.", OPTION_TEXT, ROLE_PROBLEM, .help = "a key of your own, {NAME} in the command"},
    {"methods", OPTION_TEXT, ROLE_MEASURING, SHAPE_LIST,
     .help = "those of the param and env keys and workdir that must not change the answer"},
    {"extract.", OPTION_TEXT, ROLE_MEASURING, SHAPE_RAW,
     .help = "a regex whose group gives seconds, checksum, work, ranks or a metric"},
    {"tolerance", OPTION_REAL, ROLE_MEASURING, SHAPE_SINGLE,
     .help = "compare checksums as numbers, within this share of the largest"},
    {"workdir", OPTION_TEXT, ROLE_PROBLEM,
     .help = "where the command runs; the sweep file's folder unless set"},
    {0},
};

struct description *command_describe(void) {
    struct description *description = description_create(COMMAND_WORKLOAD, "your own program", "");
    description_add_options(description, keys);
    return description;
}

bool command_is(const struct experiment *experiment) {
    return strcmp(experiment->workload, COMMAND_WORKLOAD) == 0;
}

char *command_key(const struct record *values, const char *name) {
    g_autofree char *param = g_strconcat("param.", name, NULL);
    return record_get(values, param) ? g_steal_pointer(&param) : ini_key(name);
}

static char *suggest(const struct record *values, const char *name) {
    g_autofree const char **names = g_new0(const char *, record_size(values) + 2);
    names[0] = "launch_dir";
    for (size_t i = 0; i < record_size(values); i++) {
        const char *key = record_name_at(values, i);
        names[i + 1] = key + (g_str_has_prefix(key, "param.") ? strlen("param.") : 0);
    }
    return text_suggest(name, names);
}

/* The length of the name in "{name}", or 0 if these braces are the program's own: {print $1}. */
static size_t placeholder_length(const char *at) {
    if (*at != '{' || !(g_ascii_isalpha(at[1]) || at[1] == '_' || at[1] & 0x80))
        return 0;
    size_t length = 0;
    while (g_ascii_isalnum(at[1 + length]) || at[1 + length] & 0x80 ||
           (at[1 + length] && strchr("_.-", at[1 + length])))
        length++;
    return at[1 + length] == '}' ? length : 0;
}

static char *fill(const char *word, const struct record *values, const struct record *launch,
                  GError **error) {
    g_autoptr(GString) filled = g_string_new(NULL);
    for (const char *at = word; *at;) {
        const size_t escaped = *at == '{' ? placeholder_length(at + 1) : 0;
        if (escaped && at[escaped + 3] == '}') {
            g_string_append_len(filled, at + 1, (gssize)escaped + 2);
            at += escaped + 4;
            continue;
        }
        const size_t length = at > word && at[-1] == '$' ? 0 : placeholder_length(at);
        if (!length) {
            g_string_append_c(filled, *at++);
            continue;
        }
        g_autofree char *name = g_strndup(at + 1, length);
        g_autofree char *key = command_key(values, name);
        const char *value = record_get(values, strcmp(key, "workdir") == 0 ? COMMAND_FOLDER : key);
        if (!value && (strcmp(key, "launch_dir") == 0 || strcmp(key, "round") == 0))
            value = launch ? record_get(launch, key) : "";
        if (!value) {
            g_autofree char *hint = options_find(keys, key) ? g_strdup("") : suggest(values, name);
            bad_input(error, "{%s} is no key that this experiment sets ({{%s}} gives the braces)%s",
                      name, name, hint);
            return NULL;
        }
        g_string_append(filled, value);
        at += length + 2;
    }
    return g_string_free(g_steal_pointer(&filled), false);
}

char **command_words(const struct record *values, const struct record *launch, GError **error) {
    g_auto(GStrv) words = spawn_split_words(record_get(values, "command"), error);
    for (char **word = words; word && *word; word++) {
        char *filled = fill(*word, values, launch, error);
        if (!filled)
            return NULL;
        g_free(*word);
        *word = filled;
    }
    return g_steal_pointer(&words);
}

static bool check_methods(const struct record *values, GError **error) {
    g_auto(GStrv) names = g_strsplit(record_get(values, "methods"), ",", -1);
    for (char **name = names; *name; name++) {
        g_autofree char *key = command_key(values, *name);
        if (!record_get(values, key)) {
            g_autofree char *hint = suggest(values, *name);
            return bad_input(error, "methods names \"%s\", which this experiment does not set%s",
                             *name, hint);
        }
    }
    return true;
}

bool command_check(const char *key, const struct record *values, GError **error) {
    if (strcmp(key, "command") == 0) {
        g_auto(GStrv) words = command_words(values, NULL, error);
        return words;
    }
    if (strcmp(key, "methods") == 0)
        return check_methods(values, error);
    if (strcmp(key, "workdir") == 0 &&
        !g_file_test(record_get(values, COMMAND_FOLDER), G_FILE_TEST_IS_DIR))
        return bad_input(error, "workdir %s is no folder", record_get(values, COMMAND_FOLDER));
    return !extract_name(key) || extract_check(key, values, error);
}
