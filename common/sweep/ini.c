/* The sections and keys of a sweep, however they got there. */
#include "common/sweep/ini.h"

#include <string.h>

#include "common/error.h"
#include "common/text.h"

static void entry_destroy(struct ini_entry *entry) {
    g_free(entry->key);
    g_free(entry->text);
    g_free(entry->place);
    g_free(entry);
}

struct ini_section *ini_section_create(const char *name, const char *place) {
    struct ini_section *section = g_new(struct ini_section, 1);
    *section =
        (struct ini_section){g_strdup(name), g_strdup(place),
                             g_ptr_array_new_with_free_func((GDestroyNotify)entry_destroy), 0};
    return section;
}

void ini_section_destroy(struct ini_section *section) {
    if (!section)
        return;
    g_free(section->name);
    g_free(section->place);
    g_ptr_array_unref(section->entries);
    g_free(section);
}

static struct ini_section *add_section(struct ini *ini, const char *name, const char *place) {
    struct ini_section *section = ini_section_create(name, place);
    g_hash_table_insert(ini->by_name, g_ascii_strdown(name, -1), section);
    return section;
}

struct ini *ini_create(void) {
    struct ini *ini = g_new(struct ini, 1);
    ini->by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)ini_section_destroy);
    ini->experiments = g_ptr_array_new();
    ini->defaults = add_section(ini, "defaults", INI_COMMAND_LINE);
    ini->slurm = add_section(ini, "slurm", INI_COMMAND_LINE);
    return ini;
}

void ini_destroy(struct ini *ini) {
    if (!ini)
        return;
    g_ptr_array_unref(ini->experiments);
    g_hash_table_unref(ini->by_name);
    g_free(ini);
}

struct ini_section *ini_section(const struct ini *ini, const char *name) {
    g_autofree char *lower = g_ascii_strdown(name, -1);
    return g_hash_table_lookup(ini->by_name, lower);
}

struct ini_section *ini_add_experiment(struct ini *ini, const char *name, const char *place) {
    struct ini_section *section = add_section(ini, name, place);
    g_ptr_array_add(ini->experiments, section);
    return section;
}

struct ini_section *ini_need_experiment(const struct ini *ini, const char *name, GError **error) {
    struct ini_section *section = ini_section(ini, name);
    if (section && section != ini->defaults && section != ini->slurm)
        return section;
    g_autofree const char **names = g_new0(const char *, ini->experiments->len + 1);
    for (guint i = 0; i < ini->experiments->len; i++) {
        const struct ini_section *experiment = ini->experiments->pdata[i];
        names[i] = experiment->name;
    }
    g_autofree char *hint = text_suggest(name, names);
    bad_input(error, "the sweep has no experiment [%s]%s", name, hint);
    return NULL;
}

static struct ini_entry *find(const struct ini_section *section, const char *key) {
    for (guint i = 0; i < section->entries->len; i++) {
        struct ini_entry *entry = section->entries->pdata[i];
        if (strcmp(entry->key, key) == 0)
            return entry;
    }
    return NULL;
}

const struct ini_entry *ini_get(const struct ini_section *section, const char *key) {
    return find(section, key);
}

bool ini_set(struct ini_section *section, const char *key, const char *text, const char *place,
             guint source, GError **error) {
    enum { MOST_KEYS = 256 };
    g_autofree char *name = ini_key(key);
    struct ini_entry *entry = find(section, name);
    if (entry && entry->source == source)
        return source == INI_TYPED
                   ? bad_input(error, "%s: %s is given twice; write a list as %s=a,b", place, name,
                               name)
                   : bad_input(error, "%s: %s is given twice, first at %s; keep one", place, name,
                               entry->place);
    if (entry && entry->source < source)
        return true;
    if (!entry && section->entries->len == MOST_KEYS)
        return bad_input(error, "%s: more than the limit of %d keys in one section", place,
                         MOST_KEYS);
    if (!entry) {
        entry = g_new0(struct ini_entry, 1);
        entry->key = g_steal_pointer(&name);
        g_ptr_array_add(section->entries, entry);
    }
    g_free(entry->text);
    g_free(entry->place);
    entry->text = g_strstrip(g_strdup(text));
    entry->place = g_strdup(place);
    entry->source = source;
    return true;
}

char *ini_key(const char *typed) {
    char *key = g_strstrip(g_strdup(typed));
    for (char *at = key; *at; at++) {
        *at = g_ascii_tolower(*at);
        if (*at == '.' && (g_str_has_prefix(key, "env.") || g_str_has_prefix(key, "param.") ||
                           g_str_has_prefix(key, "template.")))
            break;
    }
    return key;
}

/* A mark inside a word is text (C#, a;b), and so is one that may be meant to part numbers. */
static bool starts_comment(const char *text, const char *at) {
    if (*at != ';' && *at != '#')
        return false;
    if (at == text || g_ascii_isspace(at[-1]) || !at[1])
        return true;
    return *at == ';' && g_ascii_isspace(at[1]) && !g_ascii_isdigit(at[1 + strspn(at + 1, " \t")]);
}

char *ini_without_comment(const char *text) {
    const char *at = text;
    for (; *at && !starts_comment(text, at); at++) {
        const bool opens = (*at == '"' || *at == '\'') && (at == text || strchr(" \t,=", at[-1]));
        const char *close = opens ? strchr(at + 1, *at) : NULL;
        if (close)
            at = close;
    }
    return g_strchomp(g_strndup(text, (size_t)(at - text)));
}

static void add_section_text(GString *text, const struct ini_section *section) {
    g_string_append_printf(text, "%s[%s]\n", text->len ? "\n" : "", section->name);
    for (guint i = 0; i < section->entries->len; i++) {
        const struct ini_entry *entry = section->entries->pdata[i];
        g_string_append_printf(text, "%s = %s\n", entry->key, entry->text);
    }
}

char *ini_to_text(const struct ini *ini) {
    GString *text = g_string_new(NULL);
    if (ini->defaults->entries->len)
        add_section_text(text, ini->defaults);
    for (guint i = 0; i < ini->experiments->len; i++)
        add_section_text(text, ini->experiments->pdata[i]);
    if (ini->slurm->entries->len)
        add_section_text(text, ini->slurm);
    return g_string_free(text, false);
}
