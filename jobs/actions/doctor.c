/* The checks of `shoal doctor`, each of which tries the real thing. */
#include "jobs/actions/actions.h"

#include <errno.h>

#include "common/embedded.h"
#include "common/error.h"
#include "common/files.h"
#include "common/machine.h"
#include "common/number.h"
#include "common/wrap.h"
#include "jobs/allocation/launcher.h"
#include "jobs/slurm/commands.h"
#include "jobs/slurm/settings.h"
#include "jobs/system/process.h"

enum { TIMEOUT_SECONDS = 90 };

struct doctor {
    struct slurm_settings slurm; /* first, so that the rows of slurm_keys fit this struct too */
    const char *counters;
    struct allocation allocation;
    const char *const *environment;
    struct launcher *launcher; /* once check_mpi has found one */
};

struct diagnosis {
    char *text;
    const char *advice; /* NULL if all is well */
};

G_GNUC_PRINTF(2, 3)
static struct diagnosis found(const char *advice, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const struct diagnosis diagnosis = {g_strdup_vprintf(format, arguments), advice};
    va_end(arguments);
    return diagnosis;
}

static struct process *try(const struct doctor *doctor, const char *const *arguments,
                           GError **error) {
    struct process *process = process_run(&(struct process_request){
        .arguments = arguments, .environment = doctor->environment, .timeout = TIMEOUT_SECONDS});
    if (process_succeeded(process))
        return process;
    g_autofree char *cause = process_cause(process);
    process_destroy(process);
    failure(error, "%s", cause);
    return NULL;
}

static struct diagnosis check_mpi(struct doctor *doctor) {
    g_autoptr(GError) error = NULL;
    doctor->launcher =
        launcher_find(doctor->slurm.launcher, &doctor->allocation, doctor->environment, &error);
    if (doctor->launcher)
        return found(NULL, "`%s` starts two ranks of %s", launcher_name(doctor->launcher),
                     build_info.mpi);

    /* What follows the bracket's last semicolon sends the reader here. */
    char *hint = g_strrstr(error->message, "; set launcher");
    if (hint)
        g_strlcpy(hint, ")", sizeof ")");
    return found("Load the module of the MPI that Shoal was built with, or name its launcher: try "
                 "it with `shoal doctor launcher=COMMAND`, then set `launcher` in the sweep's "
                 "[slurm]. Serial and OpenMP points run without one.",
                 "Shoal was built with %s, but %s", build_info.mpi, error->message);
}

static void add_words(GPtrArray *command, const char *const *words) {
    for (; *words; words++)
        g_ptr_array_add(command, g_strdup(*words));
}

/* The placement of `true`, started as a sweep would start a user's program. `launch` holds the
 * words that go before it. A job's nodes may share no temporary folder, but do share the current
 * one. */
static struct record *place(const struct doctor *doctor, GPtrArray *launch, const char *const *keys,
                            GError **error) {
    const char *parent = doctor->allocation.job ? "." : g_get_tmp_dir();
    g_autofree char *pattern = g_build_filename(parent, ".shoal-doctor-XXXXXX", NULL);
    g_autofree char *folder = g_canonicalize_filename(pattern, NULL);
    if (!g_mkdtemp(folder)) {
        failure(error, "cannot make a folder in %s: %s", parent, g_strerror(errno));
        return NULL;
    }
    g_autofree char *program = files_beside_program("shoal-place");
    g_autofree char *record = g_strconcat("record=", folder, NULL);
    add_words(launch, (const char *[]){program, record, NULL});
    add_words(launch, keys);
    add_words(launch, (const char *[]){"--", "true", NULL});
    g_ptr_array_add(launch, NULL);
    g_autoptr(GPtrArray) collect = g_ptr_array_new_with_free_func(g_free);
    add_words(collect, (const char *[]){program, "--collect", record, NULL});
    add_words(collect, keys);
    g_ptr_array_add(collect, NULL);

    g_autoptr(Process) process = try(doctor, (const char *const *)launch->pdata, error);
    struct record *notes =
        process ? process_ask((const char *const *)collect->pdata, doctor->environment, error)
                : NULL;
    files_remove_tree(folder);
    return notes;
}

