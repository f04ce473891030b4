/* Gives a program without Shoal's harness its binding and its counters, through shoal-place. */
#include "common/files.h"
#include "jobs/launch/stage.h"

#include <math.h>

static void add_place_words(struct attempt *attempt, const char *flag, GPtrArray *words) {
    static const char *const keys[] = {"ranks", "threads", "nodes",         "ranks_per_node",
                                       "bind",  "smt",     "oversubscribe", "counters"};
    const struct record *values = attempt->point->values;
    g_ptr_array_add(words, files_beside_program("shoal-place"));
    if (flag)
        g_ptr_array_add(words, g_strdup(flag));
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (record_get(values, keys[i]))
            g_ptr_array_add(words, g_strconcat(keys[i], "=", record_get(values, keys[i]), NULL));
    g_ptr_array_add(words, g_strconcat("record=", attempt_scratch(attempt, "placement"), NULL));
}

/* A serial program needs only a CPU, which costs nothing to give it from here. */
static bool needs_place(const struct attempt *attempt) {
    const struct record *values = attempt->point->values;
    return resources_parallel(values) != PARALLEL_SERIAL || record_get(values, "counters") ||
           (attempt->allocation->job && !attempt->allocation->is_on_node);
}

static bool bind_program(struct attempt *attempt, G_GNUC_UNUSED GError **error) {
    if (attempt->workload->has_harness)
        return true;
    if (needs_place(attempt)) {
        add_place_words(attempt, NULL, attempt->wrappers);
        g_ptr_array_add(attempt->wrappers, g_strdup("--"));
    } else {
        attempt->is_pinned = !record_is(attempt->point->values, "bind", "none");
    }
    return true;
}

static bool collect_placement(struct attempt *attempt, GError **error) {
    if (attempt->process->cpu >= 0) {
        g_autofree char *placement =
            g_strdup_printf("%s: %d", g_get_host_name(), attempt->process->cpu);
        record_set(attempt->launch->notes, "placement", placement);
    }
    if (attempt->workload->has_harness || attempt->is_profile || !needs_place(attempt))
        return true;
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    add_place_words(attempt, "--collect", words);
    g_ptr_array_add(words, NULL);
    g_autoptr(Record) answer = process_ask((const char *const *)words->pdata, NULL, error);
    if (!answer)
        return false;
    /* LIKWID takes a second to start, so under it shoal-place times the program itself. */
    if (record_get(attempt->point->values, "counters"))
        attempt->seconds = fmin(attempt->seconds, record_real(answer, "program_seconds"));
    record_unset(answer, "program_seconds");
    for (size_t i = 0; i < record_size(answer); i++)
        if (!point_defines(attempt->point, record_name_at(answer, i)))
            point_read_column(attempt->point, attempt->launch, record_name_at(answer, i),
                              record_value_at(answer, i));
    return true;
}

const struct stage binding_stage = {.before = bind_program, .after = collect_placement};
