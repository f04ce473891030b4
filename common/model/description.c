/* What a driver says of itself, and the CSV in which `--describe` says it. */
#include "common/model/description.h"

#include <string.h>

#include "common/csv.h"
#include "common/error.h"
#include "common/number.h"

/* The first field of a description. The number stands for all that passes between `shoal` and a
 * driver: this CSV, with its enums as numbers, --resolve, and the keys and rows of a launch. */
#define PROTOCOL_NAME "shoal-workload-"
#define PROTOCOL_VERSION 2
#define PROTOCOL PROTOCOL_NAME G_STRINGIFY(PROTOCOL_VERSION)

struct description {
    GStringChunk *texts;
    const char *workload, *summary, *work_unit;
    GArray *variants, *keys, *metrics; /* each ends with a row of zeros */
};

static const char *keep(struct description *description, const char *text) {
    return text && *text ? g_string_chunk_insert(description->texts, text) : NULL;
}

struct description *description_create(const char *workload, const char *summary,
                                       const char *work_unit) {
    struct description *description = g_new(struct description, 1);
    description->texts = g_string_chunk_new(4096);
    description->workload = g_string_chunk_insert(description->texts, workload);
    description->summary = g_string_chunk_insert(description->texts, summary ? summary : "");
    description->work_unit = g_string_chunk_insert(description->texts, work_unit ? work_unit : "");
    description->variants = g_array_new(true, true, sizeof(struct variant_info));
    description->keys = g_array_new(true, true, sizeof(struct option_spec));
    description->metrics = g_array_new(true, true, sizeof(struct option_spec));
    return description;
}

void description_destroy(struct description *description) {
    if (!description)
        return;
    g_string_chunk_free(description->texts);
    g_array_unref(description->variants);
    g_array_unref(description->keys);
    g_array_unref(description->metrics);
    g_free(description);
}

void description_add_variant(struct description *description, const struct variant_info *variant,
                             bool is_default) {
    if (description->variants->len == 0) {
        const struct option_spec key = {"variant", OPTION_CHOICE, ROLE_METHOD,
                                        .help = "the algorithm; in a sweep, all lists every one"};
        g_array_prepend_val(description->keys, key);
    }
    const struct variant_info copy = {keep(description, variant->name),
                                      keep(description, variant->summary), variant->parallel};
    g_array_append_val(description->variants, copy);

    struct option_spec *key = &g_array_index(description->keys, struct option_spec, 0);
    g_autofree char *choices = key->choices ? g_strjoin("|", key->choices, copy.name, NULL) : NULL;
    key->choices = choices ? keep(description, choices) : copy.name;
    if (is_default)
        key->fallback = copy.name;
}

void description_add_options(struct description *description, const struct option_spec *table) {
    for (const struct option_spec *spec = table; spec->name; spec++) {
        struct option_spec copy = *spec;
        copy.name = keep(description, spec->name);
        copy.fallback = keep(description, spec->fallback);
        copy.choices = keep(description, spec->choices);
        copy.unit = keep(description, spec->unit);
        copy.help = keep(description, spec->help);
        copy.label = keep(description, spec->label);
        copy.stack = keep(description, spec->stack);
        copy.bounds = keep(description, spec->bounds);
        copy.formula = keep(description, spec->formula);
        g_array_append_val(spec->role == ROLE_METRIC ? description->metrics : description->keys,
                           copy);
    }
}

const char *description_workload(const struct description *description) {
    return description->workload;
}

const char *description_summary(const struct description *description) {
    return description->summary;
}

const char *description_work_unit(const struct description *description) {
    return description->work_unit;
}

const struct variant_info *description_variants(const struct description *description) {
    return &g_array_index(description->variants, struct variant_info, 0);
}

const struct option_spec *description_keys(const struct description *description) {
    return &g_array_index(description->keys, struct option_spec, 0);
}

const struct option_spec *description_metrics(const struct description *description) {
    return &g_array_index(description->metrics, struct option_spec, 0);
}

const struct variant_info *description_variant(const struct description *description,
                                               const char *name) {
    for (const struct variant_info *v = description_variants(description); v->name; v++)
        if (g_strcmp0(v->name, name) == 0)
            return v;
    return NULL;
}

void description_print_help(const struct description *description, FILE *out) {
    fprintf(out, "%s: %s\n", description->workload, description->summary);
    if (description->variants->len)
        fputs("\nVariants:\n", out);
    for (const struct variant_info *v = description_variants(description); v->name; v++)
        options_print_entry(v->name, v->summary, out);
    fputs("\nKeys:\n", out);
    options_print_help(description_keys(description), out);
    if (description->metrics->len)
        fputs("\nMetrics:\n", out);
    options_print_help(description_metrics(description), out);
}

