/* Fills in placeholders. */
#include "jobs/workloads/placeholders.h"

#include "common/error.h"
#include "common/model/derive.h"
#include "common/number.h"
#include "common/sweep/ini.h"
#include "common/text.h"
#include "jobs/workloads/workload.h"

#include <errno.h>
#include <glob.h>
#include <string.h>
#include <sys/stat.h>

enum { LARGEST_TEMPLATE = 16 << 20 };

enum manner { STRICT, LENIENT, AS_PATTERN };

char *placeholders_key(const struct record *values, const char *name) {
    g_autofree char *param = g_strconcat("param.", name, NULL);
    return record_get(values, param) ? g_steal_pointer(&param) : ini_key(name);
}

/* A point of format 1 has only `folder`, where its workdir led. */
const char *placeholders_sweep_dir(const struct record *values) {
    const char *folder = record_get(values, SWEEP_DIR);
    return folder ? folder : record_get(values, "folder");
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

/* Copies text up to the next placeholder, and returns that one's name; NULL at the end. */
static char *next_name(const char *text, const char **at, GString *copy) {
    while (**at) {
        const size_t escaped = **at == '{' ? placeholder_length(*at + 1) : 0;
        const size_t length = *at > text && (*at)[-1] == '$' ? 0 : placeholder_length(*at);
        if (escaped && (*at)[escaped + 3] == '}') {
            g_string_append_len(copy, *at + 1, (gssize)escaped + 2);
            *at += escaped + 4;
        } else if (length) {
            *at += length + 2;
            return g_strndup(*at - length - 1, length);
        } else {
            g_string_append_c(copy, *(*at)++);
        }
    }
    return NULL;
}

bool placeholders_name(const char *text, const char *key, const struct record *values) {
    g_autoptr(GString) passed = g_string_new(NULL);
    for (const char *at = text; at;) {
        g_autofree char *name = next_name(text, &at, passed);
        g_autofree char *found = name ? placeholders_key(values, name) : NULL;
        if (!found || g_str_equal(found, key))
            return found;
    }
    return false;
}

static bool refuse(const char *name, const char *key, const struct record *values, GError **error) {
    static const char *const optional[] = {"size", "steps", "seed", "variant", "label", NULL};
    if (g_str_equal(key, "build_dir"))
        return bad_input(error, "{build_dir} needs a line such as build = make OUT={build_dir}");
    g_autofree const char **names = g_new0(const char *, record_size(values) + 3);
    names[0] = "launch_dir";
    names[1] = "build_dir";
    for (size_t i = 0; i < record_size(values); i++) {
        const char *known = record_name_at(values, i);
        const bool is_short =
            g_str_has_prefix(known, "param.") || g_str_has_prefix(known, DERIVE_PREFIX);
        names[i + 2] = is_short ? strchr(known, '.') + 1 : known;
    }
    g_autofree char *hint =
        g_strv_contains(optional, key) ? g_strdup("") : text_suggest(name, names);
    return bad_input(error, "{%s} is no key that this experiment sets ({{%s}} gives the braces)%s",
                     name, name, hint);
}

static void refuse_formula(const char *name, const struct scope *keys, GError **error) {
    g_autofree char *key = g_strconcat(DERIVE_PREFIX, name, NULL);
    g_autoptr(Expression) formula = expression_parse_formula(record_get(keys->keys, key), error);
    g_autofree char *known = formula ? expression_describe_values(formula, keys) : NULL;
    if (known)
        bad_input(error,
                  "{%s} has no value before a launch (%s); its formula may use only keys that this "
                  "experiment sets",
                  name, known);
}

static char *derived_value(const char *key, const struct record *values, GError **error) {
    g_autoptr(GError) fault = NULL;
    g_autoptr(GArray) numbers = derive_from_keys(values, &fault);
    for (guint i = 0; i < numbers->len; i++) {
        const struct named_number *number = &g_array_index(numbers, struct named_number, i);
        if (g_str_equal(number->name, key))
            return g_strdup(number_real(number->value).text);
    }
    if (fault)
        g_propagate_error(error, g_steal_pointer(&fault));
    else
        refuse_formula(
            key, &(struct scope){values, NULL, (struct named_number *)numbers->data, numbers->len},
            error);
    return NULL;
}

/* {folder} is its older name. Within `workdir` itself, neither can stand for it. */
static bool names_workdir(const char *key, const struct record *values) {
    const char *workdir = record_get(values, "workdir");
    return (g_str_equal(key, "workdir") || g_str_equal(key, "folder")) &&
           !placeholders_name(workdir, "workdir", values) &&
           !placeholders_name(workdir, "folder", values);
}

static char *value_of(const char *name, const struct record *values, const struct record *places,
                      GError **error) {
    g_autofree char *key = placeholders_key(values, name);
    g_autofree char *formula = g_strconcat(DERIVE_PREFIX, key, NULL);
    const bool is_place = g_str_equal(key, "launch_dir") || g_str_equal(key, "round") ||
                          (g_str_equal(key, "build_dir") && record_get(values, "build"));
    if (names_workdir(key, values) && !record_get(values, formula))
        return placeholders_workdir(values, places);
    if (record_get(values, key))
        return g_strdup(record_get(values, key));
    if (is_place && places && !record_get(places, key))
        bad_input(error, "{%s} is not known before a launch", key);
    else if (is_place)
        return places ? g_strdup(record_get(places, key)) : g_strdup_printf("{%s}", key);
    else if (record_get(values, formula))
        return derived_value(key, values, error);
    else
        refuse(name, key, values, error);
    return NULL;
}

static void append_value(GString *text, const char *value, enum manner manner) {
    for (const char *at = value; *at; at++) {
        if (manner == AS_PATTERN && strchr("*?[\\", *at))
            g_string_append_c(text, '\\');
        g_string_append_c(text, *at);
    }
}

/* Appends to `filled`, which after an error holds all before the fault. */
static bool fill_into(GString *filled, const char *text, const struct record *values,
                      const struct record *places, enum manner manner, GError **error) {
    for (const char *at = text;;) {
        g_autofree char *name = next_name(text, &at, filled);
        if (!name)
            return true;
        g_autofree char *value = value_of(name, values, places, manner == LENIENT ? NULL : error);
        if (value)
            append_value(filled, value, manner);
        else if (manner == LENIENT)
            g_string_append_printf(filled, "{%s}", name);
        else
            return false;
    }
}

static char *fill(const char *text, const struct record *values, const struct record *places,
                  enum manner manner, bool has_home, GError **error) {
    g_autoptr(GString) filled = g_string_new(NULL);
    if (has_home && g_str_has_prefix(text, "~/")) {
        append_value(filled, g_get_home_dir(), manner);
        text++;
    }
    return fill_into(filled, text, values, places, manner, error)
               ? g_string_free(g_steal_pointer(&filled), false)
               : NULL;
}

char *placeholders_fill(const char *text, const struct record *values, const struct record *places,
                        GError **error) {
    return fill(text, values, places, STRICT, false, error);
}

char *placeholders_fill_known(const char *text, const struct record *values,
                              const struct record *places) {
    return fill(text, values, places, LENIENT, false, NULL);
}

char *placeholders_fill_word(const char *word, bool has_home, const struct record *values,
                             const struct record *places, GError **error) {
    return fill(word, values, places, STRICT, has_home, error);
}

char *placeholders_path(const char *text, const char *folder, const struct record *values,
                        const struct record *places, GError **error) {
    g_autofree char *filled = fill(text, values, places, STRICT, true, error);
    return filled ? g_canonicalize_filename(filled, folder) : NULL;
}

GPtrArray *placeholders_glob(const char *pattern, const char *folder, const struct record *values,
                             const struct record *places, GError **error) {
    g_autofree char *filled = fill(pattern, values, places, AS_PATTERN, true, error);
    if (!filled)
        return NULL;
    g_autoptr(GString) start = g_string_new(NULL);
    append_value(start, folder, AS_PATTERN);
    g_autofree char *whole = g_canonicalize_filename(filled, start->str);
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    glob_t found = {0};
    if (glob(whole, 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            g_ptr_array_add(paths, g_strdup(found.gl_pathv[i]));
    globfree(&found);
    return paths;
}

/* Its bytes are the program's business, so they are not decoded. */
static char *read_template(const char *path, GError **error) {
    struct stat about;
    g_autofree char *text = NULL;
    gsize length = 0;
    if (stat(path, &about) != 0)
        bad_input(error, "cannot read the template %s: %s", path, g_strerror(errno));
    else if (!S_ISREG(about.st_mode) || about.st_size > LARGEST_TEMPLATE ||
             (g_file_get_contents(path, &text, &length, error) && strlen(text) != length))
        bad_input(error, "%s is no text of at most %s; name it under files", path,
                  number_bytes(LARGEST_TEMPLATE).text);
    else
        return g_steal_pointer(&text);
    return NULL;
}

char *placeholders_fill_template(const char *key, const struct record *values,
                                 const struct record *places, GError **error) {
    g_autofree char *path = placeholders_path(
        record_get(values, key), placeholders_sweep_dir(values), values, places, error);
    g_autofree char *text = path ? read_template(path, error) : NULL;
    if (!text)
        return NULL;
    g_autoptr(GString) filled = g_string_new(NULL);
    if (fill_into(filled, text, values, places, STRICT, error))
        return g_string_free(g_steal_pointer(&filled), false);
    size_t line = 1;
    for (const char *at = filled->str; (at = strchr(at, '\n')); at++)
        line++;
    g_prefix_error(error, "%s:%zu: ", path, line);
    return NULL;
}

bool placeholders_has_inputs(const struct record *values) {
    for (size_t i = 0; i < record_size(values); i++)
        if (g_str_has_prefix(record_name_at(values, i), TEMPLATE_PREFIX))
            return true;
    return record_get(values, "files");
}

char *placeholders_workdir(const struct record *values, const struct record *places) {
    const char *workdir = record_get(values, SWEEP_DIR) ? record_get(values, "workdir") : NULL;
    g_autofree char *filled = fill(workdir                           ? workdir
                                   : placeholders_has_inputs(values) ? "{launch_dir}"
                                                                     : ".",
                                   values, places, LENIENT, true, NULL);
    return g_canonicalize_filename(filled, placeholders_sweep_dir(values));
}

char *placeholders_stdin(const struct record *values, const struct record *places, GError **error) {
    const char *name = record_get(values, "stdin");
    g_autofree char *workdir = placeholders_workdir(values, places);
    g_autofree char *near = placeholders_path(name, workdir, values, places, error);
    return !near || g_file_test(near, G_FILE_TEST_EXISTS)
               ? g_steal_pointer(&near)
               : placeholders_path(name, placeholders_sweep_dir(values), values, places, error);
}

/* Points share a build if its filled text, their modules and their label are the same. No folder's
 * path goes into its name, so that a study can be moved. */
static char *build_name(const struct record *values) {
    g_autoptr(Record) portable = record_copy(values);
    record_set(portable, SWEEP_DIR, "/");
    g_autofree char *line = placeholders_fill_known(record_get(values, "build"), portable, NULL);
    const char *modules = record_get(values, "modules"), *label = record_get(values, "label");
    g_autofree char *text = g_strjoin("\n", line, modules ? modules : "", label ? label : "", NULL);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_MD5, text, -1);
    return g_strndup(hash, POINT_ID_SIZE - 1);
}

struct record *placeholders_places(const struct point *point, const char *results, uint32_t round) {
    struct record *places = record_create();
    g_autofree char *launch_dir =
        g_strdup_printf("%s/output/%s/round-%u", results, point->id, round);
    record_set_count(places, "round", round);
    record_set(places, "launch_dir", launch_dir);
    if (record_get(point->values, "build")) {
        g_autofree char *name = build_name(point->values);
        g_autofree char *build_dir = g_build_filename(results, "builds", name, NULL);
        record_set(places, "build_dir", build_dir);
    }
    return places;
}
