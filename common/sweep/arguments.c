/* The command line of a program that runs one point. */
#include "common/sweep/arguments.h"

#include <string.h>

#include "common/error.h"
#include "common/keys.h"
#include "common/sweep/ini.h"
#include "common/sweep/values.h"

struct argument_reader {
    const struct option_spec *const *tables;
    const char *workload; /* NULL in a program that is no driver */
    uint64_t max_cores;
    struct record *values;
};

static bool take_entry(const struct argument_reader *reader, const struct ini_entry *entry,
                       GError **error) {
    const struct option_spec *known = options_find_key(reader->tables, entry->key);
    if (!known) {
        g_autofree char *hint = options_suggest(reader->tables, entry->key);
        return bad_input(error, "%s: unknown key \"%s\"%s%s%s", entry->place, entry->key,
                         reader->workload ? " for workload " : "",
                         reader->workload ? reader->workload : "", hint);
    }
    /* One point has no lists, so typed text is taken as it stands, commas and all. */
    struct option_spec spec = *known;
    if (spec.type == OPTION_TEXT && entry->source == INI_TYPED)
        spec.shape = SHAPE_RAW;
    const bool counts_cores = /* and not GPUs */
        spec.role == ROLE_RESOURCE && spec.type == OPTION_COUNT && !spec.yields;
    const uint64_t max = counts_cores ? reader->max_cores : 0;
    g_autoptr(GPtrArray) values = values_expand(&spec, entry, max, error);
    if (!values)
        return false;
    if (values->len > 1)
        return bad_input(error,
                         "%s: %s has %u values, but this runs one point; choose one with "
                         "%s=VALUE, or sweep them with `shoal run`",
                         entry->place, entry->key, values->len, entry->key);
    if (values->len)
        record_set(reader->values, entry->key, values->pdata[0]);
    return true;
}

static struct ini_section *read_typed(const char *const *arguments, GError **error) {
    g_autoptr(IniSection) typed = ini_section_create("", INI_COMMAND_LINE);
    for (; *arguments; arguments++) {
        g_auto(GStrv) parts = g_strsplit(*arguments, "=", 2);
        if (g_strv_length(parts) != 2) {
            bad_input(error, "expected key=value, not \"%s\"; see --help", *arguments);
            return NULL;
        }
        if (!ini_set(typed, parts[0], parts[1], INI_COMMAND_LINE, INI_TYPED, error))
            return NULL;
    }
    return g_steal_pointer(&typed);
}

/* Layers are the command line, the section and the defaults: the first that has a key wins. Keys
 * of the defaults may be meant for other workloads. */
enum { LAYER_TYPED, LAYER_SECTION, LAYER_DEFAULTS, LAYERS };

static const struct ini_entry *winner(const struct ini_section *const *layers, const char *key) {
    for (size_t i = 0; i < LAYERS; i++)
        if (layers[i] && ini_get(layers[i], key))
            return ini_get(layers[i], key);
    return NULL;
}

static struct record *take_layers(struct argument_reader reader,
                                  const struct ini_section *const *layers, GError **error) {
    g_autoptr(Record) values = reader.values = record_create();
    for (size_t i = 0; i < LAYERS; i++) {
        for (guint j = 0; layers[i] && j < layers[i]->entries->len; j++) {
            const struct ini_entry *entry = layers[i]->entries->pdata[j];
            const bool is_others = !options_find_key(reader.tables, entry->key) &&
                                   (i == LAYER_DEFAULTS ||
                                    (i == LAYER_SECTION && options_find(sweep_keys, entry->key)));
            if (!is_others && entry == winner(layers, entry->key) &&
                !take_entry(&reader, entry, error))
                return NULL;
        }
    }
    if (layers[LAYER_SECTION] && !record_get(values, KEY_NAME(experiment)))
        record_set(values, KEY_NAME(experiment), layers[LAYER_SECTION]->name);
    options_fill_defaults(reader.tables, values);
    return g_steal_pointer(&values);
}

struct record *arguments_parse(const char *const *arguments,
                               const struct option_spec *const *tables, GError **error) {
    g_autoptr(IniSection) typed = read_typed(arguments, error);
    const struct ini_section *const layers[LAYERS] = {typed};
    return typed ? take_layers((struct argument_reader){.tables = tables}, layers, error) : NULL;
}

/* A section that names no workload, nor inherits one, may be run by any driver. */
static bool is_for(const struct ini *ini, const struct ini_section *section, const char *workload) {
    const struct ini_section *const layers[LAYERS] = {NULL, section, ini->defaults};
    const struct ini_entry *entry = winner(layers, KEY_NAME(workload));
    g_autoptr(GPtrArray) names =
        entry ? values_expand(options_find(sweep_keys, KEY_NAME(workload)), entry, 0, NULL) : NULL;
    /* A driver that is named by its path may be called anything. */
    return !entry || (names && (strchr(names->pdata[0], '/') ||
                                g_ascii_strcasecmp(names->pdata[0], workload) == 0));
}

static bool choose_section(const struct ini *ini, const char *path, const char *name,
                           const char *workload, const struct ini_section **chosen,
                           GError **error) {
    if (name && !(*chosen = ini_need_experiment(ini, name, error)))
        return false;
    for (guint i = 0; !name && i < ini->experiments->len; i++) {
        const struct ini_section *section = ini->experiments->pdata[i];
        if (!is_for(ini, section, workload))
            continue;
        if (*chosen)
            return bad_input(error, "%s has several experiments; name one after it, such as %s",
                             path, (*chosen)->name);
        *chosen = section;
    }
    if ((!*chosen && ini->experiments->len) || !is_for(ini, *chosen, workload))
        return bad_input(error, "%s: no such experiment of workload %s", path, workload);
    return true;
}

struct record *arguments_parse_point(const char *const *arguments, const char *workload,
                                     const struct option_spec *const *tables, uint64_t max_cores,
                                     GError **error) {
    const char *path = *arguments && arguments_is_file(*arguments) ? *arguments++ : NULL;
    const char *name = path && *arguments && !strchr(*arguments, '=') ? *arguments++ : NULL;
    g_autoptr(Ini) ini = path ? ini_read(path, error) : ini_create();
    g_autoptr(IniSection) typed = ini ? read_typed(arguments, error) : NULL;
    const struct ini_section *section = NULL;
    if (!typed || !choose_section(ini, path, name, workload, &section, error))
        return NULL;
    const struct ini_section *const layers[LAYERS] = {typed, section, ini->defaults};
    return take_layers((struct argument_reader){tables, workload, max_cores, NULL}, layers, error);
}

bool arguments_is_file(const char *argument) {
    return !strchr(argument, '=') || g_file_test(argument, G_FILE_TEST_IS_REGULAR);
}

bool arguments_ask_for_help(const char *const *arguments) {
    return g_strv_contains(arguments, "--help") || g_strv_contains(arguments, "-h");
}
