/* shoal-place: gives a user's own program the binding and the clock that drivers have. */
#include "common/csv.h"
#include "common/error.h"
#include "common/keys.h"
#include "common/sweep/arguments.h"
#include "drivers/rank/ceiling.h"
#include "drivers/rank/counters.h"
#include "drivers/rank/neighbours.h"
#include "drivers/rank/place/child.h"
#include "drivers/rank/place/reports.h"
#include "drivers/rank/place/start.h"
#include "drivers/rank/placement.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>

static const char usage[] =
    "Usage: [LAUNCHER] shoal-place record=DIR [key=value ...] -- PROGRAM [WORD ...]\n"
    "       [LAUNCHER] shoal-place record=DIR working_set=BYTES [key=value ...]\n"
    "       shoal-place --collect record=DIR [key=value ...]\n\n"
    "How `shoal` starts your own program. The first form binds a rank, runs the\n"
    "program, and notes in DIR where it ran and what it took. The second measures the\n"
    "bandwidth of the same CPUs. The third checks the notes and sums them up.\n\n";

static const char example[] = "\nExample:\n    shoal-place record=notes threads=2 -- ./solver\n"
                              "    shoal-place --collect record=notes threads=2\n";

static const char *const shared_keys[] = {"ranks", "threads", "nodes",         "ranks_per_node",
                                          "bind",  "smt",     "oversubscribe", "counters"};

static struct option_spec *make_table(void) {
    struct option_spec *table = g_new0(struct option_spec, G_N_ELEMENTS(shared_keys) + 3);
    table[0] = (struct option_spec){.name = "record",
                                    .type = OPTION_TEXT,
                                    .shape = SHAPE_RAW,
                                    .help = "a new folder for this launch, which all nodes share"};
    for (size_t i = 0; i < G_N_ELEMENTS(shared_keys); i++)
        table[i + 1] = *options_find(launch_keys, shared_keys[i]);
    table[G_N_ELEMENTS(shared_keys) + 1] = (struct option_spec){
        .name = "working_set", .min = 1, .help = "the bytes that all ranks together go over"};
    table[1].help = "how many the launcher starts";
    table[2].help = "threads of each rank";
    table[1].fallback = table[2].fallback = "1";
    return table;
}

static bool flush_output(GError **error) {
    return fflush(stdout) == 0 ||
           failure(error, "cannot write to standard output: %s", g_strerror(errno));
}

static bool collect(const struct record *values, GError **error) {
    g_autoptr(GPtrArray) reports =
        reports_collect(record_get(values, "record"), record_count(values, "ranks"), error);
    g_autoptr(Record) columns = record_create();
    if (!reports || !placement_verify(reports, values, columns, error))
        return false;
    if (record_get(values, "counters"))
        counters_combine(reports, record_get(values, "counters"), columns);
    child_combine(reports, columns);
    neighbours_combine(reports, columns);
    ceiling_combine(reports, columns);
    g_autoptr(GString) line = g_string_new(NULL);
    csv_add_record(line, columns);
    csv_end_row(line);
    fputs(line->str, stdout);
    return flush_output(error);
}

static bool act(char **arguments, int *status, GError **error) {
    g_autofree struct option_spec *table = make_table();
    if (g_strcmp0(arguments[0], "--help") == 0) {
        fputs(usage, stdout);
        options_print_help(table, stdout);
        fputs(example, stdout);
        return flush_output(error);
    }
    const bool collects = g_strcmp0(arguments[0], "--collect") == 0;
    char **keys = arguments + collects;
    char **command = keys;
    while (*command && !g_str_equal(*command, "--"))
        command++;
    const bool has_program = *command != NULL;
    if (has_program)
        *command++ = NULL;

    const struct option_spec *const tables[] = {table, NULL};
    g_autoptr(Record) values = arguments_parse((const char *const *)keys, tables, error);
    if (!values)
        return false;
    const bool measures = record_get(values, "working_set");
    if (collects + measures + has_program != 1 || (has_program && !*command))
        return bad_input(error, "expected either --collect or `-- PROGRAM`; see --help");
    if (!record_get(values, "record"))
        return bad_input(error, "record=DIR is missing");
    return collects ? collect(values, error)
                    : start_program(values, has_program ? command : NULL, status, error);
}

int main(int argc, char **argv) {
    g_autoptr(GError) error = NULL;
    int status = 0;
    if (!act(argv + (argc > 0), &status, &error)) {
        g_prefix_error(&error, "shoal-place: ");
        return error_report(error);
    }
    if (!WIFSIGNALED(status))
        return WEXITSTATUS(status);
    signal(WTERMSIG(status), SIG_DFL);
    raise(WTERMSIG(status));
    return EXIT_FAILED;
}
