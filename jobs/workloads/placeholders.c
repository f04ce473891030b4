/* Fills in placeholders. */
#include "jobs/workloads/placeholders.h"

#include "common/error.h"
#include "common/model/derive.h"
#include "common/number.h"
#include "common/sweep/ini.h"
#include "common/text.h"

#include <errno.h>
#include <glob.h>
#include <string.h>
#include <sys/stat.h>

enum { LARGEST_TEMPLATE = 16 << 20 };

enum manner { STRICT, LENIENT, AS_PATTERN };

char *placeholders_key(const struct keys *keys, const char *name) {
    return keys_member(keys, FAMILY_PARAM, name) ? family_key(FAMILY_PARAM, name) : ini_key(name);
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

bool placeholders_name(const char *text, const char *key, const struct keys *keys) {
    g_autoptr(GString) passed = g_string_new(NULL);
    for (const char *at = text; at;) {
        g_autofree char *name = next_name(text, &at, passed);
        g_autofree char *found = name ? placeholders_key(keys, name) : NULL;
        if (!found || g_str_equal(found, key))
            return found;
    }
    return false;
}

char *placeholders_suggest(const struct keys *keys, const char *name) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_add(names, (char *)"launch_dir");
    g_ptr_array_add(names, (char *)"build_dir");
    for (struct key key = {0}; keys_next(keys, &key);) {
        const char *derived = family_member(FAMILY_DERIVE, key.name);
        g_ptr_array_add(names, (char *)(derived ? derived : key_without_param(key.name)));
    }
    g_ptr_array_add(names, NULL);
    return text_suggest(name, (const char *const *)names->pdata);
}

static bool refuse(const char *name, const char *key, const struct keys *keys, GError **error) {
    static const char *const optional[] = {"size",          "steps", "seed", KEY_NAME(variant),
                                           KEY_NAME(label), NULL};
    if (g_str_equal(key, "build_dir"))
        return bad_input(error, "{build_dir} needs a line such as build = make OUT={build_dir}");
    g_autofree char *hint =
        g_strv_contains(optional, key) ? g_strdup("") : placeholders_suggest(keys, name);
    return bad_input(error, "{%s} is no key that this experiment sets ({{%s}} gives the braces)%s",
                     name, name, hint);
}

static void refuse_formula(const char *name, const struct scope *scope, GError **error) {
    g_autoptr(Expression) formula =
        expression_parse_formula(keys_member(scope->keys, FAMILY_DERIVE, name), error);
    g_autofree char *known = formula ? expression_describe_values(formula, scope) : NULL;
    if (known)
        bad_input(error,
                  "{%s} has no value before a launch (%s); its formula may use only keys that this "
                  "experiment sets",
                  name, known);
}

static char *derived_value(const char *key, const struct keys *keys, GError **error) {
    g_autoptr(GError) fault = NULL;
    g_autoptr(GArray) numbers = derive_from_keys(keys, &fault);
    for (guint i = 0; i < numbers->len; i++) {
        const struct named_number *number = &g_array_index(numbers, struct named_number, i);
        if (g_str_equal(number->name, key))
            return g_strdup(number_real(number->value).text);
    }
    if (fault)
        g_propagate_error(error, g_steal_pointer(&fault));
    else
        refuse_formula(
            key, &(struct scope){keys, NULL, (struct named_number *)numbers->data, numbers->len},
            error);
    return NULL;
}

static char *place_named(const char *key, const struct places *places, GError **error) {
    if (!places)
        return g_strdup_printf("{%s}", key);
    if (g_str_equal(key, "build_dir"))
        return g_strdup(places->build_dir);
    if (places->launch_dir)
        return g_strdup(g_str_equal(key, KEY_NAME(round)) ? number_count(places->round).text
                                                          : places->launch_dir);
    bad_input(error, "{%s} is not known before a launch", key);
    return NULL;
}

