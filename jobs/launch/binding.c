/* Gives a program without Shoal's harness its binding, its clock and its counters, through
 * shoal-place, and reports the CPU time and memory that it took. */
#include "jobs/launch/binding.h"

#include "common/error.h"
#include "common/files.h"

#include <math.h>

#define PLACE "shoal-place"

/* `name` is that of the scratch folder for the ranks' reports. */
static void add_place_words(struct attempt *attempt, const char *flag, const char *name,
                            GPtrArray *words) {
    static const char *const passed[] = {"ranks", "threads", "nodes",         "ranks_per_node",
                                         "bind",  "smt",     "oversubscribe", "counters"};
    const struct keys *keys = &attempt->point->keys;
    g_ptr_array_add(words, files_beside_program(PLACE));
    if (flag)
        g_ptr_array_add(words, g_strdup(flag));
    for (size_t i = 0; i < G_N_ELEMENTS(passed); i++)
        if (keys_get(keys, passed[i]))
            g_ptr_array_add(words, g_strconcat(passed[i], "=", keys_get(keys, passed[i]), NULL));
    g_ptr_array_add(words, g_strconcat("record=", attempt_scratch(attempt, name), NULL));
}

static struct record *collect(struct attempt *attempt, const char *name, GError **error) {
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    add_place_words(attempt, "--collect", name, words);
    g_ptr_array_add(words, NULL);
    return process_ask((const char *const *)words->pdata, NULL, error);
}

struct record *binding_ask(struct attempt *attempt, const char *key, GError **error) {
    g_autofree char *place = files_beside_program(PLACE);
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    guint launcher_words = 0;
    g_ptr_array_find_with_equal_func(attempt->wrappers, place, g_str_equal, &launcher_words);
    for (guint i = 0; i < launcher_words; i++)
        g_ptr_array_add(words, g_strdup(attempt->wrappers->pdata[i]));
    add_place_words(attempt, key, "question", words);
    g_ptr_array_add(words, NULL);
    g_autoptr(Process) process = process_run(
        &(struct process_request){.arguments = (const char *const *)words->pdata,
                                  .environment = (const char *const *)attempt->environment,
                                  .timeout = attempt->time_left});
    if (process_succeeded(process))
        return collect(attempt, "question", error);
    g_autofree char *cause = process_cause(process);
    failure(error, "%s", cause);
    return NULL;
}

/* A serial program needs only a CPU, which costs nothing to give it from here. */
static bool needs_place(const struct attempt *attempt) {
    const struct keys *keys = &attempt->point->keys;
    return keys->parallel != PARALLEL_SERIAL || keys->counters ||
           (attempt->allocation->job && !attempt->allocation->is_on_node);
}

static bool bind_program(struct attempt *attempt, G_GNUC_UNUSED GError **error) {
    if (attempt->workload->has_harness)
        return true;
    if (needs_place(attempt)) {
        add_place_words(attempt, NULL, "placement", attempt->wrappers);
        g_ptr_array_add(attempt->wrappers, g_strdup("--"));
    } else {
        attempt->is_pinned = attempt->point->keys.bind != BIND_NONE;
    }
    return true;
}

/* What shoal-place would have said of a program that ran without it. */
static struct record *measured_here(const struct process *process) {
    struct record *answer = record_create();
    if (process->cpu >= 0) {
        g_autofree char *placement = g_strdup_printf("%s: %d", g_get_host_name(), process->cpu);
        record_set(answer, "placement", placement);
    }
    record_set_real(answer, "cpu_seconds", process->cpu_seconds);
    record_set_count(answer, "peak_memory", process->peak_memory);
    return answer;
}

static bool collect_placement(struct attempt *attempt, GError **error) {
    const struct point *point = attempt->point;
    if (attempt->workload->has_harness || attempt->kind == LAUNCH_PROFILE)
        return true;
    const bool was_placed = needs_place(attempt);
    g_autoptr(Record) answer =
        was_placed ? collect(attempt, "placement", error) : measured_here(attempt->process);
    if (!answer)
        return false;
    if (was_placed) {
        attempt->seconds = record_real(answer, "program_seconds");
        if (isnan(attempt->seconds))
            return failure(error, "the launcher ended before all ranks of the program had");
    }
    record_unset(answer, "program_seconds");
    for (size_t i = 0; i < record_size(answer); i++)
        if (!point_defines(point, record_name_at(answer, i)))
            point_read_column(point, attempt->launch, record_name_at(answer, i),
                              record_value_at(answer, i));
    return true;
}

const struct stage binding_stage = {.before = bind_program, .after = collect_placement};
