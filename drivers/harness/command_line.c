/* A driver's command line: from its arguments to the rows of one launch. */
#include "common/csv.h"
#include "common/embedded.h"
#include "common/error.h"
#include "common/machine.h"
#include "common/number.h"
#include "common/results/timings.h"
#include "common/statistics/sampling.h"
#include "common/sweep/arguments.h"
#include "drivers/harness/measure.h"
#include "drivers/harness/team.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <unistd.h>

/* A second form of the command line. */
struct help_form {
    const char *usage, *example; /* arguments */
    const char *summary;
    const struct option_spec *keys; /* which only this form takes */
};

struct driver {
    const struct hosted_workload *workload;
    const struct description *description;
    struct origin origin;
    const char *program;
    const struct help_form *form;
    bool is_watched; /* a person reads the output */
};

/* Prints an error under the name of the workload, and returns its exit code. */
static int report_as(const char *workload, GError **error) {
    g_prefix_error(error, "shoal-%s: ", workload);
    return error_report(*error);
}

static int report(const struct driver *driver, GError **error) {
    return report_as(driver->workload->driver.name, error);
}

/* ---- Printing a launch ---- */

static void add_columns(struct experiment *experiment, const struct option_spec *table) {
    for (const struct option_spec *spec = table; spec->name; spec++)
        if (!experiment_column(experiment, spec->name))
            experiment_set_column(experiment, spec->name, spec->role, spec->unit ? spec->unit : "");
}

/* Takes the launch. */
static void print_csv(const struct description *description, const struct keys *keys,
                      struct launch *launch) {
    const char *workload = description_workload(description);
    const char *name = keys->experiment;
    struct experiment *experiment =
        experiment_create(name ? name : workload, workload, description_work_unit(description));
    add_columns(experiment, description_keys(description));
    add_columns(experiment, launch_keys);

    struct point *point = point_create(experiment);
    keys_clear(&point->keys);
    point->keys = keys_copy(keys);
    point->keys.workload = g_intern_string(workload);
    g_ptr_array_add(point->launches, launch);
    g_autoptr(GPtrArray) points = g_ptr_array_new();
    g_ptr_array_add(points, point);
    g_autoptr(GString) rows = timings_to_csv(points);
    point_destroy(point);
    experiment_destroy(experiment);
    fputs(rows->str, stdout);
}

static void print_row(const char *name, const char *value) {
    if (value)
        options_print_entry(name, value, stdout);
}

/* The keys that say most: these, and any that is not at its default. */
static void print_title(const struct description *description, const struct keys *keys) {
    static const char *const always[] = {KEY_NAME(variant), "size", "steps", NULL};
    g_autoptr(GString) title = g_string_new(NULL);
    for (const struct option_spec *key = description_keys(description); key->name; key++) {
        const char *value = keys_get(keys, key->name);
        if (value && (g_strv_contains(always, key->name) || g_strcmp0(value, key->fallback) != 0))
            g_string_append_printf(title, "%s=%s ", key->name, value);
    }
    g_string_append_printf(title, "cores=%" PRIu64, keys->cores);
    printf("%s %s\n", description_workload(description), title->str);
}

static void print_time(const struct launch *launch, const char *work_unit) {
    const guint count = launch->repetitions->len;
    g_autofree double *seconds = g_new(double, count);
    g_autofree double *rates = g_new(double, count);
    for (guint i = 0; i < count; i++) {
        const struct repetition *each = &g_array_index(launch->repetitions, struct repetition, i);
        seconds[i] = each->seconds;
        rates[i] = each->work / each->seconds;
    }
    const struct number_text median = number_duration(sampling_median(seconds, count));
    g_autofree char *time =
        count == 1 ? g_strdup_printf("%s (one repetition)", median.text)
                   : g_strdup_printf("%s (median of %u repetitions, %s to %s)", median.text, count,
                                     number_duration(seconds[0]).text,
                                     number_duration(seconds[count - 1]).text);
    print_row("time", time);
    if (!isfinite(rates[0]))
        return;
    g_autofree char *rate = g_strdup_printf("%.3g %s%sa second", sampling_median(rates, count),
                                            work_unit, *work_unit ? " " : "");
    print_row("rate", rate);
}