static void add_option_rows(GString *out, const struct option_spec *table) {
    for (const struct option_spec *spec = table; spec->name; spec++) {
        const char *const texts[] = {"option",     spec->name,   spec->fallback, spec->choices,
                                     spec->unit,   spec->help,   spec->label,    spec->stack,
                                     spec->bounds, spec->formula};
        const double numbers[] = {spec->type,   spec->role,      spec->shape, spec->min,
                                  spec->max,    spec->shorthand, spec->grows, spec->charted,
                                  spec->better, spec->late};
        for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
            csv_add(out, texts[i]);
        for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
            csv_add_real(out, numbers[i]);
        csv_end_row(out);
    }
}

static void add_row(GString *out, const char *kind, const char *a, const char *b, const char *c) {
    csv_add(out, kind);
    csv_add(out, a);
    csv_add(out, b);
    csv_add(out, c);
    csv_end_row(out);
}

char *description_to_csv(const struct description *description) {
    GString *out = g_string_new(NULL);
    add_row(out, PROTOCOL, description->workload, description->summary, description->work_unit);
    const struct option_spec *keys = description_keys(description);
    for (const struct variant_info *v = description_variants(description); v->name; v++)
        add_row(out, g_strcmp0(v->name, keys->fallback) == 0 ? "default" : "variant", v->name,
                v->summary, parallel_name(v->parallel));
    add_option_rows(out, keys + (description->variants->len > 0));
    add_option_rows(out, description_metrics(description));
    return g_string_free(out, false);
}

static bool read_option(struct description *description, const struct csv_row *row) {
    enum { TEXTS = 10, NUMBERS = 10 };
    if (row->count != TEXTS + NUMBERS)
        return false;
    double n[NUMBERS];
    for (size_t i = 0; i < NUMBERS; i++)
        n[i] = g_ascii_strtod(row->fields[TEXTS + i], NULL);
    const struct option_spec table[] = {
        {row->fields[1], (enum option_type)n[0], (enum role)n[1], (enum option_shape)n[2],
         .fallback = row->fields[2], .choices = row->fields[3], .unit = row->fields[4],
         .help = row->fields[5], .min = n[3], .max = n[4], .shorthand = n[5] != 0,
         .grows = n[6] != 0, .charted = n[7] != 0, .better = (enum better)n[8], .late = n[9] != 0,
         .label = row->fields[6], .stack = row->fields[7], .bounds = row->fields[8],
         .formula = row->fields[9]},
        {0}};
    description_add_options(description, table);
    return true;
}

static bool read_variant(struct description *description, const struct csv_row *row) {
    struct variant_info variant = {0};
    if (row->count != 4 || !parallel_from_name(row->fields[3], &variant.parallel))
        return false;
    variant.name = row->fields[1];
    variant.summary = row->fields[2];
    description_add_variant(description, &variant, strcmp(row->fields[0], "default") == 0);
    return true;
}

static bool check_protocol(const char *field, GError **error) {
    uint64_t version = 0;
    if (!g_str_has_prefix(field, PROTOCOL_NAME) ||
        !number_parse_count(field + strlen(PROTOCOL_NAME), &version))
        return bad_input(error, "it is no driver, as it does not answer --describe like one; an "
                                "ordinary program is measured with workload = command");
    return version == PROTOCOL_VERSION ||
           bad_input(error,
                     "it speaks protocol %s, and this shoal speaks %d. Build it again against this "
                     "Shoal, or run it with the %s one that it was built with",
                     number_count(version).text, PROTOCOL_VERSION,
                     version < PROTOCOL_VERSION ? "older" : "newer");
}

struct description *description_from_csv(const char *text, GError **error) {
    /* A driver's `main` and its libraries may print something first. */
    const char *start = strstr(text, "\n" PROTOCOL_NAME);
    text = start && !g_str_has_prefix(text, PROTOCOL_NAME) ? start + 1 : text;
    g_autoptr(CsvReader) reader = csv_reader_create("description", text, strlen(text), ',');
    struct csv_row row = {0};
    if (!check_protocol(csv_read(reader, &row, NULL) ? row.fields[0] : "", error))
        return NULL;
    bool fine = row.count == 4;
    g_autoptr(Description) description =
        fine ? description_create(row.fields[1], row.fields[2], row.fields[3]) : NULL;
    while (fine && csv_read(reader, &row, NULL))
        fine = strcmp(row.fields[0], "option") == 0 ? read_option(description, &row)
                                                    : read_variant(description, &row);
    if (fine)
        return g_steal_pointer(&description);
    bad_input(error, "line %zu of its answer to --describe is damaged", row.line);
    return NULL;
}
