/* --resolve, by which `shoal` has a driver complete or refuse points without running them. */
#include "drivers/harness/protocol.h"

#include "common/csv.h"
#include "common/error.h"

#include <errno.h>
#include <math.h>

/* Workloads take their values on trust, as they do those of a command line. */
static bool check_values(const struct record *values, const struct option_spec *table,
                         GError **error) {
    for (const struct option_spec *spec = table; spec->name; spec++) {
        const char *value = record_get(values, spec->name);
        if (!value && spec->fallback && !spec->shorthand && !spec->late)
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

bool protocol_resolve_all(const struct hosted_workload *workload, bool here, GError **error) {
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
        if (check_values(values, description_keys(workload->description), &refusal) &&
            check_counts(values, &refusal) &&
            workload_resolve(workload, values, here, &memory, &refusal)) {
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
