/* What sum.c leaves out of harness.h: metrics, refusals, `inspect` and bare arguments. */
#include "drivers/harness/positional.h"

#include <inttypes.h>

static const struct option_spec options[] = {
    {"size", OPTION_COUNT, ROLE_PROBLEM, .fallback = "10", .help = "how far to count"},
    {"skip", OPTION_COUNT, ROLE_PROBLEM, SHAPE_LIST, .help = "numbers to leave out"},
    {"text", OPTION_TEXT, ROLE_METHOD, SHAPE_RAW, .help = "a shape that shoal.h lacks"},
    {"skipped", OPTION_COUNT, ROLE_METRIC, .charted = true, .help = "how many were left out"},
    {0},
};

struct trial {
    const struct record *values;
};

static bool variant_at(size_t index, struct variant_info *info) {
    *info = (struct variant_info){"v1.5", "counts", PARALLEL_SERIAL};
    return index == 0;
}

static bool resolve(struct record *values, uint64_t scale, double *memory, GError **error) {
    (void)scale, (void)memory;
    return record_count(values, "size") != 13 || bad_input(error, "not 13");
}

static bool supported(const struct record *values, GError **error) {
    return record_count(values, "size") != 14 || bad_input(error, "not 14 here");
}

static struct trial *create(const struct record *values, GError **error) {
    (void)error;
    return g_memdup2(&(struct trial){values}, sizeof(struct trial));
}

static void destroy(struct trial *trial) {
    g_free(trial);
}

static bool reset(struct trial *trial, GError **error) {
    return record_count(trial->values, "size") != 15 || failure(error, "15 went wrong");
}

static void run(struct trial *trial, struct probe *probe) {
    (void)trial;
    probe_thread_begins(probe, 0);
    probe_thread_ends(probe, 0);
}

static bool inspect(struct trial *trial, struct probe *probe, GError **error) {
    run(trial, probe);
    const char *folder = record_get(trial->values, "output");
    g_autofree char *path =
        g_strdup_printf("%s/seen-%s", folder, record_get(trial->values, "round"));
    g_mkdir_with_parents(folder, 0777);
    return g_file_set_contents(path, record_get(trial->values, "size"), -1, error);
}

static bool finish(struct trial *trial, struct outcome *outcome, GError **error) {
    (void)error;
    g_autoptr(GArray) skip = record_counts(trial->values, "skip");
    outcome->work = record_count(trial->values, "size") - skip->len;
    outcome->bytes = 800;
    outcome->working_set = 80;
    record_set_count(outcome->metrics, "skipped", skip->len);
    return true;
}

static bool say(const struct record *values, GError **error) {
    (void)error;
    printf("%" PRIu64 " %s\n", record_count(values, "size"), record_get(values, "unit"));
    return true;
}

int main(int argc, char **argv) {
    static const struct workload workload = {
        .name = "tally",
        .summary = "counts",
        .work_unit = "numbers",
        .options = options,
        .default_variant = "v1.5",
        .variant_at = variant_at,
        .resolve = resolve,
        .supported = supported,
        .create = create,
        .destroy = destroy,
        .reset = reset,
        .run = run,
        .finish = finish,
        .inspect = inspect,
        .usage = "       shoal tally N [key=value ...]",
    };
    const struct positional_form form = {
        .positions = (const struct position[]){{"N", "size"}, {0}},
        .workload_keys = (const char *const[]){"skip", NULL},
        .own_keys = (const struct option_spec[]){{"unit", OPTION_TEXT, ROLE_OUTPUT,
                                                  .fallback = "sheep", .help = "what is counted"},
                                                 {0}},
        .run = say,
    };
    return positional_main(&workload, &form, argc, argv);
}
