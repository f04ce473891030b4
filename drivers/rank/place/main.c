/* shoal-place: gives a user's own program the binding, the clock and the instruments that drivers
 * have. */
#include "common/csv.h"
#include "common/error.h"
#include "common/leftovers.h"
#include "common/load.h"
#include "common/model/resources.h"
#include "common/number.h"
#include "common/sweep/arguments.h"
#include "drivers/rank/child.h"
#include "drivers/rank/clock.h"
#include "drivers/rank/instruments.h"
#include "drivers/rank/place/meeting.h"
#include "drivers/rank/place/openmp.h"
#include "drivers/rank/place/prompt_output.h"
#include "drivers/rank/place/records.h"

#include <inttypes.h>
#include <math.h>
#include <sys/prctl.h>
#include <unistd.h>

struct place_options {
    const char *folder; /* in which each node leaves its reports, as there is no MPI */
    const char *program;
    uint64_t working_set;
    bool is_pool, is_watched;
};

struct placed_rank {
    struct rank *rank;
    struct origin origin;
    const struct place_options *options;
    const struct meeting *meeting;
};

/* ---- The program, as a child ---- */

#define PROGRAM_SECONDS "program_seconds"
#define CPU_SECONDS "cpu_seconds"
#define PEAK_MEMORY "peak_memory"
#define LEFT_RUNNING "left_running"

/* Gives its wait status. Its CPU time and memory include those of its own children. */
static bool run_child(char **command, struct rank *rank, int *status, GError **error) {
    g_autoptr(GArray) instruments = leftovers_children();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    struct child child;
    if (!child_start(&child, command, error))
        return false;
    while (!child_await(&child, -1, -1))
        continue;
    const double seconds = clock_seconds(clock_nanoseconds() - child.departure->time);
    const struct leftovers left = leftovers_await(seconds, instruments);
    if (!child_finish(&child, error))
        return false;
    *status = child.status;
    rank->child_seconds = usage_cpu_seconds(&child.usage) + left.cpu_seconds;
    struct record *readings = rank->report->readings;
    if (*status == 0 && *left.fault)
        record_set(readings, LEFT_RUNNING, left.fault);
    record_set_real(readings, PROGRAM_SECONDS, round((seconds + left.seconds) * 1e9) / 1e9);
    record_set_real(readings, CPU_SECONDS, rank->child_seconds);
    record_set_count(readings, PEAK_MEMORY,
                     MAX((uint64_t)child.usage.ru_maxrss * 1024, left.peak_memory));
    return true;
}

/* The longest time, the sum of the CPU times and the largest memory. */
static void sum_up_children(const GPtrArray *node, struct sums *sums) {
    sums_note(sums, LEFT_RUNNING, rank_reports_find(node, LEFT_RUNNING));
    sums_add(sums, CPU_SECONDS, rank_reports_sum(node, CPU_SECONDS));
    sums_raise(sums, PROGRAM_SECONDS, rank_reports_maximum(node, PROGRAM_SECONDS));
    sums_raise(sums, PEAK_MEMORY, rank_reports_maximum(node, PEAK_MEMORY));
}

/* A rank does not fail for this itself, since srun may drop the last words of a step that fails. */
static bool check_nothing_left(const struct sums *sums, GError **error) {
    const char *fault = sums_text(sums, LEFT_RUNNING);
    return !fault || failure(error, "%s", fault);
}

static void conclude_children(const struct sums *sums, struct record *columns) {
    const double cpu = sums_number(sums, CPU_SECONDS);
    if (isnan(cpu)) /* a rank never saw its program end */
        return;
    record_set_real(columns, PROGRAM_SECONDS, sums_number(sums, PROGRAM_SECONDS));
    record_set_real(columns, CPU_SECONDS, round(cpu * 1e6) / 1e6);
    record_set_real(columns, PEAK_MEMORY, sums_number(sums, PEAK_MEMORY));
}

/* ---- One rank ---- */

static bool check_origin(const struct origin *origin, uint64_t ranks, GError **error) {
    if (!origin->launcher && ranks > 1)
        return failure(error,
                       "ranks=%" PRIu64
                       ", but no launcher that Shoal knows (srun, flux, Open MPI's, "
                       "MPICH's or PALS) started this process",
                       ranks);
    if (origin->size != 0 && origin->size != ranks)
        return failure(error, "ranks=%" PRIu64 ", but %s started %u", ranks, origin->launcher,
                       origin->size);
    return origin->local_rank < origin->local_size ||
           failure(error, "%s does not say which ranks share a node", origin->launcher);
}

