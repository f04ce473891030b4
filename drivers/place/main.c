/* shoal-place: gives a user's own program the binding, and the check of it, that drivers have. */
#include "common/csv.h"
#include "common/error.h"
#include "common/sweep/arguments.h"
#include "common/sweep/keys.h"
#include "drivers/harness/counters.h"
#include "drivers/harness/placement.h"
#include "drivers/place/roll.h"
#include "drivers/place/start.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <sys/wait.h>

static const char usage[] =
    "Usage: [LAUNCHER] shoal-place record=DIR [key=value ...] -- PROGRAM [ARGUMENT ...]\n"
    "       shoal-place --collect record=DIR [key=value ...]\n\n"
    "How `shoal` starts your own program. The first form binds a rank, notes in DIR where it is,\n"
    "and becomes the program. The second checks those notes and prints what they come to.\n\n";

static const char *const shared_keys[] = {"ranks", "threads", "nodes",         "ranks_per_node",
                                          "bind",  "smt",     "oversubscribe", "counters"};

static struct option_spec *make_table(void) {
    struct option_spec *table = g_new0(struct option_spec, G_N_ELEMENTS(shared_keys) + 2);
    table[0] = (struct option_spec){.name = "record",
                                    .type = OPTION_TEXT,
                                    .shape = SHAPE_RAW,
                                    .help = "a new folder for this launch, which all nodes share"};
    for (size_t i = 0; i < G_N_ELEMENTS(shared_keys); i++)
        table[i + 1] = *options_find(launch_keys, shared_keys[i]);
    table[1].help = "how many the launcher starts";
    table[2].help = "threads of each rank";
    table[1].fallback = table[2].fallback = "1";
    return table;
}

static bool flush_output(GError **error) {
    return fflush(stdout) == 0 ||
           failure(error, "cannot write to standard output: %s", g_strerror(errno));
}

/* Ranks that stay to read counters also time the program. */
static void add_program_seconds(const GPtrArray *reports, struct record *facts) {
    double longest = NAN;
    for (guint i = 0; i < reports->len; i++)
        longest = fmax(longest, record_real(reports->pdata[i], "program_seconds"));
    if (!isnan(longest))
        record_set_real(facts, "program_seconds", longest);
}

static bool collect(const struct record *values, GError **error) {
    g_autoptr(GPtrArray) reports =
        roll_collect(record_get(values, "record"), record_count(values, "ranks"), error);
    g_autoptr(Record) facts = record_create();
    if (!reports || !placement_verify(reports, values, facts, error))
        return false;
    if (record_get(values, "counters"))
        counters_combine(reports, record_get(values, "counters"), facts);
    add_program_seconds(reports, facts);
    g_autoptr(GString) line = g_string_new(NULL);
    csv_add_record(line, facts);
    csv_end_row(line);
    fputs(line->str, stdout);
    return flush_output(error);
}

static bool act(char **arguments, int *status, GError **error) {
    g_autofree struct option_spec *table = make_table();
    if (g_strcmp0(arguments[0], "--help") == 0) {
        fputs(usage, stdout);
        options_print_help(table, stdout);
        return flush_output(error);
    }
    const bool collects = g_strcmp0(arguments[0], "--collect") == 0;
    char **keys = arguments + collects;
    char **command = keys;
    while (*command && !g_str_equal(*command, "--"))
        command++;
    if (collects ? *command != NULL : !*command || !command[1])
        return bad_input(error, "expected either --collect or `-- PROGRAM`; see --help");
    if (!collects)
        *command++ = NULL;

    const struct option_spec *const tables[] = {table, NULL};
    g_autoptr(Record) values = arguments_parse((const char *const *)keys, tables, error);
    if (!values)
        return false;
    if (!record_get(values, "record"))
        return bad_input(error, "record=DIR is missing");
    return collects ? collect(values, error) : start_program(values, command, status, error);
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