static char *with_unit(const struct option_spec *metric, const char *text) {
    const char *unit = metric && metric->unit ? metric->unit : "";
    double value = NAN;
    if (!metric || metric->type == OPTION_TEXT || !number_parse_real(text, &value))
        return g_strdup(text);
    if (g_str_equal(unit, "s"))
        return g_strdup(number_duration(value).text);
    if (g_str_equal(unit, "B") || g_str_equal(unit, "B/s"))
        return g_strconcat(number_bytes(value).text, unit + 1, NULL);
    return metric->type == OPTION_COUNT ? g_strdup_printf("%s %s", text, unit)
                                        : g_strdup_printf("%.3g %s", value, unit);
}

/* A phase that never came, and workers that share nothing, are no news. */
static bool is_news(const struct option_spec *metric, const char *name, const char *value) {
    if (g_str_equal(name, OVERSUBSCRIBED))
        return g_str_equal(value, "yes");
    return !g_str_equal(name, "timer_resolution") &&
           !(metric && metric->stack && g_str_equal(value, "0"));
}

static void print_table(const struct description *description, const struct keys *keys,
                        const struct launch *launch) {
    print_title(description, keys);
    print_time(launch, description_work_unit(description));
    print_row("checksum", launch->checksum);
    for (size_t i = 0; i < record_size(launch->notes); i++) {
        const char *name = record_name_at(launch->notes, i);
        const struct option_spec *metric = options_find(description_metrics(description), name);
        metric = metric ? metric : options_find(standard_metrics, name);
        g_autofree char *value = with_unit(metric, record_value_at(launch->notes, i));
        if (is_news(metric, name, record_value_at(launch->notes, i)))
            print_row(name, g_strchomp(value));
    }
}

/* ---- Running one point ---- */

static enum parallel parallel_of(const struct driver *driver, const struct keys *keys) {
    return description_variant(driver->description, keys->variant)->parallel;
}

/* Launchers never mind how many ranks a program believes in, so this is the place to. */
static bool check_company(const struct driver *driver, const struct world *world,
                          const struct keys *keys, GError **error) {
    const struct origin *origin = &driver->origin;
    if (origin->size > 1 && origin->size != world->size)
        return failure(error,
                       "%s started %u processes, but MPI sees %u: each would run alone. Use the "
                       "launcher of %s, which this program was built with, or srun --mpi=pmix",
                       origin->launcher, origin->size, world->size, build_info.mpi);
    const uint64_t ranks = keys->ranks;
    if (ranks != world->size)
        return failure(error,
                       "the point has %" PRIu64 " ranks, but MPI has %u; start it with `mpirun -n "
                       "%" PRIu64 "` or `srun -n %" PRIu64 "`",
                       ranks, world->size, ranks, ranks);
    return world->allows_threads || keys->threads == 1 ||
           failure(error, "%s was built without support for threads", build_info.mpi);
}

static void note_if_unused(const struct keys *keys, const char *name, uint64_t asked,
                           uint64_t used) {
    if (asked && asked != used)
        message("note: variant %s has no use for %s=%" PRIu64, keys->variant, name, asked);
}

static bool resolve_counts(const struct driver *driver, const struct world *world,
                           struct keys *keys, GError **error) {
    const enum parallel parallel = parallel_of(driver, keys);
    const struct keys asked = *keys;
    const bool ranks_follow = keys->cores && (parallel == PARALLEL_RANKS || keys->threads);
    if (parallel & PARALLEL_RANKS && !ranks_follow && !keys->ranks)
        keys->ranks = world->size;
    if (!resources_resolve(keys, parallel, error))
        return false;
    if (world->rank == 0) {
        note_if_unused(keys, KEY_NAME(cores), asked.cores, keys->cores);
        note_if_unused(keys, KEY_NAME(ranks), asked.ranks, keys->ranks);
        note_if_unused(keys, KEY_NAME(threads), asked.threads, keys->threads);
    }
    return true;
}

static bool launch_point(const struct driver *driver, const struct world *world, struct keys *keys,
                         const struct gpu_choice *gpus, GError **error) {
    double memory = 0;
    const bool fine = resolve_counts(driver, world, keys, error) &&
                      check_company(driver, world, keys, error) &&
                      workload_resolve(driver->workload, keys, true, &memory, error);
    if (!world_agree(world, fine, error))
        return false;
    g_autoptr(Launch) launch = measure(driver->workload, world, keys, gpus, memory, error);
    if (!launch || world->rank != 0)
        return launch;
    if (driver->is_watched)
        print_table(driver->description, keys, launch);
    else
        print_csv(driver->description, keys, g_steal_pointer(&launch));
    return flush_output(error);
}

