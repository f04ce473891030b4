/* What a driver answers without running anything: --describe, --help and --resolve. */
#include "drivers/harness/protocol.h"

#include "common/csv.h"
#include "common/sweep/keys.h"

#include <errno.h>
#include <math.h>

struct description *protocol_describe(const struct workload *workload) {
    struct description *description =
        description_create(workload->name, workload->summary, workload->work_unit);
    struct variant_info variant;
    for (size_t i = 0; workload->variant_at(i, &variant); i++)
        description_add_variant(description, &variant,
                                g_strcmp0(variant.name, workload->default_variant) == 0);
    description_add_options(description, workload->options);
    return description;
}

void protocol_print_help(const struct workload *workload, const struct description *description) {
    printf("Usage: shoal %s [FILE.ini [SECTION]] [key=value ...]\n", workload->name);
    if (workload->usage) {
        g_autofree char *usage = g_strchomp(g_strdup(workload->usage));
        printf("%s\n", usage);
    }
    printf("\nRuns one launch of one point and prints its rows of timings.csv. A variant that uses "
           "ranks\nis started as `mpirun -n 4 --bind-to none shoal-%s ...`, or with srun.\n\n",
           workload->name);
    description_print_help(description, stdout);
    printf("\nKeys of every workload:\n");
    options_print_help(launch_keys, stdout);
    options_print_help(round_keys, stdout);
    printf("\nFor other programs:\n"
           "  --describe          print the variants and keys as CSV\n"
           "  --resolve [--here]  complete or refuse each point on standard input\n");
}

bool protocol_resolve(const struct workload *workload, struct record *values, bool here,
                      double *memory, GError **error) {
    const uint64_t scale = record_is(values, "scaling", "weak") ? record_count(values, "cores") : 1;
    *memory = 0;
    return workload->resolve(values, scale, memory, error) &&
           (!here || !workload->supported || workload->supported(values, error));
}

/* Workloads take their values on trust, as they do those of a command line. */
static bool check_values(const struct record *values, const struct option_spec *table,
                         GError **error) {
    for (const struct option_spec *spec = table; spec->name; spec++) {
        const char *value = record_get(values, spec->name);
        if (!value && spec->fallback && !spec->shorthand)
            return bad_input(error, "%s is not set", spec->name);
        if (value && spec->shape != SHAPE_LIST) {
            g_autofree char *canonical = option_parse(spec, value, error);
            if (!canonical)
                return false;
        }
    }
    return true;
}

static bool check_counts(const struct record *values, GError **error) {
    return (record_count(values, "cores") > 0 && record_count(values, "ranks") > 0 &&
            record_count(values, "threads") > 0) ||
           bad_input(error, "cores, ranks and threads must be set");
}

static GString *read_input(GError **error) {
    g_autoptr(GString) input = g_string_new(NULL);
    char block[BUFSIZ];
    for (size_t length; (length = fread(block, 1, sizeof block, stdin)) > 0;)
        g_string_append_len(input, block, (gssize)length);
    if (!ferror(stdin))
        return g_steal_pointer(&input);
    failure(error, "cannot read standard input: %s", g_strerror(errno));
    return NULL;
}

bool protocol_resolve_all(const struct workload *workload, const struct description *description,
                          bool here, GError **error) {
    g_autoptr(GString) input = read_input(error);
    if (!input)
        return false;
    g_autoptr(CsvReader) reader = csv_reader_create("standard input", input->str, input->len, ',');
    g_autoptr(GString) answer = g_string_new(NULL);
    for (struct csv_row row; csv_read(reader, &row, error);) {
        g_autoptr(Record) values = csv_row_record(&row, 0);
        g_autoptr(GError) refusal = NULL;
        double memory = 0;
        g_string_truncate(answer, 0);
        if (check_values(values, description_keys(description), &refusal) &&
            check_counts(values, &refusal) &&
            protocol_resolve(workload, values, here, &memory, &refusal)) {
            g_string_append_printf(answer, "ok,%.0f,", ceil(memory));
            csv_add_record(answer, values);
        } else {
            csv_add(answer, "refused");
            csv_add(answer, refusal->message);
        }
        csv_end_row(answer);
        fputs(answer->str, stdout);
    }
    return !*error;
}
