/* Presents a driver that is written against harness.h or positional.h as one of shoal.h. */
#include "common/sweep/arguments.h"
#include "drivers/harness/command_line.h"
#include "drivers/harness/positional.h"
#include "drivers/harness/probe.h"

struct shoal_trial {
    struct trial *trial;
    struct shoal_point *point; /* for `inspect`, which is given none */
};

/* shoal.h hands `resolve` no context in which these could travel. */
static const struct workload *driver;
static const struct positional_form *driver_form;

static bool resolve(struct shoal_point *point, uint64_t scale, double *memory) {
    return driver->resolve(point->values, scale, memory, point->trouble);
}

static bool supported(struct shoal_point *point) {
    return !driver->supported || driver->supported(point->values, point->trouble);
}

static struct shoal_trial *create(struct shoal_point *point) {
    /* Its `inspect` cannot give the phases without writing the pictures again. */
    if (driver->inspect && record_is(point->values, "inspect", "phases"))
        record_set(point->values, "inspect", "no");
    const struct shoal_trial trial = {driver->create(point->values, point->trouble), point};
    return trial.trial ? g_memdup2(&trial, sizeof trial) : NULL;
}

static void destroy(struct shoal_trial *trial) {
    driver->destroy(trial->trial);
    g_free(trial);
}

static bool reset(struct shoal_trial *trial, struct shoal_point *point) {
    return driver->reset(trial->trial, point->trouble);
}

static void run(struct shoal_trial *trial, struct shoal_probe *probe) {
    driver->run(trial->trial, &probe->kernel);
}

static void inspect(struct shoal_trial *trial, struct shoal_probe *probe) {
    if (!driver->inspect(trial->trial, &probe->kernel, trial->point->trouble))
        shoal_fail(trial->point, "the driver's inspect failed without giving a reason");
}

static bool finish(struct shoal_trial *trial, struct shoal_point *point) {
    struct outcome outcome = {.metrics = point->results};
    if (!driver->finish(trial->trial, &outcome, point->trouble))
        return false;
    shoal_set_count(point, "work", outcome.work);
    if (outcome.has_checksum)
        shoal_set_count(point, "checksum", outcome.checksum);
    if (outcome.bytes > 0)
        shoal_set_real(point, "bytes", outcome.bytes);
    if (outcome.working_set > 0)
        shoal_set_real(point, "working_set", outcome.working_set);
    return true;
}

static struct hosted_workload *adapt(const struct workload *workload) {
    driver = workload;
    const struct shoal_workload adapted = {
        .name = workload->name,
        .summary = workload->summary,
        .work_unit = workload->work_unit,
        .default_variant = workload->default_variant,
        .resolve = resolve,
        .supported = supported,
        .create = create,
        .destroy = destroy,
        .reset = reset,
        .run = run,
        .finish = finish,
        .inspect = workload->inspect ? inspect : NULL,
    };
    return workload_adopt(&adapted, workload->options, workload->variant_at);
}

static void add_usage(char **argv) {
    const char *const *arguments = (const char *const *)argv;
    if (driver->usage && arguments_ask_for_help(arguments))
        printf("\nFurther forms:\n%s\n", driver->usage);
}

int harness_main(const struct workload *workload, int argc, char **argv) {
    g_autoptr(Workload) hosted = adapt(workload);
    const int code = command_line_main(hosted, NULL, argc, argv);
    add_usage(argv);
    return code;
}

static bool run_form(struct shoal_point *point) {
    return driver_form->run(point->values, point->trouble);
}

int positional_main(const struct workload *workload, const struct positional_form *form, int argc,
                    char **argv) {
    g_autoptr(Workload) hosted = adapt(workload);
    driver_form = form;
    const struct bare_form bare = {.summary = workload->summary,
                                   .positions = form->positions,
                                   .workload_keys = form->workload_keys,
                                   .run = run_form};
    const int code = bare_dispatch(hosted, &bare, form->own_keys, argc, argv);
    add_usage(argv);
    return code;
}
