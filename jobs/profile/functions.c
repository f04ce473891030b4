#include "jobs/profile/functions.h"

#include "common/format.h"
#include "common/model/resources.h"
#include "jobs/profile/figures.h"

#include <inttypes.h>
#include <math.h>

struct function_row {
    struct function_name name; /* with no file, it is no function */
    struct hit sum;
};

static struct function_name name_of(const struct hit *hit, enum code_owner owner,
                                    struct symbols *symbols) {
    static const char *const groups[] = {[OWNER_MPI] = "(waiting in MPI)",
                                         [OWNER_OPENMP] = "(waiting in OpenMP)",
                                         [OWNER_PROFILER] = "(the profiler)"};
    const char *object = g_quark_to_string((GQuark)hit->object);
    if (*object == '(')
        return (struct function_name){.function = g_intern_string(object)};
    const struct function_name name = symbols_name_function(symbols, object, hit->offset);
    const char *proof = NULL;
    if (name.symbol && owner == OWNER_PROGRAM)
        owner = owner_of_symbol(name.symbol, &proof);
    if (proof && !symbols_define(symbols, object, proof))
        owner = OWNER_PROGRAM;
    return groups[owner] ? (struct function_name){.function = g_intern_string(groups[owner])}
                         : name;
}

static guint hash_name(const void *row) {
    return g_direct_hash(((const struct function_row *)row)->name.function);
}

static gboolean have_one_name(const void *left, const void *right) {
    const struct function_row *a = left, *b = right;
    return a->name.function == b->name.function && a->name.file == b->name.file;
}

static int costliest_first(const void *left, const void *right) {
    const struct function_row *a = *(void *const *)left, *b = *(void *const *)right;
    return (a->sum.count < b->sum.count) - (a->sum.count > b->sum.count);
}

static GPtrArray *rows_of(const struct hit_table *table, struct symbols *symbols) {
    GPtrArray *rows = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) known = g_hash_table_new(hash_name, have_one_name);
    enum code_owner owner = OWNER_PROGRAM;
    for (guint i = 0; i < table->hits->len; i++) {
        const struct hit *hit = &g_array_index(table->hits, struct hit, i);
        if (i == 0 || hit->object != hit[-1].object)
            owner = owner_of_object(g_quark_to_string((GQuark)hit->object));
        const struct function_row wanted = {.name = name_of(hit, owner, symbols)};
        struct function_row *row = g_hash_table_lookup(known, &wanted);
        if (!row) {
            g_ptr_array_add(rows, row = g_memdup2(&wanted, sizeof wanted));
            g_hash_table_add(known, row);
        }
        hit_add(&row->sum, hit);
    }
    g_ptr_array_sort(rows, costliest_first);
    return rows;
}

static const char *coordinates_of(const char *function, const char *file) {
    g_autoptr(Record) coordinates = record_create();
    record_set(coordinates, "function", function);
    if (file)
        record_set(coordinates, "file", file);
    return coordinates_intern(coordinates);
}

/* Whether one worker has 95% of its samples, or the main threads have. But in a pool of processes,
 * each worker is a main thread. */
static bool is_serial(const struct hit *sum, const struct keys *keys) {
    enum { FEWEST = 20 };
    const bool has_teams = keys->threads > 1 && keys->parallel != PARALLEL_POOL;
    return sum->count >= FEWEST &&
           ((has_teams && 20 * sum->of_main > 19 * sum->count) ||
            (MAX(keys->ranks, keys->threads) > 1 && 10 * sum->lead > 9 * sum->count));
}

/* The figures are those of one repetition. */
static void observe_rows(const GPtrArray *rows, double span, double repetitions,
                         const struct keys *keys, struct launch *launch) {
    const double each = 1e-9 * SAMPLE_NANOSECONDS / repetitions;
    double all = 0, others = 0;
    for (guint i = 0; i < rows->len; i++) {
        const struct function_row *row = rows->pdata[i];
        const double count = (double)row->sum.count;
        all += count;
        if (i >= PROFILE_FUNCTIONS && row->name.file) {
            others += count;
            continue;
        }
        const char *at = coordinates_of(row->name.function, row->name.file);
        launch_observe(launch, METRIC_FUNCTIONS, at, count * each);
        if (row->name.file && is_serial(&row->sum, keys))
            launch_observe(launch, METRIC_SERIAL_FUNCTIONS, at, count * each);
    }
    if (others > 0)
        launch_observe(launch, METRIC_FUNCTIONS, coordinates_of(OTHER_FUNCTIONS, NULL),
                       others * each);
    const double workers = (double)(MAX(keys->ranks, 1) * MAX(keys->threads, 1));
    launch_observe(launch, METRIC_FUNCTIONS, coordinates_of(NOT_SAMPLED, NULL),
                   fmax(0, workers * span / repetitions - all * each));
    launch_observe(launch, METRIC_FUNCTION_SAMPLES, NULL, all);
}

/* The accounts of CPU time differ a little, and most for a short program. */
static bool is_whole(const struct hit_table *table, struct launch *launch) {
    const double all = table->seen + table->missed;
    if (*table->problem)
        launch_note_profile(launch, "the functions were not sampled: %s", table->problem);
    else if (table->missed > 0.1 * all + 0.05 * (double)table->ranks)
        launch_note_profile(launch,
                            "the functions are not given: %s of the CPU time was not sampled, as "
                            "when a program moves its threads to other CPUs than it was given",
                            format_percent(table->missed / all).text);
    else
        return true;
    return false;
}

/* A script may run several programs. The library picks one of them, and the sampler sees all. */
static void note_other_span(double span, const struct profiled_program *program,
                            struct launch *launch) {
    if (span > 1.25 * profiled_span(program) + 0.1)
        launch_note_profile(launch,
                            "the efficiencies are those of %s alone, and the functions of "
                            "the whole launch, which is much longer",
                            program->name);
    else if (span < 0.8 * profiled_span(program) - 0.1)
        launch_note_profile(launch,
                            "the efficiencies are those of %s, and the functions those of "
                            "the launch's MPI program",
                            program->name);
}

void functions_observe(const struct hit_table *table, const struct profiled_program *program,
                       const struct keys *keys, struct symbols *symbols, struct launch *launch) {
    if (table->ranks != MAX(keys->ranks, 1)) {
        launch_note_profile(launch,
                            "the functions and the memory are known of only %" PRIu64
                            " of the %" PRIu64 " ranks; the disk may be full",
                            table->ranks, MAX(keys->ranks, 1));
        return;
    }
    launch_observe(launch, "node_memory", NULL, round(fmax(table->memory, table->largest)));
    if ((program && profile_span_fault(program)) || !is_whole(table, launch))
        return;
    const uint64_t repetitions = program ? profiled_rank(program, 0)->repetitions : 0;
    const bool is_marked = table->marked == table->ranks;
    if (program && (program->has_mpi || repetitions) && !is_marked)
        launch_note_profile(launch, "the functions cover the whole launch, since the program could "
                                    "not reach the sampler through /proc");
    else if (program && !isnan(launch_value(launch, "profile_seconds")))
        note_other_span(table->span, program, launch);
    g_autoptr(GPtrArray) rows = rows_of(table, symbols);
    observe_rows(rows, table->span, is_marked ? (double)MAX(repetitions, 1) : 1, keys, launch);
}
