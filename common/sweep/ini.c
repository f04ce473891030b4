/* A sweep file: its sections and entries, and how they are read. */
#include "common/sweep/ini.h"

#include "common/error.h"
#include "common/text.h"

#include <string.h>

/* ---- Sections and entries ---- */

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
    ini->charts = g_ptr_array_new();
    ini->defaults = add_section(ini, "defaults", INI_COMMAND_LINE);
    ini->slurm = add_section(ini, "slurm", INI_COMMAND_LINE);
    return ini;
}

void ini_destroy(struct ini *ini) {
    if (!ini)
        return;
    g_ptr_array_unref(ini->experiments);
    g_ptr_array_unref(ini->charts);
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
    if (g_ptr_array_find(ini->experiments, section, NULL))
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

char *ini_charts_to_text(const struct ini *ini) {
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < ini->charts->len; i++)
        add_section_text(text, ini->charts->pdata[i]);
    return g_string_free(text, false);
}

char *ini_to_text(const struct ini *ini) {
    GString *text = g_string_new(NULL);
    if (ini->defaults->entries->len)
        add_section_text(text, ini->defaults);
    for (guint i = 0; i < ini->experiments->len; i++)
        add_section_text(text, ini->experiments->pdata[i]);
    if (ini->slurm->entries->len)
        add_section_text(text, ini->slurm);
    for (guint i = 0; i < ini->charts->len; i++)
        add_section_text(text, ini->charts->pdata[i]);
    return g_string_free(text, false);
}

const char *ini_chart_name(const struct ini_section *section) {
    const size_t length = strlen("chart");
    const char *name = section->name;
    return g_ascii_strncasecmp(name, "chart", length) == 0 && g_ascii_isspace(name[length])
               ? name + length + strspn(name + length, " \t")
               : NULL;
}

/* ---- Reading files as people type them ---- */

enum { SIZE_LIMIT = 1 << 20, MOST_FILES = 64 };

/* A file that waits to be read. Includes are read after the file that names them, so that no depth
 * of them needs recursion. */
struct source {
    char *path;
    char *place;                 /* of the `include`; NULL for the sweep file itself */
    struct ini_section *section; /* takes the keys above its first section */
    guint parent;                /* 0 for the sweep file itself */
};

struct reader {
    struct ini *ini;
    GArray *sources; /* struct source; NULL where includes are not allowed */
    guint source;    /* the one being read, from 1 */
    const char *name;
    struct ini_section *section;
};

static struct source *source_at(const struct reader *reader, guint number) {
    return &g_array_index(reader->sources, struct source, number - 1);
}

static bool read_header(struct reader *reader, const char *line, const char *place,
                        GError **error) {
    g_autofree char *header = ini_without_comment(line);
    /* A name may hold what looks like a comment: [run #2]. */
    const char *whole = g_str_has_suffix(header, "]") ? header : line;
    const char *close = strrchr(whole, ']');
    g_autofree char *rest = close ? ini_without_comment(close + 1) : NULL;
    if (!rest || *rest)
        return bad_input(error, "%s: a section's name stands alone in brackets: [name]", place);
    g_autofree char *name = g_strstrip(g_strndup(whole + 1, (size_t)(close - whole - 1)));
    if (!*name)
        return bad_input(error, "%s: the section has no name", place);
    if (g_ascii_strncasecmp(name, "shoal.", strlen("shoal.")) == 0)
        return bad_input(error, "%s: names that start with \"shoal.\" are reserved", place);

    struct ini_section *section = ini_section(reader->ini, name);
    if (section && section->source == reader->source)
        return bad_input(error, "%s: [%s] is given twice, first at %s; join or rename them", place,
                         name, section->place);
    if (!section) {
        section = ini_add_experiment(reader->ini, name, place);
    } else if (section->source == INI_TYPED) {
        g_free(section->place);
        section->place = g_strdup(place);
    }
    section->source = reader->source;
    reader->section = section;
    return true;
}

static bool read_include(struct reader *reader, const char *text, const char *place,
                         GError **error) {
    if (!reader->sources)
        return bad_input(error, "%s: only a file can include another", place);
    if (reader->sources->len == MOST_FILES)
        return bad_input(error, "%s: more than the limit of %d included files", place, MOST_FILES);
    g_autofree char *name = g_strstrip(ini_without_comment(text));
    const size_t length = strlen(name);
    const bool quoted = length >= 2 && strchr("\"'", name[0]) && name[length - 1] == name[0];
    if (quoted)
        name[length - 1] = '\0';
    g_autofree char *folder = g_path_get_dirname(reader->name);
    g_autofree char *path = g_path_is_absolute(name + quoted) || strcmp(folder, ".") == 0
                                ? g_strdup(name + quoted)
                                : g_build_filename(folder, name + quoted, NULL);
    g_autofree char *canonical = g_canonicalize_filename(path, NULL);
    for (guint at = reader->source; at; at = source_at(reader, at)->parent) {
        g_autofree char *other = g_canonicalize_filename(source_at(reader, at)->path, NULL);
        if (strcmp(canonical, other) == 0)
            return bad_input(error, "%s: %s includes itself", place, path);
    }
    const struct source source = {g_steal_pointer(&path), g_strdup(place), reader->section,
                                  reader->source};
    g_array_append_val(reader->sources, source);
    return true;
}

