/* A driver's command line: from its arguments to the rows of one launch. */
#include "drivers/harness/command_line.h"

#include "common/embedded.h"
#include "common/error.h"
#include "common/keys.h"
#include "common/machine.h"
#include "common/number.h"
#include "common/sweep/arguments.h"
#include "drivers/harness/measure.h"
#include "drivers/harness/output.h"
#include "drivers/harness/protocol.h"
#include "drivers/harness/team.h"
#include "drivers/rank/origin.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

struct driver {
    const struct hosted_workload *workload;
    const struct description *description;
    struct origin origin;
    const char *program;
    const struct help_form *form;
    bool is_watched; /* a person reads the output */
};

int command_line_report(const char *workload, GError **error) {
    g_prefix_error(error, "shoal-%s: ", workload);
    return error_report(*error);
}

static int report(const struct driver *driver, GError **error) {
    return command_line_report(driver->workload->driver.name, error);
}

static bool flush_output(GError **error) {
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           failure(error, "cannot write to standard output: %s", g_strerror(errno));
}

static enum parallel parallel_of(const struct driver *driver, const struct record *values) {
    return description_variant(driver->description, record_get(values, "variant"))->parallel;
}

/* Launchers never mind how many ranks a program believes in, so this is the place to. */
static bool check_company(const struct driver *driver, const struct world *world,
                          const struct record *values, GError **error) {
    const struct origin *origin = &driver->origin;
    if (origin->size > 1 && origin->size != world->size)
        return failure(error,
                       "%s started %u processes, but MPI sees %u: each would run alone. Use the "
                       "launcher of %s, which this program was built with, or srun --mpi=pmix",
                       origin->launcher, origin->size, world->size, build_info.mpi);
    const uint64_t ranks = record_count(values, "ranks");
    if (ranks != world->size)
        return failure(error,
                       "the point has %" PRIu64 " ranks, but MPI has %u; start it with `mpirun -n "
                       "%" PRIu64 "` or `srun -n %" PRIu64 "`",
                       ranks, world->size, ranks, ranks);
    return world->allows_threads || record_count(values, "threads") == 1 ||
           failure(error, "%s was built without support for threads", build_info.mpi);
}

static bool resolve_counts(const struct driver *driver, const struct world *world,
                           struct record *values, GError **error) {
    static const char *const counts[] = {"cores", "ranks", "threads"};
    const enum parallel parallel = parallel_of(driver, values);
    g_autoptr(Record) asked = record_copy(values);
    const bool ranks_follow = record_get(values, "cores") &&
                              (parallel == PARALLEL_RANKS || record_get(values, "threads"));
    if (parallel & PARALLEL_RANKS && !ranks_follow && !record_get(values, "ranks"))
        record_set_count(values, "ranks", world->size);
    g_auto(Keys) resources = keys_of_record(values);
    if (!resources_resolve(&resources, parallel, error))
        return false;
    g_autoptr(Record) resolved = keys_to_record(&resources);
    record_merge(values, resolved);
    for (size_t i = 0; i < G_N_ELEMENTS(counts) && world->rank == 0; i++) {
        const char *count = record_get(asked, counts[i]);
        if (count && !record_is(values, counts[i], count))
            message("note: variant %s has no use for %s=%s", record_get(values, "variant"),
                    counts[i], count);
    }
    return true;
}

static bool launch_point(const struct driver *driver, const struct world *world,
                         struct record *values, GError **error) {
    double memory = 0;
    const bool fine = resolve_counts(driver, world, values, error) &&
                      check_company(driver, world, values, error) &&
                      workload_resolve(driver->workload, values, true, &memory, error);
    if (!world_agree(world, fine, error))
        return false;
    struct launch *launch = measure(driver->workload, world, values, memory, error);
    if (!launch)
        return false;
    if (world->rank != 0) {
        launch_destroy(launch);
        return true;
    }
    output_print(driver->description, values, launch, driver->is_watched);
    return flush_output(error);
}

static uint64_t cores_at_hand(bool smt) {
    g_autoptr(CpuSet) given = team_openmp_cpus();
    g_autoptr(Topology) topology = given ? cpus_load_topology(NULL) : NULL;
    if (!topology)
        return machine_cores(smt);
    g_autoptr(CpuSet) cores = cpus_owners(topology, given, smt ? HWLOC_OBJ_PU : HWLOC_OBJ_CORE);
    return (uint64_t)hwloc_bitmap_weight(cores);
}

/* Finding out what `max` stands for takes longer than many a launch. */
static bool may_say_max(const char *const *arguments) {
    for (; *arguments; arguments++) {
        const char *value = strchr(*arguments, '=');
        if (!value || strcasestr(value, "max"))
            return true;
    }
    return false;
}