/* Waits until all ranks of this node have come as far as this one, and makes them its peers. */
static bool meet_node(const struct placed_rank *self, GError **error) {
    GPtrArray *reports = meeting_exchange(self->meeting, self->rank->report, error);
    rank_set_peers(self->rank, reports);
    return reports;
}

/* Only its neighbours can tell a rank whether the CPUs that it was given are its own. A program
 * that cannot pass is better not started, though only this node can be checked yet. */
static bool take_place(const struct placed_rank *self, GError **error) {
    struct rank *rank = self->rank;
    if (!meet_node(self, error))
        return false;
    binding_choose(rank->binding, rank->peers, rank->report);
    binding_bind_process(rank->binding);
    const struct keys rules = {.oversubscribe = rank->keys->oversubscribe};
    g_autoptr(Record) columns = record_create();
    return binding_report(rank->binding, rank->report, error) && meet_node(self, error) &&
           instrument_judge(&placement_instrument, rank->peers, &rules, columns, error) &&
           instrument_judge(&gpus_instrument, rank->peers, rank->keys, columns, error) &&
           (self->origin.local_rank != 0 ||
            records_begin(self->options->folder, rank->peers, error));
}

/* Shoal puts `/usr/bin/env NAME=VALUE ...` before a program to preload a library. We do that work
 * here, so that env's time and memory are not the program's. Returns the rest of the words. */
static char **take_variables(char **command) {
    while (g_str_equal(command[0], "/usr/bin/env")) {
        char **program = command + 1;
        while (*program && g_ascii_isalpha(**program) && strchr(*program, '='))
            program++;
        if (!*program || **program == '-' || strchr(*program, '='))
            break;
        while (++command < program)
            putenv(*command);
    }
    return command;
}

/* One rank makes the node's record, and may open an instrument for all, so the others wait. */
static bool run_program(const struct placed_rank *self, char **command, int *status,
                        GError **error) {
    struct rank *rank = self->rank;
    command = take_variables(command);
    openmp_set_up(rank, self->options->program ? self->options->program : command[0],
                  self->options->is_pool);
    g_autoptr(PromptOutput) output =
        self->options->is_watched ? prompt_output_begin(rank->keys->ranks, error) : NULL;
    if (self->options->is_watched && !output)
        return false;
    instruments_open(rank);
    if (!meet_node(self, error))
        return false;
    instruments_start(rank, PERIOD_LAUNCH);
    instruments_start(rank, PERIOD_REPETITION);
    instruments_start(rank, PERIOD_SAMPLE);
    const bool ran = run_child(command, rank, status, error);
    instruments_stop(rank, PERIOD_SAMPLE);
    instruments_stop(rank, PERIOD_REPETITION);
    instruments_stop(rank, PERIOD_LAUNCH);
    instruments_close(rank);
    return ran;
}

/* Runs the program and gives its wait status. Without a command, it runs the benchmarks instead. */
static bool run_rank(const struct keys *keys, const struct place_options *options, char **command,
                     int *status, GError **error) {
    const struct origin origin = origin_from_environment();
    if (!check_origin(&origin, keys->ranks, error) ||
        (!options->is_pool && !openmp_check_limit(keys->threads, error)))
        return false;
    g_autoptr(GpuChoice) gpus = gpus_choose(keys, &origin, keys->ranks > 1);
    g_autoptr(Rank) rank = rank_create(keys, origin.rank, NULL, gpus, error);
    g_autofree char *name = g_canonicalize_filename(options->folder, NULL);
    g_autoptr(Meeting) meeting = rank ? meeting_join(name, &origin, error) : NULL;
    const struct placed_rank self = {rank, origin, options, meeting};
    if (!meeting || !take_place(&self, error))
        return false;
    rank->working_set = (double)options->working_set;
    if (!(command ? run_program(&self, command, status, error) : meet_node(&self, error)))
        return false;
    if (!command)
        instruments_benchmark(rank);
    rank->report->state = RANK_ENDED;
    return records_finish(options->folder, rank->report, error);
}

/* ---- The command line ---- */

static const char usage[] =
    "Usage: [LAUNCHER] shoal-place record=DIR [key=value ...] -- PROGRAM [WORD ...]\n"
    "       [LAUNCHER] shoal-place record=DIR working_set=BYTES [key=value ...]\n"
    "       shoal-place --collect record=DIR [key=value ...]\n\n"
    "How `shoal` starts your own program. The first form binds a rank, runs the\n"
    "program, and notes in DIR where it ran and what it took. The second measures the\n"
    "bandwidth of the same CPUs. The third checks the notes and sums them up.\n\n";