/* A file outranks those that it includes, but of two that stand side by side neither does. */
static bool check_no_rival(const struct reader *reader, const char *key, const char *text,
                           const char *place, GError **error) {
    g_autofree char *name = ini_key(key), *value = g_strstrip(g_strdup(text));
    const struct ini_entry *entry = find(reader->section, name);
    if (!entry || !reader->sources || g_str_equal(entry->text, value))
        return true;
    for (guint at = reader->source; at; at = source_at(reader, at)->parent)
        if (at == entry->source)
            return true;
    return bad_input(error,
                     "%s: %s is also set at %s, in another included file; put each include in a "
                     "[section] of its own, or set %s in the file that includes both",
                     place, name, entry->place, name);
}

static bool read_line(struct reader *reader, char *line, const char *place, GError **error) {
    if (*line == '[')
        return read_header(reader, line, place, error);
    char *sign = strpbrk(line, "=:");
    if (!sign || sign == line) {
        g_autofree char *start = g_utf8_substring(line, 0, MIN(g_utf8_strlen(line, -1), 40));
        g_autofree char *shown = text_one_line(start);
        return bad_input(error, "%s: expected key = value or [section], not \"%s\"", place, shown);
    }
    *sign = '\0';
    if (g_ascii_strcasecmp(g_strchomp(line), "include") == 0)
        return read_include(reader, sign + 1, place, error);
    return check_no_rival(reader, line, sign + 1, place, error) &&
           ini_set(reader->section, line, sign + 1, place, reader->source, error);
}

/* Text copied from a web page or a word processor brings spaces that only look like ours. */
static char *with_plain_spaces(const char *text) {
    static const char no_break_space[] = "\xC2\xA0";
    char *plain = g_strdup(text), *to = plain;
    for (const char *from = text; *from; from++) {
        if (strncmp(from, no_break_space, 2) == 0) {
            from++;
            *to++ = ' ';
        } else {
            *to++ = *from;
        }
    }
    *to = '\0';
    return plain;
}

static bool read_text(struct reader *reader, const char *text, GError **error) {
    g_autofree char *copy = with_plain_spaces(text);
    size_t number = 1;
    for (char *line = copy, *next = NULL; *line; line = next, number++) {
        char *end = line + strcspn(line, "\r\n");
        next = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        g_strstrip(line);
        if (!*line || *line == ';' || *line == '#')
            continue;
        g_autofree char *place = g_strdup_printf("%s:%zu", reader->name, number);
        if (!read_line(reader, line, place, error))
            return false;
    }
    return true;
}

/* Without `y` such a section stays an experiment, as it was before there were charts. */
static struct ini *with_charts_apart(struct ini *ini) {
    for (guint i = 0; i < ini->experiments->len;)
        if (ini_chart_name(ini->experiments->pdata[i]) && find(ini->experiments->pdata[i], "y"))
            g_ptr_array_add(ini->charts, g_ptr_array_steal_index(ini->experiments, i));
        else
            i++;
    return ini;
}

static void source_clear(struct source *source) {
    g_free(source->path);
    g_free(source->place);
}

struct ini *ini_read(const char *path, GError **error) {
    g_autoptr(Ini) ini = ini_create();
    g_autoptr(GArray) sources = g_array_new(false, false, sizeof(struct source));
    g_array_set_clear_func(sources, (GDestroyNotify)source_clear);
    const struct source first = {g_strdup(path), NULL, ini->defaults, 0};
    g_array_append_val(sources, first);

    struct reader reader = {.ini = ini, .sources = sources};
    size_t total = 0;
    for (reader.source = 1; reader.source <= sources->len; reader.source++) {
        const struct source source = *source_at(&reader, reader.source);
        g_autofree char *text = text_read_file(source.path, SIZE_LIMIT, error);
        if (text && (total += strlen(text)) > SIZE_LIMIT)
            bad_input(error, "with %s the sweep is larger than the limit of 1 MiB", source.path);
        if (!text || total > SIZE_LIMIT) {
            if (source.place)
                g_prefix_error(error, "%s: ", source.place);
            return NULL;
        }
        reader.name = source.path;
        reader.section = source.section;
        if (!read_text(&reader, text, error))
            return NULL;
    }
    return with_charts_apart(g_steal_pointer(&ini));
}

struct ini *ini_parse(const char *name, const char *text, GError **error) {
    g_autoptr(Ini) ini = ini_create();
    struct reader reader = {.ini = ini, .source = 1, .name = name, .section = ini->defaults};
    return read_text(&reader, text, error) ? with_charts_apart(g_steal_pointer(&ini)) : NULL;
}