static struct diagnosis check_binding(struct doctor *doctor) {
    g_autoptr(GPtrArray) launch = g_ptr_array_new_with_free_func(g_free);
    if (doctor->launcher)
        launcher_add_words(doctor->launcher, &(struct rank_layout){1, 2, 2, 1, NULL}, launch);
    else
        launcher_add_lone_words(&doctor->allocation, NULL, launch);
    const char *const keys[] = {doctor->launcher ? "ranks=2" : "threads=2", "oversubscribe=yes",
                                NULL};
    g_autoptr(GError) error = NULL;
    g_autoptr(Record) notes = place(doctor, launch, keys, &error);
    if (error)
        return found("Sweeps can do without binding, with `bind = none`, but their timings will "
                     "vary more.",
                     "%s", error->message);

    const char *advice = NULL;
    if (strstr(record_get(notes, "placement"), "(simulated)"))
        advice = "hwloc describes a pretend machine, so nothing is really bound. Unset "
                 "HWLOC_SYNTHETIC and HWLOC_XMLFILE, or set HWLOC_THISSYSTEM=1 if it is this one.";
    else if (record_flag(notes, "oversubscribed"))
        advice = "They share a core, so only one is at hand here. Run in a larger allocation or "
                 "CPU set, or use `shoal submit`.";
    return found(advice, "two %s ran on %s", doctor->launcher ? "ranks" : "threads",
                 record_get(notes, "placement"));
}

static void add_flag(GPtrArray *command, const char *flag, const char *value) {
    if (value)
        g_ptr_array_add(command, g_strdup_printf("--%s=%s", flag, value));
}

static struct diagnosis check_slurm(struct doctor *doctor) {
    if (!slurm_is_installed())
        return found("`shoal run` does not need it. For `shoal submit`, log in to a cluster and "
                     "load its slurm module.",
                     "sbatch is not on the PATH");
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) partitions =
        slurm_call(NULL, (const char *[]){"sinfo", "--noheader", "--format=%P", NULL}, &error);
    if (!partitions && slurm_is_private(error)) {
        partitions = g_strsplit("hidden by PrivateData", "\n", 1);
        g_clear_error(&error);
    }
    if (!partitions || (!*partitions && !slurm_unclear("sinfo", partitions, &error)))
        return found("`shoal run` does not need it. On a cluster, check SLURM_CONF and `scontrol "
                     "ping`, and try again later.",
                     "%s", error->message);

    g_autoptr(GPtrArray) command = g_ptr_array_new_with_free_func(g_free);
    add_words(command, (const char *[]){"sbatch", "--test-only", "--time=1", "--wrap=true", NULL});
    add_flag(command, "partition", doctor->slurm.partition);
    add_flag(command, "account", doctor->slurm.account);
    add_flag(command, "qos", doctor->slurm.qos);
    add_flag(command, "reservation", doctor->slurm.reservation);
    add_flag(command, "constraint", doctor->slurm.constraint);
    g_ptr_array_add(command, NULL);
    g_auto(GStrv) answer = slurm_call(NULL, (const char *const *)command->pdata, &error);
    g_autofree char *names = g_strjoinv(", ", partitions);
    if (!answer)
        return found("Find what the cluster asks for with `shoal doctor partition=... account=... "
                     "qos=...`, then put the same in the sweep's [slurm].",
                     "%s (partitions: %s)", error->message, names);
    return found(NULL, "sbatch would accept a job (partitions: %s)", names);
}

static struct diagnosis check_counters(struct doctor *doctor) {
#ifndef SHOAL_HAVE_LIKWID
    (void)doctor;
    return found("Only `counters =` needs it. Install LIKWID or load its module, and build again.",
                 "Shoal was built without LIKWID");
#else
    const char *group = doctor->counters;
    g_autofree char *key = g_strconcat("counters=", group, NULL);
    g_autofree char *whole_group = g_strconcat("counter.", group, NULL);
    g_autoptr(GPtrArray) launch = g_ptr_array_new_with_free_func(g_free);
    launcher_add_lone_words(&doctor->allocation, NULL, launch);
    g_autoptr(GError) error = NULL;
    g_autoptr(Record) notes = place(doctor, launch, (const char *[]){key, NULL}, &error);
    if (!error && !record_is(notes, whole_group, "unavailable"))
        return found(NULL, "LIKWID reads the group %s", group);
    return found("Only `counters =` needs them; timings come without. Virtual machines and login "
                 "nodes rarely grant counters, so try inside a job. On your own machine, `sudo "
                 "modprobe msr` and see likwid-accessD(1). `likwid-perfctr -a` lists the groups.",
                 "%s", error ? error->message : record_get(notes, "counters_note"));
#endif
}