static const char example[] = "\nExample:\n    shoal-place record=notes threads=2 -- ./solver\n"
                              "    shoal-place --collect record=notes threads=2\n";

static const struct option_spec own_keys[] = {
    {"record", OPTION_TEXT, .shape = SHAPE_RAW, .field = FIELD(struct place_options, folder),
     .help = "a new folder for this launch, which all nodes share"},
    {"program", OPTION_TEXT, .shape = SHAPE_RAW, .field = FIELD(struct place_options, program),
     .help = "the program to place, if PROGRAM is only a wrapper that starts it"},
    {"working_set", OPTION_COUNT, .min = 1, .field = FIELD(struct place_options, working_set),
     .help = "the bytes that all ranks together go over"},
    {"pool", OPTION_FLAG, .fallback = "no", .field = FIELD(struct place_options, is_pool),
     .help = "the program places its own workers, so OpenMP is to bind none"},
    {"watched", OPTION_FLAG, .fallback = "no", .field = FIELD(struct place_options, is_watched),
     .help = "make the program write its output line by line"},
    {0},
};

/* Here the counts are not worked out from each other. */
static struct option_spec *borrow_launch_keys(void) {
    GArray *table = g_array_new(true, true, sizeof(struct option_spec));
    for (const struct option_spec *original = launch_keys; original->name; original++) {
        struct option_spec key = *original;
        const bool is_ranks = key.field.offset == offsetof(struct keys, ranks);
        if (is_ranks || key.field.offset == offsetof(struct keys, threads)) {
            key.help = is_ranks ? "how many the launcher starts" : "threads of each rank";
            key.fallback = "1";
        }
        if (key_is_for_place(&key))
            g_array_append_val(table, key);
    }
    return (struct option_spec *)(void *)g_array_free(table, false);
}

struct collection {
    const struct keys *keys;
    struct sums *sums;
};

static void collect_node(const GPtrArray *node, void *context) {
    const struct collection *collection = context;
    instruments_sum_up(node, collection->keys, collection->sums);
    sum_up_children(node, collection->sums);
}

static bool collect(const struct keys *keys, const char *folder, GError **error) {
    g_autoptr(Sums) sums = sums_create();
    g_autoptr(Record) columns = record_create();
    if (!records_read(folder, keys->ranks, collect_node, &(struct collection){keys, sums}, error) ||
        !check_nothing_left(sums, error) || !instruments_conclude(sums, keys, columns, error))
        return false;
    conclude_children(sums, columns);
    g_autoptr(GString) line = g_string_new(NULL);
    csv_add_record(line, columns);
    csv_end_row(line);
    fputs(line->str, stdout);
    return flush_output(error);
}

static bool act(char **arguments, int *status, GError **error) {
    g_autofree struct option_spec *borrowed = borrow_launch_keys();
    if (g_strcmp0(arguments[0], "--help") == 0) {
        fputs(usage, stdout);
        options_print_help(own_keys, stdout);
        options_print_help(borrowed, stdout);
        fputs(example, stdout);
        return flush_output(error);
    }
    const bool collects = g_strcmp0(arguments[0], "--collect") == 0;
    char **settings = arguments + collects;
    char **command = settings;
    while (*command && !g_str_equal(*command, "--"))
        command++;
    const bool has_program = *command != NULL;
    if (has_program)
        *command++ = NULL;

    const struct option_spec *const tables[] = {own_keys, borrowed, NULL};
    g_autoptr(Record) values = arguments_parse((const char *const *)settings, tables, error);
    if (!values)
        return false;
    struct place_options options;
    options_fill(own_keys, values, &options);
    g_auto(Keys) keys = keys_of_record(values);
    keys.ceiling = options.working_set > 0;
    if (collects + keys.ceiling + has_program != 1 || (has_program && !*command))
        return bad_input(error, "expected either --collect or `-- PROGRAM`; see --help");
    if (!options.folder)
        return bad_input(error, "record=DIR is missing");
    return collects ? collect(&keys, options.folder, error)
                    : run_rank(&keys, &options, has_program ? command : NULL, status, error);
}

int main(int argc, char **argv) {
    g_autoptr(GError) error = NULL;
    int status = 0;
    if (!act(argv + (argc > 0), &status, &error)) {
        /* Shoal takes a line that starts like this for the cause of a failed launch. */
        if (!g_str_has_prefix(error->message, MEETING_BROKEN))
            g_prefix_error(&error, "shoal-place: ");
        return error_report(error);
    }
    return child_pass_on(status);
}