static struct record *read_point(const struct driver *driver, const char *const *arguments,
                                 GError **error) {
    const char *name = driver->workload->driver.name;
    const struct option_spec *const tables[] = {description_keys(driver->description), launch_keys,
                                                round_keys, NULL};
    if (!may_say_max(arguments))
        return arguments_parse_point(arguments, name, tables, 1, error);
    g_autoptr(Record) values =
        arguments_parse_point(arguments, name, tables, cores_at_hand(false), error);
    if (!values || !record_flag(values, "smt"))
        return g_steal_pointer(&values);
    return arguments_parse_point(arguments, name, tables, cores_at_hand(true), error);
}

/* Of several processes only the first reports a failure and exits with its code. If the others did
 * too, the launcher might kill it before it has said why. */
static int run_point(const struct driver *driver, const char *const *arguments) {
    const bool is_first = driver->origin.rank == 0;
    g_autoptr(GError) error = NULL;
    g_autoptr(Record) values = read_point(driver, arguments, &error);
    const bool uses_ranks = values && parallel_of(driver, values) & PARALLEL_RANKS;
    if (values && !uses_ranks && driver->origin.size > 1) {
        bad_input(&error,
                  "variant %s uses no ranks, but %s started %u copies of it; start it alone, or "
                  "choose a variant that uses MPI",
                  record_get(values, "variant"), driver->origin.launcher, driver->origin.size);
        return is_first ? report(driver, &error) : EXIT_FINE;
    }

    /* A file may be readable on some nodes only, so ranks that have failed start MPI too, for the
     * sake of those that have not. That may abort, hence the report beforehand. */
    int code = !values && is_first ? report(driver, &error) : EXIT_FINE;
    const struct world world = world_start(uses_ranks || driver->origin.size > 1);
    const bool fine =
        world_agree(&world, values != NULL, &error) && launch_point(driver, &world, values, &error);
    if (!fine && code == EXIT_FINE && world.rank == 0 && (is_first || world.size > 1))
        code = report(driver, &error);
    world_finish(&world);
    return code;
}

static bool answer_flag(const struct driver *driver, const char *const *arguments, GError **error) {
    const char *flag = arguments[0];
    const bool resolves = g_str_equal(flag, "--resolve");
    const bool here = resolves && g_strcmp0(arguments[1], "--here") == 0;
    if (arguments_ask_for_help(arguments)) {
        help_print(driver->workload, driver->program, driver->form);
        return true;
    }
    if (!resolves && !g_str_equal(flag, "--describe") && !g_str_equal(flag, "--version"))
        return bad_input(error, "unknown flag \"%s\"; keys are written key=value, see --help",
                         flag);
    if (arguments[here ? 2 : 1])
        return bad_input(error, "unexpected \"%s\" after %s", arguments[here ? 2 : 1], flag);
    if (resolves)
        return protocol_resolve_all(driver->workload, here, error);
    g_autofree char *text = g_str_equal(flag, "--describe")
                                ? description_to_csv(driver->description)
                                : g_strdup_printf("shoal %s\n", build_info.version);
    fputs(text, stdout);
    return true;
}

/* Leading words that name a variant or a size, and no file, get their keys: `ocean openmp 100`. */
static GStrv spell_out(const struct description *description, const char *const *arguments) {
    GStrv words = g_strdupv((char **)arguments);
    for (char **word = words; *word && !g_file_test(*word, G_FILE_TEST_IS_REGULAR); word++) {
        const bool is_size = options_find(description_keys(description), "size") &&
                             number_parse_count(*word, &(uint64_t){0});
        if (!is_size && !description_variant(description, *word))
            break;
        g_autofree char *bare = *word;
        *word = g_strconcat(is_size ? "size=" : "variant=", bare, NULL);
    }
    return words;
}

/* Open MPI gives its ranks a terminal even in a pipe, and only a sweep numbers the round. */
static bool is_watched(const struct origin *origin, const char *const *arguments) {
    for (; *arguments; arguments++)
        if (g_str_has_prefix(*arguments, "round="))
            return false;
    return !origin->launcher && isatty(STDOUT_FILENO);
}

int command_line_main(const struct hosted_workload *workload, const struct help_form *form,
                      int argc, char **argv) {
    g_auto(GStrv) words = spell_out(workload->description, (const char *const *)argv + (argc > 0));
    const char *const *arguments = (const char *const *)words;
    const struct origin origin = origin_from_environment();
    const struct driver driver = {workload, workload->description,         origin, argv[0],
                                  form,     is_watched(&origin, arguments)};
    const char *const *flag = arguments;
    while (*flag && **flag != '-')
        flag++;
    if (!*flag)
        return run_point(&driver, arguments);

    g_autoptr(GError) error = NULL;
    if (origin.rank != 0 || (answer_flag(&driver, flag, &error) && flush_output(&error)))
        return EXIT_FINE;
    return report(&driver, &error);
}

int shoal_main_sized(const struct shoal_workload *workload, int argc, char **argv,
                     size_t workload_size, size_t key_size, size_t metric_size,
                     size_t variant_size) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Workload) checked = workload_create(
        workload, (struct sizes){workload_size, key_size, metric_size, variant_size}, &error);
    return checked ? command_line_main(checked, NULL, argc, argv)
                   : command_line_report(workload->name ? workload->name : "driver", &error);
}