static struct diagnosis check_ceiling(struct doctor *doctor) {
    const char *const command[] = {"likwid-bench", "-t", "copy",     "-i",
                                   "1000",         "-W", "N:64kB:1", NULL};
    g_autoptr(GError) error = NULL;
    g_autoptr(Process) process = try(doctor, command, &error);
    if (process && g_regex_match_simple("^MByte/s:\\s*[0-9.]*[1-9]", process->out->str,
                                        G_REGEX_MULTILINE | G_REGEX_RAW, 0))
        return found(NULL, "likwid-bench measures bandwidth");
    return found("Only `ceiling = yes` needs it. Install LIKWID or load its module.", "%s",
                 error ? error->message : "likwid-bench printed no bandwidth");
}

static struct process *draw(const struct doctor *doctor, const char *terminal, GError **error) {
    g_autofree char *script = g_strdup_printf(
        "set terminal %s; set output '/dev/null'; plot x; set print '-'; print GPVAL_VERSION",
        terminal);
    return try(doctor, (const char *[]){"gnuplot", "--default-settings", "-e", script, NULL},
               error);
}

static struct diagnosis check_gnuplot(struct doctor *doctor) {
    static const char advice[] =
        "Timings and tables come without it. Install gnuplot 5.4 or later, built with cairo "
        "(`make setup` does), then draw the charts with `shoal report DIR`.";
    g_autoptr(GError) error = NULL;
    g_autoptr(Process) svg = draw(doctor, "svg", &error);
    if (error)
        return found(advice, "%s", error->message);
    const char *version = g_strstrip(svg->out->str);
    if (g_ascii_strtod(version, NULL) < 5.35)
        return found(advice, "version %s is too old", version);
    g_autoptr(Process) pdf = draw(doctor, "pdfcairo", NULL);
    g_autoptr(Process) png = draw(doctor, "pngcairo", NULL);
    return pdf && png ? found(NULL, "version %s draws SVG, PDF and PNG", version)
                      : found(advice, "version %s draws SVG, but not PDF and PNG", version);
}

static const struct doctor_check {
    const char *name;
    struct diagnosis (*run)(struct doctor *doctor);
    bool is_vital;
} checks[] = {
    {"MPI", check_mpi, true},          {"binding", check_binding, true},
    {"SLURM", check_slurm, false},     {"counters", check_counters, false},
    {"ceiling", check_ceiling, false}, {"gnuplot", check_gnuplot, false},
};

enum { MARGIN = 19 };

static void print_row(const char *name, const char *verdict, const char *text) {
    g_autofree char *head = g_strdup_printf("%-10s%-9s", name, verdict);
    wrap_print(stdout, head, text, MARGIN, WRAP_WIDTH);
}

static bool run_check(const struct doctor_check *check, struct doctor *doctor) {
    fflush(stdout);
    const struct diagnosis diagnosis = check->run(doctor);
    const char *trouble = check->is_vital ? "FAILED" : "warning";
    print_row(check->name, diagnosis.advice ? trouble : "ok", diagnosis.text);
    g_free(diagnosis.text);
    if (diagnosis.advice)
        print_row("", "to do:", diagnosis.advice);
    return !diagnosis.advice || !check->is_vital;
}

const struct option_spec *doctor_keys(void) {
    const struct option_spec rows[] = {
        *SLURM_KEY(launcher),
        *SLURM_KEY(partition),
        *SLURM_KEY(account),
        *SLURM_KEY(qos),
        *SLURM_KEY(constraint),
        {"counters", OPTION_TEXT, ROLE_MEASURING, SHAPE_SINGLE, .fallback = "BRANCH",
         .field = FIELD(struct doctor, counters), .help = "the LIKWID group to try"},
        {0},
    };
    static struct option_spec table[G_N_ELEMENTS(rows)];
    return memcpy(table, rows, sizeof rows);
}

int action_doctor(const struct record *values) {
    g_autofree char *cpu = machine_cpu();
    g_autofree char *machine =
        g_strdup_printf("%s: %s, with %u cores and %s at hand\n", g_get_host_name(), cpu,
                        machine_cpus().cores, number_bytes(machine_memory()).text);
    wrap_print(stdout, "", machine, 0, WRAP_WIDTH);

    g_auto(GStrv) environment = launcher_environment();
    struct doctor doctor = {.allocation = allocation_current(),
                            .environment = (const char *const *)environment};
    options_fill(doctor_keys(), values, &doctor);
    slurm_settings_add_environment(&doctor.slurm);
    bool is_healthy = true;
    for (size_t i = 0; i < G_N_ELEMENTS(checks); i++)
        is_healthy &= run_check(&checks[i], &doctor);
    launcher_destroy(doctor.launcher);
    return is_healthy ? EXIT_FINE : EXIT_FAILED;
}
