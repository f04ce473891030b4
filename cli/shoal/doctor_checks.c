/* The checks of `shoal doctor`, each of which tries the real thing. */
#include "cli/shoal/doctor.h"

#include "common/embedded.h"
#include "common/error.h"
#include "common/files.h"
#include "drivers/rank/likwid_output.h"
#include "jobs/slurm/tool.h"
#include "jobs/system/process.h"

#include <errno.h>

enum { PATIENCE_SECONDS = 90 };

G_GNUC_PRINTF(2, 3)
static struct finding found(const char *advice, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const struct finding finding = {g_strdup_vprintf(format, arguments), advice};
    va_end(arguments);
    return finding;
}

static struct process *try(const struct patient *patient, const char *const *arguments,
                           GError **error) {
    struct process *process = process_run(&(struct process_request){
        .arguments = arguments, .environment = patient->environment, .timeout = PATIENCE_SECONDS});
    g_assert(process);
    if (process_succeeded(process))
        return process;
    g_autofree char *cause = process_cause(process);
    process_destroy(process);
    failure(error, "%s", cause);
    return NULL;
}

struct finding doctor_check_mpi(struct patient *patient) {
    g_autoptr(GError) error = NULL;
    patient->launcher = launcher_find(record_get(patient->keys, "launcher"), &patient->allocation,
                                      patient->environment, &error);
    if (patient->launcher)
        return found(NULL, "`%s` starts two ranks of %s", launcher_name(patient->launcher),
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
static struct record *place(const struct patient *patient, GPtrArray *launch,
                            const char *const *keys, GError **error) {
    const char *parent = patient->allocation.job ? "." : g_get_tmp_dir();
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

    g_autoptr(Process) process = try(patient, (const char *const *)launch->pdata, error);
    struct record *notes =
        process ? process_ask((const char *const *)collect->pdata, patient->environment, error)
                : NULL;
    files_remove_tree(folder);
    return notes;
}

struct finding doctor_check_binding(struct patient *patient) {
    g_autoptr(GPtrArray) launch = g_ptr_array_new_with_free_func(g_free);
    if (patient->launcher)
        launcher_add_words(patient->launcher, &(struct layout){1, 2, 2, 1}, launch);
    else
        launcher_add_lone_words(&patient->allocation, launch);
    const char *const keys[] = {patient->launcher ? "ranks=2" : "threads=2", "oversubscribe=yes",
                                NULL};
    g_autoptr(GError) error = NULL;
    g_autoptr(Record) notes = place(patient, launch, keys, &error);
    if (!notes)
        return found("Sweeps can do without binding, with `bind = none`, but their timings will "
                     "vary more.",
                     "%s", error->message);

    const char *advice = NULL;
    if (g_str_has_suffix(record_get(notes, "placement"), "(simulated)"))
        advice = "hwloc describes a pretend machine, so nothing is really bound. Unset "
                 "HWLOC_SYNTHETIC and HWLOC_XMLFILE, or set HWLOC_THISSYSTEM=1 if it is this one.";
    else if (record_flag(notes, "oversubscribed"))
        advice = "They share a core, so only one is at hand here. Run in a larger allocation or "
                 "CPU set, or use `shoal submit`.";
    return found(advice, "two %s ran on %s", patient->launcher ? "ranks" : "threads",
                 record_get(notes, "placement"));
}

struct finding doctor_check_slurm(struct patient *patient) {
    if (!slurm_is_installed())
        return found("`shoal run` does not need it. For `shoal submit`, log in to a cluster and "
                     "load its slurm module.",
                     "sbatch is not on the PATH");
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) partitions =
        slurm_call(NULL, (const char *[]){"sinfo", "--noheader", "--format=%P", NULL}, &error);
    if (!partitions || (!*partitions && !slurm_unclear("sinfo", partitions, &error)))
        return found("`shoal run` does not need it. On a cluster, check SLURM_CONF and `scontrol "
                     "ping`, and try again later.",
                     "%s", error->message);

    static const char *const flags[] = {"partition", "account", "qos", "reservation", "constraint"};
    g_autoptr(GPtrArray) command = g_ptr_array_new_with_free_func(g_free);
    add_words(command, (const char *[]){"sbatch", "--test-only", "--time=1", "--wrap=true", NULL});
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
        if (record_get(patient->keys, flags[i]))
            g_ptr_array_add(
                command, g_strdup_printf("--%s=%s", flags[i], record_get(patient->keys, flags[i])));
    g_ptr_array_add(command, NULL);
    g_auto(GStrv) answer = slurm_call(NULL, (const char *const *)command->pdata, &error);
    g_autofree char *names = g_strjoinv(", ", partitions);
    if (!answer)
        return found("Find what the site asks for with `shoal doctor partition=... account=... "
                     "qos=...`, then put the same in the sweep's [slurm].",
                     "%s (partitions: %s)", error->message, names);
    return found(NULL, "sbatch would accept a job (partitions: %s)", names);
}

struct finding doctor_check_counters(struct patient *patient) {
#ifndef SHOAL_HAVE_LIKWID
    (void)patient;
    return found("Only `counters =` needs it. Install LIKWID or load its module, and build again.",
                 "Shoal was built without LIKWID");
#else
    const char *group = record_get(patient->keys, "counters");
    g_autofree char *key = g_strconcat("counters=", group, NULL);
    g_autofree char *whole_group = g_strconcat("counter.", group, NULL);
    g_autoptr(GPtrArray) launch = g_ptr_array_new_with_free_func(g_free);
    launcher_add_lone_words(&patient->allocation, launch);
    g_autoptr(GError) error = NULL;
    g_autoptr(Record) notes = place(patient, launch, (const char *[]){key, NULL}, &error);
    if (notes && !record_is(notes, whole_group, "unavailable"))
        return found(NULL, "LIKWID reads the group %s", group);
    return found("Only `counters =` needs them; timings come without. Virtual machines and login "
                 "nodes rarely grant counters, so try inside a job. On your own machine, `sudo "
                 "modprobe msr` and see likwid-accessD(1). `likwid-perfctr -a` lists the groups.",
                 "%s", notes ? record_get(notes, "counters_note") : error->message);
#endif
}

struct finding doctor_check_ceiling(struct patient *patient) {
    const char *const command[] = {"likwid-bench", "-t", "copy",     "-i",
                                   "1000",         "-W", "N:64kB:1", NULL};
    g_autoptr(GError) error = NULL;
    g_autoptr(Process) process = try(patient, command, &error);
    g_autoptr(CpuSet) cpus = hwloc_bitmap_alloc();
    double bandwidth = 0;
    if (process && likwid_read_bandwidth(process->out->str, &bandwidth, cpus, &error))
        return found(NULL, "likwid-bench measures bandwidth");
    return found("Only `ceiling = yes` needs it. Install LIKWID or load its module.", "%s",
                 error->message);
}

static struct process *draw(const struct patient *patient, const char *terminal, GError **error) {
    g_autofree char *script = g_strdup_printf(
        "set terminal %s; set output '/dev/null'; plot x; set print '-'; print GPVAL_VERSION",
        terminal);
    return try(patient, (const char *[]){"gnuplot", "--default-settings", "-e", script, NULL},
               error);
}

struct finding doctor_check_gnuplot(struct patient *patient) {
    static const char advice[] =
        "Timings and tables come without it. Install gnuplot 5.4 or later, built with cairo "
        "(`make setup` does), then draw the charts with `shoal report DIR`.";
    g_autoptr(GError) error = NULL;
    g_autoptr(Process) svg = draw(patient, "svg", &error);
    if (!svg)
        return found(advice, "%s", error->message);
    const char *version = g_strstrip(svg->out->str);
    if (g_ascii_strtod(version, NULL) < 5.35)
        return found(advice, "version %s is too old", version);
    g_autoptr(Process) pdf = draw(patient, "pdfcairo", NULL);
    g_autoptr(Process) png = draw(patient, "pngcairo", NULL);
    return pdf && png ? found(NULL, "version %s draws SVG, PDF and PNG", version)
                      : found(advice, "version %s draws SVG, but not PDF and PNG", version);
}