static uint64_t cores_at_hand(bool smt) {
    g_autoptr(CpuSet) given = team_openmp_cpus();
    g_autoptr(Topology) topology = given ? cpus_load_topology(NULL) : NULL;
    if (!topology)
        return smt ? machine_cpus().threads : machine_cpus().cores;
    g_autoptr(CpuSet) cores = cpus_owners(topology, given, smt ? HWLOC_OBJ_PU : HWLOC_OBJ_CORE);
    return (uint64_t)fmin(hwloc_bitmap_weight(cores), fmax(machine_cpu_quota(), 1));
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

static bool parse_point(const struct driver *driver, const char *const *arguments,
                        uint64_t max_cores, struct keys *keys, GError **error) {
    const struct option_spec *const tables[] = {description_keys(driver->description), launch_keys,
                                                round_keys, NULL};
    g_autoptr(Record) parsed =
        arguments_parse_point(arguments, driver->workload->driver.name, tables, max_cores, error);
    if (parsed)
        keys_merge(keys, parsed);
    return parsed;
}

/* What `max` stands for depends on `smt`, which is known only once the point has been read. */
static bool read_point(const struct driver *driver, const char *const *arguments, struct keys *keys,
                       GError **error) {
    if (!may_say_max(arguments))
        return parse_point(driver, arguments, 1, keys, error);
    return parse_point(driver, arguments, cores_at_hand(false), keys, error) &&
           (!keys->smt || parse_point(driver, arguments, cores_at_hand(true), keys, error));
}

/* Of several processes only the first reports a failure and exits with its code. If the others did
 * too, the launcher might kill it before it has said why. */
static int run_point(const struct driver *driver, const char *const *arguments) {
    const bool is_first = driver->origin.rank == 0;
    g_autoptr(GError) error = NULL;
    g_auto(Keys) keys = keys_create();
    const bool is_read = read_point(driver, arguments, &keys, &error);
    const bool uses_ranks = is_read && parallel_of(driver, &keys) & PARALLEL_RANKS;
    if (is_read && !uses_ranks && driver->origin.size > 1) {
        bad_input(&error,
                  "variant %s uses no ranks, but %s started %u copies of it; start it alone, or "
                  "choose a variant that uses MPI",
                  keys.variant, driver->origin.launcher, driver->origin.size);
        return is_first ? report(driver, &error) : EXIT_FINE;
    }

    g_auto(Keys) ours = workload_our_keys(driver->workload, &keys);
    g_autoptr(GpuChoice) gpus = is_read ? gpus_choose(&ours, &driver->origin, uses_ranks) : NULL;

    /* A file may be readable on some nodes only, so ranks that have failed start MPI too, for the
     * sake of those that have not. That may abort, hence the report beforehand. */
    int code = !is_read && is_first ? report(driver, &error) : EXIT_FINE;
    const struct world world = world_start(uses_ranks || driver->origin.size > 1);
    const bool fine =
        world_agree(&world, is_read, &error) && launch_point(driver, &world, &keys, gpus, &error);
    if (!fine && code == EXIT_FINE && world.rank == 0 && (is_first || world.size > 1))
        code = report(driver, &error);
    world_finish(&world);
    return code;
}

/* ---- --help ---- */

/* The shipped drivers are subcommands too. */
static char *as_typed(const struct hosted_workload *workload, const char *program) {
    g_autofree char *base = g_path_get_basename(program);
    return g_str_has_prefix(base, "shoal-") ? g_strconcat("shoal ", workload->driver.name, NULL)
                                            : g_strdup(program);
}

static bool has_ranks(const struct description *description) {
    const struct variant_info *variant = description_variants(description);
    while (variant->name && !(variant->parallel & PARALLEL_RANKS))
        variant++;
    return variant->name != NULL;
}

/* `program` is the driver as it was started. `form` may be NULL. */
static void print_help(const struct hosted_workload *workload, const char *program,
                       const struct help_form *form) {
    const struct description *description = workload->description;
    const struct option_spec *keys = description_keys(description);
    g_autofree char *command = as_typed(workload, program);
    printf("Usage: %s [FILE.ini [SECTION]] [key=value ...]\n", command);
    if (form)
        printf("       %s %s [key=value ...]\n", command, form->usage);
    else
        printf("       %s [VARIANT]%s [key=value ...]\n", command,
               options_find(keys, "size") ? " [SIZE]" : "");
    puts("\nRuns one launch of one point. It prints a table on a terminal, and its rows of\n"
         "timings.csv in a pipe.");
    if (has_ranks(description))
        puts("Start a variant that uses ranks with srun, or with mpirun --bind-to none.");
    putchar('\n');
    description_print_help(description, stdout);
    puts("\nKeys of every workload:");
    options_print_help(launch_keys, stdout);
    options_print_help(round_keys, stdout);
    if (form) {
        printf("\n%s %s\n%s\n", command, form->usage, form->summary);
        options_print_help(form->keys, stdout);
    }
    puts("\nFor other programs:\n"
         "  --describe          print the variants, keys and metrics as CSV\n"
         "  --resolve [--here]  complete or refuse each point on standard input\n"
         "\nExample:");
    if (form && form->example)
        printf("    %s %s\n", command, form->example);
    if (workload->driver.example)
        printf("    %s %s\n", command, workload->driver.example);
    else
        printf("    %s variant=%s\n", command, options_find(keys, KEY_NAME(variant))->fallback);
}

/* ---- --resolve, by which `shoal` has points completed or refused ---- */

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

static bool check_counts(const struct keys *keys, GError **error) {
    return (keys->cores && keys->ranks && keys->threads) ||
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

/* Answers each point on standard input with a line on standard output. */
static bool resolve_all(const struct hosted_workload *workload, bool here, GError **error) {
    g_autoptr(GString) input = read_input(error);
    if (!input)
        return false;
    g_autoptr(CsvReader) reader = csv_reader_create("standard input", input->str, input->len, ',');
    g_autoptr(GString) answer = g_string_new(NULL);
    for (struct csv_row row; csv_read(reader, &row, error);) {
        g_autoptr(Record) values = csv_row_record(&row, 0);
        g_auto(Keys) keys = keys_of_record(values);
        g_autoptr(GError) refusal = NULL;
        double memory = 0;
        g_string_truncate(answer, 0);
        if (check_values(values, description_keys(workload->description), &refusal) &&
            check_counts(&keys, &refusal) &&
            workload_resolve(workload, &keys, here, &memory, &refusal)) {
            g_string_append_printf(answer, "ok,%.0f,", ceil(memory));
            csv_add_keys(answer, &keys);
        } else {
            csv_add(answer, "refused");
            csv_add(answer, refusal->message);
        }
        csv_end_row(answer);
        fputs(answer->str, stdout);
    }
    return !*error;
}

/* ---- The form that every driver has ---- */

static bool answer_flag(const struct driver *driver, const char *const *arguments, GError **error) {
    const char *flag = arguments[0];
    const bool resolves = g_str_equal(flag, "--resolve");
    const bool here = resolves && g_strcmp0(arguments[1], "--here") == 0;
    if (arguments_ask_for_help(arguments)) {
        print_help(driver->workload, driver->program, driver->form);
        return true;
    }
    if (!resolves && !g_str_equal(flag, "--describe") && !g_str_equal(flag, "--version"))
        return bad_input(error, "unknown flag \"%s\"; keys are written key=value, see --help",
                         flag);
    if (arguments[here ? 2 : 1])
        return bad_input(error, "unexpected \"%s\" after %s", arguments[here ? 2 : 1], flag);
    if (resolves)
        return resolve_all(driver->workload, here, error);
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

/* `form` is a further one for --help, or NULL. */
static int run_command_line(const struct hosted_workload *workload, const struct help_form *form,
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
    return checked ? run_command_line(checked, NULL, argc, argv)
                   : report_as(workload->name ? workload->name : "driver", &error);
}

/* ---- The form with bare values ---- */

/* The workload's key that a show picks anew each time. */
#define SEED "seed"

/* A word that could name a file is taken for one only if that file exists. */
static bool is_bare_value(const char *argument) {
    char *end = NULL;
    g_ascii_strtod(argument, &end);
    const bool is_number = *end == '\0';
    return is_number || (argument[0] != '-' && !strpbrk(argument, "=./") &&
                         !g_file_test(argument, G_FILE_TEST_IS_REGULAR));
}

static bool take_position(const struct option_spec *table, const struct position *position,
                          const char *argument, struct keys *keys, GError **error) {
    if (!argument || strchr(argument, '='))
        return bad_input(error, "%s is missing", position->name);
    struct option_spec spec = *options_find(table, position->key);
    spec.name = position->name;
    g_autofree char *value = option_parse(&spec, argument, error);
    if (value)
        keys_set(keys, position->key, value);
    return value != NULL;
}

static bool parse_bare(const struct option_spec *table, const struct bare_form *form,
                       const struct option_spec *own_keys, const char *const *arguments,
                       struct keys *keys, GError **error) {
    for (const struct position *position = form->positions; position->name; position++) {
        if (!take_position(table, position, *arguments++, keys, error))
            return false;
    }
    g_autoptr(GArray) shared = g_array_new(true, true, sizeof(struct option_spec));
    for (const char *const *name = form->workload_keys; *name; name++) {
        struct option_spec key = *options_find(table, *name);
        if (form->is_show && isatty(STDOUT_FILENO) && g_str_equal(*name, SEED))
            key.fallback = NULL;
        g_array_append_val(shared, key);
    }
    const struct option_spec *const tables[] = {&g_array_index(shared, struct option_spec, 0),
                                                own_keys, NULL};
    g_autoptr(Record) keyed = arguments_parse(arguments, tables, error);
    if (keyed)
        keys_merge(keys, keyed);
    return keyed != NULL;
}

static bool run_bare(const struct hosted_workload *workload, const struct bare_form *form,
                     const struct option_spec *own_keys, const char *const *arguments,
                     GError **error) {
    g_auto(Keys) keys = keys_create();
    if (!parse_bare(description_keys(workload->description), form, own_keys, arguments, &keys,
                    error))
        return false;
    const bool picks_seed = form->is_show && !keys_get(&keys, SEED);
    if (picks_seed)
        keys_set(&keys, SEED, number_count((uint64_t)g_random_int_range(2, 1000000)).text);
    double memory = 0;
    if (!workload_resolve(workload, &keys, true, &memory, error))
        return false;
    const double at_hand = machine_memory();
    if (memory > at_hand)
        return bad_input(error, "the problem needs %s of memory, and %s is at hand",
                         number_bytes(memory).text, number_bytes(at_hand).text);
    if (picks_seed)
        message("This run has seed=%s. Add that to the command for the same start.",
                keys_get(&keys, SEED));
    struct shoal_point point = WORKLOAD_POINT(workload, .keys = &keys);
    return workload_check_call(&point, form->run(&point), "run", error);
}

static char *usage_of(const struct bare_form *form) {
    GString *usage = g_string_new(NULL);
    for (const struct position *position = form->positions; position->name; position++)
        g_string_append_printf(usage, "%s%s", usage->len > 0 ? " " : "", position->name);
    return g_string_free(usage, false);
}

static void introduce(const struct shoal_workload *driver, const struct bare_form *form,
                      const char *usage) {
    printf("Usage: shoal %s %s [key=value ...]\n\n%s\n\n", driver->name, usage, form->summary);
    printf("`shoal %s --help` lists the keys, and says how to time it.\n\n", driver->name);
    printf("Example:\n    shoal %s %s\n", driver->name, form->example);
}

static int choose_form(const struct hosted_workload *workload, const struct bare_form *form,
                       const struct option_spec *keys, int argc, char **argv) {
    const struct shoal_workload *driver = &workload->driver;
    g_autoptr(GError) error = NULL;
    const char *const *arguments = (const char *const *)argv + 1;
    const struct origin origin = origin_from_environment();
    g_autofree char *usage = usage_of(form);
    if (argc < 2 && form->is_show && !origin.launcher && isatty(STDOUT_FILENO)) {
        introduce(driver, form, usage);
        return EXIT_FINE;
    }
    if (argc < 2 || !is_bare_value(arguments[0]) || arguments_ask_for_help(arguments)) {
        g_autofree char *shared = g_strjoinv(", ", (char **)form->workload_keys);
        g_autofree char *summary = g_strdup_printf("%s\nIt takes %s, and:", form->summary, shared);
        return run_command_line(workload, &(struct help_form){usage, form->example, summary, keys},
                                argc, argv);
    }
    if (origin.rank != 0)
        return EXIT_FINE; /* the first copy speaks for all */
    if (origin.size > 1)
        bad_input(&error, "this form uses no ranks, but %s started %u copies of it; start it alone",
                  origin.launcher, origin.size);
    else if (run_bare(workload, form, keys, arguments, &error))
        return EXIT_FINE;
    if (g_error_matches(error, SHOAL_ERROR, EXIT_BAD_INPUT))
        message("Usage: shoal %s %s [key=value ...]", driver->name, usage);
    return report_as(driver->name, &error);
}

int bare_main(const struct shoal_workload *driver, const struct bare_form *form, int argc,
              char **argv) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Workload) workload = workload_create(driver, OWN_SIZES, &error);
    g_autofree struct option_spec *keys = workload_options(form->own_keys, sizeof *form->own_keys);
    return workload ? choose_form(workload, form, keys, argc, argv)
                    : report_as(driver->name, &error);
}