static char *value_of(const char *name, const struct keys *keys, const struct places *places,
                      GError **error) {
    g_autofree char *key = placeholders_key(keys, name);
    const bool is_derived = keys_member(keys, FAMILY_DERIVE, key);
    /* Within `workdir` itself, {workdir} is only its own text. */
    if (g_str_equal(key, KEY_NAME(workdir)) && !is_derived &&
        !placeholders_name(keys->workdir, key, keys))
        return placeholders_workdir(keys, places);
    if (keys_get(keys, key) && !(is_derived && keys_hide(keys, key)))
        return g_strdup(keys_get(keys, key));
    if (g_str_equal(key, "launch_dir") || g_str_equal(key, KEY_NAME(round)) ||
        (g_str_equal(key, "build_dir") && keys->build))
        return place_named(key, places, error);
    if (is_derived)
        return derived_value(key, keys, error);
    refuse(name, key, keys, error);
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
static bool fill_into(GString *filled, const char *text, const struct keys *keys,
                      const struct places *places, enum manner manner, GError **error) {
    for (const char *at = text;;) {
        g_autofree char *name = next_name(text, &at, filled);
        if (!name)
            return true;
        g_autofree char *value = value_of(name, keys, places, manner == LENIENT ? NULL : error);
        if (value)
            append_value(filled, value, manner);
        else if (manner == LENIENT)
            g_string_append_printf(filled, "{%s}", name);
        else
            return false;
    }
}

static char *fill(const char *text, const struct keys *keys, const struct places *places,
                  enum manner manner, bool has_home, GError **error) {
    g_autoptr(GString) filled = g_string_new(NULL);
    if (has_home && g_str_has_prefix(text, "~/")) {
        append_value(filled, g_get_home_dir(), manner);
        text++;
    }
    return fill_into(filled, text, keys, places, manner, error)
               ? g_string_free(g_steal_pointer(&filled), false)
               : NULL;
}

char *placeholders_fill(const char *text, const struct keys *keys, const struct places *places,
                        GError **error) {
    return fill(text, keys, places, STRICT, false, error);
}

char *placeholders_fill_known(const char *text, const struct keys *keys,
                              const struct places *places) {
    return fill(text, keys, places, LENIENT, false, NULL);
}

char *placeholders_fill_word(const char *word, bool has_home, const struct keys *keys,
                             const struct places *places, GError **error) {
    return fill(word, keys, places, STRICT, has_home, error);
}

char *placeholders_path(const char *text, const char *folder, const struct keys *keys,
                        const struct places *places, GError **error) {
    g_autofree char *filled = fill(text, keys, places, STRICT, true, error);
    return filled ? g_canonicalize_filename(filled, folder) : NULL;
}

GPtrArray *placeholders_glob(const char *pattern, const char *folder, const struct keys *keys,
                             const struct places *places, GError **error) {
    g_autofree char *filled = fill(pattern, keys, places, AS_PATTERN, true, error);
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

char *placeholders_fill_template(const char *key, const struct keys *keys,
                                 const struct places *places, GError **error) {
    g_autofree char *path =
        placeholders_path(keys_get(keys, key), keys->sweep_dir, keys, places, error);
    g_autofree char *text = path ? read_template(path, error) : NULL;
    if (!text)
        return NULL;
    g_autoptr(GString) filled = g_string_new(NULL);
    if (fill_into(filled, text, keys, places, STRICT, error))
        return g_string_free(g_steal_pointer(&filled), false);
    size_t line = 1;
    for (const char *at = filled->str; (at = strchr(at, '\n')); at++)
        line++;
    g_prefix_error(error, "%s:%zu: ", path, line);
    return NULL;
}

bool placeholders_has_inputs(const struct keys *keys) {
    return keys->files || keys_next_in(keys, FAMILY_TEMPLATE, &(struct key){0});
}

char *placeholders_workdir(const struct keys *keys, const struct places *places) {
    if (keys->command && keys_get(keys, KEY_FORMAT_1_FOLDER))
        return g_strdup(keys->sweep_dir);
    const char *usual = placeholders_has_inputs(keys) ? "{launch_dir}" : ".";
    g_autofree char *filled =
        fill(keys->workdir ? keys->workdir : usual, keys, places, LENIENT, true, NULL);
    return g_canonicalize_filename(filled, keys->sweep_dir);
}

char *placeholders_stdin(const struct keys *keys, const struct places *places, GError **error) {
    const char *name = keys->stdin_file;
    g_autofree char *workdir = placeholders_workdir(keys, places);
    g_autofree char *near = placeholders_path(name, workdir, keys, places, error);
    return !near || g_file_test(near, G_FILE_TEST_EXISTS)
               ? g_steal_pointer(&near)
               : placeholders_path(name, keys->sweep_dir, keys, places, error);
}

bool placeholders_build_sees(const struct keys *keys, const char *variable) {
    g_autofree char *key = family_key(FAMILY_ENV, variable);
    g_autofree char *named = g_strdup_printf("\\$[({]?\\Q%s\\E\\b", variable);
    return !placeholders_name(keys->build, key, keys) &&
           (g_regex_match_simple(named, keys->build, G_REGEX_RAW, 0) ||
            g_regex_match_simple(
                "^(?:(?:MPI|OMPI_|MPICH_|I_MPI_)?(?:CC|CXX|FC|F77|F90)|CPP|LD|AR|NVCC|CUDACXX|"
                "[A-Z0-9]*FLAGS|(?:LD)?LIBS|CPATH|C(?:PLUS)?_INCLUDE_PATH|LIBRARY_PATH|"
                "PKG_CONFIG_PATH|CMAKE_\\w+)$",
                variable, G_REGEX_RAW, 0));
}

char *placeholders_build_variables(const struct keys *keys) {
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    for (struct key key = {0}; keys_next_in(keys, FAMILY_ENV, &key);) {
        if (!placeholders_build_sees(keys, key.member))
            continue;
        g_autofree char *value = placeholders_fill_known(key.text, keys, NULL);
        g_ptr_array_add(lines, g_strconcat("\n", key.member, "=", value, NULL));
    }
    g_ptr_array_sort(lines, text_compare);
    g_ptr_array_add(lines, NULL);
    return g_strjoinv("", (char **)lines->pdata);
}

/* Points share a build if its filled text, the variables that it sees, their modules, label
 * and machine are the same. No folder's path goes into its name, so that a study can be moved. */
static char *build_name(const struct point *point) {
    const struct keys *keys = &point->keys;
    struct keys portable = *keys;
    portable.sweep_dir = "/";
    g_autofree char *line = placeholders_fill_known(keys->build, &portable, NULL);
    const char *modules = keys->modules, *label = keys->label;
    g_autofree char *variables = placeholders_build_variables(&portable);
    g_autofree char *text =
        g_strconcat(line, "\n", modules ? modules : "", "\n", label ? label : "", variables,
                    point_machine(point) ? "\n" : NULL, point_machine(point), NULL);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_MD5, text, -1);
    return g_strndup(hash, POINT_ID_SIZE - 1);
}

/* A round is launched again after a failure, or when `require` has come to reject it. */
static bool was_launched(const struct point *point, uint32_t round) {
    for (guint i = 0; i < point->launches->len; i++)
        if (((const struct launch *)point->launches->pdata[i])->round >= round)
            return true;
    return false;
}

/* Never a folder that an earlier launch has kept. Any other was left by a run that was killed. */
static char *launch_dir_of(const struct point *point, const char *results, uint32_t round) {
    char *path = g_strdup_printf("%s/output/%s/round-%u", results, point->id, round);
    for (unsigned tries = 2;
         round && g_file_test(path, G_FILE_TEST_EXISTS) && was_launched(point, round); tries++) {
        g_free(path);
        path = g_strdup_printf("%s/output/%s/round-%u.%u", results, point->id, round, tries);
    }
    return path;
}

struct places *places_create(const struct point *point, const char *results, uint32_t round) {
    g_autofree char *build = point->keys.build ? build_name(point) : NULL;
    const struct places places = {round, launch_dir_of(point, results, round),
                                  build ? g_build_filename(results, "builds", build, NULL) : NULL};
    return g_memdup2(&places, sizeof places);
}

void places_set_host(struct places *places, const char *host) {
    g_autofree char *shared = places->launch_dir;
    places->launch_dir = g_build_filename(shared, host, NULL);
}

void places_destroy(struct places *places) {
    if (!places)
        return;
    g_free(places->launch_dir);
    g_free(places->build_dir);
    g_free(places);
}
